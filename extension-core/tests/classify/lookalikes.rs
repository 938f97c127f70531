//! Fields that hold the word for a person's detail and ask for something else.

use extension_core::field::{FormKind::*, Role, Role::*};

use crate::sketch::Sketch;

/// The roles of a form with one box, which the page's code calls `name`.
fn roles_of(label: &str, name: &str) -> Vec<Role> {
    let forms = Sketch::new().form("").text(label).named(name).forms();
    forms.into_iter().flat_map(|(_, roles)| roles).collect()
}

#[test]
fn the_name_of_a_thing_is_no_persons() {
    let things = "Boat name|Hamster's name|Name of the recipe|Name des Vereins|Nom du fichier|\
        Nombre de la tienda|Nombre de places|Имя сервера|品牌名称|作品名";
    for label in things.split('|') {
        assert_eq!(roles_of(label, "name"), [], "{label}");
    }
    let people = "Enter name|Legal name|Guest name|Billing name|Name of the applicant|Dein Name|\
        Name (of the one who collects)|Nom du contact|Введите имя|Имя отправителя|担当者名|\
        Nombre de la persona que recibe|Voller Name|Title & Name|宛名";
    for label in people.split('|') {
        assert_eq!(roles_of(label, "name"), [FullName], "{label}");
    }
}

#[test]
fn a_fact_about_a_detail_is_not_the_detail() {
    let facts = [
        ("Phone model", "phone"),
        ("Fax", "phone2"),
        ("Email subject", "email_2"),
        ("Company number", "company"),
        ("Taille de la société", "societe"),
        ("Country of birth", "country"),
        ("Estado civil", "estado"),
        ("Адрес сайта", "address"),
        ("公司规模", "company"),
    ];
    for (label, name) in facts {
        assert_eq!(roles_of(label, name), [], "{label}");
    }
}

#[test]
fn a_choice_a_remark_or_a_reason_leaves_a_detail_what_it_is() {
    for label in [
        "Phone / link",
        "Phone (with extension)",
        "Phone for status",
        "Phone that we text the link to",
    ] {
        assert_eq!(roles_of(label, "phone"), [Phone], "{label}");
    }
    assert_eq!(roles_of("Type your name", ""), [FullName]);
}

#[test]
fn what_a_page_declares_outweighs_an_odd_caption() {
    let page = Sketch::new()
        .text("Badge name")
        .with(|field| field.autocomplete = "name".into());
    assert_eq!(
        page.input("email", "Team email").forms(),
        [(Address, vec![FullName, Email])]
    );
}

#[test]
fn first_last_and_state_have_everyday_senses() {
    for label in [
        "First language",
        "Last school year",
        "Initial offer",
        "Please state why",
    ] {
        assert_eq!(roles_of(label, ""), [], "{label}");
    }
    let page = Sketch::new()
        .text("First *")
        .text("Initial")
        .text("Last or family name");
    assert_eq!(
        page.forms(),
        [(Address, vec![GivenName, MiddleName, FamilyName])]
    );
}

#[test]
fn an_account_may_go_by_the_name_of_a_thing() {
    let page = Sketch::new()
        .form("")
        .text("Character name")
        .password("Password")
        .submit("Log in");
    assert_eq!(page.forms(), [(Login, vec![Username, Password])]);
}

#[test]
fn a_third_partys_details_have_no_role_beside_ones_own() {
    let own = || {
        Sketch::new()
            .form("")
            .text("Name")
            .text("Street")
            .text("Phone")
    };
    let expected = [(Address, vec![FullName, Line1, Phone])];
    for other in [
        "Emergency contact phone",
        "Spouse's first name",
        "Prénom de l'enfant",
    ] {
        assert_eq!(own().text(other).forms(), expected, "{other}");
    }
    let example = own()
        .text("Ciudad")
        .with(|field| field.placeholder = "Madre de Dios".into());
    assert_eq!(
        example.forms(),
        [(Address, vec![FullName, Line1, Phone, City])]
    );
    assert_eq!(
        own().text("Email").named("landlord_email").forms(),
        expected
    );
    let gift = Sketch::new()
        .text("")
        .named("to_name")
        .text("")
        .named("from_email");
    assert_eq!(gift.forms(), [(Address, vec![Email])]);
    let portal = Sketch::new().text("Name").named("doctor[name]");
    let portal = portal.text("Email").named("doctor[email]");
    assert_eq!(portal.forms(), [(Address, vec![FullName, Email])]);
}

#[test]
fn a_name_and_a_company_are_asked_for_once_to_an_address() {
    let page = Sketch::new().form("").text("Your name").text("Company");
    let page = page.text("Company turnover").text("Name");
    assert_eq!(page.forms(), [(Address, vec![FullName, Organization])]);
    let page = Sketch::new()
        .form("")
        .text("Name")
        .text("Email")
        .heading("Shipping address");
    let roles = vec![FullName, Email, FullName, Line1];
    assert_eq!(page.text("Name").text("Street").forms(), [(Address, roles)]);
    let address = |page: Sketch| page.text("Name").text("Company").text("Street");
    let roles = [FullName, Organization, Line1].repeat(2);
    assert_eq!(
        address(address(Sketch::new().form(""))).forms(),
        [(Address, roles)]
    );
}

