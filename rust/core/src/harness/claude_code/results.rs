//! Results, and the later records that have the last word on a call: notices, polls and kills.

use std::collections::HashMap;
use std::path::Path;

use super::verdict::Answer;
use super::wording::{AFTER_FEEDBACK, EXIT_IN_SUMMARY, FEEDBACK, NOTIFICATION, STOPPED};
use super::{TOOLS, child, plan, user};
use crate::harness::{Context, first_tagged, leading_id, number_after, starts_with_any};
use crate::io::json::{self, Value};
use crate::model::time::Micros;
use crate::model::{Authority, Body, EventType, Kind, Outcome, Reason, Verdict};
use crate::read::Out;

/// A child's last line can be stamped a little after its parent's result.
const CLOCK_SLACK: Micros = 5_000_000;
/// How many bytes from its end a child's transcript is read for an error, and for its last answer.
const ERROR_REACH: u64 = 8 << 10;
const ANSWER_REACH: u64 = 256 << 10;

/// Why a verdict waits for the records up to the agent's next message.
enum Doubt {
    /// Stopping a running call gets the words of a refusal. `is_marked` if a field says refused.
    MayHaveRun { is_marked: bool },
    /// So does approving a plan for a new session.
    MayBeApproved(Option<Micros>),
    /// The hook's record may follow the result.
    Rewritten,
}

#[derive(Default)]
pub struct Results<'a> {
    /// Where the file lies, for finding its relatives.
    pub place: Option<(&'a Path, Context<'a>)>,
    /// By the id of a background task, a schedule or a teammate: the call that started it.
    pub started_by: HashMap<String, String>,
    /// By call id: the agent that it runs in the background.
    agents: HashMap<String, String>,
    doubts: Vec<(String, Doubt)>,
}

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

/// What a person typed into a refusal.
fn feedback(refusal: &str) -> Option<&str> {
    let typed = refusal.split_once(FEEDBACK)?.1;
    let end = AFTER_FEEDBACK.iter().filter_map(|mark| typed.find(mark)).min();
    Some(typed[..end.unwrap_or(typed.len())].trim()).filter(|typed| !typed.is_empty())
}

fn links(call: &str, details: Value, may_spawn: bool, out: &mut Out) {
    let [agent, resumed, run] = details.pick(["agentId", "resumedAgentId", "runId"]);
    out.link(call, &resumed.text(), "resume");
    if !may_spawn {
        return;
    }
    out.link(call, &agent.text(), "result");
    if let Some(run) = run.string() {
        out.link(call, &format!("workflow:{run}"), "workflow");
    }
    let [status, teammate, name, team] = details.pick(["status", "agent_id", "name", "team_name"]);
    if status.is("teammate_spawned") {
        let named = name.string().zip(team.string()).map(|(name, team)| format!("{name}@{team}"));
        out.link(call, &named.or(teammate.string()).unwrap_or_default(), "teammate");
    }
}

/// A `PreToolUse` hook that let a call run, perhaps with another input.
pub fn hook(attachment: Value, out: &mut Out) {
    let [name, call, printed] = attachment.pick(["hookName", "toolUseID", "stdout"]);
    let (name, call) = (name.text(), call.text());
    let Some(tool) = name.strip_prefix("PreToolUse:") else { return };
    json::with_parsed(printed.text().trim().as_bytes(), |reply| {
        let [decision, input] =
            reply.get("hookSpecificOutput").pick(["permissionDecision", "updatedInput"]);
        if input.is_object() && !decision.is("deny") {
            out.rewritten(TOOLS.call(&call, tool), input);
        }
        if decision.is("allow") {
            out.allowed(&call, Authority::Hook);
        }
    });
}

