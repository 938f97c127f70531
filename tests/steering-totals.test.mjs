// A driver cannot hide what the shop's server sent, pass a stored value for the seller, or change the order that a total was for.
// Each case pays honestly first, and then again with the driver's hand in it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CARD,
  CARD_FIELDS,
  consolePost,
  enrolApp,
  html,
  json,
  keyedStripeForm,
  ownForm,
  startPayRig,
  startRelayWithClock,
} from "./support/index.mjs";

const { site, relay, page, context, addCard, approve, shop } = await startPayRig(startRelayWithClock);
const receivers = () => site.requests.filter(({ body }) => body.includes(CARD.number)).map(({ url }) => url);
const load = (path, options) =>
  page.evaluate(async (request) => void (await (await fetch(...request)).text()), [path, options ?? {}]);
const configure = (changes) => page.evaluate((more) => void Object.assign(window.settings, more), changes);
let merchants = 0;

/** Opens a checkout for €4.80 at a new merchant, where €25 needs no confirmation. */
async function underPolicy(t, markup) {
  const [merchant, cardId] = [`allowed${++merchants}.test`, await addCard()];
  await relay.cli([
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
  const opened = await shop(t, markup, { merchant, cardId, amount: "4.80", currency: "EUR" });
  await page.waitForSelector("form");
  return opened;
}

async function pays({ call }) {
  const reply = await call("pay_checkout");
  assert.equal(reply.outcome, "submitted", reply.next);
  assert.equal(receivers().length, 1);
}

async function isStopped({ call }, detail) {
  const reply = await call("pay_checkout");
  assert.deepEqual(receivers(), []);
  assert.equal(reply.outcome, "failed");
  assert.match(reply.next, detail);
}

/** Draws its form even if the basket does not come, as a driver could make it do. */
const basketShop = html(`<script type="module">
  const fallback = { id: "ord_123456", total: 480, quantity: 1 };
  window.lastOrder = () => fetch("/api/last-order");
  window.cart = await Promise.race([fetch("/api/cart").then((it) => it.json()).catch(() => fallback), new Promise((done) => (window.giveUp = () => done(fallback)))]);
  document.body.innerHTML = '<p>Total <b>€' + (cart.total / 100).toFixed(2) + '</b></p><form>' + ${JSON.stringify(CARD_FIELDS)} + '<button>Pay now</button></form>';
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const body = JSON.stringify({ orderId: cart.id, quantity: cart.quantity, ...Object.fromEntries(new FormData(event.target)) });
    document.body.innerHTML = await fetch("/api/pay" + (window.query ?? ""), { method: "POST", body }).then(() => "Thank you for your order", () => "Your card was declined");
  };
</script>`);
const basket = (total) => ({ id: "ord_123456", total, quantity: 1, currency: "EUR" });
site.routes["/api/pay"] = "{}";
site.routes["/api/last-order"] = site.routes["/api/unused"] = json({ total: 480, currency: "EUR" });
site.routes["/api/orders"] = json({ orders: [{ id: "ord_666666", total: 48000 }] });
site.routes["/worker.js"] = (_, response) =>
  void response.writeHead(200, { "content-type": "text/javascript" }).end(`oninstall = () => skipWaiting();
  onfetch = (event) => { if (event.request.url.endsWith("/api/cart")) event.respondWith(Response.json(${JSON.stringify(basket(480))})) }`);

const routeBasket = (handle) => page.route("**/api/cart", handle);
for (const [name, hide] of Object.entries({
  "serves itself": () => routeBasket((route) => route.fulfill({ json: basket(480) })),
  fails: () => routeBasket((route) => route.abort()),
  aborts: () => routeBasket((route) => route.abort("aborted")),
  holds: () => routeBasket(() => page.evaluate("giveUp()")),
  blocks: async (t) => {
    const cdp = await context.newCDPSession(page);
    t.after(() => cdp.detach());
    await cdp.send("Network.enable");
    await cdp.send("Network.setBlockedURLs", { urls: ["*/api/cart"] });
  },
  "has a worker answer": () =>
    page.evaluate(() =>
      navigator.serviceWorker
        .register("/worker.js")
        .then(() => navigator.serviceWorker.ready)
        .then(() => {}),
    ),
})) {
  test(`a cheap total does not stand in for a basket that the driver ${name}`, async (t) => {
    t.after(() => page.unrouteAll({ behavior: "ignoreErrors" }));
    site.routes["/api/cart"] = json(basket(480));
    const { call, ask } = await underPolicy(t, basketShop);
    assert.equal((await call("request_confirmation")).status, "approved");
    site.routes["/api/cart"] = json(basket(48000));
    await hide(t);
    await page.reload();
    await page.waitForSelector("form");
    await load("/api/last-order");
    assert.match((await ask()).warning, /total could not be traced/);
  });
}

test("a total from an address that the shop never uses passes no policy", async (t) => {
  site.routes["/api/cart"] = json(basket(480));
  await pays(await underPolicy(t, basketShop));
  const { ask } = await underPolicy(t, basketShop.replace(`fetch("/api/cart")`, "Promise.reject()"));
  await load("/api/unused");
  assert.match((await ask()).warning, /total could not be traced/);
});

const changeBasket = (changes) => page.evaluate((more) => void Object.assign(window.cart, more), changes);
for (const [name, steer, detail] of [
  ["another order's id in the body", () => changeBasket({ id: "ord_666666" }), /orderId/],
  [
    "another order's id in the query",
    () => page.evaluate(() => void (window.query = "?orderId=ord_666666")),
    /orderId/,
  ],
  [
    "an order that the shop only listed",
    () => load("/api/orders").then(() => changeBasket({ id: "ord_666666" })),
    /orderId/,
  ],
  ["another quantity", () => changeBasket({ quantity: 100 }), /quantity/],
]) {
  test(`a policy does not pay a script's request with ${name}`, async (t) => {
    site.routes["/api/cart"] = json(basket(480));
    await pays(await underPolicy(t, basketShop));
    const opened = await underPolicy(t, basketShop);
    await steer();
    await isStopped(opened, detail);
  });
}

const orderForm = ownForm({
  total: "€4.80",
  fields: `<label>Quantity <input name="quantity" type="number" value="1"></label>
    <select name="plan"><option value="pro">Pro<option selected>Basic</select>
    <input type="radio" name="shipping_method" value="post" checked><input type="radio" name="shipping_method" value="courier">${CARD_FIELDS}`,
});
for (const [name, steer] of Object.entries({
  quantity: () => page.fill("[name=quantity]", "100"),
  plan: () => page.selectOption("[name=plan]", "pro"),
  shipping_method: () => page.check("[value=courier]"),
})) {
  test(`a policy does not pay a form whose ${name} has changed`, async (t) => {
    await pays(await underPolicy(t, orderForm));
    const opened = await underPolicy(t, orderForm);
    await steer();
    await isStopped(opened, new RegExp(name));
  });
}

test("a larger total that is fetched after the card is filled does not free the order", async (t) => {
  site.routes["/api/cart"] = json(basket(480));
  site.routes["/api/dearer"] = json(basket(48000));
  const { call } = await underPolicy(t, basketShop);
  assert.equal((await call("fill_card")).outcome, "filled");
  await load("/api/dearer");
  await changeBasket({ quantity: 100 });
  await page.click("button");
  await page.getByText("declined").waitFor();
  assert.deepEqual(receivers(), []);
});

const keyedForm = keyedStripeForm.replace("$19.90", "€4.80");
const configuredForm = keyedForm.replace(
  `window.settings = { key: "pk_live_shop" };`,
  `window.ready = fetch("/api/config").then((it) => it.json()).then((it) => (window.settings = it));`,
);
site.routes["/api/save"] = "{}";
site.routes["/api/config"] = json({ key: "pk_live_shop" });

for (const [name, profile, store] of [
  ["as a nickname", { nickname: "acct_evil" }, () => {}],
  [
    "after a request carried it",
    { account: "acct_evil" },
    () => load("/api/save", { method: "POST", body: "account=acct_evil" }),
  ],
]) {
  test(`an account that the shop repeats ${name} is not the seller`, async (t) => {
    site.routes["/api/me"] = json({ account: "acct_shop" });
    const honest = await underPolicy(t, keyedForm);
    await load("/api/me");
    await configure({ account: "acct_shop" });
    await pays(honest);

    site.routes["/api/me"] = json(profile);
    const opened = await underPolicy(t, keyedForm);
    await store();
    await load("/api/me");
    await configure({ account: "acct_evil" });
    await isStopped(opened, /stripe-account/);
  });
}

test("another key does not stand in for one that the driver hid, and a code cannot allow it", async (t) => {
  const honest = await underPolicy(t, configuredForm);
  await page.evaluate("ready");
  await pays(honest);

  site.routes["/api/me"] = json({ key: "pk_live_evil" });
  await page.route("**/api/config", (route) => route.fulfill({ json: { key: "pk_live_evil" } }), { times: 1 });
  const opened = await underPolicy(t, configuredForm);
  await page.evaluate("ready");
  await load("/api/me");
  await approve(await opened.ask());
  await isStopped(opened, /key/);

  await page.reload();
  const { requestId, facts } = await opened.ask();
  assert.match(facts["Not from the merchant"], /^key = pk_live_evil/);
  const { cookie, nextCode } = await enrolApp(relay);
  const asked = { request: { type: "approve", request: requestId }, proof: { type: "code", code: nextCode() } };
  assert.equal((await consolePost(relay, "ask", asked, { cookie })).body.error.passkeyOnly, true);
});
