//! Waiting requests and live grants on the command line.

use std::collections::HashSet;

use extension_core::approval::{Input, RequestView};
use extension_core::error::Result;
use extension_core::secret::Secret;
use extension_core::tools::word;
use serde_json::{Value, json};
use vault::LoginChanges;

use super::arguments::Approval;
use super::client::OwnerClient;
use super::output::{Column, Output, table, text, time};
use super::secrets;
use crate::owner::OwnerRequest;

const GRANTS: &[Column] = &[
    ("GRANT", |row| text(&row["id"])),
    ("KEY", |row| text(&row["key"])),
    ("LOGIN", |row| text(&row["login"])),
    ("SITE", |row| text(&row["site"])),
    ("COVERS", |row| text(&row["covers"])),
    ("SCOPE", |row| text(&row["scope"])),
    ("ENDS", |row| time(&row["expires"])),
];

/// Prints each request as it arrives, until interrupted.
pub fn watch(owner: &OwnerClient, output: Output) -> Result<()> {
    eprintln!("Waiting for requests. Press Ctrl-C to stop.");
    let (mut after, mut shown) = (None, HashSet::new());
    loop {
        let overview = owner.ask(&OwnerRequest::Overview { after })?;
        after = overview["revision"].as_u64();
        let waiting = requests(&overview);
        for request in waiting
            .iter()
            .filter(|request| !shown.contains(&request.id))
        {
            // The bell calls an owner who is looking at another window.
            output.print(&json!(request), &format!("\u{7}{}", describe(request)));
        }
        shown = waiting.into_iter().map(|request| request.id).collect();
    }
}

/// Asks for whatever the request needs typed.
pub fn approval(owner: &OwnerClient, approval: Approval) -> Result<OwnerRequest> {
    let Approval {
        request,
        scope,
        username,
        password_stdin,
        code_stdin,
    } = approval;
    let waiting = requests(&owner.ask(&OwnerRequest::Overview { after: None })?);
    let (mut login, mut code) = (None, None);
    match waiting
        .iter()
        .find(|view| view.id == request)
        .and_then(|view| view.input)
    {
        Some(Input::Login) => {
            let password = Some(secrets::password(password_stdin)?);
            let username = username.map(Secret::from);
            login = Some(LoginChanges {
                username: username.map(|it| it.expose().to_owned()),
                password,
                ..LoginChanges::default()
            });
        }
        Some(Input::Code) if code_stdin => code = Some(secrets::from_stdin()?),
        Some(Input::Code) => {
            code = Some(secrets::prompt("The site's code: ", "pass --code-stdin")?)
        }
        None => {}
    }
    Ok(OwnerRequest::Approve {
        request,
        scope,
        login,
        code,
    })
}

pub fn in_words(overview: &Value) -> String {
    let waiting: Vec<_> = requests(overview).iter().map(describe).collect();
    let waiting = if waiting.is_empty() {
        "No request is waiting.\n".to_owned()
    } else {
        waiting.join("\n")
    };
    format!(
        "{waiting}\n{}",
        table(&overview["grants"], GRANTS, "No grant is live.")
    )
}

fn requests(overview: &Value) -> Vec<RequestView> {
    serde_json::from_value(overview["requests"].clone()).unwrap_or_default()
}

fn describe(request: &RequestView) -> String {
    let mut lines = vec![request.summary.clone()];
    lines.extend(
        request
            .facts
            .iter()
            .map(|fact| format!("  {}: {}", fact.label, fact.value)),
    );
    lines.extend(
        request
            .warning
            .iter()
            .map(|warning| format!("  Note: {warning}")),
    );
    let scopes: Vec<_> = request
        .choices
        .iter()
        .map(|choice| word(choice.scope))
        .collect();
    let option = if scopes.is_empty() {
        String::new()
    } else {
        format!(" [--scope {}]", scopes.join("|"))
    };
    lines.push(format!(
        "  Before {}: blindfill approval approve {}{option}",
        time(&json!(request.expires)),
        request.id
    ));
    lines
        .iter()
        .map(|line| extension_core::redact::capped(line, usize::MAX) + "\n")
        .collect()
}
