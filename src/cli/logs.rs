//! `logs`. It reads twice: once to learn clocks, nodes and ids, and once for the lines.

use std::cell::RefCell;
use std::io;
use std::sync::atomic::Ordering::Relaxed;

use clap::ValueEnum;
use itertools::Itertools;
use serde::ser::{Error as _, SerializeSeq};
use serde::{Serialize, Serializer};

use super::args::{self, DataFormat};
use super::outcome::{Exit, tell, tell_gaps};
use super::{output, progress};
use crate::analysis::Judging;
use crate::error::Error;
use crate::input::{self};
use crate::logs::{LogLine, Logs, Merged, Query, Search, Source};
use crate::query::{Paging, Session};
use crate::report::formats::text::Page;
use crate::report::redact::Redactor;

/// This many lines are redacted and printed at a time.
const BATCH: usize = 10_000;

pub fn run(args: &args::Logs) -> Result<Exit, Error> {
    require_filter(args)?;
    let given = &args.view.cluster;
    given.shared.open(&given.inputs, Judging::None, true, |session| {
        let mut redactor = session.settings.redactor(session.case)?;
        let (mut merged, mut notes) = search(args, session, &mut redactor)?;
        notes.extend(paging(args, merged.frame.total).rest(merged.frame.total));
        given.shared.output.write(|out| write(args, &mut merged, &mut redactor, out))?;
        notes.iter().for_each(|note| tell(note));
        tell_gaps(session.case, &mut redactor);
        Ok(Exit::new(false, merged.frame.complete))
    })
}

pub fn require_filter(args: &args::Logs) -> Result<(), Error> {
    let message = "choose the lines with at least one of --grep, --pod, --namespace, --node, --source, --since or --until";
    if is_narrowed(args) { Ok(()) } else { Err(Error::Usage(message.to_owned())) }
}

/// The lines, and what is to be said beside them.
pub fn search(
    args: &args::Logs,
    Session { case, settings, inputs }: Session<'_>,
    redactor: &mut Redactor,
) -> Result<(Merged, Vec<String>), Error> {
    let filter = args.view.cluster.filter(case, &[])?;
    let usual: Vec<Source> =
        Source::value_variants().iter().copied().filter(|source| *source != Source::Audit).collect();
    let sources = if args.source.is_empty() { &usual } else { &args.source };
    let query = Query {
        filter: &filter,
        grep: args.grep.as_ref(),
        sources,
        folds: args.fold,
        context: args.context.into(),
    };
    let search = Search::new(case.cluster, query)?;
    let reading = settings.reading(sources.contains(&Source::Containers) || sources.contains(&Source::Other));
    reading.progress.store(0, Relaxed);
    progress::while_reading(inputs, &reading.progress, || {
        input::read(inputs, &reading, &settings.pool, &search)
    })?;
    let known = case.warnings();
    let losses = search.losses().into_iter().filter(|lost| {
        !known.iter().any(|own| own.path.as_ref() == Some(&lost.path) && own.message == lost.message)
    });
    let losses: Vec<String> = losses.map(|lost| format!("{}: {}", lost.path, lost.message)).collect();
    let (mut merged, mut total) = (search.finish().map_err(unsortable)?, 0);
    // A secret that one line gives away may stand bare in an earlier one.
    for batch in batches(&mut merged, Paging::default()).map_err(unsortable)? {
        let batch = batch.map_err(unsortable)?;
        total += batch.len();
        redactor.learn_from(&batch)?;
    }
    merged.frame.total = total;
    let empty = (total == 0).then(|| merged.frame.what_was_searched());
    let notes = filter.identified.iter().map(ToString::to_string).chain(empty).chain(losses);
    Ok((merged, notes.map(|note| redactor.text(&note)).collect()))
}

pub fn paging(args: &args::Logs, total: usize) -> Paging {
    args.tail.map_or(args.view.paging, |last| Paging { limit: None, offset: total.saturating_sub(last) })
}

fn is_narrowed(args: &args::Logs) -> bool {
    let given = &args.view.cluster;
    [&given.pod, &given.node, &given.namespace].iter().any(|names| !names.is_empty())
        || given.since.or(given.until).is_some()
        || args.grep.is_some()
        || !args.source.is_empty()
}

fn unsortable(error: io::Error) -> Error {
    Error::Usage(format!("cannot sort the lines in the temporary folder: {error}"))
}

pub fn write(
    args: &args::Logs,
    merged: &mut Merged,
    redactor: &mut Redactor,
    writer: output::Writer<'_>,
) -> io::Result<()> {
    let (out, frame) = (&args.view.cluster.shared.output, merged.frame.clone());
    let mut redacted = batches(merged, paging(args, frame.total))?
        .map(|batch| redactor.document(batch?).map_err(io::Error::other));
    match args.view.format {
        DataFormat::Json => {
            output::json(writer, &Logs { frame, lines: Streamed(RefCell::new(redacted.flatten_ok())) })
        }
        DataFormat::Text => redacted.try_for_each(|batch| {
            let mut page = Page::default();
            batch?.iter().for_each(|line| line.print(&mut page, args.places));
            out.write_coloured(writer, &page.finish())
        }),
    }
}

fn batches(
    merged: &mut Merged,
    paging: Paging,
) -> io::Result<impl Iterator<Item = io::Result<Vec<LogLine>>>> {
    Ok(paging.of(merged.lines()?).batching(|lines| {
        let batch: io::Result<Vec<LogLine>> = lines.take(BATCH).collect();
        Some(batch).filter(|batch| !batch.as_ref().is_ok_and(Vec::is_empty))
    }))
}

/// A list that is written as it is made.
struct Streamed<I>(RefCell<I>);

impl<I: Iterator<Item = io::Result<LogLine>>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        self.0.borrow_mut().try_for_each(|line| list.serialize_element(&line.map_err(S::Error::custom)?))?;
        list.end()
    }
}
