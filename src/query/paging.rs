//! The part of a listing that is asked for.

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Paging {
    /// List at most this many
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Leave out this many first
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub offset: usize,
}

impl Paging {
    pub fn of<T>(self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        items.into_iter().skip(self.offset).take(self.limit.unwrap_or(usize::MAX))
    }

    /// A sentence on what was left out, if anything was.
    pub fn rest(self, total: usize) -> Option<String> {
        let end = self.limit.map_or(total, |limit| total.min(self.offset.saturating_add(limit)));
        match (end.saturating_sub(self.offset), end < total) {
            (shown, _) if shown == total => None,
            (shown, true) => {
                Some(format!("{shown} of {total} are shown. --offset {end} shows the next page."))
            }
            (shown, false) => Some(format!("{shown} of {total} are shown.")),
        }
    }
}
