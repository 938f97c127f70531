//! What became of a submitted form, judged from what the tab shows afterwards.

mod signs;
mod watch;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::signs::{CUES, Cues};
pub use self::watch::{Judgement, Watch};
use crate::field::Role;
use crate::page::{Detection, Step};
use crate::plan::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The form was sent, and no refusal was seen.
    Submitted,
    Rejected,
    CodeRequired,
    /// A CAPTCHA or a passkey prompt is waiting for a person.
    Challenge,
    /// The fields hold their values, and the form was not sent.
    Filled,
    /// A field could not be filled or the form would not send, so the site received nothing.
    Failed,
}

/// What the site was seen to make of the values. Running out of time shows nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Accepted,
    Refused,
    Unknown,
}

/// The bridge's reply to `fill_login`, for one step.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub outcome: Outcome,
    pub verdict: Verdict,
    pub filled_fields: Vec<Role>,
    pub failed_fields: Vec<Failure>,
    /// What the tab shows now, if it can be read.
    pub after: Option<Detection>,
    /// The page did not answer when it was told to empty its fields.
    pub is_stuck: bool,
}

impl Report {
    /// The site received nothing. `failure` names the field, if one was the cause.
    pub fn failed(failure: Option<Failure>) -> Self {
        Self {
            outcome: Outcome::Failed,
            verdict: Verdict::Unknown,
            filled_fields: Vec::new(),
            failed_fields: failure.into_iter().collect(),
            after: None,
            is_stuck: false,
        }
    }
}

/// The order in which a sign-in's steps come.
pub fn rank(step: Step) -> u8 {
    match step {
        Step::Username => 0,
        Step::Credentials | Step::Password => 1,
        Step::Code => 2,
    }
}
