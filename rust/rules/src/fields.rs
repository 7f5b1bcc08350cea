//! The kinds of fact, and which fields each has.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A simple command.
    Process,
    Call,
    FileWrite,
    FileRead,
    Response,
    Input,
    /// Any other event.
    Other,
}

const WORDS: &str = "Image CommandLine ParentImage ParentCommandLine OriginalFileName program \
    arguments options operands subcommand environment stdin stdin_file stdin_from code_from \
    remote_host script";
const OF_FILES: &str = "effect recursive place";
const OF_CALLS: &str = "command target url file_path diff input unparsed first_in_mode";
const OF_EVENTS: &str = "event_type content tool_name role type harness session_id cwd time \
    time_estimated path line field call_id tool canonical_tool kind text";
const FROM_OTHER_RECORDS: &str = "outcome outcome_reason exit_code allowed_by ran_instead \
    permission_mode checks first_in_mode model agent_id agent_type event_id";

fn listed(names: &str, field: &str) -> bool {
    names.split_ascii_whitespace().any(|name| name == field)
}

/// For a field that has only a few values.
pub fn values_of(field: &str) -> Option<&'static str> {
    Some(match field {
        "outcome" => "ok, failed, denied, unknown",
        "allowed_by" => "person, rule, hook, reviewer, mode",
        "kind" => "shell, read, write, edit, search, fetch, spawn, other",
        "effect" => "read, write, delete, move",
        "place" => "project, whole-project, temporary, outside, unknown",
        "checks" => "asked, sandboxed, bypassed",
        _ => return None,
    })
}

pub fn is_word(field: &str) -> bool {
    listed(WORDS, field)
}

pub fn comes_from_other_records(field: &str) -> bool {
    listed(FROM_OTHER_RECORDS, field) || field == "session_id"
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Process,
        Self::Call,
        Self::FileWrite,
        Self::FileRead,
        Self::Response,
        Self::Input,
        Self::Other,
    ];

    pub fn event_type(self) -> Option<&'static str> {
        Some(match self {
            Self::Process | Self::Call => "tool_call",
            Self::FileWrite => "file_write",
            Self::FileRead => "file_read",
            Self::Response => "tool_response",
            Self::Input => "user_input",
            Self::Other => return None,
        })
    }

    pub(crate) fn has(self, field: &str) -> bool {
        let is_file = matches!(self, Self::FileWrite | Self::FileRead);
        if is_word(field) || field == "CurrentDirectory" {
            is_file || self == Self::Process
        } else if listed(OF_FILES, field) {
            is_file
        } else if listed(OF_CALLS, field) || field.starts_with("input.") {
            is_file || matches!(self, Self::Process | Self::Call)
        } else {
            listed(OF_EVENTS, field) || listed(FROM_OTHER_RECORDS, field)
        }
    }
}
