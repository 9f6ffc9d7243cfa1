//! What the forms have found in one text so far, and what they tell each other.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use itertools::Itertools;

use super::build::Object;
use super::command::Prompt;
use super::row::Row;
use super::table::Header;
use crate::model::{ContainerLog, Kind, Shown, Stamp, Time, WholeList, is_cluster_scoped};

#[derive(Clone, Default)]
pub struct Subject {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub node: String,
}

/// Something that a row says of a service or a program.
pub struct Statement {
    /// Where in the text.
    pub at: usize,
    pub host: String,
    pub stamp: Stamp,
    pub kind: Kind,
    pub unit: String,
    pub detail: String,
}

/// An object as one form shows it.
pub struct Seen {
    pub shown: Shown,
    /// It stands where a bug's template asks what should have happened.
    pub is_expected: bool,
    pub object: Object,
}

/// A log within other text.
pub struct DumpedLog {
    /// None for the kernel's.
    pub log: Option<ContainerLog>,
    /// Its place in the text, and how many lines precede it.
    pub range: Range<usize>,
    pub lines_before: u32,
}

/// What the installer has said since it last succeeded.
#[derive(Default)]
pub struct Install {
    /// Each with its operator.
    pub conditions: Vec<(String, Object)>,
    pub errors: Vec<Statement>,
}

#[derive(Default)]
pub struct Collected {
    pub prompt: Prompt,
    /// How many commands there have been, and the last whose output was taken for a log.
    pub commands: usize,
    pub logged_command: usize,
    /// The kind and the header of the table under this command, and the number of its last row.
    pub table: Option<(String, Header, u32)>,
    pub is_expectation: bool,

    pub is_of_installer: bool,
    pub has_running_unit: bool,
    /// The text is one file of a folder.
    pub is_among_others: bool,
    pub install: Install,
    pub logs: Vec<DumpedLog>,
    pub statements: Vec<Statement>,
    pub objects: Vec<Seen>,
    /// The pods that a table of Events shows to have had no node.
    pub unscheduled: Vec<Object>,
    pub lists: HashSet<WholeList>,
    /// The numbers of the rows that give ages and no dates.
    pub aged: Vec<u32>,
    pub rejoined: BTreeMap<u32, String>,
    /// Up to these rows, a form has looked and found none of its own. Looking again would take quadratic time.
    pub no_document_until: u32,
    pub no_description_until: u32,
    pub no_wrapping_until: u32,
    /// What the rows up to this one were about.
    subject: Option<(u32, Subject)>,
}

/// The name of what no row names.
const UNNAMED: &str = "(unnamed)";
pub const UNKNOWN_KIND: &str = "Object";
/// Only so many objects back is a pod looked for, so that a long text takes no quadratic time.
const RECENT: usize = 2000;

impl Statement {
    /// An error that gives no time.
    pub fn error(row: &Row<'_>, unit: &str, detail: &str) -> Statement {
        Statement {
            at: row.at,
            host: String::new(),
            stamp: Stamp::of_field(Time::default()),
            kind: Kind::Unrecognised { is_fatal: true },
            unit: unit.to_owned(),
            detail: detail.to_owned(),
        }
    }
}

impl Collected {
    pub fn add(&mut self, shown: Shown, object: Object) {
        self.objects.push(Seen { shown, is_expected: self.is_expectation, object });
    }

    /// Notes that the row gives ages and no dates.
    pub fn has_ages(&mut self, row: &Row<'_>) {
        self.aged.push(row.number);
    }

    pub fn is_about(&mut self, subject: Subject, until: &Row<'_>) {
        self.subject = Some((until.number, subject));
    }

    /// What the rows just before `row` were about.
    pub fn subject_before(&self, row: &Row<'_>) -> Option<Subject> {
        const NEAR: u32 = 5;
        self.subject
            .as_ref()
            .filter(|(until, _)| row.number <= until + NEAR)
            .map(|(_, subject)| subject.clone())
    }

    fn pods(&self) -> impl Iterator<Item = &Object> {
        self.objects
            .iter()
            .rev()
            .take(RECENT)
            .map(|seen| &seen.object)
            .filter(|object| object.get("kind").text() == "Pod")
    }

    pub fn shows_pod(&self, name: &str) -> bool {
        self.pods().any(|pod| pod.name() == name)
    }

    /// Events that name no pod are those of the one pod above them that is not ready, unless a command says otherwise.
    pub fn only_unready_pod(&self) -> Option<Subject> {
        let is_ready = |pod: &&Object| {
            pod.at_path("status conditions")
                .list()
                .iter()
                .any(|own| own.get("type").text() == "Ready" && own.get("status").text() == "True")
        };
        let unready =
            self.pods().filter(|pod| !is_ready(pod) && pod.at_path("status phase").text() != "Succeeded");
        let pod = unready
            .unique_by(|pod| pod.name())
            .exactly_one()
            .ok()
            .filter(|_| self.prompt.verb != "describe")?;
        let [namespace, name, node] =
            [pod.namespace(), pod.name(), pod.at_path("spec nodeName").text()].map(str::to_owned);
        Some(Subject { kind: "Pod".to_owned(), namespace, name, node })
    }

    /// Who a nameless piece of a `kind` is: by what stands before it, or by the command that printed it.
    pub fn guess_subject(&self, kind: &str, row: &Row<'_>) -> Subject {
        self.subject_before(row).filter(|subject| subject.kind == kind).unwrap_or_else(|| Subject {
            kind: kind.to_owned(),
            namespace: if is_cluster_scoped(kind) { String::new() } else { self.prompt.namespace.clone() },
            name: self.prompt.name_of(kind).unwrap_or(UNNAMED).to_owned(),
            node: String::new(),
        })
    }

    /// Gives a nameless object its name.
    pub fn name(&self, object: &mut Object, row: &Row<'_>) {
        if object.name().is_empty() {
            let subject = self.guess_subject(object.get("kind").text(), row);
            object.set("metadata name", row, &subject.name);
            if object.namespace().is_empty() {
                object.set("metadata namespace", row, &subject.namespace);
            }
        }
    }

    pub fn has_objects(&self) -> bool {
        !self.objects.is_empty() || !self.statements.is_empty() || !self.lists.is_empty()
    }

    pub fn is_blank(&self) -> bool {
        !self.has_objects()
            && self.logs.is_empty()
            && self.rejoined.is_empty()
            && self.logged_command == 0
            && !self.has_running_unit
    }
}
