//! The commands for cards, addresses and processors.

use clap::Subcommand;
use extension_core::checkout::Processor;
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use vault::gate::Allowance;
use vault::{CardText, Part, Profile};

use super::client::OwnerClient;
use super::home::Home;
use super::output::{Column, Output, table, text};
use super::secrets;
use crate::owner::{OwnerRequest, WalletRequest};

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

const CARDS: &[Column] = &[
    ("ID", |row| text(&row["id"])),
    ("LABEL", |row| text(&row["label"])),
    ("BRAND", |row| text(&row["brand"])),
    ("LAST FOUR", |row| text(&row["lastFour"])),
    ("EXPIRES", |row| text(&row["expires"])),
    ("POLICY", |row| text(&row["policy"])),
];
const ADDRESSES: &[Column] = &[
    ("ID", |row| text(&row["id"])),
    ("NAME", |row| text(&row["name"])),
    ("VERIFIED", |row| text(&row["verified"])),
];
const PROCESSORS: &[Column] = &[
    ("NAME", |row| text(&row["name"])),
    ("ENCRYPTS", |row| text(&row["encrypts"])),
    ("FRAMES", |row| text(&row["frames"])),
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
    let (request, list, columns) = match command {
        WalletCommand::Card(command) => (card_request(command)?, "cards", CARDS),
        WalletCommand::Address(command) => (address_request(command)?, "addresses", ADDRESSES),
        WalletCommand::Processor(command) => (processor_request(command), "processors", PROCESSORS),
    };
    let reply = owner.ask(&OwnerRequest::Wallet { request })?;
    if let Some(rows) = reply.get(list) {
        output.print(
            &json!({ list: rows }),
            &table(rows, columns, &format!("No {list} are saved.")),
        );
    } else {
        output.print(&reply, &in_words(&reply));
    }
    Ok(())
}

fn card_request(command: CardCommand) -> Result<WalletRequest> {
    Ok(match command {
        CardCommand::Add { stdin: true } => WalletRequest::AddCard {
            card: read_json(CARD_JSON)?,
        },
        CardCommand::Add { .. } => {
            let card = CardText {
                number: secrets::prompt("Card number: ", "pass --stdin")?,
                exp_month: ask("Expiry month")?.expose().to_owned(),
                exp_year: ask("Expiry year")?.expose().to_owned(),
                cvc: Some(secrets::prompt("CVC: ", "pass --stdin")?),
                name: Some(ask("Name on the card")?),
                label: None,
            };
            WalletRequest::AddCard { card }
        }
        CardCommand::List => WalletRequest::List,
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
            WalletRequest::SetPolicy { card, allowance }
        }
        CardCommand::Confirm { card } => WalletRequest::SetPolicy {
            card,
            allowance: None,
        },
        CardCommand::Remove { card } => WalletRequest::RemoveCard { card },
    })
}

fn address_request(command: AddressCommand) -> Result<WalletRequest> {
    let save = |address, name, changes| WalletRequest::SaveAddress {
        address,
        name,
        changes,
    };
    Ok(match command {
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
        AddressCommand::List => WalletRequest::List,
        AddressCommand::Show { address } => WalletRequest::ShowAddress { address },
        AddressCommand::Verify { address } => WalletRequest::VerifyAddress { address },
        AddressCommand::Remove { address } => WalletRequest::RemoveAddress { address },
    })
}

fn processor_request(command: ProcessorCommand) -> WalletRequest {
    match command {
        ProcessorCommand::Add {
            name,
            frame: frames,
            posts_to,
            encrypts,
        } => WalletRequest::AddProcessor {
            processor: Processor {
                name,
                frames,
                posts_to,
                encrypts,
            },
        },
        ProcessorCommand::List => WalletRequest::List,
        ProcessorCommand::Remove { name } => WalletRequest::RemoveProcessor { processor: name },
    }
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

fn in_words(reply: &Value) -> String {
    let Some(profile) = reply["profile"].as_object() else {
        return format!("{} ({}).", text(&reply["summary"]), text(&reply["id"]));
    };
    let lines = profile
        .iter()
        .map(|(part, value)| format!("{part:<12} {}", text(value)));
    lines.collect::<Vec<_>>().join("\n")
}
