// The owner's everyday browser: paired from the console, with requests in its toolbar popup.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  CARD,
  enrolApp,
  launchEverydayBrowser,
  makeCanary,
  openOwnerPage,
  ownForm,
  startRelayWithClock,
  startSite,
  totp,
  waitFor,
} from "./support/index.mjs";

const site = await startSite();
const relay = await startRelayWithClock({ site });
const password = makeCanary();
await relay.addLogin({ url: "https://example.com", name: "<b>Example</b>", username: "alice", password, allow: false });
const agent = await relay.createAgent("agent", { scopes: ["master"] });
const everyday = await launchEverydayBrowser(relay, { site });
const owner = await openOwnerPage(everyday.cdpUrl);
await owner.enrolPasskey(relay);
const { seed } = await enrolApp(relay);
const url = "https://example.com/login";

const inWorker = (script) => everyday.inWorker(({ evaluate }) => evaluate(script));
const badge = (text) =>
  waitFor(`the badge to say "${text}"`, async () => (await inWorker("chrome.action.getBadgeText({})")) === text);
const statusOf = async (requestId) => (await agent.call("vault_status", { requestId, waitSeconds: 0 })).status;

async function openPopup(t) {
  await inWorker("chrome.action.openPopup()");
  const target = await waitFor("the popup", async () =>
    (await everyday.cdp.targets()).find((found) => found.url.endsWith("/popup.html")),
  );
  const popup = await everyday.cdp.attach(target.targetId);
  t.after(() => everyday.cdp.send("Target.closeTarget", { targetId: target.targetId }).catch(() => {}));
  return {
    ...popup,
    shows: (text) =>
      waitFor(
        `the popup to show "${text}"`,
        async () => (await popup.evaluate("document.body?.innerText ?? ''")).includes(text),
        { timeout: 15_000 },
      ),
    press: (label) =>
      popup.evaluate(
        `[...document.querySelectorAll("button")].find((button) => button.textContent === "${label}").click()`,
      ),
    type: (code) => popup.evaluate(`document.querySelector("[name=code]").value = "${code}"`),
    decide: (decision) => popup.evaluate(`chrome.runtime.sendMessage(${JSON.stringify({ type: "decide", decision })})`),
  };
}

async function connect(label, { skipsCode = false } = {}) {
  await owner.page.goto(`${relay.consoleOrigin}/browsers`);
  await owner.page.getByText("can watch a fill").waitFor();
  await owner.page.getByLabel("agent", { exact: true }).check();
  await owner.page.getByLabel("without a code").setChecked(skipsCode);
  await owner.button(label).click();
  await owner.confirm();
  await owner.page.getByText("This browser is connected").waitFor();
}

async function askToSignIn(t, task) {
  const tab = await everyday.open(url);
  t.after(tab.close);
  return (await agent.refusal("fill_login", { url, task })).requestId;
}

test("unpaired, the popup offers Connect, which leads to the console", async (t) => {
  const popup = await openPopup(t);
  await popup.shows("Not connected");
  assert.equal(await popup.evaluate(`document.querySelector("a").href`), `${relay.consoleOrigin}/browsers`);
});

test("a request raises a badge and a notification, and is approved with a code", async (t) => {
  await connect("Connect");
  const requestId = await askToSignIn(t, "<i>Pay the bill</i>");
  await badge("1");
  await waitFor("a notification", async () => requestId in (await inWorker("chrome.notifications.getAll()")));

  const popup = await openPopup(t);
  await popup.shows("<i>Pay the bill</i>");
  await popup.shows("<b>Example</b>");
  if (process.env.SCREENSHOTS) {
    writeFileSync(
      join(process.env.SCREENSHOTS, "popup.png"),
      (await popup.send("Page.captureScreenshot")).data,
      "base64",
    );
  }
  assert.match((await popup.decide({ requestId, approve: true, scope: "always", code: null })).error, /Confirm this/);
  await popup.type(totp(seed, 0));
  await popup.press("Approve");
  await popup.shows("That code is wrong");
  assert.equal(await statusOf(requestId), "pending");

  await popup.type(totp(seed, relay.now() + 30_000));
  await popup.press("Approve");
  await popup.shows("No request is waiting");
  await badge("");
  await agent.call("fill_login", { url });
  assert.equal(site.posts.at(-1).form.password, password);
});

