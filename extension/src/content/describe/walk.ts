// One pass over the document, shadow roots in place, that puts fields, buttons and text in order.
// It goes only into the branches that lead to a field or lie beside one.
import type { BlockDescription, TextKind } from "../../types";
import { BUTTON_TYPES, type FieldElement } from "./fields";
import { NODES_PER_MARK, addToPath, lookBack, plan } from "./route";
import type { Survey } from "./survey";
import { ELEMENT_NODE, attribute, hasWords, isOpaque } from "./text";

/** Text and buttons past this many are left out. */
const MAX_MARKS = 20_000;
/** A form's field can pose as its `nextSibling`, and so lead the walk in a circle. */
const MAX_STEPS = 1_000_000;

const HEADINGS = new Set("h1 h2 h3 h4 h5 h6 legend".split(" "));

/** An element and the span of positions that it covers. */
export interface Place {
  element: Element;
  tag: string;
  parent: Place | undefined;
  form: Place | undefined;
  start: number;
  end: number;
  /** What text inside it counts as. */
  kind: TextKind;
  /** Text inside it is a button's caption or must not be read, and is not listed. */
  silent: boolean;
  /** Its number among the description's blocks, or -1 until it is listed. */
  block: number;
}

export interface Control {
  element: FieldElement;
  index: number;
  position: number;
  parent: Place;
}

/** A piece of text, or a button or link. */
export interface Mark {
  node: Text | HTMLElement;
  position: number;
  parent: Place;
}

export interface Outline {
  controls: Control[];
  marks: Mark[];
  forms: Map<Element, Place>;
  /** Filled in as the fields and buttons are described. */
  blocks: BlockDescription[];
}

/** Gives nothing for a document that does not end. */
export function outline(found: Survey, changed: Set<Node> | null): Outline | undefined {
  const order: Outline = { controls: [], marks: [], forms: new Map(), blocks: [] };
  const root = document.documentElement;
  if (!root) return order;
  const { stops, path, ahead, start } = plan(found, changed);
  const { shadows } = found;
  const fields = new Set(found.fields.map((field) => field.element));
  // Where to go on when a list of children ends. Pages nest deeper than the call stack.
  const stack: { parent: Place; next: Node | null }[] = [];
  let parent = placeOf(root, undefined, 0, found);
  let next: Node | null = root.firstChild;
  let position = 0;
  /** How many more nodes off the path may be visited. */
  let allowance = start * NODES_PER_MARK;
  let target = ahead.pop();
  /** Everything is taken from here to the target. It is sought only once a node is to be passed over. */
  let leadIn: Node | undefined;
  let isLeadingIn = false;

  for (;;) {
    const node: Node | null = next;
    if (!node || (allowance <= 0 && stops.size === 0)) {
      parent.end = position;
      // A look back does not enter shadow roots, so one that was made from inside went too far.
      if (leadIn && !isLeadingIn && shadows.has(parent.element)) leadIn = undefined;
      if (stack.length === 0) return order;
      ({ parent, next } = stack.pop()!);
      continue;
    }
    if (++position > MAX_STEPS) return undefined;
    next = node.nextSibling;
    if (!leadIn && allowance <= 0 && target) addToPath(path, (leadIn = lookBack(target, node)));
    isLeadingIn ||= node === leadIn;
    const isOnPath = path.has(node);
    if (isOnPath) {
      allowance = Math.max(allowance, (stops.get(node) ?? 0) * NODES_PER_MARK);
      stops.delete(node);
      if (node === target?.field) {
        target = ahead.pop();
        leadIn = undefined;
        isLeadingIn = false;
      }
    } else if (!isLeadingIn && allowance-- <= 0) {
      continue;
    }

    const place = node.nodeType === ELEMENT_NODE ? placeOf(node as Element, parent, position, found) : undefined;
    const isMark = place ? enter(place, parent, found, fields, order) : !parent.silent && hasWords(node);
    if (isMark) {
      allowance -= NODES_PER_MARK;
      if (order.marks.length < MAX_MARKS) order.marks.push({ node: node as Mark["node"], position, parent });
    }
    // A link or a button may be wrapped around the real one.
    if (!place || (place.silent && !isOnPath && !isMark)) continue;
    const child: Node | null = place.tag === "select" ? null : node.firstChild;
    const shadow = shadows.get(node);
    if (!child && !shadow) continue;
    stack.push({ parent, next });
    parent = place;
    next = child;
    if (!shadow) continue;
    stack.push({ parent, next });
    next = shadow.firstChild;
  }
}

function placeOf(element: Element, parent: Place | undefined, position: number, { alerts }: Survey): Place {
  // A form's field can pose as its `localName`.
  const tag = String(element.localName);
  return {
    element,
    tag,
    parent,
    form: parent?.form,
    start: position,
    end: position,
    kind: alerts.has(element) ? "alert" : (parent?.kind ?? "plain"),
    silent: parent?.silent || isOpaque(element, tag),
    block: -1,
  };
}

/** Lists a field or a form, and says whether the element is a button or a link. */
function enter(place: Place, parent: Place, found: Survey, fields: Set<Node>, order: Outline): boolean {
  const { element, tag, start: position } = place;
  const control = element as FieldElement;
  const index = found.controls.get(control);
  if (index !== undefined) {
    if (!fields.has(control)) return BUTTON_TYPES.has(control.type);
    order.controls.push({ element: control, index, position, parent });
  } else if (tag === "form") {
    place.form = place;
    order.forms.set(element, place);
  } else if (tag === "button" || tag === "a" || attribute(element, "role") === "button") {
    place.silent = true;
    return element instanceof HTMLElement;
  } else if (place.kind !== "alert") {
    if (tag === "label" && (element as HTMLLabelElement).control) place.kind = "label";
    if (HEADINGS.has(tag)) place.kind = "heading";
  }
  return false;
}
