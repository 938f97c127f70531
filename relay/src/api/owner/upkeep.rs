//! What only the command line can ask: things that concern the vault as a whole.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use extension_core::error::{Code, Result};
use extension_core::key::Key;
use extension_core::tools::typed;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::crypto::PassphraseKeys;
use tokio::fs::File;
use tokio_util::io::ReaderStream;
use vault::gate::Rule;

use super::{Asked, OwnerEndpoint, Shared};
use crate::api::reply::{Arguments, Reply};
use crate::owner::{Authority, OwnerRequest};
use crate::server::Workspaces;

const CHUNK_BYTES: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Upkeep {
    Rotate {
        keys: PassphraseKeys,
        is_new_passphrase: bool,
    },
    Lock,
    BackUp,
    ListWorkspaces,
    CreateWorkspace {
        name: String,
        default_rule: Rule,
    },
    RemoveWorkspace {
        workspace: String,
    },
    /// A request that comes by itself is for the main workspace.
    InWorkspace {
        workspace: String,
        request: Box<OwnerRequest>,
    },
}

pub(super) async fn serve(
    workspaces: Arc<Workspaces>,
    endpoint: Arc<OwnerEndpoint>,
    asked: Upkeep,
    under: Key,
) -> Result<Value> {
    match asked {
        Upkeep::Rotate {
            keys,
            is_new_passphrase,
        } => {
            let _turn = endpoint.rotating.lock().await;
            // Otherwise a rotation that had waited here would bring the old passphrase back.
            if endpoint.passphrase.lock().owner_key.expose() != under.expose() {
                return Err(Code::Conflict.because(
                    "The vault's keys changed meanwhile, so this was not done. Run it again.",
                ));
            }
            workspaces.rotate(&keys, is_new_passphrase).await?;
            *endpoint.passphrase.lock() = (&keys).into();
            Ok(json!({}))
        }
        Upkeep::Lock => {
            let unanswered = workspaces.lock_others().await;
            workspaces.host.locking.notify_one();
            Ok(json!({ "othersLocked": unanswered == Ok(0) }))
        }
        Upkeep::BackUp => Err(super::not_understood()),
        Upkeep::ListWorkspaces => workspaces.list().await,
        Upkeep::CreateWorkspace { name, default_rule } => {
            workspaces.create(&name, default_rule).await
        }
        Upkeep::RemoveWorkspace { workspace } => workspaces.remove(&workspace).await,
        Upkeep::InWorkspace { workspace, request } => {
            workspaces
                .named(&workspace)
                .await?
                .owner
                .administer(Authority::Passphrase, *request)
                .await
        }
    }
}

/// The backup is ciphertext already, and may be large, so it is streamed and not encrypted again.
pub(in crate::api) async fn back_up(
    State((workspaces, endpoint)): Shared,
    Arguments(body): Arguments,
) -> Reply<Response> {
    let (Asked::Upkeep(Upkeep::BackUp), _) = endpoint.admit(&typed(body)?).await? else {
        return Err(super::not_understood().into());
    };
    let copy = workspaces.back_up(&endpoint.resources.scratch).await?;
    let size = copy.metadata().map_err(|cause| {
        Code::Unavailable.because(format!("The backup cannot be read ({cause}). Try again."))
    })?;
    let chunks = ReaderStream::with_capacity(File::from_std(copy), CHUNK_BYTES);
    Ok(([(CONTENT_LENGTH, size.len())], Body::from_stream(chunks)).into_response())
}
