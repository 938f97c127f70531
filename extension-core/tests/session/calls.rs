//! What the extension checks by itself, whatever the relay sends.

use extension_core::error::Code;
use serde_json::json;

use crate::rig::{PASSWORD, Rig, frame, login_frame, subframe};

const LOGIN: &str = "https://example.com/login?session=1#top";

#[test]
fn a_matching_frame_gets_a_plan_addressed_to_its_document() {
    let mut rig = Rig::connected();
    rig.store(&[]).fill().show(&[login_frame("doc", LOGIN)]);
    let writes = json!([
        { "handle": 0, "role": "username", "value": "alice" },
        { "handle": 1, "role": "password", "value": PASSWORD },
    ]);
    let plan = json!({ "writes": writes, "way": { "button": 99 } });
    assert_eq!(
        *rig.question(),
        json!({ "type": "write", "documentId": "doc", "plan": plan })
    );
}

#[test]
fn no_other_frame_gets_one() {
    let mut sandboxed = subframe(login_frame("inner", LOGIN));
    sandboxed["origin"] = "null".into();
    let mut lying = login_frame("doc", LOGIN);
    lying["origin"] = "https://example.net".into();
    let foreign = subframe(login_frame("inner", "https://example.net/"));
    for (frames, code) in [
        (
            vec![login_frame("doc", "https://example.net/")],
            Code::SiteMismatch,
        ),
        (
            vec![login_frame("doc", "http://example.com/")],
            Code::SiteMismatch,
        ),
        (vec![frame("doc", LOGIN, &[]), foreign], Code::SiteMismatch),
        (
            vec![frame("doc", LOGIN, &[]), sandboxed],
            Code::UrlUnreadable,
        ),
        (vec![lying], Code::UrlUnreadable),
        (
            vec![login_frame("doc", "file:///login.html")],
            Code::UrlUnreadable,
        ),
        (
            vec![frame(
                "doc",
                LOGIN,
                &[
                    ("text", "username"),
                    ("password", "new-password"),
                    ("password", "new-password"),
                ],
            )],
            Code::NoForm,
        ),
    ] {
        let mut rig = Rig::connected();
        assert_eq!(
            rig.store(&[])
                .fill()
                .show(&frames)
                .reply()
                .unwrap_err()
                .code,
            code
        );
        assert!(!json!(rig.questions).to_string().contains(PASSWORD));
    }
}

#[test]
fn a_login_bound_to_a_document_does_not_go_to_its_successor() {
    let mut rig = Rig::connected();
    rig.store(&[("documentId", "checked".into())])
        .fill()
        .show(&[login_frame("later", LOGIN)]);
    assert_eq!(rig.reply().unwrap_err().code, Code::PageChanged);
}

#[test]
fn a_token_serves_one_fill_within_30_seconds() {
    let mut rig = Rig::connected();
    rig.store(&[]).fill();
    assert_eq!(rig.fill().reply().unwrap_err().code, Code::InvalidToken);
    rig.store(&[]).now += 30_000;
    assert_eq!(rig.fill().reply().unwrap_err().code, Code::InvalidToken);
}

#[test]
fn only_bridge_tools_with_sound_arguments_are_served() {
    let mut rig = Rig::connected();
    for (tool, arguments, code) in [
        ("evaluate", json!({}), Code::UnknownTool),
        ("vault_list", json!({}), Code::UnknownTool),
        (
            "detect_login",
            json!({ "script": "1" }),
            Code::InvalidArguments,
        ),
    ] {
        assert_eq!(rig.call(tool, arguments).reply().unwrap_err().code, code);
    }
}

#[test]
fn a_password_longer_than_its_field_fails_by_name_and_nothing_is_written() {
    let mut short = login_frame("doc", LOGIN);
    short["look"]["description"]["fields"][1]["maxLength"] = 8.into();
    let mut rig = Rig::connected();
    let reply = rig.store(&[]).fill().show(&[short]).reply().unwrap();
    assert_eq!(
        reply["failedFields"],
        json!([{ "role": "password", "reason": "too_long" }])
    );
    assert_eq!(rig.question()["type"], "survey");
}

