// One key's flood, or one silent browser, is that key's problem alone.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { LOGIN_FORM, html, makeCanary, metric, startRelay, startSite, waitFor } from "./support/index.mjs";

const url = "https://example.com/login";
const password = makeCanary();
// A synchronous request that is never answered keeps the page, and so the extension, from saying anything.
const freeze = `<script>function freeze() { const request = new XMLHttpRequest(); request.open("GET", "/never", false); request.send(); }</script>`;
const site = await startSite({ routes: { "/silent": html(LOGIN_FORM + freeze), "/never": () => {} } });
const relay = await startRelay({ site, upFlags: ["--rate-limit", "40"] });
await relay.addLogin({ url, username: "alice", password });
const calm = await relay.createAgent("calm");
const { page } = await calm.drive();

async function assertCalmSignsIn() {
  await page.goto(url);
  site.forget();
  assert.equal((await calm.call("fill_login", { url })).outcome, "submitted");
  assert.equal(site.posts[0].form.password, password);
}

test("a key over its rate is told when to come back, while another is served", async () => {
  const flooder = await relay.createAgent("flooder");
  let refused;
  const flood = async () => {
    for (let sent = 0; sent < 2000 && !refused; sent++) {
      const reply = await flooder.post("/v1/tools/vault_list", {});
      if (reply.status !== 200) refused = reply;
    }
  };
  await Promise.all([flood(), flood(), flood(), assertCalmSignsIn()]);
  assert.deepEqual(
    [refused.status, refused.body.error.code, refused.headers["retry-after"]],
    [429, "rate_limited", "1"],
  );
  assert.ok((await metric(relay, "rate_limited_total")) > 0);
  await waitFor(
    "the key to be served again",
    async () => (await flooder.post("/v1/tools/vault_list", {})).status === 200,
  );
});

test("a key can have only so many calls under way", async () => {
  const waiter = await relay.createAgent("waiter");
  const { requestId } = await waiter.call("vault_request", { url: "https://example.org" });
  const waiting = Array.from({ length: 128 }, () => waiter.call("vault_status", { requestId }));
  await waitFor("them to be waiting", async () => (await metric(relay, "calls_under_way")) === 128);
  assert.match((await waiter.refusal("vault_list")).message, /128 calls under way/);
  await assertCalmSignsIn();
  await relay.cli(["approval", "deny", requestId]);
  assert.deepEqual(new Set((await Promise.all(waiting)).map(({ status }) => status)), new Set(["denied"]));
});

test("a sign-in goes through while another key's browser is silent", async () => {
  const stuck = await relay.createAgent("stuck");
  const { page: silent } = await stuck.drive();
  await silent.goto("https://example.com/silent");
  await silent.evaluate("setTimeout(freeze)");
  await site.received(({ path }) => path === "/never");
  let isAnswered = false;
  const reply = stuck.post("/v1/tools/fill_login", {}).finally(() => (isAnswered = true));
  await waitFor("its call to be waiting", async () => (await metric(relay, "calls_under_way")) === 1);
  await calm.call("vault_list");
  assert.equal(isAnswered, false);
  await assertCalmSignsIn();
  await relay.cli(["key", "revoke", "stuck"]);
  assert.ok((await reply).body.error);
});

test("a request that is held open across its key's revocation gets nothing", async () => {
  const reader = await relay.createAgent("reader", { scopes: ["vault:inject"] });
  const [{ credentialId }] = (await reader.call("vault_list")).logins;
  const { vaultToken } = (await reader.post("/v1/vault/tokens", { credentialId, url })).body;
  const bodies = {
    "vault/tokens/exchange": { vaultToken },
    "vault/tokens": { credentialId, url },
    "tools/vault_list": {},
  };
  const held = Object.entries(bodies).map(([path, body]) => {
    const request = http.request(`${relay.url}/v1/${path}`, {
      method: "POST",
      headers: { authorization: `Bearer ${reader.key}` },
    });
    request.flushHeaders();
    return () => once(request.end(JSON.stringify(body)), "response");
  });
  await relay.cli(["key", "revoke", "reader"]);
  for (const finish of held) assert.equal((await finish())[0].resume().statusCode, 401);
});

test("the metrics count calls, and name no key or site", async () => {
  assert.equal(await metric(relay, 'calls_total{tool="fill_login",result="ok"}'), 3);
  assert.doesNotMatch(await (await fetch(`${relay.url}/metrics`)).text(), /calm|key_|example/);
});
