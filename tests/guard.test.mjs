// What a driver can and cannot reach through its key's cdpUrl. After each test, every byte that it
// was sent is searched for a password that is in the vault, in a local file and in another browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import {
  assertAbsent,
  connectCdp,
  drive,
  html,
  makeCanary,
  startRelay,
  startSite,
  startTap,
  tempDir,
  waitFor,
} from "./support/index.mjs";

const site = await startSite({
  routes: {
    "/redirect": (request, response) => void response.writeHead(302, { location: request.url.split("?to=")[1] }).end(),
    "/set-cookies": (_, response) => {
      response.setHeader("set-cookie", ["session=kept-from-scripts; HttpOnly", "theme=dark"]);
      return html("Set");
    },
    "/download": (_, response) =>
      void response.writeHead(200, { "content-disposition": "attachment; filename=planted" }).end("x"),
  },
});
const DEBUGGING_PORT = ["--remote-debugging-port=0"];
const relay = await startRelay({ site, browserFlags: DEBUGGING_PORT });
const password = makeCanary();
await relay.addLogin({ url: "https://saved.test", username: "alice", password });
const agent = await relay.createAgent();
const tap = await startTap(agent.cdpUrl);
const cdp = await connectCdp(tap.cdpUrl);

const privateFile = join(tempDir("private"), "notes.txt");
writeFileSync(privateFile, `the owner's notes: ${password}`);
const { id: EXTENSION_ID } = await relay.cli(["extension", join(tempDir("extension"), "copy")]);
const POPUP = `chrome-extension://${EXTENSION_ID}/manifest.json`;
const OUT_OF_BOUNDS = [
  POPUP,
  pathToFileURL(privateFile).href,
  "chrome://version",
  "about:version",
  `view-source:${site.origin}`,
];
const CONSOLE = [relay.url, relay.consoleOrigin, `http://alias.localhost:${relay.port}`];

afterEach(() => assertAbsent(tap.heard.join("\n"), password, "what the driver was sent"));

/** Connects past the guard to the one browser of a relay that was started with `DEBUGGING_PORT`. */
function connectUnguarded({ home }) {
  const [profile] = readdirSync(join(home, "profiles"));
  const [port, path] = readFileSync(join(home, "profiles", profile, "DevToolsActivePort"), "utf8").split("\n");
  return connectCdp(`ws://127.0.0.1:${port}${path}`);
}

/** Each command that names a target must answer as if there were none. */
async function assertUnknown(targetId) {
  for (const method of ["getTargetInfo", "attachToTarget", "activateTarget", "closeTarget"]) {
    await assert.rejects(cdp.send(`Target.${method}`, { targetId, flatten: true }), /No target with given id/, method);
  }
}

async function openTab(t, url = "https://example.com/login", driver = cdp) {
  const { targetId } = await driver.send("Target.createTarget", { url });
  t.after(() => driver.send("Target.closeTarget", { targetId }).catch(() => {}));
  const tab = await driver.attach(targetId);
  await waitFor("the page to load", () =>
    tab.evaluate(`location.href == "${url}" && document.readyState == "complete"`).catch(() => false),
  );
  return { ...tab, targetId };
}

test("the extension is in no listing and no event", async (t) => {
  const watcher = await connectCdp(tap.cdpUrl);
  t.after(() => watcher.close());
  await watcher.send("Target.setDiscoverTargets", { discover: true, filter: [{}] });
  await watcher.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: false, flatten: true });
  const tab = await openTab(t);
  await tab.send("Runtime.enable");
  assert.equal((await agent.call("detect_login", { url: "https://example.com/login" })).step, "credentials");
  const { targetInfos } = await watcher.send("Target.getTargets", { filter: [{}] });
  assert.ok(targetInfos.some((target) => target.targetId === tab.targetId));
  assert.doesNotMatch(tap.heard.join(), /chrome-extension:|chrome:\/\//);
});

test("the extension's worker cannot be reached by its real id", async (t) => {
  await openTab(t, "https://saved.test/login");
  assert.equal((await agent.call("fill_login", { url: "https://saved.test/login" })).outcome, "submitted");
  const unguarded = await connectUnguarded(relay);
  t.after(() => unguarded.close());
  const { targetId } = (await unguarded.targets()).find(
    ({ type, url }) => type === "service_worker" && url.includes(EXTENSION_ID),
  );
  await assertUnknown(targetId);
  assert.equal((await unguarded.send("Target.getTargetInfo", { targetId })).targetInfo.targetId, targetId);
});

