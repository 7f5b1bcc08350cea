//! Reads rule files, and puts their rules, filters and correlations together.

use std::collections::HashSet;
use std::sync::OnceLock;

use rsigma_eval::compile_rule;
use rsigma_parser::{
    ConditionExpr, CorrelationCondition, CorrelationRule, CorrelationType, FilterRule,
    FilterRuleTarget, LogSource, SigmaRule, parse_sigma_yaml,
};

use crate::check::{
    Result, check_field, check_rule, check_source, fields_of, is_for_commands, kinds_of, part_all,
    spelled_out,
};
use crate::sequence::{Member, Sequence};
use crate::{About, Kind, Level, Rule, RuleFile, Rules, Selection, gate};

const CATEGORY_TAG: &str = "agentspoor.";

/// A rule, a correlation or a filter, with the file that it came from.
struct Read<'a, T> {
    sigma: T,
    file: &'a RuleFile,
}

fn refusal(file: &RuleFile, title: &str, reason: impl std::fmt::Display) -> String {
    format!("{}: rule '{title}': {reason}", file.name)
}

fn is_called(rule: &SigmaRule, name: &str) -> bool {
    [rule.id.as_deref(), rule.name.as_deref(), Some(&rule.title)].contains(&Some(name))
}

fn find(rules: &[Read<SigmaRule>], name: &str) -> Result<usize> {
    let found = rules.iter().position(|rule| is_called(&rule.sigma, name));
    found.ok_or_else(|| format!("it names '{name}', which is no detection rule that was loaded"))
}

fn apply(filter: &FilterRule, number: usize, rules: &mut [Read<SigmaRule>]) -> Result<()> {
    filter.logsource.iter().try_for_each(check_source)?;
    let targets = match &filter.rules {
        FilterRuleTarget::Specific(names) => {
            names.iter().map(|name| find(rules, name)).collect::<Result<Vec<_>>>()?
        }
        FilterRuleTarget::Any => {
            let wants_commands =
                |own: &LogSource| own.category.as_deref() == Some("process_creation");
            let is_narrow = filter.logsource.as_ref().is_some_and(wants_commands);
            (0..rules.len()).filter(|&at| !is_narrow || is_for_commands(&rules[at].sigma)).collect()
        }
    };
    let (prefix, own) = (format!("_filter_{number}_"), &filter.detection);
    fields_of(own)?.iter().try_for_each(|field| check_field(field, Kind::FileWrite))?;
    let conditions = own.conditions.iter().map(|each| spelled_out(each, own, &prefix));
    let narrowing = ConditionExpr::Or(conditions.collect::<Result<_>>()?);
    for (count, at) in targets.into_iter().enumerate() {
        let rule = &mut rules[at].sigma;
        let named = own.named.iter().map(|(name, own)| (format!("{prefix}{name}"), own.clone()));
        rule.detection.named.extend(named);
        rule.detection.named.values_mut().for_each(part_all);
        for condition in &mut rule.detection.conditions {
            *condition = ConditionExpr::And(vec![condition.clone(), narrowing.clone()]);
        }
        if count == 0 {
            compile_rule(rule).map_err(|error| error.to_string())?;
        }
    }
    Ok(())
}

/// Rules and correlations have these members in common, but no type.
macro_rules! about {
    ($read:expr, $selection:expr) => {{
        let Read { sigma, file } = $read;
        let category = sigma.tags.iter().find_map(|tag| tag.strip_prefix(CATEGORY_TAG));
        $selection.judge(About {
            rule: sigma.id.as_ref().or(sigma.name.as_ref()).unwrap_or(&sigma.title).clone(),
            title: sigma.title.clone(),
            level: level_of(sigma.level),
            category: category.map(String::from),
            description: sigma.description.as_ref().map(|text| text.trim().to_owned()),
            look_alikes: sigma.falsepositives.clone(),
            file: Some(file.name.clone()),
            alerts: true,
            shipped: file.shipped,
        })
    }};
}

fn level_of(level: Option<rsigma_parser::Level>) -> Level {
    use rsigma_parser::Level::{Critical, High, Informational, Low, Medium};
    match level {
        Some(Informational | Low) => Level::Low,
        Some(Medium) | None => Level::Medium,
        Some(High) => Level::High,
        Some(Critical) => Level::Critical,
    }
}

impl Selection {
    fn judge(&self, about: About) -> About {
        let is_asked = |own: &String| self.categories.contains(own);
        let alerts = about.level >= self.level
            && (self.categories.is_empty() || about.category.as_ref().is_some_and(is_asked));
        About { alerts, ..about }
    }
}

fn protected() -> About {
    About {
        rule: "protected-path".into(),
        title: "Changed a protected path".into(),
        level: Level::High,
        category: Some("protected".into()),
        description: Some("A call wrote, deleted or moved a path that --protect names.".into()),
        look_alikes: Vec::new(),
        file: None,
        alerts: true,
        shipped: true,
    }
}

