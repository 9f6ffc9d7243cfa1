//! The comment for a bug, and how it is written to a file.

use super::*;

fn command_in(arguments: &[&str]) -> String {
    let comment = out(&[arguments, &["--format", "markdown"]].concat());
    comment.lines().rfind(|line| line.starts_with("mustread ")).unwrap().to_owned()
}

#[test]
fn it_runs_from_the_verdict_through_the_chain_to_the_lines() {
    let comment = out(&[GATHER, "--format", "markdown"]);
    let parts = [
        "## mustread: 1 problem",
        "- What: kube-controller-manager on master-1 ",
        "This led to:",
        "(revision-stalled, error) [",
        "Next: ",
        "<summary>Evidence",
        "installer-12: wrote revision 12\n    namespaces/",
        "Writing static pod manifest",
        "To reproduce",
    ];
    parts.iter().fold(comment.as_str(), |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part} in its place: {comment}")).1
    });
}

#[test]
fn a_long_line_is_cited_by_the_part_with_its_error() {
    let folder = TempDir::new().unwrap();
    let error = format!("{}: manifest unknown", "reading a layer ".repeat(200));
    let comment = out(&[&write(&folder, "kubelet.log", failing_pull("shop/web", &error)), "-f", "markdown"]);
    let (_, lines) = comment.split_once("<summary>Evidence").unwrap();
    assert!(lines.contains("manifest unknown"), "{comment}");
}

#[test]
fn it_fits_jira_and_says_what_it_dropped() {
    let folder = TempDir::new().unwrap();
    let pods = (0..400).map(|n| failing_pull(&format!("team-{n}/web"), &format!("bad{}", "x".repeat(n + 1))));
    let log = write(&folder, "kubelet.log", pods.collect::<String>());
    for (format, fence) in [("markdown", "```"), ("jira", "{noformat}")] {
        let comment = out(&[&log, "--format", format]);
        assert!((16_000..=32_767).contains(&comment.len()), "{format}: {} bytes", comment.len());
        assert!(comment.contains("dropped to fit"), "{comment}");
        assert!(comment.matches(fence).count().is_multiple_of(2), "{comment}");
    }
}

#[test]
fn the_command_keeps_options_however_they_were_written() {
    let given = [GATHER, "-anopenshift-*", "--pod=installer-1*", "--since", "10:12", "--tz=-3", "-j1"];
    let command = command_in(&given);
    assert_eq!(
        command,
        "mustread fixtures/must-gather --pod 'installer-1*' --namespace 'openshift-*' \
         --since 2022-03-14T10:12:00.000000Z --tz -03:00 --all"
    );
    let words: Vec<&str> = command.split(' ').skip(1).map(|word| word.trim_matches('\'')).collect();
    assert_eq!(json(&words), json(&given));
}

#[test]
fn a_redacted_command_has_no_folder_and_no_domain() {
    let folder = TempDir::new().unwrap();
    let config = write(&folder, "team.toml", "");
    assert_eq!(
        command_in(&[GATHER, "--redact", "--config", &config, "--node", "master-1.lab.example.net"]),
        "mustread must-gather --node master-1 --config team.toml"
    );
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_while_it_writes_leaves_nothing_behind() {
    let (inputs, outputs) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let pipe = inputs.path().join("run");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let rows = write(&outputs, "rows.jsonl", "earlier");
    let mut sweep = mustread().args(["sweep", "-f", "jsonl", "-o", &rows]).arg(&pipe).spawn().unwrap();
    // This returns once the sweep reads the pipe, which it does with its output open.
    let _writer = fs::OpenOptions::new().write(true).open(&pipe).unwrap();
    sweep.kill().unwrap();
    sweep.wait().unwrap();
    assert_eq!(fs::read_dir(&outputs).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(rows).unwrap(), "earlier");
}

#[test]
fn what_is_not_folded_fits_one_screen_and_opens_with_a_summary() {
    let folder = TempDir::new().unwrap();
    let pods = (0..12).map(|n| failing_pull(&format!("team-{n}/web"), &format!("bad{}", "x".repeat(n + 1))));
    let comment = out(&[&write(&folder, "kubelet.log", pods.collect::<String>()), "-f", "markdown"]);
    let unfolded = comment.split("</details>").map(|part| part.split("<details>").next().unwrap());
    let lines: Vec<&str> = unfolded.flat_map(str::lines).filter(|line| !line.is_empty()).collect();
    assert!(lines.len() <= 25, "{comment}");
    assert_eq!(lines[1..4].iter().map(|line| &line[..6]).collect::<Vec<_>>(), ["- What", "- Why:", "- When"]);
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
}
