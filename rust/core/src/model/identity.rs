//! What a file says about its own session and agent.

use serde::Serialize;

use super::time::Micros;
use crate::io::json::Value;

/// Whose transcript a file is.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Identity {
    /// The root session, at any depth.
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    /// The session or agent that this one says it came from.
    pub parent_id: Option<String>,
    /// Other names by which a spawning call's result may know this agent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The id that a desktop app shows for the session, if that is not the one in its records.
    pub app_id: Option<String>,
    pub cwd: Option<String>,
    pub started: Option<Micros>,
    pub updated: Option<Micros>,
    pub version: Option<String>,
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<String>,
    pub branch: Option<String>,
    /// The session that this one was forked from.
    pub forked_from: Option<String>,
    /// The harness's id for the turn of the main agent that this agent began in.
    pub turn_id: Option<String>,
    /// Each permission mode in the records that were read, in the order first seen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub permission_modes: Vec<String>,
    /// One of them let calls run with no check.
    pub bypassed: bool,
}

/// Fills a field of an identity from the first record that has it.
#[inline]
pub fn first(field: &mut Option<String>, value: Value) {
    if field.is_none() {
        *field = value.string();
    }
}
