//! A command behind a shell's prompt, which says what the rows after it are about.

use std::sync::LazyLock;

use regex::Regex;

use super::row::{Row, cell, pattern};
use crate::model::kind_named;

/// What the last command asked for.
#[derive(Default)]
pub struct Prompt {
    /// Such as `oc` or `systemctl`.
    pub program: String,
    pub verb: String,
    /// The number of its row.
    pub row: u32,
    /// The machine that `ssh` or `oc debug` ran it on.
    pub host: String,
    pub namespace: String,
    /// Empty if it asked for several.
    pub kind: String,
    /// The one object, pod or unit that it asked for.
    pub name: String,
    pub container: String,
    pub is_previous: bool,
    /// It picked some of the objects, or a pipe did.
    pub is_filtered: bool,
}

/// A prompt's sign is optional only before the programs whose name begins no sentence.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:.{0,100}?(?<sign>[$#%>❯➜+]) *|`)?",
        r#"(?:ssh _ (?:-\S+ _ )*(?:\S+@)?(?<host>\S+) _ ['"]?|oc _ debug _ node/(?<node>\S+) _ .*?chroot /host _ )?"#,
        r"(?:sudo _ )?(?:\S*/)?(?<program>oc|kubectl|omc|omg|k|systemctl|journalctl|crictl|kubeadm|crc|helm|dmesg",
        r"|terraform|openshift-install|microshift|minikube|podman)(?: _ (?<arguments>.*)|$)",
    ))
});
const CLIENTS: [&str; 5] = ["oc", "kubectl", "omc", "omg", "k"];
const FLAGS_WITH_VALUES: [&str; 7] =
    ["-o", "--output", "--kubeconfig", "--context", "--tail", "--since", "--sort-by"];

impl Prompt {
    pub fn of(row: &Row<'_>) -> Option<Prompt> {
        let command = COMMAND.captures(row.words()).filter(|_| row.indent() <= 4 && !row.is_log())?;
        let (program, arguments) = (cell(&command, "program"), cell(&command, "arguments"));
        let host = [cell(&command, "host"), cell(&command, "node")].concat();
        let is_plain = command.name("sign").is_some() || !host.is_empty();
        (is_plain || (CLIENTS.contains(&program) && !arguments.is_empty())).then(|| Prompt {
            program: program.to_owned(),
            row: row.number,
            host,
            ..Prompt::parse(arguments)
        })
    }

    pub fn is_client(&self) -> bool {
        CLIENTS.contains(&self.program.as_str())
    }

    pub fn name_of(&self, kind: &str) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| self.kind == kind && !name.is_empty())
    }

    /// The kind that was asked for, where the rows do not show it.
    pub fn kind(&self) -> Option<&str> {
        Some(self.kind.as_str()).filter(|kind| !kind.is_empty())
    }

    fn parse(arguments: &str) -> Prompt {
        let mut words = arguments.split(['|', ';', '>', '`']).next().unwrap_or_default().split_whitespace();
        let (mut prompt, mut operands) =
            (Prompt { is_filtered: arguments.contains('|'), ..Prompt::default() }, Vec::new());
        while let Some(word) = words.next() {
            let (flag, joined) = word.split_once('=').unwrap_or((word, ""));
            let mut value =
                || literal(if joined.is_empty() { words.next().unwrap_or_default() } else { joined });
            match flag {
                "-n" | "--namespace" => prompt.namespace = value(),
                "-c" | "--container" => prompt.container = value(),
                "-p" | "--previous" => prompt.is_previous = true,
                "-l" | "--selector" | "--field-selector" => prompt.is_filtered |= !value().is_empty(),
                _ if FLAGS_WITH_VALUES.contains(&flag) => _ = value(),
                _ if flag.starts_with("-n") => prompt.namespace = literal(&flag[2..]),
                _ if flag.starts_with('-') => {}
                _ => operands.extend(word.split('/')),
            }
        }
        let (kind, name) = match operands[..] {
            ["get" | "describe", kind, ref names @ ..] => (kind, names.first().copied().unwrap_or_default()),
            ["logs", "pod" | "pods" | "po", name, ..] | ["logs", name] => ("pod", name),
            ["logs", name, container] if !arguments.contains('/') => {
                prompt.container = literal(container);
                ("pod", name)
            }
            ["status" | "show", unit, ..] => {
                ("", unit.trim_end_matches(['\'', '"']).trim_end_matches(".service"))
            }
            _ => ("", ""),
        };
        prompt.verb = operands.first().copied().unwrap_or_default().to_owned();
        prompt.kind =
            if kind.contains(',') || kind == "all" { String::new() } else { kind_named(&literal(kind)) };
        prompt.name = literal(name);
        prompt.is_filtered |= !name.is_empty();
        prompt
    }
}

/// Empty for a variable or a placeholder.
fn literal(word: &str) -> String {
    let word = word.trim_matches(['"', '\'']);
    if word.starts_with(['$', '<']) { String::new() } else { word.to_owned() }
}

pub fn is_command(row: &Row<'_>) -> bool {
    COMMAND.is_match(row.words()) && Prompt::of(row).is_some()
}

/// How many of the rows precede the next command, or the end of their block.
pub fn output_length(rows: &[Row<'_>]) -> usize {
    rows.iter().take_while(|row| !row.is_fence() && !is_command(row)).count()
}
