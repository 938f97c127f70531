// The pages on which autofill goes wrong. Each test looks at what the site received.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import {
  CODE,
  PASSWORD,
  SEED,
  USERNAME,
  assertCurrentCode,
  form,
  fromRoot,
  html,
  startSignInRig,
} from "./support/index.mjs";

const { relay, agent, page, scene, posted } = await startSignInRig();

const FIELDS = USERNAME + PASSWORD;
const withAttribute = (field, attribute) => field.replace("<input", `<input ${attribute}`);

async function app(file) {
  const options = { bundle: true, write: false, minify: true, jsx: "automatic" };
  const { outputFiles } = await build({ entryPoints: [fromRoot(`tests/apps/${file}`)], ...options });
  return { "/start": html(`<main></main><script>${outputFiles[0].text}</script>`) };
}

async function assertSignsIn(login, others = {}) {
  const { outcome, next } = await login.signIn();
  assert.deepEqual({ outcome, next }, { outcome: "submitted", next: undefined });
  assert.deepEqual(posted(), [{ username: login.username, password: login.password, ...others }]);
}

test("the content script is under 25 KB", () => {
  assert.ok(statSync(join(relay.home, "extension/content.js")).size < 25_000);
});

test("the WASM module is under 1.6 MB", () => {
  assert.ok(statSync(join(relay.home, "extension/core_bg.wasm")).size < 1_600_000);
});

test("React: three steps on one URL, the last in boxes that send themselves", async () => {
  const login = await scene(await app("react.jsx"), { seed: SEED });
  assert.deepEqual(await login.signIn(), {
    outcome: "submitted",
    filledFields: ["username", "password", "totp"],
    failedFields: [],
  });
  const [first, second, { code }, ...more] = posted();
  assert.deepEqual([first, second, more], [{ username: "alice" }, { password: login.password }, []]);
  assertCurrentCode(code);
  assert.equal(await page.textContent("h1"), "Welcome");
});

test("Vue: models outside any form", async () => assertSignsIn(await scene(await app("vue.mjs"))));

test("Lit: open and closed shadow roots", async () => assertSignsIn(await scene(await app("lit.mjs"))));

for (const [name, body] of Object.entries({
  "fields that are read-only until focused": form(
    FIELDS.replaceAll("<input", `<input readonly onfocus="readOnly = false"`),
  ),
  "a password box that opens after a delay": form(
    withAttribute(USERNAME, `oninput="setTimeout(() => (form.password.disabled = false), 300)"`) +
      withAttribute(PASSWORD, "disabled"),
  ),
  "a form that renders late": `<script>setTimeout(() => (document.body.innerHTML = ${JSON.stringify(form(FIELDS))}), 800)</script>`,
  "fields tied to a form from outside it": `${FIELDS.replaceAll("<input", "<input form=login")}<form id=login method=post action=/session><button>Sign in</button></form>`,
  "a login after a sign-up": `
    <form method="post" action="/join"><h2>Create an account</h2>
      <label>Email <input name="email"></label><label>Choose a password <input name="new" type="password"></label><button>Sign up</button>
    </form>${form(FIELDS)}`,
  "a login among hundreds of other fields": form(FIELDS) + "<p><label>Quantity <input></label>".repeat(300),
})) {
  test(`it signs in with ${name}`, async () => assertSignsIn(await scene(html(body))));
}

test("on a crowded page, a login in a shadow root is found past a sign-up outside it", async () => {
  const signUp = `<form><h2>Create an account</h2><input type=email><input type=password autocomplete=new-password><button>Sign up</button></form>`;
  const login = `<div><template shadowrootmode="closed">${form(FIELDS)}</template></div>`;
  await assertSignsIn(await scene(html(signUp + login + "<p>Text</p>".repeat(1500))));
});

test("a phone number that the page formats is still the account", async () => {
  const masked = withAttribute(USERNAME, String.raw`oninput="value = value.replace(/^(\d{3})(\d{3})/, '($1) $2-')"`);
  await assertSignsIn(await scene(html(form(masked + PASSWORD)), { username: "2025550123" }), {
    username: "(202) 555-0123",
  });
});

test("a mask that takes only one digit at a time gets them so", async () => {
  const masked = withAttribute(
    USERNAME,
    `oninput="value = dataset.kept = value.slice(0, (dataset.kept ?? '').length + 1)"`,
  );
  await assertSignsIn(await scene(html(form(masked + PASSWORD)), { username: "2025550123" }));
});

