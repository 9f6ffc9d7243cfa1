//! Reads the inputs again, and keeps the lines that the filters choose.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::quality::FixedState;
use itertools::Itertools;
use regex::Regex;

use super::document::{Frame, Searched, Source, Writer};
use super::found::{File, Found};
use super::mentions::Mentions;
use super::merge::Merged;
use super::sorter::{HELD_BYTES, Sorter};
use super::writers::{Author, Writers};
use crate::error::Error;
use crate::input::{Chunk, Piece, Sink};
use crate::model::{Member, Problem, Role, Time};
use crate::parse::line::{Entry, Line, Lines};
use crate::parse::{self, ListedEvent, Mask};
use crate::report::{Filter, SCHEMA_VERSION, non_empty};
use crate::timeline::Cluster;

/// Which lines are wanted.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub filter: &'a Filter,
    pub grep: Option<&'a Regex>,
    pub sources: &'a [Source],
    pub folds: bool,
    /// How many lines around a match of `grep` come with it.
    pub context: usize,
}

pub struct Search<'a> {
    cluster: &'a Cluster<'a>,
    query: Query<'a>,
    writers: Writers<'a>,
    /// Absent unless pods are chosen.
    mentions: Option<Mentions<'a>>,
    sorter: Sorter,
    searched: Mutex<BTreeMap<Source, Searched>>,
    problems: Mutex<Vec<Problem>>,
}

/// Where the reading of one chunk stands.
struct Cursor<'m> {
    member: &'m Member,
    source: Source,
    lines_before: u64,
    /// The last entry's host, its writer, and its time.
    host: String,
    author: Author,
    time: Option<Time>,
    /// The numbers of the lines that match, in order, where those around them are wanted too.
    matches: Vec<i64>,
    /// Made when the first of this writer's lines is kept.
    file: Option<Arc<File>>,
}

