//! What an agent's earlier calls put in files, in case it runs them.

use std::cell::Cell;
use std::collections::HashMap;

use agentspoor_shell::Touch;

use crate::model::script::{changed, may_be_script};
use crate::model::{Edit, Effect, Outcome};

struct Version {
    call_id: String,
    by_command: bool,
    touch: Touch,
    edits: Vec<Edit>,
    /// The programs whose output went into it.
    makers: Vec<String>,
}

#[derive(Default)]
pub struct History {
    files: HashMap<String, Vec<Version>>,
    /// The files that each call without a verdict has changed.
    unsettled: HashMap<String, Vec<String>>,
    /// The most versions that any file had when it was asked about.
    pub versions_used: Cell<usize>,
}

/// One change, as a call asks for it.
pub struct Written<'a> {
    pub call_id: &'a str,
    pub by_command: bool,
    pub path: &'a str,
    pub effect: Effect,
    pub appends: bool,
    pub edits: &'a [Edit],
    pub makers: &'a [String],
}

impl History {
    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    fn versions(&self, path: &str) -> &[Version] {
        let versions = self.files.get(path).map_or(&[][..], Vec::as_slice);
        self.versions_used.set(self.versions_used.get().max(versions.len()));
        versions
    }

    pub fn script(&self, path: &str) -> Option<String> {
        self.versions(path).iter().fold(None, |text, own| {
            let is_unknown = own.edits.is_empty() && !own.makers.is_empty();
            changed(text, &own.touch, &own.edits).filter(|_| !is_unknown)
        })
    }

    pub fn makers(&self, path: &str) -> Vec<String> {
        let latest = self.versions(path).iter().rev();
        // A change of mode has neither edits nor makers, and leaves the content as it is.
        let mut latest = latest.filter(|own| !own.edits.is_empty() || !own.makers.is_empty());
        latest.next().map(|own| own.makers.clone()).unwrap_or_default()
    }

    pub fn note(&mut self, written: Written) {
        let Written { call_id, by_command, path, effect, appends, edits, makers } = written;
        let is_whole = |edit: &Edit| !matches!(edit, Edit::Replace { old, .. } if !old.is_empty());
        let starts_script = edits.first().is_some_and(is_whole) && may_be_script(path);
        if effect == Effect::Read || !(starts_script || !makers.is_empty() || self.has(path)) {
            return;
        }
        self.unsettled.entry(call_id.into()).or_default().push(path.into());
        let versions = self.files.entry(path.into()).or_default();
        // A copy of a record, such as an echo, changes nothing twice.
        if versions.last().is_some_and(|last| last.call_id == call_id && last.edits == edits) {
            return;
        }
        versions.push(Version {
            call_id: call_id.into(),
            by_command,
            touch: Touch { effect, appends, ..Touch::default() },
            edits: edits.to_vec(),
            makers: makers.to_vec(),
        });
    }

    /// A command that failed may have written its files first.
    pub fn settle(&mut self, call_id: &str, outcome: Outcome) {
        let paths = (outcome != Outcome::Unknown).then(|| self.unsettled.remove(call_id)).flatten();
        let is_void = |own: &mut Version| {
            own.call_id == call_id
                && (outcome == Outcome::Denied || outcome == Outcome::Failed && !own.by_command)
        };
        for path in paths.into_iter().flatten() {
            self.files.get_mut(&path).map(|versions| versions.pop_if(is_void));
        }
    }
}
