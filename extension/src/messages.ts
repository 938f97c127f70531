// What the worker says to the content script and to the popup, and they to it.
import type {
  CheckoutText,
  Cues,
  Decision,
  Entry,
  Failure,
  List,
  Plan,
  Sent,
  Status,
  Treatment,
  Way,
  Written,
} from "./types";

export type Handle = number;

/** A glance may leave out fields far from any password. With cues, the look adds what the page has done. */
export type Manner = "glance" | "full" | Cues;

/** Each request that the content script serves, with its reply. */
export interface Requests {
  /** Replies with a `Look` as JSON. */
  describe: (request: { manner: Manner }) => string;
  read: (request: { handles: Handle[] }) => [Handle, string][];
  write: (request: { plan: Plan }) => Written;
  /** Replies at the document's next change. */
  watch: (request: object) => true;
  submit: (request: { way: Way; field: Handle }) => Sent;
  lists: (request: { handles: Handle[]; country: string | null }) => {
    lists: [Handle, List][];
    countryNames: string[];
  };
  enter: (request: { entries: Entry[]; treatment: Treatment }) => Failure[];
  checkoutText: (request: { receiver: string | null }) => CheckoutText;
  clear: (request: object) => true;
  clearEcho: (request: { handles: Handle[] }) => true;
}

export type Body<Kind extends keyof Requests> = Parameters<Requests[Kind]>[0];
export type Result<Kind extends keyof Requests> = ReturnType<Requests[Kind]>;

export type Request = {
  [Kind in keyof Requests]: { id: number; kind: Kind } & Body<Kind>;
}[keyof Requests];

/** It has no reply. */
export interface Notice {
  kind: "warm";
}

export interface Reply {
  id: number;
  result?: unknown;
}

export type PopupMessage = { type: "status" } | { type: "decide"; decision: Decision };
export type PopupReply = Status | { error: string };
