// An everyday browser reaches two relays through nginx, while relays and the database come and go.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  PUBLIC_URL,
  html,
  launchEverydayBrowser,
  makeCanary,
  metric,
  startPostgres,
  startProxy,
  startSite,
  startTeam,
  through,
  waitFor,
} from "./support/index.mjs";

const url = "https://example.com/login";
const password = makeCanary();
let answerSignIn = Promise.resolve();
const site = await startSite({ routes: { "/session": () => answerSignIn.then(() => html("<h1>Welcome back</h1>")) } });
const postgres = await startPostgres();
const { relays } = await startTeam(postgres, { upFlags: ["--public-url", PUBLIC_URL] });
const proxy = await startProxy(relays, site);
await relays[0].addLogin({ url, username: "alice", password });
const agent = await relays[0].createAgent();
relays[0].consoleOrigin = PUBLIC_URL;
const browser = await launchEverydayBrowser(relays[0], { site: proxy.site });
await browser.pair(agent);

/** Resolves to the relay that has the browser's socket, and the other one. */
async function roles() {
  const holds = await waitFor("the browser to connect", async () => {
    const counts = await Promise.all(relays.map((relay) => metric(relay, "browsers")));
    return counts.includes(1) && counts;
  });
  return holds[0] ? relays : relays.toReversed();
}

async function openLogin(t) {
  const tab = await browser.open(url);
  t.after(() => tab.close());
  site.forget();
  return tab;
}

/** Starts a sign-in, and resolves once the site has the password. The site answers on `finish`. */
async function beginSignIn(t, caller) {
  const tab = await openLogin(t);
  let finish;
  answerSignIn = new Promise((resolve) => (finish = resolve));
  t.after(() => finish());
  const reply = caller.post("/v1/tools/fill_login", { url });
  await site.received(({ method }) => method === "POST");
  return { reply, finish, tab };
}

test("agents are given the public address, and are served there over TLS, but metrics are not", async (t) => {
  assert.ok(agent.cdpUrl.startsWith("wss://blindfill.example.com/cdp/"));
  assert.equal(agent.created.configuration.mcpServers.blindfill.env.BLINDFILL_URL, PUBLIC_URL);
  await openLogin(t);
  assert.equal(
    (await proxy.request("/v1/tools/fill_login", { key: agent.key, body: { url } })).body.outcome,
    "submitted",
  );
  assert.equal(site.posts[0].form.password, password);
  assert.equal((await proxy.request("/metrics")).body.error.code, "forbidden");
});

test("when the browser's relay is killed mid-fill, the caller is told, nothing is sent twice, and the browser moves", async (t) => {
  const [holder, other] = await roles();
  const { reply, finish, tab } = await beginSignIn(t, through(other, agent));
  await holder.stop("SIGKILL");
  const killed = performance.now();
  const { error } = (await reply).body;
  assert.equal(error.code, "no_browser");
  assert.match(error.message, /relay that holds this browser was lost.*may have been sent/);
  await waitFor("the browser to move", async () => (await metric(other, "browsers")) === 1);
  t.diagnostic(`The browser was back after ${Math.round(performance.now() - killed)} ms`);
  finish();
  await waitFor("the page", () => tab.evaluate(`document.body.innerText === "Welcome back"`).catch(() => false));
  assert.equal(site.posts.length, 1);

  await holder.start();
  await openLogin(t);
  assert.equal((await through(holder, agent).call("fill_login", { url })).outcome, "submitted");
});

test("a relay that is told to stop finishes the fill under way, and refuses new calls", async (t) => {
  const [holder, other] = await roles();
  const { reply, finish } = await beginSignIn(t, through(other, agent));
  const stopped = holder.stop();
  await waitFor("it to say so", async () => (await fetch(`${holder.url}/readyz`)).status === 503);
  assert.match((await through(holder, agent).refusal("vault_list")).message, /stopping/);
  finish();
  assert.equal((await reply).body.outcome, "submitted");
  assert.equal(await stopped, 0);
  await holder.start();
});

test("while PostgreSQL is down every call fails closed, and afterwards they work again", async (t) => {
  await roles();
  await openLogin(t);
  await postgres.stop();
  await Promise.all(
    relays.map(async (relay) => {
      const { code, status } = await through(relay, agent).refusal("fill_login", { url });
      assert.deepEqual([code, status], ["unavailable", 503]);
      assert.deepEqual(
        [(await fetch(`${relay.url}/healthz`)).status, (await fetch(`${relay.url}/readyz`)).status],
        [200, 503],
      );
    }),
  );
  assert.deepEqual(site.posts, []);

  await postgres.start();
  for (const relay of relays) await waitFor("both relays", async () => (await metric(relay, "relays")) === 2);
  const [, other] = await roles();
  assert.equal((await through(other, agent).call("fill_login", { url })).outcome, "submitted");
  assert.equal(site.posts.length, 1);
  assert.equal((await other.cli(["audit", "--verify"])).audit.brokenAt, null);
});
