// Relays that share one PostgreSQL database, and what stands in front of them.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { tempDir } from "./cleanup.mjs";
import { Process, findOnPath, freePort, fromRoot } from "./process.mjs";
import { Relay } from "./relay.mjs";
import { makeCertificate } from "./site.mjs";

export const PUBLIC_URL = "https://blindfill.example.com";

/** Starts two relays at the same moment, on a new database. Resolves to `{ relays, databaseUrl, sql }`. */
export async function startTeam(postgres, { upFlags = [], ...options } = {}) {
  const databaseUrl = await postgres.createDatabase();
  const relays = [0, 1].map(() => new Relay({ ...options, upFlags: ["--database-url", databaseUrl, ...upFlags] }));
  await Promise.all(relays.map((relay) => relay.start()));
  return { relays, databaseUrl, sql: (input) => postgres.sql(input, databaseUrl) };
}

/** The holder of `agent`'s key, calling another relay. */
export function through(relay, agent) {
  const cdpUrl = Object.assign(new URL(agent.cdpUrl), { port: relay.port }).href;
  return relay.agentWith(agent.name, { ...agent.created, cdpUrl });
}

/** The value of a metric, such as `browsers` or `calls_total{tool="fill_login",result="ok"}`. */
export async function metric(relay, name) {
  const lines = (await (await fetch(`${relay.url}/metrics`)).text()).split("\n");
  return Number(
    lines
      .find((line) => line.startsWith(`blindfill_${name} `))
      ?.split(" ")
      .at(-1) ?? 0,
  );
}

/**
 * Runs nginx with service/nginx.conf in front of two relays. Resolves to `request`, which goes through it,
 * and a `site` that leads a browser to it at `PUBLIC_URL` and to the given site otherwise.
 */
export async function startProxy(relays, site) {
  const [folder, port, { key, cert, keyHash }] = [tempDir("nginx"), await freePort(), await makeCertificate()];
  const { host } = new URL(PUBLIC_URL);
  const served = readFileSync(fromRoot("service/nginx.conf"), "utf8")
    .replace(":7419 ", `:${relays[0].port} `)
    .replace(":7420 ", `:${relays[1].port} `)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/blindfill", folder);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((name) => `${name}_temp_path ${folder};`)
    .join("\n");
  const whole = `daemon off; master_process off; pid ${folder}/pid; error_log stderr; events {} http { access_log off; ${paths} ${served} }`;
  for (const [name, contents] of Object.entries({ "key.pem": key, "certificate.pem": cert, "nginx.conf": whole })) {
    writeFileSync(join(folder, name), contents);
  }
  const nginx = new Process(findOnPath("nginx") ?? "/usr/sbin/nginx", [
    "-e",
    "stderr",
    "-c",
    join(folder, "nginx.conf"),
  ]);

  async function request(path, { key: bearer, body } = {}) {
    const headers = { host, ...(bearer && { authorization: `Bearer ${bearer}` }) };
    const trust = { ca: cert, checkServerIdentity: () => {} };
    const sent = https.request({ host: "127.0.0.1", port, path, headers, method: body ? "POST" : "GET", ...trust });
    const [response] = await once(sent.end(body && JSON.stringify(body)), "response");
    return { status: response.statusCode, body: JSON.parse(await text(response)) };
  }
  await nginx.until("nginx answers", () => request("/healthz").catch(() => false));
  const resolverRules = [`MAP ${host}:443 127.0.0.1:${port}`, ...site.resolverRules];
  return { request, site: { resolverRules, keyHash: `${keyHash},${site.keyHash}` } };
}
