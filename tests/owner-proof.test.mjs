// An agent that holds the link, its key and the console's cookie still cannot act as the owner.

import assert from "node:assert/strict";
import { request as httpRequest } from "node:http";
import { test } from "node:test";
import {
  LOGIN_FORM,
  MINUTE,
  assertAbsent,
  consolePost,
  enrolApp,
  html,
  makeCanary,
  openOwnerPage,
  startRelayWithClock,
  startSite,
  tempDir,
  totp,
} from "./support/index.mjs";

const site = await startSite({
  routes: { "/login": html(LOGIN_FORM.replace("/session", "https://provider.test/session")) },
});
const relay = await startRelayWithClock({ site });
const password = makeCanary();
const login = await relay.addLogin({ url: "https://example.com", username: "alice", password, allow: false });
const agent = await relay.createAgent("agent", { scopes: ["master"] });
const owner = await openOwnerPage();
await owner.enrolPasskey(relay);
const { cookie, nextCode, seed, invitation } = await enrolApp(relay);

const ask = async (request, proof, headers = { cookie }) =>
  (await consolePost(relay, "ask", { request, proof }, headers)).body;
const withCode = (code) => ({ type: "code", code });
const setRule = (host) => ({ type: "setRule", site: host, rule: "allow", unsubmitted: false });
const withAddress = (uri, match) => ({ type: "editLogin", login, changes: { uris: [{ uri, match }] } });
const rules = async () => (await relay.cli(["rule", "list"])).rules.map((rule) => rule.site);

async function requestReveal() {
  const { vaultToken } = (await agent.post("/v1/vault/tokens", { credentialId: login, url: "https://example.com" }))
    .body;
  return (await agent.post("/v1/vault/tokens/exchange", { vaultToken })).body;
}

/** An assertion from the owner's passkey, made by a page at `origin`. */
async function assertion(origin = relay.consoleOrigin) {
  const { ceremony, options } = (await consolePost(relay, "challenge", {})).body;
  await owner.page.goto(origin);
  const credential = await owner.page.evaluate(
    async (json) =>
      (await navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(json) })).toJSON(),
    options,
  );
  return { type: "passkey", ceremony, credential };
}

test("the link, the key and the cookie allow nothing", async () => {
  const { requestId, approvalUrl } = await agent.call("vault_request", { url: "https://example.org" });
  const link = approvalUrl.split("/").at(-1);
  const wanted = [
    { type: "approve", request: requestId, scope: "always", login: { password: "x" } },
    { type: "approve", request: link, scope: "always", login: { password: "x" } },
    { type: "revealLogin", login },
    { type: "pairBrowser", name: "mine", keys: ["agent"], skipsCode: true },
    setRule("example.com"),
    { type: "editLogin", login, changes: { uris: [{ uri: "https://example.org", match: "domain" }] } },
    { type: "addLogin", changes: { name: "new" } },
    { type: "removeLogin", login },
    { type: "createKey", name: "another", scopes: [] },
    { type: "setWebhook", url: null },
    ...[
      { type: "addCard", card: { number: "4242424242424242", expMonth: "1", expYear: "41" } },
      {
        type: "setPolicy",
        card: "any",
        allowance: { merchants: ["example.org"], currency: "USD", perPayment: "1", perDay: "1" },
      },
      { type: "showAddress", address: "any" },
      { type: "verifyAddress", address: "any" },
      { type: "addProcessor", processor: { name: "mine", frames: ["example.org"], postsTo: [], encrypts: false } },
    ].map((request) => ({ type: "wallet", request })),
    { type: "invite" },
  ];
  const before = (await relay.cli(["audit", "change"])).records;
  for (const request of wanted) {
    assert.equal(
      (await ask(request, undefined, { cookie, authorization: `Bearer ${agent.key}` })).error.code,
      "proof_required",
      request.type,
    );
    assert.notEqual((await agent.post("/v1/owner", request)).status, 200);
  }
  for (const token of [link, agent.key, cookie.split("=")[1], invitation]) {
    assert.equal(
      (await consolePost(relay, "enrol", { invitation: token, step: { type: "beginApp" } }, { cookie })).status,
      401,
    );
  }
  assert.deepEqual((await relay.cli(["audit", "change"])).records, before);
  assert.equal((await agent.call("vault_status", { requestId, waitSeconds: 0 })).status, "pending");

  assert.equal((await ask({ type: "listLogins", query: "", offset: 0, limit: 9 })).total, 1);
  assert.equal((await ask({ type: "listKeys" }, undefined, {})).error.code, "proof_required");
  assert.equal((await ask({ type: "deny", request: requestId }, undefined, {})).error.code, "proof_required");
  assert.equal((await ask({ type: "denyLink", link }, undefined, {})).id, requestId);
  assert.match((await ask({ type: "showLink", link }, undefined, {})).error.message, /already been denied/);
  assertAbsent(relay.replies, password);
});

test("a code works once, even across a restart", async () => {
  const code = withCode(nextCode());
  assert.equal((await ask(setRule("one.test"), code)).site, "one.test");
  assert.match((await ask(setRule("two.test"), code)).error.message, /has been used/);
  await relay.restart();
  assert.match((await ask(setRule("two.test"), code)).error.message, /has been used/);
  assert.deepEqual(await rules(), ["one.test"]);
});

