//! The headers that processes write themselves: klog's and logrus's.

use memchr::memchr;

use super::clock::{self, two_digits};
use super::zap;
use crate::model::{Duration, Stamp, Time};
use crate::parse::text::scan::span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Info,
    Warning,
    Error,
    Fatal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    /// `I1202 08:50:14.597891    1371 kubelet.go:2076] `, with the time in `Stamp::NO_YEAR`.
    Klog { level: Level, time: Time, pid: u32 },
    /// klog's JSON format, or zap's.
    Json { level: Level, time: Time },
    /// `2021-04-19 10:02:19.731055 W | `, as etcd wrote up to 3.4. Its containers run in UTC.
    Capnslog { level: Level, time: Time },
    /// `time="2021-12-02 08:50:14.916118428Z" level=info `, with the time in UTC.
    Logrus { level: Level, time: Time, offset: Duration },
}

impl Level {
    #[inline(always)]
    pub(super) fn of_klog(letter: u8) -> Option<Level> {
        Some(match letter {
            b'I' => Level::Info,
            b'W' => Level::Warning,
            b'E' => Level::Error,
            b'F' => Level::Fatal,
            _ => return None,
        })
    }
}

impl Header {
    /// The header that `text` starts with, and what follows it.
    #[inline(always)]
    pub fn parse(text: &str) -> Option<(Header, &str)> {
        let level = match *text.as_bytes().first()? {
            b't' => return logrus(text),
            b'{' => return Some((zap_header(text)?, text)),
            b'2' => return capnslog(text),
            letter => Level::of_klog(letter)?,
        };
        let bytes = text.as_bytes();
        let date =
            clock::midnight(Stamp::NO_YEAR, two_digits(bytes.get(1..)?)?, two_digits(bytes.get(3..)?)?)?;
        let (time_of_day, rest) = clock::time_of_day(text.get(5..)?.strip_prefix(' ')?)?;
        let (pid, rest) = clock::leading_number(rest.trim_ascii_start());
        Some((Header::Klog { level, time: date + time_of_day, pid }, klog_body(rest)?))
    }

    /// Whether `text`, which has no whole header, begins as one does.
    pub fn is_cut(text: &str) -> bool {
        let is_klog = matches!(text.as_bytes(), [b'I' | b'W' | b'E' | b'F', date @ ..] if date.len() >= 4 && date[..4].iter().all(u8::is_ascii_digit));
        is_klog || text.starts_with("time=\"")
    }

    pub fn level(self) -> Level {
        match self {
            Header::Klog { level, .. }
            | Header::Json { level, .. }
            | Header::Capnslog { level, .. }
            | Header::Logrus { level, .. } => level,
        }
    }
}

/// What follows ` kubelet.go:2076] `.
#[inline(always)]
pub(super) fn klog_body(text: &str) -> Option<&str> {
    let body = &text[memchr(b']', &text.as_bytes()[..text.len().min(200)])? + 1..];
    Some(body.strip_prefix(' ').unwrap_or(body))
}

fn logrus(text: &str) -> Option<(Header, &str)> {
    let (local, rest) = clock::date_and_time(text.strip_prefix("time=\"")?)?;
    let (offset, rest) = clock::numeric_zone(rest)?;
    let (level, body) = span(rest.strip_prefix("\" level=")?, |byte| byte.is_ascii_alphabetic());
    Some((
        Header::Logrus { level: named_level(level), time: local - offset, offset },
        body.trim_ascii_start(),
    ))
}

fn capnslog(text: &str) -> Option<(Header, &str)> {
    let (time, rest) = clock::date_and_time(text)?;
    let level = match rest.as_bytes() {
        [b' ', b'C', b' ', b'|', b' ', ..] => Level::Fatal,
        [b' ', letter, b' ', b'|', b' ', ..] if letter.is_ascii_uppercase() => {
            Level::of_klog(*letter).unwrap_or(Level::Info)
        }
        _ => return None,
    };
    Some((Header::Capnslog { level, time }, &rest[5..]))
}

fn zap_header(text: &str) -> Option<Header> {
    let time = Time::parse_rfc3339(zap::value(text, "\"ts\":")?)?;
    Some(Header::Json { level: named_level(zap::value(text, "\"level\":")?), time })
}

fn named_level(name: &str) -> Level {
    match name {
        "warning" | "warn" => Level::Warning,
        "error" => Level::Error,
        "fatal" | "panic" => Level::Fatal,
        _ => Level::Info,
    }
}
