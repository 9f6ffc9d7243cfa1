//! Files that hold only a time.

use chrono::NaiveDateTime;

use crate::model::Time;
use crate::parse::line::{date_and_time, numeric_zone};
use crate::parse::store::batch::Batch;

/// Reads Go's `2021-08-03 10:12:00.016988581 +0200 CEST m=+0.38`, one a line.
pub fn read_timestamp(text: &str, batch: &mut Batch) {
    batch.stats.gathered_at = text.lines().filter_map(go_time).min();
}

/// A time as Go prints it by default.
pub fn go_time(text: &str) -> Option<Time> {
    let (local, rest) = date_and_time(text.trim_start())?;
    Some(local - numeric_zone(rest.strip_prefix(' ')?)?.0)
}

/// Reads `Tue Aug  3 11:17:42 CEST 2021`, leaving its zone aside.
pub fn read_host_date(text: &str, utc: bool, batch: &mut Batch) {
    let is_zone = |word: &str| {
        word.len() > 2
            && !word.contains(|character: char| character.is_lowercase() || character.is_ascii_digit())
    };
    let words: Vec<&str> = text
        .split_whitespace()
        .take(8)
        .filter(|word| !is_zone(word) && !word.starts_with(['+', '-']))
        .collect();
    let formats = ["%a %b %d %T %Y", "%a %b %d %r %Y", "%a %d %b %Y %r", "%a %d %b %T %Y"];
    let date = formats.iter().find_map(|format| NaiveDateTime::parse_from_str(&words.join(" "), format).ok());
    batch.stats.host_date = date.map(|date| Time(date.and_utc().timestamp_micros()));
    if utc {
        batch.stats.gathered_at = batch.stats.host_date;
    }
}

/// The seconds in a duration as Go prints it: `1h3m0.5s`.
pub fn go_seconds(written: &str) -> Option<f64> {
    let seconds = written.split_inclusive(['h', 'm', 's']).map(|part| {
        let in_unit =
            |(unit, seconds): (char, f64)| Some(part.strip_suffix(unit)?.parse::<f64>().ok()? * seconds);
        [('h', 3600.0), ('m', 60.0), ('s', 1.0)].into_iter().find_map(in_unit)
    });
    seconds.sum()
}
