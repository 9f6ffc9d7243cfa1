//! `sweep`.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::tempdir;

use crate::runs::{self, CART_CRASHES, SEARCH_LACKS_IMAGE, signature};
use crate::{Outcome, column, mustread};

fn sweep(folder: &Path, args: &[&str]) -> Outcome {
    mustread(folder, &[&["sweep", "-f", "json"], args].concat())
}

/// Each signature, with how many runs have it and how many could have.
fn counts(sweep: &Value) -> Vec<(String, u64, u64)> {
    let count = |total: &Value| {
        let name = total["signature"].as_str().unwrap().to_owned();
        (name, total["runs"].as_u64().unwrap(), total["runs_examined"].as_u64().unwrap())
    };
    sweep["signatures"].as_array().unwrap().iter().map(count).collect()
}

#[test]
fn planted_faults_are_counted_exactly_from_archives_and_from_reports() {
    let folder = tempdir().unwrap();
    let (mut archives, mut reports) = (String::from("# nightly\r\n\r\n"), String::new());
    for seed in 0..200 {
        let planted = [(7, CART_CRASHES), (25, SEARCH_LACKS_IMAGE)];
        let faults: Vec<_> =
            planted.iter().filter(|(every, _)| seed % every == 3).map(|(_, fault)| *fault).collect();
        runs::write(folder.path(), &format!("{seed}.tgz"), seed, &faults);
        runs::save(folder.path(), &format!("{seed}.json"), &runs::report(seed, &faults));
        archives += &format!("{seed}.tgz\r\n");
        reports += &format!("{seed}.json\n");
    }
    fs::write(folder.path().join("archives"), archives).unwrap();
    fs::write(folder.path().join("reports"), reports).unwrap();

    let fresh = sweep(folder.path(), &["--from-file", "archives", "-j", "3"]);
    let total = fresh.json();
    assert_eq!((fresh.code, &total["runs"]), (0, &200.into()));
    assert_eq!(counts(&total), [(signature(CART_CRASHES), 29, 200), (signature(SEARCH_LACKS_IMAGE), 8, 200)]);
    let crashes = &total["signatures"][0];
    assert_eq!(crashes["examples"], serde_json::json!(["3.tgz", "10.tgz", "17.tgz"]));
    assert!(crashes["first_seen"].as_str().unwrap().starts_with("2024-03-04T06:5"), "{crashes}");
    assert!(crashes["last_seen"].as_str().unwrap().starts_with("2024-03-06T14:3"), "{crashes}");
    assert_eq!(crashes["by_hour"].as_object().unwrap().values().filter_map(Value::as_u64).sum::<u64>(), 29);
    assert_eq!(
        sweep(folder.path(), &["--from-file", "reports", "-j", "1"]).out.replace(".json", ".tgz"),
        fresh.out
    );
    assert_eq!(counts(&sweep(folder.path(), &["--from-file", "reports", "--redact"]).json()), counts(&total));

    let form = |format| mustread(folder.path(), &["sweep", "--from-file", "reports", "-f", format]).out;
    for text in ["text", "markdown"].map(form) {
        assert!(text.replace('\\', "").contains("29 of 200 runs (14.5%)") && text.contains('█'), "{text}");
    }
    assert!(form("html").contains("<html"));
    let rows: Vec<Value> = form("jsonl").lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    // Two runs have both faults, and a run with neither has a row too.
    assert_eq!(rows.len(), 202);
    assert_eq!(rows.iter().filter(|row| row["signature"] == crashes["signature"]).count(), 29);
}

#[test]
fn unreadable_runs_are_listed_and_stop_nothing() {
    let folder = tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    runs::write(folder.path(), "whole", 1, &[CART_CRASHES]);
    let saved = mustread(folder.path(), &["whole", "-f", "json"]).out;
    write("packed.json.gz", &runs::gzip(saved.as_bytes()));
    write("cut.json", &saved.as_bytes()[..saved.len() / 2]);
    write("newer.json", saved.replacen(": 1,", ": 99,", 1).as_bytes());
    write("filtered.json", mustread(folder.path(), &["whole", "-f", "json", "-n", "shop"]).out.as_bytes());
    write("empty", b"");
    write("prose", b"Nothing here.\n");
    let bad = [
        ("missing", "no such file"),
        ("empty", "empty"),
        ("prose", "contains no"),
        ("cut.json", "not a complete report"),
        ("newer.json", "use a newer mustread"),
        ("filtered.json", "filtered"),
    ];
    let names = bad.map(|(name, _)| name);
    let outcome = sweep(folder.path(), &[&names[..], &["whole", "packed.json.gz"]].concat());
    let total = outcome.json();
    assert_eq!(column(&total["unreadable"], "run"), names);
    for (reason, (_, expected)) in column(&total["unreadable"], "reason").into_iter().zip(bad) {
        assert!(reason.contains(expected), "{reason}");
    }
    assert_eq!((outcome.code, counts(&total)), (0, vec![(signature(CART_CRASHES), 2, 2)]));
    sweep(folder.path(), &names).assert_refused("none of the 6 runs could be read");
}

