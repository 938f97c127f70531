// What the real content script and core make of a page, as an agent sees it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { LOGIN_FORM, html, startRelay, startSite } from "./support/index.mjs";

const ADDRESS = "https://example.com/page";
const PASSWORD = "a password for the detection tests";

let body = "";
const site = await startSite({ routes: { "/page": () => html(body) } });
const relay = await startRelay({ site });
await relay.addLogin({ url: "https://example.com", username: "alice", password: PASSWORD });
const agent = await relay.createAgent();
const { page } = await agent.drive();

async function open(markup) {
  body = markup;
  site.forget();
  await page.goto(ADDRESS);
}

/** The visible forms, each as its kind and then `index:role` for each field. */
async function visibleForms() {
  const { forms } = await agent.call("get_login_fields", { url: ADDRESS });
  return forms
    .filter(({ fields }) => fields.some((field) => field.visible))
    .map(({ kind, fields }) => [kind, ...fields.map(({ index, role }) => `${index}:${role}`)].join(" "));
}

async function formsOf(markup) {
  await open(markup);
  return visibleForms();
}

test("fields are found, and counted in place, across open and closed shadow roots", async () => {
  const forms = await formsOf(`
    <input type="hidden">
    <form>
      <x-field><template shadowrootmode="open"><label>Username <input></label></template></x-field>
      <div><template shadowrootmode="closed">
        <input type="hidden">
        <span><template shadowrootmode="closed"><input type="password"></template></span>
      </template></div>
      <button>Sign in</button>
    </form>`);
  assert.deepEqual(forms, ["login 1:username 3:password"]);
});

const TRAPS = `<input name="email" autocomplete="username"><input name="password" type="password">`;
const HIDING_PLACES = {
  "not displayed": "display: none",
  "made invisible": "visibility: hidden",
  transparent: "opacity: 0",
  "nearly transparent": "opacity: 0.02",
  "faded by a filter": "filter: opacity(0)",
  "left of the page": "position: absolute; left: -9999px",
  "above the page": "position: absolute; top: -9999px",
  "fixed below the viewport": "position: fixed; top: 200vh",
  "in a box with no height": "height: 0; overflow: hidden",
  "scaled to a speck": "transform: scale(0.01)",
  "clipped by a rectangle": "position: absolute; clip: rect(0 0 0 0)",
  "clipped by a path": "clip-path: inset(50%)",
};

for (const [name, style] of Object.entries(HIDING_PLACES)) {
  test(`a honeypot that is ${name} stays out of the form`, async () => {
    const forms = await formsOf(`
      <form>
        <input name="account">
        <div style="${style}"><div>${TRAPS}</div></div>
        <input name="secret" type="password">
        <button>Sign in</button>
      </form>`);
    assert.deepEqual(forms, ["login 0:username 3:password"]);
  });
}

test("a form under something opaque is not visible until it is uncovered", async () => {
  const cover = `<div id="cover" style="position: fixed; inset: 0; background: white"></div>`;
  assert.deepEqual(await formsOf(LOGIN_FORM + cover), []);
  await page.evaluate(() => document.querySelector("#cover").remove());
  assert.deepEqual(await visibleForms(), ["login 0:username 1:password"]);
});

test("of two logins, the one in the open dialog is the visible one", async () => {
  const dialog = `<dialog>${LOGIN_FORM}</dialog><script>document.querySelector("dialog").showModal()</script>`;
  assert.deepEqual(await formsOf(LOGIN_FORM + dialog), ["login 2:username 3:password"]);
});

const SHOWING_PLACES = {
  "below the fold": `<div style="height: 300vh"></div>${LOGIN_FORM}`,
  "far down a scrolling box": `<div style="height: 90px; overflow: auto"><p style="height: 900px"></p>${LOGIN_FORM}</div>`,
  "under a clear layer": `${LOGIN_FORM}<div style="position: absolute; inset: 0"></div>`,
  "under a bar that can be scrolled past": `${LOGIN_FORM}<p style="height: 300vh"></p>
    <div style="position: fixed; inset: 0 0 auto; height: 90px; background: white"></div>`,
  "in a pop-up that escapes a clipping box": `<div style="height: 0; overflow: hidden">
    <div style="position: absolute; top: 150vh">${LOGIN_FORM}</div></div>`,
};

for (const [name, markup] of Object.entries(SHOWING_PLACES)) {
  test(`a form ${name} is visible`, async () => {
    assert.deepEqual(await formsOf(markup), ["login 0:username 1:password"]);
  });
}

test("a login beside a sign-up is told apart with no form elements, by the text around", async () => {
  const forms = await formsOf(`
    <section><h2>Neu hier? Konto erstellen</h2>
      <p>E-Mail <input></p><p>Passwort <input type="password"></p><button>Weiter</button></section>
    <section><h2>Anmelden</h2>
      <p>E-Mail <input></p><p>Passwort <input type="password"></p><button>Weiter</button></section>`);
  assert.deepEqual(forms, ["sign_up 0:email 1:new_password", "login 2:username 3:password"]);
});

