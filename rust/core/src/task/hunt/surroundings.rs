//! What only other records and files say about an event. Each is read when a rule first asks.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::harness::Source;
use crate::io::disk::{Opened, Window};
use crate::model::time::Micros;
use crate::model::{Checks, Event};
use crate::read::{self, Each, Header};
use crate::scan::Shared;
use crate::task::fate::{Fate, LookAhead};

pub type Mode = (String, Checks);

pub struct Surroundings<'a> {
    pub shared: &'a Shared,
    pub source: &'a Source,
    pub opened: &'a Opened,
    fates: OnceCell<HashMap<u64, Box<Fate>>>,
    inherited: OnceCell<Option<Mode>>,
    agent_type: OnceCell<Option<String>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(shared: &'a Shared, source: &'a Source, opened: &'a Opened) -> Self {
        let (fates, inherited, agent_type) = Default::default();
        Self { shared, source, opened, fates, inherited, agent_type }
    }

    /// By the number of the event in its file.
    pub fn fate(&self, number: u64) -> Option<Fate> {
        let fates = self.fates.get_or_init(|| {
            let mut sink = LookAhead::new(self.source.harness(), &self.shared.masker, 0);
            let (context, window) = (self.shared.context(), &mut Window::default());
            // What stops this reading also stops the main one, which reports it.
            _ = read::read(self.source, self.opened, window, context, &mut sink);
            sink.into_fates()
        });
        fates.get(&number).map(|fate| (**fate).clone())
    }

    pub fn agent_type(&self) -> Option<&str> {
        self.agent_type
            .get_or_init(|| self.source.harness().agent_type(&self.source.path))
            .as_deref()
    }

    /// The main agent's mode when this one started, if a subagent is sure to have that.
    pub fn inherited_mode(&self) -> Option<&Mode> {
        let passed_on = self.source.description().inherited_modes;
        let find = || {
            let (path, context) = (&self.source.path, self.shared.context());
            let identity = read::look_up(path, context, &mut Header)?.identity;
            let family = self.source.harness().family(path, &identity, context);
            let (main, started) = (family.first().filter(|main| *main != path)?, identity.started?);
            let changes = context.recent("modes", main, || {
                let mut changes = Vec::<(Micros, Mode)>::new();
                let mut sink = Each(|Event { stamp, .. }: &Event| {
                    let is_new = changes.last().is_none_or(|own| own.1.0 != stamp.permission_mode);
                    if let Some(time) = stamp.time.filter(|_| is_new && stamp.agent.is_empty()) {
                        changes.push((time, (stamp.permission_mode.clone(), stamp.checks)));
                    }
                });
                read::look_up(main, context, &mut sink);
                changes
            });
            let (_, mode) = changes.iter().rfind(|(time, _)| *time <= started)?;
            passed_on.contains(&mode.0.as_str()).then(|| mode.clone())
        };
        self.inherited.get_or_init(|| (!passed_on.is_empty()).then(find).flatten()).as_ref()
    }
}
