//! Small gathers in which every name, id, address and time follows from a seed.

use std::io::Write;
use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;

/// A fault of one pod, and the workload that has it.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    CrashLoop(&'static str),
    ImageMissing(&'static str),
    RegistryDown(&'static str),
    SecretMissing(&'static str),
    /// An error that no rule has a cause for.
    SandboxRefused(&'static str),
    SandboxNoBridge(&'static str),
    /// The fault is in a static pod, whose name ends in its node's.
    EtcdCrashLoop,
    /// The pod's name holds a revision and a node.
    InstallerSandbox,
}

pub const CART_CRASHES: Fault = Fault::CrashLoop("cart");
pub const SEARCH_LACKS_IMAGE: Fault = Fault::ImageMissing("search");

struct Journal {
    random: u64,
    node: String,
    start: DateTime<Utc>,
    lines: Vec<(i64, String)>,
}

impl Journal {
    fn below(&mut self, limit: usize) -> usize {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33) as usize % limit
    }

    fn word(&mut self, alphabet: &str, length: usize) -> String {
        (0..length).map(|_| char::from(alphabet.as_bytes()[self.below(alphabet.len())])).collect()
    }

    fn hex(&mut self, length: usize) -> String {
        self.word("0123456789abcdef", length)
    }

    fn generated(&mut self, length: usize) -> String {
        self.word("bcdfghjklmnpqrstvwxz2456789", length)
    }

    fn log(&mut self, second: i64, level: char, body: &str) {
        let time = self.start + TimeDelta::seconds(second);
        let (prefix, klog) = (time.format("%b %d %T%.6f"), time.format("%m%d %T%.6f"));
        let host = self.node.split('.').next().unwrap();
        let line =
            format!("{prefix} {host} kubenswrapper[1400]: {level}{klog}    1400 kubelet.go:100] {body}\n");
        self.lines.push((second, line));
    }

    /// Adds a pod, and gives its name and UID.
    fn add(&mut self, namespace: &str, name: String) -> (String, String) {
        let uid = [8, 4, 4, 4, 12].map(|length| self.hex(length)).join("-");
        self.log(10, 'I', &format!(r#""SyncLoop ADD" source="api" pods=["{namespace}/{name}"]"#));
        let keys = format!(r#"podUID="{uid}" podNamespace="{namespace}" podName="{name}""#);
        self.log(10, 'I', &format!(r#""Topology Admit Handler" {keys}"#));
        (name, uid)
    }

    fn replica(&mut self, workload: &str) -> String {
        format!("{workload}-{}-{}", self.generated(10), self.generated(5))
    }

    fn healthy(&mut self, workload: &str) {
        let name = self.replica(workload);
        let (name, uid) = self.add("shop", name);
        for second in [12, 13] {
            let event = format!(r#"{{"ID":"{uid}","Type":"ContainerStarted","Data":"{}"}}"#, self.hex(64));
            self.log(
                second,
                'I',
                &format!(r#""SyncLoop (PLEG): event for pod" pod="shop/{name}" event={event}"#),
            );
        }
    }

    fn plant(&mut self, fault: Fault) {
        use Fault::*;
        let (namespace, name) = match fault {
            EtcdCrashLoop => ("openshift-etcd", format!("etcd-{}", self.node)),
            InstallerSandbox => ("openshift-etcd", format!("installer-{}-{}", 2 + self.below(20), self.node)),
            CrashLoop(name)
            | ImageMissing(name)
            | RegistryDown(name)
            | SecretMissing(name)
            | SandboxRefused(name)
            | SandboxNoBridge(name) => ("shop", self.replica(name)),
        };
        let (name, uid) = self.add(namespace, name);
        let (pod, keys) =
            (format!("{name}_{namespace}({uid})"), format!(r#"pod="{namespace}/{name}" podUID="{uid}""#));
        let address = format!("10.{}.{}.{}", self.below(250), self.below(250), self.below(250));
        let image = format!("registry.example/shop/app@sha256:{}", self.hex(64));
        for second in (20 + self.below(30) as i64..=900).step_by(40) {
            let id = self.hex(64);
            let start = |reason: &str, error: String| {
                format!(r#"failed to "StartContainer" for "app" with {reason}: {error:?}"#)
            };
            let sandbox = |error: String| {
                let error = format!(
                    "Failed to create sandbox for pod {pod:?}: rpc error: code = Unknown desc = failed to create pod network sandbox k8s_{name}_{namespace}_{uid}_0({id}): {error}"
                );
                format!(r#"failed to "CreatePodSandbox" for "{pod}" with CreatePodSandboxError: {error:?}"#)
            };
            let error = match fault {
                CrashLoop(_) | EtcdCrashLoop => start(
                    "CrashLoopBackOff",
                    format!("back-off 5m0s restarting failed container=app pod={pod}"),
                ),
                ImageMissing(_) => {
                    start("ErrImagePull", format!("reading manifest in {image}: manifest unknown"))
                }
                RegistryDown(_) => start(
                    "ErrImagePull",
                    format!(
                        "pinging container registry registry.example: dial tcp {address}:443: i/o timeout"
                    ),
                ),
                SecretMissing(_) => {
                    start("CreateContainerConfigError", r#"secret "login" not found"#.to_owned())
                }
                SandboxRefused(_) | InstallerSandbox => {
                    sandbox(format!("gateway {address} on {} rejected the lease of {name}", self.node))
                }
                SandboxNoBridge(_) => sandbox(format!("bridge for {address} has lost its carrier")),
            };
            self.log(second, 'E', &format!(r#""Error syncing pod, skipping" err={error:?} {keys}"#));
        }
    }
}

/// A quarter of an hour on one node. Each seed is 17 minutes after the one before.
pub fn journal(seed: u64, faults: &[Fault]) -> String {
    let start =
        "2024-03-04T06:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::minutes(17 * seed as i64);
    let mut journal = Journal { random: seed, node: String::new(), start, lines: Vec::new() };
    journal.node = match seed % 4 {
        0 => format!("ip-10-0-{}-{}.ec2.internal", journal.below(250), journal.below(250)),
        1 => format!("ci-op-{}-{}-master-{}", journal.generated(8), journal.hex(5), journal.below(3)),
        2 => format!("master-{}.lab{seed}.example", journal.below(3)),
        _ => ["birch", "cedar", "maple"][journal.below(3)].to_owned(),
    };
    journal.healthy("web");
    faults.iter().for_each(|fault| journal.plant(*fault));
    journal.log(905, 'I', r#""SyncLoop UPDATE" source="api" pods=[]"#);
    journal.lines.sort_by_key(|(second, _)| *second);
    let [from, to] = [0, 905].map(|second| (start + TimeDelta::seconds(second)).format("%a %F %T UTC"));
    let header = format!("-- Logs begin at {from}, end at {to}. --\n");
    journal.lines.into_iter().fold(header, |text, (_, line)| text + &line)
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

pub fn archive(seed: u64, faults: &[Fault]) -> Vec<u8> {
    let (mut tar, mut header, journal) =
        (tar::Builder::new(Vec::new()), tar::Header::new_gnu(), journal(seed, faults));
    header.set_size(journal.len() as u64);
    let path = format!("must-gather.local.{seed}/image/host_service_logs/masters/kubelet_service.log");
    tar.append_data(&mut header, path, journal.as_bytes()).unwrap();
    gzip(&tar.into_inner().unwrap())
}

pub fn write(folder: &Path, name: &str, seed: u64, faults: &[Fault]) {
    std::fs::write(folder.join(name), archive(seed, faults)).unwrap();
}

/// What `analyze --format json` would save.
pub fn report(seed: u64, faults: &[Fault]) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, archive(seed, faults)).unwrap();
    serde_json::to_value(mustread::analyze(&[file.path()], &mustread::Options::default()).unwrap()).unwrap()
}

pub fn save(folder: &Path, name: &str, report: &Value) {
    let text = serde_json::to_string(&serde_json::from_value::<mustread::Report>(report.clone()).unwrap());
    std::fs::write(folder.join(name), text.unwrap()).unwrap();
}

/// The signature of a fault alone.
pub fn signature(fault: Fault) -> String {
    report(0, &[fault])["findings"][0]["signature"].as_str().unwrap().to_owned()
}

/// A report whose one signature is routine in its first finding and an error in its second, as when the
/// first is a part of another story.
pub fn mild_then_severe() -> Value {
    let mut report = report(1, &[CART_CRASHES]);
    let [mut mild, mut severe] = [0, 0].map(|index| report["findings"][index].clone());
    (mild["severity"], severe["severity"]) = ("info".into(), "error".into());
    report["findings"] = vec![mild, severe].into();
    report
}
