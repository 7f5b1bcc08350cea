//! A credential's value, apart from how a text spells it.

use agentspoor_credentials::Match;

use super::{detect, reading};
use crate::io::json;

/// The credentials in a string, with their kinds, as `secrets` follows them: without JSON's
/// escapes. One in a shell's quoting is given both so and as the shell reads it.
///
/// `listed` is what the string's neighbours say about it.
pub fn values(text: &str, key: &[u8], mut listed: Vec<Match>) -> Vec<(String, &'static str)> {
    // A line of a key is not a key. The file that it is from has it whole.
    listed.retain(|each| each.kind != "private-key");
    detect::in_member(text, key, &mut listed);
    let mut values = Vec::new();
    if listed.is_empty() {
        return values;
    }
    for Match { range, kind } in detect::widest(text, listed) {
        let is_bare = text[..range.start].ends_with([' ', '=']);
        let value = unescaped(&text[range], kind == "private-key");
        if has_quoted_quote(&value) || is_bare && value.contains('\\') {
            values.extend(plainer(&value).next().map(|plain| (plain, kind)));
        }
        values.push((value, kind));
    }
    values
}

fn has_quoted_quote(value: &str) -> bool {
    value.contains(r"'\''") || value.contains(r#"'"'"'"#)
}

/// A password has no tab or line break, so the `\t` in one is no escape.
fn is_typable(value: &str) -> bool {
    !value.contains(|c: char| c.is_control() && c != '\x1b')
}

fn unescaped(spelled: &str, has_lines: bool) -> String {
    let mut value = spelled.to_owned();
    for _ in 0..reading::MOST_LEVELS {
        let plainer = json::unescape(value.as_bytes());
        if plainer.len() == value.len()
            || has_quoted_quote(&value)
            || !(has_lines || is_typable(&plainer))
        {
            break;
        }
        value = plainer.into_owned();
    }
    value
}

fn plainer(value: &str) -> impl Iterator<Item = String> {
    reading::levels(value).map(|level| level.text).take_while(|text| is_typable(text))
}

/// The spellings of a known secret that undoing a text's escapes would not lead to: its plainer
/// ones, if it is itself escaped, and that of a web form.
pub fn respelled(secret: &str) -> impl Iterator<Item = String> {
    let in_form = |text: String| [text.replace(' ', "+"), text];
    let all = [secret.to_owned()].into_iter().chain(plainer(secret)).flat_map(in_form);
    all.filter(move |other| other.len() >= 6 && other != secret)
}

/// Whether a credential's value is too unusual to occur by chance.
pub fn is_distinctive(value: &str) -> bool {
    let is_odd = |c: char| c.is_numeric() || "&<>\"'\\".contains(c);
    value.len() >= 24
        || value.len() >= 8 && value.contains(is_odd) && value.contains(char::is_alphabetic)
}
