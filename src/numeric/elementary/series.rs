//! Power series, cut and summed to a given accuracy.
//!
//! Horner's rule computes `s(n) = a(n) + z s(n+1)`, and an error in `s(n)` reaches the result times
//! `z^n`. So the high terms are summed in plain doubles, and only the first few steps carry their
//! rounding errors along. [`Series::error`] bounds the total, and the compiler picks the cheapest
//! plan that it allows.

use core::ops::Range;

use super::Accuracy;
use crate::numeric::{DoubleDouble, Lanes, UNIT, power_of_two};

const MAX_TERMS: usize = 22;

/// The sizes of the coefficients `a(n)`, which never grow.
#[derive(Clone, Copy)]
pub(super) enum Coefficients {
    /// `1 / (first + stride n)!`
    Factorial { first: usize, stride: usize },
    /// `1 / (2n + 1)`
    Odd,
}

/// How to sum a series.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    /// The number of terms.
    pub terms: usize,
    /// How many of the first terms are added without losing the rounding errors.
    pub compensated: usize,
}

/// The sum of `a(n) z^n`, for `|z| <= reach`, where it is at least `floor`.
///
/// The exponential's `z` is normalised. The others' is a square, whose low part may be `3u` of it.
pub(super) struct Series {
    /// Each `a(n)` as a double-double.
    pub coefficients: [[f64; 2]; MAX_TERMS],
    reach: f64,
    floor: f64,
    /// The bound on the low part of `z`, as a fraction of it.
    blur: f64,
    plans: [Plan; 3],
}

impl Series {
    /// The series whose relative error is at most `share` of what an accuracy allows. `sign` is
    /// that of `a(1)`: 1, or -1 for alternating signs.
    pub(super) const fn new(
        sizes: Coefficients,
        sign: f64,
        reach: f64,
        floor: f64,
        share: f64,
    ) -> Self {
        let mut coefficients = [[0.0; 2]; MAX_TERMS];
        let mut n = 0;
        while n < MAX_TERMS {
            let denominator = match sizes {
                Coefficients::Factorial { first, stride } => factorial(first + stride * n),
                Coefficients::Odd => (2 * n + 1) as f64,
            } * if n % 2 == 1 { sign } else { 1.0 };
            let hi = 1.0 / denominator;
            coefficients[n] = [hi, one_minus_product(hi, denominator) / denominator];
            n += 1;
        }
        let blur = if matches!(sizes, Coefficients::Factorial { stride: 1, .. }) {
            UNIT
        } else {
            3.0 * UNIT
        };
        let mut series = Self {
            coefficients,
            reach,
            floor,
            blur,
            plans: [Plan {
                terms: 0,
                compensated: 0,
            }; 3],
        };
        series.plans = [
            series.cheapest(share * Accuracy::Coarse.error()),
            series.cheapest(share * Accuracy::Fine.error()),
            series.cheapest(share * Accuracy::Finest.error()),
        ];
        series
    }

    /// The plan that meets `accuracy`.
    pub(super) const fn plan(&self, accuracy: Accuracy) -> Plan {
        self.plans[accuracy as usize]
    }

    /// A compensated step costs six plain ones, so their number is kept down first.
    const fn cheapest(&self, allowed: f64) -> Plan {
        let mut plan = Plan {
            terms: 2,
            compensated: 1,
        };
        while self.error(plan) > allowed {
            plan = if plan.terms + 1 < MAX_TERMS {
                Plan {
                    terms: plan.terms + 1,
                    compensated: plan.compensated,
                }
            } else {
                Plan {
                    terms: plan.compensated + 2,
                    compensated: plan.compensated + 1,
                }
            };
        }
        plan
    }

    /// A bound on the relative error of summing by `plan`.
    ///
    /// With `M = reach`, let `size(n) = |a(n)| + M size(n+1)`, which bounds `|s(n)|`, and let
    /// `error(n)` bound the error of the computed `s(n)`.
    ///
    /// - The terms left out make up `s(terms)`, at most `|a(terms)| / (1 - M)`.
    /// - A plain step inherits `M error(n+1)`. It leaves out the low parts of `a(n)` and of `z`,
    ///   the latter worth at most `blur M size(n+1)`, and rounds once, by at most `u size(n)`.
    /// - A compensated step inherits the same, and adds less than `2^-96 size(n)` like any
    ///   double-double operation.
    ///
    /// One part in a thousand covers the terms of second order and the rounding in this function.
    const fn error(&self, plan: Plan) -> f64 {
        let mut error = self.coefficients[plan.terms][0].abs() / (1.0 - self.reach);
        let mut size = 0.0;
        let mut n = plan.terms;
        while n > 0 {
            n -= 1;
            let [hi, lo] = self.coefficients[n];
            let carried = self.reach * size;
            size = hi.abs() + carried;
            let added = if n < plan.compensated {
                power_of_two(-96) * size
            } else {
                lo.abs() + self.blur * carried + UNIT * size
            };
            error = self.reach * error + added;
        }
        1.001 * error / self.floor
    }

