//! Decides whether an entry that no wording matches is an error, and records it if so.

use std::sync::LazyLock;

use regex::Regex;

use super::harmless;
use super::line::{Entry, Header, Level};
use super::store::batch::Recorder;
use super::store::raw::RawObservation;
use super::text::{errors, scan};
use crate::model::{Kind, Origin, Part, built_in};

/// How a program with no levels says that something went wrong.
static ERROR_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r"(?i-u)(?:^|[\s\[(<|:=])(?:errors?|err|fail|fails|failed|failing|failure|fatal|panic|cannot|can't|could not|couldn't|unable to|denied|refused|timed out|segfault|corrupt\w*|unreachable|critical|no space left|command not found)(?:$|[\s\])>|:,.!])",
    )
});

/// The level that a program states in its own way, near the start of its message.
static STATED_LEVEL: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r#"(?i-u)^[ -~]{0,80}?(?:level"?[=:]"?|[<|\[])(?:(?<calm>info|debug|dbg|trace|notice)|(?<fatal>fatal|panic|emer))\b|^(?<dies>panic|fatal|fatal error): "#,
    )
});

/// The level, the writer and the words of an error that is not known to be harmless.
pub fn error_in<'a>(entry: &Entry<'a>, origin: Origin) -> Option<(Level, &'a str, String)> {
    let level = level(entry, origin).filter(|level| *level >= Level::Error)?;
    let (unit, message) = (unit(entry, origin), errors::without_struct(entry.message()));
    let writer = if origin == Origin::UnknownKlog { "kubelet" } else { unit };
    // One word is what is left of a line that was cut.
    let says_something = level == Level::Fatal || message.contains(' ');
    (says_something && !harmless::is_harmless(writer, &message)).then_some((level, unit, message))
}

/// For an entry whose wording is known, and of which its reader made nothing. Its cause may still be real.
pub fn read_unused(entry: &Entry<'_>, origin: Origin, out: &mut Recorder<'_>) {
    if let Some((_, unit, message)) = entry.header.and_then(|_| error_in(entry, origin)) {
        out.wording = 0;
        out.see(RawObservation::new(Kind::SecondaryError).part(Part::Unit(unit)).detail(&message));
    }
}

pub fn read(entry: &Entry<'_>, origin: Origin, out: &mut Recorder<'_>) {
    let Some((level, unit, message)) = error_in(entry, origin) else { return };
    let (pod, id) = if origin == Origin::OtherUnit { Default::default() } else { scan::subject(entry.body) };
    let seen = RawObservation::new(Kind::Unrecognised { is_fatal: level == Level::Fatal });
    out.wording = 0;
    out.see(seen.pod(pod).id(id).part(Part::Unit(unit)).detail(&message));
}

pub fn unit<'a>(entry: &Entry<'a>, origin: Origin) -> &'a str {
    match origin {
        Origin::Kubelet => "kubelet",
        Origin::Runtime => "crio",
        _ => entry.prefix.ident,
    }
}

/// A warning counts as an error if it says that something failed.
pub fn level(entry: &Entry<'_>, origin: Origin) -> Option<Level> {
    let by_words = || ERROR_WORDS.is_match(entry.body).then_some(Level::Error);
    match entry.header.map(Header::level) {
        Some(Level::Warning) => by_words(),
        Some(level) => Some(level),
        // The kubelet's and the runtime's are the further lines of an entry that has a header.
        None if origin != Origin::OtherUnit || entry.is_continuation() => None,
        None => by_words().map(|level| match STATED_LEVEL.captures(entry.body) {
            Some(stated) if stated.name("calm").is_some() => Level::Info,
            Some(_) => Level::Fatal,
            None => level,
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_without_a_header_is_graded_by_its_words() {
        for (text, expected) in [
            ("Failed to connect to the bus", Some(Level::Error)),
            ("<error> [17.2] dhcp4: no lease", Some(Level::Error)),
            ("ovs|00007|bridge|ERR|no datapath", Some(Level::Error)),
            ("<info> [17.2] device: state change: failed -> disconnected", Some(Level::Info)),
            ("panic: assignment to entry in nil map", Some(Level::Fatal)),
            ("Started error-reporter.service", None),
            ("mounted with errors=remount-ro", None),
        ] {
            assert_eq!(level(&Entry::bare(text), Origin::OtherUnit), expected, "{text}");
        }
    }
}
