//! `PreToolUse` hooks that let a call run, perhaps with another input.

use std::collections::VecDeque;

use super::TOOLS;
use crate::io::json::{self, Value};
use crate::model::Authority;
use crate::read::Out;

const RECENT: usize = 16;
/// A longer input is not kept, so a hook that hands it back is taken to have changed it.
const LONGEST: usize = 2 << 10;

#[derive(Default)]
pub struct Hooks {
    /// The ids and inputs of the latest calls.
    inputs: VecDeque<(String, Vec<u8>)>,
    /// The latest calls for which a hook gave an input.
    answered: VecDeque<String>,
}

impl Hooks {
    pub fn note_call(&mut self, id: &str, input: Value) {
        if input.raw().len() <= LONGEST {
            let spare = (self.inputs.len() == RECENT).then(|| self.inputs.pop_back()).flatten();
            let (mut call, mut bytes) = spare.unwrap_or_default();
            id.clone_into(&mut call);
            input.raw().clone_into(&mut bytes);
            self.inputs.push_front((call, bytes));
        }
    }

    fn is_unchanged(&self, call: &str, input: Value) -> bool {
        let asked = self.inputs.iter().find(|(id, _)| id == call);
        asked.and_then(|(_, bytes)| json::with_parsed(bytes, |own| own.to_owned()))
            == Some(input.to_owned())
    }

    pub fn succeeded(&mut self, attachment: Value, out: &mut Out) {
        let [name, call, printed] = attachment.pick(["hookName", "toolUseID", "stdout"]);
        let (name, call) = (name.text(), call.text());
        let Some(tool) = name.strip_prefix("PreToolUse:") else { return };
        json::with_parsed(printed.text().trim().as_bytes(), |reply| {
            let [decision, input] =
                reply.get("hookSpecificOutput").pick(["permissionDecision", "updatedInput"]);
            if input.is_object() && !decision.is("deny") {
                self.answered.truncate(RECENT);
                self.answered.push_front(call.to_string());
                if !self.is_unchanged(&call, input) {
                    out.rewritten(TOOLS.call(&call, tool), input);
                }
            }
            if decision.is("allow") {
                out.allowed(&call, Authority::Hook);
            }
        });
    }

    pub fn has_answered(&self, call: &str) -> bool {
        self.answered.iter().any(|id| id == call)
    }
}
