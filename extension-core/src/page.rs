//! A tab at one moment: its frames, their forms, and the sign-in step that each shows.

use std::cell::OnceCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::classify::{self, Challenge};
use crate::error::{Code, Error, Result};
use crate::field::{Field, Form, FormKind, Handle, PageDescription, Role};
use crate::uri::PageUrl;

/// How a code box beside a password says that only some accounts use it.
const OPTIONAL: &str = "option|opcional|opzional|facultati|if enabled|if you|falls |任意|可选|选填";

/// What the worker found in a tab.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    /// Empty if the tab has closed.
    pub frames: Vec<FrameSurvey>,
    pub loading: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FrameSurvey {
    pub frame_id: u32,
    /// Negative for the top frame.
    pub parent_frame_id: i32,
    pub document_id: String,
    pub url: String,
    /// What the browser, not the page, gives as the origin of the content script that answered.
    pub origin: Option<String>,
    /// A [`Look`] as JSON, which enters WASM several times faster than a tree of objects.
    pub look: Option<String>,
}

/// What the content script says of its document.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Look {
    pub description: PageDescription,
    /// Only the fields around password fields are described.
    pub partial: bool,
    /// For each password field, the character encoding that its form is sent in.
    pub encodings: Vec<(Handle, String)>,
    /// Given only while an outcome is awaited.
    pub activity: Option<Activity>,
}

/// What a document has done since its form was sent, and the state that it is in.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Activity {
    /// A form's submit event fired.
    pub submitted: bool,
    pub changed: bool,
    /// A navigation began, or a script's request was answered.
    pub requested: bool,
    /// The form was stopped because it would have put a secret in a URL.
    pub stopped_url: bool,
    /// The last request of a script was answered 401 or 403.
    pub denied: bool,
    /// It shows a spinner, or is set to move on to another address.
    pub busy: bool,
    /// It has a link or a form for signing out, if only in a closed menu.
    pub has_sign_out: bool,
    /// The field that was filled is still on show, though something may cover it.
    pub remains: bool,
    /// The HTTP status that the document came with, or 0.
    pub status: u16,
}

pub struct Page {
    pub tab_id: u32,
    pub loading: bool,
    /// The top frame first.
    pub frames: Vec<Frame>,
}

pub struct Frame {
    pub id: u32,
    parent_id: Option<u32>,
    pub document_id: String,
    /// Absent unless the URL is http(s) and agrees with the origin, which in a sandbox it does not.
    pub url: Option<PageUrl>,
    /// The outermost page around this frame that belongs to another party.
    pub embedder: Option<PageUrl>,
    pub description: PageDescription,
    pub forms: Vec<Form>,
    pub activity: Activity,
    partial: bool,
    encodings: Vec<(Handle, String)>,
    challenge: OnceCell<Option<Challenge>>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Username and password together.
    Credentials,
    Password,
    Code,
    Username,
}

/// The sign-in steps that a tab shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Detection {
    pub tab_id: u32,
    pub url: PageUrl,
    /// At most one for each frame, the likeliest first.
    pub prompts: Vec<Prompt>,
    /// A frame whose origin cannot be read shows a sign-in form.
    pub unreadable_form: bool,
    pub challenge: bool,
}

/// A form that is asking for one step of a sign-in.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub step: Step,
    pub frame_id: u32,
    pub document_id: String,
    pub url: PageUrl,
    pub embedder: Option<PageUrl>,
    pub wants_email: bool,
    /// The values that the form has a place for.
    pub takes: Vec<Role>,
    /// It must not be sent without a one-time code.
    pub needs_code: bool,
    /// The page says that it sent the code, so a seed does not make it.
    pub wants_sent_code: bool,
    /// It has an empty box for the answer to a CAPTCHA.
    pub needs_person: bool,
    /// The WHATWG name of the character encoding that the browser sends the form in.
    pub encoding: String,
    pub password_max_length: Option<u32>,
}

