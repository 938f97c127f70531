//! What the content script says about a document, and the roles that its fields can have.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The content script's name for an element. It lasts as long as the element does.
pub type Handle = u32;

/// One document. Every string in it comes from the page and is untrusted. It holds no field's value.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PageDescription {
    pub fields: Vec<FieldDescription>,
    /// The buttons and links near the fields, in document order.
    pub buttons: Vec<ButtonDescription>,
    /// The visible text near the fields, and every visible alert, in document order.
    pub texts: Vec<TextDescription>,
    /// The forms and the ancestors of the fields. A parent comes before its children.
    pub blocks: Vec<BlockDescription>,
    /// The visible frames and challenge widgets.
    pub widgets: Vec<WidgetDescription>,
    pub title: String,
    /// The path of the document's address.
    pub path: String,
    /// The document is past the collector's size limits, so `fields` is empty.
    pub too_large: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct FieldDescription {
    pub handle: Handle,
    /// Its place among the document's `input, select, textarea`, shadow roots walked in place.
    pub index: u32,
    /// The element's `type` property: `text`, `password`, `select-one`, `textarea` and so on.
    pub input_type: String,
    pub label: String,
    pub visible: bool,
    /// It is a password field, or was one when the content script last saw it.
    pub was_password: bool,
    pub has_value: bool,
    /// Its value was put there from the vault.
    pub from_vault: bool,
    pub max_length: Option<u32>,
    pub position: Position,
    /// Its parent, as a place in `blocks`.
    pub block: Option<u32>,
    /// The form that owns or surrounds it, as a place in `blocks`.
    pub form: Option<u32>,
    pub name: String,
    pub id: String,
    pub autocomplete: String,
    pub placeholder: String,
    pub title: String,
    /// Class names, and the attributes that frameworks and tests name a field by.
    pub hints: String,
    pub input_mode: String,
    pub pattern: String,
    pub disabled: bool,
    pub read_only: bool,
    /// The page keeps it from the keyboard or from screen readers, as it does a decoy.
    pub skipped: bool,
    /// The page marks it `aria-invalid`.
    pub invalid: bool,
    /// The text of a list's first few options.
    pub options: Vec<String>,
    pub option_count: u32,
}

/// A node's rank in a walk of the whole document. It orders fields, buttons, text and blocks.
pub type Position = u32;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ButtonDescription {
    pub handle: Handle,
    pub position: Position,
    /// The form that owns or surrounds it, as a place in `blocks`.
    pub form: Option<u32>,
    pub kind: ButtonKind,
    pub text: String,
    /// Its id, name and class names.
    pub hints: String,
    pub visible: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ButtonKind {
    /// The browser sends its form when it is pressed.
    Submit,
    /// A script decides what it does.
    #[default]
    Button,
    /// It leads to another address.
    Link,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct TextDescription {
    pub position: Position,
    pub kind: TextKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TextKind {
    #[default]
    Plain,
    Heading,
    /// Part of a label that is tied to a field.
    Label,
    /// Inside an element that has an alert role or is styled as an error.
    Alert,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct BlockDescription {
    pub parent: Option<u32>,
    /// Its own position.
    pub start: Position,
    /// The position of the last node inside it.
    pub end: Position,
    /// Its `role` attribute, or else its tag name.
    pub tag: String,
    /// Its id and class names; for a form also its name and label.
    pub hints: String,
    /// A form's `action`, without the query.
    pub action: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct WidgetDescription {
    /// Its title, id, class names and address without the query.
    pub hints: String,
    pub width: u32,
    pub height: u32,
    /// It is a badge that only announces a check made in the background.
    pub badge: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Username,
    Password,
    NewPassword,
    Totp,
    CardNumber,
    CardName,
    CardExp,
    CardExpMonth,
    CardExpYear,
    CardCvc,
    GivenName,
    MiddleName,
    FamilyName,
    FullName,
    Organization,
    Line1,
    Line2,
    City,
    Region,
    PostalCode,
    Country,
    Phone,
    Email,
}

impl Role {
    pub fn is_card(self) -> bool {
        use Role::*;
        matches!(
            self,
            CardNumber | CardName | CardExp | CardExpMonth | CardExpYear | CardCvc
        )
    }

    /// A part of a name or an address, a phone number or an email address.
    pub fn is_contact(self) -> bool {
        use Role::*;
        !self.is_card() && !matches!(self, Username | Password | NewPassword | Totp)
    }
}

/// Which of an order's two addresses a field belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    Billing,
    Shipping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FormKind {
    Login,
    SignUp,
    ChangePassword,
    Code,
    Checkout,
    Address,
}

/// Fields that belong together, whether or not a `<form>` element holds them.
#[derive(Clone, Debug)]
pub struct Form {
    pub kind: FormKind,
    /// In document order. Fields with no role are left out.
    pub fields: Vec<Field>,
    /// The control that sends this form, or moves it to its next step.
    pub submit: Option<Handle>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub role: Role,
    /// Only for a contact role, and only if the page says which.
    pub section: Option<Section>,
    pub description: FieldDescription,
}
