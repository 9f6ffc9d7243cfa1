//! A comment for a bug: the verdict, then each story from its root to its effects, with the lines that prove it.

use super::chain::{Branch, Chain};
use super::markup::LIMIT;
use super::text::{abridge, shorten};
use super::{escape, prose};
use crate::model::{boundary, count};
use crate::report::documents::report::{Evidence, Finding, Report};

pub use super::markup::Markup;

const LISTED_PARTS: usize = 8;
const LISTED_NOTES: usize = 5;
const LISTED_QUOTES: usize = 8;
const SUBJECT_CHARACTERS: usize = 40;
const NOTE_CHARACTERS: usize = 120;
const QUOTE_CHARACTERS: usize = 700;
/// A line that has this much of the end of an error shows it.
const ENDING_BYTES: usize = 16;
const COMMAND_CHARACTERS: usize = 2000;
/// The widths to which cited lines are abridged in turn, until they all fit.
const LINE_CHARACTERS: [usize; 4] = [1024, 700, 500, 360];

/// A line that the comment cites.
struct Cited<'f> {
    line: &'f Evidence,
    /// The error that it is cited for, if the line stops short of it.
    error: Option<&'f str>,
}

pub fn render(report: &Report, markup: Markup, show_routine: bool, command: &str) -> String {
    let coverage = &report.coverage;
    let mut head = markup.heading(2, &format!("mustread: {}", prose::verdict(report).trim_end_matches('.')));
    head += &markup.bullets(summary(report));
    head += &markup.paragraph(if coverage.complete { "" } else { prose::INCOMPLETE });
    head += &markup.paragraph(&format!("{}. {}", prose::headline(report), prose::coverage(report)));
    head += &markup.paragraph(&prose::progress(report.cluster.progress.as_ref()).unwrap_or_default());
    head += &markup.paragraph(&prose::alerts(report).unwrap_or_default());

    let (shown, routine): (Vec<_>, Vec<_>) =
        report.stories().into_iter().partition(|(lead, _)| show_routine || prose::is_problem(lead));
    let notes = notes(report, routine.iter().map(|(_, parts)| 1 + parts.len()).sum());
    let mut foot = if notes.is_empty() { String::new() } else { markup.heading(3, "Coverage") };
    foot += &markup.bullets(notes);
    foot += &markup.paragraph(&format!("To reproduce, with mustread {}:", report.tool_version));
    foot += &markup.block(&[shorten(command, COMMAND_CHARACTERS).into_owned()]);

    let stories = shown.iter().map(|(lead, parts)| story(markup, lead, parts, coverage.year_known));
    markup.fitted(head, stories, &foot)
}

/// The worst story as a bug's summary: what, why, and when on which version.
fn summary(report: &Report) -> Vec<String> {
    let Some(lead) = report.leads().find(|lead| prose::is_problem(lead)) else { return Vec::new() };
    let why = lead.quotes.first().map(String::as_str).or(lead.detail.split_inclusive(". ").next());
    let version = report.cluster.version.as_ref().map(|version| format!(", on OpenShift {version}"));
    let when = lead.evidence.iter().any(|line| line.citation.time.is_some()).then(|| {
        format!(
            "When: {} UTC{}",
            prose::period(lead.from, lead.to, report.coverage.year_known),
            version.unwrap_or_default()
        )
    });
    let why = why.map(|why| {
        format!("Why: {}", abridge(why.trim_start_matches("The error: ").trim_end(), QUOTE_CHARACTERS))
    });
    [Some(format!("What: {}", lead.summary)), why, when].into_iter().flatten().collect()
}

/// What was not read, assumed or left out.
fn notes(report: &Report, routine: usize) -> Vec<String> {
    let (coverage, mut notes) = (&report.coverage, Vec::new());
    let unread = coverage.warnings.iter().map(|warning| format!("Not read: {}", prose::warning(warning)));
    notes.extend(unread.take(LISTED_NOTES));
    let more = coverage.warnings.len().saturating_sub(LISTED_NOTES);
    notes.extend(
        (more > 0).then(|| format!("{} could not be read, in addition to these.", count(more, "file"))),
    );
    notes.extend(coverage.assumptions.iter().take(LISTED_NOTES).cloned());
    let gaps =
        prose::gaps(report, |gap| gap.prevents_clear).chain(prose::gaps(report, |gap| !gap.prevents_clear));
    notes.extend(gaps.take(LISTED_NOTES).map(|gap| gap.replace('`', "")));
    notes.extend(prose::suppressed(report));
    let verb = if routine == 1 { "is" } else { "are" };
    notes.extend((routine > 0).then(|| format!("{} {verb} not shown.", count(routine, "routine finding"))));
    notes.extend(prose::redacted(report));
    notes
}

