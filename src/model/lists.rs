//! Keeps lists from holding memory that they no longer need.

use itertools::Either;

/// How many items' room is given back at a time.
const STEP: usize = 1 << 15;

/// As `into_iter`, so that a long list and the one that is made of it are never both held whole.
pub fn draining<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    if items.capacity() <= STEP {
        return Either::Left(items.into_iter());
    }
    items.reverse();
    Either::Right(std::iter::from_fn(move || {
        if items.capacity() - items.len() > STEP {
            items.shrink_to_fit();
        }
        items.pop()
    }))
}

/// With no room to spare. A short list is copied, as shrinking it would leave a hole in the heap.
pub fn fitted<T: Clone>(mut items: Vec<T>) -> Vec<T> {
    if items.len() <= STEP {
        return items.to_vec();
    }
    items.shrink_to_fit();
    items
}
