// First-run set-up: a login, a key, and the agent's first call.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useQuery, useShared } from "../live";
import { Link, Page } from "../parts";
import type { CreatedKey, KeyList } from "../types";
import { Configuration, KeyForm } from "./keys";
import { LoginForm } from "./login-form";

export function Setup() {
  const { overview } = useShared();
  const { data } = useQuery<KeyList>({ type: "listKeys" });
  const [created, setCreated] = useState<CreatedKey>();
  if (!overview || !data) return null;
  const hasLogin = overview.loginCount > 0;
  const hasKey = Boolean(created) || data.keys.length > 0;
  const caller = data.keys.find(({ lastCall }) => lastCall !== null);
  return (
    <Page title="Set up" about="Three steps, and your agent can ask to sign in.">
      <ol class="steps stack">
        <Step title="1. Save a login" isDone={hasLogin}>
          {!hasLogin && <LoginForm />}
        </Step>
        <Step title="2. Create a key for your agent" isDone={hasKey}>
          {hasLogin && !hasKey && <KeyForm created={setCreated} />}
        </Step>
        <Step title="3. Connect your agent" isDone={Boolean(caller)}>
          {created && !caller && <Configuration created={created} />}
          {hasKey && (
            <p role="status">
              {caller
                ? `${caller.name} is connected. Ask it to sign in to your site, and its request will appear under Requests.`
                : "Waiting for the agent’s first call. Restart it after you change its configuration."}
            </p>
          )}
          {caller && (
            <Link to="/" class="button primary">
              Go to requests
            </Link>
          )}
        </Step>
      </ol>
    </Page>
  );
}

function Step({ title, isDone, children }: { title: string; isDone: boolean; children: ComponentChildren }) {
  return (
    <li class="card stack">
      <h2>
        {title}
        {isDone && <span class="tag good">Done</span>}
      </h2>
      {children}
    </li>
  );
}
