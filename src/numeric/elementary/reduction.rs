//! Reduction of an angle modulo π/2, for every finite double.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::ROUNDER;
use crate::numeric::{DoubleDouble, Lanes, MAX_LANES, Mask, power_of_two};

/// π/2, to within `2^-163`.
pub(crate) const HALF_PI: [f64; 3] = [
    FRAC_PI_2,
    6.123_233_995_736_766e-17,
    -1.497_384_904_859_169_8e-33,
];

/// The bits of 2/π, the first word standing before the binary point.
pub(super) const TWO_OVER_PI: [u64; 20] = [
    0,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// From here on, three doubles of π/2 are too few.
const LARGE: f64 = power_of_two(35);

/// The angle `k π/2 + rest`, with `|rest| < 0.786`, of which only `k` modulo 4 is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Angle<L> {
    /// `k + ROUNDER`, so that `k` modulo 4 stands in the two lowest bits.
    pub(super) turns: L,
    /// Normalised.
    pub(super) rest: DoubleDouble<L>,
}

impl<L: Lanes> Angle<L> {
    /// The bound on the error of [`Self::of_sum`], as a fraction of `min(|x|, 1)`.
    pub(crate) const SUM_ERROR: f64 = power_of_two(-93);

    /// Reduces a double. A lane's result does not depend on the other lanes.
    ///
    /// The rest is off by at most `2^-95 |rest| + 2^-157 min(|x|, 2^35)`, and exact if `k = 0`. No
    /// double comes within `2^-61` of a multiple of π/2 other than zero (a test proves that from
    /// continued fractions). So the rest has the right sign, and a relative error below `2^-60`.
    #[inline(always)]
    pub(crate) fn of(x: L) -> Self {
        let moderate = Self::of_moderate(x);
        let large = x.abs().ge(LARGE) & x.abs().le(f64::MAX);
        if !large.any() {
            return moderate;
        }
        let reduced = Self::of_large(x, large);
        Self {
            turns: moderate.turns.unless(large, reduced.turns),
            rest: moderate.rest.unless(large, reduced.rest),
        }
    }

    /// Where this reduction of `x` is *sharp*: its rest has a relative error below `2^-75`. All but
    /// a few doubles are.
    #[inline(always)]
    pub(crate) fn is_sharp(self, x: L) -> L::Mask {
        (self.rest.hi.abs() * power_of_two(81)).ge(x.abs().at_most(LARGE))
    }

    /// Reduces a normalised double-double. The error comes from at most three reductions and two
    /// sums.
    #[inline(always)]
    pub(crate) fn of_sum(x: DoubleDouble<L>) -> Self {
        let (mut angle, mut tail) = (Self::of(x.hi), x.lo);
        if x.hi.abs().ge(LARGE).any() {
            let low = Self::of(x.lo);
            let both = angle.rest + low.rest;
            let carry = Self::of_moderate(both.hi);
            angle = Self {
                turns: angle.turns + (low.turns - ROUNDER) + (carry.turns - ROUNDER),
                rest: carry.rest,
            };
            tail = both.lo;
        }
        // The tail is now below 2^-18, so it leaves k as it is.
        let rest = angle.rest + DoubleDouble::of(tail);
        Self {
            turns: angle.turns,
            rest: DoubleDouble::sum(rest.hi, rest.lo),
        }
    }

    /// Cody and Waite's method, for `|x| < 2^35`.
    #[inline(always)]
    fn of_moderate(x: L) -> Self {
        let turns = x.fma(FRAC_2_PI, ROUNDER);
        let k = turns - ROUNDER;
        // Exact: unless k = 0, the terms are multiples of 2^-53 and their sum is below 1.
        let first = k.fma(-HALF_PI[0], x);
        let second = DoubleDouble::product(k, -HALF_PI[1]);
        let leading = DoubleDouble::ordered_sum(first, second.hi);
        // These terms are below u |leading| + 2^-106 |k|, so the two roundings cost at most 2u²
        // |leading| + 2^-158 |k|.
        let tail = leading.lo + k.fma(-HALF_PI[2], second.lo);
        Self {
            turns,
            rest: DoubleDouble::ordered_sum(leading.hi, tail),
        }
    }

    /// Payne and Hanek's method, in the lanes of `large`.
    #[inline(always)]
    fn of_large(x: L, large: L::Mask) -> Self {
        let mut arguments = [0.0; MAX_LANES];
        x.store(&mut arguments);
        let parts = quarter_turns(&arguments, large.bits());
        let [whole, first, second, third] = [
            x.load(&parts[0]),
            x.load(&parts[1]),
            x.load(&parts[2]),
            x.load(&parts[3]),
        ];
        let leading = DoubleDouble::sum(first, second);
        let fraction = DoubleDouble::sum(leading.hi, leading.lo + third);
        let rest = (fraction * DoubleDouble::splat(x, [HALF_PI[0], HALF_PI[1]])).normalised();
        Self {
            turns: whole.times_sign(x) + ROUNDER,
            rest: rest.times_sign(x),
        }
    }

    /// The number of whole quarter turns in the angle, give or take a multiple of 4.
    #[inline(always)]
    pub(crate) fn quadrant(self) -> L {
        self.turns
            - self
                .turns
                .splat(ROUNDER)
                .unless(self.rest.hi.lt(0.0), ROUNDER + 1.0)
    }

    /// An integer modulo 4, as 0, 1, 2 or 3.
    #[inline(always)]
    pub(crate) fn modulo_4(integer: L) -> L {
        (integer + ROUNDER).bits_and(3).bits_add(ROUNDER.to_bits()) - ROUNDER
    }
}

/// `|x| 2/π` modulo 4 for the given `lanes`, to within `2^-136`: an integer, and a fraction in
/// `[-1/2, 1/2)` that is cut into three doubles.
///
/// With `|x| = m 2^e`, the bits of 2/π that weigh more than `2^(1-e)` add only multiples of 4. The
/// next 192 are taken, and those after them are worth less than `m 2^-190`.
#[inline(never)]
fn quarter_turns(arguments: &[f64; MAX_LANES], mut lanes: u64) -> [[f64; MAX_LANES]; 4] {
    const PIECE: u64 = (1 << 52) - 1;
    let mut parts = [[0.0; MAX_LANES]; 4];
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        lanes &= lanes - 1;
        let bits = arguments[lane].abs().to_bits();
        let m = u128::from(bits & PIECE | 1 << 52);
        // e = biased exponent - 1075, and the bit of weight 2^(1-e) is number e + 62 of the table.
        let position = (bits >> 52) as usize + 62 - 1075;
        let words = &TWO_OVER_PI[position / 64..][..4];
        let window = |i: usize| {
            (u128::from(words[i]) << 64 | u128::from(words[i + 1])) << (position % 64) >> 64
        };

        let low = m * window(2);
        let high = ((m * window(0)) << 64).wrapping_add(m * window(1) + (low >> 64));
        let fraction = (high << 2 | u128::from(low as u64 >> 62)) as i128;
        let beyond = (low as u64) << 2;
        parts[0][lane] = f64::from((high >> 126) as u8 + u8::from(fraction < 0));
        parts[1][lane] = (fraction >> 76) as i64 as f64 * power_of_two(-52);
        parts[2][lane] = ((fraction >> 24) as u64 & PIECE) as i64 as f64 * power_of_two(-104);
        parts[3][lane] =
            (((fraction as u64) << 28 | beyond >> 36) & PIECE) as i64 as f64 * power_of_two(-156);
    }
    parts
}
