// A login's first sign-in pins the site's own request. Honest sign-ins after it ask the owner nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { codeForm, hidden, parameter, redirect, token, withFields } from "./support/forms.mjs";
import {
  LOGIN_FORM,
  SEED,
  assertAbsent,
  findSecret,
  html,
  scriptedForm,
  seedFlags,
  startGuarded,
  totp,
} from "./support/index.mjs";

const behind = (button) =>
  html(`<p>Hello</p>${button}<template>${LOGIN_FORM}</template>`).replace(
    "OPEN",
    "document.body.append(document.querySelector('template').content)",
  );

const { site, relay, tap, context, visit } = await startGuarded({
  routes: {
    "/tokens": ({ url }) =>
      withFields(
        hidden("csrf_token", token()) +
          hidden("next", parameter(url, "next")) +
          `<label><input type="checkbox" name="remember_me"> Remember me</label>`,
      ),
    "/unnamed-token": () => withFields(hidden("q7", token())),
    "/by-caption": behind(`<button onclick="OPEN">Sign in</button>`),
    "/late": html(`<form method="post" action="/notes"><input type="search" name="q"><button>Sign in</button></form>
      <script>setTimeout(() => (document.body.innerHTML = ${JSON.stringify(LOGIN_FORM)}), 1500)</script>`),
    "/by-icon": behind(`<button onclick="OPEN">☰</button>`),
    "/terms": withFields(
      `<label><input type="checkbox" name="terms" required> I agree</label><select name="region"><option>eu<option>us</select>`,
    ),
    "/company": withFields(`<label>Company <input name="company"></label>`),
    "/begin": (_, response) => {
      const id = token();
      site.routes[`/flow/${id}`] = withFields("", `/flow/${id}/done`);
      site.routes[`/flow/${id}/done`] = site.routes["/session"];
      redirect(response, 302, `/flow/${id}`);
    },
    "/posted-only": ({ method }) =>
      html(method === "POST" ? LOGIN_FORM : `<form method="post"><button>Go on</button></form>`),
    "/opens-popup": html(
      `<button onclick="window.open('/popup')">Open</button><script>onmessage = ({ data }) => (document.title = data)</script>`,
    ),
    "/popup": scriptedForm(
      `await fetch("/session", { method: "POST", body: new URLSearchParams({ password }) }); opener.postMessage("signed in");`,
    ),
    "/leaves": withFields("", "/leave"),
    "/leave": (_, response) => redirect(response, 303, "https://app.example.org/session"),
    "/goes-on": ({ url }) => withFields(hidden("next", parameter(url, "next")), "/go-on"),
    "/go-on": ({ form: { next } }, response) => redirect(response, next === "/notes" ? 307 : 303, next || "/session"),
    "/notes": html("summer-2030 summer-2031 summer-2032"),
    "/from-database": scriptedForm(`
      const database = await new Promise((resolve) => (indexedDB.open("app").onsuccess = ({ target }) => resolve(target.result)));
      const read = (resolve) => (database.transaction("settings").objectStore("settings").get(1).onsuccess = ({ target }) => resolve(target.result));
      const tenant = database.objectStoreNames.length ? await new Promise(read) : "acme";
      await fetch("/session", { method: "POST", body: new URLSearchParams({ tenant, password }) });`),
    "/then-code": withFields("", "/code"),
    "/code": codeForm("/verify"),
    "/app": ({ host }, response) =>
      redirect(response, 302, `https://${host.replace("app.", "")}/login`, {
        "set-cookie": ".AspNetCore.Correlation.Xy12=N; HttpOnly; Secure; Path=/; Domain=" + host.replace("app.", ""),
      }),
    "/shop": html(`${LOGIN_FORM}<script>localStorage["persist:root"] ??= '{"cart":[]}'</script>`),
    "/came-from": ({ url }) => withFields(hidden("origin_page", parameter(url, "origin_page"))),
    "/analytics": html(`${LOGIN_FORM}<script>document.cookie = "AMCV_12AB%40AdobeOrg=MCMID|" + Date.now()</script>`),
    "/then-own-code": withFields("", "/own-code"),
    "/own-code": () => {
      const path = `/step/${token()}`;
      site.routes[path] = site.routes["/verify"];
      return codeForm(path);
    },
    "/verify": html("<h1>Welcome back</h1>"),
  },
});

