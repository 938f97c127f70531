// The outcome is what was seen, and a login that keeps being refused is paused.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CODE,
  LOGIN_FORM,
  PASSWORD,
  SEED,
  USERNAME,
  form,
  html,
  singlePage,
  startSignInRig,
} from "./support/index.mjs";

const { site, agent, context, scene, posted } = await startSignInRig();

const WRONG = "<p role=alert>Wrong password.</p>";
const CAPTCHA = `<iframe title="reCAPTCHA" width="304" height="78"></iframe>`;
const HOSTED_CAPTCHA = `<div><template shadowrootmode="closed">${CAPTCHA}</template><input type="hidden"></div>`;
const PIN_FORM = form(`<label>Your PIN <input name="pin" type="password"></label>`);
const CHANGE_FORM = `<form method="post"><label>Old password <input type="password"></label>
  <label>New password <input type="password"></label><button>Change password</button></form>`;
const literal = JSON.stringify;
const slowly = (ms, page) => () => sleep(ms, page);
const LONG_PAGE = LOGIN_FORM + "<p>Footer</p>".repeat(30);
const cover = (attributes, text) =>
  `<div ${attributes} style="position: fixed; inset: 0; background: #0008"><p>${text}</p><button>OK</button></div>`;
const endsWith = (markup) => ({
  "/start": singlePage(`await send(); document.body.insertAdjacentHTML("beforeend", ${literal(markup)});`, LONG_PAGE),
  "/api": "",
});
const answeredBy = (answer) => ({ "/start": html(form(USERNAME + PASSWORD, "/answer")), "/answer": answer });

for (const [name, routes] of Object.entries({
  "an error page with no form": answeredBy(html("<h1>Login failed</h1><a href=/start>Back</a>")),
  "the same with a closed form for a new password": answeredBy(
    html(`<h1>Incorrect password</h1><div hidden>${CHANGE_FORM}</div>`),
  ),
  "an error in a dialog over the form": endsWith(cover("role=dialog", "Incorrect password")),
  "the same on a new page": answeredBy(html(LONG_PAGE + cover("role=dialog", "Incorrect password"))),
  "an unmarked toast far from the form": endsWith("<div>Invalid login.</div>"),
  "a bare 401": answeredBy((_request, response) => void response.writeHead(401).end("No.")),
  "a spinner and then an error": {
    "/start": singlePage(
      `show("<h1>Shop</h1><div class=spinner>o</div>"); await send(); await sleep(1200); show(${literal(WRONG + LOGIN_FORM)});`,
    ),
    "/api": "",
  },
  "a slow answer while the form is away": {
    "/start": singlePage(`show("<p>One moment</p>"); await send(); show(${literal(WRONG + LOGIN_FORM)});`),
    "/api": slowly(1500, ""),
  },
  "a page that says to wait and then moves to an error": {
    ...answeredBy(html(`<meta http-equiv="refresh" content="1; url=/error"><h1>Checking your details</h1>`)),
    "/error": html(WRONG + LOGIN_FORM),
  },
  "a notice of too many attempts": answeredBy(html("<p role=alert>Too many attempts. Try again in 15 minutes.</p>")),
  "a 401 to a script, in words of the site's own": {
    "/start": singlePage(`await send(); main.append("Nope.");`),
    "/api": (_request, response) => void response.writeHead(401).end(),
  },
  "an alert in unknown words that stays": {
    "/start": singlePage(`await send(); main.insertAdjacentHTML("afterbegin", "<p role=alert>Nix da.</p>");`),
    "/api": "",
  },
  "the form again, at www": answeredBy(
    (_request, response) => void response.writeHead(303, { location: "https://www.example.com/start" }).end(),
  ),
  "a return to the username step": {
    "/start": singlePage(`await send(); show(${literal(form(USERNAME))});`),
    "/api": "",
  },
  "a slow error": {
    "/start": singlePage(`await send(); main.insertAdjacentHTML("afterbegin", ${literal(WRONG)});`),
    "/api": slowly(6000, ""),
  },
})) {
  test(`${name} is a rejection`, async () => {
    const login = await scene(routes);
    assert.equal((await login.signIn()).outcome, "rejected");
    assert.deepEqual(posted(), [{ username: "alice", password: login.password }]);
  });
}

