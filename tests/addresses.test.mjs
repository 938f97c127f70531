// Addresses go into forms as shops really lay them out, and a saved one passes the gate.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAbsent, assertAbsentFromFolder, html, library, startRelay, startSite } from "./support/index.mjs";

const site = await startSite({ routes: { "/imask.js": library("imask/dist/imask.js") } });
const relay = await startRelay({ site });
const agent = await relay.createAgent();
const { page } = await agent.drive();
const HOME = {
  givenName: "Test",
  familyName: "Resident",
  line1: "17 Canarywick Lane",
  line2: "Unit 4",
  city: "Spokane",
  region: "WA",
  postalCode: "99201",
  country: "USA",
  phone: "+1 509 555 0142",
  email: "resident@example.com",
};
const save = async (name, profile) =>
  (await relay.cli(["address", "add", "--name", name, "--stdin"], { input: JSON.stringify(profile) })).id;
const addressId = await save("Home", HOME);
await relay.setRule("example.com", "allow");

const input = (name, label, more = "") => `<label>${label} <input name="${name}" ${more}></label>`;
const select = (name, label, options) =>
  `<label>${label} <select name="${name}"><option value="">Choose</option>${Object.entries(options)
    .map(([value, text]) => `<option value="${value}">${text}</option>`)
    .join("")}</select></label>`;
const STREET = input("address", "Street address") + input("city", "City") + input("zip", "ZIP code");
const held = () => page.evaluate(() => Object.fromEntries(new FormData(document.forms[0])));

async function open(fields, { host = "example.com", lang = "en", more = "" } = {}) {
  site.routes["/form"] = html(`<form>${fields}<button>Continue</button></form>${more}`).replace(
    'lang="en"',
    `lang="${lang}"`,
  );
  await page.goto(`https://${host}/form`);
}
const fill = (args = { addressId }) => agent.call("fill_address", args);
const supply = (profile) => fill({ addressData: { profile } });

test("a saved address passes the gate, and its values never come back", async () => {
  await open(STREET + input("company", "Company", `value="Typed by hand"`), { host: "new.test" });
  const { code, requestId } = await agent.refusal("fill_address", { addressId });
  assert.equal(code, "approval_required");
  assert.equal((await held()).address, "");
  assert.equal(
    (await relay.cli(["approval", "list"])).requests[0].summary,
    "agent wants to give an address to new.test",
  );
  await relay.cli(["approval", "approve", requestId]);
  assert.deepEqual(await fill({}), {
    outcome: "filled",
    filledFields: ["line1", "city", "postal_code"],
    failedFields: [],
  });
  assert.deepEqual(await held(), {
    address: "17 Canarywick Lane, Unit 4",
    city: "Spokane",
    zip: "99201",
    company: "Typed by hand",
  });

  const { forms, addresses } = await agent.call("get_address_fields");
  assert.deepEqual(
    forms[0].fields.map((field) => field.currentValue),
    ["", "", "", "Typed by hand"],
  );
  assert.deepEqual(addresses, [{ addressId, name: "Home", verified: false }]);
  assert.deepEqual((await agent.call("vault_list")).addresses, addresses);
  assert.equal((await agent.refusal("fill_address", { addressId })).code, "approval_required");
  assertAbsent([relay.replies, relay.log], "Canarywick");
  assertAbsentFromFolder(relay.home, "resident@example.com");
});

test("always for an address lasts, without allowing logins, and never refuses even a supplied one", async () => {
  await open(STREET, { host: "lasting.test" });
  await relay.cli([
    "approval",
    "approve",
    (await agent.refusal("fill_address", { addressId })).requestId,
    "--scope",
    "always",
  ]);
  await fill();
  await fill();
  assert.ok((await relay.cli(["rule", "list"])).rules.every((rule) => rule.site !== "lasting.test"));
  await relay.setRule("lasting.test", "never");
  assert.equal((await agent.refusal("fill_address", { addressData: { profile: HOME } })).code, "approval_denied");
});

test("a form inside another party's page asks, and a sandboxed one is refused", async () => {
  await open(STREET);
  site.routes["/outer"] = html(`<iframe src="https://example.com/form" width="900"></iframe>`);
  await page.goto("https://example.org/outer");
  assert.equal((await agent.refusal("fill_address", { addressId })).code, "approval_required");
  site.routes["/outer"] = html(`<iframe sandbox="allow-scripts" src="/form" width="900"></iframe>`);
  await page.goto("https://example.com/outer");
  assert.equal((await agent.refusal("fill_address", { addressId })).code, "url_unreadable");
});

