//! Every text that a body offers for matching: each string, and what is encoded inside it.

use std::cell::Cell;

use crate::io::json::{self, Value};
use crate::model::Body;
use crate::search::mask::MOST_LEVELS;

pub struct Leaf<'a> {
    pub text: &'a str,
    /// The member that it is the value of, or the JSON of the list that it is in.
    pub key: &'a [u8],
    pub field: &'a dyn Fn() -> String,
}

/// Returns true to stop.
pub type Visit<'a> = dyn FnMut(&Leaf) -> bool + 'a;

fn every(_: Option<Value>, _: Value) -> bool {
    true
}

/// JSON inside JSON inside JSON is the most that any harness writes.
const MAX_NESTING: usize = 4;

// Room for decoded text, kept from record to record because a new one has to be zeroed.
thread_local!(static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    Encoded,
    Script,
}

/// The text as it is, then with each further level of escapes undone.
pub fn script(text: &str, field: &dyn Fn() -> String, visit: &mut Visit) -> bool {
    visit(&Leaf { text, key: b"", field }) || unescaped(text, b"", field, visit)
}

fn unescaped(text: &str, key: &[u8], field: &dyn Fn() -> String, visit: &mut Visit) -> bool {
    let mut text = std::borrow::Cow::Borrowed(text);
    for _ in 0..MOST_LEVELS {
        if memchr::memchr(b'\\', text.as_bytes()).is_none() {
            break;
        }
        match json::unescape(text.as_bytes()) {
            decoded if decoded.len() < text.len() => text = decoded.into_owned().into(),
            _ => break,
        }
        if visit(&Leaf { text: &text, key, field }) {
            return true;
        }
    }
    false
}

fn within(
    root: Value,
    name: &dyn Fn() -> String,
    (form, depth): (Form, usize),
    wanted: impl Fn(Option<Value>, Value) -> bool,
    visit: &mut Visit,
) -> bool {
    let mut buffer = SPARE.take();
    let stopped = root.strings(&mut |key, string| {
        if !wanted(key, string) {
            return false;
        }
        let text = json::unescape_in(string.raw(), &mut buffer);
        let field = || {
            let mut path = name();
            root.write_path(string, &mut path);
            path
        };
        let inner = |visit: &mut Visit| {
            let read = |inner: Value| within(inner, &field, (Form::Plain, depth + 1), every, visit);
            depth < MAX_NESTING && json::with_parsed(text.as_bytes(), read) == Some(true)
        };
        let leaf = Leaf { text: &text, key: key.map_or(b"", Value::raw), field: &field };
        match form {
            // A log line or JSON Lines holds escaped text without being one JSON value.
            Form::Plain => {
                visit(&leaf) || inner(visit) || unescaped(&text, leaf.key, &field, visit)
            }
            Form::Encoded => inner(visit) || visit(&leaf),
            Form::Script => inner(visit) || script(&text, &field, visit),
        }
    });
    if buffer.len() <= 1 << 20 {
        SPARE.set(buffer);
    }
    stopped
}

pub fn of_body(body: Body, visit: &mut Visit) -> bool {
    let name = || body.label().to_owned();
    let (form, value) = match body {
        Body::Text(_, "") => return false,
        // A Windows program's output is UTF-16, in which NULs part the letters.
        Body::Raw(text) if text.contains('\0') => {
            return script(text, &name, visit) || script(&text.replace('\0', ""), &name, visit);
        }
        Body::Raw(text) | Body::Text(_, text) => return script(text, &name, visit),
        Body::Json(_, value) => (Form::Plain, value),
        Body::Encoded(_, value) => (Form::Encoded, value),
        Body::Script(_, value) => (Form::Script, value),
    };
    within(value, &name, (form, 0), every, visit)
}

/// The strings of a record that `wanted` chooses, by key and before they are decoded.
pub fn of_record(
    record: Value,
    wanted: impl Fn(Option<Value>, Value) -> bool,
    visit: &mut Visit,
) -> bool {
    within(record, &String::new, (Form::Plain, 0), wanted, visit)
}
