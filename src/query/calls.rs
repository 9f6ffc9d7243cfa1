//! `audit`: who loads the API, and who is refused.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Paging;
use crate::error::Error;
use crate::model::{Call, Duration, GATHER_AUDIT_LOGS, Time, Window, count};
use crate::report::Case;
use crate::report::documents::report::SCHEMA_VERSION;
use crate::report::formats::text::{DIM, Page};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum By {
    User,
    Resource,
    Verb,
    Code,
}

/// What `audit` prints.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Calls {
    pub schema_version: u32,
    /// All calls in the time that was asked for.
    pub calls: u64,
    /// When the first of each group's `over_time` begins, and how long each is.
    pub from: Time,
    pub step_seconds: f64,
    /// How many groups there are, whatever `--limit` and `--offset` leave.
    pub total: usize,
    /// The largest first.
    pub groups: Vec<Group>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Group {
    pub key: String,
    pub count: u64,
    /// Those answered with 401, 403 or 429.
    pub refused: u64,
    pub over_time: Vec<u64>,
}

const MOST_STEPS: i64 = 24;

impl By {
    fn key(self, call: &Call) -> String {
        let key = match self {
            By::User => call.user.to_string(),
            By::Resource => {
                [&call.resource, &call.subresource].into_iter().filter(|name| !name.is_empty()).join("/")
            }
            By::Verb => call.verb.to_string(),
            By::Code => call.code.to_string(),
        };
        if key.is_empty() { "(none)".to_owned() } else { key }
    }
}

pub fn calls(case: &Case<'_>, by: By, asked: Window, paging: Paging) -> Result<Calls, Error> {
    let audit = &case.cluster.objects.audit;
    let absent = || Error::Usage(format!("the input has no audit log; `{GATHER_AUDIT_LOGS}` collects them"));
    let span = audit.span.ok_or_else(absent)?;
    let window =
        Window { from: span.from.max(asked.from).floor(Duration::MINUTE), to: span.to.min(asked.to) };
    let minutes = window.length().0.max(0) / Duration::MINUTE.0;
    let step = Duration::mins(minutes / MOST_STEPS + 1);
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    for (call, load) in &audit.load {
        let key = by.key(call);
        let over_time = vec![0; (window.length().0.max(0) / step.0) as usize + 1];
        let group = groups.entry(key.clone()).or_insert(Group { key, count: 0, refused: 0, over_time });
        for (minute, calls) in load.minutes.iter().filter(|(minute, _)| window.contains(*minute)) {
            group.count += u64::from(*calls);
            group.refused += if matches!(call.code, 401 | 403 | 429) { u64::from(*calls) } else { 0 };
            group.over_time[((*minute - window.from).0 / step.0) as usize] += u64::from(*calls);
        }
    }
    let groups = groups
        .into_values()
        .filter(|group| group.count > 0)
        .sorted_by_key(|group| std::cmp::Reverse(group.count))
        .collect_vec();
    Ok(Calls {
        schema_version: SCHEMA_VERSION,
        calls: groups.iter().map(|group| group.count).sum(),
        from: window.from,
        step_seconds: step.seconds(),
        total: groups.len(),
        groups: paging.of(groups).collect(),
    })
}

impl Calls {
    pub fn text(&self, paging: Paging) -> String {
        const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let highest =
            self.groups.iter().flat_map(|group| &group.over_time).copied().max().unwrap_or(0).max(1);
        let row = |group: &Group| {
            let share = format!("{:.0}%", 100.0 * group.count as f64 / self.calls as f64);
            let bars =
                group.over_time.iter().map(|calls| BARS[(calls * 8).div_ceil(highest) as usize]).collect();
            vec![group.count.to_string(), share, group.refused.to_string(), bars, group.key.clone()]
        };
        let mut page = Page::default();
        page.table(0, &["CALLS", "SHARE", "REFUSED", "OVER TIME", "OF"], self.groups.iter().map(row));
        page.blank();
        let (step, from) = (Duration::from_seconds(self.step_seconds), self.from.format("%F %R UTC"));
        let rest = paging.rest(self.total).unwrap_or_default();
        page.styled(
            0,
            DIM,
            &format!(
                "{} in {}. Each bar covers {step}, starting at {from}. {rest}",
                count(self.calls, "call"),
                count(self.total, "group")
            ),
        );
        page.finish()
    }
}
