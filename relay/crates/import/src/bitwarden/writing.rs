//! The vault's items as Bitwarden's.

use extension_core::secret::Secret;
use extension_core::uri::UriText;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use vault::{Card, CardSecrets, Login, LoginSecrets, Part, Profile};

use super::{CARD, EMAIL, FULL_NAME, IDENTITY, LOGIN, MATCHES};

pub fn document(items: Vec<Value>) -> Secret {
    format!(
        "{:#}\n",
        json!({ "encrypted": false, "folders": [], "items": items })
    )
    .into()
}

pub fn login_item(login: &Login, secrets: &LoginSecrets) -> Value {
    let uris = login
        .uris
        .iter()
        .cloned()
        .map(UriText::from)
        .map(|UriText { uri, strategy }| {
            let code = MATCHES
                .iter()
                .find(|(_, known)| *known == strategy)
                .map(|(code, _)| code);
            json!({ "match": code, "uri": uri })
        });
    let mut item = item(LOGIN, &login.name, (EMAIL, login.email.as_deref()));
    item["login"] = json!({
        "uris": uris.collect::<Vec<_>>(),
        "username": login.username,
        "password": secrets.password.as_ref().map(ExposeSecret::expose_secret),
        "totp": secrets.totp.as_ref().map(|it| it.link().expose_secret()),
    });
    item
}

pub fn card_item(card: &Card, secrets: &CardSecrets) -> Value {
    let mut item = item(CARD, &card.label, ("", None));
    item["card"] = json!({
        "cardholderName": secrets.name,
        "brand": card.brand,
        "number": secrets.number.expose_secret(),
        "expMonth": card.expiry.month.to_string(),
        "expYear": card.expiry.year.to_string(),
        "code": secrets.cvc.as_ref().map(ExposeSecret::expose_secret),
    });
    item
}

pub fn address_item(name: &str, profile: &Profile) -> Value {
    let part = |part| profile.get(&part);
    let mut item = item(
        IDENTITY,
        name,
        (FULL_NAME, part(Part::FullName).map(Secret::expose)),
    );
    item["identity"] = json!({
        "firstName": part(Part::GivenName),
        "middleName": part(Part::MiddleName),
        "lastName": part(Part::FamilyName),
        "company": part(Part::Organization),
        "address1": part(Part::Line1),
        "address2": part(Part::Line2),
        "city": part(Part::City),
        "state": part(Part::Region),
        "postalCode": part(Part::PostalCode),
        "country": part(Part::Country),
        "phone": part(Part::Phone),
        "email": part(Part::Email),
    });
    item
}

fn item(kind: u64, name: &str, (field, value): (&str, Option<&str>)) -> Value {
    let fields = value.map(|value| json!({ "name": field, "value": value, "type": 0 }));
    json!({ "type": kind, "name": name, "notes": null, "favorite": false, "fields": fields.as_slice() })
}
