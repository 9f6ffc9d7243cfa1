//! `get` with no kind: one screen about the cluster.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::objects::Listed;
use crate::graph::Health;
use crate::model::{Shown, count, list};
use crate::report::Case;
use crate::report::documents::report::{ClusterInfo, SCHEMA_VERSION};
use crate::report::formats::prose;
use crate::report::formats::text::{BOLD, Page};

/// What `get` prints when no kind is named.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Overview {
    pub schema_version: u32,
    pub cluster: ClusterInfo,
    /// The cluster-wide proxy, if one is set.
    pub proxy: Option<String>,
    pub nodes: Vec<Listed>,
    /// The ClusterOperators that are not well.
    pub operators: Vec<Listed>,
    /// By `etcd_info`, or else the etcd operator's own sentence.
    pub etcd_members: Vec<String>,
    pub revisions: Vec<OperandState>,
    /// The kinds that the diagnosis reads.
    pub kinds: Vec<KindCount>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct OperandState {
    pub operand: String,
    pub latest: u32,
    /// Each master's revision, in the order of its status.
    pub current: Vec<u32>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct KindCount {
    pub kind: String,
    pub count: usize,
}

const LISTED_ROWS: usize = 12;
const LISTED_KINDS: usize = 30;

pub fn overview(case: &Case<'_>) -> Overview {
    let (graph, objects) = (case.graph, case.cluster.objects);
    let gathered = || graph.each().filter(|(_, object)| object.record.shown > Shown::Name);
    let of_kind = |kind: &'static str| gathered().filter(move |(_, object)| object.record.is(kind));
    let kinds = gathered().map(|(_, object)| &object.name().kind).counts().into_iter().sorted();
    let etcd = of_kind("Etcd").find_map(|(_, etcd)| etcd.record.condition("EtcdMembersAvailable"));
    let members =
        objects.etcd.members.iter().map(|member| member.name.value.clone()).sorted().dedup().collect_vec();
    let revisions = objects
        .operands
        .iter()
        .sorted_by_key(|own| own.operand)
        .dedup_by(|one, other| one.operand == other.operand);
    Overview {
        schema_version: SCHEMA_VERSION,
        cluster: case.cluster_info(),
        proxy: case.fact("proxy"),
        nodes: Listed::all(case, of_kind("Node").map(|(id, _)| id)),
        operators: Listed::all(
            case,
            of_kind("ClusterOperator").filter(|(_, own)| own.health == Health::Unwell).map(|(id, _)| id),
        ),
        etcd_members: if members.is_empty() {
            etcd.map(|said| said.message.clone()).into_iter().collect()
        } else {
            members
        },
        revisions: revisions
            .map(|own| OperandState {
                operand: own.operand.name().to_owned(),
                latest: own.latest_revision.value,
                current: own.nodes.iter().map(|node| node.current.value).collect(),
            })
            .collect(),
        kinds: kinds.map(|(kind, count)| KindCount { kind: kind.clone(), count }).collect(),
    }
}

impl Overview {
    pub fn text(&self) -> String {
        let (mut page, cluster) = (Page::default(), &self.cluster);
        page.heading(&prose::cluster_headline(cluster));
        page.blank();
        let has = |kind: &str| self.kinds.iter().any(|own| own.kind == kind);
        let unset = |kind: &str| if has(kind) { "none" } else { "not gathered" }.to_owned();
        let history = cluster.history.iter().map(|release| match release.completed {
            Some(time) => format!("{} (completed {})", release.version, time.format("%F %T")),
            None => {
                format!("{} (started {}, not completed)", release.version, release.started.format("%F %T"))
            }
        });
        let revisions = self
            .revisions
            .iter()
            .map(|own| format!("{} {} (latest {})", own.operand, own.current.iter().join("/"), own.latest));
        let operators =
            self.operators.iter().map(|operator| format!("{} ({})", operator.name, operator.status));
        let some = |text: String| Some(text).filter(|text| !text.is_empty());
        let rows = [
            ("Platform", cluster.platform.clone(), "Infrastructure"),
            ("Topology", cluster.topology.clone(), "Infrastructure"),
            ("Network", cluster.network_type.clone(), "Network"),
            ("Proxy", self.proxy.clone(), "Proxy"),
            ("Channel", cluster.channel.clone(), "ClusterVersion"),
            ("History", some(list(history, LISTED_ROWS)), "ClusterVersion"),
            ("etcd members", some(list(&self.etcd_members, LISTED_ROWS)), ""),
            ("Revisions", some(revisions.format(", ").to_string()), ""),
            ("Unhealthy operators", some(list(operators, LISTED_ROWS)), "ClusterOperator"),
        ];
        for (label, value, kind) in rows {
            page.labelled(0, &format!("{label:21}"), BOLD, &value.unwrap_or_else(|| unset(kind)));
        }
        let nodes = self.nodes.iter().sorted_by_key(|node| node.healthy).take(LISTED_ROWS);
        if !self.nodes.is_empty() {
            page.blank();
            page.table(
                0,
                &["NODE", "STATUS"],
                nodes.map(|node| vec![node.name.clone(), node.status.clone()]),
            );
        }
        if self.nodes.len() > LISTED_ROWS {
            page.paragraph(0, &format!("And {}.", count(self.nodes.len() - LISTED_ROWS, "more node")));
        }
        page.blank();
        let kinds = self
            .kinds
            .iter()
            .sorted_by_key(|own| std::cmp::Reverse(own.count))
            .map(|own| format!("{} {}", own.count, own.kind));
        page.paragraph(
            0,
            &format!("Gathered: {}.", some(list(kinds, LISTED_KINDS)).unwrap_or("no objects".to_owned())),
        );
        page.paragraph(
            0,
            "`mustread get INPUT KIND` lists any kind, including those that the diagnosis skips, such as crd.",
        );
        page.finish()
    }
}