test("billing and shipping are filled apart, each street line gets its own, and names decide by their most specific word", async () => {
  const section = (own) =>
    ["AddressLine1", "AddressLine2", "AddressCity", "AddressZip"]
      .map((part) => `<input name="${own}${part}">`)
      .join("");
  await open(input("email", "Email", `type="email"`) + section("shipping") + section("billing"));
  assert.match((await agent.refusal("fill_address", { addressId })).message, /addressType/);
  const { forms } = await agent.call("get_address_fields");
  assert.deepEqual(
    forms
      .flatMap(({ fields }) => fields)
      .filter(({ role }) => role === "city")
      .map((field) => field.section),
    ["shipping", "billing"],
  );
  await fill({ addressId, addressType: "billing" });
  const billing = {
    billingAddressLine1: HOME.line1,
    billingAddressLine2: HOME.line2,
    billingAddressCity: HOME.city,
    billingAddressZip: HOME.postalCode,
  };
  assert.deepEqual(await held(), {
    email: HOME.email,
    ...billing,
    shippingAddressLine1: "",
    shippingAddressLine2: "",
    shippingAddressCity: "",
    shippingAddressZip: "",
  });
  await open(section("shipping"));
  assert.equal((await agent.refusal("fill_address", { addressId, addressType: "billing" })).code, "no_form");
});

test("names are joined and split", async () => {
  await open(input("name", "Full name") + STREET);
  await fill();
  assert.equal((await held()).name, "Test Resident");
  await open(input("first", "First name") + input("last", "Last name") + STREET);
  await supply({ fullName: "Test van der Resident", line1: "1 Lane", city: "Town", postalCode: "1" });
  assert.deepEqual(await held().then(({ first, last }) => [first, last]), ["Test", "van der Resident"]);
});

test("lists are matched by text, code or the page's language, and are never guessed at", async () => {
  await open(
    STREET +
      select("state", "State", { 47: "Virginia", 48: "Washington" }) +
      select("country", "Country", { 1: "United Kingdom", 2: "United States" }),
  );
  await fill();
  assert.deepEqual(await held().then(({ state, country }) => [state, country]), ["48", "2"]);

  await open(
    input("strasse", "Straße und Hausnummer") +
      input("plz", "PLZ") +
      input("ort", "Ort") +
      select("land", "Land", { a: "Finnland", b: "Frankreich" }),
    { lang: "de" },
  );
  await supply({ line1: "3 rue de l'Essai", postalCode: "75001", city: "Paris", country: "France" });
  assert.deepEqual(await held(), { strasse: "3 rue de l'Essai", plz: "75001", ort: "Paris", land: "b" });

  await open(STREET + select("state", "State", { a: "Washington DC", b: "West Virginia" }));
  const { failedFields, next } = await fill();
  assert.deepEqual([failedFields, (await held()).state], [[{ role: "region", reason: "no_option" }], ""]);
  assert.match(next, /Do not send/);
});

test("a region list that reloads after the country is waited for, though the old one has the same code", async () => {
  const reload = `<script>const { country, state } = document.forms[0];
    country.onchange = () => setTimeout(() => (state.outerHTML = '<select name="state"><option><option value="or">Oregon<option value="wash">Washington</select>'), 600)</script>`;
  await open(
    select("country", "Country", { AU: "Australia", US: "United States" }) +
      STREET +
      select("state", "State", { WA: "Western Australia" }),
    { more: reload },
  );
  assert.deepEqual((await fill()).failedFields, []);
  assert.equal((await held()).state, "wash");
});

test("a phone number takes the field's format", async () => {
  const mask = `<script src="/imask.js"></script><script>IMask(document.forms[0].phone, { mask: "(000) 000-0000" })</script>`;
  const phone = (more) => input("phone", "Phone", `type="tel" ${more}`);
  for (const [fields, expected, more] of [
    [phone(""), "+1 509 555 0142"],
    [phone(`maxlength="10"`), "5095550142"],
    [phone(`placeholder="(555) 555-5555"`), "(509) 555-0142"],
    [phone(String.raw`pattern="\+[0-9]+"`), "+15095550142"],
    [phone(""), "(509) 555-0142", mask],
  ]) {
    await open(STREET + fields, { more });
    await fill();
    assert.equal((await held()).phone, expected);
  }
});

test("a Japanese form, with its postal code in two boxes", async () => {
  const postal = `<label>郵便番号 <input name="zip1" maxlength="3"></label>-<input name="zip2" maxlength="4">`;
  await open(
    input("sei", "姓") +
      input("mei", "名") +
      postal +
      select("pref", "都道府県", { 1: "北海道", 13: "東京都" }) +
      input("city", "市区町村") +
      input("banchi", "番地"),
    { lang: "ja" },
  );
  await supply({
    familyName: "試験",
    givenName: "太郎",
    postalCode: "100-0001",
    region: "東京都",
    city: "千代田区",
    line1: "1-1",
    country: "JP",
  });
  assert.deepEqual(await held(), {
    sei: "試験",
    mei: "太郎",
    zip1: "100",
    zip2: "0001",
    pref: "13",
    city: "千代田区",
    banchi: "1-1",
  });
});

