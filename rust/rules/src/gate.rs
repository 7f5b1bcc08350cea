//! The prefilter: the words that a rule needs, looked for in one pass over each field.
//!
//! It may let a rule through that does not match, but never holds back one that does.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;
use rsigma_parser::{
    ConditionExpr, Detection, DetectionItem, Detections, Modifier, Quantifier, SigmaRule,
    SigmaValue, StringPart,
};

use smallvec::SmallVec;

use crate::facts::each_text;
use crate::{Fact, Kind, home_of};

pub enum Need {
    Nothing,
    /// By its index in the gate.
    Atom(usize),
    All(Vec<Need>),
    Any(Vec<Need>),
}

impl Need {
    pub fn is_met(&self, holds: &mut impl FnMut(usize) -> bool) -> bool {
        match self {
            Self::Nothing => true,
            Self::Atom(atom) => holds(*atom),
            Self::All(needs) => needs.iter().all(|need| need.is_met(holds)),
            Self::Any(needs) => needs.iter().any(|need| need.is_met(holds)),
        }
    }
}

/// A field must hold one of these words or, if there are none, must exist.
struct Atom {
    field: usize,
    words: Vec<String>,
}

struct Watched {
    name: String,
    is_word: bool,
    member: Option<String>,
    finder: AhoCorasick,
    /// The atom of each of the finder's words.
    atoms: Vec<usize>,
    /// The length of the longest word that starts with the home folder.
    at_home: usize,
    /// The atoms that have no words.
    bare: Vec<usize>,
}

#[derive(Default)]
pub struct Builder {
    fields: Vec<String>,
    atoms: Vec<Atom>,
}

pub struct Gate {
    fields: Vec<Watched>,
    atoms: Vec<Atom>,
}

/// Leads from the words in a fact to the few rules that are worth a closer look.
#[derive(Default)]
pub struct Triggers {
    /// The rules that any fact may match.
    always: Vec<usize>,
    fields: Vec<usize>,
    /// The fields that lie within `input`, and the members that they lie in.
    within_input: (Vec<usize>, Vec<String>),
    /// By atom, the rules that may match if it holds.
    rules: HashMap<usize, Vec<usize>>,
}

/// The longest run of a value that has no wildcard. Only ASCII is sure to fold as the engine's does.
fn word_of(value: &SigmaValue) -> Option<String> {
    let SigmaValue::String(text) = value else { return None };
    let runs = text.parts.iter().filter_map(|part| match part {
        StringPart::Plain(plain) => Some(plain.split(|c: char| !c.is_ascii())),
        StringPart::Special(_) => None,
    });
    let longest = runs.flatten().max_by_key(|run| run.len());
    longest.filter(|run| !run.is_empty()).map(str::to_ascii_lowercase)
}

/// For `input.a.b`, this is `a`.
fn member_of(field: &str) -> Option<String> {
    field.strip_prefix("input.")?.split(['.', '[']).next().map(String::from)
}

fn is_literal(item: &DetectionItem) -> bool {
    use Modifier::{All, Cased, Contains, EndsWith, StartsWith};
    item.field
        .modifiers
        .iter()
        .all(|own| matches!(own, Contains | StartsWith | EndsWith | All | Cased))
}

/// Every item of a detection, at any depth.
pub fn items<'a>(detection: &'a Detection, found: &mut Vec<&'a DetectionItem>) {
    match detection {
        Detection::AllOf(own) => found.extend(own),
        Detection::AnyOf(each) | Detection::And(each) => {
            each.iter().for_each(|inner| items(inner, found))
        }
        _ => {}
    }
}

/// The words that a rule looks for in an event's text.
pub fn words_for_text(rule: &SigmaRule) -> Vec<String> {
    let (mut found, mut words) = (Vec::new(), Vec::new());
    for detection in rule.detection.named.values() {
        items(detection, &mut found);
        if let Detection::Keywords(values) = detection {
            words.extend(values.iter().filter_map(word_of));
        }
    }
    let is_of_text = |item: &&DetectionItem| {
        matches!(item.field.name.as_deref(), None | Some("text" | "content" | "command" | "url"))
    };
    let values = found.into_iter().filter(is_of_text).flat_map(|item| &item.values);
    words.extend(values.filter_map(word_of));
    words.sort();
    words
}

impl Builder {
    pub fn need(&mut self, detections: &Detections) -> Need {
        Need::Any(detections.conditions.iter().map(|own| self.condition(own, detections)).collect())
    }

