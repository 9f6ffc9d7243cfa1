//! The command line. Help, shell completions and the man page all come from here.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::model::Severity;
use crate::query::Paging;
use crate::query::calls::By;
use crate::query::show::CitedLine;
use crate::report::Moment;
use crate::timeline::Zone;

const AFTER_HELP: &str = "\
Examples:
  mustread must-gather.tar                          the diagnosis
  mustread timeline must-gather.tar --pod 'etcd-*'  a timeline of some pods
  mustread get must-gather.tar co                   the objects of one kind
  mustread must-gather.tar --format markdown        a comment for a bug

Exit status:
  0  the input was read and reported on, whatever was found
  1  a finding reached --fail-on
  2  bad usage, or an input that is missing or in no known format
  3  reported, but an input was cut short or corrupt, or with --fail-on the verdict is inconclusive
     (1 wins over 3)";

/// Diagnoses an OpenShift must-gather: rebuilds every pod's lifecycle, and reports each problem with its evidence.
///
/// With no command, it runs `analyze`.
#[derive(Parser)]
#[command(name = "mustread", version, max_term_width = 100, after_help = AFTER_HELP)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub analyze: Analyze,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report what went wrong, worst first, and what the input covers
    Analyze(Analyze),
    /// Chart the chosen pods and nodes, and list their events in time order
    Timeline(Timeline),
    /// List every pod, including deleted ones, with how long it took to start and to stop
    Pods(Pods),
    /// Search journals, container logs and Events, and print the lines in time order
    Logs(Logs),
    /// Show each static-pod installer and manifest write, by component and node
    Revisions(View),
    /// Summarise the cluster, list the objects of one kind, or print one object in full
    Get(Get),
    /// Print a cited line, with the lines around it
    Show(Show),
    /// List who changed what, and when
    Changes(Changes),
    /// Count the calls in the audit logs, by user, resource, verb or code
    Audit(Audit),
    /// Run a Model Context Protocol (MCP) server that lets an AI assistant query the inputs
    #[cfg(feature = "mcp")]
    Mcp(Mcp),
    /// List the rules
    Rules(Catalogue),
    /// Explain what a rule means, what it can be confused with, and what to check next
    Explain {
        /// A rule's id, as `mustread rules` lists them
        rule: String,
        #[command(flatten)]
        catalogue: Catalogue,
    },
    /// Count how many runs have each problem, by its signature
    Sweep(Sweep),
    /// Show the problems and errors that are in a failing run but not in a passing one
    Diff(Diff),
    /// Print the JSON Schema of a command's output
    Schema {
        /// The command
        #[arg(value_enum, default_value = "analyze")]
        of: Documented,
    },
    /// Print a shell completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct Analyze {
    #[command(flatten)]
    pub cluster: OneCluster,
    /// The report format
    #[arg(short, long, value_enum, default_value = "text")]
    pub format: ReportFormat,
    /// Also show routine findings, and error lines that no rule recognises
    #[arg(short, long)]
    pub all: bool,
    /// Print each cited line in full (text only)
    #[arg(short, long)]
    pub lines: bool,
    /// Keep only this rule's findings; may be repeated
    #[arg(long, help_heading = "Filters")]
    pub rule: Vec<String>,
    /// Exit with 1 if a finding is this severe or worse
    #[arg(long, value_name = "SEVERITY", help_heading = "For CI")]
    pub fail_on: Option<Severity>,
    /// Also write the JUnit, HTML, interval, JSON and Markdown files into this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "For CI")]
    pub artifact_dir: Option<PathBuf>,
    /// The name of the JUnit suite
    #[arg(long, value_name = "NAME", default_value = "mustread", help_heading = "For CI")]
    pub junit_suite: String,
    /// Report findings to JUnit as flakes, not as failures
    #[arg(long, help_heading = "For CI")]
    pub junit_flakes: bool,
}

