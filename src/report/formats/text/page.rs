//! Lays text out for a terminal.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use textwrap::core::{Word, display_width};

use crate::model::Severity;
use crate::report::documents::report::Citation;
use crate::report::formats::escape::plain;
use crate::report::formats::node_prefix::NodePrefix;
use crate::report::formats::quotes::Quoted;

pub const WIDTH: usize = 100;

const DEEPEST_FOLDER: usize = 8;

pub const BOLD: Style = Style::new().bold();

pub const DIM: Style = Style::new().dimmed();

pub fn style_of(severity: Severity) -> Style {
    let color = match severity {
        Severity::Info => AnsiColor::Cyan,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Error => AnsiColor::Red,
        Severity::Critical => AnsiColor::BrightRed,
    };
    color.on_default().bold()
}

fn taken(characters: impl Iterator<Item = char>, width: usize) -> Vec<char> {
    let mut left = width;
    characters
        .map_while(|character| {
            left.checked_sub(display_width(character.encode_utf8(&mut [0; 4])))
                .map(|rest| left = rest)
                .and(Some(character))
        })
        .collect()
}

/// Leaves out the last word of what was cut, unless it is most of it: half a name would mislead.
fn whole_words(mut taken: Vec<char>) -> Vec<char> {
    let last_blank = taken.iter().rposition(|character| *character == ' ');
    taken.truncate(last_blank.filter(|at| *at >= taken.len() / 2).map_or(taken.len(), |at| at + 1));
    taken
}

/// Cuts the end of a message off, to fit `width` columns.
pub fn shorten(text: &str, width: usize) -> Cow<'_, str> {
    let text = plain(text);
    if display_width(&text) <= width {
        return text;
    }
    whole_words(taken(text.chars(), width.saturating_sub(1))).into_iter().chain(['…']).collect()
}

/// Cuts the middle out, as an error starts with what failed and ends with why.
pub fn abridge(text: &str, width: usize) -> Cow<'_, str> {
    let text = plain(text);
    if display_width(&text) <= width {
        return text;
    }
    let [head, tail] =
        [taken(text.chars(), width.saturating_sub(1) / 2), taken(text.chars().rev(), width / 2)]
            .map(whole_words);
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}

/// A name, a path, a URL and a command between backticks each stay whole, to be copied or searched for.
fn words(text: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let (is_paired, mut is_in_command) = (text.matches('`').count().is_multiple_of(2), false);
    let ends_word = move |character: char| {
        is_in_command ^= character == '`' && is_paired;
        character == ' ' && !is_in_command
    };
    Box::new(text.split_inclusive(ends_word).map(Word::from))
}

pub fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(display_width(text))))
}

#[derive(Default)]
pub struct Page {
    text: String,
    /// For a file whose name others have too, the folder that tells it from them.
    folders: HashMap<String, String>,
    prefix: NodePrefix,
    pub quoted: Quoted,
}

impl Page {
    pub fn citing<'p>(paths: impl Iterator<Item = &'p str>) -> Page {
        let mut by_name: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        paths.for_each(|path| {
            _ = by_name.entry(path.rsplit('/').next().unwrap_or(path)).or_default().insert(path)
        });
        let folders = by_name.into_values().filter(|paths| paths.len() > 1).flat_map(|paths| {
            // The innermost folder that they do not all share.
            let folder = |path: &'p str, depth: usize| path.rsplit('/').nth(depth).unwrap_or_default();
            let differs = |depth: &usize| {
                paths.iter().map(|path| folder(path, *depth)).collect::<BTreeSet<_>>().len() > 1
            };
            let depth = (1..DEEPEST_FOLDER).find(differs).unwrap_or(1);
            paths.iter().map(|path| ((*path).to_owned(), folder(path, depth).to_owned())).collect::<Vec<_>>()
        });
        Page { folders: folders.collect(), ..Page::default() }
    }

    /// `file:line`, after the folder that tells the file from others of its name.
    pub fn path_and_line(&self, path: &str, line: u64) -> String {
        let folder =
            self.folders.get(path).filter(|folder| !folder.is_empty()).map(|folder| format!("{folder}/"));
        self.own(&format!("{}{}:{line}", folder.unwrap_or_default(), path.rsplit('/').next().unwrap_or(path)))
    }

    pub fn place(&self, citation: &Citation) -> String {
        self.path_and_line(&citation.path, citation.line)
    }

    /// mustread's own words, as against a quote.
    pub fn own(&self, words: &str) -> String {
        self.prefix.dropped(words).into_owned()
    }

    pub fn with_prefix(self, prefix: NodePrefix) -> Page {
        Page { prefix, ..self }
    }

    pub fn note_prefix(&mut self) {
        self.styled(0, DIM, &self.prefix.note().unwrap_or_default());
    }

    pub fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// One line of styled cells, which the caller has fitted to the width.
    pub fn cells(&mut self, cells: &[(Style, &str)]) {
        for (style, text) in cells {
            let _ = write!(self.text, "{style}{}{style:#}", plain(text));
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    /// A log line as it was written, but for its controls, between two dim remarks.
    pub fn raw(&mut self, before: &str, line: &str, after: &str) {
        let dim =
            |text: &str| if text.is_empty() { String::new() } else { format!("{DIM}{}{DIM:#}", plain(text)) };
        let line = line.split('\t').map(plain).collect::<Vec<_>>().join("\t");
        let _ = writeln!(self.text, "{}{line}{}", dim(before), dim(after));
    }

    fn wrapped(
        &mut self,
        indent: usize,
        (label_style, label): (Style, &str),
        style: Style,
        text: &str,
        hang: usize,
    ) {
        let (text, first, rest) = (plain(text), " ".repeat(indent + display_width(label)), " ".repeat(hang));
        let options = textwrap::Options::new(WIDTH)
            .initial_indent(&first)
            .subsequent_indent(&rest)
            .break_words(false)
            .word_separator(textwrap::WordSeparator::Custom(words))
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&text, options).iter().enumerate() {
            if index == 0 {
                let line = line.get(first.len()..).unwrap_or_default();
                self.cells(&[(Style::new(), &first[..indent]), (label_style, label), (style, line)]);
            } else {
                self.cells(&[(style, line)]);
            }
        }
    }

    pub fn styled(&mut self, indent: usize, style: Style, text: &str) {
        if !text.is_empty() {
            self.wrapped(indent, (Style::new(), ""), style, text, indent);
        }
    }

    pub fn paragraph(&mut self, indent: usize, text: &str) {
        self.styled(indent, Style::new(), text);
    }

    pub fn heading(&mut self, text: &str) {
        self.styled(0, BOLD, text);
    }

    /// A label that ends in a blank is a column, under which nothing wraps.
    pub fn labelled(&mut self, indent: usize, label: &str, style: Style, text: &str) {
        let hang = if label.ends_with("  ") { display_width(label) } else { 4 };
        self.wrapped(indent, (style, label), Style::new(), text, indent + hang);
    }

    /// A table without rules, indented by `indent`.
    pub fn table(&mut self, indent: usize, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let mut table = comfy_table::Table::new();
        table.load_style(comfy_table::presets::NOTHING).set_header(header);
        table.add_rows(
            rows.into_iter().map(|row| row.iter().map(|cell| plain(cell).into_owned()).collect::<Vec<_>>()),
        );
        table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
        for (index, line) in table.lines().enumerate() {
            self.cells(&[
                (Style::new(), &" ".repeat(indent)),
                (if index == 0 { BOLD } else { Style::new() }, line.trim_end()),
            ]);
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}
