// The secrets now in the page. They are cleared when the worker says so, when the page is left, or
// after 30 s, whichever comes first.
import type { Handle } from "../messages";
import type { Write } from "../types";
import { elementOf } from "./handles";
import { setValue } from "./input";
import { forgetStop, keepOutOfUrls } from "./urls";

const HOLD_LIMIT_MS = 30_000;

const fields: HTMLInputElement[] = [];
let holding: AbortController | undefined;

/** Starts a new fill, ending any earlier one. */
export function begin(): void {
  clear();
  forgetStop();
  holding = new AbortController();
  const { signal } = holding;
  const timer = setTimeout(clear, HOLD_LIMIT_MS);
  signal.addEventListener("abort", () => clearTimeout(timer));
  addEventListener("pagehide", clear, { signal });
}

/** Aborts when the fill ends. */
export function holdSignal(): AbortSignal {
  return holding?.signal ?? AbortSignal.abort();
}

export function hold(field: HTMLInputElement, write: Write): void {
  fields.push(field);
  keepOutOfUrls(field, write.value, holdSignal());
  if (write.role === "password") keepOffDisk(field, holdSignal());
}

/** The browser saves text boxes in its session file, and a "show password" button makes one of this. */
function keepOffDisk(field: HTMLInputElement, signal: AbortSignal): void {
  const observer = new MutationObserver(() => {
    const { autocomplete } = field;
    field.autocomplete = "off";
    observer.disconnect();
    signal.addEventListener("abort", () => (field.autocomplete = autocomplete));
  });
  observer.observe(field, { attributeFilter: ["type"] });
  signal.addEventListener("abort", () => observer.disconnect());
}

export function clear(): void {
  for (const field of fields.splice(0)) {
    if (field.value) setValue(field, "");
  }
  holding?.abort();
  // Its listeners would keep the fields alive, with whatever a framework has attached to them.
  holding = undefined;
}

export function clearEcho(handles: Handle[]): void {
  for (const field of handles.map(elementOf)) {
    if (!(field instanceof HTMLInputElement)) continue;
    field.removeAttribute("value");
    setValue(field, "");
  }
}
