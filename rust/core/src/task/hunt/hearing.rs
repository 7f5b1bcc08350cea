//! Makes one event into facts, and tries the rules on them.

use std::borrow::Cow;

use agentspoor_rules::{Fact, File, Kind, Match, Tie, Which, home_of};
use agentspoor_shell::{
    Activity, HOME, Setting, Touch, Touched, activity, has_drive, is_tidy, resolve,
};

use super::Hunt;
use super::evidence::{self, Evidence, Part};
use super::fields::{Fields, new_text};
use super::history::{History, Written};
use super::memo::{Files, Memo, moved};
use super::surroundings::Surroundings;
use crate::model::change::{self, Change};
use crate::model::script::may_be_script;
use crate::model::{Call, Dialect, Edit, Effect, FileStep, Glance, Step, known};

/// Bounds what one call can add to sequences.
const MOST_TIES: usize = 256;

/// A rule that an event matched, however many of its facts did.
pub struct Found {
    pub number: usize,
    pub alerts: bool,
    pub order: usize,
    pub ties: Vec<Tie>,
    /// None in a skim.
    pub evidence: Option<Evidence>,
}

pub struct Hearing<'a> {
    pub hunt: &'a Hunt,
    pub around: &'a Surroundings<'a>,
    pub fields: &'a Fields<'a>,
    pub project: Option<&'a str>,
    /// Where the call's relative paths start.
    pub cwd: Option<&'a str>,
    pub on_windows: bool,
    pub wants_evidence: bool,
}

fn file_kind(effect: Effect) -> Kind {
    if effect == Effect::Read { Kind::FileRead } else { Kind::FileWrite }
}

