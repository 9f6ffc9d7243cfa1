//! What it means that someone chose the evidence: what is there was meant, and what is missing proves little.

use super::cluster::Cluster;
use crate::model::{Duration, Kind, NodeId, Time};

/// A log this short cannot show that anything lasts.
const TOO_SHORT: Duration = Duration::mins(8);
const NEAR_THE_END: Duration = Duration::mins(2);

impl Cluster<'_> {
    /// Whether lines may have been left out of a node's journal.
    pub fn may_lack_lines(&self, node: Option<NodeId>) -> bool {
        node.is_some_and(|node| self.node(node).is_excerpt)
    }

    /// Whether a line of this node counts though it stands alone.
    pub fn is_each_line_meant(&self, node: NodeId) -> bool {
        self.node(node).is_quoted && self.state.snapshot.is_none()
    }

    pub fn is_amid_prose(&self, node: NodeId) -> bool {
        self.may_lack_lines(Some(node)) || self.is_each_line_meant(node)
    }

    /// Whether someone picked out the errors of this node's journal.
    pub fn are_errors_chosen(&self, node: NodeId) -> bool {
        self.state.snapshot.is_none() && (self.is_amid_prose(node) || self.node(node).is_mostly_errors)
    }

    /// The same for the Events of an object. Where the object is there too, its status tells more.
    pub fn are_events_chosen(&self, has_object: bool) -> bool {
        self.state.snapshot.is_none() || (self.state.pasted_at.is_some() && !has_object)
    }

    /// Whether a short log ends soon after `time`. One that holds a whole boot was not cut down to its errors.
    pub fn is_cut_off_at(&self, node: NodeId, time: Time) -> bool {
        let node = self.node(node);
        self.state.snapshot.is_none()
            && node
                .logged
                .is_some_and(|logged| logged.length() < TOO_SHORT && logged.to - time <= NEAR_THE_END)
            && node.all(|kind| kind == Kind::Rebooted).next().is_none()
    }

    /// Whether `time` only stands for "when it was pasted", as a table gives no other.
    pub fn is_undated(&self, time: Time) -> bool {
        self.state.pasted_at == Some(time)
    }
}
