//! Gathers the scripts that a session wrote, for `blame`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use crate::harness::{self, Source};
use crate::io::disk::{self, Window};
use crate::model::{Event, Identity};
use crate::read::{self, Settlement, Sink};
use crate::scan::Shared;
use crate::search::query::{Blame, Scripts};

/// The files whose sessions some thread has taken on.
pub type Claims = Mutex<HashSet<PathBuf>>;

struct Gathering<'a> {
    blame: &'a Blame,
    scripts: &'a mut Scripts,
    /// The file's number, and the latest event's in it.
    place: (usize, u64),
}

impl Sink for Gathering<'_> {
    fn event(&mut self, event: &Event) {
        self.place.1 += 1;
        self.scripts.note(self.blame, event, self.place);
    }

    fn settle(&mut self, said: &Settlement) {
        self.scripts.settle(said.call_id, said.verdict.outcome);
    }
}

/// The session's files and its scripts. There are none if another thread has taken it on.
pub fn of_session(
    blame: &Blame,
    source: &Source,
    identity: &Identity,
    claims: &Claims,
    shared: &Shared,
) -> (Vec<Source>, Scripts) {
    let (context, mut window) = (shared.context(), Window::default());
    let claims = || claims.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut files, mut scripts) = (Vec::new(), Scripts::default());
    if claims().contains(&source.path) {
        return (files, scripts);
    }
    let family = source.harness().family(&source.path, identity, context);
    let mut claimed = claims();
    if claimed.contains(&source.path) {
        return (files, scripts);
    }
    claimed.extend(family.iter().cloned());
    drop(claimed);
    for path in family {
        let mut file = Source::named(&path);
        // The scan reports a file that cannot be read when it comes to it.
        let Ok(opened) = disk::open(&path) else { continue };
        if harness::detect(&mut file, &opened, &mut window, context).unwrap_or(false) {
            let mut sink = Gathering { blame, scripts: &mut scripts, place: (files.len(), 0) };
            _ = read::read(&file, &opened, &mut window, context, &mut sink);
            files.push(file);
        }
    }
    scripts.put_in_order();
    (files, scripts)
}
