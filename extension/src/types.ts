// Generated from Rust by `UPDATE_TYPES=1 cargo test --test types`.

export type Activity = {
  /** A form's submit event fired. */
  submitted: boolean;
  changed: boolean;
  /** A navigation began, or a script's request was answered. */
  requested: boolean;
  /** The form was stopped because it would have put a secret in a URL. */
  stoppedUrl: boolean;
  /** The last request of a script was answered 401 or 403. */
  denied: boolean;
  /** It shows a spinner, or is set to move on to another address. */
  busy: boolean;
  /** It has a link or a form for signing out, if only in a closed menu. */
  hasSignOut: boolean;
  /** The field that was filled is still on show, though something may cover it. */
  remains: boolean;
  /** The HTTP status that the document came with, or 0. */
  status: number;
};

export type Answer =
  | { type: "tabs"; tabs: Array<Tab> }
  | { type: "survey"; survey: Survey }
  | { type: "watch"; survey: Survey; quiet: boolean }
  | { type: "read"; values: Array<[string, Array<[number, string]>]> }
  | { type: "write"; written: Written | null }
  | { type: "lists"; lists: Array<[number, List]>; countryNames: Array<string> }
  | { type: "enter"; failures: Array<Failure> }
  | { type: "checkoutText"; text: CheckoutText }
  | { type: "clear"; confirmed: boolean }
  | { type: "gone" };

export type BlockDescription = {
  parent: number | null;
  /** Its own position. */
  start: number;
  /** The position of the last node inside it. */
  end: number;
  /** Its `role` attribute, or else its tag name. */
  tag: string;
  /** Its id and class names; for a form also its name and label. */
  hints: string;
  /** A form's `action`, without the query. */
  action: string;
};

export type ButtonDescription = {
  handle: number;
  position: number;
  /** The form that owns or surrounds it, as a place in `blocks`. */
  form: number | null;
  kind: ButtonKind;
  text: string;
  /** Its id, name and class names. */
  hints: string;
  visible: boolean;
};

export type ButtonKind = "submit" | "button" | "link";

export type CheckoutButton = {
  handle: number;
  text: string;
  /** It sends the form that the card's frame is in. */
  sendsCard: boolean;
  /** How many levels above the card's frame their common ancestor is. */
  distance: number;
};

export type CheckoutText = {
  lines: Array<string>;
  buttons: Array<CheckoutButton>;
  /** For each superscript that shows, the end of the text before it and of its own. */
  raised: Array<[string, string]>;
};

export type Choice = {
  scope: GrantScope;
  label: string;
};

export type Credentials = {
  browserId: string;
  secret: string;
};

export type Cues = {
  spinner: string;
  redirect: string;
  signOut: string;
};

export type Decision = {
  requestId: string;
  approve: boolean;
  scope: GrantScope | null;
  /** From the owner's authenticator app. */
  code: string | null;
};

export type Effect =
  | { type: "connect"; browserId: string }
  | { type: "send"; frame: Uint8Array<ArrayBuffer> }
  | { type: "disconnect" }
  | { type: "changed"; arrived: Array<RequestView> }
  | { type: "decided"; id: number; error: string | null }
  | { type: "retry"; afterMs: number }
  | { type: "ask"; call: number; question: Question }
  | { type: "warn"; text: string };

export type Entry = {
  handle: number;
  role: Role;
  /** Tried in order, until the page keeps one. */
  values: Array<string>;
  kind: EntryKind;
};

export type EntryKind = "text" | "digits" | "option";

export type Event =
  | { type: "paired"; credentials: Credentials }
  | { type: "unpaired" }
  | { type: "opened" }
  | { type: "received"; frame: Uint8Array }
  | { type: "closed" }
  | { type: "decide"; id: number; decision: Decision }
  | { type: "retry" }
  | { type: "tick" }
  | { type: "answered"; call: number; answer: Answer };

export type Fact = {
  label: string;
  value: string;
};

export type Failure = {
  role: Role;
  reason: Reason;
};

export type FieldDescription = {
  handle: number;
  /** Its place among the document's `input, select, textarea`, shadow roots walked in place. */
  index: number;
  /** The element's `type` property: `text`, `password`, `select-one`, `textarea` and so on. */
  inputType: string;
  label: string;
  visible: boolean;
  /** It is a password field, or was one when the content script last saw it. */
  wasPassword: boolean;
  hasValue: boolean;
  /** Its value was put there from the vault. */
  fromVault: boolean;
  maxLength: number | null;
  position: number;
  /** Its parent, as a place in `blocks`. */
  block: number | null;
  /** The form that owns or surrounds it, as a place in `blocks`. */
  form: number | null;
  name: string;
  id: string;
  autocomplete: string;
  placeholder: string;
  title: string;
  /** Class names, and the attributes that frameworks and tests name a field by. */
  hints: string;
  inputMode: string;
  pattern: string;
  disabled: boolean;
  readOnly: boolean;
  /** The page keeps it from the keyboard or from screen readers, as it does a decoy. */
  skipped: boolean;
  /** The page marks it `aria-invalid`. */
  invalid: boolean;
  /** The text of a list's first few options. */
  options: Array<string>;
  optionCount: number;
};

