//! What only the command line can ask: things that concern the vault as a whole.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use extension_core::error::{Code, Result};
use extension_core::key::Key;
use extension_core::tools::typed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use store::crypto::PassphraseKeys;
use tokio::fs::File;
use tokio_util::io::ReaderStream;
use vault::gate::Rule;

use super::{Asked, OwnerEndpoint, Shared};
use crate::api::reply::{Arguments, Reply};
use crate::owner::{Authority, Command, OwnerRequest, commands};
use crate::server::{WorkspaceView, Workspaces};

const CHUNK_BYTES: usize = 256 << 10;

commands! {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type", rename_all = "camelCase")]
    pub enum Upkeep for Context {
        Rotate,
        Lock,
        BackUp,
        ListWorkspaces,
        CreateWorkspace,
        RemoveWorkspace,
        InWorkspace,
    }
}

/// What these commands act on. Only a request that proved the passphrase is given one.
pub struct Context {
    pub(super) workspaces: Arc<Workspaces>,
    pub(super) endpoint: Arc<OwnerEndpoint>,
    /// The key that the request was encrypted with.
    pub(super) key: Key,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rotate {
    pub keys: PassphraseKeys,
    pub is_new_passphrase: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Rotated {}

impl Command<Context> for Rotate {
    type Reply = Rotated;

    async fn run(self, context: &Context) -> Result<Rotated> {
        let Context {
            workspaces,
            endpoint,
            key,
        } = context;
        let _turn = endpoint.rotating.lock().await;
        // Otherwise a rotation that had waited here would bring the old passphrase back.
        if endpoint.passphrase.lock().owner_key.expose() != key.expose() {
            return Err(Code::Conflict.because(
                "The vault's keys changed meanwhile, so this was not done. Run it again.",
            ));
        }
        workspaces
            .rotate(&self.keys, self.is_new_passphrase)
            .await?;
        *endpoint.passphrase.lock() = (&self.keys).into();
        Ok(Rotated {})
    }
}

#[derive(Serialize, Deserialize)]
pub struct Lock {}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Locked {
    /// Whether every other relay on the same database answered.
    pub others_locked: bool,
}

impl Command<Context> for Lock {
    type Reply = Locked;

    async fn run(self, context: &Context) -> Result<Locked> {
        let unanswered = context.workspaces.lock_others().await;
        context.workspaces.host.locking.notify_one();
        Ok(Locked {
            others_locked: unanswered == Ok(0),
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListWorkspaces {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WorkspaceList {
    pub workspaces: Vec<WorkspaceView>,
}

impl Command<Context> for ListWorkspaces {
    type Reply = WorkspaceList;

    async fn run(self, context: &Context) -> Result<WorkspaceList> {
        Ok(WorkspaceList {
            workspaces: context.workspaces.list().await?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CreateWorkspace {
    pub name: String,
    pub default_rule: Rule,
}

impl Command<Context> for CreateWorkspace {
    type Reply = WorkspaceView;

    async fn run(self, context: &Context) -> Result<WorkspaceView> {
        context
            .workspaces
            .create(&self.name, self.default_rule)
            .await
    }
}

#[derive(Serialize, Deserialize)]
pub struct RemoveWorkspace {
    pub workspace: String,
}

impl Command<Context> for RemoveWorkspace {
    type Reply = WorkspaceView;

    async fn run(self, context: &Context) -> Result<WorkspaceView> {
        context.workspaces.remove(&self.workspace).await
    }
}

/// Runs an owner's command in another workspace. One that comes by itself is for the main one.
#[derive(Serialize, Deserialize)]
pub struct InWorkspace {
    pub workspace: String,
    pub request: Box<OwnerRequest>,
}

impl Command<Context> for InWorkspace {
    type Reply = Value;

    async fn run(self, context: &Context) -> Result<Value> {
        let relay = context.workspaces.named(&self.workspace).await?;
        relay
            .owner
            .administer(Authority::Passphrase, *self.request)
            .await
    }
}

/// Its reply is a file, so it has a route of its own, `back_up`, and is refused on the usual one.
#[derive(Serialize, Deserialize)]
pub struct BackUp {}

impl Command<Context> for BackUp {
    type Reply = ();

    async fn run(self, _: &Context) -> Result<()> {
        Err(super::not_understood())
    }
}

/// The backup is ciphertext already, and may be large, so it is streamed and not encrypted again.
pub(in crate::api) async fn back_up(
    State((workspaces, endpoint)): Shared,
    Arguments(body): Arguments,
) -> Reply<Response> {
    let (Asked::Upkeep(Upkeep::BackUp(_)), _) = endpoint.admit(&typed(body)?).await? else {
        return Err(super::not_understood().into());
    };
    let copy = workspaces.back_up(&endpoint.resources.scratch).await?;
    let size = copy.metadata().map_err(|cause| {
        Code::Unavailable.because(format!("The backup cannot be read ({cause}). Try again."))
    })?;
    let chunks = ReaderStream::with_capacity(File::from_std(copy), CHUNK_BYTES);
    Ok(([(CONTENT_LENGTH, size.len())], Body::from_stream(chunks)).into_response())
}
