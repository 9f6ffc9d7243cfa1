//! The start that all nodes' names share, which a report for people says once and then leaves out.

use std::borrow::Cow;

use crate::report::documents::report::Report;

/// A shorter one saves too little to be worth a sentence.
const SHORTEST: usize = 12;

#[derive(Default)]
pub struct NodePrefix(String);

impl NodePrefix {
    /// It ends before a word, so that `master-0` stays whole and `ip-10-0-1-2` is left alone.
    pub fn of<'n>(names: impl Iterator<Item = &'n str>) -> NodePrefix {
        let hosts: Vec<&str> = names.map(crate::model::first_label).collect();
        let Some(first) = hosts.first() else { return NodePrefix::default() };
        let starts =
            first.match_indices('-').map(|(at, _)| &first[..=at]).filter(|start| start.len() >= SHORTEST);
        let leaves_name = |start: &str, host: &str| {
            host.strip_prefix(start)
                .is_some_and(|rest| rest.starts_with(char::is_alphabetic) && rest.contains('-'))
        };
        let shared = starts.filter(|start| hosts.iter().all(|host| leaves_name(start, host)));
        // With workers alone, `worker-` is shared too.
        let before_role =
            shared.take_while(|start| !["-master-", "-worker-"].iter().any(|role| start.contains(role)));
        NodePrefix(before_role.last().unwrap_or_default().to_owned())
    }

    pub fn of_report(report: &Report) -> NodePrefix {
        NodePrefix::of(report.coverage.nodes.iter().filter_map(|node| node.node.as_deref()))
    }

    pub fn note(&self) -> Option<String> {
        (!self.0.is_empty())
            .then(|| format!("Node names are shown without their common prefix `{}`.", self.0))
    }

    /// For mustread's own sentences, and never for a quote or a command. A pod's name that ends in a node's stays.
    pub fn dropped<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.0.is_empty() || !text.contains(&self.0) {
            return Cow::Borrowed(text);
        }
        let words = text.split_inclusive([' ', '(', '/']);
        words.map(|word| word.strip_prefix(&self.0).unwrap_or(word)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_start_that_all_share_is_dropped_and_only_from_nodes() {
        let prefix = |names: &[&str]| NodePrefix::of(names.iter().copied());
        let ci = prefix(&["ci-op-ab12-x9k-master-0.example.net", "ci-op-ab12-x9k-worker-a-77"]);
        assert_eq!(
            ci.dropped("installer-3-ci-op-ab12-x9k-master-0 failed on ci-op-ab12-x9k-master-0"),
            "installer-3-ci-op-ab12-x9k-master-0 failed on master-0"
        );
        assert_eq!(
            prefix(&["ci-op-ab12-x9k-worker-a-77", "ci-op-ab12-x9k-worker-a-78"]).0,
            "ci-op-ab12-x9k-"
        );
        assert_eq!(prefix(&["ip-10-100-200-3", "ip-10-100-200-4"]).note(), None);
        assert_eq!(prefix(&["ci-op-ab12-x9k-master-0", "other-1"]).note(), None);
    }
}
