//! What later records say about a call: its verdict, its error, and what ran in its place.

use std::collections::HashMap;

use super::row;
use crate::harness::Harness;
use crate::io::json::Value;
use crate::model::{Event, EventType, Origin, Outcome, Verdict};
use crate::read::{Settlement, Sink};
use crate::search::mask::Masker;
use crate::wire::{Content, Row};

/// A call whose verdict comes within this many events is waited for in any case.
pub const NEAR: u64 = 64;
const ERROR_LENGTH: usize = 200;

/// The call whose verdict an event is waiting for.
pub fn awaited<'a>(event: &Event<'a>) -> Option<&'a str> {
    let open = event.r#type == EventType::Call || event.verdict.is_some_and(|own| !own.is_final);
    event.call.map(|call| call.id).filter(|_| open)
}

/// The first line of what the harness said about a call that did not work, masked.
fn error_line(said: &Settlement, harness: &dyn Harness, masker: &Masker) -> Option<String> {
    let is_bad = matches!(said.verdict.outcome, Outcome::Failed | Outcome::Denied);
    let output = said.output.filter(|_| is_bad)?.text();
    let error = harness.error_text(&output).trim_start();
    let masked = masker.mask(&error[..error.floor_char_boundary(16 << 10)]);
    let line = masked.lines().next()?.trim_end();
    Some(match line.char_indices().nth(ERROR_LENGTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    })
}

#[derive(Clone, Default)]
pub struct Fate {
    verdict: Option<Verdict>,
    line: Option<u64>,
    error: Option<String>,
    ran_instead: Option<String>,
}

impl Fate {
    pub fn settle(&mut self, said: &Settlement, harness: &dyn Harness, masker: &Masker) {
        self.verdict = Some(said.verdict);
        self.line = said.line.or(self.line);
        if said.output.is_some() {
            self.error = error_line(said, harness, masker);
        }
    }

    /// `event` has `Origin::Rewritten`.
    pub fn rewrite(&mut self, event: &Event, masker: &Masker) {
        let is_recorded = event.bodies.iter().filter_map(|body| body.value()).any(Value::exists);
        let text = is_recorded.then(|| row::content(event, masker, false).text);
        self.ran_instead = Some(text.unwrap_or_default());
    }

    pub fn apply(self, row: &mut Row) {
        if let Some(verdict) = self.verdict {
            row.set_verdict(verdict);
        }
        row.result_line = self.line;
        row.ran_instead = self.ran_instead;
        let error = self.error.filter(|_| row.outcome != Some(Outcome::Ok));
        match &mut row.content {
            Content::Hit(hit) => hit.error = error,
            Content::Deed(deed) => deed.error = error,
            Content::Event(_) => {}
        }
    }
}

/// Reads ahead for the calls whose verdict comes late or never, so that no row need wait for one.
pub struct LookAhead<'a> {
    harness: &'a dyn Harness,
    masker: &'a Masker,
    /// A verdict that comes within fewer events than this is not kept.
    near: u64,
    seen: u64,
    open: HashMap<String, Vec<(u64, Fate)>>,
    late: HashMap<u64, Box<Fate>>,
}

impl<'a> LookAhead<'a> {
    pub fn new(harness: &'a dyn Harness, masker: &'a Masker, near: u64) -> Self {
        Self { harness, masker, near, seen: 0, open: HashMap::new(), late: HashMap::new() }
    }

    /// By the number of the event in its file.
    pub fn into_fates(mut self) -> HashMap<u64, Box<Fate>> {
        let unsettled = self.open.into_values().flatten();
        self.late.extend(unsettled.map(|(number, fate)| (number, Box::new(fate))));
        self.late
    }
}

impl Sink for LookAhead<'_> {
    fn event(&mut self, event: &Event) {
        self.seen += 1;
        if let Some(id) = awaited(event) {
            let waiting = self.open.entry(id.to_owned()).or_default();
            waiting.push((self.seen, Fate::default()));
            if event.stamp.origin == Origin::Rewritten {
                waiting.iter_mut().for_each(|(_, fate)| fate.rewrite(event, self.masker));
            }
        }
    }

    fn awaits(&self, call_id: &str) -> bool {
        self.open.contains_key(call_id)
    }

    fn settle(&mut self, said: &Settlement) {
        for (_, fate) in self.open.get_mut(said.call_id).into_iter().flatten() {
            fate.settle(said, self.harness, self.masker);
        }
        if said.verdict.is_final {
            let done = self.open.remove(said.call_id).into_iter().flatten();
            let late = done.filter(|(number, _)| self.seen - number >= self.near);
            self.late.extend(late.map(|(number, fate)| (number, Box::new(fate))));
        }
    }
}
