//! Log lines that a mail client or a bug tracker wrapped at blanks.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use super::collected::Collected;
use super::row::{Row, pattern};

const WIDTHS: RangeInclusive<usize> = 50..=140;

static JOURNAL_TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[A-Z][a-z]{2} +\d+ |\d{4}-\d\d-\d\d[T ])\d\d:\d\d:\d\d\S* \S"));
static HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:[IWEF]\d{4} \d\d:\d\d:\d\d|time="\d{4}-)"#));

/// Reads the paragraph that begins here, if a greedy wrap to one width explains its rows.
pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let first = &rows[0];
    if first.number <= collected.no_wrapping_until
        || !(JOURNAL_TIME.is_match(&first.plain) || HEADER.is_match(&first.plain))
    {
        return None;
    }
    let rows =
        &rows[..rows.iter().take_while(|row| !row.plain.trim().is_empty() && !row.is_fence()).count().max(1)];
    collected.no_wrapping_until = rows.last()?.number;
    // A word that is longer than the width stands alone.
    let width = rows
        .iter()
        .filter(|row| row.plain.trim().contains(' '))
        .map(length)
        .max()
        .filter(|width| WIDTHS.contains(width))?;
    let opener = if JOURNAL_TIME.is_match(&first.plain) { &JOURNAL_TIME } else { &HEADER };
    let is_further = |row: &Row<'_>| !opener.is_match(&row.plain);
    let was_pushed = |above: &Row<'_>, row: &Row<'_>| {
        let word = row.plain.split_whitespace().next().unwrap_or_default();
        // klog pads its pid with blanks, which the wrap drops.
        let gap = if word.bytes().all(|byte| byte.is_ascii_digit()) {
            8usize.saturating_sub(word.len()).max(1)
        } else {
            1
        };
        is_further(row) && length(above) + gap + word.chars().count() > width
    };
    let pushed: Vec<&Row<'_>> =
        rows.windows(2).filter(|pair| was_pushed(&pair[0], &pair[1])).map(|pair| &pair[0]).collect();
    // A terminal fills every row to the brim, in the middle of a word.
    let brimful = pushed.iter().filter(|above| above.plain.chars().count() == width).count();
    if pushed.len() < 2
        || 4 * pushed.len() < 3 * rows.iter().filter(|row| is_further(row)).count()
        || 4 * brimful > 3 * pushed.len()
    {
        return None;
    }
    for parts in rows.chunk_by(|above, row| was_pushed(above, row)) {
        collected.rejoined.insert(
            parts[0].number,
            parts.iter().map(|part| part.plain.trim_end()).collect::<Vec<_>>().join(" "),
        );
    }
    Some(rows.len())
}

fn length(row: &Row<'_>) -> usize {
    row.plain.trim_end().chars().count()
}
