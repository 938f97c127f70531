//! The built extension and console, carried inside the binary.

use std::path::Path;
use std::{fs, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use extension_core::error::{Code, Result};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

static EXTENSION: Dir = include_dir!("$OUT_DIR/extension");

static CONSOLE: Dir = include_dir!("$OUT_DIR/console");

pub const GUARD_SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/guard.js"));

const MANIFEST: &str = "manifest.json";

/// Writes the extension, with a manifest that names this relay and its console and no other host.
pub fn write_extension(folder: &Path, relay: &Url, console: &Url) -> Result<()> {
    let pattern = |url: &Url| json!([format!("{}/*", url.origin().ascii_serialization())]);
    let mut manifest = manifest();
    manifest["version"] = env!("CARGO_PKG_VERSION").into();
    manifest["host_permissions"] = pattern(relay);
    manifest["externally_connectable"]["matches"] = pattern(console);
    let write = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        EXTENSION.extract(folder)?;
        fs::write(folder.join(MANIFEST), format!("{manifest:#}\n"))
    };
    write().map_err(|cause| {
        Code::Unavailable.because(format!(
            "The extension cannot be written to {} ({cause}). Choose a folder that you can write to.",
            folder.display()
        ))
    })
}

/// The id that Chrome derives from the manifest's key: half of its SHA-256, in the digits `a` to `p`.
pub fn extension_id() -> String {
    let key = manifest()["key"]
        .as_str()
        .and_then(|key| BASE64_STANDARD.decode(key).ok());
    let digest = Sha256::digest(key.expect("the manifest has a key"));
    digest[..16]
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(b'a' + digit))
        .collect()
}

pub fn console_file(name: &str) -> Option<&'static [u8]> {
    CONSOLE.get_file(name).map(include_dir::File::contents)
}

fn manifest() -> Value {
    let file = EXTENSION
        .get_file(MANIFEST)
        .expect("the build embeds the manifest");
    serde_json::from_slice(file.contents()).expect("the manifest is JSON")
}
