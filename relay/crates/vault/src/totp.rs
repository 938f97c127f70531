//! Time-based one-time codes (RFC 6238), from a seed as sites hand it out.

use extension_core::Millis;
use extension_core::error::{Code, Error, Result};
use extension_core::secret::{Secret, random};
use qrcode::QrCode;
use qrcode::render::svg;
use seal::Plaintext;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use totp_rs::Totp;
use url::Url;

/// An `otpauth://` link that is known to give codes.
#[derive(Clone, Debug)]
pub struct Seed(Plaintext);

/// A seed in a record that is encrypted as it is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSeed(Secret);

impl StoredSeed {
    pub(crate) fn open(&self) -> Seed {
        Seed((&self.0).into())
    }

    pub(crate) fn of(seed: Seed) -> Self {
        Self(seed.0.expose_secret().into())
    }
}

impl Seed {
    /// Takes a link, or a bare base32 seed in any case, with or without spaces and padding.
    pub fn parse(text: &Secret) -> Result<Self> {
        let text = text.expose().trim();
        let given = match Url::parse(text) {
            Ok(link) if link.scheme() == "otpauth" && link.host_str() == Some("totp") => link
                .query_pairs()
                .map(|(name, value)| (name.to_lowercase(), value.into_owned()))
                .collect(),
            _ => vec![("secret".to_owned(), text.to_owned())],
        };
        let mut link = Url::parse("otpauth://totp/login").map_err(|_| invalid())?;
        for (name, value) in given {
            let value = value.to_uppercase().replace([' ', '-', '='], "");
            let is_usable = match name.as_str() {
                "secret" => (8..=1024).contains(&value.len()),
                "digits" => value
                    .parse()
                    .is_ok_and(|digits: u8| (5..=9).contains(&digits)),
                "period" => value
                    .parse()
                    .is_ok_and(|seconds: u32| (5..=3600).contains(&seconds)),
                "algorithm" => true,
                _ => continue,
            };
            if !is_usable {
                return Err(invalid());
            }
            link.query_pairs_mut().append_pair(&name, &value);
        }
        let seed = Self(String::from(link).into());
        seed.generator()?;
        Ok(seed)
    }

    pub fn link(&self) -> &Plaintext {
        &self.0
    }

    pub fn random() -> Result<Self> {
        Self::parse(
            &totp_rs::Secret::from(random::<20>().to_vec())
                .to_base32()
                .into(),
        )
    }

    /// What an authenticator app is set up from: the seed to type, and a QR code as SVG.
    pub(crate) fn for_enrolment(&self) -> Result<Value> {
        let seed = self.generator()?.secret().to_base32();
        let link = format!("otpauth://totp/Blindfill:owner?secret={seed}&issuer=Blindfill");
        let picture = QrCode::new(&link)
            .map_err(|_| invalid())?
            .render::<svg::Color>()
            .build();
        Ok(json!({ "seed": seed, "link": link, "qr": picture }))
    }

    /// The time step that a code belongs to, if it is this one or a neighbour.
    pub fn step_of(&self, code: &Secret, at: Millis) -> Result<Option<u64>> {
        Ok(self
            .generator()?
            .check(&code.expose().replace(' ', ""), seconds(at)))
    }

    pub fn code(&self, at: Millis) -> Result<Secret> {
        Ok(self.generator()?.generate(seconds(at)).to_string().into())
    }

    /// When the code of that moment gives way to the next.
    pub fn next_code_at(&self, at: Millis) -> Result<Millis> {
        Ok(self.generator()?.next_step(seconds(at)).cast_signed() * 1000)
    }

    /// The library's errors quote the link, so they are dropped.
    fn generator(&self) -> Result<Totp> {
        Totp::from_url_unchecked(self.0.expose_secret()).map_err(|_| invalid())
    }
}

fn seconds(at: Millis) -> u64 {
    at.max(0).unsigned_abs() / 1000
}

fn invalid() -> Error {
    Code::InvalidArguments.because(
        "The TOTP seed is neither base32 nor an otpauth://totp link with 5 to 9 digits. \
         Copy it again from the site's two-factor settings.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const DIGITS_20: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    fn code(seed: &str, seconds: i64) -> String {
        Seed::parse(&seed.into())
            .unwrap()
            .code(seconds * 1000)
            .unwrap()
            .expose()
            .to_owned()
    }

    #[test]
    fn codes_agree_with_rfc_6238() {
        let link = |secret: String, algorithm| {
            format!("otpauth://totp/A:b?secret={secret}&issuer=C&digits=8&algorithm={algorithm}")
        };
        let sha1 = link(DIGITS_20.to_owned(), "SHA1");
        let sha256 = link(format!("{DIGITS_20}GEZDGNBVGY3TQOJQGEZA===="), "sha256");
        let sha512 = link(format!("{}GEZDGNA", DIGITS_20.repeat(3)), "SHA512");
        for (seconds, codes) in [
            (59, ["94287082", "46119246", "90693936"]),
            (1_111_111_109, ["07081804", "68084774", "25091201"]),
            (20_000_000_000, ["65353130", "77737706", "47863826"]),
        ] {
            assert_eq!(
                [&sha1, &sha256, &sha512].map(|link| code(link, seconds)),
                codes
            );
        }
    }

    #[test]
    fn a_seed_may_be_spaced_and_in_lower_case() {
        assert_eq!(
            code(" gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n", 59),
            "287082"
        );
    }

    #[test]
    fn a_bad_seed_is_refused_without_being_quoted() {
        let with = |setting| format!("otpauth://totp/a?secret={DIGITS_20}&{setting}");
        let hotp = format!("otpauth://hotp/a?secret={DIGITS_20}");
        for text in [
            "123456".to_owned(),
            "GEZDGNBV!!".to_owned(),
            hotp,
            with("period=0"),
            with("digits=12"),
        ] {
            assert!(
                !Seed::parse(&text.into())
                    .unwrap_err()
                    .message
                    .contains("GEZD")
            );
        }
    }
}
