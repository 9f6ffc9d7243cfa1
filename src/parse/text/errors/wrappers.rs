//! Tells the words of an error that decide from those that each layer adds.

use crate::parse::text::scan::{after, find};

/// The error without the wrappers that every layer adds.
pub fn core(error: &str) -> &str {
    let mut text = error;
    for wrapper in [" desc = ", "ERRORED: "] {
        while let Some(inner) = after(text, wrapper).filter(|inner| !inner.trim().is_empty()) {
            text = inner;
        }
    }
    if text.starts_with("failed to create pod network sandbox ")
        || text.starts_with("failed to destroy network for pod sandbox ")
    {
        text = after(text, "): ").unwrap_or(text);
    }
    &text[..find(text, "': StdinData").unwrap_or(text.len())]
}

/// An error that tells only that something else went wrong, or that a process is on its way out.
pub fn is_vague(error: &str) -> bool {
    let says_only = |phrase: &str| {
        error.trim_end().strip_suffix(phrase).is_some_and(|rest| rest.split_whitespace().count() < 4)
    };
    ["timed out waiting for the condition", "context canceled", "context deadline exceeded"]
        .into_iter()
        .any(says_only)
        || [
            "error stopping",
            "after stop sequence",
            "Server closed",
            "graceful termination failed",
            "Failed to release lock",
        ]
        .iter()
        .any(|noise| error.contains(noise))
}

/// An error that only passes on that another step failed, whose own error stands elsewhere.
pub fn is_wrapper(error: &str) -> bool {
    let end = error.trim_end_matches(|last: char| last.is_ascii_digit() || matches!(last, ' ' | '.'));
    let endings =
        [":", "{", "exit status", "exit code", "timed out waiting for the condition", "non-zero return code"];
    is_vague(error)
        || endings.iter().any(|ending| end.ends_with(ending))
        || error.starts_with("Attempted to gather debug logs")
        || error.split(' ').nth(2).is_none()
}

/// Whether a chain of errors ends in a reason of its own, whatever it begins with.
pub fn gives_reason(error: &str) -> bool {
    error.rsplit_once(": ").is_some_and(|(_, root)| root.trim().contains(' ') && !is_vague(root))
}

/// The host of the registry that an error of a pull names.
pub fn registry_of(error: &str) -> Option<&str> {
    let named = [
        "pinging container registry ",
        "pinging docker registry ",
        "docker://",
        "https://",
        "resolve reference \"",
    ];
    let rest = named.iter().find_map(|before| after(error, before))?;
    let host = rest.split(['/', ' ', '"']).next()?.trim_end_matches(':');
    (!host.is_empty()).then_some(host)
}

/// The scheduler's reasons, without what its later plugins add about making room.
pub fn scheduler_reasons(message: &str) -> &str {
    let ends =
        [" no new claims to deallocate", " preemption:"].into_iter().filter_map(|tail| message.find(tail));
    &message[..ends.min().unwrap_or(message.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_are_dropped() {
        let error =
            "rpc error: code = Unknown desc = failed to create pod network sandbox k8s_a_b_c_0(ff): no route";
        assert_eq!(core(error), "no route");
    }

    #[test]
    fn a_bare_timeout_is_vague_and_one_with_a_subject_is_not() {
        assert!(is_vague("timed out waiting for the condition"));
        assert!(!is_vague("still waiting for the network config file: timed out waiting for the condition"));
    }
}
