//! Starts one tool call in the extension, from its name and its arguments.

use serde_json::{Value, json};

use super::login::{self, StoredLogin};
use super::routine::{Progress, Routine};
use super::{Shared, address, pay};
use crate::Millis;
use crate::checkout::{CardFillCall, StoreCardData};
use crate::error::{Code, Result};
use crate::tools::{self, FillLogin, Name, StoreVaultCredential, Tool};

pub fn begin(name: &str, arguments: Value, shared: &mut Shared, now: Millis) -> Result<Progress> {
    let tool = Tool::named(name)?;
    let stops_at_relay =
        || Code::UnknownTool.because("That tool stops at the relay. Call it there.");
    if !tool.bridged {
        return Err(stops_at_relay());
    }
    tool.check_on_bridge(&arguments)?;
    match tool.name {
        Name::DetectLogin => {
            let tab = tools::typed(arguments)?;
            Routine::start(now, |worker| login::detect(worker, tab))
        }
        Name::GetLoginFields => {
            let tab = tools::typed(arguments)?;
            Routine::start(now, |worker| login::list(worker, tab))
        }
        Name::FillLogin => {
            let FillLogin {
                tab,
                vault_token,
                submit,
                ..
            } = tools::typed(arguments)?;
            let latest = shared.latest.clone();
            // With no token there is nothing to fill, and the reply says what a fill would need.
            let Some(token) = vault_token else {
                return Routine::start(now, |worker| login::prepare(worker, tab, latest));
            };
            let (stored, submit) = (shared.tokens.consume(&token, now)?, submit.unwrap_or(true));
            Routine::start(now, |worker| {
                login::fill(worker, tab, latest, stored, submit)
            })
        }
        Name::StoreVaultCredential => {
            let stored: StoreVaultCredential = tools::typed(arguments)?;
            let login = StoredLogin::new(stored.login, stored.uris, stored.document_id)?;
            shared.tokens.store(&stored.vault_token, login, now)?;
            Ok(Progress::Done(json!({ "stored": true })))
        }
        Name::StoreCardData => {
            let stored: StoreCardData = tools::typed(arguments)?;
            shared
                .cards
                .store(&stored.card_token.clone(), stored, now)?;
            Ok(Progress::Done(json!({ "stored": true })))
        }
        Name::DetectCheckout => {
            let call = tools::typed(arguments)?;
            Routine::start(now, |worker| pay::detect(worker, call))
        }
        Name::FillCard | Name::PayCheckout => {
            let call: CardFillCall = tools::typed(arguments)?;
            let stored = shared.cards.consume(&call.card_token, now)?;
            let submit = tool.name == Name::PayCheckout;
            Routine::start(now, |worker| pay::fill(worker, call, stored, submit))
        }
        Name::GetAddressFields => {
            let call = tools::typed(arguments)?;
            Routine::start(now, |worker| address::list(worker, call))
        }
        Name::FillAddress | Name::FillVerifiedAddress => {
            let (call, verify) = (
                tools::typed(arguments)?,
                tool.name == Name::FillVerifiedAddress,
            );
            Routine::start(now, |worker| address::fill(worker, call, verify))
        }
        // The popup shows a confirmation, but only the relay can give one.
        Name::RequestConfirmation | Name::VaultList | Name::VaultRequest | Name::VaultStatus => {
            Err(stops_at_relay())
        }
    }
}
