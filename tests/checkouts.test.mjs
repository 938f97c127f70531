// Each kind of checkout gets the card in the right fields, and no other frame gets it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ADYEN,
  CARD,
  CARD_FIELDS,
  STAND_IN,
  STRIPE,
  adyenFrames,
  braintreeForm,
  frame,
  hostedForm,
  html,
  library,
  ownForm,
  startPayRig,
  stripeElement,
  unscramble,
} from "./support/index.mjs";

const { site, relay, agent, page, approve, shop } = await startPayRig();
Object.assign(site.routes, {
  "/imask.js": library("imask/dist/imask.js"),
  "/inputmask.js": library("inputmask/dist/inputmask.js"),
  "/cleave.js": library("cleave.js/dist/cleave.js"),
});
const digits = (text) => text.replaceAll(/\D/g, "");
const NUMBER = `<label>Card number <input name="cardNumber" autocomplete="cc-number"></label>`;
const CVC = `<label>CVC <input name="cvc"></label>`;
const options = (texts, value = (text) => text) =>
  texts.map((text, at) => `<option value="${value(text, at)}">${text}</option>`).join("");

/** Pays, and resolves to the one request that resulted. */
async function paid(t, markup) {
  const reply = await (await shop(t, markup)).confirmed();
  assert.equal(reply.outcome, "submitted", JSON.stringify(reply));
  assert.equal(site.posts.length, 1);
  return site.posts[0];
}

for (const [name, frames] of Object.entries({
  "Card Element": stripeElement("/card-element"),
  "split Elements": ["number", "expiry", "cvc"].map((field) => stripeElement(`/split-element?field=${field}`)).join(""),
  "Payment Element": stripeElement("/payment-element", 160, "https://b.js.stripe.com"),
})) {
  test(`Stripe's ${name}`, async (t) => {
    const { url, ask, call } = await shop(t, hostedForm(frames));
    assert.equal((await agent.call("detect_checkout", { url })).processor, "Stripe");
    const request = await ask();
    assert.equal(request.facts.Processor, "Stripe");
    await approve(request);
    assert.equal((await call("pay_checkout")).outcome, "submitted");
    const sent = { "card[number]": CARD.number, "card[cvc]": CARD.cvc, "card[exp]": "03 / 41", decoys: "" };
    assert.deepEqual(
      site.posts.map(({ host, form }) => [host, form]),
      [["api.stripe.com", sent]],
    );
  });
}

test("Braintree's hosted fields", async (t) => {
  const { confirmed } = await shop(t, braintreeForm);
  await page.waitForSelector("button:enabled");
  assert.equal((await confirmed()).outcome, "submitted");
  const creditCard = { number: CARD.number, expirationDate: "03/41", cvv: CARD.cvc };
  assert.deepEqual(
    site.posts.map(({ body }) => JSON.parse(body)),
    [{ variables: { input: { creditCard } }, decoys: "" }],
  );
});

test("Adyen gets the real card while the driver is held, and the owner is told so", async (t) => {
  const holder = `<label>Name on card <input name="holderName" oninput="window.holder ||= this.value"></label>`;
  const { ask, call } = await shop(t, hostedForm(adyenFrames, { fields: holder }));
  const request = await ask();
  assert.match(request.warning, /real card will be in the page/);
  await approve(request);
  const field = page.frames().find((each) => each.url().includes("CardNumber"));
  let reply;
  const paying = call("pay_checkout").then((result) => (reply = result));
  // In pieces, which the guard's masking would not recognise.
  const peek = () =>
    field.evaluate(() => [...document.querySelector("[data-fieldtype]").value].join("|")).catch(() => null);
  while (!reply) assert.equal((await Promise.race([peek(), paying.then(() => "")])) ?? "", "");
  assert.equal(reply.outcome, "submitted");
  assert.deepEqual(Object.values(site.posts[0].form).map(unscramble), [CARD.number, "03/41", CARD.cvc]);
  assert.equal(await page.evaluate("window.holder"), CARD.name);
});

test("a listener planted in a processor's frame gets only stand-ins", async (t) => {
  const { confirmed } = await shop(t, hostedForm(stripeElement("/card-element")));
  await page.evaluate(
    () => ((window.heard = []), addEventListener("message", ({ data }) => data.typed && window.heard.push(data.typed))),
  );
  await page
    .frames()[1]
    .evaluate(() => addEventListener("input", ({ target }) => parent.postMessage({ typed: [...target.value] }, "*")));
  await confirmed();
  const [number, , cvc] = (await page.evaluate("heard")).map((pieces) => pieces.join(""));
  assert.equal(number, STAND_IN);
  assert.match(cvc, /^[1-9]{3}$/);
  assert.equal(site.posts[0].form["card[number]"], CARD.number);
});

