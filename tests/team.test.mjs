// Two relays on one PostgreSQL database. The browser is on the first, and the agent may call either.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  CARD,
  CHECKOUT_ROUTES,
  REVISIONS,
  Relay,
  assertAbsent,
  connectCdp,
  connectMcp,
  consolePost,
  html,
  makeCanary,
  metric,
  ownForm,
  startPostgres,
  startSite,
  startTeam,
  through,
  totp,
  waitFor,
} from "./support/index.mjs";

const many = Array.from(
  { length: 40 },
  (_, at) => `<form><label>Username ${at} <input name="username"></label><input type="password"></form>`,
);
const site = await startSite({
  routes: {
    ...CHECKOUT_ROUTES,
    "/checkout": ownForm(),
    "/many": html(many.join("")),
    "/session": (_, response) => (
      response.setHeader("set-cookie", "session=1; HttpOnly"),
      html("<h1>Welcome back</h1>")
    ),
    "/account": ({ headers }) => html(headers.cookie ?? "signed out"),
  },
});
const postgres = await startPostgres();
const { relays, databaseUrl, sql } = await startTeam(postgres, { site, upFlags: ["--log-format", "json"] });
const [holder, other] = relays;
const password = makeCanary();
const near = await holder.createAgent("agent", { scopes: ["master"] });
const far = through(other, near);
const { page } = await near.drive();

async function openLogin(host, options) {
  const url = `https://${host}/login`;
  const credentialId = await other.addLogin({ url, username: "alice", password, ...options });
  await page.goto(url);
  site.forget();
  return { url, credentialId };
}

const times = (count, act) => Promise.all(Array.from({ length: count }, (_, at) => act([near, far][at % 2])));

async function exchange(agent, request) {
  const { vaultToken } = (await agent.post("/v1/vault/tokens", request)).body;
  return (await agent.post("/v1/vault/tokens/exchange", { vaultToken })).body;
}

/** Resolves to what is sent to the relays' channels while `act` runs, as `{ channel, payload }`. */
async function overhear(act) {
  const members = (await sql("SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ShareLock'")).split(
    "\n",
  );
  await sql("DROP TABLE IF EXISTS done");
  const listen = members.map((member) => `LISTEN blindfill_${member};`).join("");
  const heard = sql(
    `${listen} CREATE TABLE done (); DO 'BEGIN WHILE NOT EXISTS (SELECT FROM done) LOOP PERFORM pg_sleep(0.02); END LOOP; END';`,
  );
  await waitFor("the listener", async () => await sql("SELECT to_regclass('done')"));
  await act();
  await sql("INSERT INTO done DEFAULT VALUES");
  return [...(await heard).matchAll(/"(blindfill_\d+)" with payload "([^"]*)"/g)].map(([, channel, payload]) => ({
    channel,
    payload,
  }));
}

test("a sign-in through the other relay is done by the one that holds the browser, and nothing readable passes between them", async () => {
  const { url } = await openLogin("first.test");
  const heard = await overhear(async () => assert.equal((await far.call("fill_login", { url })).outcome, "submitted"));
  assert.deepEqual(
    site.posts.map(({ form }) => form),
    [{ username: "alice", password }],
  );
  assert.equal(await metric(other, "forwarded_calls_total"), 1);
  assert.equal(await metric(other, "browsers"), 0);
  assert.equal(await metric(holder, "relays"), 2);

  assert.equal(heard.length, 2);
  const bytes = heard.map(({ payload }) => Buffer.from(payload.slice(2), "base64url").toString("latin1")).join("");
  assert.doesNotMatch(bytes, /first\.test|submitted/);
  const tables = await sql(
    "SELECT r::text FROM records r UNION ALL SELECT a::text FROM audit a UNION ALL SELECT s::text FROM stash s",
  );
  assert.ok(!tables.includes(Buffer.from(password).toString("hex")));
  assertAbsent([holder.log, other.log, ...other.replies].join("\n"), password);
  assert.deepEqual(
    (await other.cli(["browser", "list"])).browsers.map(({ connected }) => connected),
    [true],
  );
});

