//! Which value goes into which field. A plan can be made only for a [`MatchedFrame`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Result};
use crate::field::{Field, Form, Handle, Role};
use crate::page::{self, Frame, Page, Step, visible};
use crate::secret::Secret;
use crate::tools::LoginValues;
use crate::uri::{self, PageUrl, Uri};

/// Proof that a frame's origin, as the browser reports it, is one where a login may go.
pub struct MatchedFrame<'a> {
    frame: &'a Frame,
    url: &'a PageUrl,
    step: Step,
    form: &'a Form,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub writes: Vec<Write>,
    /// Absent if the form is to stay unsent.
    pub way: Option<Way>,
}

/// A way to send a form.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Button(Handle),
    /// `requestSubmit`.
    Form,
    Enter,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Write {
    pub handle: Handle,
    pub role: Role,
    pub value: Secret,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub role: Role,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The field is empty and there is nothing for it.
    NoValue,
    TooLong,
    /// No option in the list clearly means the value.
    NoOption,
    /// The number of boxes is not the length of the code.
    WrongLength,
    ReadOnly,
    NotAPasswordField,
    /// It was removed or hidden before the write.
    Gone,
    /// The page changed or erased the value.
    NotKept,
    /// Sending the form would have put the value in a URL.
    WouldEnterUrl,
}

impl<'a> MatchedFrame<'a> {
    /// The first frame that shows a sign-in form and matches `uris`. With a `document_id`, only
    /// that document is considered.
    pub fn find(page: &'a Page, uris: &[Uri], document_id: Option<&str>) -> Result<Self> {
        let top = page.url()?;
        if document_id.is_some_and(|id| page.frame(id).is_none()) {
            return Err(changed());
        }
        let frames = page.frames.iter();
        let frames = frames.filter(|frame| document_id.is_none_or(|id| id == frame.document_id));
        let mut refusal = None;
        for found in frames.filter_map(|frame| Self::check(frame, uris)) {
            match found {
                Ok(matched) => return Ok(matched),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        Err(refusal.unwrap_or_else(|| page::no_form(top)))
    }

    fn check(frame: &'a Frame, uris: &[Uri]) -> Option<Result<Self>> {
        let (step, form) = frame.sign_in_form()?;
        let Some(url) = &frame.url else {
            return Some(Err(page::unreadable()));
        };
        Some(uri::require_match(uris, url).map(|()| Self {
            frame,
            url,
            step,
            form,
        }))
    }

    pub fn frame(&self) -> &'a Frame {
        self.frame
    }

    pub fn url(&self) -> &'a PageUrl {
        self.url
    }

    pub fn step(&self) -> Step {
        self.step
    }

    pub fn takes(&self, role: Role) -> bool {
        self.step.takes(self.form, role)
    }

    /// The writes for this step, or the field that cannot take its value. Half a form is never sent.
    pub fn plan(&self, values: &LoginValues, submit: bool) -> Result<Plan, Failure> {
        let mut writes = Vec::new();
        if let Some(field) = visible(self.form, Role::Username).find(|_| self.takes(Role::Username))
        {
            match &values.username {
                Some(username) => writes.push(write(field, &username.as_str().into())?),
                None if field.description.has_value => {}
                None => return Err(no_value(Role::Username)),
            }
        }
        if let Some(field) = visible(self.form, Role::Password).next() {
            writes.push(write(
                field,
                values.password.as_ref().ok_or(no_value(Role::Password))?,
            )?);
        }
        match values.code.as_ref().filter(|_| self.takes(Role::Totp)) {
            Some(code) => {
                let boxes: Vec<_> = visible(self.form, Role::Totp).collect();
                writes.extend(code_writes(&boxes, code)?);
            }
            None if self.step.needs_code(self.form) => return Err(no_value(Role::Totp)),
            None => {}
        }
        Ok(Plan {
            writes,
            way: self.ways().next().filter(|_| submit),
        })
    }

    /// The ways to send the form, in the order that they are tried.
    pub fn ways(&self) -> impl Iterator<Item = Way> + use<> {
        self.form
            .submit
            .map(Way::Button)
            .into_iter()
            .chain([Way::Form, Way::Enter])
    }
}

pub fn changed() -> crate::error::Error {
    Code::PageChanged.because(
        "The page changed between the check and the fill, so nothing was filled. Call again.",
    )
}

/// One box takes the whole code. Several take as much as each has room for, or one character each.
fn code_writes(boxes: &[&Field], code: &Secret) -> Result<Vec<Write>, Failure> {
    if let [field] = boxes {
        return Ok(vec![write(field, code)?]);
    }
    let mut characters = code.expose().chars();
    let length = characters.clone().count();
    let room = |field: &Field| match field.description.max_length {
        Some(room) if boxes.len() != length => room as usize,
        _ => 1,
    };
    if boxes
        .iter()
        .map(|field| room(field))
        .fold(0, usize::saturating_add)
        != length
    {
        return Err(Failure {
            role: Role::Totp,
            reason: Reason::WrongLength,
        });
    }
    let part = |field: &&Field| {
        write(
            field,
            &characters
                .by_ref()
                .take(room(field))
                .collect::<String>()
                .into(),
        )
    };
    boxes.iter().map(part).collect()
}

fn write(field: &Field, value: &Secret) -> Result<Write, Failure> {
    // HTML counts `maxlength` in UTF-16 code units.
    let length = value.expose().encode_utf16().count();
    if field
        .description
        .max_length
        .is_some_and(|limit| length > limit as usize)
    {
        return Err(Failure {
            role: field.role,
            reason: Reason::TooLong,
        });
    }
    Ok(Write {
        handle: field.description.handle,
        role: field.role,
        value: value.clone(),
    })
}

fn no_value(role: Role) -> Failure {
    Failure {
        role,
        reason: Reason::NoValue,
    }
}