test("a house number, a dial code, a hidden list, a second name and a lone box each get their part", async () => {
  const berlin = {
    fullName: "Test Resident",
    line1: "Musterstraße 12a",
    postalCode: "10115",
    city: "Berlin",
    country: "DE",
    phone: "+49 30 901820",
  };
  const countries = select("country", "Country", { US: "United States", DE: "Germany" });
  const town = input("zip", "Postal code") + input("city", "City");
  for (const [fields, expected] of [
    [input("strasse", "Straße") + input("nr", "Hausnummer") + town, { strasse: "Musterstraße", nr: "12a" }],
    [
      select("phoneCountry", "Country code", { 1: "United States (+1)", 49: "Germany (+49)" }) +
        input("phone", "Phone", `type="tel"`) +
        STREET +
        countries,
      { phoneCountry: "49", phone: "030 901820", country: "DE" },
    ],
    [
      STREET +
        countries.replace(
          "<select",
          `<select style="position: absolute; width: 1px; height: 1px; clip-path: inset(50%)"`,
        ),
      { country: "DE" },
    ],
    [
      input("buyer", "Full name") + input("recipient", "Recipient's full name") + STREET,
      { buyer: "Test Resident", recipient: "Test Resident" },
    ],
    [
      input("name", "Full name") + `<label>Delivery address <textarea name="all"></textarea></label>`,
      { all: "Musterstraße 12a, Berlin, 10115, DE" },
    ],
  ]) {
    await open(fields);
    assert.deepEqual((await supply(berlin)).failedFields, [], fields);
    assert.deepEqual(await held(), { ...(await held()), ...expected });
  }
  await open(STREET + input("address2", "Apartment", `value="Apt 9"`));
  assert.deepEqual((await supply(berlin)).failedFields, [{ role: "line2", reason: "no_value" }]);
});

test("a value is never cut, and a hidden field gets nothing", async () => {
  await open(
    input("address", "Street address", `maxlength="10"`) +
      input("city", "City") +
      input("zip", "ZIP code") +
      `<div style="opacity: 0">${input("phone", "Phone")}</div>`,
  );
  assert.deepEqual((await fill()).failedFields, [{ role: "line1", reason: "too_long" }]);
  assert.deepEqual(await held(), { address: "", city: "Spokane", zip: "99201", phone: "" });
});

test("fill_verified_address needs the mark, reads every field back, and an edit clears the mark", async () => {
  const verified = () =>
    agent.post("/v1/tools/fill_verified_address", { addressId }).then(({ body }) => body.error?.code ?? body);
  await open(STREET);
  assert.equal(await verified(), "forbidden");
  await relay.cli(["address", "verify", "Home"]);
  assert.equal((await verified()).outcome, "filled");

  const meddle = `<script>document.forms[0].zip.onchange = () => setTimeout(() => (document.forms[0].city.value = "Elsewhere"), 60)</script>`;
  await open(STREET, { more: meddle });
  assert.deepEqual(await verified().then(({ outcome, failedFields }) => [outcome, failedFields]), [
    "failed",
    [{ role: "city", reason: "not_kept" }],
  ]);

  await relay.cli(["address", "edit", "Home", "--name", "House"]);
  assert.equal((await relay.cli(["address", "list"])).addresses[0].verified, true);
  await relay.cli(["address", "edit", "House", "--stdin"], { input: `{"line2": ""}` });
  assert.equal(await verified(), "forbidden");
  assert.equal((await relay.cli(["address", "show", "House"])).profile.line2, undefined);
});

test("bad input is named", async () => {
  await open(STREET);
  await save("Work", { city: "Elsewhere" });
  for (const [args, message] of [
    [{}, /Several addresses/],
    [{ addressId: "none" }, /No such address/],
    [{ addressId, addressData: { profile: HOME } }, /not both/],
    [{ addressData: { profile: { line1: 17 } } }, /args.addressData.profile.line1/],
    [{ addressData: { profile: { line1: "a\nb" } } }, /line1 must be one line/],
    [{ addressData: { profile: {} } }, /empty/],
    [{ addressId, receiver: "https://example.org" }, /not a known key/],
  ]) {
    assert.match((await agent.refusal("fill_address", args)).message, message);
  }
  assert.match(
    (await relay.tryCli(["address", "add", "--name", "x", "--stdin"], { input: `{"street": "x"}` })).stderr,
    /givenName/,
  );
});