    /// `t` times the sum at `z = t²`, for a series that starts with 1 and a `t` whose low part is
    /// at most `4u` of it.
    ///
    /// Where `|z s(1)| <= M/3 <= 0.021`, plain doubles do for that term at coarse accuracy. It is
    /// then off by `4u` for each of three `t`s, `3u` for rounding and `2u` in `s(1)`. That makes
    /// 0.38 of the allowance, and the terms left out no more than the series' share, which must be
    /// 0.6 or less.
    #[inline(always)]
    pub(super) fn odd_sum<L: Lanes>(
        &self,
        t: DoubleDouble<L>,
        accuracy: Accuracy,
    ) -> DoubleDouble<L> {
        if !matches!(accuracy, Accuracy::Coarse) {
            return t * self.sum(t.normalised().square(), accuracy);
        }
        let z = t.hi * t.hi;
        let tail = plain_sum(
            z,
            1..self.plan(accuracy).terms,
            #[inline(always)]
            |n| z.splat(self.coefficients[n][0]),
        );
        DoubleDouble::ordered_sum(t.hi, (t.hi * z).fma(tail, t.lo))
    }

    /// The sum at `z`.
    #[inline(always)]
    pub(super) fn sum<L: Lanes>(&self, z: DoubleDouble<L>, accuracy: Accuracy) -> DoubleDouble<L> {
        horner(
            z,
            self.plan(accuracy),
            #[inline(always)]
            |n| DoubleDouble::splat(z.hi, self.coefficients[n]),
        )
    }

    /// The sum of `other` where `mask` is true, and of `self` elsewhere. A longer plan only lowers
    /// the error.
    #[inline(always)]
    pub(super) fn sum_unless<L: Lanes>(
        &self,
        mask: L::Mask,
        other: &Self,
        z: DoubleDouble<L>,
        accuracy: Accuracy,
    ) -> DoubleDouble<L> {
        let (ours, theirs) = (self.plan(accuracy), other.plan(accuracy));
        horner(
            z,
            Plan {
                terms: ours.terms.max(theirs.terms),
                compensated: ours.compensated.max(theirs.compensated),
            },
            #[inline(always)]
            |n| {
                DoubleDouble::splat(z.hi, self.coefficients[n])
                    .unless(mask, DoubleDouble::splat(z.hi, other.coefficients[n]))
            },
        )
    }
}

#[inline(always)]
fn horner<L: Lanes>(
    z: DoubleDouble<L>,
    plan: Plan,
    coefficient: impl Fn(usize) -> DoubleDouble<L>,
) -> DoubleDouble<L> {
    let mut sum = DoubleDouble::of(plain_sum(
        z.hi,
        plan.compensated..plan.terms,
        #[inline(always)]
        |n| coefficient(n).hi,
    ));
    for n in (0..plan.compensated).rev() {
        let term = coefficient(n);
        let hi = sum.hi.fma(z.hi, term.hi);
        // In each of our series `|z s(n+1)|` is below half of `|a(n)|`. So this difference is
        // exact, which makes the `fma` the rounding error of `hi`, and the sum stays loose.
        let lo = sum.hi.fma(z.hi, term.hi - hi) + sum.hi.fma(z.lo, term.lo);
        sum = DoubleDouble {
            hi,
            lo: if n + 1 == plan.compensated {
                lo
            } else {
                sum.lo.fma(z.hi, lo)
            },
        };
    }
    sum
}

/// `s(terms.start)` in plain doubles.
#[inline(always)]
fn plain_sum<L: Lanes>(z: L, terms: Range<usize>, coefficient: impl Fn(usize) -> L) -> L {
    let mut sum = coefficient(terms.end - 1);
    for n in (terms.start..terms.end - 1).rev() {
        sum = sum.fma(z, coefficient(n));
    }
    sum
}

/// `1 - a b` for a product that is within `2u` of 1, rounded once. `core` has no `mul_add`, so this
/// is Dekker's product, whose halves of 26 bits multiply exactly.
const fn one_minus_product(a: f64, b: f64) -> f64 {
    const fn halves(x: f64) -> (f64, f64) {
        let stretched = x * (power_of_two(27) + 1.0);
        let high = stretched - (stretched - x);
        (high, x - high)
    }
    let ((a_high, a_low), (b_high, b_low), nearest) = (halves(a), halves(b), a * b);
    let error = a_high * b_high - nearest + a_high * b_low + a_low * b_high + a_low * b_low;
    1.0 - nearest - error
}

/// Exact up to `22!`, which is as far as any plan in use goes.
const fn factorial(n: usize) -> f64 {
    if n == 0 {
        1.0
    } else {
        n as f64 * factorial(n - 1)
    }
}
