// Workspaces share a relay and a database, and nothing else.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  Relay,
  consolePost,
  makeCanary,
  openOwnerPage,
  startPostgres,
  startRelay,
  startSite,
  startTeam,
  tempDir,
  through,
  waitFor,
} from "./support/index.mjs";

const url = "https://example.com/login";
const site = await startSite();
const relay = await startRelay({ site });
const postgres = await startPostgres();

/** A new workspace with one login and one key. Its `cli` works in it. */
async function settle(name, { on = relay, flags = [] } = {}) {
  const { id } = await on.cli(["workspace", "create", name, ...flags]);
  const cli = (args, options) => on.cli(["--workspace", name, ...args], options);
  const password = makeCanary();
  const login = await cli(
    ["login", "add", "--name", `${name}'s`, "--url", url, "--username", name, "--password-stdin"],
    { input: password },
  );
  const agent = on.agentWith("agent", await cli(["key", "create", "agent"]));
  return { id, cli, password, credentialId: login.id, agent };
}

async function openLogin(agent) {
  const driven = await agent.drive();
  await driven.page.goto(url);
  site.forget();
  return driven;
}

const withPassword = (address) => address.replace("@", ":hunter2@");
const names = async (agent) => (await agent.call("vault_list")).logins.map(({ name }) => name);
const ada = await settle("ada", { flags: ["--default-rule", "allow"] });
const bob = await settle("bob");
const main = await relay.createAgent();

test("each has its own logins, keys, browsers, default rule and audit log", async () => {
  assert.deepEqual(await Promise.all([ada.agent, bob.agent, main].map(names)), [["ada's"], ["bob's"], []]);
  await openLogin(ada.agent);
  await ada.agent.call("fill_login", { url });
  assert.deepEqual(site.posts[0].form, { username: "ada", password: ada.password });

  const [{ id: browserId }] = (await ada.cli(["browser", "list"])).browsers;
  await openLogin(bob.agent);
  assert.equal((await bob.agent.refusal("fill_login", { url })).code, "approval_required");
  assert.equal((await bob.agent.refusal("detect_login", { browserId })).code, "no_browser");
  assert.equal((await bob.agent.refusal("fill_login", { url, credentialId: ada.credentialId })).code, "not_found");
  const { vaultToken } = (await ada.agent.post("/v1/vault/tokens", { url, credentialId: ada.credentialId })).body;
  assert.equal((await bob.agent.refusal("fill_login", { url, vaultToken })).code, "invalid_token");
  assert.deepEqual(site.posts, []);

  assert.notDeepEqual((await ada.cli(["audit", "ada"])).records, []);
  assert.deepEqual((await bob.cli(["audit", "ada"])).records, []);
  assert.deepEqual((await relay.cli(["approval", "list"])).requests, []);
});

test("a key counts in its own workspace only, whatever mark it is given", async () => {
  const [token, mark] = [ada.agent.key.slice(0, -20), bob.agent.key.slice(-20)];
  for (const key of [token, token + mark, main.key + mark, `${token}_in_0123456789abcdef`]) {
    assert.equal((await relay.post("/v1/tools/vault_list", {}, { key })).status, 401);
  }
});

test("its own person approves in the console, with a passkey that counts nowhere else", async () => {
  const owner = await openOwnerPage();
  await owner.enrolPasskey(bob);
  await owner.page.getByRole("link", { name: "Logins" }).click();
  await owner.page.reload();
  await owner.page.getByText("bob's").waitFor();

  await owner.page.goto((await bob.agent.refusal("fill_login", { url })).approvalUrl);
  await owner.button("Approve").click();
  await owner.confirm();
  await waitFor("the grant", async () => (await bob.cli(["approval", "list"])).grants.length > 0);
  await bob.agent.call("fill_login", { url });
  assert.deepEqual(site.posts[0].form, { username: "bob", password: bob.password });

  const [{ name, value }] = await owner.page.context().cookies();
  const webhook = { request: { type: "setWebhook", url: site.origin } };
  const refused = await consolePost(relay, "ask", webhook, {
    cookie: `${name}=${value}`,
    "blindfill-workspace": bob.id,
  });
  assert.match(refused.body.error.message, /command line/);
  for (const [workspace, mark] of [
    ["", ""],
    [ada.id, ada.agent.key.slice(-20)],
  ]) {
    const headers = { cookie: `blindfill_console${mark}=${value}`, "blindfill-workspace": workspace };
    assert.equal(
      (await consolePost(relay, "ask", { request: { type: "listKeys" } }, headers)).body.error.code,
      "proof_required",
    );
    assert.match((await consolePost(relay, "challenge", {}, headers)).body.error.message, /No passkey/);
  }
  assert.deepEqual(owner.problems, []);
});

