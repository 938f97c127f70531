// Checkout pages, and the frames of the processors, served under their real host names.
// The frames are reconstructions from the processors' public descriptions.

import { readFileSync } from "node:fs";
import { fromRoot } from "./process.mjs";
import { html } from "./site.mjs";

export const STRIPE = "https://js.stripe.com";
const BRAINTREE = "https://assets.braintreegateway.com";
export const ADYEN = "https://checkoutshopper-test.adyen.com";
export const HOSTED = "https://checkout.stripe.com";
export const PROCESSOR_HOSTS = [
  "checkout.stripe.com",
  "js.stripe.com",
  "*.js.stripe.com",
  "api.stripe.com",
  "assets.braintreegateway.com",
  "payments.braintree-api.com",
  "checkoutshopper-test.adyen.com",
];

export const CARD_FIELDS = `
  <label>Name on card <input name="holder" autocomplete="cc-name"></label>
  <label>Card number <input name="cardNumber" autocomplete="cc-number"></label>
  <label>Expiry <input name="expiry" placeholder="MM/YY" autocomplete="cc-exp"></label>
  <label>CVC <input name="cvc" maxlength="4" autocomplete="cc-csc"></label>`;

const summary = (total) => `<h1>Checkout</h1><table><tr><td>Subtotal<td>$1.00<tr><td>Total<td>${total}</table>`;

/** The merchant's own form. */
export const ownForm = ({
  fields = CARD_FIELDS,
  total = "$19.90",
  action = "/charge",
  method = "post",
  more = "",
} = {}) =>
  html(`${summary(total)}<form method="${method}" action="${action}">${fields}<button>Pay now</button></form>${more}`);

export const frame = (src, height = 50) =>
  `<iframe src="${src}" style="width: 420px; height: ${height}px; border: 0"></iframe>`;

/** A merchant's page whose button asks its frames to send the card, and then thanks the buyer. */
export const hostedForm = (frames, { total = "$19.90", fields = "" } = {}) =>
  html(`${summary(total)}<button type="button">Pay with PayPal</button>
    <form>${fields}${frames}<button>Place order</button></form>
    <script>
      document.forms[0].onsubmit = (event) => {
        event.preventDefault();
        frames[0].postMessage("tokenize", "*");
      };
      onmessage = ({ data }) => data === "token" && (document.body.innerHTML = "<h1>Thank you for your order</h1>");
    </script>`);

export const library = (path) => (_request, response) => {
  response
    .writeHead(200, { "content-type": "text/javascript; charset=utf-8" })
    .end(readFileSync(fromRoot(`node_modules/${path}`)));
};

/** Frames of one origin read each other's fields, as the real ones do. `send` has `value(selector)`. */
const processorFrame = (body, send) =>
  html(`${body}<script>
    const siblings = () => [...Array(parent.length).keys()].flatMap((at) => { try { return [parent[at].document] } catch { return [] } });
    const value = (selector) => siblings().map((own) => own.querySelector(selector)?.value).find(Boolean);
    const post = (url, body) => fetch(url, { method: "POST", body, mode: "no-cors" });
    ${send}
  </script>`);

const onTokenize = (send) =>
  `onmessage = async ({ data }) => { if (data === "tokenize") { await ${send}; parent.postMessage("token", "*"); } };`;

const STRIPE_INPUTS = {
  number: `<input name="cardnumber" autocomplete="cc-number" aria-label="Credit or debit card number" placeholder="1234 1234 1234 1234" inputmode="numeric">`,
  expiry: `<input name="exp-date" autocomplete="cc-exp" aria-label="Credit or debit card expiration date" placeholder="MM / YY">`,
  cvc: `<input name="cvc" autocomplete="cc-csc" aria-label="Credit or debit card CVC/CVV" placeholder="CVC">`,
};
const stripeDecoy = (token) =>
  `<input class="StripeField--fake" name="${token}" autocomplete="${token}" aria-hidden="true" tabindex="-1" style="position: absolute; opacity: 0; width: 1px; height: 1px; padding: 0; border: 0">`;
const stripeSend = onTokenize(`post("https://api.stripe.com/v1/tokens", new URLSearchParams({
  "card[number]": value("[name=cardnumber], #Field-numberInput"),
  "card[cvc]": value("[name=cvc], #Field-cvcInput"),
  "card[exp]": value("[name=exp-date], #Field-expiryInput"),
  decoys: siblings().flatMap((own) => [...own.querySelectorAll(".StripeField--fake")]).map((decoy) => decoy.value).join(""),
}))`);
export const stripeElement = (path, height, origin = STRIPE) =>
  `<div>${frame(`${origin}${path}`, height)}<input class="__PrivateStripeElement-input" aria-hidden="true" aria-label=" " autocomplete="false" maxlength="1" style="position: absolute; opacity: 0; height: 1px; font-size: 16px"></div>`;

