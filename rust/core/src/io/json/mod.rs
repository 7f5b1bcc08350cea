//! A view of parsed JSON that decodes a string only when it is asked for.

mod parse;
mod text;

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

pub use parse::{Failure, MAX_DEPTH, Tape};
use parse::{Node, Shape};
pub use text::{escape, lossy, unescape, unescape_in, unit};

/// A value, or the absence of one, so that look-ups chain: `record.get("a").get("b").str()`.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    doc: &'a Document<'a>,
    index: u32,
}

/// Bytes with the tape that was parsed from them.
pub struct Document<'a> {
    bytes: &'a [u8],
    nodes: &'a [Node],
}

impl Tape {
    /// `bytes` must be what was last parsed.
    pub fn document<'a>(&'a self, bytes: &'a [u8]) -> Document<'a> {
        Document { bytes, nodes: &self.nodes }
    }
}

impl Document<'_> {
    pub fn root(&self) -> Value<'_> {
        Value { doc: self, index: 0 }
    }
}

/// Equality for keys and ids. They are so short that a call to `memcmp` costs more than the work.
#[inline(always)]
pub fn same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk::<N>() && a.last_chunk::<N>() == b.last_chunk::<N>()
    }
    a.len() == b.len()
        && match a.len() {
            0 => true,
            1 => a[0] == b[0],
            2..4 => ends::<2>(a, b),
            4..8 => ends::<4>(a, b),
            8..16 => ends::<8>(a, b),
            16..32 => ends::<16>(a, b),
            32..=64 => ends::<32>(a, b),
            _ => a == b,
        }
}

/// Calls `read` on the value if all of `text` is one JSON object, array or string.
pub fn with_parsed<T>(text: &[u8], read: impl FnOnce(Value) -> T) -> Option<T> {
    let text = text.trim_ascii();
    if !matches!(text, [b'{', .., b'}'] | [b'[', .., b']'] | [b'"', .., b'"']) {
        return None;
    }
    let mut tape = Tape::default();
    (tape.parse(text) == Ok(text.len())).then(|| read(tape.document(text).root()))
}

/// A cut value up to its last whole member, with the brackets that close it.
pub fn closed(cut: &[u8]) -> Vec<u8> {
    closing(cut).0
}

/// The same, but with what is left of a string value that the cut runs through.
pub fn closed_within_string(cut: &[u8]) -> Vec<u8> {
    let (whole, open) = closing(cut);
    let to_the_cut = [cut.trim_ascii_end(), b" \"", &open].concat();
    if with_parsed(&to_the_cut, |_| ()).is_some() { to_the_cut } else { whole }
}

/// The closed value, and the brackets that would close all of the input.
fn closing(cut: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let (mut open, mut whole) = (Vec::new(), (0, Vec::new()));
    let (mut quoted, mut escaped) = (false, false);
    for (at, &byte) in cut.iter().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'{' | b'[' if open.len() == MAX_DEPTH => break,
            b'{' => open.push(b'}'),
            b'[' => open.push(b']'),
            b'}' | b']' => drop(open.pop()),
            b',' => whole = (at, open.clone()),
            _ => {}
        }
    }
    open.reverse();
    (cut[..whole.0].iter().chain(whole.1.iter().rev()).copied().collect(), open)
}

#[cold]
fn place_of_escaped(name: &[u8], keys: &[&str]) -> Option<usize> {
    let name = unescape(name);
    keys.iter().position(|key| *key == name)
}

