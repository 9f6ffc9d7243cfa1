//! `get KIND[/NAME]`: the objects of one kind, or one of them whole.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::excerpt::{holds_secret, object_at};
use super::wanted::Wanted;
use super::{Paging, Session};
use crate::error::Error;
use crate::graph::{Health, Object};
use crate::model::{ObjectId, ObjectName, Severity, Shown, State, count, list, nearest};
use crate::parse::{events_in, names_in};
use crate::report::documents::report::{ObjectRef, SCHEMA_VERSION};
use crate::report::formats::text::{DIM, Page};
use crate::report::{Case, non_empty};

/// What `get KIND` prints.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Objects {
    pub schema_version: u32,
    /// How many match, whatever `--limit` and `--offset` leave.
    pub total: usize,
    pub objects: Vec<Listed>,
    /// For one name: the object as it was gathered. Never a Secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<serde_json::Value>,
    /// The same as YAML, for `--format yaml`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub yaml: Option<String>,
    /// For one name: its Events, the objects that it needs, those that need it, and its findings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<ObjectRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needed_by: Vec<ObjectRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Listed {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    /// Null if it has no status that says, or is of a kind that the diagnosis skips.
    pub healthy: Option<bool>,
    pub status: String,
    pub path: String,
    pub line: u64,
}

impl Listed {
    pub(super) fn all(case: &Case<'_>, ids: impl Iterator<Item = ObjectId>) -> Vec<Listed> {
        let drafts = case.judged.findings.iter().map(|finding| &finding.draft);
        let lasting = drafts.filter(|draft| draft.state == State::Ongoing && draft.severity > Severity::Info);
        let troubled: HashSet<&ObjectName> = lasting.filter_map(|draft| draft.objects.first()).collect();
        let listed = |object: &Object<'_>| {
            let (_, path, line) = case.cluster.line_order(object.record.line);
            let ObjectName { kind, namespace, name } = object.name().clone();
            let healthy = match object.health {
                _ if troubled.contains(object.name()) => Some(false),
                Health::Unwell => Some(false),
                Health::Silent => None,
                _ => (object.record.phase() != "Pending").then_some(true),
            };
            Listed {
                kind,
                namespace: non_empty(&namespace),
                name,
                healthy,
                status: status(case, object),
                path: path.to_owned(),
                line,
            }
        };
        ids.map(|id| listed(case.graph.object(id))).collect()
    }

    fn object_name(&self) -> ObjectName {
        ObjectName::new(&self.kind, self.namespace.as_deref().unwrap_or_default(), &self.name)
    }
}

/// Its phase, its count and its chief conditions, in a few words.
fn status(case: &Case<'_>, object: &Object<'_>) -> String {
    const CHIEF: [(&str, bool); 5] = [
        ("Ready", true),
        ("Available", true),
        ("Complete", false),
        ("Progressing", false),
        ("Degraded", false),
    ];
    let record = &object.record;
    let waiting = object.pod.and_then(|pod| {
        case.cluster
            .pod(pod)
            .containers()
            .iter()
            .find(|own| !own.reason.is_empty() && own.reason != "Completed")
    });
    let phase = waiting.map_or(record.phase(), |container| &container.reason);
    let is_going = object.pod.is_some_and(|pod| case.cluster.pod(pod).deletion().is_some());
    let phase = if is_going { "Terminating" } else { phase };
    let counted = record
        .replicas
        .as_ref()
        .map(|replicas| format!("{}/{} ready", replicas.value.ready, replicas.value.wanted));
    let chief = CHIEF.into_iter().filter(|_| counted.is_none()).filter_map(|(name, tells_absence)| {
        let holds = record.condition(name)?.status == "True";
        (holds || tells_absence).then(|| format!("{}{name}", if holds { "" } else { "not " }))
    });
    let roles = record
        .labels
        .iter()
        .flatten()
        .filter(|_| record.is("Node"))
        .filter_map(|(key, _)| key.strip_prefix("node-role.kubernetes.io/"));
    let cordon = record.spec.is_cordoned.then_some("cordoned");
    let signs = object.signs.iter().filter(|sign| {
        record.condition(&sign.name).is_some() && CHIEF.iter().all(|(name, _)| *name != sign.name)
    });
    let words = non_empty(phase)
        .into_iter()
        .chain(counted.clone())
        .chain(chief)
        .chain(cordon.into_iter().chain(roles).map(str::to_owned));
    words
        .chain(signs.map(|sign| sign.what.trim_start_matches("has ").trim_start_matches("is ").to_owned()))
        .join(", ")
}

