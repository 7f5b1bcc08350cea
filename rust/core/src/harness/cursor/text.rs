//! Turns the older text transcripts into the records of the JSONL ones.

use std::io::{self, BufRead, BufReader, Read};

use serde_json::json;

use crate::harness::Feed;
use crate::io::Limits;
use crate::io::disk::{Input, Opened};
use crate::io::json;

/// `user:` or `assistant:` opens a turn, and a bracketed label a block.
pub fn convert(opened: &Opened, feed: &mut Feed) -> io::Result<()> {
    const LABELS: [(&str, &str); 3] =
        [("[Thinking]", "thinking"), ("[Tool call]", "tool_use"), ("[Tool result]", "tool_result")];
    let limits = Limits::default();
    let mut input = BufReader::new(Input::decoded(opened, limits.decompressed)?);
    let (mut role, mut kind, mut text, mut start) = ("system", "text", String::new(), 1);
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        let ended = input.by_ref().take(limits.line as u64).read_until(b'\n', &mut bytes)? == 0;
        let line = json::lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        let turn =
            ["user", "assistant"].into_iter().find(|role| line.strip_suffix(':') == Some(role));
        let block =
            LABELS.iter().find_map(|(label, kind)| Some((*kind, line.strip_prefix(label)?)));
        // If a call's arguments are indented, a line that is not is prose.
        let is_flush = |line: &str| !line.is_empty() && !line.starts_with([' ', '\t']);
        let opens_flush = |first: &str| is_flush(first) && argument(first).is_some();
        let leaves_call = kind == "tool_use"
            && is_flush(line)
            && !opens_flush(text.lines().nth(1).unwrap_or(line));
        if ended || turn.is_some() || block.is_some() || leaves_call || text.len() > limits.line {
            let content = text_block(kind, &std::mem::take(&mut text));
            let record =
                content.map(|block| json!({"role": role, "message": {"content": [block]}}));
            if record.is_some_and(|record| !feed(record.to_string().as_bytes(), Some(start)))
                || ended
            {
                break;
            }
            (role, start) = (turn.unwrap_or(role), number);
            kind = block.map_or("text", |(kind, _)| kind);
        }
        if turn.is_none() {
            text.push_str(block.map_or(line, |(_, rest)| rest));
            text.push('\n');
        }
    }
    Ok(())
}

fn argument(line: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_');
    line.trim_start().split_once(": ").filter(|(name, _)| is_name(name))
}

fn text_block(kind: &str, text: &str) -> Option<serde_json::Value> {
    let (name, rest) = text.split_once('\n').unwrap_or((text, ""));
    Some(match kind {
        "tool_use" => {
            let (name, inline) = name.trim().split_once(' ').unwrap_or((name.trim(), ""));
            // A value's own line can look like an argument, so the text is also searched whole.
            let written = format!("{inline}\n{rest}");
            let mut input = serde_json::Map::new();
            let mut key = "arguments".to_owned();
            for line in
                [inline].into_iter().chain(rest.lines()).filter(|line| !line.trim().is_empty())
            {
                let named = argument(line).filter(|(name, _)| !input.contains_key(*name));
                if let Some((name, _)) = named {
                    name.clone_into(&mut key);
                }
                let before = input.get(&key).and_then(|v| v.as_str()).map(|v| format!("{v}\n"));
                let value = before.unwrap_or_default() + named.map_or(line, |(_, value)| value);
                input.insert(key.clone(), value.into());
            }
            json!({"type": kind, "name": name, "input": input, "as_written": written.trim()})
        }
        "tool_result" => json!({"type": kind, "content": text.trim()}),
        _ if text.trim().is_empty() => return None,
        _ => json!({"type": kind, "text": text.trim()}),
    })
}
