//! What journalctl, syslog or the container runtime put before a message: time, host and process.

use chrono::Datelike;
use memchr::memchr;

use super::Header;
use super::clock::{
    date_and_time, english_month, fraction, leading_number, midnight, month, numeric_zone, time_of_day,
    two_digits,
};
use crate::model::{Duration, Stamp, Time};
use crate::parse::text::scan::span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prefix<'a> {
    pub time: PrefixTime,
    pub host: &'a str,
    /// The syslog identifier or the unit.
    pub ident: &'a str,
    pub pid: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PrefixTime {
    #[default]
    None,
    Wall(WallTime),
    Utc(Time),
}

/// A time in an unstated zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WallTime {
    pub year: Option<i32>,
    /// Absent when its name is in a language that is not known here.
    month: Option<u32>,
    day: u32,
    time_of_day: Duration,
}

impl WallTime {
    /// In `Stamp::NO_YEAR`.
    pub fn time(self) -> Option<Time> {
        Some(midnight(Stamp::NO_YEAR, self.month?, self.day)? + self.time_of_day)
    }

    /// Within its minute.
    pub(super) fn later_by(self, seconds: Duration) -> WallTime {
        WallTime { time_of_day: Duration(self.time_of_day.0 + seconds.0), ..self }
    }

    /// How far this clock's zone is ahead of `other`'s, and how much later this stamp is besides.
    #[inline(always)]
    pub fn zone_against(self, other: Time) -> (Duration, Duration) {
        let difference = self.time_of_day - other.time_of_day();
        if difference.0.abs() < Duration::MINUTE.0 {
            (Duration::ZERO, difference)
        } else {
            self.zone_apart(other, difference)
        }
    }

    fn zone_apart(self, other: Time, difference: Duration) -> (Duration, Duration) {
        if self.day == other.utc().day() {
            return zone_and_lag(difference, false);
        }
        let day = if difference < Duration::ZERO { Duration::DAY } else { Duration::ZERO - Duration::DAY };
        zone_and_lag(difference + day, false)
    }
}

/// Splits the difference between two stamps of one line. No zone is less than an hour from another, and
/// all are whole quarters of an hour; the rest is buffering.
pub fn zone_and_lag(mut difference: Duration, any_day: bool) -> (Duration, Duration) {
    if any_day {
        let half = Duration::DAY.0 / 2;
        difference = Duration((difference.0 + half).rem_euclid(Duration::DAY.0) - half);
    }
    let quarter = Duration::mins(15).0;
    let zone = Duration((difference.0 + quarter / 2).div_euclid(quarter) * quarter);
    let is_zone = zone.0.abs() >= Duration::HOUR.0 && (difference - zone).0.abs() <= Duration::mins(5).0;
    if is_zone { (zone, difference - zone) } else { (Duration::ZERO, difference) }
}

impl<'a> Prefix<'a> {
    /// The prefix that `text` starts with, and the message after it.
    pub fn parse(text: &'a str) -> Option<(Prefix<'a>, &'a str)> {
        let (time, rest) = leading_time(text)?;
        let rest = rest.strip_prefix(' ')?;
        if let Some((prefix, message)) = Prefix::writer(rest) {
            return Some((Prefix { time, ..prefix }, message));
        }
        let message = without_stream_tag(rest);
        Header::parse(message).map(|_| (Prefix { time, ..Prefix::default() }, message))
    }

    /// Reads `host ident[pid]: `, where host and pid may be missing.
    pub fn writer(text: &'a str) -> Option<(Prefix<'a>, &'a str)> {
        let (first, rest) = word(Some(text).filter(|text| !text.starts_with('{'))?);
        let (host, (process, message)) =
            if first.ends_with(':') { ("", (first, rest)) } else { (first, word(rest)) };
        let process = process.strip_suffix(':').filter(|process| !process.is_empty())?;
        let bracket = process.strip_suffix(']').and_then(|rest| rest.bytes().rposition(|byte| byte == b'['));
        let (ident, pid) =
            bracket.map_or((process, 0), |at| (&process[..at], leading_number(&process[at + 1..]).0));
        Some((Prefix { time: PrefixTime::None, host, ident, pid }, message))
    }
}

