//! The steps of a pod's start that fail and are retried until they work.

use std::collections::BTreeMap;

use super::pod::Pod;
use crate::model::{Cause, ContainerState, ContainerStatus, Duration, Kind, Part, Stated, Step, Waiting};
use crate::timeline::event::Event;

/// The kubelet's longest back-off, and a margin.
pub const RETRY_PERIOD: Duration = Duration::mins(7);

pub struct StartStep {
    pub step: Step,
    /// The cause, if the event is a failed attempt.
    pub failure: fn(Kind) -> Option<Cause>,
    /// The event shows that the pod is still held up, and is no attempt.
    is_waiting: fn(Kind) -> bool,
    /// The event shows that the step has worked for this volume or container.
    is_past: fn(&Event<'_>, Part<&str>) -> bool,
    /// The cause, if a container's status shows this step failing.
    in_status: fn(Waiting) -> Option<Cause>,
}

pub static START_STEPS: [&StartStep; 4] = [&MOUNT, &SANDBOX, &PULL, &CREATE];

pub static MOUNT: StartStep = StartStep {
    step: Step::Mount,
    failure: |kind| if let Kind::MountFailed(cause) = kind { Some(cause) } else { None },
    is_waiting: |kind| kind == Kind::MountTimedOut,
    is_past: |event, volume| match event.kind {
        Kind::VolumeMounted => event.part() == volume && volume.is_named(),
        kind => matches!(
            kind,
            Kind::SandboxRequested { .. }
                | Kind::SandboxFailed(_)
                | Kind::SandboxReady { .. }
                | Kind::PullStarted
                | Kind::ContainerStarted
        ),
    },
    in_status: |_| None,
};

pub static SANDBOX: StartStep = StartStep {
    step: Step::Sandbox,
    failure: |kind| if let Kind::SandboxFailed(cause) = kind { Some(cause) } else { None },
    is_waiting: |_| false,
    is_past: |event, _| {
        matches!(
            event.kind,
            Kind::SandboxReady { .. }
                | Kind::PullStarted
                | Kind::PullFailed(_)
                | Kind::ContainerCreated
                | Kind::ContainerStarted
        )
    },
    in_status: |_| None,
};

pub static PULL: StartStep = StartStep {
    step: Step::Pull,
    failure: |kind| if let Kind::PullFailed(cause) = kind { Some(cause) } else { None },
    is_waiting: |kind| matches!(kind, Kind::PullBackOff(_)),
    is_past: |event, container| match event.kind {
        Kind::Pulled | Kind::ContainerCreated | Kind::ContainerCreateFailed(_) | Kind::BackOff => {
            event.part() == container
        }
        _ => may_be_start_of(event, container),
    },
    in_status: |waiting| if let Waiting::Pull(cause) = waiting { Some(cause) } else { None },
};

pub static CREATE: StartStep = StartStep {
    step: Step::Create,
    failure: |kind| if let Kind::ContainerCreateFailed(cause) = kind { Some(cause) } else { None },
    is_waiting: |_| false,
    is_past: may_be_start_of,
    in_status: |waiting| if let Waiting::Create(cause) = waiting { Some(cause) } else { None },
};

/// PLEG does not name a container.
fn may_be_start_of(event: &Event<'_>, container: Part<&str>) -> bool {
    event.kind == Kind::ContainerStarted && (event.part() == container || !event.part().is_named())
}

/// One run of failures of one step, for one volume or container.
pub struct HoldUp<'a> {
    pub part: Part<&'a str>,
    pub events: Vec<&'a Event<'a>>,
    /// The event that shows that the step then worked.
    pub passed: Option<&'a Event<'a>>,
    /// What the container's status says, if it was still held up when gathered.
    pub status: Option<(Cause, &'a Stated<String>)>,
}

impl StartStep {
    pub fn hold_ups<'a>(&self, pod: &'a Pod<'a>) -> Vec<HoldUp<'a>> {
        let mut found = Vec::new();
        let mut open: BTreeMap<Part<&str>, Vec<&Event<'_>>> = BTreeMap::new();
        let events = if pod.has(|kind| self.is_held_up(kind)) { &pod.events[..] } else { &[] };
        for event in events {
            if self.is_held_up(event.kind) {
                open.entry(event.part()).or_default().push(event);
                continue;
            }
            if open.is_empty() {
                continue;
            }
            open.retain(|&part, events| {
                let is_past = self.gets_past(pod, event, part);
                if is_past {
                    found.push(HoldUp {
                        part,
                        events: std::mem::take(events),
                        passed: Some(event),
                        status: None,
                    });
                }
                !is_past
            });
        }
        for container in pod.containers().iter().filter(|status| self.status(status).is_some()) {
            open.entry(Part::Container(container.name.as_str()).or_whole()).or_default();
        }
        // A wait that names no volume is told by the failures that do.
        let nameless = if open.len() > 1 { open.remove(&Part::Whole) } else { None };
        // An Event in a table does not name its container.
        for events in open.values_mut().filter(|events| events.is_empty()) {
            events.extend(nameless.iter().flatten());
        }
        // A paste may list one container twice.
        let status = |part: Part<&str>| {
            pod.containers()
                .iter()
                .filter(|own| own.name == part.container())
                .find_map(|own| self.status(own))
        };
        found.extend(open.into_iter().map(|(part, events)| HoldUp {
            part,
            events,
            passed: None,
            status: status(part),
        }));
        found
    }

    /// Whether a failure that `counts` held the pod up for `length` or more, or for good.
    pub fn holds_up(&self, pod: &Pod<'_>, length: Duration, counts: impl Fn(Kind) -> bool) -> bool {
        pod.all(|kind| self.is_held_up(kind) && counts(kind)).any(|failure| {
            let mut soon =
                pod.after(failure.last).iter().take_while(|later| later.time - failure.time < length);
            !soon.any(|later| self.gets_past(pod, later, failure.part()))
        })
    }

    fn is_held_up(&self, kind: Kind) -> bool {
        (self.failure)(kind).is_some() || (self.is_waiting)(kind)
    }

    /// A start proves nothing if the next retry fails too, and it was either nameless, and so may have been
    /// another container's, or is what a postStart hook follows.
    fn gets_past(&self, pod: &Pod<'_>, event: &Event<'_>, part: Part<&str>) -> bool {
        let fails_again = || {
            let mut soon =
                pod.after(event.time).iter().take_while(|later| later.time - event.time <= RETRY_PERIOD);
            let retry = soon.find(|later| later.part() == part && self.is_held_up(later.kind));
            retry.is_some_and(|retry| {
                !event.part().is_named() || (self.failure)(retry.kind) == Some(Cause::HookFailed)
            })
        };
        let is_containers_start = event.kind == Kind::ContainerStarted && matches!(part, Part::Container(_));
        event.kind == Kind::AllStarted
            || ((self.is_past)(event, part) && !(is_containers_start && fails_again()))
    }

    fn status<'a>(&self, container: &'a ContainerStatus) -> Option<(Cause, &'a Stated<String>)> {
        let ContainerState::Waiting(waiting, why) = &container.state else { return None };
        Some(((self.in_status)(*waiting)?, why))
    }
}
