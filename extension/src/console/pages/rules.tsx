// Site rules.
import { useState } from "preact/hooks";
import { Check, type Entries, Field, Form, Select, useAction } from "../../ui/controls";
import { act } from "../api";
import { useQuery } from "../live";
import { Add, Confirm, Dialog, Page, Row, Rows, Search } from "../parts";
import type { Rule, RuleList, SiteRule } from "../types";

const MAX_SHOWN = 100;
const RULES: Record<Rule, string> = {
  ask: "Ask me each time",
  allow: "Allow every agent, on exactly this site",
  never: "Never, here or on its subdomains",
};
const OTHERWISE: Record<Rule, string> = {
  ask: "agents must ask you",
  allow: "every agent may sign in",
  never: "no agent may sign in",
};
const TONES: Record<Rule, string> = { ask: "", allow: "good", never: "bad" };

export function Rules() {
  const { data, error } = useQuery<RuleList>({ type: "listRules" });
  const [search, setSearch] = useState("");
  const [editing, setEditing] = useState<SiteRule | "new">();
  const found = data?.rules.filter(({ site }) => site.includes(search.trim().toLowerCase()));
  const add = <Add label="Add a rule" open={() => setEditing("new")} />;
  return (
    <Page title="Sites" about={`On a site with no rule, ${OTHERWISE[data?.default ?? "ask"]}.`} action={add}>
      <Search label="Search sites" change={setSearch} />
      <Rows items={found?.slice(0, MAX_SHOWN)} error={error} empty={search ? "No rule matches." : "No rule is set yet."}>
        {(rule) => (
          <Row
            key={rule.id}
            title={
              <>
                {rule.site}
                <span class={`tag ${TONES[rule.rule]}`}>{rule.rule}</span>
                {rule.direct && <span class="tag">direct fill</span>}
                {rule.unsubmitted && <span class="tag">may be left unsent</span>}
              </>
            }
            detail={RULES[rule.rule]}
          >
            <button type="button" onClick={() => setEditing(rule)}>
              Change
            </button>
          </Row>
        )}
      </Rows>
      {found && found.length > MAX_SHOWN && <p class="muted">Search to see the other {found.length - MAX_SHOWN}.</p>}
      {editing && <RuleDialog rule={editing === "new" ? undefined : editing} close={() => setEditing(undefined)} />}
    </Page>
  );
}

function RuleDialog({ rule, close }: { rule: SiteRule | undefined; close: () => void }) {
  const action = useAction();
  const submit = (entries: Entries) =>
    act({
      type: "setRule",
      site: entries.text("site"),
      rule: entries.text("rule") as Rule,
      unsubmitted: entries.has("unsubmitted"),
      direct: entries.has("direct"),
    }).then(close);
  return (
    <Dialog title={rule ? "Change the rule" : "Add a rule"} close={close}>
      <Form action={action} submit={submit}>
        <Field label="Site" name="site" defaultValue={rule?.site ?? ""} readOnly={Boolean(rule)} placeholder="example.com" required />
        <Select label="Rule" name="rule" options={RULES} initial={rule?.rule} />
        <Check label="Direct fill: the page gets the real password. Only for a site that cannot be sealed" name="direct" defaultChecked={rule?.direct ?? false} />
        <Check label="An agent may leave the real password in the form, unsent, for 30 seconds" name="unsubmitted" defaultChecked={rule?.unsubmitted ?? false} />
        <Confirm label="Save" close={close} />
      </Form>
    </Dialog>
  );
}
