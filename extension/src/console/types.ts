// Generated from Rust by `UPDATE_TYPES=1 cargo test --test types`.

export type AddressView = {
  id: string;
  name: string;
  verified: boolean;
};

export type Allowance = {
  merchants: Array<string>;
  currency: string;
  perPayment: string;
  perDay: string;
};

export type AuditPage = {
  records: Array<Numbered>;
};

export type BrowserList = {
  browsers: Array<BrowserView>;
};

export type BrowserView = {
  id: string;
  name: string;
  guarded: boolean;
  connected: boolean;
  skipsCode: boolean;
  /** The names of the keys that may use it. */
  keys: Array<string>;
};

export type CardText = {
  /** What the owner and agents call it. Default: the brand and the last four digits. */
  label?: string;
  /** The name on the card. */
  name?: string;
  number: string;
  expMonth: string;
  expYear: string;
  cvc?: string;
};

export type CardView = {
  id: string;
  label: string;
  brand: string;
  lastFour: string;
  expires: string;
  expired: boolean;
  policy: string;
  allowance: Allowance | null;
};

export type Choice = {
  scope: GrantScope;
  label: string;
};

export type ConsoleState = {
  origin: string;
  /** Its name, once signed in. Absent for the main one. */
  workspace: string | null;
  extensionId: string;
  signedIn: boolean;
  hasPasskey: boolean;
  hasApp: boolean;
};

export type CreatedKey = {
  key: string;
  cdpUrl: string;
  /** The configuration for an MCP client. */
  configuration: unknown;
  warning: string;
  /** The command that starts Claude Code with that configuration. */
  claudeCode: string;
  /** The entry for chrome-devtools-mcp, to use in place of Playwright. */
  chromeDevtools: unknown;
  id: string;
};

export type EnrolmentStep =
  | { type: "beginPasskey" }
  | { type: "beginApp" }
  | { type: "finish"; answer: unknown };

export type EntryKind = "decision" | "fill" | "reveal" | "change" | "alert";

export type Exported = {
  logins: number;
  cards: number;
  addresses: number;
  /** The file, in the format that Bitwarden exports. */
  contents: string;
};

export type Fact = {
  label: string;
  value: string;
};

export type GrantScope = "once" | "session" | "task" | "1h" | "24h" | "always";

export type GrantView = {
  id: string;
  key: string;
  login: string;
  site: Site;
  covers: string;
  scope: GrantScope;
  expires: number | null;
};

export type ImportFile = {
  /** In base64. */
  contents: string;
  password?: string;
  /** In base64. */
  keyFile?: string;
};

export type ImportReport = {
  format: string;
  dryRun: boolean;
  logins: number;
  cards: number;
  addresses: number;
  skipped: Array<RowReport>;
  /** About entries that were imported. */
  remarks: Array<RowReport>;
  notices: Array<string>;
};

export type Input = "login" | "code";

export type Integrity = {
  /** No row is missing, and none has been put back from an earlier time. */
  complete: boolean;
  /** Rows that do not open. They are ignored. */
  foreignRows: number;
};

export type Invitation = {
  /** The console's address. */
  url: string;
  enrolUrl: string;
};

export type Invite = Record<string, unknown>;

export type KeyList = {
  keys: Array<KeyView>;
};

export type KeyView = {
  id: string;
  name: string;
  scopes: Array<Scope>;
  created: number;
  /** Since the relay started. */
  lastCall: number | null;
};

export type ListBrowsers = Record<string, unknown>;

export type ListKeys = Record<string, unknown>;

export type ListProofs = Record<string, unknown>;

export type ListRules = Record<string, unknown>;

export type ListWallet = Record<string, unknown>;

export type LoginChanges = {
  name?: string;
  uris?: Array<UriText>;
  username?: string;
  email?: string;
  password?: string;
  /** A base32 seed or an `otpauth://` link. */
  totp?: string;
};

export type LoginPage = {
  logins: Array<LoginView>;
  total: number;
};

export type LoginView = {
  id: string;
  name: string;
  username: string | null;
  email: string | null;
  uris: Array<UriText>;
  hasPassword: boolean;
  hasTotp: boolean;
  paused: boolean;
  updated: number;
};

export type Numbered = {
  sequence: number;
  at: number;
  kind: EntryKind;
  /** The name of the key, or `owner`, or `relay`. */
  actor: string;
  /** What happened, or what was decided and why. */
  summary: string;
  site: Site | null;
  /** The login's name. */
  login: string | null;
};

export type Overview = {
  revision: number;
  requests: Array<RequestView>;
  grants: Array<GrantView>;
  loginCount: number;
  keyCount: number;
  hasWebhook: boolean;
};

