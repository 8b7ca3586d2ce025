//! From random words to doubles, with operations that round alike everywhere.

use std::ops::Range;

use rand_pcg::{
    Pcg64Mcg,
    rand_core::{Rng, SeedableRng},
};

use super::awkward::Awkward;
use crate::numeric::{Bounds, Tile, from_ordinal, ordinal, power_of_two};

/// A seeded stream of random choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random(Pcg64Mcg);

impl Random {
    /// The stream of `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// An integer from 0 up to `limit`, which it never is.
    pub fn below(&mut self, limit: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(limit)) >> 64) as u64
    }

    /// 1 or -1.
    pub fn sign(&mut self) -> f64 {
        if self.below(2) == 0 { 1.0 } else { -1.0 }
    }

    /// One of `choices`, if there are any.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len() as u64) as usize).copied()
    }

    /// `x`, or a neighbour.
    pub fn near(&mut self, x: f64) -> f64 {
        [x.next_down(), x, x, x.next_up()][self.below(4) as usize]
    }

    /// A number between 1 and 2, times 2 to the power of one of `exponents`.
    pub fn scaled(&mut self, exponents: Range<i32>) -> f64 {
        let significand = f64::from_bits(1f64.to_bits() | self.below(1 << 52));
        libm::scalbn(significand, exponents.start + self.below(exponents.len() as u64) as i32)
    }

    /// A number between `2^-54` and 1/4, as often above `2^-8` as below.
    pub fn of_any_smallness(&mut self) -> f64 {
        if self.below(2) == 0 { self.scaled(-8..-2) } else { self.scaled(-54..-8) }
    }
}

/// A distribution of one variable.
#[derive(Clone, Debug)]
pub enum Distribution {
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
    pub fn uniform(range: Bounds) -> Self {
        if range.is_finite() { Self::Reals(range) } else { Self::bits(range) }
    }

    /// That of `--inputs bits`.
    pub fn bits(range: Bounds) -> Self {
        let (first, last) = (ordinal(range.lo.max(f64::MIN)), ordinal(range.hi.min(f64::MAX)));
        Self::Doubles { first, count: last.abs_diff(first) + 1 }
    }

    /// For a range without bound: sizes from 1/64 to 64, as far as the range has them.
    pub fn moderate(range: Bounds) -> Self {
        let sizes = [Bounds { lo: -64.0, hi: -1.0 / 64.0 }, Bounds { lo: 1.0 / 64.0, hi: 64.0 }];
        let parts = sizes.map(|side| Bounds { lo: side.lo.max(range.lo), hi: side.hi.min(range.hi) });
        match parts.map(|part| (!part.is_empty() && !range.is_finite()).then(|| Self::bits(part))) {
            [Some(negative), Some(positive)] => Self::Mixture([negative, positive].into()),
            [negative, positive] => negative.or(positive).unwrap_or(Self::uniform(range)),
        }
    }

    /// One value.
    pub fn draw(&self, random: &mut Random) -> f64 {
        match *self {
            Self::Reals(range) => real(range)(random.0.next_u64()),
            Self::Doubles { first, count } => from_ordinal(first.wrapping_add(random.below(count) as i64)),
            Self::Awkward(ref awkward) => awkward.draw(random),
            Self::Mixture(ref parts) => parts[random.below(2) as usize].draw(random),
        }
    }

    /// A tile of values for each variable.
    pub fn fill_each(all: &[Self], random: &mut [Random], tiles: &mut [Tile]) {
        all.iter().zip(random).zip(tiles).for_each(|((distribution, random), tile)| distribution.fill(random, tile));
    }

    fn fill(&self, random: &mut Random, tile: &mut Tile) {
        if let Self::Reals(range) = *self {
            // With the words drawn first, the rest is vectorised.
            let (words, real) = (tile.0.map(|_| random.0.next_u64()), real(range));
            tile.0.iter_mut().zip(words).for_each(|(value, word)| *value = real(word));
        } else {
            tile.0.fill_with(|| self.draw(random));
        }
    }
}

/// Maps words evenly to a finite range.
fn real(Bounds { lo, hi }: Bounds) -> impl Fn(u64) -> f64 {
    let scale = if (hi - lo).is_finite() { 1.0 } else { 2.0 };
    let (start, width) = (lo / scale, hi / scale - lo / scale);
    move |word| {
        // In two halves, so that a value near zero still has a full significand.
        let coarse = f64::from((word >> 32) as u32) * power_of_two(-32);
        let fine = f64::from(word as u32) * power_of_two(-64);
        (((start + width * coarse) + width * fine) * scale).clamp(lo, hi) + 0.0
    }
}
