// The owner's proofs, the webhook, and signing out.
import { Field, Form, Problem, useAction } from "../../ui/controls";
import { act, post } from "../api";
import { useQuery, useShared } from "../live";
import { Page, Remove, Row, Rows, time } from "../parts";
import type { Invitation, ProofList } from "../types";

export function Settings() {
  const { overview, reload, go } = useShared();
  const { data, error } = useQuery<ProofList>({ type: "listProofs" });
  const action = useAction();
  const webhook = useAction();
  const invite = async () => go(`/enrol${new URL((await act<Invitation>({ type: "invite" })).enrolUrl).hash}`);
  const signOut = (
    <button type="button" onClick={() => action.run(() => post("sign-out").then(reload))}>
      Sign out
    </button>
  );
  return (
    <Page title="Settings" action={signOut}>
      <section class="stack">
        <h2>How you prove that it’s you</h2>
        <Rows items={data?.proofs} error={error} empty="Nothing is enrolled.">
          {({ id, kind, created }) => (
            <Row key={id} title={kind === "passkey" ? "Passkey" : "Authenticator app"} detail={`Enrolled ${time(created)}`}>
              <Remove label="Remove" request={{ type: "removeProof", proof: id }} />
            </Row>
          )}
        </Rows>
        <div class="actions">
          <button type="button" onClick={() => action.run(invite)}>
            Add a passkey or an app
          </button>
        </div>
        <Problem text={action.error} />
      </section>
      <section class="stack">
        <h2>Notifications</h2>
        <div class="card">
          <Form action={webhook} submit={(entries) => act({ type: "setWebhook", url: entries.text("url") })}>
            <p role="status">{overview?.hasWebhook ? "Each new request is posted to your webhook." : "No webhook is set."}</p>
            <Field label="Webhook address" name="url" type="url" required hint="An ntfy topic, or anything that takes a POST. It gets a test message first." />
            <div class="actions">
              <button class="primary">Save</button>
              {overview?.hasWebhook && <Remove label="Turn off" request={{ type: "setWebhook", url: null }} />}
            </div>
          </Form>
        </div>
      </section>
    </Page>
  );
}
