//! The records that `records` makes, an export, and a tree's files when they are read alone.

use std::collections::HashSet;

use memchr::memmem;

use super::calls::Calls;
use super::tools::TOOLS;
use super::wording::OWN_COMMAND;
use crate::harness::{Reader, each_at_its_line};
use crate::io::json::Value;
use crate::model::time::{self, Micros};
use crate::model::{
    Behind, Body, EventType, Identity, Origin, Reason, TriggerKind, Usage, Verdict, assign, first,
};
use crate::read::Out;

#[derive(Default)]
pub struct OpenCodeReader {
    calls: Calls,
    session: Session,
}

#[derive(Default)]
struct Session {
    created: Option<Micros>,
    /// The ids of its messages in the user's role.
    asked: HashSet<String>,
    /// The one of them that is being answered.
    answering: String,
    /// The latest says that the person ran a command.
    is_own_command: bool,
    /// The agent's last message asked for no tool, so its turn is over.
    is_idle: bool,
}

fn spoken_as(out: &Out) -> EventType {
    if out.state.stamp.agent.is_empty() { EventType::Prompt } else { EventType::Brief }
}

/// A message of old versions has several steps, and only the last one's tokens.
fn count_tokens(info: Value, parts: Value, out: &mut Out) {
    let steps = parts.items().filter(|own| own.get("type").is("step-finish"));
    let steps: Vec<_> = steps.map(|own| own.get("tokens")).filter(|own| own.is_object()).collect();
    let model = out.state.stamp.model.clone();
    let whole = Some(info.get("tokens")).filter(|own| own.is_object() && steps.is_empty());
    for tokens in steps.into_iter().chain(whole) {
        let [input, output, reasoning] =
            tokens.pick(["input", "output", "reasoning"]).map(Value::int);
        let [cache_read, cache_write] = tokens.get("cache").pick(["read", "write"]).map(Value::int);
        let usage = Usage { input, output, cache_read, cache_write, reasoning, total_input: None };
        out.usage(&model, &usage.cache_beside_input());
    }
    info.get("cost").float().into_iter().for_each(|usd| out.cost(usd));
}

/// How the agent's turn went, if this message ends it.
fn ending(info: Value) -> Option<Verdict> {
    let [error, finish] = info.pick(["error", "finish"]);
    let name = error.any(&["name", "type"]);
    match error.exists() {
        true if name.is("MessageAbortedError") || name.is("aborted") => {
            Some(Verdict::of(Reason::Interrupted))
        }
        true => Some(Verdict::ERROR),
        false => finish.is("stop").then_some(Verdict::OK),
    }
}

impl OpenCodeReader {
    fn session(&mut self, id: Value, root: Value, info: Value, out: &mut Out) {
        self.calls.end_session(out);
        let [parent, folder, title, version, times] =
            info.pick(["parentID", "directory", "title", "version", "time"]);
        let [started, updated] = times.pick(["created", "updated"]).map(time::read);
        let named =
            |title: &str| Some(title.rsplit_once("(@")?.1.strip_suffix(" subagent)")?.into());
        let agent_type = info.get("agent").string().or(named(&title.text()));
        out.next_identity(Identity {
            session_id: root.or(parent).or(id).string(),
            agent_id: id.string().filter(|_| parent.exists()),
            agent_type: agent_type.filter(|_| parent.exists()),
            parent_id: parent.string(),
            cwd: folder.string(),
            started,
            updated,
            version: version.string(),
            title: title.string(),
            forked_from: info.get("forkedFrom").string(),
            ..Identity::default()
        });
        assign(&mut out.state.stamp.cwd, folder);
        out.lose_prompt();
        self.session = Session { created: started, ..Session::default() };
    }

    fn message(&mut self, record: Value, out: &mut Out) {
        let [id, kind, info, parts, superseded] =
            record.pick(["message", "type", "info", "parts", "superseded"]);
        let (id, kind) = (id.or(info.get("id")), kind.or(info.any(&["role", "type"])));
        let inline = info.any(&["content", "parts"]);
        let parts = if parts.items().next().is_some() { parts } else { inline };
        let created =
            time::read(info.get("time").or(info.get("metadata").get("time")).get("created"));
        let stamp = &mut out.state.stamp;
        // A fork's copies get new ids, but keep their times.
        let is_copy = created.zip(self.session.created).is_some_and(|(own, start)| own < start);
        stamp.origin = match is_copy {
            _ if superseded.is_true() => Origin::Echo,
            true if stamp.agent.is_empty() => Origin::Forked,
            true => Origin::Inherited,
            false => Origin::Own,
        };
        stamp.time = created;
        match created.filter(|_| stamp.agent.is_empty()) {
            Some(time) => stamp.id = format!("{}:{time}", kind.text()),
            None => assign(&mut stamp.id, id),
        }
        let text = Body::Json("text", info.any(&["text", "summary"]));
        match &*kind.word() {
            b"user" => self.user(id, info, parts, out),
            b"assistant" => self.assistant(id, info, parts, out),
            b"synthetic" => self.synthetic(info, out),
            b"shell" => {
                let command = Body::Json("input.command", info.get("command"));
                out.command(TOOLS.call("", "shell"), &[command]);
                out.say(EventType::Context, &[Body::Json("output", info.get("output"))]);
            }
            b"system" | b"skill" | b"compaction" => out.say(EventType::Context, &[text]),
            b"location-switched" => {
                assign(&mut out.state.stamp.cwd, info.get("location").get("directory"))
            }
            b"agent-switched" | b"model-switched" | b"idle" => {}
            b"" if !info.exists() => self.orphans(parts.items(), out),
            _ => out.unknown(&kind.text()),
        }
    }

