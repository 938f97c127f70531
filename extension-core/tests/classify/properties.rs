use std::collections::HashSet;

use extension_core::classify::{challenge, classify, shows_failure};
use extension_core::field::{FormKind, Role};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::sketch::Sketch;

const PARTS: &[&str] = &[
    "form",
    "heading",
    "submit",
    "text",
    "text",
    "password",
    "email",
    "checkbox",
    "select-one",
];
const WORDS: &[&str] = &[
    "",
    "Username",
    "Email",
    "Password",
    "New password",
    "Log in",
    "Sign up",
    "One-time code",
    "Card number",
    "CVC",
    "Name",
    "City",
    "Search",
    "İ̇ß密码",
];

fn pages() -> impl Strategy<Value = Sketch> {
    let part = (select(PARTS), select(WORDS), prop::bool::weighted(0.8));
    prop::collection::vec(part, 0..14).prop_map(|parts| {
        parts
            .into_iter()
            .fold(Sketch::new(), |page, (part, words, visible)| match part {
                "form" => page.form(words),
                "heading" => page.heading(words),
                "submit" => page.submit(words),
                input_type => page
                    .input(input_type, words)
                    .with(|field| field.visible = visible),
            })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn forms_are_safe_to_fill(sketch in pages()) {
        let mut seen = HashSet::new();
        for form in classify(&sketch.page) {
            let count = |role| form.fields.iter().filter(|field| field.role == role).count();
            prop_assert!(count(Role::Password) <= 1 && count(Role::Username) <= 1);
            prop_assert!(form.kind != FormKind::Login || count(Role::NewPassword) == 0);
            prop_assert!(form.kind != FormKind::SignUp || count(Role::Password) == 0);
            prop_assert!(form.fields.is_sorted_by_key(|field| field.description.index));
            let first = &form.fields[0].description;
            for field in &form.fields {
                let description = &field.description;
                prop_assert!(seen.insert(description.index));
                prop_assert_eq!((description.visible, description.form), (first.visible, first.form));
                if matches!(field.role, Role::Password | Role::NewPassword) {
                    prop_assert_eq!(&description.input_type, "password");
                }
            }
        }
    }

    #[test]
    fn a_description_that_makes_no_sense_does_not_panic(
        mut sketch in pages(),
        numbers in prop::collection::vec(prop_oneof![0..6u32, Just(u32::MAX)], 32),
    ) {
        let page = &mut sketch.page;
        for (field, numbers) in page.fields.iter_mut().zip(numbers.chunks(2)) {
            (field.position, field.block) = (numbers[0], Some(numbers[1]));
        }
        for (block, number) in page.blocks.iter_mut().zip(numbers) {
            (block.parent, block.end) = (Some(number), number);
        }
        challenge(page);
        shows_failure(page);
        let listed: usize = classify(page).iter().map(|form| form.fields.len()).sum();
        prop_assert!(listed <= page.fields.len());
    }
}
