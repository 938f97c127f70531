//! Follows a tab from the sending of a form to its outcome.

use super::signs::{self, Failure};
use super::{Outcome, Verdict, rank};
use crate::Millis;
use crate::classify::{self, Challenge};
use crate::field::{Handle, Role};
use crate::page::{Frame, Page, Step};
use crate::plan::MatchedFrame;
use crate::uri::PageUrl;

/// How long a page may show no sign at all of being sent before another way is tried.
const SIGN_WITHIN: Millis = 5_000;
/// How long the site may take to answer.
const ANSWER_WITHIN: Millis = 10_000;
/// How long a page that has been answered may take to show the result.
const SHOW_WITHIN: Millis = 3_000;
/// How long a form must stay, after a sign of refusal that falls short of words, to count as refused.
const BACK_FOR: Millis = 2_000;
/// How long a document that has put its form away must stay that way.
const IN_PAGE_CALM: Millis = 400;
/// How long a page with no form may keep changing before it is taken as the destination.
const SETTLE_WITHIN: Millis = 1_000;
/// How long a new page's images and advertisements are waited for.
const LOAD_WITHIN: Millis = 2_000;
/// The limit on all waiting, even while the tab is loading.
const GIVE_UP_AFTER: Millis = 12_000;

const UNANSWERED: Judgement = Judgement::Over(Outcome::Submitted, Verdict::Unknown);
const CHALLENGED: Judgement = Judgement::Over(Outcome::Challenge, Verdict::Unknown);
/// The site has taken the password, and wants something more that only a person has.
const SECOND_FACTOR: Judgement = Judgement::Over(Outcome::Challenge, Verdict::Accepted);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judgement {
    Wait,
    /// The page showed no sign of the attempt to send it.
    Ignored,
    /// A script took the form over, and then did nothing.
    Unsent,
    StoppedUrl,
    Over(Outcome, Verdict),
}

/// A step that has been sent and awaits its outcome.
pub struct Watch {
    step: Step,
    url: PageUrl,
    frame_id: u32,
    pub document_id: String,
    took_code: bool,
    /// Its masked box was for a password, and not for a PIN.
    took_password: bool,
    showed_failure: Failure,
    showed_challenge: bool,
    password_change: Option<bool>,
    started: Millis,
    went_away: bool,
    /// Since when the tab has shown, without a break, what may be its answer.
    steady_since: Option<(Sight, Millis)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    FormBack,
    Destination,
}

impl Watch {
    pub fn start(matched: &MatchedFrame, page: &Page, now: Millis) -> Self {
        Self {
            step: matched.step(),
            url: matched.url().clone(),
            frame_id: matched.frame().id,
            document_id: matched.frame().document_id.clone(),
            took_code: matched.takes(Role::Totp),
            took_password: matched.takes(Role::Password)
                && !signs::wants_other_secret(matched.frame()),
            showed_failure: signs::failure(matched.frame()),
            showed_challenge: page.shows_challenge(),
            password_change: signs::password_change(matched.frame()),
            started: now,
            went_away: false,
            steady_since: None,
        }
    }

