//! Tool output that a harness saved to a file of its own, leaving a pointer in the result.

use std::path::{Path, PathBuf};

use super::{Class, Context, PathParts, Source};
use crate::io::json::Value;

/// Where the result that refers to a spill file may be.
pub struct SpillPlace {
    /// How that result names the file: part of its path, or the call's own id.
    pub mention: String,
    /// The folder of the session. All the spill files below it have the same transcripts.
    pub session: PathBuf,
}

#[allow(unused_variables)]
pub trait Spills {
    fn place(&self, spill: &PathParts) -> Option<SpillPlace>;

    /// The transcripts that may hold a spill file's result.
    fn transcripts(&self, spill: &PathParts, context: Context) -> Vec<PathBuf>;

    /// The folders that hold this transcript's folders of spill files.
    fn folders(&self, transcript: &Path) -> Vec<PathBuf>;

    /// The path that a result gives for the rest of its output.
    fn pointer<'a>(&self, result: &'a str) -> Option<&'a str> {
        saved_to(result).find_map(|rest| rest.strip_prefix(':'))
    }

    /// The name of the file that has the rest of this output, if the harness marks it beyond
    /// doubt. `doctor` reports such a file if it is gone.
    fn promised(&self, output: Value) -> Option<String> {
        None
    }
}

/// What follows the words "saved to" on each line of a result.
pub fn saved_to(result: &str) -> impl Iterator<Item = &str> {
    result.lines().filter_map(|line| Some(line.split_once("saved to")?.1))
}

/// The spill file that a result names, if it is still there.
pub fn file_behind(result: &str, source: &Source) -> Option<PathBuf> {
    let spills = source.harness().spills()?;
    let said = spills.pointer(result)?.trim();
    // Only the end of the path is trusted: it goes stale, and it is transcript text.
    let mut names = said.rsplit(['/', '\\']);
    let (name, folder) = (names.next()?, names.next().filter(|folder| *folder != "..")?);
    let places = spills.folders(&source.path);
    let mut files = places.into_iter().map(|above| above.join(folder).join(name));
    files.find(|file| file.is_file() && Source::at(file).class == Class::Spill)
}
