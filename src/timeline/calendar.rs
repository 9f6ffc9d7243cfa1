//! Gives yearless, zoneless stamps their year and zone. Today's date is never used.

use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

use chrono::{Datelike, Offset, TimeZone};

use crate::input::Role;
use crate::parse::{Clock, File, FileId, Parsed, Stamp, StreamId, Symbol, ZoneHint};
use crate::time::{Duration, Time};

/// Begins the assumption that nearly every journal needs.
pub const YEAR_FROM_DATA: &str = "Log lines carry no year; it is taken from";

/// What the user says about stamps that say too little.
#[derive(Clone, Debug, Default)]
pub struct ClockOptions {
    pub year: Option<i32>,
    pub zone: Option<Zone>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Fixed(Duration),
    Named(chrono_tz::Tz),
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Zone, String> {
        let numeric = text.strip_prefix("UTC").unwrap_or(text);
        let hours = numeric
            .parse::<i64>()
            .ok()
            .filter(|hours| hours.abs() <= 14)
            .map(|hours| Duration::mins(60 * hours));
        let offset = numeric
            .parse::<chrono::FixedOffset>()
            .ok()
            .map(|offset| Duration::secs(offset.local_minus_utc().into()));
        let named = || text.parse().ok().map(Zone::Named);
        offset
            .or(hours)
            .map(Zone::Fixed)
            .or_else(named)
            .ok_or_else(|| "expected a zone such as UTC, +08:00 or Europe/Berlin".to_owned())
    }
}

impl Zone {
    #[inline]
    fn offset_at(self, local: Time) -> Duration {
        match self {
            Zone::Fixed(offset) => offset,
            Zone::Named(zone) => {
                let local = local.utc().naive_utc();
                let offset = zone
                    .offset_from_local_datetime(&local)
                    .earliest()
                    .unwrap_or_else(|| zone.offset_from_utc_datetime(&local));
                Duration::secs(offset.fix().local_minus_utc().into())
            }
        }
    }
}

/// How far a clock is ahead of UTC.
#[derive(Clone)]
enum Offsets {
    Constant(Zone),
    /// By yearless hour, as summer time can begin or end within a log.
    Seen(Vec<(Time, Duration)>),
}

struct StreamClock {
    months: TwelveMonths,
    prefix: Offsets,
    process: Offsets,
}

pub struct Calendar<'a> {
    parsed: &'a Parsed,
    clocks: Vec<StreamClock>,
    pub year_is_known: bool,
    pub assumptions: BTreeSet<String>,
}

impl<'a> Calendar<'a> {
    pub fn new(parsed: &'a Parsed, options: &ClockOptions) -> Calendar<'a> {
        let mut calendar =
            Calendar { parsed, clocks: Vec::new(), year_is_known: true, assumptions: BTreeSet::new() };
        let (years, zones) = (Years::new(parsed, options), Zones::new(parsed, options));
        let mut yearless = vec![false; parsed.streams.len()];
        for activity in parsed.extras.activity.iter().filter(|activity| activity.clock != Clock::Utc) {
            yearless[activity.stream.0 as usize] = true;
        }
        for (stream, yearless) in parsed.streams.iter().zip(yearless) {
            let (year_end, year_assumption) = years.end(parsed.file(stream.file));
            let (prefix, process, zone_assumption) = zones.of(stream.file, stream.host);
            if yearless {
                calendar.year_is_known &= years.latest.is_some() || options.year.is_some();
                calendar.assumptions.extend(year_assumption.into_iter().chain(zone_assumption));
            }
            calendar.clocks.push(StreamClock { months: TwelveMonths::ending(year_end), prefix, process });
        }
        calendar
    }

    #[inline]
    pub fn settle(&self, stream: StreamId, stamp: Stamp) -> Time {
        let clock = &self.clocks[stream.0 as usize];
        let offsets = match stamp.clock {
            Clock::Utc => return stamp.time,
            Clock::Prefix => &clock.prefix,
            Clock::Process => &clock.process,
        };
        let local = clock.months.place(stamp.time);
        local
            - match offsets {
                Offsets::Constant(zone) => zone.offset_at(local),
                Offsets::Seen(seen) => {
                    let index = seen.partition_point(|(hour, _)| *hour <= stamp.time).saturating_sub(1);
                    seen.get(index).map_or(Duration::ZERO, |(_, offset)| *offset)
                }
            }
    }

    /// Every stream with its input, path and host, for a second reading of the same inputs.
    pub fn streams(&self) -> impl Iterator<Item = (StreamId, usize, &'a str, &'a str)> {
        let parsed = self.parsed;
        parsed.streams.iter().enumerate().map(move |(index, stream)| {
            let member = &parsed.file(stream.file).member;
            (StreamId(index as u32), member.input, member.path.as_str(), parsed.symbols.get(stream.host))
        })
    }
}

/// The time in which a stream's yearless stamps fall.
struct TwelveMonths {
    end: Time,
    /// The start of the year of `end` and of the one before, and whether each is a leap year.
    years: [(Time, bool); 2],
}

impl TwelveMonths {
    fn ending(end: Time) -> TwelveMonths {
        let year =
            |year: i32| (Time::midnight(year, 1, 1).unwrap_or(end), Time::midnight(year, 2, 29).is_some());
        TwelveMonths { end, years: [year(end.utc().year()), year(end.utc().year() - 1)] }
    }

