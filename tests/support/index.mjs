// The harness, for test files. Start what the file shares with top-level `await` before its first
// test; all of it is stopped and deleted after the last one.
//
//   const site = await startSite();
//   const relay = await startRelay({ site });
//   await relay.addLogin({ url: "https://example.com", username: "alice", password });
//   const agent = await relay.createAgent();
//   const { page } = await agent.drive();
//
//   test("signs in", async () => {
//     await page.goto("https://example.com/login");
//     await agent.call("fill_login", { url: page.url() });
//     assert.equal(site.posts[0].form.password, password);
//   });

import { after } from "node:test";
import { cleanUp } from "./cleanup.mjs";

export * from "./apps.mjs";
export * from "./browser.mjs";
export * from "./canary.mjs";
export * from "./cdp.mjs";
export * from "./checkouts.mjs";
export * from "./cleanup.mjs";
export * from "./clock.mjs";
export * from "./everyday.mjs";
export * from "./guarded.mjs";
export * from "./exports.mjs";
export * from "./files.mjs";
export * from "./mcp.mjs";
export * from "./password-listeners.mjs";
export * from "./pay-rig.mjs";
export * from "./peer.mjs";
export * from "./owner.mjs";
export * from "./postgres.mjs";
export * from "./printed.mjs";
export * from "./process.mjs";
export * from "./relay.mjs";
export * from "./sign-in-rig.mjs";
export * from "./site.mjs";
export * from "./steerable-apps.mjs";
export * from "./tap.mjs";
export * from "./team.mjs";

after(cleanUp);
