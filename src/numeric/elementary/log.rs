//! The natural logarithm.

use core::f64::consts::FRAC_1_SQRT_2;

use super::{
    Accuracy, LN_2, ROUNDER, scale,
    series::{Coefficients, Series},
};
use crate::numeric::{DoubleDouble, Lanes, Mask, power_of_two};

/// `atanh(t) / t` in `z = t²`, for `|t| <= (√2 - 1) / (√2 + 1)`.
pub(super) const ATANH: Series = Series::new(Coefficients::Odd, 1.0, 0.0295, 1.0, 0.6);

/// `ln x` for finite `x > 0`.
///
/// With `x = m 2^e` and `m` between `1/√2` and `√2`, it is `e ln 2 + 2 atanh((m - 1) / (m + 1))`.
/// The second term is never larger than the sum, so its relative error bounds that of the sum.
#[inline(always)]
pub(crate) fn log<L: Lanes>(x: DoubleDouble<L>, accuracy: Accuracy) -> DoubleDouble<L> {
    const LOWEST: u64 = FRAC_1_SQRT_2.to_bits();
    let one = x.hi.splat(1.0);
    let subnormal = x.hi.lt(f64::MIN_POSITIVE);
    // The offset makes a significand of √2 or more carry into the exponent field.
    let shifted =
        x.hi.unless(subnormal, x.hi * power_of_two(54))
            .bits_add(1f64.to_bits() - LOWEST);
    let bias = one
        .splat(ROUNDER + 1023.0)
        .unless(subnormal, ROUNDER + 1023.0 + 54.0);
    let e = shifted.bits_shr(52).bits_add(ROUNDER.to_bits()) - bias;
    let lo = if (!x.lo.eq(0.0)).any() {
        scale(x.lo, -e)
    } else {
        x.lo
    };
    let m = DoubleDouble {
        hi: shifted.bits_and((1 << 52) - 1).bits_add(LOWEST),
        lo,
    };

    // `m.hi - 1` is exact by Sterbenz's lemma, so the numerator keeps its relative accuracy next to
    // 1.
    let t = DoubleDouble::ordered_sum(m.hi - one, m.lo) / DoubleDouble::of(one).ordered_add(m);
    let leading = DoubleDouble::product(e, LN_2[0]);
    let of_exponent = DoubleDouble {
        hi: leading.hi,
        lo: e.fma(LN_2[1], leading.lo),
    };
    of_exponent.ordered_add(ATANH.odd_sum(t, accuracy).scaled(2.0))
}