export type OwnerRequest =
  | { type: "overview"; after: number | null }
  | { type: "showLink"; link: string }
  | { type: "denyLink"; link: string }
  | { type: "approve"; request: string; scope: GrantScope | null; login: LoginChanges | null; code: string | null }
  | { type: "deny"; request: string }
  | { type: "revokeGrant"; grant: string }
  | { type: "invite" } & Invite
  | { type: "listProofs" } & ListProofs
  | { type: "removeProof"; proof: string }
  | { type: "setWebhook"; url: string | null }
  | { type: "listLogins"; query: string; offset: number; limit: number }
  | { type: "addLogin"; changes: LoginChanges }
  | { type: "editLogin"; login: string; changes: LoginChanges }
  | { type: "revealLogin"; login: string }
  | { type: "removeLogin"; login: string }
  | { type: "listPins"; login: string }
  | { type: "forgetPins"; login: string }
  | { type: "import"; file: ImportFile; dryRun: boolean }
  | { type: "export"; password: string | null }
  | { type: "listKeys" } & ListKeys
  | { type: "createKey"; name: string; scopes: Array<Scope> }
  | { type: "revokeKey"; key: string }
  | { type: "listBrowsers" } & ListBrowsers
  | { type: "pairBrowser"; name: string; keys: Array<string>; skipsCode: boolean }
  | { type: "unpairBrowser"; browser: string }
  | { type: "listRules" } & ListRules
  | { type: "setRule"; site: string; rule: Rule; unsubmitted: boolean; direct: boolean }
  | { type: "setDefaultRule"; rule: Rule }
  | { type: "searchAudit"; query: string; kind: EntryKind | null; before: number | null; limit: number }
  | { type: "verify" } & Verify
  | { type: "repair" } & Repair
  | { type: "wallet"; request: WalletRequest };

export type Part = "givenName" | "middleName" | "familyName" | "fullName" | "organization" | "line1" | "line2" | "city" | "region" | "postalCode" | "country" | "phone" | "email";

export type PinList = {
  pins: Array<PinView>;
};

export type PinView = {
  site: Site;
  /** "password", "code" or "password and code". */
  secret: string;
  goesTo: string;
  /** What else the request must have. */
  values: Array<string>;
};

export type Processor = {
  name: string;
  /** The https hosts of its card frames. A leading `*.` stands for any subdomain. */
  frames: Array<string>;
  /** The other https hosts that those frames send the card to. */
  postsTo: Array<string>;
  /** It encrypts the card inside its frames, so a stand-in cannot be swapped on the way out. */
  encrypts: boolean;
};

export type ProcessorView = {
  /** Absent for one that is built in. */
  id: string | null;
  name: string;
  /** The https hosts of its card frames. A leading `*.` stands for any subdomain. */
  frames: Array<string>;
  /** The other https hosts that those frames send the card to. */
  postsTo: Array<string>;
  /** It encrypts the card inside its frames, so a stand-in cannot be swapped on the way out. */
  encrypts: boolean;
};

export type Proof =
  | { type: "passkey"; ceremony: string; credential: unknown }
  | { type: "code"; code: string };

export type ProofList = {
  proofs: Array<ProofView>;
};

export type ProofView = {
  id: string;
  kind: string;
  created: number;
};

export type Repair = Record<string, unknown>;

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

export type RevealedLogin = {
  id: string;
  password: string | null;
};

export type RowReport = {
  /** Its place among the file's entries, from 1. */
  row: number;
  name: string;
  reason: string;
};

export type Rule = "ask" | "allow" | "never";

export type RuleList = {
  rules: Array<SiteRule>;
  default: Rule;
};

export type Scope = "agent" | "card:supply" | "vault:inject" | "extension:bridge" | "master";

export type ShownAddress = {
  id: string;
  profile: { city?: string; country?: string; email?: string; familyName?: string; fullName?: string; givenName?: string; line1?: string; line2?: string; middleName?: string; organization?: string; phone?: string; postalCode?: string; region?: string };
};

export type Site = string;

export type SiteRule = {
  id: string;
  site: Site;
  rule: Rule;
  /** A real password may be left in the form unsent, for 30 s. */
  unsubmitted: boolean;
  /** A guarded browser's page gets the real password, not a stand-in. */
  direct: boolean;
  /** The owner has not ruled on this site, so `rule` follows the default. */
  isDefault: boolean;
};

export type Strategy = "domain" | "host" | "starts_with" | "regex" | "never";

export type UriText = {
  uri: string;
  match: Strategy;
};

export type Verification = {
  /** How many records were found in order. */
  records: number;
  /** The number of the first record that was changed, added or removed. */
  brokenAt: number | null;
};

export type Verified = {
  audit: Verification;
  records: Integrity;
};

export type Verify = Record<string, unknown>;

export type Wallet = {
  cards: Array<CardView>;
  addresses: Array<AddressView>;
  processors: Array<ProcessorView>;
};

export type WalletRequest =
  | { type: "list" } & ListWallet
  | { type: "addCard"; card: CardText }
  | { type: "setPolicy"; card: string; allowance: Allowance | null }
  | { type: "removeCard"; card: string }
  | { type: "saveAddress"; address: string | null; name: string | null; changes: { city?: string; country?: string; email?: string; familyName?: string; fullName?: string; givenName?: string; line1?: string; line2?: string; middleName?: string; organization?: string; phone?: string; postalCode?: string; region?: string } }
  | { type: "showAddress"; address: string }
  | { type: "verifyAddress"; address: string }
  | { type: "removeAddress"; address: string }
  | { type: "addProcessor"; processor: Processor }
  | { type: "removeProcessor"; processor: string };
