//! The other ways to write an address's parts: joined and split names, codes, and phone formats.

use deunicode::deunicode;
use extension_core::address::{Spelled, Spellings, split_name};
use extension_core::entry;
use extension_core::field::Role;
use phonenumber::Mode;
use rust_iso3166::CountryCode;
use vault::{Part, Profile};

/// Everyday names that ISO 3166 does not give, and that do not begin its official one.
const COUNTRY_NAMES: &[(&str, &[&str])] = &[
    ("AT", &["Österreich"]),
    ("BR", &["Brasil"]),
    ("CH", &["Schweiz", "Suisse"]),
    ("CZ", &["Czech Republic"]),
    ("DE", &["Deutschland"]),
    ("ES", &["España"]),
    ("GB", &["United Kingdom", "UK", "Great Britain"]),
    ("IT", &["Italia"]),
    ("KP", &["North Korea"]),
    ("KR", &["South Korea"]),
    ("LA", &["Laos"]),
    ("NL", &["The Netherlands", "Nederland"]),
    ("RU", &["Russia"]),
    ("SY", &["Syria"]),
    ("TR", &["Turkey", "Türkiye"]),
    ("US", &["United States"]),
];

pub fn of(profile: &Profile) -> Spellings {
    let part = |part| profile.get(&part).map(|text| text.expose());
    let country = part(Part::Country).and_then(country_named);
    let names = [Part::GivenName, Part::MiddleName, Part::FamilyName].map(part);
    let (given, family) = part(Part::FullName).and_then(split_name).unzip();
    let joined = |names: &[Option<&str>]| {
        names
            .iter()
            .flatten()
            .copied()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let derived = |role| match role {
        Role::GivenName if names[0].is_none() => Vec::from_iter(given.clone()),
        Role::FamilyName if names[2].is_none() => Vec::from_iter(family.clone()),
        Role::MiddleName => Vec::from_iter(names[1].map(|name| name.chars().take(1).collect())),
        Role::FullName => vec![joined(&names), joined(&[names[0], names[2]])],
        Role::Country => country.map(country_spellings).unwrap_or_default(),
        Role::Region => country
            .zip(part(Part::Region))
            .map(region_spellings)
            .unwrap_or_default(),
        Role::PostalCode => {
            Vec::from_iter(part(Part::PostalCode).map(|it| it.replace([' ', '-'], "")))
        }
        Role::Phone => part(Part::Phone)
            .map(|it| phone_spellings(it, country))
            .unwrap_or_default(),
        _ => Vec::new(),
    };
    let parts = ROLES.into_iter().map(|(own, role)| {
        let mut texts = Vec::new();
        for text in part(own)
            .map(str::to_owned)
            .into_iter()
            .chain(derived(role))
        {
            texts.extend((!text.is_empty() && !texts.contains(&text)).then_some(text));
        }
        Spelled {
            role,
            texts: texts.into_iter().map(Into::into).collect(),
        }
    });
    Spellings {
        parts: parts.collect(),
        country_code: country.map(|it| it.alpha2.to_owned()),
    }
}

const ROLES: [(Part, Role); 13] = [
    (Part::GivenName, Role::GivenName),
    (Part::MiddleName, Role::MiddleName),
    (Part::FamilyName, Role::FamilyName),
    (Part::FullName, Role::FullName),
    (Part::Organization, Role::Organization),
    (Part::Line1, Role::Line1),
    (Part::Line2, Role::Line2),
    (Part::City, Role::City),
    (Part::Region, Role::Region),
    (Part::PostalCode, Role::PostalCode),
    (Part::Country, Role::Country),
    (Part::Phone, Role::Phone),
    (Part::Email, Role::Email),
];

fn country_named(text: &str) -> Option<CountryCode> {
    let wanted = fold(text);
    let is_named = |country: &CountryCode| {
        country_spellings(*country)
            .iter()
            .any(|it| fold(it) == wanted)
    };
    only(rust_iso3166::ALL.iter().copied().filter(is_named))
}

fn country_spellings(country: CountryCode) -> Vec<String> {
    let everyday = COUNTRY_NAMES
        .iter()
        .filter(|(code, _)| *code == country.alpha2);
    let everyday = everyday.flat_map(|(_, names)| names.iter().copied());
    // "Bolivia (Plurinational State of)" is also "Bolivia", but "Korea" would be two countries.
    let short = stem(country.name);
    let is_shared = rust_iso3166::ALL
        .iter()
        .filter(|other| other.name.starts_with(short))
        .count()
        > 1;
    let official = [country.name, country.alpha2, country.alpha3];
    everyday
        .chain((!is_shared).then_some(short))
        .chain(official)
        .map(str::to_owned)
        .collect()
}

fn region_spellings((country, text): (CountryCode, &str)) -> Vec<String> {
    let wanted = fold(text);
    let all = country.subdivisions().unwrap_or_default().iter();
    let spelled = all.map(|region| [stem(region.name), region.region_code, region.code]);
    let found = only(spelled.filter(|names| names.iter().any(|name| fold(name) == wanted)));
    // A list's values that are numbers are the site's own, not the standard's.
    let usable = found
        .into_iter()
        .flatten()
        .filter(|name| name.contains(char::is_alphabetic));
    usable.map(str::to_owned).collect()
}

fn phone_spellings(text: &str, country: Option<CountryCode>) -> Vec<String> {
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let home = country.and_then(|country| country.alpha2.parse().ok());
    let Ok(number) = phonenumber::parse(home, text) else {
        return vec![digits(text)];
    };
    let [national, compact, international] = [Mode::National, Mode::E164, Mode::International]
        .map(|mode| number.format().mode(mode).to_string());
    // Without its country code, a foreign number would be somebody else's.
    if home.is_some() && number.country().id().is_some_and(|own| Some(own) != home) {
        return vec![international, compact];
    }
    vec![national.clone(), digits(&national), compact, international]
}

fn stem(name: &str) -> &str {
    name.split(['(', ',', '[']).next().unwrap_or(name).trim()
}

fn fold(text: &str) -> String {
    entry::fold(&deunicode(text))
}

fn only<T>(mut found: impl Iterator<Item = T>) -> Option<T> {
    found.next().filter(|_| found.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(parts: &[(Part, &str)], role: Role) -> Vec<String> {
        let profile = parts
            .iter()
            .map(|(part, text)| (*part, (*text).into()))
            .collect();
        of(&profile)
            .texts(role)
            .iter()
            .map(|text| text.expose().to_owned())
            .collect()
    }

    #[test]
    fn a_country_is_known_by_its_codes_and_names_unless_two_share_one() {
        for (text, code) in [
            ("usa", "US"),
            ("U.K.", "GB"),
            ("Deutschland", "DE"),
            ("Vietnam", "VN"),
            ("Bolivia", "BO"),
            ("Niger", "NE"),
        ] {
            assert_eq!(country_named(text).unwrap().alpha2, code);
        }
        assert!(country_named("Korea").is_none());
    }

    #[test]
    fn a_region_belongs_to_its_country() {
        let region = |country| {
            spelled(
                &[(Part::Country, country), (Part::Region, "WA")],
                Role::Region,
            )
        };
        assert_eq!(region("US"), ["WA", "Washington", "US-WA"]);
        assert_eq!(region("Australia"), ["WA", "Western Australia", "AU-WA"]);
    }

    #[test]
    fn a_name_splits_before_its_particles() {
        let full = [(Part::FullName, "Anna Maria van der Berg")];
        assert_eq!(spelled(&full, Role::GivenName), ["Anna Maria"]);
        assert_eq!(spelled(&full, Role::FamilyName), ["van der Berg"]);
        assert!(spelled(&[(Part::FullName, "Mononym")], Role::FamilyName).is_empty());
    }

    #[test]
    fn only_a_number_of_the_addresss_own_country_loses_its_code() {
        let phone = |country| {
            spelled(
                &[(Part::Country, country), (Part::Phone, "+49 30 901820")],
                Role::Phone,
            )
        };
        assert!(phone("DE").contains(&"030901820".to_owned()));
        assert!(phone("FR").iter().all(|text| text.starts_with('+')));
    }
}
