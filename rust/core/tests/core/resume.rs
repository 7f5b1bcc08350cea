//! Reading a growing transcript in instalments gives what one reading of the whole gives.

use std::fs;
use std::io::Write;
use std::path::Path;

use agentspoor_core::harness::{Context, Memo, Source};
use agentspoor_core::io::records::Position;
use agentspoor_core::io::{Limits, disk};
use agentspoor_core::model::{Event, EventType};
use agentspoor_core::read::{self, Each, START};
use fastrand::Rng;

use crate::common::{transcript, transcript_path};

/// The whole records' events from `from` on, and where to go on.
fn events(path: &Path, from: Position) -> (Vec<(Position, String, String)>, Position) {
    let (memo, mut seen) = (Memo::default(), Vec::new());
    let context =
        Context { memo: Some(&memo), limits: Limits::default(), cancelled: &false.into() };
    let mut sink = Each(|event: &Event| {
        if event.r#type != EventType::Fragment {
            seen.push((event.at, event.stamp.session.clone(), event.text()));
        }
    });
    let (source, opened) = (Source::at(path), disk::open(path).unwrap());
    let state = read::resume(&source, &opened, from, &mut Default::default(), context, &mut sink);
    let next = state.unwrap().next;
    (seen, next)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_cut_at_any_place_loses_and_repeats_nothing() {
    let root = tempfile::tempdir().unwrap();
    for seed in 0..60 {
        let (mut rng, harness) = (Rng::with_seed(seed), seed as usize % 3);
        let bytes = transcript(&mut rng, harness, 12).0.concat().into_bytes();
        let path = transcript_path(root.path(), harness, seed as usize);
        let pack = if seed % 2 == 0 { gzip } else { <[u8]>::to_vec };
        let mut cuts = [rng.usize(..bytes.len()), rng.usize(..bytes.len()), bytes.len()];
        cuts.sort();
        let (mut all, mut next) = (Vec::new(), START);
        for cut in cuts {
            fs::write(&path, pack(&bytes[..cut])).unwrap();
            let (more, after) = events(&path, next);
            all.extend(more);
            next = after;
        }
        let (whole, end) = events(&path, START);
        assert!(!whole.is_empty());
        assert_eq!((all, next), (whole, end), "seed {seed}");
        assert_eq!(end.offset, bytes.len() as u64);
    }
}
