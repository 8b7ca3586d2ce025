//! Each operator on balls. An elementary function is its value at the midpoint, give or take its
//! slope times the radius.

use crate::{
    numeric::{
        Ball, Bounds, DoubleDouble, Lanes, UNIT,
        elementary::{self, Accuracy::Fine, Angle},
        power_of_two,
    },
    operator::{MAX_OPERANDS, Operator, match_operator},
    oracle::Overflow,
};

/// Bounds on the first operand, past which `operator` is undefined, or overflows and must not.
/// Nothing if there are none. They only save trips to the exact tier.
pub(super) fn operand_limits(operator: Operator, overflow: Overflow) -> Option<Bounds> {
    let [lo, hi] = match (operator, overflow) {
        // The logarithm of the largest double is 709.783, and that of twice as much 710.476.
        (Operator::Exp, Overflow::Refused) => [f64::NEG_INFINITY, 709.79],
        (Operator::Sinh | Operator::Cosh, Overflow::Refused) => [-710.48, 710.48],
        _ => {
            // A ball is compared by its leading double, after one rounding. Each costs `u` of the
            // border's size.
            let [lo, hi] = operator.spec().domain.hull();
            [lo - lo.abs() * (4.0 * UNIT), hi + hi.abs() * (4.0 * UNIT)]
        }
    };
    (lo.is_finite() || hi.is_finite()).then_some(Bounds { lo, hi })
}

impl<L: Lanes> Ball<L> {
    /// A ball around the result. If it is known, the operation is defined and stays below the
    /// largest double.
    #[inline(always)]
    #[allow(unreachable_patterns, reason = "a new operator needs no ball")]
    pub(super) fn apply<const OP: usize>([x, y, _]: [Self; MAX_OPERANDS]) -> Self {
        let result = match_operator!(OP {
            Operator::Add => x + y,
            Operator::Sub => x + -y,
            Operator::Mul => x * y,
            Operator::Div => x / y,
            Operator::Neg => -x,
            Operator::Fabs => Self { mid: x.mid.times_sign(x.mid.hi), radius: x.radius },
            Operator::Sqrt => x.sqrt(),
            Operator::Exp => x.exp(),
            Operator::Log => x.log(),
            Operator::Sin => x.sin_at(Angle::of_sum(x.mid)),
            Operator::Cos => x.sin_at(Angle::of_sum(x.mid).quarter_turn_on()),
            Operator::Tan => x.tan(),
            Operator::Atan => x.atan(),
            Operator::Pow => (y * x.log()).exp(),
            Operator::Pown => x.pown(y.mid.hi),
            Operator::Asin => x.asin_or_acos(elementary::asin(x.mid, Fine)),
            Operator::Acos => x.asin_or_acos(elementary::acos(x.mid, Fine)),
            Operator::Atan2 => x.atan2(y),
            Operator::Sinh => x.growing(elementary::sinh(x.mid, Fine).value(), 1.0),
            Operator::Cosh => x.growing(elementary::cosh(x.mid, Fine).value(), 0.0),
            Operator::Tanh => Self::near(elementary::tanh(x.mid, Fine), x.radius),
            Operator::Hypot => x.hypot(y),
            Operator::Fmin => -(-x).max(-y),
            Operator::Fmax => x.max(y),
            // An unknown ball leaves the sample to the exact tier.
            _ => Self { radius: x.radius.splat(f64::NAN), ..x },
        });
        result.checked()
    }

    /// Where the number certainly lies outside `limits`, as [`operand_limits`] gives them.
    #[inline(always)]
    pub(super) fn is_outside(self, limits: Bounds) -> L::Mask {
        self.radius.fma(2.0, self.mid.hi).lt(limits.lo)
            | self.radius.fma(-2.0, self.mid.hi).gt(limits.hi)
    }

    /// The ball around an elementary function's `value`, whose argument's radius is worth `spread`.
    #[inline(always)]
    fn near(value: DoubleDouble<L>, spread: L) -> Self {
        Self::around(value, value.hi.abs().fma(Fine.error(), spread))
    }

