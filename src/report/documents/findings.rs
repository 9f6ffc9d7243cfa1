//! Builds the report from the judged cluster.

use std::collections::HashSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::report::{
    ClusterInfo, ClusterState, Coverage, Evidence, Finding, Gap, JournalSpan, KnownIssue, NodeCoverage,
    ObjectRef, Period, PodName, Release, Report, RuleCoverage, SCHEMA_VERSION, Suppressed, UnknownErrors,
    Verdict, Warning,
};
use crate::model::{Kind, LineRef, Place, PodId, Subject, digest};
use crate::report::case::{Case, non_empty};
use crate::report::documents::report::Alert;
use crate::report::filter::Filter;
use crate::rules::{Draft, Examined, Judgement, RULES, Requires};
use crate::timeline::{ErrorRun, Stage, by_template};

const UNKNOWN_GROUPS: usize = 5;
const UNKNOWN_PODS: usize = 20;

impl Case<'_> {
    pub fn report(&self, filter: &Filter) -> Report {
        let (findings, unrecognised) = rayon::join(|| self.findings(filter), || self.unrecognised(filter));
        // Citing a line can fail, which the coverage must tell.
        let cluster = self.cluster_info();
        let coverage = self.coverage();
        let suppressions = self.config.suppressions.iter().zip(&self.judged.suppressed);
        Report {
            schema_version: SCHEMA_VERSION,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            inputs: self.inputs.clone(),
            filters: filter.given.clone(),
            redacted: false,
            verdict: Verdict::of(
                self.judged.findings.iter().map(|finding| finding.draft.severity),
                coverage.complete && !coverage.gaps.iter().any(|gap| gap.prevents_clear),
            ),
            cluster,
            coverage,
            findings,
            suppressed: suppressions
                .filter(|(_, count)| **count > 0)
                .map(|(entry, count)| Suppressed { reason: entry.reason.clone(), count: *count })
                .collect(),
            unrecognised,
        }
    }

    pub fn cluster_info(&self) -> ClusterInfo {
        let (cluster, state) = (self.cluster, &self.cluster.state);
        let history =
            state.version.into_iter().flat_map(|version| version.versions.iter().zip(&version.history));
        ClusterInfo {
            id: state.version.and_then(|version| non_empty(&version.id)),
            version: state.version.and_then(|version| non_empty(&version.version)),
            gathered_at: state.gathered_at,
            platform: self.fact("platform"),
            network_type: self.fact("network_type"),
            topology: self.fact("topology"),
            channel: self.fact("channel"),
            history: history
                .map(|(version, update)| Release {
                    version: version.clone(),
                    started: update.started,
                    completed: update.completed,
                })
                .collect(),
            state: match state.stage {
                Stage::Installing => ClusterState::Installing,
                Stage::Upgrading => ClusterState::Upgrading,
                Stage::Progressing => ClusterState::Progressing,
                Stage::Settled => ClusterState::Settled,
                Stage::Unknown => ClusterState::Unknown,
            },
            nodes: cluster.nodes.len(),
            pods: cluster.pods.len(),
            pods_present: cluster.coverage.has_pod_objects.then(|| {
                cluster.objects.pods.iter().unique_by(|pod| (&pod.namespace, &pod.name.value)).count()
            }),
            alerts: self.alerts(),
            progress: self.progress(),
        }
    }

    /// What the cluster's configuration says under this key.
    pub fn fact(&self, key: &str) -> Option<String> {
        let stated = self.cluster.objects.facts.iter().filter(|(own, _)| *own == key);
        stated.min_by_key(|(_, fact)| self.cluster.line_order(fact.line)).map(|(_, fact)| fact.value.clone())
    }

    pub fn pod_name(&self, id: PodId) -> PodName {
        let pod = self.cluster.pod(id);
        PodName {
            namespace: non_empty(pod.namespace),
            name: pod.name.to_owned(),
            uid: pod.uid.map(str::to_owned),
        }
    }

    /// Critical ones first.
    fn alerts(&self) -> Vec<Alert> {
        let mut firing: Vec<_> = self.cluster.objects.alerts.clone();
        firing.sort_by_key(|alert| {
            (
                alert.severity != "critical",
                alert.severity != "warning",
                alert.name.clone(),
                alert.severity.clone(),
                alert.since,
            )
        });
        firing.dedup_by_key(|alert| (alert.name.clone(), alert.severity.clone()));
        firing
            .into_iter()
            .map(|alert| Alert { name: alert.name, severity: alert.severity, since: alert.since })
            .collect()
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let notices = self.cluster.coverage.warnings.iter().cloned();
        let lost = self.lines.losses().into_iter();
        lost.map(|lost| Warning { input: Some(lost.input), path: Some(lost.path), message: lost.message })
            .chain(notices.map(|notice| Warning {
                input: notice.input,
                path: notice.path,
                message: notice.message,
            }))
            .collect()
    }

    fn coverage(&self) -> Coverage {
        let cluster = self.cluster;
        let fired: HashSet<&str> =
            self.judged.findings.iter().map(|finding| finding.draft.rule.as_str()).collect();
        let custom = self.config.rules.iter().map(|rule| (rule.id.as_str(), Requires::Journals));
        let rules = RULES.iter().map(|rule| (rule.id, rule.requires)).chain(custom).map(|(id, needs)| {
            let status = match needs.met_by(cluster) {
                Examined::Fully => RuleCoverage::Examined,
                Examined::NoData if !fired.contains(id) => RuleCoverage::NoData,
                _ => RuleCoverage::Partly,
            };
            (id.to_owned(), status)
        });
        let nodes = cluster.nodes.iter().map(|node| {
            let journals = node.journals.iter().map(|journal| JournalSpan {
                source: if journal.is_kubelet { "kubelet" } else { "crio" }.to_owned(),
                input: journal.input,
                path: journal.path.to_owned(),
                from: journal.window.from,
                to: journal.window.to,
                lines: journal.lines,
            });
            NodeCoverage { node: non_empty(&node.name), journals: journals.collect() }
        });
        Coverage {
            complete: self.is_complete(),
            year_known: cluster.calendar.year_is_known,
            span: cluster.span().filter(|_| !cluster.calendar.is_undated).map(Period::from),
            objects: cluster.coverage.objects,
            nodes: nodes.collect(),
            assumptions: cluster.coverage.assumptions.clone(),
            usual_assumptions: cluster.calendar.usual_assumptions.iter().cloned().collect(),
            warnings: self.warnings(),
            gaps: self
                .judged
                .gap()
                .into_iter()
                .chain(cluster.coverage.gaps.iter().cloned())
                .map(|gap| Gap { what: gap.what, remedy: gap.remedy, prevents_clear: gap.prevents_clear })
                .collect(),
            rules: rules.collect(),
        }
    }

    fn subject_name(&self, subject: &Subject) -> PodName {
        match subject {
            Subject::Life(id) => self.pod_name(*id),
            Subject::Named { namespace, name } => {
                PodName { namespace: non_empty(namespace), name: name.clone(), uid: None }
            }
        }
    }

    /// An id for every finding, whatever the filter, so that a filter changes none.
    pub fn ids(&self) -> Vec<String> {
        let mut taken = HashSet::new();
        let id = |Judgement { draft, .. }: &Judgement| {
            let pod = draft.pods.first().map(|subject| self.subject_name(subject));
            let (name, uid) =
                pod.map(|pod| (pod.qualified(), pod.uid.unwrap_or_default())).unwrap_or_default();
            let part = ["container", "volume", "uid"]
                .iter()
                .find_map(|key| draft.stated(key)?.as_str())
                .unwrap_or_default();
            let node = self.cluster.node_name(draft.node).unwrap_or_default();
            let mut id =
                digest(&[&draft.signature(), &name, &uid, part, node, &draft.window().from.to_string()], 6);
            while !taken.insert(id.clone()) {
                id = digest(&[&id], 6);
            }
            id
        };
        self.judged.findings.iter().map(id).collect()
    }

    fn findings(&self, filter: &Filter) -> Vec<Finding> {
        let all = &self.judged.findings;
        let is_shown: Vec<bool> =
            all.iter().map(|finding| filter.has_finding(self.cluster, &finding.draft)).collect();
        let shown = || all.iter().enumerate().filter(|(index, _)| is_shown[*index]);
        let lines: Vec<LineRef> =
            shown().flat_map(|(_, finding)| &finding.draft.evidence).map(|proof| proof.line).collect();
        let (ids, mut places) = rayon::join(|| self.ids(), || self.lines.resolve(&lines).into_iter());
        let shown_id =
            |index: Option<usize>| index.filter(|index| is_shown[*index]).map(|index| ids[index].clone());
        let finding = |(index, places): (usize, Vec<Option<Place>>)| {
            let judged = &all[index];
            let mut finding = self.finding(&judged.draft, ids[index].clone(), places);
            finding.part_of = shown_id(judged.root);
            finding.caused_by = shown_id(judged.parent.filter(|_| judged.is_caused));
            if let Some(root) = judged.root.filter(|root| !is_shown[*root]) {
                let hidden =
                    format!("It is part of a problem that the filter hides: {}.", all[root].draft.summary);
                finding.detail = format!("{} {hidden}", finding.detail).trim().to_owned();
            }
            finding
        };
        let cited = shown()
            .map(|(index, judged)| (index, places.by_ref().take(judged.draft.evidence.len()).collect()));
        cited.collect::<Vec<_>>().into_par_iter().map(finding).collect()
    }

    fn finding(&self, draft: &Draft, id: String, places: Vec<Option<Place>>) -> Finding {
        let signature = draft.signature();
        let known_issue = KnownIssue::of(&signature, self.config);
        let evidence = draft.evidence.iter().zip(places).filter_map(|(proof, place)| {
            Some(Evidence {
                citation: self.citation(proof.time, place?),
                subject: proof.who.clone(),
                note: proof.note.clone(),
            })
        });
        Finding {
            id,
            rule: draft.rule.clone(),
            severity: draft.severity,
            confidence: draft.confidence,
            state: draft.state,
            summary: draft.summary.clone(),
            detail: draft.detail.join(" "),
            quotes: draft.quotes.clone(),
            signature,
            count: draft.count,
            node: self.cluster.node_name(draft.node).map(str::to_owned),
            pods: draft.pods.iter().map(|subject| self.subject_name(subject)).collect(),
            objects: draft.objects.iter().map(ObjectRef::of).collect(),
            via: draft.via.iter().map(ObjectRef::of).collect(),
            from: draft.window().from,
            to: draft.window().to,
            windows: if draft.windows.len() > 1 {
                draft.windows.iter().copied().map(Period::from).collect()
            } else {
                Vec::new()
            },
            cause: draft.cause.map(str::to_owned),
            facts: draft.facts.iter().map(|(key, value)| ((*key).to_owned(), value.clone())).collect(),
            part_of: None,
            caused_by: None,
            like_bug: crate::rules::find(&draft.rule)
                .and_then(|rule| rule.resembles)
                .filter(|_| draft.is_like_bug),
            known_issue,
            evidence: evidence.collect(),
        }
    }

    fn unrecognised(&self, filter: &Filter) -> Vec<UnknownErrors> {
        let pods = self.cluster.each_pod().filter(|(id, pod)| filter.has_pod(*id, pod));
        let nodes =
            self.cluster.each_node().filter(|(id, _)| filter.has_node(Some(*id)) && !filter.chooses_pods());
        let of_pods =
            pods.flat_map(|(id, pod)| pod.all(Kind::is_unrecognised).map(move |event| (Some(id), event)));
        let of_nodes = nodes.flat_map(|(_, node)| node.all(Kind::is_unrecognised).map(|event| (None, event)));
        let events = of_pods.chain(of_nodes).filter(|(_, event)| filter.window().overlaps(event.window()));
        let mut groups = by_template(events, |_, _| ());
        groups.sort_by_cached_key(|group| std::cmp::Reverse(group.count()));
        groups.truncate(UNKNOWN_GROUPS);
        let cited = self.resolve(groups.iter().map(|group| group.first().line));
        let finish = |group: ErrorRun<'_>| {
            Some(UnknownErrors {
                count: group.count(),
                from: group.window.from,
                to: group.window.to,
                pods: group.pods().into_iter().take(UNKNOWN_PODS).map(|pod| self.pod_name(pod)).collect(),
                example: cited.cite(Some(group.first().time), group.first().line)?,
                wording: group.template,
            })
        };
        groups.into_iter().filter_map(finish).collect()
    }
}
