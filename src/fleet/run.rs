//! One run: a gather that is analysed now, or a report that was saved when it was.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::Settings;
use crate::error::Error;
use crate::fleet::errors::ErrorTemplate;
use crate::input::Input;
use crate::model::{Severity, State, Time};
use crate::parse::Parsed;
use crate::report::documents::report::{
    Citation, Filters, Finding, KnownIssue, Report, RuleCoverage, Verdict,
};
use crate::report::redact::{Private, Redactor};
use crate::report::{Case, Filter, SCHEMA_VERSION};

pub const GREP_RULE: &str = "grep";

pub struct Run {
    pub report: Report,
    /// For each `--grep` pattern, how many lines match and the first. A saved report cannot tell.
    pub matches: Option<Vec<(u64, Option<Citation>)>>,
    /// Where they were counted. A saved report holds no logs.
    pub errors: Option<Vec<ErrorTemplate>>,
}

/// What a sweep needs of a run. The cache holds these.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub version: Option<String>,
    /// When it was gathered, or else its last known moment. None if its year is unknown.
    pub time: Option<Time>,
    pub complete: bool,
    pub verdict: Verdict,
    /// The rules that had data.
    pub examined: Vec<String>,
    pub signatures: BTreeMap<String, Occurrence>,
}

/// The findings of one signature in one run.
#[derive(Serialize, Deserialize)]
pub struct Occurrence {
    pub rule: String,
    /// These are the worst finding's.
    pub severity: Severity,
    pub state: State,
    pub summary: String,
    pub known_issue: Option<String>,
    pub count: u64,
    pub from: Option<Time>,
    pub to: Option<Time>,
}

pub fn grep_signature(pattern: &regex::Regex) -> String {
    format!("{GREP_RULE}/{pattern}")
}

/// A report puts a story's parts after its lead, and so before worse findings of other stories.
pub fn worst_first(report: &Report) -> Vec<&Finding> {
    let mut findings: Vec<&Finding> = report.findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}

impl Run {
    pub fn load(input: &Input, settings: &Settings) -> Result<Run, Error> {
        let inputs = std::slice::from_ref(input);
        let (parsed, observations) = settings.read_any(inputs).map_err(|error| with_hint(input, error))?;
        if let Some((_, text)) = parsed.saved_reports.first() {
            let mut report = saved(text).map_err(|reason| Error::input(input, reason))?;
            // A bug is usually filed after the runs that show it were saved.
            for finding in &mut report.findings {
                finding.known_issue =
                    KnownIssue::of(&finding.signature, &settings.config).or(finding.known_issue.take());
            }
            let redactor = Redactor::new(settings.privacy, || Private::of_report(&report))?;
            return Run { report, matches: None, errors: None }.through(redactor);
        }
        let run = settings.examine(&parsed, observations, inputs, |case| {
            let matches = Some(matches(case, &parsed, settings.grep.len()));
            let errors = settings.counts_errors.then(|| super::errors::of_run(case, &parsed));
            Run { report: case.report(&Filter::default()), matches, errors }.through(settings.redactor(case)?)
        })?;
        let coverage = &run.report.coverage;
        match coverage.warnings.first().filter(|_| {
            !coverage.complete && coverage.rules.values().all(|status| *status == RuleCoverage::NoData)
        }) {
            Some(warning) => Err(Error::input(input, &warning.message)),
            None => Ok(run),
        }
    }

    /// A run is masked as it is loaded, before anything is counted, compared or cached.
    fn through(self, mut redactor: Redactor) -> Result<Run, Error> {
        let (report, matches) = (redactor.document(self.report)?, redactor.document(self.matches)?);
        Ok(Run { report, matches, errors: redactor.document(self.errors)? })
    }

