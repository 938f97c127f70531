//! What a page's HTML says as the server sent it, before any script has changed it.

use extension_core::checkout::{CheckoutButton, CheckoutText};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use url::Url;

use super::members::Member;
use super::names::{is_cvc_like, is_number_like};
use super::text::{contains_any, is_listed};
use crate::SecretField;

/// Elements that do not begin a new line of text.
const INLINE: &str =
    "a abbr b bdi big del em font i ins label mark s small span strong sub sup td th u";

#[derive(Default)]
pub struct Html {
    pub checkout_text: CheckoutText,
    pub forms: Vec<Form>,
    /// The text of each inline script.
    pub scripts: Vec<String>,
    pub script_addresses: Vec<Url>,
    /// The attributes that are meant for scripts, one on each line as `name="value"`. Text that is
    /// meant for a reader is left out, since a buyer may have written it.
    pub settings: String,
    /// The same attributes, as named values.
    pub members: Vec<Member>,
    /// The name of every field, inside a form or not.
    pub field_names: Vec<String>,
}

pub struct Form {
    /// Its own action, then that of any button which has another.
    pub actions: Vec<Url>,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: String,
    pub value: String,
    pub kind: FieldKind,
    /// Its value is sent if the buyer does nothing, which that of an unticked box is not.
    pub is_preset: bool,
    /// The buyer types it, as opposed to picking it.
    pub is_text: bool,
    autocomplete: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldKind {
    Hidden,
    /// A box to tick or a button, whose value is the server's.
    Fixed,
    /// The buyer types or picks its value.
    Open,
}

/// How far the `select` that is the form's last field has been read.
#[derive(PartialEq)]
enum List {
    Closed,
    Empty,
    /// The chosen option has no `value`, so its text is sent.
    AwaitsText,
    Chosen,
}

struct Reader {
    html: Html,
    page: Url,
    base: Url,
    line: String,
    is_in_form: bool,
    /// The element whose text is not shown, such as a script.
    unshown: Option<String>,
    /// The text of the open button so far.
    button: Option<String>,
    is_raised: bool,
    list: List,
}

impl Html {
    pub fn read(text: &str, address: &Url) -> Self {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let mut reader = Reader {
            html: Self::default(),
            page: address.clone(),
            base: address.clone(),
            line: String::new(),
            is_in_form: false,
            unshown: None,
            button: None,
            is_raised: false,
            list: List::Closed,
        };
        for token in Tokenizer::new_with_emitter(text, emitter).flatten() {
            match token {
                Token::StartTag(tag) => reader.open(&tag),
                Token::EndTag(tag) => reader.close(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => reader.add_text(&String::from_utf8_lossy(&text)),
                _ => {}
            }
        }
        reader.end_line();
        reader.html
    }
}

impl Form {
    /// How many of a card's number, security code and expiry it asks for. Zero without the number.
    pub fn card_fields(&self) -> usize {
        let has = |token: &str, is_named: fn(&SecretField) -> bool| {
            self.fields.iter().any(|field| {
                // A number may be split over boxes such as `cardNumber1`.
                let name = field.name.trim_end_matches(|it: char| it.is_ascii_digit());
                field.autocomplete.contains(token) || is_named(&SecretField::Form(name.to_owned()))
            })
        };
        if !has("cc-number", is_number_like) {
            return 0;
        }
        let is_expiry = |it: &SecretField| contains_any(it.name().unwrap_or_default(), "exp");
        1 + usize::from(has("cc-csc", is_cvc_like)) + usize::from(has("cc-exp", is_expiry))
    }
}

impl Reader {
    fn open(&mut self, tag: &StartTag<()>) {
        let name = String::from_utf8_lossy(&tag.name);
        self.separate(&name);
        for (key, value) in &tag.attributes {
            let key = String::from_utf8_lossy(key);
            if key.starts_with("data-") || key.starts_with("on") || name.contains('-') {
                self.add_setting(&key, &String::from_utf8_lossy(value));
            }
        }
        let address = |key| {
            self.base
                .join(&attribute(tag, key).filter(|it| !it.is_empty())?)
                .ok()
        };
        match &*name {
            "base" => self.base = address("href").unwrap_or(self.page.clone()),
            "form" if !self.is_in_form => {
                let actions = vec![address("action").unwrap_or(self.page.clone())];
                let fields = Vec::new();
                self.html.forms.push(Form { actions, fields });
                self.is_in_form = true;
            }
            "input" | "select" | "textarea" | "button" => {
                self.add_field(&name, tag, address("formaction"));
            }
            "script" => {
                self.html.script_addresses.extend(address("src"));
                self.html.scripts.push(String::new());
            }
            "iframe" => self.add_setting("src", &attribute(tag, "src").unwrap_or_default()),
            "meta" => {
                if let (Some(key), Some(value)) =
                    (attribute(tag, "name"), attribute(tag, "content"))
                {
                    self.add_setting(&key, &value);
                }
            }
            "option" => self.add_option(tag),
            "sup" => self.is_raised = true,
            _ => {}
        }
        if is_listed(&name, "script style textarea title") {
            self.unshown = Some(name.into_owned());
        }
    }

