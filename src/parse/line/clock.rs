//! Reads the numbers, dates, times of day and zones that prefixes and headers are made of.

use chrono::Datelike;

use crate::model::{Duration, Stamp, Time};
use crate::parse::text::scan::span;

/// The number that `text` starts with, or 0, and what follows it.
#[inline(always)]
pub fn leading_number(text: &str) -> (u32, &str) {
    let (mut number, mut length) = (0_u32, 0);
    while let Some(digit @ b'0'..=b'9') = text.as_bytes().get(length) {
        (number, length) = (number.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')), length + 1);
    }
    (number, &text[length..])
}

#[inline(always)]
pub fn two_digits(bytes: &[u8]) -> Option<u32> {
    match *bytes {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => {
            Some(u32::from(tens - b'0') * 10 + u32::from(ones - b'0'))
        }
        _ => None,
    }
}

/// `Time::midnight`, quick for the yearless dates that nearly every line has.
#[inline(always)]
pub fn midnight(year: i32, month: u32, day: u32) -> Option<Time> {
    const DAYS_BEFORE: [u32; 13] = [0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366];
    if year != Stamp::NO_YEAR {
        return Time::midnight(year, month, day);
    }
    let days = DAYS_BEFORE.get(month.checked_sub(1)? as usize)? + day.checked_sub(1)?;
    (days < *DAYS_BEFORE.get(month as usize)?)
        .then(|| Stamp::NO_YEAR_START + Duration(i64::from(days) * Duration::DAY.0))
}

pub fn without_year(time: Time) -> Option<Time> {
    let date = time.utc();
    Some(midnight(Stamp::NO_YEAR, date.month(), date.day())? + time.time_of_day())
}

/// Eight bytes of digits and signs, which are checked at once.
struct Pattern {
    /// With `0` for any digit.
    bytes: u64,
    /// Adding this sets the top bit of a digit's value above 9, and of a sign's above 0.
    room: u64,
}

impl Pattern {
    const fn new(bytes: [u8; 8]) -> Pattern {
        let (mut room, mut at) = ([0x7f; 8], 0);
        while at < 8 {
            room[at] -= if bytes[at] == b'0' { 9 } else { 0 };
            at += 1;
        }
        Pattern { bytes: u64::from_le_bytes(bytes), room: u64::from_le_bytes(room) }
    }

    /// The value of each digit, if `bytes` start so.
    #[inline(always)]
    fn digits(&self, bytes: &[u8]) -> Option<[u8; 8]> {
        let values = u64::from_le_bytes(*bytes.first_chunk()?) ^ self.bytes;
        let fits = (values | values.wrapping_add(self.room)) & u64::from_le_bytes([0x80; 8]) == 0;
        fits.then_some(values.to_le_bytes())
    }
}

const CLOCK: Pattern = Pattern::new(*b"00:00:00");
const PRECISE_SECOND: Pattern = Pattern::new(*b"0.000000");

/// `14.597891`, but for a leap second.
#[inline(always)]
pub fn precise_seconds(bytes: &[u8]) -> Option<Duration> {
    let [tens @ b'0'..=b'5', rest @ ..] = bytes else { return None };
    let [ones, _, fraction @ ..] = PRECISE_SECOND.digits(rest)?;
    let digits = [tens - b'0', ones].into_iter().chain(fraction);
    Some(Duration(digits.fold(0, |value, digit| value * 10 + i64::from(digit))))
}

/// `08:50:14[.597891]`
#[inline(always)]
pub fn time_of_day(text: &str) -> Option<(Duration, &str)> {
    let digits = CLOCK.digits(text.as_bytes())?;
    let pair = |at: usize| i64::from(digits[at] * 10 + digits[at + 1]);
    let (hours, minutes, seconds) = (pair(0), pair(3), pair(6));
    let (fraction, rest) = fraction(&text[8..]);
    let whole = Duration::secs((hours * 60 + minutes) * 60 + seconds);
    (hours < 24 && minutes < 60 && seconds <= 60).then_some((whole + fraction, rest))
}

#[inline(always)]
pub fn fraction(text: &str) -> (Duration, &str) {
    let Some(written) = text.strip_prefix('.') else { return (Duration::ZERO, text) };
    let (written, rest) = span(written, |byte| byte.is_ascii_digit());
    let used = &written[..written.len().min(6)];
    (Duration(i64::from(leading_number(used).0) * 10_i64.pow(6 - used.len() as u32)), rest)
}

/// `2021-12-02T08:50:14[.9]`, with `T` or a space, read as if it were UTC.
pub fn date_and_time(text: &str) -> Option<(Time, &str)> {
    let bytes @ [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', ..] = text.as_bytes() else { return None };
    let year = two_digits(bytes)? * 100 + two_digits(&bytes[2..])?;
    let date =
        midnight(year as i32, two_digits(&bytes[5..])?, two_digits(&bytes[8..])?).filter(|_| year >= 1970)?;
    let (time_of_day, rest) = time_of_day(text.get(11..)?)?;
    Some((date + time_of_day, rest))
}

/// `Z`, `+01`, `+0100` or `+01:00`
pub fn numeric_zone(text: &str) -> Option<(Duration, &str)> {
    let sign = match text.as_bytes().first()? {
        b'Z' => return Some((Duration::ZERO, &text[1..])),
        b'+' => 1,
        b'-' => -1,
        _ => return None,
    };
    let hours = two_digits(&text.as_bytes()[1..])?;
    let rest = &text[3..];
    let after_colon = rest.strip_prefix(':').unwrap_or(rest);
    let (minutes, rest) =
        two_digits(after_colon.as_bytes()).map_or((0, rest), |minutes| (minutes, &after_colon[2..]));
    Some((Duration::mins(sign * i64::from(hours * 60 + minutes)), rest))
}

#[inline(always)]
pub fn english_month(name: [u8; 3]) -> Option<u32> {
    Some(match &name {
        b"Jan" => 1,
        b"Feb" => 2,
        b"Mar" => 3,
        b"Apr" => 4,
        b"May" => 5,
        b"Jun" => 6,
        b"Jul" => 7,
        b"Aug" => 8,
        b"Sep" => 9,
        b"Oct" => 10,
        b"Nov" => 11,
        b"Dec" => 12,
        _ => return None,
    })
}

/// The starts of the names in English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Russian.
/// Where a name is not here, the process's own header still gives the month.
const MONTHS: [&[&str]; 12] = [
    &["jan", "jän", "ene", "gen", "sty", "янв"],
    &["feb", "fév", "fev", "lut", "фев"],
    &["mar", "mär", "mrz", "mrt", "мар"],
    &["apr", "avr", "abr", "kwi", "апр"],
    &["may", "mai", "mag", "mei", "maj", "мая", "май"],
    &["jun", "juin", "giu", "cze", "июн"],
    &["jul", "juil", "lug", "lip", "июл"],
    &["aug", "aoû", "ago", "sie", "авг"],
    &["sep", "set", "wrz", "сен"],
    &["oct", "okt", "ott", "out", "paź", "окт"],
    &["nov", "lis", "ноя"],
    &["dec", "dez", "déc", "dic", "gru", "дек"],
];

pub fn month(name: &str) -> Option<u32> {
    let lower = name.to_lowercase();
    let index = MONTHS.iter().position(|starts| starts.iter().any(|start| lower.starts_with(start)));
    index.map(|index| index as u32 + 1).or_else(|| name.strip_suffix(['月', '월'])?.parse().ok())
}