    pub fn summary(&self, patterns: &[regex::Regex]) -> Summary {
        let (report, coverage) = (&self.report, &self.report.coverage);
        let dated = |time: Time| coverage.year_known.then_some(time);
        let time = report.cluster.gathered_at.or(coverage.span.and_then(|span| dated(span.to)));
        let mut signatures: BTreeMap<String, Occurrence> = BTreeMap::new();
        for finding in worst_first(report) {
            let (from, to) = (dated(finding.from), dated(finding.to));
            let seen = signatures.entry(finding.signature.clone()).or_insert_with(|| Occurrence {
                rule: finding.rule.clone(),
                severity: finding.severity,
                state: finding.state,
                summary: finding.summary.clone(),
                known_issue: finding.known_issue.as_ref().map(|issue| issue.url.clone()),
                count: 0,
                from,
                to,
            });
            (seen.count, seen.from, seen.to) =
                (seen.count + u64::from(finding.count), seen.from.min(from), seen.to.max(to));
        }
        let mut examined: Vec<String> = coverage
            .rules
            .iter()
            .filter(|(rule, _)| report.has_examined(rule))
            .map(|(rule, _)| rule.clone())
            .collect();
        examined.extend(self.matches.as_ref().map(|_| GREP_RULE.to_owned()));
        for (pattern, (count, first)) in
            patterns.iter().zip(self.matches.iter().flatten()).filter(|(_, (count, _))| *count > 0)
        {
            let summary = first
                .as_ref()
                .map(|line| format!("{}:{}: {}", line.path, line.line, line.text))
                .unwrap_or_default();
            let occurrence = Occurrence {
                rule: GREP_RULE.to_owned(),
                severity: Severity::Warning,
                state: State::Unknown,
                summary,
                known_issue: None,
                count: *count,
                from: time,
                to: time,
            };
            signatures.insert(grep_signature(pattern), occurrence);
        }
        Summary {
            version: report.cluster.version.clone(),
            time,
            complete: coverage.complete,
            verdict: report.verdict,
            examined,
            signatures,
        }
    }
}

/// A folder is one run, which surprises someone who gives a folder of saved reports.
fn with_hint(input: &Input, error: Error) -> Error {
    let holds_json = |folder| {
        let mut files = std::fs::read_dir(folder).into_iter().flatten().flatten();
        files.any(|file| file.path().extension().is_some_and(|extension| extension == "json"))
    };
    match (input, error) {
        (Input::Path(folder), Error::Input { reason, .. }) if holds_json(folder) => Error::input(
            input,
            format!("{reason}; a folder counts as one run, so pass each saved report as a separate argument"),
        ),
        (_, error) => error,
    }
}

fn matches(case: &Case<'_>, parsed: &Parsed, patterns: usize) -> Vec<(u64, Option<Citation>)> {
    let of_pattern = |pattern: usize| {
        let pieces = || parsed.extras.grep_matches.iter().filter(move |(index, ..)| *index == pattern);
        let first = pieces().map(|(.., line)| *line).min_by_key(|line| parsed.line_order(*line));
        (
            pieces().map(|(_, count, _)| count).sum(),
            first.and_then(|line| case.resolve([line]).cite(None, line)),
        )
    };
    (0..patterns).map(of_pattern).collect()
}

fn saved(text: &str) -> Result<Report, String> {
    #[derive(Deserialize)]
    struct Envelope {
        schema_version: u32,
        #[serde(default)]
        filters: serde_json::Value,
        verdict: Option<Verdict>,
    }
    let invalid =
        |error: serde_json::Error| format!("is not a complete report from `mustread analyze`: {error}");
    let envelope: Envelope = serde_json::from_str(text).map_err(invalid)?;
    if envelope.schema_version > SCHEMA_VERSION {
        return Err(format!(
            "is a report in format {}, but this mustread reads only formats up to {SCHEMA_VERSION}; use a newer mustread",
            envelope.schema_version
        ));
    }
    let mut report: Report = serde_json::from_str(text).map_err(invalid)?;
    if envelope.verdict.is_none() {
        let was_read = report.coverage.complete && report.coverage.warnings.is_empty();
        report.verdict = Verdict::of(report.findings.iter().map(|finding| finding.severity), was_read);
    }
    // A later release may have filters that this one does not know.
    if report.filters != Filters::default()
        || envelope.filters.as_object().is_some_and(|filters| !filters.is_empty())
    {
        return Err(
            "is a filtered report, which would give wrong counts; save it again without filters".to_owned()
        );
    }
    Ok(report)
}
