//! The rows of the tool table. Descriptions are read by agents, who pay for each word.

use std::sync::LazyLock;

use schemars::JsonSchema;

use super::arguments::*;
use super::replies::*;
use super::{Access, ArgumentSchema, Name, Tool};
use crate::address::{AddressCall, AddressFormsCall};
use crate::checkout::{CardFillCall, CardValues, CheckoutCall, StoreCardData};
use crate::redact::Listing;

pub static TOKEN_REQUEST: LazyLock<ArgumentSchema> =
    LazyLock::new(ArgumentSchema::of::<TokenRequest>);
pub static TOKEN_EXCHANGE: LazyLock<ArgumentSchema> =
    LazyLock::new(ArgumentSchema::of::<TokenExchange>);

/// Each row names the type of the tool's arguments, and then the type of its reply.
pub static TOOLS: LazyLock<[Tool; 15]> = LazyLock::new(|| {
    [
        Tool::new::<TabChoice, DetectLoginReply>(
            Name::DetectLogin,
            "Tells which sign-in step a tab shows and which saved logins match it.",
        )
        .read_only(),
        Tool::new::<TabChoice, Listing>(
            Name::GetLoginFields,
            "Lists a tab's login, sign-up, change-password and code forms with their fields. \
             Secret values are blank.",
        )
        .read_only(),
        Tool::new::<FillLogin, FillLoginReply>(
            Name::FillLogin,
            "Signs in on the open sign-in page with the owner's saved login, through every step. \
             You never see the password. Use this instead of typing or asking for credentials.",
        ),
        Tool::new::<StoreVaultCredential, StoreLoginReply>(
            Name::StoreVaultCredential,
            "Holds a login of your own for 30 seconds, for one fill_login with the same \
             vaultToken.",
        )
        .needs(Access::InjectLogin),
        Tool::new::<TabChoice, DetectCheckoutReply>(
            Name::DetectCheckout,
            "Finds a tab's card fields, processor and total, and lists the saved cards.",
        )
        .read_only()
        .on_bridge::<CheckoutCall>(),
        Tool::new::<Pay, PaymentReply>(
            Name::FillCard,
            "Asks the owner to confirm a payment, then fills the card. You press the button.",
        )
        .on_bridge::<CardFillCall>(),
        Tool::new::<Pay, PaymentReply>(
            Name::PayCheckout,
            "Asks the owner to confirm a payment, then fills the card and pays once. \
             Fill the rest of the checkout first.",
        )
        .on_bridge::<CardFillCall>(),
        Tool::new::<CardValues, StoreCardReply>(
            Name::StoreCardData,
            "Takes a card of your own and returns a cardToken.",
        )
        .needs(Access::SupplyCard)
        .on_bridge::<StoreCardData>(),
        Tool::new::<Pay, RequestReply>(
            Name::RequestConfirmation,
            "Asks the owner to approve one payment.",
        ),
        Tool::new::<TabChoice, AddressFieldsReply>(
            Name::GetAddressFields,
            "Lists a tab's address forms, and the saved addresses.",
        )
        .read_only()
        .on_bridge::<AddressFormsCall>(),
        Tool::new::<FillAddress, FillAddressReply>(
            Name::FillAddress,
            "Fills a saved address, or one that you supply.",
        )
        .on_bridge::<AddressCall>(),
        Tool::new::<FillSavedAddress, FillAddressReply>(
            Name::FillVerifiedAddress,
            "Fills an address that the owner has verified, and reads every field back.",
        )
        .on_bridge::<AddressCall>(),
        Tool::new::<VaultList, VaultListReply>(
            Name::VaultList,
            "Lists saved logins, cards and addresses by name and masked hint, never a secret.",
        )
        .read_only()
        .stops_at_relay(),
        Tool::new::<VaultRequest, RequestReply>(
            Name::VaultRequest,
            "Asks the owner to save a login for a site that has none. Give them the link, \
             then wait with vault_status.",
        )
        .stops_at_relay(),
        Tool::new::<VaultStatus, RequestReply>(
            Name::VaultStatus,
            "Waits for the owner's answer to a request. Once approved, repeat the call that \
             made it.",
        )
        .read_only()
        .stops_at_relay(),
    ]
});

impl Tool {
    #[cfg_attr(target_arch = "wasm32", expect(clippy::extra_unused_type_parameters))]
    fn new<Arguments: JsonSchema, Reply: JsonSchema>(
        name: Name,
        description: &'static str,
    ) -> Self {
        Self {
            name,
            description,
            access: Access::Agent,
            bridged: true,
            read_only: false,
            arguments: ArgumentSchema::of::<Arguments>(),
            bridge_arguments: None,
            #[cfg(not(target_arch = "wasm32"))]
            reply: Reply::json_schema,
        }
    }

    fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    fn needs(mut self, access: Access) -> Self {
        self.access = access;
        self
    }

    fn on_bridge<Arguments: JsonSchema>(mut self) -> Self {
        self.bridge_arguments = Some(ArgumentSchema::of::<Arguments>());
        self
    }

    fn stops_at_relay(mut self) -> Self {
        self.bridged = false;
        self
    }
}
