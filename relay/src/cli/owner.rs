//! The owner's commands: each becomes one request.

mod replies;

use std::path::Path;

use extension_core::error::Result;
use extension_core::uri::UriText;
use vault::LoginChanges;

use self::replies::in_words;
use super::arguments::{
    ApprovalCommand, BrowserCommand, KeyCommand, LoginCommand, LoginFields, OwnerCommand,
    RuleCommand, WebhookCommand,
};
use super::client::OwnerClient;
use super::home::Home;
use super::new_file::NewFile;
use super::output::{Output, text};
use super::{approvals, secrets};
use crate::owner::OwnerRequest::{self, *};

pub fn run(home: &Home, command: OwnerCommand, output: Output) -> Result<()> {
    let saving = match &command {
        OwnerCommand::Key(KeyCommand::Create {
            save: Some(path),
            force,
            ..
        }) => {
            NewFile::require_free(path, *force)?;
            Some((path.clone(), *force))
        }
        _ => None,
    };
    let owner = OwnerClient::connect(home, secrets::passphrase)?;
    if matches!(command, OwnerCommand::Approval(ApprovalCommand::Watch)) {
        return approvals::watch(&owner, output);
    }
    let request = request_for(&owner, command)?;
    if let Some((path, force)) = saving {
        home.require_outside(&path)?;
        return save_configuration(&owner, &request, &path, force, output);
    }
    let reply = owner.ask(&request)?;
    output.print(&reply, &in_words(&request, &reply));
    Ok(())
}

fn save_configuration(
    owner: &OwnerClient,
    create_key: &OwnerRequest,
    path: &Path,
    force: bool,
    output: Output,
) -> Result<()> {
    // A key is shown once, so none is made unless the file can be.
    let mut file = NewFile::begin(path, force)?;
    let reply = owner.ask(create_key)?;
    file.fill(format!("{:#}\n", reply["configuration"]).as_bytes())?;
    file.finish()?;
    let path = path.display();
    let claude_code = text(&reply["claudeCode"]).replace("blindfill.json", &format!("'{path}'"));
    let words = format!(
        "Wrote the MCP configuration to {path}. It holds the key, so keep it out of repositories.\n\
         {}\nFor Claude Code, run:\n\n  {claude_code}",
        text(&reply["warning"]),
    );
    output.print(&reply, &words);
    Ok(())
}

fn request_for(owner: &OwnerClient, command: OwnerCommand) -> Result<OwnerRequest> {
    Ok(match command {
        OwnerCommand::Login(command) => match command {
            LoginCommand::Add(fields) => AddLogin {
                changes: changes(fields, true)?,
            },
            LoginCommand::List { query } => ListLogins {
                query: query.unwrap_or_default(),
                offset: 0,
                limit: usize::MAX,
            },
            LoginCommand::Edit {
                login,
                fields,
                ask_password,
            } => {
                let assumes_domain = !fields.url.is_empty() && fields.strategy.is_none();
                EditLogin {
                    login,
                    changes: changes(fields, ask_password)?,
                    assumes_domain,
                }
            }
            LoginCommand::Reveal { login } => RevealLogin { login },
            LoginCommand::Pins {
                login,
                forget: false,
            } => ListPins { login },
            LoginCommand::Pins { login, .. } => ForgetPins { login },
            LoginCommand::Remove { login } => RemoveLogin { login },
        },
        OwnerCommand::Key(command) => match command {
            KeyCommand::Create { name, scope, .. } => CreateKey {
                name,
                scopes: scope,
            },
            KeyCommand::List => ListKeys,
            KeyCommand::Revoke { key } => RevokeKey { key },
        },
        OwnerCommand::Rule(command) => match command {
            RuleCommand::Set {
                site,
                rule,
                unsubmitted,
                direct,
            } => SetRule {
                site,
                rule,
                unsubmitted,
                direct,
            },
            RuleCommand::Default { rule } => SetDefaultRule { rule },
            RuleCommand::List => ListRules,
        },
        OwnerCommand::Browser(command) => match command {
            BrowserCommand::List => ListBrowsers,
            BrowserCommand::Pair { name, key, no_code } => PairBrowser {
                name,
                keys: key,
                skips_code: no_code,
            },
            BrowserCommand::Unpair { browser } => UnpairBrowser { browser },
        },
        OwnerCommand::Approval(command) => match command {
            ApprovalCommand::List | ApprovalCommand::Watch => Overview { after: None },
            ApprovalCommand::Approve(approval) => approvals::approval(owner, approval)?,
            ApprovalCommand::Deny { request } => Deny { request },
            ApprovalCommand::Revoke { grant } => RevokeGrant { grant },
        },
        OwnerCommand::Webhook(command) => SetWebhook {
            url: match command {
                WebhookCommand::Set { stdin: true } => Some(secrets::from_stdin()?),
                WebhookCommand::Set { .. } => {
                    Some(secrets::prompt("The webhook's address: ", "pass --stdin")?)
                }
                WebhookCommand::Off => None,
            },
        },
        OwnerCommand::Console {
            remove: Some(proof),
            ..
        } => RemoveProof { proof },
        OwnerCommand::Console { list: true, .. } => ListProofs,
        OwnerCommand::Console { .. } => Invite,
        OwnerCommand::Audit { verify: true, .. } => Verify,
        OwnerCommand::Audit {
            words,
            before,
            limit,
            ..
        } => SearchAudit {
            query: words.join(" "),
            kind: None,
            before,
            limit,
        },
        OwnerCommand::Repair => Repair,
    })
}

fn changes(fields: LoginFields, ask_password: bool) -> Result<LoginChanges> {
    let password = (fields.password_stdin || ask_password)
        .then(|| secrets::password(fields.password_stdin))
        .transpose()?;
    let strategy = fields.strategy.unwrap_or_default();
    let uris: Vec<_> = fields
        .url
        .into_iter()
        .map(|uri| UriText { uri, strategy })
        .collect();
    Ok(LoginChanges {
        name: fields.name,
        uris: Some(uris).filter(|uris| !uris.is_empty()),
        username: fields.username,
        email: fields.email,
        password,
        totp: fields
            .totp_file
            .as_deref()
            .map(secrets::from_file)
            .transpose()?,
    })
}
