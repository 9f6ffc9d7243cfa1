//! Tells what a program wrote from what a person did.

use std::sync::LazyLock;

use regex::Regex;

use super::trouble::any_word;
use crate::model::is_listed;
use crate::parse::paste::command::is_command;
use crate::parse::paste::row::{Row, pattern};
use crate::parse::text::scan;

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

fn is_sentence(row: &Row<'_>) -> bool {
    let words = row.words();
    !row.is_log()
        && (PERSONAL.is_match(words)
            || MARKDOWN.is_match(words)
            || (words.ends_with('?') && !MECHANICAL.is_match(words)))
}

/// Whose words the rows are at one point of a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Within {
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
    pub fn after(self, row: &Row<'_>) -> Within {
        let words = row.words();
        let language = words.trim_matches(['`', '~', ' ']).split(',').next().unwrap_or_default();
        match self {
            _ if row.is_fence() && words.matches("```").count() == 2 => self,
            Within::Block | Within::SourceCode if row.is_fence() => Within::Prose,
            _ if row.is_fence() && is_listed(LANGUAGES, language) => Within::SourceCode,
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

    /// What a program wrote of a row that no form has read. `words` are its own, masked.
    pub fn output_in(self, row: &Row<'_>, words: &str) -> Vec<String> {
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

pub fn is_written_by_hand(row: &Row<'_>) -> bool {
    row.indent() == 0
        && row.words().contains(' ')
        && !MECHANICAL.is_match(row.words())
        && !row.words().starts_with('-')
        && !row.has_entries()
}

/// Fewer words are only a term.
pub fn is_phrase(text: &str) -> bool {
    text.split(' ').nth(3).is_some()
}

fn set_off(sentence: &str) -> Vec<String> {
    let spans = SET_OFF.captures_iter(sentence).filter_map(|found| found.iter().skip(1).flatten().next());
    let spans = spans.map(|span| span.as_str().trim_matches(['*', '`', ' ']));
    spans.filter(|span| is_phrase(span) && !PERSONAL.is_match(span)).map(str::to_owned).collect()
}

pub fn fields(words: &str) -> Vec<String> {
    let values = FIELD.captures_iter(words).filter_map(|found| found.iter().skip(1).flatten().next());
    values.map(|value| scan::unescape(value.as_str()).into_owned()).collect()
}
