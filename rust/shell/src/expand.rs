//! Turns words into arguments, following any commands within them.

use crate::shell::Shell;
use crate::word::{
    Arg, CLOSE, Expansion, HOME_MARK, OPEN, Piece, SPENT, UNKNOWN, has_wildcard, is_name_char,
    segments,
};
use crate::{Result, braces, path};

/// The fuel that one argument uses, besides its bytes.
const ARG_COST: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Split,
    /// Kept whole, as in an assignment.
    Whole,
}

#[derive(Default)]
struct Fields {
    done: Vec<Arg>,
    current: Option<Arg>,
}

impl Fields {
    fn push(&mut self, text: &str, glob: bool) {
        let current = self.current.get_or_insert_default();
        current.text += text;
        current.glob |= glob;
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }
}

impl Shell<'_> {
    pub fn fields(&mut self, word: &str) -> Result<Vec<Arg>> {
        let mut out = Fields::default();
        if word.contains('{') {
            // Covers the words that an abandoned expansion makes.
            self.spend(word.len() * 64)?;
        }
        for word in braces::expand(word) {
            self.expand(&word, Mode::Split, &mut out)?;
            out.end();
        }
        Ok(out.done)
    }

    pub fn string(&mut self, word: &str) -> Result<Arg> {
        let mut out = Fields::default();
        self.expand(word, Mode::Whole, &mut out)?;
        Ok(out.current.unwrap_or_default())
    }

    fn expand(&mut self, word: &str, mode: Mode, out: &mut Fields) -> Result<()> {
        self.spend(ARG_COST + word.len())?;
        let mut word = word;
        if let Some(rest) = word.strip_prefix('~') {
            word = rest.trim_start_matches(is_name_char);
            out.push(HOME_MARK, false);
        }
        self.pieces_of(word, mode, false, out)
    }

    fn pieces_of(&mut self, word: &str, mode: Mode, quoted: bool, out: &mut Fields) -> Result<()> {
        for (plain, mark) in segments(word) {
            if !plain.is_empty() {
                out.push(plain, !quoted && has_wildcard(plain));
            }
            let Some(mark) = mark else { continue };
            let spent = || format!("{OPEN}{SPENT}{}{CLOSE}", mark.trim_start_matches(SPENT));
            match self.piece(mark).as_deref() {
                None => out.push(&spent(), false),
                Some(Piece::Literal(text)) => {
                    self.spend(text.len())?;
                    out.push(text, false);
                }
                Some(Piece::Quoted(text)) => {
                    self.spend(text.len())?;
                    if text.is_empty() {
                        out.push("", false);
                    }
                    self.nested(|shell| shell.pieces_of(text, mode, true, out))?;
                }
                Some(Piece::Expansion { kind, .. }) => {
                    let first = self.noted();
                    let values = self.nested(|shell| shell.values(kind))?;
                    self.note_substitution(mark, first);
                    let values = values.unwrap_or_else(|| vec![Arg::new(spent())]);
                    self.insert(&values, mode, quoted, out)?;
                }
            }
        }
        Ok(())
    }

    fn insert(&mut self, values: &[Arg], mode: Mode, quoted: bool, out: &mut Fields) -> Result<()> {
        for (index, value) in values.iter().enumerate() {
            self.spend(ARG_COST + value.text.len())?;
            match mode {
                Mode::Split if index > 0 => out.end(),
                Mode::Whole if index > 0 => out.push(" ", false),
                _ => {}
            }
            if quoted || mode == Mode::Whole {
                // A loop's variable stands for each file that its pattern matched.
                out.push(&value.text, value.glob);
                continue;
            }
            for (index, field) in value.text.split([' ', '\t', '\n']).enumerate() {
                self.spend(ARG_COST)?;
                if index > 0 {
                    out.end();
                }
                if !field.is_empty() {
                    out.push(field, has_wildcard(field));
                }
            }
        }
        Ok(())
    }

    fn values(&mut self, expansion: &Expansion) -> Result<Option<Vec<Arg>>> {
        match expansion {
            Expansion::Opaque => Ok(None),
            Expansion::Command(program) => {
                let run = |shell: &mut Shell| shell.program(program, None);
                let output = self.checked_if(false, |shell| shell.subshell(run))?;
                Ok(output.map(|text| vec![Arg::new(text.trim_end_matches('\n'))]))
            }
            Expansion::Parameter { name, rest } => self.parameter(name, rest),
        }
    }

    fn parameter(&mut self, name: &str, rest: &str) -> Result<Option<Vec<Arg>>> {
        let values = self.look_up(name)?;
        if matches!(rest, "[@]" | "[*]") || (rest.is_empty() && matches!(name, "@" | "*")) {
            return Ok(values);
        }
        let word = rest.trim_start_matches([':', '-', '=', '?', '+', '%', '#']);
        let operator = &rest[..rest.len() - word.len()];
        let word = self.string(word)?;
        let index = word.text.strip_prefix('[').and_then(|i| i.strip_suffix(']')?.parse().ok());
        let index = index.filter(|_| operator.is_empty());
        let value = values.and_then(|values| values.into_iter().nth(index.unwrap_or(0)));
        let value = value.and_then(|value| match operator {
            "" => (rest.is_empty() || index.is_some()).then_some(value),
            ":-" | ":=" if value.text.is_empty() => Some(word),
            ":-" | ":=" | ":?" | "-" | "=" | "?" => Some(value),
            _ => trim(&value.text, operator, &word.text).map(|text| value.with_text(text)),
        });
        Ok(value.map(|value| vec![value]))
    }

    pub fn look_up(&mut self, name: &str) -> Result<Option<Vec<Arg>>> {
        let values = self.stored(name);
        self.spend(values.iter().flatten().map(|value| ARG_COST + value.text.len()).sum())?;
        Ok(values)
    }

    fn stored(&self, name: &str) -> Option<Vec<Arg>> {
        let scope = &self.scope;
        match (name, name.parse::<usize>()) {
            ("@" | "*", _) => scope.arguments.as_deref().map(<[Arg]>::to_vec),
            ("0" | "BASH_SOURCE", _) => Some(vec![folder(scope.script.as_deref()?)]),
            (_, Ok(n)) => Some(vec![
                scope.arguments.as_ref()?.get(n.checked_sub(1)?).cloned().unwrap_or_default(),
            ]),
            ("PWD", _) => Some(vec![self.working_folder()?]),
            _ => match scope.variables.get(name) {
                Some(values) => Some(values.to_vec()),
                None => Some(vec![self.usual_value(name)?]),
            },
        }
    }

    pub fn working_folder(&self) -> Option<Arg> {
        self.scope.cwd.as_deref().map(folder)
    }
}