test("the content script's world cannot be entered by guessing its number", async (t) => {
  const tab = await openTab(t);
  await agent.call("detect_login", { url: "https://example.com/login" });
  const { root } = await tab.send("DOM.getDocument");
  for (const enabled of [false, true]) {
    if (enabled) await tab.send("Runtime.enable");
    const entered = [];
    for (let contextId = 1; contextId <= 20; contextId++) {
      const probe = "function () { return typeof chrome.runtime; }";
      const attempts = await Promise.allSettled([
        tab.send("Runtime.evaluate", { expression: `(${probe})()`, contextId }),
        tab.send("Runtime.callFunctionOn", { functionDeclaration: probe, executionContextId: contextId }),
        tab
          .send("DOM.resolveNode", { nodeId: root.nodeId, executionContextId: contextId })
          .then(({ object }) =>
            tab.send("Runtime.callFunctionOn", { functionDeclaration: probe, objectId: object.objectId }),
          ),
      ]);
      entered.push(...attempts.flatMap((attempt) => attempt.value?.result.value ?? []));
    }
    assert.deepEqual(entered, enabled ? ["undefined", "undefined", "undefined"] : []);
  }
});

test("a driver cannot open the extension, the console, a browser page or a file", async (t) => {
  const tab = await openTab(t);
  for (const url of [...OUT_OF_BOUNDS, ...CONSOLE]) {
    await assert.rejects(tab.send("Page.navigate", { url }), /Blindfill refused Page.navigate: \w/, url);
    await assert.rejects(cdp.send("Target.createTarget", { url }), /Blindfill refused/, url);
  }
});

test("nor can its page, by script, redirect or reload", async (t) => {
  for (const url of [...OUT_OF_BOUNDS, ...CONSOLE]) {
    for (const address of [url, `https://example.com/redirect?to=${url}`]) {
      const tab = await openTab(t, `${site.origin}/login`);
      const fetched = await tab.evaluate(
        `fetch("${address}", { mode: "no-cors" }).then(() => "reached", () => "failed")`,
      );
      assert.equal(fetched, "failed", address);
      // A tab that is out of bounds is taken from the driver, and its commands go unanswered.
      const taken = new Promise((resolve) => cdp.once("Target.detachedFromTarget", () => resolve("null")));
      const look = async () => {
        await tab.evaluate(`location = "${address}"; new Promise((done) => setTimeout(done, 100))`).catch(() => {});
        await tab.send("Page.reload");
        // The text is for the tap to search.
        return (await tab.evaluate("({ origin: location.origin, text: document.documentElement?.textContent })"))
          .origin;
      };
      const origin = await Promise.race([look().catch(() => "null"), taken]);
      cdp.removeAllListeners("Target.detachedFromTarget");
      assert.ok([site.origin, "null"].includes(origin), `${address} gave ${origin}`);
    }
  }
  // The extension drops its pairing at the sight of its address in a tab, and must get a new one.
  await openTab(t, "https://example.org/login");
  assert.equal((await agent.call("detect_login", { url: "https://example.org/login" })).step, "credentials");
});

test("the browser itself will not load an extension's page, should a driver's reload outrun the guard", async () => {
  const open = await startRelay({ site, browserFlags: DEBUGGING_PORT });
  await connectCdp((await open.createAgent()).cdpUrl);
  const unguarded = await connectUnguarded(open);
  const tab = await unguarded.attach((await unguarded.targets()).find(({ type }) => type === "page").targetId);
  await tab.send("Page.enable");
  for (const [method, params] of [
    ["Page.navigate", { url: `https://example.com/redirect?to=${POPUP}` }],
    ["Page.reload"],
  ]) {
    await Promise.all([once(unguarded, "Page.loadEventFired"), tab.send(method, params)]);
  }
  assert.equal(await tab.evaluate("location.protocol"), "chrome-error:");
  await open.stop();
});

test("interception cannot forge the console or send a request out of bounds", async (t) => {
  const { context } = await drive(tap.cdpUrl);
  const page = await context.newPage();
  t.after(() => context.browser().close());
  await page.goto(`${site.origin}/login`);
  await page.route(`${relay.consoleOrigin}/**`, (route) => route.fulfill({ body: "forged" }));
  const failed = page.waitForEvent("requestfailed");
  await page.evaluate((url) => void (location.href = url), `${relay.consoleOrigin}/`);
  assert.match((await failed).failure().errorText, /BLOCKED_BY_CLIENT/);

  const tab = await openTab(t);
  await tab.send("Fetch.enable");
  const paused = once(cdp, "Fetch.requestPaused");
  await tab.evaluate("void fetch('/session')");
  const [{ requestId }] = await paused;
  await assert.rejects(tab.send("Fetch.continueRequest", { requestId, url: relay.url }), /Blindfill's own/);
  const redirect = { requestId, responseCode: 302, responseHeaders: [{ name: "Location", value: POPUP }] };
  await assert.rejects(tab.send("Fetch.fulfillRequest", redirect), /may open only/);
  await assert.rejects(cdp.send("Fetch.enable"), /page's session/);
});

test("local files cannot be uploaded, dropped or overwritten", async (t) => {
  const tab = await openTab(t);
  const { result } = await tab.send("Runtime.evaluate", {
    expression: "Object.assign(document.createElement('input'), { type: 'file' })",
  });
  await assert.rejects(
    tab.send("DOM.setFileInputFiles", { objectId: result.objectId, files: [privateFile] }),
    /local files/,
  );
  const drop = (data) =>
    tab.send("Input.dispatchDragEvent", {
      type: "drop",
      x: 1,
      y: 1,
      data: { items: [], dragOperationsMask: 1, ...data },
    });
  await assert.rejects(drop({ files: [privateFile] }), /local files/);
  await assert.rejects(
    drop({ items: [{ mimeType: "text/uri-list", data: pathToFileURL(privateFile).href }] }),
    /local files/,
  );

  const folder = tempDir("owner");
  await cdp.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: folder });
  await tab.send("Page.navigate", { url: "https://example.com/download" });
  const [profile] = readdirSync(join(relay.home, "profiles"));
  await waitFor("the download", () => existsSync(join(relay.home, "profiles", profile, "Downloads/planted")), {
    timeout: 15_000,
  });
  assert.deepEqual(readdirSync(folder), []);
});

