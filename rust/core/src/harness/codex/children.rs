//! A spawning call returns at once. How its agent ends is the call's last word.

use std::collections::HashMap;
use std::path::Path;

use super::{files_of, verdict};
use crate::harness::Context;
use crate::io::json::Value;
use crate::model::{Event, Origin, Reason, Verdict};
use crate::read::{self, Out, Sink, State};

#[derive(Default)]
pub struct Children {
    /// By an agent's id or path: the call that spawned it.
    spawned_by: HashMap<String, String>,
}

/// How a turn went, if this event ends one.
pub fn ending(event: Value) -> Option<Verdict> {
    let [kind, error] = event.pick(["type", "error"]);
    match &*kind.word() {
        b"task_complete" | b"turn_complete" if error.exists() => Some(Verdict::ERROR),
        b"task_complete" | b"turn_complete" => Some(Verdict::OK),
        b"turn_aborted" => Some(Verdict::of(Reason::Interrupted)),
        _ => None,
    }
}

/// Reads a child's rollout to the end of its first turn, which is the spawning call's.
struct FirstTurn(Option<(Verdict, String)>);

impl Sink for FirstTurn {
    fn event(&mut self, _: &Event) {}

    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        let Some(record) = record.filter(|_| state.stamp.origin != Origin::Inherited) else {
            return true;
        };
        let error = record.get("payload").get("error");
        let words = || error.get("message").or(error).text().into_owned();
        self.0 = ending(record.get("payload")).map(|verdict| (verdict, words()));
        self.0.is_none()
    }
}

impl Children {
    pub fn add(&mut self, name: &str, call: &str) {
        self.spawned_by.insert(name.to_owned(), call.to_owned());
    }

    pub fn spawn_of(&self, name: &str) -> Option<&str> {
        self.spawned_by.get(name).map(String::as_str)
    }

    fn running(&self, name: &str, out: &Out) -> Option<&str> {
        let is_running = |call: &&str| out.verdict(call).is_some_and(|own| own.is(Reason::Running));
        self.spawn_of(name).filter(is_running)
    }

    /// `is_closed` if the parent has just closed an agent that had this status.
    pub fn status(&self, name: &str, status: Value, is_closed: bool, out: &mut Out) {
        let cut_short = is_closed && (status.is("running") || status.is("pending_init"));
        let killed = cut_short.then(|| (Verdict::of(Reason::Killed), String::new()));
        if let Some(call) = self.running(name, out)
            && let Some((verdict, words)) = verdict::of_agent(status).or(killed)
        {
            out.settle(call, verdict, &words);
        }
    }

    /// The same for an object of agents' ids and their statuses.
    pub fn statuses(&self, statuses: Value, out: &mut Out) {
        for (name, status) in statuses.members() {
            self.status(&name.text(), status, false, out);
        }
    }

    /// An agent that its parent never heard from again may still have ended.
    pub fn finish(&self, near: &Path, context: Context, out: &mut Out) {
        for name in self.spawned_by.keys() {
            let Some(call) = self.running(name, out).filter(|call| out.awaits(call)) else {
                continue;
            };
            let mut turn = FirstTurn(None);
            if let Some(file) = files_of(name, near, context).first() {
                read::look_up(file, context, &mut turn);
            }
            if let Some((verdict, words)) = turn.0 {
                out.revise(call, verdict, &words);
            }
        }
    }
}
