//! CSV from any manager, also as a spreadsheet saves it.

mod records;

use std::rc::Rc;

use csv::StringRecord;
use extension_core::error::{Error, Result};
use extension_core::redact;

use self::records::{END, Records, cut_off};
use super::fields::{BOOKKEEPING, Fields, LOGIN, Slot, plain};
use super::row::{ARCHIVED, NOTE, OTHER, Row, TRASH};
use super::uris::{self, Matching, Source};
use super::{Found, unusable};

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// How far down the heading row may be, below a title or a `sep=` line.
const HEADING_WITHIN: usize = 10;
/// How many rows are looked at to know a file without headings.
const SHAPE_WITHIN: usize = 1000;
const MAX_COLUMNS: usize = 1000;
/// Dashlane's older export has no heading row.
const OLD_DASHLANE: [&str; 5] = ["name", "url", "username", "password", "note"];

type Headings = Vec<Rc<str>>;

pub fn read(text: &str) -> Result<Found> {
    let ends_in_a_line_break = text.ends_with(['\n', '\r']);
    let text = format!("{text}\n{END}");
    let headed = DELIMITERS.into_iter().find_map(|delimiter| {
        let mut rows = Records::new(&text, delimiter);
        let mut most_above = 0;
        for row in rows.by_ref().take(HEADING_WITHIN) {
            if is_heading(&headings(&row)) {
                return Some((row, most_above, delimiter, rows));
            }
            most_above = most_above.max(row.iter().filter(|cell| !cell.trim().is_empty()).count());
        }
        None
    });
    let Some((heading, most_above, delimiter, rows)) = headed else {
        let old = DELIMITERS
            .into_iter()
            .find(|delimiter| is_old_dashlane(&text, *delimiter));
        return old.map_or_else(
            || Err(unknown()),
            |delimiter| read_old_dashlane(&text, delimiter),
        );
    };
    // A title has one or two cells. Sorting in a spreadsheet puts entries up there.
    if most_above > 2 {
        return Err(unusable(
            "There are entries above the heading row. Move that row to the top.",
        ));
    }
    if heading.iter().skip(1).all(|cell| cell.starts_with(' ')) {
        return Err(unusable(
            "The file has a space after each separator, which cannot be told from a password's \
             own. Export it again, or remove those spaces.",
        ));
    }
    rows.require_well_quoted(&heading, "The heading row")?;
    if holds_rows(&heading, heading.len(), delimiter) {
        return Err(unusable(
            "The heading row has a stray quote, which swallows the entries below it. Remove it.",
        ));
    }
    let mut rows = rows.whole()?;
    rows.retain(|row| *row != heading);
    if let Some((last, others)) = rows.split_last()
        && !ends_in_a_line_break
        && others
            .iter()
            .chain([&heading])
            .all(|other| last.len() < other.len())
    {
        return Err(cut_off(rows.len()));
    }
    let headings = headings(&heading);
    let mut notices = notices(&heading, &headings, &rows);
    notices.extend(swallowed_rows(&rows, headings.len(), delimiter));
    let rows = rows.iter().zip(1..).map(|(record, number)| {
        if record.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
            return Err(unusable(format!(
                "Entry {number} has more cells than the heading row, so its password cannot be \
                 told apart. Export the file again, or put quotes around cells that hold the separator."
            )));
        }
        Ok(row(fields(&headings, record), has(&headings, Slot::Password)))
    });
    Ok(Found {
        notices,
        ..Found::new("CSV", rows.collect::<Result<_>>()?)
    })
}

fn notices(heading: &StringRecord, headings: &Headings, rows: &[StringRecord]) -> Vec<String> {
    let is_known = |name: &str| {
        BOOKKEEPING.contains(&name) || LOGIN.iter().any(|slot| slot.names().contains(&name))
    };
    let unread = headings.iter().enumerate().filter(|(column, name)| {
        !is_known(name)
            && rows
                .iter()
                .any(|row| row.get(*column).is_some_and(|cell| !cell.is_empty()))
    });
    let unread: Vec<_> = unread
        .map(|(column, _)| redact::capped(&heading[column], 40))
        .collect();
    let mut notices = Vec::new();
    if has(headings, Slot::Password) && !unread.is_empty() {
        notices.push(format!(
            "These columns were not read for logins: {}.",
            unread.join(", ")
        ));
    }
    if has(headings, Slot::UrlList) || has(headings, Slot::Archived) {
        notices.push(
            "A CSV file holds no match settings. If you set any, import the JSON or 1pux instead."
                .to_owned(),
        );
    }
    notices
}

