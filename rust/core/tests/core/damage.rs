//! Cutting or corrupting a transcript never panics and never loses an intact record.

use std::fs;
use std::io::Write;

use crate::common::{request, run, search, transcript, transcript_path};
use agentspoor_core::harness::ALL;
use agentspoor_core::invariants;
use agentspoor_core::io::Limits;
use fastrand::Rng;
use serde_json::json;

fn assert_kept(bytes: &[u8], intact: &[&String], what: &str) {
    let found = invariants::reader_accounts_for_every_byte(bytes);
    for line in intact {
        assert!(
            found.iter().any(|record| record == line.trim_end().as_bytes()),
            "{what}: lost {line}"
        );
    }
}

#[test]
fn a_cut_at_any_byte_loses_only_the_cut_record() {
    for seed in 0..12 {
        let (lines, _) = transcript(&mut Rng::with_seed(seed), seed as usize % 3, 4);
        let (before, after) = (lines[0].as_bytes(), lines[2..].concat());
        for cut in 0..lines[1].len() {
            let start = [before, &lines[1].as_bytes()[..cut]].concat();
            assert_kept(&start, &[&lines[0]], &format!("seed {seed}, torn at {cut}"));
            for joint in [&b""[..], b"\n", b"\0\0\0\0", b"\r\n"] {
                let bytes = [&start, joint, after.as_bytes()].concat();
                assert_kept(
                    &bytes,
                    &[&lines[0], &lines[2], &lines[3]],
                    &format!("seed {seed}, cut at {cut}, {joint:?}"),
                );
            }
        }
    }
}

#[test]
fn a_wrong_byte_anywhere_loses_only_its_record() {
    for seed in 0..6 {
        let (lines, _) = transcript(&mut Rng::with_seed(seed), seed as usize % 3, 3);
        for at in lines[0].len()..lines[0].len() + lines[1].len() {
            for byte in *b"\"\\{}[],:\n\0\xff" {
                let mut bytes = lines.concat().into_bytes();
                bytes[at] = byte;
                assert_kept(
                    &bytes,
                    &[&lines[0], &lines[2]],
                    &format!("seed {seed}, {byte} at {at}"),
                );
            }
        }
    }
}

#[test]
fn every_harness_takes_mangled_records_of_every_other() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = transcript(&mut rng, seed as usize % 3, 6).0.concat().into_bytes();
        for _ in 0..rng.usize(..6) {
            let (from, to) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
            bytes[to] = bytes[from];
        }
        bytes.split(|&byte| byte == b'\n').for_each(invariants::parser_agrees_with_serde);
        (0..ALL.len()).for_each(|harness| invariants::harness_survives(harness, &bytes));
    }
}

fn prompt(text: &str) -> String {
    format!("{}\n", json!({"type": "user", "sessionId": "s", "message": {"content": text}}))
}

#[test]
fn a_line_past_the_limit_is_named_and_the_scan_goes_on() {
    let root = tempfile::tempdir().unwrap();
    let lines = [prompt("first"), prompt(&"long ".repeat(100_000)), prompt("last")];
    fs::write(transcript_path(root.path(), 0, 0), lines.concat()).unwrap();
    for (text, hits) in [("last", 1), ("absent", 0), ("long long", 0)] {
        let limits = Limits { line: 1000, ..Limits::default() };
        let mut asked = request(root.path(), search(&json!({"texts": [text]}), "hits", false));
        asked.settings.limits = limits;
        let (found, account) = run(asked);
        assert_eq!((found.len(), account.incomplete), (hits, true), "{text}");
        assert_eq!(account.problems[0].offset, Some(lines[0].len() as u64));
    }
}

#[test]
fn decompression_stops_at_the_limit() {
    let root = tempfile::tempdir().unwrap();
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer
        .write_all(
            [prompt("first"), prompt("filler").repeat(50_000), prompt("last")].concat().as_bytes(),
        )
        .unwrap();
    fs::write(transcript_path(root.path(), 0, 0), packer.finish().unwrap()).unwrap();
    let limits = Limits { decompressed: 1 << 20, ..Limits::default() };
    let mut asked =
        request(root.path(), search(&json!({"texts": ["first", "last"]}), "hits", false));
    asked.settings.limits = limits;
    let (found, account) = run(asked);
    assert_eq!((found.len(), account.incomplete), (1, true));
    assert!(account.problems.iter().any(|problem| problem.reason.contains("decompressed size")));
}
