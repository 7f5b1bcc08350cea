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
}

/// Fills a field of an identity from the first record that has it.
#[inline]
pub fn first(field: &mut Option<String>, value: Value) {
    if field.is_none() {
        *field = value.string();
    }
}
