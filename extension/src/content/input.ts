// The events that a person's typing causes, which frameworks need before they keep a value.
import { nextTask } from "./watch";

export const SPREADS = { bubbles: true, composed: true };

export function focus(field: HTMLElement): void {
  field.focus();
  // A window in the background moves the focus without telling the page.
  if (!document.hasFocus()) announceFocus(field, "focus", "focusin");
}

export function blur(field: HTMLElement): void {
  field.blur();
  if (!document.hasFocus()) announceFocus(field, "blur", "focusout");
}

export function setValue(field: HTMLInputElement, value: string): void {
  field.value = value;
  const inputType = value ? "insertReplacementText" : "deleteContentBackward";
  field.dispatchEvent(new InputEvent("input", { ...SPREADS, inputType }));
  announceChange(field);
}

/** A character at a time, for a mask that drops a value given whole. */
export async function type(field: HTMLInputElement, value: string): Promise<void> {
  for (const character of value) {
    // The command types into whatever has the focus, and the page may have moved that.
    if ((field.getRootNode() as Document).activeElement !== field) return;
    document.execCommand("insertText", false, character);
    await nextTask();
  }
  announceChange(field);
}

export function pressEnter(field: HTMLElement): void {
  const key = { key: "Enter", code: "Enter", keyCode: 13, which: 13 };
  for (const name of ["keydown", "keypress", "keyup"]) {
    field.dispatchEvent(new KeyboardEvent(name, { ...key, ...SPREADS, cancelable: true }));
  }
}

/** A key that types nothing. */
export function releaseKey(field: HTMLElement): void {
  field.dispatchEvent(new KeyboardEvent("keyup", { key: "Shift", keyCode: 16, ...SPREADS }));
}

function announceChange(field: HTMLElement): void {
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

function announceFocus(field: HTMLElement, own: string, bubbling: string): void {
  field.dispatchEvent(new FocusEvent(own, { composed: true }));
  field.dispatchEvent(new FocusEvent(bubbling, SPREADS));
}
