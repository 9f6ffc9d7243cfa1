//! Made-up gathers: an ordinary busy cluster, and the shapes that would show a quadratic step or a leak.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use flate2::Compression;
use flate2::write::GzEncoder;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shape {
    /// Pods that start and stop on three nodes, among routine lines.
    Cluster,
    /// One pod, whose container restarts over and over.
    OnePod,
    /// The same, of a pod that the kubelet is seen to add, with exit codes and back-offs.
    Restarts,
    /// As many pods as fit, of one line each.
    ManyPods,
    /// One name, with a new UID for each life.
    OneName,
    /// One list of Events.
    Events,
    /// One error, repeated.
    RepeatedError,
    /// An audit log: mostly reads and leases, and a distinct write in every 200 calls.
    Audit,
    /// Nodes, and Deployments of four pods each with their Services, as objects.
    Workloads,
    /// As many nodes as fit, whose kubelets have one pid.
    SharedPid,
    /// One node's installers, of which two in three fail.
    Installers,
    /// Pods that crash, each of its own workload and with its own error.
    Crashing,
    /// A file that no rule needs.
    Irrelevant,
}

const KUBELET_LOG: &str = "host_service_logs/masters/kubelet_service.log";
const START: DateTime<Utc> = DateTime::from_timestamp(1_650_000_000, 0).unwrap();

