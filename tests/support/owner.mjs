// The owner in a browser of their own, with a virtual passkey and an authenticator app.

import { createHmac } from "node:crypto";
import { join } from "node:path";
import { drive, launchBrowser } from "./browser.mjs";
import { output } from "./process.mjs";

/** The code of a base32 seed at a time. */
export function totp(seed, at = Date.now(), { digits = 6, period = 30, algorithm = "sha1" } = {}) {
  const bits = [...seed].map((digit) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(digit).toString(2).padStart(5, "0"));
  const key = Buffer.from(
    bits
      .join("")
      .match(/.{8}/g)
      .map((byte) => parseInt(byte, 2)),
  );
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(at / 1000 / period)));
  const mac = createHmac(algorithm, key).update(step).digest();
  return String((mac.readUInt32BE(mac.at(-1) & 15) & 0x7fffffff) % 10 ** digits).padStart(digits, "0");
}

/** Calls the console's API as its own page would. Resolves to `{ status, headers, body }`. */
export function consolePost(relay, path, body, headers = {}) {
  return relay.post(`/console/${path}`, body, { headers: { origin: relay.consoleOrigin, ...headers } });
}

/** Enrols an authenticator app. `relay` must have a clock, which `nextCode` moves on by one step. */
export async function enrolApp(relay) {
  const invitation = new URL((await relay.cli(["console"])).enrolUrl).hash.slice(1);
  const step = (next) => consolePost(relay, "enrol", { invitation, step: next });
  const { seed } = (await step({ type: "beginApp" })).body;
  const { headers } = await step({ type: "finish", answer: totp(seed, relay.now()) });
  const nextCode = () => {
    relay.advance(30_000);
    return totp(seed, relay.now());
  };
  return { seed, nextCode, invitation, cookie: headers["set-cookie"][0].split(";")[0] };
}

/** Resolves to a page that holds a virtual authenticator, and the `problems` that it has logged. */
export async function openOwnerPage(cdpUrl) {
  const { context, page } = await drive(cdpUrl ?? (await launchBrowser()).cdpUrl);
  const session = await context.newCDPSession(page);
  await session.send("WebAuthn.enable");
  const options = {
    protocol: "ctap2",
    transport: "internal",
    hasResidentKey: true,
    hasUserVerification: true,
    isUserVerified: true,
  };
  const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", { options });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content.Security|Trusted/i.test(message.text()) && problems.push(message.text()));
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  return {
    page,
    problems,
    button,
    setVerified: (isUserVerified) => session.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified }),
    async enrolPasskey(relay) {
      await page.goto((await relay.cli(["console"])).enrolUrl);
      await button("Create a passkey").click();
      await page.getByRole("navigation").waitFor();
    },
    /** Answers the dialog that asks for proof. */
    async confirm() {
      await button("Use my passkey").click();
      await button("Use my passkey").waitFor({ state: "detached" });
    },
  };
}

/** Runs SQL on the vault's file, as somebody without the passphrase could. */
export function tamper(relay, sql) {
  const program =
    "import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None).executescript(sys.stdin.read())";
  return output("python3", ["-c", program, join(relay.home, "vault.db")], { input: sql });
}
