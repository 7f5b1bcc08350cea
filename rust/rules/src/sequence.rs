//! Correlations. The engine's windows decide whether one holds; this says which steps made it so.

use std::collections::{HashMap, VecDeque};

use rsigma_eval::correlation::{WindowDecision, apply_window_open, compile_correlation};
use rsigma_eval::{CompiledCorrelation, GroupKey, WindowState};
use rsigma_parser::{
    ConditionExpr, ConditionOperator, CorrelationCondition, CorrelationRule, CorrelationType,
    WindowMode,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Fact;

const MOST_RELATED: usize = 10;
const MICROS: u64 = 1_000_000;

/// What a match adds to one sequence. Values are hashed, as they may be credentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tie {
    pub sequence: usize,
    pub group: u64,
    pub value: u64,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub rule: usize,
    /// In microseconds.
    pub time: i64,
    /// Rises with time. It is equal for the steps of one command, which have no order of their own.
    pub rank: usize,
    pub ties: Vec<Tie>,
    /// False for a call that is known to have done nothing.
    pub happened: bool,
}

/// A sequence that holds. Steps are given by their places in the list.
#[derive(Debug, Serialize)]
pub struct Completed {
    pub sequence: usize,
    pub step: usize,
    pub related: Vec<usize>,
}

/// A rule that a sequence names.
pub struct Member {
    pub number: usize,
    pub tests_outcome: bool,
}

pub struct Sequence {
    pub number: usize,
    compiled: CompiledCorrelation,
    /// In the order of `compiled.rule_refs`.
    pub members: Vec<Member>,
}

fn micros(seconds: u64) -> u64 {
    seconds.saturating_mul(MICROS).min(1 << 60)
}

fn negates(condition: &ConditionExpr) -> bool {
    match condition {
        ConditionExpr::And(inner) | ConditionExpr::Or(inner) => inner.iter().any(negates),
        ConditionExpr::Identifier(_) => false,
        ConditionExpr::Not(_) | ConditionExpr::Selector { .. } => true,
    }
}

/// That something did not happen is known only once a window has closed, which a live one has not.
fn check(rule: &CorrelationRule) -> Result<(), String> {
    use CorrelationType::{EventCount, Temporal, TemporalOrdered, ValueCount};
    let rises = |(operator, _): &(_, u64)| {
        matches!(operator, ConditionOperator::Gt | ConditionOperator::Gte)
    };
    let kind = rule.correlation_type;
    match &rule.condition {
        _ if !matches!(kind, EventCount | ValueCount | Temporal | TemporalOrdered) => {
            Err(format!("a correlation of type {} is not supported", kind.as_str()))
        }
        _ if rule.rules.is_empty() => Err("the correlation names no rules".into()),
        CorrelationCondition::Threshold { predicates, .. } if !predicates.iter().all(rises) => {
            Err("a correlation's condition supports only gt and gte".into())
        }
        CorrelationCondition::Threshold { field: None, .. } if kind == ValueCount => {
            Err("value_count needs a field in its condition".into())
        }
        CorrelationCondition::Extended(condition) if negates(condition) => {
            Err("a correlation's condition supports only rule names, and and or".into())
        }
        _ => Ok(()),
    }
}

fn hash(values: &[Option<String>]) -> u64 {
    xxh3_64(format!("{values:?}").as_bytes())
}

struct Window {
    state: WindowState,
    steps: VecDeque<usize>,
}

impl Sequence {
    pub fn new(
        number: usize,
        rule: &CorrelationRule,
        members: Vec<Member>,
    ) -> Result<Self, String> {
        check(rule)?;
        let mut compiled = compile_correlation(rule).map_err(|error| error.to_string())?;
        // Without a condition Sigma means all of the rules, but the parser makes that one.
        if rule.correlation_type == CorrelationType::Temporal
            && compiled.condition.predicates == [(ConditionOperator::Gte, 1.0)]
        {
            compiled.condition.predicates[0].1 = members.len() as f64;
        }
        Ok(Self { number, compiled, members })
    }

