//! The sine, cosine and tangent of a reduced angle.
//!
//! The two series take shares that add up to 0.97, since the tangent suffers both errors. Its
//! sensitivity to a relative error of the rest is at most π/2, so the `2^-60` of [`Angle::of`] fits
//! in what remains of [`Accuracy::Coarse`], and the `2^-75` of a sharp angle in what remains of
//! [`Accuracy::Fine`].

use super::{
    Accuracy, Angle,
    series::{Coefficients, Series},
};
use crate::numeric::{DoubleDouble, Lanes};

/// `sin(r) / r` in `z = r²`.
pub(super) const SIN: Series = Series::new(
    Coefficients::Factorial {
        first: 1,
        stride: 2,
    },
    -1.0,
    0.618,
    0.9,
    0.3,
);
/// `cos r` in `z = r²`.
pub(super) const COS: Series = Series::new(
    Coefficients::Factorial {
        first: 0,
        stride: 2,
    },
    -1.0,
    0.618,
    0.706,
    0.67,
);

impl<L: Lanes> Angle<L> {
    /// The angle plus π/2, whose sine is this one's cosine.
    #[inline(always)]
    pub(crate) fn quarter_turn_on(self) -> Self {
        Self {
            turns: self.turns + 1.0,
            rest: self.rest,
        }
    }

    /// The sine: `sin r`, `cos r`, `-sin r` or `-cos r` as `k` is 0, 1, 2 or 3.
    #[inline(always)]
    pub(crate) fn sin(self, accuracy: Accuracy) -> DoubleDouble<L> {
        let odd = self.is_odd();
        let factor = self
            .rest
            .unless(odd, DoubleDouble::of(self.turns.splat(1.0)));
        factor.times_sign(self.turns.bits_shl(62))
            * SIN.sum_unless(odd, &COS, self.rest.square(), accuracy)
    }

    /// The tangent: `sin r / cos r` for even `k`, and `-cos r / sin r` for odd.
    #[inline(always)]
    pub(crate) fn tan(self, accuracy: Accuracy) -> DoubleDouble<L> {
        let (odd, square) = (self.is_odd(), self.rest.square());
        let (sin, cos) = (
            self.rest * SIN.sum(square, accuracy),
            COS.sum(square, accuracy),
        );
        (sin.unless(odd, cos) / cos.unless(odd, sin)).times_sign(self.turns.bits_shl(63))
    }

    #[inline(always)]
    fn is_odd(self) -> L::Mask {
        self.turns.bits_shl(63).has_minus_sign()
    }
}
