// Sign-ins of several steps: identity providers, codes from a seed, and codes that the owner types.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CODE,
  LOGIN_FORM,
  PASSWORD,
  SEED,
  USERNAME,
  assertAbsent,
  assertAbsentFromFolder,
  assertCurrentCode,
  form,
  html,
  openOwnerPage,
  startSignInRig,
  totp,
} from "./support/index.mjs";

const { site, relay, agent, page, scene, posted } = await startSignInRig();
const owner = await openOwnerPage();
await owner.enrolPasskey(relay);

const redirect = (location) => (_request, response) => void response.writeHead(303, { location }).end();
const boxes = (count) =>
  Array.from(
    { length: count },
    (_, at) => `<input name="d${at}" maxlength="1" size="1" oninput="nextElementSibling?.focus()">`,
  ).join("");
const codeForm = (fields) =>
  html(
    `<form method="post" action="/session"><h1>Enter your verification code</h1>${fields}<button>Verify</button></form>`,
  );
const thenAsks = (second) => ({ "/start": html(form(USERNAME + PASSWORD, "/second")), "/second": second });
const lastCode = () => Object.values(posted().at(-1)).join("");

test("one call follows the account, the password and the code over three pages", async () => {
  const routes = {
    "/start": html(form(USERNAME, "/second")),
    "/second": html(form(PASSWORD, "/third")),
    "/third": codeForm(CODE),
  };
  const login = await scene(routes, { seed: SEED.toLowerCase().replace(/.{4}/g, "$& ") });
  assert.deepEqual(await login.signIn(), {
    outcome: "submitted",
    filledFields: ["username", "password", "totp"],
    failedFields: [],
  });
  assert.deepEqual(posted().slice(0, 2), [{ username: "alice" }, { password: login.password }]);
  assertCurrentCode(lastCode());
});

test("an identity provider that asks for the account again is followed, under its own rule", async () => {
  const routes = {
    "/start": html(form(USERNAME, "/discover")),
    "/discover": redirect("https://provider.test/account"),
    "/account": html(form(USERNAME, "/second")),
    "/second": html(form(PASSWORD, "/finish")),
    "/finish": redirect("https://example.com/session"),
  };
  const login = await scene(routes, { flags: ["--url", "https://provider.test"] });
  const { code, site: asked } = await login.refusal();
  assert.deepEqual([code, asked], ["approval_required", "provider.test"]);

  await relay.setRule("provider.test", "allow");
  assert.equal((await login.signIn()).outcome, "submitted");
  assert.deepEqual(
    site.posts.map(({ host, form: sent }) => [host, sent]),
    [
      ["example.com", { username: "alice" }],
      ["provider.test", { username: "alice" }],
      ["provider.test", { password: login.password }],
    ],
  );
});

test("pages that ask for the account for ever are not followed for ever", async () => {
  const login = await scene({ "/start": html(form(USERNAME, "/second")), "/second": html(form(USERNAME, "/start")) });
  assert.match((await login.signIn()).next, /Look at the page/);
  assert.equal(site.posts.length, 5);
});

test("several matching logins give a choice by masked hint", async () => {
  const url = "https://choice.test/login";
  const ids = [];
  for (const username of ["alice@example.com", "robert@example.org"])
    ids.push(await relay.addLogin({ url, username, password: `for ${username}` }));
  await page.goto(url);
  site.forget();
  const { code, logins } = await agent.refusal("fill_login", { url });
  assert.equal(code, "ambiguous_login");
  assert.deepEqual(logins.map(({ hint }) => hint).toSorted(), ["al•••om", "ro•••rg"]);
  await agent.call("fill_login", { url, credentialId: logins.find(({ hint }) => hint === "ro•••rg").credentialId });
  assert.deepEqual(posted(), [{ username: "robert@example.org", password: "for robert@example.org" }]);
});

for (const [name, fields, settings = {}] of [
  ...[5, 6, 7, 8].map((digits) => [`${digits} boxes`, boxes(digits), { digits }]),
  ["one box, with SHA-256 and a minute's period", CODE, { algorithm: "sha256", period: 60 }],
  ["two boxes of three", boxes(2).replaceAll(`maxlength="1"`, `maxlength="3"`)],
  ["a masked box", CODE.replace("<input", `<input type="password"`)],
  [
    "a box that puts a gap in it",
    CODE.replace("<input", String.raw`<input oninput="value = value.replace(/^(\d{3})(?=\d)/, '$1 ')"`),
  ],
]) {
  test(`a code goes into ${name}`, async () => {
    const login = await scene(thenAsks(codeForm(fields)), {
      seed: `otpauth://totp/Example?secret=${SEED}&${new URLSearchParams(settings)}`,
    });
    assert.equal((await login.signIn()).outcome, "submitted");
    assert.equal(site.posts.length, 2);
    assertCurrentCode(lastCode().replace(" ", ""), settings);
  });
}

