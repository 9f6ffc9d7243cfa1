//! URLs as input. Every address here is the test's own server.

use serde_json::json;

use crate::runs::{self, CART_CRASHES, SEARCH_LACKS_IMAGE, gzip, signature};
use crate::server::{Request, Server, bucket, listing, reply};
use crate::{Outcome, column};

const JOB: &str = "gs://test-platform-results-public/logs/e2e-4.16";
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
        format!("{here}/view/gs/test-platform-results-public/{RUN}"),
        format!("{here}/view/gcs/test-platform-results-public/{RUN}#1:build-log.txt%3A7"),
        format!("{here}/gcs/test-platform-results-public/{RUN}/"),
        format!("{here}/gcs/test-platform-results-public/{RUN}/artifacts/e2e"),
        format!("{here}/test-platform-results-public/{RUN}"),
        format!("gs://test-platform-results-public/{RUN}"),
    ] {
        assert_finds(&server.mustread(&[&url]), &[CART_CRASHES, SEARCH_LACKS_IMAGE]);
    }
    for Request { path, .. } in server.requests() {
        assert!(
            ["/o", "/journal", "/must-gather.tar", "/audit-logs.tar"].iter().any(|end| path.ends_with(end)),
            "{path}"
        );
    }
    assert_finds(
        &server.mustread(&[&format!("{here}/gcs/test-platform-results-public/{RUN}/{GATHER}")]),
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
        (format!("{JOB}/"), "contains several runs"),
        (format!("gs://origin-ci-private/{RUN}"), "is private"),
        (format!("gs://origin-ci-private/{RUN}/{GATHER}"), "is private"),
        (format!("gs://mistyped/{RUN}"), "no bucket mistyped"),
        (format!("gs://test-platform-results/{RUN}"), "has been closed since September 2026"),
        (format!("gs://origin-ci-test/{RUN}/{GATHER}"), "has been closed since September 2026"),
        ("gs://test-platform-results-public".to_owned(), "only a bucket"),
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
    assert_incomplete(&fetch(&server), "the download was interrupted");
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
    let (run, cache) = (format!("gs://test-platform-results-public/{RUN}"), tempfile::tempdir().unwrap());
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

fn degraded_operator() -> Vec<u8> {
    let condition = json!({"type": "Degraded", "status": "True", "message": "no route", "lastTransitionTime": "2025-11-30T09:00:00Z"});
    let operator = json!({"kind": "ClusterOperator", "metadata": {"name": "dns"}, "status": {"conditions": [condition]}});
    json!({"kind": "List", "items": [operator]}).to_string().into_bytes()
}

#[test]
fn gather_extra_stands_in_unless_a_real_must_gather_was_read() {
    let withheld = b"This file contained potentially sensitive information and has been removed.".to_vec();
    let bundle = "artifacts/e2e/ipi-install-install/artifacts/log-bundle-1.tar";
    let pod = "kind: Pod\nmetadata: {name: a, namespace: b}\n";
    let tar = |path: &str| {
        let (mut builder, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
        header.set_size(pod.len() as u64);
        builder.append_data(&mut header, path, pod.as_bytes()).unwrap();
        builder.into_inner().unwrap()
    };
    for (path, bytes, stands_in) in [
        (GATHER, withheld, true),
        (bundle, tar("log-bundle-1/resources/pods.yaml"), true),
        (GATHER, tar("must-gather/version"), true),
        (GATHER, tar("must-gather/namespaces/b/core/pods.yaml"), false),
    ] {
        let is_withheld = bytes.starts_with(b"This");
        let operators = "artifacts/e2e/gather-extra/artifacts/clusteroperators.json";
        let files = [(format!("{RUN}/{operators}"), degraded_operator()), (format!("{RUN}/{path}"), bytes)];
        let server = Server::start(move |request| bucket(&files, request));
        let outcome = server.mustread(&[&format!("gs://test-platform-results-public/{RUN}")]);
        assert_eq!(
            column(&outcome.json()["findings"], "rule").contains(&"operator-degraded"),
            stands_in,
            "{path}"
        );
        assert_eq!(outcome.out.contains("was withheld"), is_withheld);
    }
}

#[test]
fn a_presubmits_alias_leads_to_its_run() {
    let run = "pr-logs/pull/org_repo/7/e2e/1764500000000000001";
    let files = [
        (
            "pr-logs/directory/e2e/1764500000000000001.txt".to_owned(),
            format!("gs://test-platform-results-public/{run}\n").into(),
        ),
        (format!("{run}/{GATHER}"), archive()),
    ];
    let server = Server::start(move |request| bucket(&files, request));
    let link = "gs://test-platform-results-public/pr-logs/directory/e2e/1764500000000000001";
    assert_finds(&server.mustread(&[link]), &[CART_CRASHES]);
}

#[test]
fn retry_after_is_honoured_unless_it_is_too_long() {
    let began = std::time::Instant::now();
    let busy_for_two_seconds = Server::start(move |_| match began.elapsed().as_secs() {
        0..2 => reply(429, "Retry-After: 2\r\n", b""),
        _ => reply(200, "", &archive()),
    });
    assert_finds(&fetch(&busy_for_two_seconds), &[CART_CRASHES]);
    assert!(busy_for_two_seconds.requests().len() <= 2);
    fetch(&Server::start(|_| reply(503, "Retry-After: 3600\r\n", b""))).assert_refused("retry in 3600 s");
}

#[test]
fn a_retry_that_makes_progress_is_not_counted() {
    let step = archive().len() / 6;
    let server = Server::start(move |request| {
        let mut answer = if request.from.is_some() { rest(request, "") } else { reply(200, "", &archive()) };
        let left = archive().len() - request.from.unwrap_or(0);
        answer.truncate(answer.len() - left.saturating_sub(step));
        answer
    });
    assert_finds(&fetch(&server), &[CART_CRASHES]);
    assert!(server.requests().len() >= 6);
}

/// Only on Linux does `SSL_CERT_FILE` choose whom to trust.
#[cfg(target_os = "linux")]
#[test]
fn a_download_over_tls_needs_a_trusted_certificate() {
    use std::io::{BufRead, BufReader, Write};
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
    let config =
        rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config =
        std::sync::Arc::new(config.with_single_cert(vec![identity.cert.der().clone()], key).unwrap());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/must-gather.tar", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream =
                rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket);
            BufReader::new(&mut stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = stream.write_all(&reply(200, "", &archive()));
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let trusting = |pem: String| {
        std::fs::write(folder.path().join("roots.pem"), pem).unwrap();
        let mut command = crate::command(folder.path());
        crate::finish(
            command.args([&url, "-f", "json"]).env("SSL_CERT_FILE", "roots.pem").env_remove("SSL_CERT_DIR"),
        )
    };
    assert_finds(&trusting(identity.cert.pem()), &[CART_CRASHES]);
    let stranger = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    trusting(stranger.cert.pem()).assert_refused("certificate");
}
