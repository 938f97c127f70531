// Importing and exporting in the console, and the proof that each takes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertAbsent,
  consolePost,
  csv,
  enrolApp,
  exported,
  makeCanary,
  openOwnerPage,
  secretFile,
  startRelayWithClock,
} from "./support/index.mjs";

const relay = await startRelayWithClock();
const { cookie, nextCode } = await enrolApp(relay);
const password = makeCanary();
// Past the limit on other requests.
const longNote = "n".repeat(1 << 20);
const file = csv([
  ["name", "url", "username", "password", "note"],
  ["Example", "example.com", "alice", password, ""],
  ["<b>Memo</b>", "", "", "", longNote],
]);
const total = async () => (await relay.cli(["login", "list"])).total;

test("a cookie neither previews nor imports, and a code does not export", async () => {
  const ask = async (request, proof) => (await consolePost(relay, "ask", { request, proof }, { cookie })).body;
  for (const dryRun of [true, false]) {
    const { error } = await ask({ type: "import", file: { contents: Buffer.from(file).toString("base64") }, dryRun });
    assert.equal(error.code, "proof_required");
  }
  assert.equal(await total(), 0);
  assert.equal(
    (await ask({ type: "export", password: null }, { type: "code", code: nextCode() })).error.passkeyOnly,
    true,
  );
  assert.equal((await ask(Array.from({ length: 600_000 }, () => 0))).error.code, "too_large");
});

test("the owner previews, imports and exports", async () => {
  const { page, button, confirm, enrolPasskey, problems } = await openOwnerPage();
  await enrolPasskey(relay);
  await page.getByRole("navigation").getByRole("link", { name: "Import" }).click();
  await page.getByLabel(/^Exported file/).setInputFiles(secretFile(file, "passwords.csv"));
  await page.getByLabel("Only preview").check();
  await button("Import").click();
  await confirm();
  await page.getByText("Would import 1 login,").waitFor();
  await page.getByText("2. <b>Memo</b>").waitFor();
  assert.equal(await total(), 0);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, "import.png"), fullPage: true });

  await page.getByLabel("Only preview").uncheck();
  await button("Import").click();
  await confirm();
  await page.getByText("Imported 1 login,").waitFor();
  assert.equal((await exported(relay)).Example.login.password, password);
  assertAbsent(await page.content(), password);

  for (const label of [/^A new password/, /^That password again/])
    await page.getByLabel(label).fill("for the file only");
  await button("Export").click();
  const [download] = await Promise.all([page.waitForEvent("download"), confirm()]);
  const path = await download.path();
  assertAbsent(readFileSync(path), password);
  const { skipped } = await relay.cli(["import", path, "--password-stdin"], { input: "for the file only" });
  assert.deepEqual(skipped, [{ row: 1, name: "Example", reason: "It is in the vault already." }]);
  assert.deepEqual(problems, []);
});
