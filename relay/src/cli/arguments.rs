//! The commands and their options. No option takes a secret.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use extension_core::approval::GrantScope;
use extension_core::uri::Strategy;
use vault::access::Scope;
use vault::gate::Rule;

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

#[derive(Subcommand)]
pub enum KeyCommand {
    /// Create a key, and print the agent's configuration. The key is shown once
    #[command(after_help = "Example:\n  blindfill key create my-agent")]
    Create {
        name: String,
        /// What it may do. Repeat for more [default: agent]
        #[arg(long)]
        scope: Vec<Scope>,
        /// Write the configuration to a file that only you can read, in place of printing it
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        /// Overwrite that file
        #[arg(long, requires = "save")]
        force: bool,
    },
    /// List keys
    List,
    /// Revoke a key, close its browser and delete that browser's profile
    Revoke {
        /// Its id or name
        key: String,
    },
}

#[derive(Subcommand)]
pub enum RuleCommand {
    /// Set a site's rule
    Set {
        /// A host such as example.com or localhost:3000
        site: String,
        rule: Rule,
        /// Let an agent leave the real password in the form unsent, for 30 s
        #[arg(long)]
        unsubmitted: bool,
        /// Put the real password in the page, for a site that hashes it or sends it over a WebSocket
        #[arg(long)]
        direct: bool,
    },
    /// Set the rule for sites that have none
    Default { rule: Rule },
    /// List the rules that have been set
    List,
}

#[derive(Subcommand)]
pub enum BrowserCommand {
    /// List guarded and paired browsers
    List,
    /// Make bridge credentials for a browser that Blindfill does not start
    ///
    /// Such a browser is not guarded: a driver that can run script in it can watch a fill.
    Pair {
        name: String,
        /// A key that may use it. Repeat for more
        #[arg(long, required = true)]
        key: Vec<String>,
        /// Let its popup approve requests without a code
        #[arg(long)]
        no_code: bool,
    },
    /// Disconnect a paired browser and forget it
    Unpair {
        /// Its id or name
        browser: String,
    },
}

fn scope(text: &str) -> Result<GrantScope, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "use once, session, task, 1h, 24h or always")
}

fn strategy(text: &str) -> Result<Strategy, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "use domain, host, starts_with, regex or never")
}
