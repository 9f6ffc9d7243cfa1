//! What `openshift-install` prints, on a terminal, in a CI log and in `.openshift_install.log`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::build::{NOW, Object, condition};
use super::collected::{Collected, Statement};
use super::row::{Row, cell, pattern};
use crate::model::{Shown, Stamp, Time};
use crate::parse::paste::collected::Install;
use crate::parse::text::scan::unescape;

/// Other programs print such lines too, so they count only in a text that has one of these.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"Cluster operator {name} \w+ is {truth} with |OpenShift Installer|openshift-install |Waiting up to \S+ .{0,40}for (?:the Kubernetes API|bootstrapping|the cluster at)|Bootstrap failed to complete|Attempted to gather |failed to (?:initialize the cluster|fetch Cluster|generate asset)",
    )
});
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?:time="(?<time>[^"]+)" )?(?:level=(?<level>[a-z]+) msg=|(?<label>DEBUG|INFO|WARNING|ERROR|FATAL)(?: |$))(?:"(?<quoted>(?:[^"\\]|\\.)*)"$|(?<plain>[^"].*|$))"#,
    )
});
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?s)^Cluster operator (?<operator>{name}) (?<type>\w+) is (?<status>{truth}) with (?<reason>\S*?):(?: |$)(?<message>.*)",
    )
});
/// A further line of an operator's message begins with the name of a controller's condition.
pub static FURTHER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\w+(?:Degraded|Available|Progressing|Upgradeable|Failing):"));

/// Advice that is printed as errors.
const ADVICE: [&str; 5] = [
    "Cluster initialization failed because",
    "The cluster should be accessible",
    "https://docs.",
    "The 'wait-for install-complete'",
    "Use the following commands",
];

struct Line<'r> {
    time: Option<Time>,
    level: String,
    message: Cow<'r, str>,
}

pub fn is_in(text: &str) -> bool {
    MARKS.is_match(text)
}

fn line<'r>(row: &'r Row<'_>) -> Option<Line<'r>> {
    let cells = LINE.captures(row.words())?;
    Some(Line {
        time: Time::parse_rfc3339(cell(&cells, "time")),
        level: [cell(&cells, "level"), cell(&cells, "label")].concat().to_lowercase(),
        message: cells
            .name("quoted")
            .map_or(cell(&cells, "plain").into(), |quoted| unescape(quoted.as_str())),
    })
}

pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let row = rows.first().filter(|_| collected.is_of_installer)?;
    let bare = || {
        CONDITION.is_match(row.words()).then(|| Line {
            time: None,
            level: String::new(),
            message: row.words().into(),
        })
    };
    let Line { time, level, message } = line(row).or_else(bare)?;
    if let Some(cells) = CONDITION.captures(&message) {
        let further: Vec<Cow<'_, str>> = (rows[1..].iter())
            .map(|next| line(next).map_or(next.words().into(), |line| line.message))
            .take_while(|text| FURTHER.is_match(text))
            .collect();
        let text = further.iter().fold(cell(&cells, "message").to_owned(), |text, more| text + "\n" + more);
        let found = condition(row, cell(&cells, "type"), cell(&cells, "status"), NOW)
            .with("reason", row, cell(&cells, "reason"))
            .with("message", row, &text);
        collected.install.conditions.push((cell(&cells, "operator").to_owned(), found));
        collected.has_ages(row);
        return Some(1 + further.len());
    }
    if message.starts_with("Install complete!") {
        collected.install = Install::default();
    } else if matches!(&*level, "error" | "fatal")
        // Terraform indents the rows that place its error in its own files.
&& message.starts_with(|first: char| !first.is_whitespace())
        && !ADVICE.iter().any(|advice| message.starts_with(advice))
    {
        let error = Statement::error(row, "openshift-install", message.trim());
        collected
            .install
            .errors
            .push(Statement { stamp: Stamp::of_field(time.unwrap_or_default()), ..error });
    }
    Some(1)
}

/// That the cluster did not initialise says no more than its operators do.
pub fn conclude(collected: &mut Collected) {
    let Install { mut conditions, mut errors } = std::mem::take(&mut collected.install);
    let is_bad = |(_, found): &(String, Object)| {
        matches!(
            (found.get("type").text(), found.get("status").text()),
            ("Degraded" | "Failing", "True") | ("Available", "False")
        )
    };
    if conditions.iter().any(is_bad) {
        errors.retain(|error| !error.detail.starts_with("failed to initialize the cluster"));
    }
    collected.statements.append(&mut errors);
    conditions.sort_by(|(one, _), (other, _)| one.cmp(other));
    for own in conditions.chunk_by(|(one, _), (other, _)| one == other) {
        let (name, at) = (&own[0].0, own[0].1.at);
        let mut operator = Object::named("ClusterOperator", name, at);
        own.iter().for_each(|(_, found)| operator.push("status conditions", found.clone()));
        collected.add(Shown::Part, operator);
    }
}
