// Agents' keys.
import { useState } from "preact/hooks";
import { type Entries, Field, Form, Select, useAction } from "../../ui/controls";
import { act } from "../api";
import { useQuery } from "../live";
import { Add, Confirm, Copyable, Dialog, Page, Remove, Row, Rows, time } from "../parts";
import type { CreatedKey, KeyList, Scope } from "../types";

const SCOPES: Record<Scope, string> = {
  agent: "agent: signs in, never sees a password",
  "card:supply": "card:supply: also brings its own cards",
  "vault:inject": "vault:inject: can read passwords",
  "extension:bridge": "extension:bridge: can read passwords",
  master: "master: can read passwords",
};

export function Keys() {
  const { data, error } = useQuery<KeyList>({ type: "listKeys" });
  const [creating, setCreating] = useState<CreatedKey | "new">();
  const close = () => setCreating(undefined);
  const add = <Add label="Create a key" open={() => setCreating("new")} />;
  return (
    <Page title="Keys" about="Each agent has its own key, and its own browser. No key can approve anything." action={add}>
      <Rows items={data?.keys} error={error} empty="No agent has a key yet.">
        {({ id, name, scopes, created, lastCall }) => (
          <Row
            key={id}
            title={
              <>
                {name}
                <span class="tag">{scopes.join(", ")}</span>
              </>
            }
            detail={`Created ${time(created)}${lastCall ? ` · Last call ${time(lastCall)}` : ""}`}
          >
            <Remove label="Revoke" request={{ type: "revokeKey", key: id }} question={`Revoke ${name} and delete its browser’s profile?`} />
          </Row>
        )}
      </Rows>
      {creating && (
        <Dialog title="Create a key" close={close}>
          {creating === "new" ? (
            <KeyForm created={setCreating} close={close} />
          ) : (
            <>
              <Configuration created={creating} />
              <button type="button" onClick={close}>
                Done
              </button>
            </>
          )}
        </Dialog>
      )}
    </Page>
  );
}

export function KeyForm({ created, close }: { created: (key: CreatedKey) => void; close?: () => void }) {
  const action = useAction();
  const submit = (entries: Entries) =>
    act<CreatedKey>({ type: "createKey", name: entries.text("name"), scopes: entries.all("scope") as Scope[] }).then(created);
  return (
    <Form action={action} submit={submit}>
      <Field label="The agent’s name" name="name" placeholder="my-agent" required />
      <Select label="Scope" name="scope" options={SCOPES} />
      <Confirm label="Create the key" close={close} />
    </Form>
  );
}

export function Configuration({ created }: { created: CreatedKey }) {
  return (
    <>
      <p>Add this to your agent’s MCP configuration. It holds the key, which is shown only now.</p>
      <Copyable label="MCP configuration" text={JSON.stringify(created.configuration, null, 2)} />
      <p>{created.warning} For Claude Code, save the configuration as blindfill.json and run:</p>
      <Copyable label="Claude Code command" text={created.claudeCode} />
      <details>
        <summary>Drive with chrome-devtools-mcp in place of Playwright</summary>
        <Copyable label="chrome-devtools-mcp server" text={`"chrome-devtools": ${JSON.stringify(created.chromeDevtools, null, 2)}`} />
      </details>
    </>
  );
}
