//! The list of the owner's commands, as the command line and the console send them.

use extension_core::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Owner;
use super::addresses::*;
use super::approvals::*;
use super::audit::*;
use super::authority::Authority;
use super::browsers::*;
use super::cards::*;
use super::command::{Command, commands};
use super::grants::*;
use super::integrity::*;
use super::keys::*;
use super::logins::*;
use super::overview::*;
use super::pins::*;
use super::processors::*;
use super::proof::*;
use super::rules::*;
use super::transfer::*;
use super::wallet::*;
use super::webhook::*;

commands! {
    /// Where a request names a `login`, `key` or `browser`, an id or a unique name will do.
    #[derive(Debug, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "camelCase")]
    pub enum OwnerRequest for Owner {
        #[serde(rename = "overview")]
        GetOverview,
        ShowLink,
        DenyLink,
        Approve,
        Deny,
        RevokeGrant,
        Invite,
        ListProofs,
        RemoveProof,
        SetWebhook,
        ListLogins,
        AddLogin,
        EditLogin,
        RevealLogin,
        RemoveLogin,
        ListPins,
        ForgetPins,
        Import,
        Export,
        ListKeys,
        CreateKey,
        RevokeKey,
        ListBrowsers,
        PairBrowser,
        UnpairBrowser,
        ListRules,
        SetRule,
        SetDefaultRule,
        SearchAudit,
        Verify,
        Repair,
        #[serde(rename = "wallet")]
        ForWallet,
    }
}

commands! {
    /// Where a request names a `card`, `address` or `processor`, an id or a unique name will do.
    #[derive(Debug, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "camelCase")]
    pub enum WalletRequest for Owner {
        #[serde(rename = "list")]
        ListWallet,
        AddCard,
        SetPolicy,
        RemoveCard,
        SaveAddress,
        ShowAddress,
        VerifyAddress,
        RemoveAddress,
        AddProcessor,
        RemoveProcessor,
    }
}

/// The wallet's commands are sent inside this one.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForWallet {
    pub request: WalletRequest,
}

impl Command for ForWallet {
    type Reply = Value;

    fn authority(&self, owner: &Owner) -> Authority {
        self.request.authority(owner)
    }

    async fn run(self, owner: &Owner) -> Result<Value> {
        self.request.run(owner).await
    }
}

impl<C: Into<WalletRequest>> From<C> for OwnerRequest {
    fn from(command: C) -> Self {
        Self::ForWallet(ForWallet {
            request: command.into(),
        })
    }
}
