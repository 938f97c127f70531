//! The outcome of a submitted form, from what the tab shows next.

use serde_json::{Value, json};

use crate::rig::{Rig, frame, login_frame};

const LOGIN: &str = "https://example.com/login";

/// Submits on `before`, then shows `after` every 100 ms until there is an outcome.
fn outcome(before: Value, mut after: Value) -> Value {
    after["look"]["activity"] = json!({ "submitted": true, "requested": true });
    let mut rig = Rig::connected();
    rig.store(&[]).fill().show(&[before]);
    rig.answer(json!({ "type": "write", "written": { "failure": null, "sent": "yes" } }));
    while rig.question()["type"] == "watch" {
        rig.now += 100;
        let survey = json!({ "frames": [after], "loading": false });
        rig.answer(json!({ "type": "watch", "survey": survey, "quiet": true }));
    }
    assert_eq!(
        *rig.question(),
        json!({ "type": "clear", "documentId": "doc" })
    );
    rig.answer(json!({ "type": "clear", "confirmed": true }))
        .reply()
        .unwrap()["outcome"]
        .clone()
}

fn with_error(mut frame: Value) -> Value {
    frame["look"]["description"]["texts"] =
        json!([{ "position": 0, "kind": "alert", "text": "Incorrect password" }]);
    frame
}

#[test]
fn each_outcome_is_what_was_seen_and_the_page_is_cleared_first() {
    let form = || login_frame("doc", LOGIN);
    let code = frame("next", LOGIN, &[("text", "one-time-code")]);
    for (before, after, expected) in [
        (
            form(),
            frame("next", "https://example.com/home", &[]),
            "submitted",
        ),
        (form(), form(), "submitted"),
        (
            form(),
            login_frame("next", "https://example.org/"),
            "submitted",
        ),
        (form(), login_frame("next", LOGIN), "rejected"),
        (form(), with_error(form()), "rejected"),
        (with_error(form()), with_error(form()), "rejected"),
        (with_error(form()), frame("doc", LOGIN, &[]), "submitted"),
        (form(), code, "code_required"),
    ] {
        assert_eq!(outcome(before, after.clone()), expected, "after {after}");
    }
}

#[test]
fn a_form_is_tried_by_its_button_then_by_itself_then_by_enter() {
    let ignored = json!({ "frames": [login_frame("doc", LOGIN)], "loading": false });
    for (by_form, reasons) in [("yes", json!([])), ("stopped", json!(["would_enter_url"]))] {
        let mut rig = Rig::connected();
        rig.store(&[]).fill().show(&[login_frame("doc", LOGIN)]);
        let mut ways = Vec::new();
        while rig.question()["type"] != "clear" {
            let question = rig.question().clone();
            rig.now += 1_000;
            if question["type"] == "watch" {
                rig.answer(json!({ "type": "watch", "survey": ignored, "quiet": true }));
                continue;
            }
            ways.push(question.get("plan").unwrap_or(&question)["way"].clone());
            let sent = if question["way"] == "form" {
                by_form
            } else {
                "yes"
            };
            rig.answer(json!({ "type": "write", "written": { "failure": null, "sent": sent } }));
        }
        assert_eq!(json!(ways), json!([{ "button": 99 }, "form", "enter"]));
        let reply = rig
            .answer(json!({ "type": "clear", "confirmed": true }))
            .reply()
            .unwrap();
        let failures = reply["failedFields"].as_array().unwrap().iter();
        assert_eq!(reply["outcome"], "failed");
        assert_eq!(
            failures.map(|it| it["reason"].clone()).collect::<Value>(),
            reasons
        );
    }
}
