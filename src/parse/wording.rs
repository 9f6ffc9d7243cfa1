//! Tables of wordings, and the one reader that serves them all.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::OnceLock;

use memchr::memchr;

use super::line::fields::Fields;
use super::store::batch::Recorder;
use super::store::raw::{Outcome, RawObservation};
use super::text::causes::cause_of;
use super::text::errors;
use super::text::scan::PodRef;
use super::text::search::find;
use crate::model::{Cause, Kind, Step};

/// One thing that a program says, in every form that it has had.
pub struct Wording {
    pub forms: &'static [Form],
    /// The upstream releases that say it, as far as they were read.
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for the reader of the table"))]
    pub releases: &'static str,
    /// A message that a test parses. `$UID` and `$ID` stand for a pod's UID and a container's id.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the test reads it"))]
    pub sample: &'static str,
    pub means: Meaning,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Is(&'static str),
    Starts(&'static str),
    /// A printf format. Each `<key>` takes the text up to the next literal, and becomes a field.
    Like(&'static str),
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// This kind, about the message's subject. Its field `err` is the detail.
    Says(Kind),
    /// The same, with the cause that `err` shows for the step.
    Fails(Step, fn(Cause) -> Kind),
    /// It takes more reading. The name is that of the kind that the sample gives.
    Read(#[cfg_attr(not(test), expect(dead_code, reason = "only the test reads it"))] &'static str, Reader),
    /// Nothing, for this reason. As an error it is secondary, unless `harmless` covers its cause.
    Routine(
        #[cfg_attr(not(test), expect(dead_code, reason = "it is for the reader of the table"))] &'static str,
    ),
}

pub type Reader = fn(&Message<'_>, &mut Recorder<'_>) -> Outcome;
/// Whom a source's message is about, by the fields that this source uses.
pub type SubjectOf = for<'a> fn(&Fields<'a>, Kind) -> RawObservation<'a>;

pub struct Message<'a> {
    /// Without its quotes and fields.
    pub text: &'a str,
    pub fields: &'a Fields<'a>,
    subject: SubjectOf,
}

/// How a table's messages stand in their input.
#[derive(Clone, Copy, Debug)]
pub enum Frame {
    Klog,
    Logrus,
    /// The `msg` of a line of JSON.
    Zap,
    Plain,
    /// Plain, after the name of a systemd service.
    AfterUnit,
    /// `Reason: message`, of an Event about an object of this kind.
    Event(#[cfg_attr(not(test), expect(dead_code, reason = "only the test reads it"))] &'static str),
}

pub struct Wordings {
    #[cfg_attr(not(test), expect(dead_code, reason = "only the test reads it"))]
    pub frame: Frame,
    tables: &'static [&'static [Wording]],
    subject: SubjectOf,
    /// By first byte, and the longest first, so that the order of rows means nothing.
    index: OnceLock<Vec<Vec<Candidate>>>,
}

#[derive(Clone, Copy)]
struct Candidate {
    /// What the form starts with.
    head: &'static str,
    /// Its last byte, which rules most texts out without a look at `head`.
    last: u8,
    form: Form,
    row: &'static Wording,
    number: u16,
}

impl Wordings {
    pub const fn new(frame: Frame, subject: SubjectOf, tables: &'static [&'static [Wording]]) -> Wordings {
        Wordings { frame, tables, subject, index: OnceLock::new() }
    }

    pub fn rows(&self) -> impl Iterator<Item = &'static Wording> + use<> {
        self.tables.iter().copied().flatten()
    }

