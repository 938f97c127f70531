// When a seal is in the way of a true sign-in, one approval by the owner mends it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { LOGIN_FORM, findSecret, html, scriptedForm, startGuarded, waitFor } from "./support/index.mjs";

const postingTo = (action) => html(LOGIN_FORM.replace("/session", action));
const limitedTo = (length) => html(LOGIN_FORM.replace('type="password"', `type="password" maxlength="${length}"`));
const post = (path, body) => `await fetch("${path}", { method: "POST", body: new URLSearchParams(${body}) });`;

const { site, relay, visit } = await startGuarded({
  routes: {
    "/at-provider": postingTo("https://provider.test/session"),
    "/at-banned": postingTo("https://banned.test/session"),
    "/by-redirect": postingTo("/307"),
    "/307": (_, response) => void response.writeHead(307, { location: "https://provider.test/session" }).end(),
    "/in-the-clear":
      scriptedForm(`navigator.sendBeacon("http://127.0.0.1:" + location.hash.slice(1) + "/session", new URLSearchParams({ password }));
      await fetch("/login");`),
    "/encoding": scriptedForm(post("/session", "{ token: btoa(password) }")),
    "/twice": scriptedForm(post("/check", "{ password }") + post("/session", "{ password }")),
    "/refuses": ({ method }) =>
      html(
        `${method === "POST" ? "<p role=alert>Wrong password.</p>" : ""}${LOGIN_FORM.replace("/session", "/refuses")}`,
      ),
    "/terms": html(`${LOGIN_FORM}<p role="alert"></p><script>
      document.forms[0].onsubmit = () => !(document.querySelector("p").textContent = "Error: please accept the terms");
    </script>`),
    "/room-for-10": limitedTo(10),
    "/room-for-6": limitedTo(6),
  },
});

const waiting = async (host) =>
  (await relay.cli(["approval", "list"])).requests.filter((request) => request.summary.includes(host));
const approve = (requestId, ...flags) => relay.cli(["approval", "approve", requestId, ...flags]);
const receivers = (password) =>
  site.posts.filter((request) => findSecret(request, password).length > 0).map((request) => request.url);

for (const [how, path] of [
  ["posts to", "/at-provider"],
  ["redirects to", "/by-redirect"],
]) {
  test(`a site that ${how} another origin works after one approval, even on a spent grant`, async (t) => {
    const { page, host, origin, password, signIn, refusal } = await visit(t, path);
    await relay.setRule(host, "ask");
    await approve((await refusal()).requestId, "--scope", "once");
    const error = await refusal();
    assert.equal(error.code, "approval_required");
    assert.ok(!receivers(password).includes("https://provider.test/session"));
    const [{ facts }] = await waiting(host);
    assert.equal(
      facts.find(({ label }) => label === "Password goes to").value,
      "https://provider.test/session in the form field password",
    );

    await approve(error.requestId);
    await page.goto(origin + path);
    assert.equal((await signIn()).outcome, "submitted");
    assert.equal(receivers(password).at(-1), "https://provider.test/session");
  });
}

test("a request that is stopped after the call has returned still reaches the owner", async (t) => {
  const { page, host, signIn } = await visit(t, "/at-provider", { ruleFlags: ["--unsubmitted"] });
  await signIn({ submit: false });
  await page.click("button");
  const [request] = await waitFor("the request", async () => (await waiting(host)).length > 0 && waiting(host));
  assert.match(request.summary, /provider\.test\/session/);
  assert.deepEqual(site.posts, []);
});

test("the owner is not asked to allow plain http, or a site that they have ruled out", async (t) => {
  await relay.setRule("banned.test", "never");
  for (const [path, code] of [
    [`/in-the-clear#${site.httpPort}`, "site_mismatch"],
    ["/at-banned", "approval_denied"],
  ]) {
    const { host, refusal } = await visit(t, path);
    assert.equal((await refusal()).code, code);
    assert.deepEqual([site.posts, await waiting(host)], [[], []]);
  }
});

for (const [what, path, sent] of [
  ["changes the password before it sends it", "/encoding", ({ form }) => atob(form.token)],
  ["needs it in two requests", "/twice", ({ form }) => form.password],
  ["has no room for a stand-in", "/room-for-6", ({ form }) => form.password],
]) {
  test(`a page that ${what} works once the owner approves direct fill`, async (t) => {
    const { page, host, origin, password, signIn, refusal } = await visit(t, path, { password: "k7#q!z" });
    const error = await refusal();
    assert.match(error.message, /needs direct fill/);
    await approve(error.requestId);
    assert.equal((await relay.cli(["rule", "list"])).rules.find((rule) => rule.site === host).direct, true);
    await page.goto(origin + path);
    assert.equal((await signIn()).outcome, "submitted");
    assert.equal(sent(site.posts.findLast((request) => request.path === "/session")), password);
  });
}

test("a rejection mentions direct fill until a sealed sign-in has worked, and pins nothing", async (t) => {
  const { page, origin, signIn } = await visit(t, "/refuses");
  assert.match((await signIn()).next, /direct fill/);
  await page.goto(`${origin}/login`);
  assert.equal((await signIn()).outcome, "submitted");

  site.routes["/session"] = site.routes["/refuses"];
  await page.goto(`${origin}/login`);
  const { outcome, next } = await signIn();
  site.routes["/session"] = html("Welcome back");
  assert.equal(outcome, "rejected");
  assert.doesNotMatch(next, /direct fill/);
});

test("a form that holds itself back counts toward no pause, and asks nothing once the login has a pin", async (t) => {
  const { page, origin, signIn, refusal } = await visit(t, "/terms");
  for (const _attempt of [1, 2]) {
    assert.match((await refusal()).message, /filled or ticked/);
    await page.reload();
  }
  await page.goto(`${origin}/login`);
  assert.equal((await signIn()).outcome, "submitted");
  await page.goto(`${origin}/terms`);
  assert.equal((await signIn()).outcome, "failed");
});

test("a stand-in fits a field just when the password does", async (t) => {
  const short = await visit(t, "/room-for-10", { password: "k7#q!z-9" });
  await short.signIn();
  assert.equal(site.posts[0].form.password, short.password);
  const long = await visit(t, "/room-for-10");
  assert.deepEqual((await long.signIn()).failedFields, [{ role: "password", reason: "too_long" }]);
});