impl<'a> Value<'a> {
    #[inline]
    fn node(self) -> Option<&'a Node> {
        self.doc.nodes.get(self.index as usize)
    }

    #[inline]
    fn at(self, index: u32) -> Self {
        Self { doc: self.doc, index }
    }

    #[inline]
    fn shaped(self, shape: Shape) -> Option<&'a Node> {
        self.node().filter(|node| node.shape == shape)
    }

    /// The bytes on disk; a string's are without its quotes.
    #[inline]
    pub fn raw(self) -> &'a [u8] {
        self.node().map_or(&[], |node| &self.doc.bytes[node.start as usize..node.end as usize])
    }

    /// Present and not null.
    #[inline]
    pub fn exists(self) -> bool {
        self.node().is_some_and(|node| node.shape != Shape::Scalar || self.raw() != b"null")
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    #[inline]
    pub fn is_string(self) -> bool {
        self.node().is_some_and(|node| matches!(node.shape, Shape::String | Shape::EscapedKey))
    }

    pub fn is_object(self) -> bool {
        self.shaped(Shape::Object).is_some()
    }

    pub fn is_array(self) -> bool {
        self.shaped(Shape::Array).is_some()
    }

    pub fn is_true(self) -> bool {
        self.shaped(Shape::Scalar).is_some() && self.raw() == b"true"
    }

    pub fn is_false(self) -> bool {
        self.shaped(Shape::Scalar).is_some() && self.raw() == b"false"
    }

    pub fn str(self) -> Option<Cow<'a, str>> {
        self.is_string().then(|| unescape(self.raw()))
    }

    /// The string, or "" for anything else.
    pub fn text(self) -> Cow<'a, str> {
        self.str().unwrap_or_default()
    }

    /// The string, unless it is empty.
    pub fn string(self) -> Option<String> {
        self.str().filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    /// A short string as bytes, for matching against known words without checking UTF-8.
    #[inline(always)]
    pub fn word(self) -> Cow<'a, [u8]> {
        match self.raw() {
            _ if !self.is_string() => Cow::Borrowed(&[]),
            raw if text::has_escape(raw) => Cow::Owned(unescape(raw).into_owned().into_bytes()),
            raw => Cow::Borrowed(raw),
        }
    }

    #[inline]
    pub fn is(self, word: &str) -> bool {
        same(&self.word(), word.as_bytes())
    }

    pub fn float(self) -> Option<f64> {
        self.shaped(Shape::Scalar)?;
        str::from_utf8(self.raw()).ok()?.parse().ok()
    }

    pub fn int(self) -> Option<i64> {
        self.shaped(Shape::Scalar)?;
        match self.raw() {
            raw if raw.len() < 19 && raw.iter().all(u8::is_ascii_digit) => {
                Some(raw.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))
            }
            _ => self.float().map(|number| number as i64),
        }
    }

    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let end = self.shaped(Shape::Object).map_or(0, |node| node.next);
        let mut key = self.index.wrapping_add(1);
        std::iter::from_fn(move || {
            (key < end).then(|| {
                let pair = (self.at(key), self.at(key + 1));
                key = self.doc.nodes[key as usize + 1].next;
                pair
            })
        })
    }

    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> {
        let end = self.shaped(Shape::Array).map_or(0, |node| node.next);
        let mut next = self.index.wrapping_add(1);
        std::iter::from_fn(move || {
            (next < end).then(|| {
                let item = self.at(next);
                next = self.doc.nodes[next as usize].next;
                item
            })
        })
    }

    /// Several members in one pass over the object.
    #[inline(always)]
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let Document { bytes, nodes } = *self.doc;
        let end = self.shaped(Shape::Object).map_or(0, |node| node.next as usize);
        // Most members are ruled out by their length, against one constant.
        let lengths = keys.iter().fold(0u64, |all, key| all | 1 << (key.len() % 64));
        let (mut found, mut at) = ([u32::MAX; N], self.index as usize + 1);
        while let Some([key, value, ..]) = nodes.get(at..end) {
            let name = || &bytes[key.start as usize..key.end as usize];
            let mut place = None;
            if key.shape == Shape::EscapedKey {
                place = place_of_escaped(name(), &keys);
            } else if lengths >> (key.end.wrapping_sub(key.start) % 64) & 1 == 1 {
                let name = name();
                // Unlike `same`, this is small enough to unroll into comparisons with constants.
                place = keys.iter().position(|key| key.as_bytes() == name);
            }
            place.inspect(|&i| found[i] = at as u32 + 1);
            at = value.next as usize;
        }
        found.map(|index| self.at(index))
    }

    #[inline(always)]
    pub fn get(self, key: &str) -> Self {
        self.pick([key])[0]
    }

    /// The first of these members that exists.
    pub fn any(self, keys: &[&str]) -> Self {
        keys.iter().map(|key| self.get(key)).find(|v| v.exists()).unwrap_or(self.at(u32::MAX))
    }

    /// The nodes of this value and all that it contains.
    pub fn span(self) -> Range<u32> {
        self.node().map_or(0..0, |node| self.index..node.next)
    }

    /// Visits each string with the key it stands under, until `visit` returns true.
    ///
    /// A list is the key of its items, since a flag such as `-p` says what the next one is, and a
    /// `name` is that of the `value` beside it.
    /// A key that is not a plain name is data, such as a file's path, and is visited too.
    pub fn strings(self, visit: &mut impl FnMut(Option<Self>, Self) -> bool) -> bool {
        if self.is_string() {
            return visit(None, self);
        }
        let inner = |value: Self| value.is_object() || value.is_array();
        let named = |key: Self| {
            let name = (key.raw() == b"value").then(|| self.get("name"));
            name.filter(|name| name.is_string()).unwrap_or(key)
        };
        self.items().any(|item| {
            if item.is_string() { visit(Some(self), item) } else { item.strings(visit) }
        }) || self.members().any(|(key, value)| {
            !text::is_name(key.raw()) && !text::is_name(&key.word()) && visit(None, key)
                || value.is_string() && visit(Some(named(key)), value)
                || inner(value) && value.strings(visit)
        })
    }

    /// Appends the way from this value to one inside it, such as `.edits[0].new_string`.
    pub fn write_path(self, inner: Self, path: &mut String) {
        let holds = |value: Self| value.span().contains(&inner.index);
        if let Some((key, value)) = self.members().find(|&(_, value)| holds(value)) {
            if !path.is_empty() {
                path.push('.');
            }
            path.push_str(&key.text());
            value.write_path(inner, path);
        } else if let Some((i, item)) = self.items().enumerate().find(|&(_, item)| holds(item)) {
            let _ = write!(path, "[{i}]");
            item.write_path(inner, path);
        }
    }

    pub fn to_owned(self) -> serde_json::Value {
        use serde_json::Value as Owned;
        match self.node().map(|node| node.shape) {
            None => Owned::Null,
            Some(Shape::String | Shape::EscapedKey) => self.text().into(),
            Some(Shape::Array) => self.items().map(Self::to_owned).collect(),
            Some(Shape::Object) => self.members().map(|(k, v)| (k.text(), v.to_owned())).collect(),
            Some(Shape::Scalar) => serde_json::from_slice(self.raw()).unwrap_or(Owned::Null),
        }
    }
}
