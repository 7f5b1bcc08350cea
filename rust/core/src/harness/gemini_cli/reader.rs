//! Gemini CLI's lines, and the one-object form that came before them.
//!
//! A message is written again whenever it gains something, and `$set` writes the whole history
//! again. Rewinds are not followed: the calls that they drop did run.

use foldhash::HashSet;
use memchr::memmem;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::tools::{TOOLS, WRITTEN};
use super::wording::REWRITTEN;
use super::{MAIN, user, verdict};
use crate::harness::{Reader, each_at_its_line};
use crate::io::json::{self, Value};
use crate::model::time::{self, Micros};
use crate::model::{Body, EventType, Kind, Origin, Usage, assign, first};
use crate::read::Out;

const TYPES: [&str; 5] = ["user", "gemini", "info", "error", "warning"];
/// The messages that are made for a new history, as by a compaction, lie this close in time.
const JUST_MADE: Micros = 1_000_000;

fn is_message(record: Value) -> bool {
    let [id, timestamp, kind, content] = record.pick(["id", "timestamp", "type", "content"]);
    id.is_string() && timestamp.exists() && content.exists() && TYPES.iter().any(|own| kind.is(own))
}

pub fn is_record(record: Value) -> bool {
    let [session, project, messages, set, rewind, kind] =
        record.pick(["sessionId", "projectHash", "messages", "$set", "$rewindTo", "type"]);
    // Programs that began as copies of this one give the model's messages another type.
    session.is_string() && project.is_string() && messages.items().take(64).all(is_message)
        || set.any(&["lastUpdated", "messages"]).exists()
        || rewind.is_string()
        || is_message(record) && (kind.is("gemini") || record.members().count() == 4)
}

/// The things that a message can gain.
#[derive(Clone, Copy)]
enum Piece {
    Words,
    Tokens,
    Call,
    Result,
}

pub struct GeminiReader {
    name: String,
    /// By a file beside the chats.
    cwd: Option<String>,
    /// That of what this file is the first to say.
    origin: Origin,
    seen: HashSet<u64>,
    has_opening: bool,
    /// When a message was last written that is surely part of a copied history.
    copied_at: Option<Micros>,
}

impl GeminiReader {
    /// A file that `is_outgrown` has a twin that goes on from it.
    pub fn new(name: &str, cwd: Option<String>, is_outgrown: bool) -> Self {
        let origin = if is_outgrown { Origin::Mirror } else { Origin::Own };
        Self {
            name: name.to_owned(),
            cwd,
            origin,
            seen: HashSet::default(),
            has_opening: false,
            copied_at: None,
        }
    }

    /// Whether this piece is new. It sets the stamp's origin to match.
    fn is_new(&mut self, piece: Piece, message: Value, call: &str, out: &mut Out) -> bool {
        let owner = xxh3_64_with_seed(message.raw(), xxh3_64(call.as_bytes()));
        let is_new = self.seen.insert(owner.wrapping_add(piece as u64)) || !message.exists();
        out.state.stamp.origin = if is_new { self.origin } else { Origin::Echo };
        is_new
    }

    fn header(&mut self, record: Value, out: &mut Out) {
        let [id, kind, start, folders] =
            record.pick(["sessionId", "kind", "startTime", "directories"]);
        let state = &mut out.state;
        let identity = &mut state.identity;
        if identity.agent_id.is_none() {
            identity.session_id = id.string();
            // Subagents once had files like a session's, under that session's id.
            let own =
                if self.name.starts_with(MAIN) { Some(self.name.clone()) } else { id.string() };
            identity.agent_id = own.filter(|_| kind.is("subagent"));
        }
        state.stamp.time = time::read(start);
        identity.started = identity.started.or(state.stamp.time);
        let folder = folders.items().next().and_then(Value::string).or(self.cwd.take());
        state.stamp.cwd = folder.unwrap_or_else(|| std::mem::take(&mut state.stamp.cwd));
        out.stamp_as_owner();
    }

