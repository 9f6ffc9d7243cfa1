//! The chart in the compact form that the script is given: texts are said once, and times count from an origin.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::lines::Line;
use super::pods;
use super::rows::{self, Row, Rows};
use crate::model::{Duration, Time};
use crate::report::documents::report::{Citation, Period};
use crate::report::formats::html::explore::exploration::Exploration;
use crate::report::formats::html::explore::item::{Item, Lane, Look};

/// From, to, name, look, line, detail, whether its end is unseen, and its finding. Name and detail are indices
/// into the words.
#[derive(Serialize)]
struct PackedItem(i64, i64, usize, Look, Option<usize>, usize, bool, Option<usize>);

#[derive(Serialize)]
pub struct Chart {
    /// Milliseconds since 1970. Every other time is in milliseconds after it.
    origin: i64,
    end: i64,
    rows: Vec<Row>,
    /// For each row, in the order in which to paint them.
    items: Vec<Vec<PackedItem>>,
    /// For each node, when its kubelet's journal was running.
    watched: Vec<(String, Vec<[i64; 2]>)>,
    /// Its time, the installer's row, the rollout's row, and whether it is out of order.
    writes: Vec<(i64, usize, usize, bool)>,
}

/// Numbers what it is given, each once.
struct Table<T>(HashMap<T, usize>);

impl<T: Eq + std::hash::Hash> Table<T> {
    fn number(&mut self, entry: T) -> usize {
        let next = self.0.len();
        *self.0.entry(entry).or_insert(next)
    }

    fn into_list(self) -> Vec<T> {
        let mut entries: Vec<_> = self.0.into_iter().collect();
        entries.sort_unstable_by_key(|(_, number)| *number);
        entries.into_iter().map(|(entry, _)| entry).collect()
    }
}

pub struct Packer {
    origin: Time,
    rows: HashMap<Lane, usize>,
    words: Table<String>,
    lines: Table<Line>,
}

/// `cards` gives the index of each finding by its id.
pub fn pack(exploration: &Exploration, cards: &HashMap<&str, usize>) -> (Chart, Packer) {
    let mut items = all_items(exploration);
    // Within a layer, a short bar stands on a long one.
    items.sort_by_key(|item| (item.look.layer(), Reverse(item.window().length()), item.from));
    let Rows { rows, index } = all_rows(exploration, &items);
    let origin = exploration.span.from.floor(Duration(1000));
    let mut packer =
        Packer { origin, rows: index, words: Table(HashMap::new()), lines: Table(HashMap::new()) };
    let mut packed: Vec<Vec<PackedItem>> = rows.iter().map(|_| Vec::new()).collect();
    for item in items {
        if let Some(row) = packer.row(&item.lane) {
            packed[row].push(packer.item(item, cards));
        }
    }
    let writes = exploration.writes.iter().filter_map(|write| {
        Some((
            packer.at(write.time),
            packer.row(&write.installer)?,
            packer.row(&write.rollout)?,
            write.is_out_of_order,
        ))
    });
    let periods = |periods: &[Period]| periods.iter().map(|period| packer.period(*period)).collect();
    let chart = Chart {
        origin: origin.0 / 1000,
        end: packer.at(exploration.span.to),
        watched: exploration.nodes.iter().map(|node| (node.name.clone(), periods(&node.watched))).collect(),
        writes: writes.collect(),
        rows,
        items: packed,
    };
    (chart, packer)
}

fn all_items(exploration: &Exploration) -> Vec<Item> {
    let lives = exploration.timeline.pods.iter().zip(&exploration.pods).enumerate();
    let of_pods = lives.flat_map(|(index, (life, facts))| pods::items(index, life, facts, exploration));
    of_pods.chain(exploration.items.iter().cloned()).collect()
}

/// A pod, a node or a finding has its lane even if nothing is drawn in it.
fn all_rows(exploration: &Exploration, items: &[Item]) -> Rows {
    let nodes =
        exploration.nodes.iter().filter(|node| node.is_chosen).map(|node| Lane::Node(node.name.clone()));
    let bare: Vec<Lane> = (0..exploration.timeline.pods.len()).map(Lane::Pod).chain(nodes).collect();
    let of_findings = exploration.findings.iter().flat_map(|finding| {
        let pinned = finding.steps.iter().filter(|step| exploration.time_of(&step.line).is_some());
        finding
            .members
            .iter()
            .flat_map(|member| &member.lanes)
            .chain(pinned.filter_map(|step| step.lane.as_ref()))
    });
    rows::arrange(items.iter().map(|item| &item.lane).chain(&bare).chain(of_findings), exploration)
}

impl Packer {
    pub fn at(&self, time: Time) -> i64 {
        (time - self.origin).0.div_euclid(1000)
    }

    pub fn period(&self, period: Period) -> [i64; 2] {
        [self.at(period.from), self.at(period.to)]
    }

    pub fn row(&self, lane: &Lane) -> Option<usize> {
        self.rows.get(lane).copied()
    }

    pub fn line(&mut self, Citation { input, path, line, text, .. }: Citation) -> usize {
        self.lines.number(Line { input, path, number: line, text })
    }

    pub fn word(&mut self, text: String) -> usize {
        self.words.number(text)
    }

    pub fn into_tables(self) -> (Vec<String>, Vec<Line>) {
        (self.words.into_list(), self.lines.into_list())
    }

    fn item(&mut self, item: Item, cards: &HashMap<&str, usize>) -> PackedItem {
        let (name, detail) = (self.word(item.name), self.word(item.detail));
        let line = item.line.map(|line| self.line(line));
        let finding = item.finding.and_then(|id| cards.get(id.as_str()).copied());
        PackedItem(self.at(item.from), self.at(item.to), name, item.look, line, detail, item.is_open, finding)
    }
}
