// How a filled form is sent: whole, once, and never in a URL.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CODE, PASSWORD, SEED, USERNAME, form, html, singlePage, startSignInRig } from "./support/index.mjs";

const { site, context, page, scene, posted } = await startSignInRig();

const FIELDS = USERNAME + PASSWORD;
const BUTTON = "<button>Sign in</button>";
const SINK = "<iframe name=sink></iframe>";
const POST_FIELDS = `fetch("/session", { method: "POST", body: new URLSearchParams([...document.querySelectorAll("input")].map((input) => [input.name, input.value])) })
  .then(() => (document.body.innerHTML = "<h1>Welcome</h1>"))`;
const ON_ENTER = `<script>addEventListener("keydown", ({ key }) => key === "Enter" && ${POST_FIELDS})</script>`;

for (const [name, routes] of Object.entries({
  "a new window": html(`<form action="/session" target="_blank">${FIELDS}${BUTTON}</form>`),
  "a named frame": html(`<form action="/session" target="sink">${FIELDS}${BUTTON}</form>${SINK}`),
  "the top page": {
    "/start": html(`<iframe src="/inner"></iframe>`),
    "/inner": html(`<form action="/session" target="_top">${FIELDS}${BUTTON}</form>`),
  },
  "the base target": html(`<base target="sink"><form action="/session">${FIELDS}${BUTTON}</form>${SINK}`),
  "its button's target": html(
    `<form method="post" action="/session">${FIELDS}<button formmethod="get" formtarget="sink">Sign in</button></form>${SINK}`,
  ),
  "a frame, by script": html(
    `<form action="/session" target="sink">${FIELDS}<button type="button" onclick="form.submit()">Sign in</button></form>${SINK}`,
  ),
  "a frame, past other listeners": html(
    `<form action="/session" target="sink" onsubmit="event.stopPropagation()">${FIELDS}${BUTTON}</form>${SINK}`,
  ),
  "itself, by script and not in UTF-8": html(
    `<form action="/session" accept-charset="windows-1252">${FIELDS}<button type="button" onclick="form.submit()">Sign in</button></form>`,
  ),
  "itself, with no button": html(`<form action="/session"><h1>Sign in</h1>${FIELDS}</form>`),
})) {
  test(`a GET form sent to ${name} puts no password in a URL`, async () => {
    const { outcome, failedFields, next } = await (await scene(routes, { password: "café crème brûlée" })).signIn();
    await sleep(200);
    assert.deepEqual(
      site.requests.filter(({ url }) => url.includes("password=")),
      [],
    );
    assert.equal(outcome, "failed");
    assert.deepEqual(failedFields, [{ role: "password", reason: "would_enter_url" }]);
    assert.match(next, /stopped from putting a secret in a URL/);
    assert.equal(context.pages().length, 1);
  });
}

for (const [name, start] of Object.entries({
  "a form with no method that a script sends": singlePage(
    `await send(); show("<h1>Welcome</h1>");`,
    `<form>${FIELDS}${BUTTON}</form>`,
  ),
  "a form whose button does nothing": html(
    `<form method="post" action="/session">${FIELDS}<button type="button">Sign in</button></form>`,
  ),
  "fields that only Enter sends": html(`<h1>Sign in</h1>${FIELDS}<button>Sign in</button>${ON_ENTER}`),
  "a form with no method that only Enter sends": html(`<form><h1>Sign in</h1>${FIELDS}</form>${ON_ENTER}`),
  "a button that a key enables": html(
    `<form method="post" action="/session" onkeyup="go.disabled = false">${FIELDS}<button id="go" disabled>Sign in</button></form>`,
  ),
})) {
  test(`${name} is sent once`, async () => {
    const login = await scene({ "/start": start, "/api": "" });
    const { outcome, next } = await login.signIn();
    assert.deepEqual({ outcome, next }, { outcome: "submitted", next: undefined });
    assert.deepEqual(posted(), [{ username: "alice", password: login.password }]);
  });
}

for (const [name, start] of Object.entries({
  "a page that ignores every way of sending": html(`<h1>Sign in</h1>${FIELDS}${BUTTON}`),
  "a script that swallows the form": singlePage(""),
  "an unticked box that is required": html(form(`${FIELDS}<label><input type="checkbox" required> I am staff</label>`)),
})) {
  test(`${name} is reported as not sent`, async () => {
    const { outcome, next } = await (await scene(start)).signIn();
    assert.equal(outcome, "failed");
    assert.match(next, /Nothing was seen to leave/);
    assert.equal(await page.inputValue("[name=password]"), "");
    assert.deepEqual(posted(), []);
  });
}

test("a form that sends itself once it is full, and takes its button away, is not reported as unsent", async () => {
  const sendsItself = `<script>onchange = ({ target }) => { if (target.type === "password" && target.value) { ${POST_FIELDS}; document.forms[0].remove() } }</script>`;
  const login = await scene(html(form(FIELDS) + sendsItself));
  assert.equal((await login.signIn()).outcome, "submitted");
  assert.deepEqual(posted(), [{ username: "alice", password: login.password }]);
});

test("a form that needs a username is not sent by a login that has none", async () => {
  const { outcome, failedFields } = await (await scene(html(form(FIELDS)), { username: "" })).signIn();
  assert.equal(outcome, "failed");
  assert.deepEqual(failedFields, [{ role: "username", reason: "no_value" }]);
  assert.deepEqual(posted(), []);
});

test("a form with a code beside the password gets all three, or nothing", async () => {
  const start = html(form(FIELDS + CODE));
  assert.equal((await (await scene(start)).signIn()).outcome, "code_required");
  assert.deepEqual(posted(), []);

  const login = await scene(start, { seed: SEED });
  assert.deepEqual((await login.signIn()).filledFields, ["username", "password", "totp"]);
  assert.equal(posted()[0].password, login.password);
  assert.match(posted()[0].code, /^\d{6}$/);
});

test("a code box marked optional is left empty", async () => {
  const login = await scene(html(form(FIELDS + CODE.replace("code <", "code (optional) <"))));
  assert.equal((await login.signIn()).outcome, "submitted");
  assert.deepEqual(posted(), [{ username: "alice", password: login.password, code: "" }]);
});
