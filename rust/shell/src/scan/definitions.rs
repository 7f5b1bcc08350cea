//! What gives a name its value: assignments, loops, functions and their calls.

use super::tokens::Token::{self, Group, LineEnd, Name, Operator, Sign};
use super::{Scanner, Value, bare};
use crate::Result;
use crate::options::listed;
use crate::scripts::Language;

impl<'t> Scanner<'_, '_, 't> {
    /// A function may be called above its definition.
    pub(super) fn hoist(&mut self, tokens: &'t [Token]) {
        for window in tokens.windows(4) {
            if let [Name(word), Name(name), Group('(', parameters), Group('{', body)] = window
                && word == "function"
            {
                self.variables.insert(name, function(parameters, body));
            }
        }
    }

    pub(super) fn definition(&mut self, rest: &mut &'t [Token]) -> Result<Option<Value<'t>>> {
        let is_loop = |word: &str| matches!(word, "for" | "foreach");
        match *rest {
            [Name(word), after @ ..] if word == "async" => {
                *rest = after;
                return self.expression(rest).map(Some);
            }
            [Name(word), Name(name), Group('(', parameters), Group('{', body), after @ ..]
                if word == "function" =>
            {
                *rest = after;
                self.variables.insert(name, function(parameters, body));
                return Ok(Some(function(parameters, body)));
            }
            [Name(word), Group('(', parameters), Group('{', body), after @ ..]
                if word == "function" =>
            {
                *rest = after;
                return Ok(Some(function(parameters, body)));
            }
            [first @ (Name(_) | Group('(', _)), Operator("=>"), after @ ..]
                if self.language == Language::JavaScript =>
            {
                let parameters = if let Group(_, inner) = first { inner } else { &rest[..1] };
                let end = after.iter().position(|token| matches!(token, LineEnd | Sign(';' | ',')));
                let body;
                (body, *rest) = after.split_at(end.unwrap_or(after.len()));
                self.shell.spend(body.len())?;
                return Ok(Some(function(parameters, body)));
            }
            [Name(name), Sign('='), after @ ..]
            | [Name(name), Sign(':'), Name(_), Sign('='), after @ ..] => {
                *rest = after;
                let mut value = self.expression(rest)?;
                if matches!(*rest, [Sign('?' | '-' | '*' | '/') | Operator(_), ..]) {
                    value = Value::default();
                }
                self.variables.insert(bare(name), value);
            }
            [Name(name), Operator("+=" | ".=" | "=~"), after @ ..] => {
                *rest = after;
                self.variables.insert(bare(name), Value::default());
            }
            // As in `const { join, resolve: full } = require("path")`.
            [Group('{', members), Sign('='), after @ ..] => {
                *rest = after;
                self.shell.spend(members.len())?;
                for window in members.windows(3) {
                    if let [Name(member), Sign(':'), Name(alias)] = window {
                        let value = self.named(member)?;
                        self.variables.insert(alias, value);
                    }
                }
            }
            [Name(key), Sign(':'), after @ ..]
                if key == "mode" && self.language == Language::Ruby =>
            {
                *rest = after;
                return self.expression(rest).map(Some);
            }
            [Group(_, names), Sign('='), after @ ..] => {
                *rest = after;
                let value = self.expression(rest)?;
                let items: Vec<_> =
                    value.texts.into_iter().map(|text| Value::of(vec![text])).collect();
                self.bind(names, &items)?;
            }
            [Name(word), Name(_), Name(name), Group('(', items), after @ ..]
            | [Name(word), Name(name), Group('(', items), after @ ..]
                if is_loop(word) =>
            {
                *rest = after;
                let items = self.list(items)?.iter().flat_map(Value::strings).collect();
                self.variables.insert(bare(name), Value::of(items));
            }
            [Name(word), Group('(', header), after @ ..] if is_loop(word) => {
                *rest = after;
                self.loop_header(header)?;
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::default()))
    }

    /// The variable stands for all the items at once.
    fn loop_header(&mut self, header: &'t [Token]) -> Result<()> {
        match header {
            [_, Name(name), Name(word), items @ ..] | [Name(name), Name(word), items @ ..]
                if word == "of" =>
            {
                let items = self.block(items)?.texts;
                self.variables.insert(bare(name), Value::of(items));
            }
            [_, Group(_, names), Name(word), items @ ..] if word == "of" => {
                self.block(items)?;
                self.bind(names, &[])?;
            }
            _ if self.language == Language::Perl => {
                let items = self.list(header)?.iter().flat_map(Value::strings).collect();
                self.variables.insert("_", Value::of(items));
            }
            _ => drop(self.block(header)?),
        }
        Ok(())
    }

    pub(super) fn bind(&mut self, names: &'t [Token], values: &[Value<'t>]) -> Result<()> {
        self.shell.spend(8 * names.len() + values.iter().map(Value::size).sum::<usize>())?;
        for (at, item) in names.split(|token| matches!(token, Sign(','))).enumerate() {
            if let Some(Name(name)) = item.iter().find(|token| !matches!(token, LineEnd)) {
                self.variables.insert(bare(name), values.get(at).cloned().unwrap_or_default());
            }
        }
        Ok(())
    }

