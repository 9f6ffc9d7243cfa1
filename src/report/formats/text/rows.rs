//! Events of pods and nodes as rows, in order of time.

use anstyle::Style;
use textwrap::core::display_width;

use super::page::{DIM, Page, WIDTH, pad, style_of};
use crate::model::{Confidence, Severity, Time, without_domain};
use crate::report::documents::report::Citation;
use crate::report::documents::timeline::{Explanation, NodeEvent, NodeTimeline, PodEvent};
use crate::report::formats::prose;

/// A longer label pushes the rest of its row aside.
const LABEL_WIDTH: usize = 26;
const CLOCK_WIDTH: usize = 14;

#[derive(Clone)]
pub struct Row<'t> {
    pub citation: &'t Citation,
    /// The line that its detail comes from, if that is another.
    pub source: Option<&'t Citation>,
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
            Some(in_words(&event.kind)),
            event.container.clone().or(id),
            repeats(event.count, event.last_time, &event.citation),
        ];
        let detail = match &event.reason {
            Some(reason) => {
                let code = event
                    .exit_code
                    .map_or("exit code unknown".to_owned(), |code| format!("exit code {code}"));
                format!("{code}, {}", because(reason))
            }
            None => event.detail.clone().unwrap_or_default(),
        };
        Row {
            citation: &event.citation,
            source: event
                .reason
                .as_ref()
                .filter(|reason| reason.kind == "error")
                .and_then(|reason| reason.evidence.as_ref()),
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
        let words = [Some(in_words(&event.kind)), repeats(event.count, event.last_time, &event.citation)];
        Row {
            citation: &event.citation,
            source: None,
            label,
            words: words.into_iter().flatten().collect::<Vec<_>>().join(" "),
            detail: event.detail.clone().unwrap_or_default(),
            is_trouble: event.is_trouble,
            shows_detail: true,
        }
    }

    /// Nothing is cut: what does not fit gets a second line, but for the detail of a routine step.
    fn print(&self, page: &mut Page, label_width: usize) {
        let label =
            if label_width > 0 { pad(&page.own(&self.label), label_width) + "  " } else { String::new() };
        let (start, place) =
            (pad(&prose::when(self.citation, "%T%.3f"), CLOCK_WIDTH) + &label, page.place(self.citation));
        let detail =
            self.source.map_or(self.detail.clone(), |line| format!("{} ({})", self.detail, page.place(line)));
        let room = WIDTH.saturating_sub(display_width(&start) + display_width(&place));
        let whole = if detail.is_empty() { self.words.clone() } else { format!("{}: {detail}", self.words) };
        let is_whole = display_width(&whole) + 2 <= room;
        let words = if is_whole { &whole } else { &self.words };
        let has_place = display_width(words) + 2 <= room;
        let style = if self.is_trouble { style_of(Severity::Warning) } else { Style::new() };
        page.cells(&[
            (Style::new(), &start),
            (style, &pad(words, room)),
            (DIM, if has_place { &place } else { "" }),
        ]);
        if self.shows_detail && !is_whole {
            page.paragraph(CLOCK_WIDTH + 2, &detail);
        }
        page.styled(CLOCK_WIDTH + 2, DIM, if has_place { "" } else { &place });
    }
}

/// Kinds whose names in the JSON say too little, or not what Kubernetes says.
const IN_WORDS: [(&str, &str); 13] = [
    ("seen-started", "start seen by PLEG"),
    ("seen-died", "exit seen by PLEG"),
    ("found-exited", "found exited"),
    ("found-running", "found running"),
    ("found-unclean", "booted after an unclean shutdown"),
    ("oom-killed", "OOMKilled"),
    ("back-off", "CrashLoopBackOff"),
    ("pull-back-off", "ImagePullBackOff"),
    ("unready", "not ready"),
    ("secondary-error", "follow-on error"),
    ("node-not-ready", "NotReady"),
    ("installer-yielded", "installer gave way to a newer one"),
    ("certificate-lacking", "no valid certificate"),
];

pub fn in_words(kind: &str) -> String {
    IN_WORDS.iter().find(|(name, _)| *name == kind).map_or(kind, |(_, words)| words).to_owned()
}

/// Under a heading for each day. Rows that give only an age come last, oldest first.
pub fn print(page: &mut Page, mut rows: Vec<Row<'_>>, year_known: bool) {
    rows.sort_by_key(|row| {
        (row.citation.time.is_none(), row.citation.time, row.citation.age_seconds.map(|age| -(age as i64)))
    });
    let is_one_subject = rows.iter().all(|row| row.label == rows[0].label);
    let widest = rows.iter().map(|row| display_width(&page.own(&row.label))).max().unwrap_or(0);
    let label_width = if is_one_subject { 0 } else { widest.min(LABEL_WIDTH) };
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
