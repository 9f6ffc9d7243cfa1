//! Reads the head of an entry by comparing it with the last one. Nearly every line of a journal repeats that
//! but for its seconds, and comparing in place of reading saves 5% of a journal's instructions.

use super::clock::{leading_number, precise_seconds};
use super::entry::Entry;
use super::header::{Header, Level, klog_body};
use super::prefix::{Prefix, PrefixTime, WallTime};
use crate::model::{Duration, Time};

#[derive(Default)]
pub struct LastHead {
    prefix: Option<LastPrefix>,
    klog: Option<LastKlog>,
}

/// `Dec 02 08:50:14.597891 host ident[pid]: `
struct LastPrefix {
    text: AroundSeconds<13>,
    minute: WallTime,
    /// Their lengths, and where `ident` begins. The host stands just before it.
    host: usize,
    ident: usize,
    ident_at: usize,
    pid: u32,
}

/// `1202 08:50:14.597891    1371`, after the level's letter.
struct LastKlog {
    text: AroundSeconds<11>,
    minute: Time,
    pid: u32,
}

/// What stands before and after a time's `14.597891`.
struct AroundSeconds<const BEFORE: usize> {
    before: [u8; BEFORE],
    after: Box<[u8]>,
}

impl<const BEFORE: usize> AroundSeconds<BEFORE> {
    const AFTER: usize = BEFORE + "14.597891".len();

    /// With the seconds that it leaves out.
    fn of(text: &str) -> Option<(Self, Duration)> {
        let (before, rest) =
            text.as_bytes().split_first_chunk().filter(|(before, _)| before.ends_with(b":"))?;
        let seconds = precise_seconds(rest)?;
        Some((AroundSeconds { before: *before, after: text.as_bytes()[Self::AFTER..].into() }, seconds))
    }

    /// The seconds and the rest of a `text` that starts so.
    #[inline(always)]
    fn follow<'a>(&self, text: &'a str) -> Option<(Duration, &'a str)> {
        let rest = text.as_bytes().strip_prefix(&self.before)?;
        let seconds = precise_seconds(rest)?;
        let end = Self::AFTER + self.after.len();
        (text.as_bytes().get(Self::AFTER..end)? == &*self.after).then_some((seconds, text.get(end..)?))
    }
}

impl LastHead {
    /// Gives what `Entry::at_start` does.
    #[inline(always)]
    pub fn read<'a>(&mut self, text: &'a str) -> Option<Entry<'a>> {
        let Some((prefix, message)) = self.prefix.as_ref().and_then(|last| last.follow(text)) else {
            return self.read_anew(text);
        };
        Some(match self.klog.as_ref().and_then(|last| last.follow(message)) {
            Some((header, body)) => Entry { prefix, header: Some(header), body, offset: 0 },
            None => self.read_message(prefix, message),
        })
    }

    fn read_anew<'a>(&mut self, text: &'a str) -> Option<Entry<'a>> {
        let Some((prefix, message)) = Prefix::parse(text) else { return Entry::without_prefix(text) };
        self.prefix = LastPrefix::of(&text[..text.len() - message.len()], prefix);
        Some(self.read_message(prefix, message))
    }

    fn read_message<'a>(&mut self, prefix: Prefix<'a>, message: &'a str) -> Entry<'a> {
        let entry = Entry::new(prefix, message);
        if let Some(Header::Klog { time, pid, .. }) = entry.header {
            self.klog = LastKlog::of(message, time, pid);
        }
        entry
    }
}

impl LastPrefix {
    fn of(written: &str, Prefix { time, host, ident, pid }: Prefix<'_>) -> Option<LastPrefix> {
        let PrefixTime::Wall(time) = time else { return None };
        let (text, seconds) =
            AroundSeconds::of(written).filter(|_| !host.is_empty() && written.ends_with(' '))?;
        let ident_at = ident.as_ptr().addr().checked_sub(written.as_ptr().addr())?;
        let minute = time.later_by(Duration::ZERO - seconds);
        Some(LastPrefix { text, minute, host: host.len(), ident: ident.len(), ident_at, pid })
    }

