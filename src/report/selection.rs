//! Resolves the filters, as they were typed, against one cluster.

use std::collections::BTreeSet;

use globset::{Glob, GlobMatcher};

use super::filter::{Filter, is_named};
use super::formats::catalogue;
use super::identify::identify;
use crate::model::{NodeId, PodId, Subject, Window, first_label, list, nearest};
use crate::report::{Case, Moment};
use crate::timeline::Cluster;
use crate::{Error, Filters, Time};

/// The filters as they were typed.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub pods: Vec<String>,
    pub namespaces: Vec<String>,
    pub nodes: Vec<String>,
    pub rules: Vec<String>,
    pub since: Option<Moment>,
    pub until: Option<Moment>,
}

fn glob(pattern: &str) -> Result<GlobMatcher, Error> {
    Glob::new(pattern).map(|glob| glob.compile_matcher()).map_err(|error| Error::Usage(error.to_string()))
}

fn no_match<'n>(what: &str, pattern: &str, names: impl IntoIterator<Item = &'n str>) -> Error {
    let word = pattern.rsplit('/').next().unwrap_or(pattern).trim_matches('*');
    let near = nearest(word, names, 4);
    let hint = if near.is_empty() {
        "`mustread pods` lists what the input has".to_owned()
    } else {
        format!("near names: {}", list(near, 4))
    };
    Error::Usage(format!("no {what} matches `{pattern}`; {hint}"))
}

impl Selection {
    pub fn resolve(&self, case: &Case<'_>) -> Result<Filter, Error> {
        let mut filter = Filter { given: self.given(case)?, ..Filter::default() };
        for pattern in &self.pods {
            choose_pods(pattern, case, &mut filter)?;
        }
        for pattern in &self.namespaces {
            filter.namespaces.get_or_insert_default().push(namespaces(pattern, case)?);
        }
        for pattern in &self.nodes {
            filter.nodes.get_or_insert_default().extend(nodes(pattern, case.cluster)?);
        }
        Ok(filter)
    }

    fn given(&self, case: &Case<'_>) -> Result<Filters, Error> {
        let rules =
            || crate::rules::ids().into_iter().chain(case.config.rules.iter().map(|rule| rule.id.as_str()));
        if let Some(unknown) = self.rules.iter().find(|rule| rules().all(|id| id != *rule)) {
            return Err(catalogue::unknown_rule(unknown, rules()));
        }
        let at = |moment: Moment| moment.within(case.cluster.span().unwrap_or(Window::at(Time::default())));
        let (since, until) = (self.since.map(at), self.until.map(at));
        if let Some((since, until)) = since.zip(until).filter(|(since, until)| since > until) {
            return Err(Error::Usage(format!("--since {since} is after --until {until}")));
        }
        let Selection { pods, namespaces, nodes, rules, .. } = self.clone();
        Ok(Filters { pod: pods, namespace: namespaces, node: nodes, rule: rules, since, until })
    }
}

/// The namespaces and names of the pods that are only spoken of, or of which there is only a log.
fn named_only<'c>(case: &'c Case<'_>) -> impl Iterator<Item = (&'c str, &'c str)> {
    let of_findings = case.judged.findings.iter().flat_map(|finding| &finding.draft.pods);
    let spoken_of = of_findings.filter_map(|subject| match subject {
        Subject::Named { namespace, name } => Some((namespace.as_str(), name.as_str())),
        Subject::Life(_) => None,
    });
    spoken_of.chain(case.cluster.container_logs.iter().map(|log| (log.namespace.as_str(), log.pod.as_str())))
}

fn choose_pods(pattern: &str, case: &Case<'_>, filter: &mut Filter) -> Result<(), Error> {
    let (cluster, glob, identified) = (case.cluster, glob(pattern)?, identify(pattern, case.cluster));
    let by_name =
        cluster.each_pod().filter(|(_, pod)| is_named(&glob, pod.namespace, pod.name)).map(|(id, _)| id);
    let found: Vec<PodId> = by_name.chain(identified.iter().map(|(id, _)| *id)).collect();
    if found.is_empty() && !named_only(case).any(|(namespace, name)| is_named(&glob, namespace, name)) {
        return Err(no_match("pod", pattern, cluster.pods.iter().map(|pod| pod.name)));
    }
    let (pods, globs) = filter.pods.get_or_insert_default();
    pods.extend(found);
    globs.push(glob);
    filter.identified.extend(identified.into_iter().filter_map(|(_, identified)| identified));
    Ok(())
}

fn namespaces(pattern: &str, case: &Case<'_>) -> Result<GlobMatcher, Error> {
    let (cluster, glob) = (case.cluster, glob(pattern)?);
    let rolled = cluster.rollouts.iter().map(|rollout| rollout.operand.namespace());
    let of_pods =
        cluster.pods.iter().map(|pod| pod.namespace).chain(named_only(case).map(|(namespace, _)| namespace));
    let of_findings = case.judged.findings.iter().flat_map(|finding| finding.draft.namespaces());
    let known: BTreeSet<&str> = of_pods
        .chain(rolled)
        .chain(case.graph.each().map(|(_, object)| object.name().namespace.as_str()))
        .chain(cluster.changes.all().iter().map(|(call, _)| &*call.namespace))
        .chain(of_findings)
        .chain(cluster.unplaced_errors.iter().map(|unplaced| unplaced.namespace))
        .collect();
    if known.iter().any(|namespace| glob.is_match(namespace)) {
        Ok(glob)
    } else {
        Err(no_match("namespace", pattern, known))
    }
}

/// By the whole name or a glob; or else by the end of the name, if only one ends so.
fn nodes(pattern: &str, cluster: &Cluster<'_>) -> Result<Vec<NodeId>, Error> {
    let glob = glob(pattern)?;
    let those = |is_match: &dyn Fn(&str) -> bool| -> Vec<NodeId> {
        cluster.each_node().filter(|(_, node)| is_match(&node.name)).map(|(id, _)| id).collect()
    };
    let has_domain = |long: &str, short: &str| !short.is_empty() && long.starts_with(&format!("{short}."));
    let whole = those(&|name| glob.is_match(name) || has_domain(name, pattern) || has_domain(pattern, name));
    let ending = format!("-{pattern}");
    let by_end = those(&|name| name.ends_with(&ending) || first_label(name).ends_with(&ending));
    match (whole.len(), by_end.len()) {
        (1.., _) => Ok(whole),
        (0, 0) => Err(no_match("node", pattern, cluster.nodes.iter().map(|node| node.name.as_str()))),
        (0, 1) => Ok(by_end),
        (0, _) => {
            let names = list(by_end.iter().map(|id| &cluster.node(*id).name), 6);
            Err(Error::Usage(format!(
                "several node names end in `{pattern}`: {names}; name one, or select them all with '*{ending}*'"
            )))
        }
    }
}
