//! The prefilter: the words that a rule needs, looked for in one pass over each field.
//!
//! It may let a rule through that does not match, but never holds back one that does.

use aho_corasick::AhoCorasick;
use rsigma_parser::{
    ConditionExpr, Detection, DetectionItem, Detections, Modifier, Quantifier, SigmaRule,
    SigmaValue, StringPart,
};

use crate::facts::each_text;
use crate::{Fact, Kind};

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
    finder: AhoCorasick,
    /// The atom of each of the finder's words.
    atoms: Vec<usize>,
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

    pub fn build(self) -> Result<Gate, String> {
        let watch = |(field, name): (usize, String)| {
            let own = self.atoms.iter().enumerate().filter(|(_, atom)| atom.field == field);
            let pairs = own.flat_map(|(at, atom)| atom.words.iter().map(move |word| (at, word)));
            let (atoms, words): (Vec<_>, Vec<_>) = pairs.unzip();
            let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(words);
            Ok(Watched { name, finder: finder.map_err(|error| error.to_string())?, atoms })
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
    /// Whether each field exists, once that is known.
    exists: Vec<Option<bool>>,
    held: Vec<usize>,
}

impl Gate {
    pub fn over<'a>(&'a self, fact: &'a Fact) -> Seen<'a> {
        Seen { gate: self, fact, exists: vec![None; self.fields.len()], held: Vec::new() }
    }
}

impl Seen<'_> {
    fn fetch(&mut self, field: usize) -> bool {
        let Watched { name, finder, atoms } = &self.gate.fields[field];
        let Some(value) = self.fact.field(name) else { return false };
        each_text(&value, &mut |text| {
            // The engine folds a few other letters to ASCII ones.
            let folded = (!text.is_ascii()).then(|| text.to_lowercase());
            for found in finder.find_overlapping_iter(folded.as_deref().unwrap_or(text)) {
                let atom = atoms[found.pattern()];
                if !self.held.contains(&atom) {
                    self.held.push(atom);
                }
            }
        });
        true
    }

    pub fn holds(&mut self, atom: usize) -> bool {
        let Atom { field, words } = &self.gate.atoms[atom];
        let exists = self.exists[*field].unwrap_or_else(|| self.fetch(*field));
        self.exists[*field] = Some(exists);
        exists && (words.is_empty() || self.held.contains(&atom))
    }
}
