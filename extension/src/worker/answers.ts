// Answers the core's questions about the browser.
import type { Manner } from "../messages";
import type { Answer, Cues, FrameSurvey, Question, Survey } from "../types";
import { ask, isConnected, latestTab, likelyTopOf, originOf } from "./documents";

const REPLY_LIMIT_MS = 5000;
/** A frame that hangs, as advertisements do, must not hold up its page for long. */
const SUBFRAME_LIMIT_MS = { full: 1500, hurried: 300 };
const MAX_FRAMES = 200;
/** Changes come in bursts, and one look after the burst is enough. */
const BURST_MS = 15;

/** A glance that was begun while the tabs were being listed. It serves only if the core chooses that tab. */
let ahead: { tabId: number; frames: Promise<FrameSurvey[]> } | undefined;

export async function answer(question: Question): Promise<Answer> {
  switch (question.type) {
    case "tabs": {
      const tabId = question.beforeGlance ? latestTab() : undefined;
      ahead = tabId === undefined ? undefined : { tabId, frames: surveyFrames(tabId, "glance") };
      // It may never be taken, and a failure is then of no concern.
      ahead?.frames.catch(() => {});
      const tabs = await chrome.tabs.query({});
      const known = tabs.flatMap(({ id, url = "", active }) => (id && id > 0 ? [{ id, url, active }] : []));
      return { type: "tabs", tabs: known };
    }
    case "survey":
      return surveyed(await surveyFrames(question.tabId, "full"));
    case "glance": {
      const begun = ahead?.tabId === question.tabId ? ahead.frames : undefined;
      ahead = undefined;
      return surveyed(await (begun ?? surveyFrames(question.tabId, "glance")));
    }
    case "watch": {
      const change = await ask({ documentId: question.documentId }, "watch", {}, question.withinMs);
      const quiet = !change && isConnected(question.documentId);
      if (!quiet) await new Promise((resolve) => setTimeout(resolve, BURST_MS));
      return { type: "watch", survey: await surveyTab(question.tabId, question.cues), quiet };
    }
    case "read": {
      const values = question.fields.map(async ([documentId, handles]) => {
        const pairs = await ask({ documentId }, "read", { handles }, REPLY_LIMIT_MS);
        return [documentId, pairs ?? []] as [string, [number, string][]];
      });
      return { type: "read", values: await Promise.all(values) };
    }
    case "write": {
      if (!isConnected(question.documentId)) return { type: "gone" };
      const written = await ask(question, "write", { plan: question.plan }, REPLY_LIMIT_MS);
      return { type: "write", written: written ?? null };
    }
    case "submit": {
      if (!isConnected(question.documentId)) return { type: "gone" };
      const sent = await ask(question, "submit", { way: question.way, field: question.field }, REPLY_LIMIT_MS);
      return { type: "write", written: sent ? { failure: null, sent } : null };
    }
    case "lists": {
      const found = await ask(
        question,
        "lists",
        { handles: question.handles, country: question.country },
        REPLY_LIMIT_MS,
      );
      return found ? { type: "lists", ...found } : { type: "gone" };
    }
    case "enter": {
      const failures = [];
      // One frame at a time, because only one has the focus.
      for (const [documentId, entries] of question.documents) {
        const more = await ask({ documentId }, "enter", { entries, treatment: question.treatment }, REPLY_LIMIT_MS);
        if (!more) return { type: "gone" };
        failures.push(...more);
      }
      return { type: "enter", failures };
    }
    case "checkoutText": {
      const text = await ask(question, "checkoutText", { receiver: question.receiver }, REPLY_LIMIT_MS);
      return text ? { type: "checkoutText", text } : { type: "gone" };
    }
    case "clear":
      return cleared(question.documentId, await ask(question, "clear", {}, REPLY_LIMIT_MS));
    case "clearEcho":
      return cleared(
        question.documentId,
        await ask(question, "clearEcho", { handles: question.handles }, REPLY_LIMIT_MS),
      );
  }
}

function cleared(documentId: string, reply: boolean | undefined): Answer {
  return { type: "clear", confirmed: reply ?? !isConnected(documentId) };
}

function surveyed(frames: FrameSurvey[]): Answer {
  return { type: "survey", survey: { frames, loading: false } };
}

async function surveyTab(tabId: number, cues: Cues): Promise<Survey> {
  const frames = await surveyFrames(tabId, cues);
  const tab = await chrome.tabs.get(tabId).catch(() => undefined);
  // A document that was replaced while it was being asked says nothing about the next one.
  const replaced = frames.some((frame) => frame.frameId === 0 && !frame.look);
  return { frames: tab ? frames : [], loading: tab?.status === "loading" || replaced };
}

async function surveyFrames(tabId: number, manner: Manner): Promise<FrameSurvey[]> {
  const describe = (documentId: string, limitMs: number) => ask({ documentId, tabId }, "describe", { manner }, limitMs);
  // The page works on this while the browser lists the frames. Only that list says whether it counts.
  const likelyTop = likelyTopOf(tabId);
  const early = likelyTop === undefined ? undefined : describe(likelyTop, REPLY_LIMIT_MS);
  const all = (await chrome.webNavigation.getAllFrames({ tabId }).catch(() => null)) ?? [];
  const shown = all.filter((frame) => frame.documentLifecycle === "active");
  const frames = shown.toSorted((a, b) => a.frameId - b.frameId).slice(0, MAX_FRAMES);
  return Promise.all(
    frames.map(async ({ frameId, parentFrameId, documentId, url }) => {
      const limit = frameId === 0 ? REPLY_LIMIT_MS : SUBFRAME_LIMIT_MS[manner === "full" ? manner : "hurried"];
      const look = (await (documentId === likelyTop ? early : describe(documentId, limit))) ?? null;
      return { frameId, parentFrameId, documentId, url, origin: originOf(documentId) ?? null, look };
    }),
  );
}
