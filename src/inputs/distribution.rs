//! How the values of one variable are drawn.

use super::{
    awkward::Awkward,
    random::{Random, word_to_real},
};
use crate::{
    machine::Tile,
    numeric::{Bounds, from_ordinal, ordinal},
};

/// A distribution of one variable.
#[derive(Clone, Debug)]
pub(crate) enum Distribution {
    /// Evenly over the real numbers of a finite range.
    Reals(Bounds),
    /// Evenly over `count` consecutive doubles.
    Doubles {
        /// The position of the first among all doubles.
        first: i64,
        /// How many they are.
        count: u64,
    },
    /// Where libraries go wrong.
    Awkward(Awkward),
    /// Either of two, as often as the other.
    Mixture(Box<[Self; 2]>),
}

impl Distribution {
    /// That of `--inputs uniform` on a range that is not empty.
    pub(crate) fn uniform(range: Bounds) -> Self {
        if range.is_finite() {
            Self::Reals(range)
        } else {
            Self::bits(range)
        }
    }

    /// That of `--inputs bits`.
    pub(crate) fn bits(range: Bounds) -> Self {
        let first = ordinal(range.lo.max(f64::MIN));
        let last = ordinal(range.hi.min(f64::MAX));
        Self::Doubles {
            first,
            count: last.abs_diff(first) + 1,
        }
    }

    /// For a range without bound: sizes from 1/64 to 64, as far as the range has them.
    pub(crate) fn moderate(range: Bounds) -> Self {
        if range.is_finite() {
            return Self::uniform(range);
        }
        let negative = Bounds {
            lo: f64::max(-64.0, range.lo),
            hi: f64::min(-1.0 / 64.0, range.hi),
        };
        let positive = Bounds {
            lo: f64::max(1.0 / 64.0, range.lo),
            hi: f64::min(64.0, range.hi),
        };
        match (negative.is_empty(), positive.is_empty()) {
            (false, false) => Self::Mixture([Self::bits(negative), Self::bits(positive)].into()),
            (false, true) => Self::bits(negative),
            (true, false) => Self::bits(positive),
            (true, true) => Self::uniform(range),
        }
    }

    /// One value.
    pub(crate) fn draw(&self, random: &mut Random) -> f64 {
        match *self {
            Self::Reals(range) => random.real(range),
            Self::Doubles { first, count } => {
                from_ordinal(first.wrapping_add(random.below(count) as i64))
            }
            Self::Awkward(ref awkward) => awkward.draw(random),
            Self::Mixture(ref parts) => parts[random.below(2) as usize].draw(random),
        }
    }

    /// A tile of values for each variable.
    pub(crate) fn fill_each(all: &[Self], random: &mut [Random], tiles: &mut [Tile]) {
        for ((distribution, random), tile) in all.iter().zip(random).zip(tiles) {
            distribution.fill(random, tile);
        }
    }

    fn fill(&self, random: &mut Random, tile: &mut Tile) {
        if let Self::Reals(range) = *self {
            // With the words drawn first, the rest is vectorised.
            let words = tile.0.map(|_| random.word());
            let to_real = word_to_real(range);
            for (value, word) in tile.0.iter_mut().zip(words) {
                *value = to_real(word);
            }
        } else {
            tile.0.fill_with(|| self.draw(random));
        }
    }
}