const ADYEN_FIELDS = {
  encryptedCardNumber: "Card number",
  encryptedExpiryDate: "Expiry date",
  encryptedSecurityCode: "Security code",
};
export const adyenFrames = Object.keys(ADYEN_FIELDS)
  .map((type) => frame(`${ADYEN}/securedFields?type=${type}`))
  .join("");
/** Stands for Adyen's encryption: no request holds the digits as they were typed. */
export const unscramble = (text) => [...atob(text)].toReversed().join("");

const BRAINTREE_INPUTS = {
  number: ["credit-card-number", "cc-number", "Credit Card Number"],
  expirationDate: ["expiration", "cc-exp", "Expiration Date"],
  cvv: ["cvv", "cc-csc", "CVV"],
};

/** Speaks the message bus of Braintree's own script, which runs in the merchant's page. */
const braintreeFrame = processorFrame(
  "",
  `
  const field = name.replace("braintree-hosted-field-", "");
  const inputs = ${JSON.stringify(BRAINTREE_INPUTS)};
  document.body.insertAdjacentHTML("afterbegin", "<form>" + Object.entries(inputs).map(([own, [name, token, label]]) => own === field
    ? \`<label for="\${name}" style="position: absolute; left: -9999px">\${label}</label><input id="\${name}" name="\${name}" autocomplete="\${token}" data-braintree-name="\${own}" inputmode="numeric">\`
    : \`<input class="autofill-field" name="\${name}" autocomplete="\${token}" aria-hidden="true" tabindex="-1" style="position: absolute; opacity: 0; height: 0; border: 0; padding: 0">\`).join("") + "</form>");
  const channel = location.hash.slice(1);
  const emit = (event, eventData, reply) => parent.postMessage("/*framebus*/" + JSON.stringify({ event, origin: "*", eventData, reply }), "*");
  onmessage = async ({ data }) => {
    const { event, reply } = JSON.parse(data.replace("/*framebus*/", ""));
    if (field !== "number" || !event.endsWith("TOKENIZATION_REQUEST")) return;
    const real = (own) => value("[data-braintree-name=" + own + "]");
    const decoys = siblings().flatMap((own) => [...own.querySelectorAll(".autofill-field")]).map((decoy) => decoy.value).join("");
    const creditCard = { number: real("number"), expirationDate: real("expirationDate"), cvv: real("cvv") };
    const body = JSON.stringify({ variables: { input: { creditCard } }, decoys });
    await fetch("https://payments.braintree-api.com/graphql", { method: "POST", body, headers: { "content-type": "application/json" } });
    emit(reply, [null, { nonce: "nonce" }]);
  };
  emit(channel + ":hosted-fields:FRAME_READY", { field }, "ready");`,
);

const { version } = JSON.parse(readFileSync(fromRoot("node_modules/braintree-web/package.json")));

export const braintreeForm = html(`${summary("$19.90")}<style>div { height: 40px; width: 400px }</style>
  <form><div id="number"></div><div id="expiry"></div><div id="cvv"></div><button disabled>Pay $19.90</button></form>
  <script src="/hosted-fields.js"></script>
  <script type="module">
    const gatewayConfiguration = { assetsUrl: "${BRAINTREE}", challenges: [], creditCards: { supportedCardTypes: [] } };
    const configuration = { gatewayConfiguration, authorizationType: "TOKENIZATION_KEY", analyticsMetadata: {} };
    const client = { getConfiguration: () => configuration, getVersion: () => "${version}", _request() {} };
    const fields = { number: { container: "#number" }, expirationDate: { container: "#expiry" }, cvv: { container: "#cvv" } };
    const hosted = await braintree.hostedFields.create({ client, fields });
    document.querySelector("button").disabled = false;
    document.forms[0].onsubmit = async (event) => {
      event.preventDefault();
      await hosted.tokenize();
      document.body.innerHTML = "<h1>Thank you for your order</h1>";
    };
  </script>`);

const allowAnyOrigin = (_request, response) => {
  response.writeHead(200, { "access-control-allow-origin": "*", "access-control-allow-headers": "*" }).end("{}");
};

export const json = (value) => (_request, response) => {
  response
    .writeHead(200, { "content-type": "application/json", "access-control-allow-origin": "*" })
    .end(JSON.stringify(value));
};

/** A shop that gives Stripe's frame its key and account, and begins the payment only when the button is pressed. */
export const keyedStripeForm =
  html(`${summary("$19.90")}<form>${stripeElement("/keyed-element")}<button>Place order</button></form>
  <script>
    window.settings = { key: "pk_live_shop" };
    document.forms[0].onsubmit = async (event) => {
      event.preventDefault();
      const begun = await (await fetch("/begin-payment", { method: "POST" })).json();
      frames[0].postMessage({ ...begun, ...settings }, "*");
    };
    onmessage = ({ data }) => (document.body.innerHTML = data === "token" ? "Thank you for your order" : "Your card was declined");
  </script>`);

