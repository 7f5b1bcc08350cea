//! Ties the ids in a `daemon` call's result to run folders.

use std::path::{Path, PathBuf};

use super::member;
use crate::harness::{Context, Table};
use crate::io::disk::{self, children};
use crate::io::json::{self, Value};
use crate::model::time::{self, Micros};
use crate::model::{Outcome, Reason, Verdict};
use crate::read::Out;

/// A run's start is recorded to the second.
const ROUNDING: Micros = 1_000_000;

pub struct Dispatches<'a> {
    agent: PathBuf,
    context: Context<'a>,
    /// When the latest `daemon` call was made.
    called: Option<Micros>,
}

/// The state files of legacy runs, whose folder is not named by their handle alone.
fn by_handle(agent: &Path) -> Table {
    let mut table = Table::new();
    for run in children(&agent.join("daemons")) {
        let state = run.join("daemon.json");
        if let Some(handle) = member(&state, "handle").filter(|handle| !run.ends_with(handle)) {
            table.entry(handle).or_default().push(state);
        }
    }
    table
}

fn started(state: &Path) -> Option<Micros> {
    json::with_parsed(&disk::read_small(state).ok()?, |state| time::read(state.get("started_at")))?
}

/// A call that dispatched these runs worked if they all did. None while that is not known.
pub fn ending(states: &[PathBuf]) -> Option<Verdict> {
    let of_run = |state: &PathBuf| match &*member(state, "state").unwrap_or_default() {
        "done" => Verdict::OK,
        "failed" => Verdict::ERROR,
        "cancelled" => Verdict::of(Reason::Killed),
        "timeout" => Verdict::of(Reason::Timeout),
        _ => Verdict::RUNNING,
    };
    let worst =
        states.iter().map(of_run).max_by_key(|own| (own.outcome == Outcome::Failed, !own.is_final));
    worst.filter(|verdict| verdict.is_final)
}

impl<'a> Dispatches<'a> {
    pub fn new(agent: PathBuf, context: Context<'a>) -> Self {
        Self { agent, context, called: None }
    }

    pub fn called(&mut self, time: Option<Micros>) {
        self.called = time;
    }

    /// A legacy handle such as `em-1` repeats, so the dispatch or the time must agree too.
    /// Returns the runs' state files.
    pub fn answered(&self, call: &str, result: Value, out: &mut Out) -> Vec<PathBuf> {
        let mut states = Vec::new();
        let legacy = self.context.table("handles", &self.agent, || by_handle(&self.agent));
        let (group, now) = (result.get("group_id").string(), out.state.stamp.time);
        let during = |start: Micros| {
            let period = self.called.or(now).zip(now);
            period.is_some_and(|(from, to)| from < start + ROUNDING && start <= to)
        };
        for id in result.get("ids").items().map(Value::text) {
            out.link(call, &id, "result");
            if !legacy.contains_key(&*id) && !id.contains(['/', '\\']) {
                states.push(self.agent.join("daemons").join(&*id).join("daemon.json"));
            }
            for state in legacy.get(&*id).into_iter().flatten() {
                let rule = match group.as_ref().zip(member(state, "group_id")) {
                    Some((group, own)) => (*group == own).then_some("result"),
                    None => started(state).is_some_and(during).then_some("time"),
                };
                if let Some((rule, run)) = rule.zip(state.parent().and_then(Path::file_name)) {
                    out.link(call, &run.to_string_lossy(), rule);
                    states.push(state.clone());
                }
            }
        }
        states
    }
}