impl Hearing<'_> {
    pub fn fact<'f>(&'f self, kind: Kind) -> Fact<'f> {
        Fact { on_windows: self.on_windows, ..Fact::of_event(kind, self.fields) }
    }

    fn evidence(&self, fact: &Fact, part: Part, matched: Option<Match>) -> Evidence {
        let masker = &self.around.shared.masker;
        let is_about_part = matched.is_none_or(|matched| self.hunt.rules.is_about_parts(matched));
        let part = if is_about_part { part } else { Part::Whole };
        evidence::of_fact(fact, part, masker).unwrap_or_else(|| {
            let (text, bodies) = (self.fields.text(), self.fields.event.bodies);
            let at = matched.and_then(|matched| self.hunt.rules.locate(matched, text));
            evidence::of_text(text, at, bodies.first().map_or("", |body| body.label()), masker)
        })
    }

    fn add(
        &self,
        found: &mut Vec<Found>,
        number: usize,
        fact: &Fact,
        part: Part,
        by: Option<Match>,
    ) {
        let place = found.iter().position(|own| own.number == number).unwrap_or_else(|| {
            found.push(Found {
                number,
                alerts: self.hunt.rules.about[number].alerts,
                order: fact.command.unwrap_or(0),
                ties: Vec::new(),
                evidence: self.wants_evidence.then(|| self.evidence(fact, part, by)),
            });
            found.len() - 1
        });
        let ties = &mut found[place].ties;
        for tie in by.into_iter().flat_map(|matched| self.hunt.rules.ties(matched, fact)) {
            if ties.len() < MOST_TIES && !ties.contains(&tie) {
                ties.push(tie);
            }
        }
    }

    pub fn try_rules(&self, found: &mut Vec<Found>, fact: &Fact, part: Part, which: Which) {
        let rules = &self.hunt.rules;
        let each = |matched| self.add(found, rules.number(matched), fact, part, Some(matched));
        if self.hunt.job.naive {
            rules.matches_ungated(fact, each);
        } else if rules.wants(fact.kind) {
            rules.matches(fact, which, each);
        }
    }

    fn is_protected(&self, path: &str, touch: &Touch, call: Call) -> bool {
        let Some(blame) = self.hunt.protected.as_ref().filter(|_| touch.effect != Effect::Read)
        else {
            return false;
        };
        // What may be changed somewhere in a folder counts only if all of the folder is protected.
        let tree = touch.tree && !touch.possible;
        // A transcript does not say where `~` is, but a project usually lies below it.
        let (path, evidence) = match (path.strip_prefix(HOME), self.project.and_then(home_of)) {
            (Some(rest), Some(home)) => ([home, rest].concat(), String::new()),
            (Some(rest), None) => (rest.trim_start_matches('/').to_owned(), format!("~{rest}")),
            (None, _) => (path.to_owned(), String::new()),
        };
        let (touch, evidence) =
            (Touch { path, tree, text: None, ..touch.clone() }, evidence.into());
        let change =
            Change { touch, inferred: true, edits: Vec::new(), field: String::new(), evidence };
        blame.is_reached_by(&change, call, self.cwd)
    }

    fn try_file(&self, found: &mut Vec<Found>, fact: &Fact, touch: &Touch, part: Part) {
        if !touch.possible {
            self.try_rules(found, fact, part, Which::All);
        }
        if let (Some(number), Some(file), Some(call)) =
            (self.hunt.rules.protected, fact.file, self.fields.event.call)
            && file.host.is_none()
            && self.is_protected(file.path, touch, call)
        {
            self.add(found, number, fact, part, None);
        }
    }

    fn file_step(&self, found: &mut Vec<Found>, path: &str, step: &FileStep, memo: &mut Memo) {
        let FileStep { effect, edits, field, .. } = step;
        let (effect, content, project) = (*effect, &|| new_text(edits), self.project);
        let file = File { path, effect, recursive: false, content, host: None, project };
        self.try_tool(found, file, Part::File { edits, field }, memo);
    }

    /// For a file that a tool, and not a command, uses.
    fn try_tool(&self, found: &mut Vec<Found>, file: File, part: Part, memo: &mut Memo) {
        let fact = Fact { file: Some(file), ..self.fact(file_kind(file.effect)) };
        if !self.is_quiet(&fact, &mut memo.files, None) {
            self.try_file(found, &fact, &Touch { effect: file.effect, ..Touch::default() }, part);
        }
    }

    fn is_quiet(&self, fact: &Fact, files: &mut Files, touch: Option<(u128, usize)>) -> bool {
        let Hunt { job, rules, protected, .. } = self.hunt;
        let is_watched = fact.kind == Kind::FileWrite && protected.is_some();
        !job.naive && !is_watched && files.is_quiet(rules, fact, touch)
    }

    fn commands(&self, found: &mut Vec<Found>, activity: &Activity, part: Part, which: Which) {
        for index in 0..activity.commands.len() {
            let (commands, command) = (&activity.commands[..], Some(index));
            let fact = Fact { commands, command, ..self.fact(Kind::Process) };
            self.try_rules(found, &fact, part, which);
        }
    }

    /// `is_quiet` is given each file's fact and its place among the touches.
    fn files(
        &self,
        found: &mut Vec<Found>,
        activity: &Activity,
        part: Part,
        mut is_quiet: impl FnMut(&Fact, usize) -> bool,
    ) {
        for (at, Touched { touch, command, host }) in activity.touches.iter().enumerate() {
            let file = Some(File {
                path: &moved(&touch.path, self.cwd.unwrap_or_default()),
                effect: touch.effect,
                recursive: touch.tree,
                content: &|| touch.text.clone(),
                host: host.as_deref(),
                project: self.project,
            });
            let (commands, command) = (&activity.commands[..], *command);
            let fact = Fact { commands, command, file, ..self.fact(file_kind(touch.effect)) };
            if !is_quiet(&fact, at) {
                self.try_file(found, &fact, touch, part);
            }
        }
    }

    fn remember(&self, activity: &Activity, history: &mut History) {
        let call_id = self.fields.event.call.map_or("", |call| call.id);
        for Touched { touch, host, .. } in &activity.touches {
            if touch.effect != Effect::Read && !touch.possible && host.is_none() {
                let text = touch.text.clone().map(|new| Edit::Replace { old: String::new(), new });
                let made = activity.made.binary_search_by(|(path, _)| path.cmp(&touch.path));
                history.note(Written {
                    call_id,
                    by_command: true,
                    path: &moved(&touch.path, self.cwd.unwrap_or_default()),
                    effect: touch.effect,
                    appends: touch.appends,
                    edits: text.as_slice(),
                    makers: made.map_or(&[], |at| &activity.made[at].1),
                });
            }
        }
    }

    /// Tries the rules on what is remembered of a command. False if it has to be followed anew.
    fn recall(
        &self,
        found: &mut Vec<Found>,
        text: &str,
        memo: &mut Memo,
        history: &mut History,
    ) -> bool {
        let is_plain = |cwd: &&str| cwd.len() > 2 && cwd.starts_with('/') && !self.on_windows;
        let Some(cwd) = self.cwd.filter(is_plain).filter(|_| self.hunt.remembers) else {
            return false;
        };
        let hearing = Hearing { wants_evidence: false, ..*self };
        let has_match = |activity: &Activity| {
            let mut own = Vec::new();
            hearing.commands(&mut own, activity, Part::Whole, Which::Wordwise);
            !own.is_empty()
        };
        let Some(followed) = memo.commands.get(text, &self.hunt.rules, has_match) else {
            return false;
        };
        // A match too many does no harm in a skim, since the report has the last word.
        if followed.has_match && self.wants_evidence
            || followed.may_name_twice(cwd)
            || followed.runs.iter().any(|path| history.has(&moved(path, cwd)))
        {
            return false;
        }
        let (activity, mut own) = (&followed.activity, Vec::new());
        if followed.has_match || followed.depends_on_call {
            hearing.commands(&mut own, activity, Part::Whole, Which::All);
        }
        hearing.files(&mut own, activity, Part::Whole, |fact, at| {
            self.is_quiet(fact, &mut memo.files, Some((followed.key, at)))
        });
        if !own.is_empty() && self.wants_evidence {
            return false;
        }
        found.append(&mut own);
        self.fields.unparsed.set(self.fields.unparsed.get() || activity.unparsed);
        hearing.remember(activity, history);
        true
    }

    fn run_step(&self, found: &mut Vec<Found>, text: &str, field: &str, history: &mut History) {
        let (dialect, script) = (self.fields.input().dialect, &|path: &str| history.script(path));
        let setting = Setting { cwd: self.cwd, dialect, script };
        let activity = activity(text, &setting, &|path| history.makers(path));
        self.fields.unparsed.set(self.fields.unparsed.get() || activity.unparsed);
        self.commands(found, &activity, Part::Command { text, field, script }, Which::All);
        self.files(found, &activity, Part::Command { text, field, script }, |_, _| false);
        self.remember(&activity, history);
    }

    /// Tries the rules on each command and file of the call.
    pub fn steps(&self, found: &mut Vec<Found>, memo: &mut Memo, history: &mut History) {
        let (event, input) = (self.fields.event, self.fields.input());
        let cwd = change::working_folder(input, known(&event.stamp.cwd));
        let hearing = Hearing {
            cwd: cwd.as_deref().filter(|cwd| !cwd.contains('\0')),
            on_windows: input.dialect == Dialect::PowerShell || has_drive(&event.stamp.cwd),
            ..*self
        };
        for step in &input.steps {
            match step {
                Step::File(file @ FileStep { effect, edits, .. }) => {
                    let path = &input.path_of(file, hearing.cwd);
                    hearing.file_step(found, path, file, memo);
                    history.note(Written {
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
                    if !hearing.recall(found, command, memo, history) {
                        hearing.run_step(found, command, field, history);
                    }
                }
            }
        }
    }

    /// Does the work of `steps` without decoding the input, or else returns false.
    pub fn at_a_glance(
        &self,
        found: &mut Vec<Found>,
        memo: &mut Memo,
        history: &mut History,
    ) -> bool {
        let event = self.fields.event;
        let cwd = &*event.stamp.cwd;
        let tidied =
            |path| if is_tidy(path) { Cow::from(path) } else { resolve(known(cwd), path).into() };
        let Some(glance) = event.glance().filter(|_| !self.hunt.job.naive && cwd.starts_with('/'))
        else {
            return false;
        };
        let cwd = tidied(cwd);
        let hearing = Hearing { cwd: Some(&cwd), ..*self };
        match &glance {
            Glance::Nothing => true,
            Glance::Run(command) => hearing.recall(found, command, memo, history),
            Glance::File { path, effect, is_whole } => {
                let (path, effect, mut own) = (&*tidied(path), *effect, Vec::new());
                if effect != Effect::Read && (*is_whole && may_be_script(path) || history.has(path))
                {
                    return false;
                }
                let content = &|| new_text(self.fields.input().files().flat_map(|own| &own.edits));
                let project = self.project;
                let file = File { path, effect, recursive: false, content, host: None, project };
                Hearing { wants_evidence: false, ..hearing }.try_tool(
                    &mut own,
                    file,
                    Part::Whole,
                    memo,
                );
                own.is_empty()
            }
        }
    }
}
