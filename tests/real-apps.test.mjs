// An agent with two MCP servers, Playwright to drive and Blindfill to sign in, on real applications.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as support from "./support/index.mjs";

const { assertAbsent, connectPrinted, connectStdioMcp, makeCanary, textOf, waitFor } = support;

const relay = await support.startRelay();
const agent = await relay.createAgent();
const servers = agent.created.configuration.mcpServers;
const tap = await support.startTap(agent.cdpUrl);
const blindfill = await connectStdioMcp(servers.blindfill);
const driver = await connectPrinted(servers.playwright, { [agent.cdpUrl]: tap.cdpUrl });

const shows = (pattern) =>
  waitFor(`the page to show ${pattern}`, async () => pattern.test(await driver.call("browser_snapshot")), {
    interval: 200,
  });

/** Starts an application. `signIn` saves a login with this password, and resolves to the reply. */
async function open(t, start) {
  const account = { username: "alice", password: makeCanary() };
  const app = await start(account);
  const passwords = [];
  t.after(async () => {
    await driver.call("browser_navigate", { url: "about:blank" });
    await app.stop();
    const seen = [blindfill.results, driver.results, relay.log, tap.heard.splice(0)];
    for (const password of passwords) assertAbsent(seen, password, "what the agent or its driver saw");
  });
  const logins = new Map();
  async function signIn(password = account.password) {
    passwords.push(password);
    if (!logins.has(password)) logins.set(password, await relay.addLogin({ ...account, password, url: app.origin }));
    await driver.call("browser_navigate", { url: app.loginUrl });
    await shows(/textbox.*Password|Password.*\n.*textbox/i);
    return JSON.parse(
      textOf(await blindfill.tryCall("fill_login", { url: app.loginUrl, credentialId: logins.get(password) })),
    );
  }
  return { signIn };
}

for (const [name, start, signedIn] of [
  ["Django's admin (a form)", support.startDjango, /Site administration/],
  ["Jupyter Server (a form with no username)", support.startJupyter, /last_activity/],
  ["Gradio (multipart, with no form element)", support.startGradio, /Members only/],
  ["Radicale (a Basic header on every request)", support.startRadicale, /alice.*Collections|Collections.*alice/is],
]) {
  test(`${name} refuses a wrong password and takes the right one, sealed`, async (t) => {
    const { signIn } = await open(t, start);
    assert.equal((await signIn(makeCanary())).outcome, "rejected");
    assert.doesNotMatch(await driver.call("browser_snapshot"), signedIn);
    assert.equal((await signIn()).outcome, "submitted");
    await shows(signedIn);
  });
}

test("Gitea's echo of a refused password reaches neither the page nor the cache, and the right one signs in", async (t) => {
  const { signIn } = await open(t, support.startGitea);
  const wrong = makeCanary();
  assert.equal((await signIn(wrong)).outcome, "rejected");
  assert.match(await lastAnswer(), /name="password"[^>]* value="\[from vault]"/, "Gitea does echo the field");
  const isClean = async () => support.assertAbsentFromFolder(join(relay.home, "profiles"), wrong) ?? true;
  await waitFor("the cache to be cleared", () => isClean().catch(() => false), { timeout: 10_000 });

  assert.equal((await signIn()).outcome, "submitted");
  await shows(/Dashboard/);
});

test("Streamlit (a WebSocket) signs in once the owner approves direct fill", async (t) => {
  const { signIn } = await open(t, support.startStreamlit);
  const { error } = await signIn();
  assert.match(error.message, /direct fill/);
  await relay.cli(["approval", "approve", error.requestId]);
  assert.equal((await signIn()).outcome, "submitted");
  await shows(/Members only/);
});

/** The answer to the page's last POST, from the driver's network log. */
async function lastAnswer() {
  const log = await driver.call("browser_network_requests", { static: true, all: true });
  const index = Number([...log.matchAll(/(\d+)\. \[POST]/g)].at(-1)[1]);
  return driver.call("browser_network_request", { index, part: "response-body" });
}
