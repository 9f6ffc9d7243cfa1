//! With no option given, no secret reaches any output, whatever its shape and whatever evidence holds it.
//!
//! Every secret here is spelled with `q`, `z` and `j` alone, so three of them in a row are a leak.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use regex::Regex;
use serde_json::json;

use super::*;

/// `%` stands for a random word.
const SHAPES: &[&str] = &[
    "password: %",
    "password='% %'",
    "--token %",
    "SECRET_KEY=%",
    "EnvVar{Name:DB_PASSWORD,Value:%}",
    r#"{"auth":"%"}"#,
    "Authorization: Bearer %",
    "https://%:%@proxy:3128",
    "%:%@tcp(db:3306)/shop",
    "sha256~%%",
    "eyJ%.eyJ%.%",
    "ghp_%%",
    "oc login -u jo -p %",
    "podman login -u jo -p % mirror",
    "mysql -uroot -p%",
    "redis-cli -a % ping",
    "-----BEGIN PRIVATE KEY-----\n%%\n%%\n%==\n-----END PRIVATE KEY-----",
];

const COMMANDS: &[&[&str]] = &[
    &["analyze", "--all", "--lines"],
    &["timeline", "--pod", "*"],
    &["pods"],
    &["logs", "--grep", "."],
    &["sweep", "--all", "--grep", "then|END|=="],
    &["diff", "--all", GATHER],
];

/// Each shape, amid words that make the error short, or long enough to be cut in one place or another.
fn errors() -> Vec<String> {
    let mut runner = TestRunner::deterministic();
    let filler = |length: usize| "then more came ".chars().cycle().take(length).collect::<String>();
    let mut error = |(shape, longest): (&&str, usize)| {
        let (word, before, after) =
            ("[qzj]{10,12}", 0..longest, 0..longest).new_tree(&mut runner).unwrap().current();
        format!("{} {} {}", filler(before), shape.replace('%', &word), filler(after))
    };
    itertools::iproduct!(SHAPES, [1, 60, 500, 1100]).map(&mut error).collect()
}

fn crashing_pod(name: &str, message: &str) -> Value {
    let ended = json!({"containerID": format!("cri-o://{}", name.bytes().map(|byte| format!("{byte:x}")).collect::<String>().repeat(8).split_at(64).0), "exitCode": 1, "finishedAt": "2025-04-05T09:10:00Z", "message": message});
    let state = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    let status =
        json!({"name": "app", "restartCount": 9, "state": state, "lastState": {"terminated": ended}});
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "app", "namespace": name, "uid": name, "creationTimestamp": "2025-04-05T08:00:00Z"},
        "status": {"phase": "Running", "containerStatuses": [status]},
    })
}

fn objects(index: usize, error: &str) -> [Value; 5] {
    let (name, since) = (format!("team-{index}"), "2025-04-05T08:00:00Z");
    let conditions =
        json!([{"type": "Degraded", "status": "True", "lastTransitionTime": since, "message": error}]);
    [
        crashing_pod(&name, &format!("fatal: {error}")),
        crashing_pod(&format!("logs-{index}"), ""),
        json!({
            "apiVersion": "v1", "kind": "Event", "type": "Warning", "reason": "SyncFailed", "message": error,
            "count": 40, "firstTimestamp": since, "lastTimestamp": "2025-04-05T09:11:00Z",
            "metadata": {"name": name, "namespace": name},
            "involvedObject": {"kind": "Widget", "name": "blue", "namespace": name},
        }),
        json!({"kind": "ClusterOperator", "metadata": {"name": name}, "status": {"conditions": conditions}}),
        json!({"kind": "Gadget", "metadata": {"name": name}, "status": {"conditions": conditions}}),
    ]
}

