// Importing another manager's export, and exporting the vault.
import { useState } from "preact/hooks";
import { Check, type Entries, Field, Form, useAction } from "../../ui/controls";
import { act } from "../api";
import { Page, Row, Rows } from "../parts";
import type { Exported, ImportFile, ImportReport, RowReport } from "../types";

const MAX_FILE_BYTES = 64 << 20;
const MAX_ROWS_SHOWN = 500;

export function Transfer() {
  return (
    <Page title="Import and export" about="Bring in logins, cards and addresses. Agents still ask before they use one.">
      <Import />
      <Export />
    </Page>
  );
}

function Import() {
  const action = useAction();
  const [files, setFiles] = useState<{ export?: File | undefined; key?: File | undefined }>({});
  const [report, setReport] = useState<ImportReport>();
  const choose = (which: "export" | "key") => (event: Event) => {
    setFiles({ ...files, [which]: (event.currentTarget as HTMLInputElement).files?.[0] });
    setReport(undefined);
  };
  const submit = async (entries: Entries) => {
    setReport(undefined);
    if (!files.export) throw new Error("Choose a file.");
    const file: ImportFile = { contents: await base64(files.export), password: entries.text("password") };
    if (files.key) file.keyFile = await base64(files.key);
    else if (!file.password) delete file.password;
    setReport(await act<ImportReport>({ type: "import", file, dryRun: entries.has("preview") }));
  };
  return (
    <section class="stack">
      <h2>Import</h2>
      <div class="card">
        <Form action={action} submit={submit}>
          <Field label="Exported file" type="file" required onChange={choose("export")} hint="From Chrome, Firefox, Apple, Bitwarden, 1Password, LastPass, Dashlane, Proton Pass or KeePass." />
          <Field label="The file’s password" name="password" type="password" hint="Only if it has one. A file that opens with your vault’s passphrase goes in by “blindfill import”." />
          <Field label="KeePass key file" type="file" onChange={choose("key")} />
          <Check label="Only preview" name="preview" />
          <div class="actions">
            <button class="primary">Import</button>
            {action.busy && <progress aria-label="Importing" />}
          </div>
        </Form>
      </div>
      {report && <Report {...report} />}
    </section>
  );
}

function Report({ format, dryRun, logins, cards, addresses, skipped, remarks, notices }: ImportReport) {
  const counts = `${count(logins, "login")}, ${count(cards, "card")} and ${count(addresses, "address", "addresses")}`;
  return (
    <>
      <p role="status">
        {dryRun ? `Would import ${counts} from ${format}. Nothing was changed.` : `Imported ${counts} from ${format}. If the file is not encrypted, delete it now.`}
      </p>
      {notices.map((notice) => (
        <p key={notice}>{notice}</p>
      ))}
      <Listed title="Skipped" rows={skipped} />
      <Listed title="Imported with a remark" rows={remarks} />
    </>
  );
}

function Listed({ title, rows }: { title: string; rows: RowReport[] }) {
  const [limit, setLimit] = useState(MAX_ROWS_SHOWN);
  if (rows.length === 0) return null;
  return (
    <>
      <h3>
        {title} ({rows.length})
      </h3>
      <Rows items={rows.slice(0, limit)} empty="">
        {({ row, name, reason }) => <Row key={row} title={`${row}. ${name}`} detail={reason} />}
      </Rows>
      {rows.length > limit && (
        <button type="button" onClick={() => setLimit(limit + MAX_ROWS_SHOWN)}>
          Show more
        </button>
      )}
    </>
  );
}

function Export() {
  const action = useAction();
  const submit = async (entries: Entries) => {
    if (entries.text("password") !== entries.text("again")) throw new Error("The two passwords differ.");
    const { contents } = await act<Exported>({ type: "export", password: entries.text("password") });
    const href = URL.createObjectURL(new Blob([contents], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: "blindfill-export.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return (
    <section class="stack">
      <h2>Export</h2>
      <div class="card">
        <Form action={action} submit={submit}>
          <Field label="A new password for the export" name="password" type="password" required minLength={8} hint="Not your vault’s passphrase. The file is in Bitwarden’s protected format." />
          <Field label="That password again" name="again" type="password" required />
          <div class="actions">
            <button>Export</button>
          </div>
        </Form>
      </div>
    </section>
  );
}

function count(number: number, one: string, many = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}

function base64(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES) throw new Error("The file is over 64 MiB. Export without attachments.");
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve((reader.result as string).split(",")[1] ?? ""));
    reader.addEventListener("error", () => reject(new Error("The file cannot be read. Choose it again.")));
    reader.readAsDataURL(file);
  });
}
