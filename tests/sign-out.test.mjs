// A guarded profile stays signed in for as long as the owner's leave stands, and no longer.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { html, makeCanary, startRelay, startSite } from "./support/index.mjs";

const site = await startSite({
  routes: {
    "/session": (_, response) => {
      response.setHeader("set-cookie", "session=1; HttpOnly");
      return html(`Welcome back<script>localStorage.token = sessionStorage.token = "token"</script>`);
    },
    "/account": ({ headers }) =>
      html(
        `<script>document.write(["${headers.cookie ?? ""}", localStorage.token, sessionStorage.token].join(""))</script>`,
      ),
  },
});
site.resolverRules.push(`MAP ported.test:8443 127.0.0.1:${site.httpsPort}`);
const relay = await startRelay({ site });
const agent = await relay.createAgent();
let { page } = await agent.drive();

/** Signs in to `host` under a grant of this scope. Resolves to the ids of the grant and the login. */
async function signIn(host, scope, username = "alice") {
  const url = `https://${host}/login`;
  const loginId = await relay.addLogin({
    url,
    name: `${username} at ${host}`,
    username,
    password: makeCanary(),
    allow: false,
  });
  await page.goto(url);
  const { requestId } = await agent.refusal("fill_login", { url, credentialId: loginId });
  const { id } = await relay.cli(["approval", "approve", requestId, "--scope", scope]);
  await agent.call("fill_login", { url, credentialId: loginId });
  assert.ok(await isSignedIn(host));
  return { grantId: id, loginId };
}

async function isSignedIn(host) {
  await page.goto(`https://${host}/account`);
  return (await page.innerText("body")) !== "";
}

await signIn("kept.test", "24h");

for (const [ending, host, scope, end] of [
  ["revoking the grant", "revoked.test", "1h", ({ grantId }) => relay.cli(["approval", "revoke", grantId])],
  ["never for a parent domain", "app.banned.test", "24h", () => relay.setRule("banned.test", "never")],
  ["taking back always", "asked.test", "always", () => relay.setRule("asked.test", "ask")],
  ["removing the login", "removed.test", "always", ({ loginId }) => relay.cli(["login", "remove", loginId])],
]) {
  test(`${ending} signs the open tab out at once, and no other site`, async () => {
    await end(await signIn(host, scope));
    await page.waitForURL(`https://${host}/account`);
    assert.equal(await page.innerText("body"), "");
    assert.ok(await isSignedIn("kept.test"));
  });
}

test("revoking deletes what a site on another port has stored, with no tab open there", async () => {
  const { grantId } = await signIn("ported.test:8443", "1h");
  const signedIn = page;
  page = await page.context().newPage();
  await signedIn.close();
  await relay.cli(["approval", "revoke", grantId]);
  assert.equal(await isSignedIn("ported.test:8443"), false);
});

test("a restart keeps the sign-ins whose leave stands, and ends the rest", async () => {
  await signIn("always.test", "always");
  await signIn("once.test", "once");
  await signIn("session.test", "session");
  await signIn("lifted.test", "always");
  await relay.restart();
  // With the browser not running.
  await relay.setRule("lifted.test", "never");
  await relay.setRule("lifted.test", "allow");
  ({ page } = await agent.drive());
  const signedIn = [];
  for (const name of ["kept", "always", "once", "session", "lifted", "revoked"]) {
    if (await isSignedIn(`${name}.test`)) signedIn.push(name);
  }
  assert.deepEqual(signedIn, ["kept", "always"]);
});

/** Signs in to `host` as one user, revokes that, and signs in as another. */
async function changeAccount(host) {
  const { grantId } = await signIn(host, "24h");
  await relay.cli(["approval", "revoke", grantId]);
  await signIn(host, "24h", "bob");
}

test("a restart keeps a sign-in that came after another account's was revoked", async () => {
  await changeAccount("changed.test");
  await relay.restart();
  ({ page } = await agent.drive());
  assert.ok(await isSignedIn("changed.test"));
});

test("after a crash, which may have brought the revoked session back, the site is signed out again", async () => {
  await changeAccount("crashed.test");
  const [profile] = readdirSync(join(relay.home, "profiles"));
  const pid = Number(
    readlinkSync(join(relay.home, "profiles", profile, "SingletonLock"))
      .split("-")
      .at(-1),
  );
  const disconnected = once(page.context().browser(), "disconnected");
  process.kill(pid, "SIGKILL");
  await disconnected;
  ({ page } = await agent.drive());
  assert.equal(await isSignedIn("crashed.test"), false);
  // The crash alone may have lost the cookie.
  const { records } = await relay.cli(["audit", "--limit", "1000"]);
  assert.equal(
    records.filter((record) => record.site === "crashed.test" && record.summary.startsWith("Signed the browser"))
      .length,
    2,
  );
});
