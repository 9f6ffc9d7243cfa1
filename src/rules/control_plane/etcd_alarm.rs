//! What the rules about etcd's alarms share.

use crate::model::{Alarm, Duration, Kind, Resource, Severity, State, Window};
use crate::rules::check::Check;
use crate::rules::draft::Draft;
use crate::timeline::Event;

pub struct AlarmRule {
    pub rule: &'static str,
    pub alarm: Alarm,
    /// What is wrong, after "etcd's database is" or "was".
    pub fault: &'static str,
}

/// While an alarm stands, it refuses the renewal of some lease within this time.
const REFUSAL_PERIOD: Duration = Duration::mins(10);

impl AlarmRule {
    pub fn check(&self, check: &Check<'_>) -> Vec<Draft> {
        let (raised, disarmed) = (Kind::EtcdAlarm(self.alarm), Kind::EtcdDisarmed(self.alarm));
        let notes = check.cluster.notes.iter().map(|note| &note.event);
        let events: Vec<&Event<'_>> =
            notes.filter(|event| event.kind == raised || event.kind == disarmed).collect();
        let spells: Vec<&[&Event<'_>]> = events
            .chunk_by(|one, next| {
                next.kind == disarmed || (one.kind == raised && next.time - one.last <= Duration::HOUR)
            })
            .filter(|spell| spell[0].kind == raised)
            .collect();
        let listed = check.cluster.objects.etcd.alarms.iter().filter(|listed| listed.value == self.alarm);
        let listed = check.cluster.first_line(listed.map(|listed| listed.line));
        let (over, open) = match spells.split_last() {
            Some((last, earlier)) if listed.is_some() && last.iter().all(|event| event.kind == raised) => {
                (earlier, *last)
            }
            _ => (&spells[..], &[][..]),
        };
        let standing = listed.map(|line| {
            let now = check.end().unwrap_or(check.cluster.calendar.end);
            self.draft(open, Window::new(open.first().map_or(now, |first| first.time), now), State::Ongoing)
                .field(line, "alarm still active at gather time")
                .graded(State::Ongoing, Severity::Error)
        });
        over.iter().map(|spell| self.by_log(check, spell)).chain(standing).collect()
    }

    fn by_log(&self, check: &Check<'_>, spell: &[&Event<'_>]) -> Draft {
        let window = spell.iter().fold(spell[0].window(), |window, event| window.union(event.window()));
        let disarm = spell.iter().copied().rfind(|event| event.kind != spell[0].kind);
        let list = check.cluster.objects.etcd.alarm_list.filter(|_| disarm.is_none());
        let state = match spell.len() > 1 && check.lasts_to_end(window.to, REFUSAL_PERIOD) == State::Ongoing {
            _ if disarm.is_some() || list.is_some() => State::Recovered,
            true => State::Ongoing,
            false => State::Unknown,
        };
        let draft = self
            .draft(spell, window, state)
            .say_if(
                state == State::Unknown,
                "No log line says that the alarm was disarmed, so it may still be active.",
            )
            .cite(disarm, "alarm disarmed")
            .field(list, "alarm no longer active at gather time");
        let severity = if state == State::Recovered { Severity::Warning } else { Severity::Error };
        check.unless_history(draft.graded(state, severity))
    }

    fn draft(&self, spell: &[&Event<'_>], window: Window, state: State) -> Draft {
        let (first, is_over) = (spell.first().copied(), state == State::Recovered);
        let draft = Draft { label: "etcd".to_owned(), ..Draft::new(self.rule, window) }
            .summary(format!("etcd's database {} {}", if is_over { "was" } else { "is" }, self.fault))
            .quote("etcd logged", first.map_or("", Event::detail))
            .cite(first, "raised the alarm");
        if is_over { draft.impairs(Resource::Etcd) } else { draft.leaves_impaired(Resource::Etcd) }
    }
}
