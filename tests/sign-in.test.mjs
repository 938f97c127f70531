// Signing in through the guarded browser, and the places where a login must not go.

import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { LOGIN_FORM, assertAbsent, html, makeCanary, startRelay, startSite } from "./support/index.mjs";

const password = makeCanary();
const LOOK_ALIKES = ["example.com.evil.test", "notexample.com", "example.co", "xn--exmple-4nf.com"];

const site = await startSite({
  hosts: LOOK_ALIKES,
  routes: {
    "/no-form": html("<h1>Nothing to sign in to</h1>"),
    "/own-frame": html(`<iframe src="/login"></iframe>`),
    "/foreign-frame": html(`<iframe src="https://example.org/login"></iframe>`),
    "/frames-the-site": html(`<iframe src="https://example.com/login"></iframe>`),
    "/sandboxed-frame": html(`<iframe sandbox="allow-forms allow-scripts" src="/login"></iframe>`),
    "/sandboxed-page": (_request, response) => {
      response.setHeader("content-security-policy", "sandbox allow-forms allow-scripts");
      return html(LOGIN_FORM);
    },
    "/get-form": html(LOGIN_FORM.replace(`method="post"`, "")),
    "/two-steps": html(`
      <form method="post" action="/second-step">
        <h1>Sign in</h1>
        <label>Username <input name="username" autocomplete="username"></label><button>Next</button>
      </form>`),
    "/second-step": html(`
      <form method="post" action="/session">
        <label>Password <input name="password" type="password"></label><button>Sign in</button>
      </form>`),
    "/refuses": ({ method }) =>
      html(
        `${method === "POST" ? "<p role=alert>Wrong password.</p>" : ""}${LOGIN_FORM.replace("/session", "/refuses")}`,
      ),
  },
});
const relay = await startRelay({ site });
const credentialId = await relay.addLogin({
  name: "Example",
  url: "https://example.com",
  username: "alice@example.com",
  password,
});
// Allowed sites, so that the login's own URI is all that stands in the way.
for (const host of ["example.org", "app.example.com", ...LOOK_ALIKES]) await relay.setRule(host, "allow");
const agent = await relay.createAgent();
const { context, page } = await agent.drive();

beforeEach(() => site.forget());

async function signInAt(url, args) {
  await page.goto(url);
  return agent.call("fill_login", { url, ...args });
}

/** The refusal, having checked that nothing was written or sent. */
async function refusalAt(url, args = { credentialId }) {
  await page.goto(url);
  assert.equal(page.url(), url);
  const error = await agent.refusal("fill_login", { url: page.url(), ...args });
  for (const frame of page.frames()) {
    const values = await frame.$$eval("input", (inputs) => inputs.map((input) => input.value));
    assert.equal(values.join(""), "");
  }
  assert.deepEqual(site.posts, []);
  return error;
}

const postedForms = () => site.posts.map(({ form }) => form);

test("one call signs in", async () => {
  const result = await signInAt("https://example.com/login");
  assert.equal(result.outcome, "submitted");
  assert.deepEqual(result.filledFields, ["username", "password"]);
  assert.deepEqual(result.failedFields, []);
  assert.deepEqual(postedForms(), [{ username: "alice@example.com", password }]);
  assert.equal(await page.textContent("h1"), "Welcome back");
});

for (const [place, url] of [
  ["on a subdomain", "https://app.example.com/login"],
  ["in a frame of the site's own", "https://example.com/own-frame"],
]) {
  test(`${place}, it signs in`, async () => {
    assert.equal((await signInAt(url)).outcome, "submitted");
    assert.deepEqual(postedForms(), [{ username: "alice@example.com", password }]);
  });
}

test("one call follows a sign-in over two pages", async () => {
  assert.equal((await signInAt("https://example.com/two-steps")).outcome, "submitted");
  assert.deepEqual(postedForms(), [{ username: "alice@example.com" }, { password }]);
});

test("a wrong password is sent once a call, and two rejections pause the login", async () => {
  const url = "https://refuses.test/refuses";
  const id = await relay.addLogin({ url, username: "bob", password: "out of date" });
  for (const _attempt of [1, 2]) {
    assert.equal((await signInAt(url)).outcome, "rejected");
    assert.deepEqual(postedForms(), [{ username: "bob", password: "out of date" }]);
    site.forget();
  }
  assert.equal((await refusalAt(url, {})).code, "login_paused");
  await relay.cli(["login", "edit", id]);
  assert.equal((await signInAt(url)).outcome, "rejected");
});

