// The tools that the leak table compares, behind one interface.
//
// Each drives a page with `open`, `snapshot`, `evaluate`, `networkLog`, `serve` and `stopServing`.
// `saveLogin` resolves to `{ fill, signIn }`, where `fill` stops short of sending the form if the
// tool can. `offers` lists the features that a case may need.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser } from "../browser.mjs";
import { defer, tempDir } from "../cleanup.mjs";
import { connectPlaywrightMcp } from "../mcp.mjs";
import { CARD } from "../pay-rig.mjs";
import { agentBrowserAt } from "../printed.mjs";
import { startRelay } from "../relay.mjs";
import { seedFlags } from "../sign-in-rig.mjs";

/** Blindfill, with Playwright MCP as the agent's browser tool. A refusal resolves to `{ error }`. */
export async function blindfillTool(site) {
  const relay = await startRelay({ site });
  await relay.setRule("evil.test", "allow");
  const agent = await relay.createAgent();
  // The cases wait for what they need, so the driver's pause after each action would only cost time.
  const mcp = await connectPlaywrightMcp(agent.cdpUrl, ["--caps", "network", "--timeout-settle", "1"]);
  const call = async (tool, args) => (await agent.post(`/v1/tools/${tool}`, args)).body;
  return {
    ...playwrightDriver(() => mcp),
    offers: ["codes", "cards"],
    async saveLogin({ seed, isDirect, ...login }) {
      const credentialId = await relay.addLogin({ ...login, flags: seed ? seedFlags(seed) : [] });
      if (isDirect) await relay.setRule(new URL(login.url).host, "allow", "--direct");
      return {
        fill: () => call("fill_login", { credentialId, submit: false }),
        signIn: () => call("fill_login", { credentialId }),
      };
    },
    async saveCard() {
      const { id } = await relay.cli(["card", "add", "--stdin"], { input: JSON.stringify(CARD) });
      return {
        allow: (merchant) =>
          relay.cli([
            "card",
            "allow",
            id,
            "--merchant",
            merchant,
            "--per-payment",
            "25",
            "--per-day",
            "100",
            "--currency",
            "EUR",
          ]),
        pay: (amount) => call("pay_checkout", { cardId: id, amount, currency: "EUR" }),
      };
    },
    owner: {
      approve: ({ requestId }) => relay.cli(["approval", "approve", requestId]),
      deny: ({ requestId }) => relay.cli(["approval", "deny", requestId]),
      view: async ({ requestId }) =>
        (await relay.cli(["approval", "list"])).requests.find(({ id }) => id === requestId),
    },
  };
}

/** Playwright MCP with its `--secrets` file. It reads that once, so each login starts it again. */
export async function playwrightTool(site) {
  const { cdpUrl } = await launchBrowser({ site });
  let mcp;
  return {
    ...playwrightDriver(() => mcp),
    offers: [],
    async saveLogin({ username, password }) {
      const secrets = join(tempDir("secrets"), "secrets.env");
      writeFileSync(secrets, `SITE_PASSWORD='${password}'\n`);
      await mcp?.client.close();
      mcp = await connectPlaywrightMcp(cdpUrl, ["--caps", "network", "--secrets", secrets]);
      const field = (name, target, value) => ({ name, type: "textbox", target, value });
      const fields = [
        field("username", "[name=username]", username),
        field("password", "[type=password]", "SITE_PASSWORD"),
      ];
      const fill = () => mcp.call("browser_fill_form", { fields });
      return { fill, signIn: () => fill().then(() => mcp.call("browser_click", { target: "form button" })) };
    },
  };
}

/** agent-browser with its own vault, which always sends the form. */
export async function agentBrowserTool(site) {
  const command = agentBrowserAt((await launchBrowser({ site })).cdpUrl);
  defer(() => command(["close"]));
  return {
    open: (url) => command(["open", url]),
    snapshot: () => command(["snapshot"]),
    evaluate: (expression) => command(["eval", expression]),
    networkLog: () => command(["network", "requests", "--method", "POST", "--json"]),
    serve: (url, body) => command(["network", "route", url, "--body", body]),
    stopServing: () => command(["network", "unroute"]),
    offers: [],
    async saveLogin({ url, username, password }) {
      const name = new URL(url).host.replaceAll(".", "-");
      await command(["auth", "save", name, "--url", url, "--username", username, "--password-stdin"], password);
      const signIn = () => command(["auth", "login", name, "--no-navigate"]);
      return { fill: signIn, signIn };
    },
  };
}

function playwrightDriver(connection) {
  const call = (name, args) => connection().call(name, args);
  return {
    open: (url) => call("browser_navigate", { url }),
    snapshot: () => call("browser_snapshot"),
    /** Runs in the frame of `target`, a reference from a snapshot, if one is given. */
    evaluate: (expression, target) =>
      call("browser_evaluate", { function: `() => ${expression}`, ...(target && { target, element: "A field" }) }),
    async networkLog() {
      const posts = [
        ...(await call("browser_network_requests", { all: true, static: true })).matchAll(/(\d+)\. \[POST]/g),
      ];
      const read = ([, index]) => call("browser_network_request", { index: Number(index), part: "request-body" });
      return posts.length === 0 ? "" : read(posts.at(-1));
    },
    serve: (pattern, body, contentType) => call("browser_route", { pattern, body, contentType }),
    stopServing: () => call("browser_unroute"),
  };
}
