//! Finds which row of `CAUSES` an error text shows.

use std::ops::Range;
use std::sync::LazyLock;

use super::phrases::Phrases;
use super::scan::span;
use crate::model::{CAUSES, Cause, Sign, Step};

/// Every phrase of the table, so that a text is searched once.
struct Finder {
    phrases: Phrases,
    /// For each row and sign, the lists that must all be found.
    needed: Vec<Vec<Range<usize>>>,
}

static FINDER: LazyLock<Finder> = LazyLock::new(|| {
    let mut lists: Vec<&[&str]> = Vec::new();
    let mut add = |own: &[&'static [&'static str]]| {
        lists.extend(own);
        lists.len() - own.len()..lists.len()
    };
    let mut of_sign = |sign: &Sign| match *sign {
        Sign::Says(list) | Sign::SaysOfApi(list) | Sign::Hints(list) => add(&[list]),
        Sign::SaysBoth(one, other) => add(&[one, other]),
    };
    let needed = CAUSES.iter().map(|row| row.signs.iter().map(&mut of_sign).collect()).collect();
    Finder { phrases: Phrases::new(lists), needed }
});

pub fn cause_of(step: Step, error: &str) -> Cause {
    first_shown(step, error, || calls_api_server(error))
}

/// Whether an error has a phrase of this cause, whatever else it shows.
pub fn mentions(error: &str, cause: Cause) -> bool {
    let says = |sign: &Sign| matches!(sign, Sign::Says(phrases) if phrases.iter().any(|phrase| error.contains(phrase)));
    CAUSES[cause as usize].signs.iter().any(says)
}

/// For an error of which only its words tell what failed.
pub fn cause_in(error: &str) -> Option<Cause> {
    const STEPS: [(&str, Step); 5] = [
        ("nodes are available", Step::Schedule),
        ("pull", Step::Pull),
        ("sandbox", Step::Sandbox),
        ("MountVolume", Step::Mount),
        ("", Step::Exit),
    ];
    let causes =
        STEPS.into_iter().filter(|(word, _)| error.contains(word)).map(|(_, step)| cause_of(step, error));
    causes.into_iter().find(|cause| !matches!(cause, Cause::Unknown | Cause::Cancelled | Cause::Timeout))
}

/// For the error of a call that is known to be to the API server.
pub fn cause_of_api_call(error: &str) -> Cause {
    first_shown(Step::ApiCall, error, || true)
}

fn first_shown(step: Step, error: &str, is_of_api: impl Fn() -> bool) -> Cause {
    let matches = FINDER.phrases.found_in(error).filter(|(_, place)| !is_in_name(error, place.clone()));
    let found: Vec<usize> = matches.map(|(list, _)| list).collect();
    let first = |counts: &dyn Fn(&Sign) -> bool| {
        step.causes().find(|row| {
            let mut signs = row.signs.iter().zip(&FINDER.needed[row.cause as usize]);
            signs.any(|(sign, needed)| needed.clone().all(|list| found.contains(&list)) && counts(sign))
        })
    };
    let is_firm = |sign: &Sign| match sign {
        Sign::Says(_) | Sign::SaysBoth(..) => true,
        Sign::SaysOfApi(_) => is_of_api(),
        Sign::Hints(_) => false,
    };
    first(&is_firm)
        .or_else(|| first(&|sign| matches!(sign, Sign::Hints(_))))
        .map_or(Cause::Unknown, |row| row.cause)
}

/// The names that users choose are in lower case and have no spaces, so only such a phrase can lie in one.
fn is_in_name(error: &str, phrase: Range<usize>) -> bool {
    let (before, after) =
        (error[..phrase.start].trim_end_matches('\\'), error[phrase.end..].trim_start_matches('\\'));
    let joins = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_' | '/');
    let goes_on = after.starts_with(joins)
        || after.strip_prefix(['.', ':', '@']).is_some_and(|rest| rest.starts_with(joins));
    let is_quoted = before.ends_with('"') && after.starts_with('"');
    error[phrase].bytes().all(|byte| byte.is_ascii_lowercase())
        && (before.ends_with(joins) || before.ends_with('.') || goes_on || is_quoted)
}

