//! Whether a state has lasted, and how bad that is.

use super::Draft;
use super::check::Check;
use crate::model::{BootstrapStage, Duration, NodeId, Severity, State, Time, Window};
use crate::timeline::{Age, LONGEST_SILENCE};

/// An Event that repeats is written only this often.
const EVENT_DELAY: Duration = Duration::mins(5);

impl Check<'_> {
    /// Whether `window` lies within an install, an upgrade or a boot of `node`.
    pub fn is_routine(&self, window: Window, node: Option<NodeId>) -> bool {
        let in_boot = |node: NodeId| {
            self.cluster
                .node(node)
                .boots
                .iter()
                .any(|boot| boot.contains(window.from) && boot.contains(window.to))
        };
        self.cluster.state.change_around(window).is_some() || node.is_some_and(in_boot)
    }

    /// Nodes get their pod network from an operator, which runs only once the bootstrap's API has been up a while.
    /// The bootstrap machine never has one.
    pub fn is_too_early_for_network(&self, node: NodeId, until: Time) -> bool {
        const NETWORK_ROLLOUT: Duration = Duration::mins(15);
        self.bootstrap.as_ref().is_some_and(|bootstrap| {
            bootstrap.node == node
                || bootstrap.stage.is_none_or(|(stage, reached)| {
                    stage < BootstrapStage::ControlPlane
                        || (stage == BootstrapStage::ControlPlane && until - reached.time < NETWORK_ROLLOUT)
                })
        })
    }

    /// For what does harm however short it is.
    pub fn grade_harm(&self, draft: Draft, state: State) -> Draft {
        let severity = match state {
            State::Ongoing => Severity::Error,
            _ if self.is_routine(draft.window(), draft.node) => Severity::Info,
            _ => Severity::Warning,
        };
        draft.graded(state, severity)
    }

    /// For what is retried, and does harm only if it lasts.
    pub fn grade_by_length(&self, draft: Draft, state: State) -> Draft {
        let length = draft.window().length();
        let is_brief = length < self.thresholds.brief;
        match state {
            State::Ongoing if length >= self.thresholds.lasting => self.grade_harm(draft, state),
            State::Recovered if is_brief => draft.graded(state, Severity::Info),
            State::Recovered => self.grade_harm(draft, state),
            // A gather of a busy cluster always catches something in its first retries.
            _ if self.age(draft.window(), self.thresholds.brief) == Age::Young => Draft {
                state,
                ..draft.when(state == State::Ongoing, Draft::too_young).at_most(Severity::Info)
            },
            State::Ongoing
                if self.cluster.state.snapshot.is_some()
                    && self.age(draft.window(), self.thresholds.lasting) == Age::Unknown =>
            {
                draft.graded(state, Severity::Warning)
            }
            State::Ongoing if self.is_routine(draft.window(), draft.node) => draft.too_young(),
            _ => Draft { state, ..self.grade_harm(draft, State::Unknown) },
        }
    }

    /// A kernel's or a container's log can go back for months. What ended long ago is not why someone gathered.
    pub fn unless_history(&self, draft: Draft) -> Draft {
        let is_history = draft.state != State::Ongoing
            && self.end().is_some_and(|end| end - draft.window().to > Duration::DAY);
        draft.when(is_history, |draft| draft.at_most(Severity::Info))
    }

    /// For what a log repeats at least every `period` while it lasts, where no kubelet's journal bounds the log.
    pub fn lasts_to_end(&self, last: Time, period: Duration) -> State {
        if self.end().is_some_and(|end| end - last > period) { State::Recovered } else { State::Ongoing }
    }

    /// Whether something that repeats at least every `period`, and last did at `last`, lasts to the end of
    /// what is known of `node`.
    pub fn repeats_to_end(&self, node: Option<NodeId>, last: Time, period: Duration) -> State {
        match node.and_then(|node| self.cluster.node(node).watched_from(last)) {
            Some(end) if end - last > period => State::Recovered,
            // The journal was cut, and what came after it is unknown.
            Some(end)
                if self
                    .cluster
                    .state
                    .gathered_at
                    .is_some_and(|gathered| gathered - end > LONGEST_SILENCE) =>
            {
                State::Unknown
            }
            Some(_) => State::Ongoing,
            None if self
                .cluster
                .state
                .snapshot
                .is_some_and(|snapshot| snapshot - last <= period + EVENT_DELAY) =>
            {
                State::Ongoing
            }
            None => State::Unknown,
        }
    }

    /// Whether what still holds at the end of `window` has lasted.
    pub fn age(&self, window: Window, needed: Duration) -> Age {
        self.cluster.state.age(window, needed)
    }
}
