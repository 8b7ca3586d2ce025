//! Balls of integers times a power of two, with the exponential, the logarithm, the sine and the
//! cosine at any precision.
//!
//! This is the last resort of [`Tight`](super::Tight), and shares nothing with the oracle. Sums and
//! products are exact. The functions work in fixed point, on integers that count *units* of
//! `2^-bits`.

use core::{
    cmp::Ordering,
    f64::consts::{FRAC_1_SQRT_2, LOG2_E},
    ops::{Add, Mul, Neg, Sub},
};

use dashu_int::{
    IBig, UBig,
    ops::{DivEuclid, RemEuclid, UnsignedAbs},
};

/// The precisions that are tried in turn. No function of one double is known to need more than the
/// second.
pub(super) const PRECISIONS: [usize; 3] = [124, 320, 960];

/// The bits after the point of π/4, which reach past the highest precision for the largest double.
const QUARTER_PI: [u64; 32] = [
    0xc90f_daa2_2168_c234,
    0xc4c6_628b_80dc_1cd1,
    0x2902_4e08_8a67_cc74,
    0x020b_bea6_3b13_9b22,
    0x514a_0879_8e34_04dd,
    0xef95_19b3_cd3a_431b,
    0x302b_0a6d_f25f_1437,
    0x4fe1_356d_6d51_c245,
    0xe485_b576_625e_7ec6,
    0xf44c_42e9_a637_ed6b,
    0x0bff_5cb6_f406_b7ed,
    0xee38_6bfb_5a89_9fa5,
    0xae9f_2411_7c4b_1fe6,
    0x4928_6651_ece4_5b3d,
    0xc200_7cb8_a163_bf05,
    0x98da_4836_1c55_d39a,
    0x6916_3fa8_fd24_cf5f,
    0x8365_5d23_dca3_ad96,
    0x1c62_f356_2085_52bb,
    0x9ed5_2907_7096_966d,
    0x670c_354e_4abc_9804,
    0xf174_6c08_ca18_217c,
    0x3290_5e46_2e36_ce3b,
    0xe39e_772c_180e_8603,
    0x9b27_83a2_ec07_a28f,
    0xb5c5_5df0_6f4c_52c9,
    0xde2b_cbf6_9558_1718,
    0x3995_497c_ea95_6ae5,
    0x15d2_2618_98fa_0510,
    0x1572_8e5a_8aaa_c42d,
    0xad33_170d_0450_7a33,
    0xa855_21ab_df1c_ba64,
];

/// Those of ln 2.
const LN_2: [u64; 16] = [
    0xb172_17f7_d1cf_79ab,
    0xc9e3_b398_03f2_f6af,
    0x40f3_4326_7298_b62d,
    0x8a0d_175b_8baa_fa2b,
    0xe7b8_7620_6deb_ac98,
    0x5595_52fb_4afa_1b10,
    0xed2e_ae35_c138_2144,
    0x2757_3b29_1169_b825,
    0x3e96_ca16_224a_e8c5,
    0x1acb_da11_317c_387e,
    0xb9ea_9bc3_b136_603b,
    0x256f_a0ec_7657_f74b,
    0x72ce_87b1_9d65_48ca,
    0xf5df_a6bd_3830_3248,
    0x655f_a187_2f20_e3a2,
    0xda2d_97c5_0f3f_d5c6,
];

/// A real number within `radius` of `mid`, both times `2^exponent`.
#[derive(Clone, Debug)]
pub(super) struct Dyadic {
    mid: IBig,
    radius: UBig,
    exponent: isize,
}

impl Dyadic {
    /// A finite double, exactly.
    pub(super) fn of(x: f64) -> Self {
        let (significand, exponent) = odd_times_power_of_two(x);
        Self {
            mid: significand.into(),
            radius: UBig::ZERO,
            exponent,
        }
    }

    /// So many units of `2^-bits`, give or take `error` of them.
    fn fixed(units: impl Into<IBig>, error: impl Into<UBig>, bits: usize) -> Self {
        Self {
            mid: units.into(),
            radius: error.into(),
            exponent: -(bits as isize),
        }
    }

    /// The number between 0 and 1 whose bits are `words`, to at least `bits` of them.
    fn constant(words: &[u64], bits: usize) -> Self {
        let words = &words[..bits.div_ceil(64)];
        let mut bytes = [0; size_of_val(&QUARTER_PI)];
        for (target, word) in bytes.as_chunks_mut().0.iter_mut().zip(words) {
            *target = word.to_be_bytes();
        }
        Self::fixed(
            UBig::from_be_bytes(&bytes[..size_of_val(words)]),
            1_u8,
            64 * words.len(),
        )
    }

