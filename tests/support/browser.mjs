// Chromium for tests: it reaches loopback and the test site's names, and nothing else.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectCdp } from "./cdp.mjs";
import { defer, tempDir } from "./cleanup.mjs";
import { Process, findOnPath } from "./process.mjs";

const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  "--no-proxy-server",
];

/** Writes a script that starts Chromium confined to `site`, and returns its path. `launcher` is a command to run it under. */
export function browserScript({ site, flags = [], launcher = [] } = {}) {
  const rules = [...(site?.resolverRules ?? []), "MAP * ~NOTFOUND", "EXCLUDE localhost", "EXCLUDE 127.0.0.1"];
  const command = [
    ...launcher,
    findChromium(),
    ...QUIET_FLAGS,
    `--host-resolver-rules=${rules.join(",")}`,
    ...(site ? [`--ignore-certificate-errors-spki-list=${site.keyHash}`] : []),
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ...flags,
  ];
  const script = join(tempDir("browser"), "chromium");
  writeFileSync(script, `#!/bin/sh\nexec ${command.map(shellQuote).join(" ")} "$@"\n`, { mode: 0o755 });
  return script;
}

/** Starts a Chromium that no relay controls. Resolves to `{ cdpUrl, cdp, profile, stop }`. */
export async function launchBrowser({ site, flags, launcher, profile = tempDir("profile") } = {}) {
  const args = ["--headless", "--remote-debugging-port=0", `--user-data-dir=${profile}`, "about:blank"];
  const browser = new Process(browserScript({ site, flags, launcher }), args);
  const cdpUrl = await browser.until("Chromium listens", () => browser.stderr.match(/(ws:\/\/\S+)\n/)?.[1]);
  const cdp = await connectCdp(cdpUrl);
  const stop = async () => {
    // The browser may drop the socket before it answers.
    await cdp.send("Browser.close").catch(() => browser.stop());
    await browser.exited;
  };
  defer(stop);
  return { cdpUrl, cdp, profile, stop };
}

/** Connects Playwright to `cdpUrl`. Resolves to `{ browser, context, page }`. */
export async function drive(cdpUrl) {
  // Playwright is slow to load, and many test files never need it.
  const { chromium } = await import("playwright-core");
  const browser = await chromium.connectOverCDP(cdpUrl, { timeout: 60_000 });
  defer(() => browser.close());
  const [context] = browser.contexts();
  return { browser, context, page: context.pages()[0] ?? (await context.newPage()) };
}

function findChromium() {
  const found = process.env.BLINDFILL_BROWSER ?? findOnPath("chromium", "chromium-browser");
  if (!found) throw new Error("The tests need Chromium on PATH, or in BLINDFILL_BROWSER");
  return found;
}

const shellQuote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
