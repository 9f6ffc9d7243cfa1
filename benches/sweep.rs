//! Times `sweep` over 1,000 saved reports, against only reading and parsing them.
//!
//! `cargo bench --bench sweep [-- REPORT.json]`. Without a report it makes one of 300 kB from the fixture.
//! Under `cargo test` it merges a few, to show that it works.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs, hint};

use mustread::{Options, Report};

const REPORT_BYTES: usize = 300_000;

/// The fixture's report, with its findings repeated under other signatures up to a real gather's size.
fn generated() -> Result<Report, Box<dyn Error>> {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/must-gather");
    let mut report = mustread::analyze(&[fixture], &Options::default())?;
    let findings = report.findings.clone();
    for copy in 1..=REPORT_BYTES / serde_json::to_vec_pretty(&findings)?.len() {
        report.findings.extend(findings.iter().cloned().map(|mut finding| {
            finding.signature += &format!("-{copy}");
            finding
        }));
    }
    Ok(report)
}

fn main() -> Result<(), Box<dyn Error>> {
    let runs = if env::args().any(|argument| argument == "--bench") { 1000 } else { 10 };
    let report = match env::args().skip(1).find(|argument| argument.ends_with(".json")) {
        Some(path) => fs::read(path)?,
        None => serde_json::to_vec_pretty(&generated()?)?,
    };
    let folder = tempfile::tempdir()?;
    let paths: Vec<PathBuf> = (0..runs).map(|run| format!("{run}.json").into()).collect();
    paths.iter().try_for_each(|path| fs::write(folder.path().join(path), &report))?;
    println!("{runs} reports of {} kB", report.len() / 1000);

    let start = Instant::now();
    for path in &paths {
        hint::black_box(serde_json::from_slice::<Report>(&fs::read(folder.path().join(path))?)?);
    }
    let floor = start.elapsed().as_secs_f64();
    println!("read and parse, 1 thread: {floor:.2} s");

    for (name, jobs) in [("1 thread", &["--jobs", "1"][..]), ("all cores", &[])] {
        let mut sweep = Command::new(env!("CARGO_BIN_EXE_mustread"));
        sweep.current_dir(&folder).args(["sweep", "--format", "json"]).args(jobs).args(&paths);
        let start = Instant::now();
        let output = sweep.output()?;
        let time = start.elapsed().as_secs_f64();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout)?["runs"], runs);
        println!("sweep, {name}: {time:.2} s, {:.2} times that", time / floor);
    }
    Ok(())
}