test("a site's own rule outranks the default, and a default of never leaves only those", async () => {
  await openLogin(ada.agent);
  await ada.cli(["rule", "set", "example.com", "ask"]);
  assert.equal((await ada.agent.refusal("fill_login")).code, "approval_required");
  await ada.cli(["rule", "default", "never"]);
  assert.equal((await ada.agent.refusal("fill_login")).code, "approval_required");
  assert.equal((await ada.agent.refusal("vault_request", { url: "https://example.org" })).code, "approval_denied");
  assert.equal((await ada.cli(["rule", "list"])).default, "never");
});

test("a site that was switched to direct fill goes on following the default", async () => {
  const hashing = `<form onsubmit="this.password.value = 'hashed'" method="post" action="/session"><input name="username"><input name="password" type="password"><button>Sign in</button></form>`;
  site.routes["/hashing"] = hashing;
  const eve = await settle("eve", { flags: ["--default-rule", "allow"] });
  const { page } = await eve.agent.drive();
  await page.goto("https://example.com/hashing");
  await eve.cli(["approval", "approve", (await eve.agent.refusal("fill_login")).requestId]);
  await eve.cli(["rule", "default", "ask"]);
  assert.deepEqual(
    (await eve.cli(["rule", "list"])).rules.map(({ rule, direct }) => [rule, direct]),
    [["ask", true]],
  );
  await relay.cli(["workspace", "remove", "eve", "--yes"]);
});

test("bad requests are refused, with the next step", async () => {
  for (const [args, message] of [
    [["workspace", "create", "ADA"], /has that name/],
    [["workspace", "create", "main"], /reserved/],
    [["workspace", "remove", "ada"], /--yes/],
    [["workspace", "remove", "main", "--yes"], /cannot be removed/],
    [["--workspace", "nobody", "login", "list"], /workspace list/],
    [["--workspace", "ada", "rotate"], /whole vault/],
    [["up", "--listen", "127.0.0.1:0", "--database-url", "mysql://me@localhost/x"], /not PostgreSQL's/],
    [
      ["up", "--listen", "127.0.0.1:0", "--database-url", withPassword(postgres.url)],
      /PGPASSWORD.*BLINDFILL_DATABASE_URL/,
    ],
    [["restore", "backup.db", "--database-url", `${postgres.url}?password=hunter2`], /PGPASSWORD/],
    [["restore", "backup.db", "--replace", "--database-url", postgres.url], /not for PostgreSQL/],
  ]) {
    const { code, stderr } = await relay.tryCli(
      args,
      args[0] === "up" ? { env: { BLINDFILL_HOME: tempDir("home") } } : {},
    );
    assert.equal(code, 1);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /hunter2/);
  }
  assert.deepEqual(
    (await relay.cli(["workspace", "list"])).workspaces.map(({ name }) => name),
    ["main", "ada", "bob"],
  );
});

test("all of them last through a restart, a rotation, and a move to PostgreSQL and back", async () => {
  await relay.restart();
  await relay.cli(["rotate"]);
  const databaseUrl = await postgres.createDatabase();
  const [onPostgres, onSqlite] = [
    new Relay({ upEnv: { BLINDFILL_DATABASE_URL: withPassword(databaseUrl) } }),
    new Relay(),
  ];
  for (const [from, to, flags] of [
    [relay, onPostgres, ["--database-url", databaseUrl]],
    [onPostgres, onSqlite, []],
  ]) {
    const file = join(tempDir("backup"), "backup.db");
    await from.cli(["backup", file]);
    await to.cli(["restore", file, ...flags]);
    assert.match((await to.tryCli(["restore", file, ...flags])).stderr, /holds a vault already/);
    await to.start();
    for (const { id, agent, password, credentialId } of [ada, bob]) {
      const cli = (...args) => to.cli(["--workspace", id, ...args]);
      assert.equal((await names(through(to, agent))).length, 1);
      assert.equal((await cli("login", "reveal", credentialId)).password, password);
      assert.equal((await cli("audit", "--verify")).audit.brokenAt, null);
      assert.equal((await cli("audit", "created", "key")).records.length, 1);
    }
  }
});

