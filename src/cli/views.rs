//! The commands that answer one question about a cluster. The terminal and an assistant get the same answers.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::args::{self, DataFormat, ObjectFormat, PodOrder, Shared};
use super::outcome::{Exit, tell_gaps};
use super::output;
use crate::analysis::Judging;
use crate::error::Error;
use crate::query::{Paging, Session, Wanted, calls, changes, overview};
use crate::report::formats::text;
use crate::report::formats::text::timeline::Extent;

/// A command's arguments.
pub trait Question: Sync {
    const JUDGING: Judging = Judging::None;
    /// It opens the inputs a second time.
    const REREADS: bool = false;

    fn source(&self) -> (&[PathBuf], &Shared);
    fn answer(&self, session: Session<'_>) -> Result<Answer, Error>;
}

pub enum Answer {
    /// It may carry colour codes.
    Text(String),
    Json(Box<dyn FnOnce(output::Writer<'_>) -> std::io::Result<()> + Send>),
}

pub fn print<Q: Question>(question: &Q) -> Result<Exit, Error> {
    let (inputs, shared) = question.source();
    shared.open(inputs, Q::JUDGING, Q::REREADS, |session| {
        match question.answer(session)? {
            Answer::Text(text) => shared.output.coloured(&text)?,
            Answer::Json(write) => shared.output.write(write)?,
        }
        tell_gaps(session.case, &mut session.settings.redactor(session.case)?);
        Ok(Exit::new(false, session.case.is_complete()))
    })
}

/// Masks the document, and puts it into the form that was asked for.
fn answer<T: Serialize + DeserializeOwned + Send + 'static>(
    session: Session<'_>,
    is_json: bool,
    document: T,
    as_text: impl FnOnce(&T) -> String,
) -> Result<Answer, Error> {
    let document =
        session.settings.pool.install(|| session.settings.redactor(session.case)?.document(document))?;
    Ok(if is_json {
        Answer::Json(Box::new(move |out| output::json(out, &document)))
    } else {
        Answer::Text(as_text(&document))
    })
}

fn with_rest(text: String, paging: Paging, total: usize) -> String {
    paging.rest(total).map_or(text.clone(), |rest| format!("{text}{rest}\n"))
}

impl args::View {
    fn is_json(&self) -> bool {
        self.format == DataFormat::Json
    }
}

impl Question for args::Timeline {
    const JUDGING: Judging = Judging::Rules;

    fn source(&self) -> (&[PathBuf], &Shared) {
        self.view.source()
    }

    fn answer(&self, session: Session<'_>) -> Result<Answer, Error> {
        let (view, filter) = (&self.view, self.view.cluster.filter(session.case, &[])?);
        let extent = match (view.cluster.pod.is_empty(), self.all) {
            (false, _) => Extent::Pods,
            (true, false) => Extent::Overview,
            (true, true) => Extent::All,
        };
        let mut timeline = session.settings.pool.install(|| session.case.timeline_of(&filter));
        timeline.pods = view.paging.of(timeline.pods).collect();
        answer(session, view.is_json(), timeline, |own| {
            with_rest(text::timeline::render(own, extent), view.paging, own.total)
        })
    }
}

/// `revisions`, which has no argument of its own.
impl Question for args::View {
    fn source(&self) -> (&[PathBuf], &Shared) {
        (&self.cluster.inputs, &self.cluster.shared)
    }

    fn answer(&self, session: Session<'_>) -> Result<Answer, Error> {
        let mut revisions = session.case.revisions(&self.cluster.filter(session.case, &[])?);
        revisions.operands = self.paging.of(revisions.operands).collect();
        answer(session, self.is_json(), revisions, |own| {
            with_rest(text::revisions::render(own), self.paging, own.total)
        })
    }
}

impl Question for args::Pods {
    fn source(&self) -> (&[PathBuf], &Shared) {
        self.view.source()
    }

