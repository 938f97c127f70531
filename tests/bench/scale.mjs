// The gate's cost, and the console's lists, with 10,000 logins and a long audit log.
// --rounds is the number of audit records, in thousands.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, tempDir } from "../support/cleanup.mjs";
import { consolePost, totp } from "../support/owner.mjs";
import { startRelay } from "../support/relay.mjs";
import { Timings, printMachine, roundsArgument } from "./measure.mjs";

const LOGINS = 10_000;
/** A key may have 128 calls under way. */
const WRITERS = 100;
const SAMPLES = 100;
const records = roundsArgument(1000) * 1000;

printMachine();
try {
  const relay = await startRelay({ upFlags: ["--rate-limit", "1000000"] });
  const file = join(tempDir("logins"), "logins.csv");
  const rows = Array.from(
    { length: LOGINS },
    (_, at) => `Site ${at},https://site${at}.example,user${at},password-${at}`,
  );
  writeFileSync(file, ["name,url,username,password", ...rows].join("\n"));
  await relay.cli(["import", file]);
  const credentialId = await relay.addLogin({ url: "https://example.com", username: "alice", password: "a password" });
  const agent = await relay.createAgent("bench", { scopes: ["master"] });

  // Each repeat of a request is one record.
  let left = records;
  const write = async (_, writer) => {
    while (left-- > 0) {
      await agent.call("vault_request", { url: `https://asked${writer % 10}.example` });
      relay.replies.length = 0;
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, write));

  const timings = new Timings();
  const token = async () => (await agent.post("/v1/vault/tokens", { credentialId, url: "https://example.com" })).body;
  const exchange = ({ vaultToken }) => agent.post("/v1/vault/tokens/exchange", { vaultToken });
  const cookie = await signInToConsole(relay);
  const ask = (name, request) =>
    timings.time(name, () => consolePost(relay, "ask", { request }, { cookie }).then(requireOk));
  for (let sample = 0; sample < SAMPLES; sample++) {
    const issued = await timings.time("A call that passes no gate (issuing a token)", token);
    await timings.time("A call that passes the gate and writes two records (exchanging it)", () =>
      exchange(issued).then(requireOk),
    );
    await ask("Logins, first page", { type: "listLogins", query: "", offset: 0, limit: 50 });
    await ask("Logins, search", { type: "listLogins", query: `site${sample}7`, offset: 0, limit: 50 });
    await ask("Activity, first page", { type: "searchAudit", query: "", before: null, limit: 50 });
    await ask("Activity, a common word, halfway back", {
      type: "searchAudit",
      query: "asked3",
      before: records / 2,
      limit: 50,
    });
    await ask("Activity, a word in the oldest record only", {
      type: "searchAudit",
      query: "imported",
      before: null,
      limit: 50,
    });
    await ask("Requests and grants", { type: "overview", after: null });
  }
  await timings.time("`audit --verify`", () => relay.cli(["audit", "--verify"]));
  timings.print(`With ${LOGINS} logins and ${records} audit records. Milliseconds, ${SAMPLES} rounds.`, "Request");
} finally {
  await cleanUp();
}

async function signInToConsole(relay) {
  const invitation = new URL((await relay.cli(["console"])).enrolUrl).hash.slice(1);
  const { seed } = (await consolePost(relay, "enrol", { invitation, step: { type: "beginApp" } })).body;
  const { headers } = await consolePost(relay, "enrol", { invitation, step: { type: "finish", answer: totp(seed) } });
  return headers["set-cookie"][0].split(";")[0];
}

function requireOk({ status, body }) {
  if (status !== 200) throw new Error(JSON.stringify(body));
}
