//! A sliding buffer over a stream, which grows only for a long line.

use std::cell::Cell;
use std::io::{self, Read};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::{Duration, Instant};

/// Threads take turns with lines longer than this, so that memory does not grow with their number.
const GIANT: usize = 16 << 20;
/// How long a thread waits for its turn before it goes ahead without one. The thread that has the
/// turn may be waiting for this one, or may no longer exist in a forked child.
const PATIENCE: Duration = Duration::from_secs(2);

static TAKEN: AtomicBool = AtomicBool::new(false);
thread_local!(static HELD: Cell<bool> = const { Cell::new(false) });

/// Permission to buffer a giant line.
struct Turn {
    /// False if the wait ran out, or if another window of this thread has the turn already.
    is_held: bool,
}

impl Turn {
    fn take() -> Self {
        let start = Instant::now();
        while !HELD.get() && start.elapsed() < PATIENCE {
            if !TAKEN.swap(true, Acquire) {
                HELD.set(true);
                return Self { is_held: true };
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Self { is_held: false }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if self.is_held {
            HELD.set(false);
            TAKEN.store(false, Release);
        }
    }
}

#[derive(Default)]
pub struct Window {
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    turn: Option<Turn>,
    /// The stream position of `bytes()[0]`.
    pub offset: u64,
    pub ended: bool,
    /// What ended the stream early. The bytes before it are still good.
    pub error: Option<io::Error>,
}

impl Window {
    /// Small enough to stay in the processor's cache between the read and the search.
    pub const STEP: usize = 128 << 10;

    pub fn reset(&mut self, offset: u64) {
        if self.buffer.len() > 16 * Self::STEP {
            (self.buffer, self.turn) = (Vec::new(), None);
        }
        (self.start, self.end, self.offset) = (0, 0, offset);
        (self.ended, self.error) = (false, None);
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.start += count;
        self.offset += count as u64;
    }

    fn make_room(&mut self, step: usize) {
        let kept = self.end - self.start;
        let room = kept + step + 64;
        if self.turn.is_some() && room < GIANT / 2 {
            (self.buffer, self.turn) = (self.bytes().to_vec(), None);
            (self.start, self.end) = (0, kept);
        }
        if self.buffer.len() < room {
            if room > GIANT && self.turn.is_none() {
                self.turn = Some(Turn::take());
            }
            if self.buffer.try_reserve_exact((room - self.buffer.len()).max(room / 8)).is_err() {
                let error = io::Error::other("not enough memory for the line here");
                return (self.ended, self.error) = (true, Some(error));
            }
            self.buffer.resize(self.buffer.capacity(), 0);
        }
        if self.start >= 64 || kept == 0 {
            // The kernel copies fastest to an aligned address, so what is kept ends at one.
            let start = (self.buffer.as_ptr().addr() + kept).wrapping_neg() % 64;
            self.buffer.copy_within(self.start..self.end, start);
            (self.start, self.end) = (start, start + kept);
        }
    }

    /// Reads at most `step` more bytes. False at the end of the stream.
    pub fn fill(&mut self, reader: &mut dyn Read, step: usize) -> bool {
        if !self.ended {
            self.make_room(step);
        }
        while !self.ended {
            match reader.read(&mut self.buffer[self.end..self.end + step]) {
                Ok(0) => self.ended = true,
                Ok(count) => {
                    self.end += count;
                    return true;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.error) = (true, Some(error)),
            }
        }
        false
    }
}
