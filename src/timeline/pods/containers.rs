//! Makes one start and one exit of each container out of what four sources say, tells sandboxes from
//! containers, and sees through a restarted kubelet's replay.

use foldhash::HashMap;
use itertools::Itertools;

use super::pod::Run;
use crate::model::{Duration, IdOf, Kind, Origin, Part, Stated, Symbol, Time};
use crate::model::{draining, fitted};
use crate::timeline::event::Event;

/// PLEG looks once a second, and the API keeps whole seconds.
const LAG: Duration = Duration::secs(3);

pub struct Settled<'a> {
    /// In no order.
    pub events: Vec<Event<'a>>,
    pub runs: Vec<Run<'a>>,
    /// Of containers and sandboxes, in order.
    pub ids: Vec<&'a str>,
}

/// What one id is of.
#[derive(Clone, Copy, Default)]
struct Identity {
    name: Symbol,
    /// `None` until something shows which it is.
    is_sandbox: Option<bool>,
}

/// An event that tells of a start, a stop request or an exit.
#[derive(Clone, Copy)]
struct Step<'a> {
    /// Ids are numbered as they appear.
    of: u32,
    kind: StepKind,
    event: Event<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StepKind {
    Start,
    Signal,
    Exit,
    /// What a restarted kubelet found.
    Replay,
}

/// All that is said about one id, in order.
struct ContainerHistory<'h, 'a> {
    identity: Identity,
    steps: &'h [Step<'a>],
}

/// Takes a life's events in order, and returns them with starts and exits settled.
pub fn settle<'a>(events: Vec<Event<'a>>, kubelet_starts: &[Time]) -> Settled<'a> {
    let mut sorter = Sorter::new(events.len());
    let mut replay = Replay { kubelet_starts, added: None, asked: false, started: false };
    draining(events).for_each(|event| sorter.take(event, replay.is_one(&event)));
    let Sorter { mut identities, index, mut ids, mut steps, mut kept, anonymous, needs_sandbox } = sorter;
    steps.sort_by_key(|step| step.of);
    guess_sandboxes(&mut identities, &steps, &needs_sandbox);
    for event in kept.iter_mut().filter(|event| !event.part_symbol.is_named() && event.id_symbol.is_some()) {
        event.part_symbol = identities[index[&event.id_symbol] as usize].part();
    }
    drop(index);
    let mut runs =
        Vec::with_capacity(identities.iter().filter(|known| known.is_sandbox != Some(true)).count());
    let mut own = Vec::new();
    for (of, steps) in &draining(steps).chunk_by(|step| step.of) {
        own.clear();
        own.extend(steps);
        let history = ContainerHistory { identity: identities[of as usize], steps: &own };
        runs.extend(history.conclude(kubelet_starts, &mut kept));
    }
    add_anonymous(anonymous, &mut runs, &mut kept);
    runs.sort_by_key(|run| (run.start.or(run.signal).or(run.exit).map(|mark| mark.time), run.id));
    ids.sort_unstable();
    Settled { events: kept, runs, ids: fitted(ids) }
}

/// Parts a life's steps from its other events.
#[derive(Default)]
struct Sorter<'a> {
    identities: Vec<Identity>,
    index: HashMap<Symbol, u32>,
    ids: Vec<&'a str>,
    steps: Vec<Step<'a>>,
    kept: Vec<Event<'a>>,
    /// Starts that have no id.
    anonymous: Vec<Event<'a>>,
    needs_sandbox: Vec<Time>,
}

impl<'a> Sorter<'a> {
    fn new(events: usize) -> Sorter<'a> {
        Sorter { steps: Vec::with_capacity(events), kept: Vec::with_capacity(events), ..Sorter::default() }
    }

    fn take(&mut self, event: Event<'a>, is_replay: bool) {
        if matches!(event.kind, Kind::SandboxNeeded | Kind::SandboxRequested { .. })
            || (self.needs_sandbox.is_empty() && matches!(event.kind, Kind::Added { .. }))
        {
            self.needs_sandbox.push(event.time);
        }
        if !event.id_symbol.is_some() {
            let list =
                if event.kind == Kind::ContainerStarted { &mut self.anonymous } else { &mut self.kept };
            return list.push(event);
        }
        let of = *self.index.entry(event.id_symbol).or_insert_with(|| {
            self.ids.push(event.id());
            self.identities.push(Identity::default());
            self.identities.len() as u32 - 1
        });
        let known = &mut self.identities[of as usize];
        known.is_sandbox = known.is_sandbox.or(shows_sandbox(event.kind));
        if !known.name.is_some() {
            known.name = event.part_symbol.container();
        }
        let kind = match event.kind {
            _ if is_replay => StepKind::Replay,
            Kind::SeenStarted | Kind::ContainerStarted | Kind::SandboxReady { .. } => StepKind::Start,
            Kind::SeenDied | Kind::ContainerExited { .. } | Kind::SandboxStopped => StepKind::Exit,
            Kind::Stopping { .. } => StepKind::Signal,
            _ => return self.kept.push(event),
        };
        self.steps.push(Step { of, kind, event });
    }
}

