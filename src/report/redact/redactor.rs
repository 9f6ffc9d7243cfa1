//! Runs the searches over one text, and writes the stand-ins.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::found::{Found, Numbers};
use super::known::Known;
use super::paths::Paths;
use super::private::Private;
use super::{accounts, addresses, cuts, domains};
use crate::error::Error;
use crate::secrets::{self, Secrets};

/// How much an output hides. Later variants hide more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Privacy {
    ShowSecrets,
    #[default]
    MaskSecrets,
    /// Names and addresses too.
    Redact,
}

impl Privacy {
    pub fn secrets(self) -> Secrets {
        if self == Privacy::ShowSecrets { Secrets::Shown } else { Secrets::Masked }
    }

    fn searches(self) -> &'static [Search] {
        match self {
            Privacy::ShowSecrets => &[],
            Privacy::MaskSecrets => &[|_, text| secrets_in(text).collect(), |own, text| own.known.find(text)],
            Privacy::Redact => SEARCHES,
        }
    }
}

pub struct Redactor {
    pub(super) privacy: Privacy,
    pub(super) known: Known,
    paths: Paths,
    numbers: Numbers,
}

type Search = fn(&Redactor, &str) -> Vec<Found>;

/// Each search sees only what those before it left, so no stand-in is ever replaced again.
const SEARCHES: &[Search] = &[
    |redactor, text| redactor.paths.find(text),
    // A key may stand in what a cut takes away, so these look at the same text.
    |_, text| secrets_in(text).chain(cuts::find(text)).collect(),
    |_, text| accounts::find(text),
    |_, text| domains::emails(text),
    |redactor, text| redactor.known.find(text),
    |_, text| addresses::ipv4(text),
    |_, text| addresses::ipv6(text),
    |_, text| addresses::macs(text),
    |_, text| domains::find(text),
];

fn secrets_in(text: &str) -> impl Iterator<Item = Found> {
    secrets::find(text).into_iter().map(Found::secret)
}

impl Redactor {
    /// `private` is asked only if names are to be hidden.
    pub fn new(privacy: Privacy, private: impl FnOnce() -> Private) -> Result<Redactor, Error> {
        let private = (privacy == Privacy::Redact).then(private).unwrap_or_default();
        let mut known = Known::default();
        known.add_machines(&private.machines);
        private.users.iter().for_each(|user| known.add_user(user));
        private.cluster_id.iter().for_each(|id| known.add_cluster_id(id));
        private
            .api_hosts
            .iter()
            .flat_map(|host| domains::of_clusters(host))
            .for_each(|name| known.add_domain(name));
        known.compile()?;
        let mut redactor = Redactor { privacy, known, paths: Paths::default(), numbers: Numbers::default() };
        // An input's own name may hold a node's.
        redactor.paths = Paths::new(&private.inputs, |name| redactor.text(name));
        Ok(redactor)
    }

    /// Notes the secrets and the clusters' domains that `texts` give away, to know them where nothing does.
    pub(super) fn learn(&mut self, texts: &[&str]) {
        let secrets: BTreeSet<&str> = texts
            .par_iter()
            .flat_map_iter(|text| secrets::named(text).into_iter().map(|secret| &text[secret]))
            .collect();
        let texts = if self.privacy == Privacy::Redact { texts } else { &[] };
        let domains: BTreeSet<&str> =
            texts.par_iter().flat_map_iter(|text| domains::of_clusters(text)).collect();
        secrets.into_iter().for_each(|secret| self.known.add_secret(secret));
        domains.into_iter().for_each(|domain| self.known.add_domain(domain));
    }

    /// Whether `text` would change any of them.
    pub(super) fn would_change(&self, texts: &[&str]) -> bool {
        texts
            .par_iter()
            .any(|text| self.privacy.searches().iter().any(|search| !search(self, text).is_empty()))
    }

    pub fn text(&mut self, text: &str) -> String {
        let mut redacted = String::with_capacity(text.len());
        self.write(text, self.privacy.searches(), &mut redacted);
        redacted
    }

    fn write(&mut self, text: &str, searches: &[Search], out: &mut String) {
        let Some((search, later)) = searches.split_first().filter(|_| !text.is_empty()) else {
            return out.push_str(text);
        };
        let mut finds = search(self, text);
        finds.sort_by_key(|found| (found.range.start, std::cmp::Reverse(found.range.end)));
        let mut done = 0;
        for Found { range, stand_in } in finds {
            // Finds that overlap share the first one's stand-in.
            if range.start >= done {
                self.write(&text[done..range.start], later, out);
                out.push_str(&self.numbers.spell(stand_in));
            }
            done = done.max(range.end);
        }
        self.write(&text[done..], later, out);
    }
}
