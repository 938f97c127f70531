// How long each tool takes through each interface, on small inputs and on large ones.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { ownForm } from "../support/checkouts.mjs";
import { cleanUp } from "../support/cleanup.mjs";
import { manyLogins } from "../support/exports.mjs";
import { connectMcp } from "../support/mcp.mjs";
import { CARD } from "../support/pay-rig.mjs";
import { startRelay } from "../support/relay.mjs";
import { LOGIN_FORM, html, startSite } from "../support/site.mjs";
import { Timings, printMachine, printMedians, roundsArgument } from "./measure.mjs";
import { ADDRESS_FORM, CATALOGUE, PROFILE } from "./pages.mjs";

const ORIGIN = "https://example.com";
const SIZES = { Small: { more: "", logins: 0 }, Large: { more: CATALOGUE, logins: 10_000 } };
const rounds = roundsArgument(5);
let payments = 0;

printMachine();
try {
  const site = await startSite({ routes: { "/charge": html("<h1>Thank you for your order</h1>") } });
  const relay = await startRelay({ site, upFlags: ["--rate-limit", "1000000"] });
  await relay.addLogin({ url: ORIGIN, username: "alice", password: "a password for the benchmark" });
  await relay.cli(["card", "add", "--stdin"], { input: JSON.stringify(CARD) });
  await relay.cli(["address", "add", "--name", "Home", "--stdin"], { input: JSON.stringify(PROFILE) });
  await relay.cli(["address", "verify", "Home"]);
  const agent = await relay.createAgent("bench", { scopes: ["master"] });
  const { page } = await agent.drive();
  const [stdio, http] = [await connectMcp(agent), await connectMcp(agent, { transport: "http" })];
  const overMcp = (mcp) => async (tool, args) => JSON.parse(await mcp.call(tool, args));
  const callers = { stdio: overMcp(stdio), "MCP HTTP": overMcp(http), HTTP: (tool, args) => agent.call(tool, args) };
  const listed = (await stdio.client.listTools()).tools.map(({ name }) => `\`${name}\``);

  const columns = {};
  for (const [size, { more, logins }] of Object.entries(SIZES)) {
    Object.assign(site.routes, {
      "/login": html(LOGIN_FORM + more),
      "/card": ownForm({ more }),
      "/address": html(ADDRESS_FORM + more),
    });
    if (logins > 0) await relay.cli(["import", manyLogins(logins, "site")]);
    for (let round = 0; round < rounds; round++) {
      for (const [name, caller] of Object.entries(callers)) {
        const timings = (columns[`${size}: ${name}`] ??= new Timings());
        await callEachTool((tool, args) => timings.time(`\`${tool}\``, () => caller(tool, args)), { relay, page });
        assert.deepEqual([...timings.keys()].toSorted(), listed.toSorted(), "Every tool is timed");
      }
    }
  }
  printMedians(`From the request to the reply. Median milliseconds, ${rounds} rounds.`, "Tool", columns);
} finally {
  await cleanUp();
}

async function callEachTool(call, { relay, page }) {
  const open = async (path) => {
    await page.goto(ORIGIN + path);
    // Layout is the page's own cost, and is done by the time that an agent asks.
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    return { url: ORIGIN + path };
  };
  const fill = async (tool, args, outcome) => {
    const reply = await call(tool, args);
    assert.deepEqual([reply.outcome, reply.failedFields], [outcome, []], tool);
  };

  for (const tool of ["detect_login", "get_login_fields"]) await call(tool, await open("/login"));
  await fill("fill_login", await open("/login"), "submitted");
  await call("store_vault_credential", { vaultToken: randomUUID(), login: { password: "x" }, uris: [{ uri: ORIGIN }] });

  await call("detect_checkout", await open("/card"));
  for (const [tool, outcome] of [
    ["fill_card", "filled"],
    ["pay_checkout", "submitted"],
  ]) {
    const payment = { ...(await open("/card")), amount: String(++payments), currency: "USD" };
    const { requestId } = await call("request_confirmation", payment);
    await relay.cli(["approval", "approve", requestId]);
    await fill(tool, payment, outcome);
  }
  await call("store_card_data", CARD);

  await call("get_address_fields", await open("/address"));
  for (const tool of ["fill_address", "fill_verified_address"]) await fill(tool, await open("/address"), "filled");

  await call("vault_list", { query: "e" });
  const { requestId } = await call("vault_request", { url: "https://example.org" });
  await call("vault_status", { requestId, waitSeconds: 0 });
}
