// The audit log.
import { useState } from "preact/hooks";
import { Problem, useAction } from "../../ui/controls";
import { query as ask } from "../api";
import { useQuery } from "../live";
import { Page, Row, Rows, Search, time } from "../parts";
import type { AuditPage, EntryKind, Verified } from "../types";

const PAGE_SIZE = 50;
const KINDS: Record<EntryKind | "", string> = {
  "": "Everything",
  decision: "Decisions",
  fill: "Fills",
  reveal: "Reveals",
  change: "Changes",
  alert: "Alerts",
};

export function Activity() {
  const [filter, setFilter] = useState<{ query: string; kind: EntryKind | null }>({ query: "", kind: null });
  /** Where each page before this one ended. */
  const [trail, setTrail] = useState<number[]>([]);
  const { data, error } = useQuery<AuditPage>({ type: "searchAudit", ...filter, before: trail.at(-1) ?? null, limit: PAGE_SIZE });
  const narrow = (change: Partial<typeof filter>) => {
    setFilter({ ...filter, ...change });
    setTrail([]);
  };
  const last = data?.records[PAGE_SIZE - 1];

  const action = useAction();
  const [verified, setVerified] = useState<number>();
  const verify = async () => {
    setVerified(undefined);
    setVerified((await ask<Verified>({ type: "verify" })).audit.records);
  };
  const check = (
    <button type="button" onClick={() => action.run(verify)}>
      {action.busy ? "Checking…" : "Check for tampering"}
    </button>
  );
  return (
    <Page title="Activity" about="Each decision with its reason, and each fill, reveal and change." action={check}>
      <Problem text={action.error} />
      {verified !== undefined && <p role="status">The vault and all {verified.toLocaleString()} records are intact.</p>}
      <div class="split">
        <Search label="Search by whole words" change={(query) => narrow({ query })} />
        <select aria-label="Kind" onChange={(event) => narrow({ kind: (event.currentTarget.value as EntryKind | "") || null })}>
          {Object.entries(KINDS).map(([kind, label]) => (
            <option key={kind} value={kind}>
              {label}
            </option>
          ))}
        </select>
      </div>
      <Rows items={data?.records} error={error} empty="No record matches.">
        {({ sequence, at, kind, actor, summary, site, login }) => (
          <Row key={sequence} title={summary} detail={[time(at), actor, site, login].filter(Boolean).join(" · ")}>
            <span class={`tag ${kind === "alert" || kind === "reveal" ? "bad" : ""}`}>{kind}</span>
          </Row>
        )}
      </Rows>
      {(last || trail.length > 0) && (
        <div class="actions">
          <button type="button" disabled={trail.length === 0} onClick={() => setTrail(trail.slice(0, -1))}>
            Newer
          </button>
          <button type="button" disabled={!last} onClick={() => last && setTrail([...trail, last.sequence])}>
            Older
          </button>
        </div>
      )}
    </Page>
  );
}
