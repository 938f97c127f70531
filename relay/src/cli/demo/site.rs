//! The demo's sample site: a sign-in page with one account, on loopback.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::State;
use axum::response::Html;
use axum::routing::get;
use axum::{Form, Router};
use extension_core::error::Result;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::net::TcpListener;

use super::failure::failed;

const SIGN_IN_PAGE: &str = r#"<!doctype html>
<title>Sample site</title>
<form method="post">
  <label>Email <input name="username" type="email"></label>
  <label>Password <input name="password" type="password"></label>
  <button>Sign in</button>
</form>"#;

#[derive(Clone, PartialEq, Deserialize)]
pub struct Account {
    pub username: String,
    pub password: String,
}

pub struct Site {
    pub address: SocketAddr,
    books: Arc<Books>,
}

struct Books {
    account: Account,
    received: Mutex<Vec<Account>>,
}

impl Site {
    pub async fn start(account: Account) -> Result<Self> {
        let bind = async {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
            io::Result::Ok((listener.local_addr()?, listener))
        };
        let (address, listener) = bind
            .await
            .map_err(|cause| failed("start its sample site", cause))?;
        let books = Arc::new(Books {
            account,
            received: Mutex::default(),
        });
        let router = Router::new()
            .route("/", get(Html(SIGN_IN_PAGE)).post(sign_in))
            .with_state(books.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        Ok(Self { address, books })
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Every sign-in that was sent here, right or wrong.
    pub fn received(&self) -> Vec<Account> {
        self.books.received.lock().clone()
    }
}

async fn sign_in(State(books): State<Arc<Books>>, Form(sent): Form<Account>) -> Html<String> {
    let page = if sent == books.account {
        format!(
            "<!doctype html><title>Sample site</title>Signed in as {}",
            books.account.username
        )
    } else {
        format!("{SIGN_IN_PAGE}<p role=alert>Wrong email or password.")
    };
    books.received.lock().push(sent);
    Html(page)
}