    /// `fields` is called only for a message that means something.
    #[inline]
    pub fn read<'a>(
        &self,
        text: &'a str,
        fields: impl FnOnce() -> Fields<'a>,
        out: &mut Recorder<'_>,
    ) -> Outcome {
        let Some(found) = self.find(text) else { return Outcome::Unknown };
        if let Meaning::Routine(_) = found.row.means {
            return Outcome::Ignored;
        }
        let mut fields = fields();
        if let Form::Like(format) = found.form {
            capture(format, text, |key, value| fields.push(key, value));
        }
        out.wording = found.number;
        let message = Message { text, fields: &fields, subject: self.subject };
        match found.row.means {
            Meaning::Says(kind) => message.record(kind, out),
            Meaning::Fails(step, kind) => message.record(kind(cause_of(step, &message.error())), out),
            Meaning::Read(_, read) => read(&message, out),
            Meaning::Routine(_) => Outcome::Ignored,
        }
    }

    /// What becomes of a message that is cut off.
    pub fn skim(&self, text: &str) -> Outcome {
        match self.find(text).map(|found| found.row.means) {
            None => Outcome::Unknown,
            Some(Meaning::Routine(_)) => Outcome::Ignored,
            Some(_) => Outcome::Damaged,
        }
    }

    #[cfg(test)]
    pub fn row_of(&self, text: &str) -> Option<&'static Wording> {
        self.find(text).map(|found| found.row)
    }

    fn find(&self, text: &str) -> Option<&Candidate> {
        let (index, bytes) = (self.index.get_or_init(|| self.make_index()), text.as_bytes());
        index[usize::from(*bytes.first()?)].iter().find(|Candidate { head, last, form, .. }| {
            bytes.get(head.len() - 1) == Some(last)
                && text.starts_with(head)
                && match form {
                    Form::Is(_) => text.trim_end().len() == head.len(),
                    Form::Starts(_) => true,
                    Form::Like(format) => capture(format, text, |_, _| ()).is_some(),
                }
        })
    }

    fn make_index(&self) -> Vec<Vec<Candidate>> {
        let mut index = vec![Vec::new(); 256];
        let forms = self.rows().flat_map(|row| row.forms.iter().map(move |form| (row, *form)));
        for (number, (row, form)) in (1..).zip(forms) {
            let head = match form {
                Form::Is(text) | Form::Starts(text) => text,
                Form::Like(format) => format.split('<').next().unwrap_or(format),
            };
            if let (Some(first), Some(last)) = (head.bytes().next(), head.bytes().last()) {
                index[usize::from(first)].push(Candidate { head, last, form, row, number });
            }
        }
        for candidates in &mut index {
            candidates
                .sort_by_key(|candidate| Reverse((candidate.head.len(), candidate.form.literal_length())));
        }
        index
    }
}

impl Form {
    fn literal_length(self) -> usize {
        match self {
            Form::Starts(text) => text.len(),
            Form::Is(text) => text.len() + 1,
            Form::Like(format) => format.split(['<', '>']).step_by(2).map(str::len).sum(),
        }
    }
}

fn capture<'a>(
    format: &'static str,
    text: &'a str,
    mut each: impl FnMut(&'static str, &'a str),
) -> Option<()> {
    let (head, mut format) = format.split_at(memchr(b'<', format.as_bytes())?);
    let mut rest = text.strip_prefix(head)?;
    while let Some(close) = memchr(b'>', format.as_bytes()) {
        let next = memchr(b'<', &format.as_bytes()[close..]).map_or(format.len(), |at| close + at);
        let literal = &format[close + 1..next];
        let end = if literal.is_empty() { rest.len() } else { find(rest, literal)? };
        each(&format[1..close], &rest[..end]);
        (format, rest) = (&format[next..], &rest[end + literal.len()..]);
    }
    Some(())
}

impl<'a> Message<'a> {
    pub fn get(&self, key: &str) -> &'a str {
        self.fields.get(key)
    }

    pub fn error(&self) -> Cow<'a, str> {
        self.fields.text("err")
    }

    /// For a message that has its error in a field in some releases, and in its text in others.
    pub fn error_or_text(&self) -> Cow<'a, str> {
        Some(self.error()).filter(|error| !error.is_empty()).unwrap_or(Cow::Borrowed(self.text))
    }

    pub fn about(&self, kind: Kind) -> RawObservation<'a> {
        (self.subject)(self.fields, kind)
    }

    /// Records `kind` about the subject, with the error as its detail.
    pub fn record(&self, kind: Kind, out: &mut Recorder<'_>) -> Outcome {
        match &*self.error() {
            "" => out.record(self.about(kind)),
            error => out.record(self.about(kind).detail(errors::core(error))),
        }
    }
}

/// For a source whose messages are about their machine.
pub fn no_subject<'a>(_: &Fields<'a>, kind: Kind) -> RawObservation<'a> {
    RawObservation::new(kind)
}

/// For a source whose formats have the keys `namespace` and `pod`.
pub fn named_pod<'a>(fields: &Fields<'a>, kind: Kind) -> RawObservation<'a> {
    RawObservation::new(kind).pod(PodRef {
        namespace: fields.get("namespace"),
        name: fields.get("pod"),
        uid: "",
    })
}
