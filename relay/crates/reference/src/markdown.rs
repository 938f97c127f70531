//! The tools and the errors as Markdown.

use extension_core::tools::{ArgumentSchema, TOOLS, TabChoice, Tool, in_words};
use serde_json::Value;

use crate::schema::{Member, inside_option, members, words};
use crate::{errors, replies, scope};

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
    let tab = ArgumentSchema::of::<TabChoice>();
    let tab_names: Vec<_> = members(tab.as_json()).map(|member| member.name).collect();
    let arguments = tool.arguments.as_json();
    let takes_tab = tab_names
        .iter()
        .all(|name| arguments["properties"].get(name).is_some());
    if takes_tab {
        text += " Takes a [tab](#naming-a-tab).";
    }
    text += "\n\n";
    let own: String = members(arguments)
        .filter(|member| !(takes_tab && tab_names.contains(&member.name)))
        .map(|member| argument_rows("", &member))
        .collect();
    if !own.is_empty() {
        text += &format!("| Argument | Is | Note |\n|---|---|---|\n{own}\n");
    }
    let reply = replies::schema(tool.reply);
    let listed: Vec<_> = members(&reply).map(reply_member).collect();
    text + &format!("Result: {}.\n", listed.join(", "))
}

/// The row for one argument. An object is shown by its members' rows.
fn argument_rows(prefix: &str, argument: &Member) -> String {
    let path = format!("{prefix}{}", argument.marked_name());
    let inner_rows = |separator, object| -> String {
        members(object)
            .map(|member| argument_rows(&format!("{path}{separator}"), &member))
            .collect()
    };
    let schema = &argument.schema;
    if schema["type"] == "object" {
        return inner_rows(".", schema);
    }
    let (kind, note) = (in_words(schema), argument.description.unwrap_or_default());
    format!("| `{path}` | {kind} | {note} |\n") + &inner_rows("[].", &schema["items"])
}

fn reply_member(member: Member) -> String {
    let name = member.marked_name();
    let schema = inside_option(&member.schema).unwrap_or(member.schema);
    let Some(choices) = words(&schema) else {
        return format!("`{name}`");
    };
    let choices = choices.iter().filter_map(Value::as_str);
    let quoted: Vec<_> = choices.map(|word| format!("`{word}`")).collect();
    format!("`{name}` ({})", quoted.join(", "))
}
