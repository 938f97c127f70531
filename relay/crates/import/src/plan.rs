//! Which of a file's entries are new to the vault, and what the owner is told of each.

use std::collections::HashSet;

use extension_core::error::{Code, Result};
use extension_core::uri::{Strategy, UriText};
use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use store::Batch;
use vault::gate::{Gate, Rule};
use vault::totp::Seed;
use vault::{Address, Card, CardSecrets, CardText, Login, LoginChanges, Profile, Vault};

use crate::{Found, Item, Row};

/// Each entry of the file is in one of the counts, or in `skipped`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportReport {
    pub format: String,
    pub dry_run: bool,
    pub logins: usize,
    pub cards: usize,
    pub addresses: usize,
    pub skipped: Vec<RowReport>,
    /// About entries that were imported.
    pub remarks: Vec<RowReport>,
    pub notices: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RowReport {
    /// Its place among the file's entries, from 1.
    pub row: usize,
    pub name: String,
    pub reason: String,
}

/// An import as it is worked out, before anything is written.
struct Plan<'a> {
    vault: &'a Vault,
    gate: &'a Gate,
    batch: Batch,
    report: ImportReport,
    saved: HashSet<Likeness>,
    /// With their names: a file may hold one login twice on purpose.
    in_file: HashSet<(Likeness, String)>,
    accounts: HashSet<Likeness>,
}

/// A digest of what makes two items the same.
type Likeness = [u8; 32];

/// The records that importing would write. Nothing is written yet.
pub fn plan(vault: &Vault, gate: &Gate, found: Found) -> Result<(Batch, ImportReport)> {
    Plan::make(vault, gate, found).map(|plan| (plan.batch, plan.report))
}

impl<'a> Plan<'a> {
    fn make(vault: &'a Vault, gate: &'a Gate, found: Found) -> Result<Self> {
        let mut plan = Self {
            vault,
            gate,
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
        for login in vault.logins.all() {
            plan.saved.insert(plan.login_likeness(&login)?);
            plan.accounts.extend(accounts(&login));
        }
        for card in vault.cards.all() {
            plan.saved.insert(plan.card_likeness(&card)?);
        }
        for address in vault.addresses.all() {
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
        let (vault, gate) = (self.vault, self.gate);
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
        let card = self.vault.make_card(text)?;
        self.require_new(self.card_likeness(&card)?, &card.label)?;
        self.batch.put(&self.vault.cards, card);
        self.report.cards += 1;
        Ok(())
    }

    fn add_address(&mut self, name: &str, profile: Profile) -> Result<()> {
        let address = self.vault.revise_address(None, Some(name), profile)?;
        self.require_new(self.address_likeness(&address)?, name)?;
        self.batch.put(&self.vault.addresses, address);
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
        let (secrets, _) =
            self.vault
                .open_login(self.gate.permit_change(&login.id), login, None)?;
        let secrets = [
            secrets.password.as_ref(),
            secrets.totp.as_ref().map(Seed::link),
        ]
        .map(|it| it.map(ExposeSecret::expose_secret));
        Ok(digest(&(
            name,
            places,
            &login.username,
            &login.email,
            secrets,
        )))
    }

    fn card_likeness(&self, card: &Card) -> Result<Likeness> {
        let (CardSecrets { number, cvc, name }, _) =
            self.vault
                .open_card(self.gate.permit_change(&card.id), card, None)?;
        Ok(digest(&(
            number.expose_secret(),
            cvc.as_ref().map(ExposeSecret::expose_secret),
            name,
            card.expiry,
        )))
    }

    fn address_likeness(&self, address: &Address) -> Result<Likeness> {
        Ok(digest(&self.vault.digest_of_address(
            self.gate.permit_change(&address.id),
            address,
        )?))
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
