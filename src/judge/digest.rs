//! Fingerprints of inputs and results, which do not depend on how the samples were shared out.
//!
//! Samples are cut into blocks that grow by about an eighth each. A block keeps the sum of its
//! samples' hashes, and the sum weighted by their indices. If two runs differ in one sample `i` of
//! a block, the sums differ by some `d` and by `i d`, which gives `i` away. Whether differences are
//! common or rare, some block is likely to have just one.

use std::{fmt, ops::Range, str::FromStr};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};

use crate::{
    inputs::Samples,
    numeric::{Bounds, BoundsColumn},
};

/// Past the first ten samples, blocks end at these times a power of ten, so that a round count ends
/// a block.
const MARKS: [u64; 20] = [
    11, 12, 14, 16, 18, 20, 22, 25, 28, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90, 100,
];
/// The low bytes of each sum that are saved.
const SAVED_BYTES: usize = 5;
const SAVED_MASK: u64 = (1 << (8 * SAVED_BYTES)) - 1;

/// The samples of each block.
fn blocks() -> impl Iterator<Item = Range<u64>> {
    let ends =
        (1..=10).chain((0..16).flat_map(|decade| MARKS.map(|mark| mark * 10u64.pow(decade))));
    ends.scan(0, |start, end| {
        let block = *start..end;
        *start = end;
        Some(block)
    })
}

/// The finaliser of SplitMix64. It is a bijection, so changing one word of a sample always changes
/// its hash.
#[inline(always)]
fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// The bits of a double, with one zero and one NaN.
#[inline(always)]
fn canonical(x: f64) -> u64 {
    if x.is_nan() {
        u64::MAX
    } else {
        (x + 0.0).to_bits()
    }
}

#[inline(always)]
fn hash_of_result(sample: u64, bounds: Bounds) -> u64 {
    mix(
        mix(sample.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ canonical(bounds.lo))
            ^ canonical(bounds.hi),
    )
}

/// The plain and the weighted sum of each block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Digest(Vec<[u64; 2]>);

impl Digest {
    /// Adds `other`.
    pub fn merge(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), [0; 2]);
        for (ours, theirs) in self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
        {
            *ours = ours.wrapping_add(*theirs);
        }
    }

    /// Of `samples`, where `hashes` gives those of some rows, counted from the first sample.
    #[inline(always)]
    fn of<I: Iterator<Item = u64>>(
        samples: Range<u64>,
        hashes: impl Fn(Range<usize>, u64) -> I,
    ) -> Self {
        let mut digest = Self::default();
        for block in blocks().take_while(|block| block.start < samples.end) {
            let start = block.start.max(samples.start);
            let end = block.end.clamp(samples.start, samples.end);
            let rows = (start - samples.start) as usize..(end - samples.start) as usize;
            let mut plain = 0u64;
            let mut weighted = 0u64;
            for (row, hash) in hashes(rows, start).enumerate() {
                plain = plain.wrapping_add(hash);
                weighted = weighted.wrapping_add(hash.wrapping_mul(start + row as u64));
            }
            digest.0.push([plain, weighted]);
        }
        digest
    }

    /// Of the inputs of the first `rows` of some samples.
    #[inline(always)]
    pub fn of_inputs(samples: &Samples, rows: usize) -> Self {
        let indices = samples.first..samples.first + rows as u64;
        // An expression without variables has its blocks too.
        let mut digest = Self::of(indices.clone(), |_, _| std::iter::empty());
        for (variable, column) in (1..).zip(samples.columns.iter().chain(&samples.uppers)) {
            let salt = mix(variable) | 1;
            digest.merge(&Self::of(indices.clone(), |rows, first| {
                let hash = move |(row, &input)| {
                    mix((first + row as u64 + 1).wrapping_mul(salt) ^ canonical(input))
                };
                column[rows].iter().enumerate().map(hash)
            }));
        }
        digest
    }

    /// Of the results of the samples from `first` on. A sample that failed counts as NaN here.
    #[inline(always)]
    pub fn of_results(first: u64, results: &BoundsColumn) -> Self {
        Self::of(first..first + results.lo.len() as u64, |rows, first| {
            let pairs = results.lo[rows.clone()]
                .iter()
                .zip(&results.hi[rows])
                .enumerate();
            pairs
                .map(move |(row, (&lo, &hi))| hash_of_result(first + row as u64, Bounds { lo, hi }))
        })
    }

    /// What tells samples that failed from those that gave NaN. The cause is left out: systems name
    /// it differently.
    pub fn of_failures(samples: Range<u64>) -> Self {
        Self::of(samples, |rows, first| {
            (first..).take(rows.len()).map(|sample| mix(!sample))
        })
    }

    /// Of samples that failed and are in no column of results.
    pub fn of_absent(samples: Range<u64>) -> Self {
        let mut digest = Self::of_failures(samples.clone());
        digest.merge(&Self::of(samples, |rows, first| {
            (first..)
                .take(rows.len())
                .map(|sample| hash_of_result(sample, Bounds::NAN))
        }));
        digest
    }

    /// The sum of all hashes, in hexadecimal.
    pub fn total(&self) -> String {
        format!(
            "{:016x}",
            self.0
                .iter()
                .fold(0u64, |total, [plain, _]| total.wrapping_add(*plain))
        )
    }

    /// The part that is saved.
    pub fn blocks(&self) -> Blocks {
        Blocks(
            self.0
                .iter()
                .map(|sums| sums.map(|sum| sum & SAVED_MASK))
                .collect(),
        )
    }
}

