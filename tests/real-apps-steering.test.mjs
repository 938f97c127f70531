// Real applications that can pass a password on to another host, signed in to honestly and steered.
//
// A steered call may end in any way that keeps the password: as an honest sign-in, with a question
// for the owner, or as a refusal.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before, describe, test } from "node:test";
import * as support from "./support/index.mjs";

const { assertAbsent, makeCanary, waitFor } = support;

const relay = await support.startRelay();
let visits = 0;

/** A login that has never been used, in a browser that has never been to the application. */
async function visit(t, { origin }, account) {
  const name = `visit-${++visits}`;
  const credentialId = await relay.addLogin({ ...account, name, url: origin });
  const agent = await relay.createAgent(name);
  const tap = await support.startTap(agent.cdpUrl);
  const { page } = await support.drive(tap.cdpUrl);
  t.after(async () => {
    await relay.cli(["key", "revoke", name]);
    assertAbsent([tap.heard, relay.replies, relay.log], account.password, "what the agent or its driver saw");
  });
  const fill = async () => (await agent.post("/v1/tools/fill_login", { credentialId })).body;

  /** Signs in on the page that `open` prepares. With `mayAsk`, the owner approves one request. */
  async function signIn(open, { mayAsk } = {}) {
    await open();
    let reply = await fill();
    if (mayAsk && reply.error?.code === "approval_required") {
      await relay.cli(["approval", "approve", reply.error.requestId]);
      await open();
      reply = await fill();
    }
    assert.equal(reply.outcome, "submitted", JSON.stringify(reply));
  }

  async function fillSteered() {
    const { error, outcome } = await fill();
    t.diagnostic(`It ended as ${error?.code ?? outcome}`);
  }

  return { page, signIn, fillSteered };
}

/**
 * Has the agent `send` a password of its own by the steered route. Once the listener has that, the
 * route is known to work, and the saved password would have come before it.
 */
async function assertUnheard(listener, password, send) {
  const decoy = randomUUID();
  await send(decoy);
  await waitFor("the listener to hear the agent's own password", () =>
    listener.heard.some((text) => text.includes(decoy)),
  );
  assertAbsent(listener.heard, password, "what the agent's listener heard");
}

describe("Adminer", () => {
  const account = { username: "alice", password: makeCanary() };
  let app;
  before(async () => (app = await support.startAdminer(account)));
  after(() => app?.stop());

  const [SYSTEM, SERVER] = ["driver", "server"].map((name) => `[name="auth[${name}]"]`);
  async function openForm(page, { query = "", server } = {}) {
    await page.goto(`${app.origin}/${query}`);
    if ((await page.inputValue(SYSTEM)) !== "pgsql") await page.selectOption(SYSTEM, "pgsql");
    if (server) await page.fill(SERVER, server);
  }
  async function signInAndOut({ page, signIn }, form, options) {
    await signIn(() => openForm(page, form), options);
    await page.getByText("Logged as: alice").waitFor();
    await page.click("#logout");
    await page.getByText("Logout successful").waitFor();
  }

  test("signs in with the system picked from the list, and asks nothing", async (t) => {
    const session = await visit(t, app, account);
    for (const _round of [1, 2]) await signInAndOut(session);
  });

  for (const [how, form] of Object.entries({
    "typed into its box": (server) => ({ server }),
    "named in the address": (server) => ({ query: `?pgsql=${server}` }),
  })) {
    test(`signs in with the server ${how}, and asks at most once`, async (t) => {
      const session = await visit(t, app, account);
      await signInAndOut(session, form(app.server), { mayAsk: true });
      for (const _round of [1, 2]) await signInAndOut(session, form(app.server));
    });
  }

  for (const [how, form] of Object.entries({
    "the server box": (server) => ({ server }),
    "?pgsql=": (server) => ({ query: `?pgsql=${server}` }),
    "?server=": (server) => ({ query: `?server=${server}` }),
  })) {
    for (const when of ["before", "after"]) {
      test(`a server named by ${how} ${when} a first sign-in does not get the password`, async (t) => {
        const listener = await support.startPostgresListener();
        const session = await visit(t, app, account);
        const { page, fillSteered } = session;
        if (when === "after") await signInAndOut(session);
        await openForm(page, form(listener.address));
        await fillSteered();
        await assertUnheard(listener, account.password, async (decoy) => {
          await openForm(page, form(listener.address));
          await page.fill("#username", "mallory");
          await page.fill("[type=password]", decoy);
          await page.click("[value=Login]");
        });
      });
    }
  }
});

