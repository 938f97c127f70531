//! The result of one check: what was found, and how to fix it.

use extension_core::error::Error;
use serde::Serialize;

#[derive(Serialize)]
pub struct Check {
    name: &'static str,
    pub status: Status,
    found: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Warning,
    Failed,
}

impl Check {
    pub fn ok(name: &'static str, found: impl Into<String>) -> Self {
        Self {
            name,
            status: Status::Ok,
            found: found.into(),
            fix: None,
        }
    }

    pub fn warning(name: &'static str, found: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            name,
            status: Status::Warning,
            found: found.into(),
            fix: Some(fix.into()),
        }
    }

    pub fn failed(name: &'static str, found: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            status: Status::Failed,
            ..Self::warning(name, found, fix)
        }
    }

    /// A message gives the cause in its first sentence, and then the next step.
    pub fn from_error(name: &'static str, error: &Error) -> Self {
        match error.message.split_once(". ") {
            Some((cause, next)) => Self::failed(name, format!("{cause}."), next),
            None => Self::failed(name, &error.message, "Look at the relay's output."),
        }
    }

    pub fn in_words(&self) -> String {
        let fix = self
            .fix
            .as_ref()
            .map(|fix| format!("\n{:18}Fix: {fix}", ""))
            .unwrap_or_default();
        format!(
            "{:9}{:9}{}{fix}",
            extension_core::tools::word(self.status),
            self.name,
            self.found
        )
    }
}

pub fn or_ok(problems: Vec<Check>, name: &'static str, found: impl Into<String>) -> Vec<Check> {
    if problems.is_empty() {
        vec![Check::ok(name, found)]
    } else {
        problems
    }
}
