//! Times `mustread` against what people run today. `docs/performance.md` has the method.

mod generate;

use std::error::Error;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;
use wait4::Wait4;

/// Compares mustread with `gzip -dc`, and with unpacking and searching.
#[derive(Parser)]
struct Arguments {
    /// Archives, as .tar.gz; with none, one is generated
    archives: Vec<PathBuf>,
    /// What to generate
    #[arg(long, value_enum, default_value = "cluster")]
    shape: generate::Shape,
    /// How much to generate
    #[arg(long, default_value_t = 100.0)]
    megabytes: f64,
    /// How many times to run each command
    #[arg(long, default_value = "5")]
    rounds: std::num::NonZeroUsize,
    /// Time `diff` against a generated healthy cluster too
    #[arg(long)]
    diff: bool,
    /// Another build of mustread, to run in turn with this one
    #[arg(long)]
    against: Option<PathBuf>,
    /// Leave out what unpacks the archive, which needs room on disk
    #[arg(long)]
    no_search: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

const PATTERN: &str = "leader election lost";

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Cost {
    seconds: f64,
    processor_seconds: f64,
    peak_bytes: u64,
}

/// A child's peak starts from its parent's, so this process never holds a whole report.
#[derive(serde::Deserialize)]
struct Counts {
    cluster: mustread::ClusterInfo,
    findings: Vec<serde::de::IgnoredAny>,
}

fn measure(command: &mut Command) -> Outcome<Cost> {
    let start = Instant::now();
    let used = command.spawn()?.wait4()?;
    if !used.status.success() {
        return Err(format!("{command:?} failed: {}", used.status).into());
    }
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        processor_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        peak_bytes: used.rusage.maxrss,
    })
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn unpack_and_search(archive: &Path, searcher: &str) -> Outcome<Cost> {
    let folder = tempfile::tempdir()?;
    // A search that finds nothing exits with 1.
    let script = format!("tar xzf \"$0\" -C \"$1\" && {{ {searcher} '{PATTERN}' \"$1\"; test $? -le 1; }}");
    measure(Command::new("sh").args(["-c", &script]).arg(archive).arg(folder.path()).stdout(Stdio::null()))
}

fn mustread(command: &str, input: &Path) -> Command {
    let mut mustread = Command::new(env!("CARGO_BIN_EXE_mustread"));
    mustread.arg(command).arg(input).stdout(Stdio::null()).stderr(Stdio::null());
    mustread
}

/// How many cores a run on the unpacked archive keeps busy.
fn cores_on_folder(archive: &Path, rounds: usize) -> Outcome<f64> {
    let folder = tempfile::tempdir()?;
    measure(Command::new("tar").arg("xzf").arg(archive).arg("-C").arg(folder.path()))?;
    let cores = |_| {
        measure(mustread("analyze", folder.path()).args(["--format", "json"]))
            .map(|cost| cost.processor_seconds / cost.seconds)
    };
    Ok(median((0..rounds).map(cores).collect::<Outcome<_>>()?))
}

fn compare_search(archive: &Path, rounds: usize) -> Outcome<()> {
    let has_rg = Command::new("rg").arg("--version").output().is_ok();
    let searcher = if has_rg { "rg" } else { "grep -r" };
    let (mut ratios, mut peak_bytes) = (Vec::new(), 0);
    for _ in 0..rounds {
        let own = measure(mustread("logs", archive).args(["--grep", PATTERN]))?;
        ratios.push(own.seconds / unpack_and_search(archive, searcher)?.seconds);
        peak_bytes = peak_bytes.max(own.peak_bytes);
    }
    println!(
        "  logs --grep: {:.2} of the time of tar xzf and {searcher}, {} MB at peak",
        median(ratios),
        peak_bytes / 1_000_000
    );
    println!("  unpacked: {:.2} cores busy", cores_on_folder(archive, rounds)?);
    Ok(())
}

fn time_diff(bad: &Path, rounds: usize) -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let (good, text) = (folder.path().join("good.tar.gz"), folder.path().join("diff.txt"));
    generate::archive(generate::Shape::Cluster, std::fs::metadata(bad)?.len() as usize * 10, &good)?;
    let round = |_| Ok(measure(mustread("diff", &good).arg(bad).stdout(File::create(&text)?))?.seconds);
    let seconds = median((0..rounds).map(round).collect::<Outcome<_>>()?);
    println!("  diff: {seconds:.3} s, {} lines", std::fs::read_to_string(&text)?.lines().count());
    Ok(())
}

fn compare_builds(archive: &Path, other: &Path, rounds: usize) -> Outcome<()> {
    let time = |program: &Path| {
        measure(Command::new(program).arg(archive).args(["--format", "json"]).stdout(Stdio::null()))
    };
    let round = |_| Ok(time(env!("CARGO_BIN_EXE_mustread").as_ref())?.seconds / time(other)?.seconds);
    println!(
        "  {:.2} of the time of {}",
        median((0..rounds).map(round).collect::<Outcome<_>>()?),
        other.display()
    );
    Ok(())
}

fn compare(archive: &Path, arguments: &Arguments) -> Outcome<()> {
    let report = tempfile::NamedTempFile::new()?;
    let (mut seconds, mut to_gzip, mut peak_bytes) = (Vec::new(), Vec::new(), 0);
    for _ in 0..arguments.rounds.get() {
        let gzip = measure(Command::new("gzip").arg("-dc").arg(archive).stdout(Stdio::null()))?;
        let own =
            measure(mustread("analyze", archive).args(["--format", "json"]).stdout(File::create(&report)?))?;
        seconds.push(own.seconds);
        to_gzip.push(own.seconds / gzip.seconds);
        peak_bytes = peak_bytes.max(own.peak_bytes);
    }
    let report: Counts = serde_json::from_reader(BufReader::new(File::open(&report)?))?;
    let (pods, findings) = (report.cluster.pods, report.findings.len());
    println!("{}", archive.display());
    println!("  {:.3} s, {:.2} of the time of gzip -dc", median(seconds), median(to_gzip));
    println!("  {} MB at peak, {pods} pods, {findings} findings", peak_bytes / 1_000_000);
    if let Some(other) = &arguments.against {
        compare_builds(archive, other, arguments.rounds.get())?;
    }
    if arguments.diff {
        time_diff(archive, arguments.rounds.get())?;
    }
    if arguments.no_search { Ok(()) } else { compare_search(archive, arguments.rounds.get()) }
}

fn main() -> Outcome<()> {
    let arguments = Arguments::parse();
    if arguments.archives.is_empty() {
        let folder = tempfile::tempdir()?;
        let archive = folder.path().join("generated.tar.gz");
        generate::archive(arguments.shape, (arguments.megabytes * 1e6) as usize, &archive)?;
        return compare(&archive, &arguments);
    }
    arguments.archives.iter().try_for_each(|archive| compare(archive, &arguments))
}
