//! What a person asked, and what else can set an agent going.

use serde::Serialize;

use super::time::Micros;

#[derive(Clone, Serialize)]
pub struct Prompt {
    pub text: String,
    pub time: Option<Micros>,
    pub line: Option<u64>,
    /// The transcript that holds it, if that is another session's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// What the agent had asked, if the text is no more than an assent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TriggerKind {
    Schedule,
    Peer,
    Plan,
    Goal,
    Notification,
}

/// A machine's words that started a turn.
#[derive(Clone, Serialize)]
pub struct Trigger {
    pub kind: TriggerKind,
    pub text: String,
    pub time: Option<Micros>,
    pub line: Option<u64>,
}

/// Where the person's words behind a trigger are.
pub enum Behind<'a> {
    /// No person's words are known to have led to it.
    Nobody,
    /// The prompt that is in force.
    Current,
    /// The prompt of this earlier call of the same file, or nobody if it has no such call.
    Call(&'a str),
    Elsewhere(Prompt),
}
