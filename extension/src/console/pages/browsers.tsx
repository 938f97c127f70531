// Guarded and paired browsers, and pairing the one that shows this page.
import { useEffect, useState } from "preact/hooks";
import type { Credentials, Status } from "../../types";
import { Check, type Entries, Field, Form, useAction } from "../../ui/controls";
import { act } from "../api";
import { useQuery, useShared } from "../live";
import { Confirm, Page, Remove, Row, Rows } from "../parts";
import type { BrowserList, KeyList } from "../types";

/** Which pairing this browser had last, so that connecting again is one step. It is no secret. */
const LAST_PAIRING = "pairing";

type ExtensionStatus = Pick<Status, "browserId" | "connected">;

export function Browsers() {
  const { data, error } = useQuery<BrowserList>({ type: "listBrowsers" });
  return (
    <Page title="Browsers" about="Each key gets a guarded browser when its driver connects. You can also pair your everyday one.">
      <Rows items={data?.browsers} error={error} empty="No browser is running or paired.">
        {({ id, name, guarded, connected, keys, skipsCode }) => (
          <Row
            key={id}
            title={
              <>
                {name}
                <span class={`tag ${connected ? "good" : ""}`}>{connected ? "connected" : "not connected"}</span>
              </>
            }
            detail={`${guarded ? "Guarded" : "Paired"} · For ${keys.join(", ") || "no agent"}${skipsCode ? " · Approves without a code" : ""}`}
          >
            {!guarded && <Remove label="Unpair" request={{ type: "unpairBrowser", browser: id }} />}
          </Row>
        )}
      </Rows>
      <section class="stack">
        <h2>This browser</h2>
        <div class="card stack">{data && <ThisBrowser browsers={data.browsers} />}</div>
      </section>
    </Page>
  );
}

function ThisBrowser({ browsers }: BrowserList) {
  const { state, overview } = useShared();
  const { data } = useQuery<KeyList>({ type: "listKeys" });
  const [status, setStatus] = useState<ExtensionStatus | "absent">();
  const action = useAction();
  useEffect(() => {
    tellExtension(state.extensionId, { type: "status" }).then(setStatus, () => setStatus("absent"));
  }, [state.extensionId, overview?.revision]);

  if (status === "absent") {
    return (
      <p>
        The extension is not installed here. Run <code>blindfill extension DIR</code>, open <code>chrome://extensions</code>, turn on
        Developer mode, choose Load unpacked and pick that folder. Then reload this page.
      </p>
    );
  }
  if (!status || !data) return null;
  const known = browsers.find(({ id }) => id === (status.browserId ?? localStorage.getItem(LAST_PAIRING)));
  const pair = async (entries: Entries) => {
    const request = { name: entries.text("name"), keys: entries.all("key"), skipsCode: entries.has("skipsCode") };
    const credentials = await act<Credentials>({ type: "pairBrowser", ...request });
    localStorage.setItem(LAST_PAIRING, credentials.browserId);
    setStatus(await tellExtension(state.extensionId, { type: "pair", credentials }));
  };
  return (
    <Form action={action} submit={pair}>
      <p role="status">{status.connected ? "This browser is connected." : "This browser is not connected."} Once it is, its toolbar button shows waiting requests.</p>
      <Field label="Name" name="name" defaultValue={known?.name ?? "My browser"} readOnly={Boolean(known)} required />
      {data.keys.length > 0 && (
        <fieldset>
          <legend>Agents that may fill forms here</legend>
          {data.keys.map(({ id, name }) => (
            <Check key={id} label={name} name="key" value={id} defaultChecked={known?.keys.includes(name) ?? false} />
          ))}
        </fieldset>
      )}
      <p class="note">This browser is not guarded. An agent that can run script in it can watch a fill and read the password.</p>
      <Check label="Approve in the popup without a code. Anything that can move your mouse could then approve." name="skipsCode" defaultChecked={known?.skipsCode ?? false} />
      <Confirm label={status.connected ? "Save" : "Connect"} close={undefined} />
    </Form>
  );
}

/** Fails if the extension is absent, since the page then has no `chrome.runtime`. */
async function tellExtension(id: string, message: object): Promise<ExtensionStatus> {
  const reply = await chrome.runtime.sendMessage<object, ExtensionStatus | { error: { message: string } }>(id, message);
  if ("error" in reply) throw new Error(reply.error.message);
  return reply;
}
