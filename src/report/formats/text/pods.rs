//! `pods` as text.

use super::page::{WIDTH, abridge};
use super::{DIM, Page};
use crate::model::{Duration, count, first_label};
use crate::report::Identified;
use crate::report::documents::timeline::{PodList, PodSummary};

const NODE_WIDTH: usize = 14;

pub fn render(list: &PodList) -> String {
    let host = |pod: &PodSummary| pod.node.as_deref().map_or("", first_label).to_owned();
    let hosts: Vec<String> = list.pods.iter().map(host).collect();
    let shared = shared_start(&hosts);
    let length = |seconds: Option<f64>| {
        seconds.map_or("-".to_owned(), |seconds| Duration::from_seconds(seconds).to_string())
    };
    let days: std::collections::BTreeSet<_> =
        list.pods.iter().filter_map(|pod| pod.first_seen).map(|time| time.format("%F")).collect();
    let clock = if days.len() > 1 { "%m-%d %R" } else { "%T" };
    let others = |(pod, host): (&PodSummary, &String)| {
        let node =
            if shared > 0 && !host.is_empty() { format!("…{}", &host[shared..]) } else { host.clone() };
        let seen = pod.first_seen.map(|time| time.format(clock)).unwrap_or_default();
        vec![
            abridge(&node, NODE_WIDTH).into_owned(),
            seen,
            length(pod.start_seconds),
            length(pod.stop_seconds),
            pod.status.clone(),
        ]
    };
    let header = ["POD", "NODE", "SEEN", "START", "STOP", "STATUS"];
    let rows: Vec<Vec<String>> = list.pods.iter().zip(&hosts).map(others).collect();
    let used: usize = (0..5)
        .map(|column| {
            2 + rows
                .iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
                .max(header[column + 1].len())
        })
        .sum();
    let mut page = Page::default();
    let named = |(pod, row): (&PodSummary, Vec<String>)| {
        [title(pod, WIDTH.saturating_sub(used))].into_iter().chain(row).collect()
    };
    identified(&mut page, &list.identified);
    page.table(0, &header, list.pods.iter().zip(rows).map(named));
    page.blank();
    page.styled(0, DIM, &format!("{}. START is the time from the pod's arrival to its first container's start. STOP is the time from deletion to removal. Names are shortened; --format json has the full names.", count(list.pods.len(), "pod")));
    page.finish()
}

/// A host's address is that of many pods, so only the first few are told.
pub fn identified(page: &mut Page, identified: &[Identified]) {
    const TOLD: usize = 5;
    identified.iter().take(TOLD).for_each(|found| page.paragraph(0, &format!("{found}.")));
    if identified.len() > TOLD {
        page.paragraph(
            0,
            &format!("The search also matches {}.", count(identified.len() - TOLD, "more pod")),
        );
    }
    page.blank();
}

/// `namespace/name` within `width`. The node's name goes first, and then the namespace gives way.
pub fn title(pod: &PodSummary, width: usize) -> String {
    let namespace = pod.namespace.as_deref().unwrap_or("?");
    let fits = |name: &str| namespace.len() + 1 + name.len() <= width;
    let name = if fits(&pod.name) { &pod.name } else { pod.short_name() };
    let namespace = namespace
        .strip_prefix("openshift-")
        .filter(|_| !fits(name))
        .map_or(namespace.to_owned(), |rest| format!("…{rest}"));
    let namespace = abridge(&namespace, width.saturating_sub(name.len() + 1).max(width / 4));
    format!("{namespace}/{}", abridge(name, width.saturating_sub(namespace.chars().count() + 1)))
}

/// How much of the start, up to a dash, all long host names have in common.
fn shared_start(hosts: &[String]) -> usize {
    let named = hosts.iter().filter(|host| !host.is_empty());
    let Some(first) = named.clone().next().filter(|_| hosts.iter().any(|host| host.len() > NODE_WIDTH))
    else {
        return 0;
    };
    let starts = first.match_indices('-').map(|(at, _)| at + 1).filter(|at| first.len() - at >= 8);
    starts.take_while(|at| named.clone().all(|host| host.starts_with(&first[..*at]))).last().unwrap_or(0)
}
