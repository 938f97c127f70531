//! The commands and their options. No option takes a secret.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use super::owner::OwnerCommand;
use super::wallet::WalletCommand;

const EXAMPLES: &str = "\
Getting started:
  blindfill up                                   (leave it running)
  blindfill login add --name Example --url https://example.com --username me
  blindfill import passwords.csv                 (or bring them all at once)
  blindfill key create my-agent                  (prints the agent's configuration)
  blindfill approval watch                       (shows what the agent asks for)
  blindfill console                              (or do all of this in a browser)
  blindfill doctor                               (if something does not work)

Environment:
  BLINDFILL_HOME             The data folder
  BLINDFILL_URL              The relay's address, if it is not the one last started from that folder
  BLINDFILL_KEY              The agent's key, for `blindfill mcp`
  BLINDFILL_PASSPHRASE_FILE  A file that holds the passphrase, for unattended use
  BLINDFILL_DATABASE_URL     A PostgreSQL database, for `up` and `restore`
  BLINDFILL_BROWSER          The Chromium or Chrome executable";

/// Lets an AI agent sign in through a real browser without receiving the password
#[derive(Parser)]
#[command(name = "blindfill", version, after_help = EXAMPLES)]
pub struct Arguments {
    /// Print JSON, for programs
    #[arg(long, global = true)]
    pub json: bool,
    /// Work in this workspace, by its name or id, and not in the main one
    #[arg(long, global = true, value_name = "NAME")]
    pub workspace: Option<String>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start the relay, creating the vault on first use
    Up(super::up::Options),
    /// Watch one real sign-in, with a throwaway vault and a sample site
    Demo,
    #[command(flatten)]
    Owner(OwnerCommand),
    #[command(flatten)]
    Wallet(WalletCommand),
    #[command(flatten)]
    Upkeep(super::upkeep::UpkeepCommand),
    /// Print a shell's completion script
    #[command(after_help = "Examples:\n  \
        blindfill completions bash > ~/.local/share/bash-completion/completions/blindfill\n  \
        blindfill completions fish > ~/.config/fish/completions/blindfill.fish")]
    Completions { shell: Shell },
    /// Keep several people's logins apart in one vault
    #[command(subcommand)]
    Workspace(super::workspaces::WorkspaceCommand),
    /// Check the relay, clock, files, browser, pairings and agents' configuration
    Doctor(super::doctor::Doctor),
    #[command(name = import::keepass::COMMAND, hide = true)]
    ReadKeepass,
    /// Serve MCP on standard input and output, with the key in BLINDFILL_KEY
    Mcp,
    /// Write the extension for this relay, to load in your everyday browser
    Extension { dir: PathBuf },
}

pub fn completion_script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "blindfill", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

impl Command {
    pub fn is_for_one_workspace(&self) -> bool {
        use super::upkeep::UpkeepCommand::{Export, Import};
        matches!(
            self,
            Self::Owner(_)
                | Self::Wallet(_)
                | Self::Doctor(_)
                | Self::Upkeep(Import(_) | Export(_))
        )
    }
}
