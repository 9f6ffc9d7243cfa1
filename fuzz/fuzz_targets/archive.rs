//! Any bytes as an input: packing, sniffing, layouts and the logs of containers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut options = mustread::Options::default();
    options.jobs = Some(1);
    if let Ok(report) = mustread::analyze(&[file.path()], &options) {
        assert!(report.findings.iter().all(|finding| !finding.evidence.is_empty()));
    }
});