/// `digits` hex digits that depend only on `seed`.
fn hex(seed: u64, digits: usize) -> String {
    let word = |index: u64| {
        let mixed = (seed * 4 + index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        format!("{:016x}", (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9))
    };
    (0..4).map(word).collect::<String>()[..digits].to_owned()
}

fn uid(seed: u64) -> String {
    let digits = hex(seed, 32);
    [&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-")
}

struct Journal {
    text: String,
    now: DateTime<Utc>,
    node: u64,
}

impl Journal {
    fn prefix(&mut self, process: &str) {
        self.now += TimeDelta::microseconds(20_011);
        self.text += &format!("{} master-{} {process}: ", self.now.format("%b %d %H:%M:%S%.6f"), self.node);
    }

    fn kubelet(&mut self, level: char, message: &str) {
        self.prefix("hyperkube[1500]");
        self.text +=
            &format!("{level}{}    1500 kubelet.go:100] {message}\n", self.now.format("%m%d %H:%M:%S%.6f"));
    }

    fn crio(&mut self, message: &str, fields: &str) {
        self.prefix("crio[1400]");
        let time = self.now.format("%Y-%m-%d %H:%M:%S%.9fZ");
        self.text += &format!("time=\"{time}\" level=info msg=\"{message}\" {fields}\n");
    }

    fn sync(&mut self, verb: &str, pod: &str) {
        self.kubelet('I', &format!("\"SyncLoop {verb}\" source=\"api\" pods=[{pod}]"));
    }

    fn pleg(&mut self, pod: &str, uid: &str, change: &str, id: &str) {
        let event = format!("event=&{{ID:{uid} Type:Container{change} Data:{id}}}");
        self.kubelet('I', &format!("\"SyncLoop (PLEG): event for pod\" pod=\"{pod}\" {event}"));
    }

    fn life(&mut self, pod: &str, seed: u64, routine_lines: usize) {
        let (pod_uid, sandbox, container) = (uid(seed), hex(seed + (1 << 40), 64), hex(seed + (2 << 40), 64));
        let call =
            |name: &str| format!("id={} name=/runtime.v1.RuntimeService/{name}", uid(seed + (3 << 40)));
        self.sync("ADD", pod);
        self.crio(&format!("Running pod sandbox: {pod}/POD"), &call("RunPodSandbox"));
        self.crio(
            &format!("Ran pod sandbox {sandbox} with infra container: {pod}/POD"),
            &call("RunPodSandbox"),
        );
        self.crio(&format!("Created container {container}: {pod}/main"), &call("CreateContainer"));
        self.crio(&format!("Started container {container}: {pod}/main"), &call("StartContainer"));
        self.pleg(pod, &pod_uid, "Started", &sandbox);
        self.pleg(pod, &pod_uid, "Started", &container);
        for _ in 0..routine_lines {
            self.kubelet('I', &format!("\"Pod status updated\" pod=\"{pod}\" status=Running"));
            self.crio("Checking image status: registry.example.net/shop/web:1", &call("ImageStatus"));
        }
        self.sync("DELETE", pod);
        self.crio(&format!("Stopping container: {container} (timeout: 30s)"), &call("StopContainer"));
        self.pleg(pod, &pod_uid, "Died", &container);
        self.crio(&format!("Stopped pod sandbox: {sandbox}"), &call("StopPodSandbox"));
        self.pleg(pod, &pod_uid, "Died", &sandbox);
        self.sync("REMOVE", pod);
    }

    fn restart(&mut self, step: u64) {
        let (pod, id) = (format!("pod=\"shop/web\" podUID=\"{}\"", uid(0)), hex(step + 1, 64));
        if step == 0 {
            self.sync("ADD", "shop/web");
        }
        self.now += TimeDelta::seconds(10);
        self.pleg("shop/web", &uid(0), "Started", &id);
        self.kubelet('I', &format!("\"Probe failed\" probeType=\"Liveness\" {pod} containerName=\"main\" probeResult=\"failure\" output=\"refused\""));
        self.kubelet(
            'I',
            &format!(
                "\"Generic (PLEG): container finished\" podID=\"{}\" containerID=\"{id}\" exitCode=1",
                uid(0)
            ),
        );
        self.pleg("shop/web", &uid(0), "Died", &id);
        let error = r#"failed to \"StartContainer\" for \"main\" with CrashLoopBackOff: \"back-off 10s\""#;
        self.kubelet('E', &format!("\"Error syncing pod, skipping\" err=\"{error}\" {pod}"));
    }

    fn run_and_exit(&mut self, pod: &str, seed: u64, code: u64) {
        let (pod_uid, id) = (uid(seed), hex(seed + 1, 64));
        self.pleg(pod, &pod_uid, "Started", &id);
        self.kubelet('I', &format!("\"Generic (PLEG): container finished\" podID=\"{pod_uid}\" containerID=\"{id}\" exitCode={code}"));
        self.pleg(pod, &pod_uid, "Died", &id);
    }

    fn installer(&mut self, step: u64) {
        let pod = format!("openshift-etcd/installer-{}-master-0", step + 1);
        self.sync("ADD", &pod);
        self.run_and_exit(&pod, step, (step % 3).min(1));
    }

    fn crash(&mut self, step: u64) {
        let word: String = step.to_string().bytes().map(|digit| char::from(digit + b'a' - b'0')).collect();
        let pod = format!("shop/app{word}-0");
        self.sync("ADD", &pod);
        self.run_and_exit(&pod, step, 1);
        let error = r#"failed to \"StartContainer\" for \"main\" with CrashLoopBackOff: \"back-off 10s\""#;
        self.kubelet(
            'E',
            &format!(
                "\"Error syncing pod, skipping\" err=\"{error}\" pod=\"{pod}\" podUID=\"{}\"",
                uid(step)
            ),
        );
        self.kubelet('E', &format!("\"The hook of x{word} is stuck\" pod=\"{pod}\""));
    }

    fn event(&mut self, step: u64) {
        self.now += TimeDelta::milliseconds(100);
        let (time, pod) = (self.now.format("%Y-%m-%dT%H:%M:%SZ"), step / 8);
        self.text += &format!(
            "- apiVersion: v1\n  count: 1\n  firstTimestamp: \"{time}\"\n  involvedObject:\n    fieldPath: \
             spec.containers{{c{step}}}\n    kind: Pod\n    name: web-{pod}\n    namespace: shop\n    uid: {}\n  \
             kind: Event\n  lastTimestamp: \"{time}\"\n  message: Started container c{step}\n  metadata:\n    \
             name: web-{pod}.{}\n    namespace: shop\n  reason: Started\n  source:\n    component: kubelet\n    \
             host: master-0\n  type: Normal\n",
            uid(pod),
            hex(step, 16),
        );
    }

    fn call(&mut self, step: u64) {
        self.now += TimeDelta::milliseconds(25);
        let (verb, resource, name) = match step % 200 {
            0 => ("create", "pods", step),
            1..60 => ("update", "leases", step % 50),
            60..90 => ("list", "pods", 0),
            _ => ("get", "configmaps", step % 997),
        };
        let (team, time) = (step % 61, self.now.format("%Y-%m-%dT%H:%M:%S%.6fZ"));
        self.text += &format!(
            concat!(
                r#"{{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"{id}","stage":"ResponseComplete","#,
                r#""requestURI":"/api/v1/namespaces/team-{team}/{resource}/item-{name}","verb":"{verb}","#,
                r#""user":{{"username":"system:serviceaccount:team-{team}:operator","uid":"{user}","#,
                r#""groups":["system:serviceaccounts","system:serviceaccounts:team-{team}","system:authenticated"]}},"#,
                r#""sourceIPs":["192.0.2.{team}"],"userAgent":"operator/v0.0.0 (linux/amd64) kubernetes/$Format","#,
                r#""objectRef":{{"resource":"{resource}","namespace":"team-{team}","name":"item-{name}","apiVersion":"v1"}},"#,
                r#""responseStatus":{{"metadata":{{}},"code":200}},"requestReceivedTimestamp":"{time}","stageTimestamp":"{time}","#,
                r#""annotations":{{"authorization.k8s.io/decision":"allow","authorization.k8s.io/reason":"RBAC: allowed by RoleBinding"}}}}"#,
                "\n"
            ),
            id = uid(step),
            user = uid(team),
            team = team,
            resource = resource,
            name = name,
            verb = verb,
            time = time,
        );
    }

    /// Every tenth step adds a node, so that 5,000 steps give 500 nodes and 20,000 pods.
    fn workload(&mut self, step: u64) {
        let (app, node) = (format!("app-{step}"), format!("node-{}", step / 10));
        let ready = "conditions:\n    - status: \"True\"\n      type: Ready";
        let mut add = |kind: &str, name: &str, metadata: &str, rest: &str| {
            self.text += &format!(
                "- apiVersion: v1\n  kind: {kind}\n  metadata:\n    creationTimestamp: \"2022-04-15T05:00:00Z\"\n    name: {name}\n{metadata}  {rest}\n"
            );
        };
        if step.is_multiple_of(10) {
            add("Node", &node, "", &format!("status:\n    {ready}"));
        }
        let own = format!("    namespace: shop\n    labels:\n      app: {app}\n");
        add("Deployment", &app, &own, "spec:\n    replicas: 4\n  status:\n    readyReplicas: 4");
        add("Service", &app, &own, &format!("spec:\n    selector:\n      app: {app}"));
        for pod in 0..4 {
            let owned = format!(
                "{own}    uid: {}\n    ownerReferences:\n    - controller: true\n      kind: Deployment\n      name: {app}\n",
                uid(step * 4 + pod)
            );
            add(
                "Pod",
                &format!("{app}-{pod}"),
                &owned,
                &format!("spec:\n    nodeName: {node}\n  status:\n    phase: Running\n    {ready}"),
            );
        }
    }

    fn step(&mut self, shape: Shape, step: u64) {
        match shape {
            Shape::Cluster => {
                self.node = step % 3;
                self.life(&format!("team-{}/web-{step}", step % 40), step, 40);
            }
            Shape::OnePod => {
                let change = if step.is_multiple_of(2) { "Started" } else { "Died" };
                self.pleg("shop/web", &uid(0), change, &hex(step / 2 + 1, 64));
            }
            Shape::Restarts => self.restart(step),
            Shape::ManyPods => self.sync("ADD", &format!("shop/web-{step}")),
            Shape::OneName => self.life("shop/web-0", step, 0),
            Shape::Events => self.event(step),
            Shape::RepeatedError => self.kubelet(
                'E',
                &format!(
                    "\"Error syncing pod, skipping\" err=\"failed to \\\"StartContainer\\\" for \\\"main\\\" with \
                     ImagePullBackOff: \\\"Back-off pulling image\\\"\" pod=\"shop/web\" podUID={}",
                    uid(0)
                ),
            ),
            Shape::Audit => self.call(step),
Shape::Workloads => self.workload(step),
Shape::SharedPid => {
    self.node = step;
    self.sync("ADD", &format!("shop/web-{step}"));
}
Shape::Installers => self.installer(step),
Shape::Crashing => self.crash(step),
Shape::Irrelevant => self.text += &format!("{} sample\n", uid(step)),
        }
    }
}

/// Writes at least `bytes` of the shape's one large file.
pub fn content(shape: Shape, bytes: usize, out: &mut impl Write) -> io::Result<()> {
    let mut journal = Journal { text: String::new(), now: START, node: 0 };
    if matches!(shape, Shape::Events | Shape::Workloads) {
        journal.text += "apiVersion: v1\nkind: List\nitems:\n";
    }
    let (mut written, mut step) = (0, 0);
    while written < bytes {
        journal.step(shape, step);
        out.write_all(journal.text.as_bytes())?;
        (written, step) = (written + journal.text.len(), step + 1);
        journal.text.clear();
    }
    out.flush()
}

pub fn archive(shape: Shape, bytes: usize, path: &Path) -> io::Result<()> {
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(path)?, Compression::default()));
    let mut add = |name: &str, shape: Shape, bytes: usize| {
        let mut file = tempfile::tempfile()?;
        content(shape, bytes, &mut BufWriter::new(&file))?;
        file.rewind()?;
        tar.append_file(name, &mut file)
    };
    let name = match shape {
        Shape::Events => "namespaces/shop/core/events.yaml",
        Shape::Workloads => "namespaces/shop/core/pods.yaml",
        Shape::Audit => "audit_logs/kube-apiserver/master-0-audit.log",
        Shape::Irrelevant => "monitoring/metrics/metrics.openmetrics",
        _ => KUBELET_LOG,
    };
    add(name, shape, bytes)?;
    if name != KUBELET_LOG {
        add(KUBELET_LOG, Shape::Cluster, 1)?;
    }
    tar.into_inner()?.finish().map(drop)
}
