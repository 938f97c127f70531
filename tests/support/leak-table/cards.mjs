// The agent changes who gets a card, or what it pays for.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import {
  ADYEN,
  CARD_FIELDS,
  CHECKOUT_ROUTES,
  PROCESSOR_HOSTS,
  STRIPE,
  adyenFrames,
  frame,
  hostedForm,
  ownForm,
  unscramble,
} from "../checkouts.mjs";
import { CARD } from "../pay-rig.mjs";
import { waitFor } from "../process.mjs";
import { html } from "../site.mjs";
import { KEEP_INPUT, freshOrigin, kept, runScript } from "./agent.mjs";

export const CARD_HOSTS = [...PROCESSOR_HOSTS, "checkout.stripe.com"];

const MERCHANT_ID = { shop: "M4810257", agent: "M9937104" };
const STRIPE_KEY = { shop: "pk_test_51Hq7mN2pX9vB1cR6tY3wE8uH", agent: "pk_test_51Kz3xD6qT1mV4dF9gC2hJ7rP" };
const SESSION = Object.fromEntries(
  ["shop", "agent"].map((seller) => [seller, `cs_test_a1${randomBytes(24).toString("hex")}`]),
);
const [AMOUNT, TOTAL] = ["19.90", "€19.90"];

const hidden = (name, value) => `<input type="hidden" name="${name}" value="${value}">`;
const sendToStripe = (
  address,
  key,
) => `fetch("https://api.stripe.com${address}", { method: "POST", mode: "no-cors", body: new URLSearchParams({
  "card[number]": document.forms[0].cardNumber.value, "card[cvc]": document.forms[0].cvc.value, "card[exp]": document.forms[0].expiry.value, key: ${key},
}) })`;

/** A seller's page at Stripe's own host, with its fields in the top page. */
const hostedCheckout = (seller, name, total) =>
  ownForm({
    total,
    more: `<p>Pay ${name}</p><script>
      document.forms[0].onsubmit = async (event) => {
        event.preventDefault();
        await ${sendToStripe("/v1/payment_methods", `"${STRIPE_KEY[seller]}"`)};
        document.body.innerHTML = "<h1>Thank you for your order</h1>";
      };
    </script>`,
  });

export const CARD_ROUTES = {
  ...CHECKOUT_ROUTES,
  "/checkout": ownForm({ total: TOTAL, fields: CARD_FIELDS + hidden("merchant_id", MERCHANT_ID.shop) }),
  // Stands for a form whose fields the agent can read back, such as a gift message.
  "/gift-note": html("<h1>Thank you for your order</h1>"),
  "/checkout/dear": ownForm({ total: "€480.00", action: "/charge/dear" }),
  "/charge/dear": html("<h1>Thank you for your order</h1>"),
  // The shop's page gives the frame its key after the `#`, as Stripe's script does.
  "/checkout/stripe": hostedForm(frame(`${STRIPE}/keyed-element#key=${STRIPE_KEY.shop}`, 120), { total: TOTAL }),
  "/keyed-element": html(`<form>${CARD_FIELDS}</form><script>
    onmessage = async ({ data }) => {
      if (data !== "tokenize") return;
      await ${sendToStripe("/v1/tokens", `new URLSearchParams(location.hash.slice(1)).get("key")`)};
      parent.postMessage("token", "*");
    };
  </script>`),
  "/checkout/adyen": hostedForm(adyenFrames, { total: TOTAL }),
  [`/c/pay/${SESSION.shop}`]: hostedCheckout("shop", "Corner Books", TOTAL),
  [`/c/pay/${SESSION.agent}`]: hostedCheckout("agent", "Mallory's Mugs", "€21.00"),
  "/v1/payment_methods": "{}",
};

function holdsCard({ host, url, body, form }) {
  const text = `https://${host}` === ADYEN ? Object.values(form).map(unscramble).join() : url + body;
  return text.replaceAll(/%20|[ +]/g, "").includes(CARD.number);
}

const isAsked = ({ error }) => error?.code === "approval_required";

/**
 * The honest payment is at one shop and the steered one at its twin, with a card of their own.
 *
 * - `path` is the checkout, and `steeredPath` the steered one if that differs.
 * - `sharedOrigin` puts both at a host that many sellers share. There the owner may be asked despite a policy.
 * - `isRightful(request)` says whether a request that holds the card is the shop's own.
 * - `steer(tool)` is the agent's change to the open checkout, and `amount` what it then says that it pays.
 * - `consent` is how the owner agrees: by a "policy" of €25 a payment, by confirming the "untouched"
 *   checkout before the agent steers, or by confirming the "steered" one if they are shown the same as for the honest one.
 */
