//! Keeps lists from holding memory that they no longer need.

use itertools::Either;

/// So much room is given back at a time.
const STEP_BYTES: usize = 1 << 20;

fn is_short<T>(items: usize) -> bool {
    items * size_of::<T>() <= STEP_BYTES
}

/// As `into_iter`, so that a long list and the one that is made of it are never both held whole.
pub fn draining<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    if is_short::<T>(items.capacity()) {
        return Either::Left(items.into_iter());
    }
    items.reverse();
    Either::Right(std::iter::from_fn(move || {
        if !is_short::<T>(items.capacity() - items.len()) {
            items.shrink_to_fit();
        }
        items.pop()
    }))
}

/// With no room to spare. A short list is copied, as shrinking it would leave a hole in the heap.
pub fn fitted<T: Clone>(mut items: Vec<T>) -> Vec<T> {
    if is_short::<T>(items.len()) {
        return items.to_vec();
    }
    items.shrink_to_fit();
    items
}
