//! What a source of log lines declares.

use super::line::Entry;
use super::store::batch::Recorder;
use super::store::raw::Outcome;
use super::wording::Wordings;
use crate::model::{Member, Origin};

pub struct Source {
    /// The journal's names for the program.
    pub units: &'static [&'static str],
    /// Whether a log outside any journal is the program's, and so is read whole.
    pub claims: fn(&Member) -> bool,
    /// Who its journal lines are from.
    pub origin: Origin,
    /// It is also tried on klog lines under a name that no source claims, as pasted ones are.
    pub reads_unclaimed: bool,
    /// It often repeats itself, and `read` goes by nothing but an entry's body and the form and level of its header.
    pub is_repetitive: bool,
    pub read: fn(&Entry<'_>, &Member, &mut Recorder<'_>) -> Outcome,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the test reads it"))]
    pub wordings: &'static [&'static Wordings],
}

impl Source {
    /// Claims and reads nothing. A source states how it differs from this.
    pub const NONE: Source = Source {
        units: &[],
        claims: |_| false,
        origin: Origin::OtherUnit,
        reads_unclaimed: false,
        is_repetitive: false,
        read: |_, _, _| Outcome::Unknown,
        wordings: &[],
    };
}