test("removing one ends its keys and its browser on every relay, and leaves the others", async () => {
  const {
    relays: [first, second],
    sql,
  } = await startTeam(postgres, { site });
  const [gone, kept] = [
    await settle("gone", { on: first, flags: ["--default-rule", "allow"] }),
    await settle("kept", { on: first }),
  ];
  const { browser } = await openLogin(gone.agent);
  await through(second, gone.agent).call("fill_login", { url });
  assert.equal(site.posts[0].form.password, gone.password);

  await second.cli(["workspace", "remove", "gone", "--yes"]);
  for (const each of [first, second]) {
    assert.equal((await through(each, gone.agent).refusal("vault_list")).code, "unauthorized");
    assert.deepEqual(await names(through(each, kept.agent)), ["kept's"]);
  }
  await waitFor(
    "the browser and its profile to go",
    () => !browser.isConnected() && readdirSync(join(first.home, "profiles")).length === 0,
  );
  const tables = ["records", "audit", "journal"].map(
    (table) => `SELECT 1 FROM ${table} WHERE workspace = '${gone.id}'`,
  );
  assert.equal(await sql(tables.join(" UNION ")), "");
});

test("a relay that starts deletes the profiles of keys revoked meanwhile, and none that it cannot be sure of", async () => {
  const {
    relays: [first, second],
    sql,
  } = await startTeam(postgres, { site });
  const [gone, kept] = [await settle("gone", { on: first }), await settle("kept", { on: first })];
  const [revoked, live] = [await first.createAgent("revoked"), await first.createAgent("live")];
  for (const agent of [gone.agent, kept.agent, revoked, live]) await agent.drive();
  const profiles = () => readdirSync(join(first.home, "profiles")).toSorted();
  const remaining = [kept.agent.created.id, live.created.id].toSorted();

  await first.stop();
  await second.cli(["key", "revoke", "revoked"]);
  await second.cli(["workspace", "remove", "gone", "--yes"]);
  assert.equal(profiles().length, 4);
  await first.start();
  assert.deepEqual(profiles(), remaining);
  await first.stop();

  const onAnotherVault = await startRelay({ env: { BLINDFILL_HOME: first.home } });
  assert.deepEqual(profiles(), remaining);
  await onAnotherVault.stop();

  await sql(
    `DELETE FROM records WHERE kind = 'key'; UPDATE workspaces SET data_key = 'damaged' WHERE id = '${kept.id}'`,
  );
  await first.start();
  assert.deepEqual(profiles(), remaining);
});

test("a repair that withdraws the keys closes their browsers and deletes their profiles", async () => {
  const databaseUrl = await postgres.createDatabase();
  const tampered = await startRelay({ site, upFlags: ["--database-url", databaseUrl] });
  const { browser } = await (await tampered.createAgent()).drive();
  await postgres.sql("UPDATE workspaces SET records_seal = 'damaged'", databaseUrl);
  assert.equal((await tampered.cli(["repair"])).accessWithdrawn, true);
  assert.deepEqual(readdirSync(join(tampered.home, "profiles")), []);
  await waitFor("the browser to close", () => !browser.isConnected());
});

test("a start on the SQLite vault that was moved to PostgreSQL keeps the profiles of newer keys", async () => {
  const [databaseUrl, backup] = [await postgres.createDatabase(), join(tempDir("backup"), "backup.db")];
  const onSqlite = await startRelay({ site });
  await onSqlite.cli(["backup", backup]);
  await onSqlite.stop();
  const onPostgres = new Relay({
    site,
    env: { BLINDFILL_HOME: onSqlite.home },
    upFlags: ["--database-url", databaseUrl],
  });
  await onPostgres.cli(["restore", backup, "--database-url", databaseUrl]);
  await onPostgres.start();
  const agent = await onPostgres.createAgent();
  await agent.drive();
  await onPostgres.stop();
  await onSqlite.start();
  assert.deepEqual(readdirSync(join(onSqlite.home, "profiles")), [agent.created.id]);
});