    /// `|e^x - e^a| <= e^a (r + r²)` for `r <= 1`. A ball wholly below -800 gives `0 ± 8η`, which
    /// holds too.
    #[inline(always)]
    fn exp(self) -> Self {
        let value = elementary::exp(self.mid, Fine).value();
        let r = self.radius.at_most(1.0);
        Self::near(value, value.hi * r.fma(r, r))
            .known_if(self.radius.le(1.0) | self.radius.fma(2.0, self.mid.hi).lt(-800.0))
    }

    /// `|ln x - ln a| <= r / (a - r)`.
    #[inline(always)]
    fn log(self) -> Self {
        Self::near(
            elementary::log(self.mid, Fine),
            self.radius / (self.mid.hi - self.radius),
        )
        .known_if(self.is_well_off_zero() & self.mid.hi.gt(0.0))
    }

    /// The sine of `angle`, a reduction of the midpoint. Its slope is at most 1.
    ///
    /// Once the argument is this blurred, a backend that works in doubles has long since answered
    /// `[-1, 1]`, and a ball that stuck out of that would only cost a trip to the exact tier.
    #[inline(always)]
    fn sin_at(self, angle: Angle<L>) -> Self {
        let spread = self
            .size()
            .at_most(1.0)
            .fma(Angle::<L>::SUM_ERROR, self.radius);
        let sine = Self::near(angle.sin(Fine), spread);
        let blurred = spread.gt(power_of_two(-10));
        Self {
            mid: sine
                .mid
                .unless(blurred, DoubleDouble::of(spread.splat(0.0))),
            radius: sine.radius.unless(blurred, 1.0),
        }
    }

    #[inline(always)]
    fn tan(self) -> Self {
        let angle = Angle::of_sum(self.mid);
        self.sin_at(angle) / self.sin_at(angle.quarter_turn_on())
    }

    /// The slope is at most 1, and at most `(2/a)²` on a ball that stays beyond `a/2`.
    #[inline(always)]
    fn atan(self) -> Self {
        let one = self.radius.splat(1.0);
        let damping = one.unless(
            self.is_well_off_zero(),
            (one * 2.0 / self.size()).at_most(1.0),
        );
        Self::near(
            elementary::atan(self.mid, Fine),
            self.radius * damping * damping,
        )
    }

    /// The arcsine or arccosine. At `d <= 1` from the nearer of ±1 their slope is at most `1/√d`,
    /// and the ball keeps half of the midpoint's distance. The root of a tiny distance would
    /// magnify its underflow.
    #[inline(always)]
    fn asin_or_acos(self, value: DoubleDouble<L>) -> Self {
        let distance = (-self.mid.times_sign(self.mid.hi)).plus_one().hi;
        Self::near(value, self.radius / (distance * 0.49).sqrt()).known_if(
            (self.radius * 2.0)
                .at_least(power_of_two(-960))
                .lt(distance),
        )
    }

    /// The slope in each operand is at most the inverse of the distance from the origin, of which
    /// the balls keep half. They must also keep off the jump on the negative x-axis. Underflow in
    /// scaling costs at most `2η`.
    #[inline(always)]
    fn atan2(self, x: Self) -> Self {
        let (distance, radius) = (self.size().max(x.size()), self.radius + x.radius);
        let avoids_the_jump = self.is_well_off_zero() | x.is_well_off_zero() & x.mid.hi.gt(0.0);
        Self::near(
            elementary::atan2(self.mid, x.mid, Fine),
            radius / distance * 2.0,
        )
        .known_if((radius * 2.0).lt(distance) & avoids_the_jump)
    }

    /// The hyperbolic sine or cosine, whose slope is at most `|value| + excess` and grows like the
    /// exponential's.
    #[inline(always)]
    fn growing(self, value: DoubleDouble<L>, excess: f64) -> Self {
        let r = self.radius;
        Self::near(value, (value.hi.abs() + excess) * r.fma(r, r)).known_if(r.le(1.0))
    }

    /// Where the order is open, the radius of the difference covers both the operands' radii and a
    /// wrong choice.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        let difference = other + -self;
        let larger = self.unless(difference.mid.hi.gt(0.0), other);
        let is_close = !difference.is_well_off_zero();
        Self {
            mid: larger.mid,
            radius: larger.radius.unless(is_close, difference.radius * 2.0),
        }
    }
}
