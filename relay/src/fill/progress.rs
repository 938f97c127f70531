//! How far a sign-in has come, which step follows, and what the agent is told of it.

use extension_core::error::Error;
use extension_core::field::Role;
use extension_core::outcome::{Outcome, Report, Verdict, rank};
use extension_core::page::{Prompt, Step};
use extension_core::plan::{Failure, Reason};
use extension_core::tools::FillLoginReply;
use vault::gate::Request;

/// The site's account step, an identity provider's, a password and a code, with one to spare.
const MAX_STEPS: u32 = 5;
const DIRECT_FILL_HINT: &str = " The page was given a stand-in for the password. If it checks or hashes the \
     password itself, the owner can switch the site to direct fill with `blindfill rule set SITE ask --direct`.";

pub struct Progress {
    pub may_need_direct_fill: bool,
    /// What became of the tab afterwards, if the agent would not expect it.
    pub remark: Option<&'static str>,
    outcome: Outcome,
    verdict: Verdict,
    steps: u32,
    last_step: Option<Step>,
    filled_fields: Vec<Role>,
    failed_fields: Vec<Failure>,
    /// It asks the owner for the site's code.
    request: Option<Request>,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            may_need_direct_fill: false,
            remark: None,
            outcome: Outcome::Failed,
            verdict: Verdict::Unknown,
            steps: 0,
            last_step: None,
            filled_fields: Vec::new(),
            failed_fields: Vec::new(),
            request: None,
        }
    }
}

impl Progress {
    /// Takes in a step's report, and gives the prompts that may come next. Only a later step is
    /// followed, the account asked for at another address, or a form that has gained a code box.
    pub fn advance(&mut self, prompt: &Prompt, report: Report) -> Vec<Prompt> {
        (self.outcome, self.verdict) = (report.outcome, report.verdict);
        self.steps += 1;
        self.last_step = Some(prompt.step);
        self.filled_fields.extend(report.filled_fields);
        self.failed_fields.extend(report.failed_fields);
        let goes_on = matches!(report.outcome, Outcome::Submitted | Outcome::CodeRequired);
        let after = report.after.filter(|_| goes_on && self.steps < MAX_STEPS);
        let mut next = after.map(|after| after.prompts).unwrap_or_default();
        next.retain(|next| {
            rank(next.step) > rank(prompt.step)
                || next.needs_code && !prompt.takes.contains(&Role::Totp)
                || prompt.step == Step::Username && next.url != prompt.url
        });
        next
    }

    /// Whether the password was accepted, and no code has been asked for.
    pub fn may_need_code(&self) -> bool {
        (self.outcome, self.verdict) == (Outcome::Submitted, Verdict::Accepted)
            && self.filled_fields.last() == Some(&Role::Password)
    }

    pub fn lacks_code(&mut self, request: Option<Request>) {
        (self.outcome, self.request) = (Outcome::CodeRequired, request);
    }

    pub fn meets_challenge(&mut self) {
        self.outcome = Outcome::Challenge;
    }

    /// `pause` is what the next call would be refused with, if this one has paused the login.
    pub fn reply(self, pause: Option<Error>) -> FillLoginReply {
        let advice: Vec<_> = self.advice().into_iter().chain(self.remark).collect();
        let is_suspect = self.may_need_direct_fill && self.failed_fields.is_empty();
        let hint = if is_suspect { DIRECT_FILL_HINT } else { "" };
        let mut reply = FillLoginReply {
            outcome: self.outcome,
            filled_fields: self.filled_fields,
            failed_fields: self.failed_fields,
            next: (!advice.is_empty()).then(|| advice.join(" ") + hint),
            approval_url: self.request.as_ref().map(|it| it.view().approval_url),
            request_id: self.request.map(|request| request.id),
            edit_url: None,
        };
        if let Some(pause) = pause {
            let edit_url = pause.details.get("editUrl").and_then(|url| url.as_str());
            reply.edit_url = edit_url.map(str::to_owned);
            reply.next = Some(pause.message);
        }
        reply
    }

    /// An error at a later step must not hide what the earlier ones sent.
    pub fn beside(self, error: Error) -> Error {
        if self.filled_fields.is_empty() {
            return error;
        }
        let message = format!(
            "{} The earlier steps were sent; see filledFields.",
            error.message
        );
        Error { message, ..error }.with("filledFields", self.filled_fields)
    }

    fn advice(&self) -> Option<&'static str> {
        let failed_for = |reason| self.failed_fields.iter().any(|it| it.reason == reason);
        Some(match self.outcome {
            Outcome::Submitted if self.verdict == Verdict::Unknown => {
                "The site was not seen to accept or refuse it. Look at the page before you go on."
            }
            Outcome::Submitted | Outcome::Filled => return None,
            Outcome::Rejected if self.last_step == Some(Step::Code) => {
                "The site refused the one-time code. Do not retry; tell the owner."
            }
            Outcome::Rejected => "The site refused the login. Do not retry; tell the owner.",
            Outcome::CodeRequired if self.request.is_some() => {
                "The site wants a one-time code. Show the user the approvalUrl, where they type it; \
                 do not ask for it yourself. Wait with vault_status, then call fill_login on this \
                 tab again."
            }
            Outcome::CodeRequired => {
                "The site wants a one-time code that this login cannot make. Tell the owner."
            }
            Outcome::Challenge => {
                "A CAPTCHA, a passkey prompt, a password change or another check needs a person. \
                 Tell the owner."
            }
            Outcome::Failed if self.failed_fields.is_empty() => {
                "Nothing was seen to leave the page at this step: the form would not send. It may \
                 need something else filled or ticked first. Do that, then call again."
            }
            Outcome::Failed if failed_for(Reason::WouldEnterUrl) => {
                "The page was stopped from putting a secret in a URL, so the sign-in did not finish. \
                 Do not retry; tell the owner."
            }
            Outcome::Failed if failed_for(Reason::Gone) => {
                "The form changed while it was being filled, so this step was not sent. Call again."
            }
            Outcome::Failed => "This step was not sent. See failedFields for the reason.",
        })
    }
}
