//! Lets each finding appear once, in the most specific form: a general one gives way to one that knows more.

use foldhash::HashMap;

use crate::model::{Duration, LineRef, NodeId, ObjectName, Severity, State, Subject};
use crate::rules::draft::Draft;

const NEAR: Duration = Duration::mins(2);

/// What two findings may have in common.
#[derive(PartialEq, Eq, Hash)]
enum About<'d> {
    Pod(&'d Subject),
    Line(LineRef),
    Node(NodeId),
    Object(&'d ObjectName),
}

pub fn without_explained(mut drafts: Vec<Draft>) -> Vec<Draft> {
    let general = drafts.iter().filter_map(|draft| Some((draft.pods.first(), draft.stands_for.as_ref()?)));
    let asked = general
        .flat_map(|(pod, lines)| lines.iter().map(|line| About::Line(*line)).chain(pod.map(About::Pod)));
    let asked = asked.chain(drafts.iter().filter(|draft| draft.stands_for.is_some()).filter_map(subject));
    let nodes =
        drafts.iter().filter(|draft| draft.is_secondary).filter_map(|draft| draft.node.map(About::Node));
    let mut index: HashMap<About<'_>, Vec<&Draft>> =
        asked.chain(nodes).map(|about| (about, Vec::new())).collect();
    for draft in &drafts {
        let lines = draft.evidence.iter().map(|proof| About::Line(proof.line));
        let nodes = draft.node.iter().chain(&draft.nodes).copied().map(About::Node);
        for about in draft.pods.iter().map(About::Pod).chain(lines).chain(nodes).chain(subject(draft)) {
            index.entry(about).and_modify(|known| known.push(draft));
        }
    }
    let is_explained = |draft: &Draft| {
        let Some(lines) = &draft.stands_for else { return false };
        let others =
            |about| index.get(&about).into_iter().flatten().copied().filter(|other| knows_more(other, draft));
        let is_cited = lines.iter().any(|line| others(About::Line(*line)).any(|other| reaches(other, draft)));
        let is_told = |other: &Draft| other.severity >= Severity::Warning && reaches(other, draft);
        let node = draft.node.filter(|_| draft.is_secondary).map(About::Node);
        is_cited
            || draft
                .pods
                .first()
                .map(About::Pod)
                .into_iter()
                .chain(node)
                .chain(subject(draft))
                .any(|about| others(about).any(is_told))
    };
    let mut dropped = drafts.iter().map(is_explained).collect::<Vec<bool>>().into_iter();
    drafts.retain(|_| dropped.next() != Some(true));
    let has_problem = drafts.iter().any(|draft| !draft.is_last_resort && draft.severity > Severity::Info);
    drafts.retain(|draft| !(draft.is_last_resort && has_problem));
    drafts
}

fn subject(draft: &Draft) -> Option<About<'_>> {
    draft.objects.first().map(About::Object)
}

/// Of two general findings, one that says what is impaired knows more than one that does not.
fn knows_more(other: &Draft, draft: &Draft) -> bool {
    let rank =
        |draft: &Draft| (!draft.is_secondary, draft.stands_for.is_none(), !draft.claims.impairs.is_empty());
    rank(other) > rank(draft)
}

/// What is long over does not explain lines that go on.
fn reaches(other: &Draft, draft: &Draft) -> bool {
    other.state != State::Recovered
        || draft.state != State::Ongoing
        || other.window().to + NEAR >= draft.window().to
}
