//! Checks every rule against text generated from its own regex.

use crate::rule::{COUNT, REJECTED, RULES, Rule, Tier};
use crate::{find, screen, text};
use regex_automata::Input;
use regex_syntax::hir::{Class, Hir, HirKind};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn spell(&mut self, hir: &Hir, out: &mut String) {
        match hir.kind() {
            HirKind::Literal(literal) => *out += &String::from_utf8_lossy(&literal.0),
            HirKind::Class(class) => {
                let all: Vec<char> = match class {
                    Class::Bytes(class) => class
                        .iter()
                        .flat_map(|r| r.start()..=r.end())
                        .filter(u8::is_ascii)
                        .map(char::from)
                        .collect(),
                    Class::Unicode(class) => {
                        class.iter().flat_map(|r| r.start()..=r.end()).collect()
                    }
                };
                out.push(all[self.below(all.len())]);
            }
            HirKind::Repetition(repeat) => {
                let spare = repeat.max.map_or(8, |max| (max - repeat.min).min(8));
                for _ in 0..repeat.min as usize + self.below(spare as usize + 1) {
                    self.spell(&repeat.sub, out);
                }
            }
            HirKind::Alternation(arms) => {
                let arm = self.below(arms.len());
                self.spell(&arms[arm], out);
            }
            kind => kind.subs().iter().for_each(|part| self.spell(part, out)),
        }
    }
}

fn samples(rule: &Rule, count: usize) -> Vec<String> {
    let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
    let hir = parser.parse(rule.regex.sources[0]).unwrap();
    let mut random = Random(1);
    let sample = |index: usize| {
        let keyword = rule.keywords.first().unwrap_or(&"");
        // The padding moves the sample across the screen's blocks.
        let mut out = " ".repeat(index % 20);
        random.spell(&hir, &mut out);
        format!("{out}\n{keyword}")
    };
    (0..count).map(sample).collect()
}

#[test]
fn every_rule_compiles_or_is_rejected_by_name() {
    for rule in &RULES {
        rule.regex.get();
        rule.requires.get();
        rule.allowlists.iter().for_each(|list| _ = list.regexes.get());
    }
    let need_a_file_name = [
        "freemius-secret-key",
        "hashicorp-tf-password",
        "kubernetes-secret-yaml",
        "nuget-config-password",
        "pkcs12-file",
    ];
    assert_eq!(REJECTED, need_a_file_name);
    let files = [include_str!("../rules/gitleaks.toml"), include_str!("../rules/agentspoor.toml")];
    let written = files.iter().flat_map(|file| file.lines()).filter(|line| *line == "[[rules]]");
    assert_eq!(COUNT + REJECTED.len(), written.count());
}

#[test]
fn the_screen_passes_whatever_a_regex_matches() {
    for (index, rule) in RULES.iter().enumerate() {
        for sample in samples(rule, 200) {
            let mut proposed = false;
            screen::candidates(sample.as_bytes(), |rule, _| proposed |= rule == index);
            let wanted = rule.candidate(&Input::new(&sample), 0).is_some_and(|found| {
                rule.requires.sources.is_empty()
                    || rule.requires.is_match(sample[found.secret].as_bytes())
            });
            assert!(proposed || !wanted, "{}: {sample:?}", rule.id);
        }
    }
}

#[test]
fn every_vendor_rule_finds_what_a_plain_search_finds() {
    for rule in RULES.iter().filter(|rule| rule.tier == Tier::Vendor) {
        let mut accepted = 0;
        for sample in samples(rule, 100) {
            let plain = rule.candidate(&Input::new(&sample), 0);
            if let Some(secret) = plain.and_then(|found| rule.judge(sample.as_bytes(), found)) {
                accepted += 1;
                let covers = |at| find(&sample).iter().any(|found| found.range.contains(&at));
                assert!(covers(secret.start) && covers(secret.end - 1), "{}: {sample:?}", rule.id);
            }
        }
        // Random bytes are no key, so the tests of whole keys cover that rule.
        assert!(accepted > 0 || rule.id == "private-key", "{} never fires", rule.id);
    }
}

#[test]
fn a_mask_is_never_a_secret() {
    for rule in &RULES {
        for sample in samples(rule, 20) {
            let mut masked = sample.clone();
            for found in find(&sample).into_iter().rev() {
                assert!(!found.range.is_empty());
                masked.replace_range(found.range, &format!("[masked:{}]", found.kind));
            }
            for found in find(&masked) {
                assert!(!text::contains(masked[found.range].as_bytes(), "masked"), "{masked:?}");
            }
        }
        for lead in ["", "API_KEY=", "password: ", "https://u:", "https://", "Bearer ", "curl -u '"]
        {
            let text = format!("{lead}[masked:{0}]@h' [masked:{0}] ", rule.id);
            assert_eq!(find(&text), [], "{text}");
        }
    }
}
