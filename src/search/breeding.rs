//! Where candidates come from.
//!
//! Zou and others observed that large errors need exponents in narrow windows, mostly near the middle of their range
//! and with smaller errors around them, but that significands anywhere will do. Their locality-sensitive genetic
//! algorithm therefore moves exponents as numbers, and draws significands at random.

use serde::Serialize;

use crate::{
    inputs::{Distribution, Random, Samples},
    numeric::{Bounds, from_ordinal, ordinal},
};

/// The fittest candidates so far, from which the next are bred.
const PARENTS: usize = 128;
/// What is left of a score for novelty after each generation.
const FADING: f64 = 0.5;

/// How candidates are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The locality-sensitive genetic algorithm, which treats exponents as numbers
    Lsga,
    /// A standard genetic algorithm, which cuts and flips strings of bits
    Genetic,
    /// Each value at random: evenly over its range, or over the doubles in it
    Random,
}

pub struct Population {
    strategy: Strategy,
    ranges: Vec<Bounds>,
    at_random: Vec<Distribution>,
    random: Random,
    first_samples: Vec<Vec<f64>>,
    /// The fittest first.
    parents: Vec<(f64, Vec<f64>)>,
}

impl Population {
    pub fn new(strategy: Strategy, ranges: &[Bounds], seed: u64, first_samples: &Samples) -> Self {
        let ranges = Vec::from_iter(
            ranges.iter().map(|range| Bounds { lo: range.lo.max(f64::MIN), hi: range.hi.min(f64::MAX) }),
        );
        let either = |&range: &Bounds| match range.lo == f64::MIN || range.hi == f64::MAX {
            true => Distribution::bits(range),
            false => Distribution::Mixture([Distribution::uniform(range), Distribution::bits(range)].into()),
        };
        let first_samples =
            (0..first_samples.rows()).filter_map(|row| Bounds::points(&first_samples.inputs(row))).collect();
        Self {
            strategy,
            at_random: ranges.iter().map(either).collect(),
            ranges,
            random: Random::new(seed),
            first_samples,
            parents: Vec::new(),
        }
    }

    pub fn propose(&mut self, count: usize) -> Vec<Vec<f64>> {
        (0..count).map(|_| self.first_samples.pop().unwrap_or_else(|| self.child())).collect()
    }

    /// Keeps the fittest of the parents and `children`; of equals, the children.
    pub fn select(&mut self, children: impl Iterator<Item = (f64, Vec<f64>)>, scores_fade: bool) {
        self.parents.iter_mut().filter(|_| scores_fade).for_each(|(score, _)| *score *= FADING);
        self.parents.splice(..0, children);
        self.parents.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.parents.dedup();
        self.parents.truncate(PARENTS);
    }

    fn child(&mut self) -> Vec<f64> {
        // One in eight is a stranger, so that a population cannot settle for good.
        if self.strategy == Strategy::Random || self.parents.is_empty() || self.random.below(8) == 0 {
            return (0..self.ranges.len()).map(|variable| self.stranger(variable)).collect();
        }
        let [mut child, other] = [(); 2].map(|()| {
            let [first, second] = [(); 2].map(|()| self.random.below(self.parents.len() as u64) as usize);
            self.parents[first.min(second)].1.clone()
        });
        if self.strategy == Strategy::Lsga {
            self.vary_numbers(&mut child, &other)
        } else {
            self.vary_bits(&mut child, &other)
        }
        child
    }

    fn stranger(&mut self, variable: usize) -> f64 {
        let any = self.at_random[variable].draw(&mut self.random);
        if self.strategy != Strategy::Lsga || self.random.below(4) == 0 {
            return any;
        }
        // Around the middle of all exponents, or as near to it as the range allows.
        let range = self.ranges[variable];
        let middle = libm::ilogb(any.signum().clamp(range.lo, range.hi)).max(-1_074);
        let exponent = middle + self.step(8);
        let near_middle = self.random.scaled(exponent..exponent + 1).copysign(any);
        if range.covers(Bounds::point(near_middle)) { near_middle } else { any }
    }

