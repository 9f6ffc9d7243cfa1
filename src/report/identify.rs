//! Tells which pod an id or an address is of.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::non_empty;
use crate::model::{IdOf, Kind, PodId};
use crate::timeline::{Cluster, Pod};

/// What an id or an address that was given as `--pod` is.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Identified {
    pub given: String,
    #[serde(rename = "kind")]
    pub role: Role,
    pub namespace: Option<String>,
    pub pod: String,
    /// For a container's id, where a line gives its name.
    pub container: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "IdentifiedKind")]
pub enum Role {
    Container,
    Sandbox,
    /// No line says whether the id is a container's or a sandbox's.
    ContainerOrSandbox,
    Address,
    /// The pod is on the host's network.
    NodeAddress,
}

/// The pods that `pattern` is an id or an address of. A UID needs no explaining.
pub fn identify(pattern: &str, cluster: &Cluster<'_>) -> Vec<(PodId, Option<Identified>)> {
    let (prefix, address) = (id_prefix(pattern), address(pattern));
    let of_pod = |(id, pod): (PodId, &Pod<'_>)| {
        let role = address.and_then(|address| role_of_address(pod, address)).map(|role| (role, ""));
        let role = role.or_else(|| role_of_id(pod, prefix.as_deref()?));
        let identified = role.map(|(role, container)| Identified {
            given: pattern.to_owned(),
            role,
            namespace: non_empty(pod.namespace),
            pod: pod.name.to_owned(),
            container: non_empty(container),
        });
        (identified.is_some() || prefix.as_deref().is_some_and(|prefix| has_uid(pod, prefix)))
            .then_some((id, identified))
    };
    cluster.each_pod().filter_map(of_pod).collect()
}

/// The hex that a pattern gives as the start of a UID or an id, if it can be one.
fn id_prefix(pattern: &str) -> Option<String> {
    let id = pattern.rsplit("://").next().unwrap_or(pattern).to_lowercase().replace('_', "-");
    let is_hex = id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    (is_hex && id.bytes().filter(u8::is_ascii_hexdigit).count() >= 8).then_some(id)
}

/// As errors and Events print one: perhaps with its port, or the length of its prefix.
fn address(text: &str) -> Option<IpAddr> {
    let text = text.split('/').next().unwrap_or(text).trim();
    text.parse().ok().or_else(|| text.parse().ok().map(|socket: SocketAddr| socket.ip()))
}

fn has_uid(pod: &Pod<'_>, prefix: &str) -> bool {
    pod.uid
        .iter()
        .chain(&pod.mirror_uids)
        .any(|uid| uid.starts_with(prefix) || uid.replace('-', "").starts_with(prefix))
}

fn role_of_id<'a>(pod: &Pod<'a>, prefix: &str) -> Option<(Role, &'a str)> {
    let id = pod.ids.iter().find(|id| id.starts_with(prefix))?;
    let events = || pod.events.iter().filter(|event| event.id() == *id);
    Some(
        match events()
            .map(|event| event.container())
            .chain(pod.runs.iter().filter(|run| run.id == *id).map(|run| run.name))
            .find(|name| !name.is_empty())
        {
            Some(name) => (Role::Container, name),
            None if events().any(|event| event.kind.info().id_of == IdOf::Sandbox) => (Role::Sandbox, ""),
            None => (Role::ContainerOrSandbox, ""),
        },
    )
}

fn role_of_address(pod: &Pod<'_>, wanted: IpAddr) -> Option<Role> {
    let is_wanted = |text: &str| address(text) == Some(wanted);
    match pod.object.filter(|object| object.addresses.iter().any(|own| is_wanted(own))) {
        Some(object) if object.is_on_host_network => Some(Role::NodeAddress),
        Some(_) => Some(Role::Address),
        None => pod
            .all(|kind| kind == Kind::AddressAssigned)
            .any(|event| event.detail().split([',', ' ']).any(is_wanted))
            .then_some(Role::Address),
    }
}

impl fmt::Display for Identified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match (self.role, &self.container) {
            (Role::Container, Some(name)) => &format!("container {name}"),
            (Role::Sandbox, _) => "a sandbox",
            (Role::Container | Role::ContainerOrSandbox, _) => "a container or a sandbox",
            (Role::Address, _) => "an address",
            (Role::NodeAddress, _) => "a node's address, and therefore the address",
        };
        write!(f, "{} is {what} of {}/{}", self.given, self.namespace.as_deref().unwrap_or("?"), self.pod)
    }
}
