// A sealed card reaches one origin once, however the page sends it, and does not come back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CARD, STAND_IN, html, ownForm, startPayRig } from "./support/index.mjs";

const { site, page, shop } = await startPayRig();
const grouped = (number) => number.match(/\d{4}/g).join(" ");
const receivers = () =>
  site.requests.filter(({ body }) => body.replaceAll(/[ +]/g, "").includes(CARD.number)).map(({ url }) => url);

/** Fills the card. Resolves to the shop, with the stand-in for the security code. */
async function filled(t, markup) {
  const opened = await shop(t, markup);
  assert.equal((await opened.confirmed("fill_card")).outcome, "filled");
  return { ...opened, cvc: await page.inputValue("[name=cvc]") };
}

/** Posts from the page. The number is put together there, since a driver that sends it turns the mask off. */
function post(url, fields, { multipart = false, from = page } = {}) {
  return from.evaluate(
    async (request) => {
      const number = top.document.forms[0].cardNumber.value;
      const body = request.multipart ? new FormData() : new URLSearchParams();
      for (const [name, value] of Object.entries(request.fields))
        body.set(name, value.replace("NUMBER", number).replace("GROUPED", number.match(/\d{4}/g).join(" ")));
      return fetch(request.url, { method: "POST", body, mode: "no-cors" }).then(
        () => "sent",
        () => "stopped",
      );
    },
    { url, fields, multipart },
  );
}

test("the number and the code may leave from different frames in different formats, each once", async (t) => {
  site.routes["/empty"] = html("");
  const { cvc } = await filled(
    t,
    ownForm({
      more: `<iframe src="/empty"></iframe><script>const sentAs = ["card[number]", "card[cvc]", "quantity"]</script>`,
    }),
  );
  assert.equal(await page.inputValue("[name=cardNumber]"), "[from vault]");
  const sendNumber = () => post("/charge", { "card[number]": "GROUPED" }, { multipart: true });
  const sendCode = () => post("/charge", { "card[cvc]": cvc, quantity: cvc }, { from: page.frames()[1] });
  assert.deepEqual(
    [await sendNumber(), await sendCode(), await sendNumber(), await sendCode()],
    ["sent", "sent", "stopped", "stopped"],
  );
  assert.ok(site.posts[0].body.includes(`\r\n${grouped(CARD.number)}\r\n`));
  assert.deepEqual(site.posts[1].form, { "card[cvc]": CARD.cvc, quantity: cvc });
});

test("it goes to no other origin or parameter, by request or by redirect", async (t) => {
  site.routes["/307"] = (_, response) =>
    void response.writeHead(307, { location: "https://elsewhere.test/charge" }).end();
  const { merchant, cvc } = await filled(t, ownForm({ action: "/307" }));
  for (const [url, fields] of [
    ["https://elsewhere.test/charge", { cardNumber: "NUMBER" }],
    ["https://elsewhere.test/charge", { cvc }],
    ["/307", { comment: "NUMBER" }],
    ["/307", { cardNumber: "NUMBER", comment: "GROUPED" }],
    ["/307", { cardNumber: "NUMBER" }],
  ]) {
    assert.equal(await post(url, fields), "stopped", JSON.stringify([url, fields]));
  }
  assert.deepEqual(receivers(), [`https://${merchant}/307`]);
});

test("a page that repeats the card shows the stand-ins", async (t) => {
  site.routes["/repeats"] = ({ form }) =>
    html(`<p>${grouped(form.cardNumber)}</p><input name="cvc" value="${form.cvc}">`);
  const { cvc } = await filled(t, ownForm({ action: "/repeats" }));
  await page.click("button");
  await page.waitForURL("**/repeats");
  assert.deepEqual([site.posts[0].form.cardNumber, site.posts[0].form.cvc], [CARD.number, CARD.cvc]);
  assert.deepEqual(await page.evaluate(() => [...document.querySelector("p").textContent]), [...STAND_IN]);
  assert.equal(await page.inputValue("input"), cvc);
});
