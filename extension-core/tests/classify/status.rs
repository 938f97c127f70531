use extension_core::classify::{Challenge, challenge, shows_failure};
use extension_core::field::{TextKind, WidgetDescription};

use crate::sketch::Sketch;

fn login() -> Sketch {
    Sketch::new().form("").text("Username").password("Password").submit("Log in")
}

#[test]
fn a_refusal_is_read_in_many_languages() {
    for text in [
        "Incorrect Credentials",
        "Please enter the correct username and password for a staff account.",
        "Benutzername oder Passwort ist falsch.",
        "Contraseña incorrecta",
        "Неверный логин или пароль",
        "用户名或密码错误",
    ] {
        assert!(shows_failure(&login().says(TextKind::Plain, text).page), "{text}");
    }
    assert!(shows_failure(&login().says(TextKind::Alert, "Nope, not today").page));
    let marked = login().with(|field| (field.invalid, field.has_value) = (true, true));
    assert!(shows_failure(&marked.page));
}

#[test]
fn news_is_not_a_refusal() {
    assert!(!shows_failure(&login().page));
    let emptied = login().with(|field| field.invalid = true);
    assert!(!shows_failure(&emptied.says(TextKind::Alert, "Password is required").page));
    assert!(!shows_failure(&login().says(TextKind::Alert, "You have been signed out").page));
    assert!(!shows_failure(&login().says(TextKind::Alert, "You are now logged in.").page));
    assert!(!shows_failure(&Sketch::new().says(TextKind::Alert, "Three new messages").page));
}

#[test]
fn a_captcha_is_a_challenge_but_its_badge_is_not() {
    let with_widget = |hints: &str, badge| {
        let mut page = login().page;
        page.widgets.push(WidgetDescription { hints: hints.into(), width: 300, height: 70, badge });
        challenge(&page)
    };
    assert_eq!(with_widget("/recaptcha/api2/anchor", false), Some(Challenge::Captcha));
    assert_eq!(with_widget("/recaptcha/api2/anchor", true), None);
    assert_eq!(with_widget("/video/player", false), None);
    assert_eq!(challenge(&login().text("Type the code shown").page), Some(Challenge::Captcha));
}

#[test]
fn a_passkey_is_a_challenge_only_when_nothing_else_is_offered() {
    let prompt = "Use your passkey to confirm it's you";
    assert_eq!(challenge(&Sketch::new().heading(prompt).page), Some(Challenge::Passkey));
    assert_eq!(challenge(&login().heading(prompt).page), None);
    assert_eq!(challenge(&Sketch::new().heading("Add a passkey to sign in faster").page), None);
}

#[test]
fn a_second_factor_is_a_challenge_but_an_offer_of_one_is_not() {
    for heading in ["Check your phone", "Face, fingerprint, PIN or security key", "Verify it’s you"]
    {
        let page = || Sketch::new().heading(heading);
        assert_eq!(challenge(&page().page), Some(Challenge::SecondFactor), "{heading}");
        assert_eq!(challenge(&page().submit("Remind me later").page), None, "{heading}");
    }
    for heading in ["Protect your account with two-factor authentication", "One-time payment"] {
        assert_eq!(challenge(&Sketch::new().heading(heading).page), None, "{heading}");
    }
}
