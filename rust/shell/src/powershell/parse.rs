//! Parses PowerShell into pipelines of words. Keywords and operators stay bare words.

use crate::{Result, Unparsed};

const DEEPEST: usize = 40;

pub type Block = Vec<Statement>;

#[derive(Default)]
pub struct Statement {
    /// The variable or key that is assigned, and whether with `+=`.
    pub target: Option<(String, bool)>,
    pub pipeline: Vec<Vec<Item>>,
}

pub enum Item {
    Word(Vec<Part>),
    Comma,
    /// The next word is a file. Only the main output carries known text.
    Redirect {
        appends: bool,
        main: bool,
    },
}

pub enum Part {
    Bare(String),
    Literal(String),
    Quoted(Vec<Part>),
    /// In lower case.
    Variable(String),
    /// `( )`, `$( )` or `@( )`.
    Group(Block),
    Braces(Block),
    Table(Block),
}

pub fn parse(source: &str) -> Result<Block> {
    Parser { rest: source, depth: 0 }.block(None, false)
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of a variable's name, with a scope such as `env:`.
fn name_length(text: &str) -> usize {
    let length = |text: &str| text.find(|c| !is_name_char(c)).unwrap_or(text.len());
    let first = length(text);
    match text[first..].strip_prefix(':').map(length) {
        Some(second @ 1..) if first > 0 => first + 1 + second,
        _ => first,
    }
}

fn variable_name(spelled: &str) -> String {
    let name = spelled.to_lowercase();
    name.strip_prefix("script:").or(name.strip_prefix("global:")).unwrap_or(&name).into()
}

impl<'a> Parser<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Result<char> {
        let c = self.rest.chars().next().ok_or(Unparsed)?;
        self.take(c.len_utf8());
        Ok(c)
    }

    fn through(&mut self, end: &str) -> Result<&'a str> {
        let before;
        (before, self.rest) = self.rest.split_once(end).ok_or(Unparsed)?;
        Ok(before)
    }

    fn skip_blanks(&mut self, lines: bool) -> Result<()> {
        loop {
            self.rest =
                self.rest.trim_start_matches(|c: char| c.is_whitespace() && (lines || c != '\n'));
            if self.eat("<#") {
                self.through("#>")?;
            } else if self.rest.starts_with('#') {
                self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if !self.eat("`\n") && !self.eat("`\r\n") {
                return Ok(());
            }
        }
    }

    fn block(&mut self, end: Option<char>, is_table: bool) -> Result<Block> {
        if self.depth == DEEPEST {
            return Err(Unparsed);
        }
        self.depth += 1;
        let mut block = Vec::new();
        loop {
            self.skip_blanks(true)?;
            if self.rest.chars().next() == end {
                self.take(end.map_or(0, char::len_utf8));
                self.depth -= 1;
                return Ok(block);
            } else if self.rest.is_empty() || self.rest.starts_with([')', '}']) {
                return Err(Unparsed);
            } else if !(self.eat(";") || self.eat("&&") || self.eat("||")) {
                let target = self.target(is_table);
                block.push(Statement { target, pipeline: self.pipeline()? });
            }
        }
    }

    fn target(&mut self, is_table: bool) -> Option<(String, bool)> {
        let typed = self
            .rest
            .strip_prefix('[')
            .map(|rest| rest.trim_start_matches(|c| is_name_char(c) || c == '.'));
        let rest = typed.map_or(self.rest, |rest| rest.trim_start_matches(['[', ']']));
        let rest =
            if is_table { rest.trim_start_matches(['\'', '"']) } else { rest.strip_prefix('$')? };
        let (name, rest) = rest.split_at(name_length(rest));
        let rest = rest.trim_start_matches([' ', '\t', '\'', '"']);
        let adds = rest.starts_with('+');
        self.rest = rest[usize::from(adds)..].strip_prefix('=')?.trim_start();
        Some((variable_name(name), adds))
    }

    fn pipeline(&mut self) -> Result<Vec<Vec<Item>>> {
        let (mut pipeline, mut items) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks(
                matches!(items.last(), Some(Item::Comma))
                    || items.is_empty() && !pipeline.is_empty(),
            )?;
            if self.rest.starts_with('\n') {
                // A block may open on the line after its keyword.
                let next = self.rest.trim_start();
                if next.starts_with('{') || next.starts_with("| ") {
                    self.rest = next;
                }
            }
            let ends =
                ["\n", ";", ")", "}", "&&", "||"].iter().any(|end| self.rest.starts_with(end));
            if ends || self.rest.is_empty() {
                pipeline.push(items);
                return Ok(pipeline);
            } else if self.eat("|") {
                pipeline.push(std::mem::take(&mut items));
            } else if self.eat(",") {
                items.push(Item::Comma);
            } else if self.eat("&") {
                items.push(Item::Word(vec![Part::Bare("&".into())]));
            } else if let [b'>', ..] | [b'1'..=b'6' | b'*', b'>', ..] = self.rest.as_bytes() {
                let main = matches!(self.through(">")?, "" | "1" | "*");
                let appends = self.eat(">");
                if !self.eat("&1") && !self.eat("&2") {
                    items.push(Item::Redirect { appends, main });
                }
            } else {
                items.push(Item::Word(self.word()?));
            }
        }
    }

    fn word(&mut self) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        loop {
            let ends = |c: char| c.is_whitespace() || ";|,)}>&".contains(c);
            let stands_alone = matches!(parts.last(), Some(Part::Braces(_)));
            let keyword = matches!(parts.as_slice(), [Part::Bare(word)] if word.chars().all(char::is_alphabetic));
            if self.rest.is_empty()
                || self.rest.starts_with(ends)
                || stands_alone
                || !parts.is_empty() && self.rest.starts_with('{')
                || keyword && self.rest.starts_with('(')
            {
                return Ok(parts);
            }
            parts.push(match self.next()? {
                // PowerShell has no input redirection.
                '<' => return Err(Unparsed),
                '(' => Part::Group(self.block(Some(')'), false)?),
                '{' => Part::Braces(self.block(Some('}'), false)?),
                '@' if self.eat("(") => Part::Group(self.block(Some(')'), false)?),
                '@' if self.eat("{") => Part::Table(self.block(Some('}'), true)?),
                '@' if self.eat("'\n") || self.eat("'\r\n") => {
                    let text = if self.eat("'@") { "" } else { self.through("\n'@")? };
                    Part::Literal(text.trim_end_matches('\r').into())
                }
                '@' if self.eat("\"\n") || self.eat("\"\r\n") => self.quoted("\n\"@")?,
                '"' => self.quoted("\"")?,
                '\'' => {
                    let mut text = self.through("'")?.to_owned();
                    while self.eat("'") {
                        text.extend(["'", self.through("'")?]);
                    }
                    Part::Literal(text)
                }
                '`' if self.eat("\n") || self.eat("\r\n") => return Ok(parts),
                '`' => Part::Literal(self.next()?.into()),
                '$' => self.expansion()?,
                c => {
                    let special = |c: char| ends(c) || "<({\"'`$".contains(c);
                    let length = self.rest.find(special).unwrap_or(self.rest.len());
                    Part::Bare(format!("{c}{}", self.take(length)))
                }
            });
        }
    }

    /// What follows a `$`.
    fn expansion(&mut self) -> Result<Part> {
        Ok(if self.eat("(") {
            Part::Group(self.block(Some(')'), false)?)
        } else if self.eat("{") {
            Part::Variable(variable_name(self.through("}")?))
        } else {
            match self.take(name_length(self.rest)) {
                "" => Part::Literal("$".into()),
                name => Part::Variable(variable_name(name)),
            }
        })
    }

    fn quoted(&mut self, end: &str) -> Result<Part> {
        let (mut parts, mut text) = (Vec::new(), String::new());
        loop {
            if end == "\"" && self.eat("\"\"") {
                text.push('"');
                continue;
            } else if self.eat(end) {
                parts.push(Part::Literal(text));
                return Ok(Part::Quoted(parts));
            }
            match self.next()? {
                '`' => {
                    let c = self.next()?;
                    text.push("nrt".find(c).map_or(c, |at| b"\n\r\t"[at].into()));
                }
                '$' => parts.extend([Part::Literal(std::mem::take(&mut text)), self.expansion()?]),
                c => text.push(c),
            }
        }
    }
}