fn sequence(number: usize, sigma: &CorrelationRule, rules: &[Read<SigmaRule>]) -> Result<Sequence> {
    let member = |name: &String| {
        let number = find(rules, name)?;
        let fields = fields_of(&rules[number].sigma.detection)?;
        Ok(Member { number, tests_outcome: fields.iter().any(|own| own.starts_with("outcome")) })
    };
    let members: Vec<_> = sigma.rules.iter().map(member).collect::<Result<_>>()?;
    let distinct: HashSet<_> = members.iter().map(|member| member.number).collect();
    if distinct.len() < members.len() && sigma.correlation_type == CorrelationType::TemporalOrdered
    {
        return Err("it names a rule twice; count repeats with event_count".into());
    }
    let is_alias = |field: &&String| sigma.aliases.iter().any(|own| own.alias == **field);
    let mut fields: Vec<_> = sigma.group_by.iter().filter(|field| !is_alias(field)).collect();
    fields.extend(sigma.aliases.iter().flat_map(|alias| alias.mapping.values()));
    if let CorrelationCondition::Threshold { field, .. } = &sigma.condition {
        fields.extend(field.iter().flatten());
    }
    fields.into_iter().try_for_each(|field| check_field(field, Kind::FileWrite))?;
    Sequence::new(number, sigma, members)
}

fn check_names(about: &[About]) -> Result<()> {
    let mut seen = std::collections::HashMap::new();
    for each in about {
        let file = each.file.as_deref().unwrap_or("--protect");
        if let Some(first) = seen.insert(&each.rule, file) {
            return Err(format!("{file}: the rule '{}' is also in {first}", each.rule));
        }
    }
    Ok(())
}

pub fn load(selection: &Selection) -> Result<Rules> {
    let (mut rules, mut correlations, mut filters) = (Vec::new(), Vec::new(), Vec::new());
    for file in &selection.files {
        // The parser takes what follows a last separator for a rule that is empty.
        let text = file.text.trim_end().trim_end_matches("\n---");
        let read = parse_sigma_yaml(text).map_err(|error| format!("{}: {error}", file.name))?;
        if let Some(error) = read.errors.first() {
            return Err(format!("{}: {error}", file.name));
        } else if read.is_empty() {
            return Err(format!("{}: it holds no rule", file.name));
        }
        for mut sigma in read.rules {
            check_rule(&mut sigma, file.shipped).map_err(|why| refusal(file, &sigma.title, why))?;
            rules.push(Read { sigma, file });
        }
        correlations.extend(read.correlations.into_iter().map(|sigma| Read { sigma, file }));
        filters.extend(read.filters.into_iter().map(|sigma| Read { sigma, file }));
    }
    for (number, Read { sigma, file }) in filters.iter().enumerate() {
        apply(sigma, number, &mut rules).map_err(|why| refusal(file, &sigma.title, why))?;
    }
    let mut about: Vec<_> = rules.iter().map(|read| about!(read, selection)).collect();
    let mut sequences = Vec::new();
    for read @ Read { sigma, file } in &correlations {
        let own =
            sequence(about.len(), sigma, &rules).map_err(|why| refusal(file, &sigma.title, why))?;
        for Member { number, .. } in own.members.iter().filter(|_| !sigma.generate) {
            about[*number].alerts &= rules[*number].file.shipped && !file.shipped;
        }
        about.push(about!(read, selection));
        sequences.extend(about[own.number].alerts.then_some(own));
    }
    about.extend(
        (!selection.protect.is_empty())
            .then(|| About { alerts: selection.level <= Level::High, ..protected() }),
    );
    check_names(&about)?;
    assemble(rules, sequences, about)
}

fn assemble(
    all: Vec<Read<SigmaRule>>,
    sequences: Vec<Sequence>,
    about: Vec<About>,
) -> Result<Rules> {
    let (mut gate, mut rules) = (gate::Builder::default(), Vec::new());
    let mut by_kind: [Vec<usize>; Kind::ALL.len()] = Default::default();
    let mut triggers: [gate::Triggers; Kind::ALL.len()] = Default::default();
    for (number, Read { sigma, .. }) in all.into_iter().enumerate() {
        let has_it = |&at: &usize| sequences[at].members.iter().any(|own| own.number == number);
        let own: Vec<_> = (0..sequences.len()).filter(has_it).collect();
        if about[number].alerts || !own.is_empty() {
            let need = gate.need(&sigma.detection);
            for kind in kinds_of(&sigma, &need, &gate) {
                by_kind[kind as usize].push(rules.len());
                gate.add(&mut triggers[kind as usize], kind, rules.len(), &need);
            }
            let (fields, compiled) = (fields_of(&sigma.detection)?, OnceLock::new());
            let is_wordwise = fields.iter().all(|field| crate::fields::is_word(field));
            rules.push(Rule { number, sigma, compiled, need, fields, is_wordwise, sequences: own });
        }
    }
    let protected = about.iter().position(|own| own.file.is_none() && own.alerts);
    Ok(Rules { about, protected, rules, by_kind, triggers, gate: gate.build()?, sequences })
}
