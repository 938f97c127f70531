// The console, used as its owner would. With SCREENSHOTS set to a folder, each page is also saved there.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import {
  CARD,
  LOGIN_FORM,
  assertAbsent,
  connectStdioMcp,
  html,
  makeCanary,
  openOwnerPage,
  ownForm,
  startRelay,
  startSite,
  totp,
  waitFor,
} from "./support/index.mjs";

const MARKUP = `<img src=x onerror=alert()><b>bold</b>`;
const site = await startSite({
  routes: { "/login": html(`<script>document.title = ${JSON.stringify(MARKUP)}</script>${LOGIN_FORM}`) },
});
const relay = await startRelay({ site });
const { page, button, confirm, problems, setVerified } = await openOwnerPage();
page.setDefaultTimeout(10_000);
const password = makeCanary();
const url = "https://example.com/login";
let agent;
let tab;

const open = (name) => page.getByRole("navigation").getByRole("link", { name }).click();
const shows = (text) => page.getByText(text).first().waitFor();
const field = (name) => page.getByLabel(new RegExp(`^${name}`)).and(page.locator("input, select"));

/** Checks that the page fits a desktop and a phone, that its controls have names, and that markup stayed text. */
async function look(name) {
  for (const [width, height, colorScheme] of [
    [360, 740, "dark"],
    [1100, 760, "light"],
  ]) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    assert.ok(
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      `${name} overflows ${width} px`,
    );
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
  assert.doesNotMatch(
    await page.locator("body").ariaSnapshot(),
    /- (button|textbox|searchbox|combobox|checkbox|link):?$/m,
  );
  assert.equal(await page.locator("b, img[src=x]").count(), 0);
  assert.deepEqual(problems, []);
}

async function askToSignIn(args) {
  // A revocation signs the tab out by loading it again, which may interrupt this.
  await waitFor("the sign-in page", () => tab.goto(url).catch(() => false));
  return agent.refusal("fill_login", { url, ...args });
}

test("first-run set-up ends with an agent connected", async () => {
  await page.goto(relay.url);
  await shows("No passkey or authenticator app is enrolled yet");
  assert.equal(new URL(page.url()).origin, relay.consoleOrigin);
  await page.goto((await relay.cli(["console"])).enrolUrl);
  await shows("Create a passkey");
  await look("enrol");
  await button("Create a passkey").click();

  await field("Name").first().fill("Example");
  await field("Address").fill("example.com");
  await field("Username").fill("alice");
  await field("Password").fill(password);
  await look("setup");
  await button("Save").click();
  await shows("Confirm that it’s you");
  await look("proof");
  await confirm();
  await field("The agent’s name").fill("assistant");
  await button("Create the key").click();
  await confirm();
  const { mcpServers } = JSON.parse(await page.getByLabel("MCP configuration").textContent());
  await shows("Waiting for the agent’s first call");
  await look("setup-key");

  await (await connectStdioMcp(mcpServers.blindfill)).client.listTools();
  await shows("assistant is connected");
  agent = relay.agentWith("assistant", {
    key: mcpServers.blindfill.env.BLINDFILL_KEY,
    cdpUrl: mcpServers.playwright.env.PLAYWRIGHT_MCP_CDP_ENDPOINT,
  });
  tab = (await agent.drive()).page;
});

test("a request appears live, is approved by keyboard with a passkey, and its grant is revoked", async () => {
  await open("Requests");
  await shows("No request is waiting");
  await askToSignIn({ task: "Download last month’s invoice" });
  await shows("assistant wants to sign in to example.com");
  await look("requests");

  await field("Allow").focus();
  await page.keyboard.type("For 1");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await shows("Confirm that it’s you");
  await page.keyboard.press("Enter");
  await shows("assistant · example.com");
  assert.equal((await relay.cli(["approval", "list"])).grants[0].scope, "1h");
  await agent.call("fill_login", { url });
  assert.equal(site.posts.at(-1).form.password, password);
  await look("grants");

  await button("Revoke").click();
  await shows("Nothing is granted");
  await relay.cli(["approval", "approve", (await askToSignIn()).requestId]);
  await agent.call("fill_login", { url });
});

test("a login is edited, searched and revealed, and keeps its password", async () => {
  await open("Logins");
  await button("Edit").click();
  await field("Name").first().fill(MARKUP);
  await field("Email").fill("alice@example.com");
  await field("TOTP seed").fill("not base32!");
  await button("Add an address").click();
  await field("Address").last().fill("https://example.org/team/");
  await field("Matches").last().selectOption("starts_with");
  await button("Save").click();
  await confirm();
  await shows("The TOTP seed is neither");
  await look("login-form");
  await field("TOTP seed").fill("gezd gnbv gy3t qojq");
  await button("Save").click();
  await confirm();
  const [saved] = (await relay.cli(["login", "list"])).logins;
  assert.deepEqual(
    [saved.email, saved.hasTotp, saved.uris[1]],
    ["alice@example.com", true, { uri: "https://example.org/team/", match: "starts_with" }],
  );

  await relay.addLogin({ name: "Wiki", url: "https://wiki.test", username: "bob", password: "other" });
  await shows("Wiki");
  await look("logins");
  await page.getByRole("searchbox").fill("EXAMPLE.org");
  await page.getByText("Wiki").first().waitFor({ state: "detached" });
  assertAbsent(await page.content(), password);
  await button("Reveal").click();
  await setVerified(false);
  await button("Use my passkey").click();
  await page.getByRole("alert").waitFor();
  await setVerified(true);
  await confirm();
  assert.equal(await page.getByLabel("Password", { exact: true }).textContent(), password);
  await page.keyboard.press("Escape");
});

