// Somebody changes the database file, or it cannot be written.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAbsent, makeCanary, startRelay, startSite, tamper } from "./support/index.mjs";

const site = await startSite();
const password = makeCanary();
const url = "https://example.com/login";

async function setUp(t, { allow }) {
  const relay = await startRelay({ site });
  t.after(() => relay.stop());
  const credentialId = await relay.addLogin({ url: "https://example.com", username: "alice", password, allow });
  const agent = await relay.createAgent("agent", { scopes: ["master"] });
  const fill = async () => {
    await (await agent.drive()).page.goto(url);
    site.forget();
    const { body } = await agent.post("/v1/tools/fill_login", { url });
    assert.equal(site.posts.length, body.error ? 0 : 1);
    return body.error ?? body;
  };
  return { relay, agent, credentialId, fill };
}

test("with the audit log unwritable, no secret is released", async (t) => {
  const { relay, agent, credentialId, fill } = await setUp(t, { allow: true });
  for (const failure of ["FAIL, 'disk full'", "IGNORE"]) {
    await tamper(relay, `CREATE TRIGGER broken BEFORE INSERT ON audit BEGIN SELECT RAISE(${failure}); END`);
    assert.match((await fill()).message, /audit log cannot be written/);
    const { vaultToken } = (await agent.post("/v1/vault/tokens", { credentialId, url })).body;
    assert.equal((await agent.post("/v1/vault/tokens/exchange", { vaultToken })).status, 503);
    assert.equal((await relay.tryCli(["login", "reveal", credentialId])).code, 1);
    await tamper(relay, "DROP TRIGGER broken");
  }
  assertAbsent(relay.replies, password);
  assert.equal((await fill()).outcome, "submitted");
  await relay.cli(["audit", "--verify"]);

  await tamper(relay, "UPDATE audit SET sealed = (SELECT sealed FROM audit WHERE sequence = 1) WHERE sequence = 2");
  assert.match((await relay.tryCli(["audit", "--verify"])).stderr, /changed outside Blindfill, at record 2/);
});

test("a revoked grant that is put back grants nothing, and is reported", async (t) => {
  const { relay, agent, fill } = await setUp(t, { allow: false });
  const { id } = await relay.cli(["approval", "approve", (await fill()).requestId, "--scope", "24h"]);
  await tamper(relay, "CREATE TABLE kept AS SELECT * FROM records WHERE kind = 'grant'");
  await relay.cli(["approval", "revoke", id]);
  await tamper(relay, "INSERT INTO records SELECT * FROM kept");
  assert.equal((await fill()).code, "approval_required");
  assert.match((await relay.tryCli(["audit", "--verify"])).stderr, /changed or deleted outside/);

  await relay.restart();
  assert.equal((await agent.refusal("vault_list")).code, "vault_tampered");
  await assert.rejects(agent.drive());
  assert.match(relay.log, /changed outside Blindfill/);
  assert.deepEqual(await relay.cli(["repair"]), { accessWithdrawn: true, logins: 1 });
  assert.deepEqual((await relay.cli(["approval", "list"])).grants, []);
  assert.equal((await agent.refusal("vault_list")).code, "unauthorized");
  await relay.cli(["audit", "--verify"]);
});

test("a forged row is ignored and reported; a deleted or changed one stops every key", async (t) => {
  const { relay, agent, fill } = await setUp(t, { allow: true });
  await tamper(relay, "CREATE TABLE kept AS SELECT * FROM records WHERE kind = 'rule'");
  await relay.setRule("example.com", "never");
  await tamper(
    relay,
    "CREATE TABLE good AS SELECT * FROM records; INSERT INTO records SELECT workspace, kind, 'rule_0', sealed FROM kept",
  );
  await relay.restart();
  assert.equal((await fill()).code, "approval_denied");
  assert.match((await relay.cli(["audit", "alert"])).records[0].summary, /Ignored 1 database rows/);

  for (const change of ["DELETE FROM records", "UPDATE records SET sealed = (SELECT sealed FROM kept)"]) {
    await tamper(relay, `DELETE FROM records; INSERT INTO records SELECT * FROM good; ${change} WHERE kind = 'rule'`);
    await relay.restart();
    assert.equal((await agent.refusal("fill_login", { url })).code, "vault_tampered", change);
  }
});
