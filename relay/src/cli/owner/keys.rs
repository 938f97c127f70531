//! `blindfill key`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use extension_core::error::Result;
use vault::access::Scope;

use crate::cli::client::OwnerClient;
use crate::cli::home::Home;
use crate::cli::new_file::NewFile;
use crate::cli::output::{Column, Printable, table, text, time};
use crate::cli::secrets;
use crate::owner::keys::{CreateKey, KeyView, ListKeys, RevokeKey};
use crate::owner::setup::Instructions;

const KEYS: &[Column<KeyView>] = &[
    ("ID", |row| text(&row.id)),
    ("NAME", |row| text(&row.name)),
    ("SCOPES", |row| text(&row.scopes)),
    ("CREATED", |row| time(row.created)),
];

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

pub fn run(home: &Home, command: KeyCommand) -> Result<Printable> {
    let connect = || OwnerClient::connect(home, secrets::passphrase);
    Ok(match command {
        KeyCommand::Create {
            name,
            scope: scopes,
            save: Some(path),
            force,
        } => create_and_save(home, CreateKey { name, scopes }, &path, force)?,
        KeyCommand::Create {
            name,
            scope: scopes,
            ..
        } => {
            let reply = connect()?.ask(CreateKey { name, scopes })?;
            Printable::new(&reply, in_words(&reply.instructions))
        }
        KeyCommand::List => {
            let reply = connect()?.ask(ListKeys {})?;
            let when_empty = "No keys. Make one with `blindfill key create NAME`.";
            Printable::new(&reply, table(&reply.keys, KEYS, when_empty))
        }
        KeyCommand::Revoke { key } => {
            let reply = connect()?.ask(RevokeKey { key })?;
            Printable::new(&reply, format!("Revoked {}.", text(&reply.id)))
        }
    })
}

fn create_and_save(home: &Home, create: CreateKey, path: &Path, force: bool) -> Result<Printable> {
    NewFile::require_free(path, force)?;
    let owner = OwnerClient::connect(home, secrets::passphrase)?;
    home.require_outside(path)?;
    // A key is shown once, so none is made unless the file can be.
    let mut file = NewFile::begin(path, force)?;
    let reply = owner.ask(create)?;
    let Instructions {
        configuration,
        warning,
        claude_code,
        ..
    } = &reply.instructions;
    file.fill(format!("{configuration:#}\n").as_bytes())?;
    file.finish()?;
    let path = path.display();
    let claude_code = text(claude_code).replace("blindfill.json", &format!("'{path}'"));
    let words = format!(
        "Wrote the MCP configuration to {path}. It holds the key, so keep it out of repositories.\n\
         {}\nFor Claude Code, run:\n\n  {claude_code}",
        text(warning),
    );
    Ok(Printable::new(&reply, words))
}

fn in_words(instructions: &Instructions) -> String {
    format!(
        "Key:    {}\ncdpUrl: {}\n\nBoth are shown only now. Give your MCP client this configuration:\n\n{:#}\n\n\
         {}\nFor Claude Code, save the configuration as blindfill.json, for your eyes only, and run:\n\n  {}\n\n\
         To drive with chrome-devtools-mcp, put this in place of \"playwright\":\n\n\"chrome-devtools\": {:#}",
        text(&instructions.key),
        text(&instructions.cdp_url),
        instructions.configuration,
        text(&instructions.warning),
        text(&instructions.claude_code),
        instructions.chrome_devtools,
    )
}