test("a code reveals nothing and cannot raise itself to a passkey", async () => {
  const { requestId } = (await requestReveal()).error;
  const wanted = [
    { type: "revealLogin", login },
    { type: "approve", request: requestId },
    { type: "createKey", name: "root", scopes: ["master"] },
    { type: "invite" },
  ];
  wanted.push(...[true, false].map((skipsCode) => ({ type: "pairBrowser", name: "mine", keys: ["agent"], skipsCode })));
  wanted.push(
    { ...setRule("example.com"), direct: true },
    { ...setRule("example.com"), unsubmitted: true },
    { type: "forgetPins", login },
  );
  wanted.push(withAddress("https://example.org", "domain"), withAddress("https://example.com", "regex"));
  wanted.push({
    type: "wallet",
    request: {
      type: "addProcessor",
      processor: { name: "mine", frames: ["example.org"], postsTo: [], encrypts: true },
    },
  });
  for (const request of wanted) {
    assert.equal((await ask(request, withCode(nextCode()))).error.passkeyOnly, true, request.type);
  }
  assert.equal((await ask(withAddress("https://example.com", "domain"), withCode(nextCode()))).id, login);
  assertAbsent(relay.replies, password);
  await ask({ type: "approve", request: requestId }, await assertion());
  assert.equal((await requestReveal()).password, password);
  assert.equal((await requestReveal()).error.code, "approval_required");
});

test("a code cannot approve a new destination for a password", async () => {
  const url = "https://elsewhere.test/login";
  await relay.addLogin({ url, username: "alice", password });
  await (await agent.drive()).page.goto(url);
  const approval = { type: "approve", request: (await agent.refusal("fill_login", { url })).requestId };
  assert.equal((await ask(approval, withCode(nextCode()))).error.passkeyOnly, true);
  assert.equal((await ask(approval, await assertion())).requestId, approval.request);
});

test("guesses are limited by the minute, and ten in a row turn codes off", async () => {
  const guess = async () =>
    (await ask(setRule("guessed.test"), withCode(totp(seed, relay.now() + 60 * MINUTE)))).error.code;
  for (let minute = 0; minute < 2; minute++) {
    for (let count = 0; count < 5; count++) assert.equal(await guess(), "unauthorized");
    assert.equal((await ask(setRule("guessed.test"), withCode(nextCode()))).error.code, "rate_limited");
    relay.advance(MINUTE);
  }
  await relay.restart();
  assert.match((await ask(setRule("guessed.test"), withCode(nextCode()))).error.message, /codes are turned off/);
  assert.match(relay.log, /wrong or used authenticator code/);
  await relay.cli(["console"]);
  assert.equal((await ask(setRule("owner.test"), withCode(nextCode()))).site, "owner.test");
});

test("a passkey's assertion works once, and only if made by the console's own origin", async () => {
  const proof = await assertion();
  assert.equal((await ask({ type: "revealLogin", login }, proof)).password, password);
  assert.equal((await ask({ type: "revealLogin", login }, proof)).error.code, "unauthorized");

  await owner.page.route("http://localhost:1234/", (route) =>
    route.fulfill({ contentType: "text/html", body: "A look-alike" }),
  );
  assert.equal(
    (await ask({ type: "revealLogin", login }, await assertion("http://localhost:1234/"))).error.code,
    "unauthorized",
  );
});

test("a passkey's challenge ends after five minutes, and a restart does not revive a used one", async () => {
  const late = await assertion();
  relay.advance(5 * MINUTE);
  assert.equal((await ask({ type: "revealLogin", login }, late)).error.code, "unauthorized");

  const used = await assertion();
  assert.equal((await ask({ type: "revealLogin", login }, used)).password, password);
  await relay.restart();
  assert.equal((await ask({ type: "revealLogin", login }, used)).error.code, "unauthorized");
});

test("a flood of challenges neither ends the owner's nor keeps them from a new one", async () => {
  const earlier = await assertion();
  for (let count = 0; count < 1100; count++) assert.equal((await consolePost(relay, "challenge", {})).status, 200);
  assert.equal((await ask({ type: "revealLogin", login }, earlier)).password, password);
  assert.equal((await ask({ type: "revealLogin", login }, await assertion())).password, password);
});

test("an enrolment link ends after ten minutes", async () => {
  const late = new URL((await relay.cli(["console"])).enrolUrl).hash.slice(1);
  relay.advance(10 * MINUTE);
  assert.equal((await consolePost(relay, "enrol", { invitation: late, step: { type: "beginApp" } })).status, 401);
});

test("other origins and a rebound Host are refused, even with a good code", async () => {
  const body = { request: setRule("foreign.test"), proof: withCode(nextCode()) };
  for (const origin of ["https://example.com", "http://localhost:1234", "null", relay.url]) {
    assert.equal((await consolePost(relay, "ask", body, { origin })).status, 403, origin);
  }
  assert.equal((await relay.post("/console/ask", body)).status, 403);
  const rebound = await new Promise((resolve) => {
    httpRequest(`${relay.url}/console/state`, { headers: { host: `example.com:${relay.port}` } }, resolve).end();
  });
  assert.equal(rebound.resume().statusCode, 403);
  assert.ok(!(await rules()).includes("foreign.test"));
});

test("ten wrong passphrases block guessers for a minute, and never the owner", async () => {
  const guess = async () => {
    const { challenge } = await (await fetch(`${relay.url}/v1/owner`)).json();
    return (await relay.post("/v1/owner", { challenge, sealed: "AAAA" })).status;
  };
  for (let count = 0; count < 10; count++) assert.equal(await guess(), 401);
  assert.equal(await guess(), 429);
  const elsewhere = { env: { BLINDFILL_HOME: tempDir("elsewhere"), BLINDFILL_URL: relay.url } };
  assert.match((await relay.tryCli(["login", "list"], elsewhere)).stderr, /too many wrong passphrases/);
  await relay.createAgent("guesser");
  await relay.cli(["key", "revoke", "guesser"]);
  relay.advance(MINUTE);
  assert.equal((await relay.cli(["login", "reveal", login], elsewhere)).password, password);
});
