//! The tools and the errors as Markdown.

use serde_json::Value;

use super::results::{self, Member};
use super::{errors, scope};
use crate::tools::{Kind, Parameter, TAB, TOOLS, Tool};

pub fn tool_sections() -> String {
    TOOLS.iter().map(section).collect::<Vec<_>>().join("\n")
}

pub fn error_table() -> String {
    let mut table = "| `code` | HTTP | Cause |\n|---|---|---|\n".to_owned();
    for (status, codes) in errors::by_status() {
        table.extend(
            codes
                .iter()
                .map(|(code, cause)| format!("| `{code}` | {status} | {cause} |\n")),
        );
    }
    table
}

fn section(tool: &Tool) -> String {
    let mut text = format!("### `{}`\n\n{}", tool.name.word(), tool.description);
    text.extend(scope(tool.access).map(|scope| format!(" Needs the `{scope}` scope.")));
    let is_tab = |group: &&[Parameter]| names(group).eq(names(TAB));
    let (tab, own): (Vec<_>, Vec<_>) = tool.parameters.iter().copied().partition(is_tab);
    if !tab.is_empty() {
        text += " Takes a [tab](#naming-a-tab).";
    }
    text += "\n\n";
    if !own.is_empty() {
        text += &format!(
            "| Argument | Is | Note |\n|---|---|---|\n{}\n",
            rows("", &own)
        );
    }
    let members: Vec<_> = results::of(tool.name).iter().map(member).collect();
    text + &format!("Result: {}.\n", members.join(", "))
}

fn names(group: &[Parameter]) -> impl Iterator<Item = &'static str> {
    group.iter().map(|parameter| parameter.name)
}

/// A row for each parameter. An object is shown by its members' rows.
fn rows(prefix: &str, groups: &[&[Parameter]]) -> String {
    let row = |parameter: &Parameter| {
        let path = format!(
            "{prefix}{}{}",
            parameter.name,
            if parameter.required { "" } else { "?" }
        );
        let (kind, note) = (parameter.kind.in_words(), parameter.description);
        let own = format!("| `{path}` | {kind} | {note} |\n");
        match parameter.kind {
            Kind::Object(members) => rows(&format!("{path}."), members),
            Kind::List(Kind::Object(members), _) => own + &rows(&format!("{path}[]."), members),
            _ => own,
        }
    };
    groups.iter().copied().flatten().map(row).collect()
}

fn member((name, schema): &Member) -> String {
    let choices = schema["enum"]
        .as_array()
        .or(schema["anyOf"][0]["enum"].as_array());
    let words = choices.into_iter().flatten().filter_map(Value::as_str);
    let words: Vec<_> = words.map(|word| format!("`{word}`")).collect();
    if words.is_empty() {
        format!("`{name}`")
    } else {
        format!("`{name}` ({})", words.join(", "))
    }
}
