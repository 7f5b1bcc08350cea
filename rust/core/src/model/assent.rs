//! A prompt such as "yes" means nothing without the question that it answered.

const WORDS: &str = "yes y yeah yep yup ok okay k sure please pls go ahead on do it that this them \
    both all proceed continue confirm confirmed approve approved agreed lgtm fine good great \
    sounds looks lets let's for option thanks correct right ja oui si sí sim да はい 好 好的 是";
/// After one of these, a few other words still leave it an answer.
const YES: &[&str] = &["yes", "yeah", "yep", "yup", "sure"];

pub fn is_assent(text: &str) -> bool {
    if text.len() > 40 {
        return false;
    }
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|w| !w.is_empty());
    // One letter or digit picks from a list of choices.
    let assents = |word: &str| word.len() == 1 || WORDS.split(' ').any(|known| known == word);
    let says_yes = words.clone().next().is_some_and(|word| YES.contains(&word));
    let count = words.clone().count();
    !text.starts_with('/')
        && (says_yes && count <= 4 || count > 0 && words.into_iter().all(assents))
}

fn is_choice(line: &str) -> bool {
    let line = line.trim_start_matches(['*', '(']);
    let label = line.split(['.', ')']).next().filter(|label| label.len() < line.len());
    line.starts_with(['-', ' ', '•']) || label.is_some_and(|label| label.len() == 1)
}

/// The end of a message: from its closing question or offer, with the choices that follow it.
pub fn question_in(message: &str) -> Option<String> {
    const LONGEST: usize = 600;
    /// A question further up than this many lines of prose was not put to the person.
    const NEAR: usize = 2;
    let lines: Vec<_> = message.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let mut prose = (0..lines.len()).rev().filter(|&at| !is_choice(lines[at])).take(NEAR);
    let asking = prose.clone().find(|&at| lines[at].contains(['?', '？']));
    let start = asking.or(prose.next()).or(lines.len().checked_sub(1))?;
    let text = lines[start..].join("\n");
    Some(match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    })
}