#[test]
fn a_run_with_only_a_build_log_counts_for_patterns_and_for_no_rule() {
    let folder = tempdir().unwrap();
    runs::write(folder.path(), "a", 1, &[SEARCH_LACKS_IMAGE]);
    for (run, line) in [("b", "quota exceeded\n"), ("c", "all is well\n")] {
        std::fs::create_dir(folder.path().join(run)).unwrap();
        std::fs::write(folder.path().join(run).join("build-log.txt"), line).unwrap();
    }
    let total = counts(&sweep(folder.path(), &["a", "b", "c", "--grep", "quota"]).json());
    assert!(total.contains(&("grep/quota".to_owned(), 1, 3)), "{total:?}");
    assert!(total.contains(&(signature(SEARCH_LACKS_IMAGE), 1, 1)), "{total:?}");
}

#[test]
fn a_pattern_is_counted_in_gathers_and_not_in_saved_reports() {
    let folder = tempdir().unwrap();
    runs::write(folder.path(), "a", 1, &[SEARCH_LACKS_IMAGE]);
    runs::write(folder.path(), "b", 2, &[]);
    runs::save(folder.path(), "c", &runs::report(3, &[SEARCH_LACKS_IMAGE]));
    // The second pattern is the first run's node, which redaction must not split into two signatures.
    let node = runs::journal(1, &[]).lines().nth(1).unwrap().split(' ').nth(3).unwrap().to_owned();
    let args = ["a", "b", "c", "--grep", "manifest unk.own", "--grep", &node, "--grep", "absent"];
    let total = counts(&sweep(folder.path(), &args).json());
    assert!(total.contains(&("grep/manifest unk.own".to_owned(), 1, 2)), "{total:?}");
    assert!(total.contains(&("grep/absent".to_owned(), 0, 2)), "{total:?}");
    assert!(total.contains(&(signature(SEARCH_LACKS_IMAGE), 2, 3)), "{total:?}");
    assert_eq!(counts(&sweep(folder.path(), &[&args[..], &["--redact"]].concat()).json()), total);
}

#[test]
fn the_cache_is_used_until_the_run_the_config_or_the_patterns_change() {
    let folder = tempdir().unwrap();
    let run = |args: &[&str]| sweep(folder.path(), &[&["run", "--cache", "cache"], args].concat()).out;
    let entries = || fs::read_dir(folder.path().join("cache")).unwrap().map(|entry| entry.unwrap().path());
    runs::write(folder.path(), "run", 1, &[CART_CRASHES]);
    let first = run(&[]);
    assert_eq!(run(&[]), first);

    let entry = entries().next().unwrap();
    fs::write(&entry, "{").unwrap();
    assert_eq!(run(&[]), first, "a damaged entry is made again");
    fs::write(&entry, fs::read_to_string(&entry).unwrap().replace("cart", "marked")).unwrap();
    assert!(run(&[]).contains("marked"));

    fs::write(folder.path().join("config"), "# other\n").unwrap();
    for args in [["--grep", "x"], ["--config", "config"], ["--year", "2024"]] {
        assert!(run(&args).contains("/cart"), "{args:?}");
    }
    runs::write(folder.path(), "run", 1, &[SEARCH_LACKS_IMAGE]);
    assert!(run(&[]).contains(&signature(SEARCH_LACKS_IMAGE)));
    sweep(folder.path(), &["run", "--cache", "config"]).assert_refused("as a cache");
}

#[test]
fn a_run_counts_with_its_worst_finding_of_a_signature() {
    let folder = tempdir().unwrap();
    runs::save(folder.path(), "run", &runs::mild_then_severe());
    assert_eq!(column(&sweep(folder.path(), &["run"]).json()["signatures"], "severity"), ["error"]);
}

#[test]
fn a_known_issue_is_attached_to_reports_saved_before_it() {
    let (folder, url) = (tempdir().unwrap(), "https://bugs.example/1");
    runs::save(folder.path(), "run", &runs::report(1, &[CART_CRASHES]));
    let config = format!("[[known_issue]]\nsignature = 'crash-loop/*'\nurl = '{url}'\n");
    fs::write(folder.path().join("config"), config).unwrap();
    let total = sweep(folder.path(), &["run", "--config", "config"]).json();
    assert_eq!(column(&total["signatures"], "known_issue"), [url]);
}

