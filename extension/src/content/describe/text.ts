// Reads short, bounded strings from the page.

const MAX_LENGTH = 120;
/** How many nodes are read for one label or caption. */
const MAX_NODES = 40;
/** What is inside these is a value, a list of choices, a drawing or code. */
export const OPAQUE = new Set("script style noscript textarea select datalist svg head".split(" "));

// Looking these up on `Node` for each node is slow in code that has not run before.
export const ELEMENT_NODE = 1;
const TEXT_NODE = 3;

let getAttribute: Element["getAttribute"] | undefined;

/** Cuts to the limit, and mends a character that was cut in half. */
export function clip(text: string, length = MAX_LENGTH): string {
  return text.slice(0, length).toWellFormed();
}

/** Collapses white space as the browser does when it shows text. */
export function tidy(text: string): string {
  const words = text.trim();
  return words && clip(words.slice(0, MAX_LENGTH * 8).replace(/\s\s+|[^\S ]/g, " "));
}

export function attribute(element: Element, name: string): string {
  // A form's fields shadow its methods by name.
  const value = (getAttribute ??= Element.prototype.getAttribute).call(element, name);
  return value ? clip(value) : "";
}

export function attributes(element: Element, names: string[]): string {
  let joined = "";
  for (let at = 0; at < names.length; at++) {
    const value = attribute(element, names[at]!);
    if (value) joined = joined ? clip(`${joined} ${value}`) : value;
  }
  return joined;
}

/** Whether the text inside it must not be read, as it is not prose or a person can type there. */
export function isOpaque(element: Element, tag: string): boolean {
  return OPAQUE.has(tag) || (element as HTMLElement).isContentEditable === true;
}

export function hasWords(node: Node): boolean {
  return node.nodeType === TEXT_NODE && (node as Text).data.trim() !== "";
}

/** How many more nodes `textOf` may read. */
let budget = 0;

/** The words that an element shows. */
export function textOf(root: Element): string {
  budget = MAX_NODES;
  return tidy(rawTextOf(root));
}

function rawTextOf(node: Node): string {
  if (budget-- <= 0) return "";
  const tag = (node as Partial<Element>).localName;
  if (!tag) return node.nodeType === TEXT_NODE ? (node as Text).data : "";
  if (tag === "img") return attribute(node as Element, "alt");
  if (isOpaque(node as Element, tag)) return "";
  const slotted = tag === "slot" && (node as Partial<HTMLSlotElement>).assignedNodes?.();
  if (slotted && slotted.length) return slotted.map(rawTextOf).join(" ");
  let text = "";
  let child = ((node as Element).shadowRoot ?? node).firstChild;
  for (; child && budget > 0; child = child.nextSibling) text += ` ${rawTextOf(child)}`;
  return text;
}
