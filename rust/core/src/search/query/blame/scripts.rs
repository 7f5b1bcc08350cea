//! Scripts that a session wrote and then ran. Any of its agents may do either, so the calls of all
//! its files are gathered, and then gone through in time order.

use std::collections::HashMap;

use agentspoor_shell::{Effect, touches_of_script};

use super::target::Reach;
use super::{Blame, acting};
use crate::model::change::Change;
use crate::model::script::{changed, may_be_script};
use crate::model::time::Micros;
use crate::model::{Call, Edit, Event, Origin, Outcome};
use crate::search::mask::Masker;
use crate::search::query::Detail;

fn new_text(edit: &Edit) -> &str {
    match edit {
        Edit::Replace { new, .. } => new,
        Edit::Hunks(hunks) => hunks,
    }
}

/// A version of a script, and the call that made it.
struct Write {
    time: Option<Micros>,
    /// The file's number, and the event's in it.
    place: (usize, u64),
    call_id: String,
    change: Change,
}

/// The writes to scripts in one session's files.
#[derive(Default)]
pub struct Scripts {
    /// By session, where one file holds several, and path.
    writes: HashMap<(String, String), Vec<Write>>,
    failed: HashMap<String, Outcome>,
}

fn scope(event: &Event) -> String {
    if event.at.line.is_none() { event.stamp.session.clone() } else { String::new() }
}

impl Scripts {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    /// `place` is the number of the event's file, and its own in that file.
    pub fn note(&mut self, blame: &Blame, event: &Event, place: (usize, u64)) {
        let Some(call) = acting(event) else { return };
        if matches!(event.stamp.origin, Origin::Echo | Origin::Inherited) {
            return;
        }
        for change in blame.changes(event, &|_| None, true).changes {
            let touch = &change.touch;
            let shows_text = touch.effect == Effect::Write && !change.edits.is_empty();
            let key = (scope(event), touch.path.clone());
            let is_gone = matches!(touch.effect, Effect::Delete | Effect::Move) && !touch.possible;
            if shows_text && may_be_script(&touch.path) || is_gone && self.writes.contains_key(&key)
            {
                let write =
                    Write { time: event.stamp.time, place, call_id: call.id.into(), change };
                self.writes.entry(key).or_default().push(write);
            }
        }
    }

    pub fn settle(&mut self, call_id: &str, outcome: Outcome) {
        if matches!(outcome, Outcome::Failed | Outcome::Denied) {
            self.failed.insert(call_id.to_owned(), outcome);
        }
    }

    /// Call once, after the last `note`. A command that failed may have written its files first.
    pub fn put_in_order(&mut self) {
        for writes in self.writes.values_mut() {
            writes.retain(|write| match self.failed.get(&write.call_id) {
                Some(&outcome) => outcome == Outcome::Failed && write.change.inferred,
                None => true,
            });
            writes.sort_by_key(|write| (write.time, write.place));
        }
    }

    fn text_before(&self, path: &str, event: &Event, place: (usize, u64)) -> Option<String> {
        let is_earlier = |write: &&Write| match write.time.zip(event.stamp.time) {
            _ if write.place.0 == place.0 => write.place < place,
            Some((written, run)) => written <= run,
            None => true,
        };
        let writes = self.writes.get(&(scope(event), path.to_owned()))?;
        writes
            .iter()
            .filter(is_earlier)
            .fold(None, |text, write| changed(text, &write.change.touch, &write.change.edits))
    }

    /// The changes that a call made only through these scripts.
    pub fn examine(
        &self,
        blame: &Blame,
        event: &Event,
        place: (usize, u64),
        masker: &Masker,
    ) -> Vec<Detail> {
        let Some(call) = acting(event) else { return Vec::new() };
        let parsed = blame.changes(event, &|path| self.text_before(path, event, place), true);
        let mut reached = blame.reached(&parsed, call);
        reached.retain(|each| each.change.touch.script.is_some());
        blame.details(&reached, event, masker)
    }
}

impl Blame {
    /// Whether this writes a script that may reach a target, or runs one that may be told to.
    pub(super) fn leads_to_script(&self, change: &Change, call: Call) -> bool {
        let touch = &change.touch;
        if touch.runs {
            return self.possible || self.signs.is_named_in(&change.evidence);
        }
        let may_reach = |text: &str| {
            let reaches = |touch| {
                let change = Change { touch, edits: Vec::new(), ..change.clone() };
                change.touch.effect != Effect::Read
                    && (self.possible || !change.touch.possible)
                    && self.reach(&change, call, None) != Reach::None
            };
            let touches = || touches_of_script(&touch.path, text, None).into_iter().flatten();
            self.signs.is_named_in(text) || self.signs.are_in(text) && touches().any(reaches)
        };
        may_be_script(&touch.path) && change.edits.iter().map(new_text).any(may_reach)
    }
}
