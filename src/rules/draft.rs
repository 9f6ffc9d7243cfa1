//! A finding as a rule makes it, with handles in place of text.

use std::collections::BTreeSet;

use serde_json::Value;

use super::causes::claims::{Claims, Fit, Impairment, Need};
use crate::model::{
    Cause, Confidence, Culprit, Duration, LineRef, NodeFunction, NodeId, ObjectName, PodFunction, Resource,
    Severity, State, Subject, Time, Window,
};
use crate::timeline::{Event, Mark};

#[derive(Clone, Debug)]
pub struct Draft {
    pub rule: String,
    pub severity: Severity,
    pub confidence: Confidence,
    pub state: State,
    pub node: Option<NodeId>,
    /// Every node that it touches, also where `node` is none for being several.
    pub nodes: BTreeSet<NodeId>,
    /// The subject first.
    pub pods: Vec<Subject>,
    /// The subject first. Its pods and its node are added when it is told.
    pub objects: Vec<ObjectName>,
    /// The objects between its cause and it, which have no finding of their own.
    pub via: Vec<ObjectName>,
    /// Disjoint and in order; never empty.
    pub windows: Vec<Window>,
    pub cause: Option<&'static str>,
    /// Each key once. A map would take more room than all the rest.
    pub facts: Vec<(&'static str, Value)>,
    pub summary: String,
    /// Why, in a few sentences.
    pub detail: Vec<String>,
    /// The errors that it quotes, kept apart so that every format can set them as text.
    pub quotes: Vec<String>,
    pub evidence: Vec<Proof>,
    pub count: u32,
    /// It has the marks of the bug that its rule names, and not only the same symptom.
    pub is_like_bug: bool,
    /// It lasts, and is routine only because it has not lasted long. That is no health.
    pub is_too_young: bool,
    /// The signature's second part, where the cause says too little.
    pub(super) variant: Option<String>,
    /// The signature's last parts: namespace and workload, or the operator.
    pub(super) scope: Vec<String>,
    pub(super) claims: Claims,
    /// For a general finding: its lines. It is dropped if another cites one, or tells of its pod.
    pub(super) stands_for: Option<Vec<LineRef>>,
    /// It is a state that nothing comes to by itself, so the last change to its subject made it.
    pub(super) was_someones_doing: bool,
    /// It names its own users.
    pub(super) is_of_audit: bool,
    /// It is dropped too if its node has any other problem at the time.
    pub(super) is_secondary: bool,
    /// It is dropped if there is any other problem at all.
    pub(super) is_last_resort: bool,
    /// Revises it once the findings that it led to are known.
    pub(super) weigh: Option<fn(Draft, &[&Draft]) -> Draft>,
    /// Findings with one signature fold only if they agree in this too.
    pub(super) fold_key: String,
    /// The pod's or node's label, which `at` and `cite` put beside a line.
    pub(super) label: String,
}

/// A line, and what it proves.
#[derive(Clone, Debug)]
pub struct Proof {
    pub time: Option<Time>,
    pub line: LineRef,
    pub who: String,
    pub note: String,
}

impl Draft {
    pub(super) fn new(rule: &str, window: Window) -> Draft {
        Draft {
            rule: rule.to_owned(),
            severity: Severity::Info,
            confidence: Confidence::Observed,
            state: State::Recovered,
            node: None,
            nodes: BTreeSet::new(),
            pods: Vec::new(),
            objects: Vec::new(),
            via: Vec::new(),
            windows: vec![window],
            cause: None,
            facts: Vec::new(),
            summary: String::new(),
            detail: Vec::new(),
            quotes: Vec::new(),
            evidence: Vec::new(),
            count: 1,
            is_like_bug: false,
            is_too_young: false,
            variant: None,
            scope: Vec::new(),
            claims: Claims::default(),
            stands_for: None,
            is_secondary: false,
            is_last_resort: false,
            was_someones_doing: false,
            is_of_audit: false,
            weigh: None,
            fold_key: String::new(),
            label: String::new(),
        }
    }

    /// Its lists have no room to spare, which saves a quarter of a draft's memory.
    pub(super) fn compact_copy(&self) -> Draft {
        self.clone()
    }

    pub fn window(&self) -> Window {
        let (first, last) = (self.windows.first(), self.windows.last());
        first.zip(last).map_or(Window::at(Time::default()), |(first, last)| first.union(*last))
    }

