//! What a driver may ask of an allowed method: the checks on its parameters.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use seal::Header;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use crate::chromium::pipe::raw;
use crate::filter::allowlist;
use crate::filter::bounds::Bounds;
use crate::filter::targets::Targets;
use crate::filter::worlds::Worlds;

const MALFORMED: Refusal =
    Refusal::Because("its parameters are malformed, or nested over 127 deep");
const NO_CONTEXT: Refusal = Refusal::Absent("Cannot find context with specified id");

#[derive(Debug, PartialEq)]
pub enum Refusal {
    Because(&'static str),
    /// The browser's own words for a thing that does not exist. Drivers act on them, and a hidden
    /// thing looks no different.
    Absent(&'static str),
}

impl From<&'static str> for Refusal {
    fn from(reason: &'static str) -> Self {
        Self::Because(reason)
    }
}

/// What holds for every command to one browser.
pub struct Rules {
    pub bounds: Bounds,
    pub downloads: PathBuf,
}

/// The session that a command is for.
pub struct Scope<'a> {
    pub rules: &'a Rules,
    pub targets: &'a Targets,
    pub worlds: &'a Worlds,
    /// Whether the session spans pages, as the browser's and a tab's do.
    pub is_wide: bool,
}

/// The top level of a command's parameters. What is sent on is written from this, so the browser
/// cannot read a repeated key differently than the checks did.
#[derive(Default, Serialize, Deserialize)]
pub struct Params(BTreeMap<String, Box<RawValue>>);

impl Params {
    pub fn parse(params: Option<&RawValue>) -> Result<Self, Refusal> {
        let text = params.map_or("{}", RawValue::get);
        let params: Self = serde_json::from_str(text).map_err(|_| MALFORMED)?;
        // The browser's error for JSON that it cannot read has no id, so the driver would hang.
        for value in params
            .0
            .values()
            .map(|it| it.get())
            .filter(|it| !it.starts_with('"'))
        {
            serde_json::from_str::<Value>(value).map_err(|_| MALFORMED)?;
        }
        Ok(params)
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Refusal> {
        let Some(value) = self.0.get(name) else {
            return Ok(None);
        };
        serde_json::from_str(value.get()).map_err(|_| MALFORMED)
    }

    pub fn set(&mut self, name: &str, value: impl Serialize) {
        self.0.insert(name.to_owned(), raw(&value));
    }

    fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }
}

