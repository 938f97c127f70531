//! The owner's commands for one workspace. Each group has a file with its options and its output.

mod approvals;
mod audit;
mod browsers;
mod console;
mod keys;
mod logins;
mod rules;
mod webhook;

use clap::Subcommand;
use extension_core::error::Result;

use self::approvals::ApprovalCommand;
use self::browsers::BrowserCommand;
use self::keys::KeyCommand;
use self::logins::LoginCommand;
use self::rules::RuleCommand;
use self::webhook::WebhookCommand;
use super::client::OwnerClient;
use super::home::Home;
use super::output::Output;
use super::secrets;
use crate::owner::audit::SearchAudit;

/// The commands that ask for the passphrase.
#[derive(Subcommand)]
pub enum OwnerCommand {
    /// Save and change logins
    #[command(subcommand)]
    Login(LoginCommand),
    /// Create and revoke agents' keys
    #[command(subcommand)]
    Key(KeyCommand),
    /// Answer agents' requests, and revoke what you have granted
    #[command(subcommand)]
    Approval(ApprovalCommand),
    /// Print the console's address, and a link that enrols a passkey or an authenticator app
    Console {
        /// Remove an enrolled passkey or app instead
        #[arg(long, value_name = "ID", conflicts_with = "list")]
        remove: Option<String>,
        /// List what is enrolled instead
        #[arg(long)]
        list: bool,
    },
    /// Have each request posted to an ntfy-compatible address
    #[command(subcommand)]
    Webhook(WebhookCommand),
    /// Say where agents may sign in and fill addresses
    #[command(subcommand)]
    Rule(RuleCommand),
    /// List, pair and unpair browsers
    #[command(subcommand)]
    Browser(BrowserCommand),
    /// Show the audit log, newest first
    #[command(
        after_help = "Examples:\n  blindfill audit example.com denied\n  blindfill audit --verify"
    )]
    Audit {
        /// Only records with all of these words
        words: Vec<String>,
        /// Only records numbered below this
        #[arg(long, value_name = "NUMBER")]
        before: Option<i64>,
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1000))]
        limit: u32,
        /// Check that neither the log nor the vault was changed outside Blindfill
        #[arg(long, conflicts_with_all = ["words", "before", "limit"])]
        verify: bool,
    },
    /// Make a vault that was changed outside Blindfill usable again
    ///
    /// Logins and `never` rules are kept. If the relay started from the changed vault, every key,
    /// pairing and other rule is withdrawn.
    Repair,
}

pub fn run(home: &Home, command: OwnerCommand, output: Output) -> Result<()> {
    let connect = || OwnerClient::connect(home, secrets::passphrase);
    let printable = match command {
        OwnerCommand::Login(command) => logins::run(&connect()?, command),
        OwnerCommand::Key(command) => keys::run(home, command),
        OwnerCommand::Approval(command) => approvals::run(&connect()?, command, output),
        OwnerCommand::Console {
            remove: Some(proof),
            ..
        } => console::remove(&connect()?, proof),
        OwnerCommand::Console { list: true, .. } => console::list(&connect()?),
        OwnerCommand::Console { .. } => console::invite(&connect()?),
        OwnerCommand::Webhook(command) => webhook::run(&connect()?, command),
        OwnerCommand::Rule(command) => rules::run(&connect()?, command),
        OwnerCommand::Browser(command) => browsers::run(&connect()?, command),
        OwnerCommand::Audit { verify: true, .. } => audit::verify(&connect()?),
        OwnerCommand::Audit {
            words,
            before,
            limit,
            ..
        } => {
            let search = SearchAudit {
                query: words.join(" "),
                kind: None,
                before,
                limit,
            };
            audit::search(&connect()?, search)
        }
        OwnerCommand::Repair => audit::repair(&connect()?),
    }?;
    output.show(&printable);
    Ok(())
}
