//! `blindfill browser`.

use clap::Subcommand;
use extension_core::error::Result;

use crate::cli::client::OwnerClient;
use crate::cli::output::{Column, Printable, table, text};
use crate::owner::browsers::{BrowserView, ListBrowsers, PairBrowser, UnpairBrowser};

const BROWSERS: &[Column<BrowserView>] = &[
    ("ID", |row| text(&row.id)),
    ("NAME", |row| text(&row.name)),
    ("GUARDED", |row| text(&row.guarded)),
    ("CONNECTED", |row| text(&row.connected)),
    ("KEYS", |row| text(&row.keys)),
];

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

pub fn run(owner: &OwnerClient, command: BrowserCommand) -> Result<Printable> {
    Ok(match command {
        BrowserCommand::List => {
            let reply = owner.ask(ListBrowsers {})?;
            let when_empty = "No browser is running or paired.";
            Printable::new(&reply, table(&reply.browsers, BROWSERS, when_empty))
        }
        BrowserCommand::Pair { name, key, no_code } => {
            let reply = owner.ask(PairBrowser {
                name,
                keys: key,
                skips_code: no_code,
            })?;
            let (id, secret) = (text(&reply.browser_id), text(&reply.secret));
            Printable::new(&reply, format!("browserId: {id}\nsecret:    {secret}"))
        }
        BrowserCommand::Unpair { browser } => {
            let reply = owner.ask(UnpairBrowser { browser })?;
            Printable::new(&reply, format!("Removed {}.", text(&reply.id)))
        }
    })
}
