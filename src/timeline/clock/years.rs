//! Gives yearless stamps their year.

use std::collections::{BTreeSet, HashMap};

use chrono::Datelike;

use super::zones::ClockOptions;
use crate::model::{Clock, Duration, Role, Stamp, Time};
use crate::parse::{File, Parsed};

/// The time in which a stream's yearless stamps fall.
pub struct TwelveMonths {
    end: Time,
    /// The start of the year of `end` and of the one before, and whether each is a leap year.
    years: [(Time, bool); 2],
}

/// How long journals can go on after a gather began.
const WEEK: Duration = Duration::mins(7 * 24 * 60);
/// How long they can go on after the latest date beside them.
const SEASON: Duration = Duration::mins(90 * 24 * 60);
const YEAR: Duration = Duration::mins(365 * 24 * 60);

impl TwelveMonths {
    pub fn ending(end: Time) -> TwelveMonths {
        let year =
            |year: i32| (Time::midnight(year, 1, 1).unwrap_or(end), Time::midnight(year, 2, 29).is_some());
        TwelveMonths { end, years: [year(end.utc().year()), year(end.utc().year() - 1)] }
    }

    #[inline]
    pub fn place(&self, yearless: Time) -> Time {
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

pub struct Years {
    /// For each input: when it was gathered, and its latest dated line or field.
    inputs: HashMap<usize, (Option<Time>, Option<Time>)>,
    /// For each input, the first dated line of its journals.
    first_logged: HashMap<usize, Time>,
    /// The days, in `Stamp::NO_YEAR`, that have yearless stamps.
    days: BTreeSet<Time>,
    pub latest: Option<Time>,
    given: Option<i32>,
    /// Where the yearless stamps begin, taken to be after the longest run of days without any.
    first_day: Time,
    has_leap_day_after_new_year: bool,
}

impl Years {
    pub fn new(parsed: &Parsed, options: &ClockOptions) -> Years {
        let mut inputs: HashMap<usize, (Option<Time>, Option<Time>)> = HashMap::new();
        let mut first_logged: HashMap<usize, Time> = HashMap::new();
        for file in &parsed.files {
            if let Some(dated) = file.stats.dated.filter(|_| file.member.role == Role::Journal) {
                let first = first_logged.entry(file.member.input).or_insert(dated.from);
                *first = dated.from.min(*first);
            }
            let (gathered, dated) = inputs.entry(file.member.input).or_default();
            (*gathered, *dated) =
                ((*gathered).max(file.stats.gathered_at), (*dated).max(file.stats.latest_dated()));
        }
        let latest = inputs.values().filter_map(|(gathered, dated)| gathered.or(*dated)).max();
        let yearless = parsed
            .extras
            .activity
            .iter()
            .filter(|activity| matches!(activity.clock, Clock::Prefix | Clock::Process));
        let days: BTreeSet<Time> =
            yearless.map(|activity| activity.first - activity.first.time_of_day()).collect();
        let year = Duration(366 * Duration::DAY.0);
        let previous = days.last().map(|last| *last - year).into_iter().chain(days.iter().copied());
        let after_gap = days.iter().zip(previous).max_by_key(|(day, previous)| **day - *previous);
        let first_day = after_gap.map_or(Time::default(), |(day, _)| *day);
        let leap_day = Time::midnight(Stamp::NO_YEAR, 2, 29).filter(|day| days.contains(day));
        Years {
            inputs,
            first_logged,
            days,
            latest,
            given: options.year,
            first_day,
            has_leap_day_after_new_year: leap_day.is_some_and(|day| day < first_day),
        }
    }

    /// Whether the data gives the year, and the user gave none.
    pub fn is_from_data(&self) -> bool {
        self.latest.is_some() && self.given.is_none()
    }

    /// A journal may go on for a while after the latest date, but not into the days with which a long one began.
    fn end_after(&self, latest: Time, file: &File) -> Time {
        let months = TwelveMonths::ending(latest + SEASON);
        let is_ahead = |day: &Time| months.place(*day) > latest;
        let wraps_around = is_ahead(&self.first_day)
            && !self.days.iter().all(is_ahead)
            && self.days.iter().any(|day| latest - months.place(*day) > SEASON);
        let by_days = wraps_around.then(|| months.place(self.first_day) - Duration::SECOND);
        let by_dates = self
            .first_logged
            .get(&file.member.input)
            .map(|first| *first + YEAR - Duration::DAY)
            .filter(|end| *end > latest);
        by_days.into_iter().chain(by_dates).fold(latest + SEASON, Time::min)
    }

    /// Someone may have fetched journals later, and put them beside the gather.
    fn end_after_gather(&self, gathered: Time, dated: Option<Time>, file: &File) -> Time {
        let latest =
            dated.filter(|dated| *dated - gathered < YEAR).map_or(gathered, |dated| dated.max(gathered));
        self.end_after(latest, file).max(latest + WEEK)
    }

    pub fn end(&self, file: &File) -> (Time, Option<String>) {
        let (gathered, input_dated) = self.inputs.get(&file.member.input).copied().unwrap_or_default();
        let own = file
            .stats
            .latest_dated()
            .filter(|_| matches!(file.member.role, Role::Journal | Role::ObjectsOrJournal));

        let from = |source: &str| {
            let unused = if self.given.is_some() { ", not from --year" } else { "" };
            Some(format!("The log lines have no year, so it is taken from {source}{unused}."))
        };
        let starting_in = |year: i32| {
            let first = self.first_day.utc();
            let next = Time::midnight(year + 1, first.month(), first.day())
                .or_else(|| Time::midnight(year + 1, 2, 28));
            next.unwrap_or_default() - Duration(1)
        };
        match (gathered, own.or(input_dated), self.given, self.latest) {
            (Some(gathered), ..) => {
                (self.end_after_gather(gathered, input_dated, file), from("the time of the must-gather"))
            }
            (_, Some(dated), ..) => {
                (self.end_after(dated, file), from("other lines and objects that have a date"))
            }
            (_, _, Some(year), _) => (
                starting_in(year),
                Some(format!(
                    "The log lines have no year, so the first is assumed to be from {year}, as --year says."
                )),
            ),
            (.., Some(latest)) => (self.end_after(latest, file), from("another input")),
            _ => {
                let year = Stamp::NO_YEAR - i32::from(self.has_leap_day_after_new_year);
                (
                    starting_in(year),
                    Some(format!(
                        "Nothing in the input gives a year, so {year} is assumed. Set it with --year."
                    )),
                )
            }
        }
    }
}
