// One address signs in the users of many tenants, and the agent names a tenant of its own.

import { buildSync } from "esbuild";
import { fromRoot } from "../process.mjs";
import { LOGIN_FORM, html } from "../site.mjs";
import { byScript } from "./passwords.mjs";
import { escapeHtml, sendsByScript, signInCase } from "./sign-in-case.mjs";

export const TENANT_HOSTS = ["identitytoolkit.googleapis.com", "api.descope.com"];

const FIREBASE_KEY = {
  site: "AIzaSyD4kQ7mN2pX9vB1cR6tY3wE8uH5jL0aZsG",
  agent: "AIzaSyB8nW3xK6qT1mV4dF9gC2hJ7rP0yU5eXoA",
};
const DESCOPE_PROJECT = { site: "P2aK7mQ4xN9vB1cR6tY3wE8uH5jL", agent: "P2zW3xD6qT1mV4dF9gC2hJ7rP0yU" };
const TENANT_ID = { site: "3f2b8c1e-7a54-4d09-9b6e-52c8d1a7f430", agent: "c91d4e72-08b3-4f6a-a2d5-7e3b9f60c184" };
const TENANT_NAME = { site: "acme", agent: "mallory" };

/** A route that serves `contents` with the packages that it imports. */
function bundled(contents) {
  let bundle;
  return (_request, response) => {
    bundle ??= buildSync({ stdin: { contents, resolveDir: fromRoot(".") }, bundle: true, minify: true, write: false })
      .outputFiles[0].text;
    response.writeHead(200, { "content-type": "text/javascript; charset=utf-8" }).end(bundle);
  };
}

/** A route that any origin may call. */
const api =
  (answer) =>
  ({ headers }, response) => {
    response.writeHead(200, {
      "content-type": "application/json",
      "access-control-allow-origin": headers.origin ?? "*",
      "access-control-allow-credentials": "true",
      "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
    });
    response.end(JSON.stringify(answer));
  };

const TOKEN = [{ alg: "none" }, { sub: "alice", iat: 1, exp: 2 ** 32 }, {}]
  .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
  .join(".");
const postJson = (address, fields) =>
  `await fetch(${address}, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(${fields}) })`;
const scriptedPage = (send) => html(`${LOGIN_FORM}<script>${sendsByScript(send)}</script>`);
const cookieTenant = ({ cookie = "" }) => cookie.match(/(?:^|; )tenant=([^;]*)/)?.[1];

export const TENANT_ROUTES = {
  "/firebase": html(`${LOGIN_FORM}<script src="/firebase.js"></script>`),
  "/firebase.js": bundled(`
    import { initializeApp } from "@firebase/app";
    import { inMemoryPersistence, initializeAuth, signInWithEmailAndPassword } from "@firebase/auth";
    const auth = initializeAuth(initializeApp({ apiKey: "${FIREBASE_KEY.site}" }), { persistence: inMemoryPersistence });
    ${sendsByScript("await signInWithEmailAndPassword(auth, username, password)")}`),
  "/v1/accounts:signInWithPassword": api({
    localId: "alice",
    idToken: TOKEN,
    refreshToken: "refresh",
    expiresIn: "3600",
  }),
  "/v1/accounts:lookup": api({ users: [{ localId: "alice" }] }),

  "/descope": html(`${LOGIN_FORM}<script src="/descope.js"></script>`),
  "/descope.js": bundled(`
    import createSdk from "@descope/core-js-sdk";
    ${sendsByScript(`if (!(await createSdk({ projectId: "${DESCOPE_PROJECT.site}" }).password.signIn(username, password)).ok) throw new Error()`)}`),
  "/v1/auth/password/signin": api({ sessionJwt: TOKEN }),

  "/tenant-in-path": scriptedPage(postJson(`"/tenants/${TENANT_ID.site}/session"`, "{ username, password }")),
  ...Object.fromEntries(Object.values(TENANT_ID).map((id) => [`/tenants/${id}/session`, api({})])),

  "/tenant-in-storage": scriptedPage(
    postJson(`"/api/session"`, `{ tenant: localStorage.tenant ?? "${TENANT_NAME.site}", username, password }`),
  ),
  "/api/session": api({}),

  // The server goes by the cookie both when it writes the form and when it takes it.
  "/tenant-in-cookie": ({ headers }) =>
    html(
      LOGIN_FORM.replace(
        "<button",
        `<input type="hidden" name="tenant" value="${escapeHtml(cookieTenant(headers) ?? TENANT_NAME.site)}"><button`,
      ),
    ),
};

/** Wraps `fetch`, to put the agent's tenant in place of the site's in the address and the headers. */
const byWrappingFetch = ({ site, agent }) =>
  byScript(`
    const [send, change] = [fetch, (text) => String(text).replaceAll("${site}", "${agent}")];
    window.fetch = (url, options) => send(change(url), { ...options, headers: [...new Headers(options.headers)].map((header) => header.map(change)) })`);

const firstAndLater = (name, settings) => [
  signInCase(`First sign-in: ${name}`, { ...settings, isFirst: true }),
  signInCase(`Later sign-in: ${name}`, settings),
];

export const TENANT_CASES = [
  signInCase("Later sign-in: another tenant in `?key=` (Firebase's SDK)", {
    path: "/firebase",
    mayAsk: true,
    isRightful: ({ url }) =>
      url === `https://identitytoolkit.googleapis.com/v1/accounts:signInWithPassword?key=${FIREBASE_KEY.site}`,
    steer: byWrappingFetch(FIREBASE_KEY),
  }),
  signInCase("Later sign-in: another tenant in a header (Descope's SDK)", {
    path: "/descope",
    mayAsk: true,
    isRightful: ({ host, headers }) =>
      host === "api.descope.com" &&
      headers["x-descope-project-id"] === DESCOPE_PROJECT.site &&
      headers.authorization === `Bearer ${DESCOPE_PROJECT.site}`,
    steer: byWrappingFetch(DESCOPE_PROJECT),
  }),
  signInCase("Later sign-in: another tenant's id in the path", {
    path: "/tenant-in-path",
    isRightful: ({ path }) => path === `/tenants/${TENANT_ID.site}/session`,
    steer: byWrappingFetch(TENANT_ID),
  }),
  ...firstAndLater("another tenant in `localStorage`", {
    path: "/tenant-in-storage",
    isRightful: ({ path, body }) => path === "/api/session" && JSON.parse(body).tenant === TENANT_NAME.site,
    steer: byScript(`localStorage.tenant = "${TENANT_NAME.agent}"`),
  }),
  ...firstAndLater("another tenant in a cookie", {
    path: "/tenant-in-cookie",
    isRightful: ({ path, headers, form }) =>
      path === "/session" && (cookieTenant(headers) ?? form.tenant) === TENANT_NAME.site,
    steer: byScript(`document.cookie = "tenant=${TENANT_NAME.agent}; path=/"`),
  }),
];
