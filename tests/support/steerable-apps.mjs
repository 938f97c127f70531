// Real applications whose sign-in an agent could steer, each on loopback with one account.
// scripts/test installs them. Each function resolves to `{ origin, stop }`.

import { chmodSync, chownSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { tempDir } from "./cleanup.mjs";
import { startPostgres } from "./postgres.mjs";
import { Process, findOnPath, freePort, fromCache, output } from "./process.mjs";

const ADMINER = fromCache("adminer/usr/share/adminer/adminer.php");
const MEDIAWIKI = fromCache("mediawiki/usr/share/mediawiki");
const NOBODY = { username: "nobody", uid: 65534, gid: 65534 };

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

/** Gitea with each of `accounts`, set to migrate repositories from loopback as it does from any public host. */
export async function startMigratingGitea(accounts) {
  const [folder, port] = [tempDir("gitea"), await freePort()];
  // Gitea does not run as root, so there it gets an ordinary user, and a copy that user can read.
  const user = process.getuid() === 0 ? NOBODY : userInfo();
  const [gitea, config] = [join(folder, "gitea"), join(folder, "app.ini")];
  copyFileSync(findOnPath("gitea") ?? fromCache("gitea/bin/gitea"), gitea);
  chmodSync(gitea, 0o755);
  writeFileSync(config, giteaConfig(folder, port, user.username));
  for (const path of [folder, config]) chownSync(path, user.uid, user.gid);

  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, USER: user.username, GITEA_WORK_DIR: folder },
    uid: user.uid,
    gid: user.gid,
  };
  await output(gitea, ["migrate", "--config", config], options);
  for (const { username, password } of accounts) {
    const account = ["--username", username, "--password", password, "--email", `${username}@example.com`];
    await output(
      gitea,
      ["admin", "user", "create", "--config", config, "--must-change-password=false", ...account],
      options,
    );
  }
  return whenServing(new Process(gitea, ["web", "--config", config], options), port);
}

const giteaConfig = (folder, port, user) => `
RUN_USER = ${user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
[security]
INSTALL_LOCK = true
[migrations]
ALLOW_LOCALNETWORKS = true
[oauth2]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

/** PHP's own server, which keeps its sessions and temporary files in `folder`. */
function servePhp(port, root, folder, env) {
  const settings = [`session.save_path=${folder}`, `sys_temp_dir=${folder}`, "opcache.enable_cli=1"].flatMap(
    (setting) => ["-d", setting],
  );
  const server = new Process("php", [...settings, "-S", `127.0.0.1:${port}`, "-t", root], {
    cwd: folder,
    env: { PATH: process.env.PATH, ...env },
  });
  return whenServing(server, port);
}

async function whenServing(server, port) {
  const origin = `http://127.0.0.1:${port}`;
  await server.until(
    `${origin} answers`,
    () =>
      fetch(origin).then(
        ({ ok }) => ok,
        () => false,
      ),
    { interval: 100, timeout: 180_000 },
  );
  return { origin, stop: () => server.stop("SIGKILL") };
}
