//! Takes a transcript's events in order, and keeps what the later ones depend on.

use std::collections::HashMap;

use agentspoor_rules::{About, Kind, Which};
use agentspoor_shell::resolve;

use super::Hunt;
use super::evidence::Part;
use super::fields::Fields;
use super::hearing::{Found, Hearing};
use super::history::History;
use super::memo::Memo;
use super::surroundings::Surroundings;
use crate::model::{Event, EventType, known};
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

    /// The most versions of an earlier file that the calls since the last asking have run.
    pub fn take_versions_used(&self) -> usize {
        self.history.versions_used.take()
    }

    pub fn pass_over(&mut self, event: &Event) {
        self.events += 1;
        if event.r#type == EventType::Call {
            self.note_call(event);
        }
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
        let (project, wants_evidence) = (self.project.as_deref(), !self.is_skim);
        let (fields, cwd, on_windows) = (&fields, None, false);
        let hearing = Hearing { hunt, around, fields, project, cwd, on_windows, wants_evidence };
        if !hearing.at_a_glance(&mut found, self.memo, &mut self.history) {
            hearing.steps(&mut found, self.memo, &mut self.history);
        }
        hearing.try_rules(&mut found, &hearing.fact(kind), Part::Whole, Which::All);
        self.unparsed += u64::from(fields.unparsed.get());
        let about = |own: &Found| &hunt.rules.about[own.number];
        let all: Vec<_> = found.iter().map(|own| (own.order, about(own))).collect();
        found.retain(|own| {
            let outranks =
                |&(order, other): &(_, &About)| order == own.order && other.outranks(about(own));
            !own.ties.is_empty() || !all.iter().any(outranks)
        });
        found
    }
}
