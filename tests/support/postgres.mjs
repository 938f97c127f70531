// A real PostgreSQL server on loopback, in a throwaway folder.

import { dirname, join } from "node:path";
import { tempDir } from "./cleanup.mjs";
import { Process, freePort, fromRoot, output } from "./process.mjs";

export async function startPostgres() {
  const [folder, port] = [tempDir("postgres"), await freePort()];
  const urlOf = (database) => `postgres://blindfill@127.0.0.1:${port}/${database}`;
  const server = await output("bash", [
    "-c",
    `. "$0"; need_postgres; echo "$postgres_bin/postgres"`,
    fromRoot("scripts/lib/setup.sh"),
  ]);
  let running;
  let databases = 0;
  const postgres = {
    url: urlOf("postgres"),
    async start() {
      const started = (running = new Process(fromRoot("scripts/postgres"), [folder, String(port)], {
        stopSignal: "SIGQUIT",
      }));
      await started.until("PostgreSQL is ready", () => started.stderr.includes("ready to accept connections"));
    },
    /** As a crash would, unless `signal` is SIGINT. */
    stop: (signal) => running.stop(signal),
    /** Runs SQL as somebody without the passphrase could. Resolves to the rows, one a line. */
    sql: (input, url = postgres.url) =>
      output(join(dirname(server.trim()), "psql"), ["-XAtq", "-v", "ON_ERROR_STOP=1", url], { input }).then((rows) =>
        rows.trim(),
      ),
    /** Resolves to the address of a new, empty database. */
    async createDatabase() {
      const name = `vault_${++databases}`;
      await postgres.sql(`CREATE DATABASE ${name}`);
      return urlOf(name);
    },
  };
  await postgres.start();
  return postgres;
}
