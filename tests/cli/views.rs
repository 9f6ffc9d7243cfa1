//! The commands that dig.

use super::*;

#[test]
fn one_name_with_two_uids_is_two_pods() {
    let list = json(&["pods", GATHER, "--pod", "kube-controller-manager-*"]);
    let pods = list["pods"].as_array().unwrap();
    assert_eq!(pods.len(), 2);
    assert_ne!(pods[0]["uid"], pods[1]["uid"]);
}

#[test]
fn pods_sort_by_how_long_they_took_to_start() {
    let list = json(&["pods", GATHER, "--sort", "start"]);
    assert_eq!(list["pods"][0]["name"], "installer-11-master-1.lab.example.net");
}

#[test]
fn a_timeline_shows_where_the_time_went() {
    let timeline = json(&["timeline", GATHER, "--pod", "installer-11-*"]);
    let spans = timeline["pods"][0]["spans"].as_array().unwrap();
    let sandbox = spans.iter().find(|span| span["kind"] == "sandbox").unwrap();
    let time = |end: &str| &sandbox[end].as_str().unwrap()[11..21];
    assert_eq!((time("from"), time("to")), ("10:12:03.5", "10:12:41.5"));
}

#[test]
fn logs_include_lines_that_carry_only_an_id() {
    let text = out(&["logs", GATHER, "--pod", "installer-11-*"]);
    let stopped: Vec<_> = text.lines().filter(|line| line.contains("Stopped pod sandbox")).collect();
    assert!(stopped.len() == 1 && !stopped[0].contains("installer"), "{text}");
    assert!(!text.contains("installer-12"));
    assert_eq!(
        out(&["logs", GATHER, "--pod", "installer-11-*", "--grep", "SyncLoop DELETE"]).lines().count(),
        1
    );
}

#[test]
fn logs_keep_one_name_in_many_namespaces_apart() {
    let folder = TempDir::new().unwrap();
    let log =
        ["a-1", "a-2", "a-3", "b-1"].map(|namespace| failing_pull(&format!("{namespace}/web"), namespace));
    let text = out(&["logs", &write(&folder, "kubelet.log", log.concat()), "--pod", "a-*/web"]);
    assert!(text.contains("a-3/web") && !text.contains("b-1"), "{text}");
}

#[test]
fn a_run_named_twice_is_swept_once() {
    assert_eq!(json(&["sweep", GATHER, GATHER])["runs"], 1);
}

#[test]
fn revisions_mark_the_inversion_and_agree_with_the_finding() {
    let node = json(&["revisions", GATHER])["operands"][0]["nodes"][0].clone();
    assert_eq!(node["installers"][1]["revision"], 11);
    assert_eq!(node["installers"][1]["out_of_order_after"], 12);
    assert_eq!(node["in_force"], 11);
}

#[test]
fn no_revision_is_called_in_force_when_a_later_installer_may_have_replaced_it() {
    let inputs = ["host_service_logs", "namespaces/openshift-kube-controller-manager"];
    let [journals, installers] = inputs.map(|input| format!("{GATHER}/{input}"));
    let node = json(&["revisions", &journals, &installers])["operands"][0]["nodes"][0].clone();
    assert_eq!(node["installers"].as_array().unwrap().len(), 2);
    assert_eq!(node["in_force"], Value::Null);
}

#[test]
fn explain_knows_each_rule_and_suggests_a_near_one() {
    assert!(out(&["explain", "crash-loop"]).contains("Look-alikes"));
    let ran = run(&["explain", "crashloop"]);
    assert!(ran.code == 2 && ran.err.contains("crash-loop"), "{}", ran.err);
}

#[test]
fn a_pod_whose_container_does_not_run_is_not_called_running() {
    let listed = json(&["pods", "fixtures/rules/crash-loop/fault-back-off-object"]);
    assert_eq!(listed["pods"][0]["status"], "CrashLoopBackOff");
}

#[test]
fn a_namespace_keeps_its_findings_that_are_about_no_pod() {
    let chosen =
        |fixture: &str, namespace: &str| json(&[&format!("fixtures/rules/{fixture}"), "-n", namespace]);
    assert_eq!(rules_of(&chosen("etcd-full/fault-alarm", "openshift-etcd")), ["etcd-full"]);
    assert_eq!(rules_of(&chosen("alert-firing/fault-critical", "shop")), ["alert-firing"]);
}

const LONG_POD: &str = "a-namespace-with-a-rather-long-name/and-a-pod-whose-name-is-longer-still-than-that";

#[test]
fn no_name_is_cut_and_a_place_without_the_nodes_prefix_can_be_shown() {
    let (folder, node) = (TempDir::new().unwrap(), "ci-op-ab12cd34-x9k2p-worker-7");
    let journal = failing_pull(LONG_POD, "manifest unknown").replace("worker-7", node);
    let log = write(&folder, &format!("{node}_kubelet.log"), journal);
    for command in ["analyze", "timeline", "pods"] {
        let text = out(&[command, &log]);
        assert!(text.contains(LONG_POD) && !text.contains('…'), "{text}");
        assert_eq!(text.matches("common prefix `ci-op-ab12cd34-x9k2p-`").count(), 1, "{text}");
    }
    assert!(out(&[&log]).contains(" worker-7_kubelet.log:2"));
    assert!(out(&["show", &log, "worker-7_kubelet.log:2"]).contains("manifest unknown"));
}

#[test]
fn next_has_the_real_names_on_one_line_and_never_one_that_a_shell_would_act_on() {
    let folder = TempDir::new().unwrap();
    let text = out(&[&write(&folder, "kubelet.log", failing_pull(LONG_POD, "manifest unknown"))]);
    let (namespace, name) = LONG_POD.split_once('/').unwrap();
    assert!(text.contains(&format!("`oc describe pod {name} -n {namespace}`")), "{text}");
    for name in ["$(reboot)", "--kubeconfig=x"] {
        let object =
            serde_json::json!({"kind": "Kiln", "metadata": {"name": name}, "status": {"phase": "Failed"}});
        let text = out(&[&write(&folder, "kiln.json", object.to_string())]);
        assert!(text.contains("`oc describe kiln NAME`"), "{text}");
    }
}

#[test]
fn an_error_that_two_findings_share_is_quoted_once() {
    let folder = TempDir::new().unwrap();
    let kiln = |kind: &str| serde_json::json!({"kind": kind, "metadata": {"name": "big"}, "status": {"phase": "Failed", "message": "the flue is blocked"}});
    let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": [kiln("Kiln"), kiln("Oven")]});
    let text = out(&[&write(&folder, "kilns.json", list.to_string())]);
    assert!(text.contains("2 problems") && text.matches("the flue is blocked").count() == 1, "{text}");
}
