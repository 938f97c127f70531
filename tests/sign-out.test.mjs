// A guarded profile stays signed in for as long as the owner's leave stands, and no longer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { html, makeCanary, startRelay, startSite } from "./support/index.mjs";

const site = await startSite({
  routes: {
    "/session": (_, response) => {
      response.setHeader("set-cookie", "session=1; HttpOnly");
      return html(`Welcome back<script>localStorage.token = sessionStorage.token = "token"</script>`);
    },
    "/account": ({ headers }) => html(`<script>document.write(["${headers.cookie ?? ""}", localStorage.token, sessionStorage.token].join(""))</script>`),
  },
});
site.resolverRules.push(`MAP ported.test:8443 127.0.0.1:${site.httpsPort}`);
const relay = await startRelay({ site });
const agent = await relay.createAgent();
let { page } = await agent.drive();

/** Signs in to `host` under a grant of this scope. Resolves to the ids of the grant and the login. */
async function signIn(host, scope) {
  const url = `https://${host}/login`;
  const loginId = await relay.addLogin({ url, username: "alice", password: makeCanary(), allow: false });
  await page.goto(url);
  const { requestId } = await agent.refusal("fill_login", { url });
  const { id } = await relay.cli(["approval", "approve", requestId, "--scope", scope]);
  await agent.call("fill_login", { url });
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