test("a relay heeds no message that is repeated, changed or meant for another", async () => {
  const { url } = await openLogin("repeated.test");
  const [question, answer] = await overhear(() => far.call("fill_login", { url }));
  await page.goto(url);
  const send = (channel, payload) => sql(`SELECT pg_notify('${channel}', '${payload}')`);
  const count = (relay, pattern) => relay.log.match(pattern)?.length ?? 0;

  await send(question.channel, question.payload);
  await waitFor(
    "the repeat to be ignored",
    () => count(holder, /Ignored a (message that was sent before|stale message)/g) === 1,
  );
  await send(
    question.channel,
    question.payload.replace(/(?<=^.{40})./, (old) => (old === "A" ? "B" : "A")),
  );
  await send(answer.channel, question.payload);
  await waitFor("both to be ignored", () =>
    relays.every((relay) => count(relay, /no relay of this vault sealed/g) === 1),
  );
  assert.equal(site.posts.length, 1);
});

test("a reply of many notifications arrives whole, and an error as it was", async () => {
  await page.goto("https://many.test/many");
  const fields = await far.call("get_login_fields");
  assert.ok(JSON.stringify(fields).length > 8000);
  assert.deepEqual(fields, await near.call("get_login_fields"));
  assert.deepEqual(await far.refusal("fill_login"), await near.refusal("fill_login"));
});

test("of 64 redemptions of one token across both relays, one wins", async () => {
  const request = await openLogin("token.test");
  for (const [path, more] of [
    ["/v1/vault/tokens/exchange", {}],
    ["/v1/tools/fill_login", { url: request.url }],
  ]) {
    const { vaultToken } = (await far.post("/v1/vault/tokens", request)).body;
    const replies = await times(64, (agent) => agent.post(path, { vaultToken, ...more }));
    assert.deepEqual(replies.map(({ body }) => body.error?.code ?? "won").toSorted(), [
      ...Array(63).fill("invalid_token"),
      "won",
    ]);
  }
  assert.equal(site.posts.length, 1);
});

test("a request is one request on both relays, and its approval is spent once", async () => {
  const request = await openLogin("asked.test", { allow: false });
  const ids = new Set((await times(8, (agent) => exchange(agent, request))).map(({ error }) => error.requestId));
  assert.equal(ids.size, 1);
  const [requestId] = ids;
  const waiting = near.call("vault_status", { requestId });
  await other.cli(["approval", "approve", requestId]);
  assert.equal((await waiting).status, "approved");
  assert.equal(
    (await times(16, (agent) => exchange(agent, request))).filter((reply) => reply.password === password).length,
    1,
  );
});

test("a card supplied to one relay pays once, however many calls reach both", async () => {
  const url = "https://shop.test/checkout";
  await page.goto(url);
  site.forget();
  const { cardToken } = await far.call("store_card_data", CARD);
  const args = { url, cardToken, amount: "19.90", currency: "USD" };
  await other.cli(["approval", "approve", (await far.refusal("pay_checkout", args)).requestId]);
  const replies = await times(8, (agent) => agent.call("pay_checkout", args));
  assert.deepEqual(new Set(replies.map(({ outcome }) => outcome)), new Set(["submitted"]));
  assert.deepEqual(
    site.posts.map(({ form }) => form.cardNumber),
    [CARD.number],
  );
});

test("a revocation holds at the next use on the other relay, even if no notification gets there", async (t) => {
  // In front of PostgreSQL's own, for the statement that announces a change.
  await sql(`CREATE FUNCTION public.pg_notify(channel text, payload text) RETURNS void LANGUAGE sql
    AS $$ SELECT pg_catalog.pg_notify(channel, payload) WHERE channel <> 'blindfill' $$`);
  t.after(() => sql("DROP FUNCTION public.pg_notify"));
  const deaf = new Relay({
    upFlags: ["--database-url", `${databaseUrl}?options=-c%20search_path%3Dpublic,pg_catalog`],
  });
  await deaf.start();
  t.after(() => deaf.stop());

  // Not a fill, which would race the sign-out that a revocation brings.
  const request = await openLogin("revoked.test", { allow: false });
  const { id } = await deaf.cli([
    "approval",
    "approve",
    (await exchange(near, request)).error.requestId,
    "--scope",
    "1h",
  ]);
  assert.equal((await exchange(near, request)).password, password);
  await deaf.cli(["approval", "revoke", id]);
  assert.equal((await exchange(near, request)).error?.code, "approval_required");

  const brief = through(other, await deaf.createAgent("brief"));
  await brief.call("vault_list");
  await deaf.cli(["key", "revoke", "brief"]);
  assert.equal((await brief.refusal("vault_list")).code, "unauthorized");
});

