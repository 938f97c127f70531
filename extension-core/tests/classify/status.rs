use extension_core::classify::{
    Challenge, asks_for_second_factor, awaits_push_or_choice, blames_captcha, challenge,
    shows_failure, wants_sent_code,
};
use extension_core::field::{FieldDescription, FormKind, Role, TextKind, WidgetDescription};

use crate::sketch::Sketch;

fn login() -> Sketch {
    Sketch::new()
        .form("")
        .text("Username")
        .password("Password")
        .submit("Log in")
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
        assert!(
            shows_failure(&login().says(TextKind::Plain, text).page),
            "{text}"
        );
    }
    assert!(shows_failure(
        &login().says(TextKind::Alert, "Nope, not today").page
    ));
    let marked = login().with(|field| (field.invalid, field.has_value) = (true, true));
    assert!(shows_failure(&marked.page));
}

#[test]
fn news_is_not_a_refusal() {
    assert!(!shows_failure(&login().page));
    let emptied = login().with(|field| field.invalid = true);
    assert!(!shows_failure(
        &emptied.says(TextKind::Alert, "Password is required").page
    ));
    assert!(!shows_failure(
        &login()
            .says(TextKind::Alert, "You have been signed out")
            .page
    ));
    assert!(!shows_failure(
        &login().says(TextKind::Alert, "You are now logged in.").page
    ));
    assert!(!shows_failure(
        &Sketch::new()
            .says(TextKind::Alert, "Three new messages")
            .page
    ));
}

#[test]
fn a_captcha_is_a_challenge_but_its_badge_is_not() {
    let with_widget = |hints: &str, badge| {
        let mut page = login().page;
        page.widgets.push(WidgetDescription {
            hints: hints.into(),
            width: 300,
            height: 70,
            badge,
        });
        challenge(&page)
    };
    assert_eq!(
        with_widget("/recaptcha/api2/anchor", false),
        Some(Challenge::Captcha)
    );
    assert_eq!(with_widget("/recaptcha/api2/anchor", true), None);
    assert_eq!(with_widget("/video/player", false), None);
    assert_eq!(
        challenge(&login().text("Type the code shown").page),
        Some(Challenge::Captcha)
    );
}

#[test]
fn a_passkey_is_a_challenge_only_when_nothing_else_is_offered() {
    let prompt = "Use your passkey to confirm it's you";
    assert_eq!(
        challenge(&Sketch::new().heading(prompt).page),
        Some(Challenge::Passkey)
    );
    assert_eq!(challenge(&login().heading(prompt).page), None);
    assert_eq!(
        challenge(
            &Sketch::new()
                .heading("Add a passkey to sign in faster")
                .page
        ),
        None
    );
}

