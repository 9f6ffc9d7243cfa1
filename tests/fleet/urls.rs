//! URLs as input. Every address here is the test's own server.

use crate::runs::{self, CART_CRASHES, SEARCH_LACKS_IMAGE, gzip, signature};
use crate::server::{Request, Server, bucket, listing, reply};
use crate::{Outcome, column};

const JOB: &str = "gs://test-platform-results/logs/e2e-4.16";
const RUN: &str = "logs/e2e-4.16/1764500000000000001";
const GATHER: &str = "artifacts/e2e/gather-must-gather/artifacts/must-gather.tar";

fn archive() -> Vec<u8> {
    runs::archive(1, &[CART_CRASHES])
}

/// A whole run, one with only a journal, and one that gathered nothing.
fn files() -> Vec<(String, Vec<u8>)> {
    let journal = |seed| gzip(runs::journal(seed, &[SEARCH_LACKS_IMAGE]).as_bytes());
    let node = "artifacts/e2e/gather-extra/artifacts/nodes/worker a/journal";
    [
        (1, "artifacts/e2e/gather-audit-logs/artifacts/audit-logs.tar", b"large".to_vec()),
        (1, node, journal(2)),
        (1, GATHER, archive()),
        (1, "build-log.txt", b"the lease was lost\n".to_vec()),
        (1, "started.json", b"{}".to_vec()),
        (2, node, journal(3)),
        (3, "build-log.txt", b"no quota\n".to_vec()),
    ]
    .map(|(run, path, bytes)| (format!("logs/e2e-4.16/176450000000000000{run}/{path}"), bytes))
    .into()
}

fn store() -> Server {
    let files = files();
    Server::start(move |request| bucket(&files, request))
}

fn fetch(server: &Server) -> Outcome {
    server.mustread(&[&format!("{}/must-gather.tar", server.url)])
}

fn cut(mut reply: Vec<u8>) -> Vec<u8> {
    reply.truncate(reply.len() - 200);
    reply
}

fn rest(request: &Request, headers: &str) -> Vec<u8> {
    let (whole, from) = (archive(), request.from.unwrap());
    let range = format!("Content-Range: bytes {from}-{}/{}\r\n{headers}", whole.len() - 1, whole.len());
    reply(206, &range, &whole[from..])
}

#[track_caller]
fn assert_finds(outcome: &Outcome, faults: &[runs::Fault]) {
    let report = outcome.json();
    let mut found = column(&report["findings"], "signature");
    found.sort_unstable();
    assert_eq!(found, faults.iter().copied().map(signature).collect::<Vec<_>>());
    assert_eq!(outcome.code, 0, "{}", report["coverage"]);
}

#[track_caller]
fn assert_incomplete(outcome: &Outcome, message: &str) {
    assert!(
        outcome.code == 3 && outcome.out.contains(message),
        "{}: {}{}",
        outcome.code,
        outcome.out,
        outcome.err
    );
}

