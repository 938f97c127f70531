//! Waiting requests and live grants on the command line.

use std::collections::HashSet;
use std::convert::Infallible;

use clap::{Args, Subcommand};
use extension_core::approval::{GrantScope, Input, RequestView};
use extension_core::error::Result;
use extension_core::tools::word;
use serde_json::json;
use vault::LoginChanges;

use crate::cli::client::OwnerClient;
use crate::cli::output::{Column, Output, Printable, table, text, time};
use crate::cli::secrets;
use crate::owner::approvals::{Approve, Deny};
use crate::owner::grants::{GrantView, RevokeGrant};
use crate::owner::overview::{GetOverview, Overview};

const GRANTS: &[Column<GrantView>] = &[
    ("GRANT", |row| text(&row.id)),
    ("KEY", |row| text(&row.key)),
    ("LOGIN", |row| text(&row.login)),
    ("SITE", |row| text(&row.site)),
    ("COVERS", |row| text(&row.covers)),
    ("SCOPE", |row| text(&row.scope)),
    ("ENDS", |row| row.expires.map(time).unwrap_or_default()),
];

#[derive(Subcommand)]
pub enum ApprovalCommand {
    /// List waiting requests and live grants
    List,
    /// Print each request as it arrives
    Watch,
    /// Approve a request
    Approve(Approval),
    /// Deny a request
    Deny { request: String },
    /// End a grant
    Revoke { grant: String },
}

#[derive(Args)]
pub struct Approval {
    #[arg(value_name = "REQUEST_ID")]
    pub request: String,
    /// once, session, task, 1h, 24h or always [default: once; for a new login, 24h]
    #[arg(long, value_parser = scope)]
    pub scope: Option<GrantScope>,
    /// For a request to save a new login: its username
    #[arg(long)]
    pub username: Option<String>,
    /// For a request to save a new login: read its password from standard input
    #[arg(long)]
    pub password_stdin: bool,
    /// For a request for a site's one-time code: read it from standard input
    #[arg(long)]
    pub code_stdin: bool,
}

pub fn run(owner: &OwnerClient, command: ApprovalCommand, output: Output) -> Result<Printable> {
    Ok(match command {
        ApprovalCommand::List => {
            let reply = owner.ask(GetOverview { after: None })?;
            Printable::new(&reply, in_words(&reply))
        }
        ApprovalCommand::Watch => match watch(owner, output)? {},
        ApprovalCommand::Approve(options) => {
            let reply = owner.ask(approval(owner, options)?)?;
            Printable::new(&reply, format!("Approved, as {}.", text(&reply.id)))
        }
        ApprovalCommand::Deny { request } => {
            Printable::new(&owner.ask(Deny { request })?, "Denied.")
        }
        ApprovalCommand::Revoke { grant } => {
            let reply = owner.ask(RevokeGrant { grant })?;
            Printable::new(&reply, format!("Revoked {}.", text(&reply.id)))
        }
    })
}

/// Prints each request as it arrives, until interrupted.
fn watch(owner: &OwnerClient, output: Output) -> Result<Infallible> {
    eprintln!("Waiting for requests. Press Ctrl-C to stop.");
    let (mut after, mut shown) = (None, HashSet::new());
    loop {
        let overview = owner.ask(GetOverview { after })?;
        after = Some(overview.revision);
        let waiting = overview.requests;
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
fn approval(owner: &OwnerClient, approval: Approval) -> Result<Approve> {
    let Approval {
        request,
        scope,
        username,
        password_stdin,
        code_stdin,
    } = approval;
    let waiting = owner.ask(GetOverview { after: None })?.requests;
    let (mut login, mut code) = (None, None);
    match waiting
        .iter()
        .find(|view| view.id == request)
        .and_then(|view| view.input)
    {
        Some(Input::Login) => {
            let password = Some(secrets::password(password_stdin)?);
            login = Some(LoginChanges {
                username,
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
    Ok(Approve {
        request,
        scope,
        login,
        code,
    })
}

fn in_words(overview: &Overview) -> String {
    let waiting: Vec<_> = overview.requests.iter().map(describe).collect();
    let waiting = if waiting.is_empty() {
        "No request is waiting.\n".to_owned()
    } else {
        waiting.join("\n")
    };
    format!(
        "{waiting}\n{}",
        table(&overview.grants, GRANTS, "No grant is live.")
    )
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
        time(request.expires),
        request.id
    ));
    lines
        .iter()
        .map(|line| extension_core::redact::capped(line, usize::MAX) + "\n")
        .collect()
}

fn scope(text: &str) -> Result<GrantScope, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "use once, session, task, 1h, 24h or always")
}
