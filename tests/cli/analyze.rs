//! `analyze`: its verdict, filters and exit codes.

use std::fs::File;
use std::process::Stdio;

use super::*;

#[test]
fn the_race_leads_one_story_with_its_figures() {
    let report = json(&[GATHER]);
    assert_eq!(
        rules_of(&report),
        ["installer-out-of-order", "revision-stalled", "sandbox-slow", "started-after-delete"]
    );
    let (lead, parts) = report["findings"].as_array().unwrap().split_first().unwrap();
    assert_eq!(lead["severity"], "critical");
    assert_eq!(lead["node"], "master-1.lab.example.net");
    assert_eq!(
        (&lead["facts"]["older_revision"], &lead["facts"]["newer_revision"]),
        (&11.into(), &12.into())
    );
    assert!((lead["facts"]["late_by_seconds"].as_f64().unwrap() - 26.6).abs() < 0.01);
    assert!(parts.iter().all(|part| part["part_of"] == lead["id"]));
    let causes: Vec<_> = parts.iter().map(|part| &part["caused_by"]).collect();
    assert_eq!(causes, [&lead["id"], &Value::Null, &Value::Null]);
}

#[test]
fn every_citation_is_the_line_that_it_names() {
    let report = json(&[GATHER]);
    let findings = report["findings"].as_array().unwrap();
    let cited: Vec<_> = findings.iter().flat_map(|finding| finding["evidence"].as_array().unwrap()).collect();
    assert!(cited.len() > findings.len());
    for citation in cited {
        let file = project_file(&format!("{GATHER}/{}", citation["path"].as_str().unwrap()));
        assert_eq!(
            file.lines().nth(citation["line"].as_u64().unwrap() as usize - 1).unwrap(),
            citation["text"]
        );
    }
}

#[test]
fn findings_fail_the_run_only_on_request() {
    let healthy = format!("{GATHER}/host_service_logs/workers");
    assert_eq!(run(&[GATHER]).code, 0);
    assert_eq!(run(&[GATHER, "--fail-on", "critical"]).code, 1);
    assert_eq!(run(&[&healthy, "--fail-on", "warning"]).code, 0);
}

#[test]
fn a_clean_result_says_what_was_not_examined() {
    let text = out(&[&format!("{GATHER}/host_service_logs/workers")]);
    assert!(text.contains("No problems") && text.contains("not checked: The input has no Pods"), "{text}");
}

#[test]
fn an_input_with_nothing_to_read_is_one_line_and_no_all_clear() {
    let folder = TempDir::new().unwrap();
    let (empty, prose) = (write(&folder, "empty.log", ""), write(&folder, "note.txt", "Pods are stuck.\n"));
    for input in ["no-such-file.tar", &empty, &prose] {
        let ran = run(&[input]);
        assert_eq!((ran.code, ran.out.as_str(), ran.err.lines().count()), (2, "", 1), "{}", ran.err);
        assert!(ran.err.contains(input), "{}", ran.err);
    }
}

#[test]
fn a_failed_run_leaves_the_old_output_file() {
    let folder = TempDir::new().unwrap();
    let target = write(&folder, "report.json", "earlier");
    assert_eq!(run(&["no-such-file.tar", "-o", &target]).code, 2);
    assert_eq!(fs::read_to_string(&target).unwrap(), "earlier");
    out(&[GATHER, "-o", &target]);
    assert_eq!(fs::read_to_string(&target).unwrap(), out(&[GATHER]));
}

#[test]
fn filters_narrow_the_findings() {
    assert_eq!(rules_of(&json(&[GATHER, "--rule", "sandbox-slow"])), ["sandbox-slow"]);
    for filter in [["--node", "worker-0"], ["--namespace", "shop"], ["--until", "10:12:01"]] {
        assert_eq!(rules_of(&json(&[&[GATHER], filter.as_slice()].concat())), [""; 0], "{filter:?}");
    }
}

#[test]
fn a_misspelt_pod_gets_a_suggestion() {
    let ran = run(&["timeline", GATHER, "--pod", "cart-5c7d9f6b84-t2kqx"]);
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("cart-5c7d9f6b84-t2kqw"), "{}", ran.err);
}

#[test]
fn text_fits_100_columns_and_has_colour_only_on_request() {
    for command in [&["analyze", "--all"][..], &["revisions"], &["timeline", "-p", "installer-*"]] {
        let text = out(&[command, &[GATHER]].concat());
        let mut prose = text.lines().filter(|line| !line.starts_with("  Run: "));
        assert!(prose.all(|line| line.chars().count() <= 100) && !text.contains('\x1b'), "{text}");
    }
    assert!(out(&[GATHER, "--color", "always"]).contains('\x1b'));
}

