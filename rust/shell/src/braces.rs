//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::word::UNKNOWN;

const MOST_WORDS: usize = 256;
const LONGEST: usize = 1024;

/// The words that `word` stands for. Too many become one unknown word.
pub fn expand(word: &str) -> Vec<String> {
    let (mut done, mut todo) = (Vec::new(), vec![word.to_owned()]);
    while let Some(word) = todo.pop() {
        match first_group(&word) {
            Some((before, items, after)) => {
                todo.extend(items.iter().rev().map(|item| format!("{before}{item}{after}")));
            }
            None => done.push(word),
        }
        if done.len() + todo.len() > MOST_WORDS {
            return vec![UNKNOWN.into()];
        }
    }
    done
}

/// The first group to close, with the text around it.
fn first_group(word: &str) -> Option<(&str, Vec<String>, &str)> {
    if word.len() > LONGEST {
        return None;
    }
    let mut open = None;
    for (at, brace) in word.match_indices(['{', '}']) {
        if brace == "{" {
            open = Some(at);
        } else if let Some(start) = open.take()
            && let Some(items) = items(&word[start + 1..at])
        {
            return Some((&word[..start], items, &word[at + 1..]));
        }
    }
    None
}

fn items(inside: &str) -> Option<Vec<String>> {
    if inside.contains(',') {
        return Some(inside.split(',').map(String::from).collect());
    }
    let (from, to) = inside.split_once("..")?;
    if let (&[a], &[b]) = (from.as_bytes(), to.as_bytes())
        && a.is_ascii_alphabetic()
        && b.is_ascii_alphabetic()
    {
        return Some((a.min(b)..=a.max(b)).map(|c| char::from(c).into()).collect());
    }
    let (a, b): (u32, u32) = (from.parse().ok()?, to.parse().ok()?);
    if a.abs_diff(b) as usize >= MOST_WORDS {
        return Some(vec![UNKNOWN.into()]);
    }
    let width = if from.len() > 1 && from.starts_with('0') { from.len() } else { 0 };
    Some((a.min(b)..=a.max(b)).map(|n| format!("{n:0width$}")).collect())
}
