//! `--config`.

use super::*;

fn with_config(config: &str) -> Value {
    let folder = TempDir::new().unwrap();
    json(&[GATHER, "--config", &write(&folder, "team.toml", config)])
}

fn finding<'r>(report: &'r Value, rule: &str) -> &'r Value {
    report["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule).unwrap()
}

#[test]
fn a_threshold_moves_a_rule() {
    let fires = |seconds: u32| {
        rules_of(&with_config(&format!("[thresholds]\nsandbox_slow_seconds = {seconds}")))
            .contains(&"sandbox-slow")
    };
    assert!(fires(37) && !fires(39));
}

#[test]
fn a_severity_is_replaced() {
    assert_eq!(
        finding(&with_config("[severity]\nsandbox-slow = 'error'"), "sandbox-slow")["severity"],
        "error"
    );
}

#[test]
fn a_suppression_is_counted_with_its_reason() {
    let report = with_config("[[suppress]]\nrule = 'sandbox-slow'\nreason = 'slow lab'");
    assert!(!rules_of(&report).contains(&"sandbox-slow"));
    assert_eq!(report["suppressed"], serde_json::json!([{"reason": "slow lab", "count": 1}]));
}

#[test]
fn a_known_issue_is_attached_by_signature() {
    let report =
        with_config("[[known_issue]]\nsignature = 'installer-out*'\nurl = 'https://bugs.example.net/7'");
    assert_eq!(
        finding(&report, "installer-out-of-order")["known_issue"]["url"],
        "https://bugs.example.net/7"
    );
    assert_eq!(finding(&report, "sandbox-slow")["known_issue"], Value::Null);
}

#[test]
fn a_custom_rule_counts_within_its_window_and_lands_on_the_pod() {
    let rule = |minutes: u32| {
        with_config(&format!(
            "[[rule]]\nid = 'chatty'\npattern = 'status updated.*master'\ncount = 2\nwithin_minutes = {minutes}"
        ))
    };
    assert_eq!(finding(&rule(15), "chatty")["pods"][0]["name"], "coredns-master-1.lab.example.net");
    assert!(!rules_of(&rule(5)).contains(&"chatty"));
}

#[test]
fn a_mistake_is_reported_with_its_line_and_a_suggestion() {
    let folder = TempDir::new().unwrap();
    let ran = run(&[GATHER, "--config", &write(&folder, "team.toml", "[severity]\n\ncrashloop = 'info'")]);
    assert!(
        ran.code == 2 && ran.err.contains("team.toml:3") && ran.err.contains("crash-loop"),
        "{}",
        ran.err
    );
}

#[test]
fn the_example_in_the_manual_loads() {
    let page = project_file("docs/config.md");
    let example = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(rules_of(&with_config(example))[0], "installer-out-of-order");
}
