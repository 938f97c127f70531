// One pass over the document, shadow roots in place, that puts fields, buttons and text in order.
// It goes only into the branches that lead to a field or lie beside one.
import type { TextKind } from "../../types";
import { BUTTON_TYPES, type FieldElement } from "./fields";
import { type Survey, each } from "./survey";
import { attribute, isOpaque } from "./text";
import { isRendered } from "./visibility";

/** How many pieces of text and buttons are taken before and after a field. */
const REACH_BEFORE = 6;
const REACH_AFTER = 10;
/** How many are taken around a field that is hidden, or that comes after a crowd of others. */
const SHORT_REACH = 2;
const CROWD = 60;
/** How many are taken at the top of a page with no fields, which may be a prompt or an error. */
const REACH_WITHOUT_FIELDS = 30;
/** How many nodes are passed in search of them. */
const NODES_PER_MARK = 15;
/** Text and buttons past this many are left out. */
const MAX_MARKS = 20_000;
/** A form's field can pose as its `nextSibling`, and so lead the walk in a circle. */
const MAX_STEPS = 1_000_000;

// Looking these up on `Node` for each node is slow in code that has not run before.
const ELEMENT_NODE = 1;
const TEXT_NODE = 3;

const SENDER = "button:not([type=button]),input:is([type=submit],[type=image])";
const DIALOG = "dialog[open],[role=dialog]";
/** Where a page without fields says what it wants. */
const PROMPT = `h1,${DIALOG}`;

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
}

/**
 * Gives nothing for a document that does not end. `changed` is given while a form's answer is
 * awaited, which may be in one of those nodes or in a dialog.
 */
export function outline(found: Survey, changed: Set<Node> | null): Outline | undefined {
  const walk = new Walk(found, changed);
  return walk.run() ? walk.outline : undefined;
}

class Walk {
  readonly outline: Outline = { controls: [], marks: [], forms: new Map() };
  /** The nodes that must be visited, and for how many marks from each everything is taken. */
  readonly #stops = new Map<Node, number>();
  /** The stops and their ancestors. */
  readonly #route = new Set<Node>();
  /** The rendered fields that are still to come, the next one last, and how far back each is read. */
  readonly #ahead: [field: Node, reach: number][] = [];
  readonly #fields = new Set<Node>();
  /** How many more nodes off the route may be visited. */
  #allowance = 0;
  #position = 0;
  readonly #found: Survey;

