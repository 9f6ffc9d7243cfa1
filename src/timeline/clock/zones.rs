//! Gives zoneless stamps their zone.

use std::collections::HashMap;
use std::str::FromStr;

use chrono::{Offset, TimeZone};

use crate::model::{Clock, Duration, FileId, Role, Symbol, Time, ZoneHint};
use crate::parse::Parsed;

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

/// As `--tz` takes it.
impl std::fmt::Display for Zone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Zone::Named(zone) => f.write_str(zone.name()),
            Zone::Fixed(offset) => {
                let minutes = offset.0 / Duration::MINUTE.0;
                let sign = if minutes < 0 { '-' } else { '+' };
                write!(f, "{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
            }
        }
    }
}

impl Zone {
    #[inline]
    pub fn offset_at(self, local: Time) -> Duration {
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
pub enum Offsets {
    Constant(Zone),
    /// By yearless hour, as summer time can begin or end within a log.
    Seen(Vec<(Time, Duration)>),
}

pub struct Zones<'p> {
    parsed: &'p Parsed,
    given: Option<Zone>,
    /// By host, in order of time.
    hints: HashMap<Symbol, Vec<(FileId, &'p ZoneHint)>>,
    /// A sosreport's own record of its zone, by input and folder.
    host_zones: HashMap<(usize, &'p str), Duration>,
}

impl<'p> Zones<'p> {
    pub fn new(parsed: &'p Parsed, options: &ClockOptions) -> Zones<'p> {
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
    pub fn of(&self, file: FileId, host: Symbol) -> (Offsets, Offsets, Option<String>) {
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
        // Files saved side by side were printed by the same journalctl, in the same zone.
        let is_sibling = |other: FileId| {
            let other = &self.parsed.file(other).member;
            other.machine == member.machine && (other.input == member.input || other.shares_folder(member))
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

        let (known, written) = (
            proven(Clock::Utc).or(recorded.copied().map(fixed)).or(self.given.map(Offsets::Constant)),
            proven(Clock::Prefix),
        );
        let (prefix, assumption) = match (known, skew) {
            (Some(known), _) => (known, None),
            (None, None) if member.is_in_utc || written.is_some() => (fixed(Duration::ZERO), None),
            (None, None) => (
                fixed(Duration::ZERO),
                Some(
                    "Times without a time zone are assumed to be UTC. If they are not, set the zone with --tz."
                        .to_owned(),
                ),
            ),
            (None, Some(skew)) => {
                let hours = skew.seconds().abs() / 3600.0;
                let note = format!(
                    "The journal's timestamps and the kubelet's own are {hours} h apart, and the kubelet's are assumed to be UTC. If they are not, set the journal's time zone with --tz."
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
