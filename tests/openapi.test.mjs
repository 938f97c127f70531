// docs/openapi.json tells the truth about a real relay.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import {
  CARD,
  cleanEnv,
  fromCache,
  fromRoot,
  html,
  run,
  secretFile,
  startPayRig,
  startRelay,
  startSite,
  tempDir,
} from "./support/index.mjs";

const PATH = fromRoot("docs/openapi.json");
const document = JSON.parse(readFileSync(PATH, "utf8"));
/** For each operation. A longer run: OPENAPI_EXAMPLES=500 OPENAPI_SEED=2 scripts/test tests/openapi.test.mjs */
const { OPENAPI_EXAMPLES = "25", OPENAPI_SEED = "1" } = process.env;
const CHECKS = [
  "not_a_server_error",
  "status_code_conformance",
  "content_type_conformance",
  "response_headers_conformance",
  "response_schema_conformance",
  "ignored_auth",
];

test("schemathesis gets no server error, and no reply that the document lacks", async (t) => {
  const relay = await startRelay({ site: await startSite() });
  await relay.addLogin({ url: "https://example.com", username: "alice", password: "not a real password" });
  const agent = await relay.createAgent("master", { scopes: ["master"] });
  // With a browser, arguments that pass their check go on to the extension.
  await (await agent.drive()).page.goto("https://example.com/login");
  const toml = `
    headers = { Authorization = "Bearer ${agent.key}" }
    # Given the id of a real request, it rightly waits 45 s.
    [[operations]]
    include-path = "/v1/tools/vault_status"
    phases.coverage.extra-data-sources.responses = false
    phases.fuzzing.extra-data-sources.responses = false`;
  const settings = secretFile(toml, "schemathesis.toml");
  const flags = [
    "--url",
    relay.url,
    "--checks",
    CHECKS.join(),
    "--seed",
    OPENAPI_SEED,
    "--max-examples",
    OPENAPI_EXAMPLES,
  ];
  const quiet = [
    "--phases=coverage,fuzzing",
    "--max-redirects=0",
    "--generation-database=none",
    "--suppress-health-check=all",
    "--warnings=off",
  ];
  const options = {
    cwd: tempDir("schemathesis"),
    env: { ...cleanEnv(), NO_PROXY: "127.0.0.1", NO_COLOR: "1" },
    timeout: 1_800_000,
  };
  const { code, output } = await run(
    fromCache("python-tools/bin/schemathesis"),
    ["--config-file", settings, "run", PATH, ...flags, ...quiet],
    options,
  );
  assert.equal(code, 0, output);
  assert.match(output, new RegExp(`Tested: ${Object.keys(document.paths).length}\\b`));
  t.diagnostic(output.match(/\d+ generated.*/)[0]);
  assert.doesNotMatch(relay.log, /panicked/);
});

// Generated arguments meet no checkout and no approval, so they never reach most results.
test("a real result of every route fits its schema, and has no member that it lacks", async (t) => {
  const { site, relay, page, cardId, approve, shop } = await startPayRig();
  const agent = await relay.createAgent("master", { scopes: ["master"] });
  const { page: tab } = await agent.drive();
  await page.close();
  const unseen = new Set(Object.keys(document.paths));

  async function checked(path, body) {
    const [[method, { responses, security }]] = Object.entries(document.paths[path]);
    const headers = security?.length === 0 ? {} : { authorization: `Bearer ${agent.key}` };
    const response = await fetch(new URL(path, relay.url), { method, headers, body: JSON.stringify(body) });
    const result = await response.json();
    assert.equal(response.status, 200, `${path}: ${JSON.stringify(result)}`);
    const schema = closed({ ...responses[200].content["application/json"].schema, components: document.components });
    const { valid, errorMessage } = new AjvJsonSchemaValidator().getValidator(schema)(result);
    assert.ok(valid, `${path}: ${errorMessage} in ${JSON.stringify(result)}`);
    unseen.delete(path);
    return result;
  }
  const call = (tool, args = {}) => checked(`/v1/tools/${tool}`, args);

  for (const path of ["/v1/tools", "/healthz", "/readyz"]) await checked(path);
  assert.deepEqual(await checked("/v1/openapi.json"), document);

  const url = "https://example.com/login";
  const credentialId = await relay.addLogin({ url, username: "alice", password: "not a real password" });
  await tab.goto(url);
  for (const tool of ["detect_login", "get_login_fields", "fill_login"]) await call(tool, { url });
  const { vaultToken } = await checked("/v1/vault/tokens", { credentialId, url });
  await checked("/v1/vault/tokens/exchange", { vaultToken });
  await call("store_vault_credential", {
    vaultToken: "a token of my own choosing",
    login: { password: "mine" },
    uris: [{ uri: url }],
  });
  const { requestId } = await call("vault_request", { url: "https://example.org" });
  await call("vault_status", { requestId, waitSeconds: 0 });

  const address = await relay.cli(["address", "add", "--name", "Home", "--stdin"], {
    input: JSON.stringify({ line1: "1 Road", city: "Oslo" }),
  });
  await relay.cli(["address", "verify", address.id]);
  const fields = ["address-line1", "address-level2", "postal-code"].map(
    (name) => `<input required autocomplete="shipping ${name}">`,
  );
  site.routes["/address"] = html(`<form>${fields.join("")}</form>`);
  await tab.goto("https://example.com/address");
  for (const tool of ["get_address_fields", "fill_address", "fill_verified_address"])
    await call(tool, { url: tab.url() });
  await call("vault_list");

  for (const tool of ["pay_checkout", "fill_card"]) {
    const { url } = await shop(t, undefined, { tab });
    const payment = { url, cardId, amount: "19.90", currency: "USD" };
    await call("detect_checkout", { url });
    await approve(await call("request_confirmation", payment));
    await call(tool, payment);
  }
  await call("store_card_data", CARD);
  await checked("/v1/bridge/credentials");
  assert.deepEqual([...unseen], []);
});

/** The document leaves objects open, so that clients bear a new member. Here one must be documented. */
function closed(schema) {
  const close = (_key, value) => (value?.type === "object" ? { additionalProperties: false, ...value } : value);
  return JSON.parse(JSON.stringify(schema), close);
}
