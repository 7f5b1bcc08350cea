//! Evaluates Sigma rules on what agents did. docs/rules.md is the contract.
//!
//! `load` reads the rules, `check` refuses bad ones, `facts` is what they see, `gate` spares the
//! engine the rules that cannot match, and `sequence` joins the steps of a correlation.

mod check;
mod facts;
mod fields;
mod gate;
mod load;
mod place;
mod sequence;

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, Weak};

pub use facts::{Context, Fact, File};
pub use fields::Kind;
pub use place::home_of;
pub use rsigma_eval::EventValue as Field;
use rsigma_eval::{CompiledRule, compile_rule, evaluate_rule};
use rsigma_parser::SigmaRule;
pub use sequence::{Completed, Step, Tie};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleFile {
    pub name: String,
    pub text: String,
    /// Tests have compiled its rules, so each is compiled only once it is needed.
    pub shipped: bool,
}

/// The rules to read, and which of them raise alerts.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    pub files: Vec<RuleFile>,
    pub level: Level,
    /// Empty for all.
    pub categories: Vec<String>,
    /// Files, folders and globs whose change raises an alert.
    pub protect: Vec<String>,
}

/// A rule or a sequence. Its place in `Rules::about` is its number.
#[derive(Clone, Debug, Serialize)]
pub struct About {
    pub rule: String,
    pub title: String,
    pub level: Level,
    pub category: Option<String>,
    pub description: Option<String>,
    pub look_alikes: Vec<String>,
    pub file: Option<String>,
    /// False if it is not selected, or is only a step of a sequence.
    pub alerts: bool,
    pub shipped: bool,
}

impl About {
    /// Whether this says all that `other` would of one command. A user's own rule is always heard.
    pub fn outranks(&self, other: &Self) -> bool {
        let are_alike = self.shipped && other.shipped && self.category == other.category;
        are_alike && self.alerts && self.level > other.level
    }
}

struct Rule {
    number: usize,
    sigma: SigmaRule,
    compiled: OnceLock<CompiledRule>,
    need: gate::Need,
    fields: Vec<String>,
    /// It looks only at a command's own words.
    is_wordwise: bool,
    /// The sequences that it is a step of.
    sequences: Vec<usize>,
}

pub struct Rules {
    pub about: Vec<About>,
    /// The number of the rule behind `Selection::protect`, if that is selected.
    pub protected: Option<usize>,
    /// Only those that alert, or are steps of a sequence that does.
    rules: Vec<Rule>,
    /// For each kind of fact, the rules that can match one.
    by_kind: [Vec<usize>; Kind::ALL.len()],
    triggers: [gate::Triggers; Kind::ALL.len()],
    gate: gate::Gate,
    sequences: Vec<sequence::Sequence>,
}

/// A rule that matched a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match(usize);

/// Which of the rules for a kind of fact to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Which {
    All,
    /// Those that look only at a command's own words, whose answer can be remembered.
    Wordwise,
}

impl Rule {
    fn matches(&self, fact: &Fact) -> bool {
        let compile = || compile_rule(&self.sigma).expect("only a shipped rule is compiled late");
        evaluate_rule(self.compiled.get_or_init(compile), fact).is_some()
    }
}

impl Rules {
    /// The error names the file and the reason. The scans of one hunt share what it has loaded.
    pub fn new(selection: &Selection) -> Result<Arc<Self>, String> {
        static LATEST: Mutex<Option<(Selection, Weak<Rules>)>> = Mutex::new(None);
        // Waiting for the lock could hang a forked child.
        if let Ok(latest) = LATEST.try_lock()
            && let Some((_, rules)) = latest.as_ref().filter(|(own, _)| own == selection)
            && let Some(rules) = rules.upgrade()
        {
            return Ok(rules);
        }
        let rules = Arc::new(load::load(selection)?);
        if let Ok(mut latest) = LATEST.try_lock() {
            *latest = Some((selection.clone(), Arc::downgrade(&rules)));
        }
        Ok(rules)
    }

