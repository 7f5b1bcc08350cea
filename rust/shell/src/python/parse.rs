//! Gives code to tree-sitter, whose parser keeps its stack on the heap, and bounds its work.

use crate::{Result, Unparsed};
use std::cell::Cell;
use std::collections::HashSet;
use std::ops::ControlFlow;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// The lexer pays for each chunk, because it can read the same text many times.
const CHUNK: usize = 256;
/// The fuel for the parser's work between two reports of progress.
const STEP_COST: usize = 1024;
/// The grammar's scanner overruns its buffer at some 380 levels. CPython stops at 100.
const MOST_INDENTS: usize = 200;

pub fn parse(source: &str, fuel: &mut usize) -> Result<Tree> {
    if indents(source) > MOST_INDENTS {
        return Err(Unparsed);
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into()).map_err(|_| Unparsed)?;
    let left = Cell::new(*fuel);
    let pay = |cost| {
        left.set(left.get().saturating_sub(cost));
        left.get() > 0
    };
    let mut read = |at: usize, _| {
        let rest = source.as_bytes().get(at..).filter(|_| pay(CHUNK / 4)).unwrap_or_default();
        &rest[..rest.len().min(CHUNK)]
    };
    // Recovering from an error is slow, and its result would not be used.
    let mut progress = |state: &ParseState| match pay(STEP_COST) && !state.has_error() {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    *fuel = left.get();
    tree.filter(|tree| *fuel > 0 && !tree.root_node().has_error()).ok_or(Unparsed)
}

/// An upper bound on how deeply blocks nest: the number of distinct runs of blank space.
fn indents(source: &str) -> usize {
    let joined = source.replace("\\\r\n", "").replace("\\\n", "");
    let leading = |line: &str| {
        let blank = &line[..line.len() - line.trim_start().len()];
        (blank.len(), blank.matches('\t').count())
    };
    joined.split(['\n', '\r', '\x0c']).map(leading).collect::<HashSet<_>>().len()
}
