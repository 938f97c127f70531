// Scores and times detection on a folder of labelled pages: scripts/bench forms FOLDER
//
// The folder holds the pages and `labels.json`, which maps each file name to
// `{ site, kind, fields: [{ index, role, visible, also? }] }`.

import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { drive } from "../support/browser.mjs";
import { cleanUp } from "../support/cleanup.mjs";
import { detectedFields } from "../support/detected.mjs";
import { launchEverydayBrowser } from "../support/everyday.mjs";
import { startRelay } from "../support/relay.mjs";
import { LOGIN_FORM, html, startSite } from "../support/site.mjs";
import { formPeer } from "./form-peer.mjs";
import { SCORE_HEADER, score } from "./form-score.mjs";
import { CLASSIFY_TIMER, collectTimer } from "./form-timers.mjs";
import { percentile, printMachine, printTable, summary } from "./measure.mjs";

const ADDRESS = "https://example.com/page";
/** Saved pages may still name other places, and the browser is to ask for none of them. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'";
const STEPS = {
  firstLook: "Collect, first look",
  secondLook: "Collect, second look",
  classify: "Classify",
  firstInAll: "Collect and classify, first look",
  secondInAll: "Collect and classify, second look",
  tool: "get_login_fields over HTTP",
};
const GROWTH_STEPS = ["firstLook", "secondLook", "classify", "tool"];
const GROWTH_ROUNDS = 5;

const pages = readCorpus(process.argv[2]);
printMachine();
try {
  await withBrowser(async (visit, peer) => {
    for (const page of pages) {
      const markup = readFileSync(page.file);
      Object.assign(page, await visit(markup), { peer: await peer?.visit(markup) });
    }
    reportCorpus(pages, peer?.name);
    await reportGrowth(visit);
  });
} finally {
  await cleanUp();
}

function readCorpus(given) {
  const folders = given ? [given, join(given, "pages")] : [];
  const folder = folders.find((candidate) => existsSync(join(candidate, "labels.json")));
  if (!folder) {
    console.error("Give the full path of the unpacked folder that holds labels.json: scripts/bench forms FOLDER");
    process.exit(2);
  }
  const labels = JSON.parse(readFileSync(join(folder, "labels.json"), "utf8"));
  return Object.entries(labels).map(([name, label]) => ({ ...label, file: join(folder, name) }));
}

/** Gives `run` a function that opens markup in a paired browser and returns the fields found and the times, and the peer's. */
async function withBrowser(run) {
  let body;
  const serve = (_, response) => void response.setHeader("content-security-policy", POLICY).end(body);
  const site = await startSite({ routes: { "/page": serve } });
  const relay = await startRelay({ site });
  const agent = await relay.createAgent();
  const browser = await launchEverydayBrowser(relay, { site, workerEnding: CLASSIFY_TIMER });
  const { browserId } = await browser.pair(agent);
  const { context, page } = await drive(browser.cdpUrl);
  const session = await context.newCDPSession(page);
  const collect = await collectTimer(session, browser);
  const peer = formPeer(session);
  const tab = { browserId, url: ADDRESS };

  const open = (markup) => {
    body = markup;
    return page.goto(ADDRESS);
  };
  const visit = async (worker, markup) => {
    await open(markup);
    const looks = await collect();
    const start = performance.now();
    await agent.call("get_login_fields", tab);
    const tool = performance.now() - start;
    const classify = await worker.evaluate("classifyMs");
    const inAll = { firstInAll: looks.firstLook + classify, secondInAll: looks.secondLook + classify };
    return { ...looks, ...inAll, classify, tool, found: await detectedFields(agent, tab) };
  };
  const visitor = peer && { name: peer.name, visit: (markup) => open(markup).then(peer.look) };
  await browser.inWorker((worker) => run((markup) => visit(worker, markup), visitor));
}

/** A third of the sites, which the rules are never tuned on. */
function isSetAside({ site }) {
  return Number.parseInt(hash("sha256", site).slice(0, 8), 16) % 3 === 0;
}

function reportCorpus(corpus, peerName) {
  const parts = [
    ["Tuned on", corpus.filter((page) => !isSetAside(page))],
    ["Set aside", corpus.filter(isSetAside)],
    ["All", corpus],
  ];
  const times = Object.entries(STEPS).map(([step, name]) => [name, ...summary(corpus.map((page) => page[step]))]);
  if (peerName) {
    parts.push([`All, by ${peerName}`, corpus.map((page) => ({ ...page, found: page.peer.found }))]);
    const timesOf = (step) => summary(corpus.map((page) => page.peer[step]));
    times.push(
      [`${peerName}, first look`, ...timesOf("firstLook")],
      [`${peerName}, second look`, ...timesOf("secondLook")],
    );
  }
  const scores = parts.map(([name, part]) => [name, ...score(part)]);
  printTable("Accuracy, as precision / recall in percent", ["Sites", ...SCORE_HEADER], scores);
  printTable("Time in milliseconds", ["Step", "Median", "p95"], times);
}

async function reportGrowth(visit) {
  const prose = (nodes) => "<div><span>Some</span> words</div>".repeat(nodes / 4);
  // Each has a name of its own, so that none is passed over as a repeat.
  const word = (number) => String(number).replaceAll(/\d/g, (digit) => "abcdefghij"[digit]);
  const inputs = (count) =>
    Array.from({ length: count }, (_, row) => `<p><label>Item ${word(row)} <input name="${word(row)}"></label>`).join(
      "",
    );
  const fillers = [
    ...[12_500, 50_000].map((nodes) => [`${nodes} nodes`, prose(nodes)]),
    ...[500, 2000].map((count) => [`${count} inputs`, inputs(count)]),
  ];
  const rows = [];
  for (const [name, filler] of fillers) {
    const rounds = [];
    while (rounds.length < GROWTH_ROUNDS) rounds.push(await visit(html(filler + LOGIN_FORM)));
    const median = (step) =>
      percentile(
        rounds.map((round) => round[step]),
        50,
      ).toFixed(1);
    rows.push([name, ...GROWTH_STEPS.map(median)]);
  }
  printTable(
    "A login after more and more, median milliseconds",
    ["Page", ...GROWTH_STEPS.map((step) => STEPS[step])],
    rows,
  );
}
