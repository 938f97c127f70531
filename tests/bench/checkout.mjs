// How long a card and an address take to fill, beside Playwright MCP on the same forms.

import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser } from "../support/browser.mjs";
import { ownForm } from "../support/checkouts.mjs";
import { cleanUp } from "../support/cleanup.mjs";
import { connectMcp, connectPlaywrightMcp } from "../support/mcp.mjs";
import { CARD, startPayRig } from "../support/pay-rig.mjs";
import { html } from "../support/site.mjs";
import { Timings, printMachine, roundsArgument } from "./measure.mjs";
import { ADDRESS_FORM, PROFILE } from "./pages.mjs";

const THINKING_MS = 300;
const CARD_VALUES = { holder: CARD.name, cardNumber: CARD.number, expiry: "03/41", cvc: CARD.cvc };
const rounds = roundsArgument(20);

printMachine();
try {
  const { site, relay, agent, page, approve } = await startPayRig();
  Object.assign(site.routes, { "/card": ownForm(), "/address": html(ADDRESS_FORM) });
  await relay.cli(["address", "add", "--name", "Home", "--stdin"], { input: JSON.stringify(PROFILE) });
  await relay.cli(["address", "verify", "Home"]);
  await relay.setRule("example.com", "allow");
  const ours = await connectMcp(agent);
  const peers = {
    defaults: await connectPlaywrightMcp((await launchBrowser({ site })).cdpUrl),
    "no snapshots or settling": await connectPlaywrightMcp((await launchBrowser({ site })).cdpUrl, [
      "--snapshot-mode",
      "none",
      "--timeout-settle",
      "0",
    ]),
  };

  const timings = new Timings();
  const time = async (name, call) => sleep(THINKING_MS).then(() => timings.time(name, call));
  const timeOurs = async (form, tool, args, expected) => {
    const reply = await time(`${form}: Blindfill \`${tool}\``, () => ours.call(tool, args));
    if (!reply.includes(expected)) throw new Error(reply);
  };
  const timePeers = async (form, url, values) => {
    const fields = Object.entries(values).map(([name, value]) => ({
      name,
      value,
      target: `[name=${name}]`,
      type: name === "region" ? "combobox" : "textbox",
    }));
    for (const [name, peer] of Object.entries(peers)) {
      await peer.call("browser_navigate", { url });
      await time(`${form}: Playwright MCP, ${name}`, () => peer.call("browser_fill_form", { fields }));
    }
  };
  for (let round = 0; round < rounds; round++) {
    const card = { url: "https://example.com/card", amount: `${round + 1}`, currency: "USD" };
    for (const [tool, expected] of [
      ["fill_card", `"filled"`],
      ["pay_checkout", `"submitted"`],
    ]) {
      await page.goto(card.url);
      await approve(await agent.call("request_confirmation", card));
      await timeOurs("Card", tool, card, expected);
    }
    await timePeers("Card", card.url, CARD_VALUES);

    const url = "https://example.com/address";
    for (const tool of ["fill_address", "fill_verified_address"]) {
      await page.goto(url);
      await timeOurs("Address", tool, { url }, `"failedFields":[]`);
    }
    await timePeers("Address", url, PROFILE);
  }
  timings.print(`Over MCP on stdio, from the request to the reply. Milliseconds, ${rounds} rounds.`, "Fill");
} finally {
  await cleanUp();
}
