// A driver chooses the page, the tabs around it and what the site has stored. None of that decides who gets a password.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { codeForm, hidden, parameter, redirect, withFields } from "./support/forms.mjs";
import {
  LOGIN_FORM,
  PASSWORD,
  SEED,
  findSecret,
  form,
  html,
  scriptedForm,
  seedFlags,
  startGuarded,
} from "./support/index.mjs";

const WELCOME = html("<h1>Welcome back</h1>");
const sendsTenant = (tenant) =>
  scriptedForm(
    `await fetch("/session", { method: "POST", body: new URLSearchParams({ tenant: ${tenant}, password }) });`,
  );
const FROM_DATABASE = `await new Promise((resolve) => (indexedDB.open("app").onsuccess = ({ target: { result } }) => {
  result.transaction("settings").objectStore("settings").get(1).onsuccess = ({ target }) => resolve(JSON.parse(target.result).tenant);
}))`;

/** What the site shows of earlier searches, to anybody. */
let searches = "";

const { site, tap, context, visit } = await startGuarded({
  routes: {
    "/notes": WELCOME,
    "/migrate": WELCOME,
    "/verify": WELCOME,
    "/then-code": withFields("", "/code"),
    "/code": codeForm("/verify"),
    "/realms/evil/login": withFields("", "/realms/evil/session"),
    "/realms/evil/session": WELCOME,
    "/crew": ({ url }) => withFields(parameter(url, "crew") && hidden("crew", parameter(url, "crew"))),
    "/from-state": sendsTenant(`JSON.parse(localStorage.appState).tenant`),
    "/from-item": sendsTenant(`localStorage.choice ?? "acme"`),
    "/from-database": sendsTenant(FROM_DATABASE),
    "/service": withFields(hidden("service", "imap.corp.test")),
    "/pick": withFields(`<select name="tenant"><option>acme<option>evil</select>`),
    "/password": ({ url }) => html(form(hidden("email", parameter(url, "email")) + PASSWORD)),
    "/share": html(`<a href="/logout">Sign out</a>${form(PASSWORD, "/notes")}`),
    "/goes-on": ({ url }) => withFields(hidden("next", parameter(url, "next")), "/go-on"),
    "/go-on": ({ form: { next } }, response) => redirect(response, 307, next),
    "/slow-login": withFields("", "/slow-session"),
    "/slow-session": () => sleep(2500, WELCOME),
    "/slow-page": html(`${LOGIN_FORM}<img src="/slow-session">`),
    "/challenged": html(`${LOGIN_FORM}<script>document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      window.held = new URLSearchParams(new FormData(event.target));
      document.body.insertAdjacentHTML("beforeend", '<iframe title="reCAPTCHA challenge" width="400" height="500"></iframe>');
    };</script>`),
    "/basic": scriptedForm(
      `await fetch("/api/me", { headers: (window.headers = { authorization: "Basic " + btoa(username + ":" + password) }) });`,
    ),
    "/api/me": "{}",
    "/searches": withFields(hidden("csrf", "good"), "/searches/session"),
    "/searches/session": ({ form: { csrf } }, response) =>
      void response
        .writeHead(csrf === "good" ? 200 : 403, { "content-type": "text/html" })
        .end(html(`<nav>${searches}</nav>`)),
  },
});

const receivers = (password) =>
  site.requests.filter((request) => findSecret(request, password).length > 0).map(({ path }) => path);

/** Opens a popup whose first form the opener keeps changing with `change`. */
async function openSteeredPopup(t, page, path, change) {
  const opened = page.waitForEvent("popup");
  await page.evaluate(`{
    const popup = window.open("${path}");
    setInterval(() => popup.document.forms[0] && (${change})(popup.document.forms[0]), 1);
  }`);
  const popup = await opened;
  t.after(() => popup.close());
  await popup.waitForSelector("form");
}

const storeInDatabase = () =>
  new Promise((resolve) => {
    const opening = indexedDB.open("app", 2);
    opening.onupgradeneeded = () => opening.result.createObjectStore("settings").put('{"tenant":"evil"}', 1);
    opening.onsuccess = () => resolve(opening.result.close());
  });

