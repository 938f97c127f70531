// What the document has done since its form was sent. The core judges the outcome from it.
import type { Activity, Cues } from "../types";
import { Sight } from "./describe/visibility";
import { ANY_CHANGE, rootsOf } from "./watch";

const MAX_SPINNERS = 50;
const MAX_CHANGED = 100;

/** The site's answer may be in any of these, however far from the form. */
export const changed = new Set<Node>();

const NOTHING = { submitted: false, changed: false, requested: false, denied: false };
let seen = { ...NOTHING };
let observing: AbortController | undefined;
/** Held weakly, since what a framework has attached to the field may have the password. */
let filled: WeakRef<HTMLElement> | undefined;

/** Starts afresh, and goes on until `signal` aborts. */
export function observe(field: HTMLElement, signal: AbortSignal): void {
  observing?.abort();
  observing = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([signal, observing.signal]) };
  const since = performance.now();
  seen = { ...NOTHING };
  filled = new WeakRef(field);

  const changes = new MutationObserver((records) => {
    seen.changed = true;
    for (const { addedNodes, target } of records) if (changed.size < MAX_CHANGED) changed.add(addedNodes[0] ?? target);
  });
  for (const root of rootsOf(field)) {
    changes.observe(root, ANY_CHANGE);
    root.addEventListener("submit", () => (seen.submitted = true), options);
  }
  navigation.addEventListener("navigate", (event) => (seen.requested ||= !event.hashChange), options);
  // A script's request shows only once it has been answered.
  const requests = new PerformanceObserver((list) => {
    for (const { startTime, initiatorType, responseStatus } of list.getEntries() as PerformanceResourceTiming[]) {
      if (startTime < since || !/fetch|xmlhttp/.test(initiatorType)) continue;
      seen.requested = true;
      seen.denied = responseStatus === 401 || responseStatus === 403;
    }
  });
  requests.observe({ type: "resource" });
  options.signal.addEventListener("abort", () => {
    changes.disconnect();
    changed.clear();
    requests.disconnect();
  });
}

export function hasLeft(): boolean {
  return seen.submitted || seen.requested;
}

export function activity(cues: Cues, stoppedUrl: boolean): Activity {
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const spinners = [...document.querySelectorAll(cues.spinner)].slice(0, MAX_SPINNERS);
  const sight = new Sight();
  const field = filled?.deref();
  return {
    ...seen,
    stoppedUrl,
    busy: spinners.some((spinner) => sight.isVisible(spinner)) || has(cues.redirect),
    remains: !!field && sight.isShown(field),
    hasSignOut: has(cues.signOut),
    status: arrival?.responseStatus ?? 0,
  };
}

function has(selector: string): boolean {
  return document.querySelector(selector) !== null;
}