  constructor(found: Survey, changed: Set<Node> | null) {
    this.#found = found;
    const forms = new Set<HTMLFormElement>();
    for (const { element, nearPassword } of found.fields) {
      this.#addField(element, nearPassword);
      if (element.form) forms.add(element.form);
    }
    this.#ahead.reverse();
    for (const form of forms) this.#stopAt(form, 0);
    // A form's own button counts however far from a field it is.
    each<HTMLButtonElement>(forms.size > 0 ? found.roots : [], SENDER, (button) => {
      if (forms.has(button.form!)) this.#stopAt(button, 0);
    });
    for (const alert of found.alerts) if (isRendered(alert as Element)) this.#stopAt(alert, 3);
    const hasFields = this.#ahead.length > 0;
    if (hasFields && !changed) return;
    changed?.forEach((node) => this.#stopAt(node, REACH_AFTER));
    if (!hasFields) this.#allowance = REACH_WITHOUT_FIELDS * NODES_PER_MARK;
    each(found.roots, hasFields ? DIALOG : PROMPT, (prompt) => this.#stopAt(prompt, REACH_AFTER));
  }

  run(): boolean {
    const root = document.documentElement;
    if (!root) return true;
    const route = this.#route;
    const stops = this.#stops;
    const ahead = this.#ahead;
    const { shadows } = this.#found;
    // Where to go on when a list of children ends. Pages nest deeper than the call stack.
    const stack: [Place, Node | null][] = [];
    let parent = this.#enter(root, undefined);
    let next: Node | null = root.firstChild;
    /** Everything is taken from here to the next field. It is sought only once a node is to be passed over. */
    let leadIn: Node | undefined;
    let isLeadingIn = false;

    for (;;) {
      const node: Node | null = next;
      if (!node || (stops.size === 0 && this.#allowance <= 0)) {
        parent.end = this.#position;
        // A look back does not enter shadow roots, so one that was made from inside went too far.
        if (!isLeadingIn && shadows.has(parent.element)) leadIn = undefined;
        if (stack.length === 0) return true;
        [parent, next] = stack.pop()!;
        continue;
      }
      if (++this.#position > MAX_STEPS) return false;
      next = node.nextSibling;
      if (!leadIn && this.#allowance <= 0 && ahead.length > 0) {
        leadIn = lookBack(...ahead.at(-1)!, node);
        this.#addToRoute(leadIn);
      }
      isLeadingIn ||= node === leadIn;
      const isOnRoute = route.has(node);
      if (isOnRoute) {
        this.#allowance = Math.max(this.#allowance, (stops.get(node) ?? 0) * NODES_PER_MARK);
        stops.delete(node);
        if (node === ahead.at(-1)?.[0]) {
          ahead.pop();
          leadIn = undefined;
          isLeadingIn = false;
        }
      } else if (!isLeadingIn && this.#allowance-- <= 0) {
        continue;
      }
      if (node.nodeType !== ELEMENT_NODE) {
        if (!parent.silent && hasWords(node)) this.#mark(node, parent);
        continue;
      }
      const place = this.#enter(node as Element, parent);
      // A link or a button may be wrapped around the real one.
      if (place.silent && !isOnRoute && this.outline.marks.at(-1)?.node !== node) continue;
      stack.push([parent, next]);
      parent = place;
      next = place.tag === "select" ? null : node.firstChild;
      const shadow = shadows.get(node);
      if (!shadow) continue;
      stack.push([place, next]);
      next = shadow.firstChild;
    }
  }

  #addField(field: FieldElement, nearPassword: boolean): void {
    this.#fields.add(field);
    if (!isRendered(field)) return this.#stopAt(field, SHORT_REACH);
    const isInCrowd = this.#ahead.length > CROWD && !nearPassword;
    this.#ahead.push([field, isInCrowd ? SHORT_REACH : REACH_BEFORE]);
    this.#stopAt(field, isInCrowd ? SHORT_REACH : REACH_AFTER);
  }

  #enter(element: Element, parent: Place | undefined): Place {
    const position = this.#position;
    const tag = String(element.localName);
    const place: Place = {
      element,
      tag,
      parent,
      form: parent?.form,
      start: position,
      end: position,
      kind: this.#found.alerts.has(element) ? "alert" : (parent?.kind ?? "plain"),
      silent: parent?.silent || isOpaque(element, tag),
    };
    if (!parent) return place;

    const control = element as FieldElement;
    const index = this.#found.controls.get(control);
    if (index !== undefined) {
      if (this.#fields.has(control)) this.outline.controls.push({ element: control, index, position, parent });
      else if (BUTTON_TYPES.has(control.type)) this.#mark(control, parent);
    } else if (tag === "form") {
      place.form = place;
      this.outline.forms.set(element, place);
    } else if (tag === "button" || tag === "a" || attribute(element, "role") === "button") {
      if (element instanceof HTMLElement) this.#mark(element, parent);
      place.silent = true;
    } else if (place.kind !== "alert") {
      if (tag === "label" && (element as HTMLLabelElement).control) place.kind = "label";
      if (/^(h[1-6]|legend)$/.test(tag)) place.kind = "heading";
    }
    return place;
  }

  #mark(node: Text | HTMLElement, parent: Place): void {
    this.#allowance -= NODES_PER_MARK;
    const { marks } = this.outline;
    if (marks.length < MAX_MARKS) marks.push({ node, position: this.#position, parent });
  }

  #stopAt(node: Node, marks: number): void {
    this.#addToRoute(node);
    this.#stops.set(node, Math.max(marks, this.#stops.get(node) ?? 0));
  }

  #addToRoute(node: Node): void {
    for (let at: Node | null = node; at && !this.#route.has(at); at = parentOf(at)) {
      this.#route.add(at);
    }
  }
}

/** The node where the text that leads up to a field begins, but none before `limit`. */
function lookBack(field: Node, reach: number, limit: Node): Node {
  let node = field;
  let steps = reach * NODES_PER_MARK * 2;
  let texts = reach;
  while (steps-- > 0 && texts > 0 && node !== limit) {
    let previous: Node | null = node.previousSibling;
    for (let last; (last = previous?.lastChild) && !isLeaf(previous!); previous = last) {
      if (steps-- <= 0) return node;
    }
    previous ??= parentOf(node);
    if (!previous) break;
    node = previous;
    if (hasWords(node)) texts--;
  }
  return node;
}

function isLeaf(node: Node): boolean {
  return /^(SELECT|HEAD|SCRIPT|STYLE)$/.test(node.nodeName);
}

function hasWords(node: Node): node is Text {
  return node.nodeType === TEXT_NODE && /\S/.test((node as Text).data);
}

function parentOf(node: Node): Element | null {
  return node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;
}
