//! Which of a person's prompts an event descends from, and through which trigger.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::io::json;
use crate::model::assent::{is_assent, question_in};
use crate::model::{Behind, Event, EventType, Origin, Prompt, Trigger, TriggerKind};

/// A trigger's text is cut to this many bytes, after masking.
const TRIGGER_LENGTH: usize = 2000;
/// Records, and bytes of prompts, that are remembered for their descendants: at least this many.
const REMEMBERED: (usize, usize) = (100_000, 16 << 20);

/// Room for this many is made at once, which costs less than growing to it.
const USUAL: usize = 400;

/// A prompt and a trigger, masked.
#[derive(Clone, Default)]
pub struct Cause {
    pub prompt: Option<Arc<Prompt>>,
    pub trigger: Option<Arc<Trigger>>,
}

#[derive(Default)]
struct Turn {
    /// With the agent's whole message as its `question`.
    prompt: Option<Rc<Prompt>>,
    trigger: Option<Trigger>,
    /// Masking costs, so it is done only if someone asks.
    masked: OnceCell<Cause>,
}

impl Turn {
    fn masked(&self, mask: impl Fn(&str) -> String) -> Cause {
        let prompt = |own: &Prompt| Prompt {
            text: mask(&own.text),
            question: own.question.as_ref().and_then(|message| question_in(&mask(message))),
            path: own.path.clone(),
            ..*own
        };
        let trigger = |own: &Trigger| {
            let mut text = mask(&own.text);
            if text.len() > TRIGGER_LENGTH {
                text.replace_range(text.floor_char_boundary(TRIGGER_LENGTH).., "…");
            }
            Trigger { text, ..*own }
        };
        let both = || Cause {
            prompt: self.prompt.as_deref().map(prompt).map(Arc::new),
            trigger: self.trigger.as_ref().map(trigger).map(Arc::new),
        };
        self.masked.get_or_init(both).clone()
    }
}

/// Follows a file's records. Where they name no parent, each descends from the one above it.
#[derive(Default)]
pub struct Prompts {
    session: String,
    turn: Rc<Turn>,
    /// By the hash of a record's or a call's id. The second map is the older one.
    turns: [HashMap<u64, Rc<Turn>>; 2],
    text_bytes: usize,
    record: Option<u64>,
    /// The turn that a person's words in a call's result broke into. The results of the calls
    /// beside it still descend from that turn, but the agent reads them all together.
    interrupted: Option<Rc<Turn>>,
    after_result: bool,
    /// The turn before the latest prompt.
    replaced: Option<Rc<Turn>>,
    /// The agent has not answered the latest prompt yet.
    unanswered: bool,
    /// The agent's last words, still escaped, and the turn that they ended.
    message: (Vec<u8>, Option<Rc<Turn>>),
    /// What a person typed straight to a subagent.
    to_agent: HashMap<String, Rc<Turn>>,
}

impl Prompts {
    fn find(&self, id: u64) -> Option<&Rc<Turn>> {
        self.turns.iter().find_map(|turns| turns.get(&id))
    }

    fn remember(&mut self, id: u64) {
        if self.turns[0].len() >= REMEMBERED.0 || self.text_bytes >= REMEMBERED.1 {
            self.turns[1] = std::mem::take(&mut self.turns[0]);
            self.text_bytes = 0;
        }
        if self.turns[0].capacity() == 0 {
            self.turns[0].reserve(USUAL);
        }
        self.turns[0].insert(id, self.turn.clone());
    }

    fn start(&mut self, prompt: Option<Rc<Prompt>>, trigger: Option<Trigger>) {
        self.text_bytes += trigger.as_ref().map_or(0, |trigger| trigger.text.len());
        self.turn = Rc::new(Turn { prompt, trigger, ..Turn::default() });
        if let Some(record) = self.record {
            self.remember(record);
        }
    }

    pub(super) fn begin(&mut self) {
        (self.record, self.after_result) = (None, false);
    }

    pub(super) fn knows(&self, id: &[u8]) -> bool {
        self.find(xxh3_64(id)).is_some()
    }

    pub(super) fn descend(&mut self, id: &[u8], parent: &[u8]) {
        let id = xxh3_64(id);
        let above = self.find(id).or_else(|| self.find(xxh3_64(parent)));
        let is_beside =
            |turn: &Rc<Turn>| self.interrupted.as_ref().is_some_and(|t| Rc::ptr_eq(t, turn));
        if let Some(turn) = above.filter(|turn| !Rc::ptr_eq(turn, &self.turn) && !is_beside(turn)) {
            self.turn = turn.clone();
        }
        self.record = Some(id);
        self.remember(id);
    }

