// A sealed fill delivers the password, however the page sends its form.

import assert from "node:assert/strict";
import { test } from "node:test";
import { LOGIN_FORM, html, scriptedForm, startGuarded } from "./support/index.mjs";

const post = (options) => `return (await fetch("/session", { method: "POST", ${options} })).text();`;
const basic = `headers: { authorization: "Basic " + btoa(username + ":" + password) }`;

const { site, visit } = await startGuarded({
  routes: {
    "/fetch": scriptedForm(post("body: new URLSearchParams({ username, password })")),
    "/json": scriptedForm(
      post(`headers: { "content-type": "application/json" }, body: JSON.stringify({ user: { username, password } })`),
    ),
    "/blob": scriptedForm(post(`body: new Blob([JSON.stringify({ password })], { type: "application/json" })`)),
    "/form-data": scriptedForm(post("body: new FormData(event.target)")),
    "/multipart": html(LOGIN_FORM.replace("<form", '<form enctype="multipart/form-data"')),
    "/basic": scriptedForm(`window.again = (path) => fetch(path, { ${basic} }); await again("/session");`),
    "/accept-charset": html(LOGIN_FORM.replace("<form", '<form accept-charset="nonsense, windows-1251"')),
    "/legacy": (_, response) => {
      response.setHeader("content-type", "text/html; charset=iso-8859-1");
      return LOGIN_FORM;
    },
    "/framed": html('<iframe src="/login" height="300"></iframe>'),
    "/by-worker":
      scriptedForm(post("body: JSON.stringify({ user: { username, password } })")) +
      `<script>
      document.forms[0].hidden = true;
      navigator.serviceWorker.oncontrollerchange = () => (document.forms[0].hidden = false);
      navigator.serviceWorker.register("/worker.js");
    </script>`,
    "/worker.js": (_, response) => {
      response.setHeader("content-type", "text/javascript");
      return `onactivate = () => clients.claim();
        onfetch = (event) => event.respondWith(fetch(new Request(event.request, { headers: [...event.request.headers, ["x-by", "worker"]] })));`;
    },
    "/moved": html(LOGIN_FORM.replace("/session", "/old-session")),
    "/old-session": (_, response) => void response.writeHead(307, { location: "/session" }).end(),
  },
});

const formOf = ({ body, headers }) =>
  new Response(body, { headers: { "content-type": headers["content-type"] } }).formData();
const fromForm = async (request) => (await formOf(request)).get("password");
const fromBasic = ({ headers }) =>
  Buffer.from(headers.authorization.slice("Basic ".length), "base64").toString().slice("alice:".length);

for (const [name, path, read] of [
  ["a form", "/login", fromForm],
  ["a form in a frame", "/framed", fromForm],
  ["a multipart form", "/multipart", fromForm],
  ["a form that is redirected within its site", "/moved", fromForm],
  ["URLSearchParams", "/fetch", fromForm],
  ["FormData", "/form-data", fromForm],
  ["nested JSON", "/json", ({ body }) => JSON.parse(body).user.password],
  ["JSON in a Blob", "/blob", ({ body }) => JSON.parse(body).password],
  ["a Basic header", "/basic", fromBasic],
]) {
  test(`the site gets the password from ${name}`, async (t) => {
    const { password, signIn } = await visit(t, path);
    assert.equal((await signIn()).outcome, "submitted");
    const received = site.requests.filter((request) => request.path === "/session");
    assert.deepEqual(await Promise.all(received.map(read)), [password]);
  });
}

test("a form is sent in its page's encoding, or the one it asks for", async (t) => {
  for (const [path, password, sent] of [
    ["/legacy", "pass-é€-word-ж", "pass-%E9%80-word-%26%231078%3B"],
    ["/accept-charset", "pass-ж-word-1", "pass-%E6-word-1"],
  ]) {
    await (await visit(t, path, { password })).signIn();
    assert.equal(site.posts[0].body, `username=alice&password=${sent}`);
  }
});

test("a request that the site's service worker makes is sealed too", async (t) => {
  const { page, password, signIn } = await visit(t, "/by-worker");
  await page.waitForSelector("form");
  await signIn();
  assert.equal(site.posts[0].headers["x-by"], "worker");
  assert.equal(JSON.parse(site.posts[0].body).user.password, password);
});

test("a Basic header is swapped for as long as its document lives", async (t) => {
  const { page, password, signIn } = await visit(t, "/basic");
  await signIn();
  await page.evaluate(() => window.again("/calendars"));
  assert.equal(fromBasic(site.requests.findLast((request) => request.path === "/calendars")), password);

  await page.evaluate(() => {
    window.fetch = (_, { headers }) => (sessionStorage.header = headers.authorization);
    window.again();
  });
  await page.reload();
  site.forget();
  await assert.rejects(page.evaluate(() => fetch("/calendars", { headers: { authorization: sessionStorage.header } })));
  assert.deepEqual(
    site.requests.filter((request) => request.headers.authorization),
    [],
  );
});

test("with submit: false the page holds only a stand-in, and the driver's own click signs in", async (t) => {
  const { page, password, signIn } = await visit(t, "/login", { isPinned: true });
  assert.equal((await signIn({ submit: false })).outcome, "filled");
  assert.equal(await page.inputValue("[name=password]"), "[from vault]");
  await page.click("button");
  await page.waitForURL("**/session");
  assert.equal(site.posts[0].form.password, password);
});
