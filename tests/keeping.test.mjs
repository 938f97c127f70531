// Backups, and changing the passphrase and the keys.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  Process,
  Relay,
  assertAbsentFromFolder,
  makeCanary,
  output,
  secretFile,
  startRelay,
  startSite,
  tempDir,
} from "./support/index.mjs";

const site = await startSite();
const password = makeCanary();
const url = "https://example.com/login";
const relay = await startRelay({ site });
const id = await relay.addLogin({ url: "https://example.com", username: "alice", password });
const agent = await relay.createAgent();
const folder = tempDir("backups");
const backup = join(folder, "backup.db");
const refusal = async (target, args, options) => {
  const { code, stderr } = await target.tryCli(args, options);
  assert.equal(code, 1);
  return stderr;
};

async function assertSignsIn(holder, page) {
  site.forget();
  await page.goto(url);
  await holder.call("fill_login", { url });
  assert.equal(site.posts[0].form.password, password);
}

test("a backup of a running relay is private, and restores logins, rules, keys and the log elsewhere", async (t) => {
  const { audit } = await relay.cli(["backup", backup]);
  assert.deepEqual(readdirSync(folder), ["backup.db"]);
  assert.equal(statSync(backup).mode & 0o777, 0o600);
  assertAbsentFromFolder(folder, password);
  assert.match(await refusal(relay, ["backup", backup]), /--force/);
  assert.match(await refusal(relay, ["backup", join(relay.home, "vault.db"), "--force"]), /in the data folder/);

  const other = new Relay({ site });
  await other.cli(["restore", backup]);
  await other.start();
  t.after(() => other.stop());
  assert.equal((await other.cli(["audit", "--verify"])).audit.records, audit.records + 1);
  const moved = other.agentWith("agent", {
    key: agent.key,
    cdpUrl: agent.cdpUrl.replace(`:${relay.port}`, `:${other.port}`),
  });
  await assertSignsIn(moved, (await moved.drive()).page);
});

test("restore overwrites nothing, and takes only a whole backup with its passphrase", async (t) => {
  const other = await startRelay();
  t.after(() => other.stop());
  await other.addLogin({ name: "Newer", url: "https://example.org", password });
  mkdirSync(join(other.home, "profiles", "key_signed_in"));
  assert.match(await refusal(other, ["restore", backup, "--replace"]), /Stop it first/);
  // Leaves a write-ahead log, which must not be replayed into the restored file.
  await other.stop("SIGKILL");
  assert.match(await refusal(other, ["restore", backup]), /--replace/);

  const bad = join(tempDir("bad"), "bad.db");
  for (const contents of ["", "name,url\n", readFileSync(backup).subarray(0, 20_000)]) {
    writeFileSync(bad, contents);
    assert.match(await refusal(other, ["restore", bad, "--replace"]), /not a whole Blindfill backup/);
  }
  for (const [sql, expected] of [
    ["DELETE FROM records WHERE kind = 'rule'", /damaged or missing/],
    ["UPDATE vault SET format = 99", /format 99.*Upgrade/],
  ]) {
    copyFileSync(backup, bad);
    await output("python3", [
      "-c",
      "import sqlite3, sys; d = sqlite3.connect(sys.argv[1]); d.executescript(sys.argv[2]); d.close()",
      bad,
      sql,
    ]);
    assert.match(await refusal(other, ["restore", bad, "--replace"]), expected);
  }
  const wrong = { env: { BLINDFILL_PASSPHRASE_FILE: secretFile("not the passphrase") } };
  assert.match(await refusal(other, ["restore", backup, "--replace"], wrong), /passphrase is wrong/);

  const { setAside } = await other.cli(["restore", backup, "--replace"]);
  await other.start();
  assert.deepEqual(readdirSync(join(other.home, "profiles")), []);
  assert.deepEqual(
    (await other.cli(["login", "list"])).logins.map((login) => login.id),
    [id],
  );
  await other.cli(["audit", "--verify"]);
  const before = await startRelay({ env: { BLINDFILL_HOME: setAside } });
  t.after(() => before.stop());
  assert.equal((await before.cli(["login", "list"])).logins[0].name, "Newer");
});

test("only the passphrase gets a backup", async () => {
  const { challenge } = await (await fetch(`${relay.url}/v1/owner`)).json();
  assert.equal((await agent.post("/v1/owner/backup", { challenge, sealed: "AAAA" })).status, 401);
});

test("the keys and the passphrase change while an agent stays connected", async () => {
  const { page } = await agent.drive();
  await relay.cli(["rotate"]);
  await assertSignsIn(agent, page);

  assert.match(await refusal(relay, ["passphrase", "--new-passphrase-file", secretFile("short")]), /under 8/);
  const next = secretFile("the next passphrase, in Ελληνικά");
  await relay.cli(["passphrase", "--new-passphrase-file", next]);
  assert.match(await refusal(relay, ["login", "list"]), /passphrase is wrong/);
  await assertSignsIn(agent, page);

  await relay.stop();
  assert.match(await refusal(relay, ["up", "--listen", "127.0.0.1:0"]), /passphrase is wrong/);
  relay.env.BLINDFILL_PASSPHRASE_FILE = next;
  await relay.start();
  assert.equal((await relay.cli(["login", "reveal", id])).password, password);
  await relay.cli(["audit", "--verify"]);
  assert.equal((await relay.cli(["audit", "changed", "keys"])).records.length, 2);
});

test("of two changes of keys that overlap, only one is acknowledged, and that one holds", async (t) => {
  const other = await startRelay();
  t.after(() => other.stop());
  // Holds the database, so that both are admitted before either can finish.
  const program =
    "import sqlite3, sys, time; d = sqlite3.connect(sys.argv[1]); d.execute('BEGIN IMMEDIATE'); print('held', flush=True); time.sleep(2.5)";
  const holder = new Process("python3", ["-c", program, join(other.home, "vault.db")]);
  await holder.until("the database is held", () => holder.stdout);
  const files = [secretFile("the first passphrase"), secretFile("the second passphrase")];
  const results = await Promise.all(files.map((file) => other.tryCli(["passphrase", "--new-passphrase-file", file])));
  const acknowledged = files.filter((_, index) => results[index].code === 0);
  assert.equal(acknowledged.length, 1);
  await other.cli(["audit", "--verify"], { env: { BLINDFILL_PASSPHRASE_FILE: acknowledged[0] } });
});
