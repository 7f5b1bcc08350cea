//! What `summary` needs of a conversation: prompts, what each call came to, modes and endings.
//! Copied history is its source's, and is left out.

use std::collections::{HashMap, HashSet};
use std::io;

use agentspoor_shell::{Command, Setting, Touched, activity, host_of, host_of_socket};

use super::queue::{Queue, Release};
use super::row;
use super::screen::Screen;
use crate::harness::Class;
use crate::io::json::Value;
use crate::model::{Checks, Event, EventType, Kind, Origin, Stamp, Verdict, change, commit, known};
use crate::read::{self, Settlement, Sink, State};
use crate::scan::{Entry, Status, Task, Worker};
use crate::search::mask::Masker;
use crate::wire::{Committing, Deed, Host, Made, Mark};

/// Words in the name of an MCP tool that only looks around, and of any that goes to a URL.
const LOOKS: &[&str] = &[
    "get",
    "list",
    "read",
    "search",
    "find",
    "view",
    "show",
    "describe",
    "resolve",
    "fetch",
    "snapshot",
    "screenshot",
    "status",
];
const VISITS: &[&str] = &["fetch", "navigate", "scrape", "crawl", "download"];
/// A log starts with the latest commits.
const MOST_LOGGED: usize = 32;

pub struct Deeds;

struct DeedSink<'a, 'w> {
    queue: Queue<'a, 'w>,
    screen: Screen<'a>,
    /// By agent, as of its latest record.
    modes: HashMap<String, String>,
    /// The calls whose output may name a git remote.
    with_remote: HashSet<String>,
    with_commit: HashSet<String>,
    ending: Option<Verdict>,
}

fn has_remote(command: &Command) -> bool {
    command.program == "git"
        && matches!(command.operands().first(), Some(&("push" | "pull" | "fetch")))
}

fn has_word(name: &str, words: &[&str]) -> bool {
    let own = name.rsplit("__").next().unwrap_or(name);
    own.split(['_', '-', '.']).any(|word| words.iter().any(|each| word.eq_ignore_ascii_case(each)))
}

fn hosts(names: impl IntoIterator<Item = String>, unchecked: bool) -> impl Iterator<Item = Host> {
    names.into_iter().map(move |name| Host { name, unchecked })
}

fn committing(commands: &[Command]) -> impl Iterator<Item = Committing> {
    commands.iter().enumerate().filter_map(|(at, command)| {
        let (verb, next) = (command.commits()?.to_owned(), commands.get(at + 1));
        let is_muffled = !command.outputs.is_empty()
            || command.options().iter().any(|own| own == "-q" || own == "--quiet")
            || next.is_some_and(|own| own.stdin_from.contains(&command.program));
        Some(Committing { verb, unchecked: command.unchecked, is_last: next.is_none(), is_muffled })
    })
}

impl DeedSink<'_, '_> {
    fn masker(&self) -> &Masker {
        &self.queue.worker.shared.masker
    }

    fn push(&mut self, event: &Event, mut deed: Deed) {
        if self.screen.admits(event) {
            for Host { name, .. } in &mut deed.hosts {
                // In this order, since a credential is known by its case too.
                *name = self.masker().mask(name).to_lowercase();
            }
            self.queue.push(row::of_deed(event, self.queue.source, deed), event, 0);
        }
    }

    fn words(&self, event: &Event) -> Deed {
        let content = row::content(event, self.masker(), false);
        Deed {
            text: content.text,
            target: content.target,
            command: content.command,
            ..Deed::default()
        }
    }

    fn call(&mut self, event: &Event) -> Option<Deed> {
        let (call, input, mut deed) = (event.call?, event.input(), self.words(event));
        if matches!(call.kind, Kind::Fetch | Kind::Other) {
            // Any tool can take a URL, if only to store it.
            let unchecked = call.kind == Kind::Other && !has_word(call.tool, VISITS);
            deed.hosts.extend(hosts(input.url.as_deref().and_then(host_of), unchecked));
        }
        deed.matters = call.tool.starts_with("mcp") && !has_word(call.tool, LOOKS);
        let cwd = change::working_folder(&input, known(&event.stamp.cwd));
        let setting = Setting { cwd: cwd.as_deref(), dialect: input.dialect, script: &|_| None };
        for command in input.commands() {
            let done = activity(command, &setting, &|_| Vec::new());
            deed.matters |= !done.only_looks();
            for command in &done.commands {
                deed.hosts.extend(hosts(command.hosts(), command.unchecked));
            }
            for Touched { touch, .. } in &done.touches {
                deed.hosts.extend(hosts(host_of_socket(&touch.path), touch.unchecked));
            }
            deed.git.extend(committing(&done.commands));
            if done.commands.iter().any(has_remote) {
                self.with_remote.insert(call.id.to_owned());
            }
        }
        if input.only_starts {
            deed.hosts.iter_mut().for_each(|host| host.unchecked = true);
            deed.git.iter_mut().for_each(|own| (own.unchecked, own.is_muffled) = (true, true));
        }
        if !deed.git.is_empty() {
            self.with_commit.insert(call.id.to_owned());
        }
        Some(deed)
    }

