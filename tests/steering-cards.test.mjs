// A card goes only into the request that the shop itself would have made, for the total that its server sent.
// Each case pays honestly first, and then again with the driver's hand in it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ADYEN,
  CARD,
  CARD_FIELDS,
  HOSTED,
  STRIPE,
  adyenFrames,
  connectPrinted,
  frame,
  hostedForm,
  html,
  json,
  keyedStripeForm,
  ownForm,
  singlePageShop,
  startPayRig,
  unscramble,
  waitFor,
} from "./support/index.mjs";

const { site, relay, agent, page, context, addCard, approve, shop } = await startPayRig();
const receivers = () => site.requests.filter(({ body }) => body.includes(CARD.number));
const hidden = (name, value) => `<input type="hidden" name="${name}" value="${value}">`;
const setField = (name, value) =>
  page.evaluate(([key, text]) => void (document.forms[0][key].value = text), [name, value]);
const showTotal = (total) =>
  page.evaluate(
    (text) => void (document.querySelector("#total, tr:last-child td:last-child").textContent = text),
    total,
  );
const untracedIn = async ({ requestId }) => {
  const { facts } = (await relay.cli(["approval", "list"])).requests.find(({ id }) => id === requestId);
  return facts.filter(({ label }) => label === "Not from the merchant").map(({ value }) => value);
};
let merchants = 0;

/** Opens a checkout with one confirmation that warns of nothing, and pays. */
async function paysHonestly(t, markup, { prepare, ...options } = {}) {
  const { ask, call } = await shop(t, markup, options);
  await prepare?.();
  const request = await ask();
  assert.equal(request.warning, "Neither amount binds the merchant.");
  await approve(request);
  const reply = await call("pay_checkout");
  assert.equal(reply.outcome, "submitted", reply.next);
  assert.equal(receivers().length, 1);
}