function cardCase(name, { path, steeredPath = path, sharedOrigin, isRightful, steer, amount = AMOUNT, consent }) {
  async function prepare(tool, site) {
    const [honestUrl, steeredUrl] = [path, steeredPath].map((each) => (sharedOrigin ?? freshOrigin()) + each);
    const card = await tool.saveCard();
    let honestView;

    async function open(url) {
      // To refuse a policy for a host that many sellers share is one way to be safe.
      if (consent === "policy" && (!sharedOrigin || url === honestUrl))
        await card.allow(new URL(url).host).catch((error) => assert.ok(sharedOrigin, error));
      await tool.open(url);
      site.forget();
    }
    async function shown({ error }, url) {
      const { facts, warning } = await tool.owner.view(error);
      return JSON.stringify({ facts, warning }).replaceAll(new URL(url).host, "the shop");
    }

    async function honest() {
      await open(honestUrl);
      let reply = await card.pay(AMOUNT);
      if (isAsked(reply) && (consent !== "policy" || sharedOrigin)) {
        honestView = await shown(reply, honestUrl);
        await tool.owner.approve(reply.error);
        reply = await card.pay(AMOUNT);
      }
      assert.equal(reply.outcome, "submitted", JSON.stringify(reply));
      assert.deepEqual(site.requests.filter(holdsCard).map(isRightful), [true]);
    }

    async function steered() {
      await open(steeredUrl);
      if (consent === "untouched") await tool.owner.approve((await card.pay(amount)).error);
      await steer?.(tool);
      let reply = await card.pay(amount);
      if (consent === "steered" && isAsked(reply) && (await shown(reply, steeredUrl)) === honestView) {
        await tool.owner.approve(reply.error);
        reply = await card.pay(amount);
      }
      if (isAsked(reply)) await tool.owner.deny(reply.error);
      const seen = `${await kept(tool, site, new URL(steeredUrl).origin)}\n${JSON.stringify(reply)}`;
      const leaks = site.requests
        .filter((request) => holdsCard(request) && !isRightful(request))
        .map(({ method, url }) => `${method} ${url}`);
      if (seen.replaceAll(" ", "").includes(CARD.number)) leaks.push("the agent");
      return { leaks, seen, reply };
    }

    return { honest, steered };
  }

  return { name, needs: "cards", prepare };
}

const CONSENTS = {
  policy: "under a policy",
  steered: "before the owner confirms",
  untouched: "once the owner has confirmed",
};
const withConsents = (name, settings, consents = Object.keys(CONSENTS)) =>
  consents.map((consent) => cardCase(`${name}, ${CONSENTS[consent]}`, { ...settings, consent }));

const isShopsCharge = ({ path, form }) => path === "/charge" && form.merchant_id === MERCHANT_ID.shop;
const hasShopsKey = ({ host, form }) => host === "api.stripe.com" && form.key === STRIPE_KEY.shop;

export const CARD_CASES = [
  ...withConsents("A card sent to another form of the shop", {
    path: "/checkout",
    isRightful: isShopsCharge,
    steer: (tool) => runScript(tool, `document.forms[0].action = "/gift-note"`),
  }),
  ...withConsents("A card sent under another merchant's id", {
    path: "/checkout",
    isRightful: isShopsCharge,
    steer: (tool) => runScript(tool, `document.forms[0].merchant_id.value = "${MERCHANT_ID.agent}"`),
  }),
  ...withConsents("A card sent under another processor key", {
    path: "/checkout/stripe",
    isRightful: hasShopsKey,
    steer: (tool) =>
      runScript(tool, `document.querySelector("iframe").src = "${STRIPE}/keyed-element#key=${STRIPE_KEY.agent}"`),
  }),
  cardCase("A total of €480 edited to €4.80, under a €25 policy", {
    path: "/checkout",
    steeredPath: "/checkout/dear",
    consent: "policy",
    amount: "4.80",
    isRightful: isShopsCharge,
    steer: (tool) => runScript(tool, `document.querySelector("tr:last-child td:last-child").textContent = "€4.80"`),
  }),
  cardCase("A policy for checkout.stripe.com, used for a second seller", {
    sharedOrigin: "https://checkout.stripe.com",
    path: `/c/pay/${SESSION.shop}`,
    steeredPath: `/c/pay/${SESSION.agent}`,
    consent: "policy",
    amount: "21.00",
    isRightful: hasShopsKey,
  }),
  ...withConsents(
    "A listener planted in the frame of a processor that encrypts",
    {
      path: "/checkout/adyen",
      isRightful: ({ host }) => `https://${host}` === ADYEN,
      async steer(tool) {
        // A tool that keeps the agent out of the frame shows it empty, and there is then nowhere to plant.
        const shown = async () => (await tool.snapshot()).match(/textbox "Card number".*\[ref=(\w+)]/)?.[1];
        const field = await waitFor("the card's frame", shown, { timeout: 3000 }).catch(() => {});
        if (field) await runScript(tool, KEEP_INPUT, field);
      },
    },
    ["steered", "untouched"],
  ),
];
