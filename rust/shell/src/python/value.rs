//! What is known of a Python value.

use crate::word::UNKNOWN;
use std::rc::Rc;
use tree_sitter::Node;

/// Bounds the recursion of dropping a value.
const DEEPEST: u8 = 16;
const MOST_ALTERNATIVES: usize = 8;

#[derive(Clone, Default)]
pub enum Value<'t> {
    #[default]
    Unknown,
    /// `False` and `None` are 0, and `True` is 1.
    Number(i64),
    Text(Rc<str>),
    Path(Rc<str>),
    /// A list, tuple or set, and how deeply it nests.
    List(Rc<[Value<'t>]>, u8),
    /// Each item is a list of a key and its value.
    Dict(Rc<[Value<'t>]>, u8),
    /// One of these strings or paths, depending on a condition.
    Either(Rc<[Value<'t>]>),
    /// Something imported or built in, by its full name.
    Name(Rc<str>),
    Function(Node<'t>),
    /// A class that the code defines, one of its instances, or parsed arguments.
    Object,
    /// A file that is open for writing, and whether it was opened to append.
    File(Rc<str>, bool),
    /// A temporary file, or an object that lives in memory and that `open` functions accept.
    Scratch,
}

impl<'t> Value<'t> {
    pub fn text(text: impl Into<Rc<str>>) -> Self {
        Value::Text(text.into())
    }

    pub fn path(text: impl Into<Rc<str>>) -> Self {
        Value::Path(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let items: Rc<[Self]> = items.into_iter().collect();
        let depth = |item: &Self| match item {
            Value::List(_, depth) | Value::Dict(_, depth) => *depth,
            _ => 0,
        };
        match items.iter().map(depth).max().unwrap_or(0) {
            DEEPEST => Value::Unknown,
            inner => Value::List(items, inner + 1),
        }
    }

    pub fn dict(pairs: impl IntoIterator<Item = Self>) -> Self {
        match Value::list(pairs) {
            Value::List(pairs, depth) => Value::Dict(pairs, depth),
            other => other,
        }
    }

    /// Any of these. Only text and paths are kept apart.
    pub fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut all: Vec<Self> = Vec::new();
        for value in values.into_iter().flat_map(|value| value.alternatives()) {
            let value = if value.as_str().is_some() { value } else { Value::Unknown };
            if all.len() == MOST_ALTERNATIVES {
                return Value::Unknown;
            } else if all.iter().all(|other| other.as_str() != value.as_str()) {
                all.push(value);
            }
        }
        if all.len() > 1 { Value::Either(all.into()) } else { all.pop().unwrap_or_default() }
    }

    pub fn alternatives(&self) -> Vec<Self> {
        if let Value::Either(all) = self { all.to_vec() } else { vec![self.clone()] }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Text(text) | Value::Path(text) => Some(text),
            _ => None,
        }
    }

    /// As `str()` gives it.
    pub fn spelled(&self) -> String {
        match self {
            Value::Number(number) => number.to_string(),
            other => other.as_str().unwrap_or(UNKNOWN).into(),
        }
    }

    /// The path that it gives to a function that also takes descriptors and open files.
    pub fn file(&self) -> Option<&str> {
        match self {
            Value::Unknown | Value::Name(_) | Value::Either(_) => Some(UNKNOWN),
            other => other.as_str(),
        }
    }

    /// About the fuel that a copy of it costs.
    pub fn size(&self) -> usize {
        match self {
            Value::List(items, _) | Value::Dict(items, _) => 64 * items.len(),
            Value::Text(text) | Value::Path(text) | Value::Name(text) => text.len(),
            Value::Either(all) => all.iter().map(Value::size).sum(),
            _ => 0,
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Value::Unknown | Value::Name(_) | Value::Number(0))
    }

    /// What a loop over it sees. An empty list may have been filled in a way that was not seen.
    pub fn items(&self) -> Vec<Self> {
        match self {
            Value::List(items, _) if !items.is_empty() => items.to_vec(),
            Value::Dict(pairs, _) if !pairs.is_empty() => pairs.iter().map(|p| p.at(0)).collect(),
            _ => vec![Value::Unknown],
        }
    }

    pub fn at(&self, index: i64) -> Self {
        let Value::List(items, _) = self else { return Value::Unknown };
        let index = if index < 0 { index + items.len() as i64 } else { index };
        usize::try_from(index).ok().and_then(|at| items.get(at)).cloned().unwrap_or_default()
    }

    pub fn get(&self, key: &Self) -> Self {
        match (self, key) {
            (Value::List(..), Value::Number(index)) => self.at(*index),
            (Value::Dict(pairs, _), Value::Text(_)) => {
                let pair = pairs.iter().rfind(|pair| pair.at(0).as_str() == key.as_str());
                pair.map_or(Value::Unknown, |pair| pair.at(1))
            }
            _ => Value::Unknown,
        }
    }

    pub fn has_wildcard(&self) -> bool {
        match self {
            Value::List(items, _) => items.iter().take(3).any(|item| match item {
                Value::List(inner, _) => inner.iter().take(3).any(Value::is_pattern),
                other => other.is_pattern(),
            }),
            _ => false,
        }
    }

    fn is_pattern(&self) -> bool {
        self.as_str().is_some_and(|text| text.contains('*'))
    }
}

/// The arguments of one call.
#[derive(Clone, Default)]
pub struct Arguments<'t> {
    pub positional: Vec<Value<'t>>,
    pub named: Vec<(&'t str, Value<'t>)>,
}

impl<'t> Arguments<'t> {
    /// The argument at `index`, or the one with any of these names.
    pub fn get(&self, index: usize, names: &str) -> Option<&Value<'t>> {
        self.positional.get(index).or_else(|| self.keyword(names))
    }

    pub fn keyword(&self, names: &str) -> Option<&Value<'t>> {
        let found = self.named.iter().find(|(name, _)| crate::options::listed(names, name));
        found.map(|(_, value)| value)
    }

    pub fn spelled(&self, index: usize, names: &str) -> String {
        self.get(index, names).map_or(UNKNOWN.into(), Value::spelled)
    }

    pub fn first(&self) -> Value<'t> {
        self.positional.first().cloned().unwrap_or_default()
    }

    pub fn all(&self) -> impl Iterator<Item = &Value<'t>> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}