    pub fn stated(&self, key: &str) -> Option<&Value> {
        self.facts.iter().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    pub fn signature(&self) -> String {
        let variant = self.variant.as_deref().filter(|variant| !variant.is_empty()).or(self.cause);
        let parts =
            [self.rule.as_str()].into_iter().chain(variant).chain(self.scope.iter().map(String::as_str));
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }

    pub(super) fn graded(self, state: State, severity: Severity) -> Draft {
        Draft { state, severity, ..self }
    }

    pub(super) fn too_young(self) -> Draft {
        Draft { is_too_young: true, ..self.graded(State::Ongoing, Severity::Info) }
    }

    /// Those of what it harms, besides its pods'.
    pub fn namespaces(&self) -> impl Iterator<Item = &str> {
        let impaired = self.claims.impairs.iter().map(|impaired| &impaired.resource);
        let own =
            self.claims.accompanies.iter().filter(|resource| matches!(resource, Resource::Namespace(_)));
        let of_objects = self
            .objects
            .iter()
            .map(|object| if object.kind == "Namespace" { &object.name } else { &object.namespace });
        impaired
            .chain(own)
            .filter_map(Resource::namespace)
            .chain(of_objects.map(String::as_str).filter(|name| !name.is_empty()))
    }

    pub(super) fn at_least(self, severity: Severity) -> Draft {
        Draft { severity: self.severity.max(severity), ..self }
    }

    pub(super) fn at_most(self, severity: Severity) -> Draft {
        Draft { severity: self.severity.min(severity), ..self }
    }

    pub(super) fn when(self, holds: bool, change: impl FnOnce(Draft) -> Draft) -> Draft {
        if holds { change(self) } else { self }
    }

    pub(super) fn with<T>(self, value: Option<T>, change: impl FnOnce(Draft, T) -> Draft) -> Draft {
        match value {
            Some(value) => change(self, value),
            None => self,
        }
    }

    pub(super) fn inferred_if(self, is_inferred: bool) -> Draft {
        Draft { confidence: if is_inferred { Confidence::Inferred } else { self.confidence }, ..self }
    }

    pub(super) fn like_bug_if(self, is_like_bug: bool) -> Draft {
        Draft { is_like_bug, ..self }
    }

    pub(super) fn about(mut self, object: ObjectName) -> Draft {
        self.objects.extend(Some(object).filter(|object| !self.objects.contains(object)));
        self
    }

    pub(super) fn summary(self, summary: String) -> Draft {
        Draft { summary, ..self }
    }

    pub(super) fn cause(self, cause: &'static str) -> Draft {
        Draft { cause: Some(cause), ..self }
    }

    pub(super) fn repeats(self, count: impl TryInto<u32>) -> Draft {
        Draft { count: count.try_into().unwrap_or(u32::MAX).max(1), ..self }
    }

    pub(super) fn fact(mut self, key: &'static str, value: impl Into<Value>) -> Draft {
        self.facts.retain(|(other, _)| *other != key);
        self.facts.push((key, value.into()));
        self
    }

    /// A fact that is left out when it is empty.
    pub(super) fn named_fact(self, key: &'static str, name: &str) -> Draft {
        if name.is_empty() { self } else { self.fact(key, name) }
    }

    pub(super) fn say(mut self, sentence: impl Into<String>) -> Draft {
        self.detail.extend(Some(sentence.into()).filter(|sentence| !sentence.is_empty()));
        self
    }

    pub(super) fn say_if(self, holds: bool, sentence: impl Into<String>) -> Draft {
        if holds { self.say(sentence) } else { self }
    }

    /// Quotes the real error, if there is one.
    pub(super) fn quote(mut self, introduction: &str, error: &str) -> Draft {
        self.quotes.extend((!error.is_empty()).then(|| format!("{introduction}: {error}")));
        self.named_fact("error", error)
    }

    pub(super) fn proof(
        mut self,
        who: &str,
        time: Option<Time>,
        line: LineRef,
        note: impl Into<String>,
    ) -> Draft {
        self.evidence.push(Proof { time, line, who: who.to_owned(), note: note.into() });
        self
    }

    /// Cites a moment in the life of someone other than the subject.
    pub(super) fn beside(self, who: &str, mark: impl Into<Option<Mark>>, note: impl Into<String>) -> Draft {
        match mark.into() {
            Some(mark) => self.proof(who, Some(mark.time), mark.line, note),
            None => self,
        }
    }

    pub(super) fn at(self, mark: impl Into<Option<Mark>>, note: impl Into<String>) -> Draft {
        let who = self.label.clone();
        self.beside(&who, mark, note)
    }

    pub(super) fn cite<'e, 'a: 'e>(
        self,
        event: impl Into<Option<&'e Event<'a>>>,
        note: impl Into<String>,
    ) -> Draft {
        self.at(event.into().map(Event::mark), note)
    }

