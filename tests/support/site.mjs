// A web server on loopback that plays every test site and records what it receives.

import { X509Certificate, createHash } from "node:crypto";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { defer, tempDir } from "./cleanup.mjs";
import { listen, output, waitFor } from "./process.mjs";

const RESERVED_HOSTS = ["example.com", "example.org", "example.net", "test", "example"].flatMap((domain) => [
  domain,
  `*.${domain}`,
]);

export const html = (body) =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>Test site</title><body>${body}</body></html>`;

export const LOGIN_FORM = `
  <form method="post" action="/session">
    <label>Username <input name="username" autocomplete="username"></label>
    <label>Password <input name="password" type="password" autocomplete="current-password"></label>
    <button type="submit">Sign in</button>
  </form>`;

const DEFAULT_ROUTES = {
  "/login": html(LOGIN_FORM),
  // Chromium tries https first, and keeps to http only if the site sends it back.
  "/plain-login": ({ url, host }, response) => {
    if (url.startsWith("http:")) return html(LOGIN_FORM);
    response.writeHead(302, { location: `http://${host}/plain-login` }).end();
  },
  "/session": html("<h1>Welcome back</h1>"),
};

/**
 * Starts the site. A browser that is given it reaches `hosts` (and the names reserved for examples
 * and tests) here, over http and https on their default ports.
 *
 * `routes` maps a path to HTML, or to `(request, response) => HTML`; a handler that returns nothing
 * answers through `response` itself. `DEFAULT_ROUTES` are there unless replaced.
 */
export async function startSite({ routes = {}, hosts = [] } = {}) {
  const site = new Site({ ...DEFAULT_ROUTES, ...routes });
  await site.start([...RESERVED_HOSTS, ...hosts]);
  return site;
}

/** Emits "request" with each entry of `requests`. */
class Site extends EventEmitter {
  /** `{ method, url, host, path, headers, body, form, at }`; `at` is on `performance.now()`'s clock. */
  requests = [];

  constructor(routes) {
    super();
    this.routes = routes;
  }

  async start(hosts) {
    const { key, cert, keyHash } = await makeCertificate();
    const plain = http.createServer((...exchange) => this.#answer("http", ...exchange));
    const secure = https.createServer({ key, cert }, (...exchange) => this.#answer("https", ...exchange));
    this.httpPort = await listen(plain);
    this.httpsPort = await listen(secure);
    for (const server of [plain, secure]) defer(() => server.close().closeAllConnections());

    /** The site by address, for a browser that maps no names. */
    this.origin = `http://127.0.0.1:${this.httpPort}`;
    this.resolverRules = hosts.flatMap((host) => [
      `MAP ${host}:80 127.0.0.1:${this.httpPort}`,
      `MAP ${host}:443 127.0.0.1:${this.httpsPort}`,
    ]);
    this.keyHash = keyHash;
  }

  get posts() {
    return this.requests.filter((request) => request.method === "POST");
  }

  /** Resolves to the first recorded request, past or future, that `matches`. */
  received(matches, options) {
    return waitFor("the site to receive a request", () => this.requests.find(matches), options);
  }

  forget() {
    this.requests = [];
  }

  async #answer(scheme, incoming, response) {
    const body = await text(incoming).catch(() => "");
    const at = performance.now();
    const url = new URL(incoming.url, `${scheme}://${incoming.headers.host}`);
    const { method, headers } = incoming;
    const form = Object.fromEntries(new URLSearchParams(body));
    const request = { method, url: url.href, host: url.host, path: url.pathname, headers, body, form, at };
    this.requests.push(request);
    this.emit("request", request);

    const route = this.routes[request.path];
    response.setHeader("content-type", "text/html; charset=utf-8");
    if (route === undefined) return response.writeHead(404).end(html("Not found"));
    const page = typeof route === "function" ? await route(request, response) : route;
    if (typeof page === "string") response.end(page);
  }
}

/** Self-signed. `keyHash` is what Chromium is told to trust it by. */
export async function makeCertificate() {
  const folder = tempDir("tls");
  await output("openssl", ["ecparam", "-genkey", "-name", "prime256v1", "-out", "key"], { cwd: folder });
  const request = ["req", "-x509", "-key", "key", "-subj", "/CN=Test site", "-days", "2"];
  const cert = await output("openssl", request, { cwd: folder });
  const publicKey = new X509Certificate(cert).publicKey.export({ type: "spki", format: "der" });
  return {
    key: readFileSync(join(folder, "key")),
    cert,
    keyHash: createHash("sha256").update(publicKey).digest("base64"),
  };
}
