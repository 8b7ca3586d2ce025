//! How the rows of a batch are divided among the calls of a kernel.
//!
//! A library may have one code for a single row, another for whole vectors and a third for the rows
//! left over. So it is judged on calls of many lengths, which start at every alignment. A row's
//! call depends on its number alone.

use std::{ops::Range, sync::LazyLock};

use crate::{expression::fingerprint, machine::pieces};

/// The most rows in one call.
pub(super) const LONGEST_CALL: usize = 1_024;
/// The rows after which the calls repeat.
const PERIOD: usize = 8 * LONGEST_CALL;

/// The lengths of the first calls. They grow slowly, so that a short run has many of them, and they
/// include the two that are timed: a whole tile from row 256 on, and the longest call from row
/// 1,024 on.
const FIRST_CALLS: [usize; 27] = [
    1,
    4,
    1,
    2,
    9,
    3,
    17,
    1,
    8,
    5,
    33,
    16,
    7,
    6,
    65,
    1,
    13,
    64,
    256,
    15,
    129,
    31,
    32,
    1,
    49,
    255,
    LONGEST_CALL,
];
/// For each later block of [`LONGEST_CALL`] rows, the greatest of its random lengths.
const LATER_LIMITS: [usize; 6] = [1, 8, 40, 300, 1, 1_000];

/// The rows that the first dozen calls take.
pub(super) const ROWS_OF_SHORT_CALLS: usize = 100;
/// The rows that all of the first calls take.
pub(super) const ROWS_OF_ALL_LENGTHS: usize = 2 * LONGEST_CALL;

/// Whether each row is in the same call as the one before it.
static IS_JOINED: LazyLock<Vec<bool>> = LazyLock::new(|| {
    let mut is_joined = Vec::with_capacity(PERIOD);
    let mut add_call = |length: usize| is_joined.extend((0..length).map(|row| row > 0));
    FIRST_CALLS.into_iter().for_each(&mut add_call);
    for (block, limit) in pieces(ROWS_OF_ALL_LENGTHS..PERIOD, LONGEST_CALL).zip(LATER_LIMITS) {
        let mut start = block.start;
        while start < block.end {
            let random = (fingerprint(&(start as u64).to_le_bytes()) >> 32) % limit as u64;
            let length = (1 + random as usize).min(block.end - start);
            add_call(length);
            start += length;
        }
    }
    is_joined
});

/// The calls in which a batch is evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Calls {
    /// Calls of many lengths.
    Varied,
    /// A call for each row.
    Single,
    /// One call, for these rows. The others get no result.
    Only(Range<usize>),
}

/// For the rows from the first on, whether [`Calls::Varied`] has each in the same call as the one
/// before it.
pub(super) fn varied_joins() -> impl Iterator<Item = bool> {
    IS_JOINED.iter().copied().cycle()
}

/// The rows that share a call with `row` in [`Calls::Varied`], unless the batch ends before.
pub(crate) fn varied_call(row: usize) -> Range<usize> {
    let starts_a_call = |row: &usize| !IS_JOINED[row % PERIOD];
    let start = (0..=row)
        .rev()
        .find(starts_a_call)
        .expect("the first row starts one");
    start..(row + 1..).find(starts_a_call).expect("the calls repeat")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::machine::TILE;

    #[test]
    fn calls_have_the_timed_lengths_and_every_tail_at_every_alignment() {
        assert_eq!(IS_JOINED.len(), PERIOD);
        assert_eq!(varied_call(TILE), TILE..2 * TILE);
        assert_eq!(varied_call(LONGEST_CALL), LONGEST_CALL..ROWS_OF_ALL_LENGTHS);
        assert_eq!(varied_call(ROWS_OF_SHORT_CALLS).start, ROWS_OF_SHORT_CALLS);
        let calls = (0..PERIOD).map(varied_call);
        let shapes = BTreeSet::from_iter(calls.map(|call| (call.start % 8, call.len() % 8)));
        assert_eq!(shapes.len(), 64);
    }
}
