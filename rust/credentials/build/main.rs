//! Turns the rule files into static tables, so that nothing is parsed at start-up.

mod dialect;
#[path = "../src/gram.rs"]
mod gram;
mod head;
mod probes;

use head::Head;
use probes::Probes;
use regex_syntax::hir::Hir;
use std::{env, fs, path::PathBuf};
use toml::{Table, Value};

/// A head with more spellings than this would crowd the filter; its rule runs near keywords.
const MOST_GRAMS: usize = 1500;
/// How far from a keyword such a rule looks, unless it says otherwise.
const REACH: i64 = 256;
/// How the codes in `src/colour.rs` start.
const COLOUR: &str = r"\x1b\[(?:[0-9][0-9;m]|m\x1b)|\\(?:u001[bB]|x1[bB])\[";
/// What follows a program's name in each form that `src/command.rs` reads.
const AFTER_PROGRAM: &str = r#"(?:\.exe)?(?:[ \t\x00][ -~]|["'],)"#;

fn main() {
    println!("cargo::rerun-if-changed=rules");
    let (upstream, own) = (load("rules/gitleaks.toml"), load("rules/agentspoor.toml"));
    let mut all: Vec<Table> = tables(&upstream, "rules").cloned().collect();
    for amendment in tables(&own, "amendments") {
        let rule = all.iter_mut().find(|rule| rule["id"] == amendment["id"]);
        rule.expect("an amendment names a gitleaks rule").extend(amendment.clone());
    }
    for rule in &mut all {
        if let Some(regex) = text(rule, "regex") {
            let generic = text(rule, "tier") == Some("generic");
            rule["regex"] = dialect::for_transcripts(&dialect::from_go(regex), generic).into();
        }
    }
    all.extend(tables(&own, "rules").cloned());
    for rule in &mut all {
        if let Some(programs) = text(rule, "programs") {
            let regex = format!(r"\b(?:{}){AFTER_PROGRAM}", programs.replace(' ', "|"));
            rule.insert("regex".into(), regex.into());
        }
    }

    // Text in a transcript has no file name for `path` to match.
    let (rejected, usable): (Vec<_>, Vec<_>) = all.iter().partition(|r| r.contains_key("path"));
    let rejected: Vec<_> = rejected.iter().filter_map(|rule| text(rule, "id")).collect();
    let mut probes = Probes::default();
    let rules: Vec<_> =
        usable.iter().enumerate().map(|(index, rule)| compile(index, rule, &mut probes)).collect();
    // The screen reports colour as one rule more, which spares every text a second pass.
    probes.add(rules.len(), &head::heads(&parse(COLOUR)));
    let global = upstream["allowlist"].as_table().and_then(allowlist).expect("a global allowlist");
    let source = format!(
        "pub const COUNT: usize = {};\n\
         pub static RULES: [Rule; COUNT] = [{}];\n\
         static GLOBAL: Allowlist = {global};\n\
         #[cfg(test)] pub const REJECTED: &[&str] = &{rejected:?};\n",
        rules.len(),
        rules.join(",\n")
    );
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let write = |name, bytes: &[u8]| fs::write(out.join(name), bytes).expect("a writable OUT_DIR");
    write("rules.rs", source.as_bytes());
    write("probes.rs", probes.source().as_bytes());
    write("filter.bin", &probes.filter());
}

/// Registers a rule's triggers and returns its source.
fn compile(index: usize, rule: &Table, probes: &mut Probes) -> String {
    let id = text(rule, "id").expect("a rule has an id");
    let mut regex = text(rule, "regex").expect("a rule has a regex");
    let hir = parse(regex);
    let keywords = strings(rule, "keywords");
    let heads =
        text(rule, "start").map_or_else(|| head::heads(&hir), |start| head::heads(&parse(start)));
    let selective = |head: &Head| head.best_grams().is_some_and(|(_, g)| g.len() <= MOST_GRAMS);
    let reach = rule.get("reach").and_then(Value::as_integer);
    let search = if reach.is_none() && heads.iter().all(selective) {
        probes.add(index, &heads);
        if head::sprawls(&hir) {
            // The screen judges the boundary, and knows escapes, which `\b` does not.
            regex = regex.trim_start_matches(r"\b");
            format!("Onward({:?})", rule.get("span").and_then(Value::as_integer))
        } else {
            "Anchored".to_owned()
        }
    } else {
        assert!(!keywords.is_empty(), "{id} needs keywords or a more selective start");
        probes.add(index, &keywords.iter().map(|keyword| Head::of_keyword(keyword)).collect());
        format!("Near({})", reach.unwrap_or(REACH))
    };
    let entropy = rule.get("entropy").and_then(|e| e.as_float().or(Some(e.as_integer()? as f64)));
    let allowlists: Vec<_> = tables(rule, "allowlists").filter_map(allowlist).collect();
    format!(
        "Rule {{ id: {id:?}, regex: Pattern::new(&[{regex:?}]), search: Search::{search}, \
         keywords: &{keywords:?}, group: {:?}, entropy: {entropy:?}, \
         requires: Pattern::new(&{:?}), check: Check::{}, tier: Tier::{}, \
         allowlists: {{ static LISTS: [Allowlist; {}] = [{}]; &LISTS }} }}",
        rule.get("secretGroup").and_then(Value::as_integer),
        text(rule, "requires").as_slice(),
        check(rule),
        variant(text(rule, "tier").unwrap_or("vendor")),
        allowlists.len(),
        allowlists.join(", "),
    )
}

fn check(rule: &Table) -> String {
    let Some(names) = text(rule, "options") else {
        return variant(text(rule, "check").unwrap_or("shape"));
    };
    format!(
        "Command(Options {{ names: {names:?}, with: {:?}, until: {:?}, skip: {}, takes: Takes::{} }})",
        text(rule, "with").unwrap_or_default(),
        text(rule, "until").unwrap_or_default(),
        rule.get("skip").and_then(Value::as_integer).unwrap_or_default(),
        variant(text(rule, "takes").unwrap_or("password")),
    )
}

/// An allowlist's source, unless only a file name could satisfy it.
fn allowlist(list: &Table) -> Option<String> {
    let regexes: Vec<_> = strings(list, "regexes").into_iter().map(dialect::from_go).collect();
    let stopwords = strings(list, "stopwords");
    let all = text(list, "condition") == Some("AND");
    let by_file = list.contains_key("paths") || list.contains_key("commits");
    if (all && by_file) || (regexes.is_empty() && stopwords.is_empty()) {
        return None;
    }
    regexes.iter().for_each(|regex| drop(parse(regex)));
    Some(format!(
        "Allowlist {{ target: Target::{}, regexes: Pattern::new(&{regexes:?}), \
         stopwords: Words::new(&{stopwords:?}), both: {} }}",
        variant(text(list, "regexTarget").unwrap_or("secret")),
        all && !regexes.is_empty() && !stopwords.is_empty(),
    ))
}

fn parse(regex: &str) -> Hir {
    let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
    parser.parse(regex).unwrap_or_else(|error| panic!("{error}"))
}

fn load(path: &str) -> Table {
    let source = fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    source.parse().unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn variant(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}

fn text<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

fn items<'a>(table: &'a Table, key: &str) -> &'a [Value] {
    table.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn strings<'a>(table: &'a Table, key: &str) -> Vec<&'a str> {
    items(table, key).iter().filter_map(Value::as_str).collect()
}

fn tables<'a>(table: &'a Table, key: &str) -> impl Iterator<Item = &'a Table> {
    items(table, key).iter().filter_map(Value::as_table)
}