test("a sign-in presses the right control, even one that is only styled as a button", async () => {
  await open(`
    <input placeholder="Username"><input type="password">
    <button>Show password</button><button>Sign in with Google</button><button>Sign up</button>
    <div style="cursor: pointer">Log in</div>
    <script>
      addEventListener("click", ({ target }) => {
        if (target.localName === "input") return;
        const { value } = document.querySelector("[type=password]");
        fetch("/session", { method: "POST", body: new URLSearchParams({ pressed: target.textContent, password: value }) });
        document.body.replaceChildren("Welcome");
      });
    </script>`);
  await agent.call("fill_login", { url: ADDRESS });
  const { body: sent } = await site.received((request) => request.method === "POST");
  assert.equal(new URLSearchParams(sent).get("pressed"), "Log in");
});

test("a revealed password is still a password, and its value stays in the page", async () => {
  await formsOf(LOGIN_FORM);
  await page.fill("[name=password]", "typed by a person");
  await page.evaluate(() => (document.querySelector("[name=password]").type = "text"));
  const { forms } = await agent.call("get_login_fields", { url: ADDRESS });
  assert.deepEqual([forms[0].fields[1].role, forms[0].fields[1].currentValue], ["password", ""]);
});

test("a label is short, and holds nothing that was typed inside it", async () => {
  await open(`<form>
    <label>Username <input> <textarea>typed</textarea> <b contenteditable>typed</b></label>
    <label>${"Password😀 ".repeat(5000)} <input type="password"></label></form>`);
  const { forms } = await agent.call("get_login_fields", { url: ADDRESS });
  const [username, password] = forms[0].fields.map((field) => field.label);
  assert.equal(username, "Username");
  assert.ok(password.startsWith("Password") && password.length <= 120);
});

test("fields named after a form's own properties do not confuse the walk", async () => {
  const names = ["id", "action", "name", "getAttribute", "localName", "checkVisibility", "matches"];
  const hidden = names.map((name) => `<input type="hidden" name="${name}">`).join("");
  const forms = await formsOf(
    LOGIN_FORM.replace("<form", '<form class="error"').replace("<button", `${hidden}<button`),
  );
  assert.deepEqual(forms, ["login 0:username 1:password"]);
});

test("a login is found among 50,000 nodes", async () => {
  const filler = "<div><span>Some</span> words</div>".repeat(6250);
  assert.deepEqual(await formsOf(filler + LOGIN_FORM + filler), ["login 0:username 1:password"]);
});

test("a login in a shadow root is found on a large page, whatever its host", async () => {
  const filler = "<div><span>Some</span> words</div>".repeat(1000);
  const shadow = `<template shadowrootmode="closed">${LOGIN_FORM}</template>`;
  assert.deepEqual(await formsOf(`${filler}<p>${shadow}<b>Loading</b></p>`), ["login 0:username 1:password"]);
  assert.deepEqual(await formsOf(`${filler}<x-login>${shadow}</x-login><div>${shadow}</div>${LOGIN_FORM}`), [
    "login 0:username 1:password",
    "login 2:username 3:password",
    "login 4:username 5:password",
  ]);
});

test("beside other fields, a shadow root is found on a plain element with children", async () => {
  const filler = `<input type="search">${"<div><span>Some</span> words</div>".repeat(200)}`;
  const shadow = (mode) => `<template shadowrootmode="${mode}">${LOGIN_FORM}</template>`;
  const hosts = `<div>${shadow("open")}<b>Loading</b></div><p>${shadow("closed")}<b>Loading</b></p>`;
  assert.deepEqual(await formsOf(filler + hosts), ["login 1:username 2:password", "login 3:username 4:password"]);
});

test("a caption is found long after a field in a shadow root", async () => {
  const words = "<p>Some words</p>".repeat(12);
  const search = `<x-search><template shadowrootmode="open"><input type="search">${words}</template></x-search>`;
  assert.deepEqual(await formsOf(`${search}<form>New password: <input name="a" type="password"></form>`), [
    "sign_up 1:new_password",
  ]);
});

test("rows that repeat a field do not take a login's own field with them", async () => {
  const form = `<form><input><input type="password"><button>Sign in</button></form>`;
  assert.deepEqual(await formsOf(`<form>${"<input>".repeat(200)}</form>${form}`), ["login 200:username 201:password"]);
});

test("the last of many tick boxes still tells a sign-up from a login", async () => {
  const tick = (words) => `<label><input type="checkbox">${words}</label>`;
  const interests = ["Art", "Books", "Cars", "Dogs", "Food", "Golf", "Jazz"].map(tick).join("");
  const form = (last) =>
    `<form><input type="email"><input type="password">${interests}${tick(last)}<button>Go</button></form>`;
  assert.deepEqual(await formsOf(form("Kites")), ["login 0:username 1:password"]);
  assert.deepEqual(await formsOf(form("I accept the terms")), ["sign_up 0:email 1:new_password"]);
});

test("a login is found after 2,000 inputs", async () => {
  const rows = Array.from({ length: 2000 }, (_, row) => `<p><label for="q${row}">Quantity</label><input id="q${row}">`);
  const forms = await formsOf(`<form>${rows.join("")}</form>${LOGIN_FORM}`);
  assert.deepEqual(forms, ["login 2000:username 2001:password"]);
});

const OVERSIZED = {
  "5,000 controls": "<input type=hidden>".repeat(5000),
  "200,000 elements": `<div hidden>${"<i></i>".repeat(200_000)}</div>`,
};

for (const [limit, filler] of Object.entries(OVERSIZED)) {
  test(`a page with more than ${limit} is refused`, async () => {
    await open(LOGIN_FORM + filler);
    assert.equal((await agent.refusal("get_login_fields", { url: ADDRESS })).code, "too_large");
  });
}
