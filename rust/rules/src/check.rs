//! Refuses a rule that could not do what it says, and brings the others into one form.

use rsigma_eval::compile_rule;
use rsigma_parser::{
    ConditionExpr, Detection, DetectionItem, Detections, LogSource, Modifier, SigmaRule, SigmaValue,
};

use crate::{Kind, gate};

pub type Result<T> = std::result::Result<T, String>;

pub fn is_for_commands(rule: &SigmaRule) -> bool {
    rule.logsource.category.as_deref() == Some("process_creation")
}

pub fn check_source(LogSource { category, product, service, .. }: &LogSource) -> Result<()> {
    match (category.as_deref(), product.as_deref(), service) {
        (
            Some("process_creation"),
            None | Some("linux" | "macos" | "windows" | "ai_agent"),
            None,
        ) => Ok(()),
        (category, Some("ai_agent"), None)
            if category.is_none_or(|own| own.starts_with("agent")) =>
        {
            Ok(())
        }
        _ => {
            Err("its logsource must be 'product: ai_agent' or 'category: process_creation'".into())
        }
    }
}

fn check_values(item: &DetectionItem) -> Result<()> {
    let field = item.field.name.as_deref().filter(|_| item.field.modifiers.is_empty());
    let Some((field, known)) = field.zip(field.and_then(crate::fields::values_of)) else {
        return Ok(());
    };
    let mut words = item.values.iter().filter_map(|value| match value {
        SigmaValue::String(text) => text.as_plain(),
        _ => None,
    });
    match words.find(|word| !known.split(", ").any(|own| own.eq_ignore_ascii_case(word))) {
        Some(word) => Err(format!("{field} is never '{word}', but one of {known}")),
        None => Ok(()),
    }
}

pub fn fields_of(detections: &Detections) -> Result<Vec<String>> {
    let (mut items, mut fields) = (Vec::new(), Vec::new());
    for detection in detections.named.values() {
        if let Detection::ArrayMatch { field, .. } = detection {
            fields.push(field.clone());
        }
        gate::items(detection, &mut items);
    }
    for item in items {
        if item.field.has_modifier(Modifier::Expand) {
            return Err("the expand modifier is not supported".into());
        }
        check_values(item)?;
        fields.extend(item.field.name.clone());
        let others = item.values.iter().filter(|_| item.field.has_modifier(Modifier::FieldRef));
        fields.extend(others.filter_map(|value| match value {
            SigmaValue::String(name) => name.as_plain(),
            _ => None,
        }));
    }
    fields.sort();
    fields.dedup();
    Ok(fields)
}

pub fn check_field(field: &str, kind: Kind) -> Result<()> {
    match kind.has(field) {
        true => Ok(()),
        false if Kind::FileWrite.has(field) => {
            Err(format!("the field '{field}' needs the logsource 'product: ai_agent'"))
        }
        false => Err(format!("transcripts have no field '{field}'")),
    }
}

fn widest_kind(rule: &SigmaRule) -> Kind {
    if is_for_commands(rule) { Kind::Process } else { Kind::FileWrite }
}

/// Spells `1 of x*` out with prefixed names, so that two sets of selections can share one rule.
pub fn spelled_out(
    condition: &ConditionExpr,
    all: &Detections,
    prefix: &str,
) -> Result<ConditionExpr> {
    use ConditionExpr::{And, Identifier, Not, Or, Selector};
    let each = |inner: &[_]| {
        inner.iter().map(|own| spelled_out(own, all, prefix)).collect::<Result<Vec<_>>>()
    };
    Ok(match condition {
        And(inner) => And(each(inner)?),
        Or(inner) => Or(each(inner)?),
        Not(inner) => Not(spelled_out(inner, all, prefix)?.into()),
        Identifier(name) if all.named.contains_key(name) => Identifier(format!("{prefix}{name}")),
        Identifier(name) => return Err(format!("its condition names no selection: '{name}'")),
        Selector { quantifier, pattern } => {
            let mut names: Vec<_> =
                all.named.keys().filter(|name| pattern.matches_detection_name(name)).collect();
            names.sort();
            let names: Vec<_> = names.iter().map(|n| Identifier(format!("{prefix}{n}"))).collect();
            match quantifier {
                _ if names.is_empty() => {
                    return Err(format!("its condition names no selection: '{pattern}'"));
                }
                rsigma_parser::Quantifier::All => And(names),
                rsigma_parser::Quantifier::Count(2..) if prefix.is_empty() => condition.clone(),
                rsigma_parser::Quantifier::Count(2..) => {
                    return Err("a filter supports only '1 of' and 'all of'".into());
                }
                _ => Or(names),
            }
        }
    })
}

/// The engine may look for all of the values in one member of a list. Apart, each finds its own.
pub fn part_all(detection: &mut Detection) {
    match detection {
        Detection::AllOf(items) => {
            let mut keywords = Vec::new();
            for mut item in std::mem::take(items) {
                if !item.field.has_modifier(Modifier::All) {
                    items.push(item);
                    continue;
                }
                item.field.modifiers.retain(|own| *own != Modifier::All);
                for value in item.values {
                    let (field, values) = (item.field.clone(), vec![value]);
                    match field.name {
                        Some(_) => items.push(DetectionItem { field, values }),
                        None => keywords.push(Detection::Keywords(values)),
                    }
                }
            }
            if !keywords.is_empty() {
                keywords.extend((!items.is_empty()).then(|| detection.clone()));
                *detection = Detection::And(keywords);
            }
        }
        Detection::AnyOf(each) | Detection::And(each) => each.iter_mut().for_each(part_all),
        _ => {}
    }
}

pub fn check_rule(rule: &mut SigmaRule, is_shipped: bool) -> Result<()> {
    check_source(&rule.logsource)?;
    if rule.detection.timeframe.is_some() {
        return Err("timeframe is not supported; write a correlation".into());
    }
    rule.detection.named.values_mut().for_each(part_all);
    let conditions = rule.detection.conditions.iter();
    rule.detection.conditions =
        conditions.map(|own| spelled_out(own, &rule.detection, "")).collect::<Result<_>>()?;
    let kind = widest_kind(rule);
    fields_of(&rule.detection)?.iter().try_for_each(|field| check_field(field, kind))?;
    if is_shipped {
        return Ok(());
    }
    compile_rule(rule).map_err(|error| error.to_string())?;
    let mut gate = gate::Builder::default();
    let need = gate.need(&rule.detection);
    if kinds_of(rule, &need, &gate).is_empty() {
        return Err("no event_type has all that it asks for".into());
    }
    Ok(())
}

pub fn kinds_of(rule: &SigmaRule, need: &gate::Need, gate: &gate::Builder) -> Vec<Kind> {
    let fits =
        |&kind: &Kind| (kind == Kind::Process) == is_for_commands(rule) && gate.allows(need, kind);
    Kind::ALL.into_iter().filter(fits).collect()
}