#[derive(Args)]
pub struct View {
    #[command(flatten)]
    pub cluster: OneCluster,
    #[command(flatten)]
    pub paging: Paging,
    /// The output format
    #[arg(short, long, value_enum, default_value = "text")]
    pub format: DataFormat,
}

#[derive(Args)]
pub struct Timeline {
    #[command(flatten)]
    pub view: View,
    /// Show every event, even without --pod (text only)
    #[arg(short, long)]
    pub all: bool,
}

#[derive(Args)]
pub struct Pods {
    #[command(flatten)]
    pub view: View,
    /// The order of the rows
    #[arg(long, value_enum, default_value = "name")]
    pub sort: PodOrder,
}

#[derive(Args)]
pub struct Logs {
    #[command(flatten)]
    pub view: View,
    /// Keep only the lines that match
    #[arg(long, value_name = "REGEX")]
    pub grep: Option<regex::Regex>,
    /// Search only this kind of log; may be repeated
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    pub source: Vec<crate::logs::Source>,
    /// Show lines that differ only in numbers once, with their count
    #[arg(long)]
    pub fold: bool,
    /// Also print this many lines before and after each --grep match
    #[arg(
        short = 'C',
        long,
        value_name = "N",
        default_value_t = 0,
        hide_default_value = true,
        requires = "grep"
    )]
    pub context: u16,
    /// Print only the last lines
    #[arg(long, value_name = "N", conflicts_with_all = ["limit", "offset"])]
    pub tail: Option<usize>,
    /// Prefix each line with its file and line number
    #[arg(long)]
    pub places: bool,
}

