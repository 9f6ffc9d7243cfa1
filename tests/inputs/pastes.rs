//! Pasted output gives the findings that the objects would give, however it was pasted.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    KUBELET, diagnosis, file, findings, gather, gzip, journal, of_file, of_folder, run, tar, warnings,
};

/// Each fixture with all its problems: the rule, and words that the finding has.
const PASTES: &[(&str, &[(&str, &str)])] = &[
    ("describe-crash-loop", &[("crash-loop", "rates.yaml: no such file")]),
    ("describe-node", &[("node-pressure", "wk-3 has been under disk pressure for 40 min")]),
    ("describe-operator", &[("operator-degraded", "ImagePrunerDegraded")]),
    ("describe-terminating", &[("pod-stuck-terminating", "network-teardown")]),
    ("events-unschedulable", &[("pod-stuck-pending", "books/report-0 has been Pending for 12 min")]),
    ("get-events", &[("volume-mount-failed", "It failed 20 times")]),
    (
        "get-pods",
        &[
            ("crash-loop", "parser-0"),
            ("image-pull-failed", "import-0"),
            ("pod-evicted", "scanner-0"),
            ("pod-not-ready", "index-0 is running but not ready"),
            ("pod-stuck-pending", "mailer-0 has been Pending for 40 min"),
            ("pod-stuck-terminating", "ledger-0 is listed as Terminating"),
        ],
    ),
    ("get-installers", &[("installer-failed", "openshift-kube-apiserver")]),
    (
        "get-upgrade",
        &[
            ("cluster-version-failing", "the upgrade to 4.16.2"),
            ("csr-pending", "35 min"),
            ("node-not-ready", "wk-2 is NotReady"),
            ("operator-degraded", "machine-config is Degraded"),
            ("pool-stalled", "1 of 4 nodes"),
        ],
    ),
    ("install-gives-up", &[("operator-degraded", "ingress is not Available")]),
    ("install-has-no-quota", &[("unexplained-error", "compute cores are not available")]),
    ("install-succeeds-at-last", &[]),
    ("status-fragment", &[("container-create-failed", "media/thumbs-0")]),
    ("conditions-fragment", &[("operator-degraded", "storage")]),
    ("systemctl-status", &[("unit-failing", "default gateway")]),
    ("cluster-info-dump", &[("crash-loop", "a forwarding loop")]),
];

