//! Where the command line gets a PostgreSQL database's address.

use extension_core::error::{Code, Result};
use url::Url;

use super::home::setting;

const VARIABLE: &str = "BLINDFILL_DATABASE_URL";

/// `--database-url`, or else the environment's. Only the environment's may hold a password.
pub fn choose(argument: Option<String>) -> Result<Option<String>> {
    if argument.as_deref().is_some_and(has_password) {
        return Err(Code::InvalidArguments.because(format!(
            "--database-url holds a password, and other users can list arguments. Give the \
             password in PGPASSWORD or ~/.pgpass, or the whole URL in {VARIABLE}."
        )));
    }
    Ok(argument.or_else(|| Some(setting(VARIABLE)?.to_string_lossy().into_owned())))
}

fn has_password(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        url.password().is_some() || url.query_pairs().any(|(name, _)| name == "password")
    })
}
