// Conversations with content scripts. Each runs over a port, which the browser binds to one document.
import type { Body, Reply, Requests, Result } from "../messages";

interface Connection {
  port: chrome.runtime.Port;
  origin: string | undefined;
  /** The tab, if this is its top frame. */
  topOf: number | undefined;
}

interface Waiting {
  documentId: string;
  finish: (result?: unknown) => void;
}

const connections = new Map<string, Connection>();
const waiting = new Map<number, Waiting>();
let lastId = 0;

export function listenToDocuments(): void {
  chrome.runtime.onConnect.addListener((port) => {
    const { documentId, origin, tab, frameId } = port.sender ?? {};
    if (documentId === undefined || !tab) return;
    connections.set(documentId, { port, origin, topOf: frameId === 0 ? tab.id : undefined });
    port.onMessage.addListener(({ id, result }: Reply) => {
      const request = waiting.get(id);
      if (request?.documentId === documentId) request.finish(result);
    });
    port.onDisconnect.addListener(() => {
      // Reading it marks the error as handled.
      void chrome.runtime.lastError;
      if (connections.get(documentId)?.port !== port) return;
      connections.delete(documentId);
      for (const request of waiting.values()) {
        if (request.documentId === documentId) request.finish();
      }
    });
  });
}

export function isConnected(documentId: string): boolean {
  return connections.has(documentId);
}

/** The document that last connected from the tab's top frame. It may have been replaced since. */
export function likelyTopOf(tabId: number): string | undefined {
  return [...connections].findLast(([, { topOf }]) => topOf === tabId)?.[0];
}

/** The tab whose top frame connected last, which is most often the one that an agent is working in. */
export function latestTab(): number | undefined {
  return [...connections.values()].findLast(({ topOf }) => topOf !== undefined)?.topOf;
}

/** The origin that the browser reports for a connected document. */
export function originOf(documentId: string): string | undefined {
  return connections.get(documentId)?.origin;
}

/**
 * Gives nothing if the document goes away or does not reply in time. Only with a `tabId` is a
 * document that has no port yet asked to open one.
 */
export function ask<Kind extends keyof Requests>(
  { documentId, tabId }: { documentId: string; tabId?: number },
  kind: Kind,
  body: Body<Kind>,
  limitMs: number,
): Promise<Result<Kind> | undefined> {
  const id = ++lastId;
  const request = { id, kind, ...body };
  return new Promise((resolve) => {
    const finish = (result?: unknown) => {
      clearTimeout(timer);
      waiting.delete(id);
      resolve(result as Result<Kind> | undefined);
    };
    const timer = setTimeout(finish, limitMs);
    waiting.set(id, { documentId, finish });
    const port = connections.get(documentId)?.port;
    if (port) port.postMessage(request);
    else if (tabId === undefined) finish();
    else chrome.tabs.sendMessage(tabId, request, { documentId }).catch(() => finish());
  });
}
