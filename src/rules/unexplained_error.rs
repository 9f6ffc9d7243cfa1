use std::collections::BTreeMap;

use itertools::Itertools;

use super::check::Check;
use super::clues::{self, headline};
use super::draft::Draft;
use super::requires::Requires;
use super::rule::{Causes, Rule};
use crate::graph::Health;
use crate::model::{
    Duration, Kind, NodeFunction, NodeId, ObjectId, ObjectName, Origin, Part, PodFunction, PodId, Resource,
    Severity, State, Subject, Window, count, stable_namespace, times,
};
use crate::timeline::{ErrorRun, Event, Fate, UnplacedError, cause_in, error_runs, is_wrapper};

pub static RULE: Rule = Rule {
    id: "unexplained-error",
    title: "An error that no other rule explains",
    meaning: "An error line in any journal, or a Warning Event, that no other finding explains. It is reported if it is fatal, if it is still repeating when the data ends, or if it is in a pasted excerpt. Errors that begin together on a node are one finding. mustread does not know what the error means, so it only quotes it.",
    usual_causes: "Anything: this rule catches the faults that have no rule of their own.",
    look_alikes: "Healthy nodes log thousands of transient errors. Errors that healthy nodes repeat forever are ignored, but only when their cause is known to be harmless. Container logs are not searched, because they have persistent errors in healthy clusters too.",
    next: "Search for the quoted error in bug trackers and in the source code of the component that logged it. If it is harmless here, suppress its signature in the config file.",
    facts: &["lines", "writer", "error"],
    causes: Causes::Own(&["fatal", "lasting", "excerpt"]),
    resembles: None,
    requires: Requires::JournalsOrObjects,
    check,
};

const TOGETHER: Duration = Duration::mins(2);
const QUOTED: usize = 8;

/// Why an error is worth a finding. Earlier variants say more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Why {
    Fatal,
    Lasting,
    Excerpt,
}

/// Where errors are looked for.
#[derive(Clone, Copy)]
struct Place<'c> {
    node: Option<NodeId>,
    /// Of the objects that its Events are about.
    namespace: &'c str,
    object: Option<ObjectId>,
    logged: Option<Window>,
    /// Someone chose its lines.
    is_selection: bool,
}

type Suspect<'c> = (Why, ErrorRun<'c>);

fn check<'c>(check: &Check<'c>) -> Vec<Draft> {
    let cluster = check.cluster;
    let of_pod = |id: PodId| cluster.pod(id).all(is_trouble).map(move |event| (Some(id), event));

    let mut drafts = Vec::new();
    for (id, node) in cluster.each_node() {
        let is_selection = cluster.are_errors_chosen(id);
        let own = node.all(is_trouble).map(|event| (None, event));
        let place = Place { node: Some(id), namespace: "", object: None, logged: node.logged, is_selection };
        drafts.extend(findings(check, place, own.chain(node.pods.iter().copied().flat_map(of_pod))));
    }
    let nowhere = Place { node: None, namespace: "", object: None, logged: None, is_selection: false };
    let unplaced = cluster.each_pod().filter(|(_, pod)| pod.node.is_none()).flat_map(|(id, _)| of_pod(id));
    drafts.extend(findings(check, nowhere, unplaced));
    let object = |unplaced: &UnplacedError<'c>| {
        (
            unplaced.namespace,
            writer(&unplaced.event).split_once(' ').filter(|_| unplaced.event.source.is_api()),
        )
    };
    let by_object: BTreeMap<_, _> =
        cluster.unplaced_errors.iter().into_group_map_by(|unplaced| object(unplaced)).into_iter().collect();
    for ((namespace, object), unplaced_errors) in by_object {
        let object =
            object.and_then(|(kind, name)| check.graph.named(&ObjectName::new(kind, namespace, name)));
        // Its own status, or its owner's, shows that it got past them.
        let is_well = |id: ObjectId| check.graph.object(id).health == Health::Well;
        let is_over =
            object.is_some_and(|id| is_well(id) || check.graph.object(id).owner.is_some_and(is_well));
        let is_selection = cluster.are_events_chosen(object.is_some()) && !is_over;
        let events = unplaced_errors.into_iter().map(|unplaced| (None, &unplaced.event));
        drafts.extend(findings(check, Place { namespace, object, is_selection, ..nowhere }, events));
    }
    clues::add_last_resort(RULE.id, check, &mut drafts);
    drafts
}

fn is_trouble(kind: Kind) -> bool {
    kind.info().is_trouble || kind == Kind::SecondaryError
}

