//! A payment in the extension: check the frames, write the card, press once, watch, clear.

use super::io::{Answer, Question, Sent, Treatment};
use super::routine::Worker;
use crate::Millis;
use crate::checkout::{
    CardFillCall, CheckoutCall, CheckoutText, DetectedCheckout, MatchedCheckout, PaymentOutcome,
    PaymentReport, StoreCardData, Watch,
};
use crate::entry::Entry;
use crate::error::Result;
use crate::field::{Field, Form, Role};
use crate::page::Page;
use crate::plan::{self, Failure, Reason, Way};
use crate::redact::{self, Values};

const LOOK_EVERY_MS: u32 = 100;
/// How long a form that was held back must stay idle to count as not sent.
const IDLE_FOR: Millis = 2_000;

pub async fn detect(worker: Worker, call: CheckoutCall) -> Result<DetectedCheckout> {
    let page = worker.page(&call.tab).await?;
    let url = page.url()?.clone();
    let document_id = page.frames[0].document_id.clone();
    let matched = MatchedCheckout::find(&page, &call.processors);
    let text = checkout_text(&worker, &page, matched.as_ref().ok()).await;
    let has_card = |form: &Form| form.fields.iter().any(|field| field.role.is_card());
    Ok(DetectedCheckout {
        tab_id: page.tab_id,
        has_pay_button: matched
            .as_ref()
            .is_ok_and(|matched| matched.pay_button(&text).is_some()),
        receiver: matched.map(|matched| matched.receiver),
        total: text.total(),
        forms: redact::listing(&page, &url, has_card, &Values::new()).forms,
        url,
        document_id,
    })
}

/// An error means that nothing was written.
pub async fn fill(
    worker: Worker,
    call: CardFillCall,
    stored: StoreCardData,
    submit: bool,
) -> Result<PaymentReport> {
    let page = worker.page(&call.tab).await?;
    let matched = MatchedCheckout::find(&page, &call.processors)?;
    if matched.top().document_id != stored.document_id
        || matched.receiver.url.origin() != stored.receiver
    {
        return Err(plan::changed());
    }
    let mut report = PaymentReport::bare(PaymentOutcome::Failed);
    let mut documents = Vec::new();
    for (frame, fields) in &matched.parts {
        let lists = worker.lists(&frame.document_id, fields, None).await;
        let mut entries: Vec<Entry> = Vec::new();
        for fields in by_role(fields) {
            match stored.card.entries(&fields, lists.of(fields[0])) {
                Ok(more) => entries.extend(more),
                Err(failure) => report.failed_fields.push(failure),
            }
        }
        documents.push((frame.document_id.clone(), entries));
    }
    drop(stored);
    if !report.failed_fields.is_empty() {
        return Ok(report);
    }

    let mut roles: Vec<_> = documents
        .iter()
        .flat_map(|(_, all)| all)
        .map(|entry| entry.role)
        .collect();
    roles.dedup();
    report.failed_fields = worker.enter(documents, Treatment::Hold).await;
    if report.failed_fields.is_empty() {
        report.filled_fields = roles;
        report.outcome = PaymentOutcome::Filled;
        if !submit {
            return Ok(report);
        }
        send(&worker, &page, &matched, &mut report).await;
    }
    for (frame, _) in &matched.parts {
        worker
            .ask(Question::Clear {
                document_id: frame.document_id.clone(),
            })
            .await;
    }
    Ok(report)
}

/// The fields of each role, in the order that the roles first appear.
pub fn by_role<'a>(fields: &[&'a Field]) -> Vec<Vec<&'a Field>> {
    let mut groups: Vec<Vec<&Field>> = Vec::new();
    for field in fields {
        match groups.iter_mut().find(|group| group[0].role == field.role) {
            Some(group) => group.push(field),
            None => groups.push(vec![field]),
        }
    }
    groups
}

async fn send(
    worker: &Worker,
    page: &Page,
    matched: &MatchedCheckout<'_>,
    report: &mut PaymentReport,
) {
    report.outcome = PaymentOutcome::Failed;
    let before = checkout_text(worker, page, Some(matched)).await;
    let (Ok(merchant), Some((document_id, button))) = (page.url(), matched.pay_button(&before))
    else {
        return;
    };
    let mut watch = Watch::start(page, merchant, &before, worker.now());
    // There is no second try: a page that shows no sign of the press may still have charged the card.
    let sent = worker
        .submit(document_id, Way::Button(button), button)
        .await;
    let (was_accepted, pressed) = (sent == Sent::Yes, worker.now());
    let mut watched = matched.top().document_id.clone();
    report.outcome = loop {
        let Ok((page, _)) = worker.watch(page.tab_id, &watched, LOOK_EVERY_MS).await else {
            break PaymentOutcome::Unknown;
        };
        // A page's own script may charge the card even though the browser held its form back.
        let is_idle = page
            .frame(document_id)
            .is_some_and(|frame| !frame.activity.requested && !frame.activity.busy);
        let stopped_url = page.frames.iter().any(|frame| frame.activity.stopped_url);
        if stopped_url || !was_accepted && is_idle && worker.now() - pressed > IDLE_FOR {
            let failure = Failure {
                role: Role::CardNumber,
                reason: Reason::WouldEnterUrl,
            };
            report.failed_fields.extend(stopped_url.then_some(failure));
            break PaymentOutcome::Failed;
        }
        watched = page
            .frames
            .first()
            .map_or(watched, |top| top.document_id.clone());
        if let Some(outcome) = watch.judge(
            &page,
            &checkout_text(worker, &page, None).await,
            worker.now(),
        ) {
            break outcome;
        }
    };
    report.ended_on = Some(watched);
}

async fn checkout_text(
    worker: &Worker,
    page: &Page,
    matched: Option<&MatchedCheckout<'_>>,
) -> CheckoutText {
    let receiver = matched.map(|matched| matched.receiver.url.origin());
    let Some(top) = page.frames.first() else {
        return CheckoutText::default();
    };
    match worker
        .ask(Question::CheckoutText {
            document_id: top.document_id.clone(),
            receiver,
        })
        .await
    {
        Answer::CheckoutText { text } => text,
        _ => CheckoutText::default(),
    }
}