test("a revocation through the other relay signs the browser out, and a revoked key's browser is closed", async () => {
  const { url } = await openLogin("kept.test", { allow: false });
  const { id } = await other.cli([
    "approval",
    "approve",
    (await far.refusal("fill_login", { url })).requestId,
    "--scope",
    "session",
  ]);
  // Any change of a rule makes a relay drop the grants that it thinks have ended.
  await other.setRule("elsewhere.test", "ask");
  await far.call("fill_login", { url });
  const account = async () => (await page.goto("https://kept.test/account"), page.innerText("body"));
  assert.equal(await account(), "session=1");
  await other.cli(["approval", "revoke", id]);
  await waitFor("the sign-out", async () => (await account().catch(() => "")) === "signed out");

  const { browser } = await (await holder.createAgent("second")).drive();
  await other.cli(["key", "revoke", "second"]);
  await waitFor("the browser to close", () => !browser.isConnected());
});

test("a driver cannot start the key's browser a second time on the other relay", async () => {
  await assert.rejects(far.drive(), /runs on another relay/);
});

test("a key that is revoked while its driver connects is left with no browser", async () => {
  const late = await holder.createAgent("late");
  // The relay reads this table after it has checked the key, and before it starts the browser.
  const locking = sql("BEGIN; LOCK TABLE browsers; SELECT pg_sleep(60);").catch(() => {});
  const backend = (condition) => sql(`SELECT pid FROM pg_locks WHERE relation = 'browsers'::regclass AND ${condition}`);
  const locker = await waitFor("the lock", () => backend("mode = 'AccessExclusiveLock' AND granted"));
  const connecting = connectCdp(late.cdpUrl).then(() => "connected", String);
  await waitFor("the relay to wait for it", () => backend("mode = 'AccessShareLock' AND NOT granted"));
  await holder.cli(["key", "revoke", "late"]);
  await sql(`SELECT pg_cancel_backend(${locker})`);
  await locking;
  assert.match(await connecting, /401/);
  const hasProfile = ({ created }) => existsSync(join(holder.home, "profiles", created.id));
  assert.deepEqual([near, late].map(hasProfile), [true, false]);
});

test("the console's link, session and single-use codes count on both relays", async () => {
  const invitation = new URL((await holder.cli(["console"])).enrolUrl).hash.slice(1);
  const { seed } = (await consolePost(other, "enrol", { invitation, step: { type: "beginApp" } })).body;
  const { headers } = await consolePost(holder, "enrol", { invitation, step: { type: "finish", answer: totp(seed) } });
  const cookie = headers["set-cookie"][0].split(";")[0];
  const listKeys = (relay) => consolePost(relay, "ask", { request: { type: "listKeys" } }, { cookie });
  assert.equal((await listKeys(other)).status, 200);
  await consolePost(other, "sign-out", {}, { cookie });
  assert.equal((await listKeys(holder)).body.error.code, "proof_required");

  const body = { request: { type: "listKeys" }, proof: { type: "code", code: totp(seed, Date.now() + 30_000) } };
  const replies = await Promise.all(relays.map((relay) => consolePost(relay, "ask", body)));
  assert.deepEqual(replies.map(({ status }) => status).toSorted(), [200, 401]);
});

test("an MCP session that began on one relay goes on at the other", async () => {
  const { client } = await connectMcp(near, { transport: "http", revision: REVISIONS[0] });
  const headers = {
    accept: "application/json, text/event-stream",
    "mcp-session-id": client.transport.sessionId,
    "mcp-protocol-version": REVISIONS[0],
  };
  const call = {
    jsonrpc: "2.0",
    id: 9,
    method: "tools/call",
    params: { name: "vault_list", arguments: { query: "first" } },
  };
  const { status, body } = await far.post("/mcp", call, { headers });
  assert.equal(status, 200);
  assert.match(JSON.stringify(body), /first\.test/);
});

test("both relays wrote one audit chain, and every line of their logs is JSON", async () => {
  assert.equal((await other.cli(["audit", "--verify"])).audit.brokenAt, null);
  const lines = other.log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.ok(lines.some(({ tool, result }) => tool === "fill_login" && result === "ok"));
  assertAbsent(other.log, near.key);
});

test("the keys change only while one relay runs, and `lock` locks them all", async () => {
  assert.match((await holder.tryCli(["rotate"])).stderr, /Other relays \(1\)/);
  await other.stop();
  await holder.cli(["rotate"]);
  await other.start();
  await far.call("detect_login");

  await other.cli(["lock"]);
  await waitFor(
    "the first to lock",
    async () => (await fetch(`${holder.url}/readyz`).catch(() => ({}))).status === 423,
  );
  await holder.cli(["unlock"]);
  await near.call("vault_list");
  assert.equal((await far.refusal("vault_list")).code, "vault_locked");
});
