//! Tells PowerShell from POSIX shell by its look.

use super::parse::{Block, Item, Part, parse};
use crate::options::listed;
use crate::path;

const VERBS: &str = "get set add new remove move copy rename clear out tee export import invoke \
    expand compress select where foreach write test join start push pop";
/// Aliases that are no programs elsewhere.
const ALIASES: &str = "del erase copy move ren rd ni ri mi cpi rni gci";
const POSIX_SIGNS: [&str; 6] = ["/dev/null", "; do", "; then", "\ndone", "\nfi", "export "];

/// Whether the command can only be meant as PowerShell. Off Windows, less counts as a sign.
pub fn is_plain(command: &str, windows: bool) -> bool {
    let bytes = command.as_bytes();
    let hinted = windows
        || command.contains("$env:")
        || command.contains("]::")
        || bytes.windows(3).any(|w| {
            w[0].is_ascii_alphanumeric()
                && (w[1] == b'-' && w[2].is_ascii_uppercase()
                    || w[1] == b'\\' && w[2].is_ascii_alphanumeric())
        });
    let posix = || POSIX_SIGNS.iter().any(|sign| command.contains(sign));
    hinted && command.len() < 4 << 20 && parse(command).is_ok_and(|block| shows(&block, !posix()))
}

/// `by_paths` lets a relative path with backslashes count.
fn shows(block: &Block, by_paths: bool) -> bool {
    block.iter().any(|statement| {
        let by_name = |items: &Vec<Item>| match items.first() {
            Some(Item::Word(parts)) => {
                matches!(parts.first(), Some(Part::Bare(name)) if is_command(name))
            }
            _ => false,
        };
        let by_word = |item: &Item| match item {
            Item::Word(parts) => parts.iter().any(|part| part_shows(part, by_paths)),
            _ => false,
        };
        statement.target.is_some()
            || statement.pipeline.iter().any(|items| by_name(items) || items.iter().any(by_word))
    })
}

fn part_shows(part: &Part, by_paths: bool) -> bool {
    match part {
        Part::Variable(name) => name.starts_with("env:") || name == "null",
        // Bash leaves `$env:` in the text that it hands to `powershell`, if it is escaped.
        Part::Quoted(parts) => {
            let escaped =
                parts.iter().any(|p| matches!(p, Part::Literal(text) if text.ends_with('\\')));
            !escaped && parts.iter().any(|part| part_shows(part, by_paths))
        }
        Part::Group(block) | Part::Braces(block) | Part::Table(block) => shows(block, by_paths),
        Part::Bare(text) => {
            let separates = |w: &[u8]| {
                (w[0].is_ascii_alphanumeric() || b".~".contains(&w[0]))
                    && w[1] == b'\\'
                    && (w[2].is_ascii_alphanumeric() || b"._*".contains(&w[2]))
            };
            let rooted = text.get(..3).is_some_and(path::has_drive);
            text.contains("]::") || by_paths && !rooted && text.as_bytes().windows(3).any(separates)
        }
        Part::Literal(_) => false,
    }
}

fn is_command(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    // `add-apt-repository` and `select-editor` are programs.
    let is_noun =
        |noun: &str| name != lower || listed("content item file childitem location", noun);
    name == "&"
        || listed(ALIASES, &lower)
        || lower.split_once('-').is_some_and(|(verb, noun)| listed(VERBS, verb) && is_noun(noun))
}
