//! Stage 7: turns arguments into calls, and results into exit codes. Only this stage knows the terminal.

mod analyze;
mod args;
mod fleet;
mod output;
mod progress;
mod reference;
mod views;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::analysis::Settings;
use crate::config::Config;
use crate::error::Error;
use crate::input::Input;
use crate::report::escape::plain;
use crate::report::redact::Redactor;
use crate::report::{Case, Filter, Selection};
use crate::timeline::ClockOptions;
use crate::{rules, words};
use args::{Cli, Command, OneCluster, Shared};

/// How a command that gave its result ends.
#[derive(Clone, Copy)]
enum Exit {
    Reported = 0,
    FindingReached = 1,
    Incomplete = 3,
}

const FAILED: u8 = 2;

impl Exit {
    fn new(reached: bool, complete: bool) -> Exit {
        match (reached, complete) {
            (true, _) => Exit::FindingReached,
            (false, false) => Exit::Incomplete,
            (false, true) => Exit::Reported,
        }
    }
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command.unwrap_or(Command::Analyze(cli.analyze)) {
        Command::Analyze(args) => analyze::run(&args),
        Command::Timeline(args) => views::timeline(&args),
        Command::Pods(args) => views::pods(&args),
        Command::Logs(args) => views::logs(&args),
        Command::Revisions(args) => views::revisions(&args),
        Command::Sweep(args) => fleet::sweep(&args),
        Command::Diff(args) => fleet::diff(&args),
        Command::Rules(args) => reference::rules(&args),
        Command::Explain { rule, catalogue } => reference::explain(&rule, &catalogue),
        Command::Schema { of } => reference::schema(of),
        Command::Completions { shell } => reference::completions(shell),
        Command::Man => reference::man(),
    };
    ExitCode::from(result.map_or_else(|error| fail(&error), |exit| exit as u8))
}

fn fail(error: &Error) -> u8 {
    // A mistyped command is taken for an input.
    let command = Cli::command();
    let meant = match error {
        Error::Input { input, .. }
            if !input.contains(['.', '/']) && !std::path::Path::new(input).exists() =>
        {
            words::nearest(input, command.get_subcommands().map(clap::Command::get_name), 1).pop()
        }
        _ => None,
    };
    tell(&format!(
        "{error}{}",
        meant.map(|name| format!("; did you mean `mustread {name}`, before any option?")).unwrap_or_default()
    ));
    FAILED
}

/// One line on standard error, which may itself be closed.
fn tell(message: &str) {
    let _ = writeln!(std::io::stderr(), "mustread: {}", plain(message));
}

impl Shared {
    fn settings(&self) -> Result<Settings, Error> {
        let mut settings = Settings::new(self.jobs.map(usize::from))?;
        settings.config = self
            .config
            .as_deref()
            .map(|path| Config::load(path, &rules::ids()))
            .transpose()?
            .unwrap_or_default();
        settings.clock = ClockOptions { year: self.year, zone: self.tz };
        settings.reading.storage_url.clone_from(&self.storage_url);
        Ok(settings)
    }

    fn redaction(&self, hosts: impl FnOnce() -> Vec<String>) -> Result<Redaction, Error> {
        self.redact.then(|| Redactor::new(hosts())).transpose().map(Redaction)
    }
}

/// Redacts if `--redact` was given, and otherwise changes nothing.
struct Redaction(Option<Redactor>);

impl Redaction {
    fn document<T: serde::Serialize + serde::de::DeserializeOwned>(
        &mut self,
        document: T,
    ) -> Result<T, Error> {
        match &mut self.0 {
            Some(redactor) => redactor.document(&document),
            None => Ok(document),
        }
    }

    fn text(&mut self, text: String) -> String {
        self.0.as_mut().map(|redactor| redactor.text(&text)).unwrap_or(text)
    }
}

impl OneCluster {
    fn inputs(&self) -> Result<Vec<Input>, Error> {
        let inputs: Vec<Input> = self.inputs.iter().map(|input| Input::from_argument(input)).collect();
        if inputs.iter().filter(|input| matches!(input, Input::Stdin)).count() > 1 {
            return Err(Error::Usage("standard input can be given only once".to_owned()));
        }
        self.shared.output.refuse_inputs(&self.inputs)?;
        Ok(inputs)
    }

    fn filter(&self, case: &Case<'_>, rules: &[String]) -> Result<Filter, Error> {
        let (pods, namespaces, nodes) = (self.pod.clone(), self.namespace.clone(), self.node.clone());
        Selection { pods, namespaces, nodes, rules: rules.to_vec(), since: self.since, until: self.until }
            .resolve(case)
    }

    /// Reads and judges the inputs, and lends the result to `finish`.
    fn examine(&self, finish: impl FnOnce(&Case<'_>) -> Result<Exit, Error> + Send) -> Result<Exit, Error> {
        let (settings, inputs) = (Settings { ends_process: true, ..self.shared.settings()? }, self.inputs()?);
        let parsed = progress::while_reading(&inputs, &settings.reading.progress, || settings.read(&inputs))?;
        let exit = settings.examine(&parsed, &inputs, finish);
        std::mem::forget(parsed);
        exit
    }
}

/// For output that has no place to say so itself.
fn tell_gaps(case: &Case<'_>, redaction: &mut Redaction) {
    const TOLD: usize = 10;
    let warnings = case.warnings();
    warnings
        .iter()
        .take(TOLD)
        .for_each(|warning| tell(&redaction.text(crate::report::prose::warning(warning))));
    if warnings.len() > TOLD {
        tell(&format!(
            "and {}; `mustread analyze --all` lists them",
            words::count(warnings.len() - TOLD, "more note")
        ));
    }
    if !case.cluster.coverage.complete {
        tell(crate::report::prose::INCOMPLETE);
    }
}