test("a code form that appears late is waited for", async () => {
  const late = `<h1>Example</h1><script>setTimeout(() => (document.body.innerHTML = ${JSON.stringify(form(CODE))}), 900)</script>`;
  assert.equal((await (await scene(thenAsks(html(late)), { seed: SEED })).signIn()).outcome, "submitted");
  assertCurrentCode(lastCode());
});

for (const [name, start] of Object.entries({
  heading: "<h1>Two-step verification</h1>",
  address: `<h1>Example</h1><script>history.replaceState(null, "", "/mfa")</script>`,
})) {
  test(`with no seed, a late code form is waited for if the page's ${name} tells of it`, async () => {
    const late = `<script>setTimeout(() => (document.body.innerHTML = ${JSON.stringify(form(CODE))}), 900)</script>`;
    assert.equal((await (await scene(thenAsks(html(start + late)))).signIn()).outcome, "code_required");
  });
}

test("after a code, a page about second factors is the destination", async () => {
  const { outcome, next } = await (
    await scene(
      { "/start": html(form(CODE, "/second")), "/second": html("<h1>Two-step verification</h1>") },
      { seed: SEED },
    )
  ).signIn();
  assert.deepEqual([outcome, next], ["submitted", undefined]);
});

test("a code that the site sent is asked of the owner, though the login has a seed", async () => {
  const asks = (words) => thenAsks(codeForm(`<p>${words}</p>${CODE}`));
  const login = await scene(asks("We sent a code to your email."), { seed: SEED });
  const { outcome, requestId } = await login.signIn();
  assert.deepEqual([outcome, site.posts.length], ["code_required", 1]);
  await relay.cli(["approval", "approve", requestId, "--code-stdin"], { input: "4817\n" });
  await agent.call("fill_login", { credentialId: login.credentialId });
  assert.equal(lastCode(), "4817");

  Object.assign(site.routes, asks("Use your authenticator, or the code that we sent."));
  assert.equal((await login.signIn()).outcome, "submitted");
  assertCurrentCode(lastCode());
});

test("a code that is about to expire is not sent", async () => {
  const settings = { period: 6 };
  const login = await scene(codeForm(CODE), { seed: `otpauth://totp/Example?secret=${SEED}&period=6` });
  await login.open();
  // The call comes with two of its code's six seconds left.
  await sleep((10_000 - (Date.now() % 6000)) % 6000);
  const expiring = totp(SEED, Date.now(), settings);
  await agent.call("fill_login", { credentialId: login.credentialId });
  assert.notEqual(lastCode(), expiring);
});

test("a form that comes back with a code box is sent again with the code", async () => {
  const again = `<p role=alert>Your authenticator code, please</p>${form(USERNAME + PASSWORD + CODE, "/second")}`;
  const login = await scene(
    thenAsks(({ form: { code } }) => html(code ? "<h1>Welcome</h1>" : again)),
    { seed: SEED },
  );
  assert.equal((await login.signIn()).outcome, "submitted");
  assert.deepEqual(
    posted().map(({ password }) => password),
    [login.password, login.password],
  );
  assertCurrentCode(posted()[1].code);
});

test("a code is not spread over the wrong number of boxes", async () => {
  const result = await (await scene(thenAsks(codeForm(boxes(8))), { seed: SEED })).signIn();
  assert.deepEqual(
    [result.filledFields, result.failedFields],
    [["username", "password"], [{ role: "totp", reason: "wrong_length" }]],
  );
  assert.equal(site.posts.length, 1);
});

test("a code that sends itself, and turns its button off meanwhile, is sent once", async () => {
  const script = `<script>
    const [box, button] = document.forms[0].elements;
    box.oninput = async () => {
      if (!box.value) return;
      button.disabled = true;
      await fetch("/check", { method: "POST", body: box.value }).then((response) => response.text());
      setTimeout(() => (button.disabled = false), 50);
      setTimeout(() => location.assign("/session"), 500);
    };
  </script>`;
  const login = await scene({ "/start": codeForm(CODE) + script, "/check": () => sleep(600, "") }, { seed: SEED });
  assert.equal((await login.signIn()).outcome, "submitted");
  assert.deepEqual(
    site.posts.map(({ path }) => path),
    ["/check"],
  );
});