#[test]
fn a_search_takes_ones_place_but_not_ones_name() {
    let search = |heading, button| {
        let page = Sketch::new().form("").heading(heading);
        page.text("Last name")
            .text("Postcode")
            .submit(button)
            .forms()
    };
    assert_eq!(search("Directory", "Search"), [(Address, vec![PostalCode])]);
    let own = [(Address, vec![FamilyName, PostalCode])];
    assert_eq!(search("Find my booking", "Find"), own);
    assert_eq!(search("Step 2", "Find address"), own);
}

#[test]
fn a_number_without_a_date_may_be_of_another_kind_of_card() {
    let form = |heading, label, button| {
        Sketch::new()
            .form("")
            .heading(heading)
            .text(label)
            .submit(button)
            .forms()
    };
    assert_eq!(form("Renew a loan", "Library card number", "Continue"), []);
    assert_eq!(form("Gift card balance", "Card number", "Check"), []);
    let card = [(Checkout, vec![CardNumber])];
    assert_eq!(form("Payment", "Card number", "Continue"), card);
    assert_eq!(form("Step 3", "Your debit card number", "Continue"), card);
    assert_eq!(Sketch::new().text("Card number").forms(), card);
}

#[test]
fn other_numbers_and_dates_in_a_card_form_are_not_the_cards() {
    let card = || {
        Sketch::new()
            .form("")
            .text("Card number")
            .text("Expiry")
            .text("CVC")
    };
    let expected = [(Checkout, vec![CardNumber, CardExp, CardCvc])];
    for other in ["Cardholder ID number", "Phone on the back of the card"] {
        assert_eq!(card().text(other).forms(), expected, "{other}");
    }
    let start = card().text("Valid from").named("card_month_year");
    assert_eq!(
        start
            .with(|field| field.placeholder = "MM/YY".into())
            .forms(),
        expected
    );
    assert_eq!(card().input("tel", "Table").forms(), expected);
    let framed = Sketch::new()
        .form("")
        .text("Street")
        .text("Number")
        .text("City")
        .text("CVC");
    assert_eq!(framed.forms(), [(Checkout, vec![Line1, City, CardCvc])]);
}

#[test]
fn a_holders_name_is_the_cards_wherever_it_stands() {
    let page = Sketch::new()
        .form("")
        .text("Holder's first name and surname")
        .text("Email");
    let roles = vec![CardName, Email, CardNumber, CardCvc];
    assert_eq!(
        page.text("Card number").text("CVC").forms(),
        [(Checkout, roles)]
    );
    for label in [
        "Nom du porteur",
        "Nombre del tarjetahabiente",
        "Nome completo no cartão",
    ] {
        let page = Sketch::new()
            .form("")
            .text(label)
            .named("name")
            .text("Card number");
        assert_eq!(
            page.forms(),
            [(Checkout, vec![CardName, CardNumber])],
            "{label}"
        );
    }
}

#[test]
fn only_the_street_takes_the_first_line() {
    let book = Sketch::new()
        .text("Address name (e.g. Home)")
        .text("Street")
        .text("Previous address");
    assert_eq!(book.forms(), [(Address, vec![Line1])]);
    let names = ["first_name", "last_name", "company", "address1"];
    let page = names.iter().fold(Sketch::new(), |page, name| {
        page.text("").named(&format!("order[address][{name}]"))
    });
    assert_eq!(
        page.forms(),
        [(Address, vec![GivenName, FamilyName, Organization, Line1])]
    );
    for name in ["company_address", "addressFirstLine"] {
        assert_eq!(roles_of("", name), [Line1], "{name}");
    }
}

#[test]
fn a_list_of_countries_by_itself_chooses_the_sites_edition() {
    let list = |page: Sketch| page.list("Country", &["Australia", "Austria"], 30);
    assert_eq!(list(Sketch::new()).forms(), []);
    let address = [(Address, vec![Country])];
    assert_eq!(
        list(Sketch::new().form("").heading("Delivery")).forms(),
        address
    );
    assert_eq!(
        list(Sketch::new().form("")).submit("Continue").forms(),
        address
    );
}

#[test]
fn a_caption_may_say_how_to_write_a_detail_or_why() {
    for label in ["Phone format: 555-0100", "Telefon mit Durchwahl"] {
        assert_eq!(roles_of(label, "phone"), [Phone], "{label}");
    }
    assert_eq!(roles_of("Email me the link", "email"), [Email]);
    assert_eq!(roles_of("Title and name", "name"), [FullName]);
}
