//! What a scan does with each file.

mod heads;
mod outline;
mod plain;
mod row;
mod rows;
mod search;
mod stats;
mod values;

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::account::Status;
use crate::event::Identity;
use crate::index;
use crate::layout::{Class, Source};
use crate::mask::Masker;
use crate::query::{Query, Question};
use crate::scan::{Chunk, Found, Refusal, Worker};
use crate::transcript::State;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Job {
    Search {
        question: Question,
        #[serde(default)]
        options: search::Options,
    },
    Events {
        #[serde(default)]
        bookkeeping: bool,
        #[serde(default)]
        full_output: bool,
    },
    /// Identities. With `everything`, also of files that are no transcripts.
    Heads {
        everything: bool,
        /// Send an empty chunk, without opening the file, for a subagent that its place identifies.
        #[serde(default)]
        by_place: bool,
    },
    Outline,
    Stats {
        answers: bool,
    },
    /// The distinct credentials in a store.
    Values,
    Index {
        dry_run: bool,
    },
}

pub trait Task: Send + Sync {
    fn wants(&self, class: Class) -> bool {
        !matches!(class, Class::Skip(_) | Class::Metadata(_))
    }

    fn file(&self, found: &mut Found, worker: &mut Worker) -> io::Result<Status>;

    /// Runs once, after the last file.
    fn finish(&self, _worker: &mut Worker) {}
}

impl Job {
    pub fn task(self, indexes: &[PathBuf]) -> Result<Box<dyn Task>, Refusal> {
        Ok(match self {
            Self::Search { question, options } => {
                Box::new(search::Search::new(Query::new(&question)?, options, indexes))
            }
            Self::Events { bookkeeping, full_output } => {
                Box::new(rows::Events { bookkeeping, full_output })
            }
            Self::Heads { everything, by_place } => Box::new(heads::Heads { everything, by_place }),
            Self::Outline => Box::new(outline::Outline),
            Self::Stats { answers } => Box::new(stats::Stats { answers }),
            Self::Values => Box::<values::Values>::default(),
            Self::Index { dry_run } => {
                Box::new(index::Build::new(indexes.first().cloned().unwrap_or_default(), dry_run))
            }
        })
    }
}

fn is_conversation(class: Class) -> bool {
    matches!(class, Class::Transcript | Class::Converted | Class::Unknown)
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
    let Identity { cwd, model, permission_mode, agent_type, .. } = &mut identity;
    for name in [cwd, model, permission_mode, agent_type].into_iter().flatten() {
        masker.mask_in_place(name, "");
    }
    identity
}

/// Sends `{"harness": ..., "class": ..., ...body}`.
fn send(worker: &mut Worker, source: &Source, related: Vec<PathBuf>, body: impl Serialize) {
    #[derive(Serialize)]
    struct About<T> {
        harness: Option<&'static str>,
        class: &'static str,
        #[serde(flatten)]
        body: T,
    }
    let class = match source.class {
        Class::Transcript => "transcript",
        Class::Converted => "converted",
        Class::Spill => "spill",
        Class::Metadata(reason) => reason,
        _ => "log",
    };
    let about = About { harness: source.harness.map(|harness| harness.name()), class, body };
    let mut json = Vec::with_capacity(960);
    serde_json::to_writer(&mut json, &about).expect("rows have only string keys");
    worker.outbox.push(Chunk { path: source.path.clone(), related, json });
}

fn report_problems(state: &mut State, worker: &mut Worker) {
    state.problems.drain(..).for_each(|problem| worker.account.add(problem));
}
