//! The race reads the same in every form of log line.

use chrono::{NaiveDateTime, TimeDelta};
use mustread::Options;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

/// The year of the fixture, which a journal's prefix leaves out.
const YEAR: &str = "2022";
const SHORT: &str = "%b %d %H:%M:%S";

#[derive(Clone)]
struct Entry {
    time: NaiveDateTime,
    host: String,
    ident: String,
    pid: String,
    message: String,
}

fn entries() -> Vec<Entry> {
    let entry = |line: &str| {
        let time =
            NaiveDateTime::parse_from_str(&format!("{YEAR} {}", &line[..22]), "%Y %b %d %T%.f").ok()?;
        let (host, rest) = line[23..].split_once(' ')?;
        let (ident, rest) = rest.split_once('[')?;
        let (pid, message) = rest.split_once("]: ")?;
        Some(Entry { time, host: host.into(), ident: ident.into(), pid: pid.into(), message: message.into() })
    };
    journal("masters").lines().map(|line| entry(line).unwrap()).collect()
}

fn stamp(time: NaiveDateTime, format: &str) -> String {
    time.format(format).to_string()
}

impl Entry {
    fn ahead(&self, format: &str, minutes: i64) -> String {
        let Entry { host, ident, pid, message, .. } = self;
        format!("{} {host} {ident}[{pid}]: {message}", stamp(self.time + TimeDelta::minutes(minutes), format))
    }

    fn with(&self, format: &str) -> String {
        self.ahead(format, 0)
    }

    fn short(&self) -> String {
        self.with(SHORT)
    }

    fn fields(&self) -> [(&str, String); 5] {
        [
            ("__REALTIME_TIMESTAMP", self.time.and_utc().timestamp_micros().to_string()),
            ("_HOSTNAME", self.host.clone()),
            ("MESSAGE", self.message.clone()),
            ("SYSLOG_IDENTIFIER", self.ident.clone()),
            ("_PID", self.pid.clone()),
        ]
    }

    fn json(&self) -> Value {
        self.fields().into_iter().collect()
    }

    fn field_lines(&self, skip: usize, indent: &str) -> String {
        self.fields()[skip..].iter().map(|(key, value)| format!("{indent}{key}={value}\n")).collect()
    }

