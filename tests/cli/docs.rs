//! What is generated or quoted in the manual stays true.

use super::*;

const SCHEMAS: [&str; 7] = ["analyze", "timeline", "pods", "logs", "revisions", "sweep", "diff"];

#[test]
fn the_page_of_rules_is_fresh() {
    let fresh = out(&["rules", "--format", "markdown"]);
    assert!(project_file("docs/rules.md") == fresh, "run: mustread rules --format markdown -o docs/rules.md");
}

#[test]
fn the_schemas_are_fresh() {
    for name in SCHEMAS {
        let path = format!("docs/schema/{name}.json");
        assert!(project_file(&path) == out(&["schema", name]), "run: mustread schema {name} > {path}");
    }
}

#[test]
fn output_validates_against_its_schema() {
    let healthy = format!("{GATHER}/host_service_logs/workers");
    for name in SCHEMAS {
        let rest: &[&str] = match name {
            "timeline" | "logs" => &["--pod", "*"],
            "diff" => &[&healthy],
            _ => &[],
        };
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:schema", serde_json::from_str(&out(&["schema", name])).unwrap()).unwrap();
        let schema = compiler.compile("urn:schema", &mut schemas).unwrap();
        let document = json(&[&[name, GATHER], rest].concat());
        schemas.validate(&document, schema).unwrap_or_else(|error| panic!("{name}: {error:#}"));
        assert!(schemas.validate(&serde_json::json!({"schema_version": "one"}), schema).is_err());
    }
}

#[test]
fn the_readme_shows_real_output() {
    let readme = project_file("README.md");
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(shown, out(&[GATHER]));
}

#[test]
fn completions_and_the_man_page_know_the_options() {
    assert!(out(&["completions", "bash"]).contains("--artifact-dir"));
    assert!(out(&["man"]).contains(r"\-\-artifact\-dir"));
}
