//! Enclosures of the elementary functions at a point.
//!
//! An enclosure is the value itself, or has it strictly inside. So one that is no more than an ulp wide is tightest.
//! At [`Accuracy::Coarse`] the error range is under two ulps long, and the enclosure at most three wide.

use super::{Mode, lane_interval::LaneInterval};
use crate::{
    expression::{Operator, match_operator},
    numeric::{
        Ball,
        Direction::{Down, Up},
        DoubleDouble, ETA, Lanes, Mask,
        elementary::{self, Accuracy, Angle, Scaled, shrinking_factor},
        power_of_two,
    },
};

/// Covers the rounding in applying an error bound, and makes the bound strict.
const MARGIN: f64 = 1.01;

/// The operator at `x`, and at `y` if it has two operands. These lie in its domain, or are infinite for its limit.
#[inline(always)]
pub fn at<L: Lanes, M: Mode, const OP: usize>(x: L, y: L) -> LaneInterval<L> {
    let (accuracy, point) = (M::ACCURACY, DoubleDouble::of(x));
    let error = x.splat(accuracy.error());
    let enclosure = match_operator!(OP {
        Operator::Exp => around_scaled(elementary::exp(point, accuracy), error),
        Operator::Log => around(elementary::log(point, accuracy), error),
        Operator::Atan => around(elementary::atan(point, accuracy), error),
        Operator::Asin => around(elementary::asin(point, accuracy), error),
        Operator::Acos => around(elementary::acos(point, accuracy), error),
        Operator::Sinh => around_scaled(elementary::sinh(point, accuracy), error),
        Operator::Cosh => around_scaled(elementary::cosh(point, accuracy), error).within(1.0, f64::INFINITY).exactly_if(x.eq(0.0), 1.0),
        Operator::Tanh => around(elementary::tanh(point, accuracy), error).within(-1.0, 1.0),
        Operator::Atan2 => atan2(x, y, accuracy),
        Operator::Hypot => hypot(x, y),
        Operator::Pow => pow(x, y, accuracy),
        Operator::Pown => pown(x, y, accuracy),
        _ => unreachable!("it is rounded exactly, or periodic"),
    });
    M::finish::<L, OP>(enclosure, x, y)
}

/// The sine, cosine or tangent of `x`, and the quadrant of `x`: for the cosine, that of `x + π/2`.
#[inline(always)]
pub fn at_angle<L: Lanes, M: Mode, const OP: usize>(x: L) -> (LaneInterval<L>, L) {
    let angle = Angle::of(x);
    let angle = if Operator::ALL[OP] == Operator::Cos { angle.quarter_turn_on() } else { angle };
    let error = match M::ACCURACY {
        Accuracy::Coarse => x.splat(Accuracy::Coarse.error()),
        finer => x.splat(Accuracy::Coarse.error()).unless(angle.is_sharp(x), finer.error()),
    };
    let enclosure = match_operator!(OP {
        Operator::Tan => around(angle.tan(M::ACCURACY), error),
        Operator::Cos => around(angle.sin(M::ACCURACY), error).within(-1.0, 1.0).exactly_if(x.eq(0.0), 1.0),
        _ => around(angle.sin(M::ACCURACY), error).within(-1.0, 1.0),
    });
    (M::finish::<L, OP>(enclosure, x, x), angle.quadrant())
}

/// The doubles around a loose `value` with a relative `error`, which underflows to zero only for the value zero.
#[inline(always)]
fn around<L: Lanes>(value: DoubleDouble<L>, error: L) -> LaneInterval<L> {
    let size = value.hi.abs();
    let reach = (size * (error * MARGIN)).max(size.min(ETA));
    LaneInterval { lo: Down.ordered_sum(value.hi, value.lo - reach), hi: Up.ordered_sum(value.hi, value.lo + reach) }
}

/// Rounding twice in one direction is the same as rounding once.
#[inline(always)]
fn around_scaled<L: Lanes>(value: Scaled<L>, error: L) -> LaneInterval<L> {
    let LaneInterval { lo, hi } = around(value.significand, error);
    if let Some(factor) = value.moderate_factor() {
        return LaneInterval { lo: lo * factor, hi: hi * factor };
    }
    let [first, second] = value.factors();
    LaneInterval { lo: Down.product(lo * first, second), hi: Up.product(hi * first, second) }
}

