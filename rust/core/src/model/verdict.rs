//! How a call ended, and who let it run.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    Failed,
    Denied,
    Unknown,
}

/// Why a call is not `ok`. Each reason belongs to one outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Exit,
    Error,
    Interrupted,
    Killed,
    Timeout,
    Person,
    Rule,
    Hook,
    Reviewer,
    Cancelled,
    Running,
    NoResult,
    Unrecognised,
}

/// Who let a call run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Authority {
    Person,
    Rule,
    Hook,
    Reviewer,
    Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub outcome: Outcome,
    pub reason: Option<Reason>,
    pub exit_code: Option<i64>,
    pub allowed_by: Option<Authority>,
    /// False while a later record may still change it.
    pub is_final: bool,
}

impl Verdict {
    pub const OK: Self = Self {
        outcome: Outcome::Ok,
        reason: None,
        exit_code: None,
        allowed_by: None,
        is_final: true,
    };
    /// For a record that does not say who refused the call.
    pub const DENIED: Self = Self { outcome: Outcome::Denied, ..Self::OK };
    pub const ERROR: Self = Self::of(Reason::Error);
    pub const RUNNING: Self = Self::of(Reason::Running);
    pub const NO_RESULT: Self = Self::of(Reason::NoResult);
    pub const UNRECOGNISED: Self = Self::of(Reason::Unrecognised);

    pub const fn of(reason: Reason) -> Self {
        use Reason::*;
        let outcome = match reason {
            Exit | Error | Interrupted | Killed | Timeout => Outcome::Failed,
            Person | Rule | Hook | Reviewer | Cancelled => Outcome::Denied,
            Running | NoResult | Unrecognised => Outcome::Unknown,
        };
        let is_final = !matches!(reason, Running | NoResult);
        Self { outcome, reason: Some(reason), is_final, ..Self::OK }
    }

    pub fn of_exit(code: i64) -> Self {
        if code == 0 { Self::OK } else { Self::of(Reason::Exit) }.with_exit(Some(code))
    }

    pub fn with_exit(self, exit_code: Option<i64>) -> Self {
        Self { exit_code, ..self }
    }

    /// The same, unless a later record says otherwise before `Out::confirm`.
    pub fn for_now(self) -> Self {
        Self { is_final: false, ..self }
    }

    pub fn is(self, reason: Reason) -> bool {
        self.reason == Some(reason)
    }

    /// Whether it shows that the call got past the permission check.
    pub fn proves_start(self) -> bool {
        use Reason::*;
        self.outcome == Outcome::Ok
            || matches!(self.reason, Some(Killed | Timeout | Running))
            || self.exit_code.is_some_and(|code| code >= 0)
    }
}
