//! `pods` as text.

use super::{DIM, Page};
use crate::model::{Duration, count, first_label};
use crate::report::Identified;
use crate::report::documents::timeline::{PodList, PodSummary};
use crate::report::formats::node_prefix::NodePrefix;

const LEGEND: &str = "START is the time from the pod's arrival to its first container's start. STOP is the time from deletion to removal.";

pub fn render(list: &PodList) -> String {
    let prefix = NodePrefix::of(list.pods.iter().filter_map(|pod| pod.node.as_deref()));
    let length = |seconds: Option<f64>| {
        seconds.map_or("-".to_owned(), |seconds| Duration::from_seconds(seconds).to_string())
    };
    let days: std::collections::BTreeSet<_> =
        list.pods.iter().filter_map(|pod| pod.first_seen).map(|time| time.format("%F")).collect();
    let clock = if days.len() > 1 { "%m-%d %R" } else { "%T" };
    let row = |pod: &PodSummary| {
        vec![
            format!("{}/{}", pod.namespace.as_deref().unwrap_or("?"), pod.name),
            prefix.dropped(pod.node.as_deref().map_or("", first_label)).into_owned(),
            pod.first_seen.map(|time| time.format(clock)).unwrap_or_default(),
            length(pod.start_seconds),
            length(pod.stop_seconds),
            pod.status.clone(),
        ]
    };
    let mut page = Page::default();
    identified(&mut page, &list.identified);
    page.table(0, &["POD", "NODE", "SEEN", "START", "STOP", "STATUS"], list.pods.iter().map(row));
    page.blank();
    page.styled(0, DIM, &format!("{}. {LEGEND}", count(list.pods.len(), "pod")));
    page.styled(0, DIM, &prefix.note().unwrap_or_default());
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
