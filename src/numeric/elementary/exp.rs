//! The exponential.

use core::f64::consts::LOG2_E;

use super::{
    Accuracy, LN_2, ROUNDER, Scaled,
    series::{Coefficients, Series},
};
use crate::numeric::{DoubleDouble, Lanes};

/// `e^r` for `|r|` up to a little over `ln(2) / 2`.
pub(super) const EXP: Series = Series::new(
    Coefficients::Factorial {
        first: 0,
        stride: 1,
    },
    1.0,
    0.3466,
    0.707,
    0.95,
);

/// `e^x`.
///
/// An `x` beyond ±800 is taken as ±800, whose exponential is already far outside the doubles.
#[inline(always)]
pub(crate) fn exp<L: Lanes>(x: DoubleDouble<L>, accuracy: Accuracy) -> Scaled<L> {
    #[cfg(test)]
    let x = super::tests::with_planted_fault(x);
    let x = x.capped(800.0);
    let k = x.hi.fma(LOG2_E, ROUNDER) - ROUNDER;
    // r = x - k ln 2. The first `fma` is exact: unless k = 0, its terms are multiples of 2^-54 and
    // their sum is below 1/2. The second is below 2^-42 and so rounds by at most 2^-95, which
    // becomes a relative error of e^x.
    let r = DoubleDouble::ordered_sum(k.fma(-LN_2[0], x.hi), k.fma(-LN_2[1], x.lo));
    Scaled {
        significand: EXP.sum(r, accuracy),
        exponent: k,
    }
}
