//! Agents repeat their commands and return to their files, and a look-up costs less than a trial.
//!
//! A command is followed once from a folder that stands for any, and only its paths are moved to
//! the real one. That can show a match too many, so the report follows again whatever matches.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

use agentspoor_rules::{Context, Fact, Field, File, Kind, Rules, Which};
use agentspoor_shell::{Activity, Dialect, Setting, activity};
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
    pub activity: Activity,
    /// The files that it runs. If an earlier call wrote one, there is more to it.
    pub runs: Vec<String>,
    /// A rule matches its words alone.
    pub has_match: bool,
    /// A rule that looks at more than its words may yet match.
    pub depends_on_call: bool,
}

#[derive(Default)]
pub struct Memo {
    /// By hash. None for a command that must be followed from its own folder.
    commands: HashMap<u128, Option<Followed>>,
    /// By the hash of a path, its place and what is done to it: whether that rules out any match.
    files: HashMap<u128, bool>,
    bytes: usize,
}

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

fn follow(command: &str, rules: &Rules, has_match: impl Fn(&Activity) -> bool) -> Option<Followed> {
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
    Some(Followed { has_match: has_match(&activity), activity, runs, depends_on_call })
}

fn is_tied_to_folder(activity: &Activity, runs: &[String]) -> bool {
    let words = activity.commands.iter().flat_map(|own| {
        let others = own.stdin.iter().chain(&own.stdin_file).chain(&own.code).chain([&own.typed]);
        own.args.iter().chain(&own.outputs).chain(&own.environment).chain(others)
    });
    let touches = || activity.touches.iter().map(|own| &own.touch);
    let mut texts = words.chain(touches().flat_map(|touch| &touch.text));
    let mut paths = touches().map(|touch| &touch.path).chain(runs);
    // It may write a file by its full path and run it by a relative one.
    let may_run_its_own = !runs.is_empty() && !activity.made.is_empty();
    may_run_its_own
        || texts.any(|text| text.contains(SIGN))
        || paths.any(|path| path.trim_start_matches(ANYWHERE).contains(SIGN))
}

impl Memo {
    /// Whether no rule matches this use of a file by a tool, whatever else the call says.
    pub fn is_quiet(&mut self, rules: &Rules, kind: Kind, file: File) -> bool {
        if self.files.len() > MOST_FILES {
            self.files.clear();
        }
        let seed = self.files.hasher().hash_one((file.effect, file.place()));
        *self.files.entry(xxh3_128_with_seed(file.path.as_bytes(), seed)).or_insert_with(|| {
            let (withheld, mut matches) = (Withheld::default(), false);
            let content = &|| withheld.field("content").map(|_| String::new());
            let fact =
                Fact { file: Some(File { content, ..file }), ..Fact::of_event(kind, &withheld) };
            rules.matches(&fact, Which::All, |_| matches = true);
            !matches && !withheld.0.get()
        })
    }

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
        let follow = || {
            self.bytes += command.len().min(LONGEST) + 32;
            let is_small = command.len() <= LONGEST && command.matches("..").count() < DEPTH;
            is_small.then(|| follow(command, rules, has_match)).flatten()
        };
        // The seed is random, so that no command can be made to pass for another.
        let key = xxh3_128_with_seed(command.as_bytes(), self.commands.hasher().hash_one(0));
        self.commands.entry(key).or_insert_with(follow).as_ref()
    }
}