/// A stored folder as an argument. A relative one is the end of an unknown path.
pub fn folder(path: &str) -> Arg {
    Arg::new(if path::is_absolute(path) { path.to_owned() } else { format!("{UNKNOWN}/{path}") })
}

/// `${name%pattern}` and its relatives, for a literal with at most a `*` at its inner end.
fn trim<'a>(value: &'a str, operator: &str, pattern: &str) -> Option<&'a str> {
    let starred = if operator.starts_with('%') {
        pattern.strip_suffix('*')
    } else {
        pattern.strip_prefix('*')
    };
    let literal = starred.unwrap_or(pattern);
    if has_wildcard(literal) || value.contains(CLOSE) || literal.contains(CLOSE) {
        return None;
    }
    let trimmed = match (operator, starred.is_some()) {
        ("%" | "%%", false) => value.strip_suffix(literal),
        ("#" | "##", false) => value.strip_prefix(literal),
        ("%", true) => value.rsplit_once(literal).map(|parts| parts.0),
        ("%%", true) => value.split_once(literal).map(|parts| parts.0),
        ("#", true) => value.split_once(literal).map(|parts| parts.1),
        ("##", true) => value.rsplit_once(literal).map(|parts| parts.1),
        _ => return None,
    };
    Some(trimmed.unwrap_or(value))
}
