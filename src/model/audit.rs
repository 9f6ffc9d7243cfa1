//! What the audit logs say: each distinct write, and counts of all calls.

use foldhash::HashMap;

use super::{LineRef, ObjectName, Time, Window, known_kind};

/// What calls have in common that fold into one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call {
    pub user: Box<str>,
    /// Whom they impersonated.
    pub acting_as: Box<str>,
    pub verb: Box<str>,
    /// The plural.
    pub resource: Box<str>,
    pub subresource: Box<str>,
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub code: u16,
    pub is_dry_run: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Tally {
    pub count: u64,
    pub window: Window,
    pub first: LineRef,
    pub last: LineRef,
}

/// Calls of one user, verb, resource and code.
#[derive(Clone, Debug)]
pub struct Load {
    /// How many began in each minute. A minute may come more than once.
    pub minutes: Vec<(Time, u32)>,
    /// The first, for a call that flow control rejected.
    pub rejected: Option<(Time, LineRef)>,
}

#[derive(Default)]
pub struct Audit {
    pub changes: HashMap<Call, Tally>,
    /// Calls of any verb that RBAC refused, without their objects' names.
    pub refusals: HashMap<Call, Tally>,
    pub load: HashMap<Call, Load>,
    pub span: Option<Window>,
}

/// The cluster's own parts. What they do is routine.
const PLATFORM: [&str; 9] = [
    "system:node:",
    "system:kube-",
    "system:apiserver",
    "system:multus:",
    "system:ovn-node:",
    "system:openshift-",
    "system:serviceaccount:kube-system:",
    "system:serviceaccount:openshift-",
    "system:anonymous",
];

impl Call {
    pub fn is_routine(&self) -> bool {
        PLATFORM.iter().any(|start| self.user.starts_with(start))
    }

    /// Kubernetes' own controllers and the kubelet only carry out what someone else asked for.
    pub fn is_of_kubernetes(&self) -> bool {
        self.is_routine() && !self.user.starts_with("system:serviceaccount:openshift-")
    }

    pub fn is_of_service_account(&self) -> bool {
        self.user.starts_with("system:serviceaccount:")
    }

    pub fn took_effect(&self) -> bool {
        (200..300).contains(&self.code) && !self.is_dry_run
    }

    pub fn removes(&self) -> bool {
        &*self.verb == "delete" || &*self.subresource == "eviction"
    }

    /// A budget refuses an eviction with the same code.
    pub fn was_throttled(&self) -> bool {
        self.code == 429 && &*self.subresource != "eviction"
    }

    pub fn object(&self) -> ObjectName {
        let kind = known_kind(&self.resource).unwrap_or(&self.resource);
        ObjectName::new(kind, if kind == "Namespace" { "" } else { &self.namespace }, &self.name)
    }

    /// `omar, acting as system:admin,`
    pub fn who(&self) -> String {
        if self.acting_as.is_empty() {
            self.user.to_string()
        } else {
            format!("{} (as {})", self.user, self.acting_as)
        }
    }

    pub fn deed(&self) -> &'static str {
        match (&*self.verb, &*self.subresource) {
            (_, "eviction") => "evicted",
            (_, "scale") => "scaled",
            ("delete" | "deletecollection", _) => "deleted",
            ("create", _) => "created",
            _ => "changed",
        }
    }
}

impl Tally {
    pub fn absorb(&mut self, other: Tally) {
        self.count += other.count;
        self.first = if other.window.from < self.window.from { other.first } else { self.first };
        self.last = if other.window.to > self.window.to { other.last } else { self.last };
        self.window = self.window.union(other.window);
    }
}

impl Audit {
    pub fn append(&mut self, other: Audit) {
        for (own, others) in [(&mut self.changes, other.changes), (&mut self.refusals, other.refusals)] {
            for (call, tally) in others {
                own.entry(call).and_modify(|known| known.absorb(tally)).or_insert(tally);
            }
        }
        for (call, mut load) in other.load {
            let known = self.load.entry(call).or_insert(Load { minutes: Vec::new(), rejected: None });
            known.minutes.append(&mut load.minutes);
            known.rejected = known.rejected.into_iter().chain(load.rejected).min_by_key(|(time, _)| *time);
        }
        self.span = self.span.into_iter().chain(other.span).reduce(Window::union);
    }
}

/// The command that gathers them.
pub const GATHER_AUDIT_LOGS: &str = "oc adm must-gather -- /usr/bin/gather_audit_logs";
