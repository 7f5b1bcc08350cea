//! Cowork's `audit.jsonl`: the SDK's message stream.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::nested_transcripts;
use crate::harness::claude_code::reader::{ClaudeReader, read_usage};
use crate::harness::{Context, Reader, Table};
use crate::io::json::Value;
use crate::model::time;
use crate::model::{Body, Event, EventType, Origin, assign, first};
use crate::read::{self, Each, Out};

pub struct Audit {
    claude: ClaudeReader<'static>,
    /// The call ids and texts that the nested copy has, with an entry for each time it has them.
    elsewhere: Arc<Table>,
    /// How many of those entries have been matched. Words may be repeated on purpose.
    matched: HashMap<String, usize>,
    /// The uuid and text of each prompt that has not been replayed yet.
    typed: Vec<(String, String)>,
    /// The nested copy has this turn's replies, and so their tokens.
    turn_is_elsewhere: bool,
    /// The output tokens and the dollars of the latest result.
    spent: (i64, f64),
}

fn text_key(text: &str) -> String {
    format!("{:x}", xxh3_64(text.trim().as_bytes()))
}

fn nested_keys(folder: &Path, context: Context) -> Table {
    let mut table = Table::new();
    let mut note = Each(|event: &Event| {
        let key = match event.call {
            Some(call) if event.r#type == EventType::Result => format!("{}/result", call.id),
            Some(call) => call.id.to_owned(),
            None => text_key(&event.text()),
        };
        table.entry(key).or_default().push(PathBuf::new());
    });
    for file in nested_transcripts(folder) {
        read::look_up(&file, context.shallow(), &mut note);
    }
    table
}

impl Audit {
    pub fn new(mut claude: ClaudeReader<'static>, folder: Option<&Path>, context: Context) -> Self {
        // Assistant lines repeat an early count; the turn's result has the true one.
        claude.counts_replies = false;
        let elsewhere = folder.map_or_else(Arc::default, |folder| {
            context.table("cowork", folder, || nested_keys(folder, context))
        });
        let (matched, typed, spent) = Default::default();
        Self { claude, elsewhere, matched, typed, spent, turn_is_elsewhere: false }
    }

    fn is_elsewhere(&mut self, content: Value) -> bool {
        let mut found = false;
        let blocks = content.items().chain(content.is_string().then_some(content));
        for block in blocks.filter(|_| !self.elsewhere.is_empty()) {
            let result = block.get("tool_use_id").string().map(|id| format!("{id}/result"));
            if let Some(id) = result.or(block.get("id").string()) {
                found |= self.elsewhere.contains_key(&id);
                continue;
            }
            let key = text_key(&Body::Json("", block).text());
            if let Some(times) = self.elsewhere.get(&key) {
                let matched = self.matched.entry(key).or_default();
                *matched += 1;
                found |= *matched <= times.len();
            }
        }
        found
    }

    /// `usage` is the turn's own. If `modelUsage` has the earlier turns too, so has the cost.
    fn cost(&mut self, result: Value, out: &mut Out) {
        let Some(usd) = result.get("total_cost_usd").float() else { return };
        let by_model = result.get("modelUsage").members();
        let tokens = by_model
            .filter_map(|(_, own)| own.get("outputTokens").int())
            .fold(0, i64::saturating_add);
        let turn = result.get("usage").get("output_tokens").int().unwrap_or(0);
        let (tokens_before, usd_before) = std::mem::replace(&mut self.spent, (tokens, usd));
        let runs_on =
            tokens > turn && tokens >= tokens_before.saturating_add(turn) && usd >= usd_before;
        out.cost(if runs_on { usd - usd_before } else { usd });
    }

    /// Whether this is the second record of a prompt. A replay with no original is the only one.
    fn is_replay(&mut self, record: Value, content: Value) -> bool {
        let (id, key) = (record.get("uuid").text(), text_key(&Body::Json("", content).text()));
        if record.get("isReplay").is_true() {
            let by_id = self.typed.iter().position(|(own, _)| !id.is_empty() && *own == id);
            let original = by_id.or_else(|| self.typed.iter().position(|(_, text)| *text == key));
            return original.map(|place| self.typed.remove(place)).is_some();
        }
        if self.typed.len() == 1000 {
            self.typed.remove(0);
        }
        self.typed.push((id.into_owned(), key));
        false
    }
}

impl Reader for Audit {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [kind, message, call] = record.pick(["type", "message", "parent_tool_use_id"]);
        let identity = &mut out.state.identity;
        // A typed prompt carries the session's id; other lines carry the inner CLI's.
        first(&mut identity.session_id, record.get("session_id"));
        first(&mut identity.version, record.get("claude_code_version"));
        first(&mut identity.permission_mode, record.get("permissionMode"));
        first(&mut identity.model, record.get("model"));
        out.stamp_as_owner();
        out.identify_by_content(record);
        let stamp = &mut out.state.stamp;
        stamp.time = time::read(record.any(&["timestamp", "_audit_timestamp"]));
        if let Some(cwd) = record.get("cwd").string() {
            stamp.cwd = cwd;
        } else if stamp.cwd.is_empty() {
            stamp.cwd = out.state.identity.cwd.clone().unwrap_or_default();
        }
        assign(&mut stamp.agent, call);
        let content = message.get("content");
        let is_words =
            kind.is("user") && !content.items().any(|block| block.get("tool_use_id").exists());
        if is_words && self.is_replay(record, content) || self.is_elsewhere(content) {
            stamp.origin = Origin::Echo;
            self.turn_is_elsewhere |= kind.is("assistant");
        }
        out.link(&call.text(), &call.text(), "event");
        self.claude.content(record, kind, message, out);
        if kind.is("result") && out.wants_usage() {
            self.cost(record, out);
        }
        if kind.is("result") && !std::mem::take(&mut self.turn_is_elsewhere) && out.wants_usage() {
            let model = out.state.identity.model.clone().unwrap_or_default();
            out.usage(&model, &read_usage(record.get("usage")));
        }
    }

    fn finish(&mut self, out: &mut Out) {
        self.claude.user.results.finish(out);
    }
}
