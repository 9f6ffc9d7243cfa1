//! Pods as bars on one axis, with their nodes' trouble beside them.

use anstyle::{AnsiColor, Style};

use super::page::{WIDTH, pad};
use super::{DIM, Page, style_of};
use crate::model::{Duration, Kind, SpanKind, Time, Window, first_label};
use crate::report::documents::timeline::{PodTimeline, Timeline};

const LABEL: usize = 32;
const CELLS: usize = WIDTH - LABEL - 2;

/// Each span's mark. A later one is drawn over an earlier.
const MARKS: &[(&[SpanKind], char, AnsiColor, &str)] = {
    use SpanKind::*;
    &[
        (&[Terminating, ContainerRemoval], '×', AnsiColor::Magenta, "terminating"),
        (&[Scheduling, WaitingForVolumes, WaitingForNetwork], '·', AnsiColor::Yellow, "waiting"),
        (&[Sandbox], '░', AnsiColor::Yellow, "sandbox"),
        (&[ImagePull], '▒', AnsiColor::Cyan, "image pull"),
        (&[Running], '█', AnsiColor::Green, "running"),
        (&[Unready], '▄', AnsiColor::Yellow, "unready"),
        (&[BackOff], '~', AnsiColor::Red, "back-off"),
        (&[PreStop, SignalToExit], '▓', AnsiColor::Magenta, "stopping"),
    ]
};

struct Bar {
    axis: Window,
    cells: Vec<(Style, char)>,
}

impl Bar {
    fn new(axis: Window) -> Bar {
        Bar { axis, cells: vec![(Style::new(), ' '); CELLS] }
    }

    fn cell(&self, time: Time) -> usize {
        let share = (time - self.axis.from).0 as f64 / self.axis.length().0.max(1) as f64;
        ((share * CELLS as f64) as usize).min(CELLS - 1)
    }

    fn draw(&mut self, window: Window, style: Style, mark: char) {
        if window.overlaps(self.axis) {
            let (from, to) = (self.cell(window.from), self.cell(window.to));
            self.cells[from..=to].fill((style, mark));
        }
    }

    fn print(&self, page: &mut Page, label: &str) {
        let runs: Vec<(Style, String)> = self
            .cells
            .chunk_by(|a, b| a.0 == b.0)
            .map(|run| (run[0].0, run.iter().map(|(_, mark)| mark).collect()))
            .collect();
        let label = page.own(label);
        let is_long = label.chars().count() > LABEL;
        page.paragraph(0, if is_long { &label } else { "" });
        let label = pad(if is_long { "" } else { &label }, LABEL + 1);
        let cells = [(Style::new(), label.as_str()), (DIM, "│")]
            .into_iter()
            .chain(runs.iter().map(|(style, text)| (*style, text.as_str())));
        page.cells(&cells.collect::<Vec<_>>());
    }
}

/// `pods` are in the order to draw, each with its label.
pub fn draw(page: &mut Page, timeline: &Timeline, pods: &[(String, &PodTimeline)], most: usize) {
    let drawn = &pods[..pods.len().min(most)];
    let moments = drawn.iter().flat_map(|(_, life)| &life.events).filter_map(|event| {
        Some(Window::new(event.citation.time?, event.last_time.or(event.citation.time)?))
    });
    let waits = drawn
        .iter()
        .flat_map(|(_, life)| &life.spans)
        .filter(|span| span.kind == SpanKind::Terminating)
        .map(|span| Window::new(span.from, span.to));
    let Some(axis) = moments.chain(waits).reduce(Window::union) else { return };
    let axis = Window::new(
        axis.from.max(timeline.since.unwrap_or(axis.from)),
        axis.to.min(timeline.until.unwrap_or(axis.to)),
    );
    let pattern = if axis.length() > Duration::DAY { "%m-%d %R" } else { "%T" };
    let [start, middle, end] =
        [axis.from, axis.from + Duration(axis.length().0 / 2), axis.to].map(|time| time.format(pattern));
    let between = CELLS + 1 - start.len() - end.len();
    page.cells(&[(
        DIM,
        &format!("{:LABEL$} {start}{middle:^between$}{end}", format!("{} in all, UTC", axis.length())),
    )]);

    let mut used = vec![false; MARKS.len()];
    for (label, life) in drawn {
        let mut bar = Bar::new(axis);
        for ((kinds, mark, color, _), used) in MARKS.iter().zip(&mut used) {
            for span in life.spans.iter().filter(|span| kinds.contains(&span.kind)) {
                bar.draw(Window::new(span.from, span.to), color.on_default(), *mark);
                *used = true;
            }
        }
        let deletions = life
            .events
            .iter()
            .filter(|event| event.kind == Kind::DeleteRequested.name())
            .filter_map(|event| event.citation.time);
        deletions.for_each(|time| bar.draw(Window::at(time), AnsiColor::Magenta.on_default().bold(), 'D'));
        bar.print(page, label);
    }
    let mut has_trouble = false;
    for node in timeline.nodes.iter().filter(|node| drawn.iter().any(|(_, life)| life.pod.node == node.name))
    {
        let trouble: Vec<_> = node
            .trouble
            .iter()
            .filter(|trouble| axis.overlaps(Window::new(trouble.from, trouble.to)))
            .collect();
        let rules: std::collections::BTreeSet<&str> =
            trouble.iter().map(|trouble| trouble.rule.as_str()).collect();
        for rule in rules {
            let mut bar = Bar::new(axis);
            trouble.iter().filter(|trouble| trouble.rule == rule).for_each(|trouble| {
                bar.draw(Window::new(trouble.from, trouble.to), style_of(trouble.severity), '!')
            });
            let host = node.name.as_deref().map_or("node", first_label);
            bar.print(page, &format!("{host} {rule}"));
            has_trouble = true;
        }
    }
    let legend = MARKS
        .iter()
        .zip(used)
        .filter(|(_, used)| *used)
        .map(|((_, mark, _, name), _)| format!("{mark} {name}"));
    let legend: Vec<String> = legend
        .chain(["D deleted".to_owned()])
        .chain(has_trouble.then(|| "! node problem".to_owned()))
        .collect();
    page.styled(0, DIM, &legend.join("  "));
    if pods.len() > drawn.len() {
        page.styled(
            0,
            DIM,
            &format!(
                "The chart shows the first {most} of {} pods; narrow it with --pod, --namespace or --since.",
                pods.len()
            ),
        );
    }
}
