//! Builds an index, keeping the segments that still describe the store.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use memchr::memchr;

use super::to_json;
use crate::harness::source::Class;
use crate::io::disk::{self, Input, Stat, Window};
use crate::scan::{Chunk, Entry, Shared, Status, Task, Worker};
use crate::search::index::segment::{GRAM, Piece, Segment, fingerprint, slot};
use crate::search::index::{covers, segment_files};
use crate::search::query::has_needless_escape;
use crate::search::sieve::{Verdict, is_misencoded, judge_tail};
use crate::wire::IndexSummary;

/// 4,096 blocks: 32 MiB of filters in memory for each thread.
const COLUMNS: usize = 512;
/// A segment is rebuilt once less than this share of it is still current.
const LIVE_SHARE: f64 = 0.8;
const SMALL_SEGMENTS: usize = 8;

struct Listed {
    path: PathBuf,
    stat: Stat,
    file: u128,
}

pub struct Build {
    folder: PathBuf,
    /// Only count what is current.
    dry_run: bool,
    files: Mutex<Vec<Listed>>,
}

/// Fills blocks and writes a segment whenever there are enough.
struct Writer<'a> {
    folder: &'a Path,
    bits: usize,
    columns: Vec<Vec<u8>>,
    pieces: Vec<Piece>,
    block: usize,
    filled: usize,
}

impl Writer<'_> {
    /// Ten bytes of text for each byte of filter.
    fn room(&self) -> usize {
        (self.bits * 5 / 4).saturating_sub(self.filled)
    }

    fn add(&mut self, file: u128, start: u64, lines: &[u8]) -> io::Result<()> {
        // The grams of such text are not in its bytes. The gap keeps the file out of the index.
        if has_needless_escape(lines) {
            return Ok(());
        }
        if self.columns.len() <= self.block / 8 {
            self.columns.push(vec![0; self.bits]);
        }
        let (bit, mask) = (1 << (self.block % 8), self.bits - 1);
        let column = &mut self.columns[self.block / 8][..=mask];
        let mut word = 0;
        for &byte in lines {
            word = word >> 8 | u64::from(byte) << (8 * (GRAM - 1));
            column[slot(word) & mask] |= bit;
        }
        self.pieces.push(Piece {
            file,
            start,
            length: lines.len() as u32,
            block: self.block as u32,
        });
        // A piece's place in the catalogue counts against the size of the index too.
        self.filled += lines.len().saturating_sub(256).max(32);
        if self.room() == 0 {
            (self.block, self.filled) = (self.block + 1, 0);
        }
        if self.block == 8 * COLUMNS { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.pieces.is_empty() {
            Segment::write(self.folder, &self.columns, &mut self.pieces)?;
        }
        (self.columns, self.pieces, self.block, self.filled) = Default::default();
        Ok(())
    }

    /// A file with anything odd about it never gets its last piece, and so is always scanned.
    fn file(&mut self, listed: &Listed, window: &mut Window, shared: &Shared) -> io::Result<()> {
        let Some(opened) =
            disk::open_checked(&listed.path).ok().filter(|opened| opened.stat == listed.stat)
        else {
            return Ok(());
        };
        let (mut input, context) = (opened.slice(0), shared.context());
        window.reset(0);
        window.fill(&mut input, Window::STEP);
        if !Input::is_plain(window.bytes()) || is_misencoded(window.bytes()) {
            return Ok(());
        }
        let mut searched = 0;
        while window.error.is_none()
            && !context.is_cancelled()
            && window.bytes().len() <= context.limits.line
        {
            let bytes = window.bytes();
            let from = (self.room() + 256).max(searched).min(bytes.len());
            let end = match memchr(b'\n', &bytes[from..]) {
                Some(at) if window.offset + ((from + at + 1) as u64) < listed.stat.size => {
                    from + at + 1
                }
                _ if !window.ended => {
                    searched = bytes.len().saturating_sub(1);
                    window.fill(&mut input, Window::STEP);
                    continue;
                }
                _ => {
                    let tail = &bytes[memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1)..];
                    let unchanged =
                        opened.file.metadata().is_ok_and(|now| Stat::from(&now) == listed.stat);
                    let whole = unchanged && judge_tail(tail, 0) == Verdict::Miss;
                    return if whole {
                        self.add(listed.file, window.offset, bytes)
                    } else {
                        Ok(())
                    };
                }
            };
            self.add(listed.file, window.offset, &bytes[..end])?;
            window.consume(end);
            searched = 0;
        }
        Ok(())
    }
}

/// A write in the same tick of the file system's clock would leave a file's times as they are.
/// So a file is read only once that tick is over.
fn wait_for_clock(files: &mut Vec<&Listed>) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |now| now.as_nanos() as i64);
    let tick =
        |stat: &Stat| if stat.changed % 1_000_000_000 == 0 { 2_100_000_000 } else { 30_000_000 };
    files.retain(|listed| listed.stat.changed <= now);
    let wait = files.iter().map(|listed| listed.stat.changed + tick(&listed.stat) - now).max();
    std::thread::sleep(Duration::from_nanos(wait.unwrap_or(0).max(0) as u64));
}