/// Two stray quotes can make a cell of whole rows. That is valid CSV, and so is a note with a table
/// pasted into it, so the owner is told and the file is not refused.
fn swallowed_rows(rows: &[StringRecord], columns: usize, delimiter: u8) -> Option<String> {
    let numbers = rows
        .iter()
        .zip(1..)
        .filter(|(record, _)| holds_rows(record, columns, delimiter));
    let numbers: Vec<_> = numbers
        .take(10)
        .map(|(_, number)| format!("entry {number}"))
        .collect();
    (!numbers.is_empty()).then(|| {
        format!(
            "A cell of {} holds lines that look like further entries, which were not imported. If \
             they are, remove the stray quotes around them and import again.",
            numbers.join(", ")
        )
    })
}

/// Whether a cell runs over several lines, and each line would pass for a row.
fn holds_rows(record: &StringRecord, columns: usize, delimiter: u8) -> bool {
    let delimiter = char::from(delimiter).to_string();
    // Chrome leaves off a last cell that is empty.
    let is_wide = |text: &str| text.matches(&delimiter).count() >= columns.saturating_sub(2).max(1);
    let joined = || record.iter().collect::<Vec<_>>().join(&delimiter);
    record
        .iter()
        .any(|cell| cell.contains('\n') && is_wide(cell))
        && joined()
            .lines()
            .filter(|line| !line.is_empty())
            .all(is_wide)
}

fn headings(record: &StringRecord) -> Headings {
    record.iter().take(MAX_COLUMNS).map(plain).collect()
}

fn has(headings: &Headings, slot: Slot) -> bool {
    headings
        .iter()
        .any(|heading| slot.names().contains(&&**heading))
}

/// Without a password column it must be one of Dashlane's other files, or passwords under a heading
/// that is not in the table would be dropped without a word.
fn is_heading(headings: &Headings) -> bool {
    let has = |slot| has(headings, slot);
    let is_notes = has(Slot::Name) && has(Slot::Notes) && !has(Slot::Url) && !has(Slot::Username);
    (has(Slot::Password)
        && [Slot::Url, Slot::UrlList, Slot::Username, Slot::Name]
            .into_iter()
            .any(has))
        || (has(Slot::Kind) && (has(Slot::CardNumber) || has(Slot::Street)))
        || headings.first().is_some_and(|first| &**first == "ssid")
        || (is_notes && headings.len() <= 3)
}

fn fields(headings: &Headings, record: &StringRecord) -> Fields {
    let mut fields = Fields::default();
    headings
        .iter()
        .zip(record)
        .for_each(|(heading, cell)| fields.add(heading, cell));
    fields
}

fn row(fields: Fields, has_passwords: bool) -> Row {
    let is_trash = fields
        .get(Slot::Folder)
        .split('/')
        .any(|folder| folder.trim() == "Recycle Bin");
    let is_archived = !["", "false", "0", "no"].contains(&&*plain(fields.get(Slot::Archived)));
    item(&fields, has_passwords)
        .skipped_if(is_archived, ARCHIVED)
        .skipped_if(is_trash, TRASH)
}

fn item(fields: &Fields, has_passwords: bool) -> Row {
    let (name, notes) = (fields.get(Slot::Name), fields.get(Slot::Notes));
    if fields.get(Slot::Url).trim() == "http://sn" {
        return lastpass_note(name, notes);
    }
    // Proton Pass puts a card's or an identity's fields in the note, as JSON.
    let packed = || {
        serde_json::from_str(notes)
            .ok()
            .filter(serde_json::Value::is_object)
            .map(|json| Fields::of(&json))
    };
    // Some exports put a folder's name under `type`, so a row with a password is a login regardless.
    let kind = if fields.get(Slot::Password).is_empty() {
        fields.get(Slot::Kind)
    } else {
        "login"
    };
    match &*plain(kind) {
        "creditcard" | "paymentcard" => Row::card(name, packed().as_ref().unwrap_or(fields)),
        "identity" | "address" => Row::address(name, packed().as_ref().unwrap_or(fields)),
        "note" | "securenote" => Row::skipped(name, NOTE),
        "" if !has_passwords && !notes.is_empty() => Row::skipped(name, NOTE),
        kind if !has_passwords || kind == "alias" => Row::skipped(name, OTHER),
        _ => {
            let single = fields
                .all(Slot::Url)
                .flat_map(|cell| uris::split(cell, false));
            let addresses = single.chain(
                fields
                    .all(Slot::UrlList)
                    .flat_map(|cell| uris::split(cell, true)),
            );
            let sources: Vec<_> = addresses
                .map(|text| Source::new(text, Matching::Usual))
                .collect();
            // Apple adds the username, which agents are shown only a hint of.
            let name = name
                .strip_suffix(&format!(" ({})", fields.get(Slot::Username).trim()))
                .unwrap_or(name);
            Row::login(name, fields, &sources)
        }
    }
}