/// Each error is a known failure's, an unknown line's, a termination message, a container's last words, an
/// Event's and a condition's.
fn gather() -> TempDir {
    let (folder, mut journal, mut items) = (TempDir::new().unwrap(), String::new(), Vec::new());
    for (index, error) in errors().iter().enumerate() {
        journal +=
            &failing_pull(&format!("pull-{index}/web"), &error.replace('"', r#"\\\""#).replace('\n', r"\\n"));
        for line in error.lines() {
            journal += &format!("Apr 05 09:11:00.000000 worker-7 unit{index}[9]: fatal: {line}\n");
        }
        items.extend(objects(index, error));
        let logs = format!("namespaces/logs-{index}/pods/app/app/app/logs");
        fs::create_dir_all(folder.path().join(&logs)).unwrap();
        write(&folder, &format!("{logs}/previous.log"), format!("2025-04-05T09:10:00Z panic: {error}\n"));
    }
    write(&folder, "kubelet.log", journal);
    write(
        &folder,
        "pods.json",
        format!("{:#}\n", json!({"apiVersion": "v1", "items": items, "kind": "List"})),
    );
    folder
}

fn leaks(text: &str) -> Vec<&str> {
    let with_context = Regex::new("(?i-u)[ -~]{0,50}[qzj]{3}[ -~]{0,30}").unwrap();
    with_context.find_iter(text).map(|found| found.as_str()).take(8).collect()
}

fn output(gather: &TempDir, command: &[&str], options: &[&str]) -> String {
    let ran = finish(mustread().args(command).arg(gather.path()).args(options));
    assert_eq!(ran.code, 0, "{command:?} {options:?}: {}", ran.err);
    (unpacked(ran.out) + &ran.err).replace(gather.path().file_name().unwrap().to_str().unwrap(), "")
}

fn files_in(folder: &TempDir, gather: &TempDir) -> String {
    let files =
        fs::read_dir(folder.path()).unwrap().map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    files.map(unpacked).collect::<String>().replace(gather.path().file_name().unwrap().to_str().unwrap(), "")
}

#[test]
fn no_secret_reaches_any_format_of_any_command() {
    let gather = gather();
    for command in COMMANDS {
        let shown = output(&gather, command, &["-f", "json", "--show-secrets"]);
        assert!(!leaks(&shown).is_empty() || command[0] == "pods", "{command:?} shows nothing to mask");
        assert!(!shown.contains("<redacted>"), "{command:?}");
        for format in formats_of(command[0]) {
            assert_eq!(leaks(&output(&gather, command, &["-f", &format])), [""; 0], "{command:?} {format}");
        }
    }
}

#[test]
fn no_secret_reaches_the_artifacts_or_the_library() {
    let (gather, artifacts) = (gather(), TempDir::new().unwrap());
    output(&gather, &["--artifact-dir", artifacts.path().to_str().unwrap()], &[]);
    assert_eq!(leaks(&files_in(&artifacts, &gather)), [""; 0]);

    let mut options = mustread::Options::default();
    let findings =
        |options: &_| format!("{:?}", mustread::analyze(&[gather.path()], options).unwrap().findings);
    assert_eq!(leaks(&findings(&options)), [""; 0]);
    options.show_secrets = true;
    assert!(!leaks(&findings(&options)).is_empty());
}

#[test]
fn a_cache_holds_secrets_only_on_request_and_keeps_them_from_other_runs() {
    let (gather, cache) = (gather(), TempDir::new().unwrap());
    let sweep = ["sweep", "-f", "json", "--cache", cache.path().to_str().unwrap()];
    assert!(!leaks(&output(&gather, &sweep, &["--show-secrets"])).is_empty());
    assert_eq!(leaks(&output(&gather, &sweep, &[])), [""; 0]);

    let fresh = TempDir::new().unwrap();
    output(&gather, &["sweep", "--cache", fresh.path().to_str().unwrap()], &[]);
    assert_eq!(leaks(&files_in(&fresh, &gather)), [""; 0]);
}

#[test]
fn a_saved_report_with_a_secret_is_masked_as_it_is_read() {
    let folder = TempDir::new().unwrap();
    let journal = write(&folder, "kubelet.log", failing_pull("shop/web", "bad password: qzjqzj"));
    let saved = out(&[&journal, "-f", "json", "--show-secrets"]);
    assert!(saved.contains("bad-password-qzjqzj"));
    let swept = out(&["sweep", &write(&folder, "report.json", saved), "-f", "json"]);
    assert!(!swept.contains("qzjqzj") && swept.contains("bad-password"), "{swept}");
}
