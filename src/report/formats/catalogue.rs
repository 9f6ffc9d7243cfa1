//! `rules`, `explain` and `docs/rules.md`, all from the rules' own text.

use serde::Serialize;

use super::text::Page;
use crate::error::Error;
use crate::model::nearest;
use crate::report::documents::report::SCHEMA_VERSION;
use crate::rules::{RULES, Rule};

#[derive(Serialize)]
pub struct Entry {
    id: &'static str,
    title: &'static str,
    meaning: &'static str,
    usual_causes: &'static str,
    look_alikes: &'static str,
    next: &'static str,
    needs: &'static str,
    facts: &'static [&'static str],
    causes: Vec<&'static str>,
    resembles: Option<String>,
}

#[derive(Serialize)]
pub struct Catalogue {
    schema_version: u32,
    rules: Vec<Entry>,
}

pub fn unknown_rule<'r>(id: &str, known: impl IntoIterator<Item = &'r str>) -> Error {
    let hint = nearest(id, known, 1)
        .first()
        .map_or("`mustread rules` lists them".to_owned(), |meant| format!("did you mean `{meant}`?"));
    Error::Usage(format!("there is no rule `{id}`; {hint}"))
}

impl Entry {
    pub fn of(rule: &Rule) -> Entry {
        let Rule { id, title, meaning, usual_causes, look_alikes, next, facts, causes, .. } = *rule;
        let resembles =
            rule.resembles.map(|bug| format!("https://bugzilla.redhat.com/show_bug.cgi?id={bug}"));
        Entry {
            id,
            title,
            meaning,
            usual_causes,
            look_alikes,
            next,
            needs: rule.requires.describe(),
            facts,
            causes: causes.names(),
            resembles,
        }
    }

    fn sections(&self) -> Vec<(&'static str, String)> {
        let code =
            |words: &[&str]| words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
        let sections = [
            ("Usual causes", self.usual_causes.to_owned()),
            ("Look-alikes", self.look_alikes.to_owned()),
            ("Check next", self.next.to_owned()),
            ("Needs", self.needs.to_owned()),
            ("Facts", code(self.facts)),
            ("Possible values of cause", code(&self.causes)),
            ("Resembles", self.resembles.clone().unwrap_or_default()),
        ];
        sections.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }

    pub fn text(&self) -> String {
        let mut page = Page::default();
        page.heading(&format!("{}: {}", self.id, self.title));
        page.blank();
        page.paragraph(0, self.meaning);
        for (name, text) in self.sections() {
            page.blank();
            page.heading(name);
            page.paragraph(2, &text);
        }
        page.finish()
    }

    pub fn markdown(&self) -> String {
        let sections = self.sections().into_iter().map(|(name, text)| format!("- **{name}:** {text}\n"));
        format!("## {}\n\n{}. {}\n\n{}", self.id, self.title, self.meaning, sections.collect::<String>())
    }
}

impl Catalogue {
    pub fn new() -> Catalogue {
        let mut rules: Vec<Entry> = RULES.iter().map(|rule| Entry::of(rule)).collect();
        rules.sort_by_key(|rule| rule.id);
        Catalogue { schema_version: SCHEMA_VERSION, rules }
    }

    pub fn text(&self) -> String {
        let mut page = Page::default();
        let width = self.rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
        self.rules.iter().for_each(|rule| {
            page.labelled(0, &format!("{:width$}  ", rule.id), anstyle::Style::new().bold(), rule.title)
        });
        page.blank();
        page.paragraph(0, "`mustread explain RULE` describes a rule in detail.");
        page.finish()
    }

    pub fn markdown(&self) -> String {
        let rows: String =
            self.rules.iter().map(|rule| format!("| [`{0}`](#{0}) | {1} |\n", rule.id, rule.title)).collect();
        let entries: Vec<String> = self.rules.iter().map(Entry::markdown).collect();
        format!(
            "# Rules\n\n`mustread rules --format markdown` writes this page. Its figures are the defaults, which a [config](config.md) can change.\n\
             [Reading a report](reports.md) explains severities and stories.\n\n| Rule | Fires when |\n|---|---|\n{rows}\n{}",
            entries.join("\n")
        )
    }
}
