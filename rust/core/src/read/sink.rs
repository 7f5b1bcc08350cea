//! What receives a file's events.

use std::sync::Arc;

use super::{Prompts, State};
use crate::io::json::Value;
use crate::io::records::{FindMark, Position};
use crate::model::{Body, Event, Identity, Stamp, Usage, Verdict};

pub type LineFilter = Arc<FindMark>;

/// A record's word on how a call ended.
pub struct Settlement<'a> {
    pub call_id: &'a str,
    pub verdict: Verdict,
    /// None if the evidence is an earlier settlement's record, or another file.
    pub line: Option<u64>,
    /// What the harness said about it.
    pub output: Option<Body<'a>>,
}

/// For each record, `begin` is called first, then the others any number of times, then `end`.
#[allow(unused_variables)]
pub trait Sink {
    /// A record or fragment starts; these are its bytes.
    fn begin(&mut self, raw: &[u8]) {}

    /// One event, in the order of the conversation. Copies of records are included; their
    /// stamp's `origin` says so.
    fn event(&mut self, event: &Event);

    /// Says how an earlier call ended. Each one replaces the one before, up to the first that is
    /// final. It always follows that call's event, but may never come, and may name a call that
    /// this file does not have.
    fn settle(&mut self, said: &Settlement) {}

    /// Whether this call's verdict is worth opening another file for.
    fn awaits(&self, call_id: &str) -> bool {
        false
    }

    /// The latest prompt opened the turn that has this id. See `Identity::turn_id`.
    fn turn(&mut self, id: &str, record: &Event) {}

    /// Evidence, of the kind `rule` names, that this call started the agent known as `name`.
    /// The same evidence may come more than once.
    fn link(&mut self, call_id: &str, name: &str, rule: &'static str) {}

    /// Tokens to add to the stamp's agent. They are negative where a record corrects a count.
    fn usage(&mut self, stamp: &Stamp, model: &str, usage: &Usage) {}

    /// Dollars to add to the session's cost, by the record at this place.
    fn cost(&mut self, stamp: &Stamp, at: Position, usd: f64) {}

    /// The current record ends a turn of its agent.
    fn ended(&mut self, verdict: Verdict) {}

    /// A record ends; a fragment has no value. Returning false stops the reading.
    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        true
    }

    /// False spares the reader's work, for a sink that needs only whole records and fragments.
    fn wants_events(&self) -> bool {
        true
    }

    /// A sink that needs to know what led to an event keeps one of these. It is brought up to
    /// date before each event.
    fn prompts(&mut self) -> Option<&mut Prompts> {
        None
    }

    /// Unless this is true, `usage` and `cost` may not be called.
    fn wants_usage(&self) -> bool {
        false
    }

    /// Unless this is true, `ended` may not be called.
    fn wants_endings(&self) -> bool {
        false
    }

    /// If there is one, the records in which it finds no mark may be left out.
    fn line_filter(&self) -> Option<LineFilter> {
        None
    }

    /// True if only calls are wanted, and of their stamps only the folder and the time.
    fn wants_only_calls(&self) -> bool {
        false
    }

    /// True if only the identity is wanted, so that records may be left out.
    fn wants_only_heads(&self) -> bool {
        false
    }
}

/// A sink for callers that need only the events.
pub struct Each<F>(pub F);

impl<F: FnMut(&Event)> Sink for Each<F> {
    fn event(&mut self, event: &Event) {
        self.0(event);
    }
}

/// Stops as soon as the file's identity is known.
pub struct Header;

impl Sink for Header {
    fn event(&mut self, _: &Event) {}

    fn wants_only_heads(&self) -> bool {
        true
    }

    fn end(&mut self, _: Option<Value>, state: &State) -> bool {
        let Identity { session_id, cwd, started, version, first_prompt, .. } = &state.identity;
        let known = session_id.is_some() && cwd.is_some() && started.is_some() && version.is_some();
        let enough = match (known, first_prompt.is_some()) {
            (true, true) => 0,
            (true, false) => 40,
            (false, _) => 1000,
        };
        // A database has no header: its sessions follow one another.
        state.records < enough || state.at.line.is_none()
    }
}

/// Collects the names of the agents that a file's calls started.
#[derive(Default)]
pub struct Children(pub Vec<String>);

impl Sink for Children {
    fn event(&mut self, _: &Event) {}

    fn link(&mut self, _: &str, name: &str, _: &'static str) {
        self.0.push(name.to_owned());
    }
}
