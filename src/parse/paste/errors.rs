//! Error text with no log header, as tools print it on a terminal.

use std::sync::LazyLock;

use regex::Regex;

use super::collected::{Collected, Statement};
use super::row::{Row, pattern};
use crate::parse::text::errors;

/// How a program's error begins or ends. No sentence of a report does.
const MARKS: [&str; 14] = [
    r"^(?:error|Error|fatal|Fatal|fatal error|panic|Caused by): \S",
    r"^(?:ERROR|FATAL|ERRO|FATA)(?:\[\d+\]|:)? +\S",
    r"^level=(?:error|fatal) msg=\S",
    r"^\[ERROR[^\]]*\]",
    r"^(?:error execution phase|Error from server|Error response from daemon)\b.*: ",
    r"^Unable to connect to the server: |^The connection to the server \S+ was refused",
    r"^[A-Za-z.]*[a-z](?:Exception|Error): \S",
    r"^\w+(?:Degraded|Available): \S",
    r#"^Node \S+ is reporting: ""#,
    r"^0/\d+ nodes are available",
    r"rpc error: code = \w+ desc = |: x509: |: dial (?:tcp|unix|udp)\b",
    r"^(?:[Ff]ailed|[Uu]nable|[Ee]rror|[Cc]annot|[Cc]ould not|Internal error)[^:.?]{0,200}: [^?]+: \S[^?]*$",
    r"^(?:MountVolume|AttachVolume)\.\w+ failed|^Back-off (?:pulling|restarting) |^(?:Liveness|Readiness|Startup) probe failed:",
    r"^admission webhook \S+ denied|^\S+ \S+ is forbidden: ",
];
static ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(&MARKS.join("|").replace(r"\b", r"(?-u:\b)")));
/// A mistyped command says nothing of the cluster.
const SLIPS: [&str; 8] = [
    "have a resource type",
    "unknown command",
    "unknown flag",
    "unknown shorthand",
    "must specify",
    "required flag",
    "flag needs an argument",
    "no name was specified",
];

pub fn read(rows: &[Row<'_>], collected: &mut Collected) -> Option<usize> {
    // Only what fails at once is sure to be the command's own error, and not one that it shows.
    let row = &rows[0];
    let is_own = row.number <= collected.prompt.row + 1 || !collected.prompt.is_client();
    let program = if is_own { collected.prompt.program.as_str() } else { "" };
    let text = row.words().trim_start_matches(['│', '`', ' ']).trim_end_matches('`');
    // The kubelet's and the runtime's entries go on in indented rows.
    let is_continuation = row.indent() > 0 && row.written.starts_with('\t') && !text.starts_with('[');

    if is_continuation || !ERROR.is_match(text) || row.has_entries() || collected.is_expectation {
        return None;
    }
    collected.statements.extend((!is_slip(text)).then(|| Statement::error(row, program, errors::core(text))));
    Some(1)
}

pub fn is_slip(error: &str) -> bool {
    SLIPS.iter().any(|slip| error.contains(slip))
}
