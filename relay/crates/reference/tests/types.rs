//! The files that are generated from Rust. `UPDATE_TYPES=1` rewrites them.

use extension_core::page::Look;
use extension_core::session::{Effect, Event, Status};
use reference::{Declarations, assert_current};

#[test]
fn the_typescript_types_are_current() {
    let all = Declarations::default()
        .with::<Event>()
        .with::<Effect>()
        .with::<Status>()
        .with::<Look>();
    all.assert_matches(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../../extension/src/types.ts"
    ));
}

#[test]
fn the_openapi_document_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/openapi.json");
    assert_current(path, &format!("{:#}\n", reference::openapi()));
}

#[test]
fn the_tool_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/tools.md");
    let mut page = std::fs::read_to_string(path).unwrap();
    for (name, text) in [
        ("tools", reference::tool_sections()),
        ("errors", reference::error_table()),
    ] {
        let opening = format!("<!-- generated: {name} -->");
        let start = page.find(&opening).unwrap() + opening.len();
        let length = page[start..].find("<!-- end -->").unwrap();
        page.replace_range(start..start + length, &format!("\n\n{text}\n"));
    }
    assert_current(path, &page);
}
