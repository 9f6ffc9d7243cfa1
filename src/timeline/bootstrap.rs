//! How far an install's bootstrap got, and what it waits for.

use std::collections::BTreeMap;

use super::event::Event;
use super::machines::node::Node;
use super::machines::units::{FailingUnit, failing_units};
use crate::model::{BOOTKUBE, BootstrapStage, Duration, Kind, NodeId, Part};

pub struct Bootstrap<'n, 'a> {
    pub node: NodeId,
    /// Its first line.
    pub began: &'n Event<'a>,
    /// The furthest stage, and its first line. A run that starts over goes through the earlier ones again.
    pub stage: Option<(BootstrapStage, &'n Event<'a>)>,
    /// The last word of that stage on each thing that is not ready.
    pub awaited: Vec<&'n Event<'a>>,
    pub unit: Option<FailingUnit<'n, 'a>>,
}

pub fn bootstrap<'n, 'a>(nodes: &'n [Node<'a>]) -> Option<Bootstrap<'n, 'a>> {
    (0..)
        .zip(nodes)
        .filter_map(|(id, node)| of_node(NodeId(id), node))
        .max_by_key(|found| found.stage.map(|(stage, _)| stage))
}

fn of_node<'n, 'a>(id: NodeId, node: &'n Node<'a>) -> Option<Bootstrap<'n, 'a>> {
    let is_own = |event: &&Event<'_>| match event.kind {
        Kind::BootstrapReached(_) | Kind::BootstrapAwaits { .. } => true,
        kind => kind == Kind::UnitFailed && event.part().name() == BOOTKUBE,
    };
    let began = node.events.iter().find(is_own)?;
    let stages = node.events.iter().rev().filter_map(|event| match event.kind {
        Kind::BootstrapReached(stage) => Some((stage, event)),
        _ => None,
    });
    let stage = stages.max_by_key(|(stage, _)| *stage);
    let said = node.all(|kind| matches!(kind, Kind::BootstrapAwaits { .. }));
    // Manifests fail by the dozen until their kinds exist. Only those of the last round hold the last stage up.
    let newest =
        node.all(|kind| matches!(kind, Kind::BootstrapAwaits { .. })).next_back().map(|event| event.time);
    let matters = |event: &&Event<'_>| {
        !matches!(event.part(), Part::Manifest(_))
            || (stage.is_some_and(|(stage, _)| stage == BootstrapStage::LastManifests)
                && newest.is_some_and(|newest| newest - event.time < Duration::SECOND))
    };
    let last: BTreeMap<&str, &Event<'a>> = said
        .filter(matters)
        .filter(|event| stage.is_none_or(|(_, reached)| event.time >= reached.time))
        .map(|event| (event.part().name(), event))
        .collect();
    let awaited =
        last.into_values().filter(|event| event.kind == Kind::BootstrapAwaits { is_ready: false }).collect();
    let unit = failing_units(node).into_iter().rfind(|unit| unit.name == BOOTKUBE);
    Some(Bootstrap { node: id, began, stage, awaited, unit })
}

impl Bootstrap<'_, '_> {
    pub fn has_reached(&self, wanted: BootstrapStage) -> bool {
        self.stage.is_some_and(|(stage, _)| stage >= wanted)
    }
}
