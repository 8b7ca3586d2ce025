//! Elementary functions of intervals, from their values at the ends.
//!
//! A value is moved outwards by its error bound, which is below one ulp, then rounded, then stepped outwards. The two
//! roundings are thus at most two steps apart, and the result for a point at most four ulps wide.

use super::interval::Interval;
use crate::numeric::{
    DoubleDouble, Lanes, Mask,
    elementary::{self, Accuracy, Angle, HALF_PI},
    power_of_two,
};

/// The relative error of a value, and a hundredth more for the rounding in applying it.
const ERROR: f64 = 1.01 * Accuracy::Coarse.error();

/// The ends of the error range of `value`, each rounded to nearest.
#[inline(always)]
fn range<L: Lanes>(value: DoubleDouble<L>) -> Interval<L> {
    let size = value.hi.abs();
    Interval { lo: value.hi + size.fma(-ERROR, value.lo), hi: value.hi + size.fma(ERROR, value.lo) }
}

/// As [`range`], for `e^x`. Scaling into the subnormals rounds a second time, but the two together stay below a step.
#[inline(always)]
fn exp_range<L: Lanes>(x: DoubleDouble<L>) -> Interval<L> {
    let (significand, k) = elementary::exp(x, Accuracy::Coarse);
    let Interval { lo, hi } = range(significand);
    Interval { lo: elementary::scale(lo, k), hi: elementary::scale(hi, k) }
}

/// `function` at both ends, evaluated once if every lane is a point.
#[inline(always)]
fn at_ends<L: Lanes, T: Copy>(x: Interval<L>, function: impl Fn(L) -> T) -> [T; 2] {
    // Adding zero makes both zeros the same point.
    let lower = function(x.lo + 0.0);
    [lower, if (!x.lo.eq(x.hi)).any() { function(x.hi + 0.0) } else { lower }]
}

#[inline(always)]
fn increasing<L: Lanes>(x: Interval<L>, range_at: impl Fn(L) -> Interval<L>) -> Interval<L> {
    let [lower, upper] = at_ends(x, range_at);
    Interval::rounded_out(lower.lo, upper.hi)
}

/// The multiples of π/2 that an interval reaches past.
struct Sweep<L> {
    /// The quadrant of the lower end.
    start: L,
    /// How many it passes, if fewer than four.
    passed: L,
}

impl<L: Lanes> Sweep<L> {
    /// The quadrants give the count `n` modulo 4, and the width the rest: with `n` multiples inside, it is below
    /// `(n + 1) π/2`, and with `n + 4` above `(n + 3) π/2`. For `n <= 3`, `1.5 n + 3` lies well between the two.
    #[inline(always)]
    fn new(x: Interval<L>, start: L, end: L) -> Self {
        let passed = Angle::modulo_4(end - start);
        Self { start, passed: passed.unless(!(x.hi - x.lo).le(passed.fma(1.5, 3.0)), 4.0) }
    }

    /// Whether it passes the end of `quadrant`.
    #[inline(always)]
    fn leaves(&self, quadrant: f64) -> L::Mask {
        Angle::modulo_4(-self.start + quadrant).lt(self.passed)
    }
}

impl<L: Lanes> Interval<L> {
    #[inline(always)]
    pub fn exp(self) -> Self {
        increasing(
            self,
            #[inline(always)]
            |x| exp_range(DoubleDouble::of(x)),
        )
        .non_negative()
    }

    #[inline(always)]
    pub fn log(self) -> Self {
        let Self { lo, hi } = increasing(
            self,
            #[inline(always)]
            |x| range(elementary::log(DoubleDouble::of(x), Accuracy::Coarse)),
        );
        Self {
            lo: lo.unless(self.lo.le(0.0), f64::NEG_INFINITY),
            hi: hi.unless(self.hi.eq(f64::INFINITY), f64::INFINITY),
        }
        .empty_if(!self.hi.gt(0.0))
    }

    #[inline(always)]
    pub fn atan(self) -> Self {
        increasing(
            self,
            #[inline(always)]
            |x| range(elementary::atan(DoubleDouble::of(x), Accuracy::Coarse)),
        )
        .within(-HALF_PI[0].next_up(), HALF_PI[0].next_up())
    }

