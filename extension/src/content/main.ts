// The content script. Until the worker asks for something, it is this one listener.
import type { Notice, Reply, Request } from "../messages";
import { countryNames, enter, lists } from "./entries";
import { write } from "./fill";
import { elementOf } from "./handles";
import { clear, clearEcho } from "./held";
import { look } from "./look";
import { submit } from "./submit";
import { checkoutText } from "./checkout-text";
import { keepFramesComing, nextChange, parsed } from "./watch";
import { read } from "./withheld";

let port: chrome.runtime.Port | undefined;
let isWarm = false;

const receive = (message: Request | Notice): void => void (message.kind === "warm" ? warm() : answer(message));

chrome.runtime.onMessage.addListener(receive);

/** Replies go over a port opened from here, because only then does the browser vouch for the origin. */
function connect(): chrome.runtime.Port {
  if (!port) {
    port = chrome.runtime.connect();
    port.onMessage.addListener(receive);
    port.onDisconnect.addListener(() => {
      // Reading it marks the error as handled.
      void chrome.runtime.lastError;
      port = undefined;
    });
    // The browser closes the port, without an event, when the page enters the back-forward cache.
    addEventListener("pagehide", () => (port = undefined), { once: true });
  }
  return port;
}

/** The look is thrown away: a fill takes its own, which is then several times quicker. */
function warm(): void {
  connect();
  if (isWarm || !document.querySelector("input[type=password],input[autocomplete~=username]")) return;
  isWarm = true;
  look("glance");
}

async function answer(request: Request): Promise<void> {
  const channel = connect();
  const reply: Reply = { id: request.id };
  try {
    reply.result = await serve(request);
  } finally {
    if (channel === port) channel.postMessage(reply);
  }
}

async function serve(request: Request): Promise<unknown> {
  switch (request.kind) {
    case "describe":
      await parsed();
      if (request.manner === "glance") keepFramesComing();
      return JSON.stringify(look(request.manner));
    case "read":
      return read(request.handles);
    case "write":
      return write(request.plan);
    case "watch":
      await nextChange();
      return true;
    case "submit":
      return submit(request.way, elementOf(request.field));
    case "lists":
      return { lists: lists(request.handles), countryNames: countryNames(request.country) };
    case "enter":
      return enter(request.entries, request.treatment);
    case "checkoutText":
      return checkoutText(request.receiver);
    case "clear":
      clear();
      return true;
    case "clearEcho":
      clearEcho(request.handles);
      return true;
  }
}