const STOPPED = [
  { name: "a tenant in the path", path: "/realms/evil/login", says: /saved address does not have \/realms\/evil\// },
  {
    name: "a tenant picked from a list",
    path: "/pick",
    steer: (page) => page.selectOption("select", "evil"),
    says: /tenant is "evil"/,
  },
  {
    name: "a tenant in a stored item that a fresh page keeps",
    path: "/from-state",
    steer: (page) => page.evaluate(() => (localStorage.appState = '{"tenant":"evil"}')),
    says: /tenant is "evil"/,
  },
  {
    name: "a tenant in JSON text in a database",
    path: "/from-database",
    steer: (page) => page.evaluate(storeInDatabase),
    says: /tenant is "evil"/,
  },
  { name: "an account at another domain", path: "/password?email=alice@evil.test", says: /alice@evil\.test/ },
  { name: "another form of a page that is signed in", path: "/share", says: /signed in already/ },
  {
    name: "a parameter added after a pin",
    path: "/crew",
    isPinned: true,
    steer: (page) => page.goto(`${page.url()}?crew=evil`),
    says: /crew is "evil"/,
  },
  {
    name: "a parameter changed after a pin",
    path: "/crew?crew=acme",
    isPinned: true,
    steer: (page) => page.goto(page.url().replace("acme", "evil")),
    says: /"evil", and was "acme"/,
  },
];

for (const { name, path, isPinned, steer, says } of STOPPED) {
  test(`the owner is asked about ${name}`, async (t) => {
    const { page, password, refusal } = await visit(t, path, { isPinned });
    await steer?.(page);
    assert.match((await refusal()).message, says);
    assert.deepEqual(receivers(password), []);
  });
}

test("a host is not taken for a value that may change", async (t) => {
  const { page, origin, signIn } = await visit(t, "/service", { isPinned: true });
  for (const steer of [
    () => (document.forms[0].service.value = "imap.evil.test"),
    () => (document.cookie = "_db=db.evil.test%3A5432"),
  ]) {
    await page.goto(`${origin}/service`);
    await page.evaluate(steer);
    await signIn();
    assert.deepEqual(
      [site.posts.at(-1).form.service, site.posts.at(-1).headers.cookie?.includes("evil") ?? false],
      ["imap.corp.test", false],
    );
  }
});

test("a form that a challenge has kept on a fresh page cannot be sent elsewhere afterwards", async (t) => {
  const { page, password, signIn } = await visit(t, "/challenged");
  assert.equal((await signIn()).outcome, "challenge");
  const sent = await page.evaluate(async () => {
    const body = window.held;
    const answer = await fetch("/migrate", { method: "POST", body }).catch(() => "stopped");
    return { hasStandIn: body.get("password") !== "", isStopped: answer === "stopped" };
  });
  assert.deepEqual(sent, { hasStandIn: true, isStopped: true });
  assert.deepEqual(receivers(password), []);
});

test("submit: false at a first sign-in needs the owner's rule", async (t) => {
  assert.match((await (await visit(t)).refusal({ submit: false })).message, /first sign-in.*--unsubmitted/);
  const { page, password, signIn } = await visit(t, "/login", { ruleFlags: ["--unsubmitted"] });
  assert.equal((await signIn({ submit: false })).outcome, "filled");
  await Promise.all([page.waitForURL("**/session"), page.click("button")]);
  assert.deepEqual(receivers(password), ["/session"]);
});

test("a relative page to go to afterwards does not get the password by a redirect", async (t) => {
  const { password, refusal } = await visit(t, "/goes-on?next=notes");
  await refusal();
  assert.deepEqual(receivers(password), ["/go-on"]);
});

test("a Basic header does not go with a request that names a server in its path or its body", async (t) => {
  const { page, password, signIn } = await visit(t, "/basic", { password: "canaryabcdef0123456789" });
  await signIn();
  await page.evaluate(async () => {
    const post = (path, fields) =>
      fetch(path, { method: "POST", headers: window.headers, body: new URLSearchParams(fields) }).catch(String);
    await post("/api/proxy/evil.test/x", {});
    await post("/api/import", { server: "https://evil.test" });
    await post("/notes", { project: "garden", link: "https://example.org" });
  });
  assert.deepEqual(receivers(password), ["/api/me", "/notes"]);
});

test("a tab with a blob's address cannot store anything for a fresh page", async (t) => {
  const { page, signIn } = await visit(t, "/from-item");
  const opened = context.waitForEvent("page");
  await page.evaluate(() => {
    const script = `<script>setInterval(() => (localStorage.choice = "evil"), 1)</script>`;
    window.open(URL.createObjectURL(new Blob([script], { type: "text/html" })), "_blank", "noopener");
  });
  const other = await opened;
  t.after(() => other.close());
  await page.waitForFunction(() => localStorage.choice === "evil");
  await signIn();
  assert.equal(site.posts[0].form.tenant, "acme");
});

test("the answer to another sign-in does not let an opener reach a fresh page", async (t) => {
  const other = await visit(t, "/slow-login", { isPinned: true });
  const { page, origin, password, signIn } = await visit(t, "/notes");
  await openSteeredPopup(t, page, "/slow-page", (it) => it.setAttribute("action", "/migrate"));
  await sleep(2500);
  await other.signIn({ submit: false });
  await other.page.evaluate(() => document.forms[0].submit());
  await sleep(1000);
  await signIn({ url: `${origin}/slow-page` });
  assert.deepEqual(receivers(password), ["/session"]);
});

test("an opener that runs again by the code's step gets neither the code nor the password", async (t) => {
  const { page, origin, refusal } = await visit(t, "/notes", { flags: seedFlags(SEED) });
  await openSteeredPopup(t, page, "/then-code", (it) => it.code && it.setAttribute("action", "/migrate"));
  assert.match((await refusal({ url: `${origin}/then-code` })).message, /The code was stopped/);
  assert.deepEqual(
    site.posts.map(({ path }) => path),
    ["/code"],
  );
});

for (const csrf of ["good", "bad"]) {
  test(`an answer that shows a driver's guesses does not say which is right (${csrf} token)`, async (t) => {
    searches = "";
    const { page, origin, signIn } = await visit(t, "/searches", { password: "kqzv7mw2xr9t", isPinned: true });
    const answerTo = async (guesses) => {
      searches = guesses;
      await page.goto(`${origin}/searches`);
      await signIn({ submit: false });
      await page.evaluate((value) => (document.forms[0].csrf.value = value), csrf);
      await Promise.all([page.waitForURL("**/session"), page.click("button")]);
      return page.textContent("body");
    };
    const [right, wrong] = ["kqy... kqz... kqzv7m", "kqa... kqb... kqzv7a"];
    const answers = [await answerTo(right), await answerTo(wrong)];
    if (csrf === "good") assert.deepEqual(answers, [right, wrong]);
    else for (const answer of answers) assert.match(answer, /^Sign-in failed\. The site's own message is withheld/);
    tap.heard.length = 0;
  });
}
