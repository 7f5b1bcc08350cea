//! Seeded transcripts in every spelling that a JSON writer might choose, and a way to scan them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use agentspoor_core::scan::{Account, Poll};
use agentspoor_core::task;
use agentspoor_core::wire::Request;
use fastrand::Rng;
use serde_json::{Value, json};

const PIECES: &[&str] = &[
    "deploy", "Deploy", "kubectl", "secret", "billing-", "0417", "SKIP", " ", " ", " ", "\"", "\\",
    "\n", "\t", "/", "'", "&&", "<b>", "=", ":", "(", "*)", "{", "}", "é", "É", "ß", "東京", "🚀",
    "\u{212A}", "\u{2028}", "\u{1b}", "$HOME", "`id`", "u0041", "n",
];

pub fn text(rng: &mut Rng) -> String {
    (0..rng.usize(1..14)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

/// Part of a text, cut at any characters.
pub fn part(rng: &mut Rng, text: &str) -> String {
    let count = text.chars().count();
    text.chars().skip(rng.usize(..count)).take(rng.usize(1..30)).collect()
}

fn spell(rng: &mut Rng, style: u8, text: &str, out: &mut String) {
    out.push('"');
    for c in text.chars() {
        let escaped = match style {
            1 => !c.is_ascii(),
            2 => "<>&'=`".contains(c),
            3 => rng.u8(..8) == 0,
            _ => false,
        };
        if escaped {
            for unit in c.encode_utf16(&mut [0; 2]) {
                out.push_str(&if style == 2 {
                    format!("\\u{unit:04X}")
                } else {
                    format!("\\u{unit:04x}")
                });
            }
        } else if c == '/' && style == 1 {
            out.push_str("\\/");
        } else {
            let quoted = json!(c).to_string();
            out.push_str(&quoted[1..quoted.len() - 1]);
        }
    }
    out.push('"');
}

/// Writes JSON with the escapes and spacing of one of four kinds of writer.
pub fn write(rng: &mut Rng, style: u8, value: &Value, out: &mut String) {
    let gap = if style == 1 { " " } else { "" };
    match value {
        Value::String(text) => spell(rng, style, text, out),
        Value::Array(items) => {
            out.push('[');
            for (i, item) in items.iter().enumerate() {
                out.extend([",", gap].into_iter().filter(|_| i > 0));
                write(rng, style, item, out);
            }
            out.push(']');
        }
        Value::Object(members) => {
            out.push('{');
            for (i, (key, member)) in members.iter().enumerate() {
                out.extend([",", gap].into_iter().filter(|_| i > 0));
                spell(rng, style, key, out);
                out.extend([":", gap]);
                write(rng, style, member, out);
            }
            out.push('}');
        }
        other => out.push_str(&other.to_string()),
    }
}

/// A record of Claude Code, Codex or Copilot that holds `text`.
pub fn record(rng: &mut Rng, harness: usize, number: usize, text: &str) -> Value {
    let (id, time) =
        (format!("call-{}", number / 2), format!("2026-01-01T00:00:{:02}.000Z", number % 60));
    let claude = |kind: &str, block: Value| json!({"type": kind, "uuid": format!("u{number}"), "sessionId": "s", "timestamp": time, "message": {"content": [block]}});
    let codex =
        |payload: Value| json!({"timestamp": time, "type": "response_item", "payload": payload});
    let copilot =
        |kind: &str, data: Value| json!({"type": kind, "data": data, "id": format!("e{number}")});
    match (harness, rng.u8(..4)) {
        (0, 0) => claude(
            "assistant",
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": text}}),
        ),
        (0, 1) => {
            claude("user", json!({"type": "tool_result", "tool_use_id": id, "content": text}))
        }
        (0, 2) => claude("user", json!({"type": "text", "text": text})),
        (0, _) => {
            json!({"type": "new-kind", "sessionId": "s", "nested": json!({"deep": [text]}).to_string()})
        }
        (1, 0) => codex(
            json!({"type": "function_call", "name": "exec_command", "call_id": id, "arguments": json!({"cmd": text}).to_string()}),
        ),
        (1, 1) => codex(
            json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": format!("tools.exec_command({{cmd: {}}})", json!(text))}),
        ),
        (1, 2) => codex(
            json!({"type": "local_shell_call", "call_id": id, "action": {"command": text.split(' ').collect::<Vec<_>>()}}),
        ),
        (1, _) => codex(
            json!({"type": "function_call_output", "call_id": id, "output": json!({"output": text}).to_string()}),
        ),
        (_, 0) => copilot("user.message", json!({"content": text})),
        _ => copilot(
            "assistant.message",
            json!({"toolRequests": [{"toolCallId": id, "name": "bash", "arguments": {"command": text}}]}),
        ),
    }
}

/// A transcript's lines, and the text that each one holds.
pub fn transcript(rng: &mut Rng, harness: usize, records: usize) -> (Vec<String>, Vec<String>) {
    let style = rng.u8(..4);
    let line = |number| {
        let (text, mut line) = (text(rng), String::new());
        let record = record(rng, harness, number, &text);
        write(rng, style, &record, &mut line);
        (line + "\n", text)
    };
    (0..records).map(line).unzip()
}

pub fn transcript_path(root: &Path, harness: usize, number: usize) -> PathBuf {
    let places = [
        ".claude/projects/p/{}.jsonl",
        ".codex/sessions/rollout-{}.jsonl",
        ".copilot/session-state/{}/events.jsonl",
    ];
    let path = root.join(places[harness].replace("{}", &number.to_string()));
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    path
}

pub fn request(root: &Path, job: Value) -> Request {
    let settings = json!({"masking": {"reveal": true}, "threads": 2});
    let mut request: Request =
        serde_json::from_value(json!({"job": job, "settings": settings})).unwrap();
    request.settings.roots = vec![root.to_owned()];
    request
}

pub fn search(patterns: &Value, output: &str, naive: bool) -> Value {
    let mut question = patterns.clone();
    question["kind"] = "text".into();
    json!({"name": "search", "question": question, "output": output, "naive": naive})
}

/// Each row or count with its file, in a fixed order.
pub fn run(request: Request) -> (Vec<(PathBuf, Value)>, Account) {
    let (scan, mut found) = (task::start(request, Default::default()).unwrap(), Vec::new());
    loop {
        match scan.poll(Duration::from_secs(60)) {
            Poll::Chunks(chunks) => {
                for chunk in chunks {
                    let body: Value = serde_json::from_slice(&chunk.json).unwrap();
                    let rows = body["rows"].as_array().cloned().unwrap_or(vec![body]);
                    found.extend(rows.into_iter().map(|row| (chunk.path.clone(), row)));
                }
            }
            Poll::Waiting => panic!("the scan hangs"),
            Poll::Done => break,
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    (found, scan.finish().unwrap())
}
