//! A node's own history, for `timeline`.

use super::timeline::{NodeEvent, Timeline};
use crate::model::{Kind, NodeId, Rebooter, Window};
use crate::report::case::{Case, non_empty};
use crate::report::filter::Filter;
use crate::timeline::{Ending, Happening, history};

impl Case<'_> {
    /// The chosen pods, and unless only pods were asked for, the chosen nodes with their own events.
    pub fn timeline_of(&self, filter: &Filter) -> Timeline {
        let mut timeline = self.timeline(&self.chosen_pods(filter), filter.window());
        timeline.identified.clone_from(&filter.identified);
        (timeline.since, timeline.until) = (filter.given.since, filter.given.until);
        if !filter.chooses_pods() || !filter.given.node.is_empty() {
            let nodes = self.cluster.each_node().map(|(id, _)| id).filter(|id| filter.has_node(Some(*id)));
            let with_events = |id: NodeId| {
                let mut node = self.node_timeline(id, filter.window());
                node.events = self.node_events(id, filter.window());
                node
            };
            timeline.nodes = nodes.map(with_events).collect();
        }
        timeline
    }

    fn node_events(&self, id: NodeId, window: Window) -> Vec<NodeEvent> {
        let mut history = history(self.cluster, id);
        history.retain(|happening| window.overlaps(happening.event().window()));
        let cited = self.resolve(history.iter().map(|happening| happening.event().line));
        let told = |happening: &Happening<'_, '_>| {
            let event = happening.event();
            let is_unclean =
                matches!(happening, Happening::Reboot(reboot) if matches!(reboot.ending, Ending::Unclean(_)));
            Some(NodeEvent {
                kind: event.kind.name().to_owned(),
                is_trouble: event.kind.info().is_trouble || is_unclean,
                citation: cited.cite(Some(event.time), event.line)?,
                detail: non_empty(&detail(happening)),
                count: event.count,
                last_time: (event.last > event.time).then_some(event.last),
            })
        };
        history.iter().filter_map(told).collect()
    }
}

fn detail(happening: &Happening<'_, '_>) -> String {
    let event = match happening {
        Happening::Reboot(reboot) => return why_rebooted(&reboot.ending).to_owned(),
        Happening::Other(event) => event,
    };
    let lead = match event.kind {
        Kind::Rebooted => "the first known boot",
        Kind::RebootRequested(Rebooter::MachineConfig) => "by machine-config",
        _ => event.part().name(),
    };
    [lead, event.detail()].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

fn why_rebooted(ending: &Ending<'_, '_>) -> &'static str {
    match ending {
        Ending::Asked(Rebooter::MachineConfig, _) => "to apply a MachineConfig",
        Ending::Asked(Rebooter::Shutdown, _) => "after a clean shutdown",
        Ending::Unclean(_) => "without a clean shutdown",
        Ending::Unseen => "reason unknown",
    }
}
