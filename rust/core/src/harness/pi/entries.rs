//! The entries of a session file, as far as Pi and the programs built on it write them alike.

use std::borrow::Cow;
use std::collections::HashMap;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::harness::{Source, with_parts};
use crate::io::json::{self, Value};
use crate::model::time::{self, Micros};
use crate::model::{
    Behind, Body, EventType, Identity, Origin, Reason, Tools, TriggerKind, Usage, Verdict, assign,
    first,
};
use crate::read::Out;

pub const TITLE_MARK: &str = r#""session_info""#;

/// The session in a file's name: `<id>.jsonl`, perhaps with `<time>_` before the id and
/// `-topic-<n>` after it.
pub fn id_in(name: &str) -> &str {
    let stem = name.split_once(".jsonl").map_or(name, |(stem, _)| stem);
    let id = stem.split_once("Z_").map_or(stem, |(_, id)| id);
    id.split_once("-topic-").map_or(id, |(id, _)| id)
}

pub fn is_entry(record: Value) -> bool {
    let [kind, id, timestamp, cwd, message] =
        record.pick(["type", "id", "timestamp", "cwd", "message"]);
    timestamp.exists()
        && match &*kind.word() {
            b"session" => id.is_string() && cwd.is_string(),
            b"message" => message.get("role").is_string(),
            b"model_change" | b"thinking_level_change" => true,
            _ => false,
        }
}

pub struct Entries {
    tools: &'static Tools,
    has_header: bool,
    /// In a fork, the entries from before this time are copies.
    forked_at: Option<Micros>,
    /// The agent's last message asked for no tool, so its turn is over.
    is_idle: bool,
    /// The calls of a message that was cut off. They are not run, and get no result.
    dropped: Vec<String>,
    /// By id, the latest message's calls and their results so far. Some providers repeat an id.
    uses: HashMap<String, (usize, usize)>,
}

/// The second call of a message that has this id is `<id>#2`.
fn numbered(id: Cow<str>, number: usize) -> Cow<str> {
    if number > 1 { format!("{id}#{number}").into() } else { id }
}

impl Entries {
    pub fn new(source: &Source, identity: &mut Identity) -> Self {
        identity.session_id = Some(with_parts(&source.path, |parts| id_in(parts.name).to_owned()));
        let tools = source.description().tools;
        let (has_header, forked_at, is_idle, dropped, uses) = Default::default();
        Self { tools, has_header, forked_at, is_idle, dropped, uses }
    }

    fn header(&mut self, record: Value, out: &mut Out) {
        let state = &mut out.state;
        assign(&mut state.stamp.cwd, record.get("cwd"));
        let source = record.any(&["parentSession", "branchedFrom"]).string();
        self.forked_at = state.stamp.time.filter(|_| source.is_some());
        if std::mem::replace(&mut self.has_header, true) {
            // Several sessions that were joined into one file.
            assign(&mut state.stamp.session, record.get("id"));
            return out.lose_prompt();
        }
        let identity = &mut state.identity;
        if identity.agent_id.is_none() {
            identity.session_id = record.get("id").string().or(identity.session_id.take());
        }
        let name = source.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
        identity.forked_from = name.map(|name| id_in(name).to_owned());
        first(&mut identity.model, record.get("modelId"));
        out.stamp_as_owner();
    }

