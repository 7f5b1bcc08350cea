//! Code mode. What a script runs is recorded under ids of its own, and can outlast the script.

use std::collections::VecDeque;

use super::tools::{SCRIPT, TOOLS};
use crate::model::{Call, Kind};

#[derive(Clone, Default)]
struct Script {
    id: String,
    text: String,
    /// Set if the script itself is still running, and not just a process that it started.
    cell: Option<i64>,
}

#[derive(Default)]
pub struct Scripts {
    latest: Script,
    answered: bool,
    /// Those that had something running when their output was written.
    lingering: VecDeque<Script>,
    /// The cell that the latest call names.
    pub awaited: Option<i64>,
}

/// Whether every tool that a script calls is one for working with other agents.
fn only_delegates(script: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    script.split("tools.").skip(1).all(|rest| {
        let (name, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
        let delegates = ["_agent", "_agents", "send_input", "send_message", "wait"];
        !after.starts_with('(')
            || !name.starts_with("mcp__") && delegates.iter().any(|end| name.ends_with(end))
    })
}

impl Scripts {
    pub fn start<'a>(&mut self, id: &'a str, text: &str) -> Call<'a> {
        let uses = |tool: &str| text.contains(tool);
        let kind = match () {
            () if uses("exec_command(") || uses("shell_command(") => Kind::Shell,
            () if uses("apply_patch(") => Kind::Edit,
            () if uses("spawn_agent(") && only_delegates(text) => Kind::Spawn,
            () => Kind::Other,
        };
        id.clone_into(&mut self.latest.id);
        text[..text.floor_char_boundary(64 << 10)].clone_into(&mut self.latest.text);
        self.answered = false;
        Call { kind, spawns: uses("spawn_agent"), ..TOOLS.call(id, SCRIPT) }
    }

    pub fn is_latest(&self, id: &str) -> bool {
        id == self.latest.id
    }

    pub fn end_latest(&mut self) {
        self.answered = true;
    }

    pub fn keep_latest(&mut self, cell: Option<i64>) {
        self.lingering.truncate(31);
        self.lingering.push_front(Script { cell, ..self.latest.clone() });
    }

    /// Damaged bytes may have been the next script, and then what follows is not the last one's.
    pub fn note_damage(&mut self) {
        if self.answered {
            self.latest = Script::default();
        }
    }

    /// The script that ran this command: the latest, unless only a lingering one spells it out.
    pub fn owner(&self, command: &str) -> Option<&str> {
        let spelled = || {
            let quoted = serde_json::Value::from(command).to_string();
            let forms = [command, &quoted[1..quoted.len() - 1]];
            let mut open =
                (!self.answered).then_some(&self.latest).into_iter().chain(&self.lingering);
            open.find(|script| forms.iter().any(|form| script.text.contains(form)))
        };
        let may_be_late = !command.is_empty() && !self.lingering.is_empty();
        let script = may_be_late.then(spelled).flatten().unwrap_or(&self.latest);
        (!script.id.is_empty()).then_some(&script.id)
    }

    /// Whether an output, or a `wait`, is still to give the outcome of this call.
    pub fn has_more_to_say(&self, id: &str) -> bool {
        let lingering = self.lingering.iter().find(|script| script.id == id);
        lingering.map_or(self.is_latest(id), |script| script.cell.is_some())
    }

    /// The script that the latest `wait` is for.
    pub fn waited_for(&self) -> &str {
        let named = |script: &&Script| script.cell.is_some() && script.cell == self.awaited;
        &self.lingering.iter().find(named).unwrap_or(&self.latest).id
    }
}
