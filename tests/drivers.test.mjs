// The drivers that agents use, each browsing and signing in through the guard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "puppeteer-core";
import {
  agentBrowserAt,
  assertAbsent,
  connectPrinted,
  html,
  makeCanary,
  startRelay,
  startSite,
  startTap,
  waitFor,
} from "./support/index.mjs";

const password = makeCanary();
const site = await startSite({
  routes: {
    "/search": html('<form action="/login"><input name="q" aria-label="Words"><button>Go</button></form>'),
    "/size": html(
      "<h1></h1><script>(onresize = () => (document.querySelector('h1').textContent = `${innerWidth} by ${innerHeight}`))()</script>",
    ),
  },
});
const relay = await startRelay({ site });
await relay.addLogin({ url: "https://example.com", username: "alice", password });
const agent = await relay.createAgent();
const tap = await startTap(agent.cdpUrl);
const throughTap = { [agent.cdpUrl]: tap.cdpUrl };

/** Each resolves to `{ open, read, search, resize, close }`. `read` gives the page's text; `search` types and clicks. */
const DRIVERS = {
  async "Playwright MCP"() {
    const mcp = await connectPrinted(agent.created.configuration.mcpServers.playwright, throughTap);
    return {
      open: (url) => mcp.call("browser_navigate", { url }),
      read: () => mcp.call("browser_snapshot"),
      search: (text) =>
        mcp.call("browser_type", { target: "input", text }).then(() => mcp.call("browser_click", { target: "button" })),
      resize: (size) => mcp.call("browser_resize", size),
      close: () => mcp.client.close(),
    };
  },

  async Puppeteer() {
    const browser = await connect({ browserWSEndpoint: tap.cdpUrl });
    const page = await browser.newPage();
    const search = (text) =>
      page.type("input", text).then(() => Promise.all([page.waitForNavigation(), page.click("button")]));
    return {
      search,
      open: (url) => page.goto(url),
      read: () => page.content(),
      resize: (size) => page.setViewport(size),
      close: () => browser.close(),
    };
  },

  async "chrome-devtools-mcp"() {
    const mcp = await connectPrinted(agent.created.chromeDevtools, throughTap);
    let pageId;
    return {
      async open(url) {
        pageId = Number((await mcp.call("new_page", { url })).match(/(\d+): .*\[selected]/)[1]);
      },
      async search(value) {
        const snapshot = await mcp.call("take_snapshot", { pageId });
        const uid = (role) => snapshot.match(new RegExp(`uid=(\\S+) ${role}`))[1];
        await mcp.call("fill", { pageId, uid: uid("textbox"), value });
        await mcp.call("click", { pageId, uid: uid("button") });
      },
      read: async () =>
        (await mcp.call("take_snapshot", { pageId })) + (await mcp.call("list_network_requests", { pageId })),
      resize: (size) => mcp.call("resize_page", { pageId, ...size }),
      close: () => mcp.client.close(),
    };
  },

  async "agent-browser"() {
    const command = agentBrowserAt(tap.cdpUrl);
    const search = (text) => command(["fill", "input", text]).then(() => command(["click", "button"]));
    const resize = ({ width, height }) => command(["set", "viewport", `${width}`, `${height}`]);
    return {
      search,
      resize,
      open: (url) => command(["open", url]),
      read: () => command(["snapshot"]),
      close: () => command(["close"]),
    };
  },
};

for (const [name, start] of Object.entries(DRIVERS)) {
  test(`${name} types, clicks, and sees the page signed in but never the password`, async (t) => {
    const driver = await start();
    t.after(driver.close);
    site.forget();
    await driver.open("https://example.com/search");
    await driver.search("typed");
    await site.received(({ url }) => url.endsWith("/login?q=typed"));
    await waitFor("the form", async () => /Sign in/.test(await driver.read()));

    assert.equal((await agent.call("fill_login", { url: "https://example.com/login" })).outcome, "submitted");
    assert.deepEqual(
      site.posts.map((post) => post.form),
      [{ username: "alice", password }],
    );
    assert.match(await driver.read(), /Welcome back/);
    assertAbsent(tap.heard.join("\n"), password, "what the driver was sent");
  });
}

for (const [name, start] of Object.entries(DRIVERS)) {
  test(`${name} resizes its page, though a headless browser starts in full screen`, async (t) => {
    await relay.restart();
    const driver = await start();
    t.after(driver.close);
    await driver.open("https://example.com/size");
    await driver.resize({ width: 640, height: 410 });
    await waitFor("the new size", async () => /640 by 410/.test(await driver.read()));
  });
}

test("the printed Claude Code command denies each Playwright tool that runs code outside the page", async (t) => {
  const { client } = await connectPrinted(agent.created.configuration.mcpServers.playwright);
  t.after(() => client.close());
  const unsafe = (await client.listTools()).tools.filter((tool) => /unsafe|RCE/.test(tool.name + tool.description));
  const denied = agent.created.claudeCode.split("--disallowedTools ")[1].split(" ");
  assert.deepEqual(
    denied,
    unsafe.map((tool) => `mcp__playwright__${tool.name}`),
  );
});