#[test]
fn secret_values_are_not_asked_for_and_are_blanked_if_sent_anyway() {
    for (from_vault, shown) in [(false, "alice"), (true, "")] {
        let mut page = login_frame("doc", LOGIN);
        page["look"]["description"]["fields"][0]["fromVault"] = from_vault.into();
        (0..2).for_each(|at| page["look"]["description"]["fields"][at]["hasValue"] = true.into());
        let mut rig = Rig::connected();
        rig.call("get_login_fields", json!({})).show(&[page]);
        assert_eq!(
            rig.question()["fields"],
            if from_vault {
                json!([])
            } else {
                json!([["doc", [0]]])
            }
        );

        let values = json!([["doc", [[0, "alice"], [1, PASSWORD]]]]);
        let reply = rig
            .answer(json!({ "type": "read", "values": values }))
            .reply()
            .unwrap();
        let fields = &reply["forms"][0]["fields"];
        assert_eq!(
            [&fields[0]["currentValue"], &fields[1]["currentValue"]],
            [shown, ""]
        );
        assert_eq!(reply["url"], "https://example.com/login");
    }
}

#[test]
fn a_frame_inside_another_party_names_it() {
    for (top, embedder) in [
        ("https://example.net/", json!("https://example.net/")),
        ("https://a.example.com/", json!(null)),
    ] {
        let frames = [
            frame("doc", top, &[]),
            subframe(login_frame("inner", LOGIN)),
        ];
        let reply = Rig::connected()
            .call("detect_login", json!({}))
            .show(&frames)
            .reply()
            .unwrap();
        assert_eq!(reply["detection"]["prompts"][0]["embedder"], embedder);
    }
}

#[test]
fn a_prompt_gives_the_encoding_of_its_own_form() {
    let mut page = login_frame("doc", LOGIN);
    page["look"]["encodings"] = json!([[7, "gbk"], [1, "shift_jis"]]);
    let reply = Rig::connected()
        .call("detect_login", json!({}))
        .show(&[page])
        .reply()
        .unwrap();
    assert_eq!(reply["detection"]["prompts"][0]["encoding"], "shift_jis");
}

#[test]
fn a_glance_is_enough_only_when_it_finds_a_whole_form() {
    let glance = |mut page: serde_json::Value| {
        page["look"]["partial"] = true.into();
        let mut rig = Rig::connected();
        rig.call("fill_login", json!({})).show(&[page]);
        rig.question()["type"].clone()
    };
    assert_eq!(glance(login_frame("doc", LOGIN)), "glance");
    assert_eq!(
        glance(frame("doc", LOGIN, &[("password", "current-password")])),
        "survey"
    );
}

#[test]
fn a_tab_is_never_guessed() {
    let tabs = json!([
        { "id": 1, "url": "https://example.com/a?x=1", "active": true },
        { "id": 2, "url": "https://example.com/a?x=2", "active": true },
        { "id": 3, "url": "https://example.com/b?secret=3", "active": false },
    ]);
    let choose = |choice| {
        let mut rig = Rig::connected();
        rig.call("detect_login", choice)
            .answer(json!({ "type": "tabs", "tabs": tabs }));
        rig
    };
    assert_eq!(
        choose(json!({ "url": "https://example.com/a?x=2" })).question()["tabId"],
        2
    );
    assert_eq!(
        choose(json!({ "url": "https://example.com/b" })).question()["tabId"],
        3
    );
    for (choice, code) in [
        (json!({}), Code::AmbiguousTab),
        (
            json!({ "url": "https://example.com/a" }),
            Code::AmbiguousTab,
        ),
        (json!({ "url": "https://example.com/c" }), Code::NoTab),
        (
            json!({ "url": "https://example.com/b", "tabId": 1 }),
            Code::NoTab,
        ),
        (json!({ "tabId": 4 }), Code::NoTab),
    ] {
        let refusal = choose(choice).reply().unwrap_err();
        assert_eq!(refusal.code, code);
        assert!(
            !json!(refusal).to_string().contains('?'),
            "a query was shown: {refusal:?}"
        );
    }
}

#[test]
fn a_code_in_a_text_box_is_blanked_by_its_role_alone() {
    let mut page = frame("doc", LOGIN, &[("text", "one-time-code")]);
    page["look"]["description"]["fields"][0]["hasValue"] = true.into();
    let mut rig = Rig::connected();
    rig.call("get_login_fields", json!({})).show(&[page]);
    assert_eq!(rig.question()["fields"], json!([]));
    let read = json!({ "type": "read", "values": [["doc", [[0, "123456"]]]] });
    assert_eq!(
        rig.answer(read).reply().unwrap()["forms"][0]["fields"][0]["currentValue"],
        ""
    );
}
