// The pieces that the console's pages are built from.
import type { ComponentChildren } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Problem, useAction } from "../ui/controls";
import { act, addressOf } from "./api";
import { useShared } from "./live";
import type { OwnerRequest } from "./types";

interface PageProps {
  title: string;
  about?: string;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, about, action, children }: PageProps) {
  useEffect(() => void (document.title = `${title} · Blindfill`), [title]);
  return (
    <div class="stack">
      <header class="page-head">
        <h1>{title}</h1>
        {action}
        {about && <p class="muted">{about}</p>}
      </header>
      {children}
    </div>
  );
}

/** A page's main action, which opens a dialog. */
export function Add({ label, open }: { label: string; open: () => void }) {
  return (
    <button type="button" class="primary" onClick={open}>
      {label}
    </button>
  );
}

export function Link({ to, children, ...rest }: { to: string; class?: string; children: ComponentChildren }) {
  const { go } = useShared();
  const onClick = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
  };
  return (
    <a href={addressOf(to)} onClick={onClick} aria-current={location.pathname === to ? "page" : undefined} {...rest}>
      {children}
    </a>
  );
}

export function Dialog({ title, close, children }: { title: string; close: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => void setTimeout(() => opener?.focus());
  }, []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby={id} onClose={close}>
      <div class="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

/** The buttons at the foot of a form in a dialog. */
export function Confirm({ label, close }: { label: string; close: (() => void) | undefined }) {
  return (
    <div class="actions">
      <button class="primary">{label}</button>
      {close && (
        <button type="button" onClick={close}>
          Cancel
        </button>
      )}
    </div>
  );
}

interface RowsProps<T> {
  items: T[] | undefined;
  error?: string | undefined;
  empty: string;
  children: (item: T) => ComponentChildren;
}

export function Rows<T>({ items, error, empty, children }: RowsProps<T>) {
  if (!items) return <Problem text={error} />;
  return items.length === 0 ? <p class="card muted">{empty}</p> : <ul class="card rows">{items.map(children)}</ul>;
}

export function Row({ title, detail, children }: { title: ComponentChildren; detail?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <li>
      <div>
        <div class="title">{title}</div>
        {detail && <div class="muted">{detail}</div>}
      </div>
      {children && <div class="actions">{children}</div>}
    </li>
  );
}

interface RemoveProps {
  label: string;
  request: OwnerRequest;
  /** If given, the owner is asked this first. */
  question?: string;
}

export function Remove({ label, request, question }: RemoveProps) {
  const action = useAction();
  const [isAsking, setAsking] = useState(false);
  const remove = () => {
    setAsking(false);
    action.run(() => act(request));
  };
  return (
    <>
      <button type="button" class="danger" onClick={() => (question ? setAsking(true) : remove())}>
        {label}
      </button>
      <Problem text={action.error} />
      {question && isAsking && (
        <Dialog title={question} close={() => setAsking(false)}>
          <div class="actions">
            <button type="button" onClick={() => setAsking(false)}>
              Cancel
            </button>
            <button type="button" class="danger" onClick={remove}>
              {label}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function Search({ label, change }: { label: string; change: (text: string) => void }) {
  return <input type="search" aria-label={label} placeholder={label} onInput={(event) => change(event.currentTarget.value)} />;
}

export function Copyable({ label, text }: { label: string; text: string }) {
  const [isCopied, setCopied] = useState(false);
  return (
    <div class="copyable">
      <pre aria-label={label} tabIndex={0}>
        {text}
      </pre>
      <button type="button" onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}>
        {isCopied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function time(millis: number): string {
  return TIME.format(millis);
}