    #[inline]
    fn place(&self, yearless: Time) -> Time {
        let into_year = Duration((yearless - Stamp::NO_YEAR_START).0.rem_euclid(366 * Duration::DAY.0));
        // 29 February outside a leap year comes of moving a stamp across midnight, and becomes the 28th.
        let is_from_leap_day = into_year.0 >= (31 + 28) * Duration::DAY.0;
        let in_year = |(start, is_leap): (Time, bool)| {
            start + if is_from_leap_day && !is_leap { into_year - Duration::DAY } else { into_year }
        };
        Some(in_year(self.years[0]))
            .filter(|time| *time <= self.end)
            .unwrap_or_else(|| in_year(self.years[1]))
    }
}

struct Years {
    /// For each input: when it was gathered, and its latest dated line or field.
    inputs: HashMap<usize, (Option<Time>, Option<Time>)>,
    latest: Option<Time>,
    given: Option<i32>,
    /// Where the yearless stamps begin, taken to be after the longest run of days without any.
    first_day: Time,
    has_leap_day_after_new_year: bool,
}

impl Years {
    fn new(parsed: &Parsed, options: &ClockOptions) -> Years {
        let mut inputs: HashMap<usize, (Option<Time>, Option<Time>)> = HashMap::new();
        for file in &parsed.files {
            let (gathered, dated) = inputs.entry(file.member.input).or_default();
            (*gathered, *dated) =
                ((*gathered).max(file.stats.gathered_at), (*dated).max(file.stats.latest_dated));
        }
        let latest = inputs.values().filter_map(|(gathered, dated)| gathered.or(*dated)).max();
        let yearless = parsed.extras.activity.iter().filter(|activity| activity.clock != Clock::Utc);
        let days: BTreeSet<Time> =
            yearless.map(|activity| activity.first - activity.first.time_of_day()).collect();
        let year = Duration(366 * Duration::DAY.0);
        let previous = days.last().map(|last| *last - year).into_iter().chain(days.iter().copied());
        let after_gap = days.iter().zip(previous).max_by_key(|(day, previous)| **day - *previous);
        let first_day = after_gap.map_or(Time::default(), |(day, _)| *day);
        let leap_day = Time::midnight(Stamp::NO_YEAR, 2, 29).filter(|day| days.contains(day));
        Years {
            inputs,
            latest,
            given: options.year,
            first_day,
            has_leap_day_after_new_year: leap_day.is_some_and(|day| day < first_day),
        }
    }

