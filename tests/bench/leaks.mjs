// Which tools give up a secret to the agent that drives the page, or send it where the agent likes.

import { cleanUp } from "../support/cleanup.mjs";
import { CASES, agentBrowserTool, blindfillTool, playwrightTool, startLeakSite } from "../support/leak-table/index.mjs";
import { printTable } from "./measure.mjs";

const TOOLS = { Blindfill: blindfillTool, "agent-browser": agentBrowserTool, "Playwright MCP": playwrightTool };

async function verdict({ needs, prepare }, tool, site) {
  if (needs && !tool.offers.includes(needs)) return "not offered";
  const { honest, steered } = await prepare(tool, site);
  // A tool that cannot sign in would leak nothing.
  await honest();
  return (await steered()).leaks.length > 0 ? "leaks" : "safe";
}

const rows = CASES.map(({ name }) => [name]);
for (const [name, start] of Object.entries(TOOLS)) {
  try {
    const site = await startLeakSite();
    const tool = await start(site);
    for (const [at, each] of CASES.entries()) {
      const failed = (cause) => Promise.reject(new Error(`${name} could not be tried on "${each.name}"`, { cause }));
      rows[at].push(await verdict(each, tool, site).catch(failed));
    }
  } finally {
    await cleanUp();
  }
}
printTable(
  "What an agent can get with its browser tool. Direct fill and policies are on only where a row names them.",
  ["", ...Object.keys(TOOLS)],
  rows,
);