test("a frame that is not listed gets nothing until the owner adds it", async (t) => {
  site.routes["/own-form"] = ownForm();
  const { refusal, confirmed } = await shop(
    t,
    html(`<p>Total $19.90</p>${frame("https://pay.example.org/own-form", 300)}`),
  );
  const { code, site: named } = await refusal("pay_checkout");
  assert.deepEqual([code, named], ["site_mismatch", "pay.example.org"]);
  await relay.cli(["processor", "add", "Example", "--frame", "pay.example.org"]);
  assert.equal((await confirmed("fill_card")).outcome, "filled");
  await page.frames()[1].click("button");
  assert.equal((await site.received(({ path }) => path === "/charge")).form.cardNumber, CARD.number);
  await relay.cli(["processor", "remove", "Example"]);
});

for (const [name, markup, code] of [
  ["a look-alike of a processor", hostedForm(frame("https://js.stripe.com.example.org/card-element")), "site_mismatch"],
  [
    "a processor inside another party's frame",
    hostedForm(frame("https://ads.example.org/advert", 120)),
    "site_mismatch",
  ],
  [
    "a sandboxed frame",
    hostedForm(`<iframe sandbox="allow-scripts" src="${STRIPE}/card-element"></iframe>`),
    "url_unreadable",
  ],
  [
    "a CVC at another origin than the number",
    hostedForm(
      frame(`${STRIPE}/split-element?field=number`) + frame(`${ADYEN}/securedFields?type=encryptedSecurityCode`),
    ),
    "site_mismatch",
  ],
  ["two card forms", ownForm({ more: stripeElement("/card-element") }), "conflict"],
]) {
  test(`${name} is refused before the owner is asked`, async (t) => {
    site.routes["/advert"] = html(stripeElement("/card-element"));
    assert.equal((await (await shop(t, markup)).refusal("fill_card")).code, code);
  });
}

test("the holder's name is split over the boxes declared for it, and the buyer's are left alone", async (t) => {
  const names = (
    whose,
    prefix,
  ) => `<label>First name <input name="${whose}First" autocomplete="${prefix}given-name"></label>
    <label>Last name <input name="${whose}Last" autocomplete="${prefix}family-name"></label>`;
  const { form } = await paid(t, ownForm({ fields: names("buyer", "") + names("holder", "cc-") + NUMBER + CVC }));
  assert.deepEqual(form, {
    buyerFirst: "",
    buyerLast: "",
    holderFirst: "Test",
    holderLast: "Holder",
    cardNumber: CARD.number,
    cvc: CARD.cvc,
  });
});

test("the button beside the card is pressed, not an offer's or a newsletter's", async (t) => {
  const others = `<aside><button onclick="fetch('/wrong')">Buy now</button></aside>
    <form action="/wrong">${frame("https://example.org/login")}<button>Subscribe</button></form>`;
  const checkout = hostedForm(stripeElement("/card-element"))
    .replace("<form>", "<section>")
    .replace("Place order</button></form>", `Continue</button></section>${others}`);
  await paid(t, checkout.replace("document.forms[0].onsubmit", `document.querySelector("section button").onclick`));
  assert.deepEqual(
    site.requests.filter(({ path }) => path === "/wrong"),
    [],
  );
});

test("a page that thanks the buyer without taking this card is not called paid, or safe to retry", async (t) => {
  const more = `<script>document.forms[0].onsubmit = () => ((document.body.innerHTML = "Thank you for your order"), false)</script>`;
  const { outcome, next } = await (await shop(t, ownForm({ more }))).confirmed();
  assert.equal(outcome, "unknown");
  assert.match(next, /this card was not sent.*Do not retry/);
});

test("a checkout over http is refused", async (t) => {
  const plain = ({ url }, response) =>
    url.startsWith("http:")
      ? ownForm()
      : void response.writeHead(302, { location: url.replace("https", "http") }).end();
  assert.match(
    (await (await shop(t, plain, { scheme: "http" })).refusal("fill_card")).message,
    /never filled over http/,
  );
});

test("a form that sends the card elsewhere, or in a URL, sends nothing", async (t) => {
  const elsewhere = await (await shop(t, ownForm({ action: "https://collector.example.org/charge" }))).confirmed();
  assert.equal(elsewhere.outcome, "failed");
  assert.match(elsewhere.next, /collector.example.org/);
  assert.deepEqual(site.posts, []);
  const inUrl = await (await shop(t, ownForm({ method: "get" }))).confirmed();
  assert.deepEqual(inUrl.failedFields, [{ role: "card_number", reason: "would_enter_url" }]);
  assert.deepEqual(
    site.requests.filter(({ path }) => path === "/charge"),
    [],
  );
});

for (const [name, script] of Object.entries({
  imask: `IMask(cardNumber, { mask: "0000 0000 0000 0000" }); IMask(expiry, { mask: "00 / 00" });`,
  inputmask: `Inputmask("9999 9999 9999 9999").mask(cardNumber); Inputmask("99/99").mask(expiry);`,
  cleave: `new Cleave(cardNumber, { creditCard: true }); new Cleave(expiry, { date: true, datePattern: ["m", "y"] });`,
})) {
  test(`a mask from ${name} keeps every digit`, async (t) => {
    const more = `<script src="/${name}.js"></script><script>const { cardNumber, expiry } = document.forms[0]; ${script}</script>`;
    const { form } = await paid(t, ownForm({ more }));
    assert.deepEqual([form.cardNumber, digits(form.expiry)], ["4000 0566 5566 5556", "0341"]);
  });
}

