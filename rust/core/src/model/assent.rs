//! A prompt such as "yes" means nothing without the question that it answered.

const WORDS: &str = "yes y yeah yep yup ok okay k sure please pls go ahead on do it that this them \
    both all proceed continue confirm confirmed approve approved agreed lgtm fine good great \
    sounds looks lets let's for option thanks correct right ja oui si sí sim да はい 好 好的 是";

pub fn is_assent(text: &str) -> bool {
    if text.len() > 40 {
        return false;
    }
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|w| !w.is_empty());
    // One letter or digit picks from a list of choices.
    let assents = |word: &str| word.len() == 1 || WORDS.split(' ').any(|known| known == word);
    !text.starts_with('/') && words.clone().next().is_some() && words.into_iter().all(assents)
}

/// The last line of a message that asks something, or else its last line.
pub fn question_in(message: &str) -> Option<String> {
    const LONGEST: usize = 400;
    let mut lines = message.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.clone().find(|line| line.contains(['?', '？'])).or(lines.next())?;
    Some(match line.char_indices().nth_back(LONGEST) {
        Some((start, _)) => format!("…{}", &line[start..]),
        None => line.to_owned(),
    })
}