    pub(super) fn invoke(&mut self, callee: &Value<'t>, args: &[Value<'t>]) -> Result<Value<'t>> {
        let Some((parameters, body)) = callee.function else { return Ok(Value::default()) };
        if self.calls.contains(&body.as_ptr()) {
            return Ok(Value::default());
        }
        let name = |token: &'t Token| if let Name(name) = token { Some(bare(name)) } else { None };
        let names = parameters.iter().filter_map(name);
        let hidden: Vec<_> = names.map(|name| (name, self.variables.remove(name))).collect();
        self.bind(parameters, args)?;
        self.shell.spend(body.len())?;
        self.calls.push(body.as_ptr());
        let value = self.block(body);
        self.calls.pop();
        for (name, value) in hidden {
            match value {
                Some(value) => self.variables.insert(name, value),
                None => self.variables.remove(name),
            };
        }
        value
    }

    /// A method of a value that is not built in. `rest` starts after its name.
    pub(super) fn method(
        &mut self,
        object: &Value<'t>,
        name: &str,
        rest: &mut &'t [Token],
    ) -> Result<Value<'t>> {
        let mut args = Vec::new();
        if let [Group('(', inner), after @ ..] = *rest {
            *rest = after;
            args = self.list(inner)?;
        }
        // Of the values that are known, only a `Pathname` has these.
        if self.language == Language::Ruby
            && listed("write read unlink", name)
            && !object.texts.is_empty()
        {
            args.insert(0, object.clone());
            return self.call(
                &Value { name: format!("File.{name}"), ..Value::default() },
                &args,
                &[],
            );
        }
        let loops = listed("forEach map each filter each_with_index", name);
        let items = [Value::of(if loops { object.texts.clone() } else { Vec::new() })];
        let block = match *rest {
            [Group('{', inner), ..] => inner,
            [Name(word), after @ ..] if word == "do" => after,
            _ => &[],
        };
        if let [Sign('|'), Name(item), ..] = block {
            self.variables.insert(item, items[0].clone());
        }
        for callback in &args {
            self.invoke(callback, &items)?;
        }
        self.shell.scope.filtered |=
            name == "filter" && object.texts.iter().any(|text| text.contains('*'));
        let argument = args.first().and_then(|arg| arg.texts.first().or(Some(&arg.name)));
        Ok(Value::of(match (name, argument.and_then(|text| text.parse().ok())) {
            ("slice", Some(from)) if object.texts.len() > 1 && args.len() == 1 => {
                object.texts.iter().skip(from).cloned().collect()
            }
            ("toString" | "to_s" | "trim" | "filter" | "sort" | "freeze", _) => {
                object.texts.clone()
            }
            _ => Vec::new(),
        }))
    }
}

fn function<'t>(parameters: &'t [Token], body: &'t [Token]) -> Value<'t> {
    Value { function: Some((parameters, body)), ..Value::default() }
}
