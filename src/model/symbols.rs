//! Interned strings. A symbol's number depends on arrival order, so it has no `Ord`.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// Unaligned, it leaves no padding in the records that there are millions of.
#[repr(Rust, packed)] // With the other packed types, this saves 3% of the peak memory.
pub struct Symbol(u32);

impl Symbol {
    /// The empty string, which stands for "not given".
    pub const NONE: Symbol = Symbol(0);

    pub fn is_some(self) -> bool {
        self != Symbol::NONE
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Symbols {
    text: String,
    /// Symbol `n` ends at `ends[n - 1]`.
    ends: Vec<usize>,
}

/// Makes symbols. Its table is freed once all are made.
#[derive(Default)]
pub struct Interner {
    pub symbols: Symbols,
    /// Each symbol with its hash, so that growing rereads no text.
    table: HashTable<(Symbol, u32)>,
    hasher: RandomState,
}

impl Symbols {
    #[inline]
    pub fn get(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
    }

    /// The empty string is a part of `text` too: `""` points nowhere, which sends `memcmp` down a slow path.
    #[inline]
    fn range(&self, symbol: Symbol) -> Range<usize> {
        let end_of = |index: usize| index.checked_sub(1).map_or(0, |index| self.ends[index]);
        end_of(symbol.index().saturating_sub(1))..end_of(symbol.index())
    }

    #[inline]
    pub fn is(&self, symbol: Symbol, text: &str) -> bool {
        if text.is_empty() {
            symbol == Symbol::NONE
        } else {
            self.text.as_bytes()[self.range(symbol)] == *text.as_bytes()
        }
    }

    /// One more than the highest `Symbol::index`.
    pub fn count(&self) -> usize {
        self.ends.len() + 1
    }
}

impl Interner {
    pub fn reserve(&mut self, symbols: usize) {
        self.table.reserve(symbols, |&(_, hash)| spread(hash));
    }

    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        if text.is_empty() { Symbol::NONE } else { self.find_or_add(text) }
    }

    fn find_or_add(&mut self, text: &str) -> Symbol {
        let hash = self.hasher.hash_one(text) as u32;
        let Interner { symbols, table, .. } = self;
        if let Some(&(symbol, _)) =
            table.find(spread(hash), |&(symbol, seen)| seen == hash && symbols.is(symbol, text))
        {
            return symbol;
        }
        symbols.text.push_str(text);
        symbols.ends.push(symbols.text.len());
        let symbol = Symbol(symbols.ends.len() as u32);
        table.insert_unique(spread(hash), (symbol, hash), |&(_, hash)| spread(hash));
        symbol
    }

    /// Takes in all of `other`. The result gives, by index, each of its symbols here.
    pub fn absorb(&mut self, other: &Symbols) -> Vec<Symbol> {
        (0..other.count()).map(|index| self.intern(other.get(Symbol(index as u32)))).collect()
    }
}

/// A map from symbols. Those of one piece have neighbouring numbers, so it stays in the processor's cache where
/// a hash table would not.
pub struct SymbolMap<T> {
    /// By symbol: one more than its value's place, or 0.
    places: Vec<u32>,
    values: Vec<T>,
}

impl<T> SymbolMap<T> {
    pub fn new(symbols: &Symbols) -> SymbolMap<T> {
        SymbolMap { places: vec![0; symbols.count()], values: Vec::new() }
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<&T> {
        self.values.get(self.places[symbol.index()].checked_sub(1)? as usize)
    }

    #[inline]
    pub fn get_or_insert_with(&mut self, symbol: Symbol, new: impl FnOnce() -> T) -> &mut T {
        let place = &mut self.places[symbol.index()];
        if *place == 0 {
            self.values.push(new());
            *place = self.values.len() as u32;
        }
        &mut self.values[*place as usize - 1]
    }
}

/// The table reads both the top and the bottom bits of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
