//! Ball arithmetic: a double-double midpoint and a radius that accounts for every error.
//!
//! A radius stays zero through sums, and through exact products, quotients and roots of doubles other than zero, so
//! that a backend whose bound is the true value itself needs no second opinion. Radii are summed rounding to nearest;
//! [`SLACK`] makes up for that.

use crate::{
    expression::Operator,
    numeric::{
        DoubleDouble, ETA, Lanes, UNIT,
        elementary::{self, Accuracy, Angle},
        power_of_two,
    },
};

/// Covers 32 relative errors of `u`: the roundings in a radius, and the use of `|hi|` for `|hi + lo|`.
const SLACK: f64 = 1.0 + 32.0 * UNIT;
/// Covers sixteen products that underflow, by `η/2` each.
const UNDERFLOW: f64 = 8.0 * ETA;
/// At and above this size, the error of a product and the remainder of a quotient or a root are doubles.
const TINY: f64 = power_of_two(-960);
/// A ball that reaches this size may hold a number past the largest double.
const HUGE: f64 = f64::MAX * (1.0 - power_of_two(-20));
/// The relative error of the elementary functions.
const ELEMENTARY: f64 = Accuracy::Fine.error();

/// A real number within `radius` of the normalised `mid`.
///
/// A NaN radius says that nothing is known, not even that the number exists. Every operation passes it on.
#[derive(Clone, Copy, Debug)]
pub struct Ball<L> {
    pub mid: DoubleDouble<L>,
    pub radius: L,
}

impl<L: Lanes> Ball<L> {
    #[inline(always)]
    pub const fn from_parts([hi, lo, radius]: [L; 3]) -> Self {
        Self { mid: DoubleDouble { hi, lo }, radius }
    }

    #[inline(always)]
    pub fn parts(self) -> [L; 3] {
        [self.mid.hi, self.mid.lo, self.radius]
    }

    /// A ball around the result. If it is known, the operation is defined and stays below the largest double.
    #[inline(always)]
    pub fn apply(operator: Operator, x: Self, y: Self) -> Self {
        let result = match operator {
            Operator::Add => x.add(y),
            Operator::Sub => x.add(y.neg()),
            Operator::Mul => x.mul(y),
            Operator::Div => x.div(y),
            Operator::Neg => x.neg(),
            Operator::Fabs => Self { mid: x.mid.times_sign(x.mid.hi), radius: x.radius },
            Operator::Sqrt => x.sqrt(),
            Operator::Exp => x.exp(),
            Operator::Log => x.log(),
            Operator::Sin => x.sin_at(Angle::of_sum(x.mid)),
            Operator::Cos => x.sin_at(Angle::of_sum(x.mid).quarter_turn_on()),
            Operator::Tan => x.tan(),
            Operator::Atan => x.atan(),
            Operator::Pow => y.mul(x.log()).exp(),
            Operator::Pown => x.pown(y.mid.hi.first() as i32),
        };
        result.known_if((result.size() + result.radius).lt(HUGE))
    }

    /// Where `operator` is certainly undefined or overflows with this as its first operand. Nothing if the operator
    /// has no such test, which is only needed where such samples are common.
    #[inline(always)]
    pub fn refutes(self, operator: Operator) -> Option<L::Mask> {
        match operator {
            Operator::Sqrt | Operator::Log | Operator::Pow => Some(self.radius.fma(2.0, self.mid.hi).lt(0.0)),
            // The logarithm of the largest double is 709.783.
            Operator::Exp => Some(self.radius.fma(-2.0, self.mid.hi).gt(709.79)),
            _ => None,
        }
    }

    /// The nearest doubles below and above the whole ball, or a step further out. NaN if it is not known.
    #[inline(always)]
    pub fn bracket(self) -> [L; 2] {
        [self.floor(), -self.neg().floor()]
    }

    #[inline(always)]
    fn floor(self) -> L {
        sum_down(self.mid.hi, sum_down(self.mid.lo, -self.radius))
    }