/// The doubles around a ball that is not negative, or all such where it is not known.
#[inline(always)]
pub fn around_ball<L: Lanes>(ball: Ball<L>) -> LaneInterval<L> {
    let [lo, hi] = ball.checked().bracket();
    LaneInterval { lo: lo.max(0.0), hi: hi.min(f64::INFINITY) }
}

/// One operand may be infinite.
///
/// Next to the positive x-axis the angle is less than the slope, by under `2^-120` of it. A quotient of doubles is a
/// double or further than that from one, so the angle lies in the last step up to the slope.
#[inline(always)]
fn atan2<L: Lanes>(y: L, x: L, accuracy: Accuracy) -> LaneInterval<L> {
    // Beside an infinite operand, the other one is as good as zero.
    let finite = |near: L, far: L| {
        (near * y.splat(1.0).unless(far.abs().gt(f64::MAX), 0.0)).at_most(f64::MAX).at_least(f64::MIN)
    };
    let (height, base) = (finite(y.abs(), x), finite(x, y));
    let value = elementary::atan2(DoubleDouble::of(height), DoubleDouble::of(base), accuracy);
    let slope = Up.quotient(height, base);
    let shallow = LaneInterval { lo: slope.stepped(false, slope.gt(0.0)), hi: slope };
    let is_shallow = base.gt(0.0) & slope.lt(power_of_two(-60));
    around(value, x.splat(accuracy.error())).unless(is_shallow, shallow).neg_if(y.lt(0.0))
}

/// For operands that are not negative. Once the smaller is under `2^-60` of the larger, its size no longer matters.
#[inline(always)]
fn hypot<L: Lanes>(x: L, y: L) -> LaneInterval<L> {
    let (larger, smaller) = (x.max(y), x.min(y));
    let factor = shrinking_factor(larger);
    let long = larger * factor;
    let short = (smaller * factor).max(long * power_of_two(-60));
    let LaneInterval { lo, hi } = around_ball(Ball::of(long).hypot(Ball::of(short)));
    LaneInterval { lo: Down.quotient(lo.max(long), factor), hi: Up.quotient(hi, factor) }
        .exactly_if(smaller.eq(0.0) | larger.gt(f64::MAX), larger)
}

/// `x^y = e^(y ln x)` for `x >= 0`.
///
/// Where that is in range, `|y ln x| < 746`, so a finer logarithm costs at most `746/1024` of a fine error, and 0.023 u
/// of a coarse one. The series of the exponential leaves 0.049 u of the latter unused.
#[inline(always)]
fn pow<L: Lanes>(x: L, y: L, accuracy: Accuracy) -> LaneInterval<L> {
    let log = elementary::log(DoubleDouble::of(x), accuracy.finer());
    // An exponent this large takes the power out of range, unless the logarithm is zero.
    let product = (log * DoubleDouble::of(y).capped(power_of_two(200))).normalised();
    // So does an infinite logarithm, unless the exponent is zero.
    let limit = y.splat(f64::MAX).times_sign(y).times_sign(x - 1.0).unless(y.eq(0.0), 0.0);
    let exponent = product.unless(x.eq(0.0) | x.gt(f64::MAX), DoubleDouble::of(limit));
    around_scaled(elementary::exp(exponent, accuracy), x.splat(accuracy.error() + Accuracy::Fine.error()))
}

/// `x^n` for an integer `n`. Products keep exact powers exact, but need some room in the range of doubles.
#[inline(always)]
fn pown<L: Lanes>(x: L, n: L, accuracy: Accuracy) -> LaneInterval<L> {
    let vanishes = x.eq(0.0) & n.gt(0.0);
    let mut size = around_ball(Ball::of(x.abs()).pown(n));
    let is_extreme = (size.lo.lt(power_of_two(-900)) | size.hi.gt(power_of_two(900))) & !vanishes;
    if is_extreme.any() {
        let other = pow(x.abs(), n, accuracy);
        size = size.unless(is_extreme, size.within(other.lo, other.hi));
    }
    size.exactly_if(vanishes, 0.0).neg_if(x.lt(0.0) & n.is_odd())
}
