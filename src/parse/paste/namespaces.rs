//! Finds the namespace of an object that is shown without one.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use super::build::Object;
use super::collected::Seen;
use super::row::{cell, pattern};
use crate::model::{Installer, Operand, is_cluster_scoped};
use crate::parse::tree::Value;

/// The ways in which logs and Events write a pod's whole name.
static QUALIFIED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:pods?=\[?\\?"|assigned |sandbox:? )(?<namespace>{name})/(?<name>{name})|(?<of>{name})_(?<in>{name})[(_]"#,
    )
});

/// The key under which it names the object that it is, or is about.
fn place(object: &Object) -> Option<&'static str> {
    let involved = object.get("involvedObject");
    let (key, kind) = if involved.exists() {
        ("involvedObject", involved.get("kind"))
    } else {
        ("metadata", object.get("kind"))
    };
    (!is_cluster_scoped(kind.text())).then_some(key)
}

fn names(object: &Object) -> Option<[String; 2]> {
    place(object).map(|key| ["name", "namespace"].map(|field| object.get(key).get(field).text().to_owned()))
}

/// A log line or another form beside the table may name it.
pub fn fill_in(sheets: Vec<(&str, &mut Vec<Seen>)>) {
    let (texts, objects): (Vec<&str>, Vec<_>) = sheets.into_iter().unzip();
    let objects: Vec<&mut Object> = objects.into_iter().flatten().map(|seen| &mut seen.object).collect();
    let named: Vec<[String; 2]> = objects.iter().filter_map(|object| names(object)).collect();
    if named.iter().all(|[_, namespace]| !namespace.is_empty()) {
        return;
    }
    let logged = texts.iter().flat_map(|text| QUALIFIED.captures_iter(text)).flat_map(|found| {
        [("name", "namespace"), ("of", "in")]
            .map(|(name, namespace)| (cell(&found, name), cell(&found, namespace)))
    });
    let stated = named.iter().map(|[name, namespace]| (name.as_str(), namespace.as_str()));
    let known: HashMap<&str, &str> = of_operand(&named)
        .chain(logged)
        .chain(stated)
        .filter(|(_, namespace)| !namespace.is_empty())
        .collect();
    // A Deployment is where the pods are whose names begin with its own.
    let of_pods: HashMap<&str, &str> = known
        .iter()
        .flat_map(|(name, namespace)| {
            name.rmatch_indices('-').take(2).map(move |(at, _)| (&name[..at], *namespace))
        })
        .collect();
    for object in objects {
        if let (Some(key), Some([name, namespace])) = (place(object), names(object))
            && let Some(known) =
                known.get(name.as_str()).or(of_pods.get(name.as_str())).filter(|_| namespace.is_empty())
        {
            let at = object.at;
            object.field(key, at).field("namespace", at).value = Value::Text((*known).to_owned().into());
        }
    }
}

/// Installers that are listed with the static pods of one operand are in its namespace.
fn of_operand(named: &[[String; 2]]) -> impl Iterator<Item = (&str, &str)> {
    let names = || named.iter().map(|[name, _]| name.as_str());
    let nodes: BTreeSet<&str> =
        names().filter_map(Installer::from_name).map(|installer| installer.node).collect();
    let operand_of = move |name: &str| {
        let node = |operand: &Operand| {
            name.trim_start_matches("openshift-").strip_prefix(operand.name())?.strip_prefix('-')
        };
        Operand::ALL.into_iter().find(|operand| node(operand).is_some_and(|node| nodes.contains(node)))
    };
    let operands: BTreeSet<Operand> = names().filter_map(&operand_of).collect();
    let only = operands.first().filter(|_| operands.len() == 1).map_or("", |operand| operand.namespace());
    names()
        .filter(move |name| Installer::from_name(name).is_some() || operand_of(name).is_some())
        .map(move |name| (name, only))
}