impl Session<'_> {
    pub fn objects(self, wanted: &Wanted, paging: Paging) -> Result<Objects, Error> {
        let graph = self.case.graph;
        let of_kind = graph.each().filter(|(_, own)| {
            own.record.shown > Shown::Name && wanted.has_kind(&own.name().kind, &own.record.group)
        });
        let mut of_kind = of_kind.peekable();
        let all = if of_kind.peek().is_some() {
            let chosen = of_kind.filter(|(_, own)| wanted.has(own.name(), own.record.labels.as_ref()));
            Listed::all(self.case, chosen.map(|(id, _)| id))
        } else {
            self.unread(wanted)?
        };
        let mut found = Objects {
            schema_version: SCHEMA_VERSION,
            total: all.len(),
            objects: paging.of(all).collect(),
            object: None,
            yaml: None,
            events: Vec::new(),
            needs: Vec::new(),
            needed_by: Vec::new(),
            findings: Vec::new(),
        };
        match (&wanted.name, found.total) {
            (Some(name), 0) => {
                return Err(Error::Usage(format!("the input has no {} named {name}", wanted.kind)));
            }
            (Some(_), 1) => self.add_whole(&mut found)?,
            _ => {}
        }
        Ok(found)
    }

    /// A kind that the diagnosis skips is in the files that are named after it.
    fn unread(self, wanted: &Wanted) -> Result<Vec<Listed>, Error> {
        let own = wanted.clone();
        let files = self.reread(move |path| own.may_be_in(path), 1..=u64::MAX)?;
        let named =
            files.iter().flat_map(|file| names_in(&file.text).into_iter().map(move |object| (file, object)));
        let named =
            named.filter(|(_, object)| wanted.has_kind(&object.name.kind, &object.group)).collect_vec();
        if named.is_empty() && !files.iter().any(|file| wanted.is_list(&file.path)) {
            let kinds: BTreeSet<String> =
                self.case.graph.each().map(|(_, own)| own.name().kind.to_lowercase()).collect();
            let near = nearest(&wanted.kind.to_lowercase(), kinds.iter().map(String::as_str), 3);
            let hint = if near.is_empty() || wanted.is_known() {
                String::new()
            } else {
                format!("; did you mean {}?", list(near, 3).replace(" and ", " or "))
            };
            return Err(Error::Usage(format!(
                "{} was not gathered, but the cluster may still have some{hint}",
                wanted.kind
            )));
        }
        let chosen = named.into_iter().filter(|(_, object)| wanted.has(&object.name, Some(&object.labels)));
        let distinct = chosen
            .sorted_by_key(|(_, object)| object.name.clone())
            .dedup_by(|(_, one), (_, other)| one.name == other.name);
        let listed = |(file, object): (&super::reread::Reread, crate::parse::NamedObject)| {
            let ObjectName { kind, namespace, name } = object.name;
            Listed {
                kind,
                namespace: non_empty(&namespace),
                name,
                healthy: None,
                status: String::new(),
                path: file.path.clone(),
                line: object.line,
            }
        };
        Ok(distinct.map(listed).collect())
    }

    fn add_whole(self, found: &mut Objects) -> Result<(), Error> {
        let Some(listed) = found.objects.first() else { return Ok(()) };
        let (name, path, graph) = (listed.object_name(), listed.path.clone(), self.case.graph);
        let home = format!("/{}/", if name.namespace.is_empty() { "default" } else { &name.namespace });
        let lists_events = move |path: &str| {
            path.rsplit('/').next().is_some_and(|file| file.contains("events"))
                && (path.contains(&home) || !path.contains("namespaces/"))
        };
        let files = self.reread(move |own| own == path || lists_events(own), 1..=u64::MAX)?;
        let text = files
            .iter()
            .find(|file| file.path == listed.path)
            .and_then(|file| object_at(&file.text, listed.line, &name));
        let text = text.filter(|text| name.kind != "Secret" && !holds_secret("", text));
        found.yaml = text.map(|text| self.settings.privacy.secrets().apply(&text).into_owned());
        found.object = found.yaml.as_deref().and_then(|yaml| serde_saphyr::from_str(yaml).ok());
        let events = files.iter().flat_map(|file| events_in(&file.text));
        let own = events.filter(|event| {
            (&event.kind, &event.namespace, &event.name) == (&name.kind, &name.namespace, &name.name)
        });
        found.events = own
            .sorted_by_key(|event| event.seen)
            .map(|event| format!("{} {event}", event.seen.from.format("%F %T")))
            .collect();
        if let Some(object) = graph.named(&name).map(|id| graph.object(id)) {
            let refer = |id: ObjectId| ObjectRef::of(graph.object(id).name());
            found.needs = object.needs.iter().map(|edge| edge.to).unique().map(refer).collect();
            found.needed_by = object.users.iter().copied().unique().map(refer).collect();
        }
        let drafts = self
            .case
            .judged
            .findings
            .iter()
            .map(|finding| &finding.draft)
            .filter(|draft| draft.objects.contains(&name));
        found.findings =
            drafts.map(|draft| format!("{}[{}]: {}", draft.severity, draft.rule, draft.summary)).collect();
        Ok(())
    }
}

