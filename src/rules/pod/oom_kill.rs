use std::collections::{BTreeMap, BTreeSet};

use super::against_spec::with_memory_limit;
use crate::model::{
    Duration, KILLED, Kind, NodeId, Origin, PodFunction, PodId, Resource, State, Window, boundary, list,
    times,
};
use crate::rules::check::IMPRECISION;
use crate::rules::episode::{Episode, episodes};
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Crashes, Event, Node, crashes};

pub static RULE: Rule = Rule {
    id: "oom-kill",
    title: "A process was OOMKilled",
    meaning: "A container's status says OOMKilled, or the kernel or the kubelet logged an OOM kill. The kubelet logs nothing when a container reaches its own memory limit, so this rule usually needs the Pod object, which keeps only the last two exits.",
    usual_causes: "A memory limit that is too low, a leak, or a node that is overcommitted.",
    look_alikes: "Exit code 137 alone can be any SIGKILL, such as the one at the end of a grace period, and is not reported.",
    next: "Compare the memory limit in `oc describe pod <pod> -n <namespace>` with the container's memory use before the kill.",
    facts: &["container", "kills"],
    causes: Causes::Own(&["container", "system"]),
    resembles: None,
    requires: Requires::PodObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut drafts = check.each_pod(|id, pod| {
        let mut kills: BTreeMap<&str, Vec<&Event<'_>>> = BTreeMap::new();
        pod.all(|kind| kind == Kind::OomKilled)
            .for_each(|event| kills.entry(event.container()).or_default().push(event));
        kills.into_iter().filter_map(move |(container, kills)| of_container(check, id, container, &kills))
    });
    for (id, node) in check.cluster.each_node() {
        // The kernel, the kubelet and an Event each tell of one kill.
        let kills = episodes(node.all(|kind| kind == Kind::SystemOom), Duration::MINUTE);
        drafts.extend(kills.iter().map(|kills| of_system(check, id, kills)));
        drafts.extend(
            node.all(|kind| kind == Kind::OomKilled).map(|kill| of_unknown_container(check, id, node, kill)),
        );
    }
    drafts
}

fn of_container(check: &Check<'_>, id: PodId, container: &str, kills: &[&Event<'_>]) -> Option<Draft> {
    let (pod, first, last) = (check.cluster.pod(id), kills.first()?, *kills.last()?);
    let crashes = crashes(pod).into_iter().find(|crashes| crashes.container == container);
    // A later exit for another reason is another fault.
    let is_latest = |crashes: &Crashes<'_>| {
        crashes.runs.last().is_none_or(|run| run.id == last.id() || run.exit_code() == Some(KILLED))
    };
    let looping =
        crashes.filter(|crashes| is_latest(crashes) && (crashes.has_backed_off() || crashes.count() > 1));
    let state = looping.as_ref().map_or(State::Recovered, Crashes::state);
    let draft = check
        .about_pod(RULE.id, id, Window::new(first.time, last.time))
        .cause("container")
        .summary(format!("{} was OOMKilled", check.container_title(pod, container)))
        .say_if(kills.len() > 1, format!("It was OOMKilled at least {}.", times(kills.len())))
        .say_if(state == State::Ongoing, "It is waiting to be restarted.")
        .named_fact("container", container)
        .fact("kills", kills.len())
        .repeats(kills.len())
        .cite(last, "OOMKilled")
        .impairs(Resource::Container(id, container.to_owned()))
        .impairs(PodFunction::Service);
    Some(grade(check, with_memory_limit(check, draft, pod, container), state, last))
}

fn of_system(check: &Check<'_>, id: NodeId, kills: &Episode<'_>) -> Draft {
    let summary =
        format!("{} ran out of memory, and the kernel's OOM killer killed a process", check.host(Some(id)));
    let victims: BTreeSet<&str> =
        kills.events.iter().map(|event| event.part().name()).filter(|name| !name.is_empty()).collect();
    let draft = check
        .about_node(RULE.id, id, kills.window)
        .cause("system")
        .summary(summary)
        .say_if(!victims.is_empty(), format!("It killed {}.", list(&victims, 5)))
        .cite(kills.first(), "system OOM");
    grade(check, draft, State::Recovered, kills.first())
}

/// The container is older than the journal, or has left no other line.
fn of_unknown_container(check: &Check<'_>, id: NodeId, node: &Node<'_>, kill: &Event<'_>) -> Draft {
    let victim = node
        .during(Window::at(kill.time).widened(IMPRECISION))
        .iter()
        .find(|event| event.kind == Kind::CgroupOom);
    let process = victim.map_or(kill.detail(), |victim| victim.part().name());
    let draft = check
        .about_node(RULE.id, id, kill.window())
        .cause("container")
        .summary(format!("a process in a container on {} was OOMKilled", check.host(Some(id))))
        .say_if(!process.is_empty(), format!("The process was {process}."))
        .say(format!(
            "The data does not show which pod container {} belongs to.",
            &kill.id()[..boundary(kill.id(), 13)]
        ))
        .cite(kill, "OOMKilled")
        .cite(victim, "the killed process");
    grade(check, draft, State::Recovered, kill)
}

fn grade(check: &Check<'_>, draft: Draft, state: State, kill: &Event<'_>) -> Draft {
    check.grade_harm(draft, state).when(kill.source == Origin::OtherUnit, |draft| check.unless_history(draft))
}
