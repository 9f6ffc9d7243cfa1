//! YAML or JSON among other text: whole objects and lists, or only a status or its conditions.

use super::build::{Object, placed};
use super::collected::{Collected, UNKNOWN_KIND};
use super::row::Row;
use crate::model::{Shown, boundary};
use crate::parse::sources::objects::kind_by_shape;
use crate::parse::tree::{self, Consumer, Node};

/// The keys with which an object, or a piece that is worth pasting, begins.
const OPENERS: [&str; 12] = [
    "apiVersion",
    "kind",
    "items",
    "metadata",
    "spec",
    "status",
    "conditions",
    "containerStatuses",
    "initContainerStatuses",
    "lastTransitionTime",
    "lastProbeTime",
    "lastHeartbeatTime",
];

const MOST_CUT_ROWS: usize = 4;

pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let words = rows[0].words();
    let key = words.trim_start_matches(['-', ' ', '"']).split(['"', ':']).next().unwrap_or_default();
    let is_json = matches!(words, "{" | "[") || words.starts_with("{\"") || words.starts_with("[{");
    if rows[0].number <= collected.no_document_until
        || !(is_json || (OPENERS.contains(&key) && words.contains(':')))
    {
        return None;
    }
    let is_json = is_json || words.starts_with('"');
    let rows = &rows[..if is_json { json_length(rows) } else { yaml_length(rows) }];
    // A paste may end in the middle of a quoted value.
    let without_last =
        |cut: usize| parse(&rows[..rows.len().checked_sub(cut).filter(|rest| *rest > 0)?], is_json);
    let found = (0..if is_json { 1 } else { MOST_CUT_ROWS }).find_map(without_last);
    let is_read = found.as_ref().is_some_and(|found| {
        !is_json || found.iter().any(|node| !kind_by_shape(node).is_empty()) || found.iter().any(is_fragment)
    });
    if !is_read {
        collected.no_document_until = rows.last()?.number;
        return None;
    }
    add(found?, &rows[0], collected);
    Some(rows.len())
}

fn is_condition(node: &Object) -> bool {
    node.get("type").exists() && !node.get("status").text().is_empty()
}

fn is_fragment(node: &Object) -> bool {
    is_condition(node)
        || ["conditions", "containerStatuses", "initContainerStatuses"]
            .iter()
            .any(|key| node.get(key).exists())
}

fn add(found: Vec<Object>, opener: &Row<'_>, collected: &mut Collected) {
    let (conditions, others): (Vec<_>, Vec<_>) = found.into_iter().partition(is_condition);
    let of_conditions = (!conditions.is_empty())
        .then(|| conditions.into_iter().fold(Object::at(opener), Object::with_condition));
    for mut object in others.into_iter().chain(of_conditions) {
        if is_fragment(&object) {
            let status = std::mem::replace(&mut object, Object::at(opener));
            *object.field("status", opener.at) = status;
        }
        let asked = collected
            .prompt
            .kind()
            .filter(|_| !object.get("kind").exists() && !object.get("involvedObject").exists());
        let (kind, is_named) =
            (asked.unwrap_or(kind_by_shape(&object)).to_owned(), !object.name().is_empty());
        let kind = if kind.is_empty() && object.at_path("status conditions").exists() {
            UNKNOWN_KIND.to_owned()
        } else {
            kind
        };
        // A manifest says what someone asked for, and not what happened.
        if kind.is_empty() || !(object.get("status").exists() || kind == "Event") {
            continue;
        }
        object.set("kind", opener, &kind);
        if kind != "Event" {
            collected.name(&mut object, opener);
        }
        collected.add(if is_named { Shown::Whole } else { Shown::Part }, object);
    }
}

/// It goes on while rows are indented further, or are keys or items as deep as the first.
fn yaml_length(rows: &[Row<'_>]) -> usize {
    let belongs = |row: &Row<'_>| {
        let key = row.words().split_once(':').filter(|(_, value)| value.is_empty() || value.starts_with(' '));
        let is_key = key.is_some_and(|(key, _)| {
            key.starts_with(char::is_lowercase) && key.chars().all(char::is_alphanumeric)
        });
        let is_sibling = row.indent() == rows[0].indent()
            && (is_key || (row.words().starts_with("- ") && row.words().contains(':')));
        row.is_blank()
            || row.is_elision()
            || (!row.is_fence() && (row.indent() > rows[0].indent() || is_sibling))
    };
    let is_next =
        |index: usize| index > 0 && rows[index].text() == rows[0].text() && !rows[0].words().starts_with('-');
    let length = (0..rows.len()).take_while(|index| belongs(&rows[*index]) && !is_next(*index)).count();
    rows[..length].iter().rposition(|row| !row.is_blank()).map_or(1, |last| last + 1)
}

/// It ends where its brackets close, or before a row that is no JSON.
fn json_length(rows: &[Row<'_>]) -> usize {
    let mut open = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if index > 0
            && row.indent() <= rows[0].indent()
            && !row.words().starts_with(['{', '}', '[', ']', '"', '.'])
            && !row.is_blank()
        {
            return index;
        }
        follow_brackets(row.words(), &mut open);
        if open.is_empty()
            && !(row.words().ends_with(',')
                && rows.get(index + 1).is_some_and(|next| next.words().starts_with(['"', '{'])))
        {
            return index + 1;
        }
    }
    rows.len()
}

/// Keeps the closers of the brackets that are open.
fn follow_brackets(line: &str, open: &mut Vec<char>) {
    let (mut is_quoted, mut bytes) = (false, line.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b'{' if !is_quoted => open.push('}'),
            b'[' if !is_quoted => open.push(']'),
            b'}' | b']' if !is_quoted => _ = open.pop(),
            _ => {}
        }
    }
}

/// Each document, and each item of a list.
fn parse(rows: &[Row<'_>], is_json: bool) -> Option<Vec<Object>> {
    let (opening, closing) = match rows[0].words().as_bytes() {
        [b'"', ..] => ("{", "}"),
        [b'{', ..] if is_json => ("[", "]"),
        _ => ("", ""),
    };
    // A list that is a whole document keeps its items only if it stands alone.
    let is_alone = opening == "["
        && rows.iter().filter(|row| row.indent() == rows[0].indent() && row.words().starts_with('{')).count()
            == 1;
    let (opening, closing) = if is_alone { ("", "") } else { (opening, closing) };
    let (mut text, mut starts) = (opening.to_owned(), Vec::new());
    for row in rows.iter().filter(|row| !row.is_elision()) {
        starts.push((text.len(), row));
        text.extend([row.text().get(rows[0].indent()..).filter(|_| !is_json).unwrap_or(row.words()), "\n"]);
    }
    if is_json {
        text.truncate(text.trim_end_matches(['\n', ',']).len());
    }
    text.push_str(closing);
    let place = |at: usize| {
        let (start, row) = starts[starts.partition_point(|(start, _)| *start <= at).saturating_sub(1)];
        row.at + boundary(row.written, at.saturating_sub(start))
    };
    tree::read(&text, || Collector { found: Vec::new(), place: &place }).ok().map(|collector| collector.found)
}

struct Collector<'p, P> {
    found: Vec<Object>,
    place: &'p P,
}

impl<'a, P: Fn(usize) -> usize> Consumer<'a> for Collector<'_, P> {
    fn item(&mut self, item: &Node<'a>) {
        self.found.push(placed(item, self.place));
    }

    fn document(&mut self, document: &Node<'a>) {
        match document.list() {
            [] => self.item(document),
            items => items.iter().for_each(|item| self.item(item)),
        }
    }
}
