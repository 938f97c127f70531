//! A page description with its strings read into concepts, and ways to look around in it.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use super::caption;

use super::guess::{self, Guess};
use super::words::Concepts;
use crate::field::{
    BlockDescription, ButtonDescription, FieldDescription, PageDescription, Position, Role,
    TextDescription,
};

pub type Span = RangeInclusive<Position>;

/// How far up the tree a field's surroundings are searched.
const MAX_ANCESTORS: usize = 64;

pub struct Page<'a> {
    pub description: &'a PageDescription,
    pub inputs: Vec<Input<'a>>,
    pub buttons: Vec<Button<'a>>,
    /// From the title and the path.
    pub words: Concepts,
    pub visible_fields: usize,
    pub has_card_number: bool,
    pub has_street: bool,
    /// One place per block.
    block_words: Vec<OnceCell<Concepts>>,
}

pub struct Input<'a> {
    pub field: &'a FieldDescription,
    pub words: FieldWords,
    pub guess: Guess,
    /// How many words a person sees at it, known here or not. A mere "optional" counts as none.
    pub caption_words: usize,
}

/// What each source says about one field.
#[derive(Default)]
pub struct FieldWords {
    pub label: Concepts,
    pub placeholder: Concepts,
    /// Text beside a field that has no label.
    pub caption: Concepts,
    pub name: Concepts,
    pub id: Concepts,
    pub hints: Concepts,
}

/// Most are far from any form, so their strings are read on first use.
pub struct Button<'a> {
    pub description: &'a ButtonDescription,
    text: OnceCell<Concepts>,
    hints: OnceCell<Concepts>,
}

impl<'a> Page<'a> {
    pub fn read(description: &'a PageDescription) -> Self {
        let buttons = description.buttons.iter().map(|description| Button {
            description,
            text: OnceCell::new(),
            hints: OnceCell::new(),
        });
        let mut page = Self {
            description,
            inputs: Vec::new(),
            buttons: buttons.collect(),
            words: Concepts::of(&description.title) | Concepts::of(&description.path),
            visible_fields: description
                .fields
                .iter()
                .filter(|field| field.visible)
                .count(),
            has_card_number: false,
            has_street: false,
            block_words: vec![OnceCell::new(); description.blocks.len()],
        };
        page.inputs = (0..description.fields.len())
            .map(|at| page.read_field(at))
            .collect();
        page.has_card_number = page.shows(Role::CardNumber);
        page.has_street = page.shows(Role::Line1);
        page
    }

    pub fn block(&self, number: Option<u32>) -> Option<&'a BlockDescription> {
        self.description.blocks.get(number? as usize)
    }

    /// Nearest first.
    pub fn ancestors(
        &self,
        field: &FieldDescription,
    ) -> impl Iterator<Item = &'a BlockDescription> {
        std::iter::successors(self.block(field.block), |block| self.block(block.parent))
            .take(MAX_ANCESTORS)
    }

    /// Each ancestor with what its id and class names say, nearest first.
    pub fn ancestor_words(
        &self,
        field: &FieldDescription,
    ) -> impl Iterator<Item = (&'a BlockDescription, Concepts)> {
        let numbers =
            std::iter::successors(field.block, |number| self.block(Some(*number))?.parent);
        numbers.take(MAX_ANCESTORS).map_while(|number| {
            let block = self.block(Some(number))?;
            let words = self.block_words.get(number as usize)?;
            Some((block, *words.get_or_init(|| Concepts::of(&block.hints))))
        })
    }

    pub fn texts_in(&self, span: &Span) -> &'a [TextDescription] {
        within(&self.description.texts, span, |text| text.position)
    }

    pub fn buttons_in(&self, span: &Span) -> &[Button<'a>] {
        within(&self.buttons, span, |button| button.description.position)
    }

    pub fn inputs_in(&self, span: &Span) -> &[Input<'a>] {
        within(&self.inputs, span, |input| input.field.position)
    }

    /// The one-line boxes that a person can see.
    pub fn boxes(&self) -> impl Iterator<Item = &Input<'a>> + Clone {
        let inputs = self.inputs.iter();
        inputs.filter(|input| input.field.visible && (input.is_text() || input.is_password()))
    }

    pub fn only_searches(&self) -> bool {
        self.boxes().all(|input| input.guess == Guess::Search)
    }

    fn shows(&self, role: Role) -> bool {
        self.inputs
            .iter()
            .any(|input| input.field.visible && input.guess == Guess::Role(role))
    }

    fn read_field(&self, at: usize) -> Input<'a> {
        let field = &self.description.fields[at];
        let first_option = field.options.first().map_or("", String::as_str);
        let caption = caption::find(self, at);
        let words = FieldWords {
            label: Concepts::of(&field.label),
            placeholder: [&field.placeholder, &field.title, first_option]
                .into_iter()
                .map(Concepts::of)
                .collect(),
            caption: Concepts::of(caption.text),
            name: Concepts::of(&field.name),
            id: Concepts::of(&field.id),
            hints: Concepts::of(&field.hints),
        };
        let shown = [&field.label, &field.placeholder, caption.text]
            .into_iter()
            .flat_map(str::split_whitespace);
        let shown = shown.filter(|word| word.chars().any(char::is_alphabetic));
        let caption_words = if caption::is_only_remark(words.shown()) {
            0
        } else {
            shown.count()
        };
        Input {
            field,
            guess: guess::guess(field, &words, caption),
            words,
            caption_words,
        }
    }
}

impl Input<'_> {
    /// Only these may ever be given a password.
    pub fn is_password(&self) -> bool {
        self.field.input_type == "password" || self.field.was_password
    }

    /// A one-line box that shows what is typed.
    pub fn is_text(&self) -> bool {
        matches!(
            self.field.input_type.as_str(),
            "text" | "email" | "tel" | "number"
        ) && !self.is_password()
    }

    /// A text box of which nothing is known, not even that it has a caption.
    pub fn is_wordless(&self) -> bool {
        self.is_text() && self.guess == Guess::Unknown && self.caption_words == 0
    }

    pub fn is_choice(&self) -> bool {
        matches!(self.field.input_type.as_str(), "checkbox" | "radio")
    }

    pub fn autocompletes(&self, token: &str) -> bool {
        self.field
            .autocomplete
            .split(' ')
            .any(|word| word.eq_ignore_ascii_case(token))
    }
}

impl FieldWords {
    /// What a person reads.
    pub fn shown(&self) -> Concepts {
        self.label | self.placeholder | self.caption
    }

    /// What the page's code calls it.
    pub fn coded(&self) -> Concepts {
        self.name | self.id
    }

    pub fn all(&self) -> Concepts {
        self.shown() | self.coded()
    }
}

impl Button<'_> {
    pub fn text(&self) -> Concepts {
        *self
            .text
            .get_or_init(|| Concepts::of(&self.description.text))
    }

    pub fn hints(&self) -> Concepts {
        *self
            .hints
            .get_or_init(|| Concepts::of(&self.description.hints))
    }

    /// Its caption, or its names in the page's code when the caption says nothing known.
    pub fn words(&self) -> Concepts {
        if self.text().is_empty() {
            self.hints()
        } else {
            self.text()
        }
    }
}

/// The part of a list in document order that lies in the span.
fn within<'a, T>(items: &'a [T], span: &Span, position: impl Fn(&T) -> Position) -> &'a [T] {
    let rest = &items[items.partition_point(|item| position(item) < *span.start())..];
    &rest[..rest.partition_point(|item| position(item) <= *span.end())]
}
