//! The optional index: for each block of lines, a filter of the 5-byte grams in it.
//!
//! It only rules bytes out. The live walk decides which files exist, and a file that is not
//! exactly as it was when indexed is scanned.

pub mod segment;

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use segment::{GRAM, Segment, fingerprint, slot};

use crate::harness::source::Source;
use crate::io::disk::{self, Stat};
use crate::search::query::Query;
use crate::search::query::atoms::{self, Clause};

/// More clauses, or more grams of one atom, rule out little more.
const CLAUSES: usize = 4;
const GRAMS: usize = 16;

pub enum Advice {
    Nothing,
    /// Only lines that start in these ranges can match.
    Only(Vec<Range<u64>>),
}

/// For each atom of a clause, the slots of some of its grams.
type Slots = Vec<Vec<usize>>;

fn slots(clause: &Clause) -> Option<Slots> {
    let of_atom = |atom| {
        let bytes = atoms::folded(atom).filter(|bytes| bytes.len() >= GRAM)?;
        let word =
            |gram: &[u8]| gram.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let step = bytes.len().div_ceil(if clause.len() > 8 { GRAMS / 2 } else { GRAMS });
        Some(bytes.windows(GRAM).rev().step_by(step).map(|gram| slot(word(gram))).collect())
    };
    clause.iter().map(of_atom).collect()
}

/// One bit for each block that may satisfy the clause.
fn blocks(segment: &Segment, clause: &Slots) -> io::Result<Vec<u8>> {
    let mut any = vec![0; segment.width];
    for atom in clause {
        let mut all = vec![u8::MAX; segment.width];
        for &slot in atom {
            all.iter_mut().zip(segment.row(slot)?).for_each(|(kept, row)| *kept &= row);
            if all.iter().all(|&byte| byte == 0) {
                break;
            }
        }
        any.iter_mut().zip(all).for_each(|(kept, atom)| *kept |= atom);
    }
    Ok(any)
}

pub fn segment_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = disk::children(folder);
    files.retain(|file| file.extension().is_some_and(|extension| extension == "segment"));
    files
}

/// Whether pieces, in order of their starts, leave no byte of a file out.
pub fn covers(pieces: impl Iterator<Item = (u64, u32)>, size: u64) -> bool {
    let mut reached = Some(0);
    for (start, length) in pieces {
        reached = reached.filter(|&end| start <= end).map(|end| end.max(start + u64::from(length)));
    }
    reached == Some(size)
}

struct Judged {
    file: u128,
    start: u64,
    length: u32,
    /// A bit for each clause that the piece may satisfy, for phrases and for single words.
    clauses: [u8; 2],
}

/// An index as it bears on one query.
#[derive(Default)]
pub struct Index {
    pieces: Vec<Judged>,
    /// The bits that a file's pieces must have between them; 0 where the index cannot help.
    required: [u8; 2],
    pub notes: Vec<String>,
}

impl Index {
    pub fn load(folders: &[PathBuf], query: &Query) -> Self {
        let forms = [false, true].map(|words| match query.prefilters(words) {
            [only] => only.clauses.iter().filter_map(slots).take(CLAUSES).collect(),
            _ => Vec::new(),
        });
        let mut index = Self {
            required: forms.each_ref().map(|form| (1 << form.len()) - 1),
            ..Self::default()
        };
        if index.required == [0, 0] {
            return index;
        }
        for folder in folders {
            let mut errors =
                segment_files(folder).into_iter().filter_map(|file| index.add(&file, &forms).err());
            // A segment that has just been replaced is no cause for a note.
            if let Some(error) =
                errors.by_ref().filter(|error| error.kind() != io::ErrorKind::NotFound).last()
            {
                let cause = disk::describe(&error);
                index.notes.push(format!(
                    "part of the index was not used, because {cause}; those files were scanned. \
                     'agentspoor index build' mends it"
                ));
            }
        }
        index.notes.sort();
        index.notes.dedup();
        index.pieces.sort_by_key(|piece| (piece.file, piece.start));
        index
    }

    fn add(&mut self, file: &Path, forms: &[Vec<Slots>; 2]) -> io::Result<()> {
        let segment = Segment::open(file)?;
        let [phrases, words] = forms
            .each_ref()
            .map(|form| form.iter().map(|c| blocks(&segment, c)).collect::<io::Result<Vec<_>>>());
        let forms = [phrases?, words?];
        self.pieces.extend(segment.pieces.iter().map(|piece| {
            let has = |blocks: &Vec<u8>| blocks[piece.block as usize / 8] >> (piece.block % 8) & 1;
            let clauses = forms
                .each_ref()
                .map(|form| form.iter().rev().fold(0, |bits, blocks| bits << 1 | has(blocks)));
            Judged { file: piece.file, start: piece.start, length: piece.length, clauses }
        }));
        Ok(())
    }

    pub fn is_useful(&self) -> bool {
        !self.pieces.is_empty()
    }

    /// None means that the whole file must be scanned.
    pub fn advise(&self, source: &Source, stat: &Stat) -> Option<Advice> {
        let form =
            usize::from(source.harness.is_none_or(|harness| harness.description().splits_words));
        let file = fingerprint(&source.path, stat);
        let pieces = &self.pieces[self.pieces.partition_point(|piece| piece.file < file)..];
        let pieces = &pieces[..pieces.iter().take_while(|piece| piece.file == file).count()];
        if self.required[form] == 0
            || pieces.is_empty()
            || !covers(pieces.iter().map(|p| (p.start, p.length)), stat.size)
        {
            return None;
        }
        // A record with raw line breaks can span pieces, so clauses are combined over the file.
        if pieces.iter().fold(0, |bits, piece| bits | piece.clauses[form]) != self.required[form] {
            return Some(Advice::Nothing);
        }
        let likely = pieces.iter().filter(|piece| piece.clauses[form] & 1 == 1);
        let ranges: Vec<_> =
            likely.map(|piece| piece.start..piece.start + u64::from(piece.length)).collect();
        (ranges.len() * 4 < pieces.len()).then_some(Advice::Only(ranges))
    }
}
