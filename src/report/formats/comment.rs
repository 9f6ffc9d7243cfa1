//! A comment for a bug: a summary, the worst story from its root to its effects, and the rest folded.

use super::chain::{Branch, Chain};
use super::cited::Citations;
use super::markup::LIMIT;
use super::next::next_sentence;
use super::node_prefix::NodePrefix;
use super::prose;
use super::quotes::Quoted;
use super::text::{abridge, shorten};
use crate::model::count;
use crate::report::documents::report::{Finding, Report};

pub use super::markup::Markup;

const LISTED_PARTS: usize = 4;
const LISTED_PROBLEMS: usize = 5;
const LISTED_NOTES: usize = 5;
const LISTED_QUOTES: usize = 8;
const QUOTE_CHARACTERS: usize = 700;
const COMMAND_CHARACTERS: usize = 2000;

/// Tells stories in one markup, and remembers what it has quoted.
pub struct StoryWriter {
    markup: Markup,
    year_known: bool,
    prefix: NodePrefix,
    quoted: Quoted,
}

pub fn render(report: &Report, markup: Markup, show_routine: bool, command: &str) -> String {
    let mut writer = StoryWriter {
        prefix: NodePrefix::of_report(report),
        ..StoryWriter::new(markup, report.coverage.year_known)
    };
    let (shown, routine): (Vec<_>, Vec<_>) =
        report.stories().into_iter().partition(|(lead, _)| show_routine || prose::is_problem(lead));
    let mut head = markup.heading(2, &format!("mustread: {}", prose::verdict(report).trim_end_matches('.')));
    if let Some((lead, parts)) = shown.first() {
        head += &writer.lead_story(report, lead, parts);
    }
    head += &markup.paragraph(if report.coverage.complete { "" } else { prose::INCOMPLETE });
    let others = shown.get(1..).unwrap_or_default();
    head += &writer.titles(others.iter().map(|(lead, _)| *lead).collect());

    let mut notes =
        markup.sentences(writer.notes(report, routine.iter().map(|(_, parts)| 1 + parts.len()).sum()));
    notes += &markup.paragraph(&format!("To reproduce, with mustread {}:", report.tool_version));
    notes += &markup.block(&[shorten(command, COMMAND_CHARACTERS).into_owned()]);
    // With no problem to tell, what was not seen is the news.
    let foot = if shown.is_empty() { notes } else { markup.folded("The cluster, and what was read", &notes) };
    let stories = others.iter().zip(2..others.len() + 2).map(|((lead, parts), number)| {
        markup.folded(&format!("Finding {number} in full"), &writer.story(lead, parts))
    });
    markup.fitted(head, stories, &foot)
}

impl StoryWriter {
    pub fn new(markup: Markup, year_known: bool) -> StoryWriter {
        StoryWriter { markup, year_known, prefix: NodePrefix::default(), quoted: Quoted::default() }
    }

    /// One story under its own heading.
    pub fn story(&mut self, lead: &Finding, parts: &[&Finding]) -> String {
        let heading = self.markup.heading(3, &self.title(lead));
        let (detail, quotes) = (self.own(&prose::detail(lead)), self.quoted.new_in(lead));
        let (account, evidence) = self.account(lead, parts, &detail, &quotes);
        heading + &account + &evidence
    }

    /// It opens as a bug's summary would: what, why, and when on which version.
    fn lead_story(&mut self, report: &Report, lead: &Finding, parts: &[&Finding]) -> String {
        let (detail, quotes) = (self.own(&prose::detail(lead)), self.quoted.new_in(lead));
        let first_sentence = detail.split_inclusive(". ").next().unwrap_or_default();
        // A root in the cluster as a whole is told by reasoning, of which a quote is only one step.
        let is_reasoned = lead.objects.is_empty() && !parts.is_empty() && !detail.is_empty();
        let (why, detail, quotes) = match quotes.split_first().filter(|_| !is_reasoned) {
            Some((quote, others)) => (quote.trim_start_matches("The error: "), detail.as_str(), others),
            None => (first_sentence.trim_end(), &detail[first_sentence.len()..], &quotes[..]),
        };
        let summary = [
            Some(format!("What: {}{}", self.own(&lead.summary), prose::tags(lead))),
            (!why.is_empty()).then(|| format!("Why: {}", abridge(why, QUOTE_CHARACTERS))),
            when(report, lead),
        ];
        let (account, evidence) = self.account(lead, parts, detail, quotes);
        self.markup.bullets(summary.into_iter().flatten())
            + &account
            + &self.markup.sentence(&self.prefix.note().unwrap_or_default())
            + &self.markup.folded("Evidence", &evidence)
    }

