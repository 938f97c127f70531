// What the guard costs a driver, against the same Chromium with a plain debugging port: as it starts by
// default, and with the flags that make the guarded browser quicker.

import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser } from "../support/browser.mjs";
import { makeCanary } from "../support/canary.mjs";
import { connectCdp } from "../support/cdp.mjs";
import { cleanUp } from "../support/cleanup.mjs";
import { startRelay } from "../support/relay.mjs";
import { html, startSite } from "../support/site.mjs";
import { QUICK_FLAGS } from "./contenders.mjs";
import { percentile, printMachine, printTable, roundsArgument } from "./measure.mjs";

const WARM_UP_ROUNDS = 3;
/** A browser goes on working after its page has loaded, which must not fall on the next. */
const SETTLE_MS = 300;
const TRIPS_PER_ROUND = 100;
/** For this long after a sign-in, the guard looks at the requests to every site. */
const SEALED_FOR_MS = 30_000;
const ORIGIN = "https://example.com";
/** A page's usual mix: 99 requests beside its own. */
const MIX = { image: 60, script: 20, style: 9, data: 10 };

const many = (kind, write) => Array.from({ length: MIX[kind] }, (_, number) => write(`/${kind}?${number}`));
const asset = (type, body) => (_, response) => void response.writeHead(200, { "content-type": type, "content-length": body.length, "cache-control": "no-store" }).end(body);
const ROUTES = {
  "/page": html(`<link rel="icon" href="data:,">
    <script>window.fetched = Promise.all(${JSON.stringify(many("data", String))}.map((url) => fetch(url).then((it) => it.json())))</script>
    ${many("style", (url) => `<link rel="stylesheet" href="${url}">`).join("")}
    ${many("script", (url) => `<script defer src="${url}"></script>`).join("")}
    ${many("image", (url) => `<img src="${url}">`).join("")}`),
  "/image": asset("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'),
  "/script": asset("text/javascript", "window.count = (window.count ?? 0) + 1;"),
  "/style": asset("text/css", "p { margin: 0 }"),
  "/data": asset("application/json", JSON.stringify({ items: Array.from({ length: 200 }, (_, id) => ({ id })) })),
};

const rounds = roundsArgument(30);
printMachine();
try {
  const site = await startSite({ routes: ROUTES });
  const relay = await startRelay({ site });
  await relay.addLogin({ url: ORIGIN, username: "alice", password: makeCanary() });
  const agent = await relay.createAgent();
  const plain = await launchBrowser({ site });
  const [tuned, intercepting] = [await launchBrowser({ site, flags: QUICK_FLAGS }), await launchBrowser({ site, flags: QUICK_FLAGS })];
  // Chromium then passes each request through its main thread, though none is paused.
  await intercepting.cdp.send("Fetch.enable", { patterns: [{ urlPattern: "https://nowhere.test/*" }] });
  const tabs = await Promise.all([plain, tuned, intercepting, agent].map(({ cdpUrl }) => openTab(cdpUrl)));
  const loadPage = async (tab) => {
    site.forget();
    await tab.load(`${ORIGIN}/page`);
    await tab.evaluate("fetched.then(() => {})");
    assert.equal(site.requests.length, 100);
  };
  const roundTrip = (tab) => tab.evaluate("1");

  const rows = [await compare("A page of 100 requests", tabs, loadPage)];
  await tabs.at(-1).load(`${ORIGIN}/login`);
  assert.equal((await agent.call("fill_login")).outcome, "submitted");
  await sleep(SEALED_FOR_MS);
  rows.push(await compare("The same, on a site that it has signed in to", tabs, loadPage));
  rows.push(await compare("One round trip (Runtime.evaluate)", tabs, roundTrip, TRIPS_PER_ROUND));
  const header = ["", "Plain port", "With the guard's flags", "And intercepting nothing", "Guard", "Against the first", "Against the second"];
  printTable(`The guard's cost. Median milliseconds, ${rounds} rounds.`, header, rows);
} finally {
  await cleanUp();
}

/** Listens to what a driver listens to, so that every event passes through the guard. */
async function openTab(cdpUrl) {
  const cdp = await connectCdp(cdpUrl);
  const tab = await cdp.attach((await cdp.targets()).find(({ type }) => type === "page").targetId);
  for (const domain of ["Page", "Network", "Runtime"]) await tab.send(`${domain}.enable`);
  return { ...tab, load: (url) => Promise.all([once(cdp, "Page.loadEventFired"), tab.send("Page.navigate", { url })]) };
}

async function compare(title, tabs, action, repeats = 1) {
  const samples = tabs.map(() => []);
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    // They take turns to go first, so that drift in the machine's speed falls on all alike.
    for (const place of tabs.keys()) {
      const side = (place + round) % tabs.length;
      await sleep(SETTLE_MS);
      for (let repeat = 0; repeat < repeats; repeat++) {
        const start = performance.now();
        await action(tabs[side]);
        if (round >= WARM_UP_ROUNDS) samples[side].push(performance.now() - start);
      }
    }
  }
  const medians = samples.map((times) => percentile(times, 50));
  const ratios = medians.slice(0, 2).map((other) => `${(medians.at(-1) / other).toFixed(2)}x`);
  return [title, ...medians.map((time) => time.toFixed(2)), ...ratios];
}
