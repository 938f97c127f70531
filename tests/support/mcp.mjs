// MCP clients, built on the official SDKs.

import { defer, tempDir } from "./cleanup.mjs";
import { fromRoot } from "./process.mjs";
import { BINARY, cleanEnv } from "./relay.mjs";

export const REVISIONS = ["2025-11-25", "2026-07-28"];
const PLAYWRIGHT_MCP = fromRoot("node_modules/@playwright/mcp/cli.js");

/** Connects to Blindfill as `agent`, over "stdio" or "http". `options` go to the SDK's client. */
export async function connectMcp(agent, { transport = "stdio", revision = REVISIONS[0], ...options } = {}) {
  const sdk = await loadSdk(revision);
  if (transport === "http") {
    const requestInit = { headers: { authorization: `Bearer ${agent.key}` } };
    const endpoint = new URL("/mcp", agent.relay.url);
    return connect(sdk, new sdk.StreamableHTTPClientTransport(endpoint, { requestInit }), options);
  }
  // An agent has the relay's address and its key: no passphrase, and no access to the data folder.
  const env = {
    ...cleanEnv(),
    BLINDFILL_HOME: tempDir("agent"),
    BLINDFILL_URL: agent.relay.url,
    BLINDFILL_KEY: agent.key,
  };
  return connect(sdk, new sdk.StdioClientTransport({ command: BINARY, args: ["mcp"], env }), options);
}

/** Starts Playwright MCP as the driver of the browser at `cdpUrl`. */
export function connectPlaywrightMcp(cdpUrl, flags = []) {
  const cwd = tempDir("playwright-mcp");
  const args = [PLAYWRIGHT_MCP, "--cdp-endpoint", cdpUrl, "--output-dir", cwd, ...flags];
  return connectStdioMcp({ command: process.execPath, args, cwd });
}

/** Starts any MCP server, described by `{ command, args, env, cwd }`. */
export async function connectStdioMcp(server) {
  const sdk = await loadSdk(REVISIONS[0]);
  return connect(sdk, new sdk.StdioClientTransport(server));
}

/** The text of a tool's result. */
export const textOf = (result) => result.content.map((part) => part.text ?? "").join("\n");

class McpConnection {
  /** Every tool result, in order. */
  results = [];

  constructor(client) {
    this.client = client;
  }

  /** Resolves to the MCP result, whether or not it is an error. */
  async tryCall(name, args = {}) {
    const result = await this.client.callTool({ name, arguments: args });
    this.results.push(result);
    return result;
  }

  /** Calls a tool that must succeed. Resolves to its text. */
  async call(name, args) {
    const result = await this.tryCall(name, args);
    if (result.isError) throw new Error(`${name} failed: ${textOf(result)}`);
    return textOf(result);
  }
}

async function connect(sdk, transport, options) {
  const client = new sdk.Client({ name: "blindfill-tests", version: "1.0.0" }, { ...sdk.options, ...options });
  defer(() => client.close());
  await client.connect(transport);
  return new McpConnection(client);
}

/** SDK 1 speaks the older revision, and SDK 2 the newer. */
async function loadSdk(revision) {
  if (revision === REVISIONS[0]) {
    return {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    };
  }
  return {
    ...(await import("@modelcontextprotocol/client")),
    ...(await import("@modelcontextprotocol/client/stdio")),
    options: { versionNegotiation: { mode: { pin: revision } } },
  };
}
