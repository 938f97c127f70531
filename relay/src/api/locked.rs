//! What answers while the vault is locked: `unlock`, and one refusal for everything else.
//!
//! A locked relay shares no secret with the owner but the folder key. The stretched passphrase is
//! encrypted under that, so only the relay can read it, and only its own user can try one.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderValue;
use axum::http::header::CONNECTION;
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use extension_core::error::Code;
use extension_core::tools::typed;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::crypto::{PassphraseKeys, Stretching};
use store::{Database, Keyring};
use tokio::sync::{Mutex, oneshot};

use super::folder_key::FolderKey;
use super::reply::{Arguments, Refusal, Reply};

pub const UNLOCK_PATH: &str = "v1/unlock";

#[derive(Serialize, Deserialize)]
pub struct UnlockSettings {
    /// Absent until the vault has been created.
    pub stretching: Option<Stretching>,
}

#[derive(Serialize, Deserialize)]
pub struct Unlock {
    /// [`PassphraseKeys`], under the folder key.
    #[serde(rename = "sealed")]
    pub encrypted: String,
}

type Opened = (Keyring, PassphraseKeys);

struct Locked {
    database: Database,
    folder_key: FolderKey,
    opened: Mutex<Option<oneshot::Sender<Opened>>>,
}

pub fn router(
    database: Database,
    folder_key: FolderKey,
    opened: oneshot::Sender<Opened>,
) -> Router {
    let refusal = async || {
        Refusal(Code::VaultLocked.because(
            "The vault is locked. The owner can open it with `blindfill unlock`; then try again.",
        ))
    };
    // A connection that was kept open would not reach the relay that takes over.
    let close = async |mut response: Response| {
        response
            .headers_mut()
            .insert(CONNECTION, HeaderValue::from_static("close"));
        response
    };
    Router::new()
        .route(
            &format!("/{UNLOCK_PATH}"),
            get(unlock_settings).post(unlock),
        )
        .route("/healthz", get(super::health::alive))
        .fallback(refusal)
        .layer(map_response(close))
        .with_state(Arc::new(Locked {
            database,
            folder_key,
            opened: Mutex::new(Some(opened)),
        }))
}

async fn unlock_settings(State(locked): State<Arc<Locked>>) -> Reply<Json<UnlockSettings>> {
    Ok(Json(UnlockSettings {
        stretching: locked.database.stretching().await?,
    }))
}

async fn unlock(State(locked): State<Arc<Locked>>, Arguments(body): Arguments) -> Reply {
    let Unlock { encrypted } = typed(body)?;
    let keys: PassphraseKeys = locked.folder_key.open(&encrypted).ok_or_else(|| {
        Code::Forbidden.because(
            "This relay runs from another data folder. Run `blindfill unlock` as the relay's \
             user, with its BLINDFILL_HOME.",
        )
    })?;
    let mut opened = locked.opened.lock().await;
    let unlocked = locked.database.unlock_or_create(|_| Ok(keys)).await?;
    if let Some(opened) = opened.take() {
        // Nobody is listening if the relay has been told to stop.
        let _ = opened.send(unlocked);
    }
    Ok(Json(json!({})))
}
