//! What each error code means to the holder of a key.

use std::collections::BTreeMap;

use extension_core::error::Code;
use schemars::JsonSchema;
use serde_json::Value;

use crate::schema::{generator, words};

/// Each code that a key can meet and its cause, by HTTP status.
pub fn by_status() -> BTreeMap<u16, Vec<(String, &'static str)>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    let schema = Code::json_schema(&mut generator());
    for word in words(schema.as_value()).expect("a code holds no data") {
        let code: Code = serde_json::from_value(word.clone()).expect("the word is a code's");
        if let (Value::String(word), Some(cause)) = (word, cause(code)) {
            all.entry(code.http_status())
                .or_default()
                .push((word, cause));
        }
    }
    all
}

fn cause(code: Code) -> Option<&'static str> {
    use Code::*;
    Some(match code {
        ProofRequired => return None,
        InvalidArguments => "The body or the method is wrong. `path` names the argument",
        UnknownTool => "No tool has that name",
        NotFound => "No such path, login, card, address or request",
        Conflict => "Such as a fill already under way in that tab, or two card forms",
        TooLarge => "The body or the page is over its limit",
        RateLimited => "Too many calls, requests or unused tokens",
        Unauthorized => "The key is missing, wrong or revoked",
        Forbidden => "The key's scopes, the Host or the Origin do not allow it",
        InvalidToken => "The token is unknown, used or expired",
        ApprovalRequired => "The owner must answer at `approvalUrl`. Wait on `requestId`",
        ApprovalDenied => "The owner has refused",
        AmbiguousLogin => "Several logins match; `logins` lists them",
        LoginPaused => "The site rejected this login twice",
        NoBrowser => "The key has no connected browser",
        NoTab => "No tab fits",
        AmbiguousTab => "Several tabs or browsers fit; `candidates` lists them",
        UrlUnreadable => {
            "A browser page, a sandboxed frame, or a tab opened before the extension was installed"
        }
        SiteMismatch => "The login or card may not go to the frame's site, which `site` names",
        NoForm => "The page has no such form",
        PageChanged => "The page changed during the call",
        Timeout => "The browser did not answer in 25 s",
        VaultLocked => "The owner must unlock the vault",
        VaultTampered => "The vault fails its integrity check",
        Unsupported => "A format that this version lacks",
        Unavailable => "The vault, its audit log or another relay cannot be reached",
    })
}
