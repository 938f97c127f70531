// No card moves without a confirmation or a policy, and each moves once.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CARD,
  HOUR,
  MINUTE,
  STAND_IN,
  assertAbsentFromFolder,
  hostedForm,
  adyenFrames,
  html,
  launchEverydayBrowser,
  ownForm,
  startPayRig,
  startRelayWithClock,
  waitFor,
} from "./support/index.mjs";

const { site, relay, agent, page, cardId, addCard, approve, shop } = await startPayRig(startRelayWithClock);
const typed = (tab = page) => tab.inputValue("[name=cardNumber]");
const charges = () => site.posts.map(({ form }) => form.cardNumber);

/** A jump of the clock costs the bridge one reconnection. */
async function advance(milliseconds) {
  relay.advance(milliseconds);
  await waitFor(
    "the bridge",
    async () => (await agent.post("/v1/tools/detect_checkout", {})).body.error?.code !== "no_browser",
  );
}

async function cardAllowing(merchant, perPayment = "20", perDay = "50") {
  const id = await addCard();
  await relay.cli([
    "card",
    "allow",
    id,
    "--merchant",
    merchant,
    "--per-payment",
    perPayment,
    "--per-day",
    perDay,
    "--currency",
    "usd",
  ]);
  return id;
}

test("the owner sees the whole payment, and the merchant gets the card only after their yes", async (t) => {
  const { merchant, url, ask, call } = await shop(t);
  await relay.setRule(merchant, "allow");
  const detected = await agent.call("detect_checkout", { url });
  assert.deepEqual(detected.total, { amount: "19.90", currency: "USD", shown: "$19.90" });
  assert.deepEqual(detected.cards, [{ cardId, label: "Visa 5556", brand: "Visa", lastFour: "5556" }]);

  const request = await ask("pay_checkout", { amount: "19.9", cardId: undefined });
  const facts = {
    Agent: "shopper",
    Merchant: merchant,
    Amount: "19.90 USD",
    "The page's total": "$19.90",
    Card: "Visa ending in 5556",
    Policy: "Always confirm",
  };
  assert.deepEqual(request.facts, facts);
  assert.equal(request.warning, "Neither amount binds the merchant.");
  assert.equal((await ask("fill_card")).requestId, request.requestId);
  assert.equal(await typed(), "");

  await approve(request);
  const { outcome, filledFields } = await call("pay_checkout");
  assert.deepEqual([outcome, filledFields], ["submitted", ["card_name", "card_number", "card_exp", "card_cvc"]]);
  assert.deepEqual(
    site.posts.map(({ form }) => form),
    [{ holder: CARD.name, cardNumber: CARD.number, expiry: "03/41", cvc: CARD.cvc }],
  );
  assert.match(
    (await relay.cli(["audit", merchant])).records.map(({ summary }) => summary).join("\n"),
    /Allowed 19.90 USD with the Visa ending in 5556: the owner confirmed it/,
  );
  assertAbsentFromFolder(relay.home, CARD.number);
});

test("a total that differs, or cannot be read, is flagged", async (t) => {
  const dearer = await shop(t, ownForm({ total: "1.990,00 €" }));
  const { facts, warning } = await dearer.ask();
  assert.equal(facts["The page's total"], "€1.990,00");
  assert.match(warning, /differs/);
  assert.match((await dearer.ask("pay_checkout", { amount: "1990" })).warning, /differs/);
  assert.doesNotMatch((await dearer.ask("pay_checkout", { amount: "1990", currency: "EUR" })).warning, /differs/);
  assert.match((await (await shop(t, ownForm({ total: "<s>$29.90</s> $19.90" }))).ask()).warning, /could not be read/);
  assert.equal(
    (await (await shop(t, ownForm({ total: "$19<sup>90</sup>" }))).ask()).facts["The page's total"],
    "$19.90",
  );
  assert.match(
    (await (await shop(t, ownForm({ total: "$1990", more: "<p>Mug $19<sup>90</sup></p>" }))).ask()).warning,
    /could not be read/,
  );
  assert.equal(
    (await (await shop(t, ownForm({ total: "$1990", more: "<p hidden>Mug $19<sup>90</sup></p>" }))).ask()).facts[
      "The page's total"
    ],
    "$1990",
  );
});

