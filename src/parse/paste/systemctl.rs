//! `systemctl status` and `systemctl show`, whole or in part. The journal's lines below are read as any others.

use std::sync::LazyLock;

use regex::Regex;

use super::collected::{Collected, Statement};
use super::row::{Row, cell, pattern};
use crate::model::{Kind, Stamp, Time};
use crate::parse::text::field_time;

static UNIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:(?:[^ ] )?(?<unit>[A-Za-z0-9@_.-]+)\.service(?: [-–—] |$)|Id=(?<id>\S+)\.service)")
});
static STATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:Active: |ActiveState=)(?<state>[a-z]+)(?: \((?<detail>[a-z-]+)\))?(?: \(Result: (?<result>[a-z-]+)\))?",
        r"(?: since \w+ \d{4}-(?<day>\d\d-\d\d) (?<time>[0-9:]{8})[^;]*(?:; (?<age>[0-9a-z ]+) ago)?)?",
    ))
});
static EXIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:Main PID: \d+ |Process: .*)\((?<status>code=.*)\)$|^(?<show>ExecMainStatus=[1-9]\d*)")
});
static PROGRAM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"/(?<file>[a-z0-9@-]+)\.service;|ExecStart=\S*/(?<program>[a-z0-9-]+)"));
const LONGEST_HEAD: usize = 60;

pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    let opens = ["Loaded: ", "Active: ", "ActiveState="].iter().any(|key| rows[0].words().starts_with(key));
    let titled = UNIT.captures(rows[0].words());
    if !opens && titled.is_none() {
        return None;
    }
    let head =
        rows.iter().take(LONGEST_HEAD).take_while(|row| !row.is_blank() && !row.is_log() && !row.is_fence());
    let head = &rows[..head.count()];
    let (row, state) = head.iter().find_map(|row| Some((row, STATE.captures(row.words())?)))?;
    let named = titled
        .or_else(|| head.iter().find_map(|row| UNIT.captures(row.words()).or(PROGRAM.captures(row.words()))));
    let unit = named.map_or(collected.prompt.name.clone(), |found| {
        ["unit", "id", "file", "program"].map(|name| cell(&found, name)).concat()
    });
    let logged = rows[head.len()..].iter().take(3).find_map(|row| Some(row.entry()?.prefix.host));
    let host = Some(collected.prompt.host.as_str())
        .filter(|host| !host.is_empty())
        .or(logged)
        .unwrap_or_default()
        .to_owned();
    let exit = head
        .iter()
        .rev()
        .find_map(|row| EXIT.captures(row.words()))
        .map(|exit| [cell(&exit, "status"), cell(&exit, "show")].concat());
    let is_disabled = head
        .iter()
        .any(|row| row.words().contains(".service; disabled") || row.words().contains("not-found"));
    let kind = match (cell(&state, "state"), cell(&state, "detail"), unit.as_str()) {
        ("failed", _, "kubelet") | ("activating", "auto-restart", "kubelet") => Kind::KubeletExited,
        ("failed", _, "crio" | "containerd") | ("activating", "auto-restart", "crio" | "containerd") => {
            Kind::RuntimeExited
        }
        ("failed", ..) | ("activating", "auto-restart", _) => Kind::UnitFailed,
        ("inactive", ..) if !is_disabled || exit.is_some() => Kind::UnitInactive,
        _ => {
            collected.has_running_unit = true;
            // It was started again after an earlier look.
            collected.statements.retain(|earlier| {
                earlier.kind != Kind::UnitInactive || (&earlier.host, &earlier.unit) != (&host, &unit)
            });
            return Some(head.len());
        }
    };
    let result = Some(cell(&state, "result"))
        .filter(|result| !result.is_empty() && (kind == Kind::UnitFailed || exit.is_none()));
    let detail = result.into_iter().chain(exit.as_deref()).collect::<Vec<_>>().join(", ");
    collected.statements.push(Statement { at: row.at, host, stamp: stamp(&state, kind), kind, unit, detail });
    Some(head.len())
}

/// A failure's time is by the same clock as the journal's lines that tell of it. A stop has to be placed among
/// the objects beside it, whose zone is not known, so it goes by its age.
fn stamp(state: &regex::Captures<'_>, kind: Kind) -> Stamp {
    let since = format!("{}-{}T{}Z", Stamp::NO_YEAR, cell(state, "day"), cell(state, "time"));
    let dated = Time::parse_rfc3339(&since).filter(|_| kind != Kind::UnitInactive);
    let age =
        cell(state, "age").replace("min", "m").replace("days", "d").replace("day", "d").replace(' ', "");
    let aged = || Stamp::of_field(field_time::parse(&age).unwrap_or_default());
    dated.map_or_else(aged, |time| Stamp { time, clock: crate::model::Clock::Prefix })
}