impl Page {
    pub fn read(tab_id: u32, mut survey: Survey) -> Self {
        survey.frames.sort_by_key(|frame| frame.frame_id);
        let embedders: Vec<_> = survey
            .frames
            .iter()
            .map(|frame| foreign_embedder(frame, &survey.frames))
            .collect();
        let frames = survey
            .frames
            .into_iter()
            .zip(embedders)
            .map(|(frame, embedder)| {
                let url =
                    PageUrl::parse(&frame.url).filter(|url| Some(url.origin()) == frame.origin);
                let look = frame.look.and_then(|json| serde_json::from_str(&json).ok());
                let Look {
                    description,
                    partial,
                    encodings,
                    activity,
                } = look.unwrap_or_default();
                let forms = classify::classify(&description);
                Frame {
                    id: frame.frame_id,
                    parent_id: frame.parent_frame_id.try_into().ok(),
                    document_id: frame.document_id,
                    url,
                    embedder,
                    description,
                    forms,
                    activity: activity.unwrap_or_default(),
                    partial,
                    encodings,
                    challenge: OnceCell::new(),
                }
            });
        Self {
            tab_id,
            loading: survey.loading,
            frames: frames.collect(),
        }
    }

    /// The top frame's address. Without one, nothing in the tab is read or filled.
    pub fn url(&self) -> Result<&PageUrl> {
        let top = self
            .frames
            .first()
            .filter(|frame| frame.id == 0)
            .ok_or_else(unreadable)?;
        if top.description.too_large {
            return Err(Code::TooLarge.because(
                "The page has too many elements to examine. Open the site's own sign-in page.",
            ));
        }
        top.url.as_ref().ok_or_else(unreadable)
    }

    pub fn frame(&self, document_id: &str) -> Option<&Frame> {
        self.frames
            .iter()
            .find(|frame| frame.document_id == document_id)
    }

    /// The frame, then each frame around it. It ends early if one of them was not surveyed.
    pub fn outwards_from<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = &'a Frame> {
        let parent = |child: &&Frame| self.frames.iter().find(|it| Some(it.id) == child.parent_id);
        std::iter::successors(Some(frame), parent).take(self.frames.len())
    }

    pub fn shows_challenge(&self) -> bool {
        self.challenges().next().is_some()
    }

    pub fn challenges(&self) -> impl Iterator<Item = Challenge> {
        let frames = self.frames.iter();
        frames.filter_map(|frame| {
            *frame
                .challenge
                .get_or_init(|| classify::challenge(&frame.description))
        })
    }

    /// Whether a glance left out anything that a sign-in could need. Only a whole form rules that out.
    pub fn needs_full_look(&self) -> bool {
        let is_whole = |frame: &Frame| matches!(frame.sign_in_form(), Some((Step::Credentials, _)));
        self.frames
            .iter()
            .any(|frame| frame.partial && !is_whole(frame))
    }

    pub fn detection(&self) -> Result<Detection> {
        let mut prompts: Vec<_> = self.frames.iter().filter_map(Frame::prompt).collect();
        // A lone username box is the weakest evidence of a sign-in; otherwise outer frames lead.
        prompts.sort_by_key(|prompt| prompt.step == Step::Username);
        Ok(Detection {
            tab_id: self.tab_id,
            url: self.url()?.clone(),
            prompts,
            unreadable_form: self
                .frames
                .iter()
                .any(|frame| frame.url.is_none() && frame.sign_in_form().is_some()),
            challenge: self.shows_challenge()
                || self
                    .frames
                    .first()
                    .is_some_and(|top| classify::asks_for_second_factor(&top.description)),
        })
    }
}

impl Frame {
    /// The one form that a sign-in would fill here.
    pub fn sign_in_form(&self) -> Option<(Step, &Form)> {
        let steps = self
            .forms
            .iter()
            .filter_map(|form| Some((Step::of(form)?, form)));
        steps.min_by_key(|(step, _)| *step)
    }

    fn has_unanswered_captcha(&self, form: &Form) -> bool {
        let owner = form.fields.first().and_then(|field| field.description.form);
        let has_role = |handle| {
            form.fields
                .iter()
                .any(|field| field.description.handle == handle)
        };
        let fields = self.description.fields.iter();
        let rest = fields
            .filter(|field| field.form == owner && !field.has_value && !has_role(field.handle));
        let rest = PageDescription {
            fields: rest.cloned().collect(),
            ..Default::default()
        };
        !rest.fields.is_empty() && classify::challenge(&rest).is_some()
    }

