//! `blindfill audit` and `blindfill repair`.

use extension_core::error::Result;
use store::audit::Numbered;

use crate::cli::client::OwnerClient;
use crate::cli::output::{Column, Printable, table, text, time};
use crate::owner::audit::SearchAudit;
use crate::owner::integrity::{Repair, Verify};

const RECORDS: &[Column<Numbered>] = &[
    ("NUMBER", |row| text(&row.sequence)),
    ("TIME", |row| time(row.entry.at)),
    ("KIND", |row| text(&row.entry.kind)),
    ("WHO", |row| text(&row.entry.actor)),
    ("SITE", |row| text(&row.entry.site)),
    ("LOGIN", |row| text(&row.entry.login)),
    ("WHAT", |row| text(&row.entry.summary)),
];

pub fn search(owner: &OwnerClient, search: SearchAudit) -> Result<Printable> {
    let reply = owner.ask(search)?;
    let words = table(&reply.records, RECORDS, "No records.");
    Ok(Printable::new(&reply, words))
}

pub fn verify(owner: &OwnerClient) -> Result<Printable> {
    let reply = owner.ask(Verify {})?;
    let words = format!(
        "The vault and all {} audit records are intact.",
        reply.audit.records
    );
    Ok(Printable::new(&reply, words))
}

pub fn repair(owner: &OwnerClient) -> Result<Printable> {
    let reply = owner.ask(Repair {})?;
    let words = if reply.access_withdrawn {
        format!(
            "Kept {} logins and withdrew all access. Check the logins' addresses and your never rules, \
             then create keys again.",
            reply.logins
        )
    } else {
        "Rewrote the vault from the running relay's copy. Nothing was lost.".to_owned()
    };
    Ok(Printable::new(&reply, words))
}
