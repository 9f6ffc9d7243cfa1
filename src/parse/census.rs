//! Counts the error lines of any log by their templates, whether or not a wording knows them.

use foldhash::HashMap;

use super::line::{Entry, Level, Line, Lines};
use super::sources::{self, last_error};
use super::store::batch::Batch;
use super::text::{errors, scan};
use super::unknown;
use crate::model::{ErrorTally, Member, Origin, Role};

pub fn count_errors(lines: &Lines<'_>, member: &Member, batch: &mut Batch) {
    let mut census = Census { batch, indices: HashMap::default() };
    for line in lines.iter() {
        match member.role {
            Role::Journal | Role::ObjectsOrJournal => {
                _ = line.entries(&mut |entry| census.of_journal(&line, entry))
            }
            _ => census.of_program(&line),
        }
    }
}

/// A namespace and a name.
type PodName = (String, String);
/// A unit, a pod and a template.
type Key = (String, Option<PodName>, String);

struct Census<'b> {
    batch: &'b mut Batch,
    indices: HashMap<(String, Key), usize>,
}

impl Census<'_> {
    fn of_journal(&mut self, line: &Line<'_>, entry: &Entry<'_>) {
        let origin = sources::origin(sources::of_entry(entry), entry);
        let Some((_, unit, message)) = unknown::error_in(entry, origin) else { return };
        let pod = scan::subject(entry.body).0;
        let pod = (!pod.namespace.is_empty() && !pod.name.is_empty())
            .then(|| (pod.namespace.to_owned(), pod.name.to_owned()));
        self.add(line, entry, origin, (unit, pod), &message);
    }

    fn of_program(&mut self, line: &Line<'_>) {
        let entry = line.container_entry().unwrap_or(Entry::bare(line.text));
        if unknown::level(&entry, Origin::OtherUnit) >= Some(Level::Error) {
            self.add(line, &entry, Origin::ContainerLog, ("", None), &last_error::message(&entry));
        }
    }

    fn add(
        &mut self,
        line: &Line<'_>,
        entry: &Entry<'_>,
        origin: Origin,
        (unit, pod): (&str, Option<PodName>),
        message: &str,
    ) {
        let (Census { batch, indices }, stamp) = (self, entry.stamp().map(|(stamp, _)| stamp));
        let message = &batch.secrets.apply(message);
        let key = (unit.to_owned(), pod, errors::template(message));
        let index = *indices.entry((entry.prefix.host.to_owned(), key)).or_insert_with_key(|(host, key)| {
            let ((unit, pod, template), stream) =
                (key.clone(), batch.stream(host, origin, entry.writer_pid(origin)));
            let (line, message) =
                (batch.text.keep(line.number, line.text, entry.offset), errors::brief(message));
            batch.extras.error_tallies.push(ErrorTally {
                stream,
                unit,
                pod,
                template,
                count: 0,
                first: stamp,
                last: stamp,
                line,
                message,
            });
            batch.extras.error_tallies.len() - 1
        });
        let tally = &mut batch.extras.error_tallies[index];
        (tally.count, tally.last) = (tally.count + 1, stamp.or(tally.last));
    }
}
