//! The commands for cards, addresses and processors.

use clap::Subcommand;
use extension_core::checkout::Processor;
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use vault::gate::Allowance;
use vault::{CardText, Part, Profile};

use super::client::OwnerClient;
use super::home::Home;
use super::output::{Column, Output, Printable, table, text};
use super::secrets;
use crate::owner::addresses::{
    RemoveAddress, SaveAddress, ShowAddress, ShownAddress, VerifyAddress,
};
use crate::owner::cards::{AddCard, RemoveCard, SetPolicy};
use crate::owner::processors::{AddProcessor, RemoveProcessor};
use crate::owner::wallet::{AddressView, CardView, ListWallet, ProcessorView, WalletChange};

const CARD_JSON: &str = "name, number, expMonth, expYear, cvc and, if you like, label";
const ADDRESS_JSON: &str = "any of givenName, middleName, familyName, fullName, organization, \
    line1, line2, city, region, postalCode, country, phone and email";
const ASKED_PARTS: [(Part, &str); 10] = [
    (Part::GivenName, "Given name"),
    (Part::FamilyName, "Family name"),
    (Part::Line1, "Street and number"),
    (Part::Line2, "Flat or unit"),
    (Part::City, "City"),
    (Part::Region, "State or region"),
    (Part::PostalCode, "Postal code"),
    (Part::Country, "Country"),
    (Part::Phone, "Phone"),
    (Part::Email, "Email"),
];

const CARDS: &[Column<CardView>] = &[
    ("ID", |row| text(&row.id)),
    ("LABEL", |row| text(&row.label)),
    ("BRAND", |row| text(&row.brand)),
    ("LAST FOUR", |row| text(&row.last_four)),
    ("EXPIRES", |row| text(&row.expires)),
    ("POLICY", |row| text(&row.policy)),
];
const ADDRESSES: &[Column<AddressView>] = &[
    ("ID", |row| text(&row.id)),
    ("NAME", |row| text(&row.name)),
    ("VERIFIED", |row| text(&row.verified)),
];
const PROCESSORS: &[Column<ProcessorView>] = &[
    ("NAME", |row| text(&row.processor.name)),
    ("ENCRYPTS", |row| text(&row.processor.encrypts)),
    ("FRAMES", |row| text(&row.processor.frames)),
];

#[derive(Subcommand)]
pub enum WalletCommand {
    /// Save cards, and say what they may pay without asking
    #[command(subcommand)]
    Card(CardCommand),
    /// Save and verify addresses
    #[command(subcommand)]
    Address(AddressCommand),
    /// Say whose frames may receive a card, besides the merchant's own
    #[command(subcommand)]
    Processor(ProcessorCommand),
}

#[derive(Subcommand)]
pub enum CardCommand {
    /// Save a card. Its details are asked for, or read with --stdin
    Add {
        /// Read JSON strings from standard input: name, number, expMonth, expYear, cvc, label
        #[arg(long)]
        stdin: bool,
    },
    /// List cards, without their numbers
    List,
    /// Let a card pay named merchants without asking, up to two limits
    #[command(
        after_help = "Example:\n  blindfill card allow 'Visa 4242' --merchant shop.example \
        --per-payment 25 --per-day 60 --currency EUR"
    )]
    Allow {
        /// Its id or label
        card: String,
        /// A site such as shop.example. Repeat for more
        #[arg(long, value_name = "SITE", required = true)]
        merchant: Vec<String>,
        #[arg(long, value_name = "AMOUNT")]
        per_payment: String,
        /// In any 24 hours
        #[arg(long, value_name = "AMOUNT")]
        per_day: String,
        /// An ISO 4217 code. A payment in another currency always asks
        #[arg(long, value_name = "CODE")]
        currency: String,
    },
    /// Have a card ask before every payment, as a new one does
    Confirm {
        /// Its id or label
        card: String,
    },
    /// Delete a card
    Remove {
        /// Its id or label
        card: String,
    },
}

#[derive(Subcommand)]
pub enum AddressCommand {
    /// Save an address. Its parts are asked for, or read with --stdin
    Add {
        /// What you and agents call it, such as Home
        #[arg(long)]
        name: String,
        /// Read JSON strings from standard input: givenName, familyName, line1, city and so on
        #[arg(long)]
        stdin: bool,
    },
    /// List addresses by name
    List,
    /// Print an address
    Show {
        /// Its id or name
        address: String,
    },
    /// Change parts of an address, which clears its verified mark
    Edit {
        /// Its id or name
        address: String,
        #[arg(long)]
        name: Option<String>,
        /// Read the changed parts as JSON strings. An empty one is removed
        #[arg(long)]
        stdin: bool,
    },
    /// Mark an address as checked, for fill_verified_address
    Verify {
        /// Its id or name
        address: String,
    },
    /// Delete an address
    Remove {
        /// Its id or name
        address: String,
    },
}

#[derive(Subcommand)]
pub enum ProcessorCommand {
    /// Trust another processor's frames with cards
    Add {
        name: String,
        /// The host of its card frames. Repeat for more
        #[arg(long, value_name = "HOST", required = true)]
        frame: Vec<String>,
        /// Another host that those frames send the card to. Repeat for more
        #[arg(long, value_name = "HOST")]
        posts_to: Vec<String>,
        /// It encrypts the card in its frames, so the real card must be in the page
        #[arg(long)]
        encrypts: bool,
    },
    /// List processors
    List,
    /// Remove a processor that you added
    Remove { name: String },
}

