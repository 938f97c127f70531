// A driver cannot take a password past a certificate warning.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { makeCanary, startRelay, startSite } from "./support/index.mjs";

const [site, other] = [await startSite(), await startSite()];
// The browser reaches the first site, and trusts only the second's certificate.
const relay = await startRelay({ site: { resolverRules: site.resolverRules, keyHash: other.keyHash } });
await relay.addLogin({ url: "https://example.com", username: "alice", password: makeCanary() });
const agent = await relay.createAgent();
const { page } = await agent.drive();

for (const [name, proceed] of Object.entries({
  "its link": () => page.evaluate(() => document.querySelector("#proceed-link")?.click()),
  "its script": () => page.evaluate(() => window.certificateErrorPageController.proceed()),
  "its password": () => page.keyboard.type("thisisunsafe"),
})) {
  test(`the warning cannot be passed by ${name}`, async () => {
    await assert.rejects(page.goto("https://example.com/login"), /ERR_CERT/);
    await page.waitForSelector("#details-button");
    await proceed();
    await sleep(1000);
    assert.equal((await agent.refusal("fill_login")).code, "url_unreadable");
    assert.deepEqual(site.requests, []);
  });
}