    /// `quiet` means that the page did not change since the last look.
    pub fn judge(&mut self, page: &Page, quiet: bool, now: Millis) -> Judgement {
        let shown = self.form_shown(page);
        let Some(frame) = shown.map(|(frame, _)| frame).or(self.successor(page)) else {
            return UNANSWERED;
        };
        if page
            .frame(&self.document_id)
            .is_some_and(|frame| frame.activity.stopped_url)
        {
            return Judgement::StoppedUrl;
        }
        if let Some((_, step)) = shown.filter(|(_, step)| rank(*step) > rank(self.step)) {
            let outcome = if step == Step::Code {
                Outcome::CodeRequired
            } else {
                Outcome::Submitted
            };
            return Judgement::Over(outcome, Verdict::Accepted);
        }
        let is_in_place = frame.document_id == self.document_id;
        // Such a page may well list failed sign-ins, or have a CAPTCHA under its comment box.
        let is_home = shown.is_none() && signs::offers_sign_out(frame, !is_in_place);
        // The old form may still be fading out.
        if (is_in_place || shown.is_none()) && self.meets_password_change(frame, is_home) {
            return self.needs_person();
        }
        let failure = if is_home {
            Failure::None
        } else {
            signs::failure(frame)
        };
        // An error that has been taken down counts as new when it comes back.
        if !is_in_place || failure == Failure::None {
            self.showed_failure = Failure::None;
        }
        let is_new = failure > self.showed_failure;
        let needs_code = frame
            .sign_in_form()
            .is_some_and(|(step, form)| step.needs_code(form));
        if is_new && failure == Failure::Stated {
            return refused(page);
        } else if needs_code && !self.took_code {
            return Judgement::Over(Outcome::CodeRequired, Verdict::Unknown);
        } else if is_new && !is_in_place {
            return refused(page);
        } else if self.took_password && signs::wants_other_secret(frame) {
            return SECOND_FACTOR;
        }
        let is_challenged = page
            .challenges()
            .any(|kind| !is_home || kind == Challenge::Passkey);
        // One that was there all along may have been passed without a click.
        if is_challenged && !is_new && !(self.showed_challenge && is_in_place) {
            return CHALLENGED;
        }
        match shown {
            Some((_, step)) if is_in_place => {
                let seems_refused = is_new || self.went_away || rank(step) < rank(self.step);
                self.judge_same_form(page, frame, seems_refused, now)
            }
            Some(_) => self.judge_new_form(frame),
            None => match self.judge_formless(page, frame, is_home, quiet, now) {
                Judgement::Over(..) if is_challenged => CHALLENGED,
                Judgement::Over(..) if !is_home && self.meets_second_factor(frame) => {
                    self.needs_person()
                }
                judgement => judgement,
            },
        }
    }

