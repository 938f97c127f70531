//! An address fill: the whole path of an address from the vault to the form.

mod spellings;

use std::sync::Arc;

use extension_core::address::{AddressCall, AddressForms, AddressFormsCall, AddressReport};
use extension_core::error::{Code, Result};
use extension_core::field::Section;
use extension_core::tools::{
    AddressFieldsReply, AddressOutcome, FillAddressReply, FillSavedAddress, ListedAddress, Name,
    SuppliedAddress, TabChoice, word,
};
use serde_json::json;
use store::audit::{Entry, EntryKind};
use vault::access::AgentKey;
use vault::gate::{LoginUse, Purpose, Task, Use, UseContext};
use vault::{Address, Profile, tidied};

use super::Fills;
use crate::browsers::Browser;

const NOT_WHOLE: &str =
    "The fields in failedFields do not hold the address. Do not send the form as it is.";

enum Source {
    Saved(Arc<Address>),
    Supplied(Profile),
}

impl Fills {
    pub(crate) async fn address_fields(
        &self,
        key: &AgentKey,
        tab: TabChoice,
    ) -> Result<AddressFieldsReply> {
        let forms = look(&self.browsers.browser_for(key, &tab).await?, &tab, None).await?;
        Ok(AddressFieldsReply {
            listing: forms.listing,
            addresses: self.address_choices(),
        })
    }

    /// `tool` is `fill_address` or `fill_verified_address`.
    pub(crate) async fn fill_address(
        &self,
        key: &AgentKey,
        tool: Name,
        arguments: FillSavedAddress,
        supplied: Option<SuppliedAddress>,
    ) -> Result<FillAddressReply> {
        let is_strict = tool == Name::FillVerifiedAddress;
        let source = match (supplied, arguments.address_id) {
            (Some(_), Some(_)) => {
                return Err(
                    Code::InvalidArguments.because("Pass addressId or addressData, not both.")
                );
            }
            (Some(SuppliedAddress { profile }), None) => {
                let given = profile
                    .into_iter()
                    .filter_map(|(part, text)| Some((part, text?)));
                Source::Supplied(tidied(given.collect())?)
            }
            (None, id) => Source::Saved(self.saved_address(id.as_deref(), is_strict)?),
        };
        let browser = self.browsers.browser_for(key, &arguments.tab).await?;
        let AddressForms { listing, target } =
            look(&browser, &arguments.tab, arguments.address_type).await?;
        let (tab_id, target) = (listing.tab_id, target?);
        let _turn = self.browsers.take_turn(&browser, tab_id)?;

        let saved = if let Source::Saved(address) = &source {
            Some(address)
        } else {
            None
        };
        let what = LoginUse {
            login_id: saved.map(|address| address.id.clone()),
            login_name: saved
                .map_or("(supplied by the caller)", |address| &address.name)
                .to_owned(),
            site: target.url.site(),
            embedder: target.embedder.map(|url| url.site()),
            purpose: Purpose::Address,
        };
        let context = UseContext {
            run: browser.run.clone(),
            tab_id: Some(tab_id),
            ..UseContext::default()
        };
        let wanted = Use {
            key,
            what,
            context,
            task: &Task::default(),
        };
        self.current_key(&key.id).await?;
        let permit = self.gate.decide(&wanted).await?;
        let profile = match source {
            Source::Saved(address) => {
                self.vault
                    .open_address(permit, &address, Some(&wanted.what.site))?
            }
            Source::Supplied(profile) => profile,
        };

        let call = AddressCall {
            tab: TabChoice::with_id(tab_id),
            address_type: arguments.address_type,
            document_id: target.document_id,
            receiver: target.url.origin(),
            spellings: spellings::of(&profile),
        };
        let report: AddressReport = browser.link.call(tool, json!(call)).await?;
        let is_whole = report.failed_fields.is_empty();
        let is_filled = !report.filled_fields.is_empty() && (is_whole || !is_strict);
        let outcome = if is_filled {
            AddressOutcome::Filled
        } else {
            AddressOutcome::Failed
        };
        let entry = Entry::new(
            EntryKind::Fill,
            &key.name,
            format!("Address: {}", word(outcome)),
        );
        self.storage
            .audit
            .record(
                entry
                    .at_site(&wanted.what.site)
                    .for_login(&wanted.what.login_name),
            )
            .await?;
        self.storage.changes.announce();
        Ok(FillAddressReply {
            outcome,
            filled_fields: report.filled_fields,
            failed_fields: report.failed_fields,
            next: (!is_whole).then_some(NOT_WHOLE),
        })
    }

    /// Enough to pick a saved address by.
    pub(crate) fn address_choices(&self) -> Vec<ListedAddress> {
        let listed = |it: &Address| ListedAddress {
            address_id: it.id.clone(),
            name: it.name.clone(),
            verified: it.verified,
        };
        self.vault
            .addresses
            .all()
            .iter()
            .map(|address| listed(address))
            .collect()
    }

    /// With no id, the only one that fits.
    fn saved_address(&self, id: Option<&str>, must_be_verified: bool) -> Result<Arc<Address>> {
        let mut fitting = self.vault.addresses.all();
        fitting.retain(|address| id.is_none_or(|id| id == address.id));
        let is_saved = !fitting.is_empty();
        fitting.retain(|address| address.verified || !must_be_verified);
        let error = match (&fitting[..], is_saved) {
            ([only], _) => return Ok(only.clone()),
            ([], true) => Code::Forbidden.because(
                "The owner has not verified this address since it last changed. Ask them to run \
                 `blindfill address verify`.",
            ),
            ([], false) => Code::NotFound.because(
                "No such address is saved. Pick one of these, or ask the owner to add one.",
            ),
            _ => Code::InvalidArguments.because(
                "Several addresses are saved. Call again with the addressId of one of them.",
            ),
        };
        Err(error.with("addresses", self.address_choices()))
    }
}

async fn look(
    browser: &Browser,
    tab: &TabChoice,
    section: Option<Section>,
) -> Result<AddressForms> {
    let call = AddressFormsCall {
        tab: tab.clone(),
        address_type: section,
    };
    browser.link.call(Name::GetAddressFields, json!(call)).await
}