    fn condition(&mut self, condition: &ConditionExpr, all: &Detections) -> Need {
        let mut each =
            |inner: &[ConditionExpr]| inner.iter().map(|own| self.condition(own, all)).collect();
        match condition {
            ConditionExpr::And(inner) => Need::All(each(inner)),
            ConditionExpr::Or(inner) => Need::Any(each(inner)),
            ConditionExpr::Not(_) => Need::Nothing,
            ConditionExpr::Identifier(name) => {
                all.named.get(name).map_or(Need::Nothing, |own| self.detection(own))
            }
            ConditionExpr::Selector { quantifier, pattern } => {
                let named = all.named.iter().filter(|own| pattern.matches_detection_name(own.0));
                let needs = named.map(|(_, own)| self.detection(own)).collect();
                match quantifier {
                    Quantifier::All => Need::All(needs),
                    Quantifier::Count(0) => Need::Nothing,
                    _ => Need::Any(needs),
                }
            }
        }
    }

    fn detection(&mut self, detection: &Detection) -> Need {
        match detection {
            Detection::AllOf(items) => Need::All(items.iter().map(|own| self.item(own)).collect()),
            Detection::And(each) => Need::All(each.iter().map(|own| self.detection(own)).collect()),
            Detection::AnyOf(each) => {
                Need::Any(each.iter().map(|own| self.detection(own)).collect())
            }
            _ => Need::Nothing,
        }
    }

    fn item(&mut self, item: &DetectionItem) -> Need {
        let fits_absence = item.values.is_empty()
            || item.values.iter().any(|value| matches!(value, SigmaValue::Null))
            || item.field.has_modifier(Modifier::Exists) && item.values != [SigmaValue::Bool(true)];
        let Some(name) = item.field.name.as_ref().filter(|_| !fits_absence) else {
            return Need::Nothing;
        };
        let words = item.values.iter().map(word_of).collect::<Option<_>>();
        let field = self.fields.iter().position(|own| own == name).unwrap_or_else(|| {
            self.fields.push(name.clone());
            self.fields.len() - 1
        });
        let words = words.filter(|_| is_literal(item)).unwrap_or_default();
        self.atoms.push(Atom { field, words });
        Need::Atom(self.atoms.len() - 1)
    }

    /// Whether a fact of this kind can meet the need.
    pub fn allows(&self, need: &Need, kind: Kind) -> bool {
        need.is_met(&mut |atom| {
            let Atom { field, words } = &self.atoms[atom];
            let is_in = |own: &str| words.is_empty() || words.iter().any(|word| own.contains(word));
            match &*self.fields[*field] {
                "event_type" => kind.event_type().is_some_and(is_in),
                name => kind.has(name),
            }
        })
    }

    /// Atoms of which one must hold, and how seldom the commonest of them does. None if no such
    /// set is known.
    fn rarest(&self, need: &Need) -> Option<(usize, Vec<usize>)> {
        match need {
            Need::Nothing => None,
            Need::Atom(at) => {
                let Atom { field, words } = &self.atoms[*at];
                let rarity = match &*self.fields[*field] {
                    "event_type" | "kind" | "recursive" => 0,
                    "place" | "effect" => 1 + usize::from(!words.iter().any(|w| w == "write")),
                    // It is there without being worked out, and it is what most rules go by.
                    "program" | "file_path" => 32,
                    _ => 3 + words.iter().map(String::len).min().unwrap_or(0).min(16),
                };
                Some((rarity, vec![*at]))
            }
            Need::All(needs) => {
                needs.iter().filter_map(|own| self.rarest(own)).max_by_key(|own| own.0)
            }
            Need::Any(needs) => needs.iter().try_fold((usize::MAX, Vec::new()), |all, own| {
                let (rarity, atoms) = self.rarest(own)?;
                Some((all.0.min(rarity), [all.1, atoms].concat()))
            }),
        }
    }

    pub fn add(&self, triggers: &mut Triggers, kind: Kind, rule: usize, need: &Need) {
        let Some((_, atoms)) = self.rarest(need) else { return triggers.always.push(rule) };
        for atom in atoms {
            let field = self.atoms[atom].field;
            if kind.has(&self.fields[field]) {
                let (fields, members) = &mut triggers.within_input;
                let member = member_of(&self.fields[field]);
                let fields = if member.is_some() { fields } else { &mut triggers.fields };
                if !fields.contains(&field) {
                    fields.push(field);
                    members.extend(member);
                }
                triggers.rules.entry(atom).or_default().push(rule);
            }
        }
    }

