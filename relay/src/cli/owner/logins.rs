//! `blindfill login`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use extension_core::error::Result;
use extension_core::secret::Secret;
use extension_core::uri::{Strategy, UriText};
use vault::LoginChanges;

use crate::cli::client::OwnerClient;
use crate::cli::output::{Column, Printable, table, text};
use crate::cli::secrets;
use crate::owner::logins::{
    AddLogin, EditLogin, ListLogins, LoginView, RemoveLogin, RevealLogin, SavedLogin,
};
use crate::owner::pins::{ForgetPins, ListPins, PinView};

const LOGINS: &[Column<LoginView>] = &[
    ("ID", |row| text(&row.id)),
    ("NAME", |row| text(&row.name)),
    ("USERNAME", |row| {
        text(&row.username.as_ref().or(row.email.as_ref()))
    }),
    ("URIS", |row| uris(&row.uris)),
    ("TOTP", |row| text(&row.has_totp)),
    ("PAUSED", |row| text(&row.paused)),
];
const PINS: &[Column<PinView>] = &[
    ("SITE", |row| text(&row.site)),
    ("SECRET", |row| text(&row.secret)),
    ("GOES TO", |row| text(&row.goes_to)),
    ("WHILE", |row| text(&row.values)),
];

#[derive(Subcommand)]
pub enum LoginCommand {
    /// Save a login. The password is asked for, or read with --password-stdin
    #[command(mut_arg("name", |name| name.required(true)), mut_arg("url", |url| url.required(true)))]
    #[command(
        after_help = "Example:\n  blindfill login add --name Mail --url mail.example.com --username me"
    )]
    Add(LoginFields),
    /// List logins, without their secrets
    List {
        /// Only logins with this text in their name, username or addresses
        query: Option<String>,
    },
    /// Change the given parts of a login, and end its pause. An empty value removes that part
    Edit {
        /// Its id or name
        login: String,
        #[command(flatten)]
        fields: LoginFields,
        /// Ask for a new password
        #[arg(long, conflicts_with = "password_stdin")]
        ask_password: bool,
    },
    /// Print a login's password
    Reveal {
        /// Its id or name
        login: String,
    },
    /// List the requests that a login's password and codes may be sent in
    Pins {
        /// Its id or name
        login: String,
        /// Forget them instead, so that the next sign-in learns them again
        #[arg(long)]
        forget: bool,
    },
    /// Delete a login
    Remove {
        /// Its id or name
        login: String,
    },
}

#[derive(Args)]
pub struct LoginFields {
    /// What you and agents call it
    #[arg(long)]
    pub name: Option<String>,
    /// Where it may be filled. Repeat for more
    #[arg(long)]
    pub url: Vec<String>,
    /// How each --url matches: domain (the default), host, starts_with, regex or never
    #[arg(long = "match", value_name = "STRATEGY", requires = "url", value_parser = strategy)]
    pub strategy: Option<Strategy>,
    #[arg(long)]
    pub username: Option<String>,
    /// For sites that ask for an email address in place of the username
    #[arg(long)]
    pub email: Option<String>,
    /// Read the password from standard input
    #[arg(long)]
    pub password_stdin: bool,
    /// A file with the TOTP seed or otpauth:// link
    #[arg(long, value_name = "FILE")]
    pub totp_file: Option<PathBuf>,
}

pub fn run(owner: &OwnerClient, command: LoginCommand) -> Result<Printable> {
    Ok(match command {
        LoginCommand::Add(fields) => saved(&owner.ask(AddLogin {
            changes: changes(fields, true)?,
        })?),
        LoginCommand::List { query } => {
            let reply = owner.ask(ListLogins {
                query: query.unwrap_or_default(),
                offset: 0,
                limit: usize::MAX,
            })?;
            let when_empty = "No logins. Save one with `blindfill login add`.";
            Printable::new(&reply, table(&reply.logins, LOGINS, when_empty))
        }
        LoginCommand::Edit {
            login,
            fields,
            ask_password,
        } => {
            let assumes_domain = !fields.url.is_empty() && fields.strategy.is_none();
            saved(&owner.ask(EditLogin {
                login,
                changes: changes(fields, ask_password)?,
                assumes_domain,
            })?)
        }
        LoginCommand::Reveal { login } => {
            let reply = owner.ask(RevealLogin { login })?;
            let password = reply.password.as_ref().map(Secret::expose);
            Printable::new(&reply, password.unwrap_or_default())
        }
        LoginCommand::Pins {
            login,
            forget: false,
        } => {
            let reply = owner.ask(ListPins { login })?;
            let when_empty = "No pins. The login's next sign-in makes one.";
            Printable::new(&reply, table(&reply.pins, PINS, when_empty))
        }
        LoginCommand::Pins { login, .. } => {
            let reply = owner.ask(ForgetPins { login })?;
            Printable::new(&reply, format!("Forgot the pins of {}.", text(&reply.id)))
        }
        LoginCommand::Remove { login } => {
            let reply = owner.ask(RemoveLogin { login })?;
            Printable::new(&reply, format!("Removed {}.", text(&reply.id)))
        }
    })
}

fn changes(fields: LoginFields, ask_password: bool) -> Result<LoginChanges> {
    let password = (fields.password_stdin || ask_password)
        .then(|| secrets::password(fields.password_stdin))
        .transpose()?;
    let strategy = fields.strategy.unwrap_or_default();
    let uris: Vec<_> = fields
        .url
        .into_iter()
        .map(|uri| UriText { uri, strategy })
        .collect();
    Ok(LoginChanges {
        name: fields.name,
        uris: Some(uris).filter(|uris| !uris.is_empty()),
        username: fields.username,
        email: fields.email,
        password,
        totp: fields
            .totp_file
            .as_deref()
            .map(secrets::from_file)
            .transpose()?,
    })
}

fn saved(login: &SavedLogin) -> Printable {
    let words = format!("Saved {} for {}.", text(&login.id), uris(&login.uris));
    Printable::new(login, words)
}

/// Each address in full, and its strategy unless that is the default.
fn uris(uris: &[UriText]) -> String {
    let shown = uris.iter().map(|it| match it.strategy {
        Strategy::Domain => text(&it.uri),
        strategy => format!("{} ({})", text(&it.uri), text(&strategy)),
    });
    shown.collect::<Vec<_>>().join(", ")
}

fn strategy(text: &str) -> Result<Strategy, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "use domain, host, starts_with, regex or never")
}
