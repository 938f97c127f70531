// Kills a relay in the middle of its writes, and checks what it holds afterwards.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { csv, exported } from "./exports.mjs";
import { secretFile } from "./files.mjs";
import { startRelay } from "./relay.mjs";

const LOGINS_PER_IMPORT = 100;

const makeLogin = () => ({ name: randomUUID(), url: `https://${randomUUID()}.test`, password: randomUUID() });

/** Each makes a command, with the logins that it adds or the passphrase file that it moves to. */
const WRITES = {
  "login add": () => {
    const login = makeLogin();
    return {
      args: ["--name", login.name, "--url", login.url, "--password-stdin"],
      input: login.password,
      logins: [login],
    };
  },
  import: () => {
    const logins = Array.from({ length: LOGINS_PER_IMPORT }, makeLogin);
    return { args: [secretFile(csv([Object.keys(logins[0]), ...logins.map(Object.values)]))], logins };
  },
  passphrase: () => {
    const passphraseFile = secretFile(randomUUID());
    return { args: ["--new-passphrase-file", passphraseFile], passphraseFile };
  },
  rotate: () => ({ args: [] }),
};

/** Resolves to how the commands ended, by command. Throws if anything was lost or half done. */
export async function killRepeatedly(kills) {
  const relay = await startRelay();
  const expected = new Map();
  const tally = Object.fromEntries(Object.keys(WRITES).map((name) => [name, { acknowledged: 0, done: 0, undone: 0 }]));
  const names = Object.keys(WRITES);
  // For each command, how long after its first write the kill comes. It grows until the command
  // gets through and then shrinks, so the kills gather around the commit on any machine.
  const delays = Object.fromEntries(names.map((name) => [name, 1]));
  const rotations = async () => (await relay.cli(["audit", "changed", "keys", "--limit", "1000"])).records.length;
  let rotated = 0;

  for (let round = 0; round < kills; round++) {
    const name = names[round % names.length];
    const { args, input, logins = [], passphraseFile } = WRITES[name]();
    const watcher = watch(relay.home);
    const writing = new Promise((resolve) => watcher.on("change", (_, file) => file === "vault.db-wal" && resolve()));
    const command = relay.tryCli([...name.split(" "), ...args], { input });
    await Promise.race([writing, command]);
    watcher.close();
    if (delays[name] >= 1) await sleep(delays[name]);
    assert.equal(await relay.stop("SIGKILL"), "SIGKILL");
    const { code, stderr } = await command;
    if (code !== 0) assert.match(stderr, /does not answer/);
    delays[name] = code === 0 ? delays[name] / 4 : delays[name] * 1.5 + 0.2;

    const movedOn = await restart(relay, passphraseFile);
    const found = await exported(relay);
    const isDone = logins.length > 0 ? logins[0].name in found : (await rotations()) > rotated;
    assert.ok(isDone || code !== 0, `An acknowledged ${name} was lost`);
    if (passphraseFile) assert.equal(movedOn, isDone);
    if (isDone && logins.length === 0) rotated++;
    if (isDone) logins.forEach((login) => expected.set(login.name, login.password));
    assert.deepEqual(new Map(Object.values(found).map((item) => [item.name, item.login.password])), expected);
    await relay.cli(["audit", "--verify"]);
    tally[name][code === 0 ? "acknowledged" : isDone ? "done" : "undone"]++;
  }
  await relay.stop();
  return tally;
}

/** Resolves to whether it took the new passphrase. */
async function restart(relay, newPassphraseFile) {
  try {
    await relay.start();
    return false;
  } catch (error) {
    if (!newPassphraseFile) throw error;
    relay.env.BLINDFILL_PASSPHRASE_FILE = newPassphraseFile;
    await relay.start();
    return true;
  }
}