/// The files that these segments cover whole.
fn covered<'a>(
    segments: impl Iterator<Item = &'a Segment>,
    sizes: &HashMap<u128, u64>,
) -> HashSet<u128> {
    let mut pieces: Vec<_> = segments.flat_map(|segment| &segment.pieces).collect();
    pieces.sort_by_key(|piece| (piece.file, piece.start));
    let whole = |own: &&[&Piece]| {
        sizes
            .get(&own[0].file)
            .is_some_and(|&size| covers(own.iter().map(|p| (p.start, p.length)), size))
    };
    pieces.chunk_by(|a, b| a.file == b.file).filter(whole).map(|own| own[0].file).collect()
}

impl Build {
    pub fn new(folder: PathBuf, dry_run: bool) -> Self {
        Self { folder, dry_run, files: Mutex::default() }
    }

    /// The sound segments, and how many others there are.
    fn segments(&self) -> (Vec<(PathBuf, Segment)>, usize) {
        let files = segment_files(&self.folder);
        let open = |path: &PathBuf| {
            Some((path.clone(), Segment::open(path).ok().filter(|s| s.verify().is_ok())?))
        };
        let sound: Vec<_> = files.iter().filter_map(open).collect();
        let damaged = files.len() - sound.len();
        (sound, damaged)
    }

    /// Returns the number of files that it read.
    fn update(
        &self,
        files: &[Listed],
        sizes: &HashMap<u128, u64>,
        shared: &Shared,
    ) -> io::Result<usize> {
        let lock = File::create(self.folder.join("lock"))?;
        while let Err(error) = lock.try_lock() {
            if matches!(error, fs::TryLockError::Error(_)) || shared.context().is_cancelled() {
                return Err(error.into());
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        let (mut kept, _) = self.segments();
        let current = covered(kept.iter().map(|(_, segment)| segment), sizes);
        kept.retain(|(_, segment)| {
            let bytes = |live: bool| {
                segment
                    .pieces
                    .iter()
                    .filter(|p| !live || current.contains(&p.file))
                    .map(|p| f64::from(p.length))
                    .sum::<f64>()
            };
            bytes(true) >= LIVE_SHARE * bytes(false)
        });
        let small = |segment: &Segment| segment.bits * segment.width < 1 << 20;
        if kept.iter().filter(|(_, segment)| small(segment)).count() > SMALL_SEGMENTS {
            kept.retain(|(_, segment)| !small(segment));
        }
        for file in disk::children(&self.folder) {
            let ours = file
                .extension()
                .is_some_and(|extension| extension == "segment" || extension == "part");
            if ours && !kept.iter().any(|(path, _)| *path == file) {
                fs::remove_file(file)?;
            }
        }
        let current = covered(kept.iter().map(|(_, segment)| segment), sizes);
        let mut todo: Vec<_> =
            files.iter().filter(|listed| !current.contains(&listed.file)).collect();
        wait_for_clock(&mut todo);
        let total: u64 = todo.iter().map(|listed| listed.stat.size).sum();
        let threads = shared.threads.min(1 + (total >> 25) as usize);
        // A small batch gets small blocks, or the unused end of each row would outweigh it.
        let bits = ((total / 256) as usize).next_power_of_two().clamp(2048, 1 << 16);
        let next = AtomicUsize::new(0);
        let work = || {
            let (columns, pieces, mut window) = Default::default();
            let mut writer =
                Writer { folder: &self.folder, bits, columns, pieces, block: 0, filled: 0 };
            while let Some(listed) =
                todo.get(next.fetch_add(1, Relaxed)).filter(|_| !shared.context().is_cancelled())
            {
                writer.file(listed, &mut window, shared)?;
                shared.advance(1, listed.stat.size);
            }
            writer.flush()
        };
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads)
                .filter_map(|_| crate::io::thread().spawn_scoped(scope, work).ok())
                .collect();
            let own = work();
            helpers
                .into_iter()
                .try_for_each(|helper| {
                    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .and(own)
        })?;
        Ok(todo.len())
    }
}

impl Task for Build {
    fn wants(&self, class: Class) -> bool {
        matches!(class, Class::Transcript | Class::Log | Class::Spill)
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        if entry.source.harness.is_none()
            && let Err(status) = worker.open(entry)?
        {
            return Ok(status);
        }
        let (stat, source) = (entry.stat()?, &entry.source);
        if source.class.is_converted() || source.description().cuts_text || stat.size == 0 {
            return Ok(Status::Skipped("always scanned"));
        }
        let listed =
            Listed { path: source.path.clone(), stat, file: fingerprint(&source.path, &stat) };
        self.files.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).push(listed);
        Ok(Status::Read(0))
    }

    fn finish(&self, worker: &mut Worker) {
        let mut files = std::mem::take(
            &mut *self.files.lock().unwrap_or_else(|poisoned| poisoned.into_inner()),
        );
        files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let sizes: HashMap<_, _> =
            files.iter().map(|listed| (listed.file, listed.stat.size)).collect();
        let idle = self.dry_run || worker.shared.context().is_cancelled();
        let read = if idle { Ok(0) } else { self.update(&files, &sizes, worker.shared) };
        let (segments, damaged) = self.segments();
        let current = covered(segments.iter().map(|(_, segment)| segment), &sizes);
        let summary = IndexSummary {
            error: read.as_ref().err().map(disk::describe),
            read: read.unwrap_or(0),
            files: files.len(),
            bytes: files.iter().map(|listed| listed.stat.size).sum(),
            indexed_files: files.iter().filter(|listed| current.contains(&listed.file)).count(),
            damaged_segments: damaged,
        };
        let (path, json) = (self.folder.clone(), to_json(&summary));
        worker.outbox.push(Chunk { path, json, ..Chunk::default() });
    }
}
