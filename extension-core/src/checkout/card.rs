//! A card's values, spelled as each field wants them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::split_name;
use crate::entry::{self, Entry, List, ListOption};
use crate::field::{Field, FieldDescription, Role};
use crate::plan::{Failure, Reason};
use crate::secret::Secret;
use crate::tools::limits::MAX_LINE;
use crate::tools::null_as_default;

/// The first letter of "year" in the languages that placeholders come in.
const YEAR_LETTERS: &str = "YAJRГРÅVE";
const MONTH_LETTERS: &str = "MМKH";

/// A card as `store_card_data` takes it. An empty value is an absent one.
///
/// On its way to a page, the month has two digits and the year has four.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardValues {
    #[schemars(length(max = 32))]
    pub number: Secret,
    #[schemars(length(max = 2))]
    pub exp_month: Secret,
    #[schemars(length(max = 4))]
    pub exp_year: Secret,
    #[schemars(length(max = 4))]
    pub cvc: Secret,
    #[serde(default, deserialize_with = "null_as_default")]
    #[schemars(length(max = MAX_LINE))]
    pub name: Secret,
}

/// How a placeholder or a label spells a date, such as `MM / YY`.
#[derive(Clone, Copy)]
struct DateHint {
    year_digits: usize,
    is_year_first: bool,
}

impl CardValues {
    /// `fields` all have one role, and `list` belongs to the first.
    pub fn entries(&self, fields: &[&Field], list: &List) -> Result<Vec<Entry>, Failure> {
        let Some(field) = fields.first() else {
            return Ok(Vec::new());
        };
        let spellings = self.spellings(field);
        match field.role {
            Role::CardExpMonth if entry::is_list(field) => {
                Entry::chosen(field, self.month_in(list))
            }
            _ if entry::is_list(field) => Entry::chosen(field, list.find(&spellings)),
            // A name that is typed already, or that the card lacks, is left to the page's own check.
            Role::CardName | Role::GivenName | Role::FamilyName if spellings.is_empty() => {
                Ok(Vec::new())
            }
            role if spellings.is_empty() => Err(Failure {
                role,
                reason: Reason::NoValue,
            }),
            _ => Entry::typed(fields, &spellings),
        }
    }

    fn spellings(&self, field: &Field) -> Vec<Secret> {
        let description = &field.description;
        let (month, long) = (self.exp_month.expose(), self.exp_year.expose());
        let short = long.get(2..).unwrap_or_default();
        let hint = DateHint::of(description);
        let mut texts = match field.role {
            Role::CardNumber => {
                let digits: Vec<_> = self.number.expose().chars().collect();
                let groups: Vec<String> = digits.chunks(4).map(String::from_iter).collect();
                vec![self.number.clone(), groups.join(" ").into()]
            }
            Role::CardCvc => vec![self.cvc.clone()],
            Role::CardName => vec![self.name.clone()],
            Role::GivenName | Role::FamilyName => {
                let (given, family) = split_name(self.name.expose()).unwrap_or_default();
                vec![Secret::from(if field.role == Role::GivenName {
                    given
                } else {
                    family
                })]
            }
            Role::CardExpMonth => vec![month.into()],
            Role::CardExpYear if hint.is_some_and(|hint| hint.year_digits == 2) => {
                vec![short.into(), long.into()]
            }
            Role::CardExpYear => vec![long.into(), short.into()],
            _ if description.input_type == "month" => vec![format!("{long}-{month}").into()],
            _ => {
                let years = match hint.map(|hint| hint.year_digits) {
                    Some(4) => vec![long],
                    Some(_) => vec![short],
                    None => vec![short, long],
                };
                let is_year_first = hint.is_some_and(|hint| hint.is_year_first);
                let spell = |(year, mark): (&str, &str)| {
                    let [first, second] = if is_year_first {
                        [year, month]
                    } else {
                        [month, year]
                    };
                    Secret::from(format!("{first}{mark}{second}"))
                };
                let marks = [mark_in(&description.placeholder).unwrap_or("/"), "/", ""];
                years
                    .into_iter()
                    .flat_map(|year| marks.map(|mark| (year, mark)))
                    .map(spell)
                    .collect()
            }
        };
        texts.retain(|text| !text.expose().is_empty());
        texts.dedup();
        texts
    }

    /// Values are not trusted before the text: some lists count from zero.
    fn month_in<'a>(&self, list: &'a List) -> Option<&'a ListOption> {
        let month: usize = self.exp_month.expose().parse().ok()?;
        let number_in = |text: &str| {
            text.split(|c: char| !c.is_ascii_digit())
                .find_map(|part| part.parse::<usize>().ok())
        };
        let options = &list.options;
        if options
            .iter()
            .any(|option| number_in(&option.text).is_some())
        {
            return options
                .iter()
                .find(|option| number_in(&option.text) == Some(month));
        }
        // Twelve names, in any language, perhaps after a prompt.
        let prompts = options.len().checked_sub(12).filter(|extra| *extra <= 1)?;
        options.get(prompts + month.checked_sub(1)?)
    }
}

impl DateHint {
    fn of(field: &FieldDescription) -> Option<Self> {
        [&field.placeholder, &field.label, &field.title]
            .into_iter()
            .find_map(|text| Self::read(text))
    }

    fn read(text: &str) -> Option<Self> {
        let text = text.to_uppercase().replace('月', "MM").replace('年', "YY");
        let is_month = |c: char| MONTH_LETTERS.contains(c);
        let words = text.split(|c: char| !c.is_alphabetic());
        let is_mark = |word: &&str| {
            !word.is_empty()
                && word
                    .chars()
                    .all(|c| is_month(c) || YEAR_LETTERS.contains(c))
        };
        let marks: Vec<_> = words.filter(is_mark).collect();
        // The month may pass for a year, as in the Turkish AA/YY, or be no mark at all, as in the
        // Romanian LL/AA. So the last year counts, and it is first only if a month follows.
        marks.iter().enumerate().rev().find_map(|(at, word)| {
            let years: Vec<_> = word.chars().filter(|c| !is_month(*c)).collect();
            let is_year_first = !marks[..=at].iter().any(|mark| mark.starts_with(is_month))
                && marks[at..].iter().any(|mark| mark.ends_with(is_month));
            let is_year = matches!(years.len(), 2 | 4) && years.iter().all(|c| *c == years[0]);
            is_year.then_some(Self {
                year_digits: years.len(),
                is_year_first,
            })
        })
    }
}

/// What a placeholder puts between the month and the year.
fn mark_in(placeholder: &str) -> Option<&str> {
    let is_run = placeholder.len() >= 4 && placeholder.chars().all(|c| "MYmy".contains(c));
    [" / ", "/", "-", "."]
        .into_iter()
        .find(|mark| placeholder.contains(mark))
        .or(is_run.then_some(""))
}
