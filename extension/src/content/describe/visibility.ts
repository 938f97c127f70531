// Judges whether a person could see an element.

/** Anything narrower or lower, in pixels, is a speck. */
const MIN_SIZE = 4;
const MIN_OPACITY = 0.1;
/** A hit test can cost as much as the page is large, so one look makes only so many. */
const MAX_HIT_TESTS = 150;
/** Anything nested deeper counts as hidden. */
const MAX_DEPTH = 1_000;
const CLIPPED_AWAY = /^(inset\(([5-9]\d|100)%|circle\(0(px|%)?[ )])/;

interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** The space that an element and its ancestors leave for the things inside it. */
interface Room {
  /** The area left for children in normal flow. */
  flow: Box;
  /** The area left for absolutely positioned children, which escape unpositioned ancestors. */
  absolute: Box;
}

/** An element as one link in the chain that passes opacity and room from parent to child. */
interface Layer {
  element: Element;
  style: CSSStyleDeclaration;
  outer: Layer | null;
  depth: number;
  opacity: number;
  /** Worked out only for what the pointer cannot reach. */
  room: Room | undefined;
}

const NOWHERE: Box = { left: 0, top: 0, right: 0, bottom: 0 };
const RENDERED = { opacityProperty: true, visibilityProperty: true };

/** One look at the page. It remembers ancestors, so it is good only until the page changes. */
export class Sight {
  readonly #layers = new Map<Element, Layer>();
  readonly #width = innerWidth;
  readonly #height = innerHeight;
  #hitTests = 0;

  /** Shown, and not under something else. */
  isVisible(element: Element): boolean {
    const box = boxOf(element);
    const layer = box && this.#solidLayer(element, 0);
    if (!layer) return false;
    const middle = this.#hit(element, box, 0.5);
    // What the pointer can reach is neither clipped, nor off the page, nor covered.
    if (middle === element) return true;
    const isCover = (hit: Element | null): boolean => hit !== null && hides(hit, element);
    const covered = isCover(middle) && [0.15, 0.85].every((share) => isCover(this.#hit(element, box, share)));
    return !covered && isInView(layer, box);
  }

  /** Rendered, large and solid enough, and neither clipped away nor off the page. */
  isShown(element: Element): boolean {
    const box = boxOf(element);
    const layer = box && this.#solidLayer(element, 0);
    return !!layer && isInView(layer, box);
  }

  /** Gives nothing for an element that is too faint or too deep. */
  #solidLayer(element: Element, climbed: number): Layer | undefined {
    let layer = this.#layers.get(element);
    if (!layer) {
      const parent = parentOf(element);
      const outer = parent && (climbed < MAX_DEPTH ? this.#solidLayer(parent, climbed + 1) : undefined);
      if (outer === undefined) return undefined;
      const style = getComputedStyle(element);
      const opacity = (outer?.opacity ?? 1) * opacityOf(style);
      layer = { element, style, outer, depth: (outer?.depth ?? 0) + 1, opacity, room: undefined };
      this.#layers.set(element, layer);
    }
    return layer.opacity >= MIN_OPACITY && layer.depth <= MAX_DEPTH ? layer : undefined;
  }

  /** What is on top at a share of the element's width. Only the viewport can be tested. */
  #hit(element: Element, { left, top, right, bottom }: Box, share: number): Element | null {
    const [x, y] = [left + (right - left) * share, (top + bottom) / 2];
    if (!(x >= 0 && y >= 0 && x < this.#width && y < this.#height)) return null;
    if (++this.#hitTests > MAX_HIT_TESTS) return null;
    return (element.getRootNode() as Document | ShadowRoot).elementFromPoint(x, y);
  }
}

/** The quick test, which is enough for text and buttons. */
export function isRendered(element: Element): boolean {
  return Element.prototype.checkVisibility.call(element, RENDERED);
}

function boxOf(element: Element): Box | undefined {
  if (!isRendered(element)) return undefined;
  // Each side of the browser's own rectangle costs a call to read.
  const { left, top, right, bottom } = Element.prototype.getBoundingClientRect.call(element);
  const box = { left, top, right, bottom };
  return isRoomy(box) ? box : undefined;
}

function opacityOf({ opacity, filter }: CSSStyleDeclaration): number {
  return +opacity * (filter === "none" ? 1 : +(/opacity\((.*?)\)/.exec(filter)?.[1] ?? 1));
}

function isInView(layer: Layer, box: Box): boolean {
  return isRoomy(intersect(box, roomOf(layer).flow));
}

function roomOf(layer: Layer): Room {
  return (layer.room ??= narrow(layer.outer ? roomOf(layer.outer) : scrollableArea(), layer));
}

/** Whether the element found on top keeps a person from seeing the one asked about. */
function hides(hit: Element, element: Element): boolean {
  if (hit === element || hit.closest("label")?.control === element) return false;
  const ancestors = new Set<Element>();
  for (let at = parentOf(element); at && !ancestors.has(at); at = parentOf(at)) ancestors.add(at);

  let painted = false;
  let depth = 0;
  for (let at: Element | null = hit; at && depth++ < MAX_DEPTH; at = parentOf(at)) {
    if (at === element) return false;
    if (ancestors.has(at)) break;
    const style = getComputedStyle(at);
    const pinned = style.position === "fixed" || style.position === "sticky";
    if (pinned && canScrollPast(at)) return false;
    painted ||= paints(at, style);
  }
  return painted || (ancestors.has(hit) && getComputedStyle(element).zIndex.startsWith("-"));
}

/** A bar along the top or bottom of a page that scrolls hides nothing for good. */
function canScrollPast(bar: Element): boolean {
  const { top, bottom, height } = bar.getBoundingClientRect();
  const atEdge = top <= 0 || bottom >= innerHeight - 1;
  return atEdge && height < innerHeight / 2 && document.documentElement.scrollHeight > innerHeight;
}

function paints(element: Element, style: CSSStyleDeclaration): boolean {
  if (Number(style.opacity) < MIN_OPACITY) return false;
  const clear = /^rgba\(.*, 0\)$/.test(style.backgroundColor) && style.backgroundImage === "none";
  return !clear || /^(img|iframe|video|canvas)$/.test(element.localName);
}

function narrow(outer: Room, { element, style }: Layer): Room {
  const { position, overflow, clipPath } = style;
  const mayOverflow = overflow === "visible";
  if (position === "static" && mayOverflow && clipPath === "none") return outer;
  let flow = outer.flow;
  if (position === "absolute") flow = outer.absolute;
  if (position === "fixed") flow = viewport();
  const isOutOfFlow = position === "absolute" || position === "fixed";
  if (CLIPPED_AWAY.test(clipPath) || (isOutOfFlow && isClipEmpty(style))) {
    return { flow: NOWHERE, absolute: NOWHERE };
  }

  // The overflow of these two applies to the viewport.
  const isRoot = element === document.body || element === document.documentElement;
  if (!mayOverflow && !isRoot && !/^(inline|contents)$/.test(style.display)) {
    const box = element.getBoundingClientRect();
    const shown = intersect(flow, box);
    // Whatever is in a scrolling box can be brought into it, if the box itself shows.
    flow = /auto|scroll/.test(overflow) && isRoomy(shown) ? scrollArea(element, box) : shown;
  }
  return { flow, absolute: position === "static" ? outer.absolute : flow };
}

function isClipEmpty(style: CSSStyleDeclaration): boolean {
  const edges = style.getPropertyValue("clip").match(/-?[\d.]+/g);
  if (edges?.length !== 4) return false;
  const [top, right, bottom, left] = edges.map(Number) as [number, number, number, number];
  return !isRoomy({ top, right, bottom, left });
}

function viewport(): Box {
  return { ...NOWHERE, right: innerWidth, bottom: innerHeight };
}

function scrollableArea(): Room {
  const root = document.scrollingElement ?? document.documentElement;
  const area = scrollArea(root, viewport());
  return { flow: area, absolute: area };
}

/** Everything that scrolling can bring into the box. */
function scrollArea(element: Element, box: Box): Box {
  const width = Math.max(element.scrollWidth, box.right - box.left);
  const height = Math.max(element.scrollHeight, box.bottom - box.top);
  const written = element === document.documentElement ? (document.body ?? element) : element;
  const start = getComputedStyle(written).direction === "rtl" ? box.right - width : box.left;
  const left = start - element.scrollLeft;
  const top = box.top - element.scrollTop;
  return { left, top, right: left + width, bottom: top + height };
}

function parentOf(element: Element): Element | null {
  const parent = element.assignedSlot ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

function intersect(a: Box, b: Box): Box {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

function isRoomy(box: Box): boolean {
  return box.right - box.left >= MIN_SIZE && box.bottom - box.top >= MIN_SIZE;
}
