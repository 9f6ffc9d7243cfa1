//! A finding as the page shows it, tied to its rows.

use std::collections::HashMap;

use serde::Serialize;

use super::chart::Packer;
use crate::model::{Duration, Severity, State, Window, count, list};
use crate::report::documents::report::{Finding, Report};
use crate::report::formats::html::explore::exploration::Exploration;
use crate::report::formats::html::explore::findings::{Member, Named, Placement, Step};
use crate::report::formats::next::{advice, next_command};
use crate::report::formats::prose;

/// Lines this close together say nothing of how long a finding lasted.
const ONE_MOMENT: Duration = Duration::secs(5);

const PODS_NAMED: usize = 8;

#[derive(Serialize)]
pub struct Card<'r> {
    id: &'r str,
    rule: &'r str,
    severity: Severity,
    summary: &'r str,
    detail: String,
    quotes: &'r [String],
    tags: String,
    /// The objects from this root to its furthest effect.
    chain: String,
    /// The pods that a reboot stopped.
    interrupted: Option<String>,
    like_bug: Option<String>,
    next: String,
    command: Option<String>,
    known_issue: Option<&'r str>,
    /// The indices of the root of its story, and of its direct cause.
    root: Option<usize>,
    cause: Option<usize>,
    members: Vec<CardMember<'r>>,
    zoom: [i64; 2],
    steps: Vec<CardStep<'r>>,
}

#[derive(Serialize)]
struct CardMember<'r> {
    /// An index into the words.
    summary: usize,
    rows: Vec<usize>,
    nodes: &'r [String],
    others: &'r [Named],
}

#[derive(Serialize)]
struct CardStep<'r> {
    time: Option<i64>,
    /// Its age, or a date that has no place on the axis.
    when: Option<String>,
    subject: &'r str,
    note: &'r str,
    line: usize,
    /// Where its pin stands.
    row: Option<usize>,
}

pub struct Cards<'r, 'p> {
    pub report: &'r Report,
    pub exploration: &'r Exploration,
    /// The index of each finding by its id.
    pub indices: &'p HashMap<&'r str, usize>,
    pub packer: &'p mut Packer,
}

impl<'r> Cards<'r, '_> {
    pub fn card(&mut self, finding: &'r Finding, placement: &'r Placement, chain: String) -> Card<'r> {
        let index = |id: &Option<String>| self.indices.get(id.as_deref()?).copied();
        Card {
            id: &finding.id,
            rule: &finding.rule,
            severity: finding.severity,
            summary: &finding.summary,
            detail: prose::detail(finding),
            quotes: &finding.quotes,
            chain,
            tags: prose::tags(finding),
            interrupted: self.interrupted(&placement.interrupted),
            like_bug: prose::like_bug(finding),
            next: advice(finding).join(" "),
            command: next_command(finding, self.report),
            known_issue: finding.known_issue.as_ref().map(|issue| issue.url.as_str()),
            root: index(&finding.part_of),
            cause: index(&finding.caused_by),
            members: placement.members.iter().map(|member| self.member(member)).collect(),
            zoom: self.packer.period(zoom(finding, placement, self.exploration).into()),
            steps: placement.steps.iter().map(|step| self.step(step)).collect(),
        }
    }

    fn interrupted(&self, pods: &[usize]) -> Option<String> {
        let names = pods.iter().map(|pod| self.exploration.timeline.pods[*pod].pod.pod_name().qualified());
        (!pods.is_empty()).then(|| {
            format!(
                "The reboot stopped at least {}: {}.",
                count(pods.len(), "running pod"),
                list(names, PODS_NAMED)
            )
        })
    }

    fn member(&mut self, member: &'r Member) -> CardMember<'r> {
        CardMember {
            summary: self.packer.word(member.summary.clone()),
            rows: member.lanes.iter().filter_map(|lane| self.packer.row(lane)).collect(),
            nodes: &member.nodes,
            others: &member.others,
        }
    }

    fn step(&mut self, step: &'r Step) -> CardStep<'r> {
        let time = self.exploration.time_of(&step.line);
        CardStep {
            time: time.map(|time| self.packer.at(time)),
            when: (time != step.line.time).then(|| prose::when(&step.line, "%F %T")),
            subject: &step.subject,
            note: &step.note,
            line: self.packer.line(step.line.clone()),
            row: time.and(step.lane.as_ref()).and_then(|lane| self.packer.row(lane)),
        }
    }
}

/// What goes on to the end of the data, or comes back, would squeeze the cause into a corner. For that, the
/// cited lines set the zoom.
fn zoom(finding: &Finding, placement: &Placement, exploration: &Exploration) -> Window {
    let whole = Window::new(finding.from, finding.to);
    let is_one_episode = finding.state == State::Recovered && finding.windows.is_empty();
    let times = placement.steps.iter().filter_map(|step| exploration.time_of(&step.line));
    match times.map(Window::at).reduce(Window::union) {
        Some(lines) if lines.length() > ONE_MOMENT && !is_one_episode => {
            lines.union(Window::at(finding.from))
        }
        Some(lines) => lines.union(whole),
        None => whole,
    }
}