test("an authenticator app is enrolled, and approves from the link with no cookie; markup shows as text", async () => {
  await open("Settings");
  await button("Add a passkey or an app").click();
  await confirm();
  await button("Set up an app").click();
  const seed = await page.locator("code").textContent();
  await look("enrol-app");
  await field("Code").fill(totp(seed));
  await button("Enrol the app").click();
  await shows("Enrolled");
  await look("settings");
  await button("Sign out").click();
  await shows("Use this code");
  await look("sign-in");

  await page.goto((await askToSignIn({ task: MARKUP })).approvalUrl);
  await shows(MARKUP);
  assert.deepEqual(await page.locator("dd").allTextContents(), ["assistant", "example.com", MARKUP, MARKUP]);
  await look("approve");
  await button("Approve").click();
  await field("Code").fill(totp(seed, Date.now() + 30_000));
  await button("Use this code").click();
  await shows("Approved. The agent can go on.");
  assert.equal((await agent.call("fill_login", { url })).outcome, "submitted");
  await page.reload();
  await shows("already been approved");
});

test("vault_request saves a login and grants it on one page", async () => {
  const other = "https://example.net/login";
  const { approvalUrl, requestId } = await agent.call("vault_request", { url: other, task: "Renew the domain" });
  await page.goto(approvalUrl);
  assert.equal(await field("Allow").inputValue(), "24h");
  await field("Username or email").fill("carol");
  await field("The site’s password").fill(password);
  await look("approve-new-login");
  await button("Save and approve").click();
  await confirm();
  assert.equal((await agent.call("vault_status", { requestId })).status, "approved");
  await tab.goto(other);
  await agent.call("fill_login", { url: other });
  assert.deepEqual(site.posts.at(-1).form, { username: "carol", password });
});

test("a card is saved and given a policy, and a payment is confirmed against a countdown", async () => {
  await open("Cards");
  await button("Add a card").click();
  for (const [name, value] of [
    ["Card number", CARD.number],
    ["Expiry month", "3"],
    ["Expiry year", "41"],
    ["CVC", CARD.cvc],
  ])
    await field(name).fill(value);
  await look("card-form");
  await button("Save").click();
  await confirm();
  await button("Policy").click();
  for (const [name, value] of [
    ["Merchants", "shop.test"],
    ["Limit per payment", "5"],
    ["Limit per day", "10"],
    ["Currency", "usd"],
  ])
    await field(name).fill(value);
  await button("Save").click();
  await confirm();
  await shows("Allow shop.test up to 5.00 USD a payment");
  await look("cards");
  assertAbsent(await page.content(), CARD.number);

  site.routes["/checkout"] = ownForm({ total: "$24.90" });
  await tab.goto("https://shop.test/checkout");
  const payment = { url: tab.url(), amount: "19.90", currency: "USD" };
  await agent.refusal("fill_card", payment);
  await open("Requests");
  await shows("total differs");
  assert.match(await page.getByRole("timer").textContent(), /^(2:00|1:\d\d) left$/);
  await look("payment");
  await button("Approve").click();
  await confirm();
  assert.equal((await agent.call("fill_card", payment)).outcome, "filled");
});

test("an address is saved and verified, and an edit clears the mark", async () => {
  await open("Addresses");
  await button("Add an address").click();
  for (const [name, value] of [
    ["Name", "Home"],
    ["Street", MARKUP],
    ["City", "Town"],
  ])
    await field(name).fill(value);
  await button("Save").click();
  await confirm();
  await button("Verify").click();
  await confirm();
  await shows(MARKUP);
  await look("address-verify");
  await button("Mark as verified").click();
  await confirm();
  await button("Verify").waitFor({ state: "detached" });
  await look("addresses");
  await button("Edit").click();
  await confirm();
  await field("City").fill("Village");
  await button("Save").click();
  await confirm();
  await shows("Not verified");
});

test("rules, activity, browsers and keys", async () => {
  await open("Sites");
  await button("Add a rule").click();
  await field("Site").first().fill("https://www.Bank.test/login");
  await field("Rule").selectOption("never");
  await button("Save").click();
  await confirm();
  await shows("bank.test");
  await look("rules");

  await open("Activity");
  await shows("Set the rule to never");
  await look("activity");
  const { records } = await relay.cli(["audit", "fill"]);
  const fills = records.map(({ kind }) => kind).filter((kind) => kind === "fill");
  assert.ok(fills.length > 0 && fills.length < records.length, "decisions say the word too");
  await page.getByRole("combobox").selectOption("fill");
  await waitFor(
    "the fills alone",
    async () => String(await page.getByRole("listitem").locator(".tag").allTextContents()) === String(fills),
  );
  await page.getByRole("combobox").selectOption("reveal");
  await waitFor("the reveals", async () => (await page.getByRole("listitem").count()) === 3);
  await shows("Looked at the password");
  await button("Check for tampering").click();
  await shows("records are intact");

  await open("Browsers");
  await shows("The extension is not installed here");
  await shows("Guarded · For assistant");
  await look("browsers");

  await open("Keys");
  await shows("Last call");
  await look("keys");
  await button("Revoke").click();
  await button("Revoke", page.getByRole("dialog")).click();
  await shows("No agent has a key yet");
  assert.equal((await agent.refusal("vault_list")).code, "unauthorized");
});

test("the policy forbids inline script, other hosts and framing", async () => {
  const policy = (await page.goto(relay.consoleOrigin)).headers()["content-security-policy"];
  assert.match(policy, /default-src 'none'.*frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe|\*|https?:/);
  await assert.rejects(
    page.evaluate(() => (document.body.innerHTML = "<b>x</b>")),
    /TrustedHTML/,
  );
});
