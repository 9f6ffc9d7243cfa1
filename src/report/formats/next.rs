//! What to run next, for the very input and object of a finding.

use super::escape::shell;
use super::prose;
use crate::report::documents::report::{Finding, Report};
use crate::rules;

/// The sentences of a rule's advice, with the finding's names in its commands. `next_command` stands for those
/// that run mustread.
pub fn advice(finding: &Finding) -> Vec<String> {
    let next = rules::find(&finding.rule).map_or("", |rule| rule.next);
    let sentences = next.split_inclusive(". ").filter(|sentence| !sentence.contains("`mustread "));
    let fill = |sentence: &str| {
        names(finding).into_iter().fold(
            sentence.trim_end().to_owned(),
            |text, (blank, flag, name)| match name.filter(|name| is_name(name)) {
                Some(name) => text.replace(blank, &name),
                None => text
                    .replace(&format!(" {flag} {blank}"), "")
                    .replace(blank, &blank.trim_matches(['<', '>']).to_uppercase()),
            },
        )
    };
    sentences.map(fill).collect()
}

/// The bug that it resembles, and the first thing to do.
pub fn next_sentence(finding: &Finding) -> Option<String> {
    let like = prose::like_bug(finding).map(|like| like + " ").unwrap_or_default();
    Some(format!("{like}Next: {}", advice(finding).first()?))
}

/// Each blank of a command, the flag that can be left out with it, and what fills it.
fn names(finding: &Finding) -> [(&'static str, &'static str, Option<String>); 8] {
    let (object, pod) = (finding.objects.first(), finding.pods.first());
    let fact = |key: &str| Some(finding.facts.get(key)?.as_str()?.to_owned());
    let of_nodes =
        || finding.objects.iter().find(|object| object.kind == "Node").map(|node| node.name.clone());
    let namespace = object.and_then(|object| object.namespace.clone()).or_else(|| pod?.namespace.clone());
    [
        ("<namespace>", "-n", namespace),
        ("<container>", "-c", fact("container")),
        ("<pod>", "", pod.map(|pod| pod.name.clone())),
        ("<node>", "", finding.node.clone().or_else(of_nodes)),
        ("<unit>", "", fact("unit")),
        (
            "<operand>",
            "",
            pod.and_then(|pod| Some(pod.namespace.as_ref()?.strip_prefix("openshift-")?.replace('-', ""))),
        ),
        ("<kind>", "", object.map(|object| object.kind.to_lowercase()).filter(|kind| kind != "object")),
        ("<name>", "", object.map(|object| object.name.clone())),
    ]
}

/// Anything else is no name that the API has, and might mean something to a shell or pass for a flag.
fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric()) && shell(text) == text
}

/// None for standard input, which cannot be read again, and for a redacted report, whose names are placeholders.
pub fn next_command(finding: &Finding, report: &Report) -> Option<String> {
    let inputs = (!report.redacted).then_some(report.inputs.as_slice())?;
    let is_of = |kind: &str| finding.objects.first().is_some_and(|object| object.kind == kind);
    // Only a pod whose life was seen has a UID.
    let pod = finding.pods.first().filter(|pod| is_of("Pod") && pod.uid.is_some());
    let (command, inputs, rest) = match (pod, &finding.node) {
        (Some(pod), _) => ("timeline", inputs, format!("--pod {}", shell(&pod.qualified()))),
        (None, Some(node)) if is_of("Node") => ("timeline", inputs, format!("--node {}", shell(node))),
        _ => {
            let line = &finding.evidence.first()?.citation;
            (
                "show",
                inputs.get(line.input..=line.input)?,
                format!("{} -C 10", shell(&format!("{}:{}", line.path, line.line))),
            )
        }
    };
    let inputs: Vec<String> = inputs.iter().map(|input| shell(input)).collect();
    let is_repeatable = !inputs.is_empty() && !inputs.iter().any(|input| input == "-");
    is_repeatable.then(|| format!("mustread {command} {} {rest}", inputs.join(" ")))
}
