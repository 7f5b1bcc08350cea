//! Replaces quoted text, expansions and here-documents with marks, and drops comments.
//!
//! brush-parser gets the skeleton that is left. Given the original, its tokenizer recurses
//! without limit, and its word parser backtracks exponentially and takes a global lock.

use crate::word::{Expansion, Piece, is_name_char, mark};
use crate::{Result, Unparsed, parse, path, print};
use brush_parser::ast::Program;
use std::rc::Rc;

const DEEPEST: usize = 24;

/// Parses `source`. Its marks refer to what this adds to `pieces`.
pub fn program(source: &str, pieces: &mut Vec<Rc<Piece>>, fuel: &mut usize) -> Result<Program> {
    Lifter { rest: source, pieces, fuel, depth: 0 }.program(false)
}

struct Lifter<'a> {
    rest: &'a str,
    pieces: &'a mut Vec<Rc<Piece>>,
    fuel: &'a mut usize,
    depth: usize,
}

/// A here-document whose body starts after the current line.
struct Pending {
    piece: usize,
    tag: String,
    strip_tabs: bool,
    expands: bool,
}

impl<'a> Lifter<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.take(c.len_utf8());
        Some(c)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_until(&mut self, stop: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.rest.find(stop).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn add(&mut self, piece: Piece) -> Result<String> {
        *self.fuel = self.fuel.checked_sub(size_of::<Piece>()).ok_or(Unparsed)?;
        self.pieces.push(Rc::new(piece));
        Ok(mark(self.pieces.len() - 1))
    }

    /// A lifter for text that had to be cut out or unescaped first.
    fn within<'b>(&'b mut self, rest: &'b str) -> Lifter<'b> {
        Lifter { rest, pieces: self.pieces, fuel: self.fuel, depth: self.depth }
    }

    fn program(&mut self, nested: bool) -> Result<Program> {
        let skeleton = self.skeleton(nested, false)?;
        parse::skeleton(&skeleton, self.fuel)
    }

    /// Reads commands to the end of the text or, if `nested`, to the closing parenthesis.
    fn skeleton(&mut self, nested: bool, arithmetic: bool) -> Result<String> {
        let mut out = String::new();
        let mut pending = Vec::new();
        let (mut parens, mut cases) = (0usize, 0usize);
        // The depth outside the `((` in which `<<` is a shift.
        let mut shifts_above = arithmetic.then_some(0);
        loop {
            let word_start = out.is_empty() || out.ends_with(ends_word);
            if word_start && self.rest.starts_with("case ") && starts_command(&out) {
                cases += 1;
            } else if word_start && self.rest.starts_with("esac") {
                cases = cases.saturating_sub(1);
            } else if word_start && self.rest.get(..3).is_some_and(is_windows_root) {
                // Meant for a shell in which a backslash is no escape.
                out += &self.take_until(|c| ends_word(c) || "'\"`$".contains(c)).replace('\\', "/");
            }
            let Some(c) = self.next() else {
                return if nested { Err(Unparsed) } else { Ok(out) };
            };
            match c {
                '#' if word_start && shifts_above.is_none() => drop(self.take_until(|c| c == '\n')),
                '\n' => {
                    out.push('\n');
                    pending.drain(..).try_for_each(|document| self.body(document, nested))?;
                }
                '<' if self.eat("<<") => out += "<<< ",
                '<' if self.eat("<") => {
                    if shifts_above.is_none() {
                        pending.push(self.here_tag()?);
                        out += "<<< ";
                        out += &self.add(Piece::Literal(String::new()))?;
                    }
                }
                '(' => {
                    out.push('(');
                    if self.rest.starts_with('(') {
                        shifts_above.get_or_insert(parens);
                    } else if shifts_above.is_none()
                        && self.rest.trim_start_matches(' ').starts_with('(')
                    {
                        // brush-parser would read `( (` as arithmetic.
                        out.push('\n');
                    }
                    parens += 1;
                }
                ')' if nested && parens == 0 && cases == 0 => return Ok(out),
                ')' => {
                    out.push(')');
                    parens = parens.saturating_sub(1);
                    shifts_above = shifts_above.filter(|&outside| arithmetic || parens > outside);
                }
                _ => self.unquoted(c, &mut out)?,
            }
        }
    }

    fn unquoted(&mut self, c: char, out: &mut String) -> Result<()> {
        let piece = match c {
            '\\' => match self.next() {
                Some('\n') => return Ok(()),
                escaped => Piece::Literal(escaped.unwrap_or('\\').into()),
            },
            '\'' => {
                let text = self.take_until(|c| c == '\'');
                self.next().ok_or(Unparsed)?;
                Piece::Literal(text.into())
            }
            '$' if self.eat("'") => Piece::Literal(print::unescape(self.escaped_until('\'')?)),
            '$' if self.eat("\"") => Piece::Quoted(self.quoted(true)?),
            '"' => Piece::Quoted(self.quoted(true)?),
            '$' | '`' => self.expansion(c)?,
            _ => {
                out.push(c);
                return Ok(());
            }
        };
        *out += &self.add(piece)?;
        Ok(())
    }

    /// The raw text up to the first `end` that no backslash escapes.
    fn escaped_until(&mut self, end: char) -> Result<&'a str> {
        let mut escaped = false;
        let text = self.take_until(|c| {
            let found = c == end && !escaped;
            escaped = c == '\\' && !escaped;
            found
        });
        self.next().map(|_| text).ok_or(Unparsed)
    }

    /// The inside of a double-quoted `string`, or else of a here-document.
    fn quoted(&mut self, string: bool) -> Result<String> {
        let special = |c| matches!(c, '\\' | '$' | '`') || (string && c == '"');
        let mut out = String::new();
        loop {
            out += self.take_until(special);
            match self.next() {
                None if string => return Err(Unparsed),
                None | Some('"') => return Ok(out),
                Some('\\') if self.eat("\n") => {}
                Some('\\') if self.rest.starts_with(special) => out.extend(self.next()),
                Some('\\') => out.push('\\'),
                Some(c) => {
                    let piece = self.expansion(c)?;
                    out += &self.add(piece)?;
                }
            }
        }
    }

    /// What follows a `$` or an opening backquote.
    fn expansion(&mut self, first: char) -> Result<Piece> {
        if self.depth == DEEPEST {
            return Err(Unparsed);
        }
        self.depth += 1;
        let start = self.rest;
        let kind = self.expansion_kind(first)?;
        self.depth -= 1;
        let source = format!("{first}{}", &start[..start.len() - self.rest.len()]);
        *self.fuel = self.fuel.checked_sub(source.len()).ok_or(Unparsed)?;
        Ok(match kind {
            Some(kind) => Piece::Expansion { source, kind },
            None => Piece::Literal(source),
        })
    }

    fn expansion_kind(&mut self, first: char) -> Result<Option<Expansion>> {
        Ok(Some(if first == '`' {
            let parts = self.escaped_until('`')?.split(r"\\");
            let parts: Vec<_> = parts.map(|p| p.replace(r"\`", "`").replace(r"\$", "$")).collect();
            // A shell parses these only when it runs them, and goes on if that fails.
            // Markdown in a double-quoted message relies on it.
            let program = self.within(&parts.join(r"\")).program(false);
            program.map_or(Expansion::Opaque, Expansion::Command)
        } else if self.rest.starts_with("((") {
            self.next();
            self.skeleton(true, true)?;
            Expansion::Opaque
        } else if self.eat("(") {
            Expansion::Command(self.program(true)?)
        } else if self.eat("{") {
            let name = self.name(true).into();
            let mut rest = String::new();
            loop {
                match self.next().ok_or(Unparsed)? {
                    '}' => break Expansion::Parameter { name, rest },
                    c => self.unquoted(c, &mut rest)?,
                }
            }
        } else {
            match self.name(false) {
                "" => return Ok(None),
                name => Expansion::Parameter { name: name.into(), rest: String::new() },
            }
        }))
    }

    fn name(&mut self, braced: bool) -> &'a str {
        if self.rest.starts_with(|c: char| "@*#?-$!".contains(c) || (!braced && c.is_ascii_digit()))
        {
            self.take(1)
        } else {
            self.take_until(|c| !is_name_char(c))
        }
    }

    fn here_tag(&mut self) -> Result<Pending> {
        let strip_tabs = self.eat("-");
        self.take_until(|c| c != ' ' && c != '\t');
        let mut quote = None;
        let raw = self.take_until(|c| {
            match quote {
                None if c == '\'' || c == '"' => quote = Some(c),
                Some(open) if open == c => quote = None,
                _ => {}
            }
            quote.is_none() && ends_word(c)
        });
        if raw.is_empty() || quote.is_some() {
            return Err(Unparsed);
        }
        let tag = raw.replace(['\'', '"', '\\'], "");
        Ok(Pending { piece: self.pieces.len(), expands: tag == raw, tag, strip_tabs })
    }

    /// As in bash, the end of the text also ends a here-document.
    fn body(&mut self, document: Pending, nested: bool) -> Result<()> {
        let mut body = String::new();
        while !self.rest.is_empty() {
            if document.strip_tabs {
                self.take_until(|c| c != '\t');
            }
            let start = self.rest;
            let line = self.take_until(|c| c == '\n');
            self.next();
            match line.strip_prefix(&document.tag) {
                Some("") => break,
                Some(after) if nested && after.starts_with(')') => {
                    self.rest = &start[document.tag.len()..];
                    break;
                }
                _ => body.extend([line, "\n"]),
            }
        }
        // A body that fails to expand stops its command, but not the rest of the script.
        let expanded = document.expands.then(|| self.within(&body).quoted(false).ok()).flatten();
        self.pieces[document.piece] = Rc::new(expanded.map_or(Piece::Literal(body), Piece::Quoted));
        Ok(())
    }
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

fn starts_command(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty()
        || before.ends_with(['\n', ';', '&', '|', '(', ')', '{'])
        || ["do", "then", "else"].iter().any(|keyword| before.ends_with(keyword))
}

fn is_windows_root(text: &str) -> bool {
    path::has_drive(text) && text.ends_with('\\')
}
