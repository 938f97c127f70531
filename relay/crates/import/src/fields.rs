//! What each manager calls each thing. One table serves CSV headings and JSON members alike.

use std::rc::Rc;

use extension_core::secret::Secret;
use serde_json::Value;
use vault::Part;

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Kind,
    Folder,
    Archived,
    Name,
    Notes,
    Custom,
    Url,
    /// Several, with only commas between them.
    UrlList,
    Username,
    Email,
    Password,
    Totp,
    Cardholder,
    CardNumber,
    Cvc,
    Expiry,
    ExpiryMonth,
    ExpiryYear,
    Street,
    MoreStreet,
}

/// The parts of an address that are one field each, with their [`plain`] names, the best first. The
/// street's lines are put together.
pub const ADDRESS: &[(Part, &[&str])] = &[
    (Part::GivenName, &["firstname"]),
    (Part::MiddleName, &["middlename", "initial"]),
    (Part::FamilyName, &["lastname"]),
    (Part::FullName, &["fullname", "addressrecipient"]),
    (Part::Organization, &["organization", "company"]),
    (Part::City, &["city", "citytown"]),
    (Part::Region, &["state", "stateorprovince", "county"]),
    (
        Part::PostalCode,
        &["postalcode", "zip", "zippostalcode", "ziporpostalcode"],
    ),
    (Part::Country, &["country", "countryorregion"]),
    (
        Part::Phone,
        &[
            "phone",
            "phonenumber",
            "defphone",
            "mobilephone",
            "cellphone",
            "homephone",
        ],
    ),
    (Part::Email, Slot::Email.names()),
];

/// What is read of a login.
pub const LOGIN: &[Slot] = {
    use Slot::*;
    &[
        Kind, Folder, Archived, Name, Notes, Custom, Url, UrlList, Username, Email, Password, Totp,
    ]
};

/// Columns that nobody will miss.
pub const BOOKKEEPING: &[&str] = &[
    "category",
    "collections",
    "created",
    "createtime",
    "fav",
    "favorite",
    "folder",
    "formactionorigin",
    "grouping",
    "guid",
    "httprealm",
    "icon",
    "lastmodified",
    "modifytime",
    "reprompt",
    "tags",
    "timecreated",
    "timelastused",
    "timepasswordchanged",
    "uuid",
    "vault",
];

/// An entry's values, by [`plain`] names. Empty ones are not kept.
#[derive(Default)]
pub struct Fields(Vec<(Rc<str>, Secret)>);

impl Slot {
    /// Its [`plain`] names, the best first.
    pub const fn names(self) -> &'static [&'static str] {
        use Slot::*;
        match self {
            Kind => &["notetype", "type"],
            Folder => &["group"],
            Archived => &["archived", "archiveddate"],
            Name => &["itemname", "name", "title", "account"],
            Notes => &["notes", "note", "notesplain", "extra", "comments"],
            Custom => &[
                "fields",
                "username2",
                "username3",
                "ssn",
                "socialsecuritynumber",
                "passportnumber",
                "licensenumber",
            ],
            Url => &[
                "url", "urls", "uri", "website", "hostname", "loginurl", "site",
            ],
            UrlList => &["loginuri"],
            Username => &[
                "username",
                "loginusername",
                "itemusername",
                "loginname",
                "login",
                "user",
                "userid",
            ],
            Email => &["email", "itememail", "emailaddress"],
            Password => &["password", "loginpassword"],
            Totp => &[
                "totp",
                "logintotp",
                "totpuri",
                "otpauth",
                "otpurl",
                "otpsecret",
                "otp",
            ],
            Cardholder => &[
                "cardholdername",
                "cardholder",
                "nameoncard",
                "accountholder",
                "accountname",
            ],
            CardNumber => &["ccnumber", "ccnum", "number"],
            Cvc => &["code", "cvv", "securitycode", "verificationnumber"],
            Expiry => &["expirationdate", "expiry"],
            ExpiryMonth => &["expmonth", "expirationmonth"],
            ExpiryYear => &["expyear", "expirationyear"],
            Street => &["address1", "streetaddress", "street", "address"],
            MoreStreet => &[
                "address2",
                "address3",
                "addressbuilding",
                "addressfloor",
                "floor",
                "addressapartment",
            ],
        }
    }
}

impl Fields {
    /// The strings and numbers of a JSON object.
    pub fn of(object: &Value) -> Self {
        let mut fields = Self::default();
        fields.add_members(object);
        fields
    }

    pub fn add_members(&mut self, object: &Value) {
        for (name, value) in object.as_object().into_iter().flatten() {
            self.add_json(name, value);
        }
    }

    pub fn add_json(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) => self.add(&plain(name), text),
            Value::Number(number) => self.add(&plain(name), &number.to_string()),
            _ => {}
        }
    }

    pub fn add(&mut self, plain_name: &Rc<str>, value: &str) {
        if !value.is_empty() {
            self.0.push((plain_name.clone(), value.into()));
        }
    }

    pub fn set(&mut self, slot: Slot, value: &str) {
        self.add(&slot.names()[0].into(), value);
    }

    pub fn all(&self, slot: Slot) -> impl Iterator<Item = &str> {
        self.named(slot.names())
    }

    pub fn named(&self, names: &'static [&'static str]) -> impl Iterator<Item = &str> {
        names.iter().flat_map(|wanted| {
            let named = self.0.iter().filter(move |(name, _)| **name == **wanted);
            named.map(|(_, value)| value.expose())
        })
    }

    pub fn get(&self, slot: Slot) -> &str {
        self.all(slot).next().unwrap_or_default()
    }

    pub fn secret(&self, slot: Slot) -> Option<Secret> {
        self.all(slot).next().map(Secret::from)
    }
}

/// `Login Name`, `login_name` and `loginName` are all `loginname`.
pub fn plain(name: &str) -> Rc<str> {
    name.replace(|c: char| !c.is_alphanumeric(), "")
        .to_lowercase()
        .into()
}