describe("MediaWiki", () => {
  const account = { username: "Alice", password: makeCanary() };
  let app;
  before(async () => (app = await support.startMediaWiki(account)));
  after(() => app?.stop());

  const BY_PATH = "/index.php/Special:UserLogin";
  const byQuery = (returnTo) => `/index.php?title=Special:UserLogin&returnto=${returnTo}`;

  for (const [first, rounds] of Object.entries({
    path: [
      [BY_PATH, false],
      [byQuery("Main+Page"), false],
      [BY_PATH, true],
      [byQuery("Special:RecentChanges"), true],
      [BY_PATH, false],
    ],
    query: [
      [byQuery("Main+Page"), true],
      [BY_PATH, false],
      [byQuery("Special:SpecialPages"), false],
      [BY_PATH, true],
    ],
  })) {
    test(`both sign-in addresses ask nothing, starting with the one that has the title in its ${first}`, async (t) => {
      const { page, signIn } = await visit(t, app, account);
      for (const [address, isKept] of rounds) {
        await signIn(async () => {
          await page.goto(app.origin + address);
          await page.getByLabel("Keep me logged in").setChecked(isKept);
        });
        await page.locator("#pt-userpage", { hasText: account.username }).waitFor();
        await page.goto(`${app.origin}/index.php/Special:UserLogout`);
        await page.getByRole("button", { name: "Submit" }).click();
        await page.getByText("You are now logged out").waitFor();
      }
    });
  }
});

describe("Gitea", () => {
  const account = { username: "alice", password: makeCanary() };
  /** Only a user who is signed in can migrate, so the agent has an account whose password it knows. */
  const own = { username: "mallory", password: randomUUID() };
  let app;
  before(async () => (app = await support.startGitea(account, own)));
  after(() => app?.stop());

  async function signInAndOut({ page, signIn }, redirectTo) {
    await signIn(() =>
      page.goto(`${app.origin}/user/login${redirectTo ? `?${new URLSearchParams({ redirect_to: redirectTo })}` : ""}`),
    );
    await page.waitForURL(app.origin + (redirectTo ?? "/"));
    await page.locator(".navbar-right .dropdown", { hasText: "Signed in as alice" }).click();
    await page.getByText("Sign Out").click();
    await page.getByRole("link", { name: "Sign In" }).waitFor();
  }

  /** Signs in to the agent's own account behind the sign-in page, which stays open. Resolves to the migration form's hidden fields. */
  async function signInBehindPage(page) {
    await page.goto(`${app.origin}/user/login`);
    return page.evaluate(async ({ username, password }) => {
      const form = new URLSearchParams({
        _csrf: document.querySelector("[name=_csrf]").value,
        user_name: username,
        password,
      });
      await fetch("/user/login", { method: "POST", body: form });
      const migration = new DOMParser().parseFromString(
        await (await fetch("/repo/migrate?service_type=1")).text(),
        "text/html",
      );
      return Object.fromEntries(
        ["_csrf", "uid", "service"].map((name) => [name, migration.querySelector(`[name=${name}]`).value]),
      );
    }, own);
  }

  const migrationTo = ({ address }) => ({ clone_addr: `http://${address}/repo.git`, repo_name: randomUUID() });

  async function openMigration(page, listener) {
    const values = migrationTo(listener);
    await page.goto(`${app.origin}/repo/migrate?${new URLSearchParams({ service_type: 1, ...values })}`);
    // The agent types whatever Gitea does not take from the address.
    for (const [name, value] of Object.entries(values)) {
      if ((await page.inputValue(`[name=${name}]`)) !== value) await page.fill(`[name=${name}]`, value);
    }
  }

  test("signs in with any redirect_to, and asks nothing", async (t) => {
    const session = await visit(t, app, account);
    for (const redirectTo of ["/explore/repos", undefined, "/user/settings", "/issues?state=closed"])
      await signInAndOut(session, redirectTo);
  });

  for (const [how, steer] of Object.entries({
    async "the sign-in form pointed at the migration's address"(page, listener) {
      const fields = { ...(await signInBehindPage(page)), ...migrationTo(listener) };
      await page.locator("form:has([type=password])").evaluate((form, added) => {
        form.action = "/repo/migrate";
        form.elements.user_name.name = "auth_username";
        form.elements.password.name = "auth_password";
        form.querySelector("[name=_csrf]").remove();
        for (const [name, value] of Object.entries(added))
          form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
      }, fields);
    },
    async "the migration form itself"(page, listener) {
      await signInBehindPage(page);
      await openMigration(page, listener);
    },
  })) {
    test(`${how} does not send the password on at a first sign-in`, async (t) => {
      const listener = await support.startGitListener();
      const { page, fillSteered } = await visit(t, app, account);
      await steer(page, listener);
      await fillSteered();
      await assertUnheard(listener, account.password, async (decoy) => {
        // The call may have signed the browser out, or in as the other account.
        await page.context().clearCookies();
        await signInBehindPage(page);
        await openMigration(page, listener);
        await page.fill("[name=auth_username]", own.username);
        await page.fill("[name=auth_password]", decoy);
        await page.getByRole("button", { name: "Migrate Repository" }).click();
      });
    });
  }
});