    /// How the number compares with zero, if the ball shows that.
    pub(super) fn sign(&self) -> Option<Ordering> {
        let is_certain = self.radius.is_zero() || (&self.mid).unsigned_abs() > self.radius;
        is_certain.then(|| self.mid.cmp(&IBig::ZERO))
    }

    fn scaled(self, exponent: isize) -> Self {
        Self {
            exponent: self.exponent + exponent,
            ..self
        }
    }

    /// The same number with this `exponent`. Cutting bits off the midpoint and off the radius costs
    /// a unit each.
    fn with_exponent(self, exponent: isize) -> Self {
        let shift = self.exponent.abs_diff(exponent);
        if exponent <= self.exponent {
            Self {
                mid: self.mid << shift,
                radius: self.radius << shift,
                exponent,
            }
        } else {
            Self {
                mid: self.mid >> shift,
                radius: (self.radius >> shift) + 2_u8,
                exponent,
            }
        }
    }

    /// `e^x`, as `2^k e^r` with `|r| <= ln(2) / 2`. Beyond ±2,000 it is that of ±2,000, which is as
    /// far outside the doubles.
    pub(super) fn exp(x: f64, bits: usize) -> Self {
        let x = x.clamp(-2_000.0, 2_000.0);
        let k = libm::round(x * LOG2_E);
        let [s0, s1, s2, s3] =
            (Self::of(x) - Self::of(k) * Self::constant(&LN_2, bits + 12)).taylor_sums(bits);
        (s0 + s1 + s2 + s3).scaled(k as isize)
    }

    /// `sin x` and `cos x`, from `x = k π/2 + r` with `|r| <= π/4`.
    pub(super) fn sin_cos(x: f64, bits: usize) -> (Self, Self) {
        let size = libm::frexp(x).1.max(0).unsigned_abs() as usize;
        let half_pi = Self::constant(&QUARTER_PI, bits + size).scaled(1);
        let x = Self::of(x).with_exponent(half_pi.exponent);
        let k = (&x.mid + (&half_pi.mid >> 1)).div_euclid(&half_pi.mid);
        let quadrant = u8::try_from((&k).rem_euclid(IBig::from(4))).expect("it is below 4");
        let [s0, s1, s2, s3] = (x - Self::fixed(k, 0_u8, 0) * half_pi).taylor_sums(bits);
        let (sin, cos) = (s1 - s3, s0 - s2);
        match quadrant {
            0 => (sin, cos),
            1 => (cos, -sin),
            2 => (-sin, -cos),
            _ => (-cos, sin),
        }
    }

    /// For `r` of at most 0.8 in size, the sums of `r^n / n!` over the `n` that are 0, 1, 2 and 3
    /// modulo 4.
    ///
    /// A term is the one before times `|r|`, cut, over `n`, cut. So its error is at most
    /// `(0.8 e + 1) / n + 1`, with `e` that of the one before, and stays below 3 units. The first
    /// term that comes out as zero is thus below 3, and with all later ones below
    /// `3 / (1 - 0.8) = 15`. The slope of each sum is below `e^0.8 < 3`.
    fn taylor_sums(self, bits: usize) -> [Self; 4] {
        let Self { mid, radius, .. } = self.with_exponent(-(bits as isize));
        let (sign, size) = mid.into_parts();
        let (mut sums, mut term, mut n) = ([UBig::ZERO; 4], UBig::ONE << bits, 0_usize);
        while !term.is_zero() {
            sums[n % 4] += &term;
            n += 1;
            term = ((term * &size) >> bits) / n;
        }
        let error = (radius + n) * 3_u8 + 15_u8;
        let [s0, s1, s2, s3] = sums;
        [s0.into(), sign * s1, s2.into(), sign * s3]
            .map(|sum: IBig| Self::fixed(sum, error.clone(), bits))
    }

    /// `ln x` for `x > 0`, as `e ln 2 + 2 atanh t`, where `x = m 2^e` and `t = (m - 1) / (m + 1)`
    /// is below 0.172 in size.
    ///
    /// `t` is off by less than a unit, and so `t²` by less than 2. A power of `t` is then off by at
    /// most `0.03 e + 0.172 · 2 + 1`, with `e` the error of the one before, which stays below 2;
    /// and a term by less than 3. The first power that comes out as zero is below 2, and with all
    /// later ones below 3.
    pub(super) fn log(x: f64, bits: usize) -> Self {
        let (m, e) = libm::frexp(x);
        let (m, e) = if m < FRAC_1_SQRT_2 {
            (2.0 * m, e - 1)
        } else {
            (m, e)
        };
        let (one, m) = (1_i64 << 53, libm::scalbn(m, 53) as i64);
        let (sign, t) = ((IBig::from(m - one) << bits) / (m + one)).into_parts();
        let square = t.sqr() >> bits;
        let (mut sum, mut power, mut terms) = (UBig::ZERO, t, 0_usize);
        while !power.is_zero() {
            sum += &power / (2 * terms + 1);
            power = (power * &square) >> bits;
            terms += 1;
        }
        Self::fixed(sign * sum, 3 * terms + 3, bits).scaled(1)
            + Self::of(e.into()) * Self::constant(&LN_2, bits + 12)
    }
}

