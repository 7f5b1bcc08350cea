//! Long lists of literals, which are matched without a regex, against the regex of the same list.

use agentspoor_core::search::query::{Matcher, Patterns, Prefilter};
use fastrand::Rng;

/// Letters whose cases differ in length, or that have three, or none, and punctuation.
const ODD: &str = "abkKsS\u{17F}\u{212A}éÉßẞσςΣдД雪İı1.-:@`[{";
const PLAIN: &str = "abcdeikKsS012.-";

fn text(rng: &mut Rng, alphabet: &str, length: std::ops::Range<usize>) -> String {
    let letters: Vec<_> = alphabet.chars().collect();
    (0..rng.usize(length)).map(|_| letters[rng.usize(..letters.len())]).collect()
}

/// Long and plain texts, with none, a few or many of another kind.
fn list(rng: &mut Rng) -> Patterns {
    let shortest = rng.usize(4..14);
    let mut texts: Vec<_> = (0..70).map(|_| text(rng, PLAIN, shortest..20)).collect();
    texts.extend((0..[0, 3, 90][rng.usize(..3)]).map(|_| text(rng, ODD, 2..12)));
    let start = texts[0][..3].to_owned();
    texts.extend(rng.bool().then_some(start));
    rng.shuffle(&mut texts);
    Patterns { texts, regex: false, ignore_case: rng.bool() }
}

fn in_other_cases(rng: &mut Rng, text: &str) -> String {
    let other = |c: char| match (c, rng.u8(..8)) {
        ('s' | 'S', 0) => '\u{17F}',
        ('k' | 'K', 0) => '\u{212A}',
        (_, 1..4) => c.to_uppercase().next().unwrap(),
        _ => c,
    };
    text.chars().map(other).collect()
}

fn haystack(rng: &mut Rng, patterns: &Patterns) -> String {
    let own = &patterns.texts[rng.usize(..patterns.texts.len())];
    let own = if rng.bool() { in_other_cases(rng, own) } else { own.clone() };
    [text(rng, "xyz 雪", 0..40), own, text(rng, "xyz é", 0..40)].concat()
}

#[test]
fn a_list_matches_what_its_regex_does() {
    let mut matched = 0;
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let patterns = list(&mut rng);
        let matcher = Matcher::new(&patterns).unwrap();
        let regex = matcher.regex().unwrap();
        for _ in 0..200 {
            let mut bytes =
                (haystack(&mut rng, &patterns) + &text(&mut rng, ODD, 0..9)).into_bytes();
            bytes.insert(rng.usize(..bytes.len()), [0xFF, 0xE2, 0x84, b' '][rng.usize(..4)]);
            let from = rng.usize(..=bytes.len()) * rng.usize(..2);
            let expected = regex.find_at(&bytes, from).map(|found| found.range());
            matched += usize::from(expected.is_some());
            assert_eq!(matcher.find_at(&bytes, from), expected, "seed {seed}");
        }
    }
    assert!(matched > 3000);
}

#[test]
fn a_lists_prefilter_passes_each_match_however_it_is_escaped() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let patterns = list(&mut rng);
        let matcher = Matcher::new(&patterns).unwrap();
        let prefilter = Prefilter::new(&matcher.parsed, false);
        for _ in 0..200 {
            let text = haystack(&mut rng, &patterns);
            let escapes = rng.bool();
            let spell = |c: char| match escapes && !c.is_ascii_alphanumeric() && !" .-".contains(c)
            {
                true => format!("\\u{:04x}", u32::from(c)),
                false => c.to_string(),
            };
            let line: String = text.chars().map(spell).collect();
            let is_match = matcher.find(&text).is_some();
            assert!(!is_match || prefilter.passes(line.as_bytes()), "seed {seed}: {line}");
        }
    }
}

#[test]
fn ignoring_case_leaves_a_lists_prefilter_as_selective() {
    let mut texts: Vec<_> = (0..100).map(|number| format!("ask{number}skills")).collect();
    texts.push("zqx".to_owned());
    let matcher = Matcher::new(&Patterns { texts, regex: false, ignore_case: true }).unwrap();
    let prefilter = Prefilter::new(&matcher.parsed, false);
    assert!(prefilter.passes(b"ASK17SKILLS"));
    assert!(!prefilter.passes(b"it kills 17 tasks"));
}