/// One story. Its cited lines get what the rest leaves of a third of the comment.
pub fn story(markup: Markup, lead: &Finding, parts: &[&Finding], year_known: bool) -> String {
    let chain = Chain::new(lead, parts, LISTED_PARTS);
    let role = if chain.effects.is_empty() { "" } else { ", root cause" };
    let mut section = markup.heading(3, &format!("{}{role}: {}", lead.severity, lead.summary));
    section += &markup.paragraph(&prose::detail(lead));
    section += &markup.block(&what_happened(lead, year_known));

    let mut cited: Vec<Cited<'_>> = lead.evidence.iter().map(|line| Cited { line, error: None }).collect();
    section += &consequences(markup, &chain, &mut cited);
    if let Some(issue) = &lead.known_issue {
        let note = markup.text(issue.note.as_deref().unwrap_or_default());
        section += &format!("Known issue: {} {note}\n\n", markup.link(&issue.url));
    }
    section += &markup.paragraph(&prose::advice(lead).replace('`', ""));
    section += &markup.paragraph(&format!(
        "Rule {}, {} UTC{}. Evidence:",
        lead.rule,
        prose::period(lead.from, lead.to, year_known),
        prose::tags(lead).replace(" [", "; ").replace(']', "")
    ));
    let room = (LIMIT / 3).saturating_sub(section.len());
    section + &markup.block(&cited_lines(&cited, room))
}

/// A row for each cited line, and the errors in their own words.
fn what_happened(lead: &Finding, year_known: bool) -> Vec<String> {
    let rows = prose::story(&lead.evidence, year_known);
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let (clock, width) = (widest(0), widest(1).min(SUBJECT_CHARACTERS));
    let row = |([time, subject, note], number): (&[String; 3], usize)| {
        let (subject, note) = (abridge(subject, SUBJECT_CHARACTERS), shorten(note, NOTE_CHARACTERS));
        format!("{time:clock$}  {subject:width$}  {note} [{number}]")
    };
    let gap = (!lead.quotes.is_empty()).then(String::new);
    let quotes =
        lead.quotes.iter().take(LISTED_QUOTES).map(|quote| abridge(quote, QUOTE_CHARACTERS).into_owned());
    rows.iter().zip(1..).map(row).chain(gap).chain(quotes).collect()
}

/// The other findings of the story, each with the number of one line, which is added to `cited`.
fn consequences<'f>(markup: Markup, chain: &Chain<'f>, cited: &mut Vec<Cited<'f>>) -> String {
    let mut text = if chain.path.is_empty() {
        String::new()
    } else {
        markup.paragraph(&format!("From cause to effect: {}", chain.path))
    };
    for (heading, branches) in chain.sections() {
        let item = |&Branch { finding, depth }: &Branch<'f>| {
            let number = best_line(finding).map(|line| format!(" [{}]", number_of(line, cited)));
            let summary = &finding.summary;
            (
                depth,
                format!("{summary} ({}, {}){}", finding.rule, finding.severity, number.unwrap_or_default()),
            )
        };
        text += &(markup.paragraph(heading) + &markup.nested_bullets(branches.iter().map(item)));
    }
    if !chain.rest.is_empty() {
        text += &markup
            .paragraph(&format!("Other related findings: {}.", prose::tally(chain.rest.iter().copied(), 5)));
    }
    text
}

/// The line whose note is most like the summary; of equals, the first.
fn best_line(finding: &Finding) -> Option<Cited<'_>> {
    let shared = |line: &&Evidence| {
        let words =
            line.note.split([' ', ',']).filter(|word| word.len() > 3 || word.contains(char::is_numeric));
        words.filter(|word| finding.summary.contains(word)).count()
    };
    let line = finding.evidence.iter().rev().max_by_key(shared)?;
    let is_shown = |quote: &str| {
        line.citation.text.contains(&quote[boundary(quote, quote.len().saturating_sub(ENDING_BYTES))..])
    };
    Some(Cited { line, error: finding.quotes.first().map(String::as_str).filter(|quote| !is_shown(quote)) })
}

fn number_of<'f>(new: Cited<'f>, cited: &mut Vec<Cited<'f>>) -> usize {
    let place = |line: &'f Evidence| (line.citation.input, &line.citation.path, line.citation.line);
    let known = cited.iter().position(|other| place(other.line) == place(new.line));
    cited.extend(known.is_none().then_some(new));
    known.map_or(cited.len(), |index| index + 1)
}

/// Each line under what it is cited for and its place, in `room` bytes.
fn cited_lines(cited: &[Cited<'_>], room: usize) -> Vec<String> {
    let entries = |width: usize| cited.iter().zip(1..).map(move |(line, number)| entry(line, number, width));
    let size = |entry: &[String]| entry.iter().map(|line| escape::plain(line).len() + 1).sum::<usize>();
    let fits = |width: &usize| entries(*width).map(|entry| size(&entry)).sum::<usize>() <= room;
    let [.., narrowest] = LINE_CHARACTERS;
    let mut used = 0;
    let shown = entries(LINE_CHARACTERS.into_iter().find(fits).unwrap_or(narrowest)).take_while(|entry| {
        used += size(entry);
        used <= room
    });
    let shown: Vec<Vec<String>> = shown.collect();
    let left_out = cited.len() - shown.len();
    let rest =
        (left_out > 0).then(|| format!("({} left out to fit the size limit)", count(left_out, "line")));
    shown.into_iter().flatten().chain(rest).collect()
}

fn entry(Cited { line, error }: &Cited<'_>, number: usize, width: usize) -> Vec<String> {
    let (subject, citation) = (abridge(&line.subject, SUBJECT_CHARACTERS), &line.citation);
    let colon = if subject.is_empty() { "" } else { ": " };
    let mut entry = vec![
        format!("[{number}] {subject}{colon}{}", shorten(&line.note, NOTE_CHARACTERS)),
        format!("    {}:{}", citation.path, citation.line),
        format!("    {}", abridge(citation.text.trim_start(), width)),
    ];
    entry.extend(error.map(|error| format!("    {}", abridge(error, width / 2))));
    entry
}
