//! The zip files of 1Password, Proton Pass, Bitwarden and Dashlane. Attachments are never unpacked.

use std::io::{Cursor, Read};

use extension_core::error::{Error, Result};
use extension_core::redact;
use zeroize::Zeroizing;
use zip::ZipArchive;

use super::{Found, MAX_FILE_BYTES, pgp, read_text, require_few, too_large, unusable};

const MAX_NAME: usize = 100;
const MAX_TABLES: usize = 20;

pub fn read(bytes: &[u8]) -> Result<Found> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| damaged())?;
    let names: Vec<String> = (0..archive.len())
        .map(|index| {
            archive
                .by_index_raw(index)
                .ok()
                .and_then(|file| Some(file.name().ok()?.to_string()))
        })
        .collect::<Option<_>>()
        .ok_or_else(damaged)?;
    let mut found = Found::new("", Vec::new());
    let mut room = MAX_FILE_BYTES;
    for index in wanted(&names)? {
        let member = archive.by_index(index).map_err(|_| damaged())?;
        if member.size() > room as u64 {
            return Err(too_large());
        }
        // The size that an archive states need not be true.
        let mut contents = Zeroizing::new(Vec::new());
        member
            .take(room as u64 + 1)
            .read_to_end(&mut contents)
            .map_err(|_| damaged())?;
        room = room.checked_sub(contents.len()).ok_or_else(too_large)?;
        // Dashlane leaves a file empty when it has nothing of that kind.
        if !contents.trim_ascii().is_empty() {
            let part = read_text(&contents, None).map_err(|mut error| {
                error.message = format!("In {}: {error}", redact::capped(&names[index], MAX_NAME));
                error
            })?;
            found.format = format!("{} in a zip file", part.format);
            found.rows.extend(part.rows);
            found.notices.extend(part.notices);
            require_few(found.rows.len())?;
        }
    }
    Some(found)
        .filter(|found| !found.format.is_empty())
        .ok_or_else(unknown)
}

/// The one file that holds everything, or else each CSV file.
fn wanted(names: &[String]) -> Result<Vec<usize>> {
    let is_attachment = |name: &str| {
        name.split('/')
            .any(|folder| ["files", "attachments", "__MACOSX"].contains(&folder))
    };
    let matching = |is_wanted: fn(&str) -> bool| -> Vec<usize> {
        let files = names
            .iter()
            .enumerate()
            .filter(|(_, name)| !is_attachment(name));
        let files = files.filter(|(_, name)| name.rsplit('/').next().is_some_and(is_wanted));
        files.map(|(index, _)| index).collect()
    };
    let (whole, tables) = (
        matching(|name| ["export.data", "data.json"].contains(&name)),
        matching(|name| name.to_lowercase().ends_with(".csv")),
    );
    match (whole.len(), tables.len()) {
        (1, _) => Ok(whole),
        (0, 1..=MAX_TABLES) => Ok(tables),
        _ if !matching(|name| name == "data.pgp").is_empty() => Err(pgp()),
        _ => Err(unknown()),
    }
}

fn unknown() -> Error {
    unusable(
        "The zip file holds no export that Blindfill knows. If it is a spreadsheet, save it as \"CSV UTF-8\".",
    )
}

fn damaged() -> Error {
    unusable("The zip file is cut off, damaged or has a password. Export it again.")
}