test("a mask that takes one character at a time, and a number in four boxes", async (t) => {
  const strict = `<script>let kept = ""; const box = document.forms[0].cardNumber;
    box.oninput = () => { if (box.value.length > kept.length + 1) box.value = kept; kept = box.value; }</script>`;
  assert.equal((await paid(t, ownForm({ more: strict }))).form.cardNumber, CARD.number);

  const boxes = [1, 2, 3, 4]
    .map((at) => `<input name="cardNumber${at}" aria-label="Card number, part ${at}" maxlength="4">`)
    .join("");
  const join = `<script>document.forms[0].onformdata = ({ formData }) => formData.set("cardNumber", [1, 2, 3, 4].map((at) => formData.get("cardNumber" + at)).join(""))</script>`;
  assert.equal((await paid(t, ownForm({ fields: boxes + CVC, more: join }))).form.cardNumber, CARD.number);
});

const MONTHS = [
  "Januar",
  "Februar",
  "März",
  "April",
  "Mai",
  "Juni",
  "Juli",
  "August",
  "September",
  "Oktober",
  "November",
  "Dezember",
];
const expiry = (attributes) => `<label>Expiry <input name="expiry" autocomplete="cc-exp" ${attributes}></label>`;
for (const [fields, expected] of [
  [expiry(`placeholder="MM/AAAA"`), { expiry: "03/2041" }],
  [expiry(`placeholder="JJ/MM"`), { expiry: "41/03" }],
  [expiry(`maxlength="4"`), { expiry: "0341" }],
  [expiry(String.raw`pattern="\d{2}/\d{4}"`), { expiry: "03/2041" }],
  [expiry(`type="month"`), { expiry: "2041-03" }],
  [
    `<input name="m" autocomplete="cc-exp-month" placeholder="MM"><input name="y" autocomplete="cc-exp-year" placeholder="YY">`,
    { m: "03", y: "41" },
  ],
  [
    `<select name="m" autocomplete="cc-exp-month"><option value="">Monat</option>${options(MONTHS, (_, at) => at)}</select>
     <select name="y" autocomplete="cc-exp-year">${options(["2040", "2041"], (text) => text.slice(2))}</select>`,
    { m: "2", y: "41" },
  ],
]) {
  test(`the expiry is written as ${Object.values(expected).join(" and ")} for ${fields.slice(0, 90)}`, async (t) => {
    const { form } = await paid(t, ownForm({ fields: NUMBER + fields + CVC }));
    assert.deepEqual(form, { cardNumber: CARD.number, cvc: CARD.cvc, ...expected });
  });
}

test("a field that cannot take its value is named, and nothing is filled or sent", async (t) => {
  const years = `<select autocomplete="cc-exp-year">${options(["2030", "2031"])}</select>`;
  const { outcome, failedFields } = await (
    await shop(t, ownForm({ fields: NUMBER.replace("<input", `<input maxlength="15"`) + years + CVC }))
  ).confirmed();
  assert.deepEqual(
    [outcome, failedFields],
    [
      "failed",
      [
        { role: "card_number", reason: "too_long" },
        { role: "card_exp_year", reason: "no_option" },
      ],
    ],
  );
  const unticked = await (
    await shop(t, ownForm({ fields: `${CARD_FIELDS}<label><input type="checkbox" required> Terms</label>` }))
  ).confirmed();
  assert.equal(unticked.outcome, "failed");
  assert.deepEqual([await page.inputValue("[name=cardNumber]"), site.posts], ["", []]);
});

for (const [name, answer, expected] of [
  ["a refusal", ownForm({ more: `<p role="alert">Your card was declined.</p>` }), "rejected"],
  [
    "a bank's frame",
    html(`<iframe title="3DS challenge" src="https://bank.example.org/login" width="400" height="400"></iframe>`),
    "challenge",
  ],
  ["a bank's page", html(`<h1>Confirm this payment in your banking app</h1>`), "challenge"],
  ["a server's error", (_request, response) => void response.writeHead(502).end(html("Bad gateway")), "unknown"],
  ["a payment that was unsuccessful", html("<h1>Payment unsuccessful</h1>"), "rejected"],
  [
    "a receipt for which insurance was declined",
    html("<h1>Booking confirmed</h1><p>Travel insurance: Declined</p>"),
    "submitted",
  ],
  ["an order to review", html("<h1>Review your order</h1><button>Place order</button>"), "unknown"],
  ["the same form again", ownForm(), "unknown"],
  ["a receipt in words that are not known", html("<h1>Takk for handelen</h1>"), "submitted"],
]) {
  test(`${name} is ${expected}, and is not tried again`, async (t) => {
    site.routes["/answer"] = answer;
    const { confirmed, call } = await shop(t, ownForm({ action: "/answer" }));
    const { outcome, next } = await confirmed();
    assert.equal(outcome, expected);
    if (expected !== "submitted") assert.match(next, /Do not retry/);
    assert.equal((await call("pay_checkout", { url: undefined })).outcome, expected);
    assert.equal(site.posts.length, 1);
  });
}