test("a denial, and never, fill nothing", async (t) => {
  const { merchant, ask, refusal } = await shop(t);
  await relay.cli(["approval", "deny", (await ask()).requestId]);
  for (const tool of ["pay_checkout", "fill_card", "request_confirmation"])
    assert.equal((await refusal(tool)).code, "approval_denied");
  await page.reload();
  assert.equal((await refusal("pay_checkout")).code, "approval_denied");
  const withdrawn = await ask("pay_checkout", { amount: "4" });
  await approve(withdrawn);
  await relay.cli(["approval", "deny", withdrawn.requestId]);
  assert.equal((await refusal("pay_checkout", { amount: "4" })).code, "approval_denied");
  await approve(await ask("pay_checkout", { amount: "5" }));
  await relay.setRule(merchant, "never");
  assert.equal((await refusal("pay_checkout", { amount: "5" })).code, "approval_denied");
  assert.deepEqual([await typed(), charges()], ["", []]);
});

test("a late approval is refused, and an approval that is not used ends", async (t) => {
  const { ask } = await shop(t);
  const late = await ask();
  await advance(2 * MINUTE + 1000);
  assert.match((await relay.tryCli(["approval", "approve", late.requestId])).stderr, /expired/);
  await approve(await ask());
  await advance(2 * MINUTE + 1000);
  await ask();
  assert.deepEqual([await typed(), charges()], ["", []]);
});

test("an approval covers no other amount, currency, card, key or document", async (t) => {
  const { url, args, ask, call } = await shop(t);
  const { requestId } = await call("request_confirmation");
  await approve({ requestId });
  assert.equal((await call("request_confirmation")).status, "approved");
  for (const other of [{ amount: "19.91" }, { currency: "CAD" }, { cardId: await addCard() }])
    await ask("pay_checkout", other);

  const stranger = await relay.createAgent("stranger");
  await (await stranger.drive()).page.goto(url);
  assert.equal((await stranger.refusal("pay_checkout", args())).code, "approval_required");
  await relay.cli(["key", "revoke", "stranger"]);
  await page.reload();
  await ask();
  assert.deepEqual([await typed(), charges()], ["", []]);
});

test("concurrent, repeated and reissued calls pay once, and only a new approval pays again", async (t) => {
  const { url, ask, call } = await shop(t);
  await approve(await ask());
  const replies = await Promise.all([call("pay_checkout"), call("pay_checkout"), call("pay_checkout")]);
  assert.deepEqual(replies.map(({ outcome, repeated }) => `${outcome} ${repeated}`).toSorted(), [
    "submitted true",
    "submitted true",
    "submitted undefined",
  ]);
  assert.equal((await call("pay_checkout", { url: undefined })).repeated, true);
  assert.deepEqual(charges(), [CARD.number]);

  await page.goto(url);
  const second = await ask();
  assert.match(second.warning, /same amount minutes ago/);
  await approve(second);
  await call("pay_checkout");
  assert.equal(charges().length, 2);
});

test("an approval is spent even by a fill that fails", async (t) => {
  const { confirmed, ask } = await shop(t, ownForm({ fields: `<input autocomplete="cc-number" maxlength="4">` }));
  assert.equal((await confirmed()).outcome, "failed");
  await ask();
});

test("a checkout that stays open is not paid twice", async (t) => {
  const script = `<script>document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    await fetch("/charge", { method: "POST", body: new URLSearchParams(new FormData(event.target)) });
    document.body.append("Payment successful");
  }</script>`;
  const { confirmed, call, ask } = await shop(t, ownForm({ more: script }));
  assert.equal((await confirmed()).outcome, "submitted");
  assert.equal(await typed(), "");
  assert.equal((await call("pay_checkout")).repeated, true);
  await ask("fill_card");
  await page.evaluate(() => history.pushState(null, "", "/invoice/2"));
  assert.match((await ask("pay_checkout", { url: page.url() })).warning, /same amount/);
  assert.deepEqual(charges(), [CARD.number]);
});

