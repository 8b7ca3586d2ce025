//! Unevaluated sums of two doubles.

use core::ops::{Add, Div, Mul, Neg};

use super::{Lanes, lanes::Broadcast};

/// The real number `hi + lo`. It is *normalised* if `|lo| <= u |hi|`, and *loose* if
/// `|lo| <= 16 u |hi|`.
///
/// On loose operands, and without underflow, `+`, `*`, `/` and `sqrt` are off by less than
/// `2^-96 = 1024 u²` times the result (for `+`, times the larger operand). The figures beside each
/// line count its error in those `u²`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DoubleDouble<L> {
    /// The leading part.
    pub hi: L,
    /// The correction.
    pub lo: L,
}

impl<L: Lanes> DoubleDouble<L> {
    /// A double, exactly. The compiler drops sums with `-0`, though not with `+0`.
    #[inline(always)]
    pub(crate) fn of(x: L) -> Self {
        Self {
            hi: x,
            lo: x.splat(-0.0),
        }
    }

    /// A constant in every lane.
    #[inline(always)]
    pub(crate) fn splat(like: L, [hi, lo]: [f64; 2]) -> Self {
        Self {
            hi: like.splat(hi),
            lo: like.splat(lo),
        }
    }

    /// `a + b`, exactly and normalised (Knuth's two-sum).
    #[inline(always)]
    pub(crate) fn sum(a: L, b: L) -> Self {
        let hi = a + b;
        let from_b = hi - a;
        Self {
            hi,
            lo: (a - (hi - from_b)) + (b - from_b),
        }
    }

    /// [`Self::sum`] for `|a| >= |b|`, or any other `a` that is a multiple of the ulp of `b`
    /// (Dekker's).
    #[inline(always)]
    pub(crate) fn ordered_sum(a: L, b: L) -> Self {
        let hi = a + b;
        Self {
            hi,
            lo: b - (hi - a),
        }
    }

    /// `a * b`, normalised. It is exact if the product is at least `2^-969` in size, and else
    /// within `η/2`.
    #[inline(always)]
    pub(crate) fn product(a: L, b: impl Broadcast<L>) -> Self {
        let hi = a * b.like(a);
        Self {
            hi,
            lo: a.fma(b, -hi),
        }
    }

    /// The same loose number, normalised.
    #[inline(always)]
    pub(crate) fn normalised(self) -> Self {
        Self::ordered_sum(self.hi, self.lo)
    }

    /// `self + other`, where the leading parts suit [`Self::ordered_sum`].
    #[inline(always)]
    pub(crate) fn ordered_add(self, other: Self) -> Self {
        let leading = Self::ordered_sum(self.hi, other.hi);
        Self {
            hi: leading.hi,
            lo: leading.lo + (self.lo + other.lo),
        }
    }

    /// The square of a normalised number. Its low part is at most `3u` of it.
    #[inline(always)]
    pub(crate) fn square(self) -> Self {
        let leading = Self::product(self.hi, self.hi);
        Self {
            hi: leading.hi,
            lo: (self.hi + self.hi).fma(self.lo, leading.lo),
        }
    }

    /// `1 + self` for a normalised number, to within `2^-104` of the result however much cancels:
    /// where the leading parts do, their sum is exact.
    #[inline(always)]
    pub(crate) fn plus_one(self) -> Self {
        let leading = Self::sum(self.hi.splat(1.0), self.hi);
        Self::sum(leading.hi, leading.lo + self.lo)
    }

    /// The square root of a number that is not negative.
    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        let hi = self.hi.sqrt();
        // The remainder of a root rounded to nearest is a double, so the `fma` is exact.
        let remainder = (-hi).fma(hi, self.hi) + self.lo; // 9
        Self {
            hi,
            lo: remainder / (hi + hi).at_least(f64::MIN_POSITIVE),
        } // 9, and 41 for the second order
    }

    /// `self` times a power of two, which is exact short of underflow.
    #[inline(always)]
    pub(crate) fn scaled(self, power: impl Broadcast<L>) -> Self {
        Self {
            hi: self.hi * power.like(self.hi),
            lo: self.lo * power.like(self.hi),
        }
    }

    /// `replacement` where `mask` is true, and `self` elsewhere.
    #[inline(always)]
    pub(crate) fn unless(self, mask: L::Mask, replacement: Self) -> Self {
        Self {
            hi: self.hi.unless(mask, replacement.hi),
            lo: self.lo.unless(mask, replacement.lo),
        }
    }

    /// `self`, negated where the sign bit of `sign` is set.
    #[inline(always)]
    pub(crate) fn times_sign(self, sign: L) -> Self {
        Self {
            hi: self.hi.times_sign(sign),
            lo: self.lo.times_sign(sign),
        }
    }

    /// `self`, with the size `limit` where it is larger than that.
    #[inline(always)]
    pub(crate) fn capped(self, limit: f64) -> Self {
        self.unless(
            self.hi.abs().gt(limit),
            Self::of(self.hi.splat(limit).times_sign(self.hi)),
        )
    }
}

impl<L: Lanes> Neg for DoubleDouble<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self {
            hi: -self.hi,
            lo: -self.lo,
        }
    }
}

impl<L: Lanes> Add for DoubleDouble<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let leading = Self::sum(self.hi, other.hi);
        Self {
            hi: leading.hi,
            lo: leading.lo + (self.lo + other.lo),
        } // 32 + 34
    }
}

impl<L: Lanes> Mul for DoubleDouble<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let leading = Self::product(self.hi, other.hi);
        let lo = self.hi.fma(other.lo, leading.lo); // 17
        Self {
            hi: leading.hi,
            lo: self.lo.fma(other.hi, lo),
        } // 33, and 256 for leaving out lo * lo
    }
}

impl<L: Lanes> Div for DoubleDouble<L> {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let hi = self.hi / other.hi;
        // The remainder of a division rounded to nearest is a double, so the inner `fma` is exact.
        let remainder = (-hi).fma(other.lo, (-hi).fma(other.hi, self.hi) + self.lo); // 17 + 33
        Self {
            hi,
            lo: remainder / other.hi,
        } // 33, and 33 * 16 for leaving out other.lo
    }
}
