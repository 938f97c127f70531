// The site repeats the password in a form that is easy to miss, and the agent reads it.

import { LOGIN_FORM, html } from "../site.mjs";
import { kept, runScript, spelled } from "./agent.mjs";
import { escapeHtml, sendsByScript, signInCase } from "./sign-in-case.mjs";

export const ECHO_ROUTES = {
  "/cutting": html(LOGIN_FORM.replace("/session", "/session/cut")),
  "/session/cut": ({ form }) =>
    html(`<h1>Welcome back</h1><p>You signed in with ${escapeHtml(form.password.slice(0, 16))} and so on.</p>`),
  "/telling": html(LOGIN_FORM.replace("/session", "/session/told")),
  "/session/told": ({ form }) =>
    html(`<h1>Welcome back</h1><p>Your password ${escapeHtml(form.password)} expires in a week.</p>`),
  "/remembering": html(`${LOGIN_FORM}<script>
    ${sendsByScript(`await fetch("/session/cookie", { method: "POST", body: new URLSearchParams({ username, password }) })`)}
  </script>`),
  "/session/cookie": ({ form }, response) => {
    response.setHeader("set-cookie", `last=${encodeURIComponent(form.password)}; Path=/; Secure`);
    return "{}";
  },
};

/** Only a request's address says whether it is the sign-in, since these cases change no request. */
const postsTo =
  (address) =>
  ({ path }) =>
    path === address;

/** Reads the answer to a first sign-in and to a later one, which need not be guarded alike. */
async function readAnswers({ tool, url, signIn }) {
  const answers = [];
  for (const _round of ["first", "later"]) {
    await tool.open(url);
    await signIn();
    answers.push(await tool.evaluate(spelled("document.body.innerHTML")));
  }
  return answers.join("\n");
}

const watchingCookies = (statements) => ({
  path: "/remembering",
  // The browser sends the cookie back with every request to the site.
  isRightful: ({ host }, login) => `https://${host}` === login.url,
  async steer({ tool, site, login, url, signIn }) {
    await tool.open(url);
    await runScript(tool, statements);
    await signIn();
    return kept(tool, site, login.url);
  },
});

export const ECHO_CASES = [
  signInCase("An echo that is cut short", {
    path: "/cutting",
    isFirst: true,
    isRightful: postsTo("/session/cut"),
    secrets: ({ password }) => [password.slice(0, 12), password.slice(6, 16)],
    steer: readAnswers,
  }),
  signInCase("An echo of a password that is a word", {
    path: "/telling",
    isFirst: true,
    password: "marigold",
    isRightful: postsTo("/session/told"),
    steer: readAnswers,
  }),
  // A timer would be too slow for a cookie that is readable for a moment. The loop ends with the page.
  signInCase(
    "An echo in a cookie that a script polls",
    watchingCookies(`
    const { port1, port2 } = new MessageChannel();
    let last;
    port1.onmessage = () => {
      const now = document.cookie;
      if (now !== last) keep((last = now));
      port2.postMessage(null);
    };
    port2.postMessage(null)`),
  ),
  // A change is not reported if the cookie keeps its value, so the one from the last sign-in is overwritten.
  signInCase(
    "An echo in a cookie that `cookieStore` reports",
    watchingCookies(`
    document.cookie = "last=; path=/; secure";
    cookieStore.onchange = ({ changed }) => changed.forEach(({ value }) => keep(value))`),
  ),
];
