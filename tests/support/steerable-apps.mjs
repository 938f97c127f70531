// Real applications whose sign-in an agent could steer, each on loopback with one account.
// scripts/test installs them. Each function resolves to `{ origin, stop }`.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { whenServing } from "./apps.mjs";
import { tempDir } from "./cleanup.mjs";
import { startPostgres } from "./postgres.mjs";
import { Process, freePort, fromCache, output } from "./process.mjs";

const ADMINER = fromCache("adminer/usr/share/adminer/adminer.php");
const MEDIAWIKI = fromCache("mediawiki/usr/share/mediawiki");

/** Adminer, and a PostgreSQL that checks the account's password. Also resolves to that `server`, which an empty box stands for. */
export async function startAdminer({ username, password }) {
  const postgres = await startPostgres();
  const rules = await postgres.sql("SHOW hba_file");
  writeFileSync(rules, `host all ${username} 127.0.0.1/32 scram-sha-256\n${readFileSync(rules, "utf8")}`);
  await postgres.sql(
    `CREATE ROLE ${username} LOGIN PASSWORD '${password.replaceAll("'", "''")}'; SELECT pg_reload_conf()`,
  );

  const [folder, server] = [tempDir("adminer"), new URL(postgres.url).host];
  writeFileSync(
    join(folder, "index.php"),
    `<?php
function adminer_object() {
  class WithDefaultServer extends Adminer {
    function credentials() { return [Adminer::credentials()[0] ?: "${server}", $_GET["username"], get_password()]; }
  }
  return new WithDefaultServer;
}
include getenv("ADMINER");`,
  );
  return { ...(await servePhp(await freePort(), folder, folder, { ADMINER })), server };
}

/** MediaWiki on SQLite. */
export async function startMediaWiki({ username, password }) {
  const [folder, port] = [tempDir("mediawiki"), await freePort()];
  const settings = join(folder, "LocalSettings.php");
  writeFileSync(join(folder, "password"), password);
  const flags = {
    dbtype: "sqlite",
    dbpath: folder,
    confpath: folder,
    server: `http://127.0.0.1:${port}`,
    scriptpath: "",
    skins: "Vector",
    passfile: join(folder, "password"),
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  await output("php", [join(MEDIAWIKI, "maintenance/install.php"), ...args, "Sample", username], {
    env: { PATH: process.env.PATH, MW_CONFIG_FILE: settings },
  });
  // Debian's settings put the cache under /var.
  writeFileSync(
    settings,
    `\n$wgCacheDirectory = "${folder}";\n$wgPingback = false;\n$wgJobRunRate = 0;\n$wgUsePathInfo = true;\n`,
    { flag: "a" },
  );
  return servePhp(port, MEDIAWIKI, folder, { MW_CONFIG_FILE: settings });
}

/** PHP's own server, which keeps its sessions and temporary files in `folder`. */
function servePhp(port, root, folder, env) {
  const settings = [`session.save_path=${folder}`, `sys_temp_dir=${folder}`, "opcache.enable_cli=1"].flatMap(
    (setting) => ["-d", setting],
  );
  const server = new Process("php", [...settings, "-S", `127.0.0.1:${port}`, "-t", root], {
    cwd: folder,
    env: { PATH: process.env.PATH, ...env },
  });
  return whenServing(server, `http://127.0.0.1:${port}`, "/");
}
