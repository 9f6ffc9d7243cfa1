//! Packing, member order and the number of threads change nothing in the report.

use mustread::Options;
use std::io::Write;

use proptest::prelude::*;
use zip::CompressionMethod::{Bzip2, Deflated, Stored};

use crate::support::*;

#[test]
fn every_archive_and_compression_gives_the_folders_report() {
    let files = gather();
    let expected = of_folder(&files);
    assert_eq!(expected["findings"][0]["rule"], RACE);
    let plain = tar(&files);
    for archive in [&plain, &pax(&files), &zip(&files, Stored), &zip(&files, Deflated), &zip(&files, Bzip2)] {
        assert_eq!(of_file(archive), expected);
    }
    for (name, compress) in COMPRESSIONS {
        assert_eq!(of_file(compress(&plain)), expected, "{name}");
        assert_eq!(of_file(compress(&gzip(&plain))), expected, "{name} over gzip");
        let members: Vec<_> = plain.chunks(7001).flat_map(compress).collect();
        assert_eq!(of_file(members), expected, "{name} in several members");
    }
}

/// Windows packs large files so. No crate writes it, but its stored blocks are those of deflate.
#[test]
fn a_deflate64_zip_is_read() {
    let content = tar(&gather());
    let mut packed = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::none());
    packed.write_all(&content).unwrap();
    let mut archive = zip(&[file("gather.tar", packed.finish().unwrap())], Stored);
    let mut checksum = flate2::Crc::new();
    checksum.update(&content);
    let index = archive.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
    for method in [8, index + 10] {
        archive[method] = 9;
        archive[method + 6..][..4].copy_from_slice(&checksum.sum().to_le_bytes());
        archive[method + 14..][..4].copy_from_slice(&(content.len() as u32).to_le_bytes());
    }
    let report = of_file(archive);
    assert_eq!(report["coverage"]["complete"], true);
    assert_eq!(report, of_file(zip(&[file("gather.tar", content)], Stored)));
}

#[test]
fn any_order_layers_and_jobs_give_the_same_report() {
    let expected = of_folder(&gather());
    let layers = prop::collection::vec(0..COMPRESSIONS.len(), 0..3);
    let cases = (Just(gather()).prop_shuffle(), 0..3, layers, 1..6_usize);
    let check = |(files, archive, layers, jobs): (Files, i32, Vec<usize>, usize)| {
        let archive = match archive {
            0 => tar(&files),
            1 => pax(&files),
            _ => zip(&files, Deflated),
        };
        let packed = layers.iter().fold(archive, |bytes, &layer| COMPRESSIONS[layer].1(&bytes));
        let mut options = Options::default();
        options.jobs = Some(jobs);
        prop_assert_eq!(&try_file(packed, &options).unwrap(), &expected);
        Ok(())
    };
    seeded(40).run(&cases, check).unwrap();
}

#[test]
fn nested_archives_and_changed_members_give_the_same_diagnosis() {
    let files = gather();
    let expected = diagnosis(&of_folder(&files));
    type Change = fn(&str, &[u8]) -> (String, Vec<u8>);
    let each =
        |change: Change| -> Files { files.iter().map(|(name, content)| change(name, content)).collect() };
    let images = [each(|name, bytes| file(&format!("one/{name}"), bytes)), files.clone()].concat();
    let cases = [
        zip(&[file("case/gather.tar.gz", gzip(&tar(&files)))], Stored),
        gzip(&tar(&[file("gather.zip", zip(&files, Deflated))])),
        tar(&[file("outer.tar", tar(&[file("inner.tar", tar(&files))]))]),
        tar(&each(|name, bytes| file(&format!("{name}.gz"), gzip(bytes)))),
        tar(&each(|name, bytes| file(name, utf16(str::from_utf8(bytes).unwrap())))),
        zip(&each(|name, bytes| file(&name.replace('/', "\\"), bytes)), Deflated),
        pax(&each(|name, bytes| file(&format!("../../{name}"), bytes))),
        tar(&images),
    ];
    for (index, case) in cases.iter().enumerate() {
        assert_eq!(diagnosis(&of_file(case)), expected, "case {index}");
    }
}

#[test]
fn a_packing_that_is_not_read_is_named() {
    let seven = b"7z\xbc\xaf\x27\x1c\0\x04";
    for (content, name) in [(&seven[..], "7z"), (b"Rar!\x1a\x07\x01\0", "RAR"), (b"LPKSHHRH\0", "journalctl")]
    {
        let (status, output) = run("input", content);
        assert!(status == 2 && output.contains(name), "{status}: {output}");
    }
    let (status, output) = run("input", tar(&[file(KUBELET, text(KUBELET)), file("more", seven)]));
    assert!(status == 3 && output.contains("7z"), "{status}: {output}");
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    use std::os::unix::fs::symlink;
    let outside = folder(&[file("log", journal("masters"))]);
    let root = folder(&[file("worker.log", journal("workers"))]);
    symlink(outside.path().join("log"), root.path().join("kubelet_service.log")).unwrap();
    symlink(outside.path(), root.path().join("elsewhere")).unwrap();
    symlink(root.path(), root.path().join("loop")).unwrap();
    let report = analyze(root.path(), &Options::default()).unwrap();
    assert_eq!(report["cluster"]["nodes"], 1);
    assert!(warnings(&report).contains("does not follow links"));
}
