// A made-up cluster in the middle of an upgrade, in which nodes and pods share their labels and their faults.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

export const MASTERS = ["cp-0", "cp-1", "cp-2"];
const START = Date.parse("2024-05-14T10:00:00Z");
const LENGTH = 3600;

/** Makes a line longer than a report keeps. */
export const LONG_QUERY = `?pad=${"and-so-on-".repeat(150)}THE-END`;

const iso = (seconds) => new Date(START + seconds * 1000).toISOString().replace(".000", "");
export const hex = (...parts) => createHash("sha256").update(parts.join()).digest("hex");
export const uidOf = (pod) => hex(pod).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

/** Each of these gives entries: a time in seconds, a level and a message. */
function start(time, pod) {
  const started = (id) => `"SyncLoop (PLEG): event for pod" pod="${pod}" event={"ID":"${uidOf(pod)}","Type":"ContainerStarted","Data":"${id}"}`;
  return [
    [time, "I", `"SyncLoop ADD" source="api" pods=["${pod}"]`],
    [time + 1, "I", `"No sandbox for pod can be found. Need to start a new one" pod="${pod}"`],
    [time + 2, "I", started(hex(pod, "sandbox"))],
    [time + 4, "I", started(hex(pod, "app"))],
  ];
}

function exit(time, pod, code) {
  return [[time, "I", `"Generic (PLEG): container finished" podID="${uidOf(pod)}" containerID="${hex(pod, "app")}" exitCode=${code}`]];
}

function probeKill(time, pod) {
  const message = `containerName="app" containerStatusID={"Type":"cri-o","ID":"${hex(pod, "app")}"} pod="${pod}"`;
  return [...start(time - 60, pod), [time, "I", `"Message for Container of pod" ${message} containerMessage="Container app failed startup probe, will be restarted"`]];
}

function cutOff(time, seconds, node, query = "") {
  const url = `https://api-int.lab.example:6443/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${node}${query}`;
  const message = `failed to update lease, error: Put "${url}": dial tcp 192.0.2.10:6443: connect: no route to host`;
  return [0, 0.25, 0.5, 0.75, 1].map((share) => [time + Math.round(seconds * share), "E", message]);
}

function entriesOf(node, index) {
  const installers = ["kube-scheduler", "kube-apiserver"].map((operand) => `openshift-${operand}/installer-5-${node}`);
  return [
    ...Array.from({ length: LENGTH / 60 + 1 }, (_, minute) => [minute * 60, "I", `"Finished parsing log file" path="/var/log/a.log"`]),
    ...installers.flatMap((pod, operand) => {
      const time = 100 + index * 200 + operand * 60;
      return [...start(time, pod), ...exit(time + 30, pod, index === 1 && operand === 0 ? 1 : 0)];
    }),
    ...probeKill(900 + index * 40, `openshift-infra/keeper-${node}`),
    ...cutOff(1500 + index * 400, 118, node, index === 2 ? LONG_QUERY : ""),
    ...Array.from({ length: 30 }, (_, pod) => start(1400 + pod, `shop/web-${index}-${pod}`)).flat(),
    ...(index === 0 ? [[2800, "E", `"The flux capacitor is low" level=3`]] : []),
  ];
}

function journal(node, entries, process = 2214) {
  const line = ([time, level, message]) => {
    const clock = `${iso(time).slice(11, 19)}.000000`;
    return `May 14 ${clock} ${node} kubenswrapper[${process}]: ${level}0514 ${clock}    ${process} kubelet.go:100] ${message}\n`;
  };
  return entries.sort((a, b) => a[0] - b[0]).map(line).join("");
}

function event(time, involvedObject, reason, message) {
  const metadata = { name: hex(time, reason).slice(0, 8), namespace: involvedObject.namespace ?? "default" };
  return { apiVersion: "v1", kind: "Event", metadata, involvedObject, reason, message, type: "Normal", firstTimestamp: iso(time), lastTimestamp: iso(time), count: 1 };
}

function objects() {
  const worker = { kind: "Node", name: "wk-0" };
  const operator = { kind: "Deployment", name: "authentication-operator", namespace: "openshift-authentication-operator" };
  const changed = (time, change) => event(time, operator, "OperatorStatusChanged", `Status for clusteroperator/authentication changed: ${change}`);
  const condition = (type, status, time, message) => ({ type, status, lastTransitionTime: iso(time), message });
  const config = (kind, name, status) => ({ apiVersion: "config.openshift.io/v1", kind, metadata: { name }, status });
  return [
    ...[...MASTERS, "wk-0"].map((name) => ({ apiVersion: "v1", kind: "Node", metadata: { name }, status: { conditions: [condition("Ready", "True", -9000, "")] } })),
    event(600, worker, "Drain", "Draining node to update config."),
    event(1000, worker, "Reboot", "Node will reboot into config rendered-worker-1"),
    event(1300, worker, "Rebooted", "Node wk-0 has been rebooted"),
    changed(1200, 'Degraded changed from False to True ("OAuthDegraded: no route")'),
    changed(2400, 'Degraded changed from True to False ("All is well")'),
    config("ClusterOperator", "authentication", { conditions: [condition("Available", "False", 300, "OAuthAvailable: no endpoints")] }),
    config("ClusterVersion", "version", {
      desired: { version: "4.15.9" },
      conditions: [condition("Progressing", "True", 0, "Working towards 4.15.9: 700 of 873 done")],
      history: [{ startedTime: iso(0), version: "4.15.9" }, { startedTime: iso(-90000), completionTime: iso(-87000), version: "4.15.1" }],
    }),
  ];
}

/** A journal that breaks off at 10:05 and boots at 10:08. Of its pods, one has ended by then and one starts later. */
export function rebootLog(folder) {
  const alive = (time) => [time, "I", `"Finished parsing log file" path="/var/log/a.log"`];
  const before = [...start(0, "shop/found-dead"), ...start(10, "shop/never-seen-again"), ...start(20, "shop/done"), ...exit(60, "shop/done", 0), alive(300)];
  const boot = `May 14 10:08:00.000000 wk-0 kernel: Linux version 5.14.0-427.el9.x86_64 (mockbuild@builder.example) #1 SMP
May 14 10:08:20.000000 wk-0 systemd[1]: Starting Kubernetes Kubelet...\n`;
  const after = [...exit(510, "shop/found-dead", 137), ...start(520, "shop/late"), alive(700), alive(900)];
  const log = path.join(folder, "reboot.log");
  fs.writeFileSync(log, journal("wk-0", before) + boot + journal("wk-0", after, 1900));
  return log;
}

/** Writes the gather into `folder`, and gives its path. */
export function clusterGather(folder) {
  const gather = path.join(folder, "cluster");
  fs.mkdirSync(gather);
  MASTERS.forEach((node, index) => fs.writeFileSync(path.join(gather, `${node}-kubelet.log`), journal(node, entriesOf(node, index))));
  fs.writeFileSync(path.join(gather, "objects.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items: objects() }, null, 1));
  fs.writeFileSync(path.join(gather, "timestamp"), "2024-05-14 11:00:00.000000000 +0000 UTC m=+0.1\n");
  return gather;
}
