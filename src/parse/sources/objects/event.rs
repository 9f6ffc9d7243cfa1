//! Event objects.

use super::reader::{Reader, time};
use crate::model::{Origin, Window};
use crate::parse::sources::events::{self, ApiEvent};
use crate::parse::text::scan::{PodRef, after};
use crate::parse::tree::Node;

/// An Event of either API version.
pub struct EventObject<'n, 'a> {
    pub event: ApiEvent<'n>,
    pub seen: Window,
    pub count: u32,
    /// The field that stands for it.
    pub cited: &'n Node<'a>,
}

impl<'n, 'a> EventObject<'n, 'a> {
    pub fn of(object: &'n Node<'a>) -> Option<EventObject<'n, 'a>> {
        let (series, involved) =
            (object.get("series"), object.get("involvedObject").or(object.get("regarding")));
        let firsts = [
            object.get("firstTimestamp"),
            object.get("eventTime"),
            object.get("metadata").get("creationTimestamp"),
        ];
        let first = firsts.into_iter().find_map(time)?;
        let last = time(series.get("lastObservedTime").or(object.get("lastTimestamp"))).unwrap_or(first);
        let message = object.get("message").or(object.get("note"));
        let event = ApiEvent {
            reason: object.get("reason").text(),
            message: message.text().trim_start_matches("(combined from similar events): "),
            kind: involved.get("kind").text(),
            object: PodRef {
                namespace: involved.get("namespace").text(),
                name: involved.get("name").text(),
                uid: involved.get("uid").text(),
            },
            container: after(involved.get("fieldPath").text(), "{")
                .map_or("", |name| name.trim_end_matches('}')),
            host: object.get("source").get("host").text(),
            namespace: object.get("metadata").get("namespace").text(),
            is_warning: object.get("type").text() == "Warning",
        };
        let count = series.get("count").or(object.get("count")).number().unwrap_or(1).max(1);
        Some(EventObject {
            event,
            seen: Window::new(first, last),
            count,
            cited: message.or(object.get("reason")),
        })
    }
}

impl Reader<'_> {
    pub(super) fn event(&mut self, object: &Node<'_>) {
        let Some(EventObject { event, seen, count, cited }) = EventObject::of(object) else { return };
        self.batch.stats.saw_date(seen.to);
        let mut out = self.at(Origin::Event, seen.from, cited);
        out.repeated = Some((seen.to, count));
        events::read(&event, &mut out);
    }
}
