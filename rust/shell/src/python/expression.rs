//! Names, containers and operators.

use super::value::Value;
use super::{Python, children, strings};
use crate::word::TEMPORARY;
use crate::{Result, code};
use tree_sitter::Node;

/// Longer than the name of anything known.
const LONGEST_NAME: usize = 200;
const MOST_PARENTS: usize = 8;

impl<'t> Python<'_, '_, 't> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> Result<Value<'t>> {
        Ok(match node.kind() {
            "identifier" => {
                let name = self.text(node);
                self.shell.spend(name.len())?;
                match self.variable(name) {
                    Some(Value::Name(full)) => self.named(&full)?,
                    Some(value) => value,
                    None => self.named(name)?,
                }
            }
            "integer" | "unary_operator" if self.text(node).parse::<i32>().is_ok() => {
                self.text(node).parse().map_or(Value::Unknown, Value::Number)
            }
            "true" => Value::Number(1),
            "false" | "none" => Value::Number(0),
            "string" => self.string(node)?,
            "concatenated_string" => {
                let parts = self.elements(node)?;
                Value::text(parts.iter().map(Value::spelled).collect::<String>())
            }
            "list" | "tuple" | "set" | "expression_list" | "pair" => {
                Value::list(self.elements(node)?)
            }
            "dictionary" => Value::dict(self.elements(node)?),
            "lambda" => Value::Function(node),
            "call" => self.call(node)?,
            "attribute" => {
                let object = self.field(node, "object")?;
                self.shell.spend(object.size())?;
                self.attribute(&object, self.field_text(node, "attribute"))?
            }
            "subscript" => self.subscript(node)?,
            "binary_operator" => self.binary(node)?,
            "parenthesized_expression" | "await" | "list_splat" => {
                self.elements(node)?.pop().unwrap_or_default()
            }
            "conditional_expression" | "boolean_operator" => self.choice(node)?,
            _ => {
                self.elements(node)?;
                Value::Unknown
            }
        })
    }

    fn choice(&mut self, node: Node<'t>) -> Result<Value<'t>> {
        let values = self.elements(node)?;
        let [first, .., last] = values.as_slice() else { return Ok(Value::Unknown) };
        self.shell.spend(self.text(node).len() / 8)?;
        // As in `sys.argv[1] if len(sys.argv) > 1 else DEFAULT`, which the command line settles.
        let settled = self.text(node).contains("argv") && self.shell.scope.arguments.is_some();
        Ok(match first {
            Value::Number(0) => last.clone(),
            _ if settled && !first.is_known() => last.clone(),
            Value::List(..) => first.clone(),
            _ if first.is_known() && (settled || values.len() == 2) => first.clone(),
            _ => Value::either([first.clone(), last.clone()]),
        })
    }

    fn elements(&mut self, node: Node<'t>) -> Result<Vec<Value<'t>>> {
        let mut values = Vec::new();
        for child in children(node) {
            let value = self.evaluate(child)?;
            if child.kind() == "list_splat" {
                self.shell.spend(value.size())?;
                values.extend(value.items());
            } else {
                values.push(value);
            }
        }
        Ok(values)
    }

    pub(super) fn named(&mut self, name: &str) -> Result<Value<'t>> {
        Ok(match name {
            "__file__" => Value::text(self.shell.script_text()),
            "sys.executable" => Value::text("python"),
            "os.sep" | "os.path.sep" => Value::text("/"),
            "os.devnull" => Value::text("/dev/null"),
            "sys.stdout" | "sys.stderr" | "sys.stdin" => Value::Scratch,
            _ if name.len() > LONGEST_NAME => Value::Unknown,
            "sys.argv" => self.shell.look_up("@")?.map_or(Value::Unknown, |args| {
                let args = args.into_iter().map(|arg| Value::text(arg.text));
                Value::list([Value::text(self.shell.script_text())].into_iter().chain(args))
            }),
            _ => Value::Name(name.into()),
        })
    }

    pub(super) fn attribute(&mut self, object: &Value<'t>, name: &str) -> Result<Value<'t>> {
        Ok(match (object, name) {
            (Value::Name(module), _) => self.named(&format!("{module}.{name}"))?,
            (Value::Object, _) => self.members.get(name).cloned().unwrap_or_default(),
            (Value::Scratch, "name") => Value::text(TEMPORARY),
            (Value::File(path, _), "name") => Value::Text(path.clone()),
            (Value::Path(path), "parent") => Value::path(code::parent(path)),
            (Value::Path(path), "parents") => {
                let parents =
                    std::iter::successors(Some(code::parent(path)), |p| Some(code::parent(p)));
                Value::list(parents.take(MOST_PARENTS).map(Value::path))
            }
            (Value::Path(path), "name") => Value::text(code::base_name(path)),
            (Value::Path(path), "stem") => {
                Value::text(code::split_extension(code::base_name(path)).0)
            }
            (Value::Path(path), "suffix") => Value::text(code::split_extension(path).1),
            _ => Value::Unknown,
        })
    }

    fn subscript(&mut self, node: Node<'t>) -> Result<Value<'t>> {
        let (all, key) = (self.field(node, "value")?, self.field(node, "subscript")?);
        self.shell.spend(all.size())?;
        let from =
            self.field_text(node, "subscript").strip_suffix(':').and_then(|n| n.parse().ok());
        Ok(match (&all, from) {
            (Value::Name(name), _) if &**name == "os.environ" => {
                self.shell.environment(&key.spelled())?.map_or(Value::Unknown, Value::text)
            }
            (Value::List(items, _), Some(from)) => Value::list(items.iter().skip(from).cloned()),
            _ => all.get(&key),
        })
    }

    pub(super) fn binary(&mut self, node: Node<'t>) -> Result<Value<'t>> {
        let (left, right) = (self.field(node, "left")?, self.field(node, "right")?);
        let operator = self.field_text(node, "operator").trim_end_matches('=');
        self.for_each_of(left, |python, left| {
            python
                .for_each_of(right.clone(), |python, right| python.operate(operator, &left, &right))
        })
    }

    /// Applies `work` to each thing that the value may be.
    pub(super) fn for_each_of(
        &mut self,
        value: Value<'t>,
        work: impl Fn(&mut Self, Value<'t>) -> Result<Value<'t>>,
    ) -> Result<Value<'t>> {
        let Value::Either(all) = value else { return work(self, value) };
        let results = all.iter().map(|value| work(self, value.clone()));
        Ok(Value::either(results.collect::<Result<Vec<_>>>()?))
    }

    fn operate(
        &mut self,
        operator: &str,
        left: &Value<'t>,
        right: &Value<'t>,
    ) -> Result<Value<'t>> {
        self.shell.spend(left.size() + right.size())?;
        let either = |test: fn(&Value) -> bool| test(left) || test(right);
        Ok(match (operator, left, right) {
            // The flags of `os.open`.
            ("|", Value::Name(a), Value::Name(b)) => Value::Name(format!("{a}|{b}").into()),
            ("+", Value::List(a, _), Value::List(b, _)) => {
                Value::list(a.iter().chain(&**b).cloned())
            }
            ("+", Value::List(..), _) => {
                Value::list(left.items().into_iter().chain([Value::Unknown]))
            }
            ("+", ..) if either(|value| matches!(value, Value::Text(_))) => {
                Value::text(left.spelled() + &right.spelled())
            }
            // Only a path can be divided by text.
            ("/", ..) if either(|value| value.as_str().is_some()) => {
                Value::path(code::join(&left.spelled(), &right.spelled()))
            }
            ("%", Value::Text(format), _) => strings::percent(self.shell, format, right)?,
            _ => Value::Unknown,
        })
    }
}
