//! The last resort for a short text that someone chose: words of trouble that a program wrote, in any form.
//!
//! No form is known here. Each row is judged by whether a person or a program wrote it, and by its words.

use std::cmp::Reverse;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::command::is_command;
use super::errors::is_slip;
use super::row::{Row, pattern};
use crate::model::{Clue, is_listed};
use crate::parse::harmless::is_harmless;
use crate::parse::line::Entry;
use crate::parse::store::batch::Batch;
use crate::parse::text::causes::cause_in;
use crate::parse::text::{errors, scan};

/// A longer text was not chosen line by line.
const MOST_ROWS: usize = 600;
const MOST_CLUES: usize = 3;
/// A program that says this often that it waits is stuck.
const STUCK: usize = 3;

/// Each of the alternatives as a word of its own, and not as a part of a name or a path.
fn any_word(words: &str) -> Regex {
    pattern(&format!(r#"(?i-u)(?:^|[ \t"'`(\[<{{*:=|,])(?:{words})(?:$|[ \t"'`)\]>}}*:,;!|\\]|\.(?: |$))"#))
}

static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    any_word(concat!(
        r"err(?:o|ors?)?|fail(?:s|ed|ing|ures?)?|fatal?|ftl|panic|[a-z.]*exception|cannot|(?:can|could|did|does)(?:n't| not)|",
        r"unable|denied|refused|rejected|forbidden|unauthorized|invalid|unsupported|unexpected|illegal|missing|",
        r"unhealthy|degraded|unavailable|unreachable|unbound|unschedulable|insufficient|exceeded|exhausted|expired|",
        r"timed? ?out|corrupt\w*|mismatch|conflict|crash\w*|killed|evicted|\w*back-?off|segfault|stopped posting|EOF|",
        r"not (?:yet )?(?:found|ready|available|stable|healthy|running|supported|allowed|permitted|set|valid)|\w*not-?ready|",
        r"no (?:such|route|space|\w+ (?:\w+ ){0,2}(?:found|available|left))|already (?:exists|in use)|out of memory|",
        r"too many|status=[1-9]\S*|exit code:? +[1-9]\d*|restart counter is at \d\d+",
    ))
});
static WAIT: LazyLock<Regex> =
    LazyLock::new(|| any_word("wait(?:ing)?|pending|progressing|retry(?:ing)?|still|unknown|took|slow"));
static NO_FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?i-u)(?:\bno|\b0|without|ignor\w+)[ -](?:\w+ )?(?:errors?|fail\w+|unhealthy|degraded|unavailable)|"#,
        r#"(?:err\w*|fail\w+|unreachable|unavailable|degraded)"?[=:] *(?:0|<?nil>?|<none>|null|false|""|\[\])|"#,
        r#"err\w*, output: <nil>|time-?out"?[=: ] *"?\d|(?:level|policy|severity)"?: "?\w+"?,?$"#,
    ))
});
static SUCCESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:successfully|omplete|^Done)!|^Started the .* cluster"));

static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    any_word("i|i'm|i've|we|me|my|our|hi|hello|thanks|sorry|seems?|tried|anyone|maybe|think|would|@[a-z]+")
});
/// What a sentence seldom has: a level, a time, a field, a chain of errors, a quoted name, an address, columns.
static MECHANICAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"^[A-Z]{4,} |^\[\S+\] |\d\d:\d\d:\d\d|\w=\S|\S: .*\S: \S|[a-z][A-Z]\w+: |\.go:\d|"[a-z0-9.-]+" [a-z]"#,
        r"|[a-z0-9]:\d{4,5}|\S(?:  +|\t+)\S.*(?:  |\t)",
    ))
});
/// A comment, a heading or a line of source code.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:#+ |#\[|/[/*]|-\w, --|[-+]{3} |(?:if|return|echo|print\w*|throw|raise|func|def|set) )| := |; *//|Errorf\(|\| *grep|[;{]$",
    )
});
/// How a sentence sets off a program's words, and the field of JSON that holds them.
static SET_OFF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"`([^`]+)`|\*\*([^*]+(?:\*[^*]+)*?)\*\*|"([^"]+)"|(?:[Ee]rror|message|with|says|gett?ing|got)(?: is)?: +(.+)"#,
    )
});
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""(?:message|msg|error|err)": ?"((?:[^"\\]|\\.)+)|^(?:- )?[Mm]essage: +['"]?(.+)"#)
});

