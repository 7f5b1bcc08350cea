//! Whether a call changed, or tried to change, one file.

use std::sync::LazyLock;

use agentspoor_shell::{Effect, resolve};
use globset::GlobBuilder;
use memchr::memmem::Finder;
use regex::bytes::Regex;

use super::{Blamed, Detail};
use crate::model::change::{self, Change};
use crate::model::{Event, EventType, Kind, Tools, diff, known};
use crate::search::mask::Masker;

/// How commands start that can reach a file without naming it, by a folder or a wildcard.
/// Each costs a share of the scan's time, so rarer ones are left out.
const SWEEPING: [&str; 3] = ["rm ", "mv ", "-delete"];
/// So can these, with an option that has an `i`.
const EDITORS: [&str; 2] = ["sed ", "perl "];
static IN_PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(" -(?:[a-zA-Z0-9]*i|-in-place)").expect("the regex is fixed"));
/// Rarer than "sed ", which ends many words.
const EDITING: [&str; 3] = ["sed -", "perl -", " -i"];

pub struct Target {
    /// Absolute, or a suffix to match.
    path: String,
    reads: bool,
    /// The name's word, and the start of an escape that could spell it.
    mentions: [Finder<'static>; 2],
    sweeps: [Finder<'static>; 3],
    editors: [Finder<'static>; 2],
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.as_bytes().get(1) == Some(&b':')
}

fn parts(path: &str) -> Vec<&str> {
    path.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect()
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The longest plain word of the name: a shell may escape or quote around anything else.
fn word_of(path: &str) -> &str {
    let breaks = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"._-".contains(c);
    let word = name_of(path).split(breaks).max_by_key(|word| word.len());
    word.filter(|word| !word.is_empty()).unwrap_or(name_of(path))
}

impl Target {
    pub fn new(path: &str, reads: bool) -> Self {
        let path = resolve(None, path);
        let mentions = [word_of(&path), "\\u"].map(|text| Finder::new(text).into_owned());
        let (sweeps, editors) = (SWEEPING.map(Finder::new), EDITORS.map(Finder::new));
        Self { path, reads, mentions, sweeps, editors }
    }

    fn is_whole(&self) -> bool {
        is_absolute(&self.path)
    }

    fn name(&self) -> &str {
        name_of(&self.path)
    }

    fn word(&self) -> &str {
        word_of(&self.path)
    }

    /// A call that touches the file holds one of these.
    pub fn needles(&self) -> Vec<String> {
        let sweeping = SWEEPING.into_iter().chain(EDITING).filter(|_| self.is_whole());
        sweeping.chain([self.word()]).map(str::to_owned).collect()
    }

    /// "form " and "confirm " are no commands.
    fn may_sweep(&self, text: &[u8]) -> bool {
        let starts_word = |at: usize| match text[..at] {
            [.., b'\\', _] => true,
            [.., before] => !before.is_ascii_alphabetic(),
            [] => true,
        };
        let holds = |start: &Finder| start.find_iter(text).any(starts_word);
        self.sweeps.iter().any(holds) || self.editors.iter().any(holds) && IN_PLACE.is_match(text)
    }

    /// A quick look at a line that holds a needle.
    pub fn may_be_in(&self, line: &[u8]) -> bool {
        self.mentions.iter().any(|text| text.find(line).is_some()) || self.may_sweep(line)
    }

    /// A transcript does not say where `~` is, but a project or `/etc` is not it.
    fn lies_outside_home(&self, change: &Change, cwd: Option<&str>) -> bool {
        let from = |home| change.evidence.contains(&format!("{home}/{}", change.path));
        let above = self.path.strip_suffix(&change.path).filter(|_| self.is_whole());
        let Some(above) = above.filter(|_| ["~", "$HOME", "${HOME}"].into_iter().any(from)) else {
            return false;
        };
        match parts(above)[..] {
            ["root"] | ["home" | "Users", _] | [_, "Users", _] => false,
            ["root" | "home" | "Users" | "etc", ..] | [_, "Users", ..] => true,
            ref other => cwd.is_some_and(|cwd| cwd != "/" && other.starts_with(&parts(cwd))),
        }
    }

    fn is_touched_by(&self, change: &Change, tools: &Tools, lenient: bool) -> bool {
        // `find` reaches any depth, which its paths spell `**`.
        if change.glob
            && let Some((folder, name)) = change.path.split_once("/**/")
        {
            let below = |depth| format!("{folder}/{}{name}", "*/".repeat(depth));
            let at_depth = |depth| Change { path: below(depth), ..change.clone() };
            return (0..parts(&self.path).len())
                .any(|depth| self.is_touched_by(&at_depth(depth), tools, lenient));
        }
        let asks_from_outside = self.is_whole() && (tools.outside_sandbox)(&self.path).is_none();
        let outside = (tools.outside_sandbox)(&change.path).filter(|_| asks_from_outside);
        let path = outside.unwrap_or(&change.path);
        let (mine, theirs) = (parts(&self.path), parts(path));
        let (rooted, their_rooted) = (self.is_whole(), is_absolute(path));
        let windows =
            [&self.path, &change.path].iter().any(|path| path.as_bytes().get(1) == Some(&b':'));
        let same = |(mine, theirs): (&&str, &&str)| {
            let glob = || {
                GlobBuilder::new(theirs)
                    .build()
                    .is_ok_and(|glob| glob.compile_matcher().is_match(mine))
            };
            mine == theirs
                || windows && mine.eq_ignore_ascii_case(theirs)
                || change.glob
                    && theirs.contains(['*', '?', '['])
                    && (theirs.starts_with('.') || !mine.starts_with('.'))
                    && glob()
        };
        let ends_alike = |mine: &[&str]| {
            let (short, long) = (mine.len() < theirs.len(), mine.len() > theirs.len());
            let unlike =
                mine.is_empty() || theirs.is_empty() || short && rooted || long && their_rooted;
            !unlike && mine.iter().rev().zip(theirs.iter().rev()).all(same)
        };
        // A wildcard or a folder says too little unless both paths are whole.
        let whole = rooted && (their_rooted || lenient);
        let by_name =
            theirs.last().is_some_and(|last| !change.glob || !last.contains(['*', '?', '[']));
        if lenient && rooted && !their_rooted && theirs.is_empty() {
            return change.tree;
        }
        (whole || by_name) && ends_alike(&mine)
            || whole && change.tree && (1..mine.len()).any(|depth| ends_alike(&mine[..depth]))
    }

    /// Without a masker the record is seen alone, perhaps with no cwd, and a maybe counts.
    pub fn examine(&self, event: &Event, masker: Option<&Masker>, found: &mut Vec<Detail>) {
        let Some(call) =
            event.call.filter(|_| matches!(event.r#type, EventType::Call | EventType::Command))
        else {
            return;
        };
        if matches!(call.kind, Kind::Spawn | Kind::Fetch) {
            return;
        }
        let cwd = known(&event.stamp.cwd);
        let parents = parts(&self.path);
        // Parsing a command costs far more than this look at its text.
        let worth_parsing = |command: &str| {
            let near = cwd.is_none_or(|cwd| self.path.starts_with(&resolve(None, cwd)));
            let sweeps = self.is_whole() && self.may_sweep(command.as_bytes());
            command.contains(self.word())
                || sweeps && (near || parents.iter().any(|part| command.contains(part)))
        };
        let changes = change::of_input(&event.input(), cwd, &worth_parsing, self.name());
        let lenient = masker.is_none() && cwd.is_none();
        let relevant = |change: &&Change| {
            (self.reads || change.effect != Effect::Read)
                && self.is_touched_by(change, call.tools, lenient)
                && change.original.as_ref() != Some(&self.path)
                && !self.lies_outside_home(change, cwd)
        };
        // One call may read a file and then write it, or remove it and write it again.
        let Some(change) =
            changes.iter().filter(relevant).max_by_key(|change| change.effect != Effect::Read)
        else {
            return;
        };
        let Some(masker) = masker else { return found.push(Detail::default()) };
        let at = change.evidence.find(self.name()).map_or(0..0, |at| at..at + self.name().len());
        let (snippet, span) = masker.snippet(&change.evidence, b"", at);
        found.push(Detail {
            field: Some(change.field.clone()),
            snippet,
            span: Some(span).filter(|(start, end)| start < end),
            blamed: Some(Blamed {
                path: masker.mask(&change.path).into_owned(),
                effect: change.effect,
                inferred: change.inferred,
                possible: false,
                diff: change.diff.as_ref().map(|whole| diff::shorten(&masker.mask_diff(whole))),
            }),
            ..Detail::default()
        });
    }
}
