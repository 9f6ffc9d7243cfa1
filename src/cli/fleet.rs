//! `sweep` and `diff`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::args::{Diff, ProseFormat, Sweep, SweepFormat};
use super::outcome::{Exit, gate, tell};
use super::{output, progress};
use crate::Verdict;
use crate::analysis::Settings;
use crate::error::Error;
use crate::fleet::run::Run;
use crate::fleet::sweep::{self, Outcome, Tally};
use crate::fleet::{diff, diff_render, render};
use crate::input::Input;
use crate::report::formats::text::findings::Detail;
use crate::report::formats::{html, prose};

pub fn sweep(args: &Sweep) -> Result<Exit, Error> {
    let names = names_of_runs(args)?;
    let mut settings = args.shared.settings(&[&names, args.from_file.as_slice()].concat())?;
    settings.grep.clone_from(&args.grep);
    let runs: Vec<Input> = names.iter().map(|name| Input::from_argument(name)).collect();
    let (done, out) = (AtomicU64::new(0), &args.shared.output);
    let mut redactor = args.shared.redactor(&runs)?;
    let mut count = |mut rows: Option<output::Writer<'_>>| {
        let mut tally = Tally::new(&settings.grep);
        let mut each = |run: String, outcome: Outcome| -> Result<(), Stop> {
            let (run, outcome) = (redactor.text(&run), outcome.map_err(|reason| redactor.text(&reason)));
            // Once the reader has gone there is no use in going on.
            rows.iter_mut()
                .try_for_each(|out| output::json_lines(*out, &sweep::rows(&run, &outcome)))
                .map_err(Stop::Output)?;
            tally.add(run, outcome);
            Ok(())
        };
        progress::while_sweeping(runs.len(), &done, || {
            sweep::each_run(
                &runs,
                &settings,
                args.cache.as_deref(),
                &|| _ = done.fetch_add(1, Relaxed),
                &mut each,
            )
        })?;
        Ok::<_, Stop>(some_were_read(tally.finish())?)
    };
    if args.format == SweepFormat::Jsonl {
        let mut is_complete = true;
        out.write(|out| {
            count(Some(out)).map(|total| is_complete = total.incomplete == 0).map_err(Stop::into_io)
        })?;
        return Ok(Exit::new(false, is_complete));
    }
    let total = count(None).map_err(|stop| Error::Usage(stop.into_io().to_string()))?;
    match args.format {
        SweepFormat::Text => out.coloured(&render::sweep_text(&total, args.all))?,
        SweepFormat::Markdown => out.plain(&render::sweep_markdown(&total, args.all))?,
        SweepFormat::Html => {
            let page = crate::fleet::page::SweepPage::new(&total, args.all);
            out.write(|out| out.write_all(html::sweep_page(&page)?.as_bytes()))?
        }
        SweepFormat::Json | SweepFormat::Jsonl => out.json(&total)?,
    }
    Ok(Exit::new(false, total.incomplete == 0))
}

fn some_were_read(total: sweep::Sweep) -> Result<sweep::Sweep, Error> {
    match (total.runs, &total.unreadable[..]) {
        (0, [only]) => Err(Error::input(&only.run, &only.reason)),
        (0, all @ [first, ..]) => Err(Error::input(
            &first.run,
            format!("{}; none of the {} runs could be read", first.reason, all.len()),
        )),
        _ => Ok(total),
    }
}

/// Why a sweep ends early.
enum Stop {
    Failed(Error),
    Output(std::io::Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

impl Stop {
    fn into_io(self) -> std::io::Error {
        match self {
            Stop::Failed(error) => std::io::Error::other(error),
            Stop::Output(error) => error,
        }
    }
}

fn names_of_runs(args: &Sweep) -> Result<Vec<PathBuf>, Error> {
    let mut names = args.runs.clone();
    if let Some(list) = &args.from_file {
        let text = if list == Path::new("-") {
            crate::input::text::read_to_string(std::io::stdin())
        } else {
            std::fs::File::open(list).and_then(crate::input::text::read_to_string)
        };
        let text = text.map_err(|error| Error::input(list.display(), error))?;
        names.extend(
            text.lines()
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .map(PathBuf::from),
        );
        if names.is_empty() {
            return Err(Error::input(list.display(), "lists no runs"));
        }
    }
    // Lists from overlapping searches repeat runs, which would raise their signatures' share.
    let mut listed = HashSet::new();
    names.retain(|name| listed.insert(name.clone()));
    Ok(names)
}

pub fn diff(args: &Diff) -> Result<Exit, Error> {
    let settings = args.shared.settings(&[args.good.clone(), args.bad.clone()])?;
    let (settings, out) = (Settings { counts_errors: true, ..settings }, &args.shared.output);
    let inputs = [&args.good, &args.bad].map(|name| Input::from_argument(name));
    let load = || Ok::<_, Error>((Run::load(&inputs[0], &settings)?, Run::load(&inputs[1], &settings)?));
    let (good, bad) = progress::while_reading(&inputs, &settings.reading.progress, load)?;
    let mut redactor = args.shared.redactor(&inputs)?;
    let [good_name, bad_name] = inputs.map(|input| redactor.text(&input.to_string()));
    let changes = diff::diff((good_name, good), (bad_name, bad));
    match args.format {
        ProseFormat::Text => {
            out.coloured(&diff_render::text(&changes, Detail { all: args.all, lines: false }))?
        }
        ProseFormat::Markdown => out.plain(&diff_render::markdown(&changes, args.all))?,
        ProseFormat::Json => out.json(&changes)?,
    }
    let complete = changes.good.complete && changes.bad.complete;
    if !complete {
        tell(prose::INCOMPLETE);
    }
    let worst = changes.new.iter().chain(&changes.worse).map(|change| change.severity).max();
    let is_inconclusive = [changes.good.verdict, changes.bad.verdict].contains(&Verdict::Inconclusive);
    Ok(gate(args.fail_on, worst, is_inconclusive, complete))
}
