//! The jobs that a scan can do: one file for each, and the rows that several of them share.

mod deeds;
mod events;
mod fate;
mod heads;
mod hunt;
mod index;
mod outline;
mod owners;
mod plain;
mod queue;
mod row;
mod screen;
mod scripts;
mod search;
mod stats;
pub mod timeline;
mod values;

use std::sync::Arc;

use serde::Serialize;

use crate::harness::{Source, with_parts};
use crate::model::Identity;
use crate::read::State;
use crate::scan::{Chunk, Refusal, Scan, Task, Worker};
use crate::search::mask::Masker;
use crate::wire::{About, Job, Request};

/// `spool` is for `Job::Timeline` to fill.
pub fn start(request: Request, spool: Arc<timeline::Spool>) -> Result<Scan, Refusal> {
    let Request { job, settings, indexes } = request;
    let task: Box<dyn Task> = match job {
        Job::Search(job) => Box::new(search::Search::new(job, indexes)?),
        Job::Hunt(job) => Box::new(hunt::Hunt::new(job)?),
        Job::Events(job) => Box::new(job),
        Job::Timeline => Box::new(timeline::Timeline(spool)),
        Job::Deeds => Box::new(deeds::Deeds),
        Job::Heads(job) => Box::new(job),
        Job::Outline => Box::new(outline::Outline),
        Job::Stats { answers } => Box::new(stats::Stats { answers }),
        Job::Values => Box::<values::Values>::default(),
        Job::Index { dry_run } => {
            Box::new(index::Build::new(indexes.into_iter().next().unwrap_or_default(), dry_run))
        }
    };
    Scan::start(settings, task)
}

pub fn about(source: &Source) -> About {
    About {
        harness: source.harness.map(|harness| harness.description().name),
        kind: source.class.into(),
        standing: with_parts(&source.path, |parts| source.harness().standing(parts)),
    }
}

/// Prompts are cut to this many characters where they only label a session or match a brief.
const LABEL_LENGTH: usize = 200;

fn masked_identity(identity: &Identity, masker: &Masker) -> Identity {
    let mut identity = identity.clone();
    for text in [&mut identity.title, &mut identity.first_prompt, &mut identity.branch]
        .into_iter()
        .flatten()
    {
        text.truncate(text.floor_char_boundary(16 << 10));
        masker.mask_in_place(text, "");
        if let Some((end, _)) = text.char_indices().nth(LABEL_LENGTH) {
            text.replace_range(end.., "…");
        }
    }
    let Identity { cwd, model, permission_mode, permission_modes, agent_type, .. } = &mut identity;
    let names = [cwd, model, permission_mode, agent_type].into_iter().flatten();
    for name in names.chain(permission_modes) {
        masker.mask_in_place(name, "");
    }
    identity
}

fn to_json(body: &impl Serialize) -> Vec<u8> {
    let mut json = Vec::with_capacity(960);
    serde_json::to_writer(&mut json, body).expect("bodies have only string keys");
    json
}

/// A chunk whose JSON has the members of `About` and of `body`.
fn chunk(source: &Source, body: impl Serialize) -> Chunk {
    #[derive(Serialize)]
    struct Both<T> {
        #[serde(flatten)]
        about: About,
        #[serde(flatten)]
        body: T,
    }
    let json = to_json(&Both { about: about(source), body });
    Chunk { path: source.path.clone(), json, ..Chunk::default() }
}

fn report_problems(state: &mut State, worker: &mut Worker) {
    state.problems.drain(..).for_each(|problem| worker.account.add(problem));
}
