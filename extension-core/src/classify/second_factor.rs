//! Reads what a page asks for once it has had the password.

use super::concept::Concept::*;
use super::page::Page;
use super::phrases::mentions;
use super::words::Concepts;
use crate::field::{FieldDescription, PageDescription, TextDescription, TextKind};

const APPROVAL: &str = "approve sign|approve the sign|approve this sign|approve the request|\
    approve the login|approve this login|approve your login|waiting for approval|check your phone|\
    check your device|tap yes|sent a notification|sent a push|push notification sent|\
    check for a duo push|open your authenticator|verify it's you|verify that it's you|\
    confirm it's you|confirm that it's you|verify your identity|confirm your identity|\
    anmeldeanforderung|anmeldung bestätigen|anmeldung freigeben|identität bestätigen|\
    approuver la demande|vérifiez votre identité|confirmez votre identité|aprobar la solicitud|\
    verifica tu identidad|comprobar su identidad|aprovar solicitação|verifique sua identidade|\
    approva la richiesta|verifica la tua identità|подтвердите вход|サインイン要求を承認|\
    批准登录|로그인 요청 승인";
const CODE_MAKER: &str = "authenticator|autenticador|totp|app|aplica|aplika|generat|générat|\
    приложени|アプリ|应用|應用|验证器|앱";
const SETTING: &str = "enable|disable|turn on|turn off|protect|secure your|activ|aktivier|schütz|\
    proteg|protég|有効に|無効に|启用|禁用";
const PUT_OFF: &str = "skip|not now|later|später|plus tard|más tarde|mais tarde|più tardi";
/// A page that shows more texts, links and buttons than this is not there for one step alone.
const MAX_SHOWN: usize = 24;

/// Whether it names a step that has no box to fill: a push, a key, or a choice between such steps.
pub fn asks_for_second_factor(page: &PageDescription) -> bool {
    let asks = |text: &TextDescription| {
        text.kind == TextKind::Heading && names_second_factor(&text.text) || asks_for_approval(text)
    };
    may_be_a_step(page) && page.texts.iter().any(asks) && Page::read(page).only_searches()
}

/// Whether the title or the address is that of such a step, whose form may be yet to come.
pub fn is_second_step(page: &PageDescription) -> bool {
    (names_second_factor(&page.title) || names_second_factor(&page.path)) && may_be_a_step(page)
}

/// Whether the code that it wants was sent by text or email, and so is not an authenticator's.
pub fn wants_sent_code(page: &PageDescription, field: &FieldDescription) -> bool {
    let texts = page.texts.iter().map(|text| &text.text);
    let mut said = texts.chain([&field.label, &field.placeholder]);
    said.clone().map(|text| Concepts::of(text)).any(|words| words.has(Sent) && !words.has(Backup))
        && !said.any(|text| mentions(&text.to_lowercase(), CODE_MAKER))
}

/// Whether a masked box is for a PIN or a security answer.
pub fn wants_other_secret(field: &FieldDescription) -> bool {
    let shown = Concepts::of(&field.label) | Concepts::of(&field.placeholder);
    let words = if shown.is_empty() { Concepts::of(&field.name) } else { shown };
    words.any(&[Pin, Question]) && !words.has(Password)
}

/// One that may be put off is only an offer, and one that may be switched is a setting.
fn may_be_a_step(page: &PageDescription) -> bool {
    let mut buttons = page.buttons.iter().filter(|button| button.visible);
    page.texts.len() + buttons.clone().count() <= MAX_SHOWN
        && !buttons.any(|button| is_put_off(&button.text.to_lowercase()) || is_switch(&button.text))
}

fn is_switch(caption: &str) -> bool {
    mentions(&caption.to_lowercase(), SETTING) && Concepts::of(caption).has(OneTime)
}

/// "Skip to content" is on every page.
fn is_put_off(caption: &str) -> bool {
    mentions(caption, PUT_OFF) && !caption.starts_with("skip to")
}

/// An offer to turn one on or off comes after a sign-in that worked.
fn names_second_factor(text: &str) -> bool {
    let words = Concepts::of(text);
    words.any(&[OneTime, Passkey])
        && !words.any(&[Offer, SignUp, New, Benign, Pay])
        && !mentions(&text.to_lowercase(), SETTING)
}

fn asks_for_approval(text: &TextDescription) -> bool {
    mentions(&text.text.to_lowercase().replace('’', "'"), APPROVAL)
}