#[test]
fn a_second_factor_is_told_from_an_offer_of_one() {
    let asks = |sketch: Sketch| asks_for_second_factor(&sketch.page);
    for heading in [
        "Check your phone",
        "Face, fingerprint, PIN or security key",
        "Verify it’s you",
    ] {
        let page = || Sketch::new().heading(heading);
        assert!(asks(page().submit("Skip to content")), "{heading}");
        assert!(!asks(page().submit("Remind me later")), "{heading}");
        assert!(
            !asks((0..30).fold(page(), |page, _| page.says(TextKind::Plain, "News"))),
            "{heading}"
        );
    }
    for heading in [
        "Protect your account with two-factor authentication",
        "One-time payment",
    ] {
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

/// A language, then: a refusal, a lock, a push, a key, a code that was sent, a code from an app,
/// and an offer that follows a sign-in.
#[rustfmt::skip]
const WORDING: [(&str, [&str; 7]); 12] = [
    ("en", ["That code isn't valid", "This account has been suspended", "Confirm the login on your phone",
        "Touch your security key", "We texted you six digits", "Copy it from your app", "Remove this passkey"]),
    ("de", ["Das Kennwort ist nicht richtig", "Dieses Konto wurde gesperrt", "Bestätige die Anmeldung in der App",
        "Jetzt Sicherheitsschlüssel verwenden", "Wir haben eine SMS verschickt", "Ihre Anwendung zeigt ihn an", "Passkey wurde hinzugefügt"]),
    ("fr", ["Ce code n'est pas valide", "Ce compte est bloqué", "Approuvez la connexion sur le mobile",
        "Insérez la clé de sécurité", "Un SMS a été envoyé à votre appareil", "Lisez-le dans votre appli", "Configurez votre clé d'accès"]),
    ("es", ["Esa contraseña no es correcta", "Cuenta bloqueada por ahora", "Aprueba el acceso desde el móvil",
        "Usa tu llave de seguridad", "Se envió un SMS", "Míralo en tu aplicación", "Agrega una llave de acceso"]),
    ("it", ["Hai scritto una password sbagliata", "Questo account è bloccato", "Conferma l'accesso dall'app",
        "Inserisci ora la chiave di sicurezza", "Ti abbiamo appena spedito un SMS", "Lo trovi nell'app", "Aggiungi una chiave di accesso"]),
    ("nl", ["Deze code is niet juist", "Dit account is geblokkeerd", "Bevestig het inloggen in de app",
        "Gebruik nu je toegangssleutel", "Er is een sms naar je apparaat verstuurd", "Hij staat in je app", "Toegangssleutel toevoegen"]),
    ("pl", ["To hasło nie jest poprawne", "Konto zostało zablokowane", "Potwierdź logowanie w aplikacji",
        "Użyj teraz klucza dostępu", "Wysłaliśmy SMS", "Znajdziesz go w aplikacji", "Dodaj klucz dostępu"]),
    ("sv", ["Du skrev fel lösenord", "Kontot är spärrat", "Godkänn i mobilen",
        "Använd din säkerhetsnyckel nu", "Ett sms har skickats", "Den finns i appen", "Lägg till en säkerhetsnyckel"]),
    ("tr", ["Bu şifre doğru değil", "Hesabınız şu an kilitli", "Girişi telefonunuzdan onaylayın",
        "Şimdi güvenlik anahtarınızı kullanın", "Bir SMS gönderdik", "Uygulamanızda görünür", "Geçiş anahtarı ekle"]),
    ("ru", ["Пароль не совпадает", "Этот аккаунт пока заблокирован", "Мы отправили вам пуш",
        "Вставьте свой ключ безопасности", "Мы отправили СМС", "Он есть в приложении", "Добавьте ключ доступа"]),
    ("ja", ["コードが一致しません", "このアカウントはロックされました", "アプリでログインを承認してください",
        "セキュリティキーを挿入してください", "SMSが送信されました", "アプリに表示されます", "パスキーを設定しましょう"]),
    ("zh", ["密码有误", "此账户已锁定", "请在手机上批准",
        "请插入安全密钥", "短信已发送", "请在应用中查看", "安全密钥已删除"]),
];

fn is_challenge(sketch: &Sketch) -> bool {
    challenge(&sketch.page).is_some() || asks_for_second_factor(&sketch.page)
}

#[test]
fn each_answer_to_a_sign_in_is_read_in_many_languages() {
    let plain = |text| Sketch::new().says(TextKind::Plain, text);
    let is_sent = |sketch: Sketch| wants_sent_code(&sketch.page, &FieldDescription::default());
    for (language, [refusal, lock, push, key, sent, app, offer]) in WORDING {
        assert!(shows_failure(&plain(refusal).page), "{language}: {refusal}");
        assert!(
            shows_failure(&Sketch::new().heading(lock).page),
            "{language}: {lock}"
        );
        assert!(
            asks_for_second_factor(&plain(push).page),
            "{language}: {push}"
        );
        assert_eq!(
            challenge(&plain(key).page),
            Some(Challenge::Passkey),
            "{language}: {key}"
        );
        assert!(is_sent(plain(sent)), "{language}: {sent}");
        assert!(
            !is_sent(plain(sent).says(TextKind::Plain, app)),
            "{language}: {app}"
        );
        let offered = Sketch::new().heading(offer).says(TextKind::Plain, key);
        assert!(
            !is_challenge(&offered) && !shows_failure(&offered.page),
            "{language}: {offer}"
        );
    }
}

#[test]
fn a_limit_or_a_bar_is_a_refusal_only_where_it_stands_out() {
    let plain = |text| shows_failure(&Sketch::new().says(TextKind::Plain, text).page);
    assert!(plain("Si è verificato un errore: password errata"));
    for text in [
        "Te veel pogingen",
        "Nie udało się zalogować",
        "The account has been disabled",
    ] {
        assert!(plain(text), "{text}");
    }
    for text in [
        "Account locked, please wait 15 minutes",
        "Your account is locked, you may try later",
    ] {
        assert!(plain(text), "{text}");
    }
    let long = "We are sorry to say that this account has been suspended by our support team";
    assert!(shows_failure(&login().says(TextKind::Plain, long).page));
    let help = "After too many attempts in one hour we ask you to wait for a while";
    assert!(shows_failure(&Sketch::new().says(TextKind::Alert, help).page) && !plain(help));
}

#[test]
fn a_question_a_condition_or_a_setting_is_not_a_refusal() {
    for text in [
        "Wrong email?",
        "Verkeerd e-mailadres?",
        "If the code is incorrect, ask for another.",
        "Do not share, valid code for one use",
        "Do not share this code while it is valid",
        "Blocked user list",
        "Your account will be locked next week",
        "Potem konto zostanie zablokowane",
        "ブロックされたユーザー",
        "User registration is disabled",
        "Votre e-mail n'est pas encore validé",
        "Tu correo no está validado",
        "不正なログインにご注意ください",
        "错误代码 502",
        "Two-factor authentication is disabled",
        "Kontoen din er nå låst opp",
        "二段階認証を無効にしました",
    ] {
        assert!(!shows_failure(&Sketch::new().heading(text).page), "{text}");
    }
}

#[test]
fn a_choice_of_factors_or_a_proof_of_identity_is_a_second_factor() {
    for heading in [
        "Two-factor authentication required",
        "Pick a verification method",
        "Kies een verificatiemethode",
        "Potwierdź tożsamość",
    ] {
        assert!(
            asks_for_second_factor(&Sketch::new().heading(heading).page),
            "{heading}"
        );
    }
}

#[test]
fn what_follows_a_sign_in_is_not_a_challenge() {
    for heading in [
        "Your identity is verified",
        "Identity overview",
        "Push notifications",
        "Choose a payment method",
        "Choose a sign-in method",
        "Sign in to the app again",
        "Login successful. Please confirm your phone number",
        "Approve applications",
        "Tweestapsverificatie is ingeschakeld",
    ] {
        assert!(!is_challenge(&Sketch::new().heading(heading)), "{heading}");
    }
    let page = |heading, button| Sketch::new().heading(heading).button(button);
    assert!(is_challenge(&page("Tweestapsverificatie", "Annuleren")));
    assert!(!is_challenge(&page("Tweestapsverificatie", "Inschakelen")));
    assert!(!is_challenge(&page("Tweestapsverificatie", "Overslaan")));
    assert!(!is_challenge(&page(
        "Use a passkey for this login",
        "Not now"
    )));
}

#[test]
fn a_request_for_a_key_may_give_its_reason() {
    for text in [
        "Insert your security key and activate it",
        "To protect your account, use your security key",
    ] {
        assert!(
            is_challenge(&Sketch::new().says(TextKind::Plain, text)),
            "{text}"
        );
    }
}

#[test]
fn a_code_from_an_app_is_not_a_sent_one_where_a_text_is_offered_too() {
    for app in [
        "Look in your authentication app",
        "Aus Ihrer Authentifizierungs-App",
    ] {
        let page = Sketch::new().says(TextKind::Plain, "Or have one sent by SMS");
        assert!(wants_sent_code(&page.page, &FieldDescription::default()));
        let page = page.says(TextKind::Plain, app).page;
        assert!(
            !wants_sent_code(&page, &FieldDescription::default()),
            "{app}"
        );
    }
}

#[test]
fn a_box_headed_as_a_text_messages_is_not_for_a_seed() {
    let page = |heading| {
        let page = Sketch::new()
            .heading(heading)
            .form("")
            .text("Enter Code")
            .named("answer");
        page.button("Send code").submit("Verify")
    };
    let is_sent = |sketch: Sketch| wants_sent_code(&sketch.page, &sketch.page.fields[0]);
    assert_eq!(
        page("SMS Authentication").forms(),
        [(FormKind::Code, vec![Role::Totp])]
    );
    assert!(is_sent(page("SMS Authentication")));
    assert!(!is_sent(
        page("Two-step verification").heading("Get an SMS")
    ));
    assert!(!is_sent(page("Use SMS instead")));
}

#[test]
fn a_button_that_sends_a_push_is_a_factor_only_on_a_page_that_checks() {
    let awaits = |heading, button| {
        awaits_push_or_choice(&Sketch::new().heading(heading).button(button).page)
    };
    assert!(awaits("Verify with your phone", "Send push"));
    assert!(awaits("Your phone", "Push notification sent"));
    assert!(!awaits("Notifications", "Send push"));
}
