// Statistics and the report's layout.

import { cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";

/** The value of `--rounds`. */
export function roundsArgument(fallback) {
  const { values } = parseArgs({ options: { rounds: { type: "string", default: String(fallback) } } });
  const rounds = Number(values.rounds);
  if (!Number.isInteger(rounds) || rounds < 1 || rounds > 1000) {
    throw new Error("--rounds takes a whole number from 1 to 1000");
  }
  return rounds;
}

/** The nearest-rank percentile. */
export function percentile(samples, rank) {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.ceil((rank / 100) * sorted.length) - 1];
}

/** Median and p95 as two table cells. */
export const summary = (samples) => [50, 95].map((rank) => percentile(samples, rank).toFixed(1));

export function printTable(title, header, rows) {
  const rule = header.map((_, column) => (column === 0 ? "---" : "--:"));
  const lines = [header, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n${title}\n\n${lines.join("\n")}`);
}

export function printMachine() {
  const memory = Math.round(totalmem() / 2 ** 30);
  const load = loadavg()[0].toFixed(1);
  console.log(`${cpus().length} x ${cpus()[0].model}, ${memory} GiB, Node ${process.version}, load ${load}`);
}

/** Times by name, in the order of first use. */
export class Timings extends Map {
  async time(name, operation) {
    const start = performance.now();
    const result = await operation();
    this.add(name, performance.now() - start);
    return result;
  }

  add(name, milliseconds) {
    this.set(name, [...(this.get(name) ?? []), milliseconds]);
  }

  print(title, heading) {
    printTable(
      title,
      [heading, "Median", "p95"],
      [...this].map(([name, samples]) => [name, ...summary(samples)]),
    );
  }
}

/** `columns` maps a heading to its `Timings`. The first has every row. */
export function printMedians(title, heading, columns) {
  const all = Object.values(columns);
  const cell = (samples) => (samples ? percentile(samples, 50).toFixed(1) : "");
  const rows = [...all[0].keys()].map((name) => [name, ...all.map((timings) => cell(timings.get(name)))]);
  printTable(title, [heading, ...Object.keys(columns)], rows);
}
