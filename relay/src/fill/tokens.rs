//! Vault tokens: issued for a saved login, or chosen by a caller for a login of its own.

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::tokens::LIFETIME;
use extension_core::tools::{
    LoginValues, StoreLoginReply, StoreVaultCredential, TOKEN_EXCHANGE, TOKEN_REQUEST,
    TokenExchange, TokenExchangeReply, TokenReply, TokenRequest, typed,
};
use extension_core::uri::{self, PageUrl, Uri};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use store::audit::{Entry, EntryKind};
use store::crypto::make_token;
use store::{ExpiringMap, Workspace};
use vault::access::{AgentKey, Scope};
use vault::gate::{LoginUse, Purpose, Task, Use, UseContext};

use super::Fills;

const LIFETIME_SECONDS: u64 = LIFETIME as u64 / 1000;
const MAX_PER_KEY: usize = 1024;

/// What a token stands for. Holding one grants nothing: the gate is asked when it is redeemed.
#[derive(Clone, Serialize, Deserialize)]
pub enum TokenTarget {
    Saved { login_id: String, url: PageUrl },
    Supplied(Supplied),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Supplied {
    pub values: LoginValues,
    pub uris: Vec<Uri>,
    pub document_id: Option<String>,
}

impl Fills {
    pub async fn issue_token(&self, key: &AgentKey, arguments: Value) -> Result<TokenReply> {
        self.current_key(&key.id).await?;
        TOKEN_REQUEST.check(&arguments)?;
        let request: TokenRequest = typed(arguments)?;
        let login = self.vault.login(&request.credential_id)?;
        let url = page_url(&request.url)?;
        uri::require_match(&login.uris, &url)?;
        let token = make_token("vt_");
        self.tokens
            .put(
                &key.id,
                &token,
                TokenTarget::Saved {
                    login_id: login.id.clone(),
                    url,
                },
            )
            .await?;
        Ok(TokenReply {
            vault_token: token,
            expires_in_seconds: LIFETIME_SECONDS,
        })
    }

    pub(crate) async fn exchange_token(
        &self,
        key: &AgentKey,
        arguments: Value,
    ) -> Result<TokenExchangeReply> {
        if !key.has(&Scope::REVEALING) {
            return Err(Code::Forbidden.because(
                "This key cannot receive a password. Pass the vaultToken to fill_login instead.",
            ));
        }
        self.current_key(&key.id).await?;
        TOKEN_EXCHANGE.check(&arguments)?;
        let TokenExchange { vault_token } = typed(arguments)?;
        let TokenTarget::Saved { login_id, url } = self.redeem(key, &vault_token).await? else {
            return Err(Code::InvalidToken
                .because("That vaultToken is not for a saved login. Get a new one."));
        };
        let login = self.vault.login(&login_id)?;
        uri::require_match(&login.uris, &url)?;
        let what = LoginUse::of(&login, url.site(), Purpose::Reveal);
        let wanted = Use {
            key,
            what,
            context: UseContext::default(),
            task: &Task::default(),
        };
        let permit = self.gate.decide(&wanted).await?;
        let entry = Entry::new(
            EntryKind::Reveal,
            &key.name,
            "Received the password for a vault token",
        );
        self.storage
            .audit
            .record(entry.at_site(&url.site()).for_login(&login.name))
            .await?;
        let (secrets, disclosure) = self.vault.open_login(permit, &login, Some(&url))?;
        let password = secrets.password.map(|it| disclosure.of(&it)).transpose()?;
        Ok(TokenExchangeReply {
            username: login.account(false).cloned(),
            password,
        })
    }

    /// The login waits here, not in a browser, so that it takes the same path as a saved one.
    pub(crate) async fn inject_login(
        &self,
        key: &AgentKey,
        stored: StoreVaultCredential,
    ) -> Result<StoreLoginReply> {
        let uris = stored
            .uris
            .into_iter()
            .map(Uri::try_from)
            .collect::<Result<_>>()?;
        let supplied = Supplied {
            values: stored.login,
            uris,
            document_id: stored.document_id,
        };
        self.tokens
            .put(
                &key.id,
                &stored.vault_token,
                TokenTarget::Supplied(supplied),
            )
            .await?;
        Ok(StoreLoginReply {
            stored: true,
            expires_in_seconds: LIFETIME_SECONDS,
        })
    }

    pub(crate) async fn redeem(&self, key: &AgentKey, token: &Secret) -> Result<TokenTarget> {
        self.tokens
            .take(&key.id, token)
            .await?
            .ok_or_else(extension_core::tokens::spent)
    }
}

pub fn expiring(workspace: &Workspace) -> ExpiringMap<TokenTarget> {
    ExpiringMap::new(workspace, "vault tokens", LIFETIME, MAX_PER_KEY)
}

pub fn page_url(text: &str) -> Result<PageUrl> {
    PageUrl::parse_typed(text).ok_or_else(|| {
        Code::UrlUnreadable
            .because("args.url is not an http or https address. Pass the page's full URL.")
    })
}