static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)(?:(?:errors?|output|logs?|messages?|below|this|with|result|shows?|get|see) ?:|",
        r"(?:(?:giv|gett|follow|see|show)ing|this|below|same) (?:errors?|output|message))[ .*-]*$",
    ))
});
static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| pattern(r"`[^`]+`|\*\*\S.*\*\*|\]\(http"));
const LANGUAGES: &str = "rust go golang js javascript ts typescript python py c cpp java ruby toml diff";

struct Candidate<'r> {
    row: &'r Row<'r>,
    words: String,
}

/// `taken` says for each row whether a form has read it.
pub fn record(rows: &[Row<'_>], taken: &[bool], batch: &mut Batch) {
    if rows.len() > MOST_ROWS {
        return;
    }
    let mut alike = candidates(rows, taken).into_iter().into_group_map_by(|own| errors::template(&own.words));
    alike.retain(|_, all| is_failure(&all[0].words) || all.len() >= STUCK);
    let best = alike.into_values().sorted_by_cached_key(|all| {
        let Candidate { row, words } = &all[0];
        let says_why = (words.contains(": "), cause_in(words).is_some());
        (!is_failure(words), errors::is_wrapper(words), Reverse(says_why), row.at, words.clone())
    });
    for (rank, all) in best.take(MOST_CLUES).enumerate() {
        let Candidate { row, words } = &all[0];
        let focus = words.get(..16).and_then(|start| row.written.find(start)).unwrap_or(0);
        let (line, words) = (
            batch.text.keep(row.number, row.written, focus),
            batch.quote(&errors::core(words).split_whitespace().join(" ")),
        );
        batch.extras.clues.push(Clue { rank, line, words, count: all.len() as u64 });
    }
}

fn is_failure(words: &str) -> bool {
    FAILURE.is_match(words) && FAILURE.is_match(&NO_FAILURE.replace_all(words, ""))
}

fn is_sentence(row: &Row<'_>) -> bool {
    let words = row.words();
    !row.is_log()
        && (PERSONAL.is_match(words)
            || MARKDOWN.is_match(words)
            || (words.ends_with('?') && !MECHANICAL.is_match(words)))
}

/// Whose words the rows are at one point of a text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Prose,
    /// A sentence has announced output, which is the next paragraph.
    Announced {
        has_begun: bool,
    },
    Output,
    Block,
    SourceCode,
}

impl Within {
    /// Where the row after `row` stands.
    fn after(self, row: &Row<'_>) -> Within {
        let words = row.words();
        match self {
            _ if row.is_fence() && words.matches("```").count() == 2 => self,
            Within::Block | Within::SourceCode if row.is_fence() => Within::Prose,
            _ if row.is_fence()
                && is_listed(
                    LANGUAGES,
                    words.trim_matches(['`', '~', ' ']).split(',').next().unwrap_or_default(),
                ) =>
            {
                Within::SourceCode
            }
            _ if row.is_fence() => Within::Block,
            Within::Block | Within::SourceCode => self,
            _ if is_command(row) => Within::Output,
            Within::Announced { has_begun: true } if row.is_blank() => Within::Prose,
            _ if row.is_blank() => self,
            Within::Announced { .. } if !is_sentence(row) => Within::Announced { has_begun: true },
            Within::Output if !is_sentence(row) => self,
            _ if ANNOUNCEMENT.is_match(words) => Within::Announced { has_begun: false },
            _ => Within::Prose,
        }
    }

