//! The path that `blame` asks about, and whether a path that a call touched reaches it.
//!
//! Either can hold wildcards, and either can be only the end of a path. So the two are laid over
//! each other name by name, in every way that they allow.

use std::sync::LazyLock;

use agentspoor_shell::{Touch, resolve};
use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

const ANY_DEPTH: &str = "**";
const WILDCARDS: [char; 3] = ['*', '?', '['];
/// How a command gets out of its folder without a name: by `..`, or by the root alone or with a
/// wildcard.
static LEAVES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?:^|[^.])\.\.(?:[^.]|$)|[^[:word:]./*]/(?:[[:word:].-]*[*?\[{]|[^[:word:]]|$)";
    Regex::new(pattern).expect("the regex is fixed")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    None,
    /// Only wildcards or unknown folders join the two.
    Maybe,
    Surely,
}

#[derive(Clone)]
struct Name {
    text: String,
    /// A name with wildcards also stands for itself, as `[id].tsx` does.
    glob: Option<GlobMatcher>,
}

impl Name {
    /// The longest run of it that any path it matches spells out. A shell may escape the rest.
    fn word(&self) -> Option<&str> {
        let breaks = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"._-".contains(c);
        let after_lists = self.text.split([']', '}']);
        let outside = after_lists.filter_map(|part| part.split(['[', '{']).next());
        let words = outside.flat_map(|part| part.split(breaks));
        words.filter(|word| word.contains(char::is_alphanumeric)).max_by_key(|word| word.len())
    }
}

/// How a name of a touched path agrees with one of a target.
enum Fit {
    None,
    /// The call's wildcard takes in the target's name.
    Wild,
    /// The target's wildcard takes in the call's name, and has no word to vouch for it.
    Covered,
    Spelled,
}

#[derive(Clone)]
pub struct Target {
    names: Vec<Name>,
    is_absolute: bool,
    /// It was given with a slash at its end.
    is_folder: bool,
    pub is_windows: bool,
}

fn has_drive(path: &str) -> bool {
    path.as_bytes().get(1) == Some(&b':')
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

pub fn names_of(path: &str) -> Vec<&str> {
    path.split('/').filter(|name| !matches!(*name, "" | "." | "..")).collect()
}

fn compile(name: &str, ignore_case: bool) -> Option<GlobMatcher> {
    Some(GlobBuilder::new(name).case_insensitive(ignore_case).build().ok()?.compile_matcher())
}

/// How many names spell the drive in `/c`, `/mnt/c` or `/cygdrive/c`, as POSIX shells on Windows do.
fn posix_drive<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<(usize, String)> {
    let first = names.next()?;
    let (count, letter) =
        if matches!(first, "mnt" | "cygdrive") { (2, names.next()?) } else { (1, first) };
    matches!(letter.as_bytes(), [letter] if letter.is_ascii_alphabetic())
        .then(|| (count, format!("{}:", letter.to_ascii_uppercase())))
}

/// A path that a call touched, ready to be laid over a target.
struct Touched<'a> {
    names: Vec<&'a str>,
    is_absolute: bool,
    ignores_case: bool,
    touch: &'a Touch,
}

impl Touched<'_> {
    fn is_wild(&self, name: &str) -> bool {
        self.touch.glob && name.contains(WILDCARDS)
    }

    fn fits(&self, mine: &Name, theirs: &str) -> Fit {
        let equal =
            mine.text == theirs || self.ignores_case && mine.text.eq_ignore_ascii_case(theirs);
        let covered = mine.glob.as_ref().is_some_and(|glob| glob.is_match(theirs));
        if equal || covered {
            let is_vouched = mine.glob.is_none() || mine.word().is_some();
            return if is_vouched { Fit::Spelled } else { Fit::Covered };
        }
        let hidden = mine.text.starts_with('.') && !theirs.starts_with('.');
        let matches = || compile(theirs, self.ignores_case).is_some_and(|g| g.is_match(&mine.text));
        if self.is_wild(theirs) && !hidden && matches() { Fit::Wild } else { Fit::None }
    }
}

impl Target {
    pub fn new(given: &str) -> Self {
        let path = resolve(None, given);
        let is_windows = has_drive(&path) || given.contains('\\') && !given.starts_with('/');
        let name = |text: &str| Name {
            text: text.to_owned(),
            glob: text.contains(['*', '?', '[', '{']).then(|| compile(text, is_windows)).flatten(),
        };
        let is_absolute = is_absolute(&path);
        let names = names_of(&path).into_iter();
        let mut names: Vec<_> =
            names.skip_while(|&name| !is_absolute && name == ANY_DEPTH).map(name).collect();
        let mut is_folder = given.ends_with(['/', '\\']);
        while names.pop_if(|name| name.text == ANY_DEPTH).is_some() {
            is_folder = true;
        }
        if names.is_empty() && !is_absolute {
            names.push(name("*"));
        }
        Self { names, is_absolute, is_folder, is_windows }
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.names.iter().map(|name| &*name.text)
    }

    /// The word of its last name that has one.
    pub fn word(&self) -> Option<&str> {
        self.names.iter().rev().find_map(Name::word)
    }

    /// The file that it names if it is taken from `folder`. None if it is absolute.
    pub fn within(&self, folder: &str) -> Option<Self> {
        let above = names_of(folder).into_iter().map(|text| Name { text: text.into(), glob: None });
        (!self.is_absolute && is_absolute(folder)).then(|| Self {
            names: above.chain(self.names.iter().cloned()).collect(),
            is_absolute: true,
            is_windows: self.is_windows || has_drive(folder),
            ..*self
        })
    }

    pub fn is_absolute(&self) -> bool {
        self.is_absolute
    }

    /// Whether a command that starts in `folder` could sweep this file up with others.
    pub fn is_in_range(&self, command: &str, folder: Option<&str>) -> bool {
        let below = Touch { tree: true, ..Touch::default() };
        let may_name = |name: &Name| name.word().is_none_or(|word| command.contains(word));
        !self.is_absolute
            || self.is_windows
            || folder
                .is_none_or(|own| !own.starts_with('/') || self.reach(own, &below) != Reach::None)
            || self.names.iter().any(may_name)
            || LEAVES.is_match(command)
    }

    /// How sure it is that `touch`, at `path`, is this file, lies below it or takes it along.
    pub fn reach(&self, path: &str, touch: &Touch) -> Reach {
        let mut names = names_of(path);
        let drive = posix_drive(names.iter().copied());
        if let Some((count, drive)) = &drive
            && self.is_windows
            && path.starts_with('/')
        {
            names.splice(..count, [drive.as_str()]);
        } else if let Some((count, drive)) = posix_drive(self.names())
            && self.is_absolute
            && has_drive(path)
        {
            let mut own = Self { is_windows: true, ..self.clone() };
            own.names.splice(..count, [Name { text: drive, glob: None }]);
            return own.reach(path, touch);
        }
        let ignores_case = self.is_windows || has_drive(path);
        self.lay_over(&Touched { names, is_absolute: is_absolute(path), ignores_case, touch })
    }

    fn lay_over(&self, theirs: &Touched) -> Reach {
        let (rows, columns) = (self.names.len(), theirs.names.len());
        let is_anchored = self.is_absolute && theirs.is_absolute;
        // For each pair of places, how sure it is that both paths can be there. From a common root
        // every step is sure; otherwise a name that both spell out has to make it so.
        let mut sure = vec![vec![Reach::None; columns + 1]; rows + 1];
        sure[0][0] = if is_anchored { Reach::Surely } else { Reach::Maybe };
        if !self.is_absolute {
            let is_anything = self.word().is_none();
            sure[0][..columns].fill(if is_anything { Reach::Surely } else { Reach::Maybe });
        }
        if !theirs.is_absolute {
            sure[..rows].iter_mut().for_each(|row| row[0] = row[0].max(Reach::Maybe));
        }
        let mut best = Reach::None;
        for (i, j) in (0..=rows).flat_map(|i| (0..=columns).map(move |j| (i, j))) {
            let here = sure[i][j];
            let (mine, name) = (self.names.get(i), theirs.names.get(j).copied());
            let mut go = |i: usize, j: usize, reach: Reach| sure[i][j] = sure[i][j].max(reach);
            match (mine, name) {
                _ if here == Reach::None => {}
                (None, None) => best = best.max(here),
                (Some(_), None) if theirs.touch.tree => best = best.max(here),
                (Some(_), None) => {}
                // The touched path lies below. A wildcard alone does not make a file a folder.
                (None, Some(_)) if rows == 0 => best = best.max(here),
                (None, Some(_)) if self.is_folder => best = best.max(Reach::Maybe),
                (None, Some(_)) => {}
                (Some(mine), Some(_)) if mine.text == ANY_DEPTH => {
                    go(i + 1, j, here);
                    go(i, j + 1, here);
                }
                (Some(_), Some(ANY_DEPTH)) if theirs.touch.glob => {
                    go(i, j + 1, here);
                    go(i + 1, j, here);
                    go(i + 1, j + 1, here);
                }
                (Some(mine), Some(name)) => match theirs.fits(mine, name) {
                    Fit::Spelled if i + 1 == rows => return Reach::Surely,
                    Fit::Covered if i + 1 == rows && here == Reach::Surely => return here,
                    Fit::Spelled => go(i + 1, j + 1, Reach::Surely),
                    Fit::Covered if j == 0 && here == Reach::Maybe => {}
                    Fit::Covered | Fit::Wild => go(i + 1, j + 1, here),
                    Fit::None => {}
                },
            }
        }
        best
    }

    /// If `path` has this one's last name in another place: the names that both end in there.
    pub fn shared_end(&self, path: &str) -> Option<String> {
        let (names, last) = (names_of(path), self.names.last()?);
        let end = names.iter().rposition(|name| *name == last.text)?;
        let pairs = self.names().rev().zip(names[..=end].iter().rev());
        let count = pairs.take_while(|(mine, theirs)| mine == *theirs).count();
        Some(names[end + 1 - count..=end].join("/"))
    }

    /// Whether the folder in which this has `end` cannot be a home: a project or `/etc` is none.
    pub fn has_outside_home(&self, end: &str, cwd: Option<&str>) -> bool {
        let (mine, first) = (self.names().collect::<Vec<_>>(), names_of(end).first().copied());
        let at = mine.iter().rposition(|name| Some(*name) == first).filter(|_| self.is_absolute);
        at.is_some_and(|at| match mine[..at] {
            ["root"] | ["home" | "Users", _] | [_, "Users", _] | [_, _, "Users", _] => false,
            ["root" | "home" | "Users" | "etc", ..] | [_, "Users", ..] => true,
            ref other => cwd.is_some_and(|cwd| cwd != "/" && other.starts_with(&names_of(cwd))),
        })
    }
}
