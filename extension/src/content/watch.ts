// Ways to wait for the page.

/** A page that never finishes parsing is described as far as it has come. */
const PARSE_LIMIT_MS = 2000;
const OBSERVE_LIMIT_MS = 1000;
const POLL_MS = 50;
const FRAMES_BEFORE_A_WRITE = 3;

export const ANY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };

export async function parsed(): Promise<void> {
  if (document.readyState !== "loading") return;
  await new Promise((resolve) => {
    document.addEventListener("DOMContentLoaded", resolve, { once: true });
    setTimeout(resolve, PARSE_LIMIT_MS);
  });
}

/** Lets the page's own queued work run. Unlike a timer, this is not slowed in a background tab. */
export function nextTask(): Promise<unknown> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener("message", resolve);
    port1.start();
    port2.postMessage(0);
  });
}

/**
 * An idle page is painted as soon as it changes, which would be between a write and its submit, and
 * is slow on a large page. One that has just had a frame is not painted until the next is due.
 */
export function keepFramesComing(frames = FRAMES_BEFORE_A_WRITE): void {
  if (frames > 0) requestAnimationFrame(() => keepFramesComing(frames - 1));
}

export function nextChange(limitMs = OBSERVE_LIMIT_MS): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      observer.disconnect();
      clearTimeout(timer);
      resolve();
    };
    const observer = new MutationObserver(finish);
    const timer = setTimeout(finish, limitMs);
    observer.observe(document, ANY_CHANGE);
  });
}

/** False if it does not come to hold in time. */
export async function until(holds: () => boolean, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  while (!holds() && performance.now() < deadline) await nextChange(POLL_MS);
  return holds();
}

/** The shadow roots around a node, innermost first, then the document. Few events cross them. */
export function rootsOf(node: Node): [Node, ...Node[]] {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? [root, ...rootsOf(root.host)] : [root];
}
