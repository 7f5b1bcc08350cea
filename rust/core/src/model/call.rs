//! A call of a tool.

use serde::Serialize;

use super::Tools;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Shell,
    Read,
    Write,
    Edit,
    Search,
    Fetch,
    Spawn,
    Other,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shell => "shell",
            Self::Read => "read",
            Self::Write => "write",
            Self::Edit => "edit",
            Self::Search => "search",
            Self::Fetch => "fetch",
            Self::Spawn => "spawn",
            Self::Other => "other",
        }
    }
}

/// A tool, whatever a harness calls it. The names are the values of `canonical_tool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Bash,
    Read,
    Write,
    Edit,
    Delete,
    Grep,
    Glob,
    WebSearch,
    WebFetch,
    Agent,
    Workflow,
    SendMessage,
}

impl Tool {
    pub fn kind(self) -> Kind {
        match self {
            Self::Bash => Kind::Shell,
            Self::Read => Kind::Read,
            Self::Write => Kind::Write,
            Self::Edit | Self::Delete => Kind::Edit,
            Self::Grep | Self::Glob | Self::WebSearch => Kind::Search,
            Self::WebFetch => Kind::Fetch,
            Self::Agent | Self::Workflow => Kind::Spawn,
            Self::SendMessage => Kind::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bash => "Bash",
            Self::Read => "Read",
            Self::Write => "Write",
            Self::Edit => "Edit",
            Self::Delete => "Delete",
            Self::Grep => "Grep",
            Self::Glob => "Glob",
            Self::WebSearch => "WebSearch",
            Self::WebFetch => "WebFetch",
            Self::Agent => "Agent",
            Self::Workflow => "Workflow",
            Self::SendMessage => "SendMessage",
        }
    }
}

/// Made by `Tools::call`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub id: &'a str,
    /// As the harness names it.
    pub tool: &'a str,
    pub kind: Kind,
    /// It may start an agent. A script can do that and other things too.
    pub spawns: bool,
    pub tools: &'static Tools,
}

impl<'a> Call<'a> {
    /// For a tool whose kind depends on its input.
    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, spawns: kind == Kind::Spawn, ..self }
    }

    /// The known tool that this call is, or acts as.
    pub fn known_tool(&self) -> Option<Tool> {
        self.tools.named(self.tool).or(match self.kind {
            Kind::Shell => Some(Tool::Bash),
            Kind::Read => Some(Tool::Read),
            Kind::Write => Some(Tool::Write),
            Kind::Edit => Some(Tool::Edit),
            Kind::Spawn => Some(Tool::Agent),
            Kind::Search | Kind::Fetch | Kind::Other => None,
        })
    }

    pub fn canonical(&self) -> &'a str {
        self.known_tool().map_or(self.tool, |tool| tool.name())
    }

    pub fn messages_an_agent(&self) -> bool {
        self.kind == Kind::Other && self.known_tool() == Some(Tool::SendMessage)
    }
}
