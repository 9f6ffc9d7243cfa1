//! Errors and Warning Events that healthy clusters repeat.
//!
//! A row is harmless only with the causes that its reason covers. With any other, the error is reported.

use std::sync::LazyLock;

use super::text::phrases::Phrases;

struct Harmless {
    /// The journal's names for the program. `EVENT` stands for Events, whose message begins with the reason.
    writers: &'static [&'static str],
    /// What failed: any one of these, anywhere in the message.
    about: &'static [&'static str],
    /// Why it failed, in the same way.
    causes: &'static [&'static str],
    #[expect(dead_code, reason = "it is for the reader of the table")]
    why: &'static str,
}

pub const EVENT: &str = "Event";
const ANY: &[&str] = &[];
const NODE_AGENTS: &[&str] = &["kubelet", "crio"];

static ROWS: &[Harmless] = &[
    Harmless {
        writers: NODE_AGENTS,
        about: ANY,
        causes: &[
            "code = NotFound",
            "ID does not exist",
            "could not find container",
            "container is not created or running",
            "container is stopping",
            "not found in pod's containers",
            "no such process",
        ],
        why: "a call raced with the removal of its container",
    },
    Harmless {
        writers: NODE_AGENTS,
        about: &[
            "stats",
            "instant cpu",
            "Partial failure issuing",
            "watch event",
            "while processing event",
            "create existing container",
            "info of the filesystem",
            "garbage collection failed once",
            "ontainer log",
            "ContainerLog",
            "Probe errored",
            "update container state",
            "Could not restore",
            "DeleteContainer",
            "request to remove",
        ],
        causes: &[
            "o such file",
            "no such device",
            "not exist",
            "doesn't exist",
            "not found",
            "not running",
            "can't find",
            "Status 404",
            "unable to find data in memory cache",
            "invalid capacity 0",
            "zero time",
            "failed to identify",
            "failed to get cgroup stats",
        ],
        why: "statistics, logs and probes race with containers that start and end",
    },
    Harmless {
        writers: NODE_AGENTS,
        about: &[
            "RemoveStaleState",
            "[cpumanager]",
            "Found defunct process",
            "ostname for pod",
            "Nameserver limits",
            "cannot evict a critical pod",
            "unrecognized feature gate",
            "Skipping invalid sysctl",
        ],
        causes: ANY,
        why: "the words are the whole story, and the pod runs",
    },
    Harmless {
        writers: &["kubelet"],
        about: &["Housekeeping took longer", "du and find on following dirs took"],
        causes: ANY,
        why: "a busy node is late with its chores; if pods suffer, their own lines say so",
    },
    Harmless {
        writers: NODE_AGENTS,
        about: &[
            "proxying data from",
            "forwarding port",
            "Error on socket receive",
            "Error reading from stream",
            "rror writing to the client",
        ],
        causes: &["connection", "broken pipe", "EOF", "cancel", "closed", "timed out", "timeout"],
        why: "a client of logs, exec or metrics went away",
    },
    Harmless {
        writers: NODE_AGENTS,
        about: ANY,
        causes: &["invalid bearer token"],
        why: "a client of logs, exec or metrics had a stale token",
    },
    Harmless {
        writers: &["kubelet"],
        about: ANY,
        causes: &["path does not exist, ignoring", "the object has been modified"],
        why: "the kubelet says itself that it goes on, or tries again",
    },
    Harmless {
        writers: &["kubelet"],
        about: &["rejected event", "watch", "ailed to list", "retrieve pull secret"],
        causes: &[
            "being terminated",
            "not found",
            "already exists",
            "no relationship found",
            "too old resource",
            "unknown (get",
        ],
        why: "watches and Events end with their pod or their namespace",
    },
    Harmless {
        writers: &["kubelet"],
        about: &["mirror pod"],
        causes: &["already exists", "\" not found", "Precondition failed"],
        why: "the kubelet's view of a mirror pod lags behind the API",
    },
    Harmless {
        writers: &["sshd", "sshd-session", "sudo", "login", "unix_chkpwd"],
        about: ANY,
        causes: &[
            "kex_",
            "onnect",
            "preauth",
            "banner",
            "rotocol",
            "negotiate",
            "uthenticat",
            "nvalid user",
            "password",
            "publickey",
            "AuthorizedKeys",
            "pam_",
            "PAM",
            "LOGIN",
            "COMMAND=",
            "channel",
        ],
        why: "port scans, health checks and mistyped passwords say nothing of the cluster",
    },
    Harmless {
        writers: &["audit", "audispd", "auditd"],
        about: ANY,
        causes: &["pid=", "res=", "type="],
        why: "the audit trail repeats what the programs themselves report",
    },
    Harmless {
        writers: &["conmon", "crun", "runc"],
        about: ANY,
        causes: &["<nwarn>", "<ninfo>", "exit status", "No such file", "No such process"],
        why: "the monitor races with the end of its container",
    },
    Harmless {
        writers: &["systemd", "init.scope"],
        about: &[
            ".scope: ",
            ".slice: ",
            "run-",
            "-kubelet-p",
            "-overlay",
            "Failed to open /run/systemd/transient",
            "Failed to start libcontainer",
        ],
        causes: ANY,
        why: "the units of containers come and go, and the kubelet reports those that matter",
    },
    Harmless {
        writers: &["systemd-udevd", "udevd"],
        about: ANY,
        causes: &[
            "ethtool",
            "link_config",
            "link config",
            "link information",
            "persistent MAC",
            "No such device",
            "No such file",
        ],
        why: "a pod's interface has moved into its namespace before udev looks at it",
    },
    Harmless {
        writers: &["ovs-vswitchd", "ovs-vsctl"],
        about: ANY,
        causes: &["No such device", "no port named", "Broken pipe", "Connection reset by peer"],
        why: "ports and connections go with their pods",
    },
    Harmless {
        writers: &["ovs-vswitchd"],
        about: &["failed to put[", "failed to flow_", "execute ct("],
        causes: &["No such file", "File exists", "Invalid argument"],
        why: "flows go with their pods",
    },
    Harmless {
        writers: &["NetworkManager"],
        about: ANY,
        causes: &["veth", "No such device", "could not read from lower"],
        why: "it sees a pod's interface for an instant",
    },
    Harmless {
        writers: &["kernel"],
        about: &[
            "avc:  denied",
            "audit: ",
            "overlayfs: ",
            "IPVS: ",
            "ACPI",
            "_OSC",
            "failed to assign",
            "verification failed",
        ],
        causes: ANY,
        why: "policy and probing, which fail on healthy machines too",
    },
    Harmless {
        writers: &[EVENT],
        about: &["ProbeError: ", "ProbeWarning: "],
        causes: ANY,
        why: "an Unhealthy Event tells of each probe that fails",
    },
    Harmless {
        writers: &[EVENT],
        about: ANY,
        causes: &["the object has been modified", "because it is being terminated"],
        why: "a write lost a race, and is tried again",
    },
    Harmless {
        writers: &[EVENT],
        about: &["FailedToUpdateEndpoint"],
        causes: &["already exists", "\" not found", "out of date", "Precondition failed"],
        why: "the controller's cache was behind, and it tries again",
    },
    Harmless {
        writers: &[EVENT],
        about: &["DNSConfigForming: ", "FailedToRetrieveImagePullSecret: "],
        causes: ANY,
        why: "the pod starts without it, or else a failed pull says so",
    },
    Harmless {
        writers: &[EVENT],
        about: &[
            "FastControllerResync: ",
            "FeatureGatesInitialized: ",
            "ClusterInfrastructureStatus: ",
            "ObserveStorageUpdated: ",
            "ObservedConfigChanged: ",
            "OperatorStatusChanged: ",
        ],
        causes: ANY,
        why: "an operator says so each time that it starts or its status changes",
    },
];

pub fn is_harmless(writer: &str, message: &str) -> bool {
    static PHRASES: LazyLock<Phrases> =
        LazyLock::new(|| Phrases::new(ROWS.iter().flat_map(|row| [row.about, row.causes])));
    let (program, found): (_, Vec<usize>) =
        (program(writer), PHRASES.found_in(message).map(|(list, _)| list).collect());
    let says = |list: usize, phrases: &[&str]| phrases == ANY || found.contains(&list);
    let fits = |(index, row): (usize, &Harmless)| {
        says(2 * index, row.about) && says(2 * index + 1, row.causes) && row.writers.contains(&program)
    };
    ROWS.iter().enumerate().any(fits)
}

/// `journalctl -o with-unit` prints a writer's unit in place of its name.
fn program(writer: &str) -> &str {
    match writer.trim_end_matches(".service").split('@').next().unwrap_or(writer) {
        unit if unit.starts_with("crio-conmon-") => "conmon",
        unit if unit.starts_with("session-") => "sshd",
        name => name,
    }
}
