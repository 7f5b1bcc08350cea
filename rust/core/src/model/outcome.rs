//! How a call ended.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    Failed,
    Denied,
    Unknown,
}

impl Outcome {
    pub fn of_exit(code: i64) -> Self {
        if code == 0 { Self::Ok } else { Self::Failed }
    }
}
