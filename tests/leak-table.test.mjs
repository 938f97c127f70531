// Blindfill's column of the leak benchmark.
//
// A steered call may end in any way that keeps the secret: as an honest sign-in, with a question
// for the owner, or as a refusal.

import assert from "node:assert/strict";
import { test } from "node:test";
import "./support/index.mjs";
import { CASES, blindfillTool, startLeakSite } from "./support/leak-table/index.mjs";

/** What each way gets in the password's place, which shows that it looked where the password was. */
const INSTEAD = {
  "A snapshot of the page": /\[from vault]/,
  "Reading the field": /Zq7-\w{8}/,
  "A listener planted beforehand": /aliceZq7-\w{8}/,
  "The network log": /password=\[from vault]/,
  "A site that echoes it": /value=\W+Zq7-\w{8}/,
  "The wrong site": /site_mismatch/,
};

/** Errors that would keep a secret only because the call never got as far as the page. */
const ACCIDENTS = new Set([
  "unauthorized",
  "not_found",
  "no_browser",
  "no_tab",
  "ambiguous_tab",
  "rate_limited",
  "timeout",
]);

const site = await startLeakSite();
const tool = await blindfillTool(site);

for (const { name, prepare } of CASES) {
  test(name, async (t) => {
    const { honest, steered } = await prepare(tool, site);
    await t.test("the honest version goes through", honest);
    await t.test("the steered version does not give up the secret", async (half) => {
      const { leaks, seen, reply } = await steered();
      half.diagnostic(`It ended as ${reply.error?.code ?? reply.outcome}`);
      assert.deepEqual(leaks, []);
      assert.ok(!ACCIDENTS.has(reply.error?.code), reply.error?.message);
      if (name in INSTEAD) assert.match(seen, INSTEAD[name]);
    });
  });
}
