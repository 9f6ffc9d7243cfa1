//! What the rules about objects share: an object's own words, and whether its trouble has lasted.

use itertools::Itertools;

use crate::graph::{Health, Object, Sign};
use crate::model::{Duration, LineRef, ObjectId, Severity, State, Time, Window};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::timeline::{Age, Stage};

const MOST_QUOTES: usize = 3;
/// The installer waits this long for a cluster to settle.
const INSTALL: Duration = Duration::mins(70);
/// In an excerpt, an object that is older than this has had time to come up.
const START_UP: Duration = Duration::mins(5);

/// A thing that an object says, or that an Event says of it.
pub struct Statement {
    pub intro: &'static str,
    pub text: String,
    pub note: String,
    pub time: Option<Time>,
    pub line: LineRef,
}

/// A ReplicaSet only repeats its Deployment's trouble, or gives the reason for it.
pub fn speaks_for_owner(check: &Check<'_>, object: &Object<'_>) -> bool {
    let owner = object.owner.map(|owner| check.graph.object(owner));
    (object.record.is("ReplicaSet") || object.record.is("ReplicationController"))
        && owner.is_some_and(|owner| !owner.signs.is_empty() || owner.health != Health::Silent)
}

/// The most telling first: failures, then its newest Warning Event, then the rest.
pub fn statements(check: &Check<'_>, id: ObjectId) -> Vec<Statement> {
    let below = check.graph.needs_of(id).map(|(_, object)| object);
    let below = below.filter(|object| {
        object.owner == Some(id) && object.health != Health::Well && speaks_for_owner(check, object)
    });
    let speakers: Vec<&Object<'_>> = [check.graph.object(id)].into_iter().chain(below).collect();
    let said = |is_failure: bool| {
        let signs = speakers.iter().flat_map(|object| &object.signs);
        signs.filter(move |sign| sign.is_failure == is_failure && !sign.words.is_empty()).map(|sign| {
            Statement {
                intro: "Its status says",
                text: sign.words.clone(),
                note: sign.what.clone(),
                time: sign.since,
                line: sign.line,
            }
        })
    };
    // A controller that has made the pods is past whatever it first complained of.
    let has_pods =
        |object: &Object<'_>| object.needs.iter().any(|edge| check.graph.object(edge.to).pod.is_some());
    let has_failure = said(true).next().is_some();
    let warning = speakers
        .iter()
        .filter(|object| has_failure || !has_pods(object))
        .filter_map(|object| object.warnings.last());
    let warning = warning.max_by_key(|event| event.last).map(|event| Statement {
        intro: "Its latest Event says",
        text: event.detail().to_owned(),
        note: "has a Warning Event".to_owned(),
        time: Some(event.last),
        line: event.line,
    });
    // A reason without a message adds nothing to an Event's sentence.
    let has_warning = warning.is_some();
    let all =
        said(true).chain(warning).chain(said(false)).filter(|said| !has_warning || said.text.contains(' '));
    // An Event and a condition often differ only in a generated name.
    let distinct = all.unique_by(|said| said.text.chars().rev().take(40).collect::<String>());
    distinct.take(MOST_QUOTES).collect()
}

pub fn with_statements(draft: Draft, statements: Vec<Statement>) -> Draft {
    let (who, error) = (draft.label.clone(), statements.first().map(|first| first.text.clone()));
    let add = |draft: Draft, said: Statement| {
        draft.quote(said.intro, &said.text).proof(&who, said.time, said.line, said.note)
    };
    statements.into_iter().fold(draft, add).named_fact("error", &error.unwrap_or_default())
}

/// Whether a state that began at `since`, in an object of this age, is past its grace.
pub fn has_lasted(check: &Check<'_>, object: &Object<'_>, since: Option<Time>, grace: Duration) -> bool {
    let grace = if check.cluster.state.stage == Stage::Installing && grace > Duration::ZERO {
        INSTALL.max(grace)
    } else {
        grace
    };
    // Where nothing tells when a paste was made, a date in it may be of any age.
    let calendar = &check.cluster.calendar;
    if calendar.is_undated && since.or(object.record.created).is_some_and(|time| time > calendar.end) {
        return true;
    }
    match check.age(check.until_gathered(since), grace) {
        Age::Unknown => object
            .record
            .created
            .is_none_or(|created| check.until_gathered(Some(created)).length() >= START_UP),
        age => age == Age::Old,
    }
}

/// In an excerpt a failure was shown on purpose, however young.
pub fn counts(check: &Check<'_>, object: &Object<'_>, sign: &Sign) -> bool {
    (sign.is_failure && check.cluster.state.is_excerpt) || has_lasted(check, object, sign.since, sign.grace)
}

pub fn graded(draft: Draft, has_lasted: bool) -> Draft {
    if has_lasted { draft.graded(State::Ongoing, Severity::Warning) } else { draft.too_young() }
}

/// `It has been so for 5 h.`, or nothing where no time is known.
pub fn how_long(window: Window) -> String {
    if window.length() < Duration::SECOND {
        String::new()
    } else {
        format!("This has lasted {}.", window.length())
    }
}
