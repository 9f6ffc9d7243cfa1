//! Reads YAML and JSON into one kind of tree, which holds only the wanted keys and knows where each stood.
//!
//! A key that is not wanted is skipped unread, so a Secret's data and a container's environment are never held.

mod json;
mod kubectl;
mod library;

use std::borrow::Cow;
use std::ops::Range;

use crate::input::limits::Limit;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum Error {
    #[error("refused: {0}")]
    Limit(#[from] Limit),
    /// It gives no text of the file, which may be a Secret's.
    #[error("not valid {format} at line {line}, so none of it is used")]
    Syntax { format: &'static str, line: usize },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node<'a> {
    /// The offset of the line on which the node's key stands, or of a place in that line.
    pub at: usize,
    pub value: Value<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    /// Any scalar, as written.
    Text(Cow<'a, str>),
    Map(Vec<(Cow<'a, str>, Node<'a>)>),
    List(Vec<Node<'a>>),
}

/// Takes each document, after each element of its `items`. Those are handed over one at a time and are not
/// in the document, so that a long list is never held as a tree.
pub trait Consumer<'a> {
    fn item(&mut self, item: &Node<'a>);
    fn document(&mut self, document: &Node<'a>);
}

/// Reads `text` into a consumer from `start`, which is called again if a first attempt is given up.
pub fn read<'a, C: Consumer<'a>>(text: &'a str, start: impl Fn() -> C) -> Result<C, Error> {
    let Range { start: begin, end } = without_frame(text);
    let (frame, text) = (&text[..begin], &text[begin..end]);
    let fresh = || Shifted { consumer: start(), by: begin };
    let mut shifted = fresh();
    let result = if is_json(text) {
        json::read(text, &mut shifted)
    } else if kubectl::read(text, &mut shifted).is_some() {
        Ok(())
    } else {
        shifted = fresh();
        library::read(text, &mut shifted)
    };
    result.map(|()| shifted.consumer).map_err(|error| match error {
        Error::Syntax { format, line } => Error::Syntax { format, line: line + frame.lines().count() },
        limit => limit,
    })
}

/// An object, or an array of them.
fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    let first = text.strip_prefix('[').unwrap_or(text).trim_start();
    first.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
}

/// What is left of a paste without the code fence and the shell prompts around it.
pub fn without_frame(text: &str) -> Range<usize> {
    let is_frame = |line: &&str| {
        let first_word = line.split_whitespace().next().unwrap_or_default();
        let is_prompt = first_word.ends_with('$')
            || line.starts_with('[')
                && line.contains('@')
                && ["]$", "]#"].iter().any(|end| line.contains(end));
        line.trim().is_empty()
            || ["```", "~~~", "{code", "{noformat}", "# oc ", "# kubectl ", "oc ", "kubectl "]
                .iter()
                .any(|start| line.starts_with(start))
            || is_prompt && !line.starts_with([' ', '\t']) && !line.contains('"')
    };
    let begin = text.split_inclusive('\n').take_while(is_frame).map(str::len).sum();
    let tail = text[begin..].split_inclusive('\n').rev().take_while(is_frame);
    // Blank lines at the very end may belong to a block scalar.
    let cut = tail.scan(0, |length, line| {
        *length += line.len();
        Some((*length, line))
    });
    begin..text.len() - cut.filter(|(_, line)| !line.trim().is_empty()).last().map_or(0, |(length, _)| length)
}

/// Gives places in the whole text to a consumer, though only a part of it was read.
struct Shifted<C> {
    consumer: C,
    by: usize,
}

impl<C> Shifted<C> {
    fn placed<'n, 'a>(&self, node: &'n Node<'a>) -> Cow<'n, Node<'a>> {
        let mut node = Cow::Borrowed(node);
        if self.by > 0 {
            node.to_mut().shift(self.by);
        }
        node
    }
}

impl<'a, C: Consumer<'a>> Consumer<'a> for Shifted<C> {
    fn item(&mut self, item: &Node<'a>) {
        self.consumer.item(&self.placed(item));
    }

    fn document(&mut self, document: &Node<'a>) {
        self.consumer.document(&self.placed(document));
    }
}

/// Whether a key is read, at whatever depth it stands.
fn is_wanted(key: &str) -> bool {
    matches!(
        key,
        "items"
            | "apiVersion"
            | "kind"
            | "metadata"
            | "name"
            | "namespace"
            | "uid"
            | "resourceVersion"
            | "creationTimestamp"
            | "deletionTimestamp"
            | "deletionGracePeriodSeconds"
            | "finalizers"
            | "labels"
            | "revision"
            | "kubernetes.io/hostname"
            | "annotations"
            | "kubernetes.io/config.hash"
            | "kubernetes.io/config.seen"
            | "kubernetes.io/config.mirror"
            | "startup-monitor.static-pods.openshift.io/fallback-for-revision"
            | "spec"
            | "nodeName"
            | "restartPolicy"
            | "restartPolicyRules"
            | "terminationGracePeriodSeconds"
            | "template"
            | "containers"
            | "clusterID"
            | "status"
            | "phase"
            | "reason"
            | "message"
            | "conditions"
            | "type"
            | "lastTransitionTime"
            | "containerStatuses"
            | "initContainerStatuses"
            | "containerID"
            | "restartCount"
            | "ready"
            | "state"
            | "lastState"
            | "running"
            | "waiting"
            | "terminated"
            | "startedAt"
            | "finishedAt"
            | "exitCode"
            | "involvedObject"
            | "regarding"
            | "fieldPath"
            | "note"
            | "source"
            | "host"
            | "firstTimestamp"
            | "lastTimestamp"
            | "eventTime"
            | "series"
            | "lastObservedTime"
            | "count"
            | "desired"
            | "version"
            | "history"
            | "startedTime"
            | "completionTime"
            | "latestAvailableRevision"
            | "nodeStatuses"
            | "currentRevision"
            | "targetRevision"
    )
}

fn plain_scalar(text: Cow<'_, str>) -> Value<'_> {
    if matches!(&*text, "" | "~" | "null" | "Null" | "NULL") { Value::Null } else { Value::Text(text) }
}

static NOTHING: Node<'static> = Node { at: 0, value: Value::Null };

impl<'a> Node<'a> {
    /// The node under `key`, or a null one.
    pub fn get(&self, key: &str) -> &Node<'a> {
        debug_assert!(is_wanted(key), "{key} is never read");
        let Value::Map(entries) = &self.value else { return &NOTHING };
        entries.iter().find(|(name, _)| name == key).map_or(&NOTHING, |(_, node)| node)
    }

    fn shift(&mut self, by: usize) {
        self.at += by;
        match &mut self.value {
            Value::Map(entries) => entries.iter_mut().for_each(|(_, node)| node.shift(by)),
            Value::List(items) => items.iter_mut().for_each(|node| node.shift(by)),
            Value::Null | Value::Text(_) => {}
        }
    }

    pub fn exists(&self) -> bool {
        self.value != Value::Null
    }

    /// This node, or `other` if this one is null.
    pub fn or<'n>(&'n self, other: &'n Node<'a>) -> &'n Node<'a> {
        if self.exists() { self } else { other }
    }

    pub fn text(&self) -> &str {
        if let Value::Text(text) = &self.value { text } else { "" }
    }

    pub fn number<T: std::str::FromStr>(&self) -> Option<T> {
        self.text().parse().ok()
    }

    pub fn list(&self) -> &[Node<'a>] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }
}

#[cfg(any(test, feature = "internals"))]
pub mod compare;
