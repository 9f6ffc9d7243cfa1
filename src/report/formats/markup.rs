//! The blocks of a comment, in Markdown or in Jira's wiki markup, and the size that it must fit.

use super::escape;
use super::text::shorten;
use crate::model::count;

/// In bytes, a little under Jira's 32,767 characters. GitHub and Bugzilla take twice that.
pub const LIMIT: usize = 32_000;
const FIELD_CHARACTERS: usize = 600;
/// Escapes can make a field many times longer.
const FIELD_BYTES: usize = 900;
/// Room for the sentence on what was dropped.
const RESERVE: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Jira,
}

impl Markup {
    pub fn text(self, text: &str) -> String {
        let escape = if self == Markup::Markdown { escape::markdown } else { escape::jira };
        let widths = std::iter::successors(Some(FIELD_CHARACTERS), |width| Some(width * 3 / 4));
        let mut fields = widths.map(|width| escape(&shorten(text, width)));
        fields.find(|field| field.len() <= FIELD_BYTES).unwrap_or_default()
    }

    pub fn block(self, lines: &[String]) -> String {
        match self {
            _ if lines.is_empty() => String::new(),
            Markup::Markdown => escape::markdown_block(lines) + "\n",
            Markup::Jira => escape::jira_block(lines) + "\n",
        }
    }

    pub fn heading(self, level: usize, text: &str) -> String {
        let mark = if self == Markup::Markdown { "#".repeat(level) } else { format!("h{level}.") };
        format!("{mark} {}\n\n", self.text(text))
    }

    pub fn paragraph(self, text: &str) -> String {
        if text.is_empty() { String::new() } else { format!("{}\n\n", self.text(text)) }
    }

    /// One of mustread's own, in which backticks set off code.
    pub fn sentence(self, text: &str) -> String {
        let code = |code: &str| match self {
            Markup::Markdown => format!("`{}`", shorten(code, FIELD_CHARACTERS)),
            Markup::Jira => format!("{{{{{}}}}}", self.text(code)),
        };
        // Markdown escapes a blank at the start of a text.
        let words = |words: &str| {
            format!("{}{}", &words[..words.len() - words.trim_start().len()], self.text(words.trim_start()))
        };
        let parts = text
            .split('`')
            .enumerate()
            .map(|(index, part)| if index % 2 == 0 { words(part) } else { code(part) });
        if text.is_empty() { String::new() } else { parts.collect::<String>() + "\n\n" }
    }

    /// Several of those, as a list.
    pub fn sentences(self, items: Vec<String>) -> String {
        let mark = if self == Markup::Markdown { '-' } else { '*' };
        items.iter().map(|item| format!("{mark} {}\n", self.sentence(item).trim_end())).collect::<String>()
            + "\n"
    }

    /// Jira's markup cannot fold. `title` is no text of the input's.
    pub fn folded(self, title: &str, body: &str) -> String {
        match self {
            Markup::Markdown => {
                format!("<details><summary>{title}</summary>\n\n{}\n</details>\n\n", body.trim_end())
            }
            Markup::Jira => self.heading(3, title) + body,
        }
    }

    pub fn bullets(self, items: impl IntoIterator<Item = String>) -> String {
        self.nested_bullets(items.into_iter().map(|item| (0, item)))
    }

    /// Each item with its depth, from 0.
    pub fn nested_bullets(self, items: impl IntoIterator<Item = (usize, String)>) -> String {
        let bullet = |(depth, item): (usize, String)| {
            let mark =
                if self == Markup::Markdown { "  ".repeat(depth) + "-" } else { "*".repeat(depth + 1) };
            format!("{mark} {}\n", self.text(&item))
        };
        let list: String = items.into_iter().map(bullet).collect();
        if list.is_empty() { list } else { list + "\n" }
    }

    /// For an address from the config, which may work. It is kept from ending its own markup.
    pub fn link(self, url: &str) -> String {
        let url = escape::plain(url).replace(['<', '>', '[', ']', '|'], "");
        let target = url.replace(' ', "%20").replace('(', "%28").replace(')', "%29").replace('\\', "%5C");
        if self == Markup::Markdown { format!("[{}]({target})", self.text(&url)) } else { format!("[{url}]") }
    }

    /// As many of `sections` as fit between `head` and `foot`, and a sentence on the rest.
    pub fn fitted(self, head: String, sections: impl ExactSizeIterator<Item = String>, foot: &str) -> String {
        let (mut comment, mut left) = (head, sections.len());
        for section in sections {
            if comment.len() + section.len() + foot.len() + RESERVE > LIMIT {
                break;
            }
            comment += &section;
            left -= 1;
        }
        if left > 0 {
            comment += &self.paragraph(&format!(
                "{} {} dropped to fit the size limit; the JSON report has them all.",
                count(left, "less important finding"),
                if left == 1 { "was" } else { "were" }
            ));
        }
        (comment + foot).trim_end().to_owned() + "\n"
    }
}
