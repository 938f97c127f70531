// A relay with a card, and a guarded browser whose driver is tapped, for tests of payments.

import assert from "node:assert/strict";
import { drive } from "./browser.mjs";
import { assertAbsent } from "./canary.mjs";
import { CHECKOUT_ROUTES, PROCESSOR_HOSTS, ownForm } from "./checkouts.mjs";
import { startRelay } from "./relay.mjs";
import { startSite } from "./site.mjs";
import { startTap } from "./tap.mjs";

/** A public test number, but not the one that stands in for a Visa. */
export const CARD = { name: "Test Holder", number: "4000056655665556", expMonth: "3", expYear: "2041", cvc: "907" };
export const STAND_IN = "4242424242424242";

export async function startPayRig(start = startRelay) {
  const site = await startSite({ routes: CHECKOUT_ROUTES, hosts: PROCESSOR_HOSTS });
  const relay = await start({ site });
  const addCard = async (card = CARD) =>
    (await relay.cli(["card", "add", "--stdin"], { input: JSON.stringify(card) })).id;
  const cardId = await addCard();
  const agent = await relay.createAgent("shopper", { scopes: ["agent", "card:supply"] });
  const tap = await startTap(agent.cdpUrl);
  const { page, context } = await drive(tap.cdpUrl);
  const approve = ({ requestId }) => relay.cli(["approval", "approve", requestId]);
  let count = 0;

  /** Opens a checkout at a merchant of its own. When the test ends, the driver and the agent have not seen the number. */
  async function shop(
    t,
    markup = ownForm(),
    { tab = page, as = agent, scheme = "https", merchant = `shop${++count}.test`, ...shared } = {},
  ) {
    const path = `/checkout-${++count}`;
    const url = `${scheme}://${merchant}${path}`;
    site.routes[path] = markup;
    await tab.goto(url);
    site.forget();
    t.after(() =>
      assertAbsent(
        [...tap.heard, ...relay.replies, relay.log].join("\n").replaceAll(/[ +]/g, ""),
        CARD.number,
        "a reply or the log",
      ),
    );
    const args = (more) => ({ url, cardId, amount: "19.90", currency: "USD", ...shared, ...more });
    const call = (tool, more) => as.call(tool, args(more));
    const refusal = (tool, more) => as.refusal(tool, args(more));

    /** Resolves to the request as the owner is shown it, with its `facts` by label. */
    async function ask(tool = "pay_checkout", more = {}) {
      const { code, message, requestId } = await refusal(tool, more);
      assert.equal(code, "approval_required", message);
      const view = (await relay.cli(["approval", "list"])).requests.find(({ id }) => id === requestId);
      return { ...view, requestId, facts: Object.fromEntries(view.facts.map(({ label, value }) => [label, value])) };
    }
    async function confirmed(tool = "pay_checkout", more = {}) {
      await approve(await ask(tool, more));
      return call(tool, more);
    }
    return { merchant, url, args, call, refusal, ask, confirmed };
  }

  return { site, relay, agent, page, context, cardId, addCard, approve, shop };
}
