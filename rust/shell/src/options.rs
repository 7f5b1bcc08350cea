//! Splits arguments into options and operands, as `getopt_long` does.
//!
//! Option names are given as one string, separated by spaces: a letter for `-x`, a word for
//! `--word`. Among those that take a value, a trailing `?` means that it must be attached.

use crate::word::{Arg, OPEN};

#[derive(Default)]
pub struct Options {
    given: Vec<(String, Option<Arg>)>,
    pub operands: Vec<Arg>,
    /// How many operands came before `--`, if it was there.
    pub dashes: Option<usize>,
}

impl Options {
    /// Options may follow operands.
    pub fn parse(args: &[Arg], valued: &str) -> Options {
        Options::split(args, valued, true)
    }

    /// Options end at the first operand.
    pub fn leading(args: &[Arg], valued: &str) -> Options {
        Options::split(args, valued, false)
    }

    /// The same, but all that follows the value of one of `last` is an operand, options included.
    pub fn leading_until(args: &[Arg], valued: &str, last: &str) -> Options {
        let ends = |&end: &usize| Options::leading(&args[..end], valued).value(last).is_some();
        let end = (1..=args.len().min(8)).find(ends).unwrap_or(args.len());
        let mut options = Options::leading(&args[..end], valued);
        options.operands.extend_from_slice(&args[end..]);
        options
    }

    fn split(args: &[Arg], valued: &str, permute: bool) -> Options {
        let mut options = Options::default();
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            if arg.text == "--" {
                options.dashes = Some(options.operands.len());
                break;
            } else if let Some(long) = arg.text.strip_prefix("--") {
                options.given.push(match long.split_once('=') {
                    Some((name, value)) => (name.into(), Some(arg.with_text(value))),
                    None if listed(valued, long) => (long.into(), args.next().cloned()),
                    None => (long.into(), None),
                });
            } else if let Some(letters) = arg.text.strip_prefix('-').filter(|rest| !rest.is_empty())
            {
                options.cluster(letters, valued, &mut args);
            } else {
                options.operands.push(arg.clone());
                if !permute {
                    break;
                }
            }
        }
        options.operands.extend(args.cloned());
        options
    }

    fn cluster<'a>(
        &mut self,
        letters: &str,
        valued: &str,
        args: &mut impl Iterator<Item = &'a Arg>,
    ) {
        // No program has more letters than this.
        for (at, letter) in letters.char_indices().take(64).take_while(|(_, c)| *c != OPEN) {
            let (name, rest) = (letter.to_string(), &letters[at + letter.len_utf8()..]);
            let required = listed(valued, &name);
            if required || listed(valued, &format!("{name}?")) {
                let value = if required && rest.is_empty() {
                    args.next().cloned()
                } else {
                    Some(Arg::new(rest))
                };
                return self.given.push((name, value));
            }
            self.given.push((name, None));
        }
    }

    pub fn has(&self, names: &str) -> bool {
        self.given.iter().any(|(name, _)| listed(names, name))
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Arg> {
        self.given
            .iter()
            .filter(|(name, _)| listed(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a Arg> {
        self.values(names).last()
    }

    /// The operands after the first, which is a script or a mode unless one of `names` gave that.
    pub fn operands_after(&self, names: &str) -> &[Arg] {
        self.operands.get(usize::from(!self.has(names))..).unwrap_or_default()
    }
}

pub fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}
