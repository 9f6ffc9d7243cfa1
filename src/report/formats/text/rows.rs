//! Events of pods and nodes as rows, in order of time.

use anstyle::Style;

use super::page::{DIM, Page, WIDTH, abridge, pad, place, shorten, style_of};
use crate::model::{Confidence, Severity, Time, without_domain};
use crate::report::documents::report::Citation;
use crate::report::documents::timeline::{Explanation, NodeEvent, NodeTimeline, PodEvent};
use crate::report::formats::prose;

const PLACE_WIDTH: usize = 24;
const LABEL_WIDTH: usize = 22;
const CLOCK_WIDTH: usize = 14;

#[derive(Clone)]
pub struct Row<'t> {
    pub citation: &'t Citation,
    pub label: String,
    pub words: String,
    pub detail: String,
    pub is_trouble: bool,
    /// Its detail gets a line of its own if it does not fit.
    pub shows_detail: bool,
}

fn repeats(count: u32, last: Option<Time>, citation: &Citation) -> Option<String> {
    let last = last.filter(|_| count > 1)?;
    Some(if citation.time.is_some() {
        format!("×{count} until {}", last.clock())
    } else {
        format!("×{count}")
    })
}

pub fn because(explanation: &Explanation) -> String {
    format!(
        "{}{}",
        explanation.text,
        if explanation.confidence == Confidence::Inferred { " (inferred)" } else { "" }
    )
}

impl<'t> Row<'t> {
    pub fn of_pod(label: &str, event: &'t PodEvent) -> Row<'t> {
        let id =
            event.container_id.as_ref().or(event.sandbox_id.as_ref()).map(|id| id.chars().take(12).collect());
        let words = [
            Some(event.kind.clone()),
            event.container.clone().or(id),
            repeats(event.count, event.last_time, &event.citation),
        ];
        let detail = match &event.reason {
            Some(reason) => {
                let code = event
                    .exit_code
                    .map_or("exit code unknown".to_owned(), |code| format!("exit code {code}"));
                let line = reason.evidence.as_ref().filter(|_| reason.kind == "error");
                format!(
                    "{code}, {}{}",
                    because(reason),
                    line.map(|line| format!(" ({})", place(line, PLACE_WIDTH))).unwrap_or_default()
                )
            }
            None => event.detail.clone().unwrap_or_default(),
        };
        Row {
            citation: &event.citation,
            label: label.to_owned(),
            words: words.into_iter().flatten().collect::<Vec<_>>().join(" "),
            detail,
            is_trouble: event.is_trouble || event.is_unplanned_exit(),
            shows_detail: event.is_trouble || event.reason.is_some(),
        }
    }

    pub fn of_node(node: &NodeTimeline, event: &'t NodeEvent) -> Row<'t> {
        Row::of_object(format!("node {}", node.name.as_deref().map_or("", without_domain)), event)
    }

    pub fn of_object(label: String, event: &'t NodeEvent) -> Row<'t> {
        let words = [Some(event.kind.clone()), repeats(event.count, event.last_time, &event.citation)];
        Row {
            citation: &event.citation,
            label,
            words: words.into_iter().flatten().collect::<Vec<_>>().join(" "),
            detail: event.detail.clone().unwrap_or_default(),
            is_trouble: event.is_trouble,
            shows_detail: true,
        }
    }

    fn print(&self, page: &mut Page, label_width: usize) {
        let room = WIDTH - CLOCK_WIDTH - label_width - 2 - PLACE_WIDTH;
        let whole = if self.detail.is_empty() {
            self.words.clone()
        } else {
            format!("{}: {}", self.words, self.detail)
        };
        let is_split = self.shows_detail && whole.chars().count() > room;
        let label = if label_width > 0 {
            pad(&abridge(&self.label, label_width - 2), label_width)
        } else {
            String::new()
        };
        page.cells(&[
            (Style::new(), &pad(&prose::when(self.citation, "%T%.3f"), CLOCK_WIDTH)),
            (Style::new(), &label),
            (
                if self.is_trouble { style_of(Severity::Warning) } else { Style::new() },
                &pad(&shorten(if is_split { &self.words } else { &whole }, room), room + 2),
            ),
            (DIM, &place(self.citation, PLACE_WIDTH)),
        ]);
        if is_split {
            page.paragraph(CLOCK_WIDTH + 2, &self.detail);
        }
    }
}

/// Under a heading for each day. Rows that give only an age come last, oldest first.
pub fn print(page: &mut Page, mut rows: Vec<Row<'_>>, year_known: bool) {
    rows.sort_by_key(|row| {
        (row.citation.time.is_none(), row.citation.time, row.citation.age_seconds.map(|age| -(age as i64)))
    });
    let is_one_subject = rows.iter().all(|row| row.label == rows[0].label);
    let widest = rows.iter().map(|row| row.label.chars().count()).max().unwrap_or(0);
    let label_width = if is_one_subject { 0 } else { widest.min(LABEL_WIDTH) + 2 };
    let day = |row: &Row<'_>| {
        row.citation
            .time
            .map_or("Before it was pasted".to_owned(), |time| format!("{} UTC", prose::day(time, year_known)))
    };
    for of_day in rows.chunk_by(|a, b| day(a) == day(b)) {
        page.blank();
        page.heading(&day(&of_day[0]));
        of_day.iter().for_each(|row| row.print(page, label_width));
    }
}
