// What the guard costs a driver, against the same Chromium with a plain debugging port: as it starts by
// default, and started in the way that makes the guarded browser quicker.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser } from "../support/browser.mjs";
import { makeCanary } from "../support/canary.mjs";
import { connectCdp } from "../support/cdp.mjs";
import { cleanUp } from "../support/cleanup.mjs";
import { fromRoot } from "../support/process.mjs";
import { startRelay } from "../support/relay.mjs";
import { html, startSite } from "../support/site.mjs";
import { QUICK_START } from "./contenders.mjs";
import { Timings, percentile, printMachine, printTable, roundsArgument } from "./measure.mjs";

/** One browser can be a fifth slower than its twin for as long as it runs, so each side gets several. */
const LAUNCHES = 5;
const WARM_UP_ROUNDS = 2;
/** A browser goes on working after its page has loaded, which must not fall on the next. */
const SETTLE_MS = 300;
const TRIPS_PER_ROUND = 100;
/** For this long after a sign-in, the guard looks at the requests to every site. */
const SEALED_FOR_MS = 30_000;
const ORIGIN = "https://example.com";
/** A page's usual mix: 99 requests beside its own. */
const MIX = { image: 60, script: 20, style: 9, data: 10 };

const many = (kind, write) => Array.from({ length: MIX[kind] }, (_, number) => write(`/${kind}?${number}`));
const asset = (type, body) => (_, response) =>
  void response
    .writeHead(200, { "content-type": type, "content-length": body.length, "cache-control": "no-store" })
    .end(body);
const ROUTES = {
  "/page": html(`<link rel="icon" href="data:,">
    <script>window.fetched = Promise.all(${JSON.stringify(many("data", String))}.map((url) => fetch(url).then((it) => it.json())))</script>
    ${many("style", (url) => `<link rel="stylesheet" href="${url}">`).join("")}
    ${many("script", (url) => `<script defer src="${url}"></script>`).join("")}
    ${many("image", (url) => `<img src="${url}">`).join("")}`),
  "/image": asset("image/png", readFileSync(fromRoot("extension/static/icons/48.png"))),
  "/script": asset("text/javascript", "window.count = (window.count ?? 0) + 1;"),
  "/style": asset("text/css", "p { margin: 0 }"),
  "/data": asset("application/json", JSON.stringify({ items: Array.from({ length: 200 }, (_, id) => ({ id })) })),
};

const rounds = roundsArgument(6);
const [loads, trips] = [new Timings(), new Timings()];
printMachine();
for (let launch = 0; launch < LAUNCHES; launch++) {
  try {
    const site = await startSite({ routes: ROUTES });
    const tabs = await openTabs(site);
    for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) await takeTurns(site, tabs, round);
  } finally {
    await cleanUp();
  }
}
report();

async function openTabs(site) {
  const relay = await startRelay({ site });
  await relay.addLogin({ url: ORIGIN, username: "alice", password: makeCanary() });
  const signedIn = await relay.createAgent("signed-in");
  const afterSignIn = await openTab(signedIn);
  await afterSignIn.load(`${ORIGIN}/login`);
  assert.equal((await signedIn.call("fill_login")).outcome, "submitted");
  const sealEnds = sleep(SEALED_FOR_MS);

  const intercepting = await launchBrowser({ site, ...QUICK_START });
  // Chromium then passes each request through its main thread, though none is paused.
  await intercepting.cdp.send("Fetch.enable", { patterns: [{ urlPattern: "https://nowhere.test/*" }] });
  const tabs = Object.entries({
    "Plain port": await openTab(await launchBrowser({ site })),
    "Plain port, with the guard's flags and scheduling": await openTab(await launchBrowser({ site, ...QUICK_START })),
    "The same, intercepting but pausing nothing": await openTab(intercepting),
    Guard: await openTab(await relay.createAgent()),
    "Guard, on a site that it has signed in to": afterSignIn,
  });
  await sealEnds;
  return tabs;
}

/** Listens to what a driver listens to, so that every event passes through the guard. */
async function openTab({ cdpUrl }) {
  const cdp = await connectCdp(cdpUrl);
  const tab = await cdp.attach((await cdp.targets()).find(({ type }) => type === "page").targetId);
  for (const domain of ["Page", "Network", "Runtime"]) await tab.send(`${domain}.enable`);
  return { ...tab, load: (url) => Promise.all([once(cdp, "Page.loadEventFired"), tab.send("Page.navigate", { url })]) };
}

/** Each round starts one place on, so that drift in the machine's speed falls on all alike. */
async function takeTurns(site, tabs, round) {
  const time = (timings, name, action) => (round < WARM_UP_ROUNDS ? action() : timings.time(name, action));
  for (const place of tabs.keys()) {
    const [name, tab] = tabs[(place + round - WARM_UP_ROUNDS + tabs.length) % tabs.length];
    site.forget();
    await time(loads, name, () => tab.load(`${ORIGIN}/page`).then(() => tab.evaluate("fetched.then(() => {})")));
    assert.equal(site.requests.filter(({ path }) => path in ROUTES).length, 100);
    await sleep(SETTLE_MS);
    for (let trip = 0; trip < TRIPS_PER_ROUND; trip++) await time(trips, name, () => tab.evaluate("1"));
  }
}

function report() {
  const median = (timings, name) => percentile(timings.get(name), 50);
  const names = [...loads.keys()];
  const rows = names.map((name) => [
    name,
    median(loads, name).toFixed(0),
    ...names.slice(0, 2).map((plain) => `${(median(loads, name) / median(loads, plain)).toFixed(2)}x`),
    median(trips, name).toFixed(2),
  ]);
  const header = ["", "A page of 100 requests", "Against the first row", "Against the second", "A round trip"];
  printTable(`The guard's cost. Median milliseconds, ${rounds} rounds in each of ${LAUNCHES} launches.`, header, rows);
}
