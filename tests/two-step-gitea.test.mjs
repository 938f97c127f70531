// A real two-step sign-in: Gitea, with TOTP turned on by its user.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drive, launchBrowser, makeCanary, seedFlags, startGitea, startRelay, totp } from "./support/index.mjs";

const account = { username: "alice", password: makeCanary() };
const gitea = await startGitea(account);
const seed = await turnOnTotp();
const relay = await startRelay();
const agent = await relay.createAgent();
const { page } = await agent.drive();

async function turnOnTotp() {
  const browser = await launchBrowser();
  const { page: own } = await drive(browser.cdpUrl);
  await own.goto(gitea.loginUrl);
  await own.fill("#user_name", account.username);
  await own.fill("#password", account.password);
  await Promise.all([own.waitForURL(`${gitea.origin}/`), own.press("#password", "Enter")]);
  await own.goto(`${gitea.origin}/user/settings/security/two_factor/enroll`);
  const [shown] = (await own.innerText("body")).match(/\b[A-Z2-7]{32,}\b/);
  // The code before this one is still good, and leaves the current one unused.
  await own.fill("#passcode", totp(shown, Date.now() - 20_000));
  await Promise.all([own.waitForURL("**/security"), own.press("#passcode", "Enter")]);
  return shown;
}

async function signIn(usedSeed) {
  const credentialId = await relay.addLogin({ ...account, url: gitea.origin, flags: seedFlags(usedSeed) });
  await page.goto(gitea.loginUrl);
  return agent.call("fill_login", { credentialId });
}

test("a wrong seed is reported as rejected", async () => {
  const { outcome, filledFields } = await signIn("A".repeat(32));
  assert.deepEqual([outcome, filledFields], ["rejected", ["username", "password", "totp"]]);
});

test("one call gives the password and the code", async () => {
  assert.deepEqual(await signIn(seed), {
    outcome: "submitted",
    filledFields: ["username", "password", "totp"],
    failedFields: [],
  });
  assert.match(await page.title(), /Dashboard/);
});
