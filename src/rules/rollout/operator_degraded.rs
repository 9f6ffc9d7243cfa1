use crate::graph::related_namespaces;
use crate::model::{
    Cause, Condition, ConditionKind, Duration, Installer, NodeFunction, ObjectName, Operand, PodFunction,
    Resource, Severity, State, Subject, Window,
};
use crate::rules::causes::claims::Fit;
use crate::rules::check::is_or_was;
use crate::rules::rule::Causes;
use crate::rules::{Check, Draft, Requires, Rule};
use crate::timeline::{Age, OperatorTrouble, Stage};

pub static RULE: Rule = Rule {
    id: "operator-degraded",
    title: "A ClusterOperator is Degraded, Failing or not Available",
    meaning: "An operator reports, in its ClusterOperator, its Events or its log, that it cannot do its job. The finding quotes each sub-condition, causes before symptoms, and is listed under the pod that the message names.",
    usual_causes: "Nearly always another fault: a pod that cannot start or stop, an installer, a node, or the API server.",
    look_alikes: "Most operators are Degraded or not Available for part of an install or an upgrade. That is routine if they recover.",
    next: "Read all its conditions with `oc describe clusteroperator <name>`, because one often causes the others.",
    facts: &["operator", "reason", "conditions", "seconds"],
    causes: Causes::NONE,
    resembles: Some(2_009_646),
    requires: Requires::Conditions,
    check,
};

/// The installer waits this long for the operators.
const LONGEST_WAIT: Duration = Duration::mins(70);
const QUOTED_COMPLAINTS: usize = 6;

/// An operator waits two minutes before it says Degraded.
const INERTIA: Duration = Duration::mins(3);

fn check(check: &Check<'_>) -> Vec<Draft> {
    let mut troubles: Vec<&OperatorTrouble<'_>> = check.cluster.operators.iter().collect();
    // What is over is told apart from what is not, however they overlap.
    troubles
        .sort_by_key(|trouble| (trouble.operator, trouble.ended_by.is_some(), trouble.window, trouble.kind));
    let mut spells: Vec<(Window, Vec<&OperatorTrouble<'_>>)> = Vec::new();
    for trouble in troubles {
        let is_same = |other: &OperatorTrouble<'_>| {
            (other.operator, other.ended_by.is_some()) == (trouble.operator, trouble.ended_by.is_some())
        };
        match spells.last_mut().filter(|(window, spell)| {
            is_same(spell[0]) && (window.overlaps(trouble.window) || trouble.ended_by.is_none())
        }) {
            Some((window, spell)) => {
                *window = window.union(trouble.window);
                spell.push(trouble);
            }
            None => spells.push((trouble.window, vec![trouble])),
        }
    }
    spells.into_iter().map(|(window, spell)| report(check, window, spell)).collect()
}

