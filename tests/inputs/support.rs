//! The fixture's files, ways to pack them, and ways to run the analysis on them.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;

use mustread::Options;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::CompressionMethod;

pub type Files = Vec<(String, Vec<u8>)>;

pub const KUBELET: &str = "host_service_logs/masters/kubelet_service.log";
pub const CRIO: &str = "host_service_logs/masters/crio_service.log";
pub const RACE: &str = "installer-out-of-order";

pub fn seeded(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

fn fixture() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/must-gather"))
}

pub fn gather() -> Files {
    let found = walkdir::WalkDir::new(fixture()).sort_by_file_name().into_iter().map(Result::unwrap);
    let name = |path: &Path| path.strip_prefix(fixture()).unwrap().to_string_lossy().replace('\\', "/");
    found
        .filter(|found| found.file_type().is_file())
        .map(|found| (name(found.path()), fs::read(found.path()).unwrap()))
        .collect()
}

pub fn text(path: &str) -> String {
    fs::read_to_string(fixture().join(path)).unwrap()
}

/// One node's kubelet and CRI-O lines, in order of time. `role` is `masters` or `workers`.
pub fn journal(role: &str) -> String {
    let both = text(&KUBELET.replace("masters", role)) + &text(&CRIO.replace("masters", role));
    let mut lines: Vec<_> = both.split_inclusive('\n').filter(|line| !line.starts_with("--")).collect();
    lines.sort_by_key(|line| &line[..22]);
    lines.concat()
}

pub fn file(name: &str, content: impl AsRef<[u8]>) -> (String, Vec<u8>) {
    (name.to_owned(), content.as_ref().to_vec())
}

pub fn folder(files: &[(String, Vec<u8>)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    root
}

/// The JSON report without the input's name, or the error's message.
pub fn analyze(path: &Path, options: &Options) -> Result<Value, String> {
    let report = mustread::analyze(&[path], options).map_err(|error| error.to_string())?;
    let mut report = serde_json::to_value(report).unwrap();
    report["inputs"] = Value::Null;
    Ok(report)
}

pub fn try_file(content: impl AsRef<[u8]>, options: &Options) -> Result<Value, String> {
    analyze(&folder(&[file("input", content)]).path().join("input"), options)
}

pub fn of_file(content: impl AsRef<[u8]>) -> Value {
    try_file(content, &Options::default()).unwrap()
}

pub fn of_folder(files: &[(String, Vec<u8>)]) -> Value {
    analyze(folder(files).path(), &Options::default()).unwrap()
}

/// The command's exit status for one file, and all that it prints.
pub fn run(name: &str, content: impl AsRef<[u8]>) -> (i32, String) {
    let root = folder(&[file(name, content)]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_mustread"));
    let output = command.current_dir(root.path()).args([name, "--format", "json"]).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().unwrap()
}

/// What a report concludes, without where it read it.
pub fn diagnosis(report: &Value) -> Value {
    let keys = ["rule", "severity", "node", "pods", "facts", "from"];
    let findings: Vec<_> = findings(report).iter().map(|finding| keys.map(|key| &finding[key])).collect();
    json!({ "findings": findings, "pods": report["cluster"]["pods"] })
}

pub fn warnings(report: &Value) -> String {
    report["coverage"]["warnings"].to_string()
}

pub fn tar(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, &content[..]).unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn pax(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in files {
        tar.append_pax_extensions([("path", name.as_bytes())]).unwrap();
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, "short", &content[..]).unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn zip(files: &[(String, Vec<u8>)], method: CompressionMethod) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub type Compress = fn(&[u8]) -> Vec<u8>;
pub const COMPRESSIONS: [(&str, Compress); 4] = [("gz", gzip), ("bz2", bzip2), ("zst", zstd), ("xz", xz)];

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

/// One block of stored LZMA2 chunks with a CRC32, since the xz library is built without its encoder.
fn xz(bytes: &[u8]) -> Vec<u8> {
    let crc = |bytes: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        crc.sum().to_le_bytes()
    };
    let pad = |bytes: &mut Vec<u8>| bytes.resize(bytes.len().next_multiple_of(4), 0);
    let (flags, header) = ([0, 1], [2, 0, 0x21, 1, 16, 0, 0, 0]);
    let mut block = [&header[..], &crc(&header)].concat();
    for chunk in bytes.chunks(1 << 16) {
        block.push(1);
        block.extend(((chunk.len() - 1) as u16).to_be_bytes());
        block.extend(chunk);
    }
    block.push(0);
    let mut index = vec![0, 1];
    for mut size in [block.len() + 4, bytes.len()] {
        while size >= 0x80 {
            index.push(size as u8 | 0x80);
            size >>= 7;
        }
        index.push(size as u8);
    }
    pad(&mut block);
    pad(&mut index);
    let footer = [&(index.len() as u32 / 4).to_le_bytes()[..], &flags].concat();
    let start = [&b"\xfd7zXZ\0"[..], &flags, &crc(&flags)].concat();
    [&start[..], &block, &crc(bytes), &index, &crc(&index), &crc(&footer), &footer, b"YZ"].concat()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}