    /// The fields of the header, or those that `$set` changes.
    fn fields(&mut self, record: Value, fields: Value, out: &mut Out) {
        let [summary, updated, messages] = fields.pick(["summary", "lastUpdated", "messages"]);
        let (updated, is_set) = (time::read(updated), fields.raw().len() < record.raw().len());
        let identity = &mut out.state.identity;
        identity.title = summary.string().or(identity.title.take());
        identity.updated = identity.updated.max(updated);
        let made_after = updated.filter(|_| is_set).map(|own| own - JUST_MADE);
        each_at_its_line(record, messages, out, |own, out| self.message(own, made_after, out));
        let stamp = &mut out.state.stamp;
        stamp.time = stamp.time.or(updated);
    }

    fn message(&mut self, message: Value, made_after: Option<Micros>, out: &mut Out) {
        let [id, timestamp, kind, content] = message.pick(["id", "timestamp", "type", "content"]);
        let time = time::read(timestamp);
        out.state.stamp.time = time;
        assign(&mut out.state.stamp.id, id);
        let is_made = time.zip(made_after).is_some_and(|(own, after)| own >= after);
        let is_copy = !self.is_new(Piece::Words, id, "", out) || is_made;
        let texts = || user::texts(content).map(|own| Body::Json("text", own)).collect::<Vec<_>>();
        match &*kind.word() {
            b"user" => match user::opening(content) {
                Some(folder) => {
                    self.copied_at = time;
                    self.opening(folder, out);
                    out.say(EventType::Context, &texts());
                }
                None => {
                    user::read(message, self.is_retold(content, time) || is_copy, out);
                    Self::repeated_results(content, out);
                }
            },
            b"gemini" => {
                // The model's own answers are strings, and name it.
                let is_retold = content.is_array() && !message.get("model").exists();
                self.copied_at = time.filter(|_| is_retold);
                if is_made || is_retold && made_after.is_none() {
                    out.state.stamp.origin = Origin::Echo;
                }
                self.answer(message, out);
            }
            b"info" | b"error" | b"warning" => out.say(EventType::Context, &texts()),
            _ => out.unknown(&kind.text()),
        }
    }

    /// A history that is set anew can be written a line at a time, all at once and under new ids.
    fn is_retold(&mut self, content: Value, time: Option<Micros>) -> bool {
        let is_known = !self.seen.insert(xxh3_64(content.raw()));
        is_known && time.zip(self.copied_at).is_some_and(|(own, last)| own - last < JUST_MADE)
    }

    fn opening(&mut self, folder: Option<String>, out: &mut Out) {
        let state = &mut out.state;
        // This message has the same id in every session.
        state.stamp.id.clear();
        if let Some(folder) = folder {
            if !std::mem::replace(&mut self.has_opening, true) {
                state.identity.cwd = Some(folder.clone());
            }
            state.stamp.cwd = folder;
        }
    }

    /// The results again, as they were sent to the model.
    fn repeated_results(content: Value, out: &mut Out) {
        for part in content.items() {
            let [id, response] = part.get("functionResponse").pick(["id", "response"]);
            if let Some(verdict) = out.verdict(&id.text()).filter(|_| response.exists()) {
                out.state.stamp.origin = Origin::Echo;
                out.result(&id.text(), verdict, &said(response));
            }
        }
    }

