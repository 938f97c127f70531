// Memory and fills a second with many connected browsers. The clients are relay/examples/load.
//   --browsers N   each with a key of its own
//   --rate N       the fills a second that are offered when latency is measured
//   --seconds N    for each measurement
//   --soak N       seconds at that rate, while memory is sampled
//   --postgres     two relays on one PostgreSQL database, in place of one on SQLite

import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { cleanUp, tempDir } from "../support/cleanup.mjs";
import { startPostgres } from "../support/postgres.mjs";
import { Process, fromRoot } from "../support/process.mjs";
import { PASSPHRASE, startRelay } from "../support/relay.mjs";
import { printMachine, printTable } from "./measure.mjs";

const CLIENTS = process.env.BLINDFILL_LOAD_BIN ?? fromRoot("target/release/examples/load");
const MAX_LOGINS = 1000;
// The default, the least and the most.
const NUMBERS = { browsers: [10_000, 10, 20_000], rate: [2000, 1, 50_000], seconds: [10, 1, 120], soak: [20, 0, 3600] };

const { postgres, ...numbers } = readFlags();
printMachine();
try {
  const relays = await startRelays();
  await sleep(2000);
  const idle = relays.map(
    ({ pid }) => (readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1] * 1024) / 1e6,
  );
  const logins = await importLogins(relays[0]);
  const results = await runClients(relays, logins);
  const { audit } = await relays[0].cli(["audit", "--verify"], { timeout: 600_000 });
  // A decision and an outcome for each.
  if (!(audit.records >= 2 * results.filled))
    throw new Error(`${results.filled} fills left ${audit.records} audit records`);
  printMemory(idle, results);
  printFills(logins.length, results);
  printFairness(results);
  if (numbers.soak > 0) printSoak(results);
  console.log(
    `\nAll ${results.filled} fills had the right password, and the audit log's ${audit.records} records verify.`,
  );
} finally {
  await cleanUp();
}

function readFlags() {
  const options = Object.fromEntries(Object.keys(NUMBERS).map((name) => [name, { type: "string" }]));
  const { values } = parseArgs({ options: { ...options, postgres: { type: "boolean" } } });
  for (const [name, [fallback, least, most]] of Object.entries(NUMBERS)) {
    const number = Number(values[name] ?? fallback);
    if (!Number.isInteger(number) || number < least || number > most) {
      throw new Error(`--${name} takes a whole number from ${least} to ${most}`);
    }
    values[name] = number;
  }
  return values;
}

async function startRelays() {
  if (!postgres) return [await startRelay()];
  const upFlags = ["--database-url", (await startPostgres()).url];
  return [await startRelay({ upFlags }), await startRelay({ upFlags })];
}

async function importLogins(relay) {
  const length = Math.min(numbers.browsers, MAX_LOGINS);
  const logins = Array.from({ length }, (_, at) => ({
    url: `https://site${at}.example/login`,
    password: randomUUID(),
  }));
  const rows = logins.map(({ url, password }, at) => `Site ${at},${url},user${at},${password}`);
  const file = join(tempDir("logins"), "logins.csv");
  writeFileSync(file, ["name,url,username,password", ...rows].join("\n"));
  await relay.cli(["import", file]);
  return logins;
}

async function runClients(relays, logins) {
  const addresses = relays.map(({ port }) => `127.0.0.1:${port}`);
  const plan = { ...numbers, relays: addresses, pids: relays.map(({ pid }) => pid), passphrase: PASSPHRASE, logins };
  const clients = new Process(CLIENTS, [], { input: JSON.stringify(plan) });
  clients.child.stderr.pipe(process.stderr);
  if ((await clients.exited) === 0) return JSON.parse(clients.stdout);
  throw new Error(
    `The clients failed.\n${clients.stderr.slice(-500)}\n${relays.map(({ log }) => log.slice(-2000)).join("\n")}`,
  );
}

function printMemory(idle, { memory, steady, enrolling, connecting }) {
  const rows = [
    ["Idle", idle],
    [`${numbers.browsers} keys and pairings (made in ${enrolling.toFixed(1)} s)`, memory.unconnected],
    [`Their browsers connected (in ${connecting.toFixed(1)} s)`, memory.connected],
    ["After the fills below", steady.megabytes],
  ];
  const title = `${postgres ? "Two relays on PostgreSQL" : "One relay on SQLite"}. Resident memory.`;
  printTable(
    title,
    ["", "MB"],
    rows.map(([name, megabytes]) => [name, ofEach(megabytes)]),
  );
}

function printFills(logins, { highest, steady }) {
  const cpu = (run) => [run.relayCpu, run.clientCpu].map((seconds) => ((seconds * 1e6) / run.fills).toFixed(0));
  const rows = [
    ["As many as it takes", ...cells(highest), ...cpu(highest)],
    [`${numbers.rate} a second`, ...cells(steady), ...cpu(steady)],
  ];
  const title = `Gated, audited fills over ${logins} logins, ${numbers.seconds} s each. Milliseconds, and microseconds of CPU per fill.`;
  printTable(title, [...header("Offered"), "Relay CPU", "Clients' CPU"], rows);
}

function printFairness({ undisturbed, flooded, flood, keptWaiting, silent }) {
  printTable("The other keys' fills, at a quarter of that rate. Milliseconds.", header("While"), [
    ["Nothing else happens", ...cells(undisturbed)],
    [`${silent} silent browsers keep a call waiting`, ...cells(keptWaiting)],
    ["One key floods", ...cells(flooded)],
    ["(that key's own calls)", ...cells(flood)],
  ]);
}

function printSoak({ soak }) {
  const rows = soak.map((run, at) => [
    `${((at + 1) * numbers.soak) / soak.length} s`,
    ...cells(run),
    ofEach(run.megabytes),
  ]);
  printTable(`A soak at ${numbers.rate} fills a second. Milliseconds.`, [...header("Until"), "MB"], rows);
}

function header(first) {
  return [first, "Fills a second", "Median", "p99", "Slowest", "Failed"];
}

function cells({ fills, seconds, p50, p99, slowest, failures }) {
  const failed = Object.entries(failures).map(([cause, count]) => `${count} ${cause}`);
  return [
    (fills / seconds).toFixed(0),
    ...[p50, p99, slowest].map((ms) => ms?.toFixed(1) ?? ""),
    failed.join(", ") || 0,
  ];
}

function ofEach(megabytes) {
  return megabytes.map((each) => each.toFixed(1)).join(" and ");
}