    fn prompt(&self) -> Option<Prompt> {
        let (step, form) = self.sign_in_form()?;
        let username = visible(form, Role::Username).next();
        let code = visible(form, Role::Totp).next();
        let password = visible(form, Role::Password)
            .next()
            .map(|field| &field.description);
        let encoding = password.and_then(|password| {
            self.encodings
                .iter()
                .find(|(handle, _)| *handle == password.handle)
        });
        let roles = [Role::Username, Role::Password, Role::Totp].into_iter();
        Some(Prompt {
            step,
            frame_id: self.id,
            document_id: self.document_id.clone(),
            url: self.url.clone()?,
            embedder: self.embedder.clone(),
            wants_email: username.is_some_and(|field| classify::wants_email(&field.description)),
            takes: roles.filter(|role| step.takes(form, *role)).collect(),
            needs_person: self.has_unanswered_captcha(form),
            needs_code: step.needs_code(form),
            wants_sent_code: code.is_some_and(|code| {
                classify::wants_sent_code(&self.description, &code.description)
            }),
            encoding: encoding.map_or("utf-8", |(_, name)| name).to_owned(),
            password_max_length: password.and_then(|password| password.max_length),
        })
    }
}

impl Step {
    fn of(form: &Form) -> Option<Self> {
        let shows = |role| visible(form, role).next().is_some();
        match (form.kind, shows(Role::Username), shows(Role::Password)) {
            (FormKind::Login, true, true) => Some(Self::Credentials),
            (FormKind::Login, false, true) => Some(Self::Password),
            (FormKind::Login | FormKind::Code, ..) if shows(Role::Totp) => Some(Self::Code),
            (FormKind::Login, true, false) => Some(Self::Username),
            _ => None,
        }
    }

    /// Whether the form has a place for a value. What belongs to another step is written only
    /// where it is missing.
    pub fn takes(self, form: &Form, role: Role) -> bool {
        let is_own = (role == Role::Totp) == (self == Self::Code);
        visible(form, role).any(|field| is_own || !field.description.has_value)
    }

    pub fn needs_code(self, form: &Form) -> bool {
        let is_optional = || visible(form, Role::Totp).all(says_optional);
        self == Self::Code || self.takes(form, Role::Totp) && !is_optional()
    }

    pub fn takes_password(self) -> bool {
        matches!(self, Self::Credentials | Self::Password)
    }
}

/// The fields of one role that a person could see.
pub fn visible(form: &Form, role: Role) -> impl Iterator<Item = &Field> {
    form.fields
        .iter()
        .filter(move |field| field.role == role && field.description.visible)
}

pub fn unreadable() -> Error {
    Code::UrlUnreadable.because(
        "The page's address cannot be read: it is a browser page, a sandboxed frame, or a page \
         that has not loaded. Open the site's own http(s) page, or reload it, and call again.",
    )
}

pub fn no_form(url: &PageUrl) -> Error {
    Code::NoForm.because(format!(
        "{} shows no sign-in form. Open its sign-in page or dialog, then call again.",
        url.site()
    ))
}

fn says_optional(field: &Field) -> bool {
    let words = format!(
        "{} {}",
        field.description.label, field.description.placeholder
    );
    classify::mentions(&words.to_lowercase(), OPTIONAL)
}

fn foreign_embedder(frame: &FrameSurvey, frames: &[FrameSurvey]) -> Option<PageUrl> {
    let parent = |child: &FrameSurvey| {
        frames
            .iter()
            .find(|other| i64::from(other.frame_id) == i64::from(child.parent_frame_id))
    };
    let (nearest, url) = (parent(frame)?, PageUrl::parse(&frame.url)?);
    let ancestors = std::iter::successors(Some(nearest), |child| parent(child)).take(frames.len());
    let addresses = ancestors.filter_map(|ancestor| PageUrl::parse(&ancestor.url));
    addresses
        .filter(|ancestor| !ancestor.shares_owner_with(&url))
        .last()
}
