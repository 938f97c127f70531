// What the content script costs a page on which nothing is asked of it, from Chromium's own trace.

import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cleanUp } from "../support/cleanup.mjs";
import { launchEverydayBrowser } from "../support/everyday.mjs";
import { startRelay } from "../support/relay.mjs";
import { startSite } from "../support/site.mjs";
import { printMachine, printTable, roundsArgument, summary } from "./measure.mjs";
import { PAGES, ROUTES } from "./pages.mjs";

const IDLE_MS = 300;
const SCRIPT_EVENTS = new Set(["EvaluateScript", "FunctionCall"]);
const rounds = roundsArgument(20);

printMachine();
try {
  const site = await startSite({ routes: ROUTES });
  const browser = await launchEverydayBrowser(await startRelay({ site }), { site });
  const tab = await browser.open("https://example.com/login");
  const rows = [];
  for (const { title, path } of PAGES) {
    const costs = [];
    for (let round = 0; round < rounds; round++)
      costs.push(await costOfVisit(browser.cdp, tab, `https://example.com${path}`));
    rows.push([title, ...summary(costs.map(({ script }) => script)), ...summary(costs.map(({ world }) => world))]);
  }
  const header = ["", "The script, median", "p95", "Chromium's set-up for any content script, median", "p95"];
  const { size } = statSync(join(browser.extensionFolder, "content.js"));
  printTable(
    `The content script (${size} bytes) on an idle page. Milliseconds of CPU, ${rounds} rounds.`,
    header,
    rows,
  );
} finally {
  await cleanUp();
}

async function costOfVisit(cdp, tab, url) {
  const events = [];
  const collect = ({ value }) => events.push(...value);
  cdp.on("Tracing.dataCollected", collect);
  await cdp.send("Tracing.start", {
    traceConfig: { includedCategories: ["devtools.timeline", "extensions"], excludedCategories: ["*"] },
  });
  await sleep(IDLE_MS);
  await tab.send("Page.navigate", { url });
  await sleep(IDLE_MS);
  await Promise.all([once(cdp, "Tracing.tracingComplete"), cdp.send("Tracing.end")]);
  cdp.off("Tracing.dataCollected", collect);
  const ours = events.filter(({ name, args }) => SCRIPT_EVENTS.has(name) && args.data?.url?.endsWith("/content.js"));
  if (ours.length === 0) throw new Error("The trace does not show the content script");
  return { script: cpu(ours), world: cpu(events.filter(({ name }) => name === "ScriptInjection::InjectJs")) };
}

function cpu(events) {
  return events.reduce((total, { tdur, dur }) => total + (tdur ?? dur), 0) / 1000;
}
