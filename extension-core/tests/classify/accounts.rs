use extension_core::classify::{classify, wants_email};
use extension_core::field::{FormKind::*, Role::*};

use crate::sketch::Sketch;

fn form() -> Sketch {
    Sketch::new().form("")
}

#[test]
fn a_login_and_a_sign_up_are_told_apart_in_many_languages() {
    for (account, password, log_in, sign_up) in [
        ("Email", "Password", "Sign in", "Create account"),
        ("E-Mail-Adresse", "Passwort", "Anmelden", "Registrieren"),
        (
            "Adresse e-mail",
            "Mot de passe",
            "Se connecter",
            "S'inscrire",
        ),
        (
            "Correo electrónico",
            "Contraseña",
            "Iniciar sesión",
            "Crear cuenta",
        ),
        ("Электронная почта", "Пароль", "Войти", "Зарегистрироваться"),
        ("メールアドレス", "パスワード", "ログイン", "新規登録"),
        ("邮箱", "密码", "登录", "注册"),
        ("이메일", "비밀번호", "로그인", "회원가입"),
    ] {
        let sent_by = |button| {
            form()
                .text(account)
                .password(password)
                .submit(button)
                .forms()
        };
        assert_eq!(
            sent_by(log_in),
            [(Login, vec![Username, Password])],
            "{log_in}"
        );
        assert_eq!(
            sent_by(sign_up),
            [(SignUp, vec![Email, NewPassword])],
            "{sign_up}"
        );
    }
}

#[test]
fn a_box_and_a_password_with_no_words_are_a_login() {
    assert_eq!(
        form().text("").password("").forms(),
        [(Login, vec![Username, Password])]
    );
}

#[test]
fn each_step_of_a_two_step_sign_in_is_a_login() {
    let first = form()
        .heading("Sign in")
        .input("email", "Email")
        .submit("Next");
    assert_eq!(first.forms(), [(Login, vec![Username])]);
    assert_eq!(
        form().password("Password").submit("Next").forms(),
        [(Login, vec![Password])]
    );
}

#[test]
fn other_lone_boxes_on_a_login_page_are_not_logins() {
    for (heading, label, button) in [
        ("Our newsletter", "Email", "Subscribe"),
        ("Forgot your password?", "Username or email", "Send"),
        ("Help", "Search", "Go"),
    ] {
        let mut page = form().heading(heading).text(label).submit(button);
        page.page.title = "Log in".into();
        assert!(
            page.forms().iter().all(|(kind, _)| *kind != Login),
            "{heading}"
        );
    }
}

#[test]
fn one_form_element_can_hold_a_login_and_a_sign_up() {
    let page = form().text("Email").password("Password").submit("Log in");
    let page = page
        .text("Email")
        .password("Password")
        .password("Repeat")
        .submit("Register");
    assert_eq!(
        page.forms(),
        [
            (Login, vec![Username, Password]),
            (SignUp, vec![Email, NewPassword, NewPassword])
        ]
    );
}

#[test]
fn only_the_current_password_of_a_change_form_is_a_password() {
    let change = form()
        .password("Old password")
        .password("New password")
        .password("Again");
    assert_eq!(
        change.forms(),
        [(ChangePassword, vec![Password, NewPassword, NewPassword])]
    );
    let reset = form()
        .heading("Reset your password")
        .password("New password")
        .submit("Save");
    assert_eq!(reset.forms(), [(ChangePassword, vec![NewPassword])]);
}

#[test]
fn a_text_box_is_a_password_only_if_it_was_one() {
    let page = || form().text("Username").text("Password");
    assert!(
        !page()
            .submit("Log in")
            .forms()
            .iter()
            .any(|(_, roles)| roles.contains(&Password))
    );
    let revealed = page()
        .with(|field| field.was_password = true)
        .submit("Log in");
    assert_eq!(revealed.forms(), [(Login, vec![Username, Password])]);
}

#[test]
fn honeypots_stay_out_of_the_visible_form() {
    let page = form()
        .text("Account")
        .text("Email")
        .hidden()
        .text("Leave this empty");
    let page = page
        .password("")
        .hidden()
        .password("Password")
        .submit("Log in");
    let forms = classify(&page.page);
    let indexes: Vec<u32> = forms[0]
        .fields
        .iter()
        .map(|field| field.description.index)
        .collect();
    assert_eq!(indexes, [0, 4]);
}

#[test]
fn a_code_goes_in_one_box_or_several() {
    assert_eq!(
        form().text("Authentication code").submit("Verify").forms(),
        [(Code, vec![Totp])]
    );
    assert_eq!(
        form().password("One-time password").forms(),
        [(Code, vec![Totp])]
    );
    for count in 5..=8 {
        let boxes = (0..count).fold(form(), |page, _| {
            page.text("").with(|f| f.max_length = Some(1))
        });
        assert_eq!(boxes.forms(), [(Code, vec![Totp; count])]);
    }
}

#[test]
fn other_codes_are_not_one_time_codes() {
    for label in [
        "Postal code",
        "Promo code",
        "Type the code shown",
        "Recovery code",
    ] {
        let page = form()
            .heading("Verify your order")
            .text(label)
            .submit("Continue");
        assert!(
            page.forms().iter().all(|(kind, _)| *kind != Code),
            "{label}"
        );
    }
}

#[test]
fn an_account_field_wants_an_email_only_if_it_offers_nothing_else() {
    let wants = |input_type, label| wants_email(&form().input(input_type, label).page.fields[0]);
    assert!(wants("email", "") && wants("text", "Email address"));
    assert!(!wants("text", "Username or email") && !wants("text", "Email or phone"));
    assert!(!wants_email(&form().text("").named("email").page.fields[0]));
}