    /// Cites a field that has no time.
    pub(super) fn field(self, line: impl Into<Option<LineRef>>, note: impl Into<String>) -> Draft {
        let who = self.label.clone();
        match line.into() {
            Some(line) => self.proof(&who, None, line, note),
            None => self,
        }
    }
}

/// What it impairs and needs. A `NodeFunction` is that of its node, and a `PodFunction` that of its subject.
impl Draft {
    pub(super) fn impairs(self, what: impl Claimable) -> Draft {
        self.impairment(what, false)
    }

    /// It stays impaired when the finding is over.
    pub(super) fn leaves_impaired(self, what: impl Claimable) -> Draft {
        self.impairment(what, true)
    }

    fn impairment(mut self, what: impl Claimable, is_left_so: bool) -> Draft {
        self.claims.impairs.extend(what.of(&self).map(|resource| Impairment { resource, is_left_so }));
        self
    }

    pub(super) fn needs(mut self, what: impl Claimable, fit: Fit) -> Draft {
        self.claims.needs.extend(what.of(&self).map(|resource| Need { resource, fit, path: None }));
        self
    }

    pub(super) fn includes(mut self, what: impl Claimable) -> Draft {
        self.claims.includes.extend(what.of(&self));
        self
    }

    pub(super) fn accompanies(mut self, what: impl Claimable) -> Draft {
        self.claims.accompanies.extend(what.of(&self));
        self
    }

    /// Others of its rule with the same cause, or the same words for an unknown one, have the same root.
    pub(super) fn shares_its_cause(mut self) -> Draft {
        self.claims.shares = self
            .variant
            .clone()
            .filter(|words| !words.is_empty())
            .or(self.cause.map(str::to_owned))
            .or(Some(String::new()));
        self
    }

    pub(super) fn by_someone(self) -> Draft {
        Draft { was_someones_doing: true, ..self }
    }

    pub(super) fn exited(mut self) -> Draft {
        self.claims.is_exit = true;
        self
    }

    pub(super) fn unless_explained(self, lines: Vec<LineRef>) -> Draft {
        Draft { stands_for: Some(lines), ..self }
    }

    /// For what waits on the node, and fails with no error of its own.
    pub(super) fn needs_working_node(self) -> Draft {
        self.needs(NodeFunction::PodSync, Fit::Onset).needs(NodeFunction::Readiness, Fit::Onset)
    }

    /// Needs whatever `cause` points to. With `moment`, the error is only that of then.
    pub(super) fn needs_culprit(self, cause: Cause, moment: Option<Time>) -> Draft {
        let fit = |otherwise: Fit| moment.map_or(otherwise, Fit::At);
        match cause.culprit() {
            Some(Culprit::Api) => self
                .needs(Resource::Api, fit(Fit::Within(API_RETRY)))
                .needs(NodeFunction::ApiLink, fit(Fit::Onset)),
            Some(Culprit::PodNetwork) => self.needs(NodeFunction::PodNetwork, fit(Fit::Onset)),
            Some(Culprit::Runtime) => self
                .needs(NodeFunction::Runtime, fit(Fit::Onset))
                .needs(NodeFunction::PodSync, fit(Fit::Onset)),
            Some(Culprit::PodSync) => self.needs(NodeFunction::PodSync, fit(Fit::Onset)),
            Some(Culprit::Disk) => self.needs(NodeFunction::Disk, fit(Fit::OVERLAP)),
            Some(Culprit::Headroom) => self.needs(NodeFunction::Headroom, fit(Fit::OVERLAP)),
            Some(Culprit::Nodes) => self.needs(Resource::EveryNode, fit(Fit::Onset)),
            None => self,
        }
    }
}

/// A client gives up within this time of its last failed call.
const API_RETRY: Duration = Duration::secs(20);

pub trait Claimable {
    fn of(self, draft: &Draft) -> Option<Resource>;
}

impl Claimable for Resource {
    fn of(self, _: &Draft) -> Option<Resource> {
        Some(self)
    }
}

impl Claimable for NodeFunction {
    fn of(self, draft: &Draft) -> Option<Resource> {
        Some(Resource::Node(draft.node?, self))
    }
}

impl Claimable for PodFunction {
    fn of(self, draft: &Draft) -> Option<Resource> {
        Some(Resource::Pod(draft.pods.first()?.clone(), self))
    }
}
