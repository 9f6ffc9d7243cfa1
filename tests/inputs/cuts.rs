//! What is cut short invents no fault, and never passes for whole.

use mustread::Options;
use proptest::prelude::*;
use serde_json::Value;
use zip::CompressionMethod::{Deflated, Stored};

use crate::support::*;

fn errors(report: &Value) -> Vec<&Value> {
    let is_error = |finding: &&Value| matches!(finding["severity"].as_str(), Some("error" | "critical"));
    findings(report).iter().filter(is_error).map(|finding| &finding["rule"]).collect()
}

#[test]
fn a_healthy_journal_cut_at_any_line_has_no_error() {
    let whole = journal("workers");
    for (at, _) in whole.match_indices('\n') {
        for part in [&whole[..=at], &whole[at + 1..]].into_iter().filter(|part| !part.is_empty()) {
            assert!(errors(&of_file(part)).is_empty(), "{part}");
        }
    }
}

#[test]
fn healthy_journals_cut_at_any_bytes_have_no_error() {
    let files: Files = gather()
        .into_iter()
        .filter(|(name, _)| !name.contains("masters/") && !name.starts_with("namespaces/openshift-"))
        .collect();
    let check = |cuts: Vec<prop::sample::Index>| {
        let mut files = files.clone();
        let journals = files.iter_mut().filter(|(name, _)| name.ends_with("_service.log"));
        journals.zip(cuts).for_each(|((_, bytes), cut)| bytes.truncate(cut.index(bytes.len())));
        let report = of_folder(&files);
        prop_assert!(errors(&report).is_empty(), "{:?}", errors(&report));
        Ok(())
    };
    seeded(100).run(&prop::collection::vec(any::<prop::sample::Index>(), 2), check).unwrap();
}

#[test]
fn the_race_is_an_error_only_once_the_late_installer_has_started() {
    let whole = journal("masters");
    let report = of_file(&whole);
    assert_eq!(errors(&report), [RACE]);
    let started = &report["findings"][0]["from"].as_str().unwrap()[11..26];
    for (at, _) in whole.match_indices('\n') {
        let last_time = &whole[..at].lines().next_back().unwrap()[7..22];
        let expected = if last_time < started { vec![] } else { vec![RACE] };
        assert_eq!(errors(&of_file(&whole[..=at])), expected, "up to {last_time}");
    }
}

/// A cut may lose only padding. Otherwise the result is an error or is marked incomplete.
fn is_honest(archive: &[u8], length: usize, whole: &Value) -> bool {
    let Ok(report) = try_file(&archive[..length], &Options::default()) else { return true };
    report["coverage"]["complete"] == false || report == *whole
}

#[test]
fn an_archive_cut_at_any_byte_never_passes_for_whole() {
    let files = gather();
    let plain = tar(&files);
    let (first, rest) = files.split_at(2);
    let mut archives = vec![
        pax(&files),
        zip(&files, Deflated),
        zip(&[&[file("inner.zip", zip(first, Stored))], rest].concat(), Stored),
        tar(&[file("inner.tar.gz", gzip(&plain))]),
        plain.chunks(4096).flat_map(gzip).collect(),
        plain.clone(),
    ];
    archives.extend(COMPRESSIONS.map(|(_, compress)| compress(&plain)));
    for archive in &archives {
        let (whole, size) = (of_file(archive), archive.len());
        let lengths = prop_oneof![
            4 => 0..size,
            2 => (0..size / 512).prop_map(|blocks| blocks * 512),
            1 => 0..600_usize,
            1 => size - 40..size,
        ];
        let check = |length| {
            prop_assert!(is_honest(archive, length, &whole), "{length} of {size} bytes");
            Ok(())
        };
        seeded(48).run(&lengths, check).unwrap();
    }
}

#[test]
fn a_cut_archive_is_reported_with_exit_status_3() {
    let archive = gzip(&tar(&gather()));
    let (status, output) = run("gather.tar.gz", &archive[..archive.len() / 2]);
    assert!(status == 3 && output.contains("cut short"), "{status}: {output}");
}
