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

/** Gives nothing for a document that does not end. An answer to a form may be in a dialog over it. */
export function outline(found: Survey, seeksAnswer: boolean): Outline | undefined {
  const walk = new Walk(found, seeksAnswer);
  return walk.run() ? walk.outline : undefined;
}

class Walk {
  readonly outline: Outline = { controls: [], marks: [], forms: new Map() };
  /** The nodes that must still be visited, with their ancestors. */
  readonly #route = new Set<Node>();
  /** The nodes from which everything is taken, and for how many marks. */
  readonly #openings = new Map<Node, number>();
  /** The nodes from which everything is taken up to the next rendered field. */
  readonly #leadIns = new Set<Node>();
  readonly #rendered = new Set<Node>();
  readonly #fields = new Set<Node>();
  #isLeadingIn = false;
  /** How many more nodes off the route may be visited. */
  #allowance = 0;
  #position = 0;
  readonly #found: Survey;

  constructor(found: Survey, seeksAnswer: boolean) {
    this.#found = found;
    const forms = new Set<HTMLFormElement>();
    for (const { element, nearPassword } of found.fields) {
      this.#addField(element, nearPassword);
      if (element.form) forms.add(element.form);
    }
    for (const form of forms) this.#addToRoute(form);
    // A form's own button counts however far from a field it is.
    each<HTMLButtonElement>(forms.size > 0 ? found.roots : [], SENDER, (button) => {
      if (button.form && forms.has(button.form)) this.#addToRoute(button);
    });
    for (const alert of found.alerts) if (isRendered(alert as Element)) this.#open(alert, 3);
    const hasFields = this.#rendered.size > 0;
    if (hasFields && !seeksAnswer) return;
    if (!hasFields) this.#allowance = REACH_WITHOUT_FIELDS * NODES_PER_MARK;
    each(found.roots, hasFields ? DIALOG : PROMPT, (prompt) => this.#open(prompt, REACH_AFTER));
  }

  run(): boolean {
    // Each entry is the next node to visit under a place. Pages nest deeper than the call stack.
    const stack: { next: Node | null; place: Place }[] = [];
    const descend = (place: Place): void => {
      if (isLeaf(place.element)) return;
      stack.push({ next: place.element.firstChild, place });
      const shadow = this.#found.shadows.get(place.element);
      if (shadow) stack.push({ next: shadow.firstChild, place });
    };
    const root = document.documentElement;
    this.#route.delete(root);
    if (root) descend(this.#enter(root, undefined));

    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const { next: node, place: parent } = top;
      const isDone = this.#route.size === 0 && this.#allowance <= 0;
      if (!node || isDone) {
        parent.end = this.#position;
        stack.pop();
        continue;
      }
      if (++this.#position > MAX_STEPS) return false;
      top.next = node.nextSibling;
      if (this.#route.delete(node)) {
        this.#allowance = Math.max(this.#allowance, (this.#openings.get(node) ?? 0) * NODES_PER_MARK);
        this.#isLeadingIn = this.#leadIns.has(node) || (this.#isLeadingIn && !this.#rendered.has(node));
      } else if (!this.#isLeadingIn && this.#allowance-- <= 0) {
        continue;
      }
      if (node.nodeType === ELEMENT_NODE) descend(this.#enter(node as Element, parent));
      else if (!parent.silent && hasWords(node)) this.#mark(node, parent);
    }
    return true;
  }

  #addField(field: FieldElement, nearPassword: boolean): void {
    this.#fields.add(field);
    if (!isRendered(field)) return this.#open(field, SHORT_REACH);
    const isInCrowd = this.#rendered.size > CROWD && !nearPassword;
    const start = this.#lookBack(field, isInCrowd ? SHORT_REACH : REACH_BEFORE);
    if (start !== field) this.#leadIns.add(start);
    this.#addToRoute(start);
    this.#rendered.add(field);
    this.#open(field, isInCrowd ? SHORT_REACH : REACH_AFTER);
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

  /** The node where the text that leads up to a field begins. */
  #lookBack(control: Node, reach: number): Node {
    let node = control;
    let steps = reach * NODES_PER_MARK * 2;
    let texts = reach;
    while (steps-- > 0 && texts > 0 && node !== document.body && !this.#rendered.has(node)) {
      let previous: Node | null = node.previousSibling;
      while (previous?.lastChild && !isLeaf(previous)) {
        if (steps-- <= 0) return node;
        previous = previous.lastChild;
      }
      previous ??= parentOf(node);
      if (!previous) break;
      node = previous;
      if (hasWords(node)) texts--;
    }
    return node;
  }

  #open(node: Node, marks: number): void {
    this.#addToRoute(node);
    this.#openings.set(node, Math.max(marks, this.#openings.get(node) ?? 0));
  }

  #addToRoute(node: Node): void {
    for (let at: Node | null = node; at && !this.#route.has(at); at = parentOf(at)) {
      this.#route.add(at);
    }
  }
}

function isLeaf(node: Node): boolean {
  const name = node.nodeName;
  return name === "SELECT" || name === "HEAD" || name === "SCRIPT" || name === "STYLE";
}

function hasWords(node: Node): node is Text {
  return node.nodeType === TEXT_NODE && /\S/.test((node as Text).data);
}

function parentOf(node: Node): Element | null {
  return node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;
}
