//! Finds the evidence among a CI run's artifacts.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;
use serde::Deserialize;

use super::download::Client;
use super::link::{Place, is_build_id};
use crate::input::classify::{Handling, classify, member};
use crate::input::reading::Reading;
use crate::input::stream::Stream;
use crate::model::Role;

const MAX_PAGES: usize = 2000;
const PAGE_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    #[serde(default)]
    items: Vec<Item>,
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
struct Item {
    name: String,
    size: Option<String>,
}

/// The files of a run that are worth reading, each with its address.
pub fn evidence(
    client: &Client,
    storage: &str,
    run: &Place,
    reading: &Reading,
) -> io::Result<Vec<(Stream, String)>> {
    let run = &follow_alias(client, storage, run)?;
    let files = list(client, storage, run)?;
    if files.is_empty() {
        return Err(io::Error::other(format!(
            "no such run: gs://{}/{} is empty (old runs are deleted)",
            run.bucket, run.path
        )));
    }
    let wanted =
        files.into_iter().filter_map(|path| Some((is_spare(&path, &run.join(&path).path, reading)?, path)));
    let wanted: BTreeSet<(bool, String)> = wanted.collect();
    if wanted.is_empty() {
        return Err(io::Error::other(
            "the run has no must-gather and no gather-extra journals; it may have failed before its gather steps",
        ));
    }
    let stream = |(is_spare, path): (bool, String)| {
        let url = run.join(&path).url(storage);
        (Stream { path, is_input: false, is_spare }, url)
    };
    Ok(wanted.into_iter().map(stream).collect())
}

/// None for a file that is never read.
fn is_spare(path: &str, full: &str, reading: &Reading) -> Option<bool> {
    let file = path.rsplit('/').next().unwrap_or(path);
    let is_gather = (file.starts_with("must-gather") || file.starts_with("log-bundle"))
        && (file.contains(".tar") || file.ends_with(".tgz"));
    match classify(full) {
        _ if is_gather || (reading.every_log && file == "build-log.txt") => Some(false),
        _ if reading.fetches_audit_logs && file.starts_with("audit-logs.tar") => Some(false),
        Handling::Read(Role::Journal) => Some(false),
        Handling::Read(role @ (Role::Objects | Role::ContainerLog(_))) if full.contains("gather-extra/") => {
            (role == Role::Objects || (reading.claims)(&member(0, path, full, role))).then_some(true)
        }
        _ => None,
    }
}

/// Prow keeps a presubmit under its pull request. `pr-logs/directory/JOB/ID.txt` holds the address.
fn follow_alias(client: &Client, storage: &str, run: &Place) -> io::Result<Place> {
    const LONGEST_ADDRESS: u64 = 4096;
    let names: Vec<&str> = run.path.split('/').collect();
    let ["pr-logs", "directory", job, id, below @ ..] = &names[..] else { return Ok(run.clone()) };
    let alias =
        Place { bucket: run.bucket.clone(), path: format!("pr-logs/directory/{job}/{id}.txt") }.url(storage);
    let body = match client.download(&alias) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(run.clone()),
        body => body.map_err(|error| explain_refusal(error, &alias))?,
    };
    let address = io::read_to_string(unpacked(body)?.take(LONGEST_ADDRESS))?;
    let (bucket, path) = (address.trim().strip_prefix("gs://").and_then(|rest| rest.split_once('/')))
        .ok_or_else(|| io::Error::other(format!("{id}.txt does not contain the address of a run")))?;
    let target = Place { bucket: bucket.to_owned(), path: path.trim_end_matches('/').to_owned() };
    Ok(below.iter().fold(target, |place, name| place.join(name)))
}

/// OpenShift CI closed its bucket in September 2026, and copied nothing to the new one.
pub fn explain_refusal(error: io::Error, url: &str) -> io::Error {
    match error.kind() == io::ErrorKind::PermissionDenied && url.contains("/test-platform-results/") {
        true => io::Error::other(
            "the bucket test-platform-results has been closed since September 2026, and newer runs are in test-platform-results-public; for an older run, log in to the CI's archive, download the must-gather and pass its path",
        ),
        false => error,
    }
}

/// The folder of the run that a path leads into, where it starts above one: at a job or a pull request.
fn run_of(path: &str) -> Option<&str> {
    let run = path.split_once("/artifacts/").or_else(|| path.rsplit_once("/started.json"))?.0;
    run.rsplit('/').next().is_some_and(is_build_id).then_some(run)
}

/// Every request accepts gzip, so any answer may come packed.
fn unpacked<'r>(body: impl Read + 'r) -> io::Result<Box<dyn Read + 'r>> {
    let mut body = BufReader::new(body);
    let is_packed = body.fill_buf()?.first() == Some(&0x1f);
    Ok(if is_packed { Box::new(GzDecoder::new(body)) } else { Box::new(body) })
}

fn read_page(body: impl Read) -> io::Result<Page> {
    Ok(serde_json::from_reader(BufReader::new(unpacked(body)?.take(PAGE_BYTES)))?)
}

fn list(client: &Client, storage: &str, folder: &Place) -> io::Result<Vec<String>> {
    let prefix = format!("{}/", folder.path);
    let (mut files, mut token, mut first_run) = (Vec::new(), None, None);
    for _ in 0..MAX_PAGES {
        let url = folder.listing_url(storage, token.as_deref());
        let body = client.download(&url).map_err(|error| explain_refusal(error, &url)).map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => io::Error::other(format!(
                "the bucket {} is private, and mustread sends no credentials; download the must-gather yourself and pass its path",
                folder.bucket
            )),
            io::ErrorKind::NotFound => io::Error::other(format!("no such run: there is no bucket {}", folder.bucket)),
            _ => error,
        })?;
        let page = read_page(body).map_err(|error| {
            io::Error::other(format!("the storage server's listing could not be read: {error}"))
        })?;
        let filled = page.items.into_iter().filter(|item| item.size.as_deref() != Some("0"));
        for path in filled.filter_map(|item| item.name.strip_prefix(&prefix).map(str::to_owned)) {
            if let Some(run) = run_of(&path)
                && first_run.get_or_insert_with(|| run.to_owned()) != run
            {
                return Err(io::Error::other(
                    "this folder contains several runs, each a different cluster; pass a link to one run, or pass each run's link to `mustread sweep`",
                ));
            }
            files.push(path);
        }
        token = page.next_page_token.filter(|token| !token.is_empty());
        if token.is_none() {
            return Ok(files);
        }
    }
    Err(io::Error::other(format!(
        "the listing is longer than the limit of {MAX_PAGES} pages; pass a link to one run"
    )))
}