fn findings<'c>(
    check: &Check<'c>,
    place: Place<'c>,
    events: impl Iterator<Item = (Option<PodId>, &'c Event<'c>)>,
) -> Vec<Draft> {
    let mut suspects: Vec<Suspect<'c>> =
        error_runs(events).into_iter().filter_map(|run| Some((why(check, place, &run)?, run))).collect();
    // A known kind of line stands alone, so that it can give way to the rule that knows it.
    let group =
        |run: &ErrorRun<'_>| (run.pod(), Some(run.first().kind).filter(|kind| !kind.is_unrecognised()));
    suspects.sort_by_key(|(_, run)| (group(run), run.window.from));
    let are_together = |(_, earlier): &Suspect<'_>, (_, later): &Suspect<'_>| {
        group(earlier) == group(later)
            && (place.is_selection || later.window.from - earlier.window.from <= TOGETHER)
    };
    suspects.chunk_by_mut(are_together).filter_map(|together| report(check, place, together)).collect()
}

fn why(check: &Check<'_>, place: Place<'_>, run: &ErrorRun<'_>) -> Option<Why> {
    let (first, snapshot) = (run.first(), check.cluster.state.snapshot);
    let end = if first.source.is_api() { snapshot } else { place.logged.map(|logged| logged.to) };
    let is_pasted = match (first.kind.is_unrecognised(), place.node) {
        (true, Some(node)) => place.is_selection || check.cluster.is_cut_off_at(node, run.window.to),
        (true, None) => place.is_selection,
        // The rules know what is brief and routine, so only prose around such a line shows that it was meant.
        (false, node) => place.is_selection && node.is_some_and(|node| check.cluster.is_amid_prose(node)),
    };
    let is_gone =
        first.source.is_api() && run.pod().is_some_and(|pod| check.cluster.pod(pod).fate == Fate::Gone);
    // A pod that is ready passes its probes often enough.
    let is_flutter = matches!(first.kind, Kind::ProbeFailed(..))
        && run.pod().is_some_and(|pod| check.cluster.pod(pod).is_ready());
    match () {
        _ if first.kind.is_fatal() => Some(Why::Fatal),
        _ if is_gone || is_flutter => None,
        _ if end.is_some_and(|end| run.lasts_until(end)) => Some(Why::Lasting),
        _ => is_pasted.then_some(Why::Excerpt),
    }
}

fn report(check: &Check<'_>, place: Place<'_>, suspects: &mut [Suspect<'_>]) -> Option<Draft> {
    // The error that decides leads, whatever its level.
    let cause_of =
        |run: &ErrorRun<'_>| cause_in(run.last().detail()).filter(|_| run.last().kind.is_bare_error());
    suspects.sort_by_cached_key(|(why, run)| {
        (is_wrapper(run.last().detail()), *why, cause_of(run).is_none(), run.window.from)
    });
    let window = suspects.iter().map(|(_, run)| run.window).reduce(Window::union)?;
    let ((why, main), others) = suspects.split_first()?;
    let (draft, whom) = subject(check, place, main, window);
    let (lines, error) = (suspects.iter().map(|(_, run)| run.count()).sum::<u64>(), words(main.last()));
    let (cause, what) = match why {
        Why::Fatal => ("fatal", "reported an error".to_owned()),
        Why::Lasting => ("lasting", format!("has been logging the same error{}", main.window.for_how_long())),
        Why::Excerpt => ("excerpt", "logged an error".to_owned()),
    };
    let draft = draft
        .summary(format!("{whom} {what}{}", headline(&error)))
        .say(cause_of(main).map_or("mustread has no rule for this error.".to_owned(), |cause| {
            format!("Its words suggest the cause '{}'.", cause.name())
        }))
        .say_if(main.count() > 1, format!("It was logged {}.", times(main.count())))
        .say_if(
            !others.is_empty(),
            format!("{} occurred at the same time.", count(others.len(), "other error")),
        )
        .quote("The error", &error)
        .named_fact("writer", writer(main.first()))
        .fact("lines", lines)
        .repeats(lines)
        .cite(main.first(), "first logged")
        .cite(Some(main.last()).filter(|last| last.line != main.first().line), "logged again");
    let draft = others.iter().take(QUOTED - 1).fold(draft, |mut draft, (_, run)| {
        draft.quotes.push(format!("Also logged {}: {}", times(run.count()), words(run.last())));
        draft.cite(run.first(), "another error")
    });
    let owners = std::iter::successors(place.object, |id| check.graph.object(*id).owner).take(3);
    let owners = owners.filter(|id| {
        !check.graph.object(*id).record.is("ReplicaSet") || check.graph.object(*id).owner.is_none()
    });
    let draft = owners.fold(draft, |draft, id| {
        draft.about(check.graph.object(id).name().clone()).accompanies(check.resource_of(id))
    });
    let draft = check.sign_with(with_claims(draft, place, suspects), &error).cause(cause).shares_its_cause();
    Some(grade(check, draft, place, suspects))
}

/// A finding about the pod, the node or the object, and its name in a sentence.
fn subject(check: &Check<'_>, place: Place<'_>, run: &ErrorRun<'_>, window: Window) -> (Draft, String) {
    let writer = writer(run.first());
    match (run.pod(), place.node) {
        (Some(id), _) => (check.about_pod(RULE.id, id, window), check.title(check.cluster.pod(id))),
        (None, Some(node)) => {
            let mut draft = check.about_node(RULE.id, node, window);
            let host = check.host(Some(node));
            draft.pods.extend(run.pods().into_iter().map(Subject::Life));
            let whom = match (writer, check.node_name(Some(node))) {
                ("", "") => "a program".to_owned(),
                ("", _) => host.to_owned(),
                (_, "") => writer.to_owned(),
                _ => format!("{writer} on {host}"),
            };
            (draft, whom)
        }
        (None, None) => {
            let name = if writer.is_empty() { "a program" } else { writer };
            let draft = Draft {
                scope: vec![stable_namespace(place.namespace).to_owned()],
                label: name.to_owned(),
                ..Draft::new(RULE.id, window)
            };
            (
                draft,
                if place.namespace.is_empty() {
                    name.to_owned()
                } else {
                    format!("{name} in {}", place.namespace)
                },
            )
        }
    }
}

fn writer<'e>(event: &Event<'e>) -> &'e str {
    match event.part() {
        Part::Unit(name) | Part::Object(name) => name,
        _ => "",
    }
}

