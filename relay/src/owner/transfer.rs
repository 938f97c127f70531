//! Bringing items in from a file, and writing them all out.

use std::collections::HashSet;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::{Strategy, UriText};
use import::{self, Found, ImportFile, Item, Row, bitwarden};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use store::Batch;
use store::audit::{Entry, EntryKind};
use store::blocking;
use tokio::task::block_in_place;
use ts_rs::TS;
use vault::gate::Rule;
use vault::{Address, Card, CardText, Login, LoginChanges, Profile};

use crate::owner::Owner;

const MIN_FILE_PASSWORD: usize = 8;

/// Each entry of the file is in one of the counts, or in `skipped`.
#[derive(Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ImportReport {
    format: String,
    dry_run: bool,
    logins: usize,
    cards: usize,
    addresses: usize,
    skipped: Vec<RowReport>,
    /// About entries that were imported.
    remarks: Vec<RowReport>,
    notices: Vec<String>,
}

#[derive(Serialize, TS)]
pub struct RowReport {
    /// Its place among the file's entries, from 1.
    row: usize,
    name: String,
    reason: String,
}

/// An import as it is worked out, before anything is written.
struct Plan<'a> {
    relay: &'a Owner,
    batch: Batch,
    report: ImportReport,
    saved: HashSet<Likeness>,
    /// With their names: a file may hold one login twice on purpose.
    in_file: HashSet<(Likeness, String)>,
    accounts: HashSet<Likeness>,
}

/// A digest of what makes two items the same.
type Likeness = [u8; 32];

impl Owner {
    pub(super) async fn import(&self, file: ImportFile, dry_run: bool) -> Result<Value> {
        let found = blocking(move || import::read(&file)).await?;
        let _changing = self.storage.changing.lock().await?;
        let Plan { batch, report, .. } = block_in_place(|| Plan::make(self, found))?;
        let ImportReport {
            logins,
            cards,
            addresses,
            format,
            ..
        } = &report;
        let counts = format!("{logins} logins, {cards} cards and {addresses} addresses");
        if dry_run {
            // It tells which of the file's passwords the vault holds.
            self.storage
                .audit
                .record(Entry::change(format!("Previewed an import of {counts}")))
                .await?;
        } else {
            self.storage
                .change(
                    Entry::change(format!("Imported {counts} from {format}")),
                    batch,
                )
                .await?;
        }
        Ok(json!(ImportReport { dry_run, ..report }))
    }

    pub(super) async fn export(&self, password: Option<Secret>) -> Result<Value> {
        if password
            .as_ref()
            .is_some_and(|it| it.expose().chars().count() < MIN_FILE_PASSWORD)
        {
            return Err(Code::InvalidArguments.because(format!(
                "The file's password is under {MIN_FILE_PASSWORD} characters. Choose a longer one."
            )));
        }
        let vault = &self.vault;
        let (mut logins, cards, addresses) = {
            let _changing = self.storage.changing.lock().await?;
            (vault.logins.all(), vault.cards.all(), vault.addresses.all())
        };
        self.storage
            .audit
            .record(Entry::new(
                EntryKind::Reveal,
                "owner",
                "Exported the whole vault",
            ))
            .await?;
        logins.sort_by_cached_key(|login| login.name.to_lowercase());
        let contents = block_in_place(|| {
            let mut items = Vec::new();
            for login in &logins {
                items.push(bitwarden::login_item(login, &vault.reveal_to_owner(login)?));
            }
            for card in &cards {
                items.push(bitwarden::card_item(card, &vault.card_for_owner(card)?));
            }
            for address in &addresses {
                items.push(bitwarden::address_item(
                    &address.name,
                    &vault.address_for_owner(address)?,
                ));
            }
            let document = bitwarden::document(items);
            match &password {
                Some(password) => bitwarden::protect(&document, password),
                None => Ok(document),
            }
        })?;
        Ok(json!({
            "logins": logins.len(),
            "cards": cards.len(),
            "addresses": addresses.len(),
            "contents": contents,
        }))
    }
}