test("fill_card leaves a stand-in, which becomes the card once when the agent presses the button", async (t) => {
  const { confirmed, call, url } = await shop(t);
  assert.equal((await confirmed("fill_card")).outcome, "filled");
  assert.equal(await page.evaluate(() => [...document.forms[0].cardNumber.value].join("|")), [...STAND_IN].join("|"));
  assert.deepEqual(
    new Set((await agent.call("detect_checkout", { url })).forms[0].fields.map((field) => field.currentValue)),
    new Set([""]),
  );
  assert.equal((await call("fill_card")).repeated, true);
  await page.click("button");
  await page.getByText("Thank you").waitFor();
  assert.deepEqual(charges(), [CARD.number]);
});

test("a policy pays its merchants within its limits, and asks about everything else", async (t) => {
  const merchant = "grocer.test";
  const id = await cardAllowing(merchant);
  const visit = (amount, more) => shop(t, ownForm({ total: `$${amount}` }), { merchant, cardId: id, amount, ...more });
  assert.match(
    (await (await visit("20.01")).ask()).facts.Policy,
    /Allow grocer.test up to 20.00 USD a payment and 50.00 USD a day/,
  );
  await (await visit("5.00", { merchant: `sub.${merchant}` })).ask();
  await (await visit("5.00", { currency: "CAD" })).ask();
  await (await visit("500.00", { amount: "5.00" })).ask();
  await (await shop(t, ownForm({ total: "" }), { merchant, cardId: id })).ask();
  await (await shop(t, hostedForm(adyenFrames), { merchant, cardId: id })).ask();

  const first = await visit("20.00");
  assert.equal((await first.call("request_confirmation")).status, "approved");
  assert.equal((await first.call("pay_checkout")).outcome, "submitted");
  await (await visit("20.00")).ask();
  await (await visit("19.00")).call("pay_checkout");
  await (await visit("11.01")).ask();
  await (await visit("11.00")).call("pay_checkout");
  await advance(24 * HOUR);
  await (await visit("18.00")).call("pay_checkout");
  await relay.cli(["card", "confirm", id]);
  await (await visit("1.00")).ask();
});

test("a policy does not pay again after a refusal or a failure, and what was not sent does not count", async (t) => {
  const merchant = "again.test";
  const id = await cardAllowing(merchant, "20", "40");
  site.routes["/declined"] = html("Your card was declined");
  for (const [amount, changes, outcome] of [
    ["19.00", { more: `<script>document.forms[0].holder.setCustomValidity("No")</script>` }, "failed"],
    ["19.50", { action: "/declined" }, "rejected"],
    ["20.00", {}, "submitted"],
  ]) {
    const { url, call, ask } = await shop(t, ownForm({ total: `$${amount}`, ...changes }), {
      merchant,
      cardId: id,
      amount,
    });
    assert.equal((await call("pay_checkout")).outcome, outcome);
    await page.goto(url);
    await ask();
  }
});

test("the daily limit holds when two agents pay at the same moment", async (t) => {
  const merchant = "race.test";
  const id = await cardAllowing(merchant, "20", "30");
  const rival = await relay.createAgent("rival");
  const shops = [
    await shop(t, ownForm(), { merchant, cardId: id }),
    await shop(t, ownForm(), { merchant, cardId: id, as: rival, tab: (await rival.drive()).page }),
  ];
  const replies = await Promise.all(
    [agent, rival].map((as, at) => as.post("/v1/tools/pay_checkout", shops[at].args())),
  );
  assert.deepEqual(replies.map(({ body }) => body.outcome ?? body.error.code).toSorted(), [
    "approval_required",
    "submitted",
  ]);
  assert.equal(charges().length, 1);
  await relay.cli(["key", "revoke", "rival"]);
});

