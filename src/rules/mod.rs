//! Stage 5: judges the timeline, and links the findings into stories.
//!
//! A rule is one file and one line of `RULES`. It does no I/O and matches no log text.

mod alert_firing;
mod check;
mod clues;
mod custom;
mod draft;
mod episode;
mod grading;
mod requires;
mod rule;
mod signing;
mod subjects;
mod unexplained_error;

/// Joins findings into stories.
mod causes {
    pub mod blame;
    pub mod claims;
    pub mod explained;
    pub mod fold;
    pub mod fold_key;
    pub mod forest;
    pub mod impairing;
    pub mod objects;
    pub mod story;
    #[cfg(test)]
    mod tests;
}

/// Trouble of a node, or of all of them.
mod node {
    pub mod api_unreachable;
    pub mod clock_jumped;
    pub mod csr_pending;
    pub mod disk_failing;
    pub mod kernel_stalled;
    pub mod kubelet_certificate;
    pub mod kubelet_down;
    pub mod kubelet_restart_loop;
    pub mod master_missing;
    pub mod network_not_ready;
    pub mod node_not_ready;
    pub mod node_pressure;
    pub mod node_rebooted;
    pub mod orphaned_volumes;
    pub mod pleg_unhealthy;
    pub mod runtime_down;
    pub mod unit_failing;
    pub mod unit_stopped;
    pub mod workers_cordoned;
}

/// etcd and the API servers, and what their clients suffer together.
mod control_plane {
    pub mod api_outage;
    pub mod api_server_killed;
    mod etcd_alarm;
    pub mod etcd_corrupt;
    pub mod etcd_full;
    pub mod etcd_leader_lost;
    pub mod etcd_member_down;
    pub mod etcd_slow_disk;
    pub mod leases_lost;
    mod quorum;
}

/// What only the audit logs show.
mod audit {
    pub mod api_flooded;
    pub mod calls_forbidden;
    pub mod pods_deleted_repeatedly;
    mod repeats;
    pub mod writers_fight;
}

/// Installs and upgrades.
mod change {
    pub mod bootstrap_stalled;
    pub mod cluster_version_failing;
    pub mod drain_blocked;
    pub mod node_config_failed;
    pub mod pool_stalled;
}

/// Trouble of an object of any kind, or of a link between two.
mod object {
    pub mod broken_link;
    mod callees;
    pub mod object_unhealthy;
    pub mod quota_exceeded;
    mod services;
    mod trouble;
}

/// Trouble of one pod.
mod pod {
    pub mod admission_rejected;
    mod against_spec;
    pub mod container_create_failed;
    pub mod container_stop_timeout;
    pub mod crash_loop;
    pub mod eviction_failed;
    pub mod illegal_container_transition;
    pub mod illegal_phase_transition;
    pub mod image_pull_failed;
    pub mod obstacle;
    pub mod oom_kill;
    mod placement;
    pub mod pod_evicted;
    pub mod pod_not_ready;
    pub mod pod_stuck_pending;
    pub mod pod_stuck_terminating;
    pub mod pods_keep_failing;
    pub mod probe_kill;
    pub mod registry_failing;
    pub mod sandbox_failed;
    pub mod sandbox_slow;
    pub mod stale_pod_status;
    pub mod started_after_delete;
    pub mod volume_mount_failed;
}

/// Static pods, their installers and their operators.
mod rollout {
    pub mod installer_failed;
    pub mod installer_missing;
    pub mod installer_out_of_order;
    pub mod mirror_pod_failing;
    pub mod operator_degraded;
    pub mod revision_stalled;
    pub mod static_pod_not_recreated;
}

use rayon::prelude::*;

use crate::config::Config;
use crate::graph::Graph;
use crate::model::draining;
use crate::timeline::Cluster;
use check::Check;

pub use causes::fold::{Judgement, Members};
pub use causes::story::Judged;
pub use draft::{Draft, Proof};
pub use requires::{Examined, Requires};
pub use rule::Rule;

