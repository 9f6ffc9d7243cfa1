//! Finds a table's columns, and cuts a row into their cells.

use std::sync::LazyLock;

use regex::Regex;

use crate::parse::paste::row::{Row, pattern};

/// What the cells of a column look like. They tell a table's rows from prose, and find the cells where the
/// alignment is lost. Any other column has one word.
const SHAPES: [(&str, &str); 15] = [
    ("NAMESPACE", "{name}"),
    ("NAME", r"(?:[A-Za-z.0-9]+/)?[a-z0-9][A-Za-z0-9_.:-]*"),
    ("READY|COMPLETIONS", r"\d+(?:/\d+)?|{truth}|true|false"),
    ("RESTARTS", r"\d+(?: \({age} ago\))?"),
    ("AGE|LAST SEEN|LASTSEEN|FIRST SEEN|FIRSTSEEN|SINCE|DURATION", r"{age}(?: \(x\d+ over {age}\))?"),
    ("CREATED", r"(?:\d+|About an?|Less than a) [a-z]+ ago|\S+"),
    ("AVAILABLE|UPDATED", r"{truth}(?: \(\w+\))?|\d+"),
    ("PROGRESSING|DEGRADED|FAILING|UPDATING", "{truth}"),
    ("DESIRED|CURRENT|UP-TO-DATE|COUNT|ATTEMPT|MACHINECOUNT|READYMACHINECOUNT|UPDATEDMACHINECOUNT", r"\d+"),
    ("VERSION", r"v?\d\S*"),
    ("STATUS|PHASE|STATE|CONDITION", r"[A-Z]\S*"),
    ("CONFIG", r"rendered-\S+"),
    ("SUBOBJECT|SUBOBJECTPATH", r"spec\.\S+"),
    ("FROM|SOURCE", r"[a-z][a-z0-9./_-]*(?:, \S+)?|\{[^}]*\}"),
    ("LASTTRANSITIONTIME|LASTHEARTBEATTIME", r"\w{3}, \d+ \w{3} \d{4} [0-9:]{8} [+-]\d{4}"),
];
static PATTERNS: LazyLock<[Regex; 15]> =
    LazyLock::new(|| SHAPES.map(|(_, shape)| pattern(&format!(r"^(?:{shape}|<none>|<unknown>)(?:[ \t]|$)"))));
const AGE: usize = 4;
/// Names with a blank in them, for a header that has lost its alignment.
const TWO_WORDS: [&str; 9] = [
    "LAST SEEN",
    "FIRST SEEN",
    "NOMINATED NODE",
    "READINESS GATES",
    "ACCESS MODES",
    "RECLAIM POLICY",
    "NODE SELECTOR",
    "POD ID",
    "CONTAINER ID",
];

#[derive(Clone)]
struct Column {
    name: String,
    start: usize,
    shape: Option<&'static Regex>,
    is_required: bool,
}

#[derive(Clone)]
pub struct Header {
    columns: Vec<Column>,
    is_aligned: bool,
}

/// A row's cells, by the names of their columns in upper case. Empty ones are left out.
pub struct Cells(pub Vec<(String, String)>);

impl Cells {
    /// `names` has `|` between the names that releases have given the column.
    pub fn get(&self, names: &str) -> &str {
        self.0.iter().find(|(own, _)| names.split('|').any(|name| name == own)).map_or("", |(_, cell)| cell)
    }
}

/// Without what Markdown and a wrong encoding have added.
fn tidy(row: &Row<'_>) -> String {
    row.text().replace("**", "").replace('`', "").replace(['\u{fffd}', '\u{a0}'], " ")
}

fn between_bars(text: &str) -> Option<impl Iterator<Item = &str>> {
    (text.matches('|').count() >= 2)
        .then(|| text.trim().trim_matches('|').split('|').map(|cell| cell.trim_matches(['"', ' ', '\t'])))
}

/// A line of dashes under a header.
pub fn is_rule(row: &Row<'_>) -> bool {
    row.words().contains("--") && row.words().chars().all(|sign| matches!(sign, '-' | '|' | ':' | ' ' | '\t'))
}

impl Column {
    fn new(name: &str, start: usize) -> Column {
        let name = name.to_uppercase();
        let shape = SHAPES.iter().position(|(names, _)| names.split('|').any(|own| own == name));
        Column { is_required: name == "NAME", shape: shape.map(|index| &PATTERNS[index]), name, start }
    }

    /// The length of its cell at the start of `text`.
    fn length_in(&self, text: &str) -> Option<usize> {
        match self.shape {
            Some(shape) => shape.find(text).map(|cell| cell.end()),
            None => Some(text.find([' ', '\t']).unwrap_or(text.len())),
        }
    }
}

