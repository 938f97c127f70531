// What an approval covers, and when it starts and ends.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, MINUTE, html, makeCanary, startRelayWithClock, startSite, waitFor } from "./support/index.mjs";

const site = await startSite({
  routes: {
    "/empty": html("<h1>Nothing here</h1>"),
    "/framed": html(`<iframe src="https://example.com/login"></iframe>`),
    "/first": html(
      `<form method="post" action="/second"><h1>Sign in</h1><input name="username" autocomplete="username"><button>Next</button></form>`,
    ),
    "/second": html(
      `<form method="post" action="/session"><input name="password" type="password" autocomplete="current-password"><button>Sign in</button></form>`,
    ),
  },
});
const relay = await startRelayWithClock({ site });
const password = makeCanary();
const LOGIN = "https://example.com/login";
const credentialId = await relay.addLogin({
  url: "https://example.com",
  name: "Main",
  username: "alice",
  password,
  allow: false,
});
const otherLogin = await relay.addLogin({
  url: "https://example.com",
  name: "Spare",
  username: "bob",
  password,
  allow: false,
});
const agent = await relay.createAgent("first", { scopes: ["master"] });
let { page } = await agent.drive();

/** Opens `url` and calls `fill_login`. Resolves to the reply, once it is sure that the site got the password or did not. */
async function fill(args = {}, { url = LOGIN, as = agent, tab = page } = {}) {
  await tab.goto(url);
  site.forget();
  const { body } = await as.post("/v1/tools/fill_login", { url, credentialId, ...args });
  assert.equal(
    site.posts.some(({ form }) => form.password === password),
    !body.error,
    JSON.stringify(body),
  );
  return body;
}

const isAllowed = async (...how) => assert.equal((await fill(...how)).outcome, "submitted");

async function isAsked(...how) {
  const { error } = await fill(...how);
  assert.equal(error?.code, "approval_required");
  return error.requestId;
}

/** Has the agent ask, and the owner approve. The grant ends with the test. */
async function grant(t, scope, ...how) {
  const requestId = await isAsked(...how);
  const { id } = await relay.cli(["approval", "approve", requestId, "--scope", scope]);
  t.after(() => relay.tryCli(["approval", "revoke", id]));
  return { id, requestId };
}

/** A jump of the clock costs the bridge one reconnection. */
async function advance(milliseconds) {
  relay.advance(milliseconds);
  await waitFor(
    "the bridge",
    async () => (await agent.post("/v1/tools/detect_login", {})).body.error?.code !== "no_browser",
  );
}

test("repeats share one request, and vault_status waits for its answer", async (t) => {
  const requestId = await isAsked({ task: "Check the invoices" });
  assert.equal(await isAsked({ task: "Check the invoices" }), requestId);
  const { requests } = await relay.cli(["approval", "list"]);
  assert.deepEqual(
    requests.map(({ facts }) => facts.map(({ value }) => value)),
    [["first", "example.com", "Main", "Check the invoices"]],
  );
  assert.equal((await agent.call("vault_status", { requestId, waitSeconds: 0 })).status, "pending");

  const waiting = agent.call("vault_status", { requestId });
  const { id } = await relay.cli(["approval", "approve", requestId]);
  t.after(() => relay.tryCli(["approval", "revoke", id]));
  assert.deepEqual([(await waiting).status, (await waiting).scope], ["approved", "once"]);
  assert.match(
    (await relay.tryCli(["approval", "approve", requestId, "--scope", "always"])).stderr,
    /already been approved/,
  );
});

test("once covers every step of one sign-in, and a page with no form spends nothing", async (t) => {
  const twoSteps = { url: "https://example.com/first" };
  await grant(t, "once", {}, twoSteps);
  assert.equal((await fill({}, { url: "https://example.com/empty" })).error.code, "no_form");
  await isAllowed({}, twoSteps);
  await isAsked({}, twoSteps);
});

test("once ends after five minutes, used or not", async (t) => {
  await grant(t, "once");
  await advance(5 * MINUTE);
  await isAsked();
});

for (const [scope, lifetime] of [
  ["1h", HOUR],
  ["24h", 24 * HOUR],
]) {
  test(`${scope} lasts that long and no longer`, async (t) => {
    await grant(t, scope);
    await isAllowed();
    await advance(lifetime - 2 * MINUTE);
    await isAllowed();
    await advance(2 * MINUTE);
    await isAsked();
  });
}

test("task covers the call that asked, then only the id that the relay issued", async (t) => {
  const { requestId } = await grant(t, "task", { taskId: "chosen-by-the-agent" });
  const { taskId } = await agent.call("vault_status", { requestId });
  await isAllowed();
  await isAllowed({ taskId });
  await isAllowed({ taskId });
  await isAsked();
  await isAsked({ taskId: "chosen-by-the-agent" });
  await advance(4 * HOUR);
  await isAsked({ taskId });
});

test("session ends when the browser does", async (t) => {
  await grant(t, "session");
  await isAllowed();
  await isAllowed();
  await relay.restart();
  ({ page } = await agent.drive());
  await isAsked();
});

