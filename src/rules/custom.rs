//! The rules of a config file: a pattern, and how often it must match.

use super::{Check, Draft};
use crate::config::CustomRule;
use crate::model::{Duration, Kind, State, Window, times};
use crate::timeline::Event;

pub fn check(check: &Check<'_>, index: usize, rule: &CustomRule) -> Vec<Draft> {
    let is_match = |kind: Kind| kind == Kind::Custom(index as u16);
    let of_pods = check.each_pod(|id, pod| {
        let matches: Vec<&Event<'_>> = pod.all(is_match).collect();
        Some(finish(check.with_pod(start(rule, &matches)?, id), &check.title(pod), rule, &matches))
    });
    let of_nodes = check.cluster.each_node().filter_map(|(id, node)| {
        let matches: Vec<&Event<'_>> = node.all(is_match).collect();
        let host = check.host(Some(id));
        let draft = Draft {
            node: Some(id),
            label: host.to_owned(),
            fold_key: node.name.clone(),
            ..start(rule, &matches)?
        };
        Some(finish(draft, host, rule, &matches))
    });
    of_pods.into_iter().chain(of_nodes).collect()
}

fn start(rule: &CustomRule, matches: &[&Event<'_>]) -> Option<Draft> {
    let most = most_within(matches, rule.within.unwrap_or(Duration(i64::MAX)));
    let window = matches.iter().map(|event| event.window()).reduce(Window::union)?;
    (most >= u64::from(rule.count)).then(|| Draft::new(&rule.id, window).fact("most_in_window", most))
}

fn finish(draft: Draft, subject: &str, rule: &CustomRule, matches: &[&Event<'_>]) -> Draft {
    let total: u64 = matches.iter().map(|event| u64::from(event.count)).sum();
    let sentence = format!("The pattern from the config file matched {}.", times(total));
    let draft = draft
        .summary(format!("{subject}: {}", rule.summary))
        .say(sentence)
        .fact("matches", total)
        .repeats(total);
    draft
        .cite(matches.first().copied(), "first match")
        .cite(matches[1..].last().copied(), "later match")
        .graded(State::Unknown, rule.severity)
}

/// Matches are folded by the minute. A minute that reaches past the window counts only for its first line.
fn most_within(matches: &[&Event<'_>], window: Duration) -> u64 {
    let (mut most, mut sum, mut start) = (0, 0, 0);
    for (end, event) in matches.iter().enumerate() {
        while event.time - matches[start].time > window {
            sum -= u64::from(matches[start].count);
            start += 1;
        }
        let fits = event.last - matches[start].time <= window || start == end;
        most = most.max(sum + if fits { u64::from(event.count) } else { 1 });
        sum += u64::from(event.count);
    }
    most
}