/// LastPass writes everything but logins as a note of `Name:value` lines, with the real note last.
fn lastpass_note(name: &str, note: &str) -> Row {
    let mut fields = Fields::default();
    for (label, value) in note.lines().filter_map(|line| line.split_once(':')) {
        let phone = value
            .starts_with('{')
            .then(|| serde_json::from_str::<serde_json::Value>(value).ok());
        match phone.flatten() {
            Some(phone) => fields.add_json(label, &phone["num"]),
            None => fields.add(&plain(label), value),
        }
        if label == "Notes" {
            break;
        }
    }
    match &*plain(fields.get(Slot::Kind)) {
        _ if !note.starts_with("NoteType:") => Row::skipped(name, NOTE),
        "creditcard" => Row::card(name, &fields),
        "address" => Row::address(name, &fields),
        _ => Row::skipped(name, OTHER),
    }
}

/// It is known by its shape alone: quoted cells, and a site in the second of five in most rows.
fn is_old_dashlane(text: &str, delimiter: u8) -> bool {
    let sample = Records::new(text, delimiter).filter(|record| *record != [END][..]);
    let sample: Vec<_> = sample.take(SHAPE_WITHIN).collect();
    let typical = sample
        .iter()
        .filter(|it| it.len() == OLD_DASHLANE.len() && has_site(it));
    // Headings in another language would have neither a site nor a gap there.
    let is_headed = |first: &StringRecord| {
        !has_site(first) && first.get(1).is_some_and(|cell| !cell.is_empty())
    };
    text.starts_with('"') && typical.count() * 2 > sample.len() && !is_headed(&sample[0])
}

fn read_old_dashlane(text: &str, delimiter: u8) -> Result<Found> {
    let records = Records::new(text, delimiter).whole()?;
    let headings = OLD_DASHLANE.map(plain).to_vec();
    let rows = records
        .iter()
        .map(|record| match record.len() == OLD_DASHLANE.len() {
            true => row(fields(&headings, record), true),
            // Without a site, the first cell may be an identity document's number.
            false => Row::skipped(
                if has_site(record) { &record[0] } else { "" },
                "It does not have five cells, so nothing says which is the password.",
            ),
        });
    Ok(Found::new("Dashlane CSV", rows.collect()))
}

fn has_site(record: &StringRecord) -> bool {
    record
        .get(1)
        .is_some_and(|site| site.contains('.') && !site.contains(['@', ' ']))
}

fn unknown() -> Error {
    unusable(
        "The file is not an export that Blindfill knows. A CSV file needs a heading row that names \
         its columns, such as name,url,username,password.",
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Item;

    fn passwords(text: &str) -> Result<Vec<String>> {
        let rows = read(text)?
            .rows
            .into_iter()
            .filter_map(|row| match row.item {
                Item::Login(login) => Some(login.password?.expose().to_owned()),
                _ => None,
            });
        Ok(rows.collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn passwords_come_back_exactly_and_no_cut_gives_a_shorter_one(
            given in prop::collection::vec("[a,;\t\"' =é\\\\#]{1,8}", 1..4),
            delimiter in prop::sample::select(&DELIMITERS[..]),
        ) {
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
            writer.write_record(["url", "password", "note"]).unwrap();
            for password in &given {
                writer.write_record(["example.com", password, ""]).unwrap();
            }
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            prop_assert_eq!(&passwords(&text).unwrap(), &given);
            for (cut, _) in text.char_indices() {
                prop_assert!(given.starts_with(&passwords(&text[..cut]).unwrap_or_default()));
            }
        }
    }

    #[test]
    fn a_stray_quote_loses_no_row_without_naming_an_entry() {
        for text in [
            "name,url,password,note\nA,a.com,one,\nB,b.com,\"t,wo\",5\"\nC,c.com,three,\"x\ny\"\n",
            "name,url,password,note\r\nA,a.com,one,\r\nB,b.com,two,\r\nC,c.com,three,5\"\r\n",
            "name;url;password;note\n\"A\";\"a.com\";\"one\";\"\"\n\"B\";\"b.com\";\"two\";\"\"\n",
        ] {
            let clean = read(text).unwrap();
            assert!(clean.notices.is_empty());
            for at in text.find("note").unwrap()..text.len() {
                let strayed = format!("{}\"{}", &text[..at], &text[at..]);
                let said = match read(&strayed) {
                    Ok(found) if found.rows.len() >= clean.rows.len() => continue,
                    Ok(found) => found.notices.concat(),
                    Err(error) => error.message,
                };
                let said = said.to_lowercase();
                assert!(
                    said.contains("entry ") || said.contains("the heading row"),
                    "{strayed}: {said}"
                );
            }
        }
    }
}