    fn answer(&mut self, message: Value, out: &mut Out) {
        let [id, content, thoughts, tokens, model, calls] =
            message.pick(["id", "content", "thoughts", "tokens", "model", "toolCalls"]);
        first(&mut out.state.identity.model, model);
        assign(&mut out.state.stamp.model, model);
        for thought in thoughts.items() {
            let both = thought.pick(["subject", "description"]);
            out.say(EventType::Thinking, &both.map(|text| Body::Json("thinking", text)));
        }
        for part in content.items().chain((!content.is_array()).then_some(content)) {
            match user::texts(part).next() {
                Some(text) if part.get("thought").is_true() => {
                    out.say(EventType::Thinking, &[Body::Json("thinking", text)]);
                }
                Some(text) => out.say(EventType::Message, &[Body::Json("text", text)]),
                None => {}
            }
        }
        if out.wants_usage() && tokens.is_object() && self.is_new(Piece::Tokens, id, "", out) {
            let [input, output, cache_read, reasoning] =
                tokens.pick(["input", "output", "cached", "thoughts"]).map(Value::int);
            let usage = Usage { input, output, cache_read, reasoning, ..Usage::default() };
            out.usage(&model.text(), &usage.cache_inside_input());
        }
        let asked_at = out.state.stamp.time;
        for call in calls.items() {
            out.state.stamp.time = asked_at;
            self.call(id, call, out);
        }
    }

    fn call(&mut self, message: Value, record: Value, out: &mut Out) {
        let [id, name, arguments, results, ended, agent, display] =
            record.pick(["id", "name", "args", "result", "timestamp", "agentId", "resultDisplay"]);
        let (id, name) = (id.text(), name.text());
        let mut call = TOOLS.call(&id, &name);
        if agent.is_string() || display.get("isSubagentProgress").is_true() {
            call = call.of_kind(Kind::Spawn);
        }
        // A history that was written again gives each call the results of those beside it too.
        let parts = || results.items().chain([results]).map(|part| part.get("functionResponse"));
        let own = parts().find(|part| part.get("id").is(&id));
        let response =
            own.or(parts().find(|part| part.exists())).unwrap_or(results).get("response");
        let is_new = self.is_new(Piece::Call, message, &id, out);
        out.call(call, &[Body::Json("input", arguments)]);
        out.link(&id, &agent.text(), "result");
        if is_new && response.get("output").raw().ends_with(REWRITTEN.as_bytes()) {
            out.rewritten(call, record.get(""));
        }
        let Some(verdict) = verdict::of_call(record, response, call.kind) else { return };
        self.is_new(Piece::Result, message, &id, out);
        out.state.stamp.time = time::read(ended).or(out.state.stamp.time);
        let mut bodies = said(response).to_vec();
        if call.kind == Kind::Write {
            let before = display.pick(["filePath", "originalContent"]);
            bodies.extend([0, 1].map(|i| Body::Json(WRITTEN[i], before[i])));
        }
        out.result(&id, verdict, &bodies);
    }
}

/// A call that was stopped can have both an error and the output so far.
fn said(response: Value<'_>) -> [Body<'_>; 2] {
    let [output, error] = response.pick(["output", "error"]);
    let second = if error.exists() { output } else { error };
    [Body::Json("output", error.or(output).or(response)), Body::Json("output.partial", second)]
}

impl Reader for GeminiReader {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [id, set, rewind, session] = record.pick(["id", "$set", "$rewindTo", "sessionId"]);
        if out.state.identity.session_id.is_none() {
            // The header may be lost, and the name has only the start of the id.
            out.state.identity.session_id = Some(self.name.clone());
            out.stamp_as_owner();
        }
        if id.exists() && record.get("type").exists() {
            self.message(record, None, out);
        } else if set.exists() {
            self.fields(record, set, out);
        } else if session.exists() {
            self.header(record, out);
            self.fields(record, record, out);
        } else if record.get("$patch").exists() {
            // It shortens or drops what the model sees of earlier messages.
            out.state.stamp.origin = Origin::Echo;
        } else if !rewind.exists() {
            out.unknown(&record.get("type").text());
        }
    }

    /// A cut line may have been a prompt, unless what is left shows otherwise.
    fn fragment(&mut self, bytes: &[u8], out: &mut Out) {
        let has = |mark: &str| memmem::find(bytes, mark.as_bytes()).is_some();
        let is_other = |record: Value| record.get("type").str().is_some_and(|own| own != "user");
        if bytes.starts_with(br#"{"id""#)
            && !has(r#""functionResponse""#)
            && json::with_parsed(&json::closed(bytes), is_other) != Some(true)
        {
            out.lose_prompt();
        }
    }
}
