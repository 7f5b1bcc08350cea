//! Results, and the doubts about them that only the next few records can settle.

use std::collections::HashMap;
use std::path::Path;

use super::hooks::Hooks;
use super::verdict::Answer;
use super::wording::{AFTER_FEEDBACK, APPROVED, FEEDBACK};
use super::{TOOLS, modes, plan, tasks};
use crate::harness::{Context, leading_id};
use crate::io::json::Value;
use crate::model::time::Micros;
use crate::model::{Authority, Body, EventType, Kind, Outcome, Reason, Verdict};
use crate::read::Out;

/// Why a verdict waits for the records up to the agent's next message.
enum Doubt {
    /// Stopping a running call gets the words of a refusal. `is_ambiguous` if it takes long
    /// enough to be stopped, and no field says that it was refused.
    MayHaveRun { is_ambiguous: bool },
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
    pub(super) agents: HashMap<String, String>,
    doubts: Vec<(String, Doubt)>,
    /// By the id of a call that polls or stops a task: that task.
    pub(super) polled: HashMap<String, String>,
    pub hooks: Hooks,
    /// Room for a tool's name, kept from result to result.
    spare: String,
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

impl Results<'_> {
    fn doubt(answer: &Answer, verdict: Verdict, tool: &str, out: &Out) -> Option<Doubt> {
        let takes_time = matches!(answer.kind, Some(Kind::Shell | Kind::Spawn | Kind::Fetch))
            || matches!(tool, "Monitor" | "Skill")
            || tool.starts_with("mcp__");
        match () {
            () if !verdict.is(Reason::Person) || feedback(&answer.text()).is_some() => None,
            () if tool == plan::TOOL => Some(Doubt::MayBeApproved(out.state.stamp.time)),
            () if answer.is_rejected() => None,
            () => Some(Doubt::MayHaveRun { is_ambiguous: takes_time && !answer.denial.exists() }),
        }
    }

    pub fn note_call(&mut self, id: &str, tool: &str, input: Value) {
        self.hooks.note_call(id, input);
        if tasks::POLLS.contains(&tool) {
            let task = input.any(&["task_id", "bash_id", "shell_id", "agentId"]).string();
            self.polled.extend(task.map(|task| (id.to_owned(), task)));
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
        modes::read(mode, out);
        let (id, details) = (id.text(), details.or(sdk_details));
        let (called, kind) = out.called(&id).unzip();
        let mut tool = std::mem::take(&mut self.spare);
        called.unwrap_or_default().clone_into(&mut tool);
        let is_monitor = tool == "Monitor";
        let answer =
            Answer { content, is_error, details, denial, decision, ended, kind, is_monitor };
        let mut verdict = answer.verdict();
        let mut agent = details.any(&["agentId", "resumedAgentId"]).text().into_owned();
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
        if verdict.outcome == Outcome::Denied && self.agent_of(&id, "", out).is_some() {
            out.started(&id);
        }
        if tool == plan::TOOL && verdict.outcome == Outcome::Ok && answer.starts_with(APPROVED) {
            verdict.allowed_by = Some(Authority::Person);
        }
        if executed.exists() && !self.hooks.has_answered(&id) {
            out.rewritten(TOOLS.call(&id, &tool), executed.get(""));
        }
        let may_have_child = kind == Some(Kind::Spawn) || !agent.is_empty();
        let fatal = (verdict.outcome == Outcome::Ok && may_have_child)
            .then(|| self.fatal_error(&id, &agent, out));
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
        self.spare = tool;
    }

    /// What a call that worked means for others.
    fn follow_up(&mut self, id: &str, tool: &str, answer: &Answer, out: &mut Out) {
        match tool {
            "CronCreate" | "ScheduleWakeup" | "Agent" | "Task" => {
                let name = answer.details.any(&["id", "name"]).string();
                self.started_by.extend(name.map(|name| (name, id.to_owned())));
            }
            _ if tasks::POLLS.contains(&tool) => self.polled(id, answer, out),
            // The mode that follows is recorded only with the next prompt.
            plan::TOOL if out.state.stamp.permission_mode == "plan" => {
                modes::set("", out);
            }
            "EnterPlanMode" => modes::set("plan", out),
            _ => {}
        }
    }

    /// A notice that the person interrupted the turn. `names_message` shows that a call was running.
    pub fn interrupted(&mut self, names_message: bool, out: &mut Out) {
        self.doubts.retain(|(call, doubt)| {
            let verdict = match doubt {
                Doubt::MayHaveRun { .. } if names_message => Verdict::of(Reason::Interrupted),
                Doubt::MayHaveRun { is_ambiguous: true } => Verdict::UNRECOGNISED,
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
                && plan::was_taken_up(
                    session,
                    [time, out.state.stamp.time.filter(|_| !is_end)],
                    path,
                    context,
                )
            {
                let approved = Verdict { allowed_by: Some(Authority::Person), ..Verdict::OK };
                out.revise(&call, approved, "");
            } else {
                out.confirm(&call);
            }
        }
    }
}