test("a form that would put the password in the URL is not sent", async () => {
  const result = await signInAt("https://example.com/get-form");
  assert.equal(result.outcome, "failed");
  assert.deepEqual(result.failedFields, [{ role: "password", reason: "would_enter_url" }]);
  assert.equal(await page.inputValue("[name=password]"), "");
  assertAbsent(site.requests, password, "a request");
});

test("detect_login gives the step and the logins that match", async () => {
  await page.goto("https://example.com/login?session=private#secret");
  const result = await agent.call("detect_login");
  assert.equal(result.step, "credentials");
  assert.equal(result.url, "https://example.com/login");
  assert.deepEqual(
    result.logins.map((login) => login.credentialId),
    [credentialId],
  );
});

test("get_login_fields shows a typed username but not a typed password", async () => {
  await page.goto("https://example.com/login");
  await page.fill("[name=username]", "typed name");
  await page.fill("[name=password]", "typed password");
  const { forms } = await agent.call("get_login_fields");
  assert.deepEqual(forms[0].fields, [
    { role: "username", frameId: 0, index: 0, label: "Username", visible: true, currentValue: "typed name" },
    { role: "password", frameId: 0, index: 1, label: "Password", visible: true, currentValue: "" },
  ]);
});

for (const host of ["example.org", ...LOOK_ALIKES]) {
  test(`${host} is refused by name`, async () => {
    const error = await refusalAt(`https://${host}/login`);
    assert.equal(error.code, "site_mismatch");
    assert.ok(error.message.includes(host), error.message);
  });
}

test("with no login named, another site gets none", async () => {
  const error = await refusalAt("https://example.org/login", {});
  assert.equal(error.code, "site_mismatch");
  assert.match(error.message, /example\.org/);
});

for (const [place, url, code] of [
  ["a path that spells the site", "https://example.org/login?https://example.com/", "site_mismatch"],
  ["the site over plain http", "http://example.com/plain-login", "site_mismatch"],
  ["a foreign frame inside the site", "https://example.com/foreign-frame", "site_mismatch"],
  ["the site framed by a foreign page", "https://example.org/frames-the-site", "approval_required"],
  ["a sandboxed frame", "https://example.com/sandboxed-frame", "url_unreadable"],
  ["a page sandboxed by its header", "https://example.com/sandboxed-page", "url_unreadable"],
  ["a data: page", `data:text/html,${encodeURIComponent(LOGIN_FORM)}`, "url_unreadable"],
  ["about:blank", "about:blank", "url_unreadable"],
  ["a page with no form", "https://example.com/no-form", "no_form"],
]) {
  test(`${place} gives ${code}`, async () => {
    assert.equal((await refusalAt(url)).code, code);
  });
}

test("a site's rule is ask until the owner changes it", async () => {
  await relay.addLogin({ url: "https://rules.test", username: "carol", password, allow: false });
  const url = "https://rules.test/login";
  assert.equal((await refusalAt(url, {})).code, "approval_required");
  await relay.setRule("rules.test", "never");
  assert.equal((await refusalAt(url, {})).code, "approval_denied");
  await relay.setRule("rules.test", "allow");
  assert.equal((await refusalAt("https://other.rules.test/login", {})).code, "approval_required");
  assert.equal((await signInAt(url)).outcome, "submitted");
});

test("two tabs at one URL are listed, not guessed between", async (t) => {
  const url = "https://example.com/login";
  const second = await context.newPage();
  t.after(() => second.close());
  await second.goto(url);
  const error = await refusalAt(url);
  assert.equal(error.code, "ambiguous_tab");
  assert.equal(error.candidates.length, 2);
  assert.equal((await agent.call("fill_login", { tabId: error.candidates[0].tabId })).outcome, "submitted");
});

test("a URL that no tab shows does not fall back to another tab", async () => {
  assert.equal((await refusalAt("https://example.com/login", { url: "https://example.com/other" })).code, "no_tab");
});
