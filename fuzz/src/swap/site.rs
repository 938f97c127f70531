//! A request's body as a site's parsers read it. None of this is the guard's code.

use std::convert::Infallible;

use futures_util::{FutureExt, stream};
use serde_json::Value;
use url::form_urlencoded;

#[derive(Debug, Default, PartialEq)]
pub struct Reading {
    pub fields: Vec<(String, Vec<u8>)>,
    /// The parser gave up after these fields.
    pub is_refused: bool,
}

pub fn read(content_type: &str, body: &[u8]) -> Reading {
    let mut reading = Reading::default();
    let kind = content_type
        .parse::<mime::Mime>()
        .expect("a swapped body has a type");
    match kind.suffix().unwrap_or(kind.subtype()) {
        mime::WWW_FORM_URLENCODED => {
            reading.fields = body
                .split(|byte| *byte == b'&')
                .filter_map(form_field)
                .collect();
        }
        mime::FORM_DATA => {
            let parsed = read_parts(content_type, body, &mut reading).now_or_never();
            reading.is_refused = !matches!(parsed, Some(Ok(())));
        }
        _ => read_json(
            &serde_json::from_slice(body).expect("it is JSON"),
            &[],
            &mut reading,
        ),
    }
    reading
}

/// The value stays bytes, as it need not be UTF-8.
fn form_field(pair: &[u8]) -> Option<(String, Vec<u8>)> {
    let (name, _) = form_urlencoded::parse(pair).next()?;
    let value = pair
        .splitn(2, |byte| *byte == b'=')
        .nth(1)
        .unwrap_or_default();
    let value: Vec<_> = value
        .iter()
        .map(|it| if *it == b'+' { b' ' } else { *it })
        .collect();
    Some((
        name.into_owned(),
        percent_encoding::percent_decode(&value).collect(),
    ))
}

async fn read_parts(content_type: &str, body: &[u8], reading: &mut Reading) -> multer::Result<()> {
    let body = stream::iter([Ok::<_, Infallible>(body.to_vec())]);
    let mut parts = multer::Multipart::new(body, multer::parse_boundary(content_type)?);
    while let Some(part) = parts.next_field().await? {
        let name = part.name().unwrap_or_default().to_owned();
        reading.fields.push((name, part.bytes().await?.to_vec()));
    }
    Ok(())
}

fn read_json(value: &Value, path: &[&str], reading: &mut Reading) {
    let mut descend = |key, child| read_json(child, &[path, &[key]].concat(), reading);
    match value {
        Value::Object(members) => members.iter().for_each(|(key, child)| descend(key, child)),
        Value::Array(items) => items.iter().for_each(|item| descend("[]", item)),
        Value::String(text) => reading.fields.push((path.join("."), text.clone().into())),
        _ => reading
            .fields
            .push((path.join("."), value.to_string().into())),
    }
}
