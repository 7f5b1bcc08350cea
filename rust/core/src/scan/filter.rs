//! The filters that all commands share. Where no time or cwd is known, those filters pass.

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::Deserialize;

use crate::harness::Harness;
use crate::io::disk::Stat;
use crate::model::time::Micros;
use crate::model::{Event, EventType, Outcome, Role, known};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    pub harness: Vec<String>,
    pub include: Vec<String>,
    /// A prefix.
    pub session_id: Option<String>,
    /// Opens no file whose place names another session. Exact only for `locate`'s first try.
    pub by_name: bool,
    pub cwd: Option<String>,
    pub since: Option<Micros>,
    pub until: Option<Micros>,
    pub tool: Vec<String>,
    pub role: Vec<Role>,
    /// `admits` passes every call and result, whose outcomes only later records give.
    pub outcome: Vec<Outcome>,
    pub subagents_only: bool,
}

/// A session or an event, as far as the filters see it. What is not known passes.
pub struct Work<'a> {
    /// Each id by which `session_id` may ask for it.
    pub ids: &'a [&'a str],
    pub cwd: Option<&'a str>,
    pub started: Option<Micros>,
    pub ended: Option<Micros>,
    pub has_subagent: bool,
}

/// The earliest and the latest that something can be.
pub type Period = (Option<Micros>, Option<Micros>);

/// The latest time that a record in this file can have, going by its change time, which unlike
/// the modification time cannot be set. None where the system keeps no such time.
pub fn latest_record(stat: &Stat) -> Option<Micros> {
    /// For clocks that disagree, and file systems that keep local time.
    const MARGIN: Micros = 24 * 3600 * 1_000_000;
    /// The year 2020. Images and some mounts give every file a fixed time long before any agent.
    const PLAUSIBLE: Micros = 1_577_836_800 * 1_000_000;
    let is_kept = cfg!(unix) && stat.changed / 1000 > PLAUSIBLE;
    is_kept.then(|| stat.changed.max(stat.modified) / 1000 + MARGIN)
}

/// Ids ignore case.
pub fn starts_id(prefix: &str, id: &str) -> bool {
    id.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Whether `path` is `folder` or lies below it. Recorded paths may come from Windows.
fn is_within(path: &str, folder: &str) -> bool {
    let windows = folder.as_bytes().get(1) == Some(&b':');
    let mut below = path.split(['/', '\\']).filter(|part| !part.is_empty());
    let same = |part: &str| {
        below.next().is_some_and(|own| own == part || windows && own.eq_ignore_ascii_case(part))
    };
    folder.split(['/', '\\']).filter(|part| !part.is_empty()).all(same)
}

impl Filter {
    pub fn globs(&self) -> Result<Option<GlobSet>, String> {
        let mut set = GlobSetBuilder::new();
        for glob in &self.include {
            set.add(Glob::new(glob).map_err(|error| format!("--include: {error}"))?);
        }
        (!self.include.is_empty())
            .then(|| set.build().map_err(|error| error.to_string()))
            .transpose()
    }

    pub fn admits_harness(&self, harness: &dyn Harness) -> bool {
        self.harness.is_empty()
            || self.harness.iter().any(|name| name == harness.description().name)
    }

    /// Whether a match counts only once its event is known.
    pub fn needs_events(&self) -> bool {
        self.session_id.is_some()
            || self.cwd.is_some()
            || self.has_period()
            || !self.tool.is_empty()
            || !self.role.is_empty()
            || !self.outcome.is_empty()
            || self.subagents_only
    }

    /// The filters that apply to sessions and to events alike.
    pub fn admits_work(&self, work: &Work) -> bool {
        let fits = |prefix: &String| work.ids.iter().any(|id| starts_id(prefix, id));
        self.session_id.as_ref().is_none_or(fits)
            && self.cwd.as_ref().zip(work.cwd).is_none_or(|(wanted, own)| is_within(own, wanted))
            && self.admits_period((work.started, work.ended))
            && (work.has_subagent || !self.subagents_only)
    }

    pub fn has_period(&self) -> bool {
        self.since.or(self.until).is_some()
    }

    pub fn admits_period(&self, (started, ended): Period) -> bool {
        self.since.zip(ended).is_none_or(|(since, ended)| ended >= since)
            && self.until.zip(started).is_none_or(|(until, started)| started <= until)
    }

    pub fn admits_outcome(&self, outcome: Option<Outcome>) -> bool {
        self.outcome.is_empty() || outcome.is_some_and(|own| self.outcome.contains(&own))
    }

    pub fn admits_within(&self, event: &Event, period: Period, harness: &dyn Harness) -> bool {
        let stamp = event.stamp;
        let ids = [&*stamp.session, &*stamp.agent];
        let work = Work {
            ids: if harness.description().agents_are_threads { &ids } else { &ids[..1] },
            cwd: known(&stamp.cwd),
            started: period.0,
            ended: period.1,
            has_subagent: !stamp.agent.is_empty(),
        };
        let tool = |name: &String| {
            let names = event.call.map(|call| [call.tool, call.canonical(), call.kind.name()]);
            names.iter().flatten().any(|own| own.eq_ignore_ascii_case(name))
        };
        self.admits_work(&work)
            && (self.outcome.is_empty()
                || matches!(event.r#type, EventType::Call | EventType::Result))
            && (self.tool.is_empty() || self.tool.iter().any(tool))
            && (self.role.is_empty() || self.role.contains(&event.role()))
    }
}
