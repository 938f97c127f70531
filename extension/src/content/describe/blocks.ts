// Lists the forms and the ancestors of fields, each once and after its parent.
import type { BlockDescription } from "../../types";
import { attribute, attributes, clip } from "./text";
import type { Outline, Place } from "./walk";

/** The place's number among the blocks. */
export function blockOf(place: Place, { blocks }: Outline): number {
  const missing = [];
  for (let at: Place | undefined = place; at && at.block < 0; at = at.parent) missing.push(at);
  for (let at; (at = missing.pop());) at.block = blocks.push(describeBlock(at)) - 1;
  return place.block;
}

/** The browser's own `form` stops at a shadow root, so the surrounding form stands in. */
export function formOf(element: HTMLElement, parent: Place, order: Outline): number | null {
  const owner = (element as Partial<HTMLInputElement>).form;
  const form = (owner && order.forms.get(owner)) ?? parent.form;
  return form ? blockOf(form, order) : null;
}

function describeBlock(place: Place): BlockDescription {
  const { element, parent, start, end, tag } = place;
  const isForm = place.form === place;
  return {
    parent: parent?.block ?? null,
    start,
    end,
    tag: attribute(element, "role") || clip(tag),
    hints: attributes(element, isForm ? ["id", "name", "aria-label", "class"] : ["id", "class"]),
    action: isForm ? attribute(element, "action").replace(/[?#;].*/, "") : "",
  };
}
