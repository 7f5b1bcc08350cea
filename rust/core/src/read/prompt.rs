//! Which of a person's prompts an event follows from.

use std::rc::Rc;

use crate::model::{Event, EventType, Origin, Prompt};

/// The latest prompt. A sink gives it every event.
#[derive(Default)]
pub struct CurrentPrompt {
    session: String,
    latest: Option<Prompt>,
    /// Masking costs, so it is done only if someone asks for the prompt.
    masked: Option<Rc<Prompt>>,
}

impl CurrentPrompt {
    pub fn note(&mut self, event: &Event) {
        if event.r#type != EventType::Prompt {
            return;
        }
        let text = event.text();
        if event.stamp.origin == Origin::Echo
            && self.latest.as_ref().is_some_and(|own| own.text.contains(text.trim()))
        {
            return;
        }
        self.session.clone_from(&event.stamp.session);
        self.latest = Some(Prompt { text, time: event.stamp.time, line: event.at.line });
        self.masked = None;
    }

    /// The one before is no longer in force, unless the damaged record only repeated it.
    pub fn lose(&mut self, start: Option<&str>) {
        // The cut may have run through an escape or a character.
        let start =
            start.map(|own| own.trim().trim_end_matches(['\\', char::REPLACEMENT_CHARACTER]));
        self.latest.take_if(|prompt| start.is_none_or(|start| !prompt.text.contains(start)));
    }

    /// None for a subagent's event, whose prompt is that of its spawning call.
    pub fn get(&mut self, event: &Event, mask: impl Fn(&str) -> String) -> Option<Rc<Prompt>> {
        // A database holds many sessions, and rows that have lost their place in one.
        let in_database = event.at.line.is_none();
        if !event.stamp.agent.is_empty()
            || in_database
                && (self.session != event.stamp.session || event.stamp.origin == Origin::Doubtful)
        {
            return None;
        }
        let latest = self.latest.as_ref()?;
        let masked = || Rc::new(Prompt { text: mask(&latest.text), ..*latest });
        Some(self.masked.get_or_insert_with(masked).clone())
    }
}
