//! The kubelet's messages. Each row holds the structured message, and the printf one that it replaced.

mod api;
mod certificate;
mod node;
mod pod;
mod refusal;
mod routine;
mod runtime;
mod sync_error;
mod volume;

use crate::model::{Kind, Member, Origin, Scope};
use crate::parse::line::fields::Fields;
use crate::parse::line::{Entry, Header, Level};
use crate::parse::source::Source;
use crate::parse::store::batch::Recorder;
use crate::parse::store::raw::{Outcome, RawObservation};
use crate::parse::text::scan::{PodRef, runtime_id, split_quoted, unescape};
use crate::parse::wording::{Frame, Wordings, no_subject};

pub use node::not_ready;
pub use refusal::{eviction_or_rejection, refusal_detail};
pub use sync_error::{failed_start, killing_probe, probe_failure, read as read_sync_error};

pub static SOURCE: Source = Source {
    units: &["kubenswrapper", "hyperkube", "kubelet", "kubelet.service", "kubelet.exe"],
    origin: Origin::Kubelet,
    reads_unclaimed: true,
    is_repetitive: true,
    read,
    wordings: &[&LOGGED, &PRINTED],
    ..Source::NONE
};

static LOGGED: Wordings = Wordings::new(
    Frame::Klog,
    subject,
    &[
        pod::ROWS,
        refusal::ROWS,
        volume::ROWS,
        runtime::ROWS,
        node::ROWS,
        api::ROWS,
        certificate::ROWS,
        routine::ROWS,
    ],
);
static PRINTED: Wordings = Wordings::new(Frame::Plain, no_subject, &[node::PRINTED_ROWS]);

fn subject<'a>(fields: &Fields<'a>, kind: Kind) -> RawObservation<'a> {
    if kind.scope() != Scope::Pod {
        return RawObservation::new(kind);
    }
    let uid = fields.whole("podUID").unwrap_or_else(|| fields.get("podID"));
    let id = ["containerID", "podSandboxID", "containerStatusID"].iter().find_map(|key| fields.whole(key));
    RawObservation::new(kind)
        .pod(PodRef::parse(fields.get("pod")).with_uid(uid))
        .id(id.map_or("", runtime_id))
        .container(fields.get("containerName"))
}

fn read(entry: &Entry<'_>, _: &Member, out: &mut Recorder<'_>) -> Outcome {
    match entry.header {
        None if entry.is_blob() => Outcome::Damaged,
        None => PRINTED.read(entry.body.trim_ascii_start(), Fields::default, out),
        Some(Header::Logrus { .. }) => Outcome::Ignored,
        Some(header) if header.level() == Level::Fatal => node::fatal(&entry.message(), out),
        Some(_) => read_body(entry.body, out),
    }
}

fn read_body(body: &str, out: &mut Recorder<'_>) -> Outcome {
    let Some((text, fields)) = split_quoted(body) else {
        return read_printf(body.strip_prefix('"').unwrap_or(body), out);
    };
    match LOGGED.read(text, || Fields::parse(fields), out) {
        // Some releases, and the JSON format, quote printf lines whole.
        Outcome::Unknown if text == "Unhandled Error" => read_printf(&Fields::parse(fields).text("err"), out),
        Outcome::Unknown if fields.trim().is_empty() => read_printf(&unescape(text), out),
        Outcome::Unknown => runtime::read_any_call(text, &Fields::parse(fields).text("err"), out),
        outcome => outcome,
    }
}

fn read_printf(text: &str, out: &mut Recorder<'_>) -> Outcome {
    // Up to 1.32 the signer's name comes first.
    let text = text.strip_prefix("kubernetes.io/kube-apiserver-client-kubelet: ").unwrap_or(text);
    match LOGGED.read(text, Fields::default, out) {
        Outcome::Unknown if api::is_failed_watch(text) => api::of_any_client(text, out),
        Outcome::Unknown => runtime::read_any_call(text, text, out),
        outcome => outcome,
    }
}
