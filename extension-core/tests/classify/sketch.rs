//! Builds page descriptions the way the content script would, from a list of what a page holds.

use extension_core::classify::classify;
use extension_core::field::*;

#[derive(Debug, Default)]
pub struct Sketch {
    pub page: PageDescription,
    position: Position,
    form: Option<u32>,
}

impl Sketch {
    pub fn new() -> Self {
        Self::default()
    }

    /// Opens a `<form>`, which lasts until the next one.
    pub fn form(mut self, hints: &str) -> Self {
        self.form = None;
        let start = self.advance();
        self.form = Some(self.page.blocks.len() as u32);
        let block = BlockDescription {
            start,
            tag: "form".into(),
            hints: hints.into(),
            ..<_>::default()
        };
        self.page.blocks.push(block);
        self
    }

    pub fn input(mut self, input_type: &str, label: &str) -> Self {
        let position = self.advance();
        self.page.fields.push(FieldDescription {
            handle: position,
            index: self.page.fields.len() as u32,
            position,
            block: self.form,
            form: self.form,
            input_type: input_type.into(),
            label: label.into(),
            visible: true,
            ..<_>::default()
        });
        self
    }

    pub fn text(self, label: &str) -> Self {
        self.input("text", label)
    }

    pub fn password(self, label: &str) -> Self {
        self.input("password", label)
    }

    pub fn list(self, label: &str, options: &[&str], count: u32) -> Self {
        self.input("select-one", label).with(|field| {
            field.options = options.iter().map(ToString::to_string).collect();
            field.option_count = count;
        })
    }

    /// Changes the last field.
    pub fn with(mut self, change: impl FnOnce(&mut FieldDescription)) -> Self {
        self.page.fields.last_mut().map(change);
        self
    }

    pub fn named(self, name: &str) -> Self {
        self.with(|field| field.name = name.into())
    }

    pub fn hidden(self) -> Self {
        self.with(|field| field.visible = false)
    }

    pub fn submit(self, text: &str) -> Self {
        self.control(ButtonKind::Submit, text)
    }

    pub fn button(self, text: &str) -> Self {
        self.control(ButtonKind::Button, text)
    }

    pub fn link(self, text: &str) -> Self {
        self.control(ButtonKind::Link, text)
    }

    pub fn heading(self, text: &str) -> Self {
        self.says(TextKind::Heading, text)
    }

    pub fn says(mut self, kind: TextKind, text: &str) -> Self {
        let position = self.advance();
        self.page.texts.push(TextDescription {
            position,
            kind,
            text: text.into(),
        });
        self
    }

    /// Each form's kind and roles.
    pub fn forms(&self) -> Vec<(FormKind, Vec<Role>)> {
        let roles = |form: &Form| form.fields.iter().map(|field| field.role).collect();
        classify(&self.page)
            .iter()
            .map(|form| (form.kind, roles(form)))
            .collect()
    }

    /// The caption of the control that sends the first form.
    pub fn sender(&self) -> Option<&str> {
        let handle = classify(&self.page).first()?.submit?;
        let button = self
            .page
            .buttons
            .iter()
            .find(|button| button.handle == handle)?;
        Some(&button.text)
    }

    fn control(mut self, kind: ButtonKind, text: &str) -> Self {
        let position = self.advance();
        self.page.buttons.push(ButtonDescription {
            handle: position,
            position,
            form: self.form,
            kind,
            text: text.into(),
            visible: true,
            ..<_>::default()
        });
        self
    }

    fn advance(&mut self) -> Position {
        self.position += 1;
        if let Some(form) = self.form {
            self.page.blocks[form as usize].end = self.position;
        }
        self.position
    }
}
