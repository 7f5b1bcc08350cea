//! Where a text holds credentials, in any spelling. Masking and `secrets` both ask here, so that
//! what one finds the other hides.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use agentspoor_credentials::{Match, assigned, cookies, find, is_telling};
use memchr::{memchr, memmem::Finder, memrchr};

use super::reading::{self, Reading};
use crate::io::json::{self, Value};

/// The items on each side that can tell what an item is. The lines of an 8192-bit RSA key fit.
const NEIGHBOURS: usize = 100;
static OBJECT: LazyLock<Finder> = LazyLock::new(|| Finder::new("{\""));

/// Adds what it finds in a text to the list.
pub type Look<'a> = &'a dyn Fn(&str, &mut Vec<Match>);

fn in_original(reading: &Reading, found: &mut [Match]) {
    found.iter_mut().for_each(|each| each.range = reading.original(each.range.clone()));
}

fn shift(found: &mut [Match], by: usize) {
    found.iter_mut().for_each(|each| each.range = each.range.start + by..each.range.end + by);
}

/// Looks at a text as it is, and with each level of escapes undone.
pub fn at_each_level(text: &str, look: Look, found: &mut Vec<Match>) {
    look(text, found);
    when_decoded(text, &|level, found| look(&level.text, found), found);
}

fn when_decoded(text: &str, look: &dyn Fn(&Reading, &mut Vec<Match>), found: &mut Vec<Match>) {
    let mut above = Vec::new();
    for level in reading::levels(text) {
        let known = found.len();
        look(&level, found);
        above.push(level);
        above.iter().rev().for_each(|level| in_original(level, &mut found[known..]));
    }
}

/// Looks at the old and the new text of a diff.
pub fn on_each_side(diff: &str, look: Look, found: &mut Vec<Match>) {
    for other in *b"+-" {
        let (known, side) = (found.len(), Reading::side(diff, other));
        look(side.as_ref().map_or(diff, |side| &side.text), found);
        side.inspect(|side| in_original(side, &mut found[known..]));
    }
}

fn by_rules(text: &str, found: &mut Vec<Match>) {
    found.append(&mut find(text));
    if reading::replaces_lines(text) {
        on_each_side(text, &|side, found| found.append(&mut find(side)), found);
    }
}

/// What is a credential because it is the value of `key`.
fn by_key(text: &str, key: &[u8], found: &mut Vec<Match>) {
    let look = |text: &str, found: &mut Vec<Match>| {
        found.extend(str::from_utf8(key).ok().and_then(|key| assigned(key, text)));
        found.append(&mut cookies(key, text));
    };
    if is_telling(key) {
        at_each_level(text, &look, found);
    }
}

/// Whether an item may be a command's option or a diff's changed line.
fn is_marked(item: &[u8]) -> bool {
    matches!(item, [b'-' | b'+', _, ..])
}

/// The credentials that show only when a list is read as a command's words or a diff's lines,
/// each with the index of its item. One that runs over several items has a part in each.
pub fn in_list(items: &[Cow<str>]) -> Vec<(usize, Match)> {
    let mut found = Vec::new();
    let has_program = items.first().is_some_and(|first| !first.starts_with([' ', '+', '-']));
    if has_program && items.iter().any(|item| item.starts_with('-')) {
        found.append(&mut find(&items.join("\0")));
    }
    if items.iter().any(|item| is_marked(item.as_bytes()))
        && items.iter().all(|item| item.is_empty() || item.starts_with([' ', '+', '-', '\\', '@']))
    {
        by_rules(&items.join("\n"), &mut found);
    }
    let mut end = 0;
    let place = |item: &Cow<str>| {
        end += item.len() + 1;
        end - item.len() - 1..end - 1
    };
    let places: Vec<_> = items.iter().map(place).collect();
    let mut parts = Vec::new();
    for Match { range, kind } in found {
        let first = places.partition_point(|place| place.end <= range.start);
        let reached = places.iter().enumerate().skip(first);
        for (index, place) in reached.take_while(|(_, place)| place.start < range.end) {
            let [start, end] =
                [range.start, range.end].map(|at| at.clamp(place.start, place.end) - place.start);
            parts.extend((start < end).then_some((index, Match { range: start..end, kind })));
        }
    }
    for (index, pair) in items.windows(2).enumerate().filter(|(_, pair)| pair[0].starts_with("--"))
    {
        let mut named = Vec::new();
        by_key(&pair[1], pair[0].as_bytes(), &mut named);
        parts.extend(named.into_iter().map(|each| (index + 1, each)));
    }
    parts
}

/// The same for the item that is `text`, if `key` is the JSON of a list.
pub fn by_neighbours(text: &str, key: &[u8], found: &mut Vec<Match>) {
    let read = |list: Value| {
        let items: Vec<_> = list.items().map(Value::text).collect();
        let Some(at) = items.iter().position(|item| item == text) else { return };
        let near = &items[at.saturating_sub(NEIGHBOURS)..items.len().min(at + NEIGHBOURS)];
        let own = in_list(near).into_iter().filter(|(index, _)| near[*index] == text);
        found.extend(own.map(|(_, each)| each));
    };
    if key.starts_with(b"[") {
        json::with_parsed(key, read);
    }
}

