// Each mistake gets a clear error. The relay does not panic, and the vault loses nothing.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Relay, assertAbsent, makeCanary, startRelay, startSite, tempDir } from "./support/index.mjs";

const url = "https://example.com/login";
const password = makeCanary();
const site = await startSite();
const relay = await startRelay({ site });
await relay.addLogin({ url, username: "alice", password });
const agent = await relay.createAgent();

const wrongPassphrase = { BLINDFILL_PASSPHRASE_FILE: join(tempDir("wrong"), "passphrase") };
writeFileSync(wrongPassphrase.BLINDFILL_PASSPHRASE_FILE, "not the right passphrase", { mode: 0o600 });

function assertFails({ code, output }, message) {
  assert.equal(code, 1, output);
  assert.match(output, message);
  assert.doesNotMatch(output, /panicked/);
}

const value = makeCanary();
const nested = (depth) => `${'{"url":'.repeat(depth)}1${"}".repeat(depth)}`;

for (const [mistake, tool, args, status, code, message] of [
  ["an unknown tool", "evaluate", {}, 404, "unknown_tool", /tool/],
  ["an unknown argument", "fill_login", { password: value }, 400, "invalid_arguments", /args/],
  ["a wrong type", "fill_login", { submit: value }, 400, "invalid_arguments", /args\.submit/],
  ["a negative number", "detect_login", { tabId: -1 }, 400, "invalid_arguments", /args\.tabId/],
  ["a missing argument", "vault_status", {}, 400, "invalid_arguments", /args\.requestId/],
  [
    "a wrong type deep inside",
    "fill_address",
    { addressData: { profile: { line1: [value] } } },
    400,
    "invalid_arguments",
    /args\.addressData\.profile\.line1/,
  ],
  ["a long string", "fill_login", { task: value.repeat(100) }, 400, "invalid_arguments", /args\.task/],
  ["a body over 1 MiB", "fill_login", { task: "x".repeat(1 << 20) }, 413, "too_large", /./],
  ["deep nesting", "fill_login", nested(50), 400, "invalid_arguments", /nested/],
  ["nesting deeper than any stack", "fill_login", nested(5000), 400, "invalid_arguments", /./],
  ["a body that is not JSON", "fill_login", `{"task": ${value}`, 400, "invalid_arguments", /JSON/],
  ["a body that is not an object", "fill_login", [value], 400, "invalid_arguments", /args/],
]) {
  test(mistake, async () => {
    const error = await agent.refusal(tool, args);
    assert.deepEqual([error.status, error.code], [status, code]);
    assert.match(error.message, message);
    assertAbsent(error, value, "the error");
  });
}

test("a missing or bad key", async () => {
  for (const key of [undefined, "nonsense", agent.key.slice(0, -1), `${agent.key}A`]) {
    const { status, body } = await relay.post("/v1/tools/vault_list", {}, { key });
    assert.deepEqual([status, body.error.code], [401, "unauthorized"]);
    assert.match(body.error.message, /key/);
  }
});

test("a tool call before any driver has connected", async () => {
  const error = await agent.refusal("fill_login", { url });
  assert.equal(error.code, "no_browser");
  assert.match(error.message, /cdpUrl/);
});

test("a login with a bad address or pattern", async () => {
  for (const flags of [
    ["--url", "ftp://example.com"],
    ["--url", "https://"],
    ["--url", "https://example.com/(", "--match", "regex"],
  ]) {
    const result = await relay.tryCli(["login", "add", "--name", "Bad", "--password-stdin", ...flags], {
      input: value,
    });
    assertFails(result, /URI|URL|address|pattern/);
    assertAbsent(result.output, value);
  }
});

test("a wrong passphrase on an owner's command", async () => {
  assertFails(await relay.tryCli(["rule", "set", "example.com", "never"], { env: wrongPassphrase }), /passphrase/);
});

test("a port in use", async () => {
  assertFails(await new Relay().tryCli(["up", "--listen", `127.0.0.1:${relay.port}`]), /in use.*--listen/s);
});

test("a second relay on the same vault", async () => {
  assertFails(await relay.tryCli(["up", "--listen", "127.0.0.1:0"]), /already/);
});

test("no browser found", async () => {
  const bare = await startRelay({ env: { BLINDFILL_BROWSER: join(tempDir("empty"), "chromium") } });
  const stranded = await bare.createAgent();
  await assert.rejects(stranded.drive(), /BLINDFILL_BROWSER/);
  assert.match(bare.log, /BLINDFILL_BROWSER/);
  await stranded.call("vault_list");
});

test("a command with no relay running, then a wrong passphrase at start", async (t) => {
  await relay.stop();
  t.after(() => relay.start());
  assertFails(await relay.tryCli(["login", "list"]), /blindfill up/);
  assertFails(await relay.tryCli(["up", "--listen", "127.0.0.1:0"], { env: wrongPassphrase }), /passphrase/);
});

test("after all of that, the vault is whole and signs in", async () => {
  assert.equal((await agent.call("vault_list")).logins.length, 1);
  await (await agent.drive()).page.goto(url);
  await agent.call("fill_login", { url });
  assert.deepEqual(site.posts[0].form, { username: "alice", password });
  assert.doesNotMatch(relay.log, /panicked/);
});

test("new addresses do not widen a narrowed login unless --match says so", async () => {
  const id = await relay.addLogin({
    name: "Narrow",
    url: "https://narrow.test",
    password: "p",
    match: "host",
    allow: false,
  });
  const refused = await relay.tryCli(["login", "edit", id, "--url", "localhost:3000"]);
  assert.match(refused.stderr, /matches by host.*--match/);
  const { stdout } = await relay.tryCli(["login", "edit", "Narrow", "--url", "localhost:3000", "--match", "host"]);
  assert.match(stdout, /for https:\/\/localhost:3000\/ \(host\)/);
});
