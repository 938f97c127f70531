use extension_core::classify::{
    Challenge, asks_for_second_factor, blames_captcha, challenge, shows_failure,
};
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
fn a_second_factor_is_told_from_an_offer_of_one() {
    let asks = |sketch: Sketch| asks_for_second_factor(&sketch.page);
    for heading in ["Check your phone", "Face, fingerprint, PIN or security key", "Verify it’s you"]
    {
        let page = || Sketch::new().heading(heading);
        assert!(asks(page().submit("Skip to content")), "{heading}");
        assert!(!asks(page().submit("Remind me later")), "{heading}");
        assert!(
            !asks((0..30).fold(page(), |page, _| page.says(TextKind::Plain, "News"))),
            "{heading}"
        );
    }
    for heading in ["Protect your account with two-factor authentication", "One-time payment"] {
        assert!(!asks(Sketch::new().heading(heading)), "{heading}");
    }
}

#[test]
fn the_captcha_is_blamed_only_when_the_account_is_not() {
    let blames = |text| blames_captcha(&login().says(TextKind::Alert, text).page);
    assert!(blames("Please complete the CAPTCHA"));
    assert!(!blames("Login failed. Please complete the CAPTCHA"));
    assert!(!blames("Wrong password or CAPTCHA"));
}