/// Calls `visit` on each string in `value` with its key, and with what its list says about it.
pub fn each_string(value: Value, visit: &mut impl FnMut(Option<Value>, Value, Vec<Match>)) {
    // The lists that have been read and their matches, by their places in `value`.
    let (mut read, mut listed) = (BTreeSet::new(), BTreeMap::<u32, Vec<Match>>::new());
    value.strings(&mut |key, string| {
        let Some(items) = key.filter(|key| key.is_array()) else {
            visit(key, string, Vec::new());
            return false;
        };
        if read.insert(items.span().start) && items.items().any(|item| is_marked(item.raw())) {
            let all: Vec<_> = items.items().collect();
            for (index, each) in in_list(&all.iter().map(|it| it.text()).collect::<Vec<_>>()) {
                listed.entry(all[index].span().start).or_default().push(each);
            }
        }
        visit(None, string, listed.remove(&string.span().start).unwrap_or_default());
        false
    });
}

/// What the keys and lists say in a text that is JSON, or in an object on one of its lines.
pub fn by_structure(text: &str, found: &mut Vec<Match>) {
    in_json(text, reading::MOST_LEVELS, found);
}

fn in_json(text: &str, levels: usize, found: &mut Vec<Match>) {
    let mut read = |root: Value| {
        each_string(root, &mut |key, string, mut own| {
            let (raw, key) = (string.raw(), key.map_or(&b""[..], Value::raw));
            let is_json = matches!(raw, [b'{' | b'[', ..] | [b'\\', b'"', ..]);
            if own.is_empty() && !is_json && !is_telling(key) {
                return;
            }
            let start = raw.as_ptr().addr() - text.as_ptr().addr();
            let spelled = &text[start..start + raw.len()];
            let level = Reading::of_json(spelled);
            let inner = level.as_ref().map_or(spelled, |level| &level.text);
            by_key(inner, key, &mut own);
            if levels > 0 {
                in_json(inner, levels - 1, &mut own);
            }
            level.inspect(|level| in_original(level, &mut own));
            shift(&mut own, start);
            found.append(&mut own);
        });
    };
    if json::with_parsed(text.as_bytes(), &mut read).is_some() {
        return;
    }
    let mut rest = text.as_bytes();
    while let Some(start) = OBJECT.find(rest) {
        let line = &rest[start..];
        let line = &line[..memchr(b'\n', line).unwrap_or(line.len())];
        memrchr(b'}', line).map(|end| json::with_parsed(&line[..=end], &mut read));
        rest = &rest[start + line.len()..];
    }
}

/// Every match in a string that is the value of `key`. They may overlap.
pub fn in_member(text: &str, key: &[u8], found: &mut Vec<Match>) {
    by_key(text, key, found);
    // Most strings are short and plain, and one look at them costs less than several.
    let is_special = |byte| matches!(byte, b'\\' | b'%' | b'&' | b'"' | b'+');
    if text.len() < 256 && !text.bytes().fold(false, |any, byte| any | is_special(byte)) {
        return found.append(&mut find(text));
    }
    let look = |text: &str, found: &mut Vec<Match>| {
        by_rules(text, found);
        by_structure(text, found);
    };
    look(text, found);
    // Most escapes are a few backslashes in a long source file, whose other lines have been read.
    let look_again = |level: &Reading, found: &mut Vec<Match>| {
        for part in level.changed() {
            let known = found.len();
            look(&level.text[part.clone()], found);
            shift(&mut found[known..], part.start);
        }
    };
    when_decoded(text, &look_again, found);
}

/// Of matches that overlap, the widest, since an escape cuts a credential short. One that took an
/// encoded quote for part of the value comes last.
pub fn widest(text: &str, mut found: Vec<Match>) -> Vec<Match> {
    if found.len() < 2 {
        return found;
    }
    let has_quote = |each: &Match| {
        let value = &text[each.range.clone()];
        ["%22", "%27", "&quot", "&apos", "&#"].iter().any(|quote| value.starts_with(quote))
    };
    found.sort_by_key(|each| (has_quote(each), Reverse(each.range.len())));
    let mut kept = BTreeMap::<usize, Match>::new();
    for each in found {
        let before = kept.range(..each.range.end).next_back();
        if before.is_none_or(|(_, other)| other.range.end <= each.range.start) {
            kept.insert(each.range.start, each);
        }
    }
    kept.into_values().collect()
}

/// The credentials in a string, in order. `key` is its member's name, or the JSON of its list.
pub fn credentials(text: &str, key: &[u8]) -> Vec<Match> {
    let mut found = Vec::new();
    in_member(text, key, &mut found);
    by_neighbours(text, key, &mut found);
    widest(text, found)
}