    /// None if the fact lacks a field whose values are counted.
    pub fn tie(&self, rule: usize, fact: &Fact) -> Option<Tie> {
        // A list stands for its first member: a path as it is shown, a program as it was typed.
        let value = |name: &str| match fact.field(name)? {
            crate::Field::Array(all) => Some(all.first()?.as_str()?.into_owned()),
            other => Some(other.as_str()?.into_owned()),
        };
        let place = self.members.iter().position(|member| member.number == rule)?;
        let names = [&*self.compiled.rule_refs[place]];
        let fields = self.compiled.group_by.iter().map(|field| field.resolve(&names));
        // All steps are of one session. A copy of a record may name another.
        let group = GroupKey(fields.filter(|name| *name != "session_id").map(value).collect());
        let counted: Vec<_> =
            self.compiled.condition.field.iter().flatten().map(|f| value(f)).collect();
        let tie = Tie { sequence: self.number, group: hash(&group.0), value: hash(&counted) };
        counted.iter().all(Option::is_some).then_some(tie)
    }

    /// Any other kind starts afresh at a time that depends on all that came before.
    pub fn look_back(&self) -> Option<i64> {
        let CompiledCorrelation { correlation_type, window_mode, .. } = self.compiled;
        (correlation_type == CorrelationType::TemporalOrdered && window_mode == WindowMode::Sliding)
            .then(|| micros(self.compiled.timespan_secs) as i64)
    }

    fn open(&self, window: &mut Window, steps: &[Step], time: i64) {
        let CompiledCorrelation { timespan_secs, window_mode, gap_secs, .. } = self.compiled;
        let (span, gap) = (micros(timespan_secs), gap_secs.map(micros));
        if apply_window_open(&mut window.state, time, span, window_mode, gap)
            == WindowDecision::Reset
        {
            window.steps.clear();
        }
        let is_old = |step: &usize| steps[*step].time < time - span as i64;
        while window_mode == WindowMode::Sliding && window.steps.front().is_some_and(is_old) {
            window.steps.pop_front();
        }
    }

    fn push(&self, state: &mut WindowState, name: &str, tie: &Tie, time: i64) {
        // Each does nothing to a window of another type.
        state.push_event_count(time);
        state.push_value_count(time, tie.value.to_string());
        state.push_temporal(time, name);
    }

    fn holds(&self, state: &WindowState) -> bool {
        let CompiledCorrelation { condition, correlation_type, rule_refs, .. } = &self.compiled;
        let expression = self.compiled.extended_expr.as_ref();
        state.check_condition(condition, *correlation_type, rule_refs, expression).is_some()
    }

    pub fn complete(&self, steps: &[Step]) -> Vec<Completed> {
        let kind = self.compiled.correlation_type;
        let is_ordered = kind == CorrelationType::TemporalOrdered;
        let last = self.members.last().map(|member| member.number);
        let (mut windows, mut completed) = (HashMap::new(), Vec::new());
        let placed = |(at, step): (usize, &Step)| {
            Some((step.rank, self.members.iter().position(|own| own.number == step.rule)?, at))
        };
        let mut own: Vec<_> = steps.iter().enumerate().filter_map(placed).collect();
        own.sort_unstable();
        for (_, place, at) in own {
            let (step, member) = (&steps[at], &self.members[place]);
            let name = &self.compiled.rule_refs[place];
            let counts = step.happened || member.tests_outcome;
            for tie in step.ties.iter().filter(|tie| tie.sequence == self.number) {
                let fresh = || Window { state: WindowState::new_for(kind), steps: VecDeque::new() };
                let window = windows.entry(tie.group).or_insert_with(fresh);
                self.open(window, steps, step.time);
                // The last step of an order is never an earlier one, so it need not be kept.
                let ends = is_ordered && last == Some(step.rule);
                let mut trial = (ends || !counts).then(|| window.state.clone());
                let state = trial.as_mut().unwrap_or(&mut window.state);
                self.push(state, name, tie, step.time);
                if (ends || !is_ordered) && self.holds(state) {
                    let earlier = window.steps.iter().rev().take(MOST_RELATED).rev().copied();
                    let related = earlier.filter(|step| *step != at).collect();
                    completed.push(Completed { sequence: self.number, step: at, related });
                    if !is_ordered {
                        *window = fresh();
                    }
                } else if trial.is_none() && window.steps.back() != Some(&at) {
                    window.steps.push_back(at);
                }
            }
        }
        completed.dedup_by_key(|each| each.step);
        completed
    }
}
