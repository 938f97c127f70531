// What the extension may do, and who may pair it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launchEverydayBrowser, startRelay, startSite, waitFor } from "./support/index.mjs";

const toExtension = (_request, response) =>
  response.writeHead(302, { location: `chrome-extension://${browser.extensionId}/manifest.json` }).end();
const site = await startSite({ routes: { "/to-extension": toExtension } });
const relay = await startRelay();
const agent = await relay.createAgent();
const browser = await launchEverydayBrowser(relay, { site });

const status = () => browser.message({ type: "status" });
const storage = (area) => browser.inWorker(({ evaluate }) => evaluate(`chrome.storage.${area}.get()`));
const cutOff = () => waitFor("the bridge to drop", async () => !(await browser.isReachableBy(agent)));

test("the manifest asks for this relay and little else", () => {
  const manifest = JSON.parse(readFileSync(join(browser.extensionFolder, "manifest.json"), "utf8"));
  assert.equal(manifest.manifest_version, 3);
  assert.deepEqual(manifest.permissions, ["alarms", "notifications", "storage", "tabs", "webNavigation"]);
  assert.deepEqual(manifest.host_permissions, [`http://127.0.0.1:${relay.port}/*`]);
  assert.deepEqual(manifest.externally_connectable, { matches: [`${relay.consoleOrigin}/*`] });
  assert.deepEqual(
    manifest.content_scripts.map(({ matches, world }) => ({ matches, world })),
    [{ matches: ["<all_urls>"], world: undefined }],
  );
  const policy = manifest.content_security_policy.extension_pages.split("; ");
  assert.ok(policy.includes("script-src 'self' 'wasm-unsafe-eval'"));
  assert.ok(policy.includes("frame-ancestors 'none'"));
  for (const key of ["web_accessible_resources", "optional_permissions", "optional_host_permissions"]) {
    assert.equal(manifest[key], undefined, key);
  }
});

test("the bridge credentials are in session storage and nowhere else", async () => {
  const credentials = await browser.pair(agent, "storage");
  assert.deepEqual(await status(), { browserId: credentials.browserId, connected: true });
  assert.deepEqual(Object.values(await storage("session")), [credentials]);
  assert.deepEqual(await storage("local"), {});
  assert.deepEqual(await storage("sync"), {});
});

test("only the console's exact origin is heard", async () => {
  const { browserId } = await browser.pair(agent, "origin");
  const credentials = { browserId: "other", secret: "other" };
  // Not the console's page at the relay's other name, which moves itself to the console's origin.
  for (const from of [
    `http://localhost:${site.httpPort}/login`,
    `http://127.0.0.1:${relay.port}/healthz`,
    "https://example.com/login",
  ]) {
    for (const message of [{ type: "status" }, { type: "unpair" }, { type: "pair", credentials }]) {
      const reply = await browser.message(message, from);
      assert.ok(reply.unreachable || reply.error?.code === "forbidden", `${from}: ${JSON.stringify(reply)}`);
    }
  }
  assert.deepEqual(await status(), { browserId, connected: true });
});

test("the worker checks the origin even where the manifest admits other ports", async () => {
  const widen = (manifest) => ({
    ...manifest,
    externally_connectable: { matches: [`${relay.consoleOrigin}/*`, "http://localhost/*"] },
  });
  const widened = await launchEverydayBrowser(relay, { site, editManifest: widen });
  const reply = await widened.message({ type: "status" }, `http://localhost:${site.httpPort}/login`);
  assert.equal(reply.error?.code, "forbidden");
  assert.equal((await widened.message({ type: "status" })).connected, false);
  await widened.stop();
});

test("the console can unpair", async () => {
  await browser.pair(agent, "unpair");
  await browser.message({ type: "unpair" });
  await cutOff();
  assert.deepEqual(await storage("session"), {});
});

test("a wrong secret does not connect", async () => {
  const { browserId } = await relay.cli(["browser", "pair", "guessed", "--key", agent.name]);
  await browser.message({ type: "pair", credentials: { browserId, secret: "a guess" } });
  assert.equal((await agent.refusal("detect_login", { browserId })).code, "no_browser");
  assert.deepEqual(await status(), { browserId, connected: false });
});

test("a browser serves only the keys that it was paired for", async () => {
  const { browserId } = await browser.pair(agent, "keys");
  const stranger = await relay.createAgent("stranger");
  assert.equal((await stranger.refusal("detect_login", { browserId })).code, "no_browser");
});

test("an extension page in a tab unpairs the browser for good", async () => {
  const credentials = await browser.pair(agent, "exposed");
  const tab = await browser.open(`chrome-extension://${browser.extensionId}/manifest.json`);
  await cutOff();
  assert.deepEqual(await storage("session"), {});
  await tab.close();

  await browser.message({ type: "pair", credentials });
  assert.equal(await browser.isReachableBy(agent), false);
  assert.equal((await status()).connected, false);
});

test("an extension page in a tab that the worker did not see opening unpairs it too", async () => {
  const { browserId, secret } = await relay.cli(["browser", "pair", "late", "--key", agent.name]);
  const tab = await browser.open(`chrome-extension://${browser.extensionId}/manifest.json`);
  await browser.message({ type: "pair", credentials: { browserId, secret } });
  assert.deepEqual(await storage("session"), {});
  await tab.close();
});

test("a site that redirects to the extension does not unpair it", async () => {
  const { browserId } = await browser.pair(agent, "redirected");
  const tab = await browser.open("https://example.com/login");
  await tab.evaluate(`location = "/to-extension"`);
  const urls = () =>
    browser.inWorker(({ evaluate }) => evaluate("chrome.tabs.query({}).then((tabs) => tabs.map((tab) => tab.url))"));
  await waitFor("the error page", async () => (await urls()).some((url) => url.startsWith("chrome-extension:")));
  assert.deepEqual(await status(), { browserId, connected: true });
  await tab.close();
});

test("a driver that is redirected to the extension and reloads does unpair it", async () => {
  await browser.pair(agent, "reloaded");
  const tab = await browser.open("https://example.com/login");
  await tab.send("Page.navigate", { url: "https://example.com/to-extension" });
  // It is refused until the error page is in place.
  await waitFor("the reload", () => tab.send("Page.reload").catch(() => false));
  await cutOff();
  await tab.close();
});

test("a page is left untouched until the extension is asked", async () => {
  await browser.pair(agent, "idle");
  const tab = await browser.open("https://example.com/login");
  const { result } = await tab.send("Runtime.evaluate", { expression: "document" });
  const { listeners } = await tab.send("DOMDebugger.getEventListeners", {
    objectId: result.objectId,
    depth: -1,
    pierce: true,
  });
  assert.deepEqual(listeners, []);
  const served = `fetch("/login").then((response) => response.text())
    .then((text) => new DOMParser().parseFromString(text, "text/html").documentElement.outerHTML)`;
  assert.equal(await tab.evaluate("document.documentElement.outerHTML"), await tab.evaluate(served));
});