    /// None if the result says nothing that its call's row will not.
    fn result(&mut self, event: &Event) -> Option<Deed> {
        let call = event.call?;
        if call.tool.is_empty() {
            // Its call may lie in another piece of the transcript.
            return Some(Deed::default());
        } else if matches!(call.kind, Kind::Edit | Kind::Write) {
            return Some(Deed {
                written: Some((call.tools.written)(event.bodies)?),
                ..Deed::default()
            });
        }
        let output = matches!(call.kind, Kind::Shell | Kind::Other).then(|| event.text())?;
        let masker = &self.queue.worker.shared.masker;
        let made = |(hash, subject): (&str, &str)| Made {
            hash: hash.to_owned(),
            subject: masker.mask(subject).into_owned(),
        };
        let mut deed = Deed {
            made: commit::announced(&output).map(made).collect(),
            made_nothing: commit::NOTHING_MADE.iter().any(|words| output.contains(words)),
            ..Deed::default()
        };
        if self.with_remote.remove(call.id) {
            deed.hosts.extend(hosts(commit::remotes(&output), false));
        }
        let commits = self.with_commit.contains(call.id);
        if commits {
            deed.logged = commit::logged(&output).take(MOST_LOGGED).map(made).collect();
            deed.merges = output.lines().filter(|line| line.starts_with(commit::MERGED)).count();
        }
        (commits || deed.made_nothing || !deed.made.is_empty() || !deed.hosts.is_empty())
            .then_some(deed)
    }

    fn repeat(&mut self, event: &Event) {
        let commits = event.call.is_some_and(|call| self.with_commit.contains(call.id));
        let deed = match (event.r#type, event.stamp.origin) {
            (EventType::Call, Origin::Forked) => {
                Some(Deed { mark: Some(Mark::Copied), ..Deed::default() })
            }
            // The screen may have been shown more of the output than the model was.
            (EventType::Result, Origin::Echo) if commits => self.result(event),
            _ => None,
        };
        deed.into_iter().for_each(|deed| self.push(event, deed));
    }

    fn note_mode(&mut self, record: &Event) {
        let Stamp { agent, permission_mode: mode, checks, .. } = record.stamp;
        if self.modes.get(agent).map_or("", String::as_str) != mode {
            self.modes.insert(agent.clone(), mode.clone());
            let mark = if *checks == Checks::Bypassed { Mark::Bypass } else { Mark::Mode };
            self.push(record, Deed { mark: Some(mark), ..Deed::default() });
        }
    }
}

fn is_own(stamp: &Stamp) -> bool {
    !matches!(stamp.origin, Origin::Echo | Origin::Forked | Origin::Inherited)
}

impl Sink for DeedSink<'_, '_> {
    fn event(&mut self, event: &Event) {
        self.queue.count(event);
        if !is_own(event.stamp) {
            return self.repeat(event);
        }
        self.note_mode(&Event::bare(EventType::Context, event.stamp, event.at));
        let deed = match event.r#type {
            EventType::Prompt => Some(self.words(event)),
            // Words to an agent show that it went on after an ending.
            EventType::Brief => Some(Deed::default()),
            EventType::Call | EventType::Command => self.call(event),
            EventType::Result => self.result(event),
            _ => None,
        };
        deed.into_iter().for_each(|deed| self.push(event, deed));
    }

    fn settle(&mut self, said: &Settlement) {
        self.queue.settle(said);
    }

    fn awaits(&self, call_id: &str) -> bool {
        self.queue.awaits(call_id)
    }

    fn wants_endings(&self) -> bool {
        true
    }

    fn ended(&mut self, verdict: Verdict) {
        self.ending = Some(verdict);
    }

    fn end(&mut self, _: Option<Value>, state: &State) -> bool {
        let (record, ending) = (state.rest_of_record(), self.ending.take());
        if is_own(&state.stamp) {
            self.note_mode(&record);
        }
        // A record for a user interface may be the only one that ends a turn.
        let is_copy = matches!(state.stamp.origin, Origin::Forked | Origin::Inherited);
        if ending.is_some() && !is_copy && !state.stamp.agent.is_empty() {
            let deed = Deed { mark: Some(Mark::Ending), ..Deed::default() };
            self.push(&Event { verdict: ending, ..record }, deed);
        }
        self.screen.advance();
        self.queue.advance(state);
        true
    }
}

impl Task for Deeds {
    fn wants(&self, class: Class) -> bool {
        class.is_conversation()
    }

    fn file(&self, entry: &mut Entry, worker: &mut Worker) -> io::Result<Status> {
        let opened = match worker.open(entry)? {
            Ok(opened) => opened,
            Err(status) => return Ok(status),
        };
        let (mut window, context) = (std::mem::take(&mut worker.window), worker.shared.context());
        let screen = Screen::new(worker.shared, &entry.source, &opened);
        let queue = Queue::new(worker, &entry.source, &opened, Release::ALL);
        let (modes, with_remote, with_commit, ending) = Default::default();
        let mut sink = DeedSink { queue, screen, modes, with_remote, with_commit, ending };
        let mut state = read::read(&entry.source, &opened, &mut window, context, &mut sink)?;
        sink.queue.finish(&mut state);
        worker.window = window;
        Ok(Status::Read(opened.stat.size))
    }
}
