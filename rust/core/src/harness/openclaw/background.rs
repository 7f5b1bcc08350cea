//! Calls whose work goes on after their result: commands, requests for approval, and children.

use std::collections::BTreeMap;

use super::lineage::Lineage;
use super::tools::PROCESS;
use super::verdict::{of_command, of_refusal};
use super::wording::{CHILD_ENDINGS, COMPLETION, EXEC_DENIED, EXEC_ENDED};
use crate::harness::{leading_id, meaning, number_after};
use crate::io::json::Value;
use crate::model::{Call, Kind, Reason, Verdict};
use crate::read::Out;

/// A notice gives only this much of a process's name.
const SHORT_NAME: usize = 8;

#[derive(Default)]
pub struct Background {
    /// By the name of a process or the id of an approval: the call that waits for it.
    commands: BTreeMap<String, String>,
    /// By a child's key: the call that started it.
    children: BTreeMap<String, String>,
}

impl Background {
    pub fn result(&mut self, call: Call, details: Value, out: &mut Out) {
        let [process, approval, child] =
            details.pick(["sessionId", "approvalId", "childSessionKey"]);
        if call.kind == Kind::Shell {
            let name = approval.or(process).string();
            self.commands.extend(name.map(|name| (name, call.id.to_owned())));
        } else if call.spawns {
            self.children.extend(child.string().map(|key| (key, call.id.to_owned())));
        } else if call.tool == PROCESS
            && details.any(&["exitCode", "exitSignal"]).exists()
            && let Some(verdict) = of_command(details)
            && let Some(started) = self.commands.get(&*process.text())
        {
            out.settle(started, verdict, &details.get("aggregated").text());
        }
    }

    /// The one command that a notice can mean.
    fn command(&self, name: &str) -> Option<&String> {
        let later = self.commands.range(name.to_owned()..);
        let mut fits = later.take_while(|(own, _)| own.starts_with(name)).map(|(_, call)| call);
        let only = fits.next().filter(|_| name.len() >= SHORT_NAME && fits.next().is_none());
        self.commands.get(name).or(only)
    }

    /// Reads one line such as `Exec finished (gateway id=…, code 0)`. Returns the call it is about.
    pub fn notice(&self, line: &str, out: &mut Out) -> Option<String> {
        let mut openings = EXEC_ENDED.iter().chain([&EXEC_DENIED]);
        let about = openings.find_map(|words| line.strip_prefix(words))?.split(')').next()?;
        let call = self.command(leading_id(about.split_once("id=").map_or(about, |(_, id)| id)))?;
        let verdict = of_refusal(line).unwrap_or(match number_after(about, ", code ") {
            Some(code) => Verdict::of_exit(code),
            None if about.ends_with(", timeout") => Verdict::of(Reason::Timeout),
            None if about.contains(", signal ") => Verdict::of(Reason::Killed),
            None => Verdict::UNRECOGNISED,
        });
        out.settle(call, verdict, line);
        Some(call.clone())
    }

    pub fn spawn_of(&self, key: &str) -> Option<String> {
        self.children.get(key).cloned()
    }

    /// Reads a child's report, and returns the call that started it. The child's own words come
    /// after the fields, and are not looked at.
    pub fn report(&self, text: &str, out: &mut Out) -> Option<String> {
        let report = text.split_once(COMPLETION)?.1;
        let fields = report.trim_start().lines().take_while(|line| !line.is_empty());
        let field = |name| fields.clone().find_map(|line| line.strip_prefix(name));
        let call = self.spawn_of(field("session_key: ")?.trim())?;
        let status = field("status: ").unwrap_or_default();
        if let Some(verdict) = meaning(CHILD_ENDINGS, status) {
            out.settle(&call, verdict, status);
        }
        Some(call)
    }

    /// For the children that have sent no report, the index may know.
    pub fn finish(&self, lineage: &Lineage, out: &mut Out) {
        for (key, call) in &self.children {
            if out.verdict(call).is_some_and(|own| own.is(Reason::Running))
                && let Some(verdict) = lineage.ending(key)
            {
                out.revise(call, verdict, "");
            }
        }
    }
}
