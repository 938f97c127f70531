// Crashes, a full disk, and a vault from an earlier version.

import assert from "node:assert/strict";
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  Relay,
  defer,
  exported,
  fromRoot,
  makeCanary,
  manyLogins,
  output,
  run,
  secretFile,
  startRelay,
  startSite,
  tempDir,
} from "./support/index.mjs";
import { killRepeatedly } from "./support/kills.mjs";

// `scripts/bench kills` does this 200 times.
test("kills during writes, imports and rotations lose nothing that was acknowledged", async () => {
  const tally = await killRepeatedly(12);
  assert.ok(
    Object.values(tally).some(({ done, undone }) => done + undone > 0),
    "No kill interrupted a command",
  );
});

/** A small file system if this user may mount one, and otherwise a limit on the relay's file sizes. */
async function smallDisk() {
  const folder = tempDir("disk");
  if ((await run("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", folder])).code !== 0) {
    const limit = (relay, bytes) => output("prlimit", [`--pid=${relay.pid}`, `--fsize=${bytes}:`]);
    return { folder, fill: (relay, room) => limit(relay, room), free: (relay) => limit(relay, "unlimited") };
  }
  defer(() => output("umount", ["--lazy", folder]));
  const [ballast, gap] = [join(folder, "ballast"), join(folder, "gap")];
  const fill = (_, room) => {
    writeFileSync(gap, Buffer.alloc(room));
    assert.throws(() => writeFileSync(ballast, Buffer.alloc(16 << 20)), /ENOSPC/);
    rmSync(gap);
  };
  return { folder, fill, free: () => rmSync(ballast) };
}

test("a full disk gives an error and loses nothing", { skip: process.platform !== "linux" }, async (t) => {
  const disk = await smallDisk();
  const relay = await startRelay({ env: { BLINDFILL_HOME: join(disk.folder, "home") } });
  t.after(() => relay.stop());
  await relay.cli(["import", manyLogins(500, "kept")]);
  const before = await exported(relay);
  const backups = tempDir("backups");
  const writes = [
    ["import", manyLogins(1000, "new")],
    ["passphrase", "--new-passphrase-file", secretFile(makeCanary())],
    ["backup", join(backups, "backup")],
  ];

  // With no room at all, and with room for the start of each write. A restart empties the write-ahead log.
  for (const room of [0, 100_000]) {
    await relay.restart();
    await disk.fill(relay, room);
    for (const args of writes) assert.match((await relay.tryCli(args)).stderr, /free space/, args[0]);
    assert.deepEqual(readdirSync(backups), []);
    assert.equal((await relay.cli(["login", "list"])).total, 500);
    await disk.free(relay);
    assert.deepEqual(await exported(relay), before);
  }
  await relay.restart("SIGKILL");
  assert.deepEqual(await exported(relay), before);
  await relay.cli(["audit", "--verify"]);
  assert.equal((await relay.cli(writes[0])).logins, 1000);
});

// The file is a backup made by the first version. It is never made again: a new format gets a file of its own.
test("a vault in format 1 opens with all that it held", async (t) => {
  const relay = new Relay();
  await relay.cli(["restore", fromRoot("tests/fixtures/vault-format-1.db")]);
  await relay.start();
  t.after(() => relay.stop());
  await relay.cli(["rotate"]);
  await relay.cli(["audit", "--verify"]);

  const { Mail, Travel, Home } = await exported(relay);
  const uris = [{ match: 1, uri: "https://mail.example.com/" }];
  assert.deepEqual(Mail.login, {
    uris,
    username: "ada",
    password: "stored pässword",
    totp: "otpauth://totp/login?secret=JBSWY3DPEHPK3PXP",
  });
  assert.deepEqual([Travel.card.number, Home.identity.city], ["4242424242424242", "Oslo"]);
  assert.deepEqual(
    (await relay.cli(["rule", "list"])).rules.map(({ site, rule }) => `${site} ${rule}`),
    ["bank.example.com never"],
  );
  assert.equal((await relay.cli(["browser", "list"])).browsers[0].name, "Laptop");
  assert.equal((await relay.cli(["audit", "created", "key"])).records.length, 1);
  const agent = relay.agentWith("agent", { key: "bf_WlTnhF4ZDkcbT8Dfg3ewet4W6hdBW1Qb6RisbV_rt-U" });
  assert.equal((await agent.call("vault_list")).logins.length, 1);
});

// The released version made these two after a steered sign-in and a payment, with a request of each kind waiting.
for (const [kind, open] of Object.entries({
  backup: (relay, file) => relay.cli(["restore", file]),
  folder: (relay, file) => cpSync(file, join(relay.home, "vault.db"), { recursive: true }),
})) {
  test(`a ${kind} in format 1 opens, and its pins are learned again`, async (t) => {
    const site = await startSite();
    const relay = new Relay({ site });
    await open(relay, fromRoot(`tests/fixtures/${kind}-format-1-pins.db`));
    await relay.start();
    t.after(() => relay.stop());
    await relay.cli(["audit", "--verify"]);
    assert.equal((await exported(relay))["Visa 5556"].card.number, "4000056655665556");
    assert.deepEqual((await relay.cli(["login", "pins", "Example"])).pins, []);

    const agent = await relay.createAgent();
    await (await agent.drive()).page.goto("https://example.com/login");
    await agent.call("fill_login");
    assert.equal(site.posts[0].form.password, "a fixture pässword 7");
    assert.match((await relay.cli(["login", "pins", "Example"])).pins[0].goesTo, /example\.com\/session/);
  });
}
