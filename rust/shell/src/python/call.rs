//! Calls: their arguments, and the functions that the code defines.

use super::value::{Arguments, Value};
use super::{Python, children};
use crate::Result;
use std::collections::HashMap;
use tree_sitter::Node;

impl<'t> Python<'_, '_, 't> {
    pub(super) fn call(&mut self, node: Node<'t>) -> Result<Value<'t>> {
        let Some(function) = node.child_by_field_name("function") else {
            return Ok(Value::Unknown);
        };
        if function.kind() != "attribute" {
            let callee = self.evaluate(function)?;
            let args = self.arguments(node)?;
            return self.with_each_first(args, |python, args| python.apply(&callee, args));
        }
        let (object, name) =
            (self.field(function, "object")?, self.field_text(function, "attribute"));
        let (args, variable) = (self.arguments(node)?, self.field_text(function, "object"));
        self.for_each_of(object, |python, object| {
            python.with_each_first(args.clone(), |python, args| {
                python.call_on(&object, variable, name, args)
            })
        })
    }

    /// Makes the call with each thing that its first argument may be.
    fn with_each_first(
        &mut self,
        args: Arguments<'t>,
        call: impl Fn(&mut Self, Arguments<'t>) -> Result<Value<'t>>,
    ) -> Result<Value<'t>> {
        let first @ Value::Either(_) = args.first() else { return call(self, args) };
        self.for_each_of(first, |python, first| {
            let mut args = args.clone();
            args.positional[0] = first;
            call(python, args)
        })
    }

    /// Calls a method of `object`, which the code spells as `variable`.
    fn call_on(
        &mut self,
        object: &Value<'t>,
        variable: &str,
        name: &str,
        mut args: Arguments<'t>,
    ) -> Result<Value<'t>> {
        self.shell.spend(object.size())?;
        match (object, self.attribute(object, name)?) {
            (Value::Object, Value::Function(method)) => {
                let parameters = self.field_text(method, "parameters")[1..].trim_start();
                if parameters.starts_with("self") || parameters.starts_with("cls") {
                    args.positional.insert(0, Value::Object);
                }
                self.invoke(method, args)
            }
            (Value::Name(_), callee) => self.apply(&callee, args),
            (Value::List(items, _), _) if matches!(name, "append" | "add" | "extend") => {
                let more = if name == "extend" { args.first().items() } else { args.positional };
                let longer = Value::list(items.iter().cloned().chain(more));
                self.update(variable, longer);
                Ok(Value::Unknown)
            }
            _ => self.method(object, name, &args),
        }
    }

    fn arguments(&mut self, call: Node<'t>) -> Result<Arguments<'t>> {
        let mut args = Arguments::default();
        let nodes = match call.child_by_field_name("arguments") {
            Some(list) if list.kind() == "argument_list" => children(list),
            generator => generator.into_iter().collect(),
        };
        for node in nodes {
            match node.kind() {
                "keyword_argument" => {
                    args.named.push((self.field_text(node, "name"), self.field(node, "value")?))
                }
                "list_splat" => args.positional.extend(self.evaluate(node)?.items()),
                "dictionary_splat" => drop(self.evaluate(node)?),
                _ => args.positional.push(self.evaluate(node)?),
            }
            self.shell.spend(args.positional.len())?;
        }
        self.shell.spend(args.all().map(Value::size).sum())?;
        Ok(args)
    }

    pub(super) fn apply(
        &mut self,
        callee: &Value<'t>,
        mut args: Arguments<'t>,
    ) -> Result<Value<'t>> {
        match callee {
            Value::Function(function) => self.invoke(*function, args),
            Value::Name(name) => self.library(name, &args),
            Value::Object => {
                if let Some(Value::Function(init)) = self.members.get("__init__").cloned() {
                    args.positional.insert(0, Value::Object);
                    self.invoke(init, args)?;
                }
                Ok(Value::Object)
            }
            _ => self.callbacks(&args),
        }
    }

    /// A function that is handed to unknown code is taken to be called.
    pub(super) fn callbacks(&mut self, args: &Arguments<'t>) -> Result<Value<'t>> {
        for value in args.all() {
            if let Value::Function(function) = value {
                self.invoke(*function, Arguments::default())?;
            }
        }
        Ok(Value::Unknown)
    }

    fn invoke(&mut self, function: Node<'t>, args: Arguments<'t>) -> Result<Value<'t>> {
        if self.calls.contains(&function.id()) {
            return Ok(Value::Unknown);
        }
        self.calls.push(function.id());
        let frame = self.parameters(function, &args)?;
        self.frames.push(frame);
        let outer = self.returned.take();
        let last = self.field(function, "body")?;
        let returned = std::mem::replace(&mut self.returned, outer);
        self.frames.pop();
        self.calls.pop();
        Ok(returned.unwrap_or(last))
    }

    fn parameters(
        &mut self,
        function: Node<'t>,
        args: &Arguments<'t>,
    ) -> Result<HashMap<&'t str, Value<'t>>> {
        let mut frame = HashMap::new();
        let list = function.child_by_field_name("parameters").map(children).unwrap_or_default();
        for (index, parameter) in list.into_iter().enumerate() {
            let spelled = self.text(parameter);
            self.shell.spend(64 + spelled.len() + args.named.len())?;
            let name = spelled.split([':', '=']).next().unwrap_or(spelled).trim();
            let value = match args.get(index, name) {
                _ if name.starts_with("**") => Value::Unknown,
                _ if name.starts_with('*') => {
                    Value::list(args.positional.iter().skip(index).cloned())
                }
                Some(value) => value.clone(),
                None => self.field(parameter, "value")?,
            };
            frame.insert(name.trim_start_matches('*'), value);
        }
        Ok(frame)
    }
}