for (const [name, routes] of Object.entries({
  "a page that swaps its form for a welcome": {
    "/start": singlePage(`await send(); show("<h1>Welcome</h1>");`),
    "/api": "",
  },
  "an alert that only reports progress": {
    "/start": singlePage(
      `main.insertAdjacentHTML("afterbegin", "<p role=alert>Checking your details…</p>"); await send(); show("<h1>Welcome</h1>");`,
    ),
    "/api": slowly(500, ""),
  },
  "a spinner beside a CAPTCHA that passed by itself": {
    "/start": singlePage(
      `event.target.outerHTML = "<p>Signing in…</p>"; await send(); show("<h1>Welcome</h1>");`,
      LOGIN_FORM + CAPTCHA,
    ),
    "/api": slowly(500, ""),
  },
  "a toast before the page moves on": {
    "/start": singlePage(
      `await send(); main.insertAdjacentHTML("afterbegin", "<p role=alert>Nice to have you.</p>"); await sleep(800); show("<h1>Home</h1>");`,
    ),
    "/api": "",
  },
  "a slow answer under a notice from before": {
    "/start": singlePage(
      `await fetch("/token"); await send(); show("<h1>Home</h1>");`,
      `<p role=alert>Your session has expired</p>${LOGIN_FORM}`,
    ),
    "/api": slowly(4500, ""),
  },
  "a home page that warns of failed attempts": answeredBy(
    html(`<p role=alert>2 failed login attempts</p><button>Log out</button>`),
  ),
  "the same with a form for a new password": answeredBy(
    html(`<p role=alert>2 failed login attempts</p>${CHANGE_FORM}<button>Log out</button>`),
  ),
  "an offer to turn on a second factor": answeredBy(
    html("<h1>Set up two-step verification</h1><button>Not now</button>"),
  ),
  "a page of settings for a second factor": answeredBy(
    html(
      `<h1>Two-factor authentication</h1><a href="/on">Enable two-factor authentication</a><script>history.replaceState(null, "", "/mfa")</script>`,
    ),
  ),
  "a home page that lists second factors": answeredBy(
    html("<h1>Two-factor authentication</h1><button>Log out</button>"),
  ),
  "a home page that lets the password be changed": answeredBy(
    html(`<h1>Account</h1>${CHANGE_FORM}<button>Log out</button>`),
  ),
  "a home page with a CAPTCHA": answeredBy(html(`<h1>Home</h1>${CAPTCHA}<a hidden href="/logout">Leave</a>`)),
  "a home page with an image that never loads": {
    ...answeredBy(html(`<h1>Home</h1><img src="/never">`)),
    "/never": () => {},
  },
  "a dashboard that mentions failed sign-ins": answeredBy(
    html(`<h1>Dashboard</h1><p>Failed login attempts</p>${"<p>News</p>".repeat(12)}`),
  ),
  "the same beside the form, which is only hidden": {
    "/start": singlePage(
      `await send(); event.target.hidden = true; main.insertAdjacentHTML("beforeend", "<p>Failed login attempts</p>" + "<p>News</p>".repeat(12));`,
    ),
    "/api": "",
  },
  "a home page with an alert and a text box": answeredBy(
    html(`<p role=alert>Your trial ends soon</p><label>Note <input name=note></label>`),
  ),
})) {
  test(`${name} is a success`, async () => {
    const { outcome, next } = await (await scene(routes)).signIn();
    assert.deepEqual({ outcome, next }, { outcome: "submitted", next: undefined });
  });
}

test("an outcome that was not seen says so, and does not forgive a rejection", async () => {
  const refuses = answeredBy(html(WRONG + LOGIN_FORM));
  const login = await scene(refuses);
  assert.equal((await login.signIn()).outcome, "rejected");
  for (const routes of [
    { "/start": singlePage("await send();"), "/api": "" },
    answeredBy((_request, response) => void response.writeHead(503).end("Later")),
  ]) {
    Object.assign(site.routes, routes);
    const { outcome, next } = await login.signIn();
    assert.equal(outcome, "submitted");
    assert.match(next, /not seen to accept or refuse/);
  }
  Object.assign(site.routes, refuses);
  assert.equal((await login.signIn()).outcome, "rejected");
  assert.equal((await login.refusal()).code, "login_paused");
});

test("a form that is only covered is not taken for a success", async () => {
  assert.match((await (await scene(endsWith(cover("", "Nope")))).signIn()).next, /not seen to accept or refuse/);
});

test("a button that waits for a CAPTCHA is a challenge", async () => {
  const login = await scene(
    html(LOGIN_FORM.replace("<button", `${HOSTED_CAPTCHA}<button disabled`) + "<p>Words</p>".repeat(1200)),
  );
  assert.equal((await login.signIn()).outcome, "challenge");
  assert.deepEqual(posted(), []);
});