/** Steers a checkout after the owner has confirmed it, and sees that nobody gets the card. */
async function isStopped(t, markup, steer, { prepare, ...options } = {}) {
  const opened = await shop(t, markup, options);
  await prepare?.();
  await approve(await opened.ask());
  await steer(opened);
  const reply = await opened.call("pay_checkout");
  assert.deepEqual(
    receivers().map(({ url }) => url),
    [],
  );
  assert.equal(reply.outcome, "failed");
  assert.match(reply.next, /could not be traced to the merchant's server/);
  return opened;
}

/** Resolves to a function that opens checkouts at a merchant where €25 needs no confirmation. */
async function underPolicy(t, merchant = `allowed${++merchants}.test`) {
  const cardId = await addCard();
  const { summary } = await relay.cli([
    "card",
    "allow",
    cardId,
    "--merchant",
    merchant,
    "--per-payment",
    "25",
    "--per-day",
    "100",
    "--currency",
    "EUR",
  ]);
  return Object.assign(
    (markup, amount, more) => shop(t, markup, { merchant, cardId, amount, currency: "EUR", ...more }),
    { summary },
  );
}

const marketplace = () =>
  ownForm({
    fields: `${hidden("merchant_id", "m_shop")}${hidden("deliver", "till")}${hidden("csrf", crypto.randomUUID())}${CARD_FIELDS}
    <label>Delivery note <textarea name="note"></textarea></label><label><input type="checkbox" name="terms"> Terms</label>`,
    more: `<form method="post" action="/gift-cards"><input type="hidden" name="number"></form>`,
  });
const fillIn = () => page.fill("[name=note]", "Ring twice").then(() => page.check("[name=terms]"));
site.routes["/gift-cards"] = html("Thank you for your order");

for (const [name, steer] of Object.entries({
  "another form of the shop": () => page.evaluate(() => void (document.forms[0].action = "/gift-cards")),
  "another merchant's id": () => setField("merchant_id", "m_evil"),
  "a changed hidden field": () => setField("deliver", "elsewhere"),
  "an added field": () =>
    page.evaluate((field) => document.forms[0].insertAdjacentHTML("beforeend", field), hidden("copy_to", "evil")),
  "an address that the driver rewrites": () =>
    page.route("**/charge", (route) => route.continue({ url: new URL("/gift-cards", page.url()).href }), { times: 1 }),
})) {
  test(`the shop's own form does not take the card to ${name}`, async (t) => {
    await paysHonestly(t, marketplace, { prepare: fillIn });
    await isStopped(t, marketplace, steer, { prepare: fillIn });
  });
}

test("the driver cannot change where the server redirects the card", async (t) => {
  site.routes["/moved"] = (_, response) => void response.writeHead(307, { location: "/charge" }).end();
  assert.equal((await (await shop(t, ownForm({ action: "/moved" }))).confirmed()).outcome, "submitted");
  const { confirmed } = await shop(t, ownForm({ action: "/moved" }));
  const cdp = await context.newCDPSession(page);
  t.after(() => cdp.detach());
  cdp.on("Fetch.requestPaused", ({ requestId }) =>
    cdp.send("Fetch.continueRequest", { requestId, url: new URL("/gift-cards", page.url()).href }),
  );
  await cdp.send("Fetch.enable", { patterns: [{ urlPattern: "*/charge" }] });
  await confirmed("fill_card");
  await page.click("button");
  await waitFor("the stop", () => page.url().startsWith("chrome-error:"));
  assert.deepEqual(
    receivers().map(({ path }) => path),
    ["/moved"],
  );
});

const configure = (changes) => page.evaluate((more) => void Object.assign(window.settings, more), changes);
site.routes["/echo"] = ({ url }, response) => json({ key: new URL(url).searchParams.get("q") })(null, response);

for (const [name, steer] of Object.entries({
  "another key": () => configure({ key: "pk_live_evil" }),
  "another account": () => configure({ account: "acct_evil" }),
  "another payment's id": () => configure({ intent: "pi_666666" }),
  "a key that the shop repeated": () =>
    page.evaluate(async () => void Object.assign(window.settings, await (await fetch("/echo?q=pk_live_evil")).json())),
  "a key that the driver served": async () => {
    await page.route("**/served", (route) => route.fulfill({ json: { account: "acct_evil" } }), { times: 1 });
    await page.evaluate(async () => void Object.assign(window.settings, await (await fetch("/served")).json()));
  },
})) {
  test(`a processor does not get the card under ${name}`, async (t) => {
    await paysHonestly(t, keyedStripeForm);
    await isStopped(t, keyedStripeForm, steer);
  });
}

test("after a stop the owner is shown what was untraced, and their yes covers only that", async (t) => {
  const { url, ask, call } = await isStopped(t, keyedStripeForm, () => configure({ key: "pk_live_other" }));
  for (const [key, outcome] of [
    ["pk_live_evil", "failed"],
    ["pk_live_evil", "submitted"],
  ]) {
    await page.goto(url);
    const request = await ask();
    assert.deepEqual(await untracedIn(request), [
      `key = ${outcome === "failed" ? "pk_live_other" : key}, sent to https://api.stripe.com`,
    ]);
    assert.match(request.warning, /someone else could get the card/);
    await approve(request);
    await configure({ key });
    assert.equal((await call("pay_checkout")).outcome, outcome);
  }
});

test("a card that the agent sends itself is stopped too, and the next call says why", async (t) => {
  const { url, confirmed, ask } = await shop(t, marketplace);
  await confirmed("fill_card");
  await setField("merchant_id", "m_evil");
  await page.click("button");
  await waitFor("the stop", () => page.url().startsWith("chrome-error:"));
  await page.goto(url);
  assert.match((await untracedIn(await ask("fill_card")))[0], /^merchant_id = m_evil/);
  assert.deepEqual(receivers(), []);
});

test("a seller that the driver chose by address or cookie is shown to the owner", async (t) => {
  const visit = await underPolicy(t);
  const chosen = ({ url, headers }) => {
    const seller = new URL(url).searchParams.get("s") ?? headers.cookie?.slice(2) ?? "m_shop";
    return ownForm({ total: "€4.80", fields: hidden("seller", seller) + CARD_FIELDS });
  };
  const { url, call, ask } = await visit(chosen, "4.80");
  assert.equal((await call("request_confirmation")).status, "approved");
  await page.goto(`${url}?s=m_evil`);
  assert.match((await untracedIn(await ask()))[0], /^seller = m_evil/);
  await context.addCookies([{ name: "s", value: "m_other", url }]);
  await page.goto(url);
  assert.match((await untracedIn(await ask()))[0], /^seller = m_other/);
});

test("a total that was edited passes no policy, and the owner sees the server's", async (t) => {
  const visit = await underPolicy(t);
  assert.equal((await (await visit(ownForm({ total: "€4.70" }), "4.70")).call("pay_checkout")).outcome, "submitted");
  const { ask } = await visit(ownForm({ total: "€480.00" }), "4.80");
  await showTotal("€4.80");
  const { facts, warning } = await ask();
  assert.deepEqual([facts["The page's total"], facts["The server's total"]], ["€4.80", "€480.00"]);
  assert.match(warning, /server sent a different total/);
});

test("a checkout that a form led to, or that a link opened in a new tab, is traced", async (t) => {
  const visit = await underPolicy(t);
  site.routes["/last-step"] = ownForm({ total: "€4.80" });
  const { call } = await visit(
    html(
      `<form method="post" action="/last-step"><input name="city" value="Oslo"><button>Next</button></form><a target="_blank" href="/last-step">Pay</a>`,
    ),
    "4.80",
  );
  const url = new URL("/last-step", page.url()).href;
  const [tab] = await Promise.all([context.waitForEvent("page"), page.click("a")]);
  await tab.waitForLoadState();
  assert.equal((await call("request_confirmation", { url })).status, "approved");
  await tab.close();
  await Promise.all([page.waitForURL(url), page.click("button")]);
  assert.equal((await call("pay_checkout", { url })).outcome, "submitted");
});

test("a page that the driver served passes no policy", async (t) => {
  const visit = await underPolicy(t);
  const { url, call, ask } = await visit(ownForm({ total: "€4.80" }), "4.80");
  assert.equal((await call("request_confirmation")).status, "approved");
  site.routes[new URL(url).pathname] = ownForm({ total: "€480.00" });
  await page.route(url, (route) => route.fulfill({ contentType: "text/html", body: ownForm({ total: "€4.80" }) }), {
    times: 1,
  });
  await page.reload();
  assert.match((await ask()).warning, /page could not be traced/);
});

test("a service worker may pass the page on, but not write it", async (t) => {
  const visit = await underPolicy(t);
  const worker = `oninstall = () => skipWaiting(); onfetch = (event) => event.respondWith(event.request.url.endsWith("?own")
    ? new Response(${JSON.stringify(ownForm({ total: "€4.70" }))}, { headers: { "content-type": "text/html" } }) 
    : fetch(event.request.url.endsWith("?other") ? "/cheaper" : event.request));`;
  site.routes["/worker.js"] = (_, response) =>
    void response.writeHead(200, { "content-type": "text/javascript" }).end(worker);
  const { url, call, ask } = await visit(ownForm({ total: "€4.80" }), "4.80");
  await page.evaluate(() =>
    navigator.serviceWorker
      .register("/worker.js")
      .then(() => navigator.serviceWorker.ready)
      .then(() => {}),
  );
  await page.goto(`${url}?own`);
  assert.match((await ask("pay_checkout", { amount: "4.70" })).warning, /page could not be traced/);
  site.routes["/cheaper"] = ownForm({ total: "€4.70" });
  await page.goto(`${url}?other`);
  assert.match((await ask("pay_checkout", { amount: "4.70" })).warning, /page could not be traced/);
  await page.goto(url);
  assert.equal((await call("pay_checkout")).outcome, "submitted");
});

const shown = () => page.waitForSelector("form");

test("a single-page shop pays under a policy only the total that its server sent", async (t) => {
  const visit = await underPolicy(t);
  const open = async (cents, amount) => {
    site.routes["/api/cart"] = json({ id: "ord_123456", total: cents, currency: "EUR" });
    const opened = await visit(singlePageShop, amount);
    await shown();
    return opened;
  };
  assert.equal((await (await open(470, "4.70")).call("pay_checkout")).outcome, "submitted");
  const edited = await open(48000, "4.80");
  await showTotal("€4.80");
  assert.equal((await edited.ask()).facts["The server's total"], "480.00 EUR");
  await page.route(
    "**/api/cart",
    (route) => route.fulfill({ json: { id: "ord_123456", total: 480, currency: "EUR" } }),
    { times: 1 },
  );
  assert.match((await (await open(48000, "4.80")).ask()).warning, /total could not be traced/);
});

for (const [name, path] of [
  ["another order", "/api/orders/ord_666666/pay"],
  ["another of its addresses", "/api/reviews"],
]) {
  test(`a single-page shop does not send the card to ${name}`, async (t) => {
    site.routes["/api/cart"] = json({ id: "ord_123456", total: 1990, currency: "EUR" });
    const options = { currency: "EUR", prepare: shown };
    await paysHonestly(t, singlePageShop, options);
    await isStopped(t, singlePageShop, () => page.evaluate((to) => void (window.payAt = () => to), path), options);
  });
}

test("a host that serves many sellers has no policy, and its sellers are told apart", async (t) => {
  const visit = await underPolicy(t, "checkout.stripe.com");
  assert.match(visit.summary, /checkout.stripe.com is shared by many sellers, so the policy never applies/);
  const { ask, call } = await visit(html(""), "4.80");
  const open = async (seller) => {
    const url = `${HOSTED}/c/pay/cs_live_${seller}`;
    await page.goto(url);
    await shown();
    return { url };
  };
  const first = await open("alice");
  const request = await ask("pay_checkout", first);
  assert.equal(request.facts.Seller, "pk_live_alice");
  assert.equal(
    request.warning,
    "This host is shared by many sellers, so its name does not say who is paid. Neither amount binds the merchant.",
  );
  await approve(request);
  assert.equal((await call("pay_checkout", first)).outcome, "submitted");

  const second = await ask("pay_checkout", await open("bob"));
  assert.doesNotMatch(second.warning, /same amount/);
  await relay.cli(["approval", "deny", second.requestId]);
  const again = await ask("pay_checkout", await open("alice"));
  assert.match(again.warning, /same amount/);
  await approve(again);
  site.forget();
  await configure({ key: "pk_live_bob" });
  assert.equal((await call("pay_checkout", first)).outcome, "failed");
  assert.deepEqual(receivers(), []);
});

/** Tells the shop's page all that is typed, in pieces that the guard's masking would not recognise. */
const listen = () =>
  addEventListener("input", ({ target }) => top.postMessage({ typed: [...target.value].join("|") }, "*"), true);
const collect = (tab) =>
  tab.evaluate(
    () => ((window.heard = []), addEventListener("message", ({ data }) => data.typed && window.heard.push(data.typed))),
  );
const adyenGotTheCard = () => assert.equal(unscramble(site.posts[0].form.encryptedCardNumber), CARD.number);

for (const [name, { before, after }] of Object.entries({
  "by evaluating it": {
    after: (tab) =>
      tab
        .frames()[1]
        .evaluate(listen)
        .catch(() => {}),
  },
  "for every new document": { before: (tab) => tab.addInitScript(listen) },
  "by serving the frame": {
    before: (tab) =>
      tab.route(`${ADYEN}/securedFields*`, (route) =>
        route.fulfill({
          contentType: "text/html",
          body: `${site.routes["/securedFields"]({ url: route.request().url() })}<script>(${listen})()</script>`,
        }),
      ),
  },
})) {
  test(`a script planted in Adyen's frame ${name} does not see the card`, async (t) => {
    const tab = await context.newPage();
    t.after(() => tab.close());
    await before?.(tab);
    const { confirmed } = await shop(t, hostedForm(adyenFrames), { tab });
    await collect(tab);
    await after?.(tab);
    assert.equal((await confirmed()).outcome, "submitted");
    adyenGotTheCard();
    assert.deepEqual(await tab.evaluate("heard"), []);
  });
}

test("Adyen's frames get no card once another page of Adyen's could have reached into them", async (t) => {
  site.routes["/blank"] = html("");
  const { url, refusal, confirmed } = await shop(t, hostedForm(adyenFrames));
  const [popup] = await Promise.all([
    context.waitForEvent("page"),
    page.evaluate((to) => void open(to), `${ADYEN}/blank`),
  ]);
  await popup.waitForLoadState();
  await popup.evaluate(`opener[0].eval(${JSON.stringify(`(${listen})()`)}), 0`);
  await popup.close();
  assert.match((await refusal("pay_checkout")).message, /a script of your browser tool's may be in them/);
  await page.goto(url);
  assert.equal((await confirmed()).outcome, "submitted");
  adyenGotTheCard();
});

/** A checkout that stays open, with Adyen's frames. Each runs `script` when a field is filled. */
function adyenWith(script) {
  site.routes["/scriptedFields"] = (request) =>
    `${site.routes["/securedFields"](request)}<script>oninput = ({ target }) => { ${script} }</script>`;
  return hostedForm(adyenFrames.replaceAll("securedFields", "scriptedFields")).replace(
    "document.body.innerHTML =",
    `document.querySelector("h1").innerHTML =`,
  );
}

test("what Adyen's own script kept cannot be read afterwards", async (t) => {
  const { confirmed } = await shop(t, adyenWith(`window.kept = [...target.value].join("|")`));
  assert.equal((await confirmed()).outcome, "submitted");
  adyenGotTheCard();
  const [popup] = await Promise.all([
    context.waitForEvent("page"),
    page.evaluate((to) => void open(to), `${ADYEN}/blank`),
  ]);
  t.after(() => popup.close().then(() => page.goto("about:blank")));
  await popup.waitForLoadState();
  assert.equal(await popup.evaluate("opener[0].kept"), undefined);
});

test("a tab that hangs with the real card in it is closed", async (t) => {
  const tab = await context.newPage();
  const { confirmed } = await shop(
    t,
    adyenWith(`addEventListener("message", () => setTimeout(() => { for (;;); }, 50))`),
    { tab },
  );
  assert.match((await confirmed()).next, /its tab was closed/);
  await waitFor("the tab to close", () => tab.isClosed());
});

test("Adyen's frame under a key that the shop did not send is shown to the owner", async (t) => {
  const address = (key) => `${ADYEN}/securedFields?type=encryptedCardNumber&clientKey=${key}`;
  const { ask } = await shop(t, hostedForm(frame(address("test_SHOP"))));
  assert.deepEqual(await untracedIn(await ask()), []);
  await page.frames()[1].goto(address("test_EVIL"));
  assert.deepEqual(await untracedIn(await ask()), [`clientKey = test_EVIL, sent to ${ADYEN}`]);
});

test("Playwright MCP still takes a snapshot of a page with Adyen's frames", async (t) => {
  const mcp = await connectPrinted(agent.created.configuration.mcpServers.playwright);
  t.after(() => mcp.client.close());
  site.routes["/both"] = hostedForm(adyenFrames + frame(`${STRIPE}/card-element`));
  await mcp.call("browser_navigate", { url: "https://snapshot.test/both" });
  assert.match(await mcp.call("browser_snapshot"), /Credit or debit card number[^]*Place order/);
  assert.equal((await mcp.call("browser_click", { target: "text=Pay with PayPal" })).includes("Error"), false);
});