    #[inline(always)]
    fn follow<'a>(&self, text: &'a str) -> Option<(Prefix<'a>, &'a str)> {
        let (seconds, message) = self.text.follow(text)?;
        let host = text.get(self.ident_at - 1 - self.host..self.ident_at - 1)?;
        let ident = text.get(self.ident_at..self.ident_at + self.ident)?;
        let time = PrefixTime::Wall(self.minute.later_by(seconds));
        Some((Prefix { time, host, ident, pid: self.pid }, message))
    }
}

impl LastKlog {
    fn of(message: &str, time: Time, pid: u32) -> Option<LastKlog> {
        let written = message.get(1..)?;
        let padded = written.get(AroundSeconds::<11>::AFTER..).filter(|padded| padded.starts_with(' '))?;
        let rest = Some(leading_number(padded.trim_ascii_start()).1).filter(|rest| rest.starts_with(' '))?;
        let (text, seconds) = AroundSeconds::of(&written[..written.len() - rest.len()])?;
        Some(LastKlog { text, minute: time - seconds, pid })
    }

    #[inline(always)]
    fn follow<'a>(&self, message: &'a str) -> Option<(Header, &'a str)> {
        let level = Level::of_klog(*message.as_bytes().first()?)?;
        let (seconds, rest) =
            self.text.follow(message.get(1..)?).filter(|(_, rest)| rest.starts_with(' '))?;
        Some((Header::Klog { level, time: self.minute + seconds, pid: self.pid }, klog_body(rest)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [&str; 7] = [
        "Dec 02 08:50:14.597891 elm kubelet[71]: I1202 08:50:14.597001      71 a.go:9] \"Hello\"",
        "Dec 02 08:50:59.000001 elm kubelet[71]: E1202 08:50:59.999999      71 b.go:10] é",
        "Dec  2 08:50:14.597891123 elm kubelet: kubelet I1202 08:50:14.597001 71 a.go:9] x",
        "Dec 02 08:50:14.597891 kubelet[71]: W1202 08:50:14.597001 a.go:9] x",
        "Dec 02 08:50:14.597891 elm crio[5]: time=\"2021-12-02 08:50:14.916118428Z\" level=info msg=x",
        "Dec 02 08:50:14.597891 I1202 08:50:14.597001123 71 a.go:9] x",
        "Dec 02 08:50:14.597891 é [71]: ",
    ];

    /// The line cut at each place, and with each character changed or doubled.
    fn changed(line: &str) -> impl Iterator<Item = String> {
        line.char_indices().flat_map(move |(at, own)| {
            let (before, after) = (&line[..at], &line[at + own.len_utf8()..]);
            let others = ["", "0", "6", "9", " ", ":", ".", "E", "é", &own.to_string().repeat(2)];
            let lines = others.map(|other| format!("{before}{other}{after}"));
            lines.into_iter().chain([before.to_owned()])
        })
    }

    #[test]
    fn the_line_before_changes_no_reading() {
        let told = |entry: Option<Entry<'_>>| format!("{entry:?}");
        for (one, other) in LINES.iter().flat_map(|line| changed(line).map(move |other| (line, other))) {
            for pair in [[one, other.as_str()], [&other, one], [&other, &other], [LINES[0], &other]] {
                let mut last = LastHead::default();
                last.read(pair[0]);
                assert_eq!(told(last.read(pair[1])), told(Entry::at_start(pair[1])), "{pair:?}");
            }
        }
    }

    #[test]
    fn a_line_of_the_same_minute_is_compared_and_not_read() {
        let mut last = LastHead::default();
        last.read(LINES[0]);
        let (_, message) = last.prefix.unwrap().follow(LINES[1]).unwrap();
        assert_eq!(last.klog.unwrap().follow(message).unwrap().1, "é");
    }
}