    #[inline(always)]
    fn size(self) -> L {
        self.mid.hi.abs()
    }

    /// Zero exactly where the ball is one double.
    #[inline(always)]
    fn blur(self) -> L {
        self.mid.lo.abs() + self.radius
    }

    #[inline(always)]
    fn known_if(self, known: L::Mask) -> Self {
        Self { mid: self.mid, radius: self.radius.splat(f64::NAN).unless(known, self.radius) }
    }

    /// The ball around an elementary function's `value`, whose argument's radius is worth `spread`.
    #[inline(always)]
    fn around(value: DoubleDouble<L>, spread: L) -> Self {
        Self { mid: value.normalised(), radius: value.hi.abs().fma(ELEMENTARY, spread) * SLACK + UNDERFLOW }
    }

    #[inline(always)]
    fn neg(self) -> Self {
        Self { mid: DoubleDouble { hi: -self.mid.hi, lo: -self.mid.lo }, radius: self.radius }
    }

    /// The four parts sum exactly to `mid + lows.lo + middle.lo`, so the radius takes on the actual rounding errors.
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let highs = DoubleDouble::sum(self.mid.hi, other.mid.hi);
        let lows = DoubleDouble::sum(self.mid.lo, other.mid.lo);
        let middle = DoubleDouble::sum(highs.lo, lows.hi);
        let radius = ((self.radius + other.radius) + (lows.lo.abs() + middle.lo.abs())) * SLACK;
        Self { mid: DoubleDouble::sum(highs.hi, middle.hi), radius }
    }

    /// `|xy - ab| <= ra (|b| + rb) + rb |a|`. The midpoint rounds twice and leaves out `a.lo b.lo`.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.mid, other.mid);
        let leading = DoubleDouble::product(a.hi, b.hi);
        let first = a.hi.fma(b.lo, leading.lo);
        let second = a.lo.fma(b.hi, first);
        let rounding = (first.abs() + second.abs()).fma(UNIT, (a.lo * b.lo).abs());
        let radius = self.radius.fma(other.size() + other.radius, other.radius.fma(self.size(), rounding));
        let exact = (self.blur() + other.blur()).eq(0.0) & leading.hi.abs().ge(TINY);
        Self {
            mid: DoubleDouble::ordered_sum(leading.hi, second),
            radius: radius * SLACK + underflow_unless(exact, radius),
        }
    }

    /// `|x/y - a/b| <= (ra + |a/b| rb) / (|b| - rb)`, and `a/b = q + (a - q b) / b`. The remainder `a - q b` rounds
    /// twice; dividing it by `b.hi` rounds again and leaves out `b.lo`, each worth `u` of it.
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let (a, b) = (self.mid, other.mid);
        let q = a.hi / b.hi;
        let first = (-q).fma(b.hi, a.hi) + a.lo;
        let remainder = (-q).fma(b.lo, first);
        let exact = (self.blur() + other.blur() + remainder.abs()).eq(0.0) & self.size().min(q.abs()).ge(TINY);
        let underflow = underflow_unless(exact, q);
        let spread = remainder.abs().fma(3.0, first.abs()).fma(UNIT, other.radius.fma(q.abs(), self.radius));
        let radius = (spread + underflow) / (other.size() - other.radius) * SLACK + underflow;
        Self { mid: DoubleDouble::ordered_sum(q, remainder / b.hi), radius }.known_if(other.is_well_off_zero())
    }

    /// `|√x - √a| <= ra / √a`, and `√a = s + (a - s²) / (√a + s)`. The remainder `a - s²` and its quotient by `2s`
    /// round once each, and `2s` is within `u` of the true divisor.
    #[inline(always)]
    fn sqrt(self) -> Self {
        let root = self.mid.hi.sqrt();
        let remainder = (-root).fma(root, self.mid.hi) + self.mid.lo;
        let underflow = underflow_unless((remainder.abs() + self.radius).eq(0.0) & self.mid.hi.ge(TINY), root);
        let radius = (remainder.abs().fma(2.0 * UNIT, self.radius) + underflow) / root * SLACK + underflow;
        Self { mid: DoubleDouble::ordered_sum(root, remainder / (root + root)), radius }
            .known_if(self.is_well_off_zero() & self.mid.hi.gt(0.0))
    }

    /// Whether the radius is below half the midpoint's size.
    #[inline(always)]
    fn is_well_off_zero(self) -> L::Mask {
        (self.radius + self.radius).lt(self.size())
    }

    /// `|e^x - e^a| <= e^a (r + r²)` for `r <= 1`. A ball wholly below -800 gives `0 ± UNDERFLOW`, which holds too.
    #[inline(always)]
    fn exp(self) -> Self {
        let (significand, k) = elementary::exp(self.mid, Accuracy::Fine);
        let value = DoubleDouble { hi: elementary::scale(significand.hi, k), lo: elementary::scale(significand.lo, k) };
        let r = self.radius.at_most(1.0);
        Self::around(value, value.hi * r.fma(r, r))
            .known_if(self.radius.le(1.0) | self.radius.fma(2.0, self.mid.hi).lt(-800.0))
    }

    /// `|ln x - ln a| <= r / (a - r)`.
    #[inline(always)]
    fn log(self) -> Self {
        Self::around(elementary::log(self.mid, Accuracy::Fine), self.radius / (self.mid.hi - self.radius))
            .known_if(self.is_well_off_zero() & self.mid.hi.gt(0.0))
    }

    /// The sine of `angle`, a reduction of the midpoint. Its slope is at most 1.
    ///
    /// Once the argument is this blurred, a backend that works in doubles has long since answered `[-1, 1]`, and a ball
    /// that stuck out of that would only cost a trip to the exact tier.
    #[inline(always)]
    fn sin_at(self, angle: Angle<L>) -> Self {
        let spread = self.size().at_most(1.0).fma(Angle::<L>::SUM_ERROR, self.radius);
        let sine = Self::around(angle.sin(Accuracy::Fine), spread);
        let blurred = spread.gt(power_of_two(-10));
        Self {
            mid: sine.mid.unless(blurred, DoubleDouble::of(spread.splat(0.0))),
            radius: sine.radius.unless(blurred, 1.0),
        }
    }

    #[inline(always)]
    fn tan(self) -> Self {
        let angle = Angle::of_sum(self.mid);
        self.sin_at(angle).div(self.sin_at(angle.quarter_turn_on()))
    }

    /// The slope is at most 1, and at most `(2/a)²` on a ball that stays beyond `a/2`.
    #[inline(always)]
    fn atan(self) -> Self {
        let one = self.radius.splat(1.0);
        let damping = one.unless(self.is_well_off_zero(), (one * 2.0 / self.size()).at_most(1.0));
        Self::around(elementary::atan(self.mid, Accuracy::Fine), self.radius * damping * damping)
    }

    /// By repeated squaring, which keeps exact powers exact. The exponent is the same in every lane.
    #[inline(always)]
    fn pown(self, exponent: i32) -> Self {
        let one = Self { mid: DoubleDouble::of(self.radius.splat(1.0)), radius: self.radius * 0.0 };
        let Some(top_bit) = exponent.unsigned_abs().checked_ilog2() else { return one };
        let mut power = self;
        for bit in (0..top_bit).rev() {
            power = power.mul(power);
            if exponent.unsigned_abs() >> bit & 1 == 1 {
                power = power.mul(self);
            }
        }
        if exponent < 0 { one.div(power) } else { power }
    }
}

#[inline(always)]
fn underflow_unless<L: Lanes>(exact: L::Mask, like: L) -> L {
    like.splat(UNDERFLOW).unless(exact, 0.0)
}

/// `a + b` rounded down. An inexact sum is normal, so [`Lanes::step_down`] finds its neighbour.
#[inline(always)]
fn sum_down<L: Lanes>(a: L, b: L) -> L {
    let sum = DoubleDouble::sum(a, b);
    sum.hi.unless(!sum.lo.ge(0.0), sum.hi.step_down())
}