const keyedElement = processorFrame(
  `<form>${Object.values(STRIPE_INPUTS).join("")}</form>`,
  `onmessage = ({ data: { key, account, intent } }) => {
  const body = new URLSearchParams({ key, "card[number]": value("[name=cardnumber]"), "card[cvc]": value("[name=cvc]"), guid: crypto.randomUUID() });
  fetch("https://api.stripe.com/v1/payment_intents/" + intent + "/confirm", { method: "POST", body, headers: account ? { "Stripe-Account": account } : {} })
    .then(() => parent.postMessage("token", "*"), () => parent.postMessage("error", "*"));
};`,
);

/** A page that draws its form once `data` is known, and sends it as `send` says. */
const drawnCheckout = (load, send) =>
  html(`<script type="module">
  const data = await (await ${load}).json();
  document.body.innerHTML = '<p>Total <b id="total">€' + (data.total / 100).toFixed(2) + '</b></p><form>' + ${JSON.stringify(CARD_FIELDS)} + '<button>Pay now</button></form>';
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    document.body.innerHTML = await ${send}.then(() => "Thank you for your order", () => "Your card was declined");
  };
</script>`);

/** Its total comes from `/api/cart`, in cents. */
export const singlePageShop =
  drawnCheckout(
    `fetch("/api/cart")`,
    `fetch(payAt(data), { method: "POST", body: JSON.stringify(fields), headers: { "x-csrf-token": crypto.randomUUID() } })`,
  ) +
  `<script>window.payAt = ({ id }) => "/api/orders/" + id + "/pay"; window.reviews = () => fetch("/api/reviews");</script>`;

/** Stripe's own page. It takes the seller's key from its address, and asks the API about its session. */
const hostedPage =
  `<script>window.session = location.pathname.split("/").pop(); window.settings = { key: session.replace("cs_", "pk_") }</script>` +
  drawnCheckout(
    `fetch("https://api.stripe.com/v1/payment_pages/" + session + "/init", { method: "POST", body: new URLSearchParams(settings) })`,
    `fetch("https://api.stripe.com/v1/payment_methods", { method: "POST", body: new URLSearchParams({ ...settings, "card[number]": fields.cardNumber, "card[cvc]": fields.cvc }) })`,
  );
const hostedRoutes = ["alice", "bob"].flatMap((seller) => [
  [`/c/pay/cs_live_${seller}`, `<meta charset="utf-8">${hostedPage}`],
  [`/v1/payment_pages/cs_live_${seller}/init`, json({ total: 480, currency: "eur" })],
]);

export const CHECKOUT_ROUTES = {
  ...Object.fromEntries(hostedRoutes),
  "/v1/payment_methods": allowAnyOrigin,
  "/keyed-element": keyedElement,
  "/begin-payment": json({ intent: "pi_123456" }),
  "/v1/payment_intents/pi_123456/confirm": allowAnyOrigin,
  "/v1/payment_intents/pi_666666/confirm": allowAnyOrigin,
  "/api/orders/ord_123456/pay": "{}",
  "/charge": html("<h1>Thank you for your order</h1>"),
  "/v1/tokens": "{}",
  "/graphql": allowAnyOrigin,
  "/encrypted": "{}",
  "/card-element": processorFrame(`<form>${Object.values(STRIPE_INPUTS).join("")}</form>`, stripeSend),
  "/split-element": ({ url }) => {
    const own = new URL(url).searchParams.get("field");
    const decoys = Object.entries({ number: "cc-number", expiry: "cc-exp-month", cvc: "cc-csc" }).filter(
      ([field]) => field !== own,
    );
    return processorFrame(
      `<form>${STRIPE_INPUTS[own]}${decoys.map(([, token]) => stripeDecoy(token)).join("")}</form>`,
      stripeSend,
    );
  },
  "/payment-element": processorFrame(
    `<form><button type="button" role="tab">Card</button>
      <label for="Field-numberInput">Card number</label><input id="Field-numberInput" name="number" autocomplete="billing cc-number"><br>
      <label for="Field-expiryInput">Expiration date</label><input id="Field-expiryInput" name="expiry" autocomplete="billing cc-exp" placeholder="MM / YY"><br>
      <label for="Field-cvcInput">Security code</label><input id="Field-cvcInput" autocomplete="billing cc-csc" placeholder="CVC"></form>`,
    stripeSend,
  ),
  "/securedFields": ({ url }) => {
    const type = new URL(url).searchParams.get("type");
    const scrambled = Object.keys(ADYEN_FIELDS).map(
      (own) => `${own}: btoa([...value("[data-fieldtype=${own}]")].reverse().join(""))`,
    );
    return processorFrame(
      `<form><input id="shiftTabField" aria-hidden="true" tabindex="-1" style="position: absolute; opacity: 0; width: 0; height: 0; border: 0; padding: 0">
        <input type="text" inputmode="numeric" data-fieldtype="${type}" aria-label="${ADYEN_FIELDS[type]}"></form>`,
      onTokenize(`post("/encrypted", new URLSearchParams({ ${scrambled} }))`),
    );
  },
  "/hosted-fields.js": library("braintree-web/dist/browser/hosted-fields.js"),
  [`/web/${version}/html/hosted-fields-frame.min.html`]: braintreeFrame,
};