pub fn run(home: &Home, command: WalletCommand, output: Output) -> Result<()> {
    let owner = OwnerClient::connect(home, secrets::passphrase)?;
    output.show(&match command {
        WalletCommand::Card(command) => card(&owner, command)?,
        WalletCommand::Address(command) => address(&owner, command)?,
        WalletCommand::Processor(command) => processor(&owner, command)?,
    });
    Ok(())
}

fn card(owner: &OwnerClient, command: CardCommand) -> Result<Printable> {
    let change = match command {
        CardCommand::List => return Ok(list("cards", &owner.ask(ListWallet {})?.cards, CARDS)),
        CardCommand::Add { stdin: true } => owner.ask(AddCard {
            card: read_json(CARD_JSON)?,
        }),
        CardCommand::Add { .. } => {
            let card = CardText {
                number: secrets::prompt("Card number: ", "pass --stdin")?,
                exp_month: ask("Expiry month")?.expose().to_owned(),
                exp_year: ask("Expiry year")?.expose().to_owned(),
                cvc: Some(secrets::prompt("CVC: ", "pass --stdin")?),
                name: Some(ask("Name on the card")?),
                label: None,
            };
            owner.ask(AddCard { card })
        }
        CardCommand::Allow {
            card,
            merchant: merchants,
            per_payment,
            per_day,
            currency,
        } => {
            let allowance = Some(Allowance {
                merchants,
                currency,
                per_payment,
                per_day,
            });
            owner.ask(SetPolicy { card, allowance })
        }
        CardCommand::Confirm { card } => owner.ask(SetPolicy {
            card,
            allowance: None,
        }),
        CardCommand::Remove { card } => owner.ask(RemoveCard { card }),
    };
    change.map(changed)
}

fn address(owner: &OwnerClient, command: AddressCommand) -> Result<Printable> {
    let save = |address, name, changes| {
        owner.ask(SaveAddress {
            address,
            name,
            changes,
        })
    };
    let change = match command {
        AddressCommand::List => {
            let wallet = owner.ask(ListWallet {})?;
            return Ok(list("addresses", &wallet.addresses, ADDRESSES));
        }
        AddressCommand::Show { address } => return owner.ask(ShowAddress { address }).map(shown),
        AddressCommand::Add { name, stdin } => save(None, Some(name), read_profile(stdin)?),
        AddressCommand::Edit {
            address,
            name: Some(name),
            stdin: false,
        } => save(Some(address), Some(name), Profile::new()),
        AddressCommand::Edit {
            address,
            name,
            stdin,
        } => save(Some(address), name, read_profile(stdin)?),
        AddressCommand::Verify { address } => owner.ask(VerifyAddress { address }),
        AddressCommand::Remove { address } => owner.ask(RemoveAddress { address }),
    };
    change.map(changed)
}

fn processor(owner: &OwnerClient, command: ProcessorCommand) -> Result<Printable> {
    let change = match command {
        ProcessorCommand::List => {
            let wallet = owner.ask(ListWallet {})?;
            return Ok(list("processors", &wallet.processors, PROCESSORS));
        }
        ProcessorCommand::Add {
            name,
            frame: frames,
            posts_to,
            encrypts,
        } => owner.ask(AddProcessor {
            processor: Processor {
                name,
                frames,
                posts_to,
                encrypts,
            },
        }),
        ProcessorCommand::Remove { name } => owner.ask(RemoveProcessor { processor: name }),
    };
    change.map(changed)
}

fn list<Row: Serialize>(name: &str, rows: &[Row], columns: &[Column<Row>]) -> Printable {
    let words = table(rows, columns, &format!("No {name} are saved."));
    Printable::new(&json!({ name: rows }), words)
}

fn changed(change: WalletChange) -> Printable {
    let words = format!("{} ({}).", text(&change.summary), text(&change.id));
    Printable::new(&change, words)
}

fn shown(address: ShownAddress) -> Printable {
    let lines = address
        .profile
        .iter()
        .map(|(part, value)| format!("{:<12} {}", text(part), text(value)));
    Printable::new(&address, lines.collect::<Vec<_>>().join("\n"))
}

fn read_profile(is_on_stdin: bool) -> Result<Profile> {
    if is_on_stdin {
        return read_json(ADDRESS_JSON);
    }
    eprintln!("Press Enter to skip a part.");
    let typed = ASKED_PARTS
        .into_iter()
        .map(|(part, question)| Ok((part, ask(question)?)));
    let mut profile = typed.collect::<Result<Profile>>()?;
    profile.retain(|_, value| !value.expose().is_empty());
    Ok(profile)
}

/// The parser's own message is dropped, because it quotes values.
fn read_json<T: DeserializeOwned>(keys: &str) -> Result<T> {
    serde_json::from_str(secrets::from_stdin()?.expose()).map_err(|_| {
        Code::InvalidArguments.because(format!(
            "Standard input is not the JSON object that this takes. Give strings for {keys}."
        ))
    })
}

/// Asks for something that may be shown as it is typed.
fn ask(question: &str) -> Result<Secret> {
    use std::io::IsTerminal;
    let no_answer = || {
        Code::InvalidArguments
            .because("There is no terminal to ask on. Run this in one, or pass --stdin.")
    };
    let input = Some(std::io::stdin())
        .filter(IsTerminal::is_terminal)
        .ok_or_else(no_answer)?;
    eprint!("{question}: ");
    input
        .lines()
        .next()
        .and_then(Result::ok)
        .map(Secret::from)
        .ok_or_else(no_answer)
}
