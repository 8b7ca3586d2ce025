//! The exact tier: one sample at a time, at rising precision until the answer is certain.
//!
//! The first pass uses intervals alone. Later passes carry exact fractions beside them for as long as the steps are
//! rational, which decides the cases that no interval can, such as `x / 10 * 10` against `x`.

mod enclosure;
mod fraction;
mod real;

use rug::Rational;

use self::enclosure::Enclosure;
pub use self::real::Real;
use super::{Estimate, Truth};
use crate::expression::{Program, Step};

/// The precision of each pass, in bits. MPFR has fast paths below 128. The last is several times what the sum of the
/// largest and the smallest double needs.
const PRECISIONS: [u32; 7] = [127, 256, 512, 1_024, 2_048, 4_096, 8_192];

const LIMITED_EXPONENT: i32 = 4_096;

/// Why a sample has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    /// A step is outside its operator's domain.
    #[error("a step is undefined there")]
    Undefined,
    /// A step's real value exceeds the largest double.
    #[error("a step exceeds the largest double there")]
    Overflow,
    /// The precondition is false.
    #[error("its :pre does not hold there")]
    Precondition,
    /// The highest precision did not show whether it is valid.
    #[error("no precision up to 8192 bits shows whether it is defined there")]
    Undecided,
    /// No precision can, since an operand is too large or too small for MPFR.
    #[error("a step is too far outside the range of doubles there to tell whether it is defined")]
    OutOfRange,
}

impl Invalid {
    /// Whether the sample is known to be invalid, rather than not known to be valid.
    pub fn is_certain(self) -> bool {
        !matches!(self, Self::Undecided | Self::OutOfRange)
    }
}

/// Whether steps may exceed the largest double.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// Such a step makes the sample invalid.
    Refused,
    /// They may, but past `2^4096` only the last: the highest precision could not tell the sine of such a number.
    Limited,
    /// They are real numbers like any other.
    Allowed,
}

/// One program, ready for single samples.
#[derive(Debug)]
pub struct ExactTier {
    steps: Vec<Step>,
    constants: Vec<(usize, Real)>,
    overflow: Overflow,
    /// That of `values`, in which the constants are kept between samples.
    precision: u32,
    values: Vec<Enclosure>,
}

impl ExactTier {
    /// Prepares `program`.
    pub fn new(program: &Program, overflow: Overflow) -> Self {
        let steps = program.steps().to_vec();
        let constant = |(index, step): (usize, &Step)| match step {
            Step::Constant(constant) => Some((index, Real::from(constant))),
            _ => None,
        };
        let constants = steps.iter().enumerate().filter_map(constant).collect();
        Self { values: vec![Enclosure::new(PRECISIONS[0]); steps.len()], steps, constants, overflow, precision: 0 }
    }

    /// Raises the precision until the doubles around the value are known, or what is known is `enough`, or the limit
    /// is reached.
    pub fn evaluate(&mut self, inputs: &[f64], enough: impl Fn(Truth) -> bool) -> Result<Truth, Invalid> {
        let mut outcome = Err(Invalid::Undecided);
        for precision in PRECISIONS {
            outcome = self.pass(inputs, precision);
            match outcome {
                Ok(truth) if truth.is_settled() || enough(truth) => break,
                Ok(_) | Err(Invalid::Undecided) => {}
                Err(_) => break,
            }
        }
        outcome
    }

    /// Whether `estimate` can be the value that was last evaluated.
    pub(super) fn agrees_with(&self, estimate: Estimate) -> bool {
        let value = &self.values[self.values.len() - 1];
        estimate.meets(&value.lo, &value.hi)
    }

    fn pass(&mut self, inputs: &[f64], precision: u32) -> Result<Truth, Invalid> {
        if self.precision != precision {
            self.precision = precision;
            self.values.iter_mut().for_each(|value| value.set_precision(precision));
            self.constants.iter().for_each(|(index, real)| self.values[*index].set_real(real));
        }
        let mut fractions = (precision != PRECISIONS[0]).then(|| self.constant_fractions());
        for (index, step) in self.steps.iter().enumerate() {
            let (earlier, rest) = self.values.split_at_mut(index);
            let value = &mut rest[0];
            match *step {
                Step::Variable(variable) => value.set_point(inputs[variable]),
                Step::Constant(_) => {}
                Step::Apply(operator, [a, b]) => {
                    let (x, y) = (&earlier[a], &earlier[b]);
                    match if x.is_finite() && y.is_finite() {
                        value.apply(operator, x, y)
                    } else {
                        Err(Invalid::Undecided)
                    } {
                        Err(Invalid::Undecided) if x.is_out_of_range() || y.is_out_of_range() => {
                            return Err(Invalid::OutOfRange);
                        }
                        outcome => outcome?,
                    }
                }
            }
            if let Some(fractions) = &mut fractions {
                sharpen(step, index, value, fractions);
            }
            match self.overflow {
                Overflow::Refused => value.check_overflow()?,
                Overflow::Limited if index + 1 < self.steps.len() && value.exceeds(LIMITED_EXPONENT) => {
                    return Err(Invalid::Overflow);
                }
                _ => {}
            }
        }
        Ok(self.values[self.values.len() - 1].truth())
    }

    fn constant_fractions(&self) -> Vec<Option<Rational>> {
        let mut fractions = vec![None; self.steps.len()];
        for (index, real) in &self.constants {
            if let Real::Rational(value) = real {
                fractions[*index] = Some(value.clone());
            }
        }
        fractions
    }
}

/// Lets a step's exact fraction narrow its enclosure, or an enclosure of one point supply the fraction.
fn sharpen(step: &Step, index: usize, value: &mut Enclosure, fractions: &mut [Option<Rational>]) {
    if let Step::Apply(operator, [a, b]) = *step {
        fractions[index] = match (&fractions[a], &fractions[b]) {
            (Some(x), Some(y)) => fraction::apply(operator, x, y),
            _ => fraction::apply_to_itself(operator).filter(|_| a == b),
        };
    }
    let is_small = value.lo.get_exp().is_none_or(|exponent| u64::from(exponent.unsigned_abs()) < fraction::MAX_BITS);
    match &fractions[index] {
        Some(fraction) => value.set_point(fraction),
        None if value.is_point() && is_small => fractions[index] = value.lo.to_rational(),
        None => {}
    }
}

#[cfg(test)]
mod tests;
