//! `analyze` as text.

use std::collections::HashSet;

use anstyle::Style;
use textwrap::core::display_width;

use super::page::{WIDTH, pad};
use super::{BOLD, DIM, Page, shorten, style_of};
use crate::model::{Severity, count, list};
use crate::report::documents::report::{Finding, Report};
use crate::report::formats::chain::{Branch, Chain};
use crate::report::formats::next::{next_command, next_sentence};
use crate::report::formats::node_prefix::NodePrefix;
use crate::report::formats::prose;

/// Without `--all`, this many stories are told in full, and this many parts and warnings are listed.
const FULL_STORIES: usize = 5;
const TITLED_STORIES: usize = 15;
const LISTED_PARTS: usize = 4;
const LISTED_WARNINGS: usize = 5;

/// A longer chain is not indented further.
const DEEPEST: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// Routine findings too, and everything in full.
    pub all: bool,
    /// Each cited line as written.
    pub lines: bool,
}

pub fn render(report: &Report, detail: Detail) -> String {
    let journals =
        report.coverage.nodes.iter().flat_map(|node| &node.journals).map(|journal| journal.path.as_str());
    let cited =
        report.findings.iter().flat_map(|finding| &finding.evidence).map(|line| line.citation.path.as_str());
    let mut page = Page::citing(journals.chain(cited)).with_prefix(NodePrefix::of_report(report));
    header(&mut page, report, detail);
    let (shown, routine): (Vec<_>, Vec<_>) =
        report.stories().into_iter().partition(|(lead, _)| detail.all || prose::is_problem(lead));
    let (full, rest) = shown.split_at(if detail.all { shown.len() } else { shown.len().min(FULL_STORIES) });
    for (lead, parts) in full {
        page.blank();
        story(&mut page, lead, parts, report.coverage.year_known, detail);
        if prose::is_problem(lead) {
            next_steps(&mut page, lead, next_command(lead, report));
        }
    }
    page.blank();
    let (titled, counted) = rest.split_at(rest.len().min(TITLED_STORIES));
    titled.iter().for_each(|(lead, _)| title(&mut page, 0, lead));
    if !counted.is_empty() {
        let tally = prose::tally(counted.iter().map(|(lead, _)| *lead), 5);
        page.paragraph(
            0,
            &format!("And {}: {tally}. --all shows them.", count(counted.len(), "more problem")),
        );
    }
    if detail.all {
        unrecognised(&mut page, report);
    }
    let hidden = routine.into_iter().flat_map(|(lead, parts)| [lead].into_iter().chain(parts));
    footer(&mut page, report, &hidden.collect::<Vec<_>>(), detail);
    page.finish()
}

fn footer(page: &mut Page, report: &Report, hidden: &[&Finding], detail: Detail) {
    let is_quiet = !report.leads().any(prose::is_problem);
    page.blank();
    for gap in prose::gaps(report, |gap| !gap.prevents_clear && (is_quiet || detail.all)) {
        page.labelled(0, "not checked: ", DIM, &gap);
    }
    let routine = match hidden {
        [] => String::new(),
        [only] => format!(" 1 routine finding is hidden ({}); --all shows it.", only.rule),
        _ => format!(" {} routine findings are hidden; --all shows them.", hidden.len()),
    };
    page.paragraph(0, &prose::suppressed(report).unwrap_or_default());
    page.labelled(0, &prose::verdict(report), BOLD, &routine);
    prose::gaps(report, |gap| gap.prevents_clear && (is_quiet || detail.all))
        .for_each(|gap| page.paragraph(2, &gap));
}

fn header(page: &mut Page, report: &Report, detail: Detail) {
    let coverage = &report.coverage;
    let headline = prose::headline(report);
    match headline.split_once(" · ").filter(|_| display_width(&headline) > WIDTH) {
        Some((version, rest)) => [version, rest].iter().for_each(|line| page.heading(line)),
        None => page.heading(&headline),
    }
    page.paragraph(0, &prose::coverage(report));
    page.paragraph(0, &page.own(&prose::progress(report.cluster.progress.as_ref()).unwrap_or_default()));
    page.paragraph(0, &prose::alerts(report).unwrap_or_default());
    if report.leads().any(|lead| detail.all || prose::is_problem(lead)) || report.cluster.progress.is_some() {
        page.note_prefix();
    }
    let is_news = |assumption: &&String| detail.all || !coverage.usual_assumptions.contains(assumption);
    page.styled(
        0,
        DIM,
        &coverage.assumptions.iter().filter(is_news).map(String::as_str).collect::<Vec<_>>().join(" "),
    );
    page.styled(0, style_of(Severity::Error), if coverage.complete { "" } else { prose::INCOMPLETE });
    let listed = if detail.all { usize::MAX } else { LISTED_WARNINGS };
    for warning in coverage.warnings.iter().take(listed) {
        page.labelled(0, "note: ", style_of(Severity::Warning), &prose::warning(warning));
    }
    if coverage.warnings.len() > listed {
        page.paragraph(0, &format!("--all lists {}.", count(coverage.warnings.len() - listed, "more note")));
    }
}

