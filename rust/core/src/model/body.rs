//! The content of an event, still in its record.

use std::borrow::Cow;

use serde_json::Value as Owned;

use crate::io::json::{self, Value};

/// Searchable content, with the name it has in a hit's `field`.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    Json(&'static str, Value<'a>),
    /// Strings that the harness filled with JSON text.
    Encoded(&'static str, Value<'a>),
    /// Strings that hold source code or cut JSON, whose literals are escaped once more.
    Script(&'static str, Value<'a>),
    /// Part of a string, or several strings joined by spaces.
    Text(&'static str, &'a str),
    /// Bytes that are no JSON value: a damaged line, or a plain file. They have no name.
    Raw(&'a str),
}

fn decode_once(value: Value) -> Owned {
    let decoded = value.str().and_then(|text| {
        json::with_parsed(text.as_bytes(), |inner| inner.to_owned())
            .or_else(|| serde_json::from_str(&text).ok())
    });
    decoded.unwrap_or_else(|| value.to_owned())
}

/// The words in a value, without the keys and type tags around them.
fn prose<'a>(value: Value<'a>, parts: &mut Vec<Cow<'a, str>>) {
    let inner = value.any(&["text", "content", "output", "thinking", "message"]);
    if value.is_array() {
        value.items().for_each(|item| prose(item, parts));
    } else if inner.exists() {
        prose(inner, parts);
    } else if matches!(&*value.get("type").word(), b"image" | b"input_image" | b"document") {
        parts.push(format!("[{}]", value.get("type").text()).into());
    } else if value.exists() {
        parts.push(value.str().unwrap_or_else(|| value.to_owned().to_string().into()));
    }
}

impl<'a> Body<'a> {
    pub fn label(self) -> &'static str {
        match self {
            Self::Json(label, _) | Self::Encoded(label, _) | Self::Script(label, _) => label,
            Self::Text(label, _) => label,
            Self::Raw(_) => "",
        }
    }

    pub fn value(self) -> Option<Value<'a>> {
        match self {
            Self::Json(_, value) | Self::Encoded(_, value) | Self::Script(_, value) => Some(value),
            Self::Text(..) | Self::Raw(_) => None,
        }
    }

    pub fn to_json(self) -> Owned {
        match self {
            Self::Text(_, text) | Self::Raw(text) => text.into(),
            Self::Json(_, value) => value.to_owned(),
            Self::Encoded(_, value) if value.is_object() => {
                value.members().map(|(key, member)| (key.text(), decode_once(member))).collect()
            }
            Self::Encoded(_, value) | Self::Script(_, value) => decode_once(value),
        }
    }

    pub fn text(self) -> String {
        let mut parts = Vec::new();
        match self {
            Self::Text(_, text) | Self::Raw(text) => return text.to_owned(),
            Self::Encoded(_, value) if value.is_string() => {
                let text = value.text();
                let inner =
                    json::with_parsed(text.as_bytes(), |inner| Body::Json("", inner).text());
                return inner.unwrap_or_else(|| text.into_owned());
            }
            Self::Json(_, value) | Self::Encoded(_, value) | Self::Script(_, value) => {
                prose(value, &mut parts);
            }
        }
        parts.join("\n")
    }
}