impl<'a> Search<'a> {
    pub fn new(cluster: &'a Cluster<'a>, query: Query<'a>) -> Result<Search<'a>, Error> {
        let searched = query.sources.iter().map(|&source| (source, Searched { source, files: 0, lines: 0 }));
        Ok(Search {
            cluster,
            query,
            writers: Writers::new(cluster),
            mentions: query
                .filter
                .chooses_pods()
                .then(|| Mentions::new(cluster, query.filter))
                .transpose()?,
            sorter: Sorter::new(HELD_BYTES),
            searched: Mutex::new(searched.collect()),
            problems: Mutex::default(),
        })
    }

    /// What this reading lost. It opens more logs than the first, and a file may have gone since.
    pub fn losses(&self) -> Vec<Problem> {
        let problems = self.problems.lock().unwrap_or_else(PoisonError::into_inner);
        problems.iter().filter(|problem| problem.loss.is_damage()).cloned().sorted().collect()
    }

    pub fn finish(self) -> io::Result<Merged> {
        let complete = self.cluster.coverage.complete && self.losses().is_empty();
        let searched =
            self.searched.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect();
        let frame = Frame { schema_version: SCHEMA_VERSION, complete, searched, total: 0 };
        Merged::new(frame, self.sorter.finish()?, self.query.folds)
    }

    fn keep(&self, source: Source, is_first: bool, lines: u64, found: Vec<Found>) {
        if let Some(searched) = self.searched.lock().unwrap_or_else(PoisonError::into_inner).get_mut(&source)
        {
            (searched.files, searched.lines) = (searched.files + u64::from(is_first), searched.lines + lines);
        }
        self.sorter.add(found);
    }

    fn search_lines(&self, member: &Member, source: Source, chunk: &Chunk<'_>) {
        if !self.query.sources.contains(&source) {
            return;
        }
        let author = self.writers.author(member, "");
        let mut cursor = Cursor {
            member,
            source,
            lines_before: chunk.lines_before,
            host: String::new(),
            author,
            time: None,
            file: None,
            matches: self.matches(chunk),
        };
        // A line with no time goes with the one before it, which may be another chunk's.
        let before = Lines::of(&Chunk { own: 0..chunk.own.start, ..*chunk });
        let earlier: Vec<Line<'_>> = before.iter().collect();
        earlier.iter().rev().find(|line| {
            first_entry(line, source, |entry| self.advance(&mut cursor, entry));
            cursor.time.is_some()
        });
        let (mut found, mut lines) = (Vec::new(), 0);
        for line in Lines::of(chunk).iter() {
            lines += 1;
            let kept = first_entry(&line, source, |entry| self.consider(&mut cursor, &line, entry));
            found.extend(kept.unwrap_or_else(|| self.consider(&mut cursor, &line, &Entry::bare(line.text))));
        }
        self.keep(source, chunk.lines_before == 0, lines, found);
    }

    /// A neighbouring chunk's lines have numbers below 1, or past the last.
    fn matches(&self, chunk: &Chunk<'_>) -> Vec<i64> {
        let Some(grep) = self.query.grep.filter(|_| self.query.context > 0) else { return Vec::new() };
        let first = 1 - chunk.text[..chunk.own.start].lines().count() as i64;
        (first..)
            .zip(chunk.text.lines())
            .filter(|(_, text)| grep.is_match(text))
            .map(|(number, _)| number)
            .collect()
    }

    fn search_calls(&self, member: &Member, chunk: &Chunk<'_>) {
        if !self.query.sources.contains(&Source::Audit) {
            return;
        }
        let file = Arc::new(File {
            input: member.input,
            path: member.path.clone(),
            source: Source::Audit,
            writer: Writer::default(),
        });
        let lines = (chunk.lines_before + 1..).zip(chunk.text[chunk.own.clone()].lines());
        let consider = |(number, whole): (u64, &str)| {
            let text = Some(parse::without_bodies(whole))
                .filter(|text| self.query.grep.is_none_or(|grep| grep.is_match(text)))?;
            let time = parse::call_time(whole);
            let is_chosen = self.mentions.as_ref().is_none_or(|mentions| mentions.are_in(text, time, member));
            (is_chosen && self.is_in_window(time))
                .then(|| self.found(Arc::clone(&file), (number, text.to_owned()), time, text))
        };
        self.keep(
            Source::Audit,
            chunk.lines_before == 0,
            lines.clone().count() as u64,
            lines.filter_map(consider).collect(),
        );
    }

    /// Says whether the entry has a time of its own.
    fn advance(&self, cursor: &mut Cursor<'_>, entry: &Entry<'_>) -> bool {
        if !entry.prefix.host.is_empty() && entry.prefix.host != cursor.host {
            entry.prefix.host.clone_into(&mut cursor.host);
            (cursor.author, cursor.file) = (self.writers.author(cursor.member, &cursor.host), None);
        }
        let time = self.writers.time(cursor.author, entry);
        cursor.time = time.or(cursor.time);
        time.is_some()
    }

    fn consider(&self, cursor: &mut Cursor<'_>, line: &Line<'_>, entry: &Entry<'_>) -> Option<Found> {
        let has_own_time = self.advance(cursor, entry);
        let Cursor { member, source, lines_before, author, time, .. } = *cursor;
        let (number, context) = (i64::from(line.number), self.query.context as i64);
        let is_near = cursor
            .matches
            .get(cursor.matches.partition_point(|own| *own < number - context))
            .is_some_and(|own| *own <= number + context);
        let is_wanted = self.query.grep.is_none_or(|grep| is_near || grep.is_match(line.text) || grep.is_match(entry.body))
            && self.is_in_window(time)
            && self.is_chosen(member, author, entry.body, time)
            && !line.text.trim().is_empty()
            // The lines of a multi-line value come with the line that opens it.
            && !(source == Source::Journals && has_own_time && entry.is_continuation() && line.continues_value(entry));
        if !is_wanted {
            return None;
        }
        let file = cursor.file.get_or_insert_with(|| {
            Arc::new(File {
                input: member.input,
                path: member.path.clone(),
                source,
                writer: self.writers.names(author, member),
            })
        });
        let numbered = |(number, text): (u32, &str)| (lines_before + u64::from(number), text.to_owned());
        let further = if source == Source::Journals { line.value_lines(entry) } else { Vec::new() };
        let found = self.found(Arc::clone(file), numbered((line.number, line.text)), time, entry.body);
        Some(Found { has_own_time, further: further.into_iter().map(numbered).collect(), ..found })
    }

    fn found(
        &self,
        file: Arc<File>,
        (number, text): (u64, String),
        time: Option<Time>,
        message: &str,
    ) -> Found {
        let hasher = FixedState::default();
        let wording = self.query.folds.then(|| hasher.hash_one((&file.writer, Mask::Counters.hash(message))));
        let message = hasher.hash_one((&file.writer, message));
        let micros = time.map(Time::unix_micros);
        Found {
            micros,
            has_own_time: true,
            file,
            number,
            text,
            further: Vec::new(),
            event: None,
            message,
            wording,
        }
    }

    fn is_in_window(&self, time: Option<Time>) -> bool {
        let filter = self.query.filter;
        time.map_or(!filter.has_window(), |time| filter.window().contains(time))
    }

    /// A pod's lines are its own output, and those that name it. A controller that names it may run on any node.
    fn is_chosen(&self, member: &Member, author: Author, body: &str, time: Option<Time>) -> bool {
        let (filter, log) = (self.query.filter, member.container_log());
        let is_on_node = filter.has_node(author.node);
        let Some(mentions) = &self.mentions else { return is_on_node };
        let is_own = match author.pod {
            Some(pod) => filter.names_pod(pod, self.cluster.pod(pod)),
            None => log.is_some_and(|log| filter.names_unknown_pod(&log.namespace, &log.pod)),
        };
        (is_own && is_on_node) || ((is_on_node || log.is_some()) && mentions.are_in(body, time, member))
    }

    fn search_events(&self, member: &Member, text: &str) {
        if !self.query.sources.contains(&Source::Events) {
            return;
        }
        let events = parse::events_in(text);
        let (total, found) =
            (events.len() as u64, events.into_iter().filter_map(|event| self.consider_event(member, event)));
        self.keep(Source::Events, total > 0, total, found.collect());
    }

    /// An Event that repeats stands at its first time, or at its last if only that is in the window.
    fn consider_event(&self, member: &Member, event: ListedEvent) -> Option<Found> {
        let (filter, ListedEvent { namespace, name, .. }) = (self.query.filter, &event);
        let (is_of_pod, first) = (event.kind == "Pod", event.seen.from);
        let pod = self.cluster.life_at(namespace, name, &event.uid, first).filter(|_| is_of_pod);
        let host = if event.kind == "Node" { name } else { &event.host };
        let node = pod.and_then(|pod| self.cluster.pod(pod).node).or_else(|| self.cluster.node_named(host));
        let is_own = match pod {
            Some(pod) => filter.names_pod(pod, self.cluster.pod(pod)),
            None => (is_of_pod || filter.given.pod.is_empty()) && filter.names_unknown_pod(namespace, name),
        };
        let is_chosen = match &self.mentions {
            Some(mentions) => {
                (is_own && filter.has_node(node))
                    || mentions.are_in(&format!("{namespace} {}", event.message), Some(first), member)
            }
            None => filter.has_node(node),
        };
        let words = event.to_string();
        let matches =
            self.query.grep.is_none_or(|grep| grep.is_match(&words) || grep.is_match(&event.message));
        if !is_chosen || !matches || !filter.window().overlaps(event.seen) {
            return None;
        }
        let writer = Writer {
            node: self.cluster.node_name(node).map(str::to_owned),
            namespace: non_empty(namespace),
            pod: non_empty(name).filter(|_| is_of_pod),
            container: non_empty(&event.container),
        };
        let file = File { input: member.input, path: member.path.clone(), source: Source::Events, writer };
        let time =
            [first, event.seen.to].into_iter().find(|time| self.is_in_window(Some(*time))).unwrap_or(first);
        let found = self.found(
            Arc::new(file),
            (event.line, event.text),
            Some(time).filter(|time| !time.is_age()),
            &words,
        );
        Some(Found { event: Some(words), ..found })
    }
}

/// What `visit` makes of the entry that a line holds, if it holds one. A paste may have several in a line.
fn first_entry<T>(line: &Line<'_>, source: Source, mut visit: impl FnMut(&Entry<'_>) -> T) -> Option<T> {
    if source == Source::Containers {
        return line.container_entry().map(|entry| visit(&entry));
    }
    let mut made = None;
    line.entries(&mut |entry| made = made.take().or_else(|| Some(visit(entry))));
    made
}

