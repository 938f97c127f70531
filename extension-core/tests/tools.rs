//! The tool table and its argument check.

use extension_core::error::Code;
use extension_core::tools::{self, ArgumentSchema, FillLogin, Name, TOOLS, Tool};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

#[test]
fn exactly_twelve_tools_cross_the_bridge() {
    assert_eq!(TOOLS.iter().filter(|tool| tool.bridged).count(), 12);
    for name in [
        "click",
        "navigate",
        "type",
        "evaluate",
        "screenshot",
        "Fill_Login",
        "",
    ] {
        assert_eq!(Tool::named(name).err().unwrap().code, Code::UnknownTool);
    }
}

#[test]
fn a_refusal_names_the_path_and_not_the_value() {
    let long = "hunter2".repeat(100);
    let deep = (0..9).fold(json!("hunter2"), |inner, _| json!([inner]));
    let stored = |uris| json!({ "vaultToken": "t", "login": {}, "uris": uris });
    for (name, arguments, path) in [
        (
            Name::FillAddress,
            json!({ "addressData": { "profile": { "line1": long } } }),
            "args.addressData.profile.line1",
        ),
        (
            Name::FillAddress,
            json!({ "addressData": { "profile": { "extra": "hunter2" } } }),
            "args.addressData.profile.extra",
        ),
        (
            Name::FillAddress,
            json!({ "addressData": {} }),
            "args.addressData.profile",
        ),
        (
            Name::FillAddress,
            json!({ "addressType": "hunter2" }),
            "args.addressType",
        ),
        (
            Name::FillLogin,
            json!({ "submit": "hunter2" }),
            "args.submit",
        ),
        (Name::FillLogin, json!({ "hunter2": true }), "args.?"),
        (Name::FillLogin, json!({ "tabId": -1 }), "args.tabId"),
        (Name::FillLogin, json!({ "tabId": 1.5 }), "args.tabId"),
        (Name::FillLogin, json!({ "task": deep }), "args"),
        (Name::FillLogin, json!(["hunter2"]), "args"),
        (
            Name::StoreVaultCredential,
            stored(json!([{ "uri": "a" }, { "uri": 2 }])),
            "args.uris[1].uri",
        ),
        (
            Name::StoreVaultCredential,
            stored(json!(vec![json!({ "uri": "a" }); 101])),
            "args.uris",
        ),
    ] {
        let error = name.tool().check(&arguments).unwrap_err();
        assert_eq!(
            (error.code, &error.details["path"]),
            (Code::InvalidArguments, &json!(path))
        );
        assert!(!json!(error).to_string().contains("hunter2"), "{error}");
    }
}

#[test]
fn a_refusal_says_what_would_fit() {
    let processor =
        |host: &str| json!({ "name": "a", "frames": [host], "postsTo": [], "encrypts": false });
    for (name, arguments, problem) in [
        (
            Name::DetectLogin,
            json!({ "tab": 1 }),
            "args.tab is not a known key (known: url, tabId, browserId)",
        ),
        (
            Name::DetectLogin,
            json!({ "tabId": 1_u32 << 31 }),
            "args.tabId must be a whole number from 0 to 2147483647",
        ),
        (
            Name::GetAddressFields,
            json!({ "addressType": "home" }),
            "args.addressType must be one of billing, shipping",
        ),
        (
            Name::FillAddress,
            json!({ "documentId": null }),
            "args.documentId is required",
        ),
        (
            Name::DetectCheckout,
            json!({ "processors": [processor(&"a".repeat(257))] }),
            "args.processors[0].frames[0] must be a string of at most 256 characters",
        ),
        (
            Name::DetectCheckout,
            json!({ "processors": vec![processor("a"); 201] }),
            "args.processors must be an array of at most 200 items",
        ),
    ] {
        let error = name.tool().check_on_bridge(&arguments).unwrap_err();
        assert_eq!(
            error.message,
            format!("{problem}. Correct it and call again.")
        );
    }
}

#[test]
#[should_panic(expected = "every argument has a limit")]
fn a_string_with_no_limit_cannot_be_an_argument() {
    ArgumentSchema::of::<String>();
}

fn any_json() -> impl Strategy<Value = Value> {
    let key = prop::sample::select(vec![
        "url",
        "tabId",
        "submit",
        "task",
        "vaultToken",
        "other",
    ]);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 2, move |inner| {
        prop::collection::vec((key.clone(), inner), 0..3).prop_map(Value::from_iter)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_passes_the_check_fits_the_type(arguments in any_json()) {
        if Name::FillLogin.tool().check(&arguments).is_ok() {
            prop_assert!(tools::typed::<FillLogin>(arguments).is_ok());
        }
    }
}
