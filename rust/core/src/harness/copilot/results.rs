//! Results, decisions on permission, and the later records that end background work.

use std::collections::HashMap;

use super::wording::{AGENT_STARTED, DECISIONS, EXIT, FEEDBACK, REFUSERS, SHELL_IDS, TRAILERS};
use crate::harness::{leading_id, meaning, number_after};
use crate::io::json::Value;
use crate::model::{Authority, Body, EventType, Kind, Outcome, Reason, Verdict};
use crate::read::Out;

#[derive(Default)]
pub struct Results {
    /// By a shell's id: the calls that wait for its command, the one that started it first.
    shells: HashMap<String, Vec<String>>,
    /// By a call's id: the shell that its arguments name.
    asked: HashMap<String, String>,
    /// By a background agent's name: the call that started it.
    agents: HashMap<String, String>,
    /// By a permission request's id: its call, and whether a hook answered it.
    requests: HashMap<String, (String, bool)>,
}

/// What a shell's result says about its command, and that shell's id.
fn of_shell(data: Value) -> Option<(Verdict, String)> {
    let result = data.get("result");
    let texts = [result.get("content").or(result), result.get("detailedContent")].map(Value::text);
    let mut trailers = texts.iter().filter_map(|text| text.trim_end().lines().last());
    let trailer = trailers.find(|last| last.starts_with('<')).unwrap_or_default();
    let shell = SHELL_IDS.iter().find_map(|marker| trailer.split_once(marker));
    let blocks = result.get("contents").items();
    let mut fields = [data, result].map(|own| own.get("shellExecution")).into_iter().chain(blocks);
    let code = fields.find_map(|own| own.get("exitCode").int()).or(number_after(trailer, EXIT));
    let verdict = code.map(Verdict::of_exit).or(meaning(TRAILERS, trailer))?;
    Some((verdict, shell.map_or("", |(_, rest)| leading_id(rest)).to_owned()))
}

impl Results {
    fn end_shell(&mut self, shell: &str, verdict: Verdict, words: &str, out: &mut Out) {
        for call in self.shells.remove(shell).into_iter().flatten() {
            out.settle(&call, verdict, words);
        }
    }

    pub fn note_call(&mut self, id: Value, arguments: Value) {
        let shell = arguments.any(&["shellId", "sessionId"]).string();
        self.asked.extend(id.string().zip(shell));
    }

    pub fn complete(&mut self, id: &str, data: Value, bodies: &[Body], out: &mut Out) {
        let [success, error] = data.pick(["success", "error"]);
        let (tool, kind) = out.called(id).unwrap_or(("", Kind::Other));
        let looks_at_shell =
            kind != Kind::Shell && (tool.ends_with("_bash") || tool.ends_with("_powershell"));
        let shell = (kind == Kind::Shell || looks_at_shell).then(|| of_shell(data)).flatten();
        let asked = self.asked.remove(id).unwrap_or_default();
        let shell =
            shell.map(|(verdict, named)| (verdict, if named.is_empty() { asked } else { named }));
        let said = if kind == Kind::Spawn { bodies[0].text() } else { String::new() };
        let agent = said.strip_prefix(AGENT_STARTED).map(leading_id);
        let message = error.get("message").text();
        let verdict = match &shell {
            _ if matches!(&*error.get("code").word(), b"denied" | b"rejected") => {
                meaning(REFUSERS, &message).unwrap_or(Verdict::DENIED)
            }
            Some((verdict, _)) if verdict.is(Reason::Exit) && !looks_at_shell => *verdict,
            _ if success.is_false() => Verdict::ERROR,
            // A command that exits non-zero has `success: true` too.
            Some((verdict, _)) if !looks_at_shell => *verdict,
            _ if kind == Kind::Shell || !success.is_true() => Verdict::UNRECOGNISED,
            _ if agent.is_some() => Verdict::RUNNING,
            _ => Verdict::OK,
        };
        let was_refused = out.verdict(id).is_some_and(|own| own.outcome == Outcome::Denied);
        out.result(id, verdict, bodies);
        self.agents.extend(agent.map(|name| (name.to_owned(), id.to_owned())));
        match shell {
            Some((_, shell)) if verdict.is(Reason::Running) => {
                self.shells.entry(shell).or_default().push(id.to_owned());
            }
            Some((verdict, shell)) if verdict.is_final && self.shells.contains_key(&shell) => {
                self.end_shell(&shell, verdict, &bodies[0].text(), out);
            }
            _ => {}
        }
        if let Some((_, typed)) =
            message.split_once(FEEDBACK).filter(|_| verdict.is(Reason::Person))
        {
            // The permission's own record, if there is one, has given these words already.
            let spoken_as = if was_refused { EventType::Context } else { EventType::Prompt };
            out.say(spoken_as, &[Body::Text("text", typed.trim())]);
        }
    }

    pub fn requested(&mut self, data: Value) {
        let call = data.get("permissionRequest").get("toolCallId").text().into_owned();
        let by_hook = data.get("resolvedByHook").is_true();
        self.requests.insert(data.get("requestId").text().into_owned(), (call, by_hook));
    }

    pub fn decided(&mut self, data: Value, out: &mut Out) {
        let (asked, by_hook) =
            self.requests.remove(&*data.get("requestId").text()).unwrap_or_default();
        let call = data.get("toolCallId").string().unwrap_or(asked);
        let [kind, feedback] = data.get("result").pick(["kind", "feedback"]);
        let asks_a_person = matches!(&*out.state.stamp.permission_mode, "" | "manual");
        if let Some(refusal) = meaning(DECISIONS, &kind.text()) {
            out.settle(&call, if by_hook { Verdict::of(Reason::Hook) } else { refusal }, "");
            out.say(EventType::Prompt, &[Body::Json("text", feedback)]);
        } else if by_hook {
            out.allowed(&call, Authority::Hook);
        } else if kind.raw().starts_with(b"approved") && asks_a_person {
            out.allowed(&call, Authority::Person);
        }
    }

    /// A notice of background work that has ended. Returns the call that started that work.
    pub fn notification(&mut self, about: Value, out: &mut Out) -> Option<String> {
        let [shell, agent, status, code] = about.pick(["shellId", "agentId", "status", "exitCode"]);
        if let Some(call) = self.agents.get(&*agent.text()) {
            match &*status.word() {
                b"completed" => out.settle(call, Verdict::OK, ""),
                b"failed" => out.settle(call, Verdict::ERROR, ""),
                _ => {}
            }
            return Some(call.clone());
        }
        let call = self.shells.get(&*shell.text())?.first().cloned();
        let verdict = code.int().map_or(Verdict::UNRECOGNISED, Verdict::of_exit);
        self.end_shell(&shell.text(), verdict, "", out);
        call
    }
}
