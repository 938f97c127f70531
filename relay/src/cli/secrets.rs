//! Where the command line gets secrets: a prompt, standard input or a file.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use store::crypto::{PassphraseKeys, Stretching};
use zeroize::Zeroizing;

use super::home::setting;

const MIN_PASSPHRASE: usize = 8;
const MAX_BYTES: usize = 64 << 10;
pub const PASSPHRASE_FILE: &str = "BLINDFILL_PASSPHRASE_FILE";

pub fn passphrase() -> Result<Secret> {
    match setting(PASSPHRASE_FILE) {
        Some(path) => from_file(&path),
        None => prompt("Passphrase: ", &format!("set {PASSPHRASE_FILE}")),
    }
}

/// Whether [`passphrase`] has a file to read or a person to ask.
pub fn can_get_passphrase() -> bool {
    setting(PASSPHRASE_FILE).is_some() || io::stdin().is_terminal()
}

/// The keys of the vault with this stretching, or with none, of a new vault.
pub fn keys_for(stretching: Option<Stretching>) -> Result<PassphraseKeys> {
    match stretching {
        Some(stretching) => stretching.derive_keys(&passphrase()?),
        None => {
            let file = setting(PASSPHRASE_FILE);
            let otherwise = format!("set {PASSPHRASE_FILE}");
            PassphraseKeys::make(&choose(
                "passphrase for the new vault",
                file.as_deref(),
                &otherwise,
            )?)
        }
    }
}

/// A secret that will protect something: long enough, and typed twice if it is not from a file.
pub fn choose(what: &str, file: Option<&Path>, otherwise: &str) -> Result<Secret> {
    let chosen = match file {
        Some(file) => from_file(file)?,
        None => prompt(
            &format!("Choose a {what}. It cannot be recovered, so keep a copy: "),
            otherwise,
        )?,
    };
    if chosen.expose().chars().count() < MIN_PASSPHRASE {
        return Err(Code::InvalidArguments.because(format!(
            "The {what} is under {MIN_PASSPHRASE} characters. Start again with a longer one."
        )));
    }
    if file.is_none() && prompt("Again: ", otherwise)? != chosen {
        return Err(Code::InvalidArguments.because("The two differ. Start again."));
    }
    Ok(chosen)
}

/// A site's password, from standard input or else a prompt.
pub fn password(is_on_stdin: bool) -> Result<Secret> {
    let password = if is_on_stdin {
        from_stdin()?
    } else {
        prompt("The site's password: ", "pass --password-stdin")?
    };
    // A failed command earlier in a pipeline must not erase a password.
    if password.expose().is_empty() {
        return Err(Code::InvalidArguments
            .because("The password is empty, so nothing was saved. Give one."));
    }
    Ok(password)
}

/// `otherwise` says what to do where there is no terminal.
pub fn prompt(question: &str, otherwise: &str) -> Result<Secret> {
    rpassword::prompt_password(question)
        .map(Secret::from)
        .map_err(|_| {
            Code::InvalidArguments.because(format!(
                "There is no terminal to ask for a secret on. Run this in one, or {otherwise}."
            ))
        })
}

pub fn from_stdin() -> Result<Secret> {
    read("Standard input", Ok(io::stdin()))
}

/// `-` names standard input.
pub fn from_file(path: &Path) -> Result<Secret> {
    if path == "-" {
        return from_stdin();
    }
    read(&path.display().to_string(), File::open(path))
}

/// The text as it is, less the byte-order mark and the last line ending that editors add.
fn read(name: &str, source: io::Result<impl Read>) -> Result<Secret> {
    let text = source.and_then(|source| io::read_to_string(source.take(MAX_BYTES as u64 + 1)));
    let text = Zeroizing::new(text.map_err(|cause| {
        Code::InvalidArguments.because(format!(
            "{name} cannot be read ({cause}). Give the secret as UTF-8 text."
        ))
    })?);
    if text.len() > MAX_BYTES {
        return Err(Code::TooLarge.because(format!(
            "{name} is over {MAX_BYTES} bytes. Give only the secret."
        )));
    }
    Ok(text
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n'])
        .into())
}
