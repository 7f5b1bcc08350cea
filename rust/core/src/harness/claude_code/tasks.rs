//! The last word on work that outlasts its call: a notice, a poll, a kill or a child's end.

use super::child::{self, Reach};
use super::results::Results;
use super::verdict::Answer;
use super::wording::{EXIT_IN_SUMMARY, NOTIFICATION, STOPPED};
use crate::harness::{first_tagged, number_after, starts_with_any};
use crate::io::json::{self, Value};
use crate::model::time::Micros;
use crate::model::{Kind, Outcome, Reason, Verdict, known};
use crate::read::Out;

/// The tools that look at a task or stop it.
pub const POLLS: &[&str] =
    &["TaskOutput", "AgentOutputTool", "BashOutput", "TaskStop", "KillShell", "KillBash"];
/// A child's last line can be stamped a little after its parent's result.
const CLOCK_SLACK: Micros = 5_000_000;

fn of_task(status: &str, code: Option<i64>) -> Option<Verdict> {
    Some(match (status, code) {
        ("killed" | "stopped", _) => Verdict::of(Reason::Killed).with_exit(code),
        ("failed", Some(0)) => Verdict::ERROR,
        ("completed" | "failed", Some(code)) => Verdict::of_exit(code),
        ("completed", None) => Verdict::OK,
        ("failed", None) => Verdict::ERROR,
        _ => return None,
    })
}

fn exit_in(summary: &str) -> Option<i64> {
    // The description, in quotes, is the agent's.
    let said = summary.rsplit('"').next()?;
    EXIT_IN_SUMMARY.iter().find_map(|marker| number_after(said, marker))
}

/// What the result of a poll or a kill says about a task, and which task if it names one.
fn report(answer: &Answer) -> Option<(Option<String>, Verdict)> {
    let read = |details: Value| {
        let [status, code, message] = details.pick(["status", "exitCode", "message"]);
        let stopped = starts_with_any(&message.text(), STOPPED).then_some("killed");
        let verdict = of_task(stopped.unwrap_or(&status.text()), code.int())?;
        Some((details.any(&["task_id", "shellId", "shell_id"]).string(), verdict))
    };
    if answer.details.is_object() {
        return read(answer.details.get("task").or(answer.details));
    }
    let text = answer.text();
    let head = text.split("<output>").next()?.split("<stdout>").next()?;
    let field = |tag| first_tagged(head, tag);
    let code = field("exit_code").and_then(|code| code.parse().ok());
    let tagged = || Some((field("task_id").map(str::to_owned), of_task(field("status")?, code)?));
    json::with_parsed(text.as_bytes(), read).flatten().or_else(tagged)
}

impl Results<'_> {
    /// The agent that a call spawned, if its verdict is wanted. `named` is the one its result names.
    pub(super) fn agent_of(&self, call: &str, named: &str, out: &Out) -> Option<String> {
        let (path, context) =
            self.place.filter(|(_, own)| own.memo.is_some() && out.awaits(call))?;
        let is_spawn = out.called(call).is_some_and(|(_, kind)| kind == Kind::Spawn);
        let by_sidecar = || child::spawned_by(call, path, &out.state.stamp.session, context);
        known(named).map(str::to_owned).or_else(|| is_spawn.then(by_sidecar)?)
    }

    fn child(&self, call: &str, agent: &str, reach: Reach, out: &Out) -> Option<child::Ending> {
        let session = out.state.identity.session_id.as_deref().unwrap_or_default();
        child::ending(&self.agent_of(call, agent, out)?, self.place?.0, session, reach)
    }

    /// The error that an agent died of, although its parent is now told that it is done.
    pub(super) fn fatal_error(&self, call: &str, agent: &str, out: &Out) -> Option<String> {
        let ending = self
            .child(call, agent, Reach::Error, out)
            .filter(|own| own.verdict == Verdict::ERROR)?;
        let times = ending.time.zip(out.state.stamp.time);
        times.is_none_or(|(died, now)| died <= now + CLOCK_SLACK).then_some(ending.error)
    }

    fn end_task(&mut self, call: &str, verdict: Verdict, words: &str, out: &mut Out) {
        let agent = self.agents.remove(call).filter(|_| verdict.outcome == Outcome::Ok);
        match agent.and_then(|agent| self.fatal_error(call, &agent, out)) {
            Some(error) => out.settle(call, Verdict::ERROR, &error),
            None => out.settle(call, verdict, words),
        }
    }

    /// The call that a notice is about.
    pub fn notified<'a>(&'a self, notice: &'a str) -> Option<&'a str> {
        let by_task = first_tagged(notice, "task-id").and_then(|task| self.started_by.get(task));
        by_task.map(String::as_str).or(first_tagged(notice, "tool-use-id"))
    }

    pub fn notification(&mut self, text: &str, out: &mut Out) {
        for notice in text.split(NOTIFICATION).skip(1) {
            // The rest is the task's own output.
            let notice = notice.split("<result>").next().unwrap_or(notice);
            let field = |tag| first_tagged(notice, tag).unwrap_or_default();
            out.link(field("tool-use-id"), field("task-id"), "notification");
            let summary = field("summary");
            if let Some(verdict) = of_task(field("status"), exit_in(summary))
                && let Some(call) = self.notified(notice).map(str::to_owned)
                && out.verdict(&call).is_some_and(|so_far| !so_far.is_final)
            {
                self.end_task(&call, verdict, summary, out);
            }
        }
    }

    /// The same notice as the SDK's stream has it.
    pub fn streamed_notification(&mut self, record: Value, out: &mut Out) {
        let [task, status, summary] = record.pick(["task_id", "status", "summary"]);
        if let Some(verdict) = of_task(&status.text(), exit_in(&summary.text()))
            && let Some(call) = self.started_by.get(&*task.text()).cloned()
        {
            self.end_task(&call, verdict, &summary.text(), out);
        }
    }

    pub(super) fn polled(&mut self, poll: &str, answer: &Answer, out: &mut Out) {
        let asked = self.polled.remove(poll);
        if let Some((named, verdict)) = report(answer)
            && let Some(call) = named.or(asked).and_then(|task| self.started_by.get(&task)).cloned()
        {
            self.end_task(&call, verdict, "", out);
        }
    }

    /// An agent whose notice never came may still have ended.
    pub fn finish(&mut self, out: &mut Out) {
        self.confirm(true, out);
        for (call, agent) in &self.agents {
            if let Some(ending) = self.child(call, agent, Reach::Answer, out) {
                out.revise(call, ending.verdict, &ending.error);
            }
        }
    }
}
