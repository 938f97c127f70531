//! Dividing CSV into rows. The parser makes something of any quoting, so what it made is checked.

use std::fmt::Display;

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter};
use extension_core::error::{Error, Result};

use crate::{require_few, unusable};

/// Added as a last row. The parser accepts a quote that never closes, but then this is not seen alone.
pub const END: &str = "\0";
/// What the parser passes over.
const BEFORE_A_ROW: [char; 3] = ['\r', '\n', '\u{feff}'];

/// The rows that hold anything.
pub struct Records<'a> {
    text: &'a str,
    has_backslashes: bool,
    parsed: StringRecordsIntoIter<&'a [u8]>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        let has_backslashes = is_keepass(text);
        let mut reader = ReaderBuilder::new();
        reader
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true);
        reader.escape(has_backslashes.then_some(b'\\'));
        Self {
            text,
            has_backslashes,
            parsed: reader.from_reader(text.as_bytes()).into_records(),
        }
    }

    /// The remaining rows, if the file has its end and every quote is in its place.
    pub fn whole(mut self) -> Result<Vec<StringRecord>> {
        let mut rows = Vec::new();
        while let Some(record) = self.next() {
            if record == [END][..] {
                return Ok(rows);
            }
            if record.as_slice().ends_with(END) {
                break;
            }
            self.require_well_quoted(&record, format_args!("Entry {}", rows.len() + 1))?;
            rows.push(record);
            require_few(rows.len())?;
        }
        Err(cut_off(rows.len() + 1))
    }

    /// Each cell, written out again, must be what the file has.
    pub fn require_well_quoted(&self, record: &StringRecord, name: impl Display) -> Result<()> {
        let start = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        let raw = self
            .text
            .get(start..)
            .unwrap_or_default()
            .trim_start_matches(BEFORE_A_ROW);
        let after = record
            .iter()
            .try_fold(raw, |rest, cell| self.after(cell, rest)?.get(1..));
        if after.is_some() {
            return Ok(());
        }
        let line = self.text[..self.text.len() - raw.len()]
            .matches('\n')
            .count()
            + 1;
        Err(unusable(format!(
            "{name}, on line {line}, has a stray quote, so its cells and the rows after it \
             cannot be told apart. Export the file again, or put that whole cell in quotes and \
             double each quote inside it."
        )))
    }

    /// What follows `cell`, if `raw` begins with it.
    fn after(&self, cell: &str, raw: &'a str) -> Option<&'a str> {
        let Some(quoted) = raw.strip_prefix('"') else {
            return raw.strip_prefix(cell);
        };
        let after = |spelling: String| quoted.strip_prefix(&spelling)?.strip_prefix('"');
        let backslashed = || after(cell.replace('\\', r"\\").replace('"', r#"\""#));
        self.has_backslashes
            .then(backslashed)
            .flatten()
            .or_else(|| after(cell.replace('"', "\"\"")))
    }
}

impl Iterator for Records<'_> {
    type Item = StringRecord;

    /// Reading text from memory, with rows of any length, cannot fail.
    fn next(&mut self) -> Option<StringRecord> {
        let mut records = self.parsed.by_ref().map_while(Result::ok);
        records.find(|record| record.iter().any(|cell| !cell.trim().is_empty()))
    }
}

/// KeePass 2 writes `\\` and `\"`, and no other backslash. Other programs use its headings without that.
fn is_keepass(text: &str) -> bool {
    text.starts_with(r#""Account","Login Name","Password""#)
        && !text.replace(r"\\", "").replace(r#"\""#, "").contains('\\')
}

pub fn cut_off(entry: usize) -> Error {
    unusable(format!(
        "The file is cut off in entry {entry}, or a quote there is never closed. Export it again or, \
         if it is whole, end it with a line break."
    ))
}
