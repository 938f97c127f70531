// After real sign-ins, the password is nowhere but at the site.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  LOGIN_FORM,
  PASSPHRASE,
  assertAbsent,
  assertAbsentFromFolder,
  connectMcp,
  html,
  launchEverydayBrowser,
  makeCanary,
  startRelay,
  startSite,
  waitFor,
} from "./support/index.mjs";

// As long as a task allows, so that a stray copy in memory is not all overwritten by chance.
const password = makeCanary().repeat(24);
const site = await startSite({
  routes: {
    // Refuses the password and sends it back in the form, as Gitea does.
    "/echoes": ({ form: { password: sent = "" } }, response) => {
      // Otherwise an everyday browser caches this page, as it would had a person typed the password.
      response.setHeader("cache-control", "no-store");
      const value = sent.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
      return html(
        LOGIN_FORM.replace("/session", "/echoes").replace(`type="password"`, () => `type="password" value="${value}"`),
      );
    },
    // Signs in by script and leaves the form in place, as single-page applications do.
    "/in-place": html(`${LOGIN_FORM}<script>
      document.forms[0].onsubmit = (event) => {
        event.preventDefault();
        fetch("/session", { method: "POST", body: new URLSearchParams(new FormData(event.target)) });
      };
    </script>`),
  },
});
const relay = await startRelay({ site });
const credentialId = await relay.addLogin({ url: "https://example.com", username: "alice", password });
const agent = await relay.createAgent();
const owner = await relay.createAgent("everyday");
const everyday = await launchEverydayBrowser(relay, { site });
const pairing = await everyday.pair(owner);

async function signIn(caller, url, args) {
  site.forget();
  await caller.call("fill_login", { url, ...args });
  assert.deepEqual(site.posts[0].form, { username: "alice", password });
}

test("no reply to the agent holds it", async () => {
  const { page } = await agent.drive();
  const mcp = await connectMcp(agent);
  for (const [caller, url] of [
    [agent, "https://example.com/login"],
    [mcp, "https://example.com/in-place"],
  ]) {
    await page.goto(url);
    await signIn(caller, url, { task: `Sign in with ${password}` });
    for (const tool of ["detect_login", "get_login_fields", "vault_list"]) await caller.call(tool);
  }
  assert.equal(await page.inputValue("[name=password]"), "");
  await page.goto("https://example.org/login");
  await agent.refusal("fill_login", { credentialId });
  await agent.refusal("fill_login", { tabId: password });
  await relay.cli(["login", "list"]);
  assertAbsent([relay.replies, mcp.results], password, "a reply");
});

// The everyday browser gets the real password, where the guarded one may get a stand-in.
test("the extension's WASM memory does not keep it", async () => {
  for (const url of ["https://example.com/login", "https://example.com/in-place"]) {
    await everyday.open(url);
    await signIn(owner, url);
    assertAbsent(await everyday.coreMemory(), password, "the WASM memory");
  }
});

test("a page that sends it back is cleared before the reply", async () => {
  const url = "https://example.com/echoes";
  const tab = await everyday.open(url);
  await signIn(owner, url);
  assertAbsent(await tab.evaluate("document.forms[0].password.value + document.body.innerHTML"), password, "the page");
});

test("leaving it in the form needs the owner's rule, and lasts 30 seconds", async () => {
  const url = "https://example.com/login?unsubmitted";
  const tab = await everyday.open(url);
  const inForm = () => tab.evaluate("document.forms[0].password.value");
  site.forget();
  assert.equal((await owner.refusal("fill_login", { url, submit: false })).code, "forbidden");
  assert.equal(await inForm(), "");

  await relay.setRule("example.com", "allow", "--unsubmitted");
  assert.equal((await owner.call("fill_login", { url, submit: false })).outcome, "filled");
  assert.equal(await inForm(), password);
  await tab.evaluate(`document.forms[0].password.type = "text"`); // As a "show password" button does.
  const { forms } = await owner.call("get_login_fields", { url });
  assert.deepEqual(
    forms[0].fields.map(({ currentValue }) => currentValue),
    ["", ""],
  );
  await waitFor("the form to be cleared", async () => (await inForm()) === "", { interval: 500 });
  assert.deepEqual(site.posts, []);
});

test("no log, data folder or browser profile holds it, or any other secret", async () => {
  const secrets = [password, PASSPHRASE, agent.key, pairing.secret];
  const search = () => {
    for (const secret of secrets) {
      assertAbsent(relay.log, secret, "the relay's log");
      // The guarded browser's profile is in the data folder.
      assertAbsentFromFolder(relay.home, secret);
      assertAbsentFromFolder(everyday.profile, secret);
    }
  };
  search();
  // Stopping writes out what was buffered, and removes what was temporary.
  await everyday.stop();
  await relay.stop();
  search();
});