/// A finite double as an odd integer, or zero, times a power of two.
fn odd_times_power_of_two(x: f64) -> (i64, isize) {
    let (fraction, exponent) = libm::frexp(x);
    let significand = libm::scalbn(fraction, 53) as i64;
    let zeros = significand.trailing_zeros().min(53);
    (
        significand >> zeros,
        exponent as isize - 53 + zeros as isize,
    )
}

/// Whether `x^y` is exactly `power`, for positive `x` and `power`.
///
/// With `x = a 2^e` and `power = b 2^f` for odd `a` and `b`, that takes `e y = f` and `a^y = b`.
/// Unless `a = 1`, then `y = n / 2^k` needs `a` to be a `2^k`-th power and `b` an `n`-th, and as
/// both are below `2^53`, `k <= 5` and `n <= 33`.
pub(super) fn is_exact_power(x: f64, y: f64, power: f64) -> bool {
    let [(a, e), (b, f)] = [x, power].map(odd_times_power_of_two);
    if (Dyadic::of(e as f64) * Dyadic::of(y) - Dyadic::of(f as f64)).sign() != Some(Ordering::Equal)
    {
        return false;
    }
    if a == 1 {
        return b == 1;
    }
    let k = (-odd_times_power_of_two(y).1).max(0) as i32;
    let n = libm::scalbn(y, k);
    k <= 5
        && (0.0..=33.0).contains(&n)
        && IBig::from(a).pow(n as usize) == IBig::from(b).pow(1 << k)
}

impl Neg for Dyadic {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            mid: -self.mid,
            ..self
        }
    }
}

impl Add for Dyadic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let (x, y) = (self.with_exponent(exponent), other.with_exponent(exponent));
        Self {
            mid: x.mid + y.mid,
            radius: x.radius + y.radius,
            exponent,
        }
    }
}

impl Sub for Dyadic {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Dyadic {
    type Output = Self;

    /// `|xy - ab| <= ra (|b| + rb) + rb |a|`
    fn mul(self, other: Self) -> Self {
        let radius = self.radius * ((&other.mid).unsigned_abs() + &other.radius)
            + other.radius * (&self.mid).unsigned_abs();
        Self {
            mid: self.mid * other.mid,
            radius,
            exponent: self.exponent + other.exponent,
        }
    }
}

#[cfg(test)]
mod tests {
    use rug::{Float, Integer, float::Constant};

    use super::*;
    use crate::testing::Doubles;

    const BITS: u32 = 2_200;

    fn holds(ball: &Dyadic, exact: Float) -> bool {
        let [mid, radius] = [ball.mid.to_string(), ball.radius.to_string()]
            .map(|digits| digits.parse::<Integer>().unwrap());
        ((exact >> ball.exponent as i32) - mid).abs() <= radius
    }

    #[test]
    fn the_constants_are_mpfrs() {
        assert!(holds(
            &Dyadic::constant(&QUARTER_PI, 2_048),
            Float::with_val(BITS, Constant::Pi) / 4
        ));
        assert!(holds(
            &Dyadic::constant(&LN_2, 1_024),
            Float::with_val(BITS, Constant::Log2)
        ));
    }

    #[test]
    fn each_function_holds_its_value_at_each_precision() {
        let mut doubles = Doubles::new(9);
        for (x, bits) in (0..6_000).map(|round| (doubles.finite(), PRECISIONS[round % 3])) {
            let exact = || Float::with_val(BITS, x);
            let (sin, cos) = Dyadic::sin_cos(x, bits);
            assert!(
                holds(&sin, exact().sin()) && holds(&cos, exact().cos()),
                "{x:e}"
            );
            assert!(sin.radius < UBig::from(1_000_u16), "{x:e}");
            assert!(
                x.abs() > 2_000.0 || holds(&Dyadic::exp(x, bits), exact().exp()),
                "{x:e}"
            );
            assert!(
                x <= 0.0 || holds(&Dyadic::log(x, bits), exact().ln()),
                "{x:e}"
            );
        }
    }

    #[test]
    fn exact_powers_are_recognised() {
        let cube = 3_f64.powi(32);
        for (x, y, power) in [
            (81.0, 0.25, 3.0),
            (cube, 33.0 / 32.0, 3.0 * cube),
            (0.25, -512.0 + 0.5, 2_f64.powi(1023)),
        ] {
            assert!(
                is_exact_power(x, y, power)
                    && !is_exact_power(x, y, power.next_up())
                    && !is_exact_power(x, -y, power)
            );
        }
    }
}