/// `Degraded and not Available for 8 min`, or each with its own time where they differ. `spell` is sorted by kind.
fn conditions_and_lengths(spell: &[&OperatorTrouble<'_>]) -> String {
    let of_kind = |same: &[&OperatorTrouble<'_>]| {
        let length = same.iter().fold(Duration::ZERO, |total, trouble| total + trouble.window.length());
        (same[0].kind, Window::new(same[0].window.from, same[0].window.from + length).for_how_long())
    };
    let kinds: Vec<(ConditionKind, String)> = spell.chunk_by(|a, b| a.kind == b.kind).map(of_kind).collect();
    let is_last_of_length =
        |index: usize| kinds.get(index + 1).is_none_or(|(_, next)| *next != kinds[index].1);
    let is_any_dated = kinds.iter().any(|(_, length)| !length.is_empty());
    let said = kinds.iter().enumerate().map(|(index, (kind, length))| match is_last_of_length(index) {
        true if length.is_empty() && is_any_dated => format!("{kind} for an unknown time"),
        true => format!("{kind}{length}"),
        false => kind.to_string(),
    });
    said.collect::<Vec<_>>().join(" and ")
}

fn report(check: &Check<'_>, window: Window, mut spell: Vec<&OperatorTrouble<'_>>) -> Draft {
    spell.sort_by_key(|trouble| (trouble.kind, trouble.window));
    let conditions = conditions_and_lengths(&spell);
    spell.dedup_by_key(|trouble| trouble.kind);
    let (main, operator, state) = (spell[0], spell[0].operator, state(&spell));
    let words: Vec<String> = spell.iter().map(|trouble| trouble.kind.to_string()).collect();
    let tense = is_or_was(state, window);
    let complaints = spell.iter().flat_map(|trouble| &trouble.condition.complaints);
    let draft = Draft {
        quotes: complaints.take(QUOTED_COMPLAINTS).cloned().collect(),
        pods: named_pods(check, &spell, Operand::named(operator)),
        variant: Some(main.condition.controller.clone()),
        scope: vec![operator.to_owned()],
        ..Draft::new(RULE.id, window)
    };
    let is_wordless = main.condition.complaints.is_empty() && !main.condition.reason.is_empty();
    let draft = spell
        .iter()
        .fold(draft, |draft, trouble| {
            draft.proof(operator, Some(trouble.seen_at), trouble.condition.line, trouble.kind.to_string())
        })
        .with(main.ended_by, |draft, end| {
            draft.proof(operator, Some(main.window.to), end.line, "the condition cleared")
        })
        .summary(format!(
            "operator {operator} {}",
            format!("{tense} {conditions}").replace("has been not", "has not been")
        ))
        .say_if(is_wordless, format!("It gives the reason {} and no message.", main.condition.reason))
        .fact("operator", operator)
        .fact("reason", main.condition.reason.as_str())
        .fact("conditions", words)
        .fact("seconds", window.length().seconds());
    let draft = draft.about(ObjectName::new("ClusterOperator", "", operator));
    let draft = needs_surroundings(check, with_claims(check, draft, main.condition), main.condition);
    grade(check, draft, &spell, state)
}

fn state(spell: &[&OperatorTrouble<'_>]) -> State {
    if spell[0].ended_by.is_some() {
        State::Recovered
    } else if spell.iter().any(|trouble| trouble.is_current) {
        State::Ongoing
    } else {
        State::Unknown
    }
}

fn with_claims(check: &Check<'_>, draft: Draft, condition: &Condition) -> Draft {
    let object =
        check.graph.id_of("ClusterOperator", "", &condition.operator).map(|id| check.graph.object(id));
    let of_operand = Operand::named(&condition.operator).map(|operand| operand.namespace());
    let namespaces = object.into_iter().flat_map(related_namespaces).chain(of_operand);
    let draft = namespaces.fold(draft, |draft, name| draft.impairs(Resource::Namespace(name.to_owned())));
    let draft = draft.when(condition.blames_api, |draft| draft.needs_culprit(Cause::ApiUnreachable, None));
    let draft = draft
        .pods
        .clone()
        .into_iter()
        .fold(draft, |draft, pod| draft.needs(Resource::Pod(pod, PodFunction::Service), Fit::OVERLAP));
    draft.with(Operand::named(&condition.operator), |draft, operand| {
        draft
            .needs(Resource::Operand(operand), Fit::Onset)
            .when(condition.blames_installer, |draft| {
                draft.needs(Resource::Installers(operand), Fit::Within(INERTIA))
            })
            .includes(Resource::Progress(operand))
    })
}

/// What it names comes before what it only hints at.
fn needs_surroundings(check: &Check<'_>, draft: Draft, condition: &Condition) -> Draft {
    let nodes = condition.names.iter().filter_map(|name| check.cluster.node_named(name));
    let of_nodes = nodes.flat_map(|node| {
        [NodeFunction::Readiness, NodeFunction::PodNetwork].map(|function| Resource::Node(node, function))
    });
    let ingress = condition.blames_ingress.then(|| Resource::Operator("ingress".to_owned()));
    let named: Vec<Resource> =
        condition.pool.clone().map(Resource::Pool).into_iter().chain(of_nodes).chain(ingress).collect();

    let end = draft.window().to;
    named
        .into_iter()
        .fold(draft, |draft, resource| draft.needs(resource, Fit::At(end)))
        .when(condition.blames_nodes, |draft| draft.needs(Resource::EveryNode, Fit::Onset))
        .impairs(Resource::Operator(condition.operator.clone()))
}

fn grade(check: &Check<'_>, draft: Draft, spell: &[&OperatorTrouble<'_>], state: State) -> Draft {
    let is_control_plane = Operand::named(spell[0].operator).is_some();
    let is_down = |trouble: &&OperatorTrouble<'_>| {
        trouble.kind == ConditionKind::Available && trouble.window.length() >= check.thresholds.lasting
    };
    let is_young = check.age(draft.window(), check.thresholds.lasting) == Age::Young;
    let only_waits = spell.iter().all(|trouble| trouble.kind == ConditionKind::Available);
    match state {
        // An install starts all operators at once, and each is not Available until what it needs is up.
        State::Ongoing
            if only_waits
                && check.cluster.state.stage == Stage::Installing
                && check.age(draft.window(), LONGEST_WAIT) == Age::Young =>
        {
            draft.too_young()
        }
        State::Ongoing if is_control_plane && spell.iter().any(is_down) => {
            draft.graded(state, Severity::Critical)
        }
        State::Recovered => check.grade_by_length(draft, state),
        // Operators flap all through an install or an upgrade.
        State::Ongoing if is_young && check.is_routine(draft.window(), None) => {
            let is_brief = draft.window().length() < check.thresholds.brief;
            if is_brief { draft.too_young() } else { draft.graded(state, Severity::Warning) }
        }
        _ => check.grade_harm(draft, state),
    }
}

/// The pods that the messages name, where a name can mean only one.
fn named_pods(check: &Check<'_>, spell: &[&OperatorTrouble<'_>], operand: Option<Operand>) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for (trouble, name) in
        spell.iter().flat_map(|trouble| trouble.condition.names.iter().map(move |name| (trouble, name)))
    {
        let namespace = match operand {
            Some(operand) => Some(operand.namespace()).filter(|namespace| {
                Installer::from_name(name).is_some() || check.cluster.lives(namespace, name).next().is_some()
            }),
            None => check.cluster.namespace_of(name),
        };
        let subject = namespace.map(|namespace| check.subject(namespace, name, trouble.seen_at));
        subjects.extend(subject.filter(|subject| !subjects.contains(subject)));
    }
    subjects
}
