//! `analyze`, in each of its formats.

use std::io;
use std::path::Path;

use super::args::{Analyze, ReportFormat};
use super::outcome::{Exit, gate, tell, tell_gaps};
use super::output::{self, Writer};
use super::reproduce;
use crate::Verdict;
use crate::analysis::Judging;
use crate::error::Error;
use crate::fleet::run::Run;
use crate::fleet::sweep;
use crate::report::documents::report::Report;
use crate::report::formats::comment::{self, Markup};
use crate::report::formats::html::{self, Exploration};
use crate::report::formats::text::findings::{self, Detail};
use crate::report::formats::{intervals, junit, prose};

/// Every document of one pass.
struct Documents<'a> {
    args: &'a Analyze,
    report: Report,
    /// Present if a format draws timelines.
    exploration: Option<Exploration>,
}

pub fn run(args: &Analyze) -> Result<Exit, Error> {
    let draws =
        args.artifact_dir.is_some() || matches!(args.format, ReportFormat::Html | ReportFormat::Intervals);
    args.cluster.examine(if draws { Judging::Unfolded } else { Judging::Rules }, |case, mut redactor| {
        let filter = args.cluster.filter(case, &args.rule)?;
        // The report comes last, to tell of any line that could not be cited.
        let exploration = draws.then(|| case.exploration(&filter));
        let report = redactor.document(case.report(&filter))?;
        let exploration = redactor.document(exploration)?;
        let documents = Documents { args, report, exploration };

        // If this fails, an earlier report under -o is still whole.
        args.artifact_dir.iter().try_for_each(|folder| documents.write_artifacts(folder))?;
        let out = &args.cluster.shared.output;
        match args.format {
            ReportFormat::Text => out.coloured(&findings::render(
                &documents.report,
                Detail { all: args.all, lines: args.lines },
            ))?,
            format => out.write(|out| documents.write(format, out))?,
        }

        match args.format {
            ReportFormat::Intervals | ReportFormat::Jsonl => tell_gaps(case, &mut redactor),
            ReportFormat::Text if out.output.is_none() => {}
            _ if !documents.report.coverage.complete => tell(prose::INCOMPLETE),
            _ => {}
        }
        let Report { findings, verdict, coverage, .. } = &documents.report;
        let worst = findings.iter().map(|finding| finding.severity).max();
        let exit = gate(args.fail_on, worst, *verdict == Verdict::Inconclusive, coverage.complete);
        // The process ends here, and freeing a large report takes a while.
        std::mem::forget(documents);
        Ok(exit)
    })
}

impl Documents<'_> {
    fn write(&self, format: ReportFormat, out: Writer<'_>) -> io::Result<()> {
        let (args, report) = (self.args, &self.report);
        let comment = |markup| comment::render(report, markup, args.all, &reproduce::command(args, report));
        let text = match (format, &self.exploration) {
            (ReportFormat::Markdown, _) => comment(Markup::Markdown),
            (ReportFormat::Jira, _) => comment(Markup::Jira),
            (ReportFormat::Junit, _) => junit::render(report, &args.junit_suite, args.junit_flakes),
            (ReportFormat::Html, Some(exploration)) => html::report_page(report, exploration)?,
            (ReportFormat::Intervals, Some(exploration)) => {
                return output::json(out, &intervals::build(report, &exploration.timeline));
            }
            (ReportFormat::Jsonl, _) => {
                let summary = Run { report: report.clone(), matches: None, errors: None }.summary(&[]);
                return output::json_lines(out, &sweep::rows(&report.inputs.join(" "), &Ok(summary)));
            }
            _ => return output::json(out, report),
        };
        out.write_all(text.as_bytes())
    }

    /// Prow and Sippy load files by these names.
    fn write_artifacts(&self, folder: &Path) -> Result<(), Error> {
        std::fs::create_dir_all(folder)
            .map_err(|error| Error::Usage(format!("cannot create {}: {error}", folder.display())))?;
        let files = [
            ("junit_mustread.xml", ReportFormat::Junit),
            ("mustread-summary.html", ReportFormat::Html),
            (&intervals::file_name(&self.report), ReportFormat::Intervals),
            ("mustread.json", ReportFormat::Json),
            ("mustread.md", ReportFormat::Markdown),
        ];
        files
            .iter()
            .try_for_each(|(name, _)| super::target::check(&folder.join(name), &self.args.cluster.inputs))?;
        files.iter().try_for_each(|(name, format)| {
            output::write_file(&folder.join(name), |out| self.write(*format, out))
        })
    }
}