    /// Parts whose message is gone, so that nothing says whose words they are or what led to them.
    fn orphans<'v>(&mut self, parts: impl Iterator<Item = Value<'v>>, out: &mut Out) {
        out.state.stamp.origin = out.state.stamp.origin.max(Origin::Doubtful);
        for part in parts {
            match part.get("type").is("text") {
                true => out.say(EventType::Context, &[Body::Json("text", part.get("text"))]),
                false => self.part(part, out),
            }
        }
    }

    fn synthetic(&mut self, holder: Value, out: &mut Out) {
        let [text, metadata] = holder.pick(["text", "metadata"]);
        let words = text.text();
        self.session.is_own_command = words == OWN_COMMAND;
        if let Some(call) =
            self.calls.notice(&words, metadata, out).filter(|_| self.session.is_idle)
        {
            out.trigger(TriggerKind::Notification, &words, || Behind::Call(&call));
        }
        out.say(EventType::Context, &[Body::Json("text", text)]);
    }

    fn user(&mut self, id: Value, info: Value, parts: Value, out: &mut Out) {
        out.descend(id, || id);
        let session = &mut self.session;
        (session.answering, session.is_own_command) = (id.text().into_owned(), false);
        session.asked.insert(session.answering.clone());
        let (mut words, mut is_harness) = (vec![info.get("text")], false);
        for part in parts.items() {
            let [kind, text, synthetic, prompt] =
                part.pick(["type", "text", "synthetic", "prompt"]);
            match &*kind.word() {
                b"text" if synthetic.is_true() => self.synthetic(part, out),
                b"text" => words.push(text),
                // A slash command that runs as a subagent.
                b"subtask" => words.push(prompt),
                _ => {}
            }
            is_harness |= synthetic.is_true() || kind.is("compaction");
        }
        words.retain(|text| !text.raw().is_empty());
        let has_file = parts.items().any(|own| own.get("type").is("file"));
        if words.is_empty() && (has_file || !is_harness) && out.state.stamp.agent.is_empty() {
            out.lose_prompt();
        }
        self.session.is_idle &= words.is_empty();
        let bodies: Vec<_> = words.into_iter().map(|text| Body::Json("text", text)).collect();
        out.say(spoken_as(out), &bodies);
    }

    fn assistant(&mut self, id: Value, info: Value, parts: Value, out: &mut Out) {
        let [parent, model_id, model, place, summary] =
            info.pick(["parentID", "modelID", "model", "path", "summary"]);
        if parent.is_string() && !parent.is(&self.session.answering) {
            self.session.answering = parent.text().into_owned();
            // Older forks keep the ids of their source here.
            let is_lost = out.state.stamp.origin == Origin::Own
                && !self.session.asked.contains(&self.session.answering);
            out.descend(id, || parent);
            if is_lost {
                out.lose_prompt();
            }
        }
        let (state, model) = (&mut out.state, model_id.or(model.get("id")));
        first(&mut state.identity.model, model);
        assign(&mut state.stamp.model, model);
        if place.get("cwd").exists() {
            assign(&mut state.stamp.cwd, place.get("cwd"));
        }
        if out.wants_usage() {
            count_tokens(info, parts, out);
        }
        self.session.is_idle = true;
        for part in parts.items() {
            match summary.is_true() && part.get("type").is("text") {
                true => out.say(EventType::Context, &[Body::Json("text", part.get("text"))]),
                false => self.part(part, out),
            }
        }
        self.session.is_own_command = false;
        self.calls.say_feedback(out);
        ending(info).into_iter().for_each(|verdict| out.ended(verdict));
    }

    fn part(&mut self, part: Value, out: &mut Out) {
        let [kind, text, times] = part.pick(["type", "text", "time"]);
        let stamp = &mut out.state.stamp;
        stamp.time = time::read(times.any(&["start", "created"])).or(stamp.time);
        match &*kind.word() {
            b"text" => out.say(EventType::Message, &[Body::Json("text", text)]),
            b"reasoning" => out.say(EventType::Thinking, &[Body::Json("thinking", text)]),
            b"tool" => {
                self.session.is_idle = self.session.is_own_command;
                self.calls.read(part, self.session.is_own_command, out);
            }
            b"tool-invocation" => Calls::read_invocation(part.get("toolInvocation"), out),
            b"step-start" | b"step-finish" | b"patch" | b"snapshot" | b"file" | b"agent"
            | b"retry" | b"compaction" | b"subtask" => {}
            _ => out.unknown(&format!("part.{}", kind.text())),
        }
    }
}

impl Reader for OpenCodeReader {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [session, root, info, messages, owner] =
            record.pick(["session", "root", "info", "messages", "sessionID"]);
        if session.is_string() || messages.is_array() {
            self.session(session.or(info.get("id")), root, info, out);
            each_at_its_line(record, messages, out, |own, out| self.message(own, out));
        } else if record.get("parts").is_array() && !owner.exists() {
            // In an export that was cut, each whole message is a record.
            first(&mut out.state.identity.session_id, info.get("sessionID"));
            out.stamp_as_owner();
            self.message(record, out);
        } else if owner.exists() {
            first(&mut out.state.identity.session_id, owner);
            out.stamp_as_owner();
            out.state.stamp.time = time::read(record.get("time").get("created"));
            self.orphans(record.get("messageID").exists().then_some(record).into_iter(), out);
        } else {
            out.unknown(&record.get("type").text());
        }
    }

    /// A message that cannot be read may have been a prompt.
    fn fragment(&mut self, bytes: &[u8], out: &mut Out) {
        let has = |mark: &str| memmem::find(bytes, mark.as_bytes()).is_some();
        if has(r#""user""#) || bytes.starts_with(br#"{"time""#) && !has(r#""model""#) {
            out.lose_prompt();
        }
    }
}
