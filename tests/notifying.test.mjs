// How the owner hears of a request: the MCP client, `approval watch` and the webhook.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import {
  BINARY,
  Process,
  REVISIONS,
  assertAbsent,
  assertAbsentFromFolder,
  connectMcp,
  makeCanary,
  startRelay,
  startSite,
} from "./support/index.mjs";

const site = await startSite({ routes: { "/topic-5f0c1e77a9b24d36": "ok" } });
const relay = await startRelay({ site });
const password = makeCanary();
await relay.addLogin({ url: "https://example.com", username: "alice", password, allow: false });
const agent = await relay.createAgent();
const { page } = await agent.drive();
const url = "https://example.com/login";

async function requestAt(approvalUrl) {
  return (await relay.cli(["approval", "list"])).requests.find((request) => request.approvalUrl === approvalUrl);
}

for (const revision of REVISIONS) {
  for (const transport of ["stdio", "http"]) {
    test(`a ${revision} client over ${transport} opens the link, and the call ends signed in`, async () => {
      const mcp = await connectMcp(agent, { transport, revision, capabilities: { elicitation: { url: {} } } });
      let action = "decline";
      mcp.client.setRequestHandler(
        revision === REVISIONS[0] ? ElicitRequestSchema : "elicitation/create",
        async ({ params }) => {
          assert.equal(params.mode, "url");
          const { id } = await requestAt(params.url);
          if (action === "accept") void relay.cli(["approval", "approve", id]);
          return { action };
        },
      );
      await page.goto(url);
      assert.equal((await mcp.tryCall("fill_login", { url })).structuredContent.error.code, "approval_required");
      action = "accept";
      assert.equal((await mcp.tryCall("fill_login", { url })).structuredContent.outcome, "submitted");
    });
  }

  test(`a ${revision} client that cannot open links gets the link in the error`, async () => {
    await page.goto(url);
    const { error } = (await (await connectMcp(agent, { revision })).tryCall("fill_login", { url })).structuredContent;
    assert.equal((await requestAt(error.approvalUrl)).id, error.requestId);
  });
}

test("approval watch prints a request as it arrives, without secrets or terminal controls", async () => {
  const watch = new Process(BINARY, ["approval", "watch"], { env: relay.env });
  await watch.until("it watches", () => watch.stderr.includes("Waiting"));
  const task = `Use ${password} and \u001b[2J pin: 4321`;
  const { requestId } = await agent.call("vault_request", { url: "https://watched.test", task });
  await watch.until("the request", () => watch.stdout.includes(`approve ${requestId}`));
  assert.match(watch.stdout, /Use \[removed\] and {2}\[2J pin: \[removed\]/);
  assertAbsent([watch.output, await relay.cli(["audit"])], password);
  await watch.stop();
});

test("a short saved password is not blanked, so the link cannot be used to test guesses", async () => {
  await relay.addLogin({ url: "https://weak.test", password: "sunshine", allow: false });
  const { approvalUrl } = await agent.call("vault_request", {
    url: "https://guess.test",
    task: "dragon sunshine monkey",
  });
  assert.equal((await requestAt(approvalUrl)).facts.at(-1).value, "dragon sunshine monkey");
});

test("the webhook gets each new request once, in ntfy's form, and its address stays secret", async () => {
  const topic = "topic-5f0c1e77a9b24d36";
  const set = (address) => relay.tryCli(["webhook", "set", "--stdin"], { input: address });
  assert.match((await set(`${site.origin}/not-${topic}`)).stderr, /answered 404/);
  assert.equal((await set(`${site.origin}/${topic}`)).code, 0);
  site.forget();

  const ask = (host) => agent.call("vault_request", { url: `https://${host}`, task: "A private task" });
  const { approvalUrl } = await ask("one.test");
  await ask("one.test");
  await ask("two.test");
  await site.received(({ body }) => body.includes("two.test"));
  const { body, headers } = await site.received((request) => request.body.includes("one.test"));
  assert.deepEqual(
    [body, headers.title, headers.click],
    ["agent wants to use a login for one.test that is not saved yet", "Blindfill", approvalUrl],
  );
  assert.equal(site.posts.length, 2);
  assertAbsent([relay.log, relay.replies, await relay.cli(["audit"])], topic);
  assertAbsentFromFolder(relay.home, topic);
});