    /// The sine, or with `advanced` the sine a quarter turn on: the cosine.
    #[inline(always)]
    pub fn sin(self, advanced: bool) -> Self {
        let [(start, lower), (end, upper)] = at_ends(
            self,
            #[inline(always)]
            |x| {
                let angle = if advanced { Angle::of(x).quarter_turn_on() } else { Angle::of(x) };
                (angle.quadrant(), range(angle.sin(Accuracy::Coarse)))
            },
        );
        let (ends, sweep) = (lower.hull(upper), Sweep::new(self, start, end));
        Self::rounded_out(ends.lo.unless(sweep.leaves(2.0), -1.0), ends.hi.unless(sweep.leaves(0.0), 1.0))
            .within(-1.0, 1.0)
            .empty_if(self.is_empty())
    }

    #[inline(always)]
    pub fn tan(self) -> Self {
        let [(start, lower), (end, upper)] = at_ends(
            self,
            #[inline(always)]
            |x| {
                let angle = Angle::of(x);
                (angle.quadrant(), range(angle.tan(Accuracy::Coarse)))
            },
        );
        let sweep = Sweep::new(self, start, end);
        Self::rounded_out(lower.lo, upper.hi).entire_if(sweep.leaves(0.0) | sweep.leaves(2.0)).empty_if(self.is_empty())
    }

    /// `x^y = e^(y ln x)` is monotonic in each operand, so its extremes are at the corners.
    ///
    /// Where `e^(y ln x)` is in range, `|y ln x| < 746`, so a fine logarithm costs `746 × 2^-68 < 0.023 u`. The series
    /// of the exponential leaves 0.049 u of the allowance unused.
    #[inline(always)]
    pub fn pow(self, exponent: Self) -> Self {
        let [lowest, highest] = at_ends(
            self.non_negative(),
            #[inline(always)]
            |x| {
                let log = elementary::log(DoubleDouble::of(x), Accuracy::Fine);
                let infinite = x.eq(0.0) | x.eq(f64::INFINITY);
                let [first, second] = at_ends(
                    exponent,
                    #[inline(always)]
                    |y| {
                        // An infinite logarithm takes the power out of range, unless the exponent is zero.
                        let limit = y.splat(f64::MAX).times_sign(y).times_sign(x - 1.0).unless(y.eq(0.0), 0.0);
                        // So does an exponent this large, unless the logarithm is zero.
                        let product = (log * DoubleDouble::of(y).capped(power_of_two(200))).normalised();
                        exp_range(product.unless(infinite, DoubleDouble::of(limit)))
                    },
                );
                first.hull(second)
            },
        );
        let Self { lo, hi } = lowest.hull(highest);
        let defined = (self.hi.gt(0.0) & !exponent.is_empty()) | (self.hi.eq(0.0) & exponent.hi.gt(0.0));
        Self::rounded_out(lo, hi).non_negative().unless(self.hi.eq(0.0), 0.0, 0.0).empty_if(!defined)
    }

    /// `x^n`, for an integer that is the same in every lane.
    #[inline(always)]
    pub fn pown(self, exponent: Self) -> Self {
        let n = exponent.lo.first() as i32;
        match n {
            0 => return self.unless(!self.is_empty(), 1.0, 1.0),
            1 => return self,
            2 => return self.square(),
            _ => {}
        }
        let straddles = self.lo.lt(0.0) & self.hi.gt(0.0);
        if n % 2 == 0 {
            return self.abs().pow(exponent);
        }
        if n < 0 {
            return self.abs().pow(exponent).neg_if(self.hi.le(0.0)).entire_if(straddles);
        }
        // An odd positive power rises, and has the sign of its base.
        let [lower, upper] = at_ends(
            self,
            #[inline(always)]
            |x| Self { lo: x.abs(), hi: x.abs() }.pow(exponent).neg_if(x.lt(0.0)),
        );
        Self { lo: lower.lo, hi: upper.hi }
    }
}