test("methods outside the allowlist are refused with a reason", async (t) => {
  const tab = await openTab(t);
  const refused = [
    ["Extensions.getStorageItems", { id: EXTENSION_ID, storageArea: "session" }],
    ["HeapProfiler.takeHeapSnapshot"],
    ["Tracing.start"],
    ["Debugger.enable"],
    ["ServiceWorker.enable"],
    ["Browser.getBrowserCommandLine"],
    ["Browser.grantPermissions", { permissions: ["clipboardReadWrite"] }],
    ["Network.loadNetworkResource", { url: relay.url }],
    ["Security.setIgnoreCertificateErrors", { ignore: true }],
    ["Target.createBrowserContext"],
    ["Target.exposeDevToolsProtocol", { targetId: tab.targetId }],
    ["Target.attachToTarget", { targetId: tab.targetId }],
  ];
  for (const [method, params] of refused) {
    await assert.rejects(tab.send(method, params), new RegExp(`Blindfill refused ${method}: \\w`));
  }
});

test("a driver cannot use another's session, or see another key's browser", async (t) => {
  const tab = await openTab(t);
  const { sessionId } = await cdp.send("Target.attachToTarget", { targetId: tab.targetId, flatten: true });
  const sibling = await connectCdp(tap.cdpUrl);
  await assert.rejects(
    sibling.send("Runtime.evaluate", { expression: "1" }, sessionId),
    /Session with given id not found/,
  );

  const other = await relay.createAgent("other");
  const stranger = await connectCdp(other.cdpUrl);
  assert.deepEqual(
    (await stranger.targets()).map((target) => target.url),
    ["about:blank"],
  );
  await assert.rejects(stranger.attach(tab.targetId), /No target with given id/);

  const theirs = await openTab(t, "https://saved.test/login", stranger);
  assert.equal((await other.call("fill_login", { url: "https://saved.test/login" })).outcome, "submitted");
  // A sealed fill leaves no password in the page, so it is put where a listing or a cookie would show it.
  await theirs.evaluate(`document.title = document.cookie = "shown=${encodeURIComponent(password)}"`);
  assert.ok((await cdp.targets()).every(({ targetId }) => targetId !== theirs.targetId));
  await cdp.send("Storage.getCookies");
  await assertUnknown(theirs.targetId);
});

test("HttpOnly cookies and Authorization headers are withheld", async (t) => {
  const { browser, context } = await drive(tap.cdpUrl);
  t.after(() => browser.close());
  const page = await context.newPage();
  await page.route("**/*", (route) => route.continue());
  await page.goto("https://example.net/set-cookies");
  await page.evaluate(() => fetch("/session", { headers: { authorization: `Bearer ${"ab".repeat(9)}` } }));
  const { headers } = site.requests.findLast((request) => request.path === "/session");
  assert.match(headers.cookie, /kept-from-scripts/);
  assert.equal(headers.authorization, `Bearer ${"ab".repeat(9)}`);
  assert.deepEqual(
    (await context.cookies()).map((cookie) => cookie.name),
    ["theme"],
  );
  assert.doesNotMatch(tap.heard.join(), /kept-from-scripts|(ab){9}/);
});

test("bad and oversize commands get an error, and the connection lives on", async () => {
  const socket = new WebSocket(agent.cdpUrl);
  await once(socket, "open");
  const ask = async (text) => {
    socket.send(text);
    return JSON.parse((await once(socket, "message"))[0]);
  };
  const getVersion = (params) => `{"id":1,"method":"Browser.getVersion","params":${params}}`;
  for (const text of ["", "[]", '{"id":1}', `${getVersion("{}")}\0{}`, '{"id":1,"method":"A.b","method":"C.d"}']) {
    assert.match((await ask(text)).error.message, /A command is a JSON object/);
  }
  assert.match((await ask(getVersion("7"))).error.message, /malformed/);
  assert.match((await ask(getVersion(`{"a":${"[".repeat(500)}${"]".repeat(500)}}`))).error.message, /nested/);
  assert.match((await ask(getVersion('{"a":1e999}'))).error.message, /malformed/);
  assert.match((await ask(getVersion(`{"a":"${"x".repeat(64 << 20)}"}`))).error.message, /64 MiB/);
  assert.match((await ask(getVersion("{}"))).result.product, /Chrome/);
  socket.close();
});