    /// The document that was filled, or else the one that has taken its place.
    pub fn successor<'a>(&self, page: &'a Page) -> Option<&'a Frame> {
        let in_place = || page.frames.iter().find(|frame| frame.id == self.frame_id);
        page.frame(&self.document_id)
            .or_else(in_place)
            .or(page.frames.first())
    }

    /// The document that replaced the filled one, and its password fields that arrived with a value.
    /// Some sites send a refused password back, and any snapshot of the page would then show it.
    pub fn echo(&self, page: &Page) -> Option<(String, Vec<Handle>)> {
        if !self.step.takes_password() || page.frame(&self.document_id).is_some() {
            return None;
        }
        let (frame, _) = self.form_shown(page)?;
        let fields = frame
            .forms
            .iter()
            .flat_map(|form| &form.fields)
            .map(|field| &field.description);
        let filled = fields.filter(|field| field.was_password && field.has_value);
        let handles: Vec<_> = filled.map(|field| field.handle).collect();
        (!handles.is_empty()).then(|| (frame.document_id.clone(), handles))
    }

    fn judge_same_form(
        &mut self,
        page: &Page,
        frame: &Frame,
        seems_refused: bool,
        now: Millis,
    ) -> Judgement {
        let activity = frame.activity;
        let is_idle = !page.loading && !activity.busy;
        let is_back = is_idle && (seems_refused || activity.denied);
        if self.steady_for(Sight::FormBack, is_back, now) > Some(BACK_FOR) {
            return refused(page);
        }
        let is_past = |limit| self.is_past(limit, page, now);
        let is_answered = activity.requested && is_idle && is_past(SHOW_WITHIN);
        let is_ignored = !(activity.submitted || activity.changed || activity.requested);
        if page.shows_challenge() && (is_answered || is_past(SIGN_WITHIN)) {
            CHALLENGED
        } else if is_ignored && is_past(SIGN_WITHIN) {
            self.started = now;
            Judgement::Ignored
        } else if !is_past(ANSWER_WITHIN) {
            Judgement::Wait
        } else if self.showed_failure > Failure::None && activity.requested {
            refused(page)
        } else if activity.requested || activity.changed {
            UNANSWERED
        } else {
            Judgement::Unsent
        }
    }

    /// A new page that asks again is a refusal, even without words. An identity provider, though,
    /// asks for the account once more.
    fn judge_new_form(&self, frame: &Frame) -> Judgement {
        let asks_again = frame.url.as_ref().is_some_and(|url| match self.step {
            Step::Username => *url == self.url,
            _ => url.site() == self.url.site(),
        });
        if asks_again {
            Judgement::Over(Outcome::Rejected, Verdict::Refused)
        } else {
            UNANSWERED
        }
    }

    fn judge_formless(
        &mut self,
        page: &Page,
        frame: &Frame,
        is_home: bool,
        quiet: bool,
        now: Millis,
    ) -> Judgement {
        self.went_away = true;
        let is_same_document = frame.document_id == self.document_id;
        let is_answered = !is_same_document || frame.activity.requested;
        // The form for a code may be yet to come.
        let may_ask = !self.meets_push_or_choice(frame)
            && (self.meets_second_factor(frame)
                || !self.took_code && classify::is_second_step(&frame.description));
        let is_finished = (is_home || !(may_ask || signs::is_unfinished(frame)))
            && !(page.loading && is_same_document);
        let calm = self.steady_for(Sight::Destination, is_answered && is_finished, now);
        let needed = if is_same_document { IN_PAGE_CALM } else { 1 };
        let needed = if quiet { needed } else { SETTLE_WITHIN };
        let has_settled = calm >= Some(if page.loading { LOAD_WITHIN } else { needed });
        // An account alone signs nobody in, so its next step is waited for.
        if has_settled && self.step != Step::Username {
            let is_error = !is_home
                && (frame.activity.denied || !is_same_document && frame.activity.status >= 400);
            let verdict = if is_error {
                Verdict::Unknown
            } else {
                Verdict::Accepted
            };
            return Judgement::Over(Outcome::Submitted, verdict);
        }
        let limit = if is_same_document && !is_finished {
            ANSWER_WITHIN
        } else {
            SIGN_WITHIN
        };
        if calm.is_none_or(|calm| calm > SETTLE_WITHIN) && self.is_past(limit, page, now)
            || self.is_past(GIVE_UP_AFTER, page, now)
        {
            UNANSWERED
        } else {
            Judgement::Wait
        }
    }

    /// A form that is still fading in, or that is on a home page, is a demand only beside words
    /// such as "Your password has expired", which would otherwise be read as a refusal.
    fn meets_password_change(&self, frame: &Frame, is_home: bool) -> bool {
        let form = signs::password_change(frame);
        let stands_alone = || !is_home && signs::failure(frame) != Failure::Stated;
        form > self.password_change
            && (classify::says_password_expired(&frame.description)
                || form == Some(true) && stands_alone())
    }

    fn needs_person(&self) -> Judgement {
        if self.step.takes_password() {
            SECOND_FACTOR
        } else {
            CHALLENGED
        }
    }

    /// After a code, talk of a second factor is about the one just given.
    fn meets_second_factor(&self, frame: &Frame) -> bool {
        !self.took_code && classify::asks_for_second_factor(&frame.description)
            || self.meets_push_or_choice(frame)
    }

    fn meets_push_or_choice(&self, frame: &Frame) -> bool {
        self.took_password && !self.took_code && classify::awaits_push_or_choice(&frame.description)
    }

    /// For how long `sight` has held, if it holds now.
    fn steady_for(&mut self, sight: Sight, holds: bool, now: Millis) -> Option<Millis> {
        let earlier = self.steady_since.filter(|(seen, _)| *seen == sight);
        self.steady_since = holds.then(|| earlier.unwrap_or((sight, now)));
        self.steady_since.map(|(_, since)| now - since)
    }

    fn is_past(&self, limit: Millis, page: &Page, now: Millis) -> bool {
        let elapsed = now - self.started;
        !(0..GIVE_UP_AFTER).contains(&elapsed) || (elapsed > limit && !page.loading)
    }

    /// The sign-in form in the document that was filled or, failing that, in one that may have
    /// taken its place: the top frame, or a frame of the same party.
    fn form_shown<'a>(&self, page: &'a Page) -> Option<(&'a Frame, Step)> {
        let with_step = |frame: &'a Frame| Some((frame, frame.sign_in_form()?.0));
        let may_follow = |frame: &&Frame| {
            frame.id == 0
                || frame
                    .url
                    .as_ref()
                    .is_some_and(|url| url.shares_owner_with(&self.url))
        };
        let same = page.frame(&self.document_id).and_then(with_step);
        same.or_else(|| page.frames.iter().filter(may_follow).find_map(with_step))
    }
}

fn refused(page: &Page) -> Judgement {
    if !page.shows_challenge() {
        Judgement::Over(Outcome::Rejected, Verdict::Refused)
    } else if page
        .frames
        .iter()
        .any(|frame| classify::blames_captcha(&frame.description))
    {
        CHALLENGED
    } else {
        Judgement::Over(Outcome::Challenge, Verdict::Refused)
    }
}