test("a grant covers no other key, login, site or use, outlives a restart, and ends on revocation", async (t) => {
  const { id, requestId } = await grant(t, "24h");
  await isAsked({ credentialId: otherLogin });
  await isAsked({}, { url: "https://shop.example.com/login" });
  await isAsked({}, { url: "https://example.org/framed" });
  const { vaultToken } = (await agent.post("/v1/vault/tokens", { credentialId, url: LOGIN })).body;
  assert.equal((await agent.post("/v1/vault/tokens/exchange", { vaultToken })).body.error.code, "approval_required");
  const other = await relay.createAgent("second");
  await isAsked({}, { as: other, tab: (await other.drive()).page });
  assert.equal((await other.refusal("vault_status", { requestId })).code, "not_found");

  await relay.restart();
  ({ page } = await agent.drive());
  await isAllowed();
  await relay.cli(["approval", "revoke", id]);
  await isAsked();
});

test("always sets the rule, which reaches neither subdomains nor the site inside another's page", async (t) => {
  await grant(t, "always");
  t.after(() => relay.setRule("example.com", "ask"));
  await isAllowed({ credentialId: otherLogin });
  await isAsked({}, { url: "https://shop.example.com/login" });
  const framed = { url: "https://example.org/framed" };
  const requestId = await isAsked({}, framed);
  const { summary } = (await relay.cli(["approval", "list"])).requests.find(({ id }) => id === requestId);
  assert.equal(summary, "first wants to sign in to example.com inside example.org");
  await grant(t, "once", {}, framed);
  await isAllowed({}, framed);
});

test("never beats a grant, reaches subdomains, and ends the grant for good", async (t) => {
  const shop = { url: "https://shop.example.com/login" };
  await grant(t, "24h", {}, shop);
  await relay.setRule("example.com", "never");
  assert.equal((await fill({}, shop)).error.code, "approval_denied");
  assert.equal((await agent.refusal("vault_request", shop)).code, "approval_denied");
  await relay.setRule("example.com", "ask");
  await isAsked({}, shop);
});

test("a denial holds until the request expires, and an expired request cannot be approved", async () => {
  const denied = await isAsked();
  await relay.cli(["approval", "deny", denied]);
  assert.equal((await agent.call("vault_status", { requestId: denied })).status, "denied");
  assert.equal((await fill()).error.code, "approval_denied");
  await advance(10 * MINUTE);
  const ignored = await isAsked();
  await advance(10 * MINUTE);
  assert.match((await relay.tryCli(["approval", "approve", ignored])).stderr, /has expired/);
  assert.equal((await agent.call("vault_status", { requestId: ignored })).status, "expired");
});

test("two sign-ins at the same moment spend one approval once", async (t) => {
  await grant(t, "once");
  const urls = [`${LOGIN}?a`, `${LOGIN}?b`];
  const second = await page.context().newPage();
  await Promise.all([page.goto(urls[0]), second.goto(urls[1])]);
  site.forget();
  await Promise.all(urls.map((url) => agent.post("/v1/tools/fill_login", { url, credentialId })));
  assert.equal(site.posts.length, 1);
  await second.close();
});

test("vault_request saves a login and grants it for 24 hours", async () => {
  const url = "https://example.net/login";
  const { requestId, status } = await agent.call("vault_request", { url: `${url}?secret=1` });
  assert.equal(status, "pending");
  assert.match(
    (await relay.tryCli(["approval", "approve", requestId, "--password-stdin"], { input: "" })).stderr,
    /empty/,
  );
  await relay.cli(["approval", "approve", requestId, "--username", "carol", "--password-stdin"], { input: password });
  assert.equal((await agent.call("vault_status", { requestId })).scope, "24h");
  await isAllowed({ credentialId: undefined }, { url });
});

test("a key cannot bury the owner in requests", async () => {
  const flooder = await relay.createAgent("flooder");
  for (let count = 0; count < 20; count++) await flooder.call("vault_request", { url: `https://${count}.test` });
  assert.equal((await flooder.refusal("vault_request", { url: "https://more.test" })).code, "rate_limited");
  await relay.cli(["key", "revoke", "flooder"]);
  assert.ok((await relay.cli(["approval", "list"])).requests.every(({ summary }) => !summary.startsWith("flooder")));
});

test("each decision is in the audit log with its reason", async () => {
  const { records } = await relay.cli(["audit", "--limit", "1000"]);
  const log = records.map(({ summary }) => summary).join("\n");
  for (const expected of [
    /Allowed a fill: the owner approved it \(1h/,
    /Allowed a fill: the site's rule is allow/,
    /Denied a fill: the rule for example.com is never/,
    /Asked the owner.*Check the invoices/,
    /Approved \(task\)/,
    /Revoked grant_/,
  ]) {
    assert.match(log, expected);
  }
  assert.equal((await relay.cli(["audit", "--verify"])).audit.records, records.length);
});
