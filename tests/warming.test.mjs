// A guarded browser looks at a sign-in page before it is asked to. The owner's browser never does.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { LOGIN_FORM, launchEverydayBrowser, makeCanary, startRelay, startSite, waitFor } from "./support/index.mjs";

const url = "https://example.com/login";
const password = makeCanary();
const site = await startSite();
const relay = await startRelay({ site });
await relay.addLogin({ url, username: "alice", password });
const guarded = await relay.createAgent("guarded");
const { page } = await guarded.drive();

/** Only a look from before a password was revealed tells that its box was a password field. */
async function wasLookedAt(tab, agent) {
  await sleep(1000);
  await tab.evaluate("document.forms[0].password.type = 'text'");
  const { forms } = await agent.call("get_login_fields", { url });
  return forms.some(({ fields }) => fields.some(({ role }) => role === "password"));
}

test("a guarded browser looks early, and a fill still goes by the page as it is now", async () => {
  // A first sign-in would load the page afresh.
  await page.goto(url);
  await guarded.call("fill_login", { url });
  await waitFor("an early look", () => page.goto(url).then(() => wasLookedAt(page, guarded)));
  await page.evaluate(
    (form) => (document.body.innerHTML = form),
    LOGIN_FORM.replace("<button", '<input type="hidden" name="next" value="/new"><button'),
  );
  assert.equal((await guarded.call("fill_login", { url })).outcome, "submitted");
  assert.deepEqual(site.posts.at(-1).form, { username: "alice", password, next: "/new" });
});

test("the owner's browser does not", async () => {
  const agent = await relay.createAgent("everyday");
  const browser = await launchEverydayBrowser(relay, { site });
  await browser.pair(agent);
  assert.equal(await wasLookedAt(await browser.open(url), agent), false);
});