impl Header {
    /// Any row can be read as one. The caller knows whether it is.
    pub fn of(row: &Row<'_>) -> Header {
        let text = tidy(row);
        if let Some(names) = between_bars(&text) {
            return Header { columns: names.map(|name| Column::new(name, 0)).collect(), is_aligned: false };
        }
        let (is_spaced, mut columns) =
            (text.trim().contains("  ") || text.contains('\t'), Vec::<Column>::new());
        for word in text.split_whitespace() {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let joined = columns.last().map(|last| (&text[last.start..start + word.len()], last.start));
            let is_one = |name: &str| {
                TWO_WORDS.contains(&name) || (is_spaced && !name.contains("  ") && !name.contains('\t'))
            };
            let (name, start) = joined
                .filter(|(name, _)| is_one(name))
                .inspect(|_| _ = columns.pop())
                .unwrap_or((word, start));
            columns.push(Column::new(name, start));
        }
        Header { columns, is_aligned: is_spaced && !text.contains('\t') }
    }

    /// For rows that have lost their header. A name that ends in `?` is that of a column that they may lack.
    pub fn usual(names: &str) -> Header {
        let column = |name: &str| Column {
            is_required: !name.ends_with('?'),
            ..Column::new(name.trim_end_matches('?'), 0)
        };
        Header { columns: names.split(',').map(column).collect(), is_aligned: false }
    }

    pub fn has(&self, name: &str) -> bool {
        self.columns.iter().any(|column| column.name == name)
    }

    /// How many of its columns are known by their shape.
    pub fn known(&self) -> usize {
        self.columns.iter().filter(|column| column.shape.is_some()).count()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn cells(&self, row: &Row<'_>) -> Option<Cells> {
        let text = tidy(row);
        let barred = between_bars(&text).map(Vec::from_iter).filter(|cells| cells.len() == self.width());
        let found =
            barred.or_else(|| self.by_place(&text)).or_else(|| by_shape(&self.columns, text.trim()))?;
        let named =
            self.columns.iter().zip(found).filter(|(_, cell)| !matches!(*cell, "" | "<none>" | "<unset>"));
        Some(Cells(named.map(|(column, cell)| (column.name.clone(), cell.to_owned())).collect()))
    }

    fn by_place<'t>(&self, text: &'t str) -> Option<Vec<&'t str>> {
        let ends = self.columns.iter().skip(1).map(|next| next.start.min(text.len())).chain([text.len()]);
        let cell = |(column, end): (&Column, usize)| {
            let cell = text.get(column.start.min(text.len())..end)?;
            let is_apart = cell.trim().is_empty()
                || (!cell.starts_with(' ') && (end == text.len() || cell.ends_with(' ')));
            // A status may be a sentence, or in lower case.
            let fits = column.length_in(cell.trim()).is_some()
                || column.name.starts_with("STAT")
                || (cell.trim().is_empty() && !column.is_required);
            (is_apart && fits).then_some(cell.trim())
        };
        let is_whole = self.is_aligned && text.get(..self.columns.first()?.start)?.trim().is_empty();
        let cells: Vec<&str> =
            self.columns.iter().zip(ends).map(cell).collect::<Option<_>>().filter(|_| is_whole)?;
        (cells.iter().filter(|cell| !cell.is_empty()).count() > 1).then_some(cells)
    }
}

/// Each column takes the next words if they have its shape, and is otherwise empty. A message takes all that
/// the columns after it leave.
fn by_shape<'t>(columns: &[Column], text: &'t str) -> Option<Vec<&'t str>> {
    const MOST_COLUMNS: usize = 24;
    let (mut rest, mut cells) = (text, Vec::new());
    let awaits_age = |index: usize| columns[index + 1..].iter().any(|later| later.name == "AGE");
    for (index, column) in columns.iter().enumerate().take(MOST_COLUMNS) {
        let is_last = index + 1 == columns.len();
        let is_text = column.name == "MESSAGE" || (is_last && column.name == "STATUS" && index > 3);
        let length = match () {
            _ if is_text => Some(message_length(&columns[index + 1..], rest)),
            _ if column.shape.is_none() && awaits_age(index) && PATTERNS[AGE].is_match(rest) => None,
            _ => column.length_in(rest),
        };
        let length = length.filter(|length| *length > 0);
        // A namespace that may be absent must not take the name.
        if column.name == "NAMESPACE" && !column.is_required {
            let with = length
                .and_then(|length| Some((length, by_shape(&columns[1..], rest[length..].trim_start())?)));
            let (length, others) = with.or_else(|| Some((0, by_shape(&columns[1..], rest)?)))?;
            return Some([rest[..length].trim_end()].into_iter().chain(others).collect());
        }
        let length = length.or((!column.is_required).then_some(0))?;
        cells.push(rest[..length].trim_end());
        rest = rest[length..].trim_start();
    }
    let is_told = |(column, cell): (&Column, &&str)| {
        column.shape.is_some() && column.name != "NAME" && !cell.is_empty()
    };
    let has_age = columns
        .iter()
        .zip(&cells)
        .all(|(column, cell)| column.name != "AGE" || !cell.is_empty() || columns[1].is_required);
    let is_open = columns.last().is_some_and(|last| last.name == "REST");
    ((rest.is_empty() || is_open) && has_age && columns.iter().zip(&cells).any(is_told)).then_some(cells)
}

/// The columns after a message have one word each.
fn message_length(later: &[Column], text: &str) -> usize {
    let words = later.iter().filter(|column| column.name != "ERROR");
    words
        .fold(text, |text, _| text.rsplit_once([' ', '\t']).map_or(text, |(before, _)| before.trim_end()))
        .len()
}
