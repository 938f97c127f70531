// `doctor` passes a sound set-up, and names each fault with its fix.

import assert from "node:assert/strict";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MINUTE, assertAbsent, secretFile, startRelayWithClock, tempDir } from "./support/index.mjs";

const relay = await startRelayWithClock();
const { key, configuration } = await relay.cli(["key", "create", "agent"]);
const home = tempDir("user");

/** Resolves to the exit code, and a line for each check. */
async function doctor(args, env) {
  const { code, stdout } = await relay.tryCli(["doctor", "--json", ...args], {
    cwd: home,
    env: { HOME: home, XDG_CONFIG_HOME: home, ...env },
  });
  assertAbsent(stdout, key);
  return [
    code,
    JSON.parse(stdout)
      .checks.map(({ status, name, found, fix }) => `${status} ${name}: ${found} ${fix}`)
      .join("\n"),
  ];
}

test("a sound set-up passes", async () => {
  writeFileSync(join(home, ".mcp.json"), JSON.stringify(configuration), { mode: 0o600 });
  const [code, report] = await doctor([]);
  assert.equal(code, 0, report);
  for (const expected of [
    /ok relay/,
    /ok files/,
    /ok browser.*pairs/,
    /ok pairing/,
    /ok agent.*key works/,
    /warning console.*blindfill console/,
  ]) {
    assert.match(report, expected);
  }
});

test("each fault is named with its fix", async () => {
  chmodSync(relay.home, 0o755);
  relay.advance(5 * MINUTE);
  await relay.cli(["browser", "pair", "Laptop", "--key", "agent"]);
  const env = { BLINDFILL_KEY: "bf_revoked", BLINDFILL_PASSPHRASE_FILE: "passphrase" };
  const faulty = secretFile(JSON.stringify({ mcpServers: { blindfill: { command: "/nowhere/blindfill", env } } }));
  chmodSync(faulty, 0o644);
  const [code, report] = await doctor(["--config", faulty, "--config", secretFile("{")], {
    BLINDFILL_BROWSER: "false",
  });
  assert.equal(code, 1);
  for (const expected of [
    /failed clock.*(299|300) seconds apart.*network time/,
    /failed files.*chmod 700/,
    /failed browser.*did not start/,
    /warning pairing: Laptop is not connected.*Connect/,
    /failed agent.*chmod 600/,
    /failed agent.*command does not exist/,
    /failed agent.*where the passphrase is/,
    /warning agent.*no driver/,
    /failed agent.*relay refuses.*key create/,
    /failed agent.*cannot be read as JSON/,
  ]) {
    assert.match(report, expected);
  }

  await relay.stop();
  assert.match((await doctor([], { BLINDFILL_BROWSER: "/nowhere" }))[1], /failed relay.*blindfill up/);
});
