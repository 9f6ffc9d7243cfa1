//! `logs`: a second reading of the inputs, for the raw lines about some pods or from some nodes.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use aho_corasick::AhoCorasick;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::input::{Chunk, Member, Piece, Problem, Role, Sink};
use crate::label::is_label_char;
use crate::parse::line::{Entry, Line, Lines};
use crate::parse::{self, StreamId};
use crate::report::model::Citation;
use crate::report::{Case, Filter, SCHEMA_VERSION};
use crate::time::{Duration, Time, Window};
use crate::timeline::{Cluster, NodeId, Pod};

/// conmon and the kernel print only the start of an id.
const ID_PREFIX: usize = 12;

/// What `logs` prints.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Logs {
    pub schema_version: u32,
    /// False if an archive was cut short or corrupt, or a limit was reached.
    pub complete: bool,
    /// In order of time. Their `text` is never cut.
    pub lines: Vec<LogLine>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LogLine {
    #[serde(flatten)]
    pub citation: Citation,
    /// With `--fold`, how many lines of this wording there are.
    pub count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_time: Option<Time>,
}

/// Something in a line that shows whom it is about.
enum Sign<'a> {
    Id,
    Name(Lives<'a>),
}

/// The chosen lives of one name, by namespace.
type Lives<'a> = HashMap<&'a str, Vec<&'a Pod<'a>>>;

pub struct Search<'a> {
    cluster: &'a Cluster<'a>,
    filter: &'a Filter,
    grep: Option<&'a Regex>,
    /// Absent when every line of the chosen nodes is wanted.
    signs: Option<(AhoCorasick, Vec<Sign<'a>>)>,
    streams: HashMap<(usize, &'a str, &'a str), StreamId>,
    found: Mutex<Vec<Found>>,
}

/// One entry, with the further lines of its record.
struct Found {
    time: Option<Time>,
    node: Option<NodeId>,
    body: String,
    member: Arc<Member>,
    lines: Vec<(u64, String)>,
}

/// The namespaces' lives that a line could mean. Where a name is in many, the line must say which.
fn candidates<'l, 'a>(lives: &'l Lives<'a>, body: &str, member: &Member) -> Vec<&'l Vec<&'a Pod<'a>>> {
    if lives.len() <= 2 {
        return lives.values().collect();
    }
    let operators = if let Role::OperatorLog(_, operand) = member.role { operand.namespace() } else { "" };
    let words = body.split(|character| !is_label_char(character));
    words.chain([operators, ""]).filter_map(|word| lives.get(word)).collect()
}

