//! Token counts.

use serde::Serialize;

/// Tokens of one or more requests. `None` was not recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub input: Option<i64>,
    pub output: Option<i64>,
    pub cache_read: Option<i64>,
    pub cache_write: Option<i64>,
    pub reasoning: Option<i64>,
    /// Input with the cached part, which some harnesses count inside `input` and some beside it.
    pub total_input: Option<i64>,
}

impl Usage {
    pub fn cache_beside_input(mut self) -> Self {
        let cached = self.cache_read.unwrap_or(0).saturating_add(self.cache_write.unwrap_or(0));
        self.total_input = self.input.map(|input| input.saturating_add(cached));
        self
    }

    pub fn cache_inside_input(mut self) -> Self {
        self.total_input = self.input;
        self
    }

    /// Adds `other`, or takes it away if `sign` is -1.
    pub fn add(&mut self, other: &Self, sign: i64) {
        for (mine, theirs) in [
            (&mut self.input, other.input),
            (&mut self.output, other.output),
            (&mut self.cache_read, other.cache_read),
            (&mut self.cache_write, other.cache_write),
            (&mut self.reasoning, other.reasoning),
            (&mut self.total_input, other.total_input),
        ] {
            if let Some(count) = theirs {
                *mine = Some(mine.unwrap_or(0).saturating_add(count.saturating_mul(sign)));
            }
        }
    }
}