    /// What happened and what to do, and then the lines that prove it, in what is left of a third of the comment.
    fn account(&self, lead: &Finding, parts: &[&Finding], detail: &str, quotes: &[&str]) -> (String, String) {
        let (markup, mut cited) = (self.markup, Citations::of(lead));
        let quotes =
            quotes.iter().take(LISTED_QUOTES).map(|quote| abridge(quote, QUOTE_CHARACTERS).into_owned());
        let mut account = markup.paragraph(detail) + &markup.block(&quotes.collect::<Vec<_>>());
        account += &self.consequences(&Chain::new(lead, parts, LISTED_PARTS), &mut cited);
        if let Some(issue) = &lead.known_issue {
            let note = markup.text(issue.note.as_deref().unwrap_or_default());
            account += &format!("Known issue: {} {note}\n\n", markup.link(&issue.url));
        }
        account += &markup.sentence(&next_sentence(lead).unwrap_or_default());
        let about =
            markup.paragraph(&format!("Rule {}, severity {}. Times are in UTC.", lead.rule, lead.severity));
        let lines = cited.lines((LIMIT / 3).saturating_sub(account.len()), self.year_known, &self.prefix);
        (account, about + &markup.block(&lines))
    }

    /// The other findings of the story, each with the number of one line, which is added to `cited`.
    fn consequences<'f>(&self, chain: &Chain<'f>, cited: &mut Citations<'f>) -> String {
        let mut text = self.markup.paragraph(&chain.path_sentence());
        for (heading, branches) in chain.sections() {
            let item = |&Branch { finding, depth }: &Branch<'f>| {
                let number =
                    cited.add_best_of(finding).map(|number| format!(" [{number}]")).unwrap_or_default();
                (
                    depth,
                    format!(
                        "{} ({}, {}){number}",
                        self.own(&finding.summary),
                        finding.rule,
                        finding.severity
                    ),
                )
            };
            text +=
                &(self.markup.paragraph(heading) + &self.markup.nested_bullets(branches.iter().map(item)));
        }
        text + &self.markup.paragraph(&chain.rest_sentence())
    }

    fn titles(&self, others: Vec<&Finding>) -> String {
        let (listed, rest) = others.split_at(others.len().min(LISTED_PROBLEMS));
        let rest = (!rest.is_empty())
            .then(|| format!("{} more: {}", rest.len(), prose::tally(rest.iter().copied(), 5)));
        let titles = listed.iter().map(|lead| self.title(lead)).chain(rest);
        self.markup.paragraph(if others.is_empty() { "" } else { "Other findings:" })
            + &self.markup.bullets(titles)
    }

    fn title(&self, lead: &Finding) -> String {
        format!("{}: {}{}", lead.severity, self.own(&lead.summary), prose::tags(lead))
    }

    fn own(&self, words: &str) -> String {
        self.prefix.dropped(words).into_owned()
    }

    /// What the cluster is, and what was not read, assumed or left out.
    fn notes(&self, report: &Report, routine: usize) -> Vec<String> {
        let coverage = &report.coverage;
        let mut notes = vec![format!("{}. {}", prose::headline(report), prose::coverage(report))];
        notes.extend(prose::progress(report.cluster.progress.as_ref()).map(|progress| self.own(&progress)));
        notes.extend(prose::alerts(report));
        let unread = coverage.warnings.iter().map(|warning| format!("Not read: {}", prose::warning(warning)));
        notes.extend(unread.take(LISTED_NOTES));
        let more = coverage.warnings.len().saturating_sub(LISTED_NOTES);
        notes.extend(
            (more > 0).then(|| format!("{} could not be read, in addition to these.", count(more, "file"))),
        );
        notes.extend(coverage.assumptions.iter().take(LISTED_NOTES).cloned());
        let gaps = prose::gaps(report, |gap| gap.prevents_clear)
            .chain(prose::gaps(report, |gap| !gap.prevents_clear));
        notes.extend(gaps.take(LISTED_NOTES));
        notes.extend(prose::suppressed(report));
        let verb = if routine == 1 { "is" } else { "are" };
        notes.extend(
            (routine > 0).then(|| format!("{} {verb} not shown.", count(routine, "routine finding"))),
        );
        notes.extend(prose::redacted(report));
        notes
    }
}

fn when(report: &Report, lead: &Finding) -> Option<String> {
    let is_dated = lead.evidence.iter().any(|line| line.citation.time.is_some());
    let period =
        is_dated.then(|| format!("{} UTC", prose::period(lead.from, lead.to, report.coverage.year_known)));
    match (period, &report.cluster.version) {
        (Some(period), Some(version)) => Some(format!("When: {period}, on OpenShift {version}")),
        (Some(period), None) => Some(format!("When: {period}")),
        (None, version) => version.as_ref().map(|version| format!("Version: OpenShift {version}")),
    }
}
