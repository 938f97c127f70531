// Times the two halves of detection inside the browser: the content script and the core.

import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Returns a function that times two looks at the page by a fresh copy of the built content script. */
export async function collectTimer(session, { extensionId, extensionFolder }) {
  const manifest = JSON.parse(readFileSync(join(extensionFolder, "manifest.json"), "utf8"));
  const source = readFileSync(join(extensionFolder, manifest.content_scripts[0].js[0]), "utf8");
  const expression = `(${lookTwice})((chrome) => { ${source}\n})`;
  let contextId;
  session.on("Runtime.executionContextCreated", ({ context }) => {
    if (context.origin === `chrome-extension://${extensionId}`) contextId ??= context.id;
  });
  session.on("Runtime.executionContextsCleared", () => (contextId = undefined));
  await session.send("Runtime.enable");
  return async () => {
    const options = { expression, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await session.send("Runtime.evaluate", options);
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  };
}

/** Runs in the page. It stands in for the worker, so that the times leave out the messaging. */
async function lookTwice(start) {
  let ask, answer;
  const ignored = { addListener() {} };
  const port = { onMessage: ignored, onDisconnect: ignored, postMessage: (reply) => answer(reply) };
  const onMessage = { addListener: (listener) => (ask = listener) };
  start({ dom: globalThis.chrome.dom, runtime: { onMessage, connect: () => port } });
  // Layout is the page's own cost, and is done by the time that an agent asks.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const look = async () => {
    const before = performance.now();
    const { result } = await new Promise((resolve) => {
      answer = resolve;
      ask({ id: 0, kind: "describe", manner: "full" });
    });
    if (!result) throw new Error("The content script gave no description");
    return performance.now() - before;
  };
  return { firstLook: await look(), secondLook: await look() };
}

/** For the end of a copy of the worker. It times the core from being given a description to having classified it. */
export const CLASSIFY_TIMER = `
  const { handle: untimed } = Core.prototype;
  Core.prototype.handle = function (event) {
    const before = performance.now();
    const effects = untimed.call(this, event);
    if (event.answer?.type === "survey") globalThis.classifyMs = performance.now() - before;
    return effects;
  };`;
