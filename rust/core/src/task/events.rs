//! Every event of each conversation, without the records that only repeat one.

use std::io;

use super::queue::{Courier, Queue, Release};
use super::row;
use super::screen::Screen;
use crate::harness::{Class, Source, spill};
use crate::io::disk;
use crate::io::json::{self, Value};
use crate::model::{Event, EventType, Origin};
use crate::read::{self, Settlement, Sink, State};
use crate::scan::{Entry, Status, Task, Worker};
use crate::search::mask::Masker;
use crate::wire::EventsJob;

struct EventSink<'a, 'w> {
    job: &'a EventsJob,
    queue: Queue<'a, 'w>,
    screen: Screen<'a>,
    /// The current record has made an event.
    shown: bool,
}

/// The whole output, if this result says that it was saved to a file that is still there.
fn spilled(result: &str, source: &Source, masker: &Masker) -> Option<String> {
    let bytes = disk::read_small(&spill::file_behind(result, source)?).ok()?;
    Some(masker.mask(&json::lossy(&bytes)).into_owned())
}

impl EventSink<'_, '_> {
    fn push(&mut self, event: &Event, field: Option<String>) {
        let (shared, source) = (self.queue.worker.shared, self.queue.source);
        self.shown = true;
        if !self.screen.admits(event) {
            return;
        }
        let mut content = row::content(event, &shared.masker, self.job.headlines);
        if self.job.full_output && event.r#type == EventType::Result {
            content.text = spilled(&content.text, source, &shared.masker).unwrap_or(content.text);
        }
        let mut row = row::of_event(event, source, content);
        row.field = field.or(row.field);
        self.queue.push(row, event, 0);
    }
}

impl Sink for EventSink<'_, '_> {
    fn event(&mut self, event: &Event) {
        self.queue.count(event);
        if !event.stamp.origin.is_repeat() && event.stamp.origin != Origin::Inherited {
            self.push(event, None);
        }
    }

    fn settle(&mut self, said: &Settlement) {
        self.queue.settle(said);
    }

    fn awaits(&self, call_id: &str) -> bool {
        self.queue.awaits(call_id)
    }

    fn end(&mut self, record: Option<Value>, state: &State) -> bool {
        let inherited = state.stamp.origin == Origin::Inherited;
        if let Some(record) = record.filter(|_| self.job.bookkeeping && !self.shown && !inherited) {
            let field = record.any(&["event", "type", "record_type"]).string();
            self.push(&state.rest_of_record(), field);
        }
        self.shown = false;
        self.screen.advance();
        self.queue.advance(state);
        true
    }
}

impl Task for EventsJob {
    fn wants(&self, class: Class) -> bool {
        class.is_conversation()
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        self.read(entry, worker, None)
    }
}

impl EventsJob {
    pub(super) fn read(
        &self,
        entry: &mut Entry,
        worker: &mut Worker,
        courier: Option<&mut dyn Courier>,
    ) -> io::Result<Status> {
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (mut window, context) = (std::mem::take(&mut worker.window), worker.shared.context());
        let screen = Screen::new(worker.shared, &entry.source, &opened);
        let mut queue = Queue::new(worker, &entry.source, &opened, Release::ALL);
        queue.courier = courier.map(|courier| courier as _);
        let mut sink = EventSink { job: self, queue, screen, shown: false };
        let mut state = read::read(&entry.source, &opened, &mut window, context, &mut sink)?;
        sink.queue.finish(&mut state);
        worker.window = window;
        Ok(Status::Read(opened.stat.size))
    }
}
