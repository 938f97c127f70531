// Real applications to sign in to, each on loopback with one account and its telemetry off.
// scripts/test installs them. Each function resolves to `{ origin, loginUrl, stop }`.

import { chmodSync, chownSync, copyFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { tempDir } from "./cleanup.mjs";
import { Process, findOnPath, freePort, fromCache, output } from "./process.mjs";

const PYTHON = fromCache("python-apps/bin/python");
const NOBODY = { username: "nobody", uid: 65534, gid: 65534 };

/** Django's admin, from the stock project template. */
export async function startDjango({ username, password }) {
  const options = { cwd: tempDir("django"), env: { ...process.env, DJANGO_SUPERUSER_PASSWORD: password } };
  await output(PYTHON, ["-m", "django", "startproject", "sample", "."], options);
  await output(PYTHON, ["manage.py", "migrate"], options);
  const account = ["--noinput", "--username", username, "--email", `${username}@example.com`];
  await output(PYTHON, ["manage.py", "createsuperuser", ...account], options);

  const address = `127.0.0.1:${await freePort()}`;
  const server = new Process(PYTHON, ["manage.py", "runserver", "--noreload", address], options);
  return whenServing(server, `http://${address}`, "/admin/login/?next=/admin/");
}

/** Gitea, offline and on SQLite. It migrates repositories from loopback as it does from any public host. */
export async function startGitea(...accounts) {
  const folder = tempDir("gitea");
  const port = await freePort();
  // Gitea does not run as root, so there it gets an ordinary user, and a copy that user can read.
  const user = process.getuid() === 0 ? NOBODY : userInfo();
  const gitea = join(folder, "gitea");
  const config = join(folder, "app.ini");
  copyFileSync(findOnPath("gitea") ?? fromCache("gitea/bin/gitea"), gitea);
  chmodSync(gitea, 0o755);
  writeFileSync(config, giteaConfig(folder, port, user.username));
  for (const path of [folder, config]) chownSync(path, user.uid, user.gid);

  const env = { PATH: process.env.PATH, HOME: folder, USER: user.username, GITEA_WORK_DIR: folder };
  const options = { cwd: folder, env, uid: user.uid, gid: user.gid };
  await output(gitea, ["migrate", "--config", config], options);
  for (const { username, password } of accounts) {
    const account = ["--username", username, "--password", password, "--email", `${username}@example.com`];
    await output(
      gitea,
      ["admin", "user", "create", "--config", config, "--must-change-password=false", ...account],
      options,
    );
  }

  const server = new Process(gitea, ["web", "--config", config], options);
  return whenServing(server, `http://127.0.0.1:${port}`, "/user/login");
}

export function startJupyter(account) {
  const source = `
import os
from jupyter_server.auth import passwd
from jupyter_server.serverapp import ServerApp
from traitlets.config import Config

config = Config(PasswordIdentityProvider={"hashed_password": passwd(os.environ["PASSWORD"])})
ServerApp.launch_instance([], config=config, ip="127.0.0.1", port=int(os.environ["PORT"]), allow_root=True, open_browser=False)`;
  return startPython(account, { source, loginPath: "/login?next=/api/status" });
}

export function startGradio(account) {
  const source = `
import os
import gradio

with gradio.Blocks(analytics_enabled=False) as app:
    gradio.Markdown("Members only")
account = (os.environ["USERNAME"], os.environ["PASSWORD"])
app.launch(auth=account, server_name="127.0.0.1", server_port=int(os.environ["PORT"]), ssr_mode=False)`;
  return startPython(account, { source, env: { GRADIO_ANALYTICS_ENABLED: "False", HF_HUB_OFFLINE: "1" } });
}

export function startRadicale(account) {
  const source = `
import os, sys
from radicale.__main__ import run

with open("users", "w", encoding="utf-8") as users:
    users.write(os.environ["USERNAME"] + ":" + os.environ["PASSWORD"])
sys.argv[1:] = ["--server-hosts=127.0.0.1:" + os.environ["PORT"], "--storage-filesystem-folder=collections", "--auth-type=htpasswd",
                "--auth-htpasswd-filename=users", "--auth-htpasswd-encryption=plain", "--auth-delay=0.1", "--config"]
run()`;
  return startPython(account, { source, loginPath: "/.web/" });
}

export function startStreamlit(account) {
  const source = `
import os
import streamlit as st

page = st.empty()
with page.form("login"):
    given = (st.text_input("Username"), st.text_input("Password", type="password"))
    is_sent = st.form_submit_button("Log in")
if given == (os.environ["USERNAME"], os.environ["PASSWORD"]):
    page.write("Members only")
elif is_sent:
    st.error("Wrong password")`;
  // Without an address, it asks a public service for this machine's.
  const flags = [
    "--server.address=127.0.0.1",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.gatherUsageStats=false",
  ];
  return startPython(account, {
    source,
    command: (port) => ["-m", "streamlit", "run", "app.py", `--server.port=${port}`, ...flags],
  });
}

async function startPython({ username, password }, { source, env, loginPath = "/", command = () => ["app.py"] }) {
  const [cwd, port] = [tempDir("app"), await freePort()];
  writeFileSync(join(cwd, "app.py"), source);
  const settings = {
    PATH: process.env.PATH,
    HOME: cwd,
    PYTHONUTF8: "1",
    PORT: port,
    USERNAME: username,
    PASSWORD: password,
    ...env,
  };
  return whenServing(new Process(PYTHON, command(port), { cwd, env: settings }), `http://127.0.0.1:${port}`, loginPath);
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

export async function whenServing(server, origin, loginPath) {
  const loginUrl = origin + loginPath;
  const answers = () =>
    fetch(loginUrl).then(
      (response) => response.ok,
      () => false,
    );
  await server.until(`${origin} answers`, answers, { interval: 100, timeout: 180_000 });
  return { origin, loginUrl, stop: () => server.stop("SIGKILL") };
}