fn paste(name: &str) -> String {
    fs::read_to_string(format!("{}/fixtures/pastes/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn problems(report: &Value) -> Vec<&Value> {
    let mut problems: Vec<_> =
        findings(report).iter().filter(|finding| finding["severity"] != "info").collect();
    problems.sort_by_key(|finding| finding["rule"].as_str());
    problems
}

fn summaries(report: &Value) -> Vec<&Value> {
    problems(report).into_iter().map(|finding| &finding["summary"]).collect()
}

#[test]
fn each_form_gives_its_findings_and_cites_its_own_lines() {
    let mut wrong = Vec::new();
    for (name, wanted) in PASTES {
        let (text, report) = (paste(name), of_file(paste(name)));
        let found = problems(&report);
        let is_as_wanted = found.len() == wanted.len()
            && found.iter().zip(*wanted).all(|(finding, (rule, words))| {
                finding["rule"] == *rule && finding.to_string().contains(words)
            });
        if !is_as_wanted || warnings(&report) != "[]" || report["verdict"] == "clear" {
            wrong.push(format!("{name}: {:?} {}", summaries(&report), warnings(&report)));
        }
        for cited in found.iter().flat_map(|finding| finding["evidence"].as_array().unwrap()) {
            assert_eq!(
                text.lines().nth(cited["line"].as_u64().unwrap() as usize - 1),
                cited["text"].as_str(),
                "{name}"
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn events_need_no_namespace_and_no_name() {
    let failure = r#"MountVolume.SetUp failed for volume "keys" : secret "keys" not found"#;
    for table in [
        format!("Events:\n  Warning  FailedMount  2m (x20 over 32m)  kubelet  {failure}\n"),
        format!("2m   Warning   FailedMount   pod/ledger-0   {failure}\n"),
    ] {
        let report = of_file(&table);
        let rules: Vec<_> = problems(&report).iter().map(|finding| &finding["rule"]).collect();
        assert_eq!(rules, ["volume-mount-failed"], "{table}");
    }
}

#[test]
fn a_sentence_that_names_a_field_is_not_unread_status() {
    let with = |line: &str| warnings(&of_file(format!("{}\n{line}\n", paste("get-pods"))));
    assert_eq!(with("It still shows phase: Running after the fix."), "[]");
    assert!(with("Then: phase: Running conditions: - type: Ready").contains("could not be read"));
}

#[test]
fn how_it_was_pasted_changes_nothing() {
    let mut wrong = Vec::new();
    for (name, _) in PASTES.iter().filter(|(name, _)| *name != "cluster-info-dump") {
        let text = paste(name);
        let each_line = |change: fn(&str) -> String| text.lines().map(change).collect::<Vec<_>>().join("\n");
        let forms = [
            each_line(|line| format!("{line}\r")),
            text.replace('\n', "\r"),
            text.replace(".service - ", ".service – "),
            each_line(|line| format!("> {line}")),
            each_line(|line| format!("    {line}  ")),
            each_line(|line| format!("[2025-03-03T09:00:00.000Z] {line}")),
            format!("Hello,\n\n```console\n{text}```\nThanks!"),
        ];
        let reports = forms.iter().map(of_file).chain([of_folder(&[file("notes/output.txt", &text)])]);
        let clean = of_file(&text);
        // A console's time on each line gives the paste a date.
        let rules = |report: &Value| {
            problems(report).iter().map(|finding| finding["signature"].to_string()).collect::<Vec<_>>()
        };
        wrong.extend(
            reports
                .enumerate()
                .filter(|(_, report)| rules(report) != rules(&clean))
                .map(|(index, report)| format!("{name} {index}: {:?}", rules(&report))),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_page_that_lost_its_columns_and_indentation_is_read() {
    for name in ["describe-crash-loop", "describe-node", "get-pods", "get-upgrade", "get-events"] {
        let flat: String = paste(name)
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
            .collect();
        assert_eq!(summaries(&of_file(flat)), summaries(&of_file(paste(name))), "{name}");
    }
}

#[test]
fn ages_print_as_ages_and_no_date_is_made_up() {
    let report = of_file(paste("get-events"));
    let cited = &findings(&report)[0]["evidence"][0];
    assert_eq!((&cited["time"], &cited["age_seconds"]), (&Value::Null, &json!(1500.0)));
    assert_eq!(
        (&report["coverage"]["span"], &report["coverage"]["year_known"]),
        (&Value::Null, &json!(false))
    );
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/pastes/get-events.txt");
    let text = String::from_utf8(
        std::process::Command::new(env!("CARGO_BIN_EXE_mustread")).arg(path).output().unwrap().stdout,
    )
    .unwrap();
    assert!(text.contains("25 min ago") && !text.contains("2000") && !text.contains("Dec "), "{text}");
}

#[test]
fn lines_that_were_wrapped_at_blanks_give_the_same_diagnosis() {
    let journal = journal("workers");
    for width in [60, 72, 78, 100] {
        let options = textwrap::Options::new(width)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let wrapped = textwrap::fill(
            &journal,
            options
                .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
                .word_separator(textwrap::WordSeparator::AsciiSpace),
        );
        assert_eq!(summaries(&of_file(wrapped)), summaries(&of_file(&journal)), "{width}");
    }
}

#[test]
fn a_log_behind_a_long_preamble_is_read_in_a_folder_too() {
    let log = "+ export SETTING=some-value-of-the-wrapper\n".repeat(4000) + &journal("masters");
    assert_eq!(summaries(&of_folder(&[file("logs/agent.log", &log)])), summaries(&of_file(&log)));
    assert!(!summaries(&of_file(&log)).is_empty());
}

#[test]
fn older_objects_and_stray_listings_give_way_to_a_gathers_own() {
    let pending = json!({"kind": "Pod", "metadata": {"name": "early", "namespace": "shop", "creationTimestamp": "2020-01-01T00:00:00Z"}, "status": {"phase": "Pending"}});
    let beside = [
        file("log-bundle-1/resources/pods.json", pending.to_string()),
        file("oc_cmds/pods", paste("get-pods")),
    ];
    assert_eq!(
        diagnosis(&of_folder(&[gather(), beside.to_vec()].concat())),
        diagnosis(&of_folder(&gather()))
    );
    assert_eq!(of_folder(&beside[..1])["cluster"]["pods"], 1);
}

#[test]
fn a_support_bundle_has_lists_of_objects_without_a_kind() {
    let ready = json!({"type": "Ready", "status": "False", "reason": "KubeletNotReady", "lastTransitionTime": "2025-03-03T09:00:00Z", "lastHeartbeatTime": "2025-03-03T10:00:00Z"});
    let nodes = json!([{"metadata": {"name": "wk-1"}, "status": {"conditions": [ready]}}]);
    let report = of_folder(&[
        file("cluster-resources/nodes.json", nodes.to_string()),
        file("cluster-resources/pods/idle.json", "[]"),
    ]);
    assert_eq!(summaries(&report), ["wk-1 has been NotReady for 60 min"]);
    assert_eq!(warnings(&report), "[]");
}

#[test]
fn a_rotated_log_has_long_lines_in_pieces() {
    let line = r#"I0303 09:00:00.000000 1 status_controller.go:218] clusteroperator/etcd diff {"status":{"conditions":[{"type":"Degraded","status":"True","message":"a member is gone"}]}}"#;
    let (first, second) = line.split_at(120);
    let log = format!(
        "2025-03-03T09:00:00Z stderr P {first}\n2025-03-03T09:00:00Z stdout F other\n2025-03-03T09:00:00Z stderr F {second}\n"
    );
    let path = "namespaces/openshift-etcd-operator/pods/etcd-operator-1/etcd-operator/etcd-operator/logs/rotated/0.log.1";
    assert_eq!(findings(&of_folder(&[file(path, log)]))[0]["quotes"], json!(["a member is gone"]));
}

#[test]
fn a_split_archive_and_a_wide_zstd_window_are_named() {
    let packed = gzip(&tar(&[file(KUBELET, journal("masters"))]));
    let (first, second) = packed.split_at(packed.len() / 2);
    assert!(run("gather.tar.gz.aa", first).1.contains("split archive"));
    assert!(run("gather.tar.gz.ab", second).1.contains("split archive"));
    assert!(run("gather.tar.zst", [0x28, 0xb5, 0x2f, 0xfd, 0, 0xa8, 1, 0, 0]).1.contains("zstd window"));
}

fn lead_of(text: &str) -> String {
    problems(&of_file(text))
        .first()
        .map(|lead| format!("{} {}", lead["summary"], lead["quotes"]))
        .unwrap_or_default()
}

const READY_NODE: &str =
    "$ oc get nodes\nNAME   STATUS   ROLES    AGE   VERSION\nwk-1   Ready    worker   9d    v1.30.2\n";

#[test]
fn a_programs_words_of_trouble_are_found_in_any_form() {
    for (text, words) in [
        ("It stops with **the ledger volume could not be sealed** every time.", "could not be sealed"),
        ("My hook fails with: three of the five shards are missing", "shards are missing"),
        ("I get this error\nthe kiln is unavailable\nWhat now?", "the kiln is unavailable"),
        ("```\nshard 1 is healthy\nshard 2 is unhealthy\n```", "shard 2 is unhealthy"),
        (
            "The log has:\nI0304 10:00:00.000000       1 kiln.go:4] firing rejected for shelf 2",
            "firing rejected",
        ),
        ("```\n{\"state\": {\"message\": \"glaze \\\"blue\\\" not found\"}}\n```", "not found"),
        ("$ oc get kilns\nNAME   STATUS\nbig    Error: the door of the kiln is open", "the kiln is open"),
        (&format!("```\n{}```", "10:00:01 waiting for the kiln to cool\n".repeat(3)), "waiting for the kiln"),
        ("fatal: [kiln]: FAILED! => {\n  \"msg\": \"the flue does not exist\"\n}", "flue does not exist"),
    ] {
        assert!(lead_of(text).contains(words), "{text}: {}", lead_of(text));
    }
}

#[test]
fn talk_code_and_success_are_no_trouble() {
    for text in [
        "We had errors last year, and I think the job failed once.",
        "Does \"connection refused\" mean that the server failed?",
        "```\nif err != nil {\n  return fmt.Errorf(\"failed to fire: %w\", err)\n}\n# it cannot be cold\n```",
        "```python\nlog.warning(\"the kiln is unavailable\")\n```",
        "```\nok=12 changed=3 unreachable=0 failed=0\nfinished with no errors\n```",
        "```\n10:00:01 waiting for the kiln\n```",
        "$ kubeadm init\n[WARNING Tool]: chisel not found\nYour control-plane has initialized successfully!",
        "```\nerror-pages is up at /srv/failed/index.html\n```",
    ] {
        assert_eq!(lead_of(&format!("{READY_NODE}\nThanks for any help.\n{text}\n")), "", "{text}");
    }
    assert!(run("talk.txt", "We had errors last year.\n").1.contains("paste the output of"));
}

#[test]
fn an_error_beside_a_bare_status_is_quoted_with_it() {
    let text = READY_NODE.replace("Ready   ", "NotReady")
        + "\nOn the node:\n```\nthe lease of wk-1 has expired\n```\n";
    assert_eq!(problems(&of_file(&text)).len(), 1);
    assert!(lead_of(&text).contains("NotReady") && lead_of(&text).contains("lease of wk-1 has expired"));
}

#[test]
fn pods_with_no_node_wait_for_the_network_plugins_pod() {
    let rows = "NAMESPACE  NAME  READY  STATUS  RESTARTS  AGE\nshop  cart-0  0/1  ContainerCreating  0  25m\n\
                kube-system  kube-flannel-ds-x7k2p  0/1  Init:0/1  0  24m\n";
    assert!(findings(&of_file(rows))[0]["summary"].as_str().unwrap().contains("kube-flannel"));
}

#[test]
fn an_object_that_is_cut_inside_a_quoted_value_keeps_its_earlier_conditions() {
    let text = "See:\n```\nkind: Kiln\nmetadata:\n  name: big\nstatus:\n  conditions:\n  - message: the flue is blocked\n    \
                status: \"True\"\n    type: Degraded\n  - message: 'cut in the mid";
    assert!(lead_of(text).contains("Kiln big is Degraded"), "{}", lead_of(text));
}

#[test]
fn a_header_is_read_in_any_case() {
    let text = "Name     Ready   Status             Restarts   Age\ncart-0   0/1     CrashLoopBackOff   9          2h\n";
    assert_eq!(findings(&of_file(text))[0]["rule"], "crash-loop");
}

#[test]
fn the_further_lines_of_an_operators_message_belong_to_its_row() {
    let text = "NAME      VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE   MESSAGE\n\
                console   4.16.1    False       False         False      74m     RouteAvailable: no answer\n\
                NodesAvailable: there is no worker\n\
                dns       4.16.1    False       False         False      70m     no pod\n";
    let report = of_file(text);
    assert!(problems(&report).iter().all(|finding| finding["rule"] == "operator-degraded"));
    assert!(report["findings"].to_string().contains("there is no worker") && problems(&report).len() == 2);
}

#[test]
fn a_quoted_secret_that_reads_like_an_error_is_no_clue() {
    let report = of_file(format!("{READY_NODE}\nI set password: \"zq7 cannot guess this one\" there.\n"));
    assert!(!report.to_string().contains("zq7") && problems(&report).is_empty(), "{report}");
}

#[test]
fn a_container_that_is_listed_twice_is_cited_by_the_status_that_waits() {
    let statuses = json!([{"name": "app"}, {"name": "app", "state": {"waiting": {"reason": "ErrImagePull", "message": "manifest unknown"}}}]);
    let pod = json!({"kind": "Pod", "metadata": {"name": "web", "creationTimestamp": "2025-03-03T09:00:00Z"}, "status": {"phase": "Pending", "containerStatuses": statuses}});
    assert!(lead_of(&pod.to_string()).contains("manifest unknown"));
}
