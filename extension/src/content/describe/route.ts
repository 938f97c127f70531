// Plans the walk: the nodes that it must reach, and how much it takes around each.
import { type Survey, each } from "./survey";
import { OPAQUE, hasWords } from "./text";
import { isRendered } from "./visibility";

/** How many pieces of text and buttons are taken before and after a field. */
const REACH_BEFORE = 6;
const REACH_AFTER = 10;
/** How many are taken around a field that is hidden, is never filled, or comes after a crowd of others. */
const SHORT_REACH = 2;
const CROWD = 60;
const REACH_IN_ALERT = 3;
/** How many are taken at the top of a page with no fields, which may be a prompt or an error. */
const REACH_WITHOUT_FIELDS = 30;
/** How many nodes are passed in search of them. */
export const NODES_PER_MARK = 15;

const FILLABLE = new Set("text email tel number password month select-one textarea".split(" "));
const SENDER = "button:not([type=button]),input:is([type=submit],[type=image])";
const DIALOG = "dialog[open],[role=dialog]";
/** Where a page without fields says what it wants. */
const PROMPT = `h1,${DIALOG}`;

export interface Route {
  /** The nodes that must be visited, and for how many marks from each everything is taken. */
  stops: Map<Node, number>;
  /** The stops and their ancestors. */
  path: Set<Node>;
  /** The rendered fields, the first one last, and how far back each is read. */
  ahead: { field: Node; reach: number }[];
  /** How many marks are taken from the top of the document. */
  start: number;
}

/** `changed` is given while a form's answer is awaited, which may be in one of those nodes or in a dialog. */
export function plan({ fields, roots, alerts }: Survey, changed: Set<Node> | null): Route {
  const stops: Route["stops"] = new Map();
  const path: Route["path"] = new Set();
  const ahead: Route["ahead"] = [];
  const stopAt = (node: Node, marks: number): void => {
    addToPath(path, node);
    if (marks >= (stops.get(node) ?? 0)) stops.set(node, marks);
  };

  const forms = new Set<Node | null>();
  for (const { element, type, nearPassword } of fields) {
    const isShown = isRendered(element);
    const isMajor = isShown && (nearPassword || (ahead.length <= CROWD && FILLABLE.has(type)));
    if (isShown) ahead.push({ field: element, reach: isMajor ? REACH_BEFORE : SHORT_REACH });
    stopAt(element, isMajor ? REACH_AFTER : SHORT_REACH);
    forms.add(element.form);
  }
  forms.delete(null);
  for (const form of forms) stopAt(form!, 0);
  // A form's own button counts however far from a field it is.
  each<HTMLButtonElement>(forms.size > 0 ? roots : [], SENDER, (button) => {
    if (forms.has(button.form)) stopAt(button, 0);
  });
  for (const alert of alerts) if (isRendered(alert as Element)) stopAt(alert, REACH_IN_ALERT);

  const hasFields = ahead.length > 0;
  changed?.forEach((node) => stopAt(node, REACH_AFTER));
  if (changed || !hasFields) each(roots, hasFields ? DIALOG : PROMPT, (prompt) => stopAt(prompt, REACH_AFTER));
  return { stops, path, ahead: ahead.toReversed(), start: hasFields ? 0 : REACH_WITHOUT_FIELDS };
}

export function addToPath(path: Set<Node>, node: Node): void {
  for (let at: Node | null = node; at && !path.has(at); at = parentOf(at)) path.add(at);
}

/** The node where the text that leads up to a field begins, but none before `limit`. */
export function lookBack({ field, reach }: Route["ahead"][number], limit: Node): Node {
  let node = field;
  let steps = reach * NODES_PER_MARK * 2;
  let texts = reach;
  while (steps-- > 0 && texts > 0 && node !== limit) {
    let previous: Node | null = node.previousSibling;
    for (let last; (last = previous?.lastChild) && !OPAQUE.has((previous as Element).localName); previous = last) {
      if (steps-- <= 0) return node;
    }
    previous ??= parentOf(node);
    if (!previous) break;
    node = previous;
    if (hasWords(node)) texts--;
  }
  return node;
}

function parentOf(node: Node): Element | null {
  return node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;
}
