//! Checks a config file, and says where it is wrong and what may have been meant.

use std::collections::BTreeMap;
use std::ops::Range;

use globset::{Glob, GlobMatcher};
use serde::Deserialize;
use toml::Spanned;

use super::values::KnownIssue;
use super::{Config, CustomRule, Suppression, Thresholds};
use crate::model::{Duration, Severity, nearest};

const MAX_RULES: usize = 1000;

#[derive(Debug)]
pub struct Mistake {
    pub line: usize,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    thresholds: Thresholds,
    severity: BTreeMap<Spanned<String>, Severity>,
    suppress: Vec<Spanned<Suppress>>,
    known_issue: Vec<Known>,
    rule: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Suppress {
    rule: Option<Spanned<String>>,
    namespace: Option<Spanned<String>>,
    signature: Option<Spanned<String>>,
    reason: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Known {
    signature: Spanned<String>,
    url: Spanned<String>,
    note: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    id: Spanned<String>,
    pattern: Spanned<String>,
    summary: Option<String>,
    severity: Option<Severity>,
    count: Option<std::num::NonZeroU32>,
    within_minutes: Option<std::num::NonZeroU32>,
}

type Checked<T> = Result<T, (Range<usize>, String)>;

pub fn parse(text: &str, built_in: &[&str]) -> Result<Config, Mistake> {
    let file = toml::from_str(text).map_err(|error: toml::de::Error| {
        (error.span().unwrap_or_default(), with_suggestion(error.message()))
    });
    let config = file.and_then(|file| check(file, built_in));
    let line = |span: Range<usize>| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
    config
        .map(|config| Config { text: text.to_owned(), ..config })
        .map_err(|(span, message)| Mistake { line: line(span), message })
}

/// serde quotes the unknown word first, and then those that it expected.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(word) if message.starts_with("unknown ") => match nearest(word, quoted, 1).first() {
            Some(meant) => {
                format!("{}; did you mean `{meant}`?", message.split(',').next().unwrap_or(message))
            }
            None => message.to_owned(),
        },
        Some(key) if message.starts_with("missing field") => format!("{message}; add a line `{key} = \"…\"`"),
        _ if message.contains("escape") => {
            format!(
                "{}; write the pattern in single quotes, where a backslash is an ordinary character",
                message.trim()
            )
        }
        _ => message.trim().replace('\n', "; "),
    }
}

fn require<T>(value: &Spanned<T>, holds: bool, message: impl Into<String>) -> Checked<()> {
    if holds { Ok(()) } else { Err((value.span(), message.into())) }
}

fn glob(pattern: &Spanned<String>) -> Checked<GlobMatcher> {
    let glob = Glob::new(pattern.get_ref())
        .map_err(|error| (pattern.span(), format!("{}; `*` matches any text", error.kind())))?;
    Ok(glob.compile_matcher())
}

fn check(file: File, built_in: &[&str]) -> Checked<Config> {
    let mut config = Config { thresholds: file.thresholds, ..Config::default() };
    let mut ids: Vec<&str> = built_in.to_vec();
    for rule in &file.rule {
        let id = rule.id.get_ref();
        let is_plain =
            !id.is_empty() && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        require(
            &rule.id,
            is_plain,
            "a rule's id may contain only lower-case letters, digits and dashes, such as `slow-disk`",
        )?;
        require(
            &rule.id,
            !ids.contains(&id.as_str()),
            format!("there is already a rule `{id}`; choose another id"),
        )?;
        require(&rule.id, config.rules.len() < MAX_RULES, format!("there are more than {MAX_RULES} rules"))?;
        let pattern = regex::Regex::new(rule.pattern.get_ref()).map_err(|error| {
            let why = error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
            (rule.pattern.span(), format!("the pattern is not a valid regex: {why}; put a backslash before a character to match it literally"))
        })?;
        ids.push(id);
        config.rules.push(CustomRule {
            id: id.clone(),
            summary: rule.summary.clone().unwrap_or_else(|| format!("lines match {}", pattern.as_str())),
            pattern,
            severity: rule.severity.unwrap_or(Severity::Warning),
            count: rule.count.map_or(1, u32::from),
            within: rule.within_minutes.map(|minutes| Duration::mins(minutes.get().into())),
        });
    }
    let known = |id: &Spanned<String>| -> Checked<String> {
        let hint = nearest(id.get_ref(), ids.iter().copied(), 1)
            .first()
            .map_or("`mustread rules` lists them".to_owned(), |meant| format!("did you mean `{meant}`?"));
        require(
            id,
            ids.contains(&id.get_ref().as_str()),
            format!("there is no rule `{}`; {hint}", id.get_ref()),
        )?;
        Ok(id.get_ref().clone())
    };
    for (id, severity) in &file.severity {
        config.severities.insert(known(id)?, *severity);
    }
    for entry in &file.suppress {
        let Suppress { rule, namespace, signature, reason } = entry.get_ref();
        require(
            entry,
            rule.is_some() || namespace.is_some() || signature.is_some(),
            "this would suppress everything; add `rule`, `namespace` or `signature`",
        )?;
        require(
            reason,
            !reason.get_ref().trim().is_empty(),
            "the reason is empty; say why these findings do not matter",
        )?;
        let (namespace, signature) =
            (namespace.as_ref().map(glob).transpose()?, signature.as_ref().map(glob).transpose()?);
        config.suppressions.push(Suppression {
            rule: rule.as_ref().map(known).transpose()?,
            namespace,
            signature,
            reason: reason.get_ref().clone(),
        });
    }
    for Known { signature, url, note } in file.known_issue {
        let is_link = ["https://", "http://"].iter().any(|scheme| url.get_ref().starts_with(scheme))
            && !url.get_ref().contains(char::is_whitespace);
        require(&url, is_link, "the url is not a link; start it with https://")?;
        config.known_issues.push(KnownIssue { signature: glob(&signature)?, url: url.into_inner(), note });
    }
    Ok(config)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_has_its_line_and_a_suggestion() {
        for (text, line, hint) in [
            ("[thresholds]\nsandbox_slow_secs = 3", 2, "did you mean `sandbox_slow_seconds`?"),
            ("[thresholds]\n\nbrief_seconds = \"2m\"", 3, "a number of seconds"),
            ("[severity]\ncrashloop = \"info\"", 2, "did you mean `crash-loop`?"),
            ("[severity]\ncrash-loop = \"warn\"", 2, "did you mean `warning`?"),
            ("\n[[suppress]]\nrule = \"crash-loop\"", 2, "add a line `reason"),
            ("[[suppress]]\nreason = \"x\"", 1, "add `rule`"),
            ("[[supress]]", 1, "did you mean `suppress`?"),
            ("[[rule]]\nid = \"x\"\npattern = '('", 3, "unclosed group"),
            ("[[rule]]\nid = \"x\"\npattern = \"\\d\"", 3, "single quotes"),
            ("[[rule]]\nid = \"crash-loop\"\npattern = 'x'", 2, "choose another id"),
            ("[[known_issue]]\nsignature = '*'\nurl = 'javascript:x'", 3, "https://"),
        ] {
            let mistake = parse(text, &["crash-loop"]).unwrap_err();
            assert!(mistake.line == line && mistake.message.contains(hint), "{text}: {mistake:?}");
        }
    }
}