impl Identity {
    fn part(self) -> Part<Symbol> {
        if self.name.is_some() { Part::Container(self.name) } else { Part::Whole }
    }
}

fn shows_sandbox(kind: Kind) -> Option<bool> {
    match kind.info().id_of {
        IdOf::Container => Some(false),
        IdOf::Sandbox => Some(true),
        IdOf::Either => None,
    }
}

/// PLEG does not say which ids are sandboxes. The first to appear after the kubelet asks for one is.
fn guess_sandboxes(identities: &mut [Identity], steps: &[Step<'_>], needs_sandbox: &[Time]) {
    if identities.iter().all(|known| known.is_sandbox.is_some()) {
        return;
    }
    let each = || steps.chunk_by(|one, other| one.of == other.of).map(|steps| (steps[0].of as usize, steps));
    let appeared = |steps: &[Step<'_>]| {
        told(steps, StepKind::Start).chain(told(steps, StepKind::Exit)).next().map(|event| event.time)
    };
    let mut known: Vec<Time> = each()
        .filter(|(of, _)| identities[*of].is_sandbox == Some(true))
        .filter_map(|(_, steps)| appeared(steps))
        .collect();
    known.sort_unstable();
    // When the last sandbox appeared, and when it died.
    let mut last: Option<(Time, Option<Time>)> = None;
    for (of, steps) in each() {
        let Some(time) = appeared(steps) else { continue };
        let asked = needs_sandbox[..needs_sandbox.partition_point(|asked| *asked <= time)].last().copied();
        let has_none = last
            .is_none_or(|(since, died)| asked > Some(since) && died.is_some_and(|died| died <= time + LAG));
        let is_taken = known
            .get(known.partition_point(|known| Some(*known) < asked))
            .is_some_and(|known| *known <= time + LAG);
        if *identities[of].is_sandbox.get_or_insert(asked.is_some() && has_none && !is_taken) {
            let found_dead = told(steps, StepKind::Replay).filter(|event| event.kind == Kind::SeenDied);
            last = Some((time, told(steps, StepKind::Exit).chain(found_dead).next().map(|event| event.time)));
        }
    }
}

fn told<'h, 'a>(steps: &'h [Step<'a>], kind: StepKind) -> impl Iterator<Item = &'h Event<'a>> + Clone {
    steps.iter().filter(move |step| step.kind == kind).map(|step| &step.event)
}

impl<'a> ContainerHistory<'_, 'a> {
    /// The kubelet and CRI-O each log a stop request, and each retry.
    fn signal(&self) -> Option<Event<'a>> {
        told(self.steps, StepKind::Signal).copied().reduce(|mut first, event| {
            if first.source == event.source && event.time - first.last > Duration::SECOND {
                first.absorb(&event);
            }
            first
        })
    }

    fn by_api(&self, kind: StepKind) -> Option<&Event<'a>> {
        told(self.steps, kind).find(|event| event.source == Origin::Object)
    }

    fn start(&self, kubelet_starts: &[Time]) -> Option<&Event<'a>> {
        let by_api = self.by_api(StepKind::Start);
        // A kubelet that started after the API's time only found the container running.
        let is_stale = |event: &&Event<'a>| {
            let restart =
                || kubelet_starts[..kubelet_starts.partition_point(|start| *start <= event.time)].last();
            event.source == Origin::Kubelet
                && by_api.is_some_and(|api| restart().is_some_and(|restart| api.time + LAG < *restart))
        };
        told(self.steps, StepKind::Start)
            .filter(|event| !is_stale(event))
            .min_by_key(|event| (event.source.imprecision(), event.time))
    }

    fn exit(&self) -> Option<&Event<'a>> {
        let logged = told(self.steps, StepKind::Exit).find(|event| event.source.is_journal());
        self.by_api(StepKind::Exit)
            .filter(|api| logged.is_none_or(|logged| api.time + LAG < logged.time))
            .or(logged)
    }

    fn code(&self) -> Option<Stated<i32>> {
        told(self.steps, StepKind::Exit).chain(told(self.steps, StepKind::Replay)).find_map(|event| {
            match event.kind {
                Kind::ContainerExited { code: Some(value) } => Some(Stated { value, line: event.line }),
                _ => None,
            }
        })
    }

    fn conclude(&self, kubelet_starts: &[Time], events: &mut Vec<Event<'a>>) -> Option<Run<'a>> {
        let part_symbol = self.identity.part();
        let named =
            |event: &Event<'a>, kind: Kind| Event { kind, part_symbol, count: 1, last: event.time, ..*event };
        let (start, signal, exit) = (self.start(kubelet_starts), self.signal(), self.exit());
        let replayed = told(self.steps, StepKind::Replay).find(|event| event.kind != Kind::SeenStarted);
        let exit_was_replayed = exit.is_none() && replayed.is_some();
        let exit = exit.or(replayed.filter(|_| start.is_some()));
        let replay = told(self.steps, StepKind::Replay).next();
        if let Some(replay) = replay.filter(|_| start.is_none() && exit.is_none()) {
            events.push(named(replay, Kind::Replayed { running: replayed.is_none() }));
        }
        if self.identity.is_sandbox == Some(true) {
            let ready =
                |kind: Kind| if kind == Kind::SeenStarted { Kind::SandboxReady { request: 0 } } else { kind };
            events.extend(start.map(|start| named(start, ready(start.kind))));
            events.extend(exit.map(|exit| named(exit, Kind::SandboxStopped)));
            return None;
        }
        let code = self.code();
        events.extend(start.map(|start| named(start, Kind::ContainerStarted)));
        events.extend(signal.map(|signal| Event { part_symbol, ..signal }));
        events.extend(
            exit.map(|exit| {
                named(exit, Kind::ContainerExited { code: code.as_ref().map(|code| code.value) })
            }),
        );
        let any = start.or(exit).or(signal.as_ref()).or(replay)?;
        Some(Run {
            id: any.id(),
            name: any.symbols.get(self.identity.name),
            start: start.map(Event::mark),
            signal: signal.as_ref().map(Event::mark),
            exit: exit.map(Event::mark),
            code,
            exit_was_replayed,
            boxed_error: None,
        })
    }
}

