//! What a finding is about, and what a sentence calls it.

use super::Draft;
use super::check::Check;
use crate::model::{
    NodeFunction, NodeId, ObjectId, PodFunction, PodId, Resource, Subject, Time, Window, short_name,
    stable_namespace, stateful_set, without_domain, workload,
};
use crate::timeline::{Pod, Rollout};

impl<'c> Check<'c> {
    pub fn node_name(&self, node: Option<NodeId>) -> &'c str {
        node.map_or("", |node| &self.cluster.node(node).name)
    }

    /// A node's name as a sentence has it: without its domain.
    pub fn host(&self, node: Option<NodeId>) -> &'c str {
        match self.node_name(node) {
            "" => "an unnamed node",
            described if described.contains(' ') => described,
            name => without_domain(name),
        }
    }

    pub fn label(&self, pod: &Pod<'c>) -> &'c str {
        short_name(pod.name, self.node_name(pod.node))
    }

    /// `namespace/name`, for a sentence.
    pub fn title(&self, pod: &Pod<'c>) -> String {
        let (label, separator) = (self.label(pod), if pod.namespace.is_empty() { "" } else { "/" });
        let place = if label == pod.name { String::new() } else { format!(" on {}", self.host(pod.node)) };
        format!("{}{separator}{label}{place}", pod.namespace)
    }

    /// `container app of shop/web`, or the pod alone.
    pub fn container_title(&self, pod: &Pod<'c>, container: &str) -> String {
        let is_obvious = container.is_empty() || pod.name.starts_with(container);
        if is_obvious { self.title(pod) } else { format!("container {container} of {}", self.title(pod)) }
    }

    /// `namespace/name` of a pod that may have left no trace of its own.
    pub fn title_of(&self, subject: &Subject) -> String {
        match subject {
            Subject::Life(id) => self.title(self.cluster.pod(*id)),
            Subject::Named { namespace, name } if namespace.is_empty() => name.clone(),
            Subject::Named { namespace, name } => format!("{namespace}/{name}"),
        }
    }

    /// The life of that name at `time`, or else its first.
    pub fn subject(&self, namespace: &str, name: &str, time: Time) -> Subject {
        self.cluster.life_by_time(namespace, name, time).map_or_else(
            || Subject::Named { namespace: namespace.to_owned(), name: name.to_owned() },
            Subject::Life,
        )
    }

    pub fn about_pod(&self, rule: &str, id: PodId, window: Window) -> Draft {
        self.with_pod(Draft::new(rule, window), id)
    }

    pub fn with_pod(&self, draft: Draft, id: PodId) -> Draft {
        let pod = self.cluster.pod(id);
        let scope =
            vec![stable_namespace(pod.namespace).to_owned(), workload(pod.name, self.node_name(pod.node))];
        let label = self.label(pod);
        // `db-15-0` and `db-16-0` have one signature, and are no replicas.
        let fold_key = stateful_set(label).filter(|_| label == pod.name).unwrap_or_default().to_owned();
        Draft {
            node: pod.node,
            pods: vec![Subject::Life(id)],
            scope,
            label: label.to_owned(),
            fold_key,
            ..draft
        }
    }

    pub fn about_node(&self, rule: &str, node: NodeId, window: Window) -> Draft {
        let label = self.host(Some(node)).to_owned();
        Draft {
            node: Some(node),
            fold_key: self.node_name(Some(node)).to_owned(),
            label,
            ..Draft::new(rule, window)
        }
    }

    /// About a node if it is known, and otherwise about the cluster.
    pub fn about_place(&self, rule: &str, node: Option<NodeId>, window: Window) -> Draft {
        node.map_or_else(|| Draft::new(rule, window), |node| self.about_node(rule, node, window))
    }

    /// About an object of any kind, which it impairs.
    pub fn about_object(&self, rule: &str, id: ObjectId, window: Window) -> Draft {
        let (object, name) = (self.graph.object(id), self.graph.object(id).name());
        let scope =
            vec![name.kind.clone(), stable_namespace(&name.namespace).to_owned(), workload(&name.name, "")];
        let draft = Draft {
            scope,
            label: name.name.clone(),
            objects: vec![name.clone()],
            ..Draft::new(rule, window)
        };
        draft.with(object.pod, |draft, pod| self.with_pod(draft, pod)).impairs(self.resource_of(id))
    }

    /// About a pod that an operator names, which may have left no trace of its own.
    pub fn about_named(&self, rule: &str, rollout: &Rollout<'_>, name: &str, window: Window) -> Draft {
        let (namespace, node) = (rollout.operand.namespace(), self.node_name(Some(rollout.node)));
        Draft {
            node: Some(rollout.node),
            pods: vec![self.subject(namespace, name, window.from)],
            scope: vec![namespace.to_owned(), workload(name, node)],
            label: short_name(name, node).to_owned(),
            ..Draft::new(rule, window)
        }
    }

    /// What a finding impairs when this object does not do its job.
    pub fn resource_of(&self, id: ObjectId) -> Resource {
        let (object, name) = (self.graph.object(id), &self.graph.object(id).name().name);
        let own = match object.name().kind.as_str() {
            "Pod" => object.pod.map(|pod| Resource::Pod(Subject::Life(pod), PodFunction::Service)),
            "Node" => self.cluster.node_named(name).map(|node| Resource::Node(node, NodeFunction::Readiness)),
            "ClusterOperator" => Some(Resource::Operator(name.clone())),
            "MachineConfigPool" => Some(Resource::Pool(name.clone())),
            _ => None,
        };
        own.unwrap_or(Resource::Object(id))
    }
}
