// The README's steps, from an empty data folder to an agent's first sign-in.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertAbsent,
  connectPrinted,
  connectStdioMcp,
  makeCanary,
  secretFile,
  startRelay,
  startSite,
  tempDir,
  textOf,
} from "./support/index.mjs";

const site = await startSite();
const relay = await startRelay({ site });

test("a saved configuration and one approval are all that a first sign-in takes", async () => {
  const [password, url, file] = [makeCanary(), "https://example.com/login", join(tempDir("user"), "blindfill.json")];
  await relay.addLogin({ name: "Example", url: "https://example.com", username: "me", password, allow: false });
  const { output } = await relay.tryCli(["key", "create", "my-agent", "--save", file]);
  assert.ok(output.includes(`claude --mcp-config '${file}' --disallowedTools`), output);
  assert.equal(statSync(file).mode & 0o777, 0o600);
  const { mcpServers } = JSON.parse(readFileSync(file, "utf8"));
  assertAbsent(output, mcpServers.blindfill.env.BLINDFILL_KEY);

  const [blindfill, playwright] = [
    await connectStdioMcp(mcpServers.blindfill),
    await connectPrinted(mcpServers.playwright),
  ];
  await playwright.call("browser_navigate", { url });
  assert.match(textOf(await blindfill.tryCall("fill_login", { url })), /approval_required/);
  const [, command] = (await relay.tryCli(["approval", "list"])).stdout.match(/blindfill (approval approve \S+)/);
  await relay.cli(command.split(" "));
  await blindfill.call("fill_login", { url });
  assert.deepEqual(
    site.posts.map(({ form }) => form),
    [{ username: "me", password }],
  );
});

test("no key is made when its configuration cannot be saved, and no file is lost", async () => {
  const taken = secretFile("mine");
  for (const [file, expected] of [
    [taken, /exists.*--force/],
    [join(tempDir("user"), "missing/file"), /was not written/],
  ]) {
    assert.match((await relay.tryCli(["key", "create", "second", "--save", file])).stderr, expected);
  }
  assert.equal(readFileSync(taken, "utf8"), "mine");
  assert.ok((await relay.cli(["key", "list"])).keys.every(({ name }) => name !== "second"));
  const { key } = await relay.cli(["key", "create", "second", "--save", taken, "--force"]);
  assert.ok(readFileSync(taken, "utf8").includes(key));
});
