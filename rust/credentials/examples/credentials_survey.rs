//! Prints every match in the strings of JSON and JSON Lines files, and the time per byte.
//!
//! It prints the values, so use it only on public text.

use agentspoor_credentials::{assigned, find};
use serde_json::Value;
use std::{collections::BTreeMap, env, fs, hint::black_box, io, time::Instant};

fn main() -> io::Result<()> {
    let mut members = Vec::new();
    for path in env::args_os().skip(1) {
        let bytes = fs::read(path)?;
        let whole = serde_json::from_slice(&bytes).map(|record| vec![record]);
        let lines =
            bytes.split(|&b| b == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        for record in whole.unwrap_or_else(|_| lines.collect()) {
            collect("", &record, &mut members);
        }
    }
    let mut seen = BTreeMap::new();
    let start = Instant::now();
    for (key, text) in &members {
        for found in assigned(key, text).map_or_else(|| find(text), |found| vec![found]) {
            let before = &text.as_bytes()[found.range.start.saturating_sub(40)..found.range.start];
            let context = format!("{key}: {}", before.escape_ascii());
            seen.entry((found.kind, &text[found.range])).or_insert((0, context)).0 += 1;
        }
    }
    let first = start.elapsed();
    for ((kind, value), (count, context)) in &seen {
        println!("{count}\t{kind}\t{context}\t{:.80}", value.escape_debug().to_string());
    }
    // Side by side, as in a reader's buffer, so that the time is not that of cache misses.
    let buffer: String = members.iter().map(|(_, text)| text.as_str()).collect();
    let lengths: Vec<_> = members.iter().map(|(_, text)| text.len()).collect();
    let pass = |_| {
        let start = Instant::now();
        lengths.iter().fold(buffer.as_str(), |rest, &length| {
            black_box(find(&rest[..length]));
            &rest[length..]
        });
        start.elapsed()
    };
    let best = (0..20).map(pass).min().unwrap_or_default();
    println!(
        "{} strings, {} bytes, {} distinct matches; first pass {first:.1?}, then {:.2} ns per byte",
        members.len(),
        buffer.len(),
        seen.len(),
        best.as_nanos() as f64 / buffer.len() as f64
    );
    Ok(())
}

fn collect(key: &str, value: &Value, out: &mut Vec<(String, String)>) {
    match value {
        Value::String(text) => out.push((key.into(), text.clone())),
        Value::Array(items) => items.iter().for_each(|item| collect(key, item, out)),
        Value::Object(members) => members.iter().for_each(|(key, item)| collect(key, item, out)),
        _ => {}
    }
}
