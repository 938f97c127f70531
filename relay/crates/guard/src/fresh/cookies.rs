//! The cookies that a driver may have set or chosen, which a fresh page is loaded without.

use extension_core::error::Result;
use extension_core::uri::PageUrl;
use seal::{Cookies, is_servers_cookie, is_visitors_cookie};
use serde_json::{Value, json};

use crate::chromium::pipe::{OwnSession, Pipe};

/// Those of the page's registrable domain.
pub async fn cookies_of(pipe: &Pipe, page: &PageUrl) -> Result<Cookies> {
    let cookies = all(pipe)
        .await?
        .into_iter()
        .filter(|it| is_in_realm(it, page));
    let entry = |it: Value| {
        (
            (text(&it, "name").to_owned(), text(&it, "value").to_owned()),
            it["httpOnly"] == true,
        )
    };
    Ok(cookies.map(entry).collect())
}

/// Deletes them, and gives them to be put back.
pub async fn set_aside(
    pipe: &Pipe,
    session: &OwnSession,
    origins: &[String],
) -> Result<Vec<Value>> {
    let pages: Vec<_> = origins.iter().filter_map(|it| PageUrl::parse(it)).collect();
    let mut cookies = all(pipe).await?;
    cookies.retain(|it| {
        pages.iter().any(|page| is_in_realm(it, page))
            && !is_servers(it)
            && !is_visitors_cookie(text(it, "name"), text(it, "value"), it["httpOnly"] == true)
    });
    for cookie in &cookies {
        // The browser picks the name, domain, path and partition out of the cookie.
        session
            .call("Network.deleteCookies", cookie.clone())
            .await?;
    }
    Ok(cookies)
}

/// One that the site has set again meanwhile stays as it is.
pub async fn put_back(pipe: &Pipe, mut cookies: Vec<Value>) -> Result<()> {
    if cookies.is_empty() {
        return Ok(());
    }
    let present = all(pipe).await?;
    cookies.retain(|old| {
        !present.iter().any(|it| {
            ["name", "domain", "path"]
                .iter()
                .all(|key| it[key] == old[key])
        })
    });
    pipe.call(None, "Storage.setCookies", json!({ "cookies": cookies }))
        .await
        .map(drop)
}

async fn all(pipe: &Pipe) -> Result<Vec<Value>> {
    let mut reply = pipe.call(None, "Storage.getCookies", json!({})).await?;
    Ok(serde_json::from_value(reply["cookies"].take()).unwrap_or_default())
}

fn is_servers(cookie: &Value) -> bool {
    is_servers_cookie(
        text(cookie, "name"),
        text(cookie, "value"),
        cookie["httpOnly"] == true,
    )
}

fn is_in_realm(cookie: &Value, page: &PageUrl) -> bool {
    format!(".{}", text(cookie, "domain")).ends_with(&format!(".{}", page.realm()))
}

fn text<'a>(cookie: &'a Value, name: &str) -> &'a str {
    cookie[name].as_str().unwrap_or_default()
}