impl Results<'_> {
    fn child(&self, call: &str, agent: &str, reach: u64, out: &Out) -> Option<child::Ending> {
        let (path, context) = self.place.filter(|_| !agent.is_empty() && out.awaits(call))?;
        context.memo.and_then(|_| child::ending(path, agent, reach))
    }

    /// The error that an agent died of, although its parent is now told that it is done.
    fn fatal_error(&self, call: &str, agent: &str, out: &Out) -> Option<String> {
        let ending = self
            .child(call, agent, ERROR_REACH, out)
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

    /// What the result of a poll or a kill says about a background task.
    fn report(answer: &Answer) -> Option<(String, Verdict)> {
        let read = |details: Value| {
            let [id, status, code, message] = [
                details.any(&["task_id", "shellId", "shell_id"]),
                details.get("status"),
                details.get("exitCode"),
                details.get("message"),
            ];
            let stopped = starts_with_any(&message.text(), STOPPED).then_some("killed");
            Some((id.string()?, of_task(stopped.unwrap_or(&status.text()), code.int())?))
        };
        if answer.details.is_object() {
            return read(answer.details.get("task").or(answer.details));
        }
        let text = answer.text();
        let head = text.split("<output>").next()?;
        let field = |tag| first_tagged(head, tag);
        let code = field("exit_code").and_then(|code| code.parse().ok());
        let tagged = || Some((field("task_id")?.to_owned(), of_task(field("status")?, code)?));
        json::with_parsed(text.as_bytes(), read).flatten().or_else(tagged)
    }

    fn doubt(answer: &Answer, verdict: Verdict, tool: &str, out: &Out) -> Option<Doubt> {
        let takes_time = matches!(answer.kind, Some(Kind::Shell | Kind::Spawn | Kind::Fetch))
            || tool.starts_with("mcp__");
        match () {
            () if !verdict.is(Reason::Person) || feedback(&answer.text()).is_some() => None,
            () if tool == plan::TOOL => Some(Doubt::MayBeApproved(out.state.stamp.time)),
            () if takes_time && !answer.is_rejected() => {
                Some(Doubt::MayHaveRun { is_marked: answer.denial.exists() })
            }
            () => None,
        }
    }

    pub fn result(&mut self, record: Value, block: Value, out: &mut Out) {
        let [id, content, is_error] = block.pick(["tool_use_id", "content", "is_error"]);
        let [details, sdk_details, denial, decision, ended, executed, mode] = record.pick([
            "toolUseResult",
            "tool_use_result",
            "toolDenialKind",
            "permissionDecision",
            "toolCallEnded",
            "executedInput",
            "permissionMode",
        ]);
        user::permission_mode(mode, out);
        let (id, details) = (id.text(), details.or(sdk_details));
        let (tool, kind) = out.called(&id).unzip();
        let tool = tool.unwrap_or_default().to_owned();
        let is_monitor = tool == "Monitor";
        let answer =
            Answer { content, is_error, details, denial, decision, ended, kind, is_monitor };
        let mut verdict = answer.verdict();
        let mut agent = details.get("agentId").text().into_owned();
        if matches!(kind, Some(Kind::Spawn | Kind::Other) | None) {
            links(
                &id,
                details,
                kind != Some(Kind::Other) || details.get("status").is("forked"),
                out,
            );
        }
        // The harness appends the id, so an earlier one is the agent quoting another's. So is any
        // that disagrees with the details.
        if kind == Some(Kind::Spawn)
            && agent.is_empty()
            && let Some((_, rest)) = answer.text().rsplit_once("agentId: ")
        {
            agent = leading_id(rest).to_owned();
            out.link(&id, &agent, "result-text");
        }
        let fatal = (verdict.outcome == Outcome::Ok).then(|| self.fatal_error(&id, &agent, out));
        let rewritten = (executed.exists() && verdict.is_final).then_some(Doubt::Rewritten);
        let doubt = Self::doubt(&answer, verdict, &tool, out).or(rewritten);
        if doubt.is_some() || matches!(fatal, Some(Some(_))) {
            verdict = verdict.for_now();
        }
        // A spawn's details repeat the brief, which the parent wrote rather than saw.
        let bodies = [Body::Json("output", content), Body::Json("toolUseResult", details)];
        out.result(&id, verdict, &bodies[..if kind == Some(Kind::Spawn) { 1 } else { 2 }]);
        if let Some(error) = fatal.flatten() {
            out.revise(&id, Verdict::ERROR, &error);
        }
        self.doubts.extend(doubt.map(|doubt| (id.to_string(), doubt)));
        if verdict.is(Reason::Running) {
            self.started_by.extend(answer.background_task().map(|task| (task, id.to_string())));
            self.agents.insert(id.to_string(), agent);
        } else if verdict.is(Reason::Person) {
            let (text, typed) = (answer.text(), record.get("userFeedback").text());
            out.say(EventType::Prompt, &[Body::Text("text", feedback(&text).unwrap_or(&typed))]);
        } else if verdict.outcome == Outcome::Ok {
            self.follow_up(&id, &tool, &answer, out);
        }
    }

    /// What a call that worked means for others.
    fn follow_up(&mut self, id: &str, tool: &str, answer: &Answer, out: &mut Out) {
        match tool {
            "CronCreate" | "ScheduleWakeup" | "Agent" | "Task" => {
                let name = answer.details.any(&["id", "name"]).string();
                self.started_by.extend(name.map(|name| (name, id.to_owned())));
            }
            "SendMessage" => {
                let agent = answer.details.get("resumedAgentId").string();
                self.started_by.extend(agent.map(|agent| (agent, id.to_owned())));
            }
            "TaskOutput" | "AgentOutputTool" | "BashOutput" | "TaskStop" | "KillShell"
            | "KillBash" => {
                if let Some((task, verdict)) = Self::report(answer)
                    && let Some(call) = self.started_by.get(&task).cloned()
                {
                    self.end_task(&call, verdict, "", out);
                }
            }
            // The mode that follows is recorded only with the next prompt.
            plan::TOOL if out.state.stamp.permission_mode == "plan" => {
                out.permission_mode("", Default::default());
            }
            "EnterPlanMode" => out.permission_mode("plan", Default::default()),
            _ => {}
        }
    }

    /// A notice that the person interrupted the turn. `names_message` shows that a call was running.
    pub fn interrupted(&mut self, names_message: bool, out: &mut Out) {
        self.doubts.retain(|(call, doubt)| {
            let verdict = match doubt {
                Doubt::MayHaveRun { .. } if names_message => Verdict::of(Reason::Interrupted),
                Doubt::MayHaveRun { is_marked: false } => Verdict::UNRECOGNISED,
                _ => return true,
            };
            out.revise(call, verdict, "");
            false
        });
    }

    /// No more is coming about the results so far. `is_end` if the file has no more messages.
    pub fn confirm(&mut self, is_end: bool, out: &mut Out) {
        for (call, doubt) in self.doubts.drain(..) {
            if let Doubt::MayBeApproved(time) = doubt
                && let Some((path, context)) = self.place.filter(|_| out.awaits(&call))
                && let Some(session) = &out.state.identity.session_id
                && plan::was_taken_up(session, time.filter(|_| !is_end), path, context)
            {
                let approved = Verdict { allowed_by: Some(Authority::Person), ..Verdict::OK };
                out.revise(&call, approved, "");
            } else {
                out.confirm(&call);
            }
        }
    }

    /// An agent whose notice never came may still have ended.
    pub fn finish(&mut self, out: &mut Out) {
        self.confirm(true, out);
        for (call, agent) in &self.agents {
            if let Some(ending) = self.child(call, agent, ANSWER_REACH, out) {
                out.revise(call, ending.verdict, &ending.error);
            }
        }
    }
}