/// A known line has only the core of its error, which needs the name of its kind.
fn words(event: &Event<'_>) -> String {
    let kind = event.kind.name().replace('-', " ");
    match (event.kind.is_bare_error(), event.part().name(), event.detail()) {
        (true, _, message) => message.to_owned(),
        (false, "", "") => kind,
        (false, part, "") => format!("{kind} ({part})"),
        (false, "", error) => format!("{kind}: {error}"),
        (false, part, error) => format!("{kind} ({part}): {error}"),
    }
}

/// Its mechanism is unknown, so it is told beside known trouble of the same pod or node, and not as an effect.
fn with_claims(draft: Draft, place: Place<'_>, suspects: &[Suspect<'_>]) -> Draft {
    use crate::model::NodeFunction::{ApiLink, Disk, PodNetwork, PodSync, Readiness};
    let first = suspects[0].1.first();
    let lines = suspects.iter().flat_map(|(_, run)| &run.events).map(|(_, event)| event.line);
    // A rule that quotes one unknown error does not tell of the others, nor of all that a pod has.
    let may_be_told = !first.kind.is_unrecognised()
        || place.object.is_some()
        || (draft.pods.is_empty() && suspects.len() == 1);
    let draft = Draft { is_secondary: first.kind == Kind::SecondaryError, ..draft };
    let draft = draft.when(may_be_told, |draft| draft.unless_explained(lines.collect()));
    let draft =
        draft.accompanies(PodFunction::Service).accompanies(Resource::Namespace(place.namespace.to_owned()));
    let draft = draft.when(first.source == Origin::OtherUnit, |draft| {
        draft.accompanies(NodeFunction::Services).accompanies(NodeFunction::Machine)
    });
    let draft = draft.when(place.node.is_some(), |draft| draft.accompanies(Resource::Bootstrap));
    let is_of_node_agent = matches!(first.source, Origin::Kubelet | Origin::Runtime);
    [PodSync, ApiLink, Disk, PodNetwork, Readiness]
        .into_iter()
        .filter(|_| is_of_node_agent)
        .fold(draft, Draft::accompanies)
}

fn grade(check: &Check<'_>, draft: Draft, place: Place<'_>, suspects: &[Suspect<'_>]) -> Draft {
    let is_at_end = place.logged.is_none_or(|logged| logged.to - draft.window().to <= TOGETHER);
    match suspects.iter().any(|(why, _)| *why == Why::Lasting) {
        true => draft.graded(State::Ongoing, Severity::Warning),
        false if place.is_selection || is_at_end => draft.graded(State::Unknown, Severity::Warning),
        false => check.grade_harm(draft, State::Unknown),
    }
}