#[derive(Args)]
pub struct Get {
    /// An archive, a folder, a file, a URL, or `-` for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    pub input: PathBuf,
    /// KIND or KIND/NAME, by any of kubectl's names: co, deploy, machines.machine.openshift.io
    pub kind: Option<String>,
    /// One object's name
    pub name: Option<String>,
    /// Only this namespace
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Only objects with these labels, such as app=web,tier!=db
    #[arg(short = 'l', long)]
    pub selector: Option<String>,
    /// The output format; yaml prints one object as it was gathered
    #[arg(short, long, value_enum, default_value = "text")]
    pub format: ObjectFormat,
    #[command(flatten)]
    pub paging: Paging,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Show {
    /// An archive, a folder, a file, a URL, or `-` for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    pub input: PathBuf,
    /// PATH:LINE, as a report prints it
    pub place: CitedLine,
    /// How many lines to print before and after it
    #[arg(short = 'C', long, value_name = "N", default_value_t = 5)]
    pub context: u64,
    /// The output format
    #[arg(short, long, value_enum, default_value = "text")]
    pub format: DataFormat,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Changes {
    #[command(flatten)]
    pub view: View,
    /// Only changes to this KIND or KIND/NAME
    #[arg(long)]
    pub object: Option<String>,
    /// Only changes by users whose name contains this text
    #[arg(long)]
    pub user: Option<String>,
    /// Also list changes made by the cluster's own components
    #[arg(short, long)]
    pub all: bool,
}

#[derive(Args)]
pub struct Audit {
    #[command(flatten)]
    pub view: View,
    /// How to group the calls
    #[arg(long, value_enum, default_value = "user")]
    pub by: By,
}

#[cfg(feature = "mcp")]
#[derive(Args)]
pub struct Mcp {
    /// An archive, a folder, a file or a URL; each is treated as a separate cluster
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ObjectFormat {
    Text,
    Json,
    Yaml,
}

#[derive(Args)]
pub struct Catalogue {
    /// The output format
    #[arg(short, long, value_enum, default_value = "text")]
    pub format: ProseFormat,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Sweep {
    /// A must-gather, a link to a CI run, or a saved JSON report; each is treated as a separate cluster
    #[arg(value_name = "RUN", required_unless_present = "from_file", value_hint = ValueHint::AnyPath)]
    pub runs: Vec<PathBuf>,
    /// Read more runs from this file, one per line; `-` is standard input
    #[arg(long, value_name = "LIST", value_hint = ValueHint::FilePath)]
    pub from_file: Option<PathBuf>,
    /// Count this pattern in all logs, as a signature of its own; may be repeated
    #[arg(long, value_name = "REGEX")]
    pub grep: Vec<regex::Regex>,
    /// Keep each run's result in this folder, and reuse it
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cache: Option<PathBuf>,
    /// The output format
    #[arg(short, long, value_enum, default_value = "text")]
    pub format: SweepFormat,
    /// Show routine signatures too
    #[arg(short, long)]
    pub all: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Diff {
    /// The run that passed: a must-gather, a link to a CI run, or a saved JSON report
    #[arg(value_hint = ValueHint::AnyPath)]
    pub good: PathBuf,
    /// The run that failed
    #[arg(value_hint = ValueHint::AnyPath)]
    pub bad: PathBuf,
    /// The output format
    #[arg(short, long, value_enum, default_value = "text")]
    pub format: ProseFormat,
    /// Show routine signatures too, and every error that differs
    #[arg(short, long)]
    pub all: bool,
    /// Exit with 1 if a new or worse signature is this severe or worse
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct OneCluster {
    /// An archive, a folder, a log, a URL, or `-` for standard input; several are read as one cluster
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// A name, NAMESPACE/NAME, a glob, an IP, or 8 or more hex digits of a UID or an id; may be repeated
    #[arg(short, long, help_heading = "Filters")]
    pub pod: Vec<String>,
    /// A namespace or a glob; may be repeated
    #[arg(short, long, help_heading = "Filters")]
    pub namespace: Vec<String>,
    /// A node, with or without its domain, the end of its name, or a glob; may be repeated
    #[arg(long, help_heading = "Filters")]
    pub node: Vec<String>,
    /// Show nothing before this UTC time, such as 08:50 or 2021-12-02T08:50:14Z
    #[arg(long, value_name = "TIME", help_heading = "Filters")]
    pub since: Option<Moment>,
    /// Show nothing after this UTC time
    #[arg(long, value_name = "TIME", help_heading = "Filters")]
    pub until: Option<Moment>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Shared {
    #[command(flatten)]
    pub output: Output,
    /// Replace addresses and host names with placeholders
    #[arg(long)]
    pub redact: bool,
    /// Print passwords, tokens and keys, which by default become <redacted>
    #[arg(long, conflicts_with = "redact")]
    pub show_secrets: bool,
    /// Thresholds, severities, suppressions, known issues and custom rules, as TOML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Reading")]
    pub config: Option<PathBuf>,
    /// The year of the first log line, if nothing in the input gives one
    #[arg(long, value_parser = clap::value_parser!(i32).range(1971..=9000), help_heading = "Reading")]
    pub year: Option<i32>,
    /// The time zone of journal timestamps, if nothing in the input gives it: +08:00, Europe/Berlin
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, help_heading = "Reading")]
    pub tz: Option<Zone>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512), help_heading = "Reading")]
    pub jobs: Option<u16>,
    /// The storage server to fetch CI runs from
    #[arg(long, value_name = "URL", env = "MUSTREAD_STORAGE_URL", hide_env_values = true, default_value = crate::input::DEFAULT_STORAGE_URL, help_heading = "Reading")]
    pub storage_url: String,
}

#[derive(Args, Default)]
pub struct Output {
    /// Write to this file; an existing file is replaced only by a complete result, and never if it holds cluster data
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
    /// When to use colour; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: clap::ColorChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Jsonl,
    Markdown,
    Jira,
    Html,
    Junit,
    Intervals,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum DataFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ProseFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum SweepFormat {
    Text,
    Json,
    Jsonl,
    Markdown,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PodOrder {
    /// By namespace and name
    Name,
    /// By when each was first seen
    Seen,
    /// The slowest start first
    Start,
    /// The slowest stop first
    Stop,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Documented {
    Analyze,
    Timeline,
    Pods,
    Logs,
    Revisions,
    Get,
    GetKind,
    Show,
    Changes,
    Audit,
    Sweep,
    Diff,
}