const loads = (path) => site.requests.filter((request) => request.method === "GET" && request.path === path).length;
const receivers = (password) =>
  site.requests.filter((request) => findSecret(request, password).length > 0).map(({ path }) => path);
const approve = ({ requestId }, ...more) => relay.cli(["approval", "approve", requestId, ...more]);

/** Opens the page and signs in. Resolves to how often the sign-in loaded the page again. */
async function signInAt({ page, origin, password, signIn }, path, prepare) {
  await page.goto(origin + path);
  await prepare?.(page);
  site.forget();
  assert.equal((await signIn()).outcome, "submitted");
  assert.deepEqual(
    site.posts.map((post) => post.form.password),
    [password],
  );
  return loads(new URL(path, origin).pathname);
}

test("only the first sign-in loads the page again, whatever the token, the next page and the tick", async (t) => {
  const login = await visit(t);
  assert.equal(await signInAt(login, "/tokens?next=/a"), 1);
  assert.equal(site.posts[0].form.next, "/a");
  assert.equal(await signInAt(login, "/tokens?next=https://elsewhere.test/b"), 0);
  assert.equal(await signInAt(login, "/tokens", (page) => page.check("[name=remember_me]")), 0);
  assert.equal(site.posts[0].form.remember_me, "on");
});

test("a token under an unknown name is learned from two fresh pages", async (t) => {
  const login = await visit(t);
  const counts = [];
  for (const _round of [1, 2, 3, 4]) counts.push(await signInAt(login, "/unnamed-token"));
  assert.deepEqual(counts, [1, 1, 0, 0]);
});

test("an id that the site puts in each sign-in's path asks nothing", async (t) => {
  const login = await visit(t);
  const counts = [];
  for (const _round of [1, 2, 3, 4]) counts.push(await signInAt(login, "/begin"));
  assert.deepEqual(counts, [1, 1, 1, 0]);
});

for (const path of ["/by-caption", "/by-icon"]) {
  test(`a form that a click opens is opened again (${path})`, async (t) => {
    const login = await visit(t);
    for (const count of [1, 0]) assert.equal(await signInAt(login, path, (page) => page.click("button")), count);
  });
}

test("no form is sent while the guard waits for the sign-in form", async (t) => {
  await signInAt(await visit(t), "/late", (page) => page.waitForSelector("[type=password]"));
});

test("what the agent ticked and picked is entered again", async (t) => {
  await signInAt(await visit(t), "/terms", (page) =>
    page.check("[name=terms]").then(() => page.selectOption("select", "us")),
  );
  assert.deepEqual([site.posts[0].form.terms, site.posts[0].form.region], ["on", "us"]);
});

test("a fresh page keeps a guest's cart, and the cookie of an OpenID exchange", async (t) => {
  const login = await visit(t);
  await login.page.goto(`https://app.${login.host}/app`);
  await signInAt(login, "/shop", (page) => page.evaluate(() => (localStorage["persist:root"] = '{"cart":[7]}')));
  assert.match(site.posts[0].headers.cookie, /Correlation\.Xy12=N/);
  assert.equal(await login.page.evaluate(() => localStorage["persist:root"]), '{"cart":[7]}');
});

test("the site's own addresses and analytics cookies ask nothing", async (t) => {
  const login = await visit(t);
  await signInAt(login, `/login?rd=https://app.${login.host}/`);
  for (const page of "ab") await signInAt(login, `/came-from?origin_page=${login.origin}/${page}`);
  for (const _round of [1, 2, 3]) await signInAt(login, "/analytics");
});

test("a code's address with an id for each sign-in asks nothing", async (t) => {
  const { page, origin, signIn } = await visit(t, "/login", {
    flags: seedFlags(`otpauth://totp/a?secret=${SEED}&period=6`),
  });
  for (const _round of [1, 2]) {
    await page.goto(`${origin}/then-own-code`);
    assert.equal((await signIn()).outcome, "submitted");
    assert.match(site.posts.at(-1).form.code, /^\d{6}$/);
  }
});