impl Objects {
    pub fn text(&self, paging: Paging) -> String {
        const LISTED_LINKS: usize = 8;
        let mut page = Page::citing(self.objects.iter().map(|object| object.path.as_str()));
        let has_namespaces = self.objects.iter().any(|object| object.namespace.is_some());
        let row = |object: &Listed| {
            let health = object.healthy.map_or("-", |is_healthy| if is_healthy { "yes" } else { "NO" });
            let place = page.path_and_line(&object.path, object.line);
            let cells = [
                object.namespace.clone().unwrap_or_default(),
                object.name.clone(),
                health.to_owned(),
                object.status.clone(),
                place,
            ];
            cells[usize::from(!has_namespaces)..].to_vec()
        };
        let rows = self.objects.iter().map(row).collect_vec();
        if !rows.is_empty() {
            page.table(
                0,
                &["NAMESPACE", "NAME", "HEALTHY", "STATUS", "WHERE"][usize::from(!has_namespaces)..],
                rows,
            );
        }
        for (label, objects) in [("It needs", &self.needs), ("It is needed by", &self.needed_by)] {
            let names =
                list(objects.iter().map(|object| format!("{} {}", object.kind, object.name)), LISTED_LINKS);
            page.paragraph(0, &if objects.is_empty() { names } else { format!("{label} {names}.") });
        }
        for (heading, lines) in [("Findings:", &self.findings), ("Events:", &self.events)]
            .into_iter()
            .filter(|(_, lines)| !lines.is_empty())
        {
            page.blank();
            page.heading(heading);
            lines.iter().for_each(|line| page.raw("  ", line, ""));
        }
        page.blank();
        match &self.yaml {
            Some(yaml) => yaml.lines().for_each(|line| page.raw("", line, "")),
            None => page.styled(
                0,
                DIM,
                &paging.rest(self.total).unwrap_or(format!("{} in total.", count(self.total, "object"))),
            ),
        }
        page.finish()
    }
}