#[test]
fn a_direct_link_is_read_and_its_secrets_stay_out_of_the_report() {
    let server = Server::start(|_| reply(200, "", &archive()));
    let url = format!("{}/must-gather.tar?sig=hunter2", server.url.replace("//", "//me:hunter2@"));
    let outcome = server.mustread(&[&url]);
    assert_finds(&outcome, &[CART_CRASHES]);
    assert!(!outcome.out.contains("hunter2"));
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn every_link_to_a_run_finds_its_gather_and_journals_through_a_paged_listing() {
    let server = store();
    let here = &server.url;
    for url in [
        format!("{here}/view/gs/test-platform-results/{RUN}"),
        format!("{here}/view/gcs/origin-ci-test/{RUN}#1:build-log.txt%3A7"),
        format!("{here}/gcs/test-platform-results/{RUN}/"),
        format!("{here}/gcs/test-platform-results/{RUN}/artifacts/e2e"),
        format!("{here}/test-platform-results/{RUN}"),
        format!("gs://test-platform-results/{RUN}"),
    ] {
        assert_finds(&server.mustread(&[&url]), &[CART_CRASHES, SEARCH_LACKS_IMAGE]);
    }
    for Request { path, .. } in server.requests() {
        assert!(["/o", "/journal", "/must-gather.tar"].iter().any(|end| path.ends_with(end)), "{path}");
    }
    assert_finds(
        &server.mustread(&[&format!("{here}/gcs/test-platform-results/{RUN}/{GATHER}")]),
        &[CART_CRASHES],
    );
    assert_finds(&server.mustread(&[&format!("{JOB}/1764500000000000002")]), &[SEARCH_LACKS_IMAGE]);
}

#[test]
fn a_listing_may_come_compressed() {
    let server = Server::start(|request| match request.path.ends_with("/o") {
        true => reply(200, "Content-Encoding: gzip\r\n", &gzip(&listing(&files(), request))),
        false => bucket(&files(), request),
    });
    assert_finds(&server.mustread(&[&format!("{JOB}/1764500000000000002")]), &[SEARCH_LACKS_IMAGE]);
}

#[test]
fn each_link_that_leads_nowhere_has_its_own_message() {
    let server = store();
    for (url, message) in [
        (format!("{JOB}/1764500000000000009"), "no such run"),
        (format!("{JOB}/1764500000000000003"), "no must-gather"),
        (format!("{JOB}/"), "holds several runs"),
        (format!("gs://origin-ci-private/{RUN}"), "is private"),
        (format!("gs://origin-ci-private/{RUN}/{GATHER}"), "is private"),
        (format!("gs://mistyped/{RUN}"), "no bucket mistyped"),
        ("gs://test-platform-results".to_owned(), "only a bucket"),
        (format!("{}/must-gather.tar", server.url), "no such file (HTTP 404)"),
    ] {
        server.mustread(&[&url]).assert_refused(message);
    }
    Server::start(|_| reply(200, "", b"<html>"))
        .mustread(&[&format!("{JOB}/1")])
        .assert_refused("listing could not be read");
}

#[test]
fn a_dropped_download_resumes_through_a_redirect() {
    let server = Server::start(|request| match (request.path.as_str(), request.from) {
        ("/moved", None) => cut(reply(200, "ETag: \"a\"\r\n", &archive())),
        ("/moved", Some(_)) => rest(request, "ETag: \"a\"\r\n"),
        _ => reply(302, "Location: /moved\r\n", b""),
    });
    assert_finds(&fetch(&server), &[CART_CRASHES]);
    assert_eq!(server.requests().last().unwrap().from, Some(archive().len() - 200));
}

#[test]
fn a_busy_server_that_ignores_ranges_is_read_whole() {
    let server = Server::start(|request| match request.number {
        0 => reply(503, "", b""),
        1 => cut(reply(200, "", &archive())),
        _ => reply(200, "", &archive()),
    });
    assert_finds(&fetch(&server), &[CART_CRASHES]);
}

#[test]
fn a_download_that_keeps_breaking_is_reported_as_incomplete() {
    let server = Server::start(|_| cut(reply(200, "", &archive())));
    assert_incomplete(&fetch(&server), "the download broke");
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_server_that_never_answers_is_given_up() {
    let server = Server::start(|_| Vec::new());
    fetch(&server).assert_refused("failed 4 times");
}

#[test]
fn an_endless_redirect_is_given_up() {
    fetch(&Server::start(|_| reply(302, "Location: /again\r\n", b""))).assert_refused("redirect");
}

#[test]
fn parts_of_two_versions_are_not_joined() {
    for header in ["ETag", "Last-Modified"] {
        let server = Server::start(move |request| match request.from {
            None => cut(reply(200, &format!("{header}: 1\r\n"), &archive())),
            Some(_) => rest(request, &format!("{header}: 2\r\n")),
        });
        assert_incomplete(&fetch(&server), "changed on the server");
        assert_eq!(server.requests().len(), 2, "asking again cannot help");
    }
}

#[test]
fn a_run_that_lacks_a_listed_file_is_incomplete_and_is_not_cached() {
    let server = Server::start(|request| match request.path.ends_with("/journal") {
        true => reply(404, "", b""),
        false => bucket(&files(), request),
    });
    let (run, cache) = (format!("gs://test-platform-results/{RUN}"), tempfile::tempdir().unwrap());
    assert_incomplete(&server.mustread(&[&run]), "HTTP 404");
    assert_eq!(server.mustread(&["sweep", &run, "--cache", cache.path().to_str().unwrap()]).code, 3);
    assert_eq!(std::fs::read_dir(&cache).unwrap().count(), 0);
}

#[test]
fn a_sweep_of_links_searches_build_logs_and_fetches_a_cached_run_once() {
    let (server, cache) = (store(), tempfile::tempdir().unwrap());
    let [a, b, gone] = [1, 2, 9].map(|run| format!("{JOB}/176450000000000000{run}"));
    let args =
        ["sweep", &a, &b, &gone, "--grep", "lease was lost", "--cache", cache.path().to_str().unwrap()];
    let total = server.mustread(&args).json();
    assert_eq!(column(&total["unreadable"], "run"), [&gone]);
    let pattern =
        total["signatures"].as_array().unwrap().iter().find(|total| total["rule"] == "grep").unwrap();
    assert_eq!([&pattern["runs"], &pattern["runs_examined"]], [1, 2]);
    let before = server.requests().len();
    assert_eq!(server.mustread(&args).json(), total);
    assert_eq!(server.requests().len(), before + 1, "only the missing run is looked up again");
}

#[test]
fn a_proxy_is_taken_from_the_environment() {
    let (origin, proxy) =
        (Server::start(|_| reply(200, "", &archive())), Server::start(|_| reply(403, "", b"")));
    let run = |exempt: &str| {
        let mut command = crate::command(std::path::Path::new("."));
        command.env("HTTP_PROXY", &proxy.url).env("NO_PROXY", exempt);
        crate::finish(command.args([&format!("{}/a.tar", origin.url), "--storage-url", &origin.url])).code
    };
    assert_eq!((run(""), origin.requests().len()), (2, 0));
    assert!(!proxy.requests().is_empty());
    assert_eq!(run("127.0.0.1"), 0);
}
