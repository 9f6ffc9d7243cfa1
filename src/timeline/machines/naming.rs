//! Sorts journal streams into machines, and names each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use super::writers::{Writer, is_generic};
use crate::model::{Duration, MachineFolder, Member, first_label};
use crate::parse::Parsed;

/// A machine that changes its name goes on logging within this time.
const RENAME_GAP: Duration = Duration::mins(10);

pub struct Namer<'n, 'a> {
    parsed: &'a Parsed,
    writers: &'n [Writer<'a>],
    known: &'n BTreeSet<&'a str>,
    by_host: BTreeMap<&'a str, Vec<&'n Writer<'a>>>,
    /// The kubelets and runtimes that log under a real host name, earliest first.
    by_process: HashMap<Process<'a>, Vec<&'n Writer<'a>>>,
    /// The same, by input and path.
    by_file: HashMap<(usize, &'a str), Vec<&'n Writer<'a>>>,
    by_first_label: HashMap<&'a str, BTreeSet<&'a str>>,
}

/// An input, a path, a pid, and whether it is a kubelet's.
type Process<'a> = (usize, &'a str, u32, bool);

fn process<'a>(writer: &Writer<'a>) -> Process<'a> {
    (writer.input, writer.path, writer.pid, writer.is_kubelet)
}

/// Writers that are one machine's by their folder or their processes.
struct Machine<'n, 'a> {
    name: Option<&'a str>,
    /// Its folder or file, which tells it from a namesake.
    label: String,
    members: Vec<usize>,
    writers: Vec<&'n Writer<'a>>,
}

impl<'a> Machine<'_, 'a> {
    fn host(&self) -> &'a str {
        self.writers.iter().map(|writer| writer.host).max().unwrap_or_default()
    }

    fn kubelets(&self) -> impl Iterator<Item = &Writer<'a>> {
        self.writers.iter().copied().filter(|writer| writer.is_kubelet)
    }
}

fn sole<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    items.into_iter().all_equal_value().ok()
}

impl<'n, 'a> Namer<'n, 'a> {
    pub fn new(parsed: &'a Parsed, writers: &'n [Writer<'a>], known: &'n BTreeSet<&'a str>) -> Self {
        let mut namer = Namer {
            parsed,
            writers,
            known,
            by_host: BTreeMap::new(),
            by_process: HashMap::new(),
            by_file: HashMap::new(),
            by_first_label: HashMap::new(),
        };
        for writer in writers.iter().filter(|writer| !is_generic(writer.host)) {
            namer.by_host.entry(writer.host).or_default().push(writer);
            if writer.matters {
                namer.by_file.entry((writer.input, writer.path)).or_default().push(writer);
            }
            if writer.matters && writer.pid > 1 {
                namer.by_process.entry(process(writer)).or_default().push(writer);
            }
        }
        namer.by_process.values_mut().for_each(|all| all.sort_by_key(|writer| writer.window.from));
        for name in
            known.iter().copied().chain(namer.by_host.keys().copied().filter(|host| host.contains('.')))
        {
            namer.by_first_label.entry(first_label(name)).or_default().insert(name);
        }
        namer
    }

    /// A name for each writer, or none for one that belongs to no machine.
    pub fn name_all(&self) -> Vec<Option<String>> {
        let hosts: HashMap<&str, &str> =
            self.by_host.keys().map(|host| (*host, self.name_of_host(host))).collect();
        // Early in a boot a machine has yet to learn its name.
        let by_host = |writer: &Writer<'a>| {
            hosts
                .get(writer.host)
                .or_else(|| hosts.get(self.only_host_beside(writer).filter(|_| !writer.matters)?))
        };
        let mut names: Vec<Option<String>> =
            self.writers.iter().map(|writer| by_host(writer).map(|name| (*name).to_owned())).collect();
        let machine = |(label, members): (String, Vec<usize>)| {
            let writers: Vec<&Writer<'a>> = members.iter().map(|&index| &self.writers[index]).collect();
            Machine { name: self.name_of_machine(&writers, &hosts), label, members, writers }
        };
        let mut machines: Vec<Machine<'_, 'a>> =
            self.in_folders().into_iter().chain(self.anonymous()).map(machine).collect();
        machines.retain(|machine| machine.name.is_some() || !self.is_stray(machine));
        let mut taken = BTreeSet::new();
        for machine in &machines {
            let mut name = self.distinct_name(machine, &machines);
            if machine.name.is_none() && !taken.insert(name.clone()) {
                name = format!("{name} {}", taken.len() + 1);
                taken.insert(name.clone());
            }
            machine.members.iter().for_each(|&index| names[index] = Some(name.clone()));
        }
        names
    }

