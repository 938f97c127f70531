//! Other password managers' exports, read into the vault's items, and the vault's own export.

mod archive;
pub mod bitwarden;
mod export;
mod fields;
pub mod keepass;
mod one_password;
mod plan;
mod proton;
mod row;
mod table;
mod uris;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use zeroize::Zeroizing;

pub use self::export::Export;
pub use self::plan::{ImportReport, RowReport, plan};
pub use self::row::{Item, Row};

/// For a file, and for what is read out of an archive.
pub const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_ROWS: usize = 100_000;

/// A file, and what opens it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ImportFile {
    /// In base64.
    pub contents: Secret,
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub password: Option<Secret>,
    /// In base64.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub key_file: Option<Secret>,
}

/// Every entry of a file, in its order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Found {
    pub format: String,
    pub rows: Vec<Row>,
    /// What the owner should know of the file as a whole.
    pub notices: Vec<String>,
}

impl Found {
    fn new(format: &str, rows: Vec<Row>) -> Self {
        Self {
            format: format.to_owned(),
            rows,
            notices: Vec::new(),
        }
    }
}

/// Recognises the format from the contents.
pub fn read(file: &ImportFile) -> Result<Found> {
    let bytes = decode(&file.contents)?;
    let found = if bytes.len() > MAX_FILE_BYTES {
        Err(too_large())
    } else if keepass::recognises(&bytes) {
        keepass::read_apart(file)
    } else if bytes.starts_with(b"PK\x03\x04") {
        archive::read(&bytes)
    } else if bytes.starts_with(b"SQLite format 3") {
        Err(unusable(
            "The file is a database. For a Blindfill backup, use `blindfill restore`.",
        ))
    } else {
        read_text(&bytes, file.password.as_ref())
    }?;
    require_few(found.rows.len())?;
    Ok(found)
}

pub fn encode(bytes: &[u8]) -> Secret {
    BASE64_STANDARD.encode(bytes).into()
}

pub fn too_large() -> Error {
    Code::TooLarge.because(format!(
        "The file, or what it unpacks to, is over {} MiB. Export without attachments, or unzip it \
         and import the export.data, data.json or CSV files inside.",
        MAX_FILE_BYTES >> 20
    ))
}

fn read_text(bytes: &[u8], password: Option<&Secret>) -> Result<Found> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        let line = text
            .split(['\u{fffd}', '\0'])
            .next()
            .unwrap_or_default()
            .split('\n')
            .count();
        return Err(unusable(format!(
            "The file is not UTF-8 text (see line {line}), so its passwords cannot be read \
             exactly. Export it again, or save it as \"CSV UTF-8\"."
        )));
    }
    match text.trim_start() {
        "" => Err(unusable("The file is empty. Export it again.")),
        text if text.starts_with("-----BEGIN PGP") => Err(pgp()),
        text if text.starts_with('{') => read_json(&parse_json(text.as_bytes())?, password),
        _ => table::read(&text),
    }
}

fn read_json(json: &Value, password: Option<&Secret>) -> Result<Found> {
    if json["vaults"].is_object() {
        Ok(proton::read(json))
    } else if json["accounts"].is_array() {
        Ok(one_password::read(json))
    } else if json["encrypted"] == true {
        read_text(&bitwarden::unprotect(json, password)?, None)
    } else if json["items"].is_array() {
        Ok(bitwarden::read(json))
    } else {
        Err(unusable(
            "This JSON is not an export of Bitwarden, 1Password or Proton Pass. Export as CSV instead.",
        ))
    }
}

/// A syntax error gives a position, and none of the text.
fn parse_json(bytes: &[u8]) -> Result<Value> {
    serde_json::from_slice(bytes).map_err(|cause| {
        unusable(format!(
            "The file is cut off or damaged ({cause}). Export it again."
        ))
    })
}

fn decode(base64: &Secret) -> Result<Zeroizing<Vec<u8>>> {
    let bytes = BASE64_STANDARD.decode(base64.expose());
    bytes
        .map(Zeroizing::new)
        .map_err(|_| unusable("The file was not sent as base64."))
}

fn require_few(rows: usize) -> Result<()> {
    if rows <= MAX_ROWS {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!("The file has over {MAX_ROWS} entries. Split it.")))
}

/// The items of a JSON array. Anything else has none.
fn each(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

/// A JSON string. Anything else is empty.
fn text(json: &Value) -> &str {
    json.as_str().unwrap_or_default()
}

/// A numeric code, also where another tool has rewritten it as `"1"` or `1.0`.
fn code(json: &Value) -> Option<u64> {
    json.to_string()
        .trim_matches('"')
        .trim_end_matches(".0")
        .parse()
        .ok()
}

fn unusable(message: impl Into<String>) -> Error {
    Code::InvalidArguments.because(message)
}

fn needs_password() -> Error {
    unusable("The file is protected. Give its password.").with("needsPassword", true)
}

fn pgp() -> Error {
    unusable("The export is encrypted with PGP. Decrypt it, or export again without encryption.")
}
