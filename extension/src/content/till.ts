// What a checkout shows apart from its fields.
import type { Till } from "../types";
import { isVisible } from "./describe";
import { handleOf } from "./handles";

const BUTTONS = "button, input:is([type=submit], [type=button], [type=image]), [role=button]";
const MAX_BUTTONS = 300;
const MAX_LINES = 2000;
const MAX_RAISED = 50;

/** `receiver` is the origin of the frames that hold the card. */
export function till(receiver: string | null): Till {
  const tidy = (text: string) => text.trim().slice(0, 200).toWellFormed();
  const lines = shownText().split("\n").map(tidy).filter(Boolean);
  const card = [...document.querySelectorAll("iframe")].find((frame) => frame.src.startsWith(`${receiver}/`) && isVisible(frame));
  const all = [...document.querySelectorAll<HTMLButtonElement>(BUTTONS)].slice(0, MAX_BUTTONS);
  const buttons = all.filter(isVisible).map((button) => ({
    handle: handleOf(button),
    text: tidy(button.innerText || button.value || button.ariaLabel || ""),
    sendsCard: button.type === "submit" && Boolean(card && button.form?.contains(card)),
    distance: levelsUp(card ?? null, button),
  }));
  return { lines: lines.slice(0, MAX_LINES), buttons };
}

/** Raised cents get the decimal point that a reader supplies. */
function shownText(): string {
  let text = document.body?.innerText ?? "";
  for (const { previousSibling, textContent: cents } of [...document.querySelectorAll("sup")].slice(-MAX_RAISED)) {
    const whole = previousSibling?.textContent?.match(/\d+$/)?.[0];
    if (whole && /^\d\d$/.test(cents)) text = text.replaceAll(whole + cents, `${whole}.${cents}`);
  }
  return text;
}

function levelsUp(from: Element | null, to: Element): number {
  return !from || from.contains(to) ? 0 : 1 + levelsUp(from.parentElement, to);
}
