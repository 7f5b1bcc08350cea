//! Splits JavaScript, Perl, Ruby or PHP into names, strings and bracketed groups.

use crate::scripts::Language::{self, JavaScript, Perl, Php, Ruby};
use crate::{Result, Unparsed, code, print};

const DEEPEST: usize = 48;
const OPERATORS: [&str; 15] =
    ["===", "!==", "==", "!=", "<=", ">=", "=>", "=~", "+=", ".=", "::", "->", "?.", "||", "&&"];
/// After these words a `/` starts a pattern, not a division.
const BEFORE_PATTERNS: &str = "return if unless while and or not split grep when match gsub sub";

pub enum Token {
    Name(String),
    Text(String),
    /// A string with expressions in it. Each part is a `Text` or a `Group`.
    Template(Vec<Token>),
    Group(char, Vec<Token>),
    Operator(&'static str),
    Sign(char),
    /// A pattern, or anything else that has a value of no interest.
    Opaque,
    LineEnd,
}

pub fn tokens(source: &str, language: Language) -> Result<Vec<Token>> {
    Lexer { rest: source, language, depth: 0 }.until(None)
}

struct Lexer<'a> {
    rest: &'a str,
    language: Language,
    depth: usize,
}

fn closer(open: char) -> char {
    "([{<".find(open).map_or(open, |at| b")]}>"[at].into())
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Lexer<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    fn next(&mut self) -> Result<char> {
        let c = self.rest.chars().next().ok_or(Unparsed)?;
        self.take(c.len_utf8());
        Ok(c)
    }

    fn until(&mut self, end: Option<char>) -> Result<Vec<Token>> {
        if self.depth == DEEPEST {
            return Err(Unparsed);
        }
        self.depth += 1;
        let (mut out, mut documents) = (Vec::new(), Vec::new());
        loop {
            self.take_while(|c| c != '\n' && c.is_whitespace());
            if self.rest.chars().next() == end {
                self.take(end.map_or(0, char::len_utf8));
                self.depth -= 1;
                return Ok(out);
            }
            if self.skip_comment() {
                continue;
            }
            if self.rest.starts_with('\n') {
                for tag in documents.drain(..) {
                    self.skip_document(tag);
                }
                self.take_while(char::is_whitespace);
                let continues = self.rest.starts_with(['.', '+', '{'])
                    || matches!(out.last(), Some(Token::Sign(_) | Token::Operator(_)));
                if !continues && matches!(self.language, JavaScript | Ruby) {
                    out.push(Token::LineEnd);
                }
            } else if let Some(tag) = self.document_tag() {
                documents.push(tag);
                out.push(Token::Opaque);
            } else {
                let token = self.token(out.last())?;
                out.push(token);
            }
        }
    }

    fn skip_comment(&mut self) -> bool {
        let like_c = matches!(self.language, JavaScript | Php);
        if like_c && self.rest.starts_with("/*") {
            self.rest = self.rest[2..].split_once("*/").map_or("", |(_, after)| after);
        } else if like_c && self.rest.starts_with("//")
            || self.rest.starts_with(if self.language == JavaScript { "#!" } else { "#" })
        {
            self.take_while(|c| c != '\n');
        } else {
            return false;
        }
        true
    }

    fn document_tag(&mut self) -> Option<&'a str> {
        let after = self.rest.strip_prefix("<<").filter(|_| self.language != JavaScript)?;
        let tag = after.strip_prefix(['~', '-', '<']).unwrap_or(after);
        let quoted = tag.strip_prefix(['"', '\'']);
        self.rest =
            Some(quoted.unwrap_or(tag)).filter(|tag| tag.starts_with(char::is_uppercase))?;
        let tag = self.take_while(is_name_char);
        self.rest =
            self.rest.strip_prefix(['"', '\'']).filter(|_| quoted.is_some()).unwrap_or(self.rest);
        Some(tag)
    }

    fn skip_document(&mut self, tag: &str) {
        while self.next().is_ok()
            && self.take_while(|c| c != '\n').trim().trim_end_matches(';') != tag
        {}
    }

    fn token(&mut self, last: Option<&Token>) -> Result<Token> {
        if let Some(operator) = OPERATORS.into_iter().find(|it| self.rest.starts_with(it)) {
            self.take(operator.len());
            return Ok(Token::Operator(operator));
        }
        let expects_value = match last {
            Some(Token::Name(name)) => crate::options::listed(BEFORE_PATTERNS, name),
            Some(Token::Sign(_) | Token::Operator(_) | Token::LineEnd) | None => true,
            _ => false,
        };
        let c = self.next()?;
        Ok(match c {
            '(' | '[' | '{' => Token::Group(c, self.until(Some(closer(c)))?),
            ')' | ']' | '}' => return Err(Unparsed),
            '\'' if self.language != JavaScript => Token::Text(code::show_marks(self.raw(c)?)),
            '\'' | '"' | '`' => self.string(c)?,
            '/' if expects_value => self.pattern()?,
            '%' if self.language == Ruby && expects_value | self.rest.starts_with("w[") => {
                let kind = self.take_while(|c| c.is_ascii_alphabetic());
                let open = self.next()?;
                self.quote_like(kind, open)?
            }
            '$' | '@' if self.language != JavaScript && !self.rest.starts_with(is_name_char) => {
                // Variables such as `$/`, `$!` and `$#`.
                if self.rest.starts_with(['/', '!', '#', '"', '\'', '`', '\\', '.', '&', '|']) {
                    self.take(1);
                }
                Token::Opaque
            }
            _ if is_name_char(c) || c == '$' || c == '@' => {
                let name = format!("{c}{}", self.take_while(is_name_char));
                let is_member = matches!(last, Some(Token::Sign('-') | Token::Operator("->")));
                let delimited = self.rest.starts_with(|c| "/|{([!#~@:'\"".contains(c));
                let quotes = crate::options::listed("s y tr m q qq qw qr", &name);
                if self.language == Perl && quotes && delimited && !is_member {
                    let open = self.next()?;
                    return self.quote_like(&name, open);
                }
                Token::Name(name)
            }
            _ => Token::Sign(c),
        })
    }

    /// The text up to the end of the delimiter that `open` starts.
    fn raw(&mut self, open: char) -> Result<&'a str> {
        let (start, close, mut depth) = (self.rest, closer(open), 0usize);
        loop {
            match self.next()? {
                '\\' => drop(self.next()?),
                c if c == close && depth == 0 => {
                    return Ok(&start[..start.len() - self.rest.len() - c.len_utf8()]);
                }
                c if c == close => depth -= 1,
                c if c == open => depth += 1,
                _ => {}
            }
        }
    }

    fn pattern(&mut self) -> Result<Token> {
        let mut in_class = false;
        loop {
            match self.next()? {
                '\\' => drop(self.next()?),
                c @ ('[' | ']') => in_class = c == '[',
                '/' if !in_class => break,
                _ => {}
            }
        }
        self.take_while(|c| c.is_ascii_alphabetic());
        Ok(Token::Opaque)
    }

    fn quote_like(&mut self, kind: &str, open: char) -> Result<Token> {
        if matches!(kind, "qq" | "Q" | "") {
            return self.string(closer(open));
        }
        let text = code::show_marks(self.raw(open)?);
        match kind {
            "q" => return Ok(Token::Text(text)),
            "qw" | "w" | "W" => {
                let words =
                    text.split_whitespace().flat_map(|w| [Token::Text(w.into()), Token::Sign(',')]);
                return Ok(Token::Group('[', words.collect()));
            }
            "s" | "y" | "tr" => {
                self.take_while(|c| closer(open) != open && c.is_whitespace());
                let open = if closer(open) == open { open } else { self.next()? };
                self.raw(open)?;
            }
            _ => {}
        }
        self.take_while(|c| c.is_ascii_alphabetic());
        Ok(Token::Opaque)
    }

    fn string(&mut self, quote: char) -> Result<Token> {
        let (mut parts, mut plain) = (Vec::new(), String::new());
        let sigil = match self.language {
            JavaScript => (quote == '`').then_some('$'),
            Ruby => Some('#'),
            _ => Some('$'),
        };
        let sigils_name = matches!(self.language, Perl | Php);
        loop {
            let c = self.next()?;
            let inner = if c == '\\' {
                match self.next()? {
                    c if c.is_alphanumeric() || c == '\\' => plain.extend(['\\', c]),
                    c => plain.push(c),
                }
                continue;
            } else if Some(c) == sigil && self.rest.starts_with('{') {
                self.take(1);
                match self.until(Some('}'))? {
                    inner if !sigils_name => inner,
                    inner => match inner.as_slice() {
                        [Token::Name(name)] => vec![Token::Name(format!("${name}"))],
                        _ => vec![Token::Opaque],
                    },
                }
            } else if Some(c) == sigil && sigils_name && self.rest.starts_with(is_name_char) {
                let mut inner = vec![Token::Name(format!("${}", self.take_while(is_name_char)))];
                if let Some(open) = self.rest.chars().next().filter(|c| "{[".contains(*c)) {
                    self.take(1);
                    inner.push(Token::Group(open, self.until(Some(closer(open)))?));
                }
                inner
            } else if c == quote {
                Vec::new()
            } else {
                plain.push(c);
                continue;
            };
            parts
                .push(Token::Text(code::show_marks(&print::unescape(&std::mem::take(&mut plain)))));
            if c == quote {
                return Ok(Token::Template(parts));
            }
            parts.push(Token::Group('(', inner));
        }
    }
}
