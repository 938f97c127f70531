// Writes card and address fields, which may be lists or have masks, and reads them back.
import type { Handle } from "../messages";
import type { Entry, Failure, List, Reason, Treatment } from "../types";
import { isVisible, shownAmong } from "./describe";
import { clip } from "./describe/text";
import { isRendered } from "./describe/visibility";
import { elementOf } from "./handles";
import { begin, hold } from "./held";
import { SPREADS, blur, focus, setValue, type } from "./input";
import { nextTask } from "./watch";
import { markFromVault } from "./withheld";

type Control = HTMLInputElement | HTMLSelectElement;

const MAX_OPTIONS = 1000;
/** Long enough for a page's own handlers and formatters to have had their turn. */
const SETTLE_MS = 150;

export async function enter(entries: Entry[], treatment: Treatment): Promise<Failure[]> {
  const reasons = new Map<Entry, Reason | undefined>();
  if (treatment === "check") {
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  } else {
    if (treatment === "hold") begin();
    const shown = shownAmong(entries);
    for (const entry of entries) reasons.set(entry, await write(entry, treatment, shown.includes(entry)));
    await nextTask();
    for (const entry of entries) if (!reasons.get(entry) && !isKept(entry)) await retry(entry);
  }
  return entries.flatMap((entry) => {
    const reason = reasons.get(entry) ?? (isKept(entry) ? undefined : "not_kept");
    return reason ? [{ role: entry.role, reason }] : [];
  });
}

export function lists(handles: Handle[]): [Handle, List][] {
  return handles.flatMap((handle): [Handle, List][] => {
    const list = elementOf(handle);
    if (!(list instanceof HTMLSelectElement)) return [];
    const options = choices(list).map(({ value, text }) => ({ value: value.slice(0, 100), text: textOf(text) }));
    const chosen = list.selectedOptions[0];
    return [[handle, { options, chosen: chosen ? textOf(chosen.text) : null }]];
  });
}

export function countryNames(code: string | null): string[] {
  return [document.documentElement.lang, navigator.language, "en"].flatMap((language) => {
    try {
      return (code && new Intl.DisplayNames(language, { type: "region" }).of(code)) || [];
    } catch {
      return [];
    }
  });
}

async function write(entry: Entry, treatment: Treatment, wasShown: boolean): Promise<Reason | undefined> {
  const field = elementOf(entry.handle) as Control | undefined;
  const [value = ""] = entry.values;
  if (!field) return "gone";
  focus(field);
  const isReadOnly = () => field.matches("[readonly], :disabled");
  if (isReadOnly()) await nextTask();
  // A list may be hidden behind a widget of the page's own.
  const isShown = entry.kind === "option" || (wasShown ? isRendered(field) : isVisible(field));
  if (!field.isConnected || !isShown) return "gone";
  if (isReadOnly()) return isKept(entry) ? undefined : "read_only";
  markFromVault(field);
  if (field instanceof HTMLSelectElement) {
    choose(field, value);
  } else {
    // A receipt's address may hold the buyer's name, or the same three digits, by itself.
    if (treatment === "hold") hold(field, { ...entry, value: entry.role === "card_number" ? value : "" });
    setValue(field, value);
  }
  blur(field);
  return undefined;
}

function choose(list: HTMLSelectElement, text: string): void {
  const option = choices(list).find((each) => textOf(each.text) === text);
  // Choosing the country again would reload the form.
  if (!option || option.selected) return;
  option.selected = true;
  for (const name of ["input", "change"]) list.dispatchEvent(new Event(name, SPREADS));
}

/** Tries each spelling whole, then a character at a time. If none stays, the field is left empty. */
async function retry(entry: Entry): Promise<void> {
  const field = elementOf(entry.handle);
  if (!field || field instanceof HTMLSelectElement) return;
  const box = field as HTMLInputElement;
  for (const put of [setValue, type]) {
    for (const value of entry.values) {
      focus(box);
      setValue(box, "");
      await put(box, value);
      blur(box);
      await nextTask();
      if (isKept(entry)) return;
    }
  }
  setValue(box, "");
}

function isKept({ handle, values, kind }: Entry): boolean {
  const field = elementOf(handle) as Control | undefined;
  if (!field) return false;
  if (field instanceof HTMLSelectElement) return textOf(field.selectedOptions[0]?.text ?? "") === values[0];
  const essence = (text: string) => text.replace(kind === "digits" ? /\D/g : /[\s-]/g, "").toLowerCase();
  return values.some((value) => essence(value) === essence(field.value));
}

function choices(list: HTMLSelectElement): HTMLOptionElement[] {
  return [...list.options].slice(0, MAX_OPTIONS).filter((option) => !option.disabled);
}

function textOf(text: string): string {
  return clip(text, 100);
}