    fn answer(&self, session: Session<'_>) -> Result<Answer, Error> {
        let (view, filter) = (&self.view, self.view.cluster.filter(session.case, &[])?);
        let mut list = session.settings.pool.install(|| session.case.pod_list(&filter));
        let slowest_first =
            |a: Option<f64>, b: Option<f64>| b.unwrap_or(f64::MIN).total_cmp(&a.unwrap_or(f64::MIN));
        match self.sort {
            PodOrder::Name => {}
            PodOrder::Seen => list.pods.sort_by_key(|pod| pod.first_seen),
            PodOrder::Start => list.pods.sort_by(|a, b| slowest_first(a.start_seconds, b.start_seconds)),
            PodOrder::Stop => list.pods.sort_by(|a, b| slowest_first(a.stop_seconds, b.stop_seconds)),
        }
        list.pods = view.paging.of(list.pods).collect();
        answer(session, view.is_json(), list, |own| {
            with_rest(text::pods::render(own), view.paging, own.total)
        })
    }
}

impl Question for args::Get {
    const JUDGING: Judging = Judging::Rules;
    const REREADS: bool = true;

    fn source(&self) -> (&[PathBuf], &Shared) {
        (std::slice::from_ref(&self.input), &self.shared)
    }

    fn answer(&self, session: Session<'_>) -> Result<Answer, Error> {
        let (is_json, is_yaml) = (self.format == ObjectFormat::Json, self.format == ObjectFormat::Yaml);
        let no_yaml = || {
            Error::Usage("--format yaml prints one gathered object, and never a Secret. Give KIND/NAME, with -n if the name is not unique".to_owned())
        };
        let Some(kind) = &self.kind else {
            return if is_yaml {
                Err(no_yaml())
            } else {
                answer(session, is_json, overview::overview(session.case), overview::Overview::text)
            };
        };
        let what = self.name.as_ref().map_or(kind.clone(), |name| format!("{kind}/{name}"));
        let mut found = session
            .objects(&Wanted::new(&what, self.namespace.as_deref(), self.selector.as_deref()), self.paging)?;
        if is_yaml && found.yaml.is_none() {
            return Err(no_yaml());
        }
        found.yaml.take_if(|_| is_json);
        answer(session, is_json, found, |own| match own.yaml.as_ref().filter(|_| is_yaml) {
            Some(yaml) => yaml
                .lines()
                .flat_map(|line| [crate::report::formats::escape::plain(line), "\n".into()])
                .collect(),
            None => own.text(self.paging),
        })
    }
}

impl Question for args::Show {
    const JUDGING: Judging = Judging::Rules;
    const REREADS: bool = true;

    fn source(&self) -> (&[PathBuf], &Shared) {
        (std::slice::from_ref(&self.input), &self.shared)
    }

    fn answer(&self, session: Session<'_>) -> Result<Answer, Error> {
        answer(session, self.format == DataFormat::Json, session.show(&self.place, self.context)?, |own| {
            own.text(self.place.line)
        })
    }
}

impl Question for args::Changes {
    fn source(&self) -> (&[PathBuf], &Shared) {
        self.view.source()
    }

    fn answer(&self, session: Session<'_>) -> Result<Answer, Error> {
        let (view, filter) = (&self.view, self.view.cluster.filter(session.case, &[])?);
        if !view.cluster.node.is_empty() {
            return Err(Error::Usage("to see the changes to a node, use --object node/NAME".to_owned()));
        }
        let object = self.object.as_ref().map(|object| Wanted::new(object, None, None));
        let query = changes::Query { filter: &filter, object, user: self.user.as_deref(), all: self.all };
        answer(session, view.is_json(), changes::changes(session.case, &query, view.paging), |own| {
            own.text(view.paging)
        })
    }
}

impl Question for args::Audit {
    fn source(&self) -> (&[PathBuf], &Shared) {
        self.view.source()
    }

    fn answer(&self, session: Session<'_>) -> Result<Answer, Error> {
        let (view, filter) = (&self.view, self.view.cluster.filter(session.case, &[])?);
        if filter.chooses_pods() || !view.cluster.node.is_empty() {
            return Err(Error::Usage(
                "`audit` counts calls for the whole cluster; it can be filtered only with --since and --until"
                    .to_owned(),
            ));
        }
        let calls = calls::calls(session.case, self.by, filter.window(), view.paging)?;
        answer(session, view.is_json(), calls, |own| own.text(view.paging))
    }
}
