//! Tells a description's kind, and puts its parts together.

use super::fields::{self, Field, first};
use super::{conditions, keys, pod};
use crate::model::{Shown, is_cluster_scoped};
use crate::parse::paste::build::Object;
use crate::parse::paste::collected::{Collected, Subject, UNKNOWN_KIND};
use crate::parse::paste::row::Row;
use crate::parse::sources::objects::kind_by_shape;

/// Each kind with a key that only its description has, the more particular first.
const SIGNATURES: [(&str, &str); 14] = [
    ("Deployment", "StrategyType"),
    ("DaemonSet", "Desired Number of Nodes Scheduled"),
    ("StatefulSet", "Update Strategy"),
    ("CronJob", "Concurrency Policy"),
    ("Job", "Parallelism"),
    ("ReplicaSet", "Pods Status"),
    ("Service", "TargetPort"),
    ("Endpoints", "Subsets"),
    ("PersistentVolumeClaim", "Used By"),
    ("PersistentVolumeClaim", "Mounted By"),
    ("PersistentVolume", "Reclaim Policy"),
    ("StorageClass", "Provisioner"),
    ("HorizontalPodAutoscaler", "Min replicas"),
    ("Node", "Unschedulable"),
];

pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let opener = &rows[0];
    if opener.number <= collected.no_description_until
        || !(fields::opens(opener) || conditions::is_of_node(opener))
    {
        return None;
    }
    let (fields, length) = fields::read(rows);
    let (rows, last) = (&rows[..length], rows.get(length - 1)?);
    let mut object = if pod::is_described(&fields) {
        pod::read(&fields, rows, collected)
    } else {
        other(&fields, rows, collected)
    };
    let kind = kind(&object, &fields, collected);
    object.set("kind", opener, &kind);
    keys::add_common(&kind, &fields, rows, &mut object);
    if let Some(name) = fields.first().filter(|field| field.key == "Name") {
        object.set("metadata name", name.row, &name.value);
    }
    if let Some(namespace) =
        fields.get(1).filter(|field| field.key == "Namespace" && !is_cluster_scoped(&kind))
    {
        object.set("metadata namespace", namespace.row, &namespace.value);
    }
    let is_read = object.get("status").exists()
        || (kind != UNKNOWN_KIND && !object.name().is_empty() && fields.len() > 2);
    if is_read {
        collected.name(&mut object, opener);
    }
    let [namespace, name, node] =
        [object.namespace(), object.name(), object.at_path("spec nodeName").text()].map(str::to_owned);
    if !name.is_empty() {
        collected.is_about(Subject { kind, namespace, name, node }, last);
    }
    if !is_read {
        collected.no_description_until = last.number;
        return None;
    }
    collected.add(Shown::Part, object);
    Some(length)
}

fn kind(object: &Object, fields: &[Field<'_>], collected: &Collected) -> String {
    let stated = Some(object.get("kind").text()).filter(|kind| !kind.is_empty());
    let by_keys = SIGNATURES.iter().find(|(_, key)| first(fields, key).is_some()).map(|(kind, _)| *kind);
    let asked = collected.prompt.kind().filter(|_| collected.prompt.verb == "describe");
    let by_shape = Some(kind_by_shape(object)).filter(|kind| !kind.is_empty());
    stated.or(by_keys).or(asked).or(by_shape).unwrap_or(UNKNOWN_KIND).to_owned()
}

fn other(fields: &[Field<'_>], rows: &[Row<'_>], collected: &mut Collected) -> Object {
    let mut object = Object::at(&rows[0]);
    keys::add_nested(fields, &mut object);
    fields::add_annotations(fields, &mut object);
    conditions::add(fields, rows, &mut object, collected);
    object
}
