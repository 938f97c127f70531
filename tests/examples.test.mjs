// The programs in examples/, run as their comments say.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import {
  Process,
  assertAbsent,
  cleanEnv,
  fromCache,
  fromRoot,
  makeCanary,
  startRelay,
  startSite,
  tempDir,
} from "./support/index.mjs";

const password = makeCanary();
const site = await startSite();
const relay = await startRelay({ site });
await relay.addLogin({ url: "https://example.com", username: "alice", password, allow: false });

// What tsx does, with the packages that the tests have locked.
const folder = tempDir("example");
symlinkSync(fromRoot("node_modules"), join(folder, "node_modules"));
await build({ entryPoints: [fromRoot("examples/typescript/sign-in.ts")], outfile: join(folder, "sign-in.mjs") });

const EXAMPLES = {
  Python: [fromCache("python-tools/bin/python"), fromRoot("examples/python/sign_in.py")],
  TypeScript: [process.execPath, join(folder, "sign-in.mjs")],
};

for (const [language, [program, script]] of Object.entries(EXAMPLES)) {
  /** Runs the example, gives the owner's answer once it waits for one, and resolves when it has ended. */
  async function runAnswered(answer) {
    const { key, cdpUrl } = await relay.createAgent(`${language}-${answer}`);
    site.forget();
    const env = { ...cleanEnv(), BLINDFILL_URL: relay.url, BLINDFILL_KEY: key, BLINDFILL_CDP_URL: cdpUrl };
    const example = new Process(program, [script, "https://example.com/login"], { env, timeout: 180_000 });
    await example.until("it waits", () => example.stdout.includes("Waiting for the owner: http"), { timeout: 120_000 });
    const [request] = (await relay.cli(["approval", "list"])).requests;
    await relay.cli(["approval", answer, request.id]);
    return { code: await example.exited, output: example.output };
  }

  test(`the ${language} example waits for approval, then signs in`, async () => {
    const { code, output } = await runAnswered("approve");
    assert.equal(code, 0, output);
    assert.match(output, /Welcome back/);
    assert.deepEqual(
      site.posts.map(({ form }) => form),
      [{ username: "alice", password }],
    );
    assertAbsent(output, password);
  });

  test(`the ${language} example stops when the owner denies it`, async () => {
    const { code, output } = await runAnswered("deny");
    assert.equal(code, 1, output);
    assert.match(output, /Not signed in: .*denied/);
    assert.deepEqual(site.posts, []);
  });
}
