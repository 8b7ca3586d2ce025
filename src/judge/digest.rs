//! Fingerprints of inputs and results, which do not depend on how the samples were shared out.

use std::ops::Range;

use crate::{inputs::Samples, numeric::Bounds};

/// The sum of a hash of each sample and its index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest(pub u64);

/// The finaliser of SplitMix64. It is a bijection, so changing one word of a sample always changes its hash.
#[inline(always)]
fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// The bits of a double, with one zero and one NaN.
#[inline(always)]
fn canonical(x: f64) -> u64 {
    if x.is_nan() { u64::MAX } else { (x + 0.0).to_bits() }
}

#[inline(always)]
fn hash(sample: u64, first: u64, second: u64) -> u64 {
    mix(mix(sample.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ first) ^ second)
}

impl Digest {
    /// Adds `other`, which is of other samples.
    pub fn merge(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }

    #[inline(always)]
    fn of(hashes: impl Iterator<Item = u64>) -> Self {
        Self(hashes.fold(0, u64::wrapping_add))
    }

    /// Of the inputs of some samples.
    #[inline(always)]
    pub fn of_inputs(samples: &Samples) -> Self {
        let mut digest = Self::default();
        for (variable, column) in (0u64..).zip(&samples.columns) {
            let salt = mix(variable + 1);
            let index = |row: usize| (samples.first + row as u64).wrapping_mul(salt | 1);
            digest.merge(Self::of(
                column.iter().enumerate().map(|(row, &input)| mix(index(row) ^ salt ^ canonical(input))),
            ));
        }
        digest
    }

    /// Of the results of the samples from `first` on. A sample that failed counts as NaN here.
    #[inline(always)]
    pub fn of_results(first: u64, results: impl Iterator<Item = Bounds>) -> Self {
        Self::of(
            results
                .enumerate()
                .map(|(row, bounds)| hash(first + row as u64, canonical(bounds.lo), canonical(bounds.hi))),
        )
    }

    /// What tells samples that failed from those that gave NaN. The cause is left out: systems name it differently.
    pub fn of_failures(samples: Range<u64>) -> Self {
        Self::of(samples.map(|sample| mix(!sample)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(first: u64, results: &[[f64; 2]]) -> Digest {
        Digest::of_results(first, results.iter().map(|&[lo, hi]| Bounds { lo, hi }))
    }

    #[test]
    fn only_real_differences_count() {
        let whole = digest(0, &[[0.0, 1.0], [f64::NAN, 2.0]]);
        let mut parts = digest(1, &[[-f64::NAN, 2.0]]);
        parts.merge(digest(0, &[[-0.0, 1.0]]));
        assert_eq!(parts, whole);
        assert_ne!(digest(0, &[[f64::NAN, 2.0], [0.0, 1.0]]), whole);
        assert_ne!(digest(0, &[[1.0, 0.0], [f64::NAN, 2.0]]), whole);
        assert_ne!(digest(0, &[[5e-324, 1.0], [f64::NAN, 2.0]]), whole);
    }
}
