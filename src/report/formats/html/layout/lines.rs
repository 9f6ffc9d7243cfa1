//! A cited line as the page shows it. One that may not be all there is says so, and how to see the rest.

use serde::Serialize;

use crate::report::documents::report::Report;
use crate::report::formats::escape::shell;

/// kubectl breaks a value at the first space past this column.
const YAML_WIDTH: usize = 80;

const SHORTENED: &str = "This line is shortened, because a report keeps only 1 KiB of it.";
const WRAPPED: &str = "This YAML value may continue on the next lines of the file.";

#[derive(PartialEq, Eq, Hash)]
pub struct Line {
    pub input: usize,
    pub path: String,
    pub number: u64,
    pub text: String,
}

/// Its path, number and text; why there may be more; and the command that prints that.
#[derive(Serialize)]
pub struct ShownLine(String, u64, String, Option<&'static str>, Option<String>);

impl Line {
    pub fn shown(mut self, report: &Report) -> ShownLine {
        let notice = if self.text.starts_with('…') || self.text.ends_with('…') {
            Some(SHORTENED)
        } else if self.may_be_wrapped() {
            self.text.push_str(" …");
            Some(WRAPPED)
        } else {
            None
        };
        // Standard input cannot be read again, and a redacted path names no file.
        let input = report.inputs.get(self.input).filter(|input| *input != "-" && !report.redacted);
        let command = notice.and(input).map(|input| {
            format!(
                "mustread show {} {} -C 10",
                shell(input),
                shell(&format!("{}:{}", self.path, self.number))
            )
        });
        ShownLine(self.path, self.number, self.text, notice, command)
    }

    /// Only one line is kept, so its own shape has to tell.
    fn may_be_wrapped(&self) -> bool {
        let is_yaml = [".yaml", ".yml"].iter().any(|end| self.path.ends_with(end));
        let field = self.text.trim_start_matches([' ', '-']).split_once(": ");
        let is_key = |key: &str| key.starts_with(char::is_lowercase) && !key.contains(' ');
        match field.filter(|(key, _)| if is_yaml { is_key(key) } else { *key == "message" }) {
            Some((_, value)) if value.starts_with(['"', '\'']) => !value[1..].ends_with(&value[..1]),
            Some(_) => self.text.len() > YAML_WIDTH,
            // It is a line of a block of text, unless it opens a map.
            None => is_yaml && !self.text.ends_with(':'),
        }
    }
}
