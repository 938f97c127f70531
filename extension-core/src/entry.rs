//! What to put in a card or address field: the spelling that it takes, or the option that means it.

use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::field::{Field, FieldDescription, Handle, Role};
use crate::plan::{Failure, Reason};
use crate::secret::Secret;

/// One field's part in a fill.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Entry {
    pub handle: Handle,
    pub role: Role,
    /// Tried in order, until the page keeps one.
    pub values: Vec<Secret>,
    pub kind: EntryKind,
}

/// How a value is written and read back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    /// Letter case, spaces and hyphens may change.
    Text,
    /// A mask may add anything but digits.
    Digits,
    /// The value is the text of one of a list's options.
    Option,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub struct ListOption {
    pub value: String,
    pub text: String,
}

/// A list's options that can be chosen, and the one that is.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub struct List {
    pub options: Vec<ListOption>,
    pub chosen: Option<String>,
}

impl Entry {
    /// The spellings that the fields can take. Boxes whose lengths add up to one share it.
    pub fn typed(fields: &[&Field], spellings: &[Secret]) -> Result<Vec<Self>, Failure> {
        let Some(first) = fields.first() else {
            return Ok(Vec::new());
        };
        if let Some(shared) = spellings
            .iter()
            .find_map(|text| Self::shared(fields, text.expose()))
        {
            return Ok(shared);
        }
        let description = &first.description;
        let limit = description
            .max_length
            .map_or(usize::MAX, |limit| limit as usize);
        let mut values = spellings.to_vec();
        values.retain(|text| text.expose().encode_utf16().count() <= limit);
        if values.is_empty() {
            let reason = if spellings.is_empty() {
                Reason::NoValue
            } else {
                Reason::TooLong
            };
            return Err(Failure {
                role: first.role,
                reason,
            });
        }
        // One that does not fit the pattern as it is may fit once the page's mask has had it.
        if let Some(pattern) = pattern_of(description) {
            values.sort_by_key(|text| !pattern.is_match(text.expose()));
        }
        Ok(vec![Self::of(first, values)])
    }

    pub fn chosen(field: &Field, option: Option<&ListOption>) -> Result<Vec<Self>, Failure> {
        let option = option.ok_or(Failure {
            role: field.role,
            reason: Reason::NoOption,
        })?;
        let entry = Self::of(field, vec![option.text.as_str().into()]);
        Ok(vec![Self {
            kind: EntryKind::Option,
            ..entry
        }])
    }

    fn shared(boxes: &[&Field], text: &str) -> Option<Vec<Self>> {
        let is_plain = boxes.len() > 1 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let mut rest = Some(text).filter(|_| is_plain)?;
        let mut entries = Vec::new();
        for field in boxes {
            let length = (field.description.max_length? as usize).min(rest.len());
            let (part, after) = Some(rest.split_at(length)).filter(|_| length > 0)?;
            entries.push(Self::of(field, vec![part.into()]));
            rest = after;
        }
        rest.is_empty().then_some(entries)
    }

    fn of(field: &Field, values: Vec<Secret>) -> Self {
        use Role::*;
        let is_digits = matches!(field.role, CardNumber | CardCvc | CardExp | Phone);
        let kind = if is_digits {
            EntryKind::Digits
        } else {
            EntryKind::Text
        };
        Self {
            handle: field.description.handle,
            role: field.role,
            values,
            kind,
        }
    }
}

impl List {
    /// The one option that the earliest spelling names, by its text or else its value. If several
    /// differ, none is guessed at.
    pub fn find(&self, spellings: &[Secret]) -> Option<&ListOption> {
        let named = |option: &ListOption| [fold(&option.text), String::new()];
        let valued = |option: &ListOption| [fold(&option.value), String::new()];
        // "CA - California" and "Germany (Deutschland)" each give two names.
        let halves = |option: &ListOption| {
            let halves = option
                .text
                .split_once(" - ")
                .or(option.text.split_once('('));
            halves
                .map(|(first, second)| [fold(first), fold(second)])
                .unwrap_or_default()
        };
        let readings: [fn(&ListOption) -> [String; 2]; 3] = [named, halves, valued];
        let wanted: Vec<_> = spellings.iter().map(|text| fold(text.expose())).collect();
        readings.into_iter().find_map(|reading| {
            let read: Vec<_> = self
                .options
                .iter()
                .map(|option| (option, reading(option)))
                .collect();
            wanted
                .iter()
                .filter(|text| !text.is_empty())
                .find_map(|text| {
                    let mut fitting = read.iter().filter(|(_, names)| names.contains(text));
                    let (first, _) = fitting.next()?;
                    fitting
                        .all(|(other, _)| other.value == first.value)
                        .then_some(*first)
                })
        })
    }
}

pub fn is_list(field: &Field) -> bool {
    field.description.input_type.starts_with("select")
}

/// Lower-case letters and digits, with the common Latin accents taken off.
pub fn fold(text: &str) -> String {
    const ACCENTED: &str = "áàâãäåāçéèêëēíìîïīñóòôõöøōúùûüūýÿ";
    const PLAIN: &str = "aaaaaaaceeeeeiiiiinooooooouuuuuyy";
    let plain = |letter| {
        ACCENTED
            .chars()
            .zip(PLAIN.chars())
            .find(|(own, _)| *own == letter)
    };
    let letters = text
        .chars()
        .flat_map(char::to_lowercase)
        .filter(|c| c.is_alphanumeric());
    letters
        .map(|c| {
            if c.is_ascii() {
                c
            } else {
                plain(c).map_or(c, |(_, bare)| bare)
            }
        })
        .collect()
}

fn pattern_of(field: &FieldDescription) -> Option<Regex> {
    let pattern = Some(&field.pattern).filter(|pattern| !pattern.is_empty())?;
    regex_lite::RegexBuilder::new(&format!("^(?:{pattern})$"))
        .size_limit(1 << 16)
        .build()
        .ok()
}