/// A [`Digest`] as it is saved: in Base64, the low five bytes of each sum, the least significant
/// first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocks(Vec<[u64; 2]>);

/// Where two runs differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// At this sample.
    Sample(u64),
    /// At two or more of these.
    Among(Range<u64>),
}

impl Blocks {
    /// How many of the first samples can be compared between runs of these sizes.
    pub fn shared_samples(ours: u64, theirs: u64) -> u64 {
        if ours == theirs {
            return ours;
        }
        let ends = blocks().map(|block| block.end);
        ends.take_while(|&end| end <= ours.min(theirs))
            .last()
            .unwrap_or(0)
    }

    /// Whether it has the blocks of a run of this size.
    pub fn fits(&self, samples: u64) -> bool {
        self.0.len() == blocks().take_while(|block| block.start < samples).count()
    }

    /// Where they differ within the first `samples`, a count from [`Self::shared_samples`].
    pub fn difference(&self, other: &Self, samples: u64) -> Option<Location> {
        let mut first_different = None;
        let shared_blocks = blocks().take_while(|block| block.start < samples);
        for (block, (ours, theirs)) in shared_blocks.zip(self.0.iter().zip(&other.0)) {
            if ours == theirs {
                continue;
            }
            let block = block.start..block.end.min(samples);
            let [plain, weighted] =
                [0, 1].map(|sum| ours[sum].wrapping_sub(theirs[sum]) & SAVED_MASK);
            if let Some(sample) = lone_index(plain, weighted, &block) {
                return Some(Location::Sample(sample));
            }
            first_different.get_or_insert(block);
        }
        first_different.map(Location::Among)
    }
}

/// The `i` in `block` with `i plain = weighted` modulo `2^40`, if that is beyond coincidence.
fn lone_index(plain: u64, weighted: u64, block: &Range<u64>) -> Option<u64> {
    // Only the odd part of `plain` can be inverted, so each trailing zero costs a bit of `i`.
    let zeros = plain.trailing_zeros().min(63);
    let odd = plain >> zeros;
    let known = SAVED_MASK >> zeros;
    // Newton's iteration doubles the correct bits, and an odd number is its own inverse modulo 8.
    let mut inverse = odd;
    for _ in 0..4 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    let offset = (weighted >> zeros)
        .wrapping_mul(inverse)
        .wrapping_sub(block.start)
        & known;
    let length = block.end - block.start;
    let is_convincing = length <= known >> 12 && weighted.trailing_zeros() >= zeros;
    (offset < length && is_convincing).then_some(block.start + offset)
}