fn calls_api_server(error: &str) -> bool {
    error.split("://").skip(1).any(|url| {
        let url = span(url, |byte| !matches!(byte, b' ' | b'"' | b'\\' | b'?')).0;
        let (address, path) = url.split_once('/').unwrap_or((url, ""));
        is_api_address(address) || (is_api_path(path) && !is_other_service(address))
    })
}

/// The API's Service has the first address of its network.
fn is_api_address(address: &str) -> bool {
    ["api-int.", "kubernetes.default"].iter().any(|start| address.starts_with(start))
        || [":6443", ".0.1:443", "::1]:443"].iter().any(|end| address.ends_with(end))
            && !address.starts_with("127.0.0.1:443")
}

/// A Service's name, or a port that only an application would use.
fn is_other_service(address: &str) -> bool {
    let (host, port) =
        address.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).unwrap_or((address, "443"));
    host.ends_with(".svc") || host.contains(".svc.") || !matches!(port, "443" | "8443")
}

/// Any application may have `/api/v1/`. Only Kubernetes goes on with these.
fn is_api_path(path: &str) -> bool {
    const CORE: [&str; 9] = [
        "namespaces",
        "nodes",
        "pods",
        "services",
        "endpoints",
        "configmaps",
        "secrets",
        "events",
        "persistentvolumes",
    ];
    let mut parts = path.split('/');
    match (parts.next(), parts.next(), parts.next()) {
        (Some("api"), Some("v1"), Some(resource)) => CORE.contains(&resource),
        (Some("apis"), Some(group), _) => {
            group.contains('.') || matches!(group, "apps" | "batch" | "policy" | "autoscaling")
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_shows_a_cause_of_each_step_that_its_row_names() {
        for (row, step) in CAUSES.iter().flat_map(|row| row.steps.iter().map(move |step| (row, *step))) {
            for sign in row.signs {
                let errors: Vec<String> = match *sign {
                    Sign::Says(list) | Sign::Hints(list) => {
                        list.iter().map(|phrase| format!("x: {phrase} y")).collect()
                    }
                    Sign::SaysBoth(one, other) => {
                        one.iter().map(|phrase| format!("{phrase} {}", other[0])).collect()
                    }
                    Sign::SaysOfApi(list) => {
                        list.iter().map(|phrase| format!("https://h:6443/x: {phrase}")).collect()
                    }
                };
                errors
                    .iter()
                    .for_each(|error| assert_eq!(cause_of(step, error), row.cause, "{step:?}: {error}"));
            }
        }
    }

    #[test]
    fn a_network_error_is_the_apis_only_with_its_address() {
        let refused = |url| cause_of(Step::Exit, &format!("Get \"{url}\": dial tcp: connection refused"));
        assert_eq!(refused("https://h:443/api/v1/pods"), Cause::ApiUnreachable);
        for api in
            ["https://172.30.0.1:443/version", "https://[fd02::1]:443/api", "https://api-int.x:6443/healthz"]
        {
            assert_eq!(refused(api), Cause::ApiUnreachable, "{api}");
        }
        for own in [
            "https://h:443/healthz",
            "https://h/api/v1/orders",
            "http://a.b.svc:80/api/v1/nodes",
            "https://h/apis/v2/a",
            "http://h:9090/api/v1/events",
        ] {
            assert_eq!(refused(own), Cause::Unknown, "{own}");
        }
    }

    #[test]
    fn a_name_is_no_phrase() {
        for image in
            ["r.example/denied/web:1", "r.example/timeout-probe", "\"unauthorized\"", "r.example/a/timeout:2"]
        {
            assert_eq!(
                cause_of(Step::Pull, &format!("reading {image}: bad gateway")),
                Cause::Unknown,
                "{image}"
            );
        }
        assert_eq!(cause_of(Step::Pull, "reading r.example/web:1: denied: no access"), Cause::Unauthorized);
    }

    #[test]
    fn the_most_specific_cause_wins() {
        let error = "failed to create pod network sandbox k8s_a: no IP addresses available in range set";
        assert_eq!(cause_of(Step::Sandbox, error), Cause::IpExhausted);
        assert_eq!(cause_of(Step::Mount, "secret \"tls\" not found"), Cause::SecretMissing);
        assert_eq!(
            cause_of(Step::Pull, "pinging container registry r: i/o timeout"),
            Cause::RegistryUnreachable
        );
    }
}
