//! Reads JavaScript, Perl, Ruby and PHP loosely: constants, calls and little else.
//!
//! There is no grammar. Whatever is not understood is skipped, and its value is unknown.

mod calls;
mod definitions;
mod paths;
mod tokens;

use crate::scripts::Language;
use crate::shell::Shell;
use crate::{Result, code};
use std::collections::HashMap;
use tokens::Token;

#[derive(Clone, Default)]
struct Value<'t> {
    /// The items of a list, or each string that this may be. Empty if it is unknown.
    texts: Vec<String>,
    /// For something built in or imported, the names that lead to it, joined by dots.
    name: String,
    /// Its parameters and its body.
    function: Option<(&'t [Token], &'t [Token])>,
}

impl Value<'_> {
    fn of(texts: Vec<String>) -> Self {
        Value { texts, ..Value::default() }
    }

    fn strings(&self) -> Vec<String> {
        if self.texts.is_empty() { code::unknown() } else { self.texts.clone() }
    }

    fn size(&self) -> usize {
        self.name.len() + self.texts.iter().map(|text| 32 + text.len()).sum::<usize>()
    }
}

struct Scanner<'p, 's, 't> {
    shell: &'p mut Shell<'s>,
    language: Language,
    /// There are no scopes. Perl's `$x` and `@x` are both `x`.
    variables: HashMap<&'t str, Value<'t>>,
    /// The bodies being followed, so that recursion stops.
    calls: Vec<*const Token>,
}

pub fn run(shell: &mut Shell, language: Language, source: &str) -> Result<()> {
    shell.spend(source.len().saturating_mul(8))?;
    let tokens = tokens::tokens(&code::hide_marks(source), language)?;
    let mut scanner = Scanner { shell, language, variables: HashMap::new(), calls: Vec::new() };
    scanner.hoist(&tokens);
    scanner.block(&tokens).map(drop)
}

fn bare(name: &str) -> &str {
    name.trim_start_matches(['$', '@'])
}

impl<'t> Scanner<'_, '_, 't> {
    /// Follows every expression. The value is that of the only one, if there is just one.
    fn block(&mut self, mut rest: &'t [Token]) -> Result<Value<'t>> {
        let mut values = Vec::new();
        while let [first, after @ ..] = rest {
            match first {
                Token::LineEnd => rest = after,
                Token::Name(word) if matches!(word.as_str(), "await" | "new" | "my") => {
                    rest = after
                }
                _ => values.push(self.expression(&mut rest)?),
            }
        }
        Ok(values.pop().filter(|_| values.is_empty()).unwrap_or_default())
    }

    fn list(&mut self, tokens: &'t [Token]) -> Result<Vec<Value<'t>>> {
        let is_blank = |item: &&[Token]| item.iter().all(|token| matches!(token, Token::LineEnd));
        let items = tokens.split(|token| matches!(token, Token::Sign(',')));
        items.filter(|item| !is_blank(item)).map(|item| self.block(item)).collect()
    }

    /// Takes at least one token, if there is any.
    fn expression(&mut self, rest: &mut &'t [Token]) -> Result<Value<'t>> {
        self.shell.descend()?;
        let value = self.sum(rest);
        self.shell.ascend();
        value
    }

    fn sum(&mut self, rest: &mut &'t [Token]) -> Result<Value<'t>> {
        if let Some(value) = self.definition(rest)? {
            return Ok(value);
        }
        let joiner = if self.dots_join() { '.' } else { '+' };
        let mut value = self.term(rest)?;
        while let [Token::Sign(sign), after @ ..] = *rest
            && *sign == joiner
        {
            *rest = after;
            let more = self.term(rest)?.strings();
            value = Value::of(self.shell.combine(&value.strings(), &more, |a, b| [a, b].concat())?);
        }
        Ok(value)
    }

    fn dots_join(&self) -> bool {
        matches!(self.language, Language::Perl | Language::Php)
    }

    fn term(&mut self, rest: &mut &'t [Token]) -> Result<Value<'t>> {
        let Some(first) = rest.split_off_first() else { return Ok(Value::default()) };
        let mut value = match first {
            Token::Text(text) => Value::of(vec![text.clone()]),
            Token::Template(parts) => {
                let mut texts = vec![String::new()];
                for part in parts.chunks(1) {
                    let more = self.block(part)?.strings();
                    texts = self.shell.combine(&texts, &more, |a, b| [a, b].concat())?;
                }
                Value::of(texts)
            }
            Token::Group('{', inner) => return self.block(inner).map(|_| Value::default()),
            Token::Group(open, inner) => match self.list(inner)? {
                mut one if one.len() == 1 && *open == '(' => one.remove(0),
                items => Value::of(items.iter().flat_map(Value::strings).collect()),
            },
            Token::Name(word) if word == "await" => return self.expression(rest),
            Token::Name(name) => match self.variables.get(bare(name)) {
                Some(value) => value.clone(),
                None => self.named(bare(name))?,
            },
            Token::Opaque => Value::default(),
            _ => return Ok(Value::default()),
        };
        let mut is_word = matches!(first, Token::Name(name) if bare(name) == name);
        loop {
            self.shell.spend(8 + value.size())?;
            let is_dot = |token: &Token| match token {
                Token::Sign('.') => !self.dots_join(),
                other => matches!(other, Token::Operator("::" | "->" | "?.")),
            };
            value = match *rest {
                [dot, Token::Name(member), after @ ..] if is_dot(dot) => {
                    (*rest, is_word) = (after, true);
                    // A name such as `writeFileSync` means the same whatever it is called on.
                    if value.name.is_empty() && !self.acts_on_any_object(member) {
                        self.method(&value, member, rest)?
                    } else {
                        let owner = if value.name.is_empty() { "_" } else { &value.name };
                        self.named(&format!("{owner}.{member}"))?
                    }
                }
                [Token::Group('(', inner), after @ ..] => {
                    (*rest, is_word) = (after, false);
                    let args = self.list(inner)?;
                    self.call(&value, &args, inner)?
                }
                [Token::Group(open, inner), after @ ..] if *open == '[' || value.name == "ENV" => {
                    *rest = after;
                    self.index(&value, inner)?
                }
                [
                    Token::Name(_) | Token::Text(_) | Token::Template(_) | Token::Group('[', _),
                    ..,
                ] if is_word && self.takes_bare_arguments(&value) => {
                    let (start, args) = (*rest, self.bare_arguments(rest)?);
                    return self.call(&value, &args, &start[..start.len() - rest.len()]);
                }
                _ => return Ok(value),
            };
        }
    }

    fn bare_arguments(&mut self, rest: &mut &'t [Token]) -> Result<Vec<Value<'t>>> {
        let mut args = Vec::new();
        loop {
            if matches!(*rest, [Token::Name(word), ..] if word == "my") {
                rest.split_off_first();
            }
            args.push(self.expression(rest)?);
            let [Token::Sign(','), after @ ..] = *rest else { return Ok(args) };
            *rest = after;
        }
    }

    fn index(&mut self, all: &Value<'t>, inner: &'t [Token]) -> Result<Value<'t>> {
        let key = self.block(inner)?;
        let key = key.texts.first().unwrap_or(&key.name);
        if matches!(all.name.as_str(), "ENV" | "process.env") {
            return Ok(Value::of(self.shell.environment(key)?.into_iter().collect()));
        }
        let item = key.parse().ok().and_then(|at: usize| all.texts.get(at));
        Ok(Value::of(item.cloned().into_iter().collect()))
    }
}
