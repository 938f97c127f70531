// Runs KeePassXC-Browser's field detection, the quickest of the password managers', from Debian's package.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const FOLDER = process.env.FORM_PEER;
/** Its scripts wait for their settings for ever, and so do nothing until they are called. */
const NO_WORKER = `globalThis.browser = {
  runtime: { id: "peer", sendMessage: () => new Promise(() => {}), onMessage: { addListener() {} }, getURL: String, getManifest: () => ({}) },
  i18n: { getMessage: String },
};`;

/** Gives nothing if `scripts/bench` could not fetch it. `look` times two looks at the page and lists the fields found, by index. */
export function formPeer(session) {
  if (!FOLDER || !existsSync(FOLDER)) return undefined;
  const read = (name) => readFileSync(join(FOLDER, name), "utf8");
  const manifest = JSON.parse(read("manifest.json"));
  const scripts = manifest.content_scripts[0].js.filter((name) => !name.includes("polyfill")).map(read);
  const expression = `${NO_WORKER}{ ${scripts.join("\n;")}\n;(${lookTwice})(kpxcObserverHelper, kpxcFields) }`;
  const look = async () => {
    const { frameTree } = await session.send("Page.getFrameTree");
    const world = await session.send("Page.createIsolatedWorld", { frameId: frameTree.frame.id, worldName: "peer" });
    const options = { expression, contextId: world.executionContextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await session.send("Runtime.evaluate", options);
    if (exceptionDetails) throw new Error(result.description);
    return { ...result.value, found: new Map(result.value.found) };
  };
  return { name: `KeePassXC-Browser ${manifest.version}`, look };
}

/** Runs in the page. It leaves out the peer's icons and its messages to its worker. */
async function lookTwice(helper, fields) {
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  let logins;
  const look = async () => {
    const before = performance.now();
    logins = await fields.getAllCombinations(helper.getInputs(document.body));
    return performance.now() - before;
  };
  const times = { firstLook: await look(), secondLook: await look() };
  const controls = [...document.querySelectorAll("input,select,textarea")];
  const entry = (login, role) => [controls.indexOf(login[role]), { role, visible: true }];
  return { ...times, found: logins.flatMap((login) => [entry(login, "username"), entry(login, "password")]) };
}
