// The ways to sign in that are compared. Each has `open(url)`, which is not timed, and
// `signIn(url)`, which is. All use the same Chromium.

import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser } from "../support/browser.mjs";
import { defer, tempDir } from "../support/cleanup.mjs";
import { connectPlaywrightMcp, connectMcp, connectStdioMcp } from "../support/mcp.mjs";
import { findOnPath, fromRoot, output, run, waitFor } from "../support/process.mjs";
import { startRelay } from "../support/relay.mjs";

/** The relay starts its headless browsers in this way because it is quicker, so the peers get it too. */
export const QUICK_START = {
  flags: [
    "--start-fullscreen",
    "--disable-infobars",
    "--enable-features=DeferSpeculativeRFHCreation:create_speculative_rfh_delay_ms/20",
    "--disable-features=RenderDocument",
    "--disable-back-forward-cache",
  ],
  launcher: findOnPath("chrt") ? ["chrt", "--batch", "0"] : [],
};

export async function blindfill(site, login) {
  const relay = await startRelay({ site });
  await relay.addLogin(login);
  const agent = await relay.createAgent();
  const { page } = await agent.drive();
  const callers = {
    "Blindfill, MCP over stdio": await connectMcp(agent, { transport: "stdio" }),
    "Blindfill, MCP over HTTP": await connectMcp(agent, { transport: "http" }),
    "Blindfill, plain HTTP": agent,
  };
  return Object.entries(callers).map(([name, caller]) => ({
    name,
    open: (url) => page.goto(url),
    signIn: (url) => caller.call("fill_login", { url }),
  }));
}

/** Its native binary with its daemon already running, given the selectors so it need not search. */
export async function agentBrowser(site, { url, username, password }) {
  const binary = fromRoot(`node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  chmodSync(binary, 0o755);
  const { cdpUrl } = await launchBrowser({ site, ...QUICK_START });
  const home = tempDir("ab");
  const env = { PATH: process.env.PATH, HOME: home, AGENT_BROWSER_CDP: cdpUrl, AGENT_BROWSER_NO_VERSION_CHECK: "1" };
  const command = (args, input) => output(binary, args, { env, input, cwd: home });
  defer(() => run(binary, ["close"], { env, cwd: home }));

  const selectors = Object.entries(SELECTORS).flatMap(([part, selector]) => [`--${part}-selector`, selector]);
  await command(
    ["auth", "save", "site", "--url", url, "--username", username, "--password-stdin", ...selectors],
    password,
  );
  const mcp = await connectStdioMcp({ command: binary, args: ["mcp", "--tools", "state"], env, cwd: home });
  const open = (page) => command(["open", page]);
  return [
    {
      name: "agent-browser, command line",
      isPeer: true,
      open,
      signIn: () => command(["auth", "login", "site", "--no-navigate"]),
    },
    {
      name: "agent-browser, MCP",
      isPeer: true,
      open,
      signIn: () => mcp.call("agent_browser_auth_login", { name: "site", noNavigate: true }),
    },
  ];
}

/** Given selectors, so it needs no snapshot first. The model's turn between its two calls is free. */
export async function playwrightMcp(site, { username, password }) {
  const secrets = join(tempDir("secrets"), "secrets.env");
  writeFileSync(secrets, `SITE_PASSWORD=${password}\n`);
  const fields = [
    { name: "Username", type: "textbox", target: SELECTORS.username, value: username },
    { name: "Password", type: "textbox", target: SELECTORS.password, value: "SITE_PASSWORD" },
  ];
  const start = async (name, flags) => {
    const { cdpUrl } = await launchBrowser({ site, ...QUICK_START });
    const mcp = await connectPlaywrightMcp(cdpUrl, ["--secrets", secrets, ...flags]);
    const signIn = async () => {
      await mcp.call("browser_fill_form", { fields });
      await mcp.call("browser_click", { target: SELECTORS.submit });
    };
    return { name, isPeer: true, open: (url) => mcp.call("browser_navigate", { url }), signIn };
  };
  return [
    await start("Playwright MCP, defaults", []),
    await start("Playwright MCP, no snapshots or settling", ["--snapshot-mode", "none", "--timeout-settle", "0"]),
  ];
}

/** The floor: one script, sent straight to the page, that already holds the password. */
export async function bareCdp(site, { username, password }) {
  const { cdp } = await launchBrowser({ site, ...QUICK_START });
  const tab = await cdp.attach((await cdp.targets()).find(({ type }) => type === "page").targetId);
  await tab.send("Page.enable");
  const script = `
    document.querySelector("${SELECTORS.username}").value = ${JSON.stringify(username)};
    document.querySelector("${SELECTORS.password}").value = ${JSON.stringify(password)};
    document.querySelector("${SELECTORS.submit}").click();`;
  const untilLoaded = (start) => Promise.all([once(cdp, "Page.loadEventFired"), start()]);
  return [
    {
      name: "Bare CDP (the floor)",
      async open(url) {
        await untilLoaded(() => tab.send("Page.navigate", { url }));
        await waitFor("the form", () => tab.evaluate("document.forms.length"));
      },
      signIn: () => untilLoaded(() => tab.evaluate(script)),
    },
  ];
}

const SELECTORS = { username: "[name=username]", password: "[name=password]", submit: "[type=submit]" };