/// An Event names a started container but gives no id. It is a run only if no better source has it.
fn add_anonymous<'a>(starts: Vec<Event<'a>>, runs: &mut Vec<Run<'a>>, events: &mut Vec<Event<'a>>) {
    if starts.is_empty() {
        return;
    }
    let began = |run: &Run<'_>| run.start.or(run.exit).map(|mark| mark.time);
    runs.sort_by_key(began);
    let (known, is_journalled) = (
        runs.len(),
        runs.iter().any(|run| run.start.or(run.exit).is_some_and(|mark| mark.source.is_journal())),
    );
    for start in starts {
        let from = runs[..known].partition_point(|run| began(run) < Some(start.time - LAG));
        let mut near = runs[from..known].iter().take_while(|run| began(run) <= Some(start.time + LAG + LAG));
        if !is_journalled && !near.any(|run| run.name == start.container()) {
            runs.push(Run { name: start.container(), start: Some(start.mark()), ..Run::default() });
            events.push(Event { count: 1, last: start.time, ..start });
        }
    }
}

/// Follows one life's events to tell which of PLEG's only repeat the state that a new kubelet found.
struct Replay<'k> {
    kubelet_starts: &'k [Time],
    /// The latest ADD, and whether it listed several pods.
    added: Option<(Time, bool)>,
    /// Since then: a sandbox was asked for, and something really started.
    asked: bool,
    started: bool,
}

impl Replay<'_> {
    fn is_one(&mut self, event: &Event<'_>) -> bool {
        let is_start = match event.kind {
            Kind::Added { in_batch, .. } => {
                (self.added, self.asked, self.started) = (Some((event.time, in_batch)), false, false);
                return false;
            }
            Kind::SandboxNeeded | Kind::SandboxRequested { .. } => {
                self.asked = true;
                return false;
            }
            Kind::SeenStarted => true,
            Kind::SeenDied | Kind::ContainerExited { .. } if event.source == Origin::Kubelet => false,
            _ => return false,
        };
        let within = |since: Time, seconds: i64| event.time - since <= Duration::secs(seconds);
        let start = self.kubelet_starts[..self.kubelet_starts.partition_point(|start| *start <= event.time)]
            .last()
            .copied();
        let after_add = |seconds: i64| self.added.is_some_and(|(added, _)| within(added, seconds));
        let is_first_look = start
            .is_some_and(|start| within(start, 10) || (within(start, 120) && after_add(5)))
            || (self.added.is_some_and(|(_, in_batch)| in_batch) && after_add(3));
        // What was asked of an earlier kubelet says nothing about this one.
        let is_this_kubelets = self.added.is_some_and(|(added, _)| Some(added) >= start);
        let is_new = is_this_kubelets && if is_start { self.asked } else { self.started };
        self.started |= is_start && (is_new || !is_first_look);
        is_first_look && !is_new
    }
}
