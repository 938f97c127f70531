// A relay whose wall clock the test can move, through libfaketime. Its browsers keep the real time.

import { readdirSync, renameSync, writeFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./cleanup.mjs";
import { Relay } from "./relay.mjs";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** Starts a relay that also has `now()` and `advance(milliseconds)`. */
export async function startRelayWithClock(options) {
  const folder = tempDir("clock");
  const [file, script] = [join(folder, "offset"), join(folder, "browser")];
  const env = {
    LD_PRELOAD: findLibrary(),
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
  };
  const relay = new Relay({ ...options, upEnv: { ...env, BLINDFILL_BROWSER: script } });
  writeFileSync(script, `#!/bin/sh\nunset LD_PRELOAD\nexec '${relay.env.BLINDFILL_BROWSER}' "$@"\n`, { mode: 0o755 });

  let offset = 0;
  relay.now = () => Date.now() + offset;
  relay.advance = (milliseconds) => {
    offset += milliseconds;
    writeFileSync(`${file}.new`, `+${offset / 1000}`);
    renameSync(`${file}.new`, file);
  };
  relay.advance(0);
  await relay.start();
  return relay;
}

function findLibrary() {
  const folders = ["", ...readdirSync("/usr/lib")].map((name) => join("/usr/lib", name, "faketime/libfaketimeMT.so.1"));
  const found = folders.find(existsSync);
  if (!found) throw new Error("The tests need libfaketime");
  return found;
}
