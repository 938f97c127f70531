// What a checkout shows apart from its fields.
import type { CheckoutText } from "../types";
import { isVisible } from "./describe";
import { clip } from "./describe/text";
import { handleOf } from "./handles";

const BUTTONS = "button, input:is([type=submit], [type=button], [type=image]), [role=button]";
const MAX_BUTTONS = 300;
const MAX_LINES = 2000;
const MAX_RAISED = 50;

/** `receiver` is the origin of the frames that hold the card. */
export function checkoutText(receiver: string | null): CheckoutText {
  const tidy = (text: string) => clip(text.trim(), 200);
  const lines = (document.body?.innerText ?? "").split("\n").map(tidy).filter(Boolean);
  const card = [...document.querySelectorAll("iframe")].find(
    (frame) => frame.src.startsWith(`${receiver}/`) && isVisible(frame),
  );
  const all = [...document.querySelectorAll<HTMLButtonElement>(BUTTONS)].slice(0, MAX_BUTTONS);
  const buttons = all.filter(isVisible).map((button) => ({
    handle: handleOf(button),
    text: tidy(button.innerText || button.value || button.ariaLabel || ""),
    sendsCard: button.type === "submit" && Boolean(card && button.form?.contains(card)),
    distance: levelsUp(card ?? null, button),
  }));
  const tail = (node: Node | null) => (node?.textContent ?? "").slice(-20).toWellFormed();
  const sups = [...document.querySelectorAll("sup")].slice(-MAX_RAISED);
  // The same test as `innerText` makes, so a transparent one counts.
  const shown = sups.filter((sup) => sup.checkVisibility({ visibilityProperty: true }));
  const raised = shown.map((sup): [string, string] => [tail(sup.previousSibling), tail(sup)]);
  return { lines: lines.slice(0, MAX_LINES), buttons, raised };
}

function levelsUp(from: Element | null, to: Element): number {
  return !from || from.contains(to) ? 0 : 1 + levelsUp(from.parentElement, to);
}
