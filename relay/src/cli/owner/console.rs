//! `blindfill console`: the passkeys and apps that sign the owner in to the console.

use extension_core::error::Result;

use crate::cli::client::OwnerClient;
use crate::cli::output::{Column, Printable, table, text, time};
use crate::owner::proof::{Invite, ListProofs, ProofView, RemoveProof};

const PROOFS: &[Column<ProofView>] = &[
    ("ID", |row| text(&row.id)),
    ("KIND", |row| text(&row.kind)),
    ("CREATED", |row| time(row.created)),
];

pub fn invite(owner: &OwnerClient) -> Result<Printable> {
    let reply = owner.ask(Invite {})?;
    let words = format!(
        "The console is at {}\n\nTo enrol a passkey or an authenticator app, open this link yourself \
         within ten minutes.\nWhoever uses it can approve requests, so never show it to an agent.\n\n  {}",
        text(&reply.url),
        text(&reply.enrol_url)
    );
    Ok(Printable::new(&reply, words))
}

pub fn list(owner: &OwnerClient) -> Result<Printable> {
    let reply = owner.ask(ListProofs {})?;
    let words = table(
        &reply.proofs,
        PROOFS,
        "Nothing is enrolled. Run `blindfill console`.",
    );
    Ok(Printable::new(&reply, words))
}

pub fn remove(owner: &OwnerClient, proof: String) -> Result<Printable> {
    let reply = owner.ask(RemoveProof { proof })?;
    let words = format!("Removed {}.", text(&reply.id));
    Ok(Printable::new(&reply, words))
}