test("traps and covered fields get nothing", async () => {
  const hidings = [
    "display:none",
    "opacity:0",
    "position:absolute;left:-999px",
    "height:0;overflow:hidden",
    "clip-path:inset(50%)",
  ];
  const traps = hidings.map(
    (style, at) =>
      `<div style="${style}"><input name="email${at}" type="email"><input name="trap${at}" type="password"></div>`,
  );
  const covered = `<div style="position:relative"><input name="covered" type="password"><div style="position:absolute;inset:0;background:white"></div></div>`;
  const login = await scene(html(form(traps.join("") + covered + FIELDS)));
  assert.equal((await login.signIn()).outcome, "submitted");
  const filled = Object.entries(posted()[0]).filter(([, value]) => value);
  assert.deepEqual(Object.fromEntries(filled), { username: "alice", password: login.password });
});

test("a login with no username leaves the typed one alone", async () => {
  const login = await scene(html(form(withAttribute(USERNAME, `value="typed"`) + PASSWORD)), { username: "" });
  await assertSignsIn(login, { username: "typed" });
});

for (const [name, fields, role, reason] of [
  ["a password longer than its field", USERNAME + withAttribute(PASSWORD, "maxlength=20"), "password", "too_long"],
  ["a username longer than its field", withAttribute(USERNAME, "maxlength=3") + PASSWORD, "username", "too_long"],
  [
    "another account that is read-only for good",
    withAttribute(USERNAME, "readonly value=bob") + PASSWORD,
    "username",
    "read_only",
  ],
  [
    "a value that the page wipes",
    USERNAME + withAttribute(PASSWORD, `onchange="queueMicrotask(() => (value = ''))"`),
    "password",
    "not_kept",
  ],
  [
    "a password box that turns into a text box",
    USERNAME + withAttribute(PASSWORD, `onfocus="type = 'text'"`),
    "password",
    "not_a_password_field",
  ],
  [
    "a password box that is hidden on the way",
    withAttribute(USERNAME, `oninput="form.password.hidden = true"`) + PASSWORD,
    "password",
    "gone",
  ],
]) {
  test(`${name} fails by name, and nothing is sent`, async () => {
    const { outcome, failedFields } = await (await scene(html(form(fields)))).signIn();
    assert.deepEqual({ outcome, failedFields }, { outcome: "failed", failedFields: [{ role, reason }] });
    assert.equal(await page.inputValue("[name=password]"), "");
    assert.deepEqual(posted(), []);
  });
}

const plainForm = (heading, fields, button) =>
  `<form method="post"><h1>${heading}</h1>${fields}<button>${button}</button></form>`;
const passwordBox = (label) => `<label>${label} <input type="password"></label>`;

for (const [name, body] of Object.entries({
  "a change-password form": plainForm(
    "Change password",
    ["Current password", "New password", "Repeat it"].map(passwordBox).join(""),
    "Save",
  ),
  "a sign-up form": plainForm("Create an account", USERNAME + passwordBox("Choose a password"), "Sign up"),
  "a postcode": plainForm(
    "Find a shop",
    `<label>Postal code <input name="code" maxlength="6" inputmode="numeric"></label>`,
    "Continue",
  ),
  "a coupon": plainForm("Your basket", `<label>Coupon code <input name="code"></label>`, "Apply"),
})) {
  test(`${name} is not a sign-in`, async () => {
    assert.equal((await (await scene(html(body), { seed: SEED })).refusal()).code, "no_form");
    assert.equal(await page.$$eval("input", (inputs) => inputs.map((input) => input.value).join("")), "");
  });
}

test("an unanswered CAPTCHA box stops the form, and an answered one does not", async () => {
  const login = await scene(html(form(`${FIELDS}<label>Captcha <input name="captcha"></label>`)));
  assert.equal((await login.signIn()).outcome, "challenge");
  assert.deepEqual(posted(), []);
  await page.fill("[name=captcha]", "k3x9");
  assert.equal((await agent.call("fill_login", { credentialId: login.credentialId })).outcome, "submitted");
  assert.deepEqual(posted(), [{ username: "alice", password: login.password, captcha: "k3x9" }]);
});

test("replies are the same for a one-letter password as for any other", async () => {
  const replies = [];
  for (const password of ["e", "a longer one"]) {
    const login = await scene(html(form(FIELDS + CODE.replace("code <", "code (optional) <"))), { password });
    replies.push([await login.signIn(), await login.open(), await agent.call("get_login_fields")]);
  }
  assert.deepEqual(replies[0], replies[1]);
});
