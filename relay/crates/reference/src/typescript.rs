//! Writes Rust types, and every type that they mention, as one TypeScript module.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
pub struct Declarations(BTreeMap<String, String>);

impl Declarations {
    #[must_use]
    pub fn with<T: TS + 'static>(mut self) -> Self {
        self.visit::<T>();
        self
    }

    /// For tests: panics unless the file holds these types.
    pub fn assert_matches(&self, path: &str) {
        let mut text =
            "// Generated from Rust by `UPDATE_TYPES=1 cargo test --test types`.\n".to_owned();
        text.extend(
            self.0
                .values()
                .map(|declaration| format!("\nexport {declaration}\n")),
        );
        crate::generated::assert_current(path, &text);
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::default().with_large_int("number");
        let is_named = T::output_path().is_some();
        if is_named && self.0.insert(T::ident(&config), T::decl(&config)).is_none() {
            T::visit_dependencies(self);
        }
    }
}
