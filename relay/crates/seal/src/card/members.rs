//! The named values in a response. A shop repeats much that a buyer has stored with it, such as a
//! nickname, so a value can say who is paid only if its name says so too.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

use super::identity::Identity;
use super::text::{is_listed, pattern, words};

/// The last words of the names under which a key or an account is given, besides those that it is
/// sent under.
const KEY_NAMES: &str = "account acct adyen auth braintree fingerprint key keys live pk pubkey \
    public publickey publishable publishablekey sandbox stripe test token";

/// A text in a script, with the member or variable that it is given to.
static NAMED_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:[{,]\s*["']?([\w-]+)["']?\s*:|(\w{4,})\s*=)\s*(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"#,
    )
});

pub struct Member {
    pub name: String,
    pub value: String,
    pub is_in_list: bool,
}

impl Member {
    /// Every value in some JSON. `name` is that of the whole, such as its address.
    pub fn all_in(name: &str, json: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        // Several answers may come in one list.
        let answers = json
            .as_array()
            .map_or(std::slice::from_ref(json), Vec::as_slice);
        for answer in answers {
            collect(name, answer, false, &mut found);
        }
        found
    }

    /// The values in an attribute or a body, which may be JSON.
    pub fn all_in_text(name: &str, text: &str) -> Vec<Self> {
        let json = serde_json::from_str(text).ok();
        let json = json.filter(|it: &Value| it.is_object() || it.is_array());
        Self::all_in(name, &json.unwrap_or_else(|| text.into()))
    }
}

fn collect(name: &str, value: &Value, is_in_list: bool, found: &mut Vec<Member>) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                // `seller: { id: 7 }` says what `seller_id: 7` does.
                let key = if key == "id" {
                    format!("{name}_id")
                } else {
                    key.clone()
                };
                collect(&key, member, is_in_list, found);
            }
        }
        Value::Array(items) => items.iter().for_each(|it| collect(name, it, true, found)),
        _ => found.push(Member {
            name: name.to_owned(),
            value: value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
            is_in_list,
        }),
    }
}

pub fn is_named_like_key(name: &str) -> bool {
    Identity::named(name).is_some()
        || words(name)
            .last()
            .is_some_and(|it| is_listed(it, KEY_NAMES))
}

/// A page's script without the texts that it names as something other than a key or an account.
pub fn without_other_texts(script: &str) -> String {
    let kept = NAMED_TEXT.replace_all(script.as_bytes(), |found: &Captures| {
        let name = found.get(1).or(found.get(2)).map(|it| it.as_bytes());
        let name = String::from_utf8_lossy(name.unwrap_or_default());
        // What a bare `id` is the id of cannot be told without parsing the script.
        if name == "id" || is_named_like_key(&name) {
            found[0].to_vec()
        } else {
            Vec::new()
        }
    });
    String::from_utf8_lossy(&kept).into_owned()
}
