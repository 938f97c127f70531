// How long each command takes, with a small vault and with a large one.

import { once } from "node:events";
import { join } from "node:path";
import { cleanUp, tempDir } from "../support/cleanup.mjs";
import { manyLogins } from "../support/exports.mjs";
import { connectMcp } from "../support/mcp.mjs";
import { CARD } from "../support/pay-rig.mjs";
import { Process } from "../support/process.mjs";
import { BINARY, Relay } from "../support/relay.mjs";
import { startSite } from "../support/site.mjs";
import { Timings, printMachine, printMedians, roundsArgument } from "./measure.mjs";
import { PROFILE } from "./pages.mjs";

const SIZES = [10, 10_000];
const ORIGIN = "https://example.com";
const rounds = roundsArgument(3);

printMachine();
try {
  const site = await startSite({ routes: { "/hook": "" } });
  const columns = {};
  for (const size of SIZES) {
    const timings = (columns[`${size} logins`] = new Timings());
    const logins = manyLogins(size, "site");
    for (let round = 0; round < rounds; round++) await timeVault(new Relay({ site }), site, logins, timings);
  }
  printMedians(`From start to exit. Median milliseconds, ${rounds} rounds.`, "Command", columns);
} finally {
  await cleanUp();
}

/** One vault's life, from its making to its restoring. */
async function timeVault(relay, site, logins, timings) {
  const folder = tempDir("output");
  const command = (name, args = [], input = "") =>
    timings.time(`\`${name}\``, () => relay.cli([...name.split(" "), ...args], { input }));

  await timings.time("`up`, making the vault, until it is ready", () => relay.start());
  await command("import", [logins]);
  await relay.stop();
  await timings.time("`up`, until it is ready", () => relay.start());

  await command(
    "login add",
    ["--name", "timed", "--url", ORIGIN, "--username", "alice", "--password-stdin"],
    "a password",
  );
  await command("login list");
  await command("login edit", ["timed", "--username", "bob"]);
  await command("login reveal", ["timed"]);
  await timeAccess(relay, command, timings);
  await command("login remove", ["timed"]);
  await timeWallet(command);

  await command("workspace create", ["timed"]);
  await command("workspace list");
  await command("workspace remove", ["timed", "--yes"]);
  await command("console");
  await command("webhook set", ["--stdin"], `${site.origin}/hook`);
  await command("webhook off");
  await command("extension", [join(folder, "extension")]);
  await command("audit");
  await command("audit --verify");
  await command("export", [join(folder, "export")]);
  await command("backup", [join(folder, "backup")]);
  await command("rotate");
  await command("passphrase", ["--new-passphrase-file", relay.env.BLINDFILL_PASSPHRASE_FILE]);
  await command("lock");
  await command("unlock");
  await command("repair");
  // It looks for MCP clients in the home folder, and a finding of any kind takes as long.
  const elsewhere = { cwd: folder, env: { HOME: folder, XDG_CONFIG_HOME: folder } };
  await timings.time("`doctor`", () => relay.tryCli(["doctor"], elsewhere));
  await timings.time("`completions`", () => relay.tryCli(["completions", "bash"]));
  await relay.stop();
  await command("restore", [join(folder, "backup"), "--replace"]);
  await command("demo");
}

async function timeAccess(relay, command, timings) {
  const agent = relay.agentWith("timed", await command("key create", ["timed"]));
  await command("key list");
  await timings.time("`mcp`, until it has listed its tools", async () => (await connectMcp(agent)).client.listTools());

  await command("rule set", ["example.org", "never"]);
  await command("rule default", ["ask"]);
  await command("rule list");

  const watch = new Process(BINARY, ["approval", "watch"], { env: relay.env });
  await timings.time("`approval watch`, until it watches", () => once(watch.child.stderr, "data"));
  await watch.stop();
  await (await agent.drive()).page.goto(`${ORIGIN}/login`);
  const ask = async () => (await agent.refusal("fill_login")).requestId;
  const request = await ask();
  await command("approval list");
  const grant = await command("approval approve", [request, "--scope", "1h"]);
  await command("approval revoke", [grant.id]);
  await command("approval deny", [await ask()]);

  await command("browser pair", ["timed", "--key", "timed"]);
  await command("browser list");
  await command("browser unpair", ["timed"]);
  await command("key revoke", ["timed"]);
}

async function timeWallet(command) {
  const { id } = await command("card add", ["--stdin"], JSON.stringify(CARD));
  await command("card list");
  await command("card allow", [
    id,
    "--merchant",
    "example.com",
    "--per-payment",
    "5",
    "--per-day",
    "9",
    "--currency",
    "EUR",
  ]);
  await command("card confirm", [id]);
  await command("card remove", [id]);

  await command("address add", ["--name", "Home", "--stdin"], JSON.stringify(PROFILE));
  await command("address list");
  await command("address edit", ["Home", "--stdin"], JSON.stringify({ ...PROFILE, city: "Yakima" }));
  for (const action of ["show", "verify", "remove"]) await command(`address ${action}`, ["Home"]);

  await command("processor add", ["Example", "--frame", "pay.example.org"]);
  await command("processor list");
  await command("processor remove", ["Example"]);
}