    /// Its name or its host's, with its label if another machine goes by the same.
    fn distinct_name(&self, machine: &Machine<'_, 'a>, all: &[Machine<'_, 'a>]) -> String {
        let is_namesake = |other: &Machine<'_, 'a>| match machine.name {
            Some(_) => other.name == machine.name && self.are_two(machine, other),
            None => {
                other.name.is_none() && other.host() == machine.host() && other.members != machine.members
            }
        };
        match (machine.name.unwrap_or(machine.host()), all.iter().any(is_namesake)) {
            (name, false) => name.to_owned(),
            ("", true) => format!("unnamed ({})", machine.label),
            (name, true) => format!("{name} ({})", machine.label),
        }
    }

    /// Each has a folder of its own in one input, and they run different kubelets at once.
    fn are_two(&self, one: &Machine<'_, 'a>, other: &Machine<'_, 'a>) -> bool {
        let run_at_once = |a: &Writer<'a>, b: &Writer<'a>| {
            a.input == b.input && a.pid != b.pid && a.window.overlaps(b.window)
        };
        let has_own_folder =
            |writer: &Writer<'a>| self.machine_folder(writer).is_some_and(|folder| !folder.is_node_name);
        one.label != other.label
            && one.kubelets().any(|a| {
                other.kubelets().any(|b| has_own_folder(a) && has_own_folder(b) && run_at_once(a, b))
            })
    }