impl<'a> Plan<'a> {
    fn make(relay: &'a Owner, found: Found) -> Result<Self> {
        let mut plan = Self {
            relay,
            batch: Batch::default(),
            report: ImportReport {
                format: found.format,
                notices: found.notices,
                ..ImportReport::default()
            },
            saved: HashSet::new(),
            in_file: HashSet::new(),
            accounts: HashSet::new(),
        };
        for login in relay.vault.logins.all() {
            plan.saved.insert(plan.login_likeness(&login)?);
            plan.accounts.extend(accounts(&login));
        }
        for card in relay.vault.cards.all() {
            plan.saved.insert(plan.card_likeness(&card)?);
        }
        for address in relay.vault.addresses.all() {
            plan.saved.insert(plan.address_likeness(&address)?);
        }
        for (
            Row {
                name,
                item,
                mut remarks,
            },
            row,
        ) in found.rows.into_iter().zip(1..)
        {
            let added = match item {
                Item::Login(changes) => plan.add_login(changes, &mut remarks),
                Item::Card(text) => plan.add_card(text),
                Item::Address(profile) => plan.add_address(&name, profile),
                Item::Skipped(reason) => Err(Code::Unsupported.because(reason)),
            };
            match added {
                Err(error) => plan.report.skipped.push(RowReport {
                    row,
                    name,
                    reason: cause(&error.message),
                }),
                Ok(()) if remarks.is_empty() => {}
                Ok(()) => plan.report.remarks.push(RowReport {
                    row,
                    name,
                    reason: remarks.join(" "),
                }),
            }
        }
        Ok(plan)
    }

    fn add_login(&mut self, changes: LoginChanges, remarks: &mut Vec<String>) -> Result<()> {
        let Owner { vault, gate, .. } = self.relay;
        let login = vault.revise(None, changes)?;
        self.require_new(self.login_likeness(&login)?, &login.name)?;
        let accounts = accounts(&login);
        if accounts
            .iter()
            .any(|account| self.accounts.contains(account))
        {
            remarks
                .push("Another login has the same site and username. Remove the stale one.".into());
        }
        self.accounts.extend(accounts);
        if login
            .sites()
            .iter()
            .any(|site| gate.rules.of(site).rule == Rule::Allow)
        {
            remarks.push("You have set its site to allow, so agents can use it at once.".into());
        }
        self.batch.put(&vault.logins, login);
        self.report.logins += 1;
        Ok(())
    }

    fn add_card(&mut self, text: CardText) -> Result<()> {
        let card = self.relay.vault.make_card(text)?;
        self.require_new(self.card_likeness(&card)?, &card.label)?;
        self.batch.put(&self.relay.vault.cards, card);
        self.report.cards += 1;
        Ok(())
    }

    fn add_address(&mut self, name: &str, profile: Profile) -> Result<()> {
        let address = self.relay.vault.revise_address(None, Some(name), profile)?;
        self.require_new(self.address_likeness(&address)?, name)?;
        self.batch.put(&self.relay.vault.addresses, address);
        self.report.addresses += 1;
        Ok(())
    }

    fn require_new(&mut self, likeness: Likeness, name: &str) -> Result<()> {
        if self.saved.contains(&likeness) {
            return Err(Code::Conflict.because("It is in the vault already."));
        }
        if !self.in_file.insert((likeness, name.to_owned())) {
            return Err(Code::Conflict.because("It repeats an earlier entry."));
        }
        Ok(())
    }

    /// Its name counts only if it has no URI, and a URI's path only where the match looks at it.
    fn login_likeness(&self, login: &Login) -> Result<Likeness> {
        let places = login.uris.iter().map(|uri| match uri.strategy() {
            strategy @ (Strategy::Domain | Strategy::Host) => json!(UriText {
                uri: uri.address().origin(),
                strategy
            })
            .to_string(),
            _ => json!(uri).to_string(),
        });
        let places: std::collections::BTreeSet<_> = places.collect();
        let name = places.is_empty().then_some(&login.name);
        let secrets = self.relay.vault.reveal_to_owner(login)?;
        Ok(digest(&(
            name,
            places,
            &login.username,
            &login.email,
            secrets,
        )))
    }

    fn card_likeness(&self, card: &Card) -> Result<Likeness> {
        Ok(digest(&(
            self.relay.vault.card_for_owner(card)?,
            card.expiry,
        )))
    }

    fn address_likeness(&self, address: &Address) -> Result<Likeness> {
        Ok(digest(&self.relay.vault.address_for_owner(address)?))
    }
}

/// The vault's messages go on to advise somebody who is typing.
fn cause(message: &str) -> String {
    message
        .split_inclusive(". ")
        .next()
        .unwrap_or_default()
        .trim_end()
        .to_owned()
}

fn accounts(login: &Login) -> Vec<Likeness> {
    login
        .sites()
        .iter()
        .map(|site| digest(&(site, login.account(false))))
        .collect()
}

fn digest(parts: &impl Serialize) -> Likeness {
    Sha256::digest(serde_json::to_vec(parts).expect("the parts are plain JSON")).into()
}
