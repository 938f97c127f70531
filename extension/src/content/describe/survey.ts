// Finds what matters in a document and its shadow roots with the browser's selector engine, which
// is many times quicker than a script that visits every node.
import { type Chosen, type FieldElement, type Labels, chooseFields } from "./fields";
import { isRendered } from "./visibility";

/** Past either limit the document is refused. */
const MAX_ELEMENTS = 200_000;
const MAX_CONTROLS = 5_000;
/** A closed shadow root shows only when its host is asked, which is slow past this many elements. */
const MANY_ELEMENTS = 1_000;

// The commonest tags come first in these lists, as each element is compared with them in turn.
const NEVER_HOSTS =
  "a,li,option,td,img,i,b,path,small,label,tr,ul,br,svg,button,strong,script,link,meta,em,g,use," +
  "ol,dl,dt,dd,table,tbody,th,hr,font,form,style";
const SELDOM_HOSTS = "div,span,p,h3,article,footer,h2,h4,header,section";
const CONTROL_OR_ANY_HOST = `:not(${NEVER_HOSTS})`;
/** A CAPTCHA's host keeps the answer in an input of its own. */
const CONTROL_OR_LIKELY_HOST = `:not(${SELDOM_HOSTS},${NEVER_HOSTS}),div:not(:has(>:not(input)))`;
const ALERT = "[role^=alert],[aria-live=assertive],[class*=error i],[id*=error i],[class*=danger]";
/** An element with more children is a part of the page that happens to have such a name. */
const MAX_ALERT_CHILDREN = 4;
/** Asked for one at a time, these let the browser skip whole branches, which a list of them does not. */
const WIDGETS = ["img:is([src*=captcha i],[id*=captcha i],[alt*=captcha i])", "[data-sitekey]", "iframe"];

export interface Survey {
  /** Where the controls were looked for. */
  roots: ParentNode[];
  /** Each control and its place among them, with shadow roots counted in place. */
  controls: Map<FieldElement, number>;
  fields: Chosen[];
  shadows: Map<Node, ShadowRoot>;
  /** Built here because asking each field for its labels searches the document each time. */
  labels: Labels;
  alerts: Set<Node>;
  widgets: Set<HTMLElement>;
}

/** Gives nothing for a document past the limits. */
export function survey(within?: Element[]): Survey | undefined {
  const found: Survey = {
    roots: [],
    controls: new Map(),
    fields: [],
    shadows: new Map(),
    labels: new Map(),
    alerts: new Set(),
    widgets: new Set(),
  };
  if (!findControls(found, within ?? [document])) return undefined;
  each<HTMLLabelElement>(found.roots, "label", (label) => {
    const { control } = label;
    if (control && !found.labels.has(control)) found.labels.set(control, label);
  });
  found.fields = chooseFields(found.controls.keys(), found.labels);
  const everywhere = [document, ...found.shadows.values()];
  each(everywhere, ALERT, (alert) => {
    const isWhole = /^(html|body|form)$/.test(String(alert.localName));
    if (!isWhole && alert.childElementCount <= MAX_ALERT_CHILDREN) found.alerts.add(alert);
  });
  for (const kind of WIDGETS) each(everywhere, kind, (widget) => found.widgets.add(widget));
  return found;
}

export function each<T extends Element = HTMLElement>(
  roots: ParentNode[],
  selector: string,
  visit: (element: T) => void,
): void {
  for (const root of roots) {
    // Indexing a node list is several times quicker than its iterator.
    const list = select<T>(root, selector);
    for (let at = 0, count = list.length; at < count; at++) visit(list[at]!);
  }
}

/** Fills in the roots and their controls, and says whether they are within the limits. */
function findControls({ roots, controls, shadows }: Survey, starts: ParentNode[]): boolean {
  // What is left to look at, the next one last. Shadow roots nest deeper than the call stack.
  const pending: Element[] = [];
  let elements = 0;
  const enter = (root: ParentNode): void => {
    const { length } = select(root, "*");
    elements += length;
    if (elements > MAX_ELEMENTS) return;
    roots.push(root);
    const isHurried = length > MANY_ELEMENTS && showsPassword(root);
    const list = select(root, isHurried ? CONTROL_OR_LIKELY_HOST : CONTROL_OR_ANY_HOST);
    for (let at = list.length - 1; at >= 0; at--) pending.push(list[at]!);
  };

  starts.toReversed().forEach(enter);
  const { dom } = chrome;
  const Html = HTMLElement;
  for (let element = pending.pop(); element; element = pending.pop()) {
    if (!(element instanceof Html)) continue;
    const tag = element.localName;
    if (tag === "input" || tag === "select" || tag === "textarea") {
      if (controls.set(element as FieldElement, controls.size).size > MAX_CONTROLS) return false;
      continue;
    }
    const shadow = dom.openOrClosedShadowRoot(element);
    if (!shadow) continue;
    shadows.set(element, shadow);
    enter(shadow);
  }
  return elements <= MAX_ELEMENTS;
}

function showsPassword(root: ParentNode): boolean {
  return [...select(root, "input[type=password]")].some(isRendered);
}

/** A form's fields, and a document's forms and images, shadow its methods by name. */
function select<T extends Element>(root: ParentNode, selector: string): NodeListOf<T> {
  const { querySelectorAll } = Object.getPrototypeOf(root) as ParentNode;
  return querySelectorAll.call(root, selector) as NodeListOf<T>;
}
