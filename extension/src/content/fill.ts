// Carries out a plan: writes each value, reads it back, and sends the form.
import type { Plan, Reason, Write, Written } from "../types";
import { hasLeft, observe } from "./activity";
import { shownAmong } from "./describe";
import { elementOf } from "./handles";
import { begin, clear, hold, holdSignal } from "./held";
import { blur, focus, setValue, type } from "./input";
import { ENABLE_LIMIT_MS, submit } from "./submit";
import { nextTask, until } from "./watch";
import { markFromVault } from "./withheld";

const SELF_SEND_MS = 200;

export async function write(plan: Plan): Promise<Written> {
  begin();
  const shown = shownAmong(plan.writes);
  const hidden = plan.writes.find((entry) => !shown.includes(entry));
  if (hidden) return fail(hidden, "gone");
  const written: [HTMLInputElement, Write][] = [];
  for (const entry of plan.writes) {
    const field = await writeField(entry);
    if (typeof field === "string") return fail(entry, field);
    written.push([field, entry]);
  }
  await nextTask();
  for (const [field, entry] of written) {
    // An account may be a number under a mask. A secret is never written twice.
    if (entry.role !== "username" || keeps(field, entry)) continue;
    focus(field);
    setValue(field, "");
    await type(field, entry.value);
  }
  const [last, lastEntry] = written.at(-1) ?? [];
  const isCode = lastEntry?.role === "totp";
  if (last && isCode && (await sendsItself(last))) return { failure: null, sent: "yes" };
  const lost = written.find(([field, entry]) => !keeps(field, entry));
  if (lost) return fail(lost[1], "not_kept");
  return { failure: null, sent: plan.way && last ? await submit(plan.way, last, isCode) : "no" };
}

async function writeField(entry: Write): Promise<HTMLInputElement | Reason> {
  const field = elementOf(entry.handle);
  if (!(field instanceof HTMLInputElement)) return "gone";
  // A field may open only some time after the one before it is full.
  await until(() => !field.disabled || keeps(field, entry), ENABLE_LIMIT_MS);
  focus(field);
  // Some fields are read-only until they have the focus.
  if (field.readOnly) await nextTask();
  if (!field.checkVisibility()) return "gone";
  if (field.readOnly || field.disabled) return keeps(field, entry) ? field : "read_only";
  // No page script runs between this check and the write.
  if (entry.role === "password" && field.type !== "password") return "not_a_password_field";
  markFromVault(field);
  if (entry.role !== "username") hold(field, entry);
  if (entry.role === "totp") observe(field, holdSignal());
  setValue(field, entry.value);
  blur(field);
  return field;
}

/** A code form may send itself as soon as its last box is full, and must not be sent twice. */
function sendsItself(box: HTMLInputElement): Promise<boolean> {
  return until(() => hasLeft() || !box.isConnected || box.disabled || box.readOnly, SELF_SEND_MS);
}

function keeps(field: HTMLInputElement, { role, value }: Write): boolean {
  if (role === "password") return field.value === value;
  // Sites trim and change case, and put gaps in codes and phone numbers. It is still the same value.
  const gaps = role === "totp" || /^[\d\s()+.-]+$/.test(value) ? /[\s()+._-]/g : /^\s+|\s+$/g;
  return field.value.replace(gaps, "").toLowerCase() === value.replace(gaps, "").toLowerCase();
}

function fail({ role }: Write, reason: Reason): Written {
  clear();
  return { failure: { role, reason }, sent: "no" };
}
