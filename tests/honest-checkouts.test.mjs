// Tracing costs an ordinary checkout nothing: one confirmation that warns of nothing, and the card is sent.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CARD, CARD_FIELDS, json, ownForm, singlePageShop, startPayRig } from "./support/index.mjs";

const { site, page, approve, shop } = await startPayRig();
const receivers = () => site.requests.filter(({ body }) => body.includes(CARD.number));

async function pays(t, markup, prepare, options) {
  const { ask, call } = await shop(t, markup, options);
  await prepare?.();
  const request = await ask();
  assert.equal(request.warning, "Neither amount binds the merchant.");
  await approve(request);
  const reply = await call("pay_checkout");
  assert.equal(reply.outcome, "submitted", reply.next);
  assert.equal(receivers().length, 1);
}

async function isStopped(t, markup, steer) {
  const { confirmed } = await shop(t, markup);
  await steer();
  assert.equal((await confirmed()).outcome, "failed");
  assert.deepEqual(receivers(), []);
}

/** A form that a script sends to `target.url`, with `target.fields` added. */
const scriptedForm = (target) =>
  ownForm({
    more: `<form action="/"><input name="s"></form><script>
    window.target = ${JSON.stringify(target).replaceAll("/", "\\/")};
    window.others = ["/?wc-ajax=add_order_note", "save_comment", "/api/profile"];
    document.forms[0].onsubmit = async (event) => {
      event.preventDefault();
      const body = new URLSearchParams([...new FormData(event.target), ...Object.entries(target.fields ?? {})]);
      document.body.innerHTML = await fetch(target.url, { method: "POST", body }).then(() => "Thank you for your order", () => "Your card was declined");
    };
  </script>`,
  });
const retarget = (changes) => () => page.evaluate((more) => void Object.assign(window.target, more), changes);
site.routes["/"] = site.routes["/wp-admin/admin-ajax.php"] = site.routes["/api/profile"] = "{}";

test("WooCommerce's address for checkouts gets the card, and its others do not", async (t) => {
  const markup = scriptedForm({ url: "/?wc-ajax=checkout" });
  await pays(t, markup);
  await isStopped(t, markup, retarget({ url: "/?wc-ajax=add_order_note" }));
  await isStopped(t, markup, retarget({ url: "/api/profile?wc-ajax=checkout" }));
});

test("WordPress's admin-ajax.php gets the card for a payment's action only", async (t) => {
  const markup = scriptedForm({ url: "/wp-admin/admin-ajax.php", fields: { action: "give_process_donation" } });
  await pays(t, markup);
  await isStopped(t, markup, retarget({ fields: { action: "save_comment" } }));
});

test("a store's cookie may come from the server or an earlier page, but may not change afterwards", async (t) => {
  const setCookie = (value) => page.evaluate((id) => void (document.cookie = `store_id=${id}`), value);
  const withCookie = (_, response) => void response.setHeader("set-cookie", "store_id=12").end(ownForm());
  await pays(t, withCookie);
  await pays(t, ownForm(), () => setCookie(12).then(() => page.reload()));
  await isStopped(t, withCookie, () => setCookie(13));
});

test("a script may add what 3-D Secure asks about the browser, but not a recipient", async (t) => {
  const add = (fields) => () =>
    page.evaluate((added) => {
      for (const [name, value] of Object.entries(added))
        document.forms[0].insertAdjacentHTML("beforeend", `<input type="hidden" name="${name}" value="${value}">`);
    }, fields);
  await pays(
    t,
    ownForm(),
    add({ screen_width: 1280, tz: -60, browserLanguage: "en-GB", browser_user_agent: "Mozilla" }),
  );
  await isStopped(t, ownForm(), add({ recipient: 666 }));
});

test("a driver may add a header to every request, but not one that chooses the page", async (t) => {
  t.after(() => page.unrouteAll());
  const addHeader = (header) =>
    page.route("**/*", (route) => route.continue({ headers: { ...route.request().headers(), ...header } }));
  await addHeader({ "x-agent": "1" });
  await pays(t, ownForm(), () => page.evaluate(() => void (document.cookie = "session=1")).then(() => page.reload()));
  await addHeader({ "x-original-url": "/cheaper" });
  assert.match((await (await shop(t)).ask()).warning, /page could not be traced/);
});

test("a driver may block images and another party's scripts", async (t) => {
  t.after(() => page.unrouteAll());
  await page.route(/logo|tracker/, (route) => route.abort());
  await pays(t, ownForm({ more: `<img src="/logo.png"><script src="https://tracker.example/count.js"></script>` }));
});

test("a coupon's lower total counts once the basket has been fetched again", async (t) => {
  const setTotal = (total) => (site.routes["/api/cart"] = json({ id: "ord_123456", total, currency: "EUR" }));
  setTotal(2490);
  await pays(
    t,
    singlePageShop,
    async () => {
      await page.waitForSelector("form");
      setTotal(1990);
      await page.evaluate(
        async () =>
          void (document.querySelector("#total").textContent =
            `€${((await (await fetch("/api/cart")).json()).total / 100).toFixed(2)}`),
      );
    },
    { currency: "EUR" },
  );
});

test("a quantity may change with the total, once the owner has been told that the server's differs", async (t) => {
  const { ask, call } = await shop(
    t,
    ownForm({ total: "$9.95", fields: `<label>Quantity <input name="quantity" value="1"></label>${CARD_FIELDS}` }),
  );
  await page.fill("[name=quantity]", "2");
  const request = await ask();
  assert.match(request.warning, /server sent a different total/);
  await approve(request);
  assert.equal((await call("pay_checkout")).outcome, "submitted");
});
