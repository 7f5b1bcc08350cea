//! Agents repeat their commands and return to their files, and a look-up costs less than a trial.
//!
//! A command is followed once from a folder that stands for any, and only its paths are moved to
//! the real one. That can show a match too many, so the report follows again whatever matches.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

use agentspoor_rules::{Context, Fact, Field, File, Kind, Rules, Which};
use agentspoor_shell::{Activity, Dialect, Effect, Setting, activity};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

/// Deep enough that no `..` of a remembered command leads out of it.
const ANYWHERE: &str = "/\u{e000}/\u{e000}/\u{e000}/\u{e000}/\u{e000}/\u{e000}/\u{e000}/\u{e001}";
const SIGN: char = '\u{e000}';
const DEPTH: usize = 8;
const LONGEST: usize = 16 << 10;
/// Of commands' text. What is kept of them is some twenty times that.
const MOST_BYTES: usize = 512 << 10;
const MOST_FILES: usize = 20_000;

pub struct Followed {
    /// Tells it from any other command.
    pub key: u128,
    pub activity: Activity,
    /// The files that it runs. If an earlier call wrote one, there is more to it.
    pub runs: Vec<String>,
    /// A rule matches its words alone.
    pub has_match: bool,
    /// A rule that looks at more than its words may yet match.
    pub depends_on_call: bool,
    /// Its paths that were spelled in full, if it also has relative ones and writes a file.
    full_paths: Vec<String>,
}

impl Followed {
    /// Whether, from this folder, it may write a file under one name and use it under another.
    pub fn may_name_twice(&self, cwd: &str) -> bool {
        self.full_paths.iter().any(|path| path.starts_with(cwd) || cwd.starts_with(path))
    }
}

#[derive(Default)]
pub struct Memo {
    pub commands: Commands,
    pub files: Files,
}

#[derive(Default)]
pub struct Commands {
    /// By hash. None for a command that must be followed from its own folder.
    known: HashMap<u128, Option<Followed>>,
    bytes: usize,
}

/// By the hash of a path, its place, and what uses it how: whether that rules out any match.
#[derive(Default)]
pub struct Files(HashMap<u128, bool>);

/// Stands for the rest of an event, and notes whether a rule wanted any of that.
#[derive(Default)]
struct Withheld(Cell<bool>);

impl Context for Withheld {
    fn field(&self, _: &str) -> Option<Field<'_>> {
        self.0.set(true);
        None
    }

    fn may_have_member(&self, _: &[String]) -> bool {
        true
    }
}

pub fn moved<'a>(path: &'a str, cwd: &str) -> Cow<'a, str> {
    path.strip_prefix(ANYWHERE).map_or(path.into(), |rest| [cwd, rest].concat().into())
}

fn follow(
    command: &str,
    key: u128,
    rules: &Rules,
    has_match: impl Fn(&Activity) -> bool,
) -> Option<Followed> {
    let runs = RefCell::new(Vec::new());
    let note = |path: &str| runs.borrow_mut().push(path.to_owned());
    let script = |path: &str| {
        note(path);
        None
    };
    let made_by = |path: &str| {
        note(path);
        Vec::new()
    };
    let setting = Setting { cwd: Some(ANYWHERE), dialect: Dialect::Posix, script: &script };
    let (activity, runs) = (activity(command, &setting, &made_by), runs.take());
    if is_tied_to_folder(&activity, &runs) {
        return None;
    }
    let depends_on_call = (0..activity.commands.len()).any(|index| {
        let (withheld, commands) = (Withheld::default(), &activity.commands[..]);
        let fact = Fact::of_event(Kind::Process, &withheld);
        rules.may_match_beyond_words(&Fact { commands, command: Some(index), ..fact })
    });
    let (has_match, full_paths) = (has_match(&activity), full_paths(&activity, &runs));
    Some(Followed { key, has_match, activity, runs, depends_on_call, full_paths })
}

fn paths<'a>(activity: &'a Activity, runs: &'a [String]) -> impl Iterator<Item = &'a String> {
    activity.touches.iter().map(|own| &own.touch.path).chain(runs)
}

fn is_tied_to_folder(activity: &Activity, runs: &[String]) -> bool {
    let words = activity.commands.iter().flat_map(|own| {
        let others = own.stdin.iter().chain(&own.stdin_file).chain(&own.code).chain([&own.typed]);
        own.args.iter().chain(&own.outputs).chain(&own.environment).chain(others)
    });
    let mut texts = words.chain(activity.touches.iter().flat_map(|own| &own.touch.text));
    texts.any(|text| text.contains(SIGN))
        || paths(activity, runs).any(|path| path.trim_start_matches(ANYWHERE).contains(SIGN))
}

fn full_paths(activity: &Activity, runs: &[String]) -> Vec<String> {
    let is_relative = |path: &String| path.starts_with(ANYWHERE);
    let writes = activity.touches.iter().any(|own| own.touch.effect != Effect::Read);
    let matter = writes && paths(activity, runs).any(is_relative);
    paths(activity, runs).filter(|path| matter && !is_relative(path)).cloned().collect()
}

impl Files {
    /// Whether no rule matches this use of a file, whatever else the call says. Unless a tool used
    /// it, `touch` is a remembered command's key and the place among that command's touches.
    pub fn is_quiet(&mut self, rules: &Rules, fact: &Fact, touch: Option<(u128, usize)>) -> bool {
        let Some(file) = fact.file else { return false };
        if self.0.len() > MOST_FILES {
            self.0.clear();
        }
        let seed = self.0.hasher().hash_one((file.effect, file.place(), touch));
        *self.0.entry(xxh3_128_with_seed(file.path.as_bytes(), seed)).or_insert_with(|| {
            let (withheld, mut matches) = (Withheld::default(), false);
            let content = &|| withheld.field("content").map(|_| String::new());
            let fact = Fact { file: Some(File { content, ..file }), context: &withheld, ..*fact };
            rules.matches(&fact, Which::All, |_| matches = true);
            !matches && !withheld.0.get()
        })
    }
}

impl Commands {
    /// `has_match` is asked once for each command.
    pub fn get(
        &mut self,
        command: &str,
        rules: &Rules,
        has_match: impl Fn(&Activity) -> bool,
    ) -> Option<&Followed> {
        if self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        // The seed is random, so that no command can be made to pass for another.
        let key = xxh3_128_with_seed(command.as_bytes(), self.known.hasher().hash_one(0));
        let follow = || {
            self.bytes += command.len().min(LONGEST) + 32;
            let is_small = command.len() <= LONGEST && command.matches("..").count() < DEPTH;
            is_small.then(|| follow(command, key, rules, has_match)).flatten()
        };
        self.known.entry(key).or_insert_with(follow).as_ref()
    }
}
