//! The fast search against its naive twin, which decodes every record.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{part, request, run, search, transcript, transcript_path};
use fastrand::Rng;
use serde_json::{Value, json};

fn store(rng: &mut Rng, root: &Path) -> Vec<(PathBuf, usize, String)> {
    let mut texts = Vec::new();
    for number in 0..9 {
        let (lines, own) = transcript(rng, number % 3, 12);
        let path = transcript_path(root, number % 3, number);
        fs::write(&path, lines.concat()).unwrap();
        texts.extend(own.into_iter().enumerate().map(|(i, text)| (path.clone(), i + 1, text)));
    }
    texts
}

fn patterns(rng: &mut Rng, texts: &[(PathBuf, usize, String)], first: String) -> Value {
    let other = |rng: &mut Rng| {
        let text = &texts[rng.usize(..texts.len())].2;
        part(rng, text)
    };
    match rng.u8(..6) {
        0 => json!({"texts": [first.to_lowercase(), first], "ignore_case": true}),
        1 => json!({"texts": [first], "ignore_case": true}),
        2 => {
            let more: Vec<_> =
                (0..rng.usize(1..25)).map(|_| other(rng) + "deploy-billing").collect();
            json!({"texts": ([vec![first], more].concat())})
        }
        3 => {
            let (one, two) = (regex::escape(&first), regex::escape(&other(rng)));
            json!({"texts": [format!("(?:{two})?{one}|^{two}+[0-9]")], "regex": true})
        }
        _ => json!({"texts": [first]}),
    }
}

#[test]
fn fast_equals_naive_and_finds_what_was_written() {
    for seed in 0..40 {
        let (mut rng, root) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let texts = store(&mut rng, root.path());
        for _ in 0..20 {
            let (path, line, text) = &texts[rng.usize(..texts.len())];
            let needle = part(&mut rng, text);
            let patterns = patterns(&mut rng, &texts, needle);
            for output in ["files", "counts", "findings"] {
                let [fast, naive] = [false, true]
                    .map(|naive| run(request(root.path(), search(&patterns, output, naive))).0);
                assert_eq!(fast, naive, "seed {seed}, {patterns}");
                let is_planted = |(file, row): &(PathBuf, Value)| {
                    file == path && (output != "findings" || row["line"] == *line)
                };
                assert!(
                    fast.iter().any(is_planted),
                    "seed {seed}: {patterns} not found in {text:?}"
                );
            }
        }
    }
}

#[test]
fn fast_equals_naive_on_damaged_files() {
    for seed in 0..150 {
        let (mut rng, root) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let (lines, texts) = transcript(&mut rng, seed as usize % 3, 8);
        let mut bytes = lines.concat().into_bytes();
        for _ in 0..4 {
            let at = rng.usize(..bytes.len());
            let gone = at..bytes.len().min(at + rng.usize(..40));
            bytes.splice(gone, [&b"\n"[..], b"\xff", b"\"", b""][rng.usize(..4)].iter().copied());
        }
        fs::write(transcript_path(root.path(), seed as usize % 3, 0), bytes).unwrap();
        for text in &texts {
            let patterns = json!({"texts": [part(&mut rng, text)]});
            for output in ["files", "hits"] {
                let [fast, naive] = [false, true]
                    .map(|naive| run(request(root.path(), search(&patterns, output, naive))).0);
                assert_eq!(fast, naive, "seed {seed}, {patterns}");
            }
        }
    }
}

#[test]
fn short_texts_and_escapes_are_found_at_every_place_in_a_block() {
    // The third digit of the last escape is that of a colour code's, which is passed over.
    for (written, text) in [("qz7", "qz7"), (r"q\u007a7", "qz7"), (r"caf\u0111", "cafđ")] {
        let root = tempfile::tempdir().unwrap();
        for at in 0..130 {
            let content = format!(r"\u001b[1m qz8 {}{written}", "x".repeat(at));
            let line = format!(r#"{{"type":"user","message":{{"content":"{content}"}}}}"#);
            fs::write(transcript_path(root.path(), 0, at), line + "\n").unwrap();
        }
        let job = search(&json!({"texts": [text]}), "files", false);
        assert_eq!(run(request(root.path(), job)).0.len(), 130, "{written}");
    }
}

#[test]
fn a_huge_file_is_split_without_losing_a_line() {
    let root = tempfile::tempdir().unwrap();
    let line = |text: &str| {
        format!("{}\n", json!({"type": "user", "sessionId": "s", "message": {"content": text}}))
    };
    // Lines of many lengths, so that the joints between parts fall anywhere within them.
    let (mut content, mut marks) = (String::new(), Vec::new());
    for number in 0.. {
        let next = line(&format!("mark-{number}-end {}", "x".repeat(number * 7919 % 90_000)));
        if (content.len() + next.len()) >> 23 != content.len() >> 23 {
            marks.extend([number - 1, number, number + 1]);
        }
        content += &next;
        if content.len() > 36 << 20 {
            break;
        }
    }
    fs::write(transcript_path(root.path(), 0, 0), content).unwrap();
    assert_eq!(marks.len(), 12);
    for mark in marks {
        let (hits, _) = run(request(
            root.path(),
            search(&json!({"texts": [format!("mark-{mark}-end")]}), "hits", false),
        ));
        assert_eq!(
            hits.iter().map(|(_, row)| &row["line"]).collect::<Vec<_>>(),
            [&json!(mark + 1)]
        );
    }
}