#[test]
fn standard_input_is_read_like_a_file() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(GATHER).join(KUBELET_LOG);
    let piped = finish(mustread().arg("-").stdin(File::open(&path).unwrap()));
    let headline = |text: &str| text.lines().find(|line| line.contains("[installer-out")).unwrap().to_owned();
    assert_eq!(headline(&piped.out), headline(&out(&[path.to_str().unwrap()])));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = finish(mustread().arg(GATHER).stdout(Stdio::from(writer)));
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
}

#[test]
fn a_secret_is_never_printed() {
    let folder = TempDir::new().unwrap();
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  password: aHVudGVyMg==\n";
    let secret = write(&folder, "pods.yaml", secret);
    write(&folder, "kubelet.log", failing_pull("shop/web", "manifest unknown"));
    let folder = Path::new(&secret).parent().unwrap().to_str().unwrap();
    for command in [&["analyze", "--all", "--lines"][..], &["logs", "--node", "*"]] {
        let text = out(&[command, &[folder]].concat());
        assert!(text.contains("manifest unknown") && !text.contains("aHVudGVyMg"), "{text}");
    }
}

#[test]
fn unknown_errors_are_grouped_by_wording() {
    let line = |n: u32| {
        format!(
            "Apr 05 09:20:0{n}.000000 worker-7 kubenswrapper[9]: E0405 09:20:0{n}.000000       9 new.go:1] \
             \"Flux drifted\" err=\"by {n}00 units\"\n"
        )
    };
    let folder = TempDir::new().unwrap();
    let log = failing_pull("shop/web", "manifest unknown") + &[1, 2, 3].map(line).concat();
    let log = write(&folder, "kubelet.log", log);
    let groups = json(&[&log])["unrecognised"].clone();
    assert_eq!((groups.as_array().unwrap().len(), &groups[0]["count"]), (1, &3.into()));
    let heading = "error lines that no rule recognises";
    assert!(out(&[&log, "--all"]).contains(heading) && !out(&[&log]).contains(heading));
}

#[test]
fn the_text_has_a_bound_and_counts_what_it_leaves_out() {
    let folder = TempDir::new().unwrap();
    let word = |number: usize| {
        format!("a{}{}", char::from(b'a' + (number / 26) as u8), char::from(b'a' + (number % 26) as u8))
    };
    let journal: String = (0..600)
        .map(|number| failing_pull(&format!("{}/web", word(number)), &format!("odd {} thing", word(number))))
        .collect();
    let path = write(&folder, "kubelet.log", journal);
    let text = out(&[&path]);
    assert!(text.lines().count() < 150, "{text}");
    assert!(out(&[&path, "--all"]).lines().count() > 600);
}

#[test]
fn thin_data_is_no_all_clear_in_any_format() {
    let thin = "fixtures/pastes/install-succeeds-at-last.txt";
    assert_eq!(json(&[thin])["verdict"], "inconclusive");
    for format in ["text", "markdown", "jira", "html", "junit"] {
        let written = out(&[thin, "--format", format]);
        assert!(written.contains("Inconclusive") && !written.contains("No problems found"), "{format}");
    }
    assert!(out(&[thin, "--format", "junit"]).contains("whole input\" time=\"0\"><failure"));
    assert!(out(&["diff", GATHER, thin]).contains("may not be a healthy run"));
}

#[test]
fn one_outage_is_one_short_story_whatever_its_size() {
    let folder = TempDir::new().unwrap();
    let error = "initializing source docker://registry.example.com/app:1: context canceled";
    let pulls: String = (0..600).map(|n| failing_pull(&format!("team-{n}/web"), error)).collect();
    let node = |n: u32| {
        let ready = serde_json::json!({"type": "Ready", "status": "Unknown", "reason": "NodeStatusUnknown",
            "lastTransitionTime": "2025-03-03T09:00:00Z", "lastHeartbeatTime": "2025-03-03T10:00:00Z"});
        serde_json::json!({"kind": "Node", "metadata": {"name": format!("wk-{n}")}, "status": {"conditions": [ready]}})
    };
    let nodes = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": (0..170).map(node).collect::<Vec<_>>()});
    for input in [write(&folder, "kubelet.log", pulls), write(&folder, "nodes.json", nodes.to_string())] {
        let (text, comment) = (out(&[&input]), out(&[&input, "-f", "markdown"]));
        assert!(text.contains("\n1 problem.") && text.lines().count() <= 120, "{text}");
        assert!(comment.lines().count() <= 60, "{comment}");
    }
}