    /// What a program wrote of a row that no form has read.
    fn output_in(self, row: &Row<'_>) -> Vec<String> {
        let words = row.words();
        let is_output = match self {
            _ if self == Within::SourceCode || CODE.is_match(words) => return Vec::new(),
            _ if row.is_fence() => false,
            Within::Block => true,
            _ => {
                row.is_from_json
                    || (!is_sentence(row) && (self != Within::Prose || MECHANICAL.is_match(words)))
            }
        };
        match fields(words) {
            _ if !is_output => set_off(words),
            fields if fields.is_empty() => vec![words.trim_matches('`').to_owned()],
            fields => fields,
        }
    }
}

fn candidates<'r>(rows: &'r [Row<'r>], taken: &[bool]) -> Vec<Candidate<'r>> {
    // Every log has lines of trouble. Only words around them show that these were chosen.
    let are_logs_chosen = rows.iter().any(|row| row.is_fence() || is_command(row) || is_written_by_hand(row));
    let (mut found, mut within, mut since_command) = (Vec::new(), Within::Prose, 0);
    for (index, row) in rows.iter().enumerate() {
        let spans = match row.entry() {
            Some(entry) => Vec::from_iter(unless_routine(&entry).filter(|_| are_logs_chosen)),
            None if taken[index] => of_object(rows, index),
            None if is_command(row) || (row.has_entries() && !are_logs_chosen) => Vec::new(),
            None => within.output_in(row),
        };
        let telling =
            spans.into_iter().filter(|span| !is_slip(span) && (is_failure(span) || WAIT.is_match(span)));
        found.extend(telling.map(|words| Candidate { row, words }));
        since_command = if is_command(row) { found.len() } else { since_command };
        found.truncate(if SUCCESS.is_match(row.words()) { since_command } else { found.len() });
        within = within.after(row);
    }
    found
}

fn unless_routine(entry: &Entry<'_>) -> Option<String> {
    let message = entry.message();
    (!["kubelet", "crio", entry.prefix.ident].iter().any(|unit| is_harmless(unit, &message)))
        .then_some(message)
}

fn is_written_by_hand(row: &Row<'_>) -> bool {
    row.indent() == 0
        && row.words().contains(' ')
        && !MECHANICAL.is_match(row.words())
        && !row.words().starts_with('-')
        && !row.has_entries()
}

/// Fewer words are only a term.
fn is_phrase(text: &str) -> bool {
    text.split(' ').nth(3).is_some()
}
fn set_off(sentence: &str) -> Vec<String> {
    let spans = SET_OFF.captures_iter(sentence).filter_map(|found| found.iter().skip(1).flatten().next());
    let spans = spans.map(|span| span.as_str().trim_matches(['*', '`', ' ']));
    spans.filter(|span| is_phrase(span) && !PERSONAL.is_match(span)).map(str::to_owned).collect()
}

fn fields(words: &str) -> Vec<String> {
    let values = FIELD.captures_iter(words).filter_map(|found| found.iter().skip(1).flatten().next());
    values.map(|value| scan::unescape(value.as_str()).into_owned()).collect()
}

/// Of what a form has read, only a sentence in a table and the message of a status may say more than its rules found.
fn of_object(rows: &[Row<'_>], index: usize) -> Vec<String> {
    let (words, near) = (rows[index].words(), &rows[index.saturating_sub(3)..rows.len().min(index + 4)]);
    let is_status = |row: &Row<'_>| row.words().trim_start_matches('"').to_lowercase().starts_with("status");
    let cells: Vec<&str> = words.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
    match cells.split_first() {
        Some((first, others @ [_, ..])) if !first.ends_with(':') && !cells.contains(&"Normal") => {
            others.iter().filter(|cell| is_phrase(cell)).map(|cell| (*cell).to_owned()).collect()
        }
        _ if near.iter().any(is_status) => fields(words),
        _ => Vec::new(),
    }
}