    pub(super) fn note(&mut self, event: &Event) {
        let agent = &event.stamp.agent;
        match event.r#type {
            EventType::Prompt => self.prompt(event),
            EventType::Brief if !self.to_agent.is_empty() => _ = self.to_agent.remove(agent),
            EventType::Result => self.after_result = true,
            EventType::Call | EventType::Message | EventType::Thinking => self.act(event),
            _ => {}
        }
    }

    fn act(&mut self, event: &Event) {
        if let Some(call) = event.call.filter(|_| !event.stamp.origin.is_repeat()) {
            self.remember(xxh3_64(call.id.as_bytes()));
        }
        if !event.stamp.agent.is_empty() || event.stamp.origin.is_repeat() {
            return;
        }
        (self.interrupted, self.unanswered, self.message.1) = (None, false, None);
        let said = event.bodies.first().filter(|_| event.r#type == EventType::Message);
        if let Some(value) = said.and_then(|body| body.value()) {
            let text = value.items().last().map_or(value, |block| block.get("text"));
            text.raw().clone_into(&mut self.message.0);
            self.message.1 = text.is_string().then(|| self.turn.clone());
        }
    }

    fn prompt(&mut self, event: &Event) {
        let (text, agent) = (event.text(), &event.stamp.agent);
        let latest = if agent.is_empty() { Some(&self.turn) } else { self.to_agent.get(agent) };
        let latest = latest.and_then(|turn| turn.prompt.as_ref());
        if event.stamp.origin == Origin::Echo
            && latest.is_some_and(|own| own.text.contains(text.trim()))
        {
            return;
        }
        let asked = self.message.1.as_ref().is_some_and(|turn| Rc::ptr_eq(turn, &self.turn))
            && (event.at.line.is_some() || self.session == event.stamp.session)
            && is_assent(&text);
        let question = asked.then(|| json::unescape(&self.message.0).into_owned());
        self.text_bytes += text.len() + question.as_ref().map_or(0, String::len);
        // The harness itself answers most slash commands.
        let is_for_agent = !text.starts_with('/');
        let (time, line) = (event.stamp.time, event.at.line);
        let prompt = Some(Rc::new(Prompt { text, time, line, path: None, question }));
        if !agent.is_empty() {
            self.to_agent.insert(agent.clone(), Rc::new(Turn { prompt, ..Turn::default() }));
            return;
        }
        self.session.clone_from(&event.stamp.session);
        self.interrupted = self.after_result.then(|| self.turn.clone());
        self.unanswered = is_for_agent;
        self.replaced = Some(self.turn.clone());
        self.start(prompt, None);
    }

    pub(super) fn retract(&mut self) {
        if let Some(turn) = self.replaced.take() {
            self.turn = turn;
            self.record.into_iter().for_each(|record| self.remember(record));
        }
    }

    pub(super) fn trigger(&mut self, trigger: Trigger, behind: Behind) {
        // A notice that arrives together with a prompt did not start the turn.
        if self.unanswered && trigger.kind == TriggerKind::Notification {
            return;
        }
        let prompt = match behind {
            Behind::Nobody => None,
            Behind::Current => self.turn.prompt.clone(),
            Behind::Call(id) => self.find(xxh3_64(id.as_bytes())).and_then(|t| t.prompt.clone()),
            Behind::Elsewhere(prompt) => Some(Rc::new(prompt)),
        };
        self.start(prompt, Some(trigger));
    }

    /// A person's prompt was here, and is lost. The one before is no longer in force, unless what
    /// is left of this one, its `start`, shows that it only repeated it.
    pub(super) fn lose(&mut self, start: Option<&str>) {
        // The cut may have run through an escape or a character.
        let start =
            start.map(|own| own.trim().trim_end_matches(['\\', char::REPLACEMENT_CHARACTER]));
        let repeats = self.turn.prompt.as_ref().zip(start).is_some_and(|(p, s)| p.text.contains(s));
        if !repeats {
            self.start(None, None);
        }
    }

    /// The prompt in force, not masked.
    pub fn current(&self) -> Option<Prompt> {
        self.turn.prompt.as_deref().cloned()
    }

    /// A subagent has a cause here only if a person wrote to it. Otherwise its spawn has it.
    pub fn cause(&self, event: &Event, mask: impl Fn(&str) -> String) -> Cause {
        let stamp = event.stamp;
        // A database holds many sessions, and rows that have lost their place in one.
        let is_astray = event.at.line.is_none()
            && (self.session != stamp.session || stamp.origin == Origin::Doubtful);
        let turn =
            if stamp.agent.is_empty() { Some(&self.turn) } else { self.to_agent.get(&stamp.agent) };
        turn.filter(|_| !is_astray).map(|turn| turn.masked(mask)).unwrap_or_default()
    }
}
