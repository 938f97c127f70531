// What has been typed, ticked or picked in a sign-in form, so that loading it afresh does not lose that.
import { all, isShown } from "./elements";

type Control = HTMLInputElement | HTMLSelectElement;

interface Input {
  key: string;
  value: string | boolean;
}

const CONTROLS =
  "select, input:not([type=password], [type=hidden], [type=submit], [type=button], [type=image], [type=reset], [type=file])";

const isTick = (control: Control): control is HTMLInputElement => ["checkbox", "radio"].includes(control.type);
const valueOf = (control: Control) => (isTick(control) ? control.checked : control.value);

/** Those of the form with the password, if there is one, each under a key that another load gives it too. */
function controls(): Map<string, Control> {
  const form = all<HTMLInputElement>("input[type=password]").find(isShown)?.form;
  const own = all<Control>(CONTROLS).filter((control) => !form || control.form === form);
  const keyOf = (control: Control, at: number) =>
    [control.type, control.name || at, control.type === "radio" && control.value].join();
  return new Map(own.map((control, at) => [keyOf(control, at), control]));
}

export const inputs = (): Input[] => [...controls()].map(([key, control]) => ({ key, value: valueOf(control) }));

/** Does only what a person could do on this page. Returns what it typed or picked. */
export function enter(wanted: Input[]): string[] {
  const typed = [];
  for (const { key, value } of wanted) {
    const control = controls().get(key);
    if (!control || control.disabled || valueOf(control) === value) continue;
    if (typeof value === "boolean") {
      if (value || control.type === "checkbox") control.click();
      if (value && control.type === "radio") typed.push(control.value);
      continue;
    }
    const isList = control instanceof HTMLSelectElement;
    if (isList ? ![...control.options].some((option) => option.value === value) : control.readOnly || !isShown(control))
      continue;
    typed.push(value);
    control.value = value;
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }
  return typed;
}
