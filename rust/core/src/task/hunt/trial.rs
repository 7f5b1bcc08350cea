//! Takes a transcript's events in order, and keeps what the later ones depend on.

use std::collections::HashMap;

use agentspoor_rules::{Kind, Which};
use agentspoor_shell::{has_drive, resolve};

use super::Hunt;
use super::evidence::Part;
use super::fields::Fields;
use super::hearing::{Found, Hearing};
use super::history::{History, Written};
use super::memo::Memo;
use super::surroundings::Surroundings;
use crate::model::{Dialect, Event, EventType, FileStep, Step, change, known};
use crate::read::Settlement;

pub struct Trial<'a> {
    hunt: &'a Hunt,
    pub around: &'a Surroundings<'a>,
    memo: &'a mut Memo,
    is_skim: bool,
    events: u64,
    pub unparsed: u64,
    /// A database holds many sessions, one after another.
    session: String,
    /// The folder of the first call.
    project: Option<String>,
    /// By agent, its permission mode and the id of its first call under that.
    modes: HashMap<String, (String, String)>,
    history: History,
}

impl<'a> Trial<'a> {
    pub fn new(
        hunt: &'a Hunt,
        around: &'a Surroundings,
        memo: &'a mut Memo,
        is_skim: bool,
    ) -> Self {
        let (events, unparsed, session, project, modes, history) = Default::default();
        Self { hunt, around, memo, is_skim, events, unparsed, session, project, modes, history }
    }

    pub fn depends_on_verdicts(&self) -> bool {
        self.history.depends_on_verdicts.get()
    }

    pub fn settle(&mut self, said: &Settlement) {
        self.history.settle(said.call_id, said.verdict.outcome);
    }

    /// Returns whether it is the agent's first call under its permission mode.
    fn note_call(&mut self, event: &Event) -> bool {
        let stamp = event.stamp;
        if event.at.line.is_none() && self.session != stamp.session {
            self.session.clone_from(&stamp.session);
            (self.project, self.modes, self.history) = Default::default();
        }
        if self.project.is_none() {
            self.project = known(&stamp.cwd).map(|cwd| resolve(None, cwd));
        }
        let (mode, id) = (&stamp.permission_mode, event.call.map_or("", |call| call.id));
        match self.modes.get(&stamp.agent) {
            _ if mode.is_empty() => false,
            // A call can come again, as when a hook has rewritten it.
            Some((known, first)) if known == mode => first == id && !id.is_empty(),
            _ => {
                self.modes.insert(stamp.agent.clone(), (mode.clone(), id.to_owned()));
                true
            }
        }
    }

    pub fn of(&mut self, event: &Event) -> Vec<Found> {
        self.events += 1;
        let kind = match event.r#type {
            EventType::Call => Kind::Call,
            EventType::Result => Kind::Response,
            EventType::Prompt | EventType::Command => Kind::Input,
            _ => Kind::Other,
        };
        let (hunt, around, mut found) = (self.hunt, self.around, Vec::new());
        if kind != Kind::Call && !hunt.rules.wants(kind) && !hunt.job.naive {
            return found;
        }
        let mut fields = Fields::new(event, around, self.events);
        fields.first_in_mode = kind == Kind::Call && self.note_call(event);
        let input = fields.input();
        let cwd = (!input.steps.is_empty())
            .then(|| change::working_folder(input, known(&event.stamp.cwd)))
            .flatten();
        let hearing = Hearing {
            hunt,
            around,
            fields: &fields,
            project: self.project.as_deref(),
            cwd: cwd.as_deref().filter(|cwd| !cwd.contains('\0')),
            on_windows: input.dialect == Dialect::PowerShell || has_drive(&event.stamp.cwd),
            wants_evidence: !self.is_skim,
        };
        for step in &input.steps {
            match step {
                Step::File(file @ FileStep { effect, edits, .. }) => {
                    let path = &resolve(hearing.cwd, &file.path);
                    hearing.file_step(&mut found, path, file);
                    self.history.note(Written {
                        call_id: event.call.map_or("", |call| call.id),
                        by_command: false,
                        path,
                        effect: *effect,
                        appends: false,
                        edits,
                        makers: &[],
                    });
                }
                Step::Run { command, field } => {
                    match hearing.quiet(command, self.memo, &self.history) {
                        Some(activity) => hearing.remember(activity, &mut self.history),
                        None => hearing.run_step(&mut found, command, field, &mut self.history),
                    }
                }
            }
        }
        hearing.try_rules(&mut found, &hearing.fact(kind), Part::Whole, Which::All);
        self.unparsed += u64::from(fields.unparsed.get());
        found
    }
}
