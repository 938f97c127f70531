//! The relay's replies to the owner, as sentences and tables.

use serde_json::Value;

use crate::cli::output::{Column, table, text, time};
use crate::cli::{approvals, upkeep};
use crate::owner::OwnerRequest::{self, *};

const LOGINS: &[Column] = &[
    ("ID", |row| text(&row["id"])),
    ("NAME", |row| text(&row["name"])),
    ("USERNAME", |row| {
        text(if row["username"].is_null() {
            &row["email"]
        } else {
            &row["username"]
        })
    }),
    ("URIS", uris),
    ("TOTP", |row| text(&row["hasTotp"])),
    ("PAUSED", |row| text(&row["paused"])),
];
const PINS: &[Column] = &[
    ("SITE", |row| text(&row["site"])),
    ("SECRET", |row| text(&row["secret"])),
    ("GOES TO", |row| text(&row["goesTo"])),
    ("WHILE", |row| text(&row["values"])),
];
const KEYS: &[Column] = &[
    ("ID", |row| text(&row["id"])),
    ("NAME", |row| text(&row["name"])),
    ("SCOPES", |row| text(&row["scopes"])),
    ("CREATED", |row| time(&row["created"])),
];
const RULES: &[Column] = &[
    ("SITE", |row| text(&row["site"])),
    ("RULE", |row| text(&row["rule"])),
    ("DIRECT", |row| text(&row["direct"])),
    ("UNSUBMITTED", |row| text(&row["unsubmitted"])),
];
const BROWSERS: &[Column] = &[
    ("ID", |row| text(&row["id"])),
    ("NAME", |row| text(&row["name"])),
    ("GUARDED", |row| text(&row["guarded"])),
    ("CONNECTED", |row| text(&row["connected"])),
    ("KEYS", |row| text(&row["keys"])),
];
const PROOFS: &[Column] = &[
    ("ID", |row| text(&row["id"])),
    ("KIND", |row| text(&row["kind"])),
    ("CREATED", |row| time(&row["created"])),
];
const RECORDS: &[Column] = &[
    ("NUMBER", |row| text(&row["sequence"])),
    ("TIME", |row| time(&row["at"])),
    ("KIND", |row| text(&row["kind"])),
    ("WHO", |row| text(&row["actor"])),
    ("SITE", |row| text(&row["site"])),
    ("LOGIN", |row| text(&row["login"])),
    ("WHAT", |row| text(&row["summary"])),
];

pub fn in_words(request: &OwnerRequest, reply: &Value) -> String {
    let field = |name: &str| text(&reply[name]);
    match request {
        ListLogins { .. } => table(
            &reply["logins"],
            LOGINS,
            "No logins. Save one with `blindfill login add`.",
        ),
        ListPins { .. } => table(
            &reply["pins"],
            PINS,
            "No pins. The login's next sign-in makes one.",
        ),
        ForgetPins { .. } => format!("Forgot the pins of {}.", field("id")),
        ListKeys => table(
            &reply["keys"],
            KEYS,
            "No keys. Make one with `blindfill key create NAME`.",
        ),
        Overview { .. } => approvals::in_words(reply),
        ShowLink { .. } | SetWebhook { .. } | Wallet { .. } => format!("{}.", field("summary")),
        Approve { .. } => format!("Approved, as {}.", field("id")),
        Deny { .. } | DenyLink { .. } => "Denied.".to_owned(),
        RevealLogin { .. } => reply["password"].as_str().unwrap_or_default().to_owned(),
        ListProofs => table(
            &reply["proofs"],
            PROOFS,
            "Nothing is enrolled. Run `blindfill console`.",
        ),
        Invite => format!(
            "The console is at {}\n\nTo enrol a passkey or an authenticator app, open this link yourself \
             within ten minutes.\nWhoever uses it can approve requests, so never show it to an agent.\n\n  {}",
            field("url"),
            field("enrolUrl")
        ),
        ListRules => format!(
            "{}\nEvery other site is at {}.",
            table(&reply["rules"], RULES, "No rules are set."),
            field("default")
        ),
        SetDefaultRule { .. } => format!("Sites with no rule are at {}.", field("default")),
        ListBrowsers => table(
            &reply["browsers"],
            BROWSERS,
            "No browser is running or paired.",
        ),
        SearchAudit { .. } => table(&reply["records"], RECORDS, "No records."),
        AddLogin { .. } | EditLogin { .. } => {
            format!("Saved {} for {}.", field("id"), uris(reply))
        }
        RemoveLogin { .. } | RemoveProof { .. } | UnpairBrowser { .. } => {
            format!("Removed {}.", field("id"))
        }
        RevokeKey { .. } | RevokeGrant { .. } => format!("Revoked {}.", field("id")),
        CreateKey { .. } => format!(
            "Key:    {}\ncdpUrl: {}\n\nBoth are shown only now. Give your MCP client this configuration:\n\n{:#}\n\n\
             {}\nFor Claude Code, save the configuration as blindfill.json, for your eyes only, and run:\n\n  {}\n\n\
             To drive with chrome-devtools-mcp, put this in place of \"playwright\":\n\n\"chrome-devtools\": {:#}",
            field("key"),
            field("cdpUrl"),
            reply["configuration"],
            field("warning"),
            field("claudeCode"),
            reply["chromeDevtools"],
        ),
        PairBrowser { .. } => {
            format!(
                "browserId: {}\nsecret:    {}",
                field("browserId"),
                field("secret")
            )
        }
        SetRule { .. } if reply["overriddenBy"].is_null() => {
            format!("{}: {}.", field("site"), field("rule"))
        }
        SetRule { .. } => format!(
            "{}: {}, but the rule never for {} still covers it.",
            field("site"),
            field("rule"),
            field("overriddenBy")
        ),
        Import { .. } | Export { .. } => upkeep::counts(reply),
        Verify => {
            format!(
                "The vault and all {} audit records are intact.",
                reply["audit"]["records"]
            )
        }
        Repair if reply["accessWithdrawn"] == true => format!(
            "Kept {} logins and withdrew all access. Check the logins' addresses and your never rules, \
             then create keys again.",
            field("logins")
        ),
        Repair => "Rewrote the vault from the running relay's copy. Nothing was lost.".to_owned(),
    }
}

fn rows(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Each address in full, and its strategy unless that is the default.
fn uris(login: &Value) -> String {
    let shown = rows(&login["uris"]).map(|uri| match text(&uri["match"]).as_str() {
        "domain" => text(&uri["uri"]),
        strategy => format!("{} ({strategy})", text(&uri["uri"])),
    });
    shown.collect::<Vec<_>>().join(", ")
}