impl Sink for Search<'_> {
    fn recognise(&self, head: &str) -> Option<Role> {
        parse::recognise(head)
    }

    fn is_node_log(&self, text: &str) -> bool {
        parse::has_node_wording(text)
    }

    fn accept(&self, member: &Arc<Member>, piece: Piece<'_>) {
        match (piece, &member.role) {
            (Piece::Lines(chunk), Role::Journal) => self.search_lines(member, Source::Journals, &chunk),
            (Piece::Lines(chunk), Role::ContainerLog(_)) => {
                self.search_lines(member, Source::Containers, &chunk)
            }
            (Piece::Lines(chunk), Role::AuditLog) => self.search_calls(member, &chunk),
            (Piece::Lines(chunk), _) => self.search_lines(member, Source::Other, &chunk),
            (Piece::Whole(text), Role::KernelLog) => {
                self.search_lines(member, Source::Journals, &Chunk::whole(text))
            }
            (Piece::Whole(text), Role::ObjectsOrJournal) if parse::is_running_text(text) => {
                self.search_lines(member, Source::Journals, &Chunk::whole(text));
            }
            (Piece::Whole(text), Role::Objects | Role::ObjectsOrJournal) => self.search_events(member, text),
            _ => {}
        }
    }

    fn problem(&self, problem: Problem) {
        self.problems.lock().unwrap_or_else(PoisonError::into_inner).push(problem);
    }
}