#[inline(always)]
fn word(text: &str) -> (&str, &str) {
    memchr(b' ', text.as_bytes()).map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

/// Splits off the time that `oc logs --timestamps` or the runtime puts first.
pub fn container_time(text: &str) -> (PrefixTime, &str) {
    match date_and_time(text).and_then(|(local, rest)| Some((local, numeric_zone(rest)?))) {
        Some((local, (offset, rest))) if rest.is_empty() || rest.starts_with(' ') => {
            (PrefixTime::Utc(local - offset), without_stream_tag(rest.get(1..).unwrap_or_default()))
        }
        _ => (PrefixTime::None, text),
    }
}

fn without_stream_tag(text: &str) -> &str {
    let tagged = text.strip_prefix("stderr ").or_else(|| text.strip_prefix("stdout "));
    tagged.and_then(|rest| rest.strip_prefix("F ").or_else(|| rest.strip_prefix("P "))).unwrap_or(text)
}

/// The time of any of journalctl's `short` modes, or of syslog.
#[inline(always)]
pub fn leading_time(text: &str) -> Option<(PrefixTime, &str)> {
    // Nearly every line starts as `Dec 02 08:50:14`.
    if let [a, b, c, b' ', _, _, b' ', ..] = *text.as_bytes()
        && let (month @ Some(_), Some(day)) = (english_month([a, b, c]), two_digits(&text.as_bytes()[4..]))
    {
        let (time_of_day, rest) = time_of_day(text.get(7..)?)?;
        return Some((PrefixTime::Wall(WallTime { year: None, month, day, time_of_day }), rest));
    }
    uncommon_time(text)
}

fn uncommon_time(text: &str) -> Option<(PrefixTime, &str)> {
    if let Some(monotonic) = text.strip_prefix('[') {
        let (seconds, mut rest) = span(monotonic, |byte| matches!(byte, b'0'..=b'9' | b' ' | b'.'));
        if rest.starts_with('<') {
            rest = rest.split_once('>')?.1.trim_ascii_start();
        }
        return seconds.contains('.').then_some((PrefixTime::None, rest.strip_prefix(']')?));
    }
    let (word, rest) = span(text, |byte| byte != b' ');
    if word.len() >= 10 && word.as_bytes()[0].is_ascii_digit() {
        return dated(text).or_else(|| Some((PrefixTime::Utc(unix_time(word)?), rest)));
    }
    let rest = rest.trim_ascii_start();
    let (day, after_day) = span(rest, |byte| byte.is_ascii_digit());
    let is_month = word.len() <= 16
        && word.trim_start_matches(|first: char| first.is_ascii_digit()).starts_with(char::is_alphabetic);
    match day.len() {
        1 | 2 if is_month => {
            let (time_of_day, rest) = time_of_day(after_day.strip_prefix(' ')?)?;
            Some((
                PrefixTime::Wall(WallTime {
                    year: None,
                    month: month(word),
                    day: day.parse().ok()?,
                    time_of_day,
                }),
                rest,
            ))
        }
        // `word` is a weekday.
        4 if is_month => dated(rest),
        _ => None,
    }
}

fn dated(text: &str) -> Option<(PrefixTime, &str)> {
    let (local, rest) = date_and_time(text)?;
    if let Some((offset, rest)) = numeric_zone(rest).or_else(|| {
        numeric_zone(rest.strip_prefix(' ')?).filter(|(_, rest)| !rest.starts_with(char::is_alphanumeric))
    }) {
        return Some((PrefixTime::Utc(local - offset), rest));
    }
    let (name, after_name) = span(rest.strip_prefix(' ').unwrap_or(rest), |byte| byte.is_ascii_uppercase());
    let is_zone = (3..=5).contains(&name.len())
        && !after_name.starts_with(|next: char| next.is_alphanumeric() || next == '-');
    let rest = if is_zone { after_name } else { rest };
    // CST, IST and BST each name several zones, so they are left to other evidence.
    let hours = match name {
        _ if !is_zone => None,
        "UTC" | "GMT" | "WET" => Some(0),
        "CET" | "WEST" => Some(1),
        "CEST" | "EET" => Some(2),
        "EEST" | "MSK" => Some(3),
        "JST" | "KST" => Some(9),
        "AEST" => Some(10),
        "AEDT" => Some(11),
        "EDT" => Some(-4),
        "EST" | "CDT" => Some(-5),
        "MDT" => Some(-6),
        "MST" | "PDT" => Some(-7),
        "PST" => Some(-8),
        _ => None,
    };
    let date = local.utc();
    let wall = WallTime {
        year: Some(date.year()),
        month: Some(date.month()),
        day: date.day(),
        time_of_day: local.time_of_day(),
    };
    Some((
        hours.map_or(PrefixTime::Wall(wall), |hours| PrefixTime::Utc(local - Duration::mins(60 * hours))),
        rest,
    ))
}

fn unix_time(word: &str) -> Option<Time> {
    let (seconds, rest) = span(word, |byte| byte.is_ascii_digit());
    let (fraction, rest) = fraction(rest);
    (seconds.len() == 10 && rest.is_empty())
        .then_some(Time(0) + Duration::secs(seconds.parse().ok()?) + fraction)
}
