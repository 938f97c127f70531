// Who may call the relay, and what each scope may do.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import WebSocket from "ws";
import { assertAbsent, connectMcp, makeCanary, startRelay, startSite } from "./support/index.mjs";

const url = "https://example.com/login";
const password = makeCanary();
const site = await startSite();
const relay = await startRelay({ site });
const credentialId = await relay.addLogin({ name: "Example", url, username: "alice@example.com", password });
const keys = {};
for (const scope of ["agent", "card:supply", "vault:inject", "extension:bridge", "master"]) {
  keys[scope] = await relay.createAgent(scope.replace(":", "-"), { scopes: [scope] });
}
const { agent, master } = keys;
const { page } = await agent.drive();

const AGENT_TOOLS = [
  ["detect_login", "get_login_fields", "fill_login"],
  ["detect_checkout", "fill_card", "pay_checkout", "request_confirmation"],
  ["get_address_fields", "fill_address", "fill_verified_address"],
  ["vault_list", "vault_request", "vault_status"],
].flat();

async function issueToken(holder, at = url) {
  const { status, body } = await holder.post("/v1/vault/tokens", { credentialId, url: at });
  assert.equal(status, 200, JSON.stringify(body));
  return body.vaultToken;
}

const exchange = (holder, vaultToken) => holder.post("/v1/vault/tokens/exchange", { vaultToken });

test("a key is shown only the tools that it may call", async () => {
  for (const [scope, extra] of [
    ["agent", []],
    ["card:supply", ["store_card_data"]],
    ["vault:inject", ["store_vault_credential"]],
    ["master", ["store_vault_credential", "store_card_data"]],
  ]) {
    const { client } = await connectMcp(keys[scope], { transport: "http" });
    const names = (await client.listTools()).tools.map(({ name }) => name);
    assert.deepEqual(names.toSorted(), [...AGENT_TOOLS, ...extra].toSorted(), scope);
  }
  const { tools } = await (await connectMcp(keys.agent)).client.listTools();
  assert.ok(JSON.stringify(tools).length < 8192, `The default list is ${JSON.stringify(tools).length} bytes`);
});

test("an agent may not call the two store tools", async () => {
  for (const [tool, args] of [
    ["store_vault_credential", { vaultToken: "a token", login: { password: "x" }, uris: [{ uri: url }] }],
    ["store_card_data", { number: "4242424242424242", expMonth: "1", expYear: "2040", cvc: "123" }],
  ]) {
    const { status, code } = await agent.refusal(tool, args);
    assert.deepEqual({ status, code }, { status: 403, code: "forbidden" }, tool);
  }
});