    fn close(&mut self, name: &str) {
        self.separate(name);
        self.unshown = None;
        match name {
            "form" => self.is_in_form = false,
            "select" => self.list = List::Closed,
            "sup" => self.is_raised = false,
            "button" => {
                if let Some(text) = self.button.take() {
                    self.add_button(text);
                }
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        match (self.unshown.as_deref(), self.html.scripts.last_mut()) {
            (Some("script"), Some(script)) => return script.push_str(text),
            (Some(_), _) => return,
            (None, _) => {}
        }
        if self.list == List::AwaitsText {
            self.choose(collapsed(text));
        }
        // Two raised digits straight after a figure are its cents.
        let is_digit = |it: char| it.is_ascii_digit();
        let are_cents = self.is_raised
            && text.len() == 2
            && text.chars().all(is_digit)
            && self.line.ends_with(is_digit);
        for shown in [&mut self.line].into_iter().chain(&mut self.button) {
            shown.extend(are_cents.then_some('.'));
            shown.push_str(text);
        }
    }

    fn add_field(&mut self, element: &str, tag: &StartTag<()>, action: Option<Url>) {
        let text = |key| attribute(tag, key).unwrap_or_default();
        let (name, input_type) = (text("name"), text("type").to_ascii_lowercase());
        let kind = match input_type.as_str() {
            "hidden" => FieldKind::Hidden,
            "checkbox" | "radio" | "submit" => FieldKind::Fixed,
            _ if element == "button" => FieldKind::Fixed,
            _ => FieldKind::Open,
        };
        let unset = if input_type == "checkbox" { "on" } else { "" };
        let value = attribute(tag, "value").unwrap_or(unset.to_owned());
        if kind == FieldKind::Hidden {
            self.add_setting(&name, &value);
        }
        if element == "button" {
            self.button = Some(String::new());
        } else if input_type == "submit" {
            self.add_button(value.clone());
        }
        self.html.field_names.push(name.clone());
        let is_sent = self.is_in_form && attribute(tag, "disabled").is_none();
        let is_asked = self.is_in_form && kind != FieldKind::Hidden;
        if let Some(form) = self.html.forms.last_mut().filter(|_| is_sent || is_asked) {
            form.actions.extend(action);
            form.fields.push(Field {
                name,
                value,
                kind,
                is_preset: !is_listed(&input_type, "checkbox radio")
                    || attribute(tag, "checked").is_some(),
                is_text: kind == FieldKind::Open && element != "select",
                autocomplete: text("autocomplete"),
            });
            self.list = if element == "select" {
                List::Empty
            } else {
                List::Closed
            };
        }
    }

    /// A list's value is that of its selected option, or else of its first.
    fn add_option(&mut self, tag: &StartTag<()>) {
        let is_selected = self.list != List::Closed && attribute(tag, "selected").is_some();
        if is_selected || self.list == List::Empty {
            match attribute(tag, "value") {
                Some(value) => self.choose(value),
                None => self.list = List::AwaitsText,
            }
        }
    }

    fn choose(&mut self, value: String) {
        self.list = List::Chosen;
        if let Some(field) = self
            .html
            .forms
            .last_mut()
            .and_then(|it| it.fields.last_mut())
        {
            field.value = value;
        }
    }

    fn add_button(&mut self, text: String) {
        let form = self.html.forms.last().filter(|_| self.is_in_form);
        self.html.checkout_text.buttons.push(CheckoutButton {
            handle: 0,
            text: collapsed(&text),
            sends_card: form.is_some_and(|it| it.card_fields() > 0),
            distance: 0,
        });
    }

    fn add_setting(&mut self, name: &str, value: &str) {
        self.html.settings.extend([name, "=\"", value, "\"\n"]);
        self.html.members.extend(Member::all_in_text(name, value));
    }

    fn separate(&mut self, element: &str) {
        if !is_listed(element, INLINE) {
            self.end_line();
        } else if is_listed(element, "td th") {
            self.line.push(' ');
        }
    }

    fn end_line(&mut self) {
        let line = collapsed(&std::mem::take(&mut self.line));
        self.html
            .checkout_text
            .lines
            .extend((!line.is_empty()).then_some(line));
    }
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    let value = tag.attributes.get(name.as_bytes())?;
    Some(String::from_utf8_lossy(value).into_owned())
}

fn collapsed(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
