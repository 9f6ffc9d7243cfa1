//! Every rule against its fixtures in `fixtures/rules/<rule>/`.
//!
//! An input named `fault-*` must give the finding that `expected.json` describes under its name. An input
//! named `healthy-*` is a near miss, and must give nothing at warning or above, nor any finding of a rule
//! whose faults are all routine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn json(arguments: &[&str]) -> Value {
    let output = Command::new(env!("CARGO_BIN_EXE_mustread")).args(arguments).output().unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{arguments:?}: {}", String::from_utf8_lossy(&output.stderr)))
}

fn findings(input: &Path) -> Vec<Value> {
    let report = json(&["analyze", "--all", "--format", "json", input.to_str().unwrap()]);
    report["findings"].as_array().unwrap().clone()
}

fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| name(path).starts_with(prefix));
    paths.sort();
    paths
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn rule_folders() -> Vec<PathBuf> {
    entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/rules"), "")
}

fn expected(folder: &Path) -> Value {
    serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap()
}

/// Whether `actual` has every field of `expected`, at any depth.
fn covers(actual: &Value, expected: &Value) -> bool {
    match expected {
        Value::Object(fields) => fields.iter().all(|(key, value)| covers(&actual[key], value)),
        Value::Number(number) => actual.as_f64() == number.as_f64(),
        _ => actual == expected,
    }
}

fn assert_cites_real_lines(input: &Path, finding: &Value) {
    let evidence = finding["evidence"].as_array().unwrap();
    assert!(!evidence.is_empty(), "{input:?}: no evidence in {finding:#}");
    for citation in evidence {
        let file = if input.is_dir() { input.join(citation["path"].as_str().unwrap()) } else { input.into() };
        let content = fs::read_to_string(&file).unwrap();
        let line = content.lines().nth(citation["line"].as_u64().unwrap() as usize - 1).unwrap();
        assert!(line.contains(citation["text"].as_str().unwrap()), "{file:?} does not say {citation:#}");
    }
}

#[test]
fn each_fault_gives_its_finding_and_cites_real_lines() {
    let mut wrong = Vec::new();
    for folder in rule_folders() {
        let expected = expected(&folder);
        for input in entries(&folder, "fault-") {
            let (wanted, found) = (&expected[name(&input)], findings(&input));
            assert!(wanted["severity"].is_string(), "{input:?}: expected.json gives no severity");
            found.iter().for_each(|finding| assert_cites_real_lines(&input, finding));
            if !found.iter().any(|finding| finding["rule"] == name(&folder) && covers(finding, wanted)) {
                wrong.push(format!("{input:?}: wanted {wanted}, found {:#}", Value::from(found)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_near_miss_is_quiet() {
    let mut noise = Vec::new();
    for folder in rule_folders() {
        let is_routine =
            expected(&folder).as_object().unwrap().values().all(|fault| fault["severity"] == "info");
        let is_noise = |finding: &Value| {
            finding["severity"] != "info" || (is_routine && finding["rule"] == name(&folder))
        };
        for input in entries(&folder, "healthy-") {
            let loud = findings(&input).into_iter().filter(is_noise);
            noise.extend(loud.map(|finding| format!("{input:?}: {}", finding["summary"])));
        }
    }
    assert!(noise.is_empty(), "{}", noise.join("\n"));
}

#[test]
fn every_rule_has_a_fault_and_a_near_miss() {
    let catalogue = json(&["rules", "--format", "json"]);
    let rules = catalogue["rules"].as_array().unwrap();
    let mut ids: Vec<_> = rules.iter().map(|rule| rule["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    let folders = rule_folders();
    assert_eq!(folders.iter().map(|folder| name(folder)).collect::<Vec<_>>(), ids);
    for folder in &folders {
        assert!(
            !entries(folder, "fault-").is_empty() && !entries(folder, "healthy-").is_empty(),
            "{folder:?}"
        );
    }
}
