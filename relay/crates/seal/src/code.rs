//! The stand-in for a one-time code, and where a request has it.
//!
//! A page may send a code as one value, in groups, or as a value for each of its boxes.

use std::ops::Range;

use extension_core::secret::random;

use crate::parts::Part;
use crate::request::Request;

/// Each look at a place reads the whole body again.
const MAX_BODY_BYTES: usize = 256 << 10;
const MAX_PLACES: usize = 256;
const GAPS: [char; 2] = [' ', '-'];

/// One value of the body that holds all or some of the stand-in.
pub struct CodePart {
    /// Among the body's parts.
    pub index: usize,
    pub name: String,
    /// Which characters of the code it has.
    characters: Range<usize>,
}

/// Of the same length as the code, with a digit for each digit and a letter for each letter. No
/// digit is zero, so a page that reads it as a number keeps them all.
pub fn make_stand_in(code: &str) -> String {
    let pick = |first: u8, count: u8| char::from(first + random::<1>()[0] % count);
    let like = |character: char| match character {
        '0'..='9' => pick(b'1', 9),
        'a'..='z' => pick(b'a', 26),
        _ if GAPS.contains(&character) => character,
        _ => pick(b'A', 26),
    };
    std::iter::repeat_with(|| code.chars().map(like).collect::<String>())
        .find(|stand_in| stand_in != code || bare(code).is_empty())
        .unwrap_or_default()
}

/// Each run of values that spells the stand-in.
pub fn find(parts: &[Part], stand_in: &str) -> Vec<CodePart> {
    let stand_in = bare(stand_in);
    let (mut found, mut start) = (Vec::new(), 0);
    while start < parts.len() {
        let (mut run, mut spelled) = (Vec::new(), 0);
        for (index, part) in parts.iter().enumerate().skip(start) {
            let value = bare(&part.value);
            if value.is_empty() || !stand_in[spelled..].starts_with(&value) {
                break;
            }
            let characters = spelled..spelled + value.len();
            spelled = characters.end;
            run.push(CodePart {
                index,
                name: part.name.clone(),
                characters,
            });
        }
        if spelled == stand_in.len() && !run.is_empty() {
            start += run.len();
            found.append(&mut run);
        } else {
            start += 1;
        }
    }
    found
}

/// Puts the code in the stand-in's places. `None` if the body is written in some unusual way.
pub fn swap(request: &Request, stand_in: &str, code: &str) -> Option<Vec<u8>> {
    let code: Vec<_> = code.chars().filter(|it| !GAPS.contains(it)).collect();
    if request.body.len() > MAX_BODY_BYTES || !code.iter().all(char::is_ascii_alphanumeric) {
        return None;
    }
    let mut swapped = request.clone();
    for place in find(&request.body_parts(), stand_in) {
        let mut expected = swapped.body_parts();
        let old = expected[place.index].value.clone();
        let mut characters = code.get(place.characters)?.iter();
        let next = |it: char| {
            if GAPS.contains(&it) {
                Some(it)
            } else {
                characters.next().copied()
            }
        };
        let new: String = old.chars().map(next).collect::<Option<_>>()?;
        // JSON has no leading zeros, so a page that sends a number would have dropped them.
        let as_number = new.parse::<u64>().map(|it| it.to_string());
        let spellings = [" ", "+", "%20"]
            .map(|gap| (old.replace(' ', gap), new.replace(' ', gap), new.clone()));
        let as_number = as_number.ok().map(|it| (old.clone(), it.clone(), it));
        swapped.body =
            spellings
                .into_iter()
                .chain(as_number)
                .find_map(|(old, written, read)| {
                    expected[place.index].value = read;
                    replace_so_that(&swapped, &old, &written, &expected)
                })?;
    }
    Some(swapped.body)
}

/// The body with one occurrence of `old` replaced, if that makes it read as `expected`.
fn replace_so_that(request: &Request, old: &str, new: &str, expected: &[Part]) -> Option<Vec<u8>> {
    let body = &request.body;
    let is_edge = |byte: Option<&u8>| !byte.is_some_and(u8::is_ascii_alphanumeric);
    let starts = memchr::memmem::find_iter(body, old)
        .filter(|at| is_edge(body[..*at].last()) && is_edge(body.get(at + old.len())));
    let mut bodies = starts.take(MAX_PLACES).map(|at| Request {
        body: [&body[..at], new.as_bytes(), &body[at + old.len()..]].concat(),
        ..request.clone()
    });
    bodies
        .find(|it| it.body_parts() == expected)
        .map(|it| it.body)
}

/// Without gaps, and in one case.
fn bare(text: &str) -> String {
    text.replace(GAPS, "").to_ascii_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_takes_the_stand_ins_place_however_it_is_split() {
        let (form, json) = ("application/x-www-form-urlencoded", "application/json");
        for (kind, body, sent) in [
            (form, "n=1&code=123456", "n=1&code=098765"),
            (form, "code=123+456", "code=098+765"),
            (
                form,
                "n=1&a=1&b=2&c=3&d=456&all=123456",
                "n=1&a=0&b=9&c=8&d=765&all=098765",
            ),
            (
                json,
                r#"{"digits":["1","2","3","4","5","6"]}"#,
                r#"{"digits":["0","9","8","7","6","5"]}"#,
            ),
            (json, r#"{"code":123456}"#, r#"{"code":98765}"#),
            (form, "a=123&b=4567", "a=123&b=4567"),
            ("text/plain", "123456", "098765"),
        ] {
            let swapped = swap(
                &Request::post("https://a.test/", kind, body),
                "123456",
                "098765",
            );
            assert_eq!(String::from_utf8(swapped.unwrap()).unwrap(), sent);
        }
    }

    #[test]
    fn a_stand_in_has_the_codes_form_and_is_never_the_code() {
        for _ in 0..200 {
            let stand_in = make_stand_in("Ab-1");
            let [a, b, b'-', digit] = stand_in.as_bytes() else {
                panic!("{stand_in}")
            };
            assert!(a.is_ascii_uppercase() && b.is_ascii_lowercase() && digit.is_ascii_digit());
            assert_ne!(make_stand_in("1"), "1");
        }
    }
}
