//! How each part of an address is spelled in the field that takes it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_house_number;
use crate::entry::{self, Entry, List};
use crate::field::{Field, Role};
use crate::plan::{Failure, Reason};
use crate::secret::Secret;
use crate::tools::limits::MAX_ID;

/// The ways to write each part of one address, the best first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Spellings {
    #[schemars(length(max = 16))]
    pub parts: Vec<Spelled>,
    /// ISO 3166-1 alpha-2.
    #[schemars(length(max = 2))]
    pub country_code: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Spelled {
    #[schemars(with = "String", length(max = MAX_ID))]
    pub role: Role,
    #[schemars(length(max = 16), inner(length(max = 1024)))]
    pub texts: Vec<Secret>,
}

impl Spellings {
    /// What each of `fields` gets. They all have one role; `list` belongs to the first, and `form` is
    /// every field to fill.
    pub fn entries(
        &self,
        fields: &[&Field],
        list: &List,
        form: &[&Field],
    ) -> Vec<Result<Vec<Entry>, Failure>> {
        let [field, others @ ..] = fields else {
            return Vec::new();
        };
        let role = field.role;
        let spellings = self.for_field(field, form);
        let missing = || {
            Err(Failure {
                role,
                reason: Reason::NoValue,
            })
        };
        let first = match role {
            Role::MiddleName | Role::Organization if spellings.is_empty() => Ok(Vec::new()),
            // What is left there from another address would become part of this one.
            Role::Line2 | Role::Region if spellings.is_empty() && !field.description.has_value => {
                Ok(Vec::new())
            }
            _ if spellings.is_empty() => missing(),
            _ if is_dial_list(list) => Entry::chosen(
                field,
                list.find(&spellings)
                    .or_else(|| list.find(&self.calling_code())),
            ),
            _ if entry::is_list(field) => Entry::chosen(field, list.find(&spellings)),
            _ => Entry::typed(fields, &spellings),
        };
        let is_shared = first.as_ref().is_ok_and(|entries| entries.len() > 1);
        let rest = others
            .iter()
            .filter(|_| !is_shared && !spellings.is_empty())
            .map(|other| match role {
                Role::Line1 if is_house_number(&other.description) => Entry::typed(
                    &[other],
                    &Vec::from_iter(self.split_street().map(|(_, number)| number)),
                ),
                // A second box confirms the first, or is the recipient's beside the buyer's.
                Role::Email | Role::FullName | Role::GivenName | Role::FamilyName => {
                    Entry::typed(&[other], &spellings)
                }
                _ => missing(),
            });
        std::iter::once(first).chain(rest).collect()
    }

    pub fn texts(&self, role: Role) -> &[Secret] {
        self.parts
            .iter()
            .find(|part| part.role == role)
            .map_or(&[], |part| &part.texts)
    }

    pub fn add_country_names(&mut self, names: &[String]) {
        if let Some(texts) = self.texts_mut(Role::Country) {
            texts.extend(names.iter().map(|name| name.as_str().into()));
        }
    }

    /// For a form that takes the calling code in a list of its own.
    pub fn drop_calling_code(&mut self) {
        if let Some(texts) = self.texts_mut(Role::Phone) {
            texts.retain(|text| !text.expose().starts_with('+'));
        }
    }

    fn texts_mut(&mut self, role: Role) -> Option<&mut Vec<Secret>> {
        self.parts
            .iter_mut()
            .find(|part| part.role == role)
            .map(|part| &mut part.texts)
    }

    fn calling_code(&self) -> Vec<Secret> {
        let international = self
            .texts(Role::Phone)
            .iter()
            .filter(|it| it.expose().starts_with('+'));
        let codes = international.filter_map(|text| Some(text.expose().split_once(' ')?.0.into()));
        codes.collect()
    }

    fn for_field(&self, field: &Field, form: &[&Field]) -> Vec<Secret> {
        let description = &field.description;
        let mut texts = self.texts(field.role).to_vec();
        match field.role {
            Role::Line1 if !texts.is_empty() => return vec![self.street_line(form)],
            Role::Phone => {
                let example = &description.placeholder;
                let has_example =
                    example.contains(|c: char| c.is_ascii_digit() || "(_#".contains(c));
                if has_example || description.autocomplete.contains("tel-national") {
                    texts.sort_by_key(|text| {
                        text.expose().starts_with('+') != example.contains('+')
                    });
                }
            }
            _ => {}
        }
        texts
    }

    /// The street, with the parts that the form has no other place for.
    fn street_line(&self, form: &[&Field]) -> Secret {
        let lacks = |role| form.iter().all(|field| field.role != role);
        let has_number_box = form.iter().any(|field| is_house_number(&field.description));
        let street = self
            .split_street()
            .filter(|_| has_number_box)
            .map(|(street, _)| street);
        let is_only_box = lacks(Role::City) && lacks(Role::PostalCode);
        let later = [
            Role::Line2,
            Role::City,
            Role::Region,
            Role::PostalCode,
            Role::Country,
        ];
        let joined = later
            .into_iter()
            .filter(|role| lacks(*role) && (is_only_box || *role == Role::Line2));
        let first = street.as_ref().or(self.texts(Role::Line1).first());
        let parts = first
            .into_iter()
            .chain(joined.filter_map(|role| self.texts(role).first()));
        parts
            .map(Secret::expose)
            .collect::<Vec<_>>()
            .join(", ")
            .into()
    }

    /// The street's name, and the house number that ends or begins its line.
    fn split_street(&self) -> Option<(Secret, Secret)> {
        let line = self.texts(Role::Line1).first()?.expose();
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let ending = line.rsplit_once(' ').filter(|(_, last)| is_number(last));
        let beginning = line.split_once(' ').filter(|(first, _)| is_number(first));
        let (street, number) = match (ending, beginning) {
            (Some(split), None) => split,
            (None, Some((number, street))) => (street, number),
            _ => return None,
        };
        Some((
            street.trim_end_matches(',').into(),
            number.trim_end_matches(',').into(),
        ))
    }
}

/// A list of countries' calling codes, which belongs to the phone number.
pub fn is_dial_list(list: &List) -> bool {
    let coded = list
        .options
        .iter()
        .filter(|option| option.text.contains('+'));
    coded.count() * 2 > list.options.len()
}
