//! Runs the stages in order.

use std::sync::Arc;

use rayon::ThreadPool;

use crate::config::Config;
use crate::error::Error;
use crate::input::{self, Input, Reading};
use crate::model::{Activity, FileStats, Loss, Origin};
use crate::parse::{Observations, Parsed, Parser, Patterns, is_read_whole};
use crate::report::Case;
use crate::report::redact::{Privacy, Private, Redactor};
use crate::rules::{Judged, Members};
use crate::timeline::{Calendar, ClockOptions, Cluster};
use crate::{graph, rules};

/// Everything that decides how inputs are read and judged.
#[derive(Clone)]
pub struct Settings {
    pub config: Config,
    pub clock: ClockOptions,
    pub reading: Reading,
    pub grep: Vec<regex::Regex>,
    pub pool: Arc<ThreadPool>,
    /// Nothing follows this analysis, and freeing a large one piece by piece takes a while.
    pub ends_process: bool,
    pub privacy: Privacy,
    pub judging: Judging,
    /// Count the errors of every log, for `diff`.
    pub counts_errors: bool,
}

/// Whether a command needs findings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judging {
    Rules,
    /// With each of the findings that fold into one, as a chart draws them all.
    Unfolded,
    None,
}

impl Settings {
    /// With no `jobs`, one thread for each core.
    pub fn new(jobs: Option<usize>) -> Result<Settings, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0)).build();
        let pool = Arc::new(pool.map_err(|error| Error::Usage(format!("cannot start threads: {error}")))?);
        Ok(Settings {
            config: Config::default(),
            clock: ClockOptions::default(),
            reading: Reading { claims: is_read_whole, ..Reading::default() },
            grep: Vec::new(),
            pool,
            ends_process: false,
            privacy: Privacy::default(),
            judging: Judging::Rules,
            counts_errors: false,
        })
    }

    pub fn reading(&self, every_log: bool) -> Reading {
        Reading { every_log, secrets: self.privacy.secrets(), ..self.reading.clone() }
    }

    /// What each document of the case must pass.
    pub fn redactor(&self, case: &Case<'_>) -> Result<Redactor, Error> {
        Redactor::new(self.privacy, || Private::of_case(case))
    }

    /// Reads the inputs, which may be saved reports.
    pub fn read_any(&self, inputs: &[Input]) -> Result<(Parsed, Observations), Error> {
        let custom =
            Patterns::joined(self.config.rules.iter().map(|rule| &rule.pattern)).map_err(|error| {
                Error::Usage(format!("the config file's patterns cannot be combined: {error}"))
            })?;
        let patterns = Patterns { custom, grep: self.grep.clone(), counts_errors: self.counts_errors };
        let parser = Parser::new(&patterns, self.privacy.secrets());
        input::read(inputs, &self.reading(!self.grep.is_empty() || self.counts_errors), &self.pool, &parser)?;
        let (mut parsed, observations) = parser.finish();
        date_pastes(&mut parsed, &observations, &self.clock);
        for (index, input) in inputs.iter().enumerate() {
            require_content(&parsed, &observations, index, input)?;
        }
        Ok((parsed, observations))
    }

    pub fn read(&self, inputs: &[Input]) -> Result<(Parsed, Observations), Error> {
        let (parsed, observations) = self.read_any(inputs)?;
        match parsed.saved_reports.first() {
            Some((input, _)) => Err(Error::input(
                &inputs[*input],
                "this is a saved report, not cluster data; `sweep` and `diff` can read saved JSON reports",
            )),
            None => Ok((parsed, observations)),
        }
    }

    /// Builds the timeline, judges it, and lends both to `finish`.
    pub fn examine<T: Send>(
        &self,
        parsed: &Parsed,
        observations: Observations,
        inputs: &[Input],
        finish: impl FnOnce(&Case<'_>) -> T + Send,
    ) -> T {
        self.lend(parsed, observations, inputs, |case| self.pool.install(|| finish(case)))
    }

    /// The same, with `finish` on the caller's thread, so that it can read the inputs again.
    pub fn lend<T>(
        &self,
        parsed: &Parsed,
        observations: Observations,
        inputs: &[Input],
        finish: impl FnOnce(&Case<'_>) -> T,
    ) -> T {
        let (cluster, graph, judged) = self.pool.install(|| {
            let cluster = Cluster::build(parsed, observations, &self.clock);
            let graph = graph::build(&cluster);
            let judged = match self.judging {
                Judging::Rules => rules::judge(&cluster, &graph, &self.config, Members::Dropped),
                Judging::Unfolded => rules::judge(&cluster, &graph, &self.config, Members::Kept),
                Judging::None => Judged::default(),
            };
            (cluster, graph, judged)
        });
        let inputs = inputs.iter().map(Input::to_string).collect();
        let result = finish(&Case {
            lines: parsed,
            cluster: &cluster,
            graph: &graph,
            judged: &judged,
            config: &self.config,
            inputs,
        });
        if self.ends_process {
            std::mem::forget((cluster, graph, judged));
        }
        result
    }
}

/// An input that holds nothing known is an error, so that it never passes for a healthy one.
fn require_content(
    parsed: &Parsed,
    observations: &Observations,
    index: usize,
    input: &Input,
) -> Result<(), Error> {
    let is_in = |stream| parsed.file(parsed.stream(stream).file).member.input == index;
    let is_node_log = |activity: &Activity| {
        activity.speaks_kubelet
            || matches!(parsed.stream(activity.stream).source, Origin::Kubelet | Origin::Runtime)
    };
    let files = || parsed.files.iter().filter(|file| file.member.input == index);
    let problems = || parsed.problems.iter().filter(|problem| problem.input == index);
    let has_content = files().any(|file| {
        file.stats.objects + file.stats.pasted + file.stats.calls > 0
            || (file.stats.entries > 0 && file.member.container_log().is_some())
    }) || files().any(|file| file.stats.searched)
        || parsed.extras.activity.iter().any(|activity| is_node_log(activity) && is_in(activity.stream))
        || parsed.extras.conditions.iter().any(|condition| is_in(condition.stream))
        || observations.iter().any(|seen| seen.kind.is_evidence_alone() && is_in(seen.stream))
        || parsed.extras.clues.iter().any(|clue| parsed.line_order(clue.line).0 == index)
        || parsed.superseded.iter().any(|member| member.input == index)
        || parsed.saved_reports.iter().any(|(input, _)| *input == index)
        || problems().any(|problem| problem.loss == Loss::Unknown);
    if has_content {
        return Ok(());
    }
    let unread = |count: fn(&FileStats) -> u64| files().map(|file| count(&file.stats)).sum::<u64>();
    let hint = if let Some(problem) = problems().next() {
        let place =
            if problem.path == input.to_string() { String::new() } else { format!("{}: ", problem.path) };
        format!(" ({place}{})", problem.message)
    } else if unread(|stats| stats.pasted_objects) > 0 {
        "; its pasted status or events are too truncated or rearranged to read".to_owned()
    } else if unread(|stats| stats.damaged) > 0 {
        "; its kubelet lines have no timestamps".to_owned()
    } else {
        String::new()
    };
    Err(Error::input(
        input,
        format!(
            "contains no kubelet or CRI-O log, API object or error in a format that mustread knows{hint}. Pass a must-gather, or paste the output of `oc get pods -A`, `oc describe` or `journalctl -u kubelet`"
        ),
    ))
}

/// Objects hold plain times, so their ages are settled before anything is built on them.
pub fn date_pastes(parsed: &mut Parsed, observations: &Observations, clock: &ClockOptions) {
    if parsed.has_pastes() {
        let now = Calendar::new(parsed, observations, clock).end;
        parsed.count_ages_from(now);
    }
}