impl<'a> Search<'a> {
    pub fn new(case: &Case<'a>, filter: &'a Filter, grep: Option<&'a Regex>) -> Result<Search<'a>, Error> {
        let cluster = case.cluster;
        let mut words: Vec<(String, Sign<'a>)> = Vec::new();
        let mut names: HashMap<&str, Lives<'_>> = HashMap::new();
        for (_, pod) in
            cluster.each_pod().filter(|(id, pod)| filter.chooses_pods() && filter.names_pod(*id, pod))
        {
            // A cgroup's name has the UID with underscores.
            let uids = pod
                .uid
                .iter()
                .chain(&pod.mirror_uids)
                .flat_map(|uid| [(*uid).to_owned(), uid.replace('-', "_")]);
            let ids = pod.ids.iter().filter_map(|id| id.get(..ID_PREFIX)).map(str::to_owned);
            words.extend(uids.chain(ids).filter(|word| word.len() >= ID_PREFIX).map(|word| (word, Sign::Id)));
            names.entry(pod.name).or_default().entry(pod.namespace).or_default().push(pod);
        }
        words.extend(names.into_iter().map(|(name, lives)| (name.to_owned(), Sign::Name(lives))));
        let (words, signs): (Vec<_>, Vec<_>) = words.into_iter().unzip();
        let finder = AhoCorasick::new(words)
            .map_err(|error| Error::Usage(format!("too many pods are chosen: {error}")))?;
        let mut streams = HashMap::new();
        for (id, input, path, host) in cluster.calendar.streams() {
            let known: &mut StreamId = streams.entry((input, path, host)).or_insert(id);
            *known = if cluster.node_of(*known) < cluster.node_of(id) { id } else { *known };
        }
        Ok(Search {
            cluster,
            filter,
            grep,
            signs: filter.chooses_pods().then_some((finder, signs)),
            streams,
            found: Mutex::default(),
        })
    }

    fn search(&self, member: &Arc<Member>, chunk: &Chunk<'_>) {
        let mut found = Vec::new();
        for line in Lines::of(chunk).iter() {
            let mut kept = None;
            let mut consider = |entry: &Entry<'_>| {
                kept = kept.take().or_else(|| self.keep(member, &line, entry, chunk.lines_before))
            };
            match member.role {
                Role::Journal | Role::ObjectsOrJournal => _ = line.entries(&mut consider),
                _ => line.container_entry().iter().for_each(consider),
            }
            found.extend(kept);
        }
        self.found.lock().unwrap_or_else(PoisonError::into_inner).append(&mut found);
    }

    fn keep(
        &self,
        member: &Arc<Member>,
        line: &Line<'_>,
        entry: &Entry<'_>,
        lines_before: u64,
    ) -> Option<Found> {
        let is_journal = !member.role.is_rollout_log();
        // The lines of a multi-line value come with the line that opens it.
        if (self.signs.is_none() && !is_journal)
            || (is_journal && entry.is_continuation() && line.continues_value(entry))
        {
            return None;
        }
        let stream = self.streams.get(&(member.input, member.path.as_str(), entry.prefix.host)).copied();
        let node = stream.and_then(|stream| self.cluster.node_of(stream));
        let time =
            entry.stamp().zip(stream).map(|((stamp, _), stream)| self.cluster.calendar.settle(stream, stamp));
        let is_wanted = (self.filter.has_node(node) || !is_journal)
            && time.map_or(self.filter.given.since.or(self.filter.given.until).is_none(), |time| {
                self.filter.window().contains(time)
            })
            && self.is_about(entry.body, time, member)
            && self.grep.is_none_or(|grep| grep.is_match(line.text) || grep.is_match(entry.body));
        is_wanted.then(|| {
            let lines = [(line.number, line.text)].into_iter().chain(line.value_lines(entry));
            let lines =
                lines.map(|(number, text)| (lines_before + u64::from(number), text.to_owned())).collect();
            Found { time, node, body: entry.body.to_owned(), member: Arc::clone(member), lines }
        })
    }

    fn is_about(&self, body: &str, time: Option<Time>, member: &Member) -> bool {
        let Some((finder, signs)) = &self.signs else { return true };
        finder.find_overlapping_iter(body).any(|found| match &signs[found.pattern()] {
            Sign::Id => true,
            Sign::Name(lives) => candidates(lives, body, member).into_iter().any(|lives| {
                lives.first().is_some_and(|pod| self.names(pod, body, found.range(), member))
                    && lives.iter().any(|pod| self.is_life_at(pod, lives.len(), time))
            }),
        })
    }

    /// Whether the name at `range` means this pod, and not a container or a pod of another namespace.
    fn names(&self, pod: &Pod<'_>, body: &str, range: std::ops::Range<usize>, member: &Member) -> bool {
        let (before, after) = (&body[..range.start], &body[range.end..]);
        let is_whole = |before: &str, after: &str| {
            !before.ends_with(is_label_char)
                && !after.strip_prefix('.').unwrap_or(after).starts_with(is_label_char)
        };
        let qualifier = before
            .strip_suffix('/')
            .and_then(|before| before.rsplit(|character| !is_label_char(character)).next());
        if !is_whole(before, after)
            || qualifier.is_some_and(|word| {
                word != pod.namespace && !matches!(word, "pod" | "pods") && !pod.namespace.is_empty()
            })
        {
            return false;
        }
        let has_namespace = body
            .match_indices(pod.namespace)
            .any(|(at, word)| is_whole(&body[..at], &body[at + word.len()..]));
        let is_operators =
            matches!(member.role, Role::OperatorLog(_, operand) if operand.namespace() == pod.namespace);
        let is_called_pod = ["podName=\"", "pod \"", "pod \\\""].iter().any(|key| before.ends_with(key));
        let is_container = before.ends_with("ontainerName=\"")
            || before.ends_with("container=")
            || before.ends_with("for \\\"");
        !is_container
            && (has_namespace
                || is_operators
                || (self.cluster.namespace_of(pod.name).is_some() && (is_called_pod || pod.name.len() >= 16)))
    }

    /// A name alone is this life's only while it lived, unless every life of the name was chosen.
    fn is_life_at(&self, pod: &Pod<'_>, chosen: usize, time: Option<Time>) -> bool {
        chosen >= self.cluster.lives(pod.namespace, pod.name).count()
            || time.is_none_or(|time| {
                Window::new(pod.first_seen(), pod.seen_until).widened(Duration::SECOND).contains(time)
            })
    }

    pub fn finish(self, fold: bool) -> Logs {
        let mut found = self.found.into_inner().unwrap_or_else(PoisonError::into_inner);
        let place = |found: &Found| (found.member.input, found.member.path.clone());
        found.sort_by_cached_key(|found| (found.time, place(found), found.lines[0].0));
        // Overlapping files hold the same lines. Within one file, a line that comes twice is shown twice.
        let mut first_place = HashMap::new();
        found.retain(|found| {
            *first_place.entry((found.time, found.node, found.body.clone())).or_insert_with(|| place(found))
                == place(found)
        });

        let (mut lines, mut by_wording, mut shown): (Vec<LogLine>, HashMap<_, usize>, _) =
            (Vec::new(), HashMap::new(), HashSet::new());
        for found in found {
            let index = if fold {
                *by_wording.entry((found.node, parse::without_numbers(&found.body))).or_insert(lines.len())
            } else {
                lines.len()
            };
            if let Some(first) = lines.get_mut(index) {
                (first.count, first.last_time) = (first.count + 1, found.time);
                continue;
            }
            let (input, path) = place(&found);
            for (line, text) in found
                .lines
                .into_iter()
                .filter(|(line, _)| shown.insert((input, Arc::as_ptr(&found.member), *line)))
            {
                lines.push(LogLine {
                    citation: Citation { time: found.time, input, path: path.clone(), line, text },
                    count: 1,
                    last_time: None,
                });
            }
        }
        Logs { schema_version: SCHEMA_VERSION, complete: self.cluster.coverage.complete, lines }
    }
}

impl Sink for Search<'_> {
    fn recognise(&self, head: &[u8]) -> Option<Role> {
        parse::recognise(head)
    }

    fn accept(&self, member: &Arc<Member>, piece: Piece<'_>) {
        match piece {
            Piece::Lines(chunk) => self.search(member, &chunk),
            // The first reading found log lines in it.
            Piece::Whole(bytes)
                if member.role == Role::ObjectsOrJournal
                    && self
                        .cluster
                        .nodes
                        .iter()
                        .flat_map(|node| &node.journals)
                        .any(|journal| journal.path == member.path) =>
            {
                self.search(member, &Chunk::whole(bytes));
            }
            _ => {}
        }
    }

    /// The first reading has reported them.
    fn problem(&self, _: Problem) {}
}

impl Logs {
    pub fn text(&self, with_places: bool) -> String {
        let mut page = crate::report::text::Page::default();
        for LogLine { citation, count, last_time } in &self.lines {
            let place =
                if with_places { format!("{}:{}: ", citation.path, citation.line) } else { String::new() };
            let repeats = if *count > 1 {
                format!("  [×{count}, last at {}]", last_time.map(Time::clock).unwrap_or_default())
            } else {
                String::new()
            };
            page.raw(&place, &citation.text, &repeats);
        }
        page.finish()
    }
}
