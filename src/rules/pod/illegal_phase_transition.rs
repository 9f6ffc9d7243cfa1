use crate::model::{Kind, Phase, PodFunction, PodId, Severity, State, Window};
use crate::rules::check::IMPRECISION;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Event, Fate, Mark, Pod};

pub static RULE: Rule = Rule {
    id: "illegal-phase-transition",
    title: "A pod leaves the final phase Succeeded or Failed",
    meaning: "Succeeded and Failed are final phases for a pod UID. Either the kubelet logged that it computed another phase for such a pod, or the timeline shows a container starting in a pod that had already finished, been evicted or been rejected.",
    usual_causes: "A kubelet bug: it forgets that it rejected or evicted the pod, or loses track of the pod's containers when it restarts.",
    look_alikes: "A new pod with the same name, such as each revision of a static pod, is a different pod. Going from Running back to Pending is allowed. The kubelet restores the final phase, so the API does not show the attempt.",
    next: "Report a kubelet bug, and include what happened to the pod just before. `mustread logs INPUT --pod <pod>` shows the log lines.",
    facts: &["from_phase", "to_phase"],
    causes: Causes::NONE,
    resembles: Some(1_997_478),
    requires: Requires::JournalsOrObjects,
    check,
};

fn check(check: &Check<'_>) -> Vec<Draft> {
    let is_attempt = |kind: Kind| matches!(kind, Kind::IllegalPhase { .. });
    let mut drafts = check.each_pod(|id, pod| match pod.first(is_attempt) {
        Some(event) => {
            let window = pod.all(is_attempt).map(Event::window).reduce(Window::union)?;
            let draft = stated(check.about_pod(RULE.id, id, window), &check.title(pod), event)?;
            let refusal = pod
                .first(|kind| matches!(kind, Kind::AdmissionRejected(_) | Kind::Evicted))
                .filter(|refusal| refusal.time <= event.time);
            Some(
                draft
                    .cite(refusal, "rejected or evicted, so it is Failed")
                    .graded(state(pod), Severity::Error),
            )
        }
        None => by_timeline(check, id, pod),
    });
    for (id, node) in check.cluster.each_node() {
        drafts.extend(node.all(is_attempt).filter_map(|event| {
            let draft = stated(
                check.about_node(RULE.id, id, event.window()),
                &format!("a pod on {}", check.host(Some(id))),
                event,
            )?;
            Some(
                draft
                    .say("The log line does not name the pod, and none of its containers is known.")
                    .graded(State::Unknown, Severity::Error),
            )
        }));
    }
    drafts
}

fn state(pod: &Pod<'_>) -> State {
    if pod.fate == Fate::Gone { State::Recovered } else { State::Unknown }
}

fn with_phases(draft: Draft, from: Phase, to: Phase) -> Draft {
    let variant = Some(format!("{}-to-{}", from.name(), to.name()).to_lowercase());
    Draft { variant, ..draft }
        .like_bug_if((from, to) == (Phase::Failed, Phase::Pending))
        .fact("from_phase", from.name())
        .fact("to_phase", to.name())
        .leaves_impaired(PodFunction::Phase)
        .leaves_impaired(PodFunction::Status)
        .includes(PodFunction::Admission)
}

fn stated(draft: Draft, subject: &str, event: &Event<'_>) -> Option<Draft> {
    let Kind::IllegalPhase { from, to } = event.kind else { return None };
    let draft = with_phases(draft, from, to).summary(format!(
        "the kubelet tried to change the phase of {subject} from {} to {}",
        from.name(),
        to.name()
    ));
    Some(
        draft
            .say(format!(
                "{} is a final phase, so the API keeps it and does not show the attempt.",
                from.name()
            ))
            .cite(event, format!("{} to {}", from.name(), to.name())),
    )
}

fn by_timeline(check: &Check<'_>, id: PodId, pod: &Pod<'_>) -> Option<Draft> {
    // Without a UID this could be two pods, and a static pod is admitted again and again.
    let (phase, ended, how) = final_phase(pod).filter(|_| pod.uid.is_some() && !pod.is_static)?;
    let restart = pod
        .runs
        .iter()
        .filter(|run| !run.id.is_empty())
        .filter_map(|run| run.start)
        .find(|start| start.time - ended.time > IMPRECISION)?;
    let draft = with_phases(
        check.about_pod(RULE.id, id, Window::new(ended.time, restart.time)),
        phase,
        Phase::Running,
    )
    .summary(format!("{} ran again after it had reached {}", check.title(pod), phase.name()))
    .say(format!(
        "A container started {} after the pod {how}, under the same UID.",
        restart.time - ended.time
    ))
    .at(ended, format!("{how}, so it is {}", phase.name()))
    .at(restart, "a container started");
    Some(draft.inferred_if(true).graded(state(pod), Severity::Error))
}

/// When the pod's phase became final, by what happened to it.
fn final_phase(pod: &Pod<'_>) -> Option<(Phase, Mark, &'static str)> {
    if let Some(event) = pod
        .first(|kind| matches!(kind, Kind::AdmissionRejected(_) | Kind::Evicted))
        .filter(|event| event.source.is_journal())
    {
        return Some((
            Phase::Failed,
            event.mark(),
            if event.kind == Kind::Evicted { "was evicted" } else { "was rejected" },
        ));
    }
    let (phase, exit) = pod.completion()?;
    Some((phase, exit, "had finished"))
}
