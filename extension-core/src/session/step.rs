//! One step of a sign-in: write, send, watch what follows, clear.

use super::io::{Answer, Question, Sent, Written};
use super::routine::Worker;
use crate::error::Result;
use crate::field::Role;
use crate::outcome::{Judgement, Outcome, Report, Watch};
use crate::page::Page;
use crate::plan::{self, Failure, MatchedFrame, Plan, Reason};

/// How long a page must stay unchanged to count as quiet.
const QUIET_MS: u32 = 100;

/// The report is given only once the page has been cleared, unless the form is to stay unsent.
pub async fn run(
    worker: &Worker,
    page: &Page,
    matched: &MatchedFrame<'_>,
    plan: Plan,
) -> Result<Report> {
    let document_id = &matched.frame().document_id;
    let mut watch = Watch::start(matched, page, worker.now());
    let mut filled_fields: Vec<_> = plan.writes.iter().map(|write| write.role).collect();
    filled_fields.dedup();
    let (field, is_to_be_sent) = (plan.writes.last().map(|it| it.handle), plan.way.is_some());

    let mut sent = match worker
        .ask(Question::Write {
            document_id: document_id.clone(),
            plan,
        })
        .await
    {
        Answer::Write {
            written:
                Some(Written {
                    failure: Some(failure),
                    ..
                }),
        } => {
            return Ok(Report::failed(Some(failure)));
        }
        Answer::Write {
            written: Some(Written { sent: Sent::No, .. }),
        } if !is_to_be_sent => {
            return Ok(Report {
                outcome: Outcome::Filled,
                filled_fields,
                ..Report::failed(None)
            });
        }
        Answer::Write { written } => written.map_or(Sent::Yes, |written| written.sent),
        _ => return Err(plan::changed()),
    };

    let mut ways = matched.ways().skip(1).filter(|_| is_to_be_sent);
    let mut was_stopped = false;
    let mut clear = Question::Clear {
        document_id: document_id.clone(),
    };
    let report = loop {
        // No script took a stopped form over, but one may yet listen for the Enter key.
        was_stopped |= sent == Sent::Stopped;
        if matches!(sent, Sent::Yes | Sent::Gone) {
            match follow(worker, page.tab_id, &mut watch).await? {
                (Judgement::Over(outcome, verdict), page) => {
                    if let Some((document_id, handles)) = watch.echo(&page) {
                        clear = Question::ClearEcho {
                            document_id,
                            handles,
                        };
                    }
                    let after = page.detection().ok();
                    break Report {
                        outcome,
                        verdict,
                        filled_fields,
                        after,
                        ..Report::failed(None)
                    };
                }
                (Judgement::StoppedUrl, _) => break would_enter_url(&filled_fields),
                (Judgement::Unsent, _) => sent = Sent::No,
                _ => {}
            }
        }
        match ways.next().zip(field) {
            Some((way, field)) if !matches!(sent, Sent::No | Sent::Off) => {
                sent = worker.submit(document_id, way, field).await;
            }
            _ if was_stopped => break would_enter_url(&filled_fields),
            // Many pages keep the button off until the CAPTCHA is ticked.
            _ if sent == Sent::Off && page.shows_challenge() => {
                break Report {
                    outcome: Outcome::Challenge,
                    ..Report::failed(None)
                };
            }
            _ => break Report::failed(None),
        }
    };
    let is_stuck = !matches!(worker.ask(clear).await, Answer::Clear { confirmed: true });
    Ok(Report { is_stuck, ..report })
}

/// Looks at the tab until there is something to be done, and gives that with the last look.
async fn follow(worker: &Worker, tab_id: u32, watch: &mut Watch) -> Result<(Judgement, Page)> {
    let mut watched = watch.document_id.clone();
    loop {
        let (page, quiet) = worker.watch(tab_id, &watched, QUIET_MS).await?;
        let judgement = watch.judge(&page, quiet, worker.now());
        if judgement != Judgement::Wait {
            return Ok((judgement, page));
        }
        watched = watch
            .successor(&page)
            .map_or(&watch.document_id, |it| &it.document_id)
            .clone();
    }
}

fn would_enter_url(filled: &[Role]) -> Report {
    let role = if filled.contains(&Role::Password) {
        Role::Password
    } else {
        Role::Totp
    };
    Report::failed(Some(Failure {
        role,
        reason: Reason::WouldEnterUrl,
    }))
}
