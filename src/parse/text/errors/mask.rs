//! What varies between two occurrences of one error.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use itertools::Itertools;

use super::is_vague;
use crate::model::boundary;

const TEMPLATE_WORDS: usize = 16;
const TEMPLATE_BYTES: usize = 320;

/// How much two messages may differ and be the same error. Each hides all that the one before it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mask {
    /// Counts, times and ports: the same line about the same thing.
    Counters,
    /// Any word with a digit: the same failure, tried again.
    Ids,
    /// Paths, hosts and generated names: the same fault in another cluster.
    Names,
    /// Whatever is quoted: the same statement of a program.
    Values,
}

impl Mask {
    pub fn hides(self, word: &str) -> bool {
        match self {
            Mask::Counters => is_counter(word),
            Mask::Ids => word.bytes().any(|byte| byte.is_ascii_digit()),
            Mask::Names => Mask::Ids.hides(word) || is_local_name(word),
            Mask::Values => Mask::Names.hides(word) || word.contains('"'),
        }
    }

    /// Equal for messages that differ only in what is hidden.
    pub fn hash(self, message: &str) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        let add = |word: &str| {
            if !self.hides(word) {
                word.hash(&mut hasher);
            }
        };
        match self {
            // A counter often stands inside a word, as in `took=3s`.
            Mask::Counters => {
                message.split(|own: char| !own.is_ascii_alphanumeric() && own != '-').for_each(add)
            }
            _ => message.split_ascii_whitespace().for_each(add),
        }
        hasher.finish()
    }
}

fn is_counter(word: &str) -> bool {
    let is_id = |part: &str| part.len() >= 12 || part.contains(['a', 'b', 'c', 'd', 'e', 'f']);
    word.starts_with(|first: char| first.is_ascii_digit()) && !word.split('-').any(is_id)
}

fn is_local_name(word: &str) -> bool {
    let word = word.trim_matches(|character: char| !character.is_alphanumeric());
    let is_random = |part: &str| part.len() >= 5 && !part.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    word.contains(['/', '.', '@'])
        || word.rsplit_once('-').is_some_and(|(_, suffix)| is_random(suffix))
        || (word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// The first words of a message, with `*` for those that vary.
pub fn template(message: &str) -> String {
    let words = message.split_whitespace().take(TEMPLATE_WORDS);
    let masked = words.map(|word| if Mask::Values.hides(word) { "*" } else { word });
    let template = masked.dedup_by(|one, next| *one == "*" && *next == "*").join(" ");
    template[..boundary(&template, TEMPLATE_BYTES)].to_owned()
}

/// The root of an error as a few words for a signature, such as `no-matches-for-kind-route`.
/// `names` are left out, wherever they stand.
pub fn slug(error: &str, names: &[&str]) -> String {
    let error = names
        .iter()
        .filter(|name| name.len() > 2)
        .fold(error.to_owned(), |error, name| error.replace(name, "0"));
    let mut words: Vec<String> = Vec::new();
    for clause in error.rsplit(": ").filter(|clause| !is_vague(clause)) {
        let stable = clause.split_whitespace().filter(|word| !Mask::Names.hides(word));
        let parts = stable.flat_map(|word| word.split(|character: char| !character.is_alphabetic()));
        words.splice(0..0, parts.filter(|part| !part.is_empty()).map(str::to_lowercase).take(8));
        if words.len() >= 3 {
            break;
        }
    }
    words.join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mask_hides_more_than_the_one_before() {
        let masks = [Mask::Counters, Mask::Ids, Mask::Names, Mask::Values];
        for (one, other, least) in [
            ("web-1 took=3.2s on port:443", "web-1 took=15s on port:8443", Some(Mask::Counters)),
            ("dial api-1 timed out", "dial api-2 timed out", Some(Mask::Ids)),
            ("open /var/a denied", "open /var/b denied", Some(Mask::Names)),
            ("secret \"tls\" not found", "secret \"key\" not found", Some(Mask::Values)),
            ("dial timed out", "dial was refused", None),
            ("it is now here", "it is no where", None),
        ] {
            for mask in masks {
                let is_same = least.is_some_and(|least| mask >= least);
                assert_eq!(mask.hash(one) == mask.hash(other), is_same, "{one}");
            }
        }
    }

    #[test]
    fn a_slug_holds_across_clusters_and_tells_faults_apart() {
        let here = slug("sync db-7c9f-x2kqm on elm: open /var/a/1.db: permission denied for elm", &["elm"]);
        assert_eq!(
            here,
            slug("sync db-66b4-bcdfg on oak: open /var/b/2.db: permission denied for oak", &["oak"])
        );
        assert_eq!(here, "permission-denied-for");
        assert_ne!(here, slug("open /var/a/1.db: no such file or directory", &[]));
    }
}
