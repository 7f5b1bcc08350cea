//! Reads one file: runs its harness's reader over the records, and hands the events to a sink.

mod calls;
mod out;
mod prompt;
mod reorder;
mod repeats;
mod sink;
mod transcript;

use std::io::{self, Read};
use std::path::Path;

pub use out::{Out, State};
pub use prompt::{Cause, Prompts};
pub use sink::{Children, Each, Header, LineFilter, Settlement, Sink};
pub use transcript::{DAMAGED, Transcript};

use crate::harness::{self, Context, Extent, Source};
use crate::io::disk::{self, Input, Opened, Window};
use crate::io::json::Value;
use crate::io::records::Position;
use crate::model::{Event, Identity};

pub const START: Position = Position { line: Some(1), offset: 0 };

/// Reads a whole file, or as much as the sink wants.
pub fn read(
    source: &Source,
    opened: &Opened,
    window: &mut Window,
    context: Context,
    sink: &mut dyn Sink,
) -> io::Result<State> {
    let extent = if sink.wants_only_heads() { Extent::Heads } else { Extent::Whole };
    let mut transcript = Transcript::new(source, context, sink);
    if source.class.is_converted() {
        let feed = &mut |record: &[u8], line| {
            !context.is_cancelled() && transcript.feed_bytes(record, Position { line, offset: 0 })
        };
        match source.harness().convert(source, opened, extent, feed) {
            // What was read before a fault still counts.
            Err(error) if transcript.state().records > 0 => {
                transcript.out.state.at.line = None;
                transcript.out.problem(&disk::describe(&error), false);
            }
            converted => converted?,
        }
    } else {
        let mut input = Input::decoded(opened, context.limits.decompressed)?;
        transcript.was_utf16 = input.was_utf16;
        transcript.stream(&mut input, window, START);
    }
    Ok(transcript.finish())
}

/// Goes on from the `next` of an earlier reading of a file that has only grown since.
///
/// The header is read again, unseen by the sink, so that events know their session and agent.
/// Calls and prompts between the header and `from` are not known. A converted file has no
/// offsets, and is read whole.
pub fn resume(
    source: &Source,
    opened: &Opened,
    from: Position,
    window: &mut Window,
    context: Context,
    sink: &mut dyn Sink,
) -> io::Result<State> {
    /// Stops where `Header` does, but has the reader prepare for all that follows.
    struct Opening;

    impl Sink for Opening {
        fn event(&mut self, _: &Event) {}

        fn end(&mut self, record: Option<Value>, state: &State) -> bool {
            Header.end(record, state)
        }
    }

    if from.offset == 0 || source.class.is_converted() {
        return read(source, opened, window, context, sink);
    }
    let (limit, mut opening) = (context.limits.decompressed, Opening);
    let mut transcript = Transcript::new(source, context, &mut opening);
    transcript.stream(&mut Input::decoded(opened, limit)?.take(from.offset), window, START);
    transcript.out.state.problems.clear();
    transcript.out.sink = sink;
    let mut input = Input::decoded_from(opened, limit, from.offset)?;
    transcript.was_utf16 = input.was_utf16;
    transcript.stream(&mut input, window, from);
    Ok(transcript.finish())
}

/// Where and when a transcript's session ran, which is all that its side files are known by.
pub fn extent_of(path: &Path, context: Context) -> Identity {
    let extent = context.recent("extent", path, || {
        let state = look_up(path, context.shallow(), &mut Each(|_: &Event| {}));
        let Identity { cwd, started, updated, .. } =
            state.map(|own| own.identity).unwrap_or_default();
        Identity { cwd, started, updated, ..Identity::default() }
    });
    Identity::clone(&extent)
}

/// Reads a file that a join needs. One that cannot be read gives nothing.
pub fn look_up(path: &Path, context: Context, sink: &mut dyn Sink) -> Option<State> {
    let opened = disk::open(path).ok()?;
    let mut source = Source::named(path);
    let mut window = Window::default();
    harness::detect(&mut source, &opened, &mut window, context).ok()?;
    read(&source, &opened, &mut window, context, sink).ok()
}
