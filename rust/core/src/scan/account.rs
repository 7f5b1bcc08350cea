//! What was and was not read. Each file is counted once: read, filtered, skipped or failed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::Problem;

/// More problems than this are counted, not listed, so that memory stays bounded.
const LISTED_PROBLEMS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Read(u64),
    /// Ruled out by the index without being opened.
    Indexed(u64),
    Filtered,
    Skipped(&'static str),
    Failed(String),
}

#[derive(Clone, Debug, Default)]
pub struct Account {
    pub files: u64,
    pub bytes: u64,
    pub indexed: u64,
    pub filtered: u64,
    /// Of `filtered`, those that had not changed since before `since`.
    pub too_old: u64,
    pub failed: u64,
    /// Of `files` and `too_old`, those that hold a session's events.
    pub transcripts: u64,
    /// Of `files`, those whose harness is not known, or was not looked for.
    pub unclaimed: u64,
    /// Events that matched, and how many of those the filters let through.
    pub matched: u64,
    pub admitted: u64,
    pub skipped: BTreeMap<&'static str, u64>,
    pub problems: Vec<Problem>,
    pub problems_omitted: u64,
    pub incomplete: bool,
    pub notes: Vec<String>,
    /// Notes that matter only if nothing was found.
    pub hints: Vec<String>,
    /// The files that `Harness::is_handoff` chose, each with its harness's name.
    pub handoffs: Vec<(&'static str, PathBuf)>,
    /// Every file with its status, if that was asked for.
    pub listing: Option<Vec<(PathBuf, Status)>>,
}

impl Account {
    /// `path` is called only if the file has to be named.
    pub fn count(&mut self, path: impl Fn() -> PathBuf, status: Status) {
        match &status {
            Status::Read(bytes) | Status::Indexed(bytes) => {
                self.files += 1;
                self.bytes += bytes;
                self.indexed += u64::from(matches!(status, Status::Indexed(_)));
            }
            Status::Filtered => self.filtered += 1,
            Status::Skipped(reason) => *self.skipped.entry(reason).or_default() += 1,
            Status::Failed(reason) => {
                self.failed += 1;
                self.report(&path(), None, reason, false);
            }
        }
        if let Some(listing) = &mut self.listing {
            listing.push((path(), status));
        }
    }

    pub fn report(&mut self, path: &Path, offset: Option<u64>, reason: &str, searched: bool) {
        self.add(Problem { path: path.to_owned(), offset, reason: reason.to_owned(), searched });
    }

    pub fn add(&mut self, problem: Problem) {
        self.incomplete |= !problem.searched;
        // Harmless damage must not crowd out what made the search incomplete.
        let room = if problem.searched { LISTED_PROBLEMS } else { 2 * LISTED_PROBLEMS };
        if self.problems.len() < room {
            self.problems.push(problem);
        } else {
            self.problems_omitted += 1;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.bytes += other.bytes;
        self.indexed += other.indexed;
        self.filtered += other.filtered;
        self.too_old += other.too_old;
        self.failed += other.failed;
        self.transcripts += other.transcripts;
        self.unclaimed += other.unclaimed;
        self.matched += other.matched;
        self.admitted += other.admitted;
        self.problems_omitted += other.problems_omitted;
        self.incomplete |= other.incomplete;
        self.notes.extend(other.notes);
        self.hints.extend(other.hints);
        self.handoffs.extend(other.handoffs);
        for (reason, count) in other.skipped {
            *self.skipped.entry(reason).or_default() += count;
        }
        other.problems.into_iter().for_each(|problem| self.add(problem));
        if let Some(listing) = other.listing {
            self.listing.get_or_insert_default().extend(listing);
        }
    }
}