impl fmt::Display for Blocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes: Vec<u8> = self
            .0
            .as_flattened()
            .iter()
            .flat_map(|sum| sum.to_le_bytes().into_iter().take(SAVED_BYTES))
            .collect();
        f.write_str(&STANDARD_NO_PAD.encode(bytes))
    }
}

impl FromStr for Blocks {
    type Err = base64::DecodeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let sum = |bytes: &[u8]| {
            bytes
                .iter()
                .rev()
                .fold(0, |sum, &byte| sum << 8 | u64::from(byte))
        };
        let bytes = STANDARD_NO_PAD.decode(text)?;
        let (blocks, _) = bytes.as_chunks::<{ 2 * SAVED_BYTES }>();
        let sums = blocks
            .iter()
            .map(|block| [sum(&block[..SAVED_BYTES]), sum(&block[SAVED_BYTES..])]);
        Ok(Self(sums.collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Doubles;

    fn digest(first: u64, results: &[[f64; 2]]) -> Digest {
        let column = |side: usize| results.iter().map(|bounds| bounds[side]).collect();
        Digest::of_results(
            first,
            &BoundsColumn {
                lo: column(0),
                hi: column(1),
            },
        )
    }

    #[test]
    fn only_real_differences_count() {
        let whole = digest(0, &[[0.0, 1.0], [f64::NAN, 2.0]]);
        let mut parts = digest(1, &[[-f64::NAN, 2.0]]);
        parts.merge(&digest(0, &[[-0.0, 1.0]]));
        assert_eq!(parts, whole);
        assert_ne!(
            digest(0, &[[f64::NAN, 2.0], [0.0, 1.0]]).total(),
            whole.total()
        );
        assert_ne!(
            digest(0, &[[1.0, 0.0], [f64::NAN, 2.0]]).total(),
            whole.total()
        );
        assert_ne!(
            digest(0, &[[5e-324, 1.0], [f64::NAN, 2.0]]).total(),
            whole.total()
        );
        assert_ne!(
            Digest::of_absent(0..1).total(),
            digest(0, &[[f64::NAN; 2]]).total()
        );
    }

    #[test]
    fn a_shorter_run_shares_its_whole_blocks() {
        let results = vec![[1.0, 2.0]; 5_000];
        let (short, long) = (
            digest(0, &results[..1_234]).blocks(),
            digest(0, &results).blocks(),
        );
        assert_eq!(
            [(1_234, 5_000), (1_234, 1_234), (1_000_000, 20_000)]
                .map(|(a, b)| Blocks::shared_samples(a, b)),
            [1_200, 1_234, 20_000]
        );
        assert_eq!(short.difference(&long, 1_200), None);
        assert!(short.fits(1_234) && !short.fits(5_000));
        assert_eq!(long.to_string().parse(), Ok(long));
    }

    /// Since digests are sums, two runs differ by the digest of the samples in which they differ.
    #[test]
    fn a_differing_sample_is_named_nine_times_in_ten_however_many_differ() {
        const SAMPLES: u64 = 1_000_000;
        let mut doubles = Doubles::new(5);
        let unchanged = Digest::of_failures(0..SAMPLES);
        for differences in [1, 2, 3, 5, 30, 1_000] {
            let mut named = 0;
            for _ in 0..300 {
                let planted: Vec<u64> = (0..differences).map(|_| doubles.below(SAMPLES)).collect();
                let mut changed = unchanged.clone();
                planted
                    .iter()
                    .for_each(|&sample| changed.merge(&digest(sample, &[[doubles.unit(), 1.0]])));
                match unchanged
                    .blocks()
                    .difference(&changed.blocks(), SAMPLES)
                    .unwrap()
                {
                    Location::Sample(sample) => {
                        assert!(planted.contains(&sample));
                        named += 1;
                    }
                    Location::Among(block) => {
                        assert!(planted.iter().any(|sample| block.contains(sample)))
                    }
                }
            }
            assert!(
                named >= 270,
                "{named} of 300 with {differences} differences"
            );
        }
    }
}
