//! The questions that a triager asks after the report, each answered by one command.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{json, out, run};

const NODE: &str = "lab-7x2-worker-2";
const UID: &str = "0b1c2d3e-4f50-4617-8283-94a5b6c7d8e9";

/// A gather of one day, made file by file.
struct Gather(TempDir);

impl Gather {
    fn new() -> Gather {
        Gather(TempDir::new().unwrap()).file("timestamp", "2025-04-05 10:00:00.000000000 +0000 UTC m=+0.1\n")
    }

    fn file(self, path: &str, content: &str) -> Gather {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn journal(self, lines: &[String]) -> Gather {
        self.file("host_service_logs/workers/kubelet_service.log", &lines.concat())
    }

    fn log(self, pod: &str, run: &str, lines: &[(&str, &str)]) -> Gather {
        let text: String =
            lines.iter().map(|(time, text)| format!("2025-04-05T{time}.000000000Z {text}\n")).collect();
        self.file(&format!("namespaces/shop/pods/{pod}/app/app/logs/{run}.log"), &text)
    }

    fn objects(self, kind: &str, items: &[Value]) -> Gather {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        self.file(&format!("namespaces/shop/core/{kind}.json"), &format!("{list:#}\n"))
    }

    fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}

fn at(time: &str) -> String {
    format!("2025-04-05T{time}Z")
}

fn id(digit: char) -> String {
    digit.to_string().repeat(64)
}

fn unit(time: &str, unit: &str, message: &str) -> String {
    format!("Apr 05 {time}.000000 {NODE} {unit}: {message}\n")
}

fn kubelet_of(pid: u32, time: &str, message: &str) -> String {
    unit(
        time,
        &format!("kubenswrapper[{pid}]"),
        &format!("I0405 {time}.000000 {pid} kubelet.go:1] {message}"),
    )
}

fn kubelet(time: &str, message: &str) -> String {
    kubelet_of(9, time, message)
}

fn sync(time: &str, verb: &str, pod: &str) -> String {
    kubelet(time, &format!(r#""SyncLoop {verb}" source="api" pods=["shop/{pod}"]"#))
}

fn event(time: &str, kind: &str, name: &str, reason: &str, message: &str) -> Value {
    let namespace = if kind == "Node" { "" } else { "shop" };
    json!({"kind": "Event", "type": "Normal", "reason": reason, "message": message, "firstTimestamp": at(time),
        "metadata": {"name": "e", "namespace": "shop"}, "source": {"host": NODE},
        "involvedObject": {"kind": kind, "name": name, "namespace": namespace}})
}

/// Its container ended once, at 09:10, and runs again.
fn restarted_pod(name: &str, code: i32, reason: &str) -> Value {
    let ended = json!({"containerID": format!("cri-o://{}", id('a')), "exitCode": code, "reason": reason,
        "startedAt": at("09:00:05"), "finishedAt": at("09:10:00")});
    let status = json!({"name": "app", "restartCount": 1, "containerID": format!("cri-o://{}", id('b')),
        "state": {"running": {"startedAt": at("09:14:00")}}, "lastState": {"terminated": ended}});
    json!({"apiVersion": "v1", "kind": "Pod", "spec": {"nodeName": NODE},
        "metadata": {"name": name, "namespace": "shop", "uid": UID, "creationTimestamp": at("09:00:00")},
        "status": {"phase": "Running", "podIP": "10.128.2.7", "containerStatuses": [status]}})
}

fn shop() -> Gather {
    Gather::new()
        .journal(&[sync("09:00:00", "ADD", "web-0"), kubelet("09:05:00", "the till is empty")])
        .objects("pods", &[restarted_pod("web-0", 1, "Error")])
        .objects("events", &[event("09:07:00", "Pod", "web-0", "Counted", "the till is full")])
        .log(
            "web-0",
            "previous",
            &[("09:03:00", "opening the till"), ("09:09:59", "panic: the till is stuck")],
        )
        .log("other-0", "current", &[("09:06:00", "another till")])
}

fn column(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap_or("-").to_owned()).collect()
}

#[test]
fn text_is_found_in_every_log_in_order_of_time_and_labelled() {
    let gather = shop();
    let found = json(&["logs", gather.path(), "--grep", "till"]);
    assert_eq!(
        column(&found["lines"], "source"),
        ["containers", "journals", "containers", "events", "containers"]
    );
    assert_eq!(column(&found["lines"], "pod"), ["web-0", "-", "other-0", "web-0", "web-0"]);
    for line in found["lines"].as_array().unwrap() {
        let file = fs::read_to_string(gather.0.path().join(line["path"].as_str().unwrap())).unwrap();
        assert_eq!(file.lines().nth(line["line"].as_u64().unwrap() as usize - 1), line["text"].as_str());
    }
    let text = out(&["logs", gather.path(), "--grep", "opening"]);
    assert_eq!(text, format!("[{NODE} shop/web-0/app] 2025-04-05T09:03:00.000000000Z opening the till\n"));
}

#[test]
fn a_source_or_a_pod_narrows_the_search() {
    let gather = shop();
    let sources = |arguments: &[&str]| {
        column(&json(&[&["logs", gather.path()], arguments].concat())["lines"], "source")
    };
    assert_eq!(sources(&["--grep", "till", "--source", "events"]), ["events"]);
    assert_eq!(sources(&["--grep", "till", "--source", "journals,events"]), ["journals", "events"]);
    assert_eq!(sources(&["--pod", "web-0"]), ["journals", "containers", "events", "containers"]);
    assert_eq!(sources(&["--pod", "other-0"]), ["containers"]);
}

#[test]
fn a_line_with_no_time_stays_behind_the_one_before_it() {
    let trace = "I0405 09:06:00.000000 1 a.go:1] first till\n\tdeep in the till\n";
    let gather = shop().file("pods/shop_old-0_app.log", trace);
    let lines = json(&[
        "logs",
        gather.path(),
        "--grep",
        "till",
        "--since",
        "09:05:30",
        "--until",
        "09:06:30",
    ])["lines"]
        .clone();
    assert_eq!(column(&lines, "pod"), ["other-0", "old-0", "old-0"]);
    assert_eq!(lines[2]["time"], Value::Null);
}

#[test]
fn an_empty_result_says_what_was_searched() {
    let ran = run(&["logs", shop().path(), "--grep", "safe"]);
    assert_eq!((ran.code, ran.out.as_str()), (0, ""));
    assert!(ran.err.contains("1 journal (2 lines), 2 container logs (3 lines) and 1 Event;"), "{}", ran.err);
}

fn exit_of(gather: &Gather) -> Value {
    let timeline = json(&["timeline", gather.path(), "--pod", "web-0"]);
    let events = timeline["pods"][0]["events"].as_array().unwrap();
    events.iter().find(|event| event["kind"] == "container-exited").unwrap().clone()
}

#[test]
fn one_restart_has_its_code_and_its_reason() {
    let exit = exit_of(&shop());
    assert_eq!((&exit["exit_code"], &exit["reason"]["kind"]), (&json!(1), &json!("error")));
    assert!(exit["reason"]["evidence"]["text"].as_str().unwrap().ends_with("the till is stuck"));
    assert!(
        out(&["timeline", shop().path(), "--pod", "web-0"])
            .contains("exit code 1, its last error was: panic: the till is stuck")
    );

    let ended = |code, reason| Gather::new().objects("pods", &[restarted_pod("web-0", code, reason)]);
    let mut kill = event(
        "09:09:30",
        "Pod",
        "web-0",
        "Killing",
        "Container app failed liveness probe, will be restarted",
    );
    kill["involvedObject"]["fieldPath"] = "spec.containers{app}".into();
    let reboot = [
        event("09:09:00", "Node", NODE, "Reboot", "Node will reboot into config a"),
        event("09:12:00", "Node", NODE, "Rebooted", "Node has been rebooted"),
    ];
    let cases = [
        (ended(137, "OOMKilled"), "out-of-memory"),
        (ended(137, "Error").objects("events", &[kill]), "probe"),
        (ended(255, "Error").objects("events", &reboot), "reboot"),
        (ended(0, "Completed"), "completed"),
        (ended(137, "Error"), "unknown"),
    ];
    for (gather, kind) in cases {
        assert_eq!(exit_of(&gather)["reason"]["kind"], kind);
    }
}

#[test]
fn a_node_has_its_own_history_even_with_no_pod() {
    let of_node = |time, reason, message| event(time, "Node", NODE, reason, message);
    let gather = Gather::new()
        .objects(
            "events",
            &[
                of_node("09:01:00", "NodeNotSchedulable", "Node status is now: NodeNotSchedulable"),
                of_node("09:01:05", "Drain", "Draining node to update config."),
                of_node("09:03:00", "Reboot", "Node will reboot into config a"),
                of_node("09:09:00", "NodeSchedulable", "Node status is now: NodeSchedulable"),
            ],
        )
        .journal(&[
            kubelet("09:03:00", "last words"),
            unit("09:06:00", "kernel", "Linux version 5.14.0"),
            kubelet_of(12, "09:07:00", r#""Kubelet version" kubeletVersion="v1.31.1""#),
        ]);
    let events = json(&["timeline", gather.path(), "--node", "worker-2"])["nodes"][0]["events"].clone();
    assert_eq!(
        column(&events, "kind"),
        [
            "cordoned",
            "drain-started",
            "reboot-requested",
            "drain-ended",
            "rebooted",
            "kubelet-started",
            "uncordoned"
        ]
    );
    assert!(out(&["timeline", gather.path(), "--node", "worker-2"]).contains("MachineConfig"));
}

#[test]
fn the_end_of_a_nodes_name_is_enough_unless_several_end_so() {
    let gather = Gather::new().journal(&[
        sync("09:00:00", "ADD", "a"),
        sync("09:00:01", "ADD", "b").replace("worker", "infra").replace("[9]", "[7]").replace(" 9 ", " 7 "),
    ]);
    assert_eq!(column(&json(&["pods", gather.path(), "--node", "infra-2"])["pods"], "name"), ["b"]);
    let ran = run(&["pods", gather.path(), "--node", "2"]);
    assert!(ran.code == 2 && ran.err.contains("several node names end in"), "{}", ran.err);
}

#[test]
fn a_busy_window_is_folded_and_keeps_its_trouble() {
    let life = |second: u32| {
        let (time, pod) = (
            |delay: u32| format!("09:{:02}:{:02}", (second + delay) / 60, (second + delay) % 60),
            format!("job-{second}"),
        );
        [sync(&time(0), "ADD", &pod), sync(&time(5), "DELETE", &pod), sync(&time(9), "REMOVE", &pod)]
    };
    let mut lines: Vec<String> = (0..290).flat_map(life).collect();
    lines.sort();
    let gather = Gather::new().journal(&lines).objects(
        "events",
        &[event(
            "09:02:00",
            "Pod",
            "job-119",
            "FailedMount",
            r#"MountVolume.SetUp failed for volume "data" : secret "tls" not found"#,
        )],
    );
    let text = out(&["timeline", gather.path(), "--node", "worker-2"]);
    assert!(
        text.lines().count() <= 150
            && text.contains("290 arrived")
            && text.contains(r#"secret "tls" not found"#),
        "{text}"
    );
    assert_eq!(out(&["timeline", gather.path(), "--all"]).matches("delete-requested").count(), 290);
}

#[test]
fn an_address_or_an_id_names_its_pod_and_its_container() {
    let gather = shop().objects(
        "events",
        &[event(
            "08:00:00",
            "Pod",
            "gone-0",
            "AddedInterface",
            "Add eth0 [10.128.2.70/23 fd01::7/64] from ovn-kubernetes",
        )],
    );
    for (given, pod) in [
        ("10.128.2.7", "web-0"),
        ("10.128.2.7:8443", "web-0"),
        ("10.128.2.70", "gone-0"),
        ("[fd01:0::7]:80", "gone-0"),
    ] {
        assert_eq!(column(&json(&["pods", gather.path(), "--pod", given])["pods"], "name"), [pod]);
    }
    assert!(
        out(&["pods", gather.path(), "--pod", "aaaaaaaaaaaa"])
            .starts_with("aaaaaaaaaaaa is container app of shop/web-0.")
    );
}

#[test]
fn a_deletion_is_followed_past_the_owner() {
    const POD: &str = "web-5c7d9f6b84-t2kqw";
    let by_owner = || {
        event("09:10:00", "ReplicaSet", "web-5c7d9f6b84", "SuccessfulDelete", &format!("Deleted pod: {POD}"))
    };
    let scaled =
        |time, words: &str| event(time, "Deployment", "web", "ScalingReplicaSet", &format!("Scaled {words}"));
    let down = || scaled("09:10:00", "down replica set web-5c7d9f6b84 from 3 to 2");
    let cases = [
        (
            vec![by_owner(), down(), scaled("09:09:00", "up replica set web-6d8f to 1")],
            "rollout",
            "Deployment web rolled out ReplicaSet web-6d8f",
        ),
        (vec![by_owner(), down()], "scale-down", "down to 2"),
        (
            vec![event("09:09:58", "Node", NODE, "Drain", "Draining node to update config.")],
            "drain",
            "was being drained",
        ),
        (
            vec![event("09:10:00", "Pod", POD, "Evicted", "The node was low on resource: memory. ")],
            "eviction",
            "to free memory",
        ),
        (
            vec![event("09:10:00", "Pod", POD, "Preempted", "Preempted by bank/vault-0 on node a")],
            "preemption",
            "by bank/vault-0",
        ),
    ];
    for (events, kind, words) in cases {
        let gather = Gather::new()
            .journal(&[sync("09:00:00", "ADD", POD), sync("09:10:00", "DELETE", POD)])
            .objects("events", &events);
        let why = json(&["pods", gather.path(), "--pod", POD])["pods"][0]["deleted_because"].clone();
        assert!(
            why["kind"] == kind
                && why["text"].as_str().unwrap().contains(words)
                && why["evidence"].is_object(),
            "{why:#}"
        );
    }
}

#[test]
fn a_change_under_way_says_how_far_it_is_and_what_is_next() {
    let upgrade = "fixtures/stories/fault-stuck-pod-holds-up-the-upgrade";
    let progress = json(&[upgrade])["cluster"]["progress"].clone();
    assert!(
        progress["reached"].is_string() && progress["waits_for"].to_string().contains("the drain of"),
        "{progress:#}"
    );
    assert!(out(&["revisions", upgrade]).starts_with("Progress: "));
    assert!(
        out(&["fixtures/stories/fault-stalled-bootstrap-fails-the-install"])
            .contains("Progress: Bootstrap is at stage ")
    );
    assert_eq!(json(&[shop().path()])["cluster"]["progress"], Value::Null);
}

#[test]
fn diff_lists_the_errors_that_only_the_bad_run_has_nearest_first() {
    let usual = |port: u32| format!("E0405 09:01:00.000000 1 a.go:1] cannot reach port {port}");
    let good = shop().log("other-0", "current", &[("09:01:00", &usual(1))]);
    let mut looping = restarted_pod("web-0", 1, "Error");
    looping["status"]["containerStatuses"][0]["restartCount"] = 9.into();
    looping["status"]["containerStatuses"][0]["state"] = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    let stray = "E0405 08:00:00.000000 1 a.go:1] the shelf is bare";
    let bad = shop()
        .objects("pods", &[looping])
        .log(
            "web-0",
            "previous",
            &[
                ("09:09:58", "error: the ledger of 7 is locked"),
                ("09:09:59", "error: the ledger of 8 is locked"),
            ],
        )
        .log("other-0", "current", &[("08:00:00", stray), ("09:01:00", &usual(2))]);
    let errors = json(&["diff", good.path(), bad.path()])["errors"].clone();
    assert_eq!(column(&errors, "wording"), ["error: the ledger of * is locked", "the shelf is bare"]);
    assert_eq!(column(&errors, "nearness"), ["same-pod", "unrelated"]);
    assert_eq!((&errors[0]["workload"], &errors[0]["count"]), (&json!("shop/web/app"), &json!(2)));
    let text = out(&["diff", good.path(), bad.path()]);
    assert!(text.contains("the ledger of 7 is locked") && !text.contains("shelf"), "{text}");

    let saved = Gather::new().file("good.json", &json(&[good.path()]).to_string());
    let saved = format!("{}/good.json", saved.path());
    assert_eq!(json(&["diff", &saved, bad.path()])["errors"], Value::Null);
    assert!(out(&["diff", &saved, bad.path()]).contains("could not be compared"));
}