test("a supplied card needs its scope and a confirmation, and ends with that confirmation", async (t) => {
  const amex = { number: "3714 496353 98431", expMonth: "12", expYear: "41", cvc: "9071" };
  const plain = await relay.createAgent("plain");
  assert.equal((await plain.refusal("store_card_data", amex)).code, "forbidden");
  const supply = async () => ({ cardId: undefined, cardToken: (await agent.call("store_card_data", amex)).cardToken });

  const { ask, refusal, confirmed, call, args } = await shop(t);
  const [denied, unused] = [await supply(), await supply()];
  await relay.cli(["approval", "deny", (await ask("pay_checkout", denied)).requestId]);
  assert.equal((await refusal("pay_checkout", denied)).code, "invalid_token");
  await advance(2 * MINUTE);
  assert.equal((await refusal("pay_checkout", unused)).code, "invalid_token");

  const used = await supply();
  assert.equal((await plain.post("/v1/tools/request_confirmation", args(used))).body.error.code, "invalid_token");
  assert.equal((await confirmed("pay_checkout", used)).outcome, "submitted");
  assert.deepEqual([site.posts[0].form.cardNumber, site.posts[0].form.cvc], ["371449635398431", "9071"]);
  assert.equal((await call("pay_checkout", used)).repeated, true);
  assert.equal((await (await shop(t)).refusal("pay_checkout", used)).code, "invalid_token");
  assertAbsentFromFolder(relay.home, "371449635398431");
});

test("bad cards and amounts get a clear error that does not repeat them", async (t) => {
  const { refusal } = await shop(t);
  for (const [wrong, message] of [
    [{ number: "4000056655665557" }, /number is not valid/],
    [{ number: "not a number" }, /number is not valid/],
    [{ expYear: "2020" }, /expired/],
    [{ expMonth: "13" }, /month/],
    [{ cvc: "12" }, /CVC/],
  ]) {
    assert.match((await agent.refusal("store_card_data", { ...CARD, ...wrong })).message, message);
    assert.match(
      (await relay.tryCli(["card", "add", "--stdin"], { input: JSON.stringify({ ...CARD, ...wrong }) })).stderr,
      message,
    );
  }
  assert.match(
    (await relay.tryCli(["card", "add", "--stdin"], { input: `{"number": ${CARD.number}}` })).stderr,
    /Give strings/,
  );
  for (const [wrong, message] of [
    [{ amount: "-5" }, /positive decimal/],
    [{ amount: "0" }, /positive decimal/],
    [{ amount: 19.9 }, /args.amount/],
    [{ amount: "19.999" }, /2 decimal places/],
    [{ currency: "XYZ" }, /ISO 4217/],
    [{ cardId: "card_0" }, /no card with that id/],
    [{ cardId: undefined }, /Several cards/],
    [{ processors: [] }, /args.processors is not a known key/],
  ]) {
    assert.match((await refusal("pay_checkout", wrong)).message, message);
  }
  assert.equal((await (await shop(t, html("<h1>Basket</h1>"))).refusal("fill_card")).code, "no_form");
});

test("in the owner's own browser the real card is filled, and cleared after 30 s", async (t) => {
  const owner = await relay.createAgent("helper");
  const everyday = await launchEverydayBrowser(relay, { site });
  await everyday.pair(owner);
  let tab;
  const { ask, call } = await shop(t, ownForm(), {
    as: owner,
    tab: { goto: async (url) => (tab = await everyday.open(url)) },
  });
  const request = await ask("fill_card");
  assert.match(request.warning, /real card will be in the page/);
  await approve(request);
  await call("fill_card");
  const shown = () => tab.evaluate("[...document.forms[0]].map((field) => field.value).join('')");
  assert.ok((await shown()).includes(CARD.number));
  assert.equal((await everyday.coreMemory()).includes(CARD.number), false);
  await waitFor("the card to be cleared", async () => (await shown()) === "", { interval: 500 });

  // The browser holds the form back, but the page's own script charges the card.
  site.routes["/thanks"] = html("Thank you for your order");
  const more = `<script>document.forms[0].holder.setCustomValidity("No");
    document.querySelector("button").onclick = () => fetch("/charge", { method: "POST" }).then(() => (location = "/thanks?name=Test+Holder"))</script>`;
  const scripted = await shop(t, ownForm({ more }), { as: owner, tab: { goto: (url) => everyday.open(url) } });
  assert.equal((await scripted.confirmed()).outcome, "submitted");
});

test("a payment's outcome outlives the relay", async (t) => {
  const { confirmed, call } = await shop(t);
  await confirmed();
  await relay.restart("SIGKILL");
  assert.deepEqual(await call("pay_checkout").then(({ outcome, repeated }) => [outcome, repeated]), [
    "submitted",
    true,
  ]);
});