    pub fn wants(&self, kind: Kind) -> bool {
        !self.by_kind[kind as usize].is_empty()
    }

    fn tests(&self, is_such: impl Fn(&str) -> bool) -> bool {
        self.rules.iter().flat_map(|rule| &rule.fields).any(|field| is_such(field))
    }

    /// Whether the records that hold calls are all that the rules need.
    pub fn need_only_calls(&self) -> bool {
        !([Kind::Response, Kind::Input, Kind::Other].into_iter().any(|kind| self.wants(kind))
            || self.tests(fields::comes_from_other_records))
    }

    /// Whether a command's words leave a chance for a rule that looks at more than them.
    pub fn may_match_beyond_words(&self, fact: &Fact) -> bool {
        let mut seen = self.gate.over(fact);
        let rules = self.by_kind[Kind::Process as usize].iter().map(|&index| &self.rules[index]);
        let mut may_hold = |atom| !self.gate.is_on_word(atom) || seen.holds(atom);
        rules.filter(|rule| !rule.is_wordwise).any(|rule| rule.need.is_met(&mut may_hold))
    }

    /// How many microseconds before an alert a step can bear on it. None if there is no limit.
    pub fn look_back(&self) -> Option<i64> {
        self.sequences.iter().try_fold(0, |longest, own| Some(own.look_back()?.max(longest)))
    }

    pub fn see_current_directory(&self) -> bool {
        self.tests(|field| field == "CurrentDirectory")
    }

    pub fn matches(&self, fact: &Fact, which: Which, mut each: impl FnMut(Match)) {
        let mut seen = self.gate.over(fact);
        for index in seen.candidates(&self.triggers[fact.kind as usize]) {
            let rule = &self.rules[index];
            if (which == Which::All || rule.is_wordwise)
                && rule.need.is_met(&mut |atom| seen.holds(atom))
                && rule.matches(fact)
            {
                each(Match(index));
            }
        }
    }

    /// The slow twin of `matches`, which tests hold it equal to.
    pub fn matches_ungated(&self, fact: &Fact, each: impl FnMut(Match)) {
        let fits =
            |rule: &Rule| check::is_for_commands(&rule.sigma) == (fact.kind == Kind::Process);
        let matching = |&index: &usize| fits(&self.rules[index]) && self.rules[index].matches(fact);
        (0..self.rules.len()).filter(matching).map(Match).for_each(each);
    }

    pub fn number(&self, Match(index): Match) -> usize {
        self.rules[index].number
    }

    /// False if the rule says the same of a call as of each of its files.
    pub fn is_about_parts(&self, Match(index): Match) -> bool {
        let of_calls = self.by_kind[Kind::Call as usize].contains(&index);
        !of_calls
            || self.rules[index]
                .fields
                .iter()
                .any(|own| own == "file_path" || own == "content" || !Kind::Call.has(own))
    }

    /// What the fact adds to each sequence of which the rule is a step.
    pub fn ties(&self, Match(index): Match, fact: &Fact) -> impl Iterator<Item = Tie> {
        let rule = &self.rules[index];
        rule.sequences.iter().filter_map(move |&at| self.sequences[at].tie(rule.number, fact))
    }

    /// Where one of the rule's words stands in a text.
    pub fn locate(&self, Match(index): Match, text: &str) -> Option<Range<usize>> {
        let text = text.to_ascii_lowercase();
        let find = |word: &String| text.find(word).map(|at| at..at + word.len());
        gate::words_for_text(&self.rules[index].sigma)
            .iter()
            .filter_map(find)
            .max_by_key(Range::len)
    }

    /// The sequences that these steps complete. They are of one session, in time order.
    pub fn correlate(&self, steps: &[Step]) -> Vec<Completed> {
        self.sequences.iter().flat_map(|sequence| sequence.complete(steps)).collect()
    }
}