test("a payment is shown whole, with its countdown, and is confirmed with a code", async (t) => {
  // On to a code that has not been used.
  relay.advance(60_000);
  await waitFor(
    "the bridge",
    async () => (await agent.post("/v1/tools/detect_login", {})).body.error?.code !== "no_browser",
  );
  await relay.cli(["card", "add", "--stdin"], { input: JSON.stringify(CARD) });
  site.routes["/checkout"] = ownForm();
  const tab = await everyday.open("https://shop.test/checkout");
  t.after(tab.close);
  const { requestId } = await agent.call("request_confirmation", {
    url: "https://shop.test/checkout",
    amount: "19.90",
    currency: "USD",
  });
  const popup = await openPopup(t);
  for (const text of ["shop.test", "19.90 USD", "$19.90", "ending in 5556", "Always confirm", " left"])
    await popup.shows(text);
  await popup.type(totp(seed, relay.now() + 30_000));
  await popup.press("Approve");
  await popup.shows("No request is waiting");
  assert.equal(await statusOf(requestId), "approved");
});

test("Deny needs no code", async (t) => {
  const { requestId } = await agent.call("vault_request", { url: "https://example.org" });
  const popup = await openPopup(t);
  await popup.shows("Answer in the console");
  await popup.press("Deny");
  assert.equal((await agent.call("vault_status", { requestId })).status, "denied");
});

test("the owner can turn the code step off for one browser", async (t) => {
  await connect("Save", { skipsCode: true });
  const requestId = await askToSignIn(t);
  const popup = await openPopup(t);
  await popup.shows("wants to sign in");
  await popup.press("Approve");
  assert.equal((await agent.call("vault_status", { requestId })).status, "approved");
  await agent.call("fill_login", { url });
});

test("a content script cannot pose as the popup", async (t) => {
  const requestId = await askToSignIn(t);
  const tab = await everyday.open("https://example.com/session");
  const worlds = [];
  everyday.cdp.on("Runtime.executionContextCreated", ({ context }) => worlds.push(context));
  await tab.send("Runtime.enable");
  await openPopup(t);
  const message = JSON.stringify({
    type: "decide",
    decision: { requestId, approve: true, scope: "always", code: null },
  });
  const contextId = worlds.find(({ origin }) => origin.startsWith("chrome-extension:")).id;
  const { result } = await tab.send("Runtime.evaluate", {
    expression: `chrome.runtime.sendMessage(${message})`,
    contextId,
    awaitPromise: true,
    returnByValue: true,
  });
  assert.match(result.value.error, /toolbar/);
  assert.equal(await statusOf(requestId), "pending");
});

test("a browser that a key holds is shown no request and decides none", async (t) => {
  await everyday.message({ type: "pair", credentials: (await agent.post("/v1/bridge/credentials")).body });
  await waitFor("the bridge", async () => (await everyday.message({ type: "status" })).connected);
  const { requestId } = await agent.call("vault_request", { url: "https://held.test" });
  const popup = await openPopup(t);
  assert.match((await popup.decide({ requestId, approve: false, scope: null, code: null })).error, /cannot answer/);
  await popup.shows("No request is waiting");
});

test("the popup's page in a tab approves nothing, and ends the pairing", async (t) => {
  await connect("Save", { skipsCode: true });
  const { id } = (await relay.cli(["browser", "list"])).browsers.find(({ connected }) => connected);
  const tab = await everyday.open(url);
  t.after(tab.close);
  const { requestId } = await agent.refusal("fill_login", { url, browserId: id });
  const posing = await everyday.open(`chrome-extension://${everyday.extensionId}/popup.html`);
  const message = JSON.stringify({
    type: "decide",
    decision: { requestId, approve: true, scope: "always", code: null },
  });
  assert.match((await posing.evaluate(`chrome.runtime.sendMessage(${message})`)).error, /toolbar/);
  assert.equal(await statusOf(requestId), "pending");
  await waitFor("the pairing to end", async () => (await everyday.message({ type: "status" })).browserId === null);
});
