//! `blindfill workspace`.

use clap::Subcommand;
use extension_core::error::{Code, Result};
use vault::gate::Rule;

use super::client::OwnerClient;
use super::home::Home;
use super::output::{Column, Output, Printable, table, text};
use super::secrets;
use crate::api::owner::upkeep::{CreateWorkspace, ListWorkspaces, RemoveWorkspace};
use crate::server::WorkspaceView;

const WORKSPACES: &[Column<WorkspaceView>] =
    &[("ID", |row| text(&row.id)), ("NAME", |row| text(&row.name))];

#[derive(Subcommand)]
pub enum WorkspaceCommand {
    /// Create a workspace, with its own data key, items, agents' keys, browsers and rules
    #[command(
        after_help = "Example:\n  blindfill workspace create ada --default-rule allow\n  \
        blindfill --workspace ada key create assistant"
    )]
    Create {
        name: String,
        /// The rule for sites that have none
        #[arg(long, value_name = "RULE", default_value = "ask")]
        default_rule: Rule,
    },
    /// List workspaces
    List,
    /// Delete a workspace and everything in it, for good
    Remove {
        /// Its id or name
        #[arg(id = "which", value_name = "WORKSPACE")]
        workspace: String,
        /// Confirm that its logins, cards, addresses and audit log are to be deleted
        #[arg(long)]
        yes: bool,
    },
}

pub fn run(home: &Home, command: WorkspaceCommand, output: Output) -> Result<()> {
    let connect = || OwnerClient::connect(home, secrets::passphrase);
    let printable = match command {
        WorkspaceCommand::Create { name, default_rule } => {
            let reply = connect()?.upkeep(CreateWorkspace { name, default_rule })?;
            let (id, name) = (text(&reply.id), text(&reply.name));
            let words = format!("Created {name}, as {id}. Pass --workspace to work in it.");
            Printable::new(&reply, words)
        }
        WorkspaceCommand::List => {
            let reply = connect()?.upkeep(ListWorkspaces {})?;
            Printable::new(&reply, table(&reply.workspaces, WORKSPACES, ""))
        }
        WorkspaceCommand::Remove {
            workspace,
            yes: true,
        } => {
            let reply = connect()?.upkeep(RemoveWorkspace { workspace })?;
            Printable::new(&reply, format!("Removed {}.", text(&reply.name)))
        }
        WorkspaceCommand::Remove { .. } => {
            return Err(Code::InvalidArguments.because(
                "This deletes everything in the workspace, for good. Pass --yes to go ahead.",
            ));
        }
    };
    output.show(&printable);
    Ok(())
}
