// What 10,000 logins cost: to bring in, to keep, and in each fill.

import { join } from "node:path";
import { cleanUp, tempDir } from "../support/cleanup.mjs";
import { manyLogins } from "../support/exports.mjs";
import { startRelay } from "../support/relay.mjs";
import { startSite } from "../support/site.mjs";
import { Timings, percentile, printMachine, printTable, roundsArgument, summary } from "./measure.mjs";

const LARGE = 10_000;
const SMALL = 10;
const url = "https://example.com/login";
const rounds = roundsArgument(100);

printMachine();
try {
  await timeCommands(Math.ceil(rounds / 20));
  await timeFills();
} finally {
  await cleanUp();
}

async function timeCommands(count) {
  const timings = new Timings();
  const file = manyLogins(LARGE, "site");
  for (let round = 0; round < count; round++) {
    const relay = await startRelay();
    const folder = tempDir("output");
    const command = (name, ...args) => timings.time(name, () => relay.cli(args));
    await command("`rule list`, which is all key derivation", "rule", "list");
    const { logins } = await command("`import` of a CSV file", "import", file);
    if (logins !== LARGE) throw new Error(`Only ${logins} logins were imported`);
    await command("The same `import` again", "import", file);
    await command("`export`", "export", join(folder, "export"));
    await command("`backup`", "backup", join(folder, "backup"));
    await command("`rotate`", "rotate");
    await command("`lock`", "lock");
    await command("`unlock`", "unlock");
    await relay.stop();
  }
  timings.print(`Commands on ${LARGE} logins, with their key derivations. Milliseconds, ${count} rounds.`, "Command");
}

async function timeFills() {
  const site = await startSite();
  const vaults = [];
  for (const size of [SMALL, LARGE]) {
    const relay = await startRelay({ site });
    await relay.cli(["import", manyLogins(size - 1, "site")]);
    await relay.addLogin({ url, username: "alice", password: "a password for the benchmark" });
    const agent = await relay.createAgent();
    vaults.push({ agent, page: (await agent.drive()).page, timings: new Timings() });
  }
  const calls = {
    "`fill_login`": { url },
    "`fill_login` with a `task`": { url, task: "Download last month's invoice" },
  };
  for (let round = 0; round < rounds; round++) {
    // In turn, and each first in turn, so that the machine's drift falls on both.
    for (const { agent, page, timings } of round % 2 ? vaults : vaults.toReversed()) {
      for (const [name, args] of Object.entries(calls)) {
        await page.goto(url);
        const { outcome } = await timings.time(name, () => agent.call("fill_login", args));
        if (outcome !== "submitted") throw new Error(`The outcome was ${outcome}`);
      }
    }
  }
  const rows = Object.keys(calls).map((name) => {
    const [small, large] = vaults.map(({ timings }) => timings.get(name));
    return [name, ...summary(small), ...summary(large), (percentile(large, 50) / percentile(small, 50)).toFixed(2)];
  });
  const header = ["Call", `${SMALL} logins: median`, "p95", `${LARGE} logins: median`, "p95", "Ratio"];
  printTable(`A sign-in, to the reply. Milliseconds, ${rounds} rounds.`, header, rows);
}