    /// Reads an entry. One that holds a message is only stamped, and the message returned.
    pub fn entry<'v>(&mut self, record: Value<'v>, out: &mut Out) -> Option<Value<'v>> {
        let [kind, id, parent, timestamp, message] =
            record.pick(["type", "id", "parentId", "timestamp", "message"]);
        let stamp = &mut out.state.stamp;
        stamp.time = time::read(timestamp.or(message.get("timestamp")));
        if kind.is("session") {
            self.header(record, out);
            return None;
        }
        assign(&mut stamp.id, id);
        if stamp.time.zip(self.forked_at).is_some_and(|(own, fork)| own < fork) {
            stamp.origin = if stamp.agent.is_empty() { Origin::Forked } else { Origin::Inherited };
        }
        out.descend_strictly(id, parent);
        match &*kind.word() {
            b"message" => {
                self.begin(message, out);
                return Some(message);
            }
            b"custom_message" => self.injected(record, out),
            b"compaction" | b"branch_summary" => {
                out.say(EventType::Context, &[Body::Json("text", record.get("summary"))]);
                Self::usage(record, out);
            }
            b"session_info" => out.state.identity.title = record.get("name").string(),
            b"model_change" => first(&mut out.state.identity.model, record.get("modelId")),
            b"thinking_level_change" | b"custom" | b"label" => {}
            _ => out.unknown(&kind.text()),
        }
        None
    }

    fn begin(&mut self, message: Value, out: &mut Out) {
        let [role, timestamp, call] = message.pick(["role", "timestamp", "toolCallId"]);
        // To shorten a result, a branch is written again under new ids but with the old times.
        if timestamp.exists() {
            let content = if call.exists() { call } else { message };
            out.identify(xxh3_64_with_seed(content.raw(), xxh3_64(timestamp.raw())));
        }
        if !call.exists() {
            self.finish(out);
        }
        self.is_idle &= !role.is("user");
    }

    /// An extension's words to the model, which can start a turn.
    fn injected(&self, holder: Value, out: &mut Out) {
        let body = Body::Json("text", holder.get("content"));
        if self.is_idle {
            out.trigger(TriggerKind::Notification, &body.text(), || Behind::Current);
        }
        out.say(EventType::Context, &[body]);
    }

    pub fn assistant(&mut self, message: Value, out: &mut Out) {
        let [content, model, stop] = message.pick(["content", "model", "stopReason"]);
        first(&mut out.state.identity.model, model);
        assign(&mut out.state.stamp.model, model);
        self.is_idle = true;
        self.uses.clear();
        for block in content.items().chain(content.is_string().then_some(content)) {
            let [kind, text, thinking] = block.pick(["type", "text", "thinking"]);
            match &*kind.word() {
                b"toolCall" => {
                    self.call(block, stop.is("aborted") || stop.is("error"), out);
                    self.is_idle = false;
                }
                b"thinking" => out.say(EventType::Thinking, &[Body::Json("thinking", thinking)]),
                _ if block.is_string() => out.say(EventType::Message, &[Body::Json("text", block)]),
                _ => out.say(EventType::Message, &[Body::Json("text", text)]),
            }
        }
        out.say(EventType::Context, &[Body::Json("error", message.get("errorMessage"))]);
        match &*stop.word() {
            b"stop" if self.is_idle => out.ended(Verdict::OK),
            b"aborted" => out.ended(Verdict::of(Reason::Interrupted)),
            b"error" => out.ended(Verdict::ERROR),
            _ => {}
        }
    }

    fn call(&mut self, block: Value, is_dropped: bool, out: &mut Out) {
        let [id, name, arguments, input] = block.pick(["id", "name", "arguments", "input"]);
        let (calls, _) = self.uses.entry(id.text().into_owned()).or_default();
        *calls += 1;
        let (id, input) = (numbered(id.text(), *calls), arguments.or(input));
        // An earlier call with this id must not be given this one's result.
        out.confirm(&id);
        let body = if input.is_string() { Body::Encoded } else { Body::Json };
        out.call(self.tools.call(&id, &name.text()), &[body("input", input)]);
        if is_dropped {
            out.settle(&id, Verdict::of(Reason::Cancelled).for_now(), "");
            self.dropped.push(id.into_owned());
        }
    }

    /// The call that the next result with this id is for. Results come in the order of their calls.
    pub fn answered<'v>(&mut self, id: Value<'v>) -> Cow<'v, str> {
        let Some((calls, results)) = self.uses.get_mut(&*id.text()) else { return id.text() };
        *results += 1;
        numbered(id.text(), (*results).min(*calls))
    }

    /// A cut entry keeps its place in the tree if what is left shows that it was no prompt.
    pub fn fragment(bytes: &[u8], out: &mut Out) {
        let is_placed = json::with_parsed(&json::closed(bytes), |record| {
            let [kind, id, parent, message] = record.pick(["type", "id", "parentId", "message"]);
            let role = message.get("role");
            let is_other = if kind.is("message") {
                role.is_string() && !role.is("user")
            } else {
                kind.is_string()
            };
            if is_other {
                out.descend_strictly(id, parent);
            }
            is_other
        });
        if bytes.starts_with(b"{") && is_placed != Some(true) {
            out.lose_prompt();
        }
    }

    pub fn usage(message: Value, out: &mut Out) {
        let usage = message.get("usage");
        if !out.wants_usage() || !usage.is_object() {
            return;
        }
        let keys = ["input", "output", "cacheRead", "cacheWrite", "reasoning"];
        let [input, output, cache_read, cache_write, reasoning] = usage.pick(keys).map(Value::int);
        let tokens = Usage { input, output, cache_read, cache_write, reasoning, total_input: None };
        // A summary names no model.
        let model = message.get("model").string().unwrap_or_else(|| out.state.stamp.model.clone());
        out.usage(&model, &tokens.cache_beside_input());
        usage.get("cost").get("total").float().into_iter().for_each(|usd| out.cost(usd));
    }

    /// A message that is neither the user's, nor the model's, nor a result.
    pub fn other(&mut self, message: Value, out: &mut Out) {
        let [role, command, output] = message.pick(["role", "command", "output"]);
        match &*role.word() {
            b"bashExecution" => {
                out.command(self.tools.call("", "bash"), &[Body::Json("input.command", command)]);
                out.say(EventType::Context, &[Body::Json("output", output)]);
            }
            b"custom" | b"hookMessage" => self.injected(message, out),
            b"system" | b"branchSummary" | b"compactionSummary" => {
                let text = message.any(&["summary", "content"]);
                out.say(EventType::Context, &[Body::Json("text", text)]);
            }
            _ => out.unknown(&format!("message.{}", role.text())),
        }
    }

    pub fn finish(&mut self, out: &mut Out) {
        self.dropped.drain(..).for_each(|call| out.confirm(&call));
    }
}
