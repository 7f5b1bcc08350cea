//! The permission mode belongs to a branch: two terminals on one session each have their own.

use std::collections::VecDeque;

use xxhash_rust::xxh3::xxh3_64;

use crate::io::json::{self, Value};
use crate::model::Checks;
use crate::read::Out;

/// How many records back a branch is followed.
const REACH: usize = 4096;

pub fn set(mode: &str, out: &mut Out) {
    let checks = if mode == "bypassPermissions" { Checks::Bypassed } else { Checks::Asked };
    out.permission_mode(mode, checks);
}

/// Takes the `permissionMode` of a record that has one.
pub fn read(mode: Value, out: &mut Out) {
    if let Some(mode) = mode.str() {
        set(&mode, out);
    }
}

#[derive(Default)]
pub struct Branches {
    /// The latest records, newest first: the hash of each one's uuid, and the run that it is in.
    trail: VecDeque<(u64, usize)>,
    /// The mode of each run of records.
    runs: Vec<String>,
    /// The latest run that a prompt or a change of branch began. Other changes are the turn's own.
    branched: usize,
    went_back: bool,
}

impl Branches {
    /// Before a record: goes back to its parent's mode, if another branch has changed it since.
    #[inline(never)]
    pub fn enter(&mut self, parent: Value, out: &mut Out) {
        self.went_back = false;
        if self.branched == 0 {
            return;
        }
        let parent = xxh3_64(parent.raw());
        if let Some(&(_, run)) = self.trail.iter().find(|(id, _)| *id == parent)
            && run < self.branched
        {
            self.went_back = true;
            set(&self.runs[run], out);
        }
    }

    #[inline(never)]
    pub fn leave(&mut self, record: Value, uuid: Value, out: &Out) {
        let mode = &out.state.stamp.permission_mode;
        if self.runs.last().is_none_or(|last| !json::same(last.as_bytes(), mode.as_bytes())) {
            if self.went_back || record.get("permissionMode").exists() {
                self.branched = self.runs.len();
            }
            self.runs.push(mode.clone());
        }
        self.trail.truncate(REACH);
        self.trail.push_front((xxh3_64(uuid.raw()), self.runs.len() - 1));
    }
}