    pub fn build(self) -> Result<Gate, String> {
        let watch = |(field, name): (usize, String)| {
            let own = self.atoms.iter().enumerate().filter(|(_, atom)| atom.field == field);
            let pairs = own.flat_map(|(at, atom)| atom.words.iter().map(move |word| (at, word)));
            let (atoms, words): (Vec<_>, Vec<_>) = pairs.unzip();
            // Paths are long and every call has one, which repays the cost of building this kind.
            let kind = (name == "file_path" && words.len() < 2000).then_some(AhoCorasickKind::DFA);
            let from_home = words.iter().filter(|word| word.starts_with('~'));
            let at_home = from_home.map(|word| word.len()).max().unwrap_or(0);
            let member = member_of(&name);
            let mut builder = AhoCorasick::builder();
            let finder =
                builder.ascii_case_insensitive(true).prefilter(false).kind(kind).build(words);
            let bare = self.atoms.iter().enumerate();
            let bare = bare.filter(|(_, own)| own.field == field && own.words.is_empty());
            let bare = bare.map(|(at, _)| at).collect();
            Ok(Watched {
                is_word: crate::fields::is_word(&name),
                name,
                member,
                at_home,
                finder: finder.map_err(|error| error.to_string())?,
                atoms,
                bare,
            })
        };
        let fields =
            self.fields.into_iter().enumerate().map(watch).collect::<Result<_, String>>()?;
        Ok(Gate { fields, atoms: self.atoms })
    }
}

/// What has been learnt of one fact. A field is fetched when it is first asked about.
pub struct Seen<'a> {
    gate: &'a Gate,
    fact: &'a Fact<'a>,
    fetched: SmallVec<[usize; 16]>,
    held: SmallVec<[usize; 32]>,
}

impl Gate {
    /// Whether a command's own words decide this atom.
    pub fn is_on_word(&self, atom: usize) -> bool {
        self.fields[self.atoms[atom].field].is_word
    }

    pub fn over<'a>(&'a self, fact: &'a Fact) -> Seen<'a> {
        Seen { gate: self, fact, fetched: SmallVec::new(), held: SmallVec::new() }
    }
}

impl Seen<'_> {
    fn look_in(&mut self, Watched { finder, atoms, .. }: &Watched, text: &str) {
        // The engine folds a few other letters to ASCII ones.
        let folded = (!text.is_ascii()).then(|| text.to_lowercase());
        for found in finder.find_overlapping_iter(folded.as_deref().unwrap_or(text)) {
            let atom = atoms[found.pattern()];
            if !self.held.contains(&atom) {
                self.held.push(atom);
            }
        }
    }

    fn fetch(&mut self, field: usize) {
        self.fetched.push(field);
        let (watched, fact) = (&self.gate.fields[field], self.fact);
        if watched.member.is_some() && !fact.context.may_have_member(watched.member.as_slice()) {
            return;
        }
        if let Some(file) = fact.file.filter(|_| watched.name == "file_path") {
            // A path's two spellings differ only at their start.
            self.look_in(watched, &file.shown());
            if let Some(home) = home_of(file.path) {
                let length = if file.path.is_ascii() { watched.at_home } else { file.path.len() };
                let end = file.path.len().min(home.len() + length);
                self.look_in(watched, &["~", &file.path[home.len()..end]].concat());
            }
        } else if let Some(value) = fact.field(&watched.name) {
            each_text(&value, &mut |text| self.look_in(watched, text));
        } else {
            return;
        }
        self.held.extend_from_slice(&watched.bare);
    }

    /// In order.
    pub fn candidates(&mut self, triggers: &Triggers) -> SmallVec<[usize; 16]> {
        triggers.fields.iter().for_each(|&field| self.fetch(field));
        let (fields, members) = &triggers.within_input;
        if !fields.is_empty() && self.fact.context.may_have_member(members) {
            fields.iter().for_each(|&field| self.fetch(field));
        }
        let triggered = self.held.iter().filter_map(|atom| triggers.rules.get(atom)).flatten();
        let mut rules: SmallVec<_> = triggered.chain(&triggers.always).copied().collect();
        rules.sort_unstable();
        rules.dedup();
        rules
    }

    pub fn holds(&mut self, atom: usize) -> bool {
        let field = self.gate.atoms[atom].field;
        if !self.fetched.contains(&field) {
            self.fetch(field);
        }
        self.held.contains(&atom)
    }
}
