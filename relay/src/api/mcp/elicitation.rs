//! Having an MCP client open an approval link, where it can. The other clients get the link as text.

use std::time::Duration;

use extension_core::error::Result;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitationAction, InputRequest,
    InputRequests, InputRequiredResult, ProtocolVersion,
};
use serde_json::{Value, json};

use super::{Backend, Context};

const MESSAGE: &str = "Blindfill needs your answer before the agent can go on.";
const INPUT_NAME: &str = "approval";
/// A person may take longer than the call can wait, and the client's prompt should outlast it.
const PROMPT_LIMIT: Duration = Duration::from_secs(10 * 60);

pub enum Called {
    Finished(Result<Value>),
    /// The client is to open the link and send the call again.
    NeedsInput(InputRequiredResult),
}

/// Calls a tool. If the owner must answer first and does so in time, the result is as if they had
/// answered already.
pub async fn call(
    backend: &impl Backend,
    context: &Context,
    request: CallToolRequestParams,
) -> Called {
    let arguments = Value::Object(request.arguments.unwrap_or_default());
    let attempt = || backend.call(context, &request.name, arguments.clone());
    let wait = |request_id: &str| {
        backend.call(context, "vault_status", json!({ "requestId": request_id }))
    };
    // `vault_request` has nothing to repeat: the answer is its result.
    let conclude = async |status| {
        if request.name == "vault_request" {
            status
        } else {
            attempt().await
        }
    };

    // The state is only a request's id, and `vault_status` checks that it is this key's.
    if let Some(request_id) = &request.request_state {
        let response = request
            .input_responses
            .as_ref()
            .and_then(|responses| responses.get(INPUT_NAME));
        let was_opened = response.is_some_and(|response| response["action"] == "accept");
        return Called::Finished(if was_opened {
            conclude(wait(request_id).await).await
        } else {
            attempt().await
        });
    }

    let first = attempt().await;
    let link = link_in(&first).filter(|_| request.name != "vault_status" && opens_links(context));
    let Some((request_id, url)) = link else {
        return Called::Finished(first);
    };
    if context
        .protocol_version()
        .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
    {
        let params = ElicitRequestParams::UrlElicitationParams {
            meta: None,
            message: MESSAGE.to_owned(),
            url: url.into(),
            elicitation_id: String::new(),
        };
        let inputs = InputRequests::from([(
            INPUT_NAME.to_owned(),
            InputRequest::Elicitation(ElicitRequest::new(params)),
        )]);
        return Called::NeedsInput(InputRequiredResult::new(Some(inputs), Some(request_id)));
    }

    let declined = async {
        let prompt =
            context
                .peer
                .elicit_url_with_timeout(MESSAGE, url, &request_id, Some(PROMPT_LIMIT));
        if matches!(prompt.await, Ok(ElicitationAction::Accept)) {
            std::future::pending::<()>().await;
        }
    };
    tokio::select! {
        () = declined => Called::Finished(first),
        () = context.ct.cancelled() => Called::Finished(first),
        status = wait(&request_id) => Called::Finished(conclude(status).await),
    }
}

fn opens_links(context: &Context) -> bool {
    context
        .client_capabilities()
        .and_then(|capabilities| capabilities.elicitation?.url)
        .is_some()
}

fn link_in(result: &Result<Value>) -> Option<(String, url::Url)> {
    let fields = result
        .as_ref()
        .map_or_else(|error| Some(&error.details), Value::as_object)?;
    Some((
        fields.get("requestId")?.as_str()?.to_owned(),
        fields.get("approvalUrl")?.as_str()?.parse().ok()?,
    ))
}