    /// As a kubelet with `--logging-format=json` writes it.
    fn klog_json(&self) -> Entry {
        let Some((header, rest)) = self.message.split_once("] \"").filter(|_| self.ident != "crio") else {
            return self.clone();
        };
        let time =
            NaiveDateTime::parse_from_str(&format!("{YEAR}{}", &header[1..21]), "%Y%m%d %T%.f").unwrap();
        let (message, rest) = rest.split_once('"').unwrap();
        let pod =
            |name: &str| name.split_once('/').map(|(space, name)| json!({"name": name, "namespace": space}));
        let millis = time.and_utc().timestamp_micros() as f64 / 1e3;
        let mut text = format!(r#"{{"ts":{millis},"msg":"{message}","v":2"#);
        let pairs = regex::Regex::new(r#"(\w+)=(?:"([^"]*)"|\[(.*?)\]|&\{(.*?)\}|(\S+))"#).unwrap();
        for found in pairs.captures_iter(rest) {
            let (_, [key, value]) = found.extract();
            let value = match key {
                "pod" => json!(pod(value)),
                "pods" => json!([pod(value)]),
                "event" => value.split(' ').filter_map(|field| field.split_once(':')).collect(),
                _ => json!(value),
            };
            text += &format!(r#","{key}":{value}"#);
        }
        Entry { message: text + "}", ..self.clone() }
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;")
}

type Form = (&'static str, fn(&Entry) -> String);

/// Forms that name the host and can be mixed in one paste.
const MIXABLE: &[Form] = &[
    ("short", Entry::short),
    ("short-iso", |entry| entry.with("%FT%T+0000")),
    ("short-iso-precise", |entry| entry.ahead("%FT%T%.6f+09:00", 540)),
    ("short-full", |entry| entry.with("%a %F %T UTC")),
    ("short-monotonic", |entry| entry.with("[ 84%M%.6f]")),
    ("short-delta", |entry| entry.with("[ 84%M%.6f <    0.000012>]")),
    ("short-unix", |entry| entry.with("%s%.6f")),
    ("json", |entry| entry.json().to_string()),
    ("json-sse", |entry| format!("data: {}\n", entry.json())),
    ("json-seq", |entry| format!("\u{1e}{}", entry.json())),
    ("json-pretty", |entry| format!("{:#}", entry.json())),
    ("export", |entry| entry.field_lines(0, "")),
    ("verbose", |entry| stamp(entry.time, "%a %F %T%.6f UTC [s=1]\n") + &entry.field_lines(1, "    ")),
    ("German", |entry| entry.with("Mär %d %T")),
    ("Japanese", |entry| entry.with("%-m月 %d %T")),
    ("Finnish", |entry| entry.with("maalis %d %T")),
    ("grep", |entry| format!("logs/kubelet.log:12:{}", entry.short())),
    ("quoted", |entry| format!("> {}", entry.short())),
    ("fenced", |entry| format!("```{}```", entry.short())),
    ("prose", |entry| format!("then we saw {} which is odd", entry.short())),
    ("code span", |entry| format!("then `{}`, which is odd", entry.short())),
    ("colour", |entry| entry.short().replace("installer", "\x1b[01;31m\x1b[Kinstaller\x1b[m\x1b[K")),
    ("HTML", |entry| escaped(&entry.short()) + "<br/>"),
    ("HTML twice", |entry| escaped(&escaped(&entry.short()))),
    ("no-break spaces", |entry| entry.short().replace(' ', "\u{a0}")),
    ("CRLF", |entry| entry.short() + "\r"),
    ("cut at the left", |entry| entry.short()[1..].to_owned()),
    ("klog JSON in a journal", |entry| entry.klog_json().short()),
    ("klog JSON behind grep", |entry| format!("a.log:{}", entry.klog_json().short())),
];

const OTHERS: &[Form] = &[
    ("with-unit", |entry| entry.with("%a %F %T UTC").replace("hyperkube[", "kubelet.service[")),
    ("syslog", |entry| entry.with("%b %e %T").replacen(&format!("[{}]", entry.pid), "", 1)),
    ("east of UTC", |entry| entry.ahead(SHORT, 345)),
    ("the day before", |entry| entry.ahead(SHORT, -660)),
    ("no host", |entry| entry.short().replacen(&format!(" {}", entry.host), "", 1)),
    ("cat", |entry| entry.message.clone()),
    ("klog JSON", |entry| entry.klog_json().message),
    ("container", |entry| json!({"log": entry.message, "time": stamp(entry.time, "%FT%T%.6fZ")}).to_string()),
    ("wrapped", |entry| {
        entry.short().as_bytes().chunks(80).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n")
    }),
];

fn written(form: fn(&Entry) -> String) -> String {
    entries().iter().map(|entry| form(entry) + "\n").collect()
}

#[test]
fn every_form_gives_the_same_diagnosis() {
    let expected = diagnosis(&of_file(journal("masters")));
    assert_eq!(expected["findings"][0][0], RACE);
    let (short, json) = (written(Entry::short), written(|entry| entry.json().to_string()));
    let each = MIXABLE.iter().chain(OTHERS).map(|(name, form)| (*name, written(*form).into_bytes()));
    let whole: [(&str, Vec<u8>); 9] = [
        ("reversed", short.split_inclusive('\n').rev().collect::<String>().into()),
        ("run together", short.replace('\n', "").into()),
        ("CR", short.replace('\n', "\r").into()),
        ("BOM", format!("\u{feff}{short}").into()),
        ("UTF-16", utf16(&short)),
        ("invalid UTF-8", short.lines().flat_map(|line| [line.as_bytes(), b" \xff\n"].concat()).collect()),
        ("JSON run together", json.replace('\n', "").into()),
        ("JSON with CR", json.replace('\n', "\r").into()),
        ("JSON array", entries().iter().map(Entry::json).collect::<Value>().to_string().into()),
    ];
    for (name, bytes) in each.chain(whole) {
        let report = of_file(&bytes);
        assert_eq!(diagnosis(&report), expected, "{name}");
        assert_eq!(warnings(&report), "[]", "{name}");
        assert_eq!(diagnosis(&of_folder(&[file("saved.txt", bytes)])), expected, "{name}, in a folder");
    }
}

#[test]
fn any_mix_of_forms_gives_the_same_diagnosis() {
    let (entries, expected) = (entries(), diagnosis(&of_file(journal("masters"))));
    let forms: Vec<Vec<_>> = MIXABLE.iter().map(|(_, form)| entries.iter().map(form).collect()).collect();
    let check = |choices: Vec<usize>| {
        let paste: String =
            choices.iter().enumerate().map(|(at, &form)| format!("{}\n", forms[form][at])).collect();
        prop_assert_eq!(&diagnosis(&of_file(paste)), &expected);
        Ok(())
    };
    seeded(60).run(&prop::collection::vec(0..MIXABLE.len(), entries.len()), check).unwrap();
}

#[test]
fn lines_cut_at_the_right_are_counted() {
    let report = of_file(written(|entry| entry.short().chars().take(150).collect()));
    assert!(warnings(&report).contains("could not be read reliably"), "{}", warnings(&report));
}

#[test]
fn tz_and_year_place_a_journal_that_gives_neither() {
    let mut options = Options::default();
    (options.year, options.time_zone) = (Some(2019), Some("+08:00".to_owned()));
    let line = r#"Jun 09 14:03:07 n1 kubelet[7]: I0609 14:03:07.250000 7 kubelet.go:9] "SyncLoop ADD" source="api" pods=[a/b]"#;
    assert_eq!(try_file(line, &options).unwrap()["coverage"]["span"]["from"], "2019-06-09T06:03:07.250000Z");
}
