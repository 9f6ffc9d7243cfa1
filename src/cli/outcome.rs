//! How a command ends: its exit status, and what it says on standard error.

use std::io::Write;

use crate::model::{Severity, count};
use crate::report::Case;
use crate::report::formats::escape::plain;
use crate::report::redact::Redactor;

/// How a command that gave its result ends.
#[derive(Clone, Copy)]
pub enum Exit {
    Reported = 0,
    FindingReached = 1,
    Incomplete = 3,
}

pub const FAILED: u8 = 2;

impl Exit {
    pub fn new(reached: bool, complete: bool) -> Exit {
        match (reached, complete) {
            (true, _) => Exit::FindingReached,
            (false, false) => Exit::Incomplete,
            (false, true) => Exit::Reported,
        }
    }
}

/// With `--fail-on`, data that shows nothing must not pass.
pub fn gate(limit: Option<Severity>, worst: Option<Severity>, is_inconclusive: bool, complete: bool) -> Exit {
    let reached = limit.is_some() && worst >= limit;
    let is_unproven = limit.is_some() && is_inconclusive && !reached;
    if is_unproven {
        tell("The result is inconclusive, which counts as a failure with --fail-on.");
    }
    Exit::new(reached, complete && !is_unproven)
}

/// One line on standard error, which may itself be closed.
pub fn tell(message: &str) {
    let _ = writeln!(std::io::stderr(), "mustread: {}", plain(&crate::secrets::mask(message)));
}

/// For output that has no place to say so itself.
pub fn tell_gaps(case: &Case<'_>, redactor: &mut Redactor) {
    const TOLD: usize = 10;
    let warnings = case.warnings();
    warnings
        .iter()
        .take(TOLD)
        .for_each(|warning| tell(&redactor.text(&crate::report::formats::prose::warning(warning))));
    if warnings.len() > TOLD {
        tell(&format!(
            "and {}; `mustread analyze --all` lists them",
            count(warnings.len() - TOLD, "more note")
        ));
    }
    if !case.is_complete() {
        tell(crate::report::formats::prose::INCOMPLETE);
    }
}
