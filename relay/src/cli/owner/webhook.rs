//! `blindfill webhook`.

use clap::Subcommand;
use extension_core::error::Result;

use crate::cli::client::OwnerClient;
use crate::cli::output::{Printable, text};
use crate::cli::secrets;
use crate::owner::webhook::SetWebhook;

#[derive(Subcommand)]
pub enum WebhookCommand {
    /// Set the address, and send a test message. It is a secret, so it is asked for
    Set {
        /// Read the address from standard input
        #[arg(long)]
        stdin: bool,
    },
    /// Stop posting requests
    Off,
}

pub fn run(owner: &OwnerClient, command: WebhookCommand) -> Result<Printable> {
    let url = match command {
        WebhookCommand::Set { stdin: true } => Some(secrets::from_stdin()?),
        WebhookCommand::Set { .. } => {
            Some(secrets::prompt("The webhook's address: ", "pass --stdin")?)
        }
        WebhookCommand::Off => None,
    };
    let reply = owner.ask(SetWebhook { url })?;
    Ok(Printable::new(&reply, format!("{}.", text(&reply.summary))))
}
