//! Stage 3: turns observations into nodes, pod lives, rollouts and coverage.
//!
//! Only this stage settles years and zones, decides what is one machine and one pod, and chooses between
//! sources. Everything it returns is in an order that does not depend on how the input arrived.

mod bootstrap;
mod changes;
mod cluster;
mod coverage;
mod drains;
mod errors;
mod event;
mod excerpts;
mod gaps;
mod kind_index;
mod missing;
mod notes;
mod operators;
mod placing;
mod rollout;
mod state;

/// Years and zones.
mod clock {
    pub mod ages;
    pub mod calendar;
    pub mod years;
    pub mod zones;
}

/// Which lines are one machine's, and what happened to it.
mod machines {
    pub mod boots;
    pub mod history;
    pub mod naming;
    pub mod node;
    pub mod resolve;
    pub mod units;
    pub mod writers;
}

/// Which lines are one pod's, and what happened to it.
mod pods {
    pub mod assemble;
    pub mod calls;
    pub mod containers;
    pub mod crashes;
    pub mod deleters;
    pub mod exits;
    pub mod fate;
    pub mod hold_ups;
    pub mod identity;
    pub mod instances;
    pub mod links;
    pub mod lives;
    pub mod pod;
    pub mod probe_kills;
    pub mod repeats;
    pub mod slow_stop;
    pub mod spans;
    pub mod streaks;
    pub mod teardown;
}

pub use crate::parse::{cause_in, is_wrapper, mentions};
pub use bootstrap::{Bootstrap, bootstrap};
pub use changes::{Change, Deed};
pub use clock::calendar::Calendar;
pub use clock::zones::{ClockOptions, Zone};
pub use cluster::{Cluster, UnplacedError};
pub use drains::{Drain, drains};
pub use errors::{ErrorRun, by_template, error_runs};
pub use event::{Event, Mark, occurrences};
pub use gaps::{Gap, LONGEST_SILENCE};
pub use machines::boots::{Ending, Reboot, reboots};
pub use machines::history::{Happening, history};
pub use machines::node::{Journal, Node};
pub use machines::units::{FailingUnit, failing_units};
pub use notes::Note;
pub use operators::OperatorTrouble;
pub use pods::crashes::{Crashes, crashes};
pub use pods::deleters::{Deleter, Deleters};
pub use pods::exits::{ExitReason, exit_reasons};
pub use pods::hold_ups::{CREATE, HoldUp, MOUNT, PULL, RETRY_PERIOD, SANDBOX, START_STEPS, StartStep};
pub use pods::pod::{Fate, GraceSource, Pod, Run, RunError};
pub use pods::probe_kills::{ProbeKills, probe_kills};
pub use pods::slow_stop::OverdueStop;
pub use pods::spans::spans;
pub use pods::streaks::Streak;
pub use pods::teardown::{HeldBy, Hold, TEARDOWN};
pub use rollout::{InstallerOutcome, InstallerRun, Rollout};
pub use state::{Age, ClusterState, Stage};
