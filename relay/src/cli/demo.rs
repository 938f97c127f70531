//! `blindfill demo`: one real sign-in with a throwaway vault, told from both sides.

mod driver;
mod failure;
mod site;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::uri::{Strategy, UriText};
use serde_json::{Value, json};
use store::blocking;
use store::crypto::make_token;
use vault::LoginChanges;
use vault::gate::Rule;

use self::driver::Driver;
use self::failure::failed;
use self::site::{Account, Site};
use super::client::Client;
use super::home::setting;
use super::output::Output;
use super::up::{self, Running};
use crate::owner::Authority;
use crate::owner::keys::CreateKey;
use crate::owner::logins::AddLogin;
use crate::owner::rules::SetRule;
use crate::owner::setup::Instructions;

const USERNAME: &str = "alice@example.com";

/// Everything that came back to the agent.
struct Seen {
    refusal: Value,
    reply: Value,
    page: String,
    /// Every message that its driver got from the browser.
    browser_messages: Vec<String>,
}

pub async fn run(output: Output) -> Result<()> {
    guard::find_browser(setting("BLINDFILL_BROWSER").as_deref())?;
    let folder = tempfile::tempdir().map_err(|cause| failed("make a temporary folder", cause))?;
    let running = up::start_throwaway(folder.path()).await?;
    let result = tokio::select! {
        result = demonstrate(&running, output) => result,
        _ = tokio::signal::ctrl_c() => Err(Code::Unavailable.because("The demo was interrupted.")),
    };
    running.stop().await;
    result
}

async fn demonstrate(running: &Running, output: Output) -> Result<()> {
    let password = make_token("demo-");
    let account = Account {
        username: USERNAME.to_owned(),
        password: password.expose().to_owned(),
    };
    let site = Site::start(account.clone()).await?;
    let impostor = Site::start(account.clone()).await?;
    let (login_id, access) = act_as_owner(running, &site, password).await?;
    let relay = Client::new(running.workspaces.host.addresses.relay.clone(), access.key);
    let seen = act_as_agent(relay, &access.cdp_url, &login_id, &site, &impostor).await?;

    // The closing words are claims, so each is checked before it is printed.
    if site.received() != [account.clone()] {
        return Err(failed(
            "sign in",
            format!("fill_login replied {}", seen.reply),
        ));
    }
    if !impostor.received().is_empty() || seen.holds(&account.password) {
        return Err(Code::Unavailable
            .because("The demo's password leaked. Do not use this build; report it."));
    }
    let report = json!({
        "agentSaw": { "onAnotherSite": seen.refusal, "onTheSite": seen.reply, "page": seen.page },
        "siteReceived": { "username": account.username, "password": account.password },
    });
    output.print(&report, &story(&site, &impostor, &seen, &account));
    Ok(())
}

/// `login add`, `rule set` and `key create`. Gives the login's id and the agent's access.
async fn act_as_owner(
    running: &Running,
    site: &Site,
    password: Secret,
) -> Result<(String, Instructions)> {
    let relay = &running.workspaces.main;
    let changes = LoginChanges {
        name: Some("Sample site".to_owned()),
        uris: Some(vec![UriText {
            uri: site.url(),
            strategy: Strategy::Domain,
        }]),
        username: Some(USERNAME.into()),
        password: Some(password),
        ..LoginChanges::default()
    };
    let saved = relay
        .owner
        .administer(Authority::Passphrase, AddLogin { changes })
        .await?;
    let site = site.address.to_string();
    relay
        .owner
        .administer(
            Authority::Passphrase,
            SetRule {
                site,
                rule: Rule::Allow,
                unsubmitted: false,
                direct: false,
            },
        )
        .await?;
    let key = CreateKey {
        name: "demo-agent".to_owned(),
        scopes: Vec::new(),
    };
    let created = relay.owner.administer(Authority::Passphrase, key).await?;
    Ok((saved.id, created.instructions))
}

/// Uses only what an agent has: the HTTP interface with a key, and a driver at `cdp_url`.
async fn act_as_agent(
    relay: Client,
    cdp_url: &str,
    login_id: &str,
    site: &Site,
    impostor: &Site,
) -> Result<Seen> {
    let fill_login = async |url: String| {
        let (relay, arguments) = (
            relay.clone(),
            json!({ "url": url, "credentialId": login_id }),
        );
        let reply = blocking(move || relay.post("v1/tools/fill_login", &arguments)).await;
        reply.unwrap_or_else(|error| json!({ "error": error }))
    };
    let mut driver = Driver::connect(cdp_url).await?;
    driver.open(&impostor.url()).await?;
    let refusal = fill_login(impostor.url()).await;
    driver.open(&site.url()).await?;
    let reply = fill_login(site.url()).await;
    let page = driver.page_text().await?;
    Ok(Seen {
        refusal,
        reply,
        page,
        browser_messages: driver.into_messages(),
    })
}

impl Seen {
    fn holds(&self, password: &str) -> bool {
        let replies = [self.refusal.to_string(), self.reply.to_string()];
        replies
            .iter()
            .chain(&self.browser_messages)
            .any(|text| text.contains(password))
    }
}

fn story(site: &Site, impostor: &Site, seen: &Seen, account: &Account) -> String {
    format!(
        "\
The owner saved a login for a sample site at {site} and allowed that site.

What the agent saw
  It opened a copy of the site at {impostor} and called fill_login:
    {code}: {message}
  It opened the real site and called fill_login:
    {reply}
  It read the page:
    {page}

What the site received
    username  {username}
    password  {password}

The copy received nothing, and the password was in nothing that came back to the agent.
The vault was a throwaway. To make your own, run `blindfill up`.",
        site = site.address,
        impostor = impostor.address,
        code = seen.refusal["error"]["code"].as_str().unwrap_or_default(),
        message = seen.refusal["error"]["message"]
            .as_str()
            .unwrap_or_default(),
        reply = seen.reply,
        page = seen.page,
        username = account.username,
        password = account.password,
    )
}
