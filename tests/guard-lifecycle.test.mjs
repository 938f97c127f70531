// A guarded browser's start, crash and end.

import assert from "node:assert/strict";
import { createCipheriv, pbkdf2Sync } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertAbsentFromFolder,
  connectCdp,
  drive,
  html,
  launchBrowser,
  makeCanary,
  output,
  startRelay,
  startSite,
  tempDir,
  waitFor,
} from "./support/index.mjs";

const site = await startSite();
const relay = await startRelay({ site });
const agent = await relay.createAgent();

const profile = ({ home } = relay) => join(home, "profiles", readdirSync(join(home, "profiles"))[0]);
const browserPid = (of) =>
  Number(
    readlinkSync(join(profile(of), "SingletonLock"))
      .split("-")
      .at(-1),
  );

function isAlive(pid) {
  try {
    return !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

async function assertPaired() {
  const { browser, page } = await agent.drive();
  await page.goto("https://example.com/login");
  assert.equal((await agent.call("detect_login", { url: page.url() })).step, "credentials");
  return browser;
}

/** Saves a login in a closed profile's own password manager, under the fixed key of `--password-store=basic`. */
function saveInChromium(file, origin, password) {
  const cipher = createCipheriv("aes-128-cbc", pbkdf2Sync("peanuts", "saltysalt", 1, 16, "sha1"), " ".repeat(16));
  const stored = Buffer.concat([Buffer.from("v10"), cipher.update(password), cipher.final()]).toString("hex");
  const input = `INSERT INTO logins (origin_url, signon_realm, username_value, password_value, date_created, blacklisted_by_user, scheme)
    VALUES ('${origin}/login', '${origin}/', 'alice', x'${stored}', 0, 0, 0)`;
  const program =
    "import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None).executescript(sys.stdin.read())";
  return output("python3", ["-c", program, file], { input });
}

test("drivers that connect at once share one browser, which has none of the relay's settings", async () => {
  const drivers = await Promise.all([1, 2, 3].map(() => connectCdp(agent.cdpUrl)));
  const tabs = await Promise.all(drivers.map(async (driver) => (await driver.targets())[0].targetId));
  assert.equal(new Set(tabs).size, 1);
  for (const driver of drivers) driver.close();

  const recorded = join(tempDir("environment"), "environment");
  const script = join(tempDir("recorder"), "browser");
  writeFileSync(script, `#!/bin/sh\nenv > '${recorded}'\necho 'Missing X server' >&2\n`, { mode: 0o755 });
  const failing = await startRelay({ env: { BLINDFILL_BROWSER: script, PGPASSWORD: makeCanary() } });
  await assert.rejects(connectCdp((await failing.createAgent()).cdpUrl));
  assert.match(readFileSync(recorded, "utf8"), /^PATH=/m);
  assert.doesNotMatch(readFileSync(recorded, "utf8"), /^(BLINDFILL_|PG)/m);
  await waitFor("the cause to be logged", () => /did not start.*Missing X server.*--headless/.test(failing.log));
});

test("a crashed browser is started and paired again by the next connection", async () => {
  const disconnected = once(await assertPaired(), "disconnected");
  const first = browserPid();
  process.kill(first, "SIGKILL");
  await disconnected;
  await assertPaired();
  assert.notEqual(browserPid(), first);
});

test("the browser does not outlive a relay that is killed", async () => {
  await assertPaired();
  const pid = browserPid();
  assert.ok(isAlive(pid));
  await relay.stop("SIGKILL");
  await waitFor("the browser to exit", () => !isAlive(pid));
  await relay.start();
});

test("cookies survive a restart, and nothing typed or posted is left in the profile", async () => {
  const typed = makeCanary();
  site.routes["/note"] = html('<form method="post" action="/saved"><input name="note"><button>Save</button></form>');
  site.routes["/saved"] = (_, response) => {
    response.setHeader("set-cookie", "session=1; HttpOnly");
    return html("Saved");
  };
  const before = await agent.drive();
  await before.page.goto("https://example.com/note");
  await before.page.fill("input", typed);
  await before.page.click("button");
  await before.page.waitForURL("**/saved");
  await relay.restart();
  assertAbsentFromFolder(profile(), typed);

  const after = await agent.drive();
  await after.page.goto("https://example.com/login");
  assert.equal(site.requests.findLast((request) => request.path === "/login").headers.cookie, "session=1");
});

test("Chromium's own password manager fills nothing, even a login that it holds", async () => {
  const [origin, password] = ["https://saved.test", "kept-by-chromium"];
  const open = async (cdpUrl) => {
    const { page } = await drive(cdpUrl);
    await page.goto(`${origin}/login`);
    return page;
  };
  // Chromium keeps what it has filled from scripts until the page is clicked.
  const filled = (page) => page.mouse.click(1, 1).then(() => page.inputValue("[name=password]"));
  await open(agent.cdpUrl);
  await relay.stop();
  const [logins, plainProfile] = ["Default/Login Data", tempDir("profile")];
  await saveInChromium(join(profile(), logins), origin, password);
  cpSync(join(profile(), logins), join(plainProfile, logins));
  await relay.start();

  const guarded = await open(agent.cdpUrl);
  // A plain browser shows that the login can be filled, and gives the guarded one longer than that takes.
  const plain = await launchBrowser({ site, profile: plainProfile, flags: ["--password-store=basic"] });
  const unguarded = await open(plain.cdpUrl);
  await waitFor("the plain browser to fill it", async () => (await filled(unguarded)) === password);
  await plain.stop();
  assert.equal(await filled(guarded), "");
  assert.equal(await guarded.inputValue("[name=username]"), "");
});

test("revoking the key ends its browser and deletes its profile", async () => {
  await assertPaired();
  const [pid, folder] = [browserPid(), profile()];
  await relay.cli(["key", "revoke", agent.name]);
  await waitFor("both to be gone", () => !isAlive(pid) && !existsSync(folder));
});

test("the browser is scheduled as batch work wherever that is allowed", async () => {
  const policyOf = (stat) => stat.split(") ").at(-1).split(" ")[38];
  const trial = await output("sh", ["-c", "chrt --batch 0 cat /proc/self/stat || cat /proc/self/stat"]);
  const own = await startRelay({ site });
  await (await own.createAgent()).drive();
  assert.equal(policyOf(readFileSync(`/proc/${browserPid(own)}/stat`, "utf8")), policyOf(trial));
});
