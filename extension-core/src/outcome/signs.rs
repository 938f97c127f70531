//! What one frame shows about the attempt that was just made.

use schemars::JsonSchema;
use serde::Serialize;

use crate::classify::{self, is_one_of, mentions};
use crate::field::{Form, FormKind, PageDescription, Role, TextDescription, TextKind};
use crate::page::{Frame, visible};

/// A page with no more texts than this is a notice. A fuller one may just mention a failure, as a
/// dashboard does when it lists failed sign-ins.
const NOTICE_TEXTS: usize = 8;
const UNAUTHORIZED: u16 = 401;

const SIGN_OUT: &str = "log out|logout|log off|sign out|signout|abmelden|déconnexion|\
    se déconnecter|cerrar sesión|sair|esci|uitloggen|wyloguj|выйти|ログアウト|退出登录|登出|로그아웃";
const WORKING: &str = "please wait|loading|one moment|redirect|bitte warten|patienter|\
    espere|aguarde|attendere|подождите|お待ち|请稍|잠시만";

/// Selectors for what the content script is to look for while an outcome is awaited.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cues {
    spinner: &'static str,
    redirect: &'static str,
    pub sign_out: &'static str,
}

pub const CUES: Cues = Cues {
    spinner: "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:indeterminate,\
        [class*=spinner i],[id*=spinner i],[class~=loading i],[class~=loader i]",
    redirect: "meta[http-equiv=refresh i][content*=url i]",
    sign_out: "a[href*=logout i],a[href*=signout i],a[href*=sign_out],[action*=logout i]",
};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Failure {
    None,
    /// An alert or a marked field beside the form. Good news is shown that way too.
    Possible,
    Stated,
}

pub fn failure(frame: &Frame) -> Failure {
    let page = &frame.description;
    let has_form = frame.sign_in_form().is_some();
    // What a dialog says is about the form that it covers: the filled one, or a new page's.
    let is_unfilled_login = |form: &Form| {
        form.kind == FormKind::Login && !form.fields.iter().any(|it| it.description.from_vault)
    };
    let is_by_form =
        has_form || frame.activity.remains || frame.forms.iter().any(is_unfilled_login);
    let counts = |text: &&TextDescription| {
        !is_progress(text) && (is_by_form || text.kind == TextKind::Alert || is_notice(page))
    };
    let texts = page.texts.iter().filter(counts).cloned().collect();
    let mut shown = PageDescription {
        texts,
        ..Default::default()
    };
    if classify::shows_failure(&shown) || !has_form && frame.activity.status == UNAUTHORIZED {
        return Failure::Stated;
    }
    if !has_form {
        return Failure::None;
    }
    (shown.fields, shown.blocks) = (page.fields.clone(), page.blocks.clone());
    if classify::shows_failure(&shown) {
        Failure::Possible
    } else {
        Failure::None
    }
}

/// Whether it is still working: it shows a spinner, nothing, or little but "Signing in…". So is
/// one that has only covered its form.
pub fn is_unfinished(frame: &Frame) -> bool {
    let page @ PageDescription {
        texts,
        buttons,
        fields,
        widgets,
        ..
    } = &frame.description;
    let is_blank = texts.len() + buttons.len() + fields.len() + widgets.len() == 0;
    let says_so =
        |text: &TextDescription| is_progress(text) || mentions(&text.text.to_lowercase(), WORKING);
    frame.activity.busy
        || frame.activity.remains
        || is_blank
        || is_notice(page) && texts.iter().any(says_so)
}

/// Whether its masked box is for a PIN or a security answer.
pub fn wants_other_secret(frame: &Frame) -> bool {
    let masked = frame
        .sign_in_form()
        .and_then(|(_, form)| visible(form, Role::Password).next());
    masked.is_some_and(|field| classify::wants_other_secret(&field.description))
}

/// If it has a form for changing the password, whether that shows.
pub fn password_change(frame: &Frame) -> Option<bool> {
    let forms = frame
        .forms
        .iter()
        .filter(|form| form.kind == FormKind::ChangePassword);
    let fields = forms
        .flat_map(|form| &form.fields)
        .filter(|it| it.role == Role::NewPassword);
    fields.map(|field| field.description.visible).max()
}

/// A single-page application may hold a hidden link from the start, so there it must show.
pub fn offers_sign_out(frame: &Frame, is_new: bool) -> bool {
    let mut shown = frame
        .description
        .buttons
        .iter()
        .filter(|button| button.visible);
    is_new && frame.activity.has_sign_out
        || shown.any(|button| is_one_of(&button.text.to_lowercase(), SIGN_OUT))
}

fn is_notice(page: &PageDescription) -> bool {
    page.texts.len() <= NOTICE_TEXTS
}

fn is_progress(text: &TextDescription) -> bool {
    text.text.ends_with('…') || text.text.ends_with("...")
}
