//! What a person asked.

use serde::Serialize;

use super::time::Micros;

#[derive(Clone, Serialize)]
pub struct Prompt {
    pub text: String,
    pub time: Option<Micros>,
    pub line: Option<u64>,
}
