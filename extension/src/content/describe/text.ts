// Reads short, bounded strings from the page.

const MAX_LENGTH = 120;
/** How many nodes are read for one label or caption. */
const MAX_NODES = 40;
/** What is inside these is a value, a list of choices, a drawing or code. */
const OPAQUE = new Set("script style noscript textarea select datalist svg head".split(" "));

/** Cuts to the limit, and mends a character that was cut in half. */
export function clip(text: string, length = MAX_LENGTH): string {
  return text.slice(0, length).toWellFormed();
}

/** Collapses white space as the browser does when it shows text. */
export function tidy(text: string): string {
  const start = text.trimStart().slice(0, MAX_LENGTH * 8);
  return clip(start.replace(/\s+/g, " ").trimEnd());
}

export function attribute(element: Element, name: string): string {
  // A form's fields shadow its methods by name.
  const value = Element.prototype.getAttribute.call(element, name);
  return value ? clip(value) : "";
}

export function attributes(element: Element, names: string[]): string {
  let joined = "";
  for (const name of names) {
    const value = attribute(element, name);
    if (value) joined += `${value} `;
  }
  return clip(joined.trimEnd());
}

/** Whether the text inside it must not be read, as it is not prose or a person can type there. */
export function isOpaque(element: Element, tag = element.localName): boolean {
  return OPAQUE.has(tag) || (element as HTMLElement).isContentEditable === true;
}

/** The words that an element shows. */
export function textOf(root: Element): string {
  let text = "";
  let budget = MAX_NODES;
  const read = (node: Node): void => {
    if (budget-- <= 0) return;
    const name = node.nodeName;
    if (name === "#text") text += ` ${(node as Text).data}`;
    if (name === "IMG") text += ` ${attribute(node as Element, "alt")}`;
    if (name[0] === "#" || isOpaque(node as Element)) return;
    const slotted = name === "SLOT" ? (node as HTMLSlotElement).assignedNodes() : [];
    if (slotted.length) return slotted.forEach(read);
    let child = ((node as Element).shadowRoot ?? node).firstChild;
    for (; child && budget > 0; child = child.nextSibling) read(child);
  };
  read(root);
  return tidy(text);
}
