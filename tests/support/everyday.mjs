// The owner's everyday browser: started by the test, with the extension installed and no guard.

import assert from "node:assert/strict";
import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser } from "./browser.mjs";
import { tempDir } from "./cleanup.mjs";
import { waitFor } from "./process.mjs";

/** Installs `relay`'s extension in a new browser. It starts unpaired. The folder `files` replaces all but its manifest. */
export async function launchEverydayBrowser(
  relay,
  { site, files, editManifest = (same) => same, workerEnding = "" } = {},
) {
  const folder = join(tempDir("extension"), "blindfill");
  const { id } = await relay.cli(["extension", folder]);
  const manifest = editManifest(JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")));
  if (files) {
    rmSync(folder, { recursive: true });
    cpSync(files, folder, { recursive: true });
  }
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
  appendFileSync(join(folder, manifest.background.service_worker), workerEnding);
  const browser = await launchBrowser({ site, flags: [`--load-extension=${folder}`] });
  const everyday = new EverydayBrowser({ relay, extensionId: id, extensionFolder: folder, ...browser });
  await everyday.worker();
  return everyday;
}

// Plain CDP throughout: Playwright attaches to the worker, and a worker under a debugger never idles.
class EverydayBrowser {
  constructor(parts) {
    Object.assign(this, parts);
  }

  /** Opens a tab and waits for it to load. Resolves to `{ send, evaluate, close }`. */
  async open(url) {
    const { targetId } = await this.cdp.send("Target.createTarget", { url });
    const tab = await this.cdp.attach(targetId);
    const loaded = `location.href !== "about:blank" && document.readyState === "complete"`;
    // A question asked while the tab commits its document is dropped with an error.
    await waitFor(`${url} to load`, () => tab.evaluate(loaded).catch(() => false));
    return { ...tab, close: () => this.cdp.send("Target.closeTarget", { targetId }) };
  }

  /** Messages the extension from a page at `from`. Resolves to the reply, or `{ unreachable }`. */
  async message(message, from = `${this.relay.consoleOrigin}/`) {
    const tab = await this.open(from);
    const reply = await tab.evaluate(`(async () =>
      chrome.runtime.sendMessage(${JSON.stringify(this.extensionId)}, ${JSON.stringify(message)})
    )().catch((error) => ({ unreachable: error.message }))`);
    await tab.close();
    return reply;
  }

  /** Pairs this browser for `agent`'s key and waits for the bridge. Resolves to the credentials. */
  async pair(agent, name = "everyday") {
    const { browserId, secret } = await this.relay.cli(["browser", "pair", name, "--key", agent.name]);
    this.browserId = browserId;
    await this.message({ type: "pair", credentials: { browserId, secret } });
    await this.reachableBy(agent);
    return { browserId, secret };
  }

  async isReachableBy(agent) {
    const { body } = await agent.post("/v1/tools/detect_login", { browserId: this.browserId });
    return body.error?.code !== "no_browser";
  }

  reachableBy(agent) {
    return waitFor("the bridge", () => this.isReachableBy(agent), { timeout: 90_000, interval: 200 });
  }

  /** Resolves to the extension worker's target, once it runs. */
  worker() {
    const isWorker = ({ type, url }) =>
      type === "service_worker" && url.startsWith(`chrome-extension://${this.extensionId}/`);
    const find = async () => (await this.cdp.targets()).find(isWorker);
    return waitFor("the extension's worker", find, { timeout: 90_000 });
  }

  /** Runs `inspect` with a debugger session on the worker. */
  async inWorker(inspect) {
    const session = await this.cdp.attach((await this.worker()).targetId);
    try {
      return await inspect(session);
    } finally {
      await session.detach();
    }
  }

  /** A copy of the core's WebAssembly memory. */
  coreMemory() {
    return this.inWorker(async ({ send }) => {
      const { result } = await send("Runtime.evaluate", { expression: "WebAssembly.Memory.prototype" });
      const { objects } = await send("Runtime.queryObjects", { prototypeObjectId: result.objectId });
      const copies = await send("Runtime.callFunctionOn", {
        objectId: objects.objectId,
        functionDeclaration: "function () { return this.map(({ buffer }) => new Uint8Array(buffer).toBase64()); }",
        returnByValue: true,
      });
      assert.equal(copies.result.value.length, 1, "The worker should hold one WebAssembly memory");
      return Buffer.from(copies.result.value[0], "base64");
    });
  }
}
