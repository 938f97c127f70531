// One look at the document: its description, and what else the core needs to know with it.
import type { Handle, Manner } from "../messages";
import type { FieldDescription, Look } from "../types";
import { activity, changed } from "./activity";
import { describe } from "./describe";
import { attribute } from "./describe/text";
import { elementOf } from "./handles";
import { stoppedUrl } from "./urls";

/** With fewer of both, a full look is as quick as a glance. */
const CROWDED = { elements: 1000, fields: 30 };
const MAX_PASSWORDS = 8;
/** How much is taken around a password field that is in no form. */
const NEIGHBOURS = 300;

export function look(manner: Manner): Look {
  const within = manner === "glance" ? aroundPasswords() : undefined;
  const cues = typeof manner === "string" ? null : manner;
  const description = describe(within, cues && changed);
  return {
    description,
    partial: within !== undefined,
    encodings: description.fields.filter((field) => field.wasPassword).map(encodingOf),
    activity: cues && activity(cues, stoppedUrl()),
  };
}

/** The parts of a crowded document that hold its password fields, none inside another. */
function aroundPasswords(): Element[] | undefined {
  const isCrowded =
    holdsOver(document, CROWDED.elements) || document.querySelectorAll("input,select").length > CROWDED.fields;
  if (!isCrowded || document.querySelector("input[form]")) return undefined;
  const passwords = [...document.querySelectorAll("input[type=password]")];
  if (passwords.length === 0 || passwords.length > MAX_PASSWORDS) return undefined;
  const parts = [...new Set(passwords.map((field) => field.closest("form") ?? neighbourhood(field)))];
  const isInside = (part: Node, other: Node) => other !== part && Node.prototype.contains.call(other, part);
  return parts.filter((part) => !parts.some((other) => isInside(part, other)));
}

function neighbourhood(field: Element): Element {
  let part = field;
  while (part.parentElement && !holdsOver(part.parentElement, NEIGHBOURS)) part = part.parentElement;
  return part;
}

/** It stops at the limit, where a count would go through all. */
function holdsOver(root: Document | Element, elements: number): boolean {
  return root.getElementsByTagName("*").item(elements) !== null;
}

/** The encoding that the browser would send the field's form in. */
function encodingOf({ handle }: FieldDescription): [Handle, string] {
  const form = (elementOf(handle) as HTMLInputElement | undefined)?.form;
  const accepted = form ? attribute(form, "accept-charset") : "";
  const names = [...accepted.split(/[\s,]+/, 8), document.characterSet].map(encodingNamed);
  return [handle, names.find(Boolean)?.replace(/utf-16.*/, "utf-8") ?? "utf-8"];
}

function encodingNamed(label: string): string | undefined {
  try {
    return label ? new TextDecoder(label).encoding : undefined;
  } catch {
    return undefined;
  }
}
