// What scripts/package writes works away from the checkout.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  BINARY,
  assertAbsent,
  browserScript,
  fromRoot,
  launchBrowser,
  launchEverydayBrowser,
  makeCanary,
  output,
  run,
  startRelay,
  startSite,
  tempDir,
  waitFor,
} from "./support/index.mjs";

const dist = tempDir("dist");
await output(fromRoot("scripts/package"), [dist], { env: { ...process.env, BLINDFILL_BIN: BINARY }, timeout: 600_000 });
const written = (ending) =>
  join(
    dist,
    readdirSync(dist).find((name) => name.endsWith(ending)),
  );
const [release, extension] = [tempDir("release"), tempDir("extension")];
await output("tar", ["-xzf", written(".tar.gz"), "--strip-components=1", "-C", release]);
await output("python3", ["-m", "zipfile", "-e", written(".zip"), extension]);
const read = (...path) => readFileSync(join(...path), "utf8");
const manifest = JSON.parse(read(extension, "manifest.json"));

test("the checksums cover both files", async () => {
  assert.match(await output("sha256sum", ["--check", "SHA256SUMS"], { cwd: dist }), /\.tar\.gz: OK\n.*\.zip: OK\n$/);
});

test("the unpacked binary signs in, with no Rust or Node to be found", async () => {
  // Not an empty folder: Debian's `chromium` is a shell script.
  const programs = tempDir("path");
  for (const name of readdirSync("/usr/bin").filter((name) => !/^(cargo|rust|node|npm|npx)/.test(name))) {
    symlinkSync(join("/usr/bin", name), join(programs, name));
  }
  const env = { PATH: programs, HOME: tempDir("home"), BLINDFILL_BROWSER: browserScript() };
  assert.equal(
    (await run("/bin/sh", ["-c", "command -v node || command -v cargo || command -v rustc"], { env })).stdout,
    "",
  );
  const { agentSaw, siteReceived } = JSON.parse(
    await output(join(release, "blindfill"), ["demo", "--json"], { env, cwd: release }),
  );
  assert.equal(agentSaw.onTheSite.outcome, "submitted");
  assertAbsent(agentSaw, siteReceived.password);
});

test("the binary needs only the system's C runtime", { skip: process.platform !== "linux" }, async () => {
  const libraries = (await output("ldd", [join(release, "blindfill")])).trim().split("\n");
  const isSystem = /^\s*(linux-vdso|\/lib\S*\/ld-linux|lib(c|m|dl|rt|pthread|gcc_s)\.so\S* => \/(usr\/)?lib)/;
  assert.deepEqual(
    libraries.filter((line) => !isSystem.test(line)),
    [],
  );
});

test("the licences, the service files and the README's links are there", () => {
  const links = [...read(release, "README.md").matchAll(/]\((?!http)([^)#]+)/g)].map(([, path]) => path);
  const expected = ["LICENSE-MIT", "LICENSE-APACHE", "service/blindfill.service", "service/blindfill.plist", ...links];
  assert.deepEqual(
    expected.filter((path) => !existsSync(join(release, path))),
    [],
  );
  const [inBinary, inExtension] = [release, extension].map((folder) => read(folder, "THIRD-PARTY-NOTICES.txt"));
  for (const name of ["preact", "aes-gcm", "wasm-bindgen"]) {
    for (const notices of [inBinary, inExtension]) assert.match(notices, new RegExp(`^For .*\\b${name} \\d`, "m"));
  }
  assert.match(inBinary, /^webauthn-rs \S+: MPL-2.0; https:.*Mozilla Public License/ms);
  assert.doesNotMatch(inExtension, /^axum /m);
});

test("the zip's manifest meets the store's rules, and names the default relay", () => {
  assert.equal(manifest.key, undefined);
  assert.ok(manifest.description.length <= 132);
  assert.deepEqual(manifest.host_permissions, ["http://127.0.0.1:7419/*"]);
  for (const size of [16, 48, 128]) {
    const png = readFileSync(join(extension, manifest.icons[size]));
    assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)], ["PNG", size, size]);
  }
});

test("Chromium loads the zip's extension as it is", async () => {
  const { cdp, stop } = await launchBrowser({ flags: [`--load-extension=${extension}`] });
  const isWorker = ({ type, url }) => type === "service_worker" && url.endsWith("/worker.js");
  const worker = await cdp.attach(
    (await waitFor("its worker", async () => (await cdp.targets()).find(isWorker))).targetId,
  );
  const name = await waitFor("its manifest", () => worker.evaluate("globalThis.chrome?.runtime?.getManifest().name"));
  assert.equal(name, "Blindfill");
  await stop();
});

test("given the relay's key and address, the zip's extension pairs and signs in", async () => {
  const [site, password] = [await startSite(), makeCanary()];
  const relay = await startRelay({ site });
  await relay.addLogin({ url: "https://example.com", username: "alice", password });
  const agent = await relay.createAgent();
  const editManifest = ({ key, host_permissions, externally_connectable }) => ({
    ...manifest,
    key,
    host_permissions,
    externally_connectable,
  });
  const everyday = await launchEverydayBrowser(relay, { site, files: extension, editManifest });
  await everyday.pair(agent);
  await everyday.open("https://example.com/login");
  await agent.call("fill_login", { url: "https://example.com/login" });
  assert.deepEqual(
    site.posts.map(({ form }) => form),
    [{ username: "alice", password }],
  );
});