export type FrameSurvey = {
  frameId: number;
  /** Negative for the top frame. */
  parentFrameId: number;
  documentId: string;
  url: string;
  /** What the browser, not the page, gives as the origin of the content script that answered. */
  origin: string | null;
  /** A [`Look`] as JSON, which enters WASM several times faster than a tree of objects. */
  look: string | null;
};

export type GrantScope = "once" | "session" | "task" | "1h" | "24h" | "always";

export type Input = "login" | "code";

export type List = {
  options: Array<ListOption>;
  chosen: string | null;
};

export type ListOption = {
  value: string;
  text: string;
};

export type Look = {
  description: PageDescription;
  /** Only the fields around password fields are described. */
  partial: boolean;
  /** For each password field, the character encoding that its form is sent in. */
  encodings: Array<[number, string]>;
  /** Given only while an outcome is awaited. */
  activity: Activity | null;
};

export type PageDescription = {
  fields: Array<FieldDescription>;
  /** The buttons and links near the fields, in document order. */
  buttons: Array<ButtonDescription>;
  /** The visible text near the fields, and every visible alert, in document order. */
  texts: Array<TextDescription>;
  /** The forms and the ancestors of the fields. A parent comes before its children. */
  blocks: Array<BlockDescription>;
  /** The visible frames and challenge widgets. */
  widgets: Array<WidgetDescription>;
  title: string;
  /** The path of the document's address. */
  path: string;
  /** The document is past the collector's size limits, so `fields` is empty. */
  tooLarge: boolean;
};

export type Plan = {
  writes: Array<Write>;
  /** Absent if the form is to stay unsent. */
  way: Way | null;
};

export type Question =
  | { type: "tabs"; beforeGlance: boolean }
  | { type: "survey"; tabId: number }
  | { type: "glance"; tabId: number }
  | { type: "watch"; tabId: number; documentId: string; withinMs: number; cues: Cues }
  | { type: "read"; fields: Array<[string, Array<number>]> }
  | { type: "write"; documentId: string; plan: Plan }
  | { type: "submit"; documentId: string; way: Way; field: number }
  | { type: "lists"; documentId: string; handles: Array<number>; country: string | null }
  | { type: "enter"; documents: Array<[string, Array<Entry>]>; treatment: Treatment }
  | { type: "checkoutText"; documentId: string; receiver: string | null }
  | { type: "clear"; documentId: string }
  | { type: "clearEcho"; documentId: string; handles: Array<number> };

export type Reason = "too_long" | "read_only" | "not_a_password_field" | "no_value" | "no_option" | "wrong_length" | "gone" | "not_kept" | "would_enter_url";

export type RequestView = {
  id: string;
  summary: string;
  /** Some values come from an agent or a page. All are text. */
  facts: Array<Fact>;
  warning: string | null;
  /** What the owner may pick from. Empty if there is nothing to pick. */
  choices: Array<Choice>;
  preselected: GrantScope | null;
  /** What the owner must type to approve. The popup sends such requests to the console. */
  input: Input | null;
  expires: number;
  approvalUrl: string;
};

export type Role = "username" | "password" | "new_password" | "totp" | "card_number" | "card_name" | "card_exp" | "card_exp_month" | "card_exp_year" | "card_cvc" | "given_name" | "middle_name" | "family_name" | "full_name" | "organization" | "line1" | "line2" | "city" | "region" | "postal_code" | "country" | "phone" | "email";

export type Sent = "yes" | "no" | "off" | "impossible" | "stopped" | "gone";

export type Status = {
  browserId: string | null;
  connected: boolean;
  waiting: Waiting;
};

export type Survey = {
  /** Empty if the tab has closed. */
  frames: Array<FrameSurvey>;
  loading: boolean;
};

export type Tab = {
  id: number;
  url: string;
  /** It is the one in front in its window. */
  active: boolean;
};

export type TextDescription = {
  position: number;
  kind: TextKind;
  text: string;
};

export type TextKind = "plain" | "heading" | "label" | "alert";

export type Treatment = "hold" | "leave" | "check";

export type Waiting = {
  requests: Array<RequestView>;
  needsCode: boolean;
};

export type Way =
  | "enter"
  | { button: number }
  | "form";

export type WidgetDescription = {
  /** Its title, id, class names and address without the query. */
  hints: string;
  width: number;
  height: number;
  /** It is a badge that only announces a check made in the background. */
  badge: boolean;
};

export type Write = {
  handle: number;
  role: Role;
  value: string;
};

export type Written = {
  /** If a field failed, the others have been cleared and the form has not been sent. */
  failure: Failure | null;
  sent: Sent;
};
