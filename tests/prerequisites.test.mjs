// A build that lacks something says what, and how to get it. No compiler is on these tests' PATH.

import assert from "node:assert/strict";
import { existsSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findOnPath, fromRoot, run, tempDir } from "./support/index.mjs";

/** The environment of a machine with only these programs, each of which prints its text. */
function machineWith(programs) {
  const bin = tempDir("bin");
  for (const name of ["bash", "dirname"]) symlinkSync(findOnPath(name), join(bin, name));
  for (const [name, text] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\necho '${text}'\n`, { mode: 0o755 });
  return { PATH: bin, HOME: tempDir("home") };
}

/** relay/build, as cargo last compiled it. scripts/test has it do so for the `bridge_peer` example. */
function buildScript() {
  const folder = fromRoot("target/debug/build");
  const builds = readdirSync(folder).filter((name) => name.startsWith("blindfill-"));
  const scripts = builds.map((name) => join(folder, name, "build-script-main")).filter(existsSync);
  return scripts.toSorted((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs).at(-1);
}

// A target counts as installed if rustc names a folder that exists.
const RUST = { rustc: "/" };
const RUST_WITHOUT_WASM = { rustc: "/no/such/folder" };
const NODE = { node: "20", npm: "10" };

for (const [missing, programs, advice] of [
  ["Rust", NODE, /Rust .* is needed\. Install rustup/],
  ["the WebAssembly target", { ...RUST_WITHOUT_WASM, ...NODE }, /wasm32-unknown-unknown target is needed/],
  ["Node.js", RUST, /Node\.js 20 or later is needed/],
  ["a current Node.js", { ...RUST, ...NODE, node: "18" }, /Node\.js 20 or later is needed/],
]) {
  test(`scripts/build says that it needs ${missing}`, async () => {
    const { code, stderr } = await run(fromRoot("scripts/build"), [], { env: machineWith(programs) });
    assert.match(stderr, advice);
    assert.equal(code, 1);
  });
}

for (const [missing, programs, advice] of [
  ["Node.js", RUST, /^cargo::error=.*`node` is not on PATH\. Install Node\.js/m],
  ["npm", { ...RUST, node: "20" }, /^cargo::error=.*`npm` is not on PATH/m],
  [
    "the WebAssembly target",
    { ...RUST_WITHOUT_WASM, ...NODE },
    /^cargo::error=.*`rustup target add wasm32-unknown-unknown`/m,
  ],
]) {
  test(`a build by cargo alone says that it needs ${missing}`, async () => {
    const cargo = {
      CARGO_MANIFEST_DIR: fromRoot("relay"),
      OUT_DIR: join(tempDir("target"), "debug/build/blindfill/out"),
      RUSTC: "rustc",
    };
    const { code, stdout } = await run(buildScript(), [], { env: { ...machineWith(programs), ...cargo } });
    assert.match(stdout, advice);
    assert.equal(code, 1);
  });
}