    /// An integer other than zero, of each size up to `2^bits` about as often.
    fn step(&mut self, bits: u64) -> i32 {
        let reach = 1 << self.random.below(bits + 1);
        (1 + self.random.below(reach) as i32) * self.random.sign() as i32
    }

    fn vary_numbers(&mut self, child: &mut [f64], other: &[f64]) {
        let count = child.len() as u64;
        if self.random.below(16) < 3 && self.scale_together(child) {
            return;
        }
        if self.random.below(2) == 0 {
            child
                .iter_mut()
                .zip(other)
                .filter(|_| self.random.below(2) == 0)
                .for_each(|(ours, theirs)| *ours = *theirs);
        }
        let (chosen, odds) = (self.random.below(count) as usize, if self.random.below(4) == 0 { 2 } else { 2 * count });
        for (variable, x) in child.iter_mut().enumerate() {
            if variable == chosen || self.random.below(odds) == 0 {
                let Bounds { lo, hi } = self.ranges[variable];
                // A value that leaves the range is drawn again, and at last stays on the border.
                let (mut varied, mut tries) = (self.vary_number(*x), 0..3);
                while !(lo..=hi).contains(&varied) && tries.next().is_some() {
                    varied = self.vary_number(*x);
                }
                *x = varied.clamp(lo, hi) + 0.0;
            }
        }
    }

    /// Moves the exponents of all variables, or of about half, by one step: a cancellation between them then stays.
    /// Returns whether any had room for that.
    fn scale_together(&mut self, child: &mut [f64]) -> bool {
        let (step, takes_all, mut has_moved) = (self.step(9), self.random.below(2) == 0, false);
        for (x, range) in child.iter_mut().zip(&self.ranges) {
            let scaled = libm::scalbn(*x, step) + 0.0;
            if (takes_all || self.random.below(2) == 0) && range.covers(Bounds::point(scaled)) {
                (*x, has_moved) = (scaled, true);
            }
        }
        has_moved
    }

    fn vary_number(&mut self, x: f64) -> f64 {
        let exponent = libm::ilogb(x).max(-1_074);
        match self.random.below(16) {
            0 => -x,
            1..=5 => {
                let exponent = exponent + self.step(8);
                self.random.scaled(exponent..exponent + 1).copysign(x)
            }
            6..=7 => self.random.scaled(exponent..exponent + 1).copysign(x),
            // Only its last bits, any number of them: a cancellation needs the first to stay.
            _ => {
                let reach = 2 << self.random.below(52);
                let limit = ordinal(f64::MAX);
                from_ordinal(
                    (ordinal(x) + (self.random.below(reach) as i64 + 1) * self.random.sign() as i64)
                        .clamp(-limit, limit),
                )
            }
        }
    }

    /// The string has each variable's position among the doubles of its range, in as many bits as that takes.
    fn vary_bits(&mut self, child: &mut [f64], other: &[f64]) {
        let count = child.len() as u64;
        let (cut, chosen) = (self.random.below(count) as usize, self.random.below(count) as usize);
        for (variable, x) in child.iter_mut().enumerate() {
            let first = ordinal(self.ranges[variable].lo);
            let [last, ours, theirs] =
                [self.ranges[variable].hi, *x, other[variable]].map(|x| ordinal(x).abs_diff(first));
            let bits = u64::from(u64::BITS - last.leading_zeros());
            let tail = if variable == cut {
                (1 << self.random.below(bits)) - 1
            } else {
                0_u64.wrapping_sub((variable > cut).into())
            };
            let mut position = ours & !tail | theirs & tail;
            let mut flips = variable == chosen;
            while std::mem::take(&mut flips) || self.random.below(2 * count) == 0 {
                position ^= 1 << self.random.below(bits);
            }
            *x = if position <= last {
                from_ordinal(first.wrapping_add(position as i64))
            } else {
                self.stranger(variable)
            };
        }
    }
}
