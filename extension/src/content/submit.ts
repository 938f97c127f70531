// Sends a filled form in the way that the core names.
import type { Sent, Way } from "../types";
import { hasLeft, observe } from "./activity";
import { elementOf } from "./handles";
import { holdSignal } from "./held";
import { focus, pressEnter, releaseKey } from "./input";
import { forgetStop, stoppedUrl } from "./urls";
import { until } from "./watch";

export const ENABLE_LIMIT_MS = 1500;

/** `field` is the last one that was written. With `maySendItself`, the page has been observed since. */
export async function submit(way: Way, field: HTMLElement | undefined, maySendItself = false): Promise<Sent> {
  if (!field) return "gone";
  const { form } = field as HTMLInputElement;
  const send = (press: () => void): Sent => {
    observe(field, holdSignal());
    return passesValidation(form, press) ? "yes" : "no";
  };
  if (way === "enter") {
    focus(field);
    return send(() => pressEnter(field));
  }
  if (way === "form") {
    // A field named `requestSubmit` would hide the method.
    const sent = form ? send(() => HTMLFormElement.prototype.requestSubmit.call(form)) : "impossible";
    if (!stoppedUrl()) return sent;
    forgetStop();
    return "stopped";
  }
  const button = elementOf(way.button);
  if (!button) return "impossible";
  const isEnabled = await becomesEnabled(button, field);
  // The button may have been off because the form was already on its way.
  if (maySendItself && hasLeft()) return "yes";
  return isEnabled ? send(() => button.click()) : "off";
}

function becomesEnabled(button: HTMLElement, field: HTMLElement): Promise<boolean> {
  const isEnabled = () => !button.matches(":disabled, [aria-disabled=true]");
  // Some pages look at their fields only when a key comes up.
  if (!isEnabled()) releaseKey(field);
  return until(isEnabled, ENABLE_LIMIT_MS);
}

function passesValidation(form: HTMLFormElement | null, send: () => void): boolean {
  const listening = new AbortController();
  let valid = true;
  form?.addEventListener("invalid", () => (valid = false), { capture: true, signal: listening.signal });
  send();
  listening.abort();
  return valid;
}
