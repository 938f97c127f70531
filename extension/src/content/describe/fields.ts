// Chooses the controls to describe. A catalogue or a grid repeats one field in hundreds of rows,
// and the first rows say all that the rest would.
import { attribute, textOf } from "./text";

export const BUTTON_TYPES = new Set(["submit", "image", "button"]);

/** More fields than this that read the same are the rows of a list. */
const MAX_ALIKE = 24;
/** Fields with no words of their own may still differ in the text beside them. */
const MAX_ALIKE_UNLABELLED = 100;
const ROWS_KEPT = 2;
/** How many fields on each side of a password may belong to its login. */
const LOGIN_REACH = 2;
/** A tick box tells what its form is for only if it is this near to another kind of field, or to the end. */
const TICK_REACH = 2;

export type FieldElement = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
export type Labels = Map<Element, HTMLElement>;

export interface Chosen {
  element: FieldElement;
  /** It is a password field or close to one, and gets a full look however crowded the page is. */
  nearPassword: boolean;
  type: string;
}

export function chooseFields(controls: Iterable<FieldElement>, labels: Labels): Chosen[] {
  const fields: Chosen[] = [];
  const passwords: number[] = [];
  for (const element of controls) {
    const { type } = element;
    if (type === "hidden" || type === "reset" || BUTTON_TYPES.has(type)) continue;
    if (type === "password") passwords.push(fields.length);
    fields.push({ element, nearPassword: false, type });
  }
  for (const at of passwords) {
    const near = fields.slice(Math.max(0, at - LOGIN_REACH), at + LOGIN_REACH + 1);
    for (const field of near) field.nearPassword = true;
  }
  const telling = fields.filter((_, at) => {
    for (let near = at - TICK_REACH; near <= at + TICK_REACH; near++) if (!isTick(fields[near]?.type)) return true;
    return false;
  });
  return telling.length > MAX_ALIKE ? withoutRepeats(telling, labels) : telling;
}

export function isTick(type?: string): boolean {
  return type === "checkbox" || type === "radio";
}

function withoutRepeats(fields: Chosen[], labels: Labels): Chosen[] {
  const repeats = new Set<Chosen>();
  const byName = Map.groupBy(fields, ({ element, type }) =>
    withoutNumbers(`${type} ${element.name} ${element.id} ${attribute(element, "autocomplete")}`),
  );
  for (const namesakes of byName.values()) {
    if (namesakes.length <= MAX_ALIKE) continue;
    for (const [words, rows] of Map.groupBy(namesakes, ({ element }) => wordsOf(element, labels))) {
      if (rows.length <= (words ? MAX_ALIKE : MAX_ALIKE_UNLABELLED)) continue;
      for (const row of rows.slice(ROWS_KEPT)) repeats.add(row);
    }
  }
  return fields.filter((field) => field.nearPassword || !repeats.has(field));
}

function wordsOf(element: FieldElement, labels: Labels): string {
  const label = labels.get(element);
  const words =
    (label && textOf(label)) ||
    attribute(element, "aria-label") ||
    attribute(element, "placeholder") ||
    (element as Partial<HTMLSelectElement>).options?.[0]?.text;
  return withoutNumbers(words ?? "");
}

function withoutNumbers(text: string): string {
  return text.replace(/\d+/g, "0");
}
