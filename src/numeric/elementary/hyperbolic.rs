//! The hyperbolic functions, from one exponential.

use super::{
    Accuracy, Scaled, exp,
    scaling::two_to_the,
    series::{Coefficients, Series},
};
use crate::numeric::{DoubleDouble, Lanes, power_of_two};

/// From here on `e^x - e^-x` magnifies relative errors by `coth x < 65`, which a finer exponential
/// makes up for.
const SMALL: f64 = power_of_two(-6);

/// `sinh(x) / x` in `z = x²`, below [`SMALL`].
pub(super) const SINH: Series = Series::new(
    Coefficients::Factorial {
        first: 1,
        stride: 2,
    },
    1.0,
    1.001 * SMALL * SMALL,
    1.0,
    0.6,
);

/// `cosh x`. Its two terms are positive, so it has their relative error.
#[inline(always)]
pub(crate) fn cosh<L: Lanes>(x: DoubleDouble<L>, accuracy: Accuracy) -> Scaled<L> {
    let (larger, smaller) = terms(x, accuracy);
    Scaled {
        significand: larger.significand + smaller,
        ..larger
    }
}

/// `sinh x`.
#[inline(always)]
pub(crate) fn sinh<L: Lanes>(x: DoubleDouble<L>, accuracy: Accuracy) -> Scaled<L> {
    let (larger, smaller) = terms(x, accuracy.finer());
    sinh_from(x, larger, smaller, accuracy)
}

/// `tanh x`, as `sinh x / cosh x` with the power of two cancelled.
#[inline(always)]
pub(crate) fn tanh<L: Lanes>(x: DoubleDouble<L>, accuracy: Accuracy) -> DoubleDouble<L> {
    let (larger, smaller) = terms(x, accuracy.finer());
    let sinh = sinh_from(x, larger, smaller, accuracy);
    sinh.significand
        / (larger.significand + smaller).scaled(two_to_the(larger.exponent - sinh.exponent))
}

/// `e^|x| / 2`, and the significand that `e^-|x| / 2` has with the same exponent. Past `2^-200` of
/// the first, the size of the second does not matter.
#[inline(always)]
fn terms<L: Lanes>(x: DoubleDouble<L>, accuracy: Accuracy) -> (Scaled<L>, DoubleDouble<L>) {
    let Scaled {
        significand,
        exponent,
    } = exp(x.times_sign(x.hi), accuracy);
    let significand = significand.normalised();
    let smaller = DoubleDouble::of(two_to_the(exponent.at_most(100.0) * -2.0)) / significand;
    (
        Scaled {
            significand,
            exponent: exponent - 1.0,
        },
        smaller,
    )
}

#[inline(always)]
fn sinh_from<L: Lanes>(
    x: DoubleDouble<L>,
    larger: Scaled<L>,
    smaller: DoubleDouble<L>,
    accuracy: Accuracy,
) -> Scaled<L> {
    let is_small = x.hi.abs().lt(SMALL);
    let difference = (larger.significand + -smaller)
        .normalised()
        .times_sign(x.hi);
    Scaled {
        significand: difference.unless(is_small, SINH.odd_sum(x, accuracy)),
        exponent: larger.exponent.unless(is_small, 0.0),
    }
}
