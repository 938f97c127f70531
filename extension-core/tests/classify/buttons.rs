use crate::sketch::Sketch;

const DECOYS: [&str; 6] = [
    "Show password",
    "Forgot password?",
    "Sign in with Google",
    "Continue with Acme ID",
    "Use a passkey",
    "Create account",
];

#[test]
fn the_sign_in_button_is_chosen_among_others() {
    for decoy in DECOYS {
        let formless = Sketch::new().text("Username").password("Password");
        assert_eq!(
            formless.button(decoy).button("Login").sender(),
            Some("Login"),
            "{decoy}"
        );
        let form = Sketch::new().form("").text("Username").password("Password");
        assert_eq!(
            form.submit(decoy).submit("Log in").sender(),
            Some("Log in"),
            "{decoy}"
        );
    }
}

#[test]
fn a_login_has_no_sender_rather_than_a_wrong_one() {
    for decoy in DECOYS {
        let page = Sketch::new()
            .form("login")
            .heading("Log in")
            .text("Username")
            .password("Password");
        assert_eq!(
            page.button(decoy).link("Log in elsewhere").sender(),
            None,
            "{decoy}"
        );
    }
}

#[test]
fn a_tab_above_the_fields_does_not_send_them() {
    let page = Sketch::new()
        .button("Sign in")
        .text("Username")
        .password("Password");
    assert_eq!(page.button("Continue").sender(), Some("Continue"));
}

#[test]
fn another_forms_button_is_never_chosen() {
    let page = Sketch::new().form("").text("Username").password("Password");
    assert_eq!(page.form("").submit("Log in").sender(), None);
}