pub fn judge(cluster: &Cluster<'_>, graph: &Graph<'_>, config: &Config, members: Members) -> Judged {
    let check = Check::new(cluster, graph, &config.thresholds);
    let mut judged = causes::story::tell(drafts(&check, config), &check, config, members);
    clues::add_to_lead(judged.findings.iter_mut().map(|finding| &mut finding.draft), &check);
    judged
}

fn drafts(check: &Check<'_>, config: &Config) -> Vec<Draft> {
    let built_in: Vec<Vec<Draft>> =
        RULES.par_iter().with_max_len(1).map(|rule| (rule.check)(check)).collect();
    let mut all = Vec::with_capacity(built_in.iter().map(Vec::len).sum());
    all.extend(built_in.into_iter().flat_map(draining));
    all.extend(config.rules.iter().enumerate().flat_map(|(index, rule)| custom::check(check, index, rule)));
    causes::explained::without_explained(all)
}

/// Their order means nothing.
pub static RULES: &[&Rule] = &[
    &node::runtime_down::RULE,
    &node::pleg_unhealthy::RULE,
    &node::kubelet_restart_loop::RULE,
    &rollout::installer_out_of_order::RULE,
    &rollout::static_pod_not_recreated::RULE,
    &control_plane::api_outage::RULE,
    &node::api_unreachable::RULE,
    &node::network_not_ready::RULE,
    &node::node_not_ready::RULE,
    &pod::illegal_phase_transition::RULE,
    &pod::illegal_container_transition::RULE,
    &pod::pod_stuck_terminating::RULE,
    &node::orphaned_volumes::RULE,
    &pod::pod_evicted::RULE,
    &pod::admission_rejected::RULE,
    &pod::eviction_failed::RULE,
    &pod::volume_mount_failed::RULE,
    &pod::sandbox_failed::RULE,
    &pod::image_pull_failed::RULE,
    &pod::container_create_failed::RULE,
    &pod::oom_kill::RULE,
    &pod::probe_kill::RULE,
    &pod::crash_loop::RULE,
    &pod::pod_stuck_pending::RULE,
    &rollout::installer_failed::RULE,
    &rollout::installer_missing::RULE,
    &rollout::mirror_pod_failing::RULE,
    &rollout::operator_degraded::RULE,
    &rollout::revision_stalled::RULE,
    &pod::stale_pod_status::RULE,
    &pod::container_stop_timeout::RULE,
    &pod::started_after_delete::RULE,
    &pod::sandbox_slow::RULE,
    &pod::pod_not_ready::RULE,
    &pod::pods_keep_failing::RULE,
    &node::kubelet_down::RULE,
    &node::node_pressure::RULE,
    &node::disk_failing::RULE,
    &node::kernel_stalled::RULE,
    &node::unit_failing::RULE,
    &node::node_rebooted::RULE,
    &node::clock_jumped::RULE,
    &node::kubelet_certificate::RULE,
    &node::csr_pending::RULE,
    &control_plane::etcd_slow_disk::RULE,
    &control_plane::etcd_leader_lost::RULE,
    &control_plane::etcd_full::RULE,
    &control_plane::etcd_corrupt::RULE,
    &control_plane::etcd_member_down::RULE,
    &alert_firing::RULE,
    &control_plane::leases_lost::RULE,
    &control_plane::api_server_killed::RULE,
    &change::bootstrap_stalled::RULE,
    &change::drain_blocked::RULE,
    &change::node_config_failed::RULE,
    &change::pool_stalled::RULE,
    &change::cluster_version_failing::RULE,
    &pod::registry_failing::RULE,
    &object::object_unhealthy::RULE,
    &object::broken_link::RULE,
    &object::quota_exceeded::RULE,
    &node::master_missing::RULE,
    &node::workers_cordoned::RULE,
    &node::unit_stopped::RULE,
    &audit::writers_fight::RULE,
    &audit::pods_deleted_repeatedly::RULE,
    &audit::api_flooded::RULE,
    &audit::calls_forbidden::RULE,
    &unexplained_error::RULE,
];

pub fn find(id: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.id == id)
}

pub fn ids() -> Vec<&'static str> {
    RULES.iter().map(|rule| rule.id).collect()
}
