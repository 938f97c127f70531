//! Results for people or for programs.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use extension_core::error::Error;
use extension_core::{Millis, redact};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Value, json};

const MAX_CELL: usize = 300;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

/// A table's heading, and how to get its cell from a row.
pub type Column<Row> = (&'static str, fn(&Row) -> String);

/// A command's result in both of its forms: JSON for programs, and text for people.
pub struct Printable {
    json: Value,
    text: String,
}

impl Printable {
    pub fn new(json: &impl Serialize, text: impl Into<String>) -> Self {
        Self {
            json: json!(json),
            text: text.into(),
        }
    }
}

impl Output {
    pub fn show(self, result: &Printable) {
        self.print(&result.json, &result.text);
    }

    pub fn print(self, json: &Value, text: &str) {
        let mut out = io::stdout();
        // A reader that has gone away, as `head` does, is not a fault.
        let _ = if self.json {
            writeln!(out, "{json}")
        } else {
            writeln!(out, "{text}")
        };
    }

    pub fn fail(self, error: &Error) {
        if self.json {
            self.print(&json!({ "error": error }), "");
        }
        eprintln!("blindfill: {error}");
    }
}

pub fn table<Row>(rows: &[Row], columns: &[Column<Row>], when_empty: &str) -> String {
    if rows.is_empty() {
        return when_empty.to_owned();
    }
    let mut table = Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_header(columns.iter().map(|(heading, _)| heading));
    for row in rows {
        table.add_row(columns.iter().map(|(_, cell)| cell(row)));
    }
    table
        .column_iter_mut()
        .for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// A value as a cell. Text from agents and pages cannot steer the terminal.
pub fn text(value: &impl Serialize) -> String {
    match &json!(value) {
        Value::Null => String::new(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.to_owned(),
        Value::String(text) => redact::capped(text, MAX_CELL),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// Milliseconds since the epoch, as local time.
pub fn time(millis: Millis) -> String {
    Timestamp::from_millisecond(millis)
        .map(|at| {
            at.to_zoned(TimeZone::system())
                .strftime("%Y-%m-%d %H:%M:%S")
                .to_string()
        })
        .unwrap_or_default()
}
