// What the first call costs, when the browser or its worker is not running, and the sizes that matter.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectCdp } from "../support/cdp.mjs";
import { cleanUp } from "../support/cleanup.mjs";
import { connectMcp } from "../support/mcp.mjs";
import { startRelay } from "../support/relay.mjs";
import { startSite } from "../support/site.mjs";
import { workerStopper } from "../support/worker.mjs";
import { Timings, printMachine, printTable, roundsArgument } from "./measure.mjs";

/** Long enough for a new browser to finish its own start. */
const THINKING_MS = 1000;
const url = "https://example.com/login";
const rounds = roundsArgument(8);

printMachine();
try {
  const site = await startSite();
  const { browserFlags, stopWorker } = await workerStopper();
  const relay = await startRelay({ site, browserFlags });
  await relay.addLogin({ url, username: "alice", password: "a password for the benchmark" });

  const timings = new Timings();
  for (let round = 0; round < rounds; round++) {
    const agent = await relay.createAgent(`agent-${round}`);
    await timings.time("A new profile's browser, from the driver's call until a tool answers", async () => {
      await connectCdp(agent.cdpUrl);
      assert.equal((await agent.refusal("detect_login")).code, "url_unreadable");
    });
    const { page } = await agent.drive();
    const signIn = async (name, prepare) => {
      await page.goto(url);
      await sleep(THINKING_MS);
      await prepare?.();
      site.forget();
      const start = performance.now();
      assert.equal((await agent.call("fill_login", { url })).outcome, "submitted");
      timings.add(`${name}, to the site`, site.posts[0].at - start);
    };
    await signIn("That browser's first sign-in");
    await signIn("Its second");
    await signIn("The first after its worker was stopped", stopWorker);
    await relay.cli(["key", "revoke", agent.name]);
  }
  timings.print(`Milliseconds, ${rounds} rounds.`, "Start");
  await printSizes(relay);
} finally {
  await cleanUp();
}

async function printSizes(relay) {
  const agent = await relay.createAgent();
  await (await agent.drive()).page.goto(url);
  const mcp = await connectMcp(agent);
  const file = (name) => statSync(join(relay.home, "extension", name)).size;
  printTable(
    "Sizes",
    ["", "Bytes"],
    [
      ["The WASM module", file("core_bg.wasm")],
      ["The content script", file("content.js")],
      ["A default key's tool list", Buffer.byteLength(JSON.stringify((await mcp.client.listTools()).tools))],
      ["A sign-in's reply over MCP", Buffer.byteLength(JSON.stringify(await mcp.tryCall("fill_login", { url })))],
    ],
  );
}
