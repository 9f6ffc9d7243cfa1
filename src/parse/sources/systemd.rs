//! What systemd says about its services, and about shutting down.

use crate::model::{Kind, Member, Part, Rebooter};
use crate::parse::line::Entry;
use crate::parse::line::fields::Fields;
use crate::parse::source::Source;
use crate::parse::store::batch::Recorder;
use crate::parse::store::raw::Outcome;
use crate::parse::wording::Form::*;
use crate::parse::wording::Meaning::*;
use crate::parse::wording::{Frame, Message, Wording, Wordings, no_subject};

pub static SOURCE: Source =
    Source { units: &["systemd", "init.scope"], read, wordings: &[&WORDINGS, &OF_UNIT], ..Source::NONE };

static WORDINGS: Wordings = Wordings::new(
    Frame::Plain,
    no_subject,
    &[&[
        Wording {
            forms: &[
                Is("Started Kubernetes Kubelet."),
                Is("Started Kubernetes Kubelet Server."),
                Is("Started kubelet."),
                Starts("Started kubelet.service"),
                Starts("Started kubelet: "),
            ],
            releases: "239+",
            sample: "Started Kubernetes Kubelet.",
            means: Says(Kind::KubeletStarted),
        },
        Wording {
            forms: &[
                Is("Stopping Kubernetes Kubelet..."),
                Is("Stopping Kubernetes Kubelet Server..."),
                Is("Stopping kubelet..."),
                Starts("Stopping kubelet.service"),
                Starts("Stopping kubelet: "),
            ],
            releases: "239+",
            sample: "Stopping Kubernetes Kubelet...",
            means: Says(Kind::KubeletStopping),
        },
        Wording {
            forms: &[
                Is("Shutting down."),
                Is("Reached target Shutdown."),
                Is("Reached target System Shutdown."),
            ],
            releases: "239+",
            sample: "Reached target Shutdown.",
            means: Says(Kind::RebootRequested(Rebooter::Shutdown)),
        },
    ]],
);

/// What follows `UNIT.service: `.
static OF_UNIT: Wordings = Wordings::new(
    Frame::AfterUnit,
    no_subject,
    &[&[
        Wording {
            forms: &[Like("Main process exited, <status>"), Like("main process exited, <status>")],
            releases: "219+",
            sample: "Main process exited, code=exited, status=1/FAILURE",
            means: Read("kubelet-exited", exited),
        },
        Wording {
            forms: &[Like("Failed with result '<status>'")],
            releases: "239+",
            sample: "Failed with result 'exit-code'.",
            means: Read("unit-failed", |message, out| of_unit(Kind::UnitFailed, message, out)),
        },
        Wording {
            forms: &[Is("Succeeded."), Is("Deactivated successfully.")],
            releases: "239+",
            sample: "Deactivated successfully.",
            means: Read("unit-succeeded", |message, out| of_unit(Kind::UnitSucceeded, message, out)),
        },
        Wording {
            forms: &[Like("Scheduled restart job, restart counter is at <count>.")],
            releases: "239+",
            sample: "Scheduled restart job, restart counter is at 12.",
            means: Read("unit-restarting", |message, out| {
                let seen = message.about(Kind::UnitRestarting).part(Part::Unit(message.get("unit")));
                out.record(seen.figure(message.get("count").parse().unwrap_or_default()))
            }),
        },
    ]],
);

fn read(entry: &Entry<'_>, _: &Member, out: &mut Recorder<'_>) -> Outcome {
    match entry.body.split_once(".service: ").filter(|(unit, _)| !unit.contains(' ')) {
        Some((unit, text)) => OF_UNIT.read(text, || Fields::of(&[("unit", unit)]), out),
        None => WORDINGS.read(entry.body, Fields::default, out),
    }
}

fn exited(message: &Message<'_>, out: &mut Recorder<'_>) -> Outcome {
    let status = message.get("status");
    let kind = match message.get("unit") {
        _ if status.contains("status=0/") => return Outcome::Ignored,
        "kubelet" => Kind::KubeletExited,
        "crio" | "containerd" => Kind::RuntimeExited,
        _ => return Outcome::Ignored,
    };
    out.record(message.about(kind).detail(status))
}

/// Units with an id in their name, such as a container's health check, are no services of the node.
fn of_unit(kind: Kind, message: &Message<'_>, out: &mut Recorder<'_>) -> Outcome {
    let unit = message.get("unit");
    // The reboot that this unit asks for kills it.
    let ends_by_design = unit == "machine-config-daemon-firstboot" && message.get("status") == "signal";
    if ends_by_design || unit.contains('@') || unit.starts_with("run-") || unit.len() >= 64 {
        return Outcome::Ignored;
    }
    out.record(message.about(kind).part(Part::Unit(unit)).detail(message.get("status")))
}