#[test]
fn text_keeps_long_names_whole_and_dates_a_long_chart() {
    let (folder, long) = (tempdir().unwrap(), "periodic-ci-".repeat(12));
    runs::write(folder.path(), &long, 1, &[CART_CRASHES]);
    runs::write(folder.path(), "later", 40_000, &[]);
    let text = mustread(folder.path(), &["sweep", &long, "later", &format!("{long}gone")]).out;
    assert_eq!(text.matches(&long).count(), 2, "{text}");
    assert!(
        text.contains("2024-03-04 |█") && text.contains("·| 2025-06-19, at most 1 per 10 days"),
        "{text}"
    );
}

#[test]
fn what_saved_reports_cannot_do_is_said() {
    let folder = tempdir().unwrap();
    runs::save(folder.path(), "run.json", &runs::report(1, &[]));
    sweep(folder.path(), &["."]).assert_refused("a folder counts as one run");
    let text = mustread(folder.path(), &["sweep", "run.json", "--grep", "x"]).out;
    assert!(text.contains("No run was searched"), "{text}");
}

/// A saved report in which every finding was routine.
fn as_routine(mut report: Value, verdict: &str) -> Value {
    report["findings"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|finding| finding["severity"] = "info".into());
    report["verdict"] = verdict.into();
    report
}

/// The crash is a problem in one run and routine in three; the missing image is a problem in two.
fn save_mixed_runs(folder: &Path) -> [&'static str; 7] {
    runs::save(folder, "late", &runs::report(900, &[SEARCH_LACKS_IMAGE]));
    runs::save(folder, "early", &runs::report(500, &[SEARCH_LACKS_IMAGE]));
    runs::save(folder, "crash", &runs::report(700, &[CART_CRASHES]));
    for (seed, name) in [(1, "a"), (2, "b"), (3, "c")] {
        runs::save(folder, name, &as_routine(runs::report(seed, &[CART_CRASHES]), "clear"));
    }
    runs::save(folder, "thin", &as_routine(runs::report(4, &[]), "inconclusive"));
    ["late", "early", "crash", "a", "b", "c", "thin"]
}

#[test]
fn runs_in_which_a_signature_was_routine_neither_rank_it_nor_date_it() {
    let folder = tempdir().unwrap();
    let names = save_mixed_runs(folder.path());
    let total = sweep(folder.path(), &names).json();
    assert_eq!(counts(&total), [(signature(SEARCH_LACKS_IMAGE), 2, 6), (signature(CART_CRASHES), 4, 6)]);

    let as_problem = &total["signatures"][1]["occurrences"][3];
    let first = as_problem["first_seen"].as_str().unwrap()[..16].replace('T', " ");
    let text = mustread(folder.path(), &[&["sweep"], &names[..]].concat()).out;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains(&format!("1 of 6 runs (16.7%), and routine in 3 more. Seen {first}")), "{text}");
}

#[test]
fn json_names_every_run_of_a_signature_oldest_first() {
    let folder = tempdir().unwrap();
    let names = save_mixed_runs(folder.path());
    let total = sweep(folder.path(), &names).json();
    let [image, crash] = [0, 1].map(|index| &total["signatures"][index]["occurrences"]);
    assert_eq!(column(image, "run"), ["early", "late"]);
    assert_eq!(column(crash, "run"), ["a", "b", "c", "crash"]);
    assert_eq!(column(crash, "severity"), ["info", "info", "info", "error"]);
    assert_eq!(column(&total["each_run"], "run"), names);
    assert_eq!(column(&total["each_run"], "verdict")[5..], ["clear", "inconclusive"]);
}

#[test]
fn rows_give_the_same_shares() {
    let folder = tempdir().unwrap();
    let names = save_mixed_runs(folder.path());
    let rows = mustread(folder.path(), &[&["sweep", "-f", "jsonl", "missing"], &names[..]].concat()).out;
    let rows: Vec<Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    let runs_where = |holds: &dyn Fn(&Value) -> bool| {
        let names = rows.iter().filter(|row| holds(row)).map(|row| row["run"].as_str());
        names.collect::<std::collections::BTreeSet<_>>().len()
    };
    let total = sweep(folder.path(), &names).json();
    for total in [0, 1].map(|index| &total["signatures"][index]) {
        let problems = runs_where(&|row| row["signature"] == total["signature"] && row["severity"] != "info");
        let examined = runs_where(&|row| row["examined_rules"].as_array().unwrap().contains(&total["rule"]));
        assert_eq!([&total["runs_as_problem"], &total["runs_examined"]], [problems, examined]);
    }
}