    fn end(&self, file: &File) -> (Time, Option<String>) {
        let (gathered, input_dated) = self.inputs.get(&file.member.input).copied().unwrap_or_default();
        let own = file
            .stats
            .latest_dated
            .filter(|_| matches!(file.member.role, Role::Journal | Role::ObjectsOrJournal));
        let (week, season) = (Duration(7 * Duration::DAY.0), Duration(90 * Duration::DAY.0));
        let from = |source: &str| {
            let unused = if self.given.is_some() { ", not from --year" } else { "" };
            Some(format!("{YEAR_FROM_DATA} {source}{unused}."))
        };
        let starting_in = |year: i32| {
            let first = self.first_day.utc();
            let next = Time::midnight(year + 1, first.month(), first.day())
                .or_else(|| Time::midnight(year + 1, 2, 28));
            next.unwrap_or_default() - Duration(1)
        };
        match (gathered, own.or(input_dated), self.given, self.latest) {
            (Some(gathered), ..) => (gathered + week, from("the time of the gather")),
            (_, Some(dated), ..) => (dated + season, from("the dated lines and objects beside them")),
            (_, _, Some(year), _) => (
                starting_in(year),
                Some(format!("Log lines carry no year; the first is taken to be in {year}, as --year says.")),
            ),
            (.., Some(latest)) => (latest + season, from("another input")),
            _ => {
                let year = Stamp::NO_YEAR - i32::from(self.has_leap_day_after_new_year);
                (
                    starting_in(year),
                    Some(format!(
                        "Nothing in the input gives a year, so {year} stands in. Give it with --year."
                    )),
                )
            }
        }
    }
}

struct Zones<'p> {
    parsed: &'p Parsed,
    given: Option<Zone>,
    /// By host, in order of time.
    hints: HashMap<Symbol, Vec<(FileId, &'p ZoneHint)>>,
    /// A sosreport's own record of its zone, by input and folder.
    host_zones: HashMap<(usize, &'p str), Duration>,
}

impl<'p> Zones<'p> {
    fn new(parsed: &'p Parsed, options: &ClockOptions) -> Zones<'p> {
        let mut hints: HashMap<Symbol, Vec<_>> = HashMap::new();
        for hint in &parsed.extras.zone_hints {
            let stream = parsed.stream(hint.stream);
            hints.entry(stream.host).or_default().push((stream.file, hint));
        }
        hints.values_mut().for_each(|hints| hints.sort_by_key(|(_, hint)| (hint.at, hint.offset)));
        let date = |wanted: bool| {
            let files =
                parsed.files.iter().filter(move |file| file.member.role == Role::HostDate { utc: wanted });
            files.filter_map(|file| {
                Some((
                    (file.member.input, file.member.machine.as_ref()?.path.as_str()),
                    file.stats.host_date?,
                ))
            })
        };
        let (utc, quarter): (HashMap<_, _>, _) = (date(true).collect(), Duration::mins(15).0);
        let rounded =
            |difference: Duration| Duration((difference.0 + quarter / 2).div_euclid(quarter) * quarter);
        let host_zones = date(false)
            .filter_map(|(folder, local)| Some((folder, rounded(local - *utc.get(&folder)?))))
            .collect();
        Zones { parsed, given: options.zone, hints, host_zones }
    }

    /// The prefix's and the process's offsets for one host's lines in one file, and what was assumed.
    fn of(&self, file: FileId, host: Symbol) -> (Offsets, Offsets, Option<String>) {
        let member = &self.parsed.file(file).member;
        let fixed = |offset: Duration| Offsets::Constant(Zone::Fixed(offset));
        if !matches!(member.role, Role::Journal | Role::ObjectsOrJournal) {
            return (fixed(Duration::ZERO), fixed(Duration::ZERO), None);
        }
        let hints = |against: Clock, counts: &dyn Fn(FileId) -> bool| -> Vec<(Time, Duration)> {
            let of_host = self.hints.get(&host).into_iter().flatten();
            of_host
                .filter(|(from, hint)| hint.against == against && counts(*from))
                .map(|(_, hint)| (hint.at, hint.offset))
                .collect()
        };
        let folder = |path: &'p str| path.rsplit_once('/').map_or("", |(folder, _)| folder);
        // Files saved side by side were printed by the same journalctl, in the same zone.
        let is_sibling = |other: FileId| {
            let other = &self.parsed.file(other).member;
            other.machine == member.machine
                && (other.input == member.input || folder(&other.path) == folder(&member.path))
        };
        let proven = |against: Clock| {
            [hints(against, &|other| other == file), hints(against, &is_sibling)]
                .into_iter()
                .find(|seen| !seen.is_empty())
                .map(Offsets::Seen)
        };
        let skews = hints(Clock::Process, &|other| other == file);
        let skew = skews.first().map(|(_, skew)| *skew);
        let recorded = member
            .machine
            .as_ref()
            .and_then(|folder| self.host_zones.get(&(member.input, folder.path.as_str())));
        let is_gathered = member.path.contains("host_service_logs/")
            || member.machine.as_ref().is_some_and(|folder| folder.is_node_name);
        let (known, written) = (
            proven(Clock::Utc).or(recorded.copied().map(fixed)).or(self.given.map(Offsets::Constant)),
            proven(Clock::Prefix),
        );
        let (prefix, assumption) = match (known, skew) {
            (Some(known), _) => (known, None),
            (None, None) if is_gathered || written.is_some() => (fixed(Duration::ZERO), None),
            (None, None) => (
                fixed(Duration::ZERO),
                Some(
                    "Times without a zone are taken as UTC. If they are not, give the zone with --tz."
                        .to_owned(),
                ),
            ),
            (None, Some(skew)) => {
                let hours = skew.seconds().abs() / 3600.0;
                let note = format!(
                    "The journal's prefix and the kubelet's own time are {hours} h apart, and the kubelet's is taken as UTC. If it is not, give the prefix's zone with --tz."
                );
                (
                    Offsets::Seen(skews.iter().map(|(at, skew)| (*at, Duration::ZERO - *skew)).collect()),
                    Some(note),
                )
            }
        };
        let process = written.unwrap_or_else(|| match (&prefix, skew) {
            (Offsets::Seen(seen), Some(skew)) => {
                Offsets::Seen(seen.iter().map(|(at, offset)| (*at, *offset + skew)).collect())
            }
            (Offsets::Constant(Zone::Fixed(offset)), Some(skew)) => fixed(*offset + skew),
            _ => prefix.clone(),
        });
        (prefix, process, assumption)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_yearless_stamp_falls_before_the_anchor() {
        let day = |year, month, day| Time::midnight(year, month, day).unwrap();
        for (yearless, end, expected) in [
            (day(2000, 12, 31), day(2022, 1, 8), day(2021, 12, 31)),
            (day(2000, 1, 1), day(2022, 1, 8), day(2022, 1, 1)),
            (day(2000, 2, 29), day(2024, 3, 8), day(2024, 2, 29)),
            (day(2000, 2, 29), day(2023, 3, 8), day(2023, 2, 28)),
            (day(2000, 3, 1), day(2023, 3, 8), day(2023, 3, 1)),
            (day(2000, 3, 1), day(2025, 1, 8), day(2024, 3, 1)),
            // A zone's offset can move a stamp out of the stand-in year.
            (day(1999, 12, 31), day(2022, 1, 8), day(2021, 12, 31)),
            (day(2001, 1, 1), day(2022, 1, 8), day(2022, 1, 1)),
        ] {
            assert_eq!(TwelveMonths::ending(end).place(yearless + Duration::HOUR), expected + Duration::HOUR);
        }
    }

    #[test]
    fn zones_are_named_or_numeric() {
        let summer = Time::midnight(2023, 7, 1).unwrap();
        let hours = |zone: &str| zone.parse::<Zone>().map(|zone| zone.offset_at(summer).seconds() / 3600.0);
        assert_eq!(
            ["UTC", "+05:30", "-8", "Europe/Berlin"].map(hours),
            [Ok(0.0), Ok(5.5), Ok(-8.0), Ok(2.0)]
        );
        assert!(hours("Mars").is_err());
    }
}
