//! From random words to doubles, with operations that round alike everywhere.

use rand_pcg::{Pcg64Mcg, rand_core::Rng};

use crate::numeric::{Bounds, Tile, from_ordinal, ordinal, power_of_two};

/// A distribution of one variable.
#[derive(Clone, Copy, Debug)]
pub enum Distribution {
    /// Evenly over the real numbers of a finite range.
    Reals(Bounds),
    /// Evenly over `count` consecutive doubles.
    Doubles { first: i64, count: u64 },
}

impl Distribution {
    /// That of `--inputs uniform` on a range that is not empty.
    pub fn uniform(range: Bounds) -> Self {
        if range.is_finite() {
            return Self::Reals(range);
        }
        let (first, last) = (ordinal(range.lo.max(f64::MIN)), ordinal(range.hi.min(f64::MAX)));
        Self::Doubles { first, count: last.abs_diff(first) + 1 }
    }

    /// Draws a tile of values, one from each word of `generator`.
    pub fn fill(self, generator: &mut Pcg64Mcg, tile: &mut Tile) {
        let words = tile.0.map(|_| generator.next_u64());
        match self {
            Self::Reals(Bounds { lo, hi }) => {
                let scale = if (hi - lo).is_finite() { 1.0 } else { 2.0 };
                let (start, width) = (lo / scale, hi / scale - lo / scale);
                for (value, word) in tile.0.iter_mut().zip(words) {
                    // In two halves, so that a value near zero still has a full significand.
                    let coarse = f64::from((word >> 32) as u32) * power_of_two(-32);
                    let fine = f64::from(word as u32) * power_of_two(-64);
                    *value = (((start + width * coarse) + width * fine) * scale).clamp(lo, hi) + 0.0;
                }
            }
            Self::Doubles { first, count } => {
                for (value, word) in tile.0.iter_mut().zip(words) {
                    *value = from_ordinal(first.wrapping_add(((u128::from(word) * u128::from(count)) >> 64) as i64));
                }
            }
        }
    }
}