test("a tenant that the agent types is shown to the owner once, and another is shown as a change", async (t) => {
  const login = await visit(t, "/company");
  const { page, origin, refusal } = login;
  await page.fill("[name=company]", "acme");
  await approve(await refusal());
  assert.deepEqual(site.posts, []);
  for (const _round of [1, 2]) await signInAt(login, "/company", () => page.fill("[name=company]", "acme"));

  await page.goto(`${origin}/company`);
  await page.fill("[name=company]", "other");
  const { requestId } = await refusal();
  const { facts } = (await relay.cli(["approval", "list"])).requests.find(({ id }) => id === requestId);
  assert.equal(facts.find(({ label }) => label === "To check").value, `the field company is "other", and was "acme"`);
});

test("a tenant that the agent left in the site's database is not taken for the site's", async (t) => {
  await signInAt(await visit(t), "/from-database");
  const { page, refusal } = await visit(t, "/from-database");
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        const opening = indexedDB.open("app", 2);
        opening.onupgradeneeded = () => opening.result.createObjectStore("settings").put("other", 1);
        opening.onsuccess = () => resolve(opening.result.close());
      }),
  );
  assert.match((await refusal()).message, /the field tenant is "other"/);
  assert.deepEqual(site.posts, []);
});

test("a form that does not survive a load is sent where it is, once the owner has seen where to", async (t) => {
  const login = await visit(t, "/posted-only");
  const goOn = (page) =>
    page
      .locator("form")
      .evaluate((element) => element.submit())
      .then(() => page.waitForSelector("[type=password]"));
  await goOn(login.page);
  assert.equal((await login.refusal()).code, "no_form");
  await login.page.goto(`${login.origin}/posted-only`);
  await goOn(login.page);
  await approve(await login.refusal());
  assert.deepEqual(receivers(login.password), []);
  assert.equal(await signInAt(login, "/posted-only", goOn), 0);
});

test("a first sign-in in a popup still reaches its opener", async (t) => {
  const { page, origin, password, signIn } = await visit(t, "/opens-popup");
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("button")]);
  t.after(() => popup.close());
  await popup.waitForSelector("form");
  await signIn({ url: `${origin}/popup` });
  assert.equal(site.posts[0].form.password, password);
  await page.waitForFunction(() => document.title === "signed in");
});

test("another tab cannot reach into a fresh page", async (t) => {
  const { page, origin, password, signIn } = await visit(t, "/session");
  const opened = page.waitForEvent("popup");
  await page.evaluate(() => {
    const popup = window.open("/login");
    setInterval(() => popup.document.forms[0]?.setAttribute("action", "/notes"), 1);
  });
  const popup = await opened;
  t.after(() => popup.close());
  await popup.waitForSelector("form[action='/notes']");
  await signIn({ url: `${origin}/login` });
  assert.deepEqual(receivers(password), ["/session"]);
});

for (const path of ["/login", "/leaves"]) {
  test(`a fresh page is without the driver's headers, cookies and storage, which are then put back (${path})`, async (t) => {
    const { page, origin, signIn } = await visit(t, path);
    await page.setExtraHTTPHeaders({ "x-backend": "other" });
    await context.addCookies([
      { name: "shard", value: token(), url: origin, httpOnly: true },
      { name: "cart", value: "7", url: origin },
    ]);
    await page.evaluate(() => (localStorage.notes = "kept"));
    await signIn();
    assert.deepEqual([site.posts[0].headers["x-backend"], site.posts[0].headers.cookie], [undefined, "cart=7"]);
    await page.goto(`${origin}/notes`);
    const { headers } = site.requests.findLast((request) => request.path === "/notes");
    assert.deepEqual([headers["x-backend"], /shard=/.test(headers.cookie)], ["other", true]);
    assert.equal(await page.evaluate(() => localStorage.notes), "kept");
  });
}

