//! An approved plan can be carried out in a new session, which opens with it in the user role.

use std::path::Path;

use super::wording::{PLAN, PLAN_SOURCE};
use super::{is_transcript, project_folder, session_files};
use crate::harness::{Context, Table, leading_id};
use crate::io::disk::files_below;
use crate::io::json::Value;
use crate::model::time::Micros;
use crate::model::{Event, EventType, Prompt};
use crate::read::{self, Prompts, Sink, State};

pub const TOOL: &str = "ExitPlanMode";
/// A plan's session can be stamped a little before the result that approved it.
const SLACK: Micros = 2_000_000;

/// The id of the session that made this plan. The path around it is of another machine.
fn source(plan: &str) -> Option<&str> {
    let path = plan.strip_prefix(PLAN)?.rsplit_once(PLAN_SOURCE)?.1.lines().next()?;
    path.rsplit(['/', '\\']).next().map(leading_id)
}

/// Finds the prompt behind the last plan that was put forward before a time.
struct Planning {
    before: Option<Micros>,
    prompts: Prompts,
    found: Option<Prompt>,
}

impl Sink for Planning {
    fn prompts(&mut self) -> Option<&mut Prompts> {
        Some(&mut self.prompts)
    }

    fn event(&mut self, event: &Event) {
        let in_time = event.stamp.time.zip(self.before).is_none_or(|(own, before)| own <= before);
        let plans = event.call.is_some_and(|call| call.tool == TOOL);
        if plans && event.r#type == EventType::Call && (in_time || self.found.is_none()) {
            self.found = self.prompts.current();
        }
    }
}

/// The person's words that a plan was made for.
pub fn prompt(plan: &str, time: Option<Micros>, near: &Path, context: Context) -> Option<Prompt> {
    let files = session_files(near, source(plan)?, context).into_iter();
    files.filter(|file| file != near).find_map(|file| {
        let mut sink = Planning { before: time, prompts: Prompts::default(), found: None };
        read::look_up(&file, context.shallow(), &mut sink)?;
        Some(Prompt { path: Some(file.to_string_lossy().into_owned()), ..sink.found? })
    })
}

/// Stops at a file's first words, and keeps the planning session that they name.
#[derive(Default)]
struct Opening(Option<String>);

impl Sink for Opening {
    fn event(&mut self, event: &Event) {
        if event.r#type == EventType::Brief {
            self.0 = source(event.text().trim_start()).map(str::to_owned);
        }
    }

    fn end(&mut self, _: Option<Value>, state: &State) -> bool {
        self.0.is_none() && state.records < 20
    }
}

/// Whether a session that carries out a plan of this one's started in a span of time.
pub fn was_taken_up(
    session: &str,
    span: [Option<Micros>; 2],
    near: &Path,
    context: Context,
) -> bool {
    let project = project_folder(near);
    let by_source = context.table("plans", &project, || {
        let mut table = Table::new();
        for file in files_below(&project, 0).into_iter().filter(|file| is_transcript(file)) {
            let mut opening = Opening::default();
            read::look_up(&file, context.shallow(), &mut opening);
            table.entry(opening.0.unwrap_or_default()).or_default().push(file);
        }
        table.remove("");
        table
    });
    by_source.get(session).into_iter().flatten().any(|file| {
        let started = context.header(file).and_then(|identity| identity.started);
        let [after, before] = span.map(|limit| limit.zip(started));
        after.is_none_or(|(after, started)| after <= started + SLACK)
            && before.is_none_or(|(before, started)| started <= before)
    })
}
