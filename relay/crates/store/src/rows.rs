//! Inserting many rows in few statements.

use std::fmt::Write;

use sqlx::{AnyConnection, AssertSqlSafe};

/// Each count of rows is a statement of its own to prepare, so larger counts go in these steps.
const STEP: usize = 16;
const MOST: usize = 128;

#[derive(Clone)]
pub enum Cell {
    Number(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// Runs `INSERT INTO {target} VALUES … {conflict}`, and fails unless every row was written: a
/// trigger can skip one without an error.
pub async fn insert_all(
    database: &mut AnyConnection,
    target: &'static str,
    conflict: &'static str,
    rows: Vec<Vec<Cell>>,
) -> sqlx::Result<()> {
    let mut rows = rows.into_iter();
    while let Some(width) = rows.as_slice().first().map(Vec::len) {
        let count = if rows.len() < STEP {
            rows.len()
        } else {
            MOST.min(rows.len() / STEP * STEP)
        };
        let statement = format!(
            "INSERT INTO {target} VALUES {} {conflict}",
            places(count, width)
        );
        let cells = rows.by_ref().take(count).flatten();
        let insert = cells.fold(
            sqlx::query(AssertSqlSafe(statement)),
            |insert, cell| match cell {
                Cell::Number(number) => insert.bind(number),
                Cell::Text(text) => insert.bind(text),
                Cell::Bytes(bytes) => insert.bind(bytes),
            },
        );
        if insert.execute(&mut *database).await?.rows_affected() != count as u64 {
            return Err(sqlx::Error::RowNotFound);
        }
    }
    Ok(())
}

/// `($1,$2),($3,$4)`
fn places(count: usize, width: usize) -> String {
    let mut text = String::from("($1");
    for place in 1..count * width {
        let _ = write!(
            text,
            "{}${}",
            if place % width == 0 { "),(" } else { "," },
            place + 1
        );
    }
    text + ")"
}
