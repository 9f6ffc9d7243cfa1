//! `show`: a cited line, and those around it.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Session;
use super::excerpt::holds_secret;
use super::reread::Reread;
use crate::error::Error;
use crate::model::list;
use crate::parse::{is_audit_line, without_bodies};
use crate::report::documents::report::SCHEMA_VERSION;
use crate::report::formats::text::Page;

/// What `show` prints.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Shown {
    pub schema_version: u32,
    pub lines: Vec<ShownLine>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ShownLine {
    pub path: String,
    pub line: u64,
    pub text: String,
}

/// `PATH:LINE`, where the path is whole or as a report shortens it.
#[derive(Clone)]
pub struct CitedLine {
    path: String,
    pub line: u64,
}

/// A key may stand this many lines from its secret.
const KEY_LINES: u64 = 100;

impl FromStr for CitedLine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<CitedLine, Self::Err> {
        let parts =
            text.rsplit_once(':').and_then(|(path, line)| Some((path.to_owned(), line.parse().ok()?)));
        parts.map(|(path, line)| CitedLine { path, line }).ok_or("expected PATH:LINE, such as pods.yaml:12")
    }
}

impl CitedLine {
    /// The file's name must match, and each folder that is given must be among its folders, in order.
    fn matches(&self, path: &str) -> bool {
        // A report leaves out the prefix that all nodes share.
        let is_same = |given: &str, name: &str| {
            name.strip_suffix(given).is_some_and(|start| start.is_empty() || start.ends_with('-'))
        };
        let (mut given, mut names) =
            (self.path.rsplit('/').filter(|name| !name.is_empty()), path.rsplit('/'));
        given.next().zip(names.next()).is_some_and(|(given, name)| is_same(given, name))
            && given.all(|folder| names.any(|name| is_same(folder, name)))
    }
}

impl Session<'_> {
    pub fn show(self, place: &CitedLine, context: u64) -> Result<Shown, Error> {
        let wanted = place.line.saturating_sub(context).max(1)..=place.line.saturating_add(context);
        let (own, around) = (
            place.clone(),
            wanted.start().saturating_sub(KEY_LINES)..=wanted.end().saturating_add(KEY_LINES),
        );
        let file = self.choose(place, self.reread(move |path| own.matches(path), around.clone())?)?;
        if holds_secret(&file.path, &file.text) {
            return Err(Error::Usage(format!("{} contains Secrets, which are never shown", file.path)));
        }
        let near = (file.first..).zip(file.text.lines()).filter(|(number, _)| around.contains(number));
        let (numbers, texts): (Vec<u64>, Vec<&str>) = near
            .map(|(number, text)| (number, if is_audit_line(text) { without_bodies(text) } else { text }))
            .unzip();
        let joined = texts.join("\n");
        let masked = self.settings.privacy.secrets().apply(&joined);
        // A mask that took a line's end with it would put the later lines under the wrong numbers.
        let texts = Some(masked.split('\n').collect::<Vec<_>>())
            .filter(|own| own.len() == texts.len())
            .unwrap_or(texts);
        let lines = numbers.into_iter().zip(texts).filter(|(number, _)| wanted.contains(number));
        let lines =
            lines.map(|(line, text)| ShownLine { path: file.path.clone(), line, text: text.to_owned() });
        Ok(Shown { schema_version: SCHEMA_VERSION, lines: lines.collect() })
    }

    /// Of several files with that line, the one that a finding cites is meant.
    fn choose(self, place: &CitedLine, mut files: Vec<Reread>) -> Result<Reread, Error> {
        let CitedLine { path, line } = place;
        let has_file = !files.is_empty();
        files.retain(|file| (file.first..file.first + file.text.lines().count() as u64).contains(line));
        let proofs = self
            .case
            .judged
            .findings
            .iter()
            .flat_map(|finding| &finding.draft.evidence)
            .map(|proof| proof.line);
        let cited: Vec<_> = self
            .case
            .lines
            .resolve(&proofs.collect::<Vec<_>>())
            .into_iter()
            .flatten()
            .filter(|own| own.line == *line)
            .collect();
        let is_cited =
            |file: &Reread| cited.iter().any(|own| self.case.lines.member(own.file).path == file.path);
        let is_ending = |file: &Reread| file.path == *path || file.path.ends_with(&format!("/{path}"));
        for is_better in [&is_cited as &dyn Fn(&Reread) -> bool, &is_ending] {
            if files.iter().any(is_better) {
                files.retain(is_better);
            }
        }
        match files.len() {
            0 if has_file => Err(Error::Usage(format!("{path} has no line {line}"))),
            0 => Err(Error::Usage(format!("the input has no file {path}"))),
            1 => Ok(files.remove(0)),
            _ => Err(Error::Usage(format!(
                "several files match {path}; name one: {}",
                list(files.iter().map(|file| &file.path), 6)
            ))),
        }
    }
}

impl Shown {
    pub fn text(&self, cited: u64) -> String {
        let mut page = Page::default();
        self.lines.first().into_iter().for_each(|first| page.raw(&first.path, "", ""));
        for ShownLine { line, text, .. } in &self.lines {
            page.raw(&format!("{}{line:>6}  ", if *line == cited { '>' } else { ' ' }), text, "");
        }
        page.finish()
    }
}
