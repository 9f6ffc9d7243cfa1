//! Gives yearless, zoneless stamps their year and zone. Today's date is never used.

use std::collections::BTreeSet;

use super::years::{TwelveMonths, Years};
use super::zones::{ClockOptions, Offsets, Zones};
use crate::model::{Clock, Duration, Stamp, StreamId, Time};
use crate::parse::{Observations, Parsed};
use crate::timeline::clock::ages;

const UNDATED: &str = "Some text has no timestamps, so its times are counted back from the end of the data and may be too late.";

const ONLY_AGES: &str = "The pasted output has no date, so its times are shown as ages.";
const AGES_BESIDE_DATES: &str =
    "The pasted output gives some times only as ages, such as 5m, so durations are estimates.";

struct StreamClock {
    months: TwelveMonths,
    prefix: Offsets,
    process: Offsets,
}

pub struct Calendar<'a> {
    parsed: &'a Parsed,
    clocks: Vec<StreamClock>,
    /// What ages count back from.
    pub end: Time,
    /// Nothing in the input has a date, so every time is a stand-in.
    pub is_undated: bool,
    pub year_is_known: bool,
    pub assumptions: BTreeSet<String>,
    /// Those of `assumptions` that nearly every journal needs.
    pub usual_assumptions: BTreeSet<String>,
}

impl<'a> Calendar<'a> {
    pub fn new(parsed: &'a Parsed, observations: &Observations, options: &ClockOptions) -> Calendar<'a> {
        let (years, zones) = (Years::new(parsed, options), Zones::new(parsed, options));
        let gathered = parsed.files.iter().filter_map(|file| file.stats.gathered_at).min();
        let mut calendar = Calendar {
            parsed,
            clocks: Vec::new(),
            end: gathered.or(years.latest).unwrap_or(Stamp::NO_YEAR_START + Duration::DAY.times(365)),
            year_is_known: parsed.extras.clues.is_empty()
                || gathered.or(years.latest).is_some()
                || options.year.is_some(),
            is_undated: false,
            assumptions: BTreeSet::new(),
            usual_assumptions: BTreeSet::new(),
        };
        if !parsed.has_pastes() && parsed.files.iter().any(|file| file.stats.has_ages) {
            calendar.year_is_known = gathered.or(years.latest).is_some();
            calendar.assumptions.insert(UNDATED.to_owned());
        }
        let mut yearless = vec![false; parsed.streams.len()];
        for activity in parsed
            .extras
            .activity
            .iter()
            .filter(|activity| matches!(activity.clock, Clock::Prefix | Clock::Process))
        {
            yearless[activity.stream.0 as usize] = true;
        }
        for (stream, yearless) in parsed.streams.iter().zip(yearless) {
            let (year_end, year_assumption) = years.end(parsed.file(stream.file));
            let (prefix, process, zone_assumption) = zones.of(stream.file, stream.host);
            if yearless {
                calendar.year_is_known &= years.latest.is_some() || options.year.is_some();
                calendar.usual_assumptions.extend(year_assumption.clone().filter(|_| years.is_from_data()));
                calendar.assumptions.extend(year_assumption.into_iter().chain(zone_assumption));
            }
            calendar.clocks.push(StreamClock { months: TwelveMonths::ending(year_end), prefix, process });
        }
        if parsed.has_pastes() {
            calendar.date_pastes(observations, gathered, years.latest);
        }
        calendar
    }

    fn date_pastes(&mut self, observations: &Observations, gathered: Option<Time>, latest: Option<Time>) {
        let end = gathered.or_else(|| {
            ages::pasted_at(self.parsed, observations, latest, |stream, stamp| self.settle(stream, stamp))
        });
        (self.end, self.is_undated) = (end.unwrap_or(self.end), end.is_none());
        self.year_is_known &= end.is_some();
        if self.parsed.files.iter().any(|file| !file.stats.aged_lines.is_empty()) {
            self.assumptions.insert(if self.is_undated { ONLY_AGES } else { AGES_BESIDE_DATES }.to_owned());
        }
    }

    #[inline]
    pub fn settle(&self, stream: StreamId, stamp: Stamp) -> Time {
        let clock = &self.clocks[stream.0 as usize];
        let offsets = match stamp.clock {
            Clock::Utc => return stamp.time,
            Clock::Age => return self.end + (stamp.time - Time(0)),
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

    /// For a log that only a second reading opens. Containers keep UTC.
    pub fn settle_alone(&self, stamp: Stamp) -> Time {
        match stamp.clock {
            Clock::Utc => stamp.time,
            _ => TwelveMonths::ending(self.end + Duration::DAY).place(stamp.time),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timeline::Zone;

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