test("no code is sent twice", async () => {
  const login = await scene(codeForm(CODE), { seed: `otpauth://totp/Example?secret=${SEED}&period=8` });
  const codes = new Set();
  for (const _attempt of [1, 2, 3]) {
    await login.signIn();
    codes.add(lastCode());
  }
  assert.equal(codes.size, 3);
});

for (const [name, after] of Object.entries({
  "a CAPTCHA": `<h1>One more step</h1><iframe title="hCaptcha challenge" width="300" height="400"></iframe>`,
  "a passkey prompt": "<h1>Use your passkey to confirm that it is you</h1><button>Try another way</button>",
  "a push to approve": "<h1>Approve sign in request</h1><p>Enter the number shown.</p><p>42</p>",
  "a push that only its button names": "<h1>Verify with your phone</h1><button>Send push</button>",
  "a choice of ways to sign in": "<h1>Select login method</h1><button>App</button><button>Key</button>",
  "a choice of second factors": "<h1>2-Step Verification</h1><button>Get a text</button><button>Get a call</button>",
})) {
  test(`${name} after the password is a challenge`, async () => {
    assert.equal((await (await scene(thenAsks(html(after)))).signIn()).outcome, "challenge");
  });
}

test("with no seed, the owner types the code in the console and the agent never sees it", async () => {
  const login = await scene(thenAsks(codeForm(boxes(8))));
  const { outcome, requestId, approvalUrl } = await login.signIn();
  assert.equal(outcome, "code_required");
  const again = () => agent.call("fill_login", { credentialId: login.credentialId });
  assert.equal((await again()).requestId, requestId);

  await owner.page.goto(approvalUrl);
  await owner.page.getByLabel("The code that the site sent you").fill("4817-2953");
  await owner.button("Send the code").click();
  assert.equal((await agent.call("vault_status", { requestId, waitSeconds: 0 })).status, "pending");
  await owner.confirm();
  assert.equal((await agent.call("vault_status", { requestId })).status, "approved");
  assert.deepEqual((await again()).filledFields, ["totp"]);
  assert.equal(lastCode(), "48172953");

  await relay.cli(["audit"]);
  assertAbsent([relay.replies, relay.log], "48172953");
  assertAbsentFromFolder(relay.home, "48172953");
});

test("a code typed on the command line serves one key, one login and one site, once", async () => {
  const login = await scene(codeForm(CODE));
  const { requestId } = await login.signIn();
  const approve = ["approval", "approve", requestId, "--code-stdin"];
  assert.match((await relay.tryCli(approve, { input: "\n" })).stderr, /needs the site's code/);
  await relay.cli(approve, { input: "AB-1234\n" });

  const other = await relay.createAgent("other");
  await (await other.drive()).page.goto(login.url);
  assert.equal((await other.call("fill_login", { credentialId: login.credentialId })).outcome, "code_required");
  assert.equal((await (await scene(codeForm(CODE))).signIn()).outcome, "code_required");
  await page.goto("https://app.example.com/start");
  assert.equal((await agent.call("fill_login", { credentialId: login.credentialId })).outcome, "code_required");
  assert.deepEqual(posted(), []);

  assert.equal((await login.signIn()).outcome, "submitted");
  assert.deepEqual(posted(), [{ code: "AB-1234" }]);
  assert.equal((await login.signIn()).outcome, "code_required");
});

test("the owner is not asked for a code that another site wants", async () => {
  const login = await scene({ ...thenAsks(redirect("https://example.org/third")), "/third": codeForm(CODE) });
  assert.equal((await login.refusal()).code, "site_mismatch");
});

test("the second rejection gives an edit link, and saving there ends the pause", async () => {
  const check = ({ form: { password } }) =>
    html(password === "the new one" ? "<h1>Welcome</h1>" : `<p role=alert>Wrong password.</p>${LOGIN_FORM}`);
  const login = await scene(thenAsks(check));
  assert.equal((await login.signIn()).editUrl, undefined);
  const { outcome, editUrl } = await login.signIn();
  assert.equal(outcome, "rejected");
  assert.equal((await login.refusal()).editUrl, editUrl);

  await owner.page.goto(editUrl);
  await owner.page.getByRole("dialog").locator("[name=password]").fill("the new one");
  await owner.button("Save").click();
  await owner.confirm();
  await owner.page.getByText("Paused").waitFor({ state: "detached" });
  assert.equal((await login.signIn()).outcome, "submitted");
});
