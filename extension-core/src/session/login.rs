//! The login tools in the extension: look at a tab, and fill one step of a sign-in.

use std::cell::Cell;
use std::rc::Rc;

use super::io::Question;
use super::routine::Worker;
use super::step;
use crate::Millis;
use crate::error::Result;
use crate::field::{Form, FormKind};
use crate::outcome::Report;
use crate::page::Page;
use crate::plan::MatchedFrame;
use crate::redact::{self, Detected, Listing, Values};
use crate::tools::{LoginValues, TabChoice};
use crate::uri::{Uri, UriText};

/// How long a look at a tab may serve a fill that is bound to one of its documents.
const REUSE_WITHIN: Millis = 250;

/// The latest look at a tab, and when it was taken. A fill that follows at once needs no other.
pub type Latest = Rc<Cell<Option<(Page, Millis)>>>;

/// A login in the token store.
pub struct StoredLogin {
    values: LoginValues,
    uris: Vec<Uri>,
    document_id: Option<String>,
}

impl StoredLogin {
    pub fn new(
        values: LoginValues,
        uris: Vec<UriText>,
        document_id: Option<String>,
    ) -> Result<Self> {
        let uris = uris.into_iter().map(Uri::try_from).collect::<Result<_>>()?;
        Ok(Self {
            values,
            uris,
            document_id,
        })
    }
}

pub async fn detect(worker: Worker, tab: TabChoice) -> Result<Detected> {
    let page = worker.page(&tab).await?;
    let is_sign_in = |form: &Form| matches!(form.kind, FormKind::Login | FormKind::Code);
    let forms = redact::listing(&page, page.url()?, is_sign_in, &Values::new()).forms;
    Ok(Detected {
        detection: page.detection()?,
        forms,
    })
}

pub async fn list(worker: Worker, tab: TabChoice) -> Result<Listing> {
    let is_account = |form: &Form| !matches!(form.kind, FormKind::Checkout | FormKind::Address);
    worker.listing(&worker.page(&tab).await?, is_account).await
}

/// The look that a fill starts with. It lists no fields.
pub async fn prepare(worker: Worker, tab: TabChoice, latest: Latest) -> Result<Detected> {
    let tab_id = worker.tab(&tab, true).await?;
    let mut page = worker.survey(tab_id, Question::Glance { tab_id }).await?;
    if page.needs_full_look() {
        page = worker.survey(tab_id, Question::Survey { tab_id }).await?;
    }
    let detection = page.detection()?;
    latest.set(Some((page, worker.now())));
    Ok(Detected {
        detection,
        forms: Vec::new(),
    })
}

pub async fn fill(
    worker: Worker,
    tab: TabChoice,
    latest: Latest,
    login: StoredLogin,
    submit: bool,
) -> Result<Report> {
    let latest = latest.take().filter(|(page, taken)| {
        (0..REUSE_WITHIN).contains(&(worker.now() - taken))
            && tab.tab_id == Some(page.tab_id)
            && login
                .document_id
                .as_ref()
                .is_some_and(|id| page.frame(id).is_some())
    });
    let page = match latest {
        Some((page, _)) => page,
        None => worker.page(&tab).await?,
    };
    let matched = MatchedFrame::find(&page, &login.uris, login.document_id.as_deref())?;
    let planned = matched.plan(&login.values, submit);
    // The values leave with the plan, and are not kept while the outcome is awaited.
    drop(login);
    match planned {
        Ok(plan) => step::run(&worker, &page, &matched, plan).await,
        Err(failure) => Ok(Report::failed(Some(failure))),
    }
}
