//! What one result record says about its call.

use super::wording::{self, BACKGROUND, ERRORS, EXIT, INTERRUPTION, STAND_IN};
use crate::harness::{leading_id, meaning, number_after};
use crate::io::json::Value;
use crate::model::{Authority, Body, Kind, Outcome, Reason, Verdict};

/// The parts of a result that bear on its verdict.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub content: Value<'a>,
    pub is_error: Value<'a>,
    pub details: Value<'a>,
    /// `toolDenialKind`.
    pub denial: Value<'a>,
    /// `permissionDecision`.
    pub decision: Value<'a>,
    /// `toolCallEnded`.
    pub ended: Value<'a>,
    /// The call's, if it is known.
    pub kind: Option<Kind>,
    pub is_monitor: bool,
}

/// A hook's or a rule's decision can have a person as its `source`, so `reasonType` comes first.
fn decider(decision: Value) -> Option<Authority> {
    let [source, reason] = decision.pick(["source", "reasonType"]);
    let by_person = source.raw().starts_with(b"user");
    Some(match &*reason.word() {
        _ if by_person && decision.get("decision").is("accept") => Authority::Person,
        b"rule" => Authority::Rule,
        b"hook" => Authority::Hook,
        b"classifier" => Authority::Reviewer,
        b"mode" => Authority::Mode,
        _ if source.is("hook") => Authority::Hook,
        _ if by_person => Authority::Person,
        _ => return None,
    })
}

impl Answer<'_> {
    pub fn text(&self) -> String {
        Body::Json("", self.content).text()
    }

    /// Looks without decoding, since most results are long and start with none of these.
    pub fn starts_with(&self, words: &str) -> bool {
        let first = self.content.items().next().map_or(self.content, |block| block.get("text"));
        first.raw().starts_with(words.as_bytes())
    }

    pub fn is_rejected(&self) -> bool {
        self.decision.get("decision").is("reject")
    }

    /// The id of the task that goes on after this result.
    pub fn background_task(&self) -> Option<String> {
        let [shell, task, agent, status, background, resumed] = self.details.pick([
            "backgroundTaskId",
            "taskId",
            "agentId",
            "status",
            "background",
            "resumedAgentId",
        ]);
        if self.details.is_object() {
            let launched = status.raw().ends_with(b"_launched")
                || background.is_true()
                || self.is_monitor && task.exists();
            return shell
                .or(resumed)
                .string()
                .or(launched.then(|| task.or(agent).text().into_owned()));
        }
        // Subagents' files and older versions have only the words.
        let may_last = self.is_monitor || matches!(self.kind, Some(Kind::Shell | Kind::Spawn));
        let (_, marker) =
            BACKGROUND.iter().find(|(start, _)| may_last && self.starts_with(start))?;
        let text = self.text();
        Some(text.split_once(marker).map_or("", |(_, rest)| leading_id(rest)).to_owned())
    }

    /// The format marks success by the lack of `is_error`. The details can still take that back.
    fn without_error(&self) -> Verdict {
        let [interrupted, success, status] =
            self.details.pick(["interrupted", "success", "status"]);
        let is_spawn = self.kind == Some(Kind::Spawn);
        match &*status.word() {
            _ if self.is_error.exists() && !self.is_error.is_false() => Verdict::UNRECOGNISED,
            _ if interrupted.is_true() => Verdict::of(Reason::Interrupted),
            _ if success.is_false() || self.content.get("type").raw().ends_with(b"_error") => {
                Verdict::ERROR
            }
            _ if self.background_task().is_some() => Verdict::RUNNING,
            _ if self.ended.exists() => Verdict::UNRECOGNISED,
            // Other tools give the status of what they looked at.
            _ if !is_spawn => Verdict::OK,
            b"" | b"completed" | b"teammate_spawned" => Verdict::OK,
            b"failed" | b"error" => Verdict::ERROR,
            b"killed" | b"stopped" => Verdict::of(Reason::Killed),
            _ => Verdict::UNRECOGNISED,
        }
    }

    fn by_wording(&self) -> Verdict {
        let text = self.text();
        let said = meaning(ERRORS, &text).or_else(|| meaning(ERRORS, wording::error_text(&text)));
        let code = text.starts_with(EXIT).then(|| number_after(&text, EXIT)).flatten();
        match code {
            // After the exit line the words may be the program's, and it ran.
            Some(_) => {
                let stopped = said.filter(|said| said.outcome == Outcome::Failed);
                stopped.unwrap_or(Verdict::of(Reason::Exit)).with_exit(code)
            }
            None => said.unwrap_or(Verdict::ERROR),
        }
    }

    fn with_error(&self) -> Verdict {
        let said = self.by_wording();
        let refusal = Some(said).filter(|said| said.outcome == Outcome::Denied);
        if self.ended.is("stopped_during_run") || self.denial.is("interrupted") {
            return Verdict::of(Reason::Interrupted).with_exit(said.exit_code);
        }
        if self.decision.get("decision").is("accept") && refusal.is_some() {
            return match said.reason {
                Some(Reason::Person) => Verdict::of(Reason::Interrupted),
                Some(Reason::Cancelled) => said,
                _ => Verdict::ERROR,
            };
        }
        let decided = decider(self.decision).filter(|_| self.is_rejected());
        Verdict::of(match (decided, &*self.denial.word()) {
            (_, b"cancelled") => Reason::Cancelled,
            (Some(Authority::Rule | Authority::Mode), _) => Reason::Rule,
            (Some(Authority::Hook), _) => Reason::Hook,
            (Some(Authority::Reviewer), _) => Reason::Reviewer,
            (_, kind) if kind.starts_with(b"automode") => Reason::Reviewer,
            // Hooks get `permission-rule` too, and a request that nobody could answer gets
            // `user-rejected`, so here the words know more than the field.
            _ if refusal.is_some_and(|said| said.reason.is_some()) => return said,
            (None, _) if self.is_rejected() && self.decision.get("source").is("config") => {
                Reason::Rule
            }
            (Some(Authority::Person), _) | (_, b"user-rejected") => Reason::Person,
            (_, b"permission-rule") => Reason::Rule,
            _ if self.is_rejected() => return Verdict::DENIED,
            _ => return said,
        })
    }

    pub fn verdict(&self) -> Verdict {
        let stands_in = || {
            !self.details.is_object()
                && (self.starts_with(INTERRUPTION) || self.starts_with(STAND_IN))
        };
        let is_bad =
            self.is_error.is_true() || self.denial.exists() || self.is_rejected() || stands_in();
        let verdict = if is_bad { self.with_error() } else { self.without_error() };
        let accepted = self.decision.get("decision").is("accept");
        Verdict { allowed_by: accepted.then(|| decider(self.decision)).flatten(), ..verdict }
    }
}
