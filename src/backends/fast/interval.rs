//! Interval arithmetic that rounds to nearest and then steps outwards.
//!
//! Operations have IEEE 1788's set-based meaning: the result holds the image of those points of the operands at which
//! the operation is defined. Where a branch depends on several lanes, both sides give a lane the same bits.

use crate::numeric::{ETA, Lanes, Mask};

/// The real numbers from `lo` to `hi`, where `lo < ∞` and `hi > -∞`; or the empty set, if both are NaN.
#[derive(Clone, Copy, Debug)]
pub struct Interval<L> {
    pub lo: L,
    pub hi: L,
}

impl<L: Lanes> Interval<L> {
    /// Encloses a result whose exact bounds round to nearest as `lo` and `hi`.
    #[inline(always)]
    pub fn rounded_out(lo: L, hi: L) -> Self {
        Self { lo: below(lo), hi: -below(-hi) }
    }

    #[inline(always)]
    pub fn is_empty(self) -> L::Mask {
        self.lo.is_nan()
    }

    /// `[lo, hi]` where `mask` is true, and `self` elsewhere.
    #[inline(always)]
    pub fn unless(self, mask: L::Mask, lo: f64, hi: f64) -> Self {
        Self { lo: self.lo.unless(mask, lo), hi: self.hi.unless(mask, hi) }
    }

    #[inline(always)]
    pub fn empty_if(self, mask: L::Mask) -> Self {
        self.unless(mask, f64::NAN, f64::NAN)
    }

    #[inline(always)]
    pub fn entire_if(self, mask: L::Mask) -> Self {
        self.unless(mask, f64::NEG_INFINITY, f64::INFINITY)
    }

    /// Cuts off what lies outside a function's range.
    #[inline(always)]
    pub fn within(self, least: f64, greatest: f64) -> Self {
        Self { lo: self.lo.at_least(least), hi: self.hi.at_most(greatest) }
    }

    #[inline(always)]
    pub fn non_negative(self) -> Self {
        Self { lo: self.lo.at_least(0.0), hi: self.hi }
    }

    #[inline(always)]
    pub fn hull(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    #[inline(always)]
    pub fn neg(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo }
    }

    /// `self`, negated where `mask` is true.
    #[inline(always)]
    pub fn neg_if(self, mask: L::Mask) -> Self {
        Self { lo: self.lo.unless(mask, -self.hi), hi: self.hi.unless(mask, -self.lo) }
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { lo: self.lo.max(-self.hi).at_least(0.0), hi: self.hi.max(-self.lo) }
    }

    /// A sum that is not normal is exact, so the cheaper step will do.
    #[inline(always)]
    pub fn add(self, other: Self) -> Self {
        Self {
            lo: (self.lo + other.lo).at_most(f64::MAX).step_down(),
            hi: -(-self.hi - other.hi).at_most(f64::MAX).step_down(),
        }
    }

    /// The extremes are among the four corners, where `0 × ∞` counts as 0.
    #[inline(always)]
    pub fn mul(self, other: Self) -> Self {
        let corners = [self.lo * other.lo, self.lo * other.hi, self.hi * other.lo, self.hi * other.hi];
        let [a, b, c, d] = corners;
        if !((a + b) + (c + d)).is_nan().any() {
            return Self::spanning(corners);
        }
        let defined = [
            a.unless(a.is_nan(), 0.0),
            b.unless(b.is_nan(), 0.0),
            c.unless(c.is_nan(), 0.0),
            d.unless(d.is_nan(), 0.0),
        ];
        Self::spanning(defined).empty_if(self.is_empty() | other.is_empty())
    }

    #[inline(always)]
    fn spanning([a, b, c, d]: [L; 4]) -> Self {
        Self::rounded_out(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }

    /// With the divisor turned non-negative, each end of `x` is divided by the end of `y` that takes it furthest out.
    /// Those are never `0/0` or `∞/∞`, and a zero end of `y` gives the infinity that it should.
    #[inline(always)]
    pub fn div(self, other: Self) -> Self {
        let negative = other.hi.le(0.0);
        let (x, y) = (self.neg_if(negative), other.neg_if(negative));
        let near = y.lo.abs();
        Self::rounded_out(x.lo / y.hi.unless(x.lo.lt(0.0), near), x.hi / y.hi.unless(x.hi.gt(0.0), near))
            .entire_if(y.lo.lt(0.0) & !x.is_empty())
            .empty_if(y.hi.eq(0.0))
    }

    /// A root is zero or normal, so the cheaper step will do. The root of a negative `hi` is NaN.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self {
            lo: self.lo.at_least(0.0).sqrt().step_down().unless(self.hi.lt(0.0), f64::NAN),
            hi: -(-self.hi.sqrt()).step_down(),
        }
    }

    #[inline(always)]
    pub fn square(self) -> Self {
        let size = self.abs();
        Self::rounded_out(size.lo * size.lo, size.hi * size.hi).non_negative()
    }
}

/// The next double down: `step_down` finds it for normal numbers, and subtracting `η` for the others.
#[inline(always)]
fn below<L: Lanes>(x: L) -> L {
    x.step_down().min(x - ETA).at_most(f64::MAX)
}
