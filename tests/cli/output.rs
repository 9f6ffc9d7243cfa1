//! `-o` never destroys evidence, and no failure passes for success.

use std::io::Write;

use super::*;

fn copy_of_gather() -> TempDir {
    let folder = TempDir::new().unwrap();
    let mut tar = tar::Builder::new(Vec::new());
    tar.append_dir_all("gather", GATHER).unwrap();
    let tar = tar.into_inner().unwrap();
    tar::Archive::new(tar.as_slice()).unpack(folder.path()).unwrap();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&tar).unwrap();
    let packed = packed.finish().unwrap();
    write(&folder, "a.tar.gz", &packed);
    write(&folder, "b.tar.gz", &packed);
    write(&folder, "c.tar", tar);
    folder
}

fn run_in(folder: &TempDir, arguments: &str) -> Ran {
    finish(mustread().current_dir(folder.path()).args(arguments.split(' ')))
}

#[test]
fn evidence_and_the_runs_own_files_keep_their_bytes() {
    let folder = copy_of_gather();
    write(&folder, "node.txt", failing_pull("shop/web", "manifest unknown"));
    write(
        &folder,
        "pod.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nstatus:\n  phase: Running\n",
    );
    write(&folder, "runs.txt", "a.tar.gz\n");
    write(&folder, "config.toml", "# Nothing is changed.\n");
    write(&folder, "gather/version", "4.9.12\n");
    let refused = [
        ("sweep -o a.tar.gz b.tar.gz", "is an archive"),
        ("gather -o c.tar", "is an archive"),
        ("a.tar.gz -o ./a.tar.gz", "is an input"),
        (&format!("gather -o gather/{KUBELET_LOG}"), "is part of a must-gather"),
        ("pods gather -o gather/version", "is part of an input"),
        ("logs a.tar.gz --grep x -o gather/timestamp", "is part of a must-gather"),
        ("timeline gather -o node.txt", "contains log lines or API objects"),
        ("diff a.tar.gz b.tar.gz -o pod.yaml", "contains log lines or API objects"),
        ("rules -o node.txt", "contains log lines or API objects"),
        ("sweep --from-file runs.txt -o runs.txt", "is an input"),
        ("gather --config config.toml -o config.toml", "is an input"),
    ];
    for (arguments, reason) in refused {
        let target = folder.path().join(arguments.split("-o ").nth(1).unwrap().split(' ').next().unwrap());
        let before = fs::read(&target).unwrap();
        let ran = run_in(&folder, arguments);
        assert!(ran.code == 2 && ran.err.contains(reason), "{arguments}: {}", ran.err);
        assert!(fs::read(&target).unwrap() == before, "{arguments}");
    }
}

#[test]
fn an_earlier_report_of_any_kind_is_replaced_even_inside_the_input() {
    let folder = copy_of_gather();
    let commands =
        ["analyze", "timeline", "timeline --pod *", "pods", "revisions", "sweep --grep Sync", "diff c.tar"];
    for command in commands {
        for format in formats_of(command.split(' ').next().unwrap()) {
            for _ in 0..2 {
                let ran = run_in(&folder, &format!("{command} gather -f {format} -o gather/report.out"));
                assert_eq!(ran.code, 0, "{command} {format}: {}", ran.err);
            }
        }
    }
    write(&folder, "notes.txt", "Ask about the upgrade.\n");
    assert_eq!(run_in(&folder, "gather -o notes.txt").code, 0);
    assert!(fs::read_to_string(folder.path().join("notes.txt")).unwrap().contains("1 problem"));
}

#[test]
fn kubectls_way_to_name_a_format_is_refused() {
    let folder = copy_of_gather();
    for name in ["json", "yaml"] {
        let ran = run_in(&folder, &format!("gather -o {name}"));
        assert!(
            ran.code == 2 && ran.err.contains("use -f") && ran.err.contains(&format!("./{name}")),
            "{}",
            ran.err
        );
        assert!(!folder.path().join(name).exists());
    }
    assert_eq!(run_in(&folder, "gather -o ./json").code, 0);
}

#[test]
fn a_run_that_fails_leaves_the_earlier_report() {
    let folder = copy_of_gather();
    let report = write(&folder, "report", "earlier\n");
    for arguments in ["sweep missing.tar -f jsonl -o report", "gather --artifact-dir c.tar/below -o report"] {
        assert_eq!(run_in(&folder, arguments).code, 2, "{arguments}");
        assert_eq!(fs::read_to_string(&report).unwrap(), "earlier\n", "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn a_limit_on_the_size_of_files_is_an_error_and_no_signal() {
    let folder = TempDir::new().unwrap();
    let report = write(&folder, "report", "earlier\n");
    let script = format!("ulimit -f 1; exec \"$0\" {GATHER} -f json -o \"$1\"");
    let ran = finish(Command::new("bash").args(["-c", &script, env!("CARGO_BIN_EXE_mustread"), &report]));
    assert!(ran.code == 2 && ran.err.contains("File too large"), "{}", ran.err);
    assert_eq!(fs::read_to_string(&report).unwrap(), "earlier\n");
}

/// The log is read, and has gone by the time that standard input ends and its line is cited.
#[cfg(unix)]
#[test]
fn a_log_that_vanishes_makes_the_report_incomplete() {
    use std::process::Stdio;
    let folder = TempDir::new().unwrap();
    let logs = "namespaces/shop/pods/web/app/app/logs";
    fs::create_dir_all(folder.path().join(logs)).unwrap();
    let text = "2025-04-05T09:09:00Z all is well\n".repeat(4000) + "2025-04-05T09:10:00Z panic: no config\n";
    let log = write(&folder, &format!("{logs}/previous.log"), text);
    write(&folder, "kubelet.log", failing_pull("shop/cart", "manifest unknown"));
    let mut command = mustread();
    command.arg(folder.path()).args(["-", "-f", "json"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let ended = r#"{"terminated": {"containerID": "cri-o://5a5a5a5a5a5a5a5a", "exitCode": 2, "finishedAt": "2025-04-05T09:10:00Z"}}"#;
    let status = format!(
        r#"{{"name": "app", "restartCount": 9, "state": {{"waiting": {{"reason": "CrashLoopBackOff"}}}}, "lastState": {ended}}}"#
    );
    let names = r#""apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop", "uid": "u1", "creationTimestamp": "2025-04-05T08:00:00Z"}"#;
    // This is more than a pipe holds, so the write ends only once the folder has been read.
    write!(input, r#"{{{names}, "status": {{"containerStatuses": [{status}]}}}}{}"#, " \n".repeat(1 << 18))
        .unwrap();
    fs::remove_file(log).unwrap();
    drop(input);
    let output = child.wait_with_output().unwrap();
    let coverage = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["coverage"];
    assert_eq!((output.status.code(), &coverage["complete"]), (Some(3), &false.into()));
    assert!(coverage["warnings"][0]["message"].as_str().unwrap().contains("lines cannot be quoted"));
}

#[test]
fn a_gate_does_not_pass_on_data_that_shows_nothing() {
    let folder = TempDir::new().unwrap();
    let thin = write(&folder, "kubelet.log", failing_pull("shop/web", "").lines().next().unwrap());
    assert_eq!(json(&[&thin])["verdict"], "inconclusive");
    assert_eq!(run(&[&thin, "--fail-on", "error"]).code, 3);
    assert_eq!(run(&["diff", GATHER, &thin]).code, 0);
    assert_eq!(run(&["diff", GATHER, &thin, "--fail-on", "error"]).code, 3);
    assert_eq!(run(&["diff", &thin, GATHER, "--fail-on", "error"]).code, 1);
}