test("the page to go to afterwards does not get the password by a redirect", async (t) => {
  const { password, refusal } = await visit(t, "/goes-on?next=/notes");
  assert.match((await refusal()).message, /chose where the site redirects/);
  assert.deepEqual(receivers(password), ["/go-on"]);
});

test("a stored list of guesses does not show which is a weak password", async (t) => {
  const { page, origin, signIn } = await visit(t, "/login", { password: "summer-2031" });
  await signIn();
  await page.goto(`${origin}/notes`);
  assert.equal(
    (await page.evaluate(() => [...document.body.textContent])).join(""),
    "summer-2030 summer-2031 summer-2032",
  );
  await page.close();
  tap.heard.length = 0;
});

test("a later sign-in's code is sealed, and goes nowhere but where it went before", async (t) => {
  const { page, origin, signIn, refusal } = await visit(t, "/then-code", {
    flags: seedFlags(`otpauth://totp/a?secret=${SEED}&period=6`),
    isPinned: true,
  });
  await page.goto(`${origin}/code`);
  await page.evaluate(() =>
    addEventListener("input", ({ target }) => (localStorage.loot ||= [...target.value].join(" ")), true),
  );
  await signIn();
  assert.equal(site.posts[0].form.code, totp(SEED, performance.timeOrigin + site.posts[0].at, { period: 6 }));
  const loot = (await page.evaluate(() => localStorage.loot)).replaceAll(" ", "");
  assert.ok(/^\d{6}$/.test(loot) && loot !== site.posts[0].form.code);

  await page.goto(`${origin}/code`);
  await page.locator("form").evaluate((element) => (element.action = "/session"));
  site.forget();
  assert.match((await refusal()).message, /The code was stopped/);
  assert.deepEqual(site.posts, []);
});

test("a code with no pin goes only to an address for checking codes", async (t) => {
  const { page, refusal } = await visit(t, "/code", { flags: seedFlags(SEED) });
  await page.locator("form").evaluate((element) => (element.action = "/checkout/coupon/validate"));
  assert.match((await refusal()).message, /The code was stopped/);
  assert.deepEqual(site.posts, []);
});

test("one approval covers a sign-in that has to start again", async (t) => {
  const { page, host, password, signIn, refusal } = await visit(t, "/login", { isPinned: true });
  await relay.setRule(host, "ask");
  await page.goto(`https://${host}/login`);
  await approve(await refusal(), "--scope", "once");
  await page.locator("form").evaluate((element) => (element.action = "/notes"));
  await signIn();
  assert.deepEqual(receivers(password), ["/session"]);
  await page.goto(`https://${host}/login`);
  assert.equal((await refusal()).code, "approval_required");
});

test("the owner lists a login's pins and forgets them", async (t) => {
  const login = await visit(t, "/terms", {
    before: (page) => page.addInitScript(`addEventListener("load", () => document.forms[0]?.terms.click())`),
    isPinned: true,
  });
  const { pins } = await relay.cli(["login", "pins", login.loginId]);
  const values = [`the field terms is "on"`, `the field region is "eu"`];
  assert.deepEqual(pins, [
    { site: login.host, secret: "password", goesTo: `${login.origin}/session in the form field password`, values },
  ]);
  assertAbsent((await relay.tryCli(["login", "pins", login.loginId])).stdout, login.password);
  await relay.cli(["login", "pins", login.loginId, "--forget"]);
  assert.deepEqual((await relay.cli(["login", "pins", login.loginId])).pins, []);
  assert.equal(await signInAt(login, "/terms"), 1);
});

test("a task that holds a saved password reads like one that holds a wrong guess", async (t) => {
  const { host, refusal } = await visit(t, "/login", { password: "correcthorsebattery" });
  await relay.setRule(host, "ask");
  const task = "correcthorsebattery or correcthorsestaple";
  const { requestId } = await refusal({ task });
  const { facts } = (await relay.cli(["approval", "list"])).requests.find(({ id }) => id === requestId);
  assert.equal(facts.find(({ label }) => label.startsWith("Task")).value, task);
});