#[derive(Deserialize)]
struct DragData {
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    items: Vec<DragItem>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DragItem {
    mime_type: String,
    data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Argument {
    object_id: Option<String>,
}

impl Scope<'_> {
    /// Refuses the command, or leaves in `params` what may be sent. A cookie that a driver sets is
    /// never HttpOnly, so that such a cookie is known to be a server's.
    pub fn check(&self, method: &str, params: &mut Params) -> Result<(), Refusal> {
        allowlist::check(method)?;
        if params
            .get::<String>("targetId")?
            .is_some_and(|id| !self.targets.is_visible(&id))
        {
            return Err(Refusal::Absent("No target with given id found"));
        }
        self.check_objects(params)?;
        if method.starts_with("Fetch.") && self.is_wide {
            return Err(
                "across the browser it would show sealed requests. Intercept on a page's \
                        session instead"
                    .into(),
            );
        }
        match method {
            "Browser.grantPermissions" | "Browser.setPermission" => check_permissions(params)?,
            "Browser.setDownloadBehavior" => self.confine_downloads(params)?,
            "DOM.resolveNode" => drop(self.world(params, "executionContextId")?),
            "Fetch.continueRequest" | "Page.navigate" | "Target.createTarget" => {
                if let Some(url) = params.get::<String>("url")?.filter(|url| !url.is_empty()) {
                    self.rules.bounds.check(&url)?;
                }
            }
            "Fetch.continueResponse" | "Fetch.fulfillRequest" => self.check_response(params)?,
            "Network.setCookie" => params.remove("httpOnly"),
            "Network.setCookies" | "Storage.setCookies" => {
                let mut cookies: Vec<Params> = params.get("cookies")?.unwrap_or_default();
                cookies
                    .iter_mut()
                    .for_each(|cookie| cookie.remove("httpOnly"));
                params.set("cookies", cookies);
            }
            "Input.dispatchDragEvent" => self.check_drag(params)?,
            // With a native code, a key that the page ignores is taken for a browser shortcut.
            "Input.dispatchKeyEvent" => params.remove("nativeVirtualKeyCode"),
            // Durable bodies are copied in the network service, before they are scrubbed.
            "Network.enable" => params.remove("enableDurableMessages"),
            "Page.reload" if params.get::<String>("scriptToEvaluateOnLoad")?.is_some() => {
                return Err("use Page.addScriptToEvaluateOnNewDocument for the script".into());
            }
            // The protocol spells it so.
            "Page.createIsolatedWorld" => params.remove("grantUniveralAccess"),
            "Runtime.addBinding" => drop(self.world(params, "executionContextId")?),
            "Runtime.callFunctionOn" => self.pin_world(params, "executionContextId")?,
            "Runtime.evaluate" => self.pin_world(params, "contextId")?,
            "Security.setIgnoreCertificateErrors" if params.get("ignore")? != Some(false) => {
                return Err("certificate checks keep a password from an impostor".into());
            }
            "Target.attachToTarget" => require_flat(params)?,
            "Target.setAutoAttach" if params.get("autoAttach")? != Some(false) => {
                require_flat(params)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn check_objects(&self, params: &Params) -> Result<(), Refusal> {
        let arguments: Vec<Argument> = params.get("arguments")?.unwrap_or_default();
        let mut ids: Vec<_> = arguments
            .into_iter()
            .map(|argument| argument.object_id)
            .collect();
        for name in ["objectId", "promiseObjectId", "errorObjectId"] {
            ids.push(params.get(name)?);
        }
        if ids.iter().flatten().any(|id| self.worlds.hides_object(id)) {
            return Err(Refusal::Absent("Could not find object with given id"));
        }
        Ok(())
    }

    fn world(&self, params: &Params, name: &str) -> Result<Option<&str>, Refusal> {
        params
            .get(name)?
            .map(|number| self.worlds.unique_id(number).ok_or(NO_CONTEXT))
            .transpose()
    }

    /// A unique id needs no check: it is random, and a hidden world's is never shown.
    fn pin_world(&self, params: &mut Params, name: &str) -> Result<(), Refusal> {
        if let Some(unique_id) = self.world(params, name)? {
            params.remove(name);
            params.set("uniqueContextId", unique_id);
        }
        Ok(())
    }

    /// A download is a file of the driver's making. Drivers collect theirs from a temporary
    /// folder, where a random name can replace nothing. Any other goes into the profile.
    fn confine_downloads(&self, params: &mut Params) -> Result<(), Refusal> {
        let Some(folder) = params.get::<PathBuf>("downloadPath")? else {
            return Ok(());
        };
        let has_random_names = params.get::<String>("behavior")?.as_deref() == Some("allowAndName");
        let folder = temporary_folder(&folder).filter(|_| has_random_names);
        let folder = folder.as_ref().unwrap_or(&self.rules.downloads);
        params.set("downloadPath", folder.to_string_lossy());
        Ok(())
    }

    fn check_response(&self, params: &mut Params) -> Result<(), Refusal> {
        if params.get::<Value>("binaryResponseHeaders")?.is_some() {
            return Err("binary headers cannot be checked. Use responseHeaders".into());
        }
        let Some(mut headers) = params.get::<Vec<Header>>("responseHeaders")? else {
            return Ok(());
        };
        for header in &mut headers {
            // A relative address keeps its scheme, and is checked as a request.
            if header.name.eq_ignore_ascii_case("location") && Url::parse(&header.value).is_ok() {
                self.rules.bounds.check(&header.value)?;
            }
            if header.name.trim().eq_ignore_ascii_case("set-cookie") {
                header.value = header
                    .value
                    .lines()
                    .map(without_http_only)
                    .collect::<Vec<_>>()
                    .join("\n");
            }
        }
        params.set("responseHeaders", headers);
        Ok(())
    }

    fn check_drag(&self, params: &Params) -> Result<(), Refusal> {
        let data: DragData = params.get("data")?.ok_or(MALFORMED)?;
        if !data.files.is_empty() {
            return Err("a driver may not hand local files to a page".into());
        }
        let links = data
            .items
            .iter()
            .filter(|item| item.mime_type == "text/uri-list");
        for link in links.flat_map(|item| item.data.lines()) {
            self.rules.bounds.check(link)?;
        }
        Ok(())
    }
}

fn without_http_only(cookie: &str) -> String {
    let is_kept = |(at, it): &(usize, &str)| {
        *at == 0 || !it.trim().to_ascii_lowercase().starts_with("httponly")
    };
    cookie
        .split(';')
        .enumerate()
        .filter(is_kept)
        .map(|(_, it)| it)
        .collect::<Vec<_>>()
        .join(";")
}

fn temporary_folder(folder: &Path) -> Option<PathBuf> {
    let root = std::env::temp_dir().canonicalize().ok()?;
    folder
        .canonicalize()
        .ok()
        .filter(|folder| folder.starts_with(root))
}

/// The clipboard is shared with the owner, who may have copied a password to it.
fn check_permissions(params: &Params) -> Result<(), Refusal> {
    let mut names: Vec<String> = params.get("permissions")?.unwrap_or_default();
    let permission: Value = params.get("permission")?.unwrap_or_default();
    names.extend(permission["name"].as_str().map(str::to_owned));
    if names
        .iter()
        .any(|name| name == "clipboardReadWrite" || name == "clipboard-read")
    {
        return Err("the clipboard may hold the owner's secrets".into());
    }
    Ok(())
}

/// Without `flatten`, a session's messages travel wrapped in others, past the checks.
fn require_flat(params: &Params) -> Result<(), Refusal> {
    match params.get("flatten")? {
        Some(true) => Ok(()),
        _ => Err("only flat sessions are supported. Pass flatten: true".into()),
    }
}
