//! A tool's part, which is the call and its result, and the notices that end background work.

use std::collections::HashMap;

use super::tools::{EXISTED, TOOLS};
use super::verdict;
use super::wording::{FEEDBACK, STATES, task_in};
use crate::harness::{leading_id, meaning};
use crate::io::json::Value;
use crate::model::time::{self, Micros};
use crate::model::{Body, EventType, Outcome, Reason, Verdict};
use crate::read::Out;

#[derive(Default)]
pub struct Calls {
    /// By the id of a child or a shell: the session's call that last set it going.
    background: HashMap<String, String>,
    /// By the id of a spawning call: the times of the file's calls that have it.
    spawns: HashMap<String, HashMap<Option<Micros>, usize>>,
    /// What a person typed into a refusal in this message.
    feedback: Option<String>,
}

fn input(input: Value<'_>) -> [Body<'_>; 1] {
    [if input.is_string() { Body::Encoded("input", input) } else { Body::Json("input", input) }]
}

impl Calls {
    /// Some providers number their calls anew in each message. A child must still lead to one
    /// call, so a later spawn with the same id gets a number.
    fn spawn_id(&mut self, id: String, time: Option<Micros>) -> String {
        let times = self.spawns.entry(id.clone()).or_default();
        let next = times.len() + 1;
        match *times.entry(time).or_insert(next) {
            1 => id,
            number => format!("{id}#{number}"),
        }
    }

    pub fn read(&mut self, part: Value, is_own_command: bool, out: &mut Out) {
        let [call_id, id, tool, name, state] = part.pick(["callID", "id", "tool", "name", "state"]);
        let times = state.get("time").or(part.get("time"));
        let stamp = &mut out.state.stamp;
        stamp.time = time::read(times.any(&["start", "created"])).or(stamp.time);
        let (id, name) = (call_id.or(id), tool.or(name).text());
        let mut id = id.string().or(id.int().map(|own| own.to_string())).unwrap_or_default();
        if TOOLS.call("", &name).spawns {
            id = self.spawn_id(id, stamp.time);
        }
        let call = TOOLS.call(&id, &name);
        let [arguments, error] = state.pick(["input", "error"]);
        let output = state.any(&["output", "content"]);
        if is_own_command {
            out.command(call, &[Body::Json("input.command", arguments.get("command"))]);
            return out.say(EventType::Context, &[Body::Json("output", output)]);
        }
        if let Some(name) = self.background.iter().find(|own| *own.1 == id).map(|own| own.0.clone())
        {
            // The earlier call's verdict must not be taken from this one.
            out.confirm(&id);
            self.background.remove(&name);
        }
        out.call(call, &input(arguments));
        let metadata = state.any(&["metadata", "structured"]);
        let child = metadata.any(&["sessionId", "sessionID"]).string().filter(|_| call.spawns);
        if call.spawns {
            out.link(&id, child.as_deref().unwrap_or_default(), "result");
            let said = output.text();
            let named = said.strip_prefix("task_id: ").or(task_in(&said).map(|(id, _)| id));
            out.link(&id, leading_id(named.unwrap_or_default()), "result-text");
        }
        if child.is_some() {
            out.started(&id);
        }
        let Some(verdict) = verdict::of_state(state, call) else { return out.confirm(&id) };
        let stamp = &mut out.state.stamp;
        stamp.time = time::read(times.any(&["end", "completed"])).or(stamp.time);
        // A command that was stopped keeps its output so far in its metadata.
        let so_far = if error.exists() { output.or(metadata.get("output")) } else { error };
        let bodies = [
            Body::Json("output", error.or(output)),
            Body::Json("output.partial", so_far),
            Body::Json(EXISTED, metadata.get("exists")),
        ];
        out.result(&id, verdict, &bodies);
        if verdict.is(Reason::Running) {
            let name = child.or(metadata.get("shellID").string()).unwrap_or_else(|| id.clone());
            if let Some(earlier) = self.background.insert(name, id) {
                out.confirm(&earlier);
            }
        } else if verdict.outcome == Outcome::Denied {
            let typed = bodies[0].text().split_once(FEEDBACK).map(|(_, own)| own.trim().to_owned());
            self.feedback = typed.or(self.feedback.take());
        }
    }

    /// The form of June 2025, which does not say whether a call worked.
    pub fn read_invocation(invocation: Value, out: &mut Out) {
        let [id, name, arguments, result] =
            invocation.pick(["toolCallId", "toolName", "args", "result"]);
        let id = id.text();
        out.call(TOOLS.call(&id, &name.text()), &input(arguments));
        match result.exists() {
            true => out.result(&id, Verdict::UNRECOGNISED, &[Body::Json("output", result)]),
            false => out.confirm(&id),
        }
    }

    /// Comes after all of a message's calls, which were made before the person typed.
    pub fn say_feedback(&mut self, out: &mut Out) {
        if let Some(typed) = self.feedback.take() {
            out.say(EventType::Prompt, &[Body::Text("text", &typed)]);
        }
    }

    /// Returns the call whose work the harness's message is about, if it is about any.
    pub fn notice(&mut self, text: &str, metadata: Value, out: &mut Out) -> Option<String> {
        let [child, shell, state] = metadata.pick(["childID", "shellID", "state"]);
        let (name, state) = match task_in(text) {
            Some((child, state)) => (child.into(), state.into()),
            None => (child.or(shell).text(), state.text()),
        };
        let call = self.background.get(&*name)?;
        let verdict = match meaning(STATES, &state) {
            Some(Verdict::OK) if shell.exists() => verdict::of_command(metadata, String::new),
            said => said,
        };
        let verdict = verdict.unwrap_or(Verdict::UNRECOGNISED);
        out.settle(call, verdict, text);
        if verdict.is_final { self.background.remove(&*name) } else { Some(call.clone()) }
    }

    /// Ids recur, so no later session may settle this one's calls.
    pub fn end_session(&mut self, out: &mut Out) {
        self.background.drain().for_each(|(_, call)| out.confirm(&call));
    }
}