test("a form that is not valid is no challenge, though it has a CAPTCHA", async () => {
  const login = await scene(html(LOGIN_FORM.replace("<button", `${CAPTCHA}<input type="checkbox" required><button`)));
  assert.equal((await login.signIn()).outcome, "failed");
});

test("a password that leads to a second factor forgives a rejection", async () => {
  const login = await scene(answeredBy(""));
  for (const expected of ["rejected", "challenge", "rejected", "challenge"]) {
    site.routes["/answer"] = html(expected === "rejected" ? WRONG + LOGIN_FORM : PIN_FORM);
    assert.equal((await login.signIn()).outcome, expected);
  }
});

test("a CAPTCHA in front of the form is a challenge", async () => {
  const { outcome, filledFields } = await (await scene(html(`<h1>One more step</h1>${HOSTED_CAPTCHA}`))).signIn();
  assert.deepEqual([outcome, filledFields], ["challenge", []]);
});

for (const [name, answer] of Object.entries({
  "a complaint about the CAPTCHA alone": `<p role=alert>Please complete the CAPTCHA.</p>${LOGIN_FORM}${CAPTCHA}`,
  "a PIN after the password": PIN_FORM,
  "a demand for a new password": `<h1>Your password has expired</h1>${CHANGE_FORM}`,
  "such a demand beside a way to sign out": `<h1>Your password has expired</h1>${CHANGE_FORM}<button>Log out</button>`,
})) {
  test(`${name} is a challenge that does not count against the login`, async () => {
    const login = await scene(answeredBy(html(answer)));
    for (const _attempt of [1, 2, 3]) assert.equal((await login.signIn()).outcome, "challenge");
  });
}

test("a demand for a new password is a challenge while the old form is still there", async () => {
  for (const opacity of [1, 0.05]) {
    const login = await scene(
      endsWith(`<div style="opacity: ${opacity}"><h1>Your password has expired</h1>${CHANGE_FORM}</div>`),
    );
    assert.equal((await login.signIn()).outcome, "challenge");
  }
});

test("a sign-in that works forgives a rejection", async () => {
  const login = await scene(answeredBy(""));
  for (const expected of ["rejected", "submitted", "rejected", "submitted"]) {
    site.routes["/answer"] = html(expected === "rejected" ? WRONG + LOGIN_FORM : "<h1>Welcome</h1>");
    assert.equal((await login.signIn()).outcome, expected);
  }
});

test("a refusal beside a CAPTCHA is a challenge, and still counts", async () => {
  const login = await scene(answeredBy(html(WRONG + LOGIN_FORM + CAPTCHA)));
  for (const _attempt of [1, 2]) assert.equal((await login.signIn()).outcome, "challenge");
  assert.equal((await login.refusal()).code, "login_paused");
});

test("two refused codes pause the login, though its password is good", async () => {
  const routes = {
    ...answeredBy(html(form(CODE, "/check"))),
    "/check": html(`<p role=alert>Wrong code.</p>${form(CODE)}`),
  };
  const login = await scene(routes, { seed: `otpauth://totp/Example?secret=${SEED}&period=5` });
  assert.match((await login.signIn()).next, /refused the one-time code/);
  assert.equal((await login.signIn()).outcome, "rejected");
  assert.equal((await login.refusal()).code, "login_paused");
});

test("several tabs at once cannot get past the pause", async (t) => {
  const { credentialId, url } = await scene(answeredBy(slowly(300, html(WRONG + LOGIN_FORM))));
  const urls = [1, 2, 3, 4].map((tab) => `${url}?${tab}`);
  for (const address of urls) {
    const tab = await context.newPage();
    t.after(() => tab.close());
    await tab.goto(address);
  }
  site.forget();
  const replies = await Promise.all(
    urls.map((address) => agent.post("/v1/tools/fill_login", { url: address, credentialId })),
  );
  const results = replies.map(({ body }) => body.outcome ?? body.error.code);
  assert.deepEqual(results.toSorted(), ["login_paused", "login_paused", "rejected", "rejected"]);
  assert.equal(site.posts.length, 2);
});

test("an error at a later step tells what was already sent", async () => {
  const login = await scene({
    "/start": html(form(USERNAME, "https://example.org/second")),
    "/second": html(form(PASSWORD)),
  });
  const error = await login.refusal();
  assert.equal(error.code, "site_mismatch");
  assert.deepEqual(error.filledFields, ["username"]);
  assert.deepEqual(posted(), [{ username: "alice" }]);
});
