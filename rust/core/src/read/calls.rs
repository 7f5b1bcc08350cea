//! The calls of a file that later records may still speak of, and the rules for their verdicts.

use std::collections::VecDeque;

use crate::io::json;
use crate::model::{Authority, Call, Kind, Outcome, Reason, Verdict};

/// Calls with a final verdict are kept for a while, for records that repeat them.
const RECENT: usize = 32;
const MOST: usize = 4096;

pub struct Known {
    id: String,
    pub tool: String,
    pub kind: Kind,
    pub verdict: Verdict,
    /// A record shows that it began to run.
    pub started: bool,
    pub allowed_by: Option<Authority>,
    /// The permission mode at the call asks nobody.
    unasked: bool,
}

impl Known {
    /// Takes a record's word on the call, and returns the verdict that the record is shown with.
    pub fn weigh(&mut self, mut verdict: Verdict) -> Verdict {
        let (before, adds_nothing) = (self.verdict, verdict.outcome == Outcome::Unknown);
        if before.is_final && (adds_nothing || before.outcome == Outcome::Denied) {
            return before;
        }
        // A call that is stopped part-way can be given a refusal's words.
        if verdict.outcome == Outcome::Denied && self.started {
            verdict = Verdict::of(Reason::Interrupted);
        }
        self.started |= verdict.proves_start();
        let by_mode = (self.unasked && self.started).then_some(Authority::Mode);
        self.allowed_by = verdict.allowed_by.or(self.allowed_by).or(by_mode);
        verdict.allowed_by = self.allowed_by.filter(|_| verdict.outcome != Outcome::Denied);
        if !before.is_final {
            self.verdict = verdict;
        }
        verdict
    }
}

#[derive(Default)]
pub struct Calls(VecDeque<Known>);

impl Calls {
    fn place(&self, id: &str) -> Option<usize> {
        self.0.iter().rposition(|known| json::same(known.id.as_bytes(), id.as_bytes()))
    }

    pub fn get(&self, id: &str) -> Option<&Known> {
        self.0.get(self.place(id)?)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Known> {
        self.place(id).and_then(|place| self.0.get_mut(place))
    }

    pub fn add(&mut self, call: Call, unasked: bool) {
        let calls = &mut self.0;
        let done = |known: &Known| known.verdict.is_final;
        let oldest = (calls.len() >= RECENT).then(|| calls.iter().position(done)).flatten();
        let spare = oldest.or((calls.len() >= MOST).then_some(0)).and_then(|i| calls.remove(i));
        let (mut id, mut tool) = spare.map(|old| (old.id, old.tool)).unwrap_or_default();
        call.id.clone_into(&mut id);
        call.tool.clone_into(&mut tool);
        let (kind, verdict) = (call.kind, Verdict::NO_RESULT);
        calls.push_back(Known {
            id,
            tool,
            kind,
            verdict,
            started: false,
            allowed_by: None,
            unasked,
        });
    }
}
