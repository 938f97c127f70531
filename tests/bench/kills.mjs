// Kills the relay during writes, many times over. It fails if a write is lost or the vault does not open.

import { cleanUp } from "../support/cleanup.mjs";
import { killRepeatedly } from "../support/kills.mjs";
import { printMachine, printTable, roundsArgument } from "./measure.mjs";

const kills = roundsArgument(200);
printMachine();
try {
  const rows = Object.entries(await killRepeatedly(kills)).map(([name, ends]) => [
    `\`${name}\``,
    ...Object.values(ends),
  ]);
  const header = ["Killed during", "Acknowledged, and kept", "Cut off, and wholly done", "Cut off, and wholly undone"];
  printTable(`${kills} kills with SIGKILL. The vault opened and verified after each.`, header, rows);
} finally {
  await cleanUp();
}
