// The roles that the tools report for forms in many layouts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { detectedFields } from "./support/detected.mjs";
import { ACCOUNT_PAGES, ADDRESS_PAGES, CARD_PAGES } from "./support/form-layouts.mjs";
import { startRelay, startSite } from "./support/index.mjs";

const ADDRESS = "https://example.com/page";

let body = "";
const site = await startSite({ routes: { "/page": () => `<!doctype html><meta charset="utf-8">${body}` } });
const relay = await startRelay({ site });
const agent = await relay.createAgent();
const { page } = await agent.drive();

for (const [name, markup] of [ACCOUNT_PAGES, CARD_PAGES, ADDRESS_PAGES].flatMap((pages) => Object.entries(pages))) {
  test(name, async () => {
    body = markup;
    await page.goto(ADDRESS);
    const wanted = await page.$$eval("input, select, textarea", (fields) =>
      fields.map((field) => field.dataset.is ?? ""),
    );
    const found = await detectedFields(agent, { url: ADDRESS });
    const roles = wanted.map((_, index) => [found.get(index)?.role, found.get(index)?.section].join(" ").trim());
    assert.deepEqual(roles, wanted);
  });
}
