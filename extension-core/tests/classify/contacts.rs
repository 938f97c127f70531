use extension_core::field::{FormKind::*, Role::*};

use crate::sketch::Sketch;

#[test]
fn a_card_form_gives_vague_fields_their_meaning() {
    let page = Sketch::new().form("").text("Name").text("Card number");
    let page = page
        .list("", &["01", "02", "03"], 12)
        .list("", &["2030", "2031"], 10);
    let roles = vec![CardName, CardNumber, CardExpMonth, CardExpYear, CardCvc];
    assert_eq!(
        page.password("Security code").submit("Pay").forms(),
        [(Checkout, roles)]
    );
}

#[test]
fn the_most_specific_part_of_a_name_wins() {
    let names = [
        "billingAddressLine1",
        "billingAddressLine2",
        "billingAddressCity",
        "addr_zip",
    ];
    let page = names
        .iter()
        .fold(Sketch::new(), |page, name| page.text("").named(name));
    assert_eq!(
        page.forms(),
        [(Address, vec![Line1, Line2, City, PostalCode])]
    );
}

#[test]
fn a_bare_name_takes_the_part_that_is_missing() {
    let french = Sketch::new().text("Prénom").text("Nom");
    assert_eq!(french.forms(), [(Address, vec![GivenName, FamilyName])]);
    let spanish = Sketch::new().text("Nombre").text("Apellidos");
    assert_eq!(spanish.forms(), [(Address, vec![GivenName, FamilyName])]);
}

#[test]
fn somebody_elses_details_have_no_role_unless_a_parcel_goes_there() {
    let own = || {
        Sketch::new()
            .form("")
            .text("Your name")
            .named("friend_from")
            .text("Your email")
    };
    for other in ["Friend's email", "Email de votre ami", "Recipient's e-mail"] {
        assert_eq!(
            own().text(other).forms(),
            [(Address, vec![FullName, Email])],
            "{other}"
        );
    }
    assert_eq!(
        own().text("Name").named("friend_name").forms(),
        [(Address, vec![FullName, Email])]
    );
    let parcel = Sketch::new()
        .text("Recipient name")
        .text("Street")
        .text("Recipient phone");
    assert_eq!(parcel.forms(), [(Address, vec![FullName, Line1, Phone])]);
}

#[test]
fn the_ends_of_a_journey_are_no_address() {
    assert_eq!(
        Sketch::new()
            .text("Departure city")
            .text("Ville d'arrivée")
            .forms(),
        []
    );
}

#[test]
fn a_cards_other_dates_and_its_pin_have_no_role() {
    let date = |page: Sketch, label| {
        page.list(label, &["01", "02", "03"], 12)
            .list("", &["2030", "2031"], 10)
    };
    let page = date(Sketch::new().form("").text("Card number"), "Start date");
    let page = date(date(page, "Expiry"), "")
        .text("Issue number")
        .password("Card PIN");
    assert_eq!(
        page.forms(),
        [(Checkout, vec![CardNumber, CardExpMonth, CardExpYear])]
    );
}

#[test]
fn a_number_goes_on_through_boxes_that_are_masked_or_named_as_its_parts() {
    let short = |page: Sketch, name| page.named(name).with(|field| field.max_length = Some(4));
    let phone = short(Sketch::new().text("Phone"), "area");
    let phone = short(short(phone.text(""), "homePrefix").text(""), "homeSuffix");
    assert_eq!(phone.forms(), [(Address, vec![Phone; 3])]);
    let card = short(Sketch::new().text("Card number"), "n1");
    let card = short(
        short(short(card.password(""), "n2").password(""), "n3").text(""),
        "n4",
    );
    assert_eq!(card.forms(), [(Checkout, vec![CardNumber; 4])]);
}

#[test]
fn a_spare_line_before_the_first_does_not_take_the_street() {
    let page = Sketch::new().text("Company / care of").named("address3");
    let page = page.with(|field| field.autocomplete = "address-line2".into());
    let page = page.text("Address line 1").text("Address line 2");
    assert_eq!(page.forms(), [(Address, vec![Organization, Line1, Line2])]);
}
