//! What a call's text must hold to be worth parsing: a target's name, or a command that reaches
//! files without naming them.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};

use super::target::Target;
use crate::search::query::{BadPattern, Patterns, REGEX_SIZE};

/// These reach a file by a folder above it or a wildcard. Each costs a share of the scan's time,
/// so rarer ones are left to `--possible`. The last stands for `Remove-Item` and `Move-Item`.
const SWEEPING: [&str; 5] = ["rm ", "mv ", "-delete", "rmtree", "ove-It"];
/// So do these, with an option that has an `i`.
const EDITORS: [&str; 2] = ["sed ", "perl "];
static IN_PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(" -(?:[a-zA-Z0-9]*i|-in-place)").expect("the regex is fixed"));
/// Rarer than "sed ", which ends many words.
const EDITING: [&str; 3] = ["sed -", "perl -", " -i"];
/// What a shell allows around the dots of a name: quotes, and the other items of a brace list.
const GLUE: &str = r#"(?:[\\"']|\{(?:[[:word:].,-]*,)?|(?:,[[:word:].,-]*)?\})*"#;

pub struct Signs {
    /// The rarest piece of each target's name. None if some target has no plain name.
    needles: Option<Vec<String>>,
    names: Regex,
    sweeps: [Finder<'static>; 5],
    editors: [Finder<'static>; 2],
    escape: Finder<'static>,
}

impl Signs {
    pub fn new(targets: &[Target]) -> Result<Self, BadPattern> {
        let (mut needles, mut names) = (Some(Vec::new()), Vec::new());
        for target in targets {
            let word = target.word().unwrap_or_default();
            // Unicode's folding would keep the needle from the fastest search.
            let flags = match (target.is_windows, word.is_ascii()) {
                (true, true) => "i-u",
                (true, false) => "i",
                (false, _) => "",
            };
            let spelled = |source: &str| format!("(?{flags}:{source})");
            let pieces: Vec<_> = word.split('.').map(regex::escape).collect();
            names.push(spelled(&pieces.join(&format!(r"{GLUE}\.{GLUE}"))));
            let rarest = pieces.iter().rev().max_by_key(|piece| piece.len());
            needles = needles.zip(rarest.filter(|_| !word.is_empty())).map(|(mut all, piece)| {
                all.push(spelled(piece));
                all
            });
        }
        let names = RegexBuilder::new(&names.join("|")).size_limit(REGEX_SIZE).build();
        Ok(Self {
            needles,
            names: names.map_err(|_| BadPattern { index: 0, reason: "too many files".into() })?,
            sweeps: SWEEPING.map(Finder::new),
            editors: EDITORS.map(Finder::new),
            escape: Finder::new("\\u"),
        })
    }

    /// A call that names a target, or sweeps, holds one of these.
    pub fn needles(&self) -> Option<Patterns> {
        let sweeping = SWEEPING.into_iter().chain(EDITING).map(regex::escape);
        let texts = sweeping.chain(self.needles.clone()?).collect();
        Some(Patterns { texts, regex: true, ..Patterns::default() })
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        self.names.is_match(text.as_bytes())
    }

    /// "form " and "confirm " are no commands.
    pub fn sweeps(&self, text: &[u8]) -> bool {
        let holds = |sign: &Finder| {
            let starts_word = |at: usize| match text[..at] {
                [.., b'\\', _] | [] => true,
                [.., before] => !before.is_ascii_alphabetic() || !sign.needle().ends_with(b" "),
            };
            sign.find_iter(text).any(starts_word)
        };
        self.sweeps.iter().any(holds) || self.editors.iter().any(holds) && IN_PLACE.is_match(text)
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.is_named_in(text) || self.sweeps(text.as_bytes())
    }

    /// The same for a line as it is on disk, where an escape can spell any character.
    pub fn may_be_in(&self, line: &[u8]) -> bool {
        self.names.is_match(line) || self.escape.find(line).is_some() || self.sweeps(line)
    }
}