test("vault_list gives a reference and a masked hint", async () => {
  const { logins } = await agent.call("vault_list");
  assert.equal(logins.length, 1);
  assert.equal(logins[0].name, "Example");
  assert.equal(logins[0].hint, "al•••om");
  assert.match(JSON.stringify(logins[0]), /"vault:\/\//);
  for (const secret of [password, "alice@example.com"]) assertAbsent(logins, secret);
});

test("a vault token signs in once", async () => {
  const vaultToken = await issueToken(agent);
  await page.goto(url);
  assert.equal((await agent.call("fill_login", { credentialId, vaultToken })).outcome, "submitted");
  await page.goto(url);
  assert.equal((await agent.refusal("fill_login", { credentialId, vaultToken })).code, "invalid_token");
  assert.deepEqual(
    site.posts.map(({ form }) => form.password),
    [password],
  );
});

test("a vault token is bound to its key and its site", async () => {
  await relay.setRule("app.example.com", "allow");
  site.forget();
  await page.goto(url);
  assert.equal(
    (await agent.refusal("fill_login", { credentialId, vaultToken: await issueToken(master) })).code,
    "invalid_token",
  );
  const forSubdomain = await issueToken(agent, "https://app.example.com/login");
  assert.equal((await agent.refusal("fill_login", { credentialId, vaultToken: forSubdomain })).code, "site_mismatch");
  assert.equal((await exchange(master, await issueToken(agent))).body.error.code, "invalid_token");
  assert.deepEqual(site.posts, []);
});

test("no token is issued for a site that the login does not match", async () => {
  const { body } = await agent.post("/v1/vault/tokens", { credentialId, url: "https://example.org/login" });
  assert.equal(body.error.code, "site_mismatch");
});

test("only three scopes may exchange a token, and only once", async () => {
  for (const scope of ["agent", "card:supply"]) {
    const { status, body } = await exchange(keys[scope], await issueToken(keys[scope]));
    assert.equal(status, 403, scope);
    assertAbsent(body, password);
  }
  for (const scope of ["vault:inject", "extension:bridge", "master"]) {
    const vaultToken = await issueToken(keys[scope]);
    assert.equal((await exchange(keys[scope], vaultToken)).body.password, password, scope);
    assert.equal((await exchange(keys[scope], vaultToken)).body.error.code, "invalid_token", scope);
  }
});

test("a caller's own login is filled on its own site only", async () => {
  const injector = keys["vault:inject"];
  const tab = (await injector.drive()).page;
  const fill = async (uri) => {
    const vaultToken = crypto.randomUUID();
    await injector.call("store_vault_credential", {
      vaultToken,
      login: { username: "bob", password: "his own" },
      uris: [{ uri }],
    });
    return (await injector.post("/v1/tools/fill_login", { url, vaultToken })).body;
  };
  site.forget();
  await tab.goto(url);
  assert.equal((await fill("https://example.org")).error.code, "site_mismatch");
  assert.equal((await fill("https://example.com")).outcome, "submitted");
  assert.deepEqual(
    site.posts.map(({ form }) => form),
    [{ username: "bob", password: "his own" }],
  );
});

test("an exchange passes the gate", async (t) => {
  const vaultToken = await issueToken(master);
  await relay.setRule("example.com", "never");
  t.after(() => relay.setRule("example.com", "allow"));
  assert.equal((await exchange(master, vaultToken)).body.error.code, "approval_denied");
});

const MCP_REQUEST = {
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};

for (const [path, body] of [
  ["/v1/tools/vault_list", {}],
  ["/mcp", MCP_REQUEST],
]) {
  test(`${path} refuses a foreign Host or Origin, even with a good key`, async () => {
    const statusWith = async (headers) =>
      (await agent.post(path, body, { headers: { accept: "application/json, text/event-stream", ...headers } })).status;
    assert.equal(await statusWith({}), 200);
    assert.equal(await statusWith({ host: `localhost:${relay.port}` }), 200);
    for (const headers of [
      { host: `rebound.test:${relay.port}` },
      { host: `localhost.rebound.test:${relay.port}` },
      { origin: "https://example.com" },
      { origin: `http://localhost:${site.httpPort}` },
      { origin: "null" },
    ]) {
      assert.equal(await statusWith(headers), 403, JSON.stringify(headers));
    }
  });
}

/** The HTTP status with which a WebSocket is answered. */
async function upgradeStatus(address, options) {
  const socket = new WebSocket(address, options).on("error", () => {});
  const status = await Promise.race([
    once(socket, "open").then(() => 101),
    once(socket, "unexpected-response").then(([, response]) => response.statusCode),
  ]);
  socket.terminate();
  return status;
}

test("cdpUrl refuses a web page and a wrong address", async () => {
  assert.equal(await upgradeStatus(agent.cdpUrl), 101);
  assert.equal(await upgradeStatus(agent.cdpUrl, { origin: "https://example.com" }), 403);
  assert.equal(await upgradeStatus(`${agent.cdpUrl.slice(0, -4)}AAAA`), 401);
});

test("a revoked key stops working at once", async () => {
  const doomed = await relay.createAgent("doomed");
  await doomed.call("vault_list");
  await relay.cli(["key", "revoke", "doomed"]);
  assert.equal((await doomed.refusal("vault_list")).status, 401);
  assert.equal(await upgradeStatus(doomed.cdpUrl), 401);
});