fn title(page: &mut Page, indent: usize, finding: &Finding) {
    let label = format!("{}[{}]: ", finding.severity, shorten(&finding.rule, 50));
    page.labelled(
        indent,
        &label,
        style_of(finding.severity),
        &(page.own(&finding.summary) + &prose::tags(finding)),
    );
}

fn explanation(page: &mut Page, indent: usize, finding: &Finding) {
    page.paragraph(indent, &page.own(&prose::detail(finding)));
    page.quoted.new_in(finding).into_iter().for_each(|quote| page.labelled(indent, "", Style::new(), quote));
    if let Some(issue) = &finding.known_issue {
        page.paragraph(
            indent,
            format!("Known issue: {} {}", issue.url, issue.note.as_deref().unwrap_or_default()).trim_end(),
        );
    }
}

pub fn story(page: &mut Page, lead: &Finding, parts: &[&Finding], year_known: bool, detail: Detail) {
    title(page, 0, lead);
    explanation(page, 2, lead);
    if prose::is_problem(lead) {
        page.blank();
    }
    evidence(page, 2, lead, year_known, detail);
    chain(
        page,
        &Chain::new(lead, parts, if detail.all { usize::MAX } else { LISTED_PARTS }),
        year_known,
        detail,
    );
}

fn next_steps(page: &mut Page, lead: &Finding, command: Option<String>) {
    page.blank();
    if let Some(next) = next_sentence(lead) {
        page.labelled(2, "", Style::new(), &next);
    }
    command.iter().for_each(|command| page.cells(&[(DIM, "  Run: "), (Style::new(), command)]));
    if crate::rules::find(&lead.rule).is_some() {
        page.styled(2, DIM, &format!("About this rule: mustread explain {}", lead.rule));
    }
}

fn chain(page: &mut Page, chain: &Chain<'_>, year_known: bool, detail: Detail) {
    // Findings that are alike have much the same words.
    let mut explained = HashSet::new();
    if !chain.path.is_empty() {
        page.blank();
        page.labelled(2, "", Style::new(), &page.own(&chain.path_sentence()));
    }
    for (heading, branches) in chain.sections() {
        page.blank();
        page.paragraph(2, heading);
        for Branch { finding, depth } in branches {
            let indent = 4 + 2 * depth.min(&DEEPEST);
            title(page, indent, finding);
            let is_new = explained.insert((&finding.rule, finding.cause.as_ref().or(finding.quotes.first())));
            if detail.all || (prose::is_problem(finding) && !finding.quotes.is_empty() && is_new) {
                explanation(page, indent + 4, finding);
            }
            if detail.all {
                evidence(page, indent + 4, finding, year_known, detail);
            }
        }
    }
    if !chain.rest.is_empty() {
        if chain.sections().next().is_none() {
            page.blank();
        }
        page.paragraph(2, &chain.rest_sentence());
    }
}

fn evidence(page: &mut Page, indent: usize, finding: &Finding, year_known: bool, detail: Detail) {
    let rows = prose::story(finding.evidence.iter(), year_known);
    let rows: Vec<[String; 3]> = rows.into_iter().map(|row| row.map(|cell| page.own(&cell))).collect();
    let places: Vec<String> = finding.evidence.iter().map(|line| page.place(&line.citation)).collect();
    let widest =
        |cells: &mut dyn Iterator<Item = &String>| cells.map(|cell| display_width(cell)).max().unwrap_or(0);
    let [clock, subject, note] = [0, 1, 2].map(|column| widest(&mut rows.iter().map(|row| &row[column])));
    let room = WIDTH.saturating_sub(indent + clock + subject + widest(&mut places.iter()) + 6);
    for (([time, who, what], place), line) in rows.iter().zip(&places).zip(&finding.evidence) {
        if note <= room {
            let text = format!("{:indent$}{time:clock$}  {}  {}  ", "", pad(who, subject), pad(what, room));
            page.cells(&[(Style::new(), &text), (DIM, place)]);
        } else {
            page.labelled(
                indent,
                &format!("{time:clock$}  "),
                Style::new(),
                format!("{who}: {what}").trim_start_matches(": "),
            );
            page.styled(indent + clock + 4, DIM, place);
        }
        if detail.lines {
            page.cells(&[
                (DIM, &format!("{:indent$}  {}:{}: ", "", line.citation.path, line.citation.line)),
                (Style::new(), line.citation.text.trim_start()),
            ]);
        }
    }
}

fn unrecognised(page: &mut Page, report: &Report) {
    if report.unrecognised.is_empty() {
        return;
    }
    page.blank();
    page.heading("The most frequent error lines that no rule recognises:");
    for group in &report.unrecognised {
        page.labelled(2, &format!("{:>6}  ", group.count), BOLD, &group.wording);
        let pods = if group.pods.is_empty() {
            String::new()
        } else {
            format!("; {}", list(group.pods.iter().map(|pod| pod.qualified()), 3))
        };
        page.styled(
            10,
            DIM,
            &format!(
                "{}{pods}; first at {}",
                prose::period(group.from, group.to, report.coverage.year_known),
                page.place(&group.example)
            ),
        );
    }
}
