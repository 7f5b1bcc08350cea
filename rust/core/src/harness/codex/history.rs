//! Tells the history that a fork or child copied from the lines that are its own.

use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::sources;
use super::wording::HARNESS_TEXT;
use crate::harness::{Context, Table, starts_with_any};
use crate::io::json::Value;
use crate::model::{Body, Event, Origin};
use crate::read::{self, Sink, State};

pub enum History {
    Own,
    /// Lines with a lower ordinal are copies.
    Before(i64),
    /// Leading turns that the source also has are copies. `source` is empty if it is gone.
    Turns {
        source: Arc<Table>,
        origin: Origin,
        has_turn_ids: bool,
    },
}

/// Stands for a prompt in files that have no turn ids.
fn prompt_mark(payload: Value) -> Option<String> {
    let content = payload.get("role").is("user").then(|| payload.get("content"))?;
    let text = Body::Json("", content).text();
    let typed = !starts_with_any(text.trim_start(), HARNESS_TEXT);
    typed.then(|| format!("{:x}", xxh3_64(text.as_bytes())))
}

/// Collects the turn ids, call ids and prompts of a file.
struct Marks<'a>(&'a mut Table);

impl Sink for Marks<'_> {
    fn event(&mut self, event: &Event) {
        self.0.extend(event.call.map(|call| (call.id.to_owned(), Vec::new())));
    }

    fn end(&mut self, record: Option<Value>, _: &State) -> bool {
        let payload = record.map(|record| record.get("payload"));
        let mark = payload.and_then(|own| own.get("turn_id").string().or(prompt_mark(own)));
        self.0.extend(mark.map(|mark| (mark, Vec::new())));
        true
    }
}

/// Whether one version 7 UUID was made before another.
fn minted_before(turn: &str, thread: &str) -> Option<bool> {
    let v7 = |id: &str| id.as_bytes().get(14) == Some(&b'7');
    (v7(turn) && v7(thread)).then(|| turn.get(..13) < thread.get(..13))
}

impl History {
    /// For a header that names `thread` as its source, which alone proves no copy.
    pub fn forked_from(thread: &str, near: &Path, context: Context) -> Self {
        let files = sources(Some(thread.to_owned()), near, context);
        let source = files.first().map_or_else(Arc::default, |first| {
            context.table("turns", first, || {
                let mut table = Table::new();
                for file in &files {
                    read::look_up(file, context.shallow(), &mut Marks(&mut table));
                }
                table
            })
        });
        Self::Turns { source, origin: Origin::Doubtful, has_turn_ids: false }
    }

    /// For a file that goes on with the header of `thread`.
    pub fn copied_from(thread: &str, near: &Path, context: Context) -> Self {
        let mut history = Self::forked_from(thread, near, context);
        history.confirm();
        history
    }

    /// A copy starts here. Without its source, nothing may show where it ends.
    pub fn confirm(&mut self) {
        if let Self::Turns { source, origin, .. } = self
            && !source.is_empty()
        {
            *origin = Origin::Inherited;
        }
    }

    /// Whose the next line of `thread` is.
    pub fn origin(&mut self, ordinal: Value, payload: Value, thread: &str) -> Origin {
        let (source, origin, has_turn_ids) = match self {
            Self::Before(start) if ordinal.int().is_some_and(|own| own < *start) => {
                return Origin::Inherited;
            }
            Self::Own | Self::Before(_) => return Origin::Own,
            Self::Turns { source, origin, has_turn_ids } => (source, origin, has_turn_ids),
        };
        let [turn, call] = payload.pick(["turn_id", "call_id"]).map(Value::string);
        *has_turn_ids |= turn.is_some();
        let copied = if source.is_empty() {
            turn.as_ref().and_then(|turn| minted_before(turn, thread))
        } else {
            let prompt = || prompt_mark(payload).filter(|_| !*has_turn_ids);
            turn.clone().or(call).or_else(prompt).map(|mark| source.contains_key(&mark))
        };
        match copied {
            Some(true) => *origin = Origin::Inherited,
            Some(false) => {
                *self = Self::Own;
                return Origin::Own;
            }
            None if turn.is_some() => *origin = Origin::Doubtful,
            None => {}
        }
        *origin
    }
}
