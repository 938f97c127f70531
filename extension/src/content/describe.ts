// Describes a document for the classifier. It reports what is there and decides nothing. No
// field's value is read into the description, and attributes are taken only by name, because
// some pages mirror what was typed into attributes of their own.
import type { Handle } from "../messages";
import type { ButtonDescription, FieldDescription, PageDescription, WidgetDescription } from "../types";
import { blockOf, formOf } from "./describe/blocks";
import { isTick } from "./describe/fields";
import { type Survey, survey } from "./describe/survey";
import { attribute, attributes, clip, textOf, tidy } from "./describe/text";
import { Sight, isRendered } from "./describe/visibility";
import { type Control, type Outline, outline } from "./describe/walk";
import { elementOf, handleOf } from "./handles";
import { fromVault, wasPassword } from "./withheld";

const MAX_OPTIONS = 4;
const MAX_WIDGETS = 40;
/** The longest caption of something that is only styled as a button. */
const MAX_CAPTION_LENGTH = 30;
/** The attributes by which frameworks, tests and payment processors name a field. */
const NAMING_ATTRIBUTE =
  /^(data-(test-?id|test|qa|name|field|fieldtype|braintree-name|stripe)|formcontrolname|ng-model)$/;

/** Given `within`, it lists only the fields inside those elements, and `index` counts only those. */
export function describe(within: Element[] | undefined, changed: Set<Node> | null): PageDescription {
  const found = survey(within);
  const order = found && outline(found, changed);
  const page: PageDescription = {
    fields: [],
    buttons: [],
    texts: [],
    blocks: order?.blocks ?? [],
    widgets: [],
    title: clip(document.title),
    path: clip(location.pathname),
    tooLarge: !order,
  };
  if (!order) return page;

  const sight = new Sight();
  page.fields = order.controls.map((control) => describeField(control, found, order, sight));
  for (const { node, parent, position } of order.marks) {
    const { element, kind } = parent;
    let button = node as HTMLElement;
    if (node instanceof Text) {
      // Pages keep alerts in boxes that only a screen reader finds, so those get the closer look.
      if (!(kind === "alert" ? sight.isShown(element) : isRendered(element))) continue;
      const text = tidy(node.data);
      page.texts.push({ position, kind, text });
      if (kind !== "plain" || !looksLikeButton(text, element)) continue;
      button = element;
    }
    page.buttons.push(describeButton(button, position, formOf(button, parent, order)));
  }
  page.widgets = [...found.widgets]
    .filter((widget) => sight.isShown(widget))
    .slice(0, MAX_WIDGETS)
    .map(describeWidget);
  return page;
}

/** Whether a person could see it, scrolling if need be. */
export function isVisible(element: Element): boolean {
  return new Sight().isVisible(element);
}

/** Judged together before any is written, because each write makes the browser lay the page out again. */
export function shownAmong<T extends { handle: Handle }>(fields: T[]): T[] {
  const sight = new Sight();
  return fields.filter(({ handle }) => {
    const element = elementOf(handle);
    return element && sight.isVisible(element);
  });
}

function describeField(
  { element, index, position, parent }: Control,
  found: Survey,
  order: Outline,
  sight: Sight,
): FieldDescription {
  const { host } = element.getRootNode() as Partial<ShadowRoot>;
  const options = element instanceof HTMLSelectElement ? element.options : [];
  const { type = "", maxLength = -1, readOnly = false } = element as Partial<HTMLInputElement>;
  const hostHints = host ? attributes(host, ["name", "id", "label"]) : "";
  const naming = element.getAttributeNames().filter((name) => NAMING_ATTRIBUTE.test(name));
  return {
    handle: handleOf(element),
    index,
    position,
    block: blockOf(parent, order),
    form: formOf(element, parent, order),
    inputType: type,
    label: labelOf(element, found),
    // Nothing is written into a tick box, so it is spared the closer look.
    visible: isTick(type) ? isRendered(element) : sight.isVisible(element),
    wasPassword: wasPassword(element),
    hasValue: element.value !== "",
    fromVault: fromVault(element),
    maxLength: maxLength < 0 ? null : maxLength,
    name: attribute(element, "name"),
    id: attribute(element, "id"),
    autocomplete: attributes(element, ["autocomplete", "x-autocompletetype"]),
    placeholder: attribute(element, "placeholder"),
    title: attribute(element, "title"),
    hints: clip(`${hostHints} ${attributes(element, [...naming, "class"])}`),
    inputMode: element.inputMode,
    pattern: attribute(element, "pattern"),
    disabled: element.disabled,
    readOnly,
    skipped: element.tabIndex < 0 || attribute(element, "aria-hidden") === "true",
    invalid: attribute(element, "aria-invalid") === "true",
    options: firstOptions(options),
    optionCount: options.length,
  };
}

function firstOptions(options: ArrayLike<HTMLOptionElement>): string[] {
  const texts = [];
  for (let at = 0; at < MAX_OPTIONS && at < options.length; at++) texts.push(tidy(options[at]!.text));
  return texts;
}

function labelOf(element: HTMLElement, found: Survey): string {
  const label = found.labels.get(element);
  return (label && textOf(label)) || accessibleName(element);
}

function accessibleName(element: HTMLElement): string {
  const sources = element.ariaLabelledByElements?.slice(0, 3);
  return (sources && tidy(sources.map(textOf).join(" "))) || attribute(element, "aria-label");
}

function describeButton(element: HTMLElement, position: number, form: number | null): ButtonDescription {
  const { type, form: owner } = element as Partial<HTMLInputElement>;
  const submits = owner && (type === "submit" || type === "image");
  const leadsAway = /^(?!#|javascript:)./i.test(attribute(element, "href"));
  const caption = element instanceof HTMLInputElement ? attributes(element, ["value", "alt"]) : textOf(element);
  return {
    handle: handleOf(element),
    position,
    form,
    kind: submits ? "submit" : leadsAway ? "link" : "button",
    text: caption || accessibleName(element) || attribute(element, "title"),
    hints: leadsAway ? "" : attributes(element, ["id", "name", "data-testid", "class"]),
    visible: isRendered(element),
  };
}

/** Scripts make buttons of any element, and the pointer is the only sign of it. */
function looksLikeButton(text: string, element: Element): element is HTMLElement {
  if (text.length > MAX_CAPTION_LENGTH) return false;
  if (!(element instanceof HTMLElement) || element.childElementCount > 1) return false;
  return getComputedStyle(element).cursor === "pointer" || element.hasAttribute("onclick");
}

function describeWidget(element: HTMLElement): WidgetDescription {
  const { width, height } = element.getBoundingClientRect();
  const [address, query = ""] = (element.getAttribute("src") ?? "").split(/[?#]/, 2);
  return {
    hints: `${clip(address ?? "")} ${attributes(element, ["title", "alt", "id", "class"])}`,
    width: Math.round(width),
    height: Math.round(height),
    badge: query.includes("size=invisible"),
  };
}
