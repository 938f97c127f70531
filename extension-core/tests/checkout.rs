//! Reading a checkout's total and button, spelling an expiry, and choosing from lists.

use extension_core::checkout::{CardValues, CheckoutButton, CheckoutText};
use extension_core::entry::{List, ListOption};
use extension_core::field::{Field, FieldDescription, Role};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn checkout_text(lines: &str, buttons: &[&str]) -> CheckoutText {
    let buttons = buttons
        .iter()
        .zip(0..)
        .map(|(text, handle)| CheckoutButton {
            handle,
            text: (*text).to_owned(),
            sends_card: false,
            distance: 0,
        });
    let lines = lines.lines().map(str::to_owned).collect();
    CheckoutText {
        lines,
        buttons: buttons.collect(),
        raised: Vec::new(),
    }
}

#[test]
fn the_total_is_the_sum_that_is_paid() {
    for (lines, button, expected) in [
        (
            "Subtotal\t$18.00\nTotal\t$19.90\nTotal savings $2.00",
            "",
            "19.90 $",
        ),
        ("Total (3 items)\nCAD\n$1,204.50", "", "1,204.50 $"),
        ("Total $5.00 CAD", "", "5.00 CAD"),
        ("Total VAT £1\nTotal £7 (including £1 VAT)", "", "7 £"),
        ("Amount due: £7\nTotal for items £5", "", "7 £"),
        (
            "Zwischensumme 10,00 €\nGesamtsumme inkl. 19% MwSt. 1.011,90 €",
            "",
            "1.011,90 €",
        ),
        ("Total TTC 1\u{202f}011,90\u{a0}€", "", "1\u{202f}011,90 €"),
        ("合計 12,800円", "", "12,800 円"),
        ("Total ₹1,23,456.00", "", "1,23,456.00 ₹"),
        ("Thank you", "Pay R$ 30,00", "30,00 R$"),
    ] {
        let total = checkout_text(lines, &[button])
            .total()
            .unwrap_or_else(|| panic!("{lines}"));
        assert_eq!(format!("{} {}", total.figure, total.mark), expected);
    }
    for unclear in [
        "Total 3 items\nSubtotal",
        "Order total $15\nTotal $19.90",
        "Total $29.90 $19.90",
    ] {
        assert_eq!(checkout_text(unclear, &["Pay"]).total(), None, "{unclear}");
    }
}

#[test]
fn raised_cents_get_their_point_unless_the_same_digits_also_stand_level() {
    let figure = |lines: &str, button: &str, raised: &[(&str, &str)]| {
        let raised = raised
            .iter()
            .map(|&(before, own)| (before.to_owned(), own.to_owned()));
        let text = CheckoutText {
            raised: raised.collect(),
            ..checkout_text(lines, &[button])
        };
        text.total().map_or("none".to_owned(), |total| total.figure)
    };
    let price = ("$19", "90");
    assert_eq!(figure("Total $1990", "", &[price]), "19.90");
    assert_eq!(
        figure("Mug $1990\nTotal $1990", "", &[price, price]),
        "19.90"
    );
    assert_eq!(figure("Pay $1990", "Pay $1990", &[price]), "19.90");
    assert_eq!(
        figure("Total $1,20450", "", &[("$1,204", "50")]),
        "1,204.50"
    );
    assert_eq!(
        figure("Was $1990\nTotal $990", "", &[price, ("$9", "90")]),
        "9.90"
    );

    assert_eq!(figure("Mug $1990\nTotal $1990", "", &[price]), "none");
    assert_eq!(figure("Mug $1990\nTotal $21990", "", &[price]), "none");
    assert_eq!(
        figure("Mug $1990\nSince 1990\nTotal $25", "", &[price]),
        "25"
    );
    assert_eq!(figure("Mug $1990\nTotal $19900", "", &[price]), "19900");
    assert_eq!(
        figure("Total $1990", "", &[("$199", "0"), ("Note", "90")]),
        "1990"
    );
}

#[test]
fn a_button_is_pressed_only_if_it_is_clearly_the_one() {
    assert_eq!(
        checkout_text("", &["Apple Pay", "Apply coupon", "Place order", "Back"]).pay_button(),
        Some(2)
    );
    assert_eq!(
        checkout_text("", &["Buy now", "Complete purchase"]).pay_button(),
        None
    );
    assert_eq!(
        checkout_text("", &["Pay with PayPal", "Help"]).pay_button(),
        None
    );
}

#[test]
fn the_year_goes_first_only_where_a_month_follows_it() {
    let card = CardValues {
        exp_month: "03".into(),
        exp_year: "2041".into(),
        ..Default::default()
    };
    for (placeholder, expected) in [
        ("MM / YY", "03 / 41"),
        ("MMYY", "0341"),
        ("AA/YY", "03/41"),
        ("AA/YYYY", "03/2041"),
        ("LL/AA", "03/41"),
        ("Month/YY", "03/41"),
        ("JJ/MM", "41/03"),
        ("YYYY - MM", "2041-03"),
        ("YYMM", "4103"),
        ("年/月", "41/03"),
    ] {
        let description = FieldDescription {
            placeholder: placeholder.into(),
            ..Default::default()
        };
        let field = Field {
            role: Role::CardExp,
            section: None,
            description,
        };
        let entries = card.entries(&[&field], &List::default()).unwrap();
        assert_eq!(entries[0].values[0].expose(), expected, "{placeholder}");
    }
}

#[test]
fn a_holders_name_is_split_if_it_has_two_parts() {
    let halves = |name: &str| {
        let card = CardValues {
            name: name.into(),
            ..Default::default()
        };
        [Role::GivenName, Role::FamilyName].map(|role| {
            let field = Field {
                role,
                section: None,
                description: Default::default(),
            };
            let entries = card.entries(&[&field], &List::default()).unwrap();
            entries
                .first()
                .map(|entry| entry.values[0].expose().to_owned())
        })
    };
    let expected = ["Anna Maria", "van der Berg"].map(|half| Some(half.to_owned()));
    assert_eq!(halves("Anna Maria van der Berg"), expected);
    assert_eq!(halves("Sukarno"), [None, None]);
    assert_eq!(halves(""), [None, None]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn a_list_gives_the_option_of_that_name_whatever_the_values_say(
        names in prop::collection::btree_set("[a-z]{2,8}", 2..20),
        pick: prop::sample::Index,
    ) {
        let names: Vec<_> = names.into_iter().collect();
        // Each option's value is another's name.
        let values = names.iter().cycle().skip(1);
        let options = names.iter().zip(values);
        let options = options.map(|(text, value)| ListOption { text: text.clone(), value: value.clone() });
        let list = List { options: options.collect(), chosen: None };
        let wanted = pick.get(&names);
        prop_assert_eq!(&list.find(&[wanted.to_uppercase().into()]).unwrap().text, wanted);
        let longer = format!("{wanted}0");
        prop_assert_eq!(list.find(&[longer.into()]), None);
    }

    #[test]
    fn no_text_makes_the_total_panic(lines in "(Total |[0-9.,$€ ]|\\PC|\n){0,40}") {
        let total = checkout_text(&lines, &[]).total();
        prop_assert!(total.is_none_or(|total| lines.contains(&total.figure) || total.figure.contains(' ')));
    }
}
