// MCP in both revisions, over both transports, and under the official conformance suite.

import assert from "node:assert/strict";
import http from "node:http";
import { describe, test } from "node:test";
import {
  REVISIONS,
  connectMcp,
  defer,
  fromRoot,
  listen,
  makeCanary,
  run,
  startRelay,
  startSite,
  tempDir,
  textOf,
} from "./support/index.mjs";

const url = "https://example.com/login";
const password = makeCanary();
const site = await startSite();
const relay = await startRelay({ site });
const credentialId = await relay.addLogin({ url, username: "alice", password });
const agent = await relay.createAgent();
const { page } = await agent.drive();

for (const revision of REVISIONS) {
  for (const transport of ["stdio", "http"]) {
    test(`${revision} over ${transport}`, async (t) => {
      const mcp = await connectMcp(agent, { revision, transport });
      assert.equal(mcp.client.getServerVersion().name, "blindfill");

      await t.test("lists each tool with a closed schema", async () => {
        const { tools } = await mcp.client.listTools();
        assert.ok(tools.some(({ name }) => name === "fill_login"));
        for (const { name, description, inputSchema } of tools) {
          assert.ok(description, name);
          assert.equal(inputSchema.additionalProperties, false, name);
        }
      });

      await t.test("signs in", async () => {
        site.forget();
        await page.goto(url);
        assert.equal(JSON.parse(await mcp.call("fill_login", { url })).outcome, "submitted");
        assert.deepEqual(site.posts[0].form, { username: "alice", password });
        assert.ok(JSON.stringify(mcp.results.at(-1)).length < 400, "The reply is under 400 bytes");
      });

      await t.test("gives a refusal as a result that the model can read", async () => {
        await page.goto("https://example.org/login");
        for (const [args, code] of [
          [{ credentialId }, "site_mismatch"],
          [{ submit: "yes" }, "invalid_arguments"],
        ]) {
          const result = await mcp.tryCall("fill_login", args);
          assert.equal(result.isError, true);
          assert.equal(JSON.parse(textOf(result)).error.code, code);
        }
      });

      await t.test("refuses an unknown tool and carries on", async () => {
        await assert.rejects(mcp.call("evaluate"), /no tool|unknown_tool/i);
        assert.match(await mcp.call("vault_list"), /example\.com/);
      });
    });
  }
}

test("a bad key is refused over both transports", async () => {
  const impostor = { relay, key: `${agent.key.slice(0, -4)}AAAA` };
  for (const transport of ["stdio", "http"]) {
    const listLogins = async () => (await connectMcp(impostor, { transport })).call("vault_list");
    await assert.rejects(listLogins, /unauthorized|key/i, transport);
  }
});

// The suite's other scenarios call for tools, prompts and resources of its own.
describe("the conformance suite", () => {
  for (const scenario of [
    "server-initialize",
    "ping",
    "tools-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
  ]) {
    test(scenario, async () => {
      const suite = fromRoot("node_modules/@modelcontextprotocol/conformance/dist/index.js");
      const args = [suite, "server", "--url", await startKeyedProxy(), "--scenario", scenario];
      const { code, output } = await run(process.execPath, args, { cwd: tempDir("conformance") });
      assert.equal(code, 0, output);
      assert.match(output, /Passed: ([1-9]\d*)\/\1, 0 failed/);
    });
  }
});

/** The suite cannot send a key. This adds one, and passes on any Host or Origin that is not its own. */
async function startKeyedProxy() {
  const proxy = http.createServer((request, response) => {
    const headers = { ...request.headers, authorization: `Bearer ${agent.key}` };
    for (const name of ["host", "origin"]) {
      if (headers[name]) headers[name] = headers[name].replace(`:${port}`, `:${relay.port}`);
    }
    const forward = http.request(new URL("/mcp", relay.url), { method: request.method, headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(forward.on("error", () => response.destroy()));
  });
  const port = await listen(proxy);
  defer(() => proxy.close().closeAllConnections());
  return `http://localhost:${port}/mcp`;
}

const sessionHeaders = (session) => ({
  accept: "application/json, text/event-stream",
  ...(session && { "mcp-session-id": session }),
});
const send = (as, method, params, session) =>
  as.post("/mcp", { jsonrpc: "2.0", id: 1, method, params }, { headers: sessionHeaders(session) });
const hello = { protocolVersion: REVISIONS[0], capabilities: {}, clientInfo: { name: "test", version: "1" } };
const open = async (as) => (await send(as, "initialize", hello)).headers["mcp-session-id"];
const ping = async (as, session) => (await send(as, "ping", {}, session)).status;

/** Resolves to the status of a GET, which listens to a session, or of a DELETE, which ends it. */
async function withoutBody(method, as, session) {
  const headers = {
    ...sessionHeaders(session),
    authorization: `Bearer ${as.key}`,
    "mcp-protocol-version": REVISIONS[0],
  };
  const response = await fetch(new URL("/mcp", relay.url), { method, headers });
  await response.body?.cancel();
  return response.status;
}

test("another key cannot use a session, listen to it or end it", async () => {
  const stranger = await relay.createAgent("stranger");
  const [session, own] = [await open(agent), await open(stranger)];
  const [[id], [, ownTag]] = [session.split("."), own.split(".")];
  for (const shown of [session, id, `${id}.${ownTag}`]) {
    const statuses = [
      await ping(stranger, shown),
      await withoutBody("GET", stranger, shown),
      await withoutBody("DELETE", stranger, shown),
    ];
    assert.deepEqual(statuses, [404, 404, 404]);
  }
  assert.deepEqual([await ping(agent, session), await withoutBody("DELETE", agent, session)], [200, 202]);
  assert.equal(await ping(agent, session), 404);
});

test("past 64 sessions, a key loses the one it used longest ago, and other keys lose none", async () => {
  const [crowded, bystander] = [await relay.createAgent("crowded"), await relay.createAgent("bystander")];
  const [other, first, second] = [await open(bystander), await open(crowded), await open(crowded)];
  await ping(crowded, first);
  for (let count = 2; count < 65; count++) await open(crowded);
  assert.deepEqual(
    [await ping(bystander, other), await ping(crowded, first), await ping(crowded, second)],
    [200, 200, 404],
  );
});

test("sessions that were closed do not crowd out an idle one", async () => {
  const tidy = await relay.createAgent("tidy");
  const idle = await open(tidy);
  for (let count = 0; count < 64; count++) assert.equal(await withoutBody("DELETE", tidy, await open(tidy)), 202);
  assert.equal(await ping(tidy, idle), 200);
});