    /// Lines from early in a boot, with no kubelet among them, in a file that holds several named machines.
    fn is_stray(&self, machine: &Machine<'_, 'a>) -> bool {
        let is_early = |writer: &&Writer<'a>| {
            !writer.host.is_empty() && !writer.is_kubelet && self.named_beside(writer).next().is_some()
        };
        machine.writers.iter().all(is_early)
    }

    /// The kubelets and runtimes that log under a real host name in the same file.
    fn named_beside(&self, writer: &Writer<'a>) -> impl Iterator<Item = &'n Writer<'a>> {
        self.by_file.get(&(writer.input, writer.path)).into_iter().flatten().copied()
    }

    fn only_host_beside(&self, writer: &Writer<'a>) -> Option<&'a str> {
        sole(self.named_beside(writer).map(|other| other.host))
    }

    fn machine_folder(&self, writer: &Writer<'a>) -> Option<&'a MachineFolder> {
        self.member(writer).machine.as_ref()
    }

    fn member(&self, writer: &Writer<'_>) -> &'a Member {
        &self.parsed.file(self.parsed.streams[writer.id].file).member
    }

    /// Where the layout gives each machine a folder, that decides, whatever the lines call it.
    fn in_folders(&self) -> Vec<(String, Vec<usize>)> {
        let mut folders: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, writer) in self.writers.iter().enumerate() {
            if let Some(folder) = self.machine_folder(writer) {
                folders.entry((writer.input, folder)).or_default().push(index);
            }
        }
        let label = |input: usize, name: &str| {
            if name.is_empty() { format!("input {input}") } else { name.to_owned() }
        };
        folders.into_iter().map(|((input, folder), members)| (label(input, &folder.name), members)).collect()
    }

    /// Sorts writers with no real host name into machines. Kubelets that run at once are different machines,
    /// and so are those saved in different folders.
    fn anonymous(&self) -> Vec<(String, Vec<usize>)> {
        let unplaced = || {
            self.writers
                .iter()
                .enumerate()
                .filter(|(_, writer)| is_generic(writer.host) && self.machine_folder(writer).is_none())
        };
        let mut machines: Vec<Vec<usize>> = Vec::new();
        let is_near = |a: &Writer<'_>, b: &Writer<'_>| {
            self.member(a).shares_folder(self.member(b)) && (a.input == b.input || a.path != b.path)
        };
        for (index, writer) in unplaced().filter(|(_, writer)| writer.is_kubelet) {
            let last = |machine: &[usize]| {
                machine.last().map(|&other| &self.writers[other]).filter(|other| is_near(other, writer))
            };
            let same_process = machines
                .iter()
                .position(|machine| last(machine).is_some_and(|other| other.pid == writer.pid));
            let successor = || {
                let follows = |other: &Writer<'_>| {
                    other.window.to < writer.window.from
                        && (other.registered == writer.registered
                            || other.registered.is_empty()
                            || writer.registered.is_empty())
                };
                machines.iter().position(|machine| last(machine).is_some_and(follows))
            };
            match same_process.or_else(successor) {
                Some(machine) => machines[machine].push(index),
                None => machines.push(vec![index]),
            }
        }
        let firsts: Vec<&Writer<'a>> = machines.iter().map(|machine| &self.writers[machine[0]]).collect();
        let mut runtimes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, writer) in unplaced().filter(|(_, writer)| !writer.is_kubelet) {
            let among = |counts: &dyn Fn(&Writer<'_>) -> bool| {
                sole((0..firsts.len()).filter(|&machine| counts(firsts[machine])))
            };
            let in_file = among(&|first| (first.input, first.path) == (writer.input, writer.path));
            match in_file.or_else(|| among(&|first| is_near(first, writer))) {
                Some(machine) => machines[machine].push(index),
                // Among several kubelets, a runtime's lines find their machine by the pods they name.
                None if writer.matters && !firsts.iter().any(|first| is_near(first, writer)) => {
                    runtimes.entry((writer.input, writer.path)).or_default().push(index)
                }
                None => {}
            }
        }
        let label = |machine: &[usize]| self.writers[machine[0]].path.to_owned();
        machines.into_iter().chain(runtimes.into_values()).map(|machine| (label(&machine), machine)).collect()
    }

    fn name_of_machine(&self, writers: &[&Writer<'a>], hosts: &HashMap<&str, &'a str>) -> Option<&'a str> {
        let first = writers.first()?;
        let folder = self
            .machine_folder(first)
            .filter(|folder| folder.is_node_name)
            .map(|folder| folder.name.as_str());
        let registered = || {
            writers.iter().rev().flat_map(|writer| &writer.registered).copied().find(|name| !is_generic(name))
        };
        let own_host = || {
            writers
                .iter()
                .filter(|writer| !is_generic(writer.host))
                .max_by_key(|writer| writer.window.to)
                .map(|writer| writer.host)
        };
        let later_host = || writers.iter().find_map(|writer| self.renamed(writer));
        let is_hostless = writers.iter().all(|writer| writer.host.is_empty());
        // One machine does not run two kubelets at once.
        let runs_alongside = |writer: &&Writer<'a>| {
            writer.is_kubelet
                && self
                    .named_beside(writer)
                    .any(|other| other.is_kubelet && other.window.overlaps(writer.window))
        };
        let beside =
            || self.only_host_beside(first).filter(|_| is_hostless || !writers.iter().any(runs_alongside));
        let installers = || {
            sole(writers.iter().flat_map(|writer| &writer.installer_nodes).copied())
                .filter(|name| !is_generic(name))
        };
        let only_node = || sole(self.known.iter().take(2).copied()).filter(|_| is_hostless);
        let by_host =
            || own_host().or_else(later_host).or_else(beside).and_then(|host| hosts.get(host).copied());
        folder.or_else(registered).or_else(by_host).or_else(installers).or_else(only_node)
    }

    /// The host name under which this same process goes on logging, in the same file.
    fn renamed(&self, writer: &Writer<'a>) -> Option<&'a str> {
        let all = self.by_process.get(&process(writer)).filter(|_| writer.matters)?;
        let later = &all[all.partition_point(|other| other.window.from < writer.window.to)..];
        let soon = later.iter().take_while(|later| later.window.from - writer.window.to <= RENAME_GAP);
        sole(soon.map(|later| later.host).filter(|host| *host != writer.host))
    }

    fn name_of_host(&self, host: &'a str) -> &'a str {
        self.stated_name(host)
            .or_else(|| self.stated_name(self.later_name(host)?).or(self.later_name(host)))
            .unwrap_or(host)
    }

    /// A host that falls silent for good as another, new one takes over its process.
    fn later_name(&self, host: &'a str) -> Option<&'a str> {
        let last = self
            .by_host
            .get(host)?
            .iter()
            .filter(|writer| writer.matters)
            .max_by_key(|writer| writer.window.to)?;
        self.renamed(last).filter(|later| {
            self.by_host[later].iter().all(|writer| writer.window.from >= last.window.to - Duration::SECOND)
        })
    }

    fn stated_name(&self, host: &'a str) -> Option<&'a str> {
        let writers = self.by_host.get(host)?;
        let labelled = || {
            sole(
                self.parsed
                    .extras
                    .objects
                    .nodes
                    .iter()
                    .filter(|node| node.hostname == host)
                    .map(|node| node.name.value.as_str()),
            )
        };
        let registered = || {
            writers.iter().rev().flat_map(|writer| &writer.registered).copied().find(|name| !is_generic(name))
        };
        let is_same =
            |name: &&str| *name != host && (first_label(name) == host || first_label(host) == *name);
        let by_label = || {
            let candidates =
                || self.by_first_label.get(first_label(host)).into_iter().flatten().copied().filter(is_same);
            sole(candidates().filter(|name| self.known.contains(name))).or_else(|| sole(candidates()))
        };
        let by_static_pod = || {
            let suffix = |pod: &&'a str| pod.rfind(&format!("-{host}.")).map(|at| &pod[at + 1..]);
            sole(writers.iter().flat_map(|writer| &writer.static_pods).filter_map(suffix))
        };
        self.known
            .get(host)
            .copied()
            .or_else(labelled)
            .or_else(registered)
            .or_else(by_label)
            .or_else(by_static_pod)
    }
}
