//! Instants and durations, in microseconds.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, Sub};

use chrono::{DateTime, Datelike, NaiveDate, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An instant in UTC. It prints as RFC 3339 with microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
// Unaligned, it leaves no padding in the records that there are millions of.
#[repr(Rust, packed)] // With the other packed types, this saves 3% of the peak memory.
pub struct Time(pub(crate) i64);

/// A signed length of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(pub i64);

impl Time {
    /// Microseconds since 1970.
    pub fn unix_micros(self) -> i64 {
        self.0
    }

    pub(crate) fn midnight(year: i32, month: u32, day: u32) -> Option<Time> {
        let date = NaiveDate::from_ymd_opt(year, month, day)?;
        Some(Time(date.and_hms_opt(0, 0, 0)?.and_utc().timestamp_micros()))
    }

    pub(crate) fn parse_rfc3339(text: &str) -> Option<Time> {
        // Tools that rewrite objects may drop the offset's colon, which only the lenient parser takes.
        let time = DateTime::parse_from_rfc3339(text).or_else(|_| text.parse()).ok()?;
        // Go prints an unset time as year 1.
        (time.year() >= 1970).then(|| Time(time.timestamp_micros()))
    }

    /// Whether it stands for an age, which counts back from `Time(0)` until the timeline says from when.
    pub(crate) fn is_age(self) -> bool {
        self < Time(0) + Duration::DAY.times(365)
    }

    pub(crate) fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or_default()
    }

    pub(crate) fn format(self, pattern: &str) -> String {
        self.utc().format(pattern).to_string()
    }

    /// `08:50:14`
    pub(crate) fn clock(self) -> String {
        self.format("%H:%M:%S")
    }

    pub(crate) fn time_of_day(self) -> Duration {
        Duration(self.0.rem_euclid(Duration::DAY.0))
    }

    /// The start of the minute, hour or other `unit` that it is in.
    pub(crate) fn floor(self, unit: Duration) -> Time {
        Time(self.0.div_euclid(unit.0) * unit.0)
    }

    pub(crate) fn distance(self, other: Time) -> Duration {
        Duration((self - other).0.saturating_abs())
    }
}

impl Duration {
    pub const ZERO: Duration = Duration(0);
    pub const SECOND: Duration = Duration::secs(1);
    pub const MINUTE: Duration = Duration::mins(1);
    pub const HOUR: Duration = Duration::mins(60);
    pub const DAY: Duration = Duration::mins(24 * 60);

    pub const fn secs(seconds: i64) -> Duration {
        Duration(seconds.saturating_mul(1_000_000))
    }

    pub const fn mins(minutes: i64) -> Duration {
        Duration::secs(minutes.saturating_mul(60))
    }

    pub fn from_seconds(seconds: f64) -> Duration {
        Duration((seconds * 1e6).round() as i64)
    }

    /// At least half.
    pub fn is_most_of(self, whole: Duration) -> bool {
        self + self >= whole
    }

    pub fn times(self, factor: u32) -> Duration {
        Duration(self.0.saturating_mul(factor.into()))
    }

    /// Seconds, to the millisecond.
    pub fn seconds(self) -> f64 {
        (self.0 as f64 / 1e3).round() / 1e3
    }
}

impl Sub for Time {
    type Output = Duration;
    fn sub(self, earlier: Time) -> Duration {
        Duration(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Duration> for Time {
    type Output = Time;
    fn add(self, length: Duration) -> Time {
        Time(self.0.saturating_add(length.0))
    }
}

impl Sub<Duration> for Time {
    type Output = Time;
    fn sub(self, length: Duration) -> Time {
        Time(self.0.saturating_sub(length.0))
    }
}

impl Add for Duration {
    type Output = Duration;
    fn add(self, other: Duration) -> Duration {
        Duration(self.0.saturating_add(other.0))
    }
}

impl Sub for Duration {
    type Output = Duration;
    fn sub(self, other: Duration) -> Duration {
        Duration(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.utc().to_rfc3339_opts(chrono::SecondsFormat::Micros, true))
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.seconds();
        match seconds.abs() {
            ..100.0 if seconds.fract() == 0.0 => write!(f, "{seconds:.0} s"),
            ..100.0 => write!(f, "{seconds:.1} s"),
            ..300.0 => write!(f, "{seconds:.0} s"),
            ..7200.0 => write!(f, "{:.0} min", (seconds / 60.0).round()),
            ..172_800.0 => write!(f, "{:.1} h", seconds / 3600.0),
            _ => write!(f, "{:.1} days", seconds / 86_400.0),
        }
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Time, D::Error> {
        DateTime::<Utc>::deserialize(deserializer).map(|time| Time(time.timestamp_micros()))
    }
}

impl schemars::JsonSchema for Time {
    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "format": "date-time", "description": "RFC 3339, UTC, microseconds"})
    }
}

/// The time between two instants, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Window {
    pub from: Time,
    pub to: Time,
}

impl Window {
    pub fn new(from: Time, to: Time) -> Window {
        Window { from, to: to.max(from) }
    }

    pub fn at(time: Time) -> Window {
        Window::new(time, time)
    }

    pub fn length(self) -> Duration {
        self.to - self.from
    }

    pub fn contains(self, time: Time) -> bool {
        self.from <= time && time <= self.to
    }

    pub fn overlaps(self, other: Window) -> bool {
        self.from <= other.to && other.from <= self.to
    }

    pub fn widened(self, margin: Duration) -> Window {
        Window::new(self.from - margin, self.to + margin)
    }

    pub fn union(self, other: Window) -> Window {
        Window::new(self.from.min(other.from), self.to.max(other.to))
    }

    /// ` for 8 min`, or nothing for an instant.
    pub fn for_how_long(self) -> String {
        if self.length() < Duration::SECOND { String::new() } else { format!(" for {}", self.length()) }
    }

    /// The windows in order, with those no more than `gap` apart joined.
    pub fn merged(windows: impl IntoIterator<Item = Window>, gap: Duration) -> Vec<Window> {
        let mut windows: Vec<Window> = windows.into_iter().collect();
        windows.sort_unstable();
        windows.dedup_by(|next, kept| {
            let joins = next.from - kept.to <= gap;
            if joins {
                *kept = kept.union(*next);
            }
            joins
        });
        windows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_is_read_with_or_without_its_colon() {
        let noon = Some(Time(1_704_110_400_000_000));
        for text in ["2024-01-01T12:00:00Z", "2024-01-01T12:00:00+0000", "2024-01-01 14:00:00+02:00"] {
            assert_eq!(Time::parse_rfc3339(text), noon, "{text}");
        }
    }

    #[test]
    fn durations_use_the_unit_a_reader_expects() {
        let shown = [21.26, 30.0, 217.4, 1170.0, 9000.0].map(|s| Duration::from_seconds(s).to_string());
        assert_eq!(shown, ["21.3 s", "30 s", "217 s", "20 min", "2.5 h"]);
    }

    #[test]
    fn near_windows_merge_and_far_ones_do_not() {
        let window = |from, to| Window::new(Time(from), Time(to));
        let merged = Window::merged([window(50, 60), window(0, 10), window(12, 20)], Duration(5));
        assert_eq!(merged, [window(0, 20), window(50, 60)]);
    }
}
