//! Gives a finding its cause, and the words of its signature.

use super::Draft;
use super::causes::claims::Fit;
use super::check::Check;
use crate::model::{Cause, PodFunction, Resource, Subject};

impl Check<'_> {
    /// Gives a failure its cause. Where that says too little, the error's own words go in the signature.
    pub fn name_cause(&self, mut draft: Draft, cause: Cause, error: &str) -> Draft {
        let pod = draft.pods.first().map(|subject| match subject {
            Subject::Life(id) => self.cluster.pod(*id).name,
            Subject::Named { name, .. } => name,
        });
        let words = || self.cluster.signature_words(error, pod.unwrap_or_default(), draft.node);
        draft.variant = match cause {
            Cause::Unknown => Some(words()),
            Cause::NetworkPlugin | Cause::CsiDriver | Cause::InvalidConfig => Some(words())
                .filter(|words| !words.is_empty())
                .map(|words| format!("{}:{words}", cause.name())),
            _ => None,
        };
        draft.cause(cause.name())
    }

    /// For a rule that has no causes: the error's own words go in the signature.
    pub fn sign_with(&self, draft: Draft, error: &str) -> Draft {
        Draft { cause: None, ..self.name_cause(draft, Cause::Unknown, error) }
    }

    /// The same, and the finding needs whatever the cause points to.
    pub fn blame(&self, draft: Draft, cause: Cause, error: &str) -> Draft {
        let draft = self.name_cause(draft, cause, error).needs_culprit(cause, None);
        let is_own = cause.culprit().is_none() && draft.variant.as_ref().is_none_or(String::is_empty);
        draft
            .when(cause == Cause::NetworkPlugin, |draft| self.needs_network_pods(draft))
            .when(!is_own, Draft::shares_its_cause)
    }

    /// Needs the pods that give its node a pod network.
    pub fn needs_network_pods(&self, draft: Draft) -> Draft {
        /// Where their nodes are not known, every pod would need every one.
        const MOST: usize = 20;
        let pods = draft
            .node
            .map_or(&self.cluster.unplaced_network_pods, |node| &self.cluster.node(node).network_pods);
        pods.iter().take(if draft.node.is_some() { usize::MAX } else { MOST }).fold(draft, |draft, pod| {
            draft.needs(Resource::Pod(Subject::Life(*pod), PodFunction::Service), Fit::OVERLAP)
        })
    }
}
