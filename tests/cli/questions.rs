//! What a support engineer asks after the diagnosis.

use super::*;

fn names(arguments: &[&str]) -> Vec<String> {
    let listing = json(&[&["get", SHOP], arguments].concat());
    let objects = listing["objects"].as_array().unwrap();
    objects.iter().map(|object| object["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn one_screen_describes_the_cluster() {
    let screen = out(&["get", SHOP]);
    for (row, answer) in [
        ("Platform", "VSphere"),
        ("Topology", "SingleReplica"),
        ("Network", "OVNKubernetes"),
        ("Proxy", "squid.example.net"),
        ("Channel", "stable-4.16"),
        ("History", "4.15.30"),
        ("etcd members", "cp-1"),
        ("Unhealthy operators", "console"),
        ("wk-1", "Ready, worker"),
    ] {
        assert!(
            screen.lines().any(|line| line.starts_with(row) && line.contains(answer)),
            "{row}:\n{screen}"
        );
    }
}

#[test]
fn any_kind_is_listed_by_any_of_its_names() {
    assert_eq!(names(&["no"]), ["cp-1", "wk-1"]);
    assert_eq!(names(&["co"]), ["console", "dns"]);
    assert_eq!(names(&["pvc", "-n", "shop"]), ["orders"]);
    assert_eq!(names(&["clusterserviceversions.operators.coreos.com"]), ["kiln-operator.v2.1.0"]);
    assert_eq!(names(&["crd"]), ["kilns.pottery.example"]);
    assert_eq!(names(&["pods", "-l", "app!=cart"]), ["till-0", "till-1"]);
}

#[test]
fn a_page_of_a_listing_gives_the_total() {
    assert_eq!(names(&["pods", "--limit", "1", "--offset", "1"]), ["till-0"]);
    for command in [&["get", SHOP, "pods"][..], &["pods", SHOP]] {
        assert_eq!(json(&[command, &["--limit", "1"]].concat())["total"], 3, "{command:?}");
    }
}

#[test]
fn a_kind_that_was_not_gathered_is_not_none() {
    let ran = run(&["get", SHOP, "routes"]);
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("was not gathered"), "{}", ran.err);

    assert!(run(&["get", SHOP, "noeds"]).err.contains("did you mean node"));
}

#[test]
fn one_object_comes_with_its_events_and_findings() {
    let shown = out(&["get", SHOP, "pod/cart-0"]);
    assert!(shown.contains("Findings:") && shown.contains("configMapRef"), "{shown}");
    assert_eq!(json(&["get", SHOP, "pod/cart-0"])["objects"][0]["healthy"], false);
}

#[test]
fn no_question_shows_a_secret() {
    assert_eq!(names(&["secrets"]), ["till-login"]);
    let questions: [&[&str]; 3] =
        [&["get", SHOP, "secret/till-login"], &["get", SHOP, "pod/till-0"], &["show", SHOP, "pods.json:3"]];
    for question in questions {
        for format in formats_of(question[0]) {
            let shown = run(&[question, &["--format", &format]].concat()).out;
            assert!(
                !shown.contains("b3R0ZX") && !shown.contains("marmot") && !shown.contains("tulip"),
                "{shown}"
            );
        }
    }
    assert!(!run(&["show", SHOP, "secrets.json:2"]).out.contains("b3R0ZX"));
}

#[test]
fn every_citation_of_a_report_can_be_shown_as_it_is_printed() {
    let (report, place) = (out(&[GATHER]), regex::Regex::new(r"(?m)  (\S+:\d+)$").unwrap());
    let places: Vec<&str> =
        place.captures_iter(&report).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(places.len() > 3);
    for place in places {
        let shown = json(&["show", GATHER, place, "-C", "0"]);
        assert_eq!(shown["lines"][0]["line"].to_string(), place.rsplit(':').next().unwrap());
    }
}

#[test]
fn a_search_gives_the_lines_around_a_match_or_only_the_last() {
    let search = |more: &[&str]| out(&[&["logs", GATHER, "--grep", "SyncLoop"], more].concat());
    assert_eq!(search(&["--tail", "1"]).lines().collect::<Vec<_>>(), [search(&[]).lines().last().unwrap()]);
    assert!(search(&["-C", "1"]).lines().any(|line| !line.contains("SyncLoop") && line.len() > 20));
}
