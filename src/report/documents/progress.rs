//! How far an install or an upgrade is, and what it waits for.

use super::report::{Evidence, Progress};
use crate::model::{BootstrapStage, LineRef, Time, count, list, without_domain};
use crate::report::case::Case;
use crate::timeline::{Bootstrap, Stage, bootstrap, drains};

/// A few words, and the line that they come from.
struct Step {
    words: String,
    proof: Option<(Option<Time>, LineRef)>,
}

impl Case<'_> {
    /// None unless something is under way.
    pub fn progress(&self) -> Option<Progress> {
        let stage = self.cluster.state.stage;
        let unfinished = bootstrap(&self.cluster.nodes)
            .filter(|found| stage == Stage::Installing && !found.has_reached(BootstrapStage::Done));
        let mut waits: Vec<Step> = unfinished.iter().flat_map(awaited).collect();
        waits.extend(self.pools().chain(self.open_drains()).chain(self.rollouts()).chain(self.operators()));
        let reached = match stage {
            Stage::Installing | Stage::Upgrading => {
                unfinished.as_ref().map(bootstrap_stage).or_else(|| self.by_cluster_version())
            }
            Stage::Progressing => None,
            Stage::Settled | Stage::Unknown => return None,
        };
        let steps = || reached.iter().chain(&waits);
        let cited = self.resolve(steps().filter_map(|step| Some(step.proof?.1)));
        let evidence = steps().filter_map(|step| {
            let citation = step.proof.and_then(|(time, line)| cited.cite(time, line))?;
            Some(Evidence { citation, subject: String::new(), note: step.words.clone() })
        });
        let evidence = evidence.collect();
        let (reached, waits_for) =
            (reached.map(|step| step.words), waits.into_iter().map(|step| step.words).collect::<Vec<_>>());
        (reached.is_some() || !waits_for.is_empty()).then_some(Progress { reached, waits_for, evidence })
    }

    fn by_cluster_version(&self) -> Option<Step> {
        let progress = self
            .cluster
            .state
            .version?
            .progress
            .as_ref()
            .filter(|progress| !progress.message.value.is_empty())?;
        Some(Step { words: progress.message.value.clone(), proof: Some((None, progress.message.line)) })
    }

    fn pools(&self) -> impl Iterator<Item = Step> {
        let mut updating: Vec<_> =
            self.cluster.objects.pools.iter().filter(|pool| pool.updating.is_some()).collect();
        updating.sort_by_key(|pool| (&pool.name, std::cmp::Reverse(pool.updated.value)));
        updating.dedup_by_key(|pool| &pool.name);
        updating.into_iter().map(|pool| Step {
            words: format!(
                "MachineConfigPool {} ({} of {} updated)",
                pool.name,
                pool.updated.value,
                count(pool.machines, "node")
            ),
            proof: Some((None, pool.updated.line)),
        })
    }

    /// A node's object has the last word, as the line that ends a drain may be missing.
    fn open_drains(&self) -> impl Iterator<Item = Step> {
        drains(&self.cluster.notes).into_iter().filter(|drain| drain.end.is_none()).filter_map(|drain| {
            let (node, first) = (self.cluster.node(drain.node?), &drain.first()?.event);
            let is_over = node
                .object
                .and_then(|object| object.config.as_ref())
                .is_some_and(|config| !config.is_draining && !config.failed_to_drain);
            let words = format!("the drain of {} (since {})", without_domain(&node.name), first.time.clock());
            (!is_over).then_some(Step { words, proof: Some((Some(first.time), first.line)) })
        })
    }

    fn rollouts(&self) -> impl Iterator<Item = Step> {
        self.cluster.rollouts.iter().filter_map(|rollout| {
            let (_, status) = rollout.status.filter(|(_, status)| status.target > status.current.value)?;
            let words = format!(
                "{} revision {} on {}",
                rollout.operand.name(),
                status.target,
                without_domain(&status.node)
            );
            Some(Step { words, proof: Some((None, status.current.line)) })
        })
    }

    fn operators(&self) -> Option<Step> {
        let names: std::collections::BTreeSet<&String> = self.cluster.objects.progressing().collect();
        let noun = if names.len() == 1 { "operator" } else { "operators" };
        (!names.is_empty()).then(|| Step { words: format!("{noun} {}", list(names, 8)), proof: None })
    }
}

fn bootstrap_stage(bootstrap: &Bootstrap<'_, '_>) -> Step {
    const STAGES: &[(BootstrapStage, &str, &str)] = &BootstrapStage::ALL;
    let index =
        STAGES.iter().position(|(stage, ..)| Some(*stage) == bootstrap.stage.map(|(reached, _)| reached));
    let next =
        STAGES.get(index.map_or(0, |index| index + 1)).map_or("the end of bootstrap", |(.., words)| words);
    let words = match index {
        Some(index) => format!(
            "Bootstrap is at stage {} of {} ({}); after that: {next}",
            index + 1,
            STAGES.len(),
            STAGES[index].2
        ),
        None => format!("Bootstrap has not logged any stage yet; the first is: {next}"),
    };
    Step { words, proof: bootstrap.stage.map(|(_, event)| (Some(event.time), event.line)) }
}

fn awaited(bootstrap: &Bootstrap<'_, '_>) -> Vec<Step> {
    let step = |event: &&crate::timeline::Event<'_>| Step {
        words: format!("{} ({})", event.part().name(), event.detail()),
        proof: Some((Some(event.time), event.line)),
    };
    bootstrap.awaited.iter().map(step).collect()
}
