//! The index never changes an answer, whatever happens to the store or to the index.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{part, request, run, search, transcript, transcript_path};
use agentspoor_core::scan::Account;
use agentspoor_core::wire::Request;
use fastrand::Rng;
use serde_json::{Value, json};

fn build(root: &Path, index: &Path) -> Value {
    let job = json!({"name": "index", "dry_run": false});
    run(Request { indexes: vec![index.to_owned()], ..request(root, job) }).0.remove(0).1
}

fn assert_same(root: &Path, index: &Path, patterns: &Value) -> Account {
    let job = || search(patterns, "hits", false);
    let (plain, scanned) = run(request(root, job()));
    let (indexed, account) =
        run(Request { indexes: vec![index.to_owned()], ..request(root, job()) });
    assert_eq!(indexed, plain, "{patterns}");
    assert_eq!(
        (account.files, account.bytes, account.incomplete),
        (scanned.files, scanned.bytes, scanned.incomplete)
    );
    account
}

/// Text with a word in it that no other file has.
fn fresh(rng: &mut Rng, words: &mut Vec<String>) -> String {
    let word = format!("word{:016x}", rng.u64(..));
    let line = json!({"type": "user", "sessionId": "s", "message": {"content": word}});
    words.push(word);
    format!("{line}\n")
}

fn change(rng: &mut Rng, path: &mut PathBuf, words: &mut Vec<String>) {
    let (mut bytes, modified) =
        (fs::read(&path).unwrap(), fs::metadata(&path).unwrap().modified().unwrap());
    let line = fresh(rng, words).into_bytes();
    match rng.u8(..4) {
        0 => bytes.extend(line),
        1 => bytes.truncate(rng.usize(..=bytes.len())),
        2 if bytes.len() > line.len() => {
            let at = rng.usize(..bytes.len() - line.len());
            bytes[at..at + line.len()].copy_from_slice(&line);
        }
        _ => {
            let renamed = path.with_file_name(format!("{}.jsonl", rng.u32(..)));
            fs::rename(&path, &renamed).unwrap();
            return *path = renamed;
        }
    }
    fs::write(&path, bytes).unwrap();
    // Someone who rewrites a transcript may well put its time back.
    fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
}

#[test]
fn indexed_equals_unindexed_as_files_change() {
    let mut ruled_out = 0;
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let (root, index) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (mut paths, mut words, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        for number in 0..12 {
            let records = rng.usize(1..300);
            let (mut lines, own) = transcript(&mut rng, number % 2, records);
            lines.insert(rng.usize(..=records), fresh(&mut rng, &mut words));
            paths.push(transcript_path(root.path(), number % 2, number));
            fs::write(&paths[number], lines.concat()).unwrap();
            texts.extend(own);
        }
        for round in 0..12 {
            if round % 4 == 0 {
                assert_eq!(build(root.path(), index.path())["error"], Value::Null);
            }
            let which = rng.usize(..paths.len());
            change(&mut rng, &mut paths[which], &mut words);
            let text = &texts[rng.usize(..texts.len())];
            for needle in [
                words[words.len() - 1].clone(),
                words[rng.usize(..words.len())].clone(),
                part(&mut rng, text),
            ] {
                let ignore_case = rng.bool();
                let needle = if ignore_case { needle.to_uppercase() } else { needle };
                ruled_out += assert_same(
                    root.path(),
                    index.path(),
                    &json!({"texts": [needle], "ignore_case": ignore_case}),
                )
                .indexed;
            }
        }
    }
    assert!(ruled_out > 500, "the index was hardly used: {ruled_out}");
}

#[test]
fn a_damaged_index_is_noticed() {
    let (mut rng, mut words) = (Rng::with_seed(1), Vec::new());
    let (root, index) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for number in 0..4 {
        fs::write(transcript_path(root.path(), 0, number), fresh(&mut rng, &mut words).repeat(50))
            .unwrap();
    }
    build(root.path(), index.path());
    let patterns = json!({"texts": [words[2]]});
    assert!(assert_same(root.path(), index.path(), &patterns).indexed > 0);
    let mut files = fs::read_dir(index.path()).unwrap().map(|entry| entry.unwrap().path());
    let segment = files.find(|file| file.extension().is_some()).unwrap();
    let whole = fs::read(&segment).unwrap();
    for at in (0..whole.len()).step_by(7) {
        let mut flipped = whole.clone();
        flipped[at] ^= 0xFF;
        for bytes in [&flipped[..], &whole[..at]] {
            fs::write(&segment, bytes).unwrap();
            let account = assert_same(root.path(), index.path(), &patterns);
            assert_eq!((account.indexed, account.notes.len()), (0, 1), "byte {at}");
        }
    }
    assert_eq!(build(root.path(), index.path())["indexed_files"], 4);
}
