//! The arithmetic that kernels are written in, once, for one double or a SIMD vector of them.
//!
//! Every operation gives the same bits in each lane on every implementation, except for the payload
//! of a NaN.

use core::{
    hint::select_unpredictable,
    ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub},
};

use super::ROUNDER;

/// A truth value for each lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// The number of lanes.
    const COUNT: usize;

    /// Lane `i` as bit `i`.
    fn bits(self) -> u64;

    /// Whether it is true in some lane.
    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }

    /// Whether it is true in every lane.
    #[inline(always)]
    fn all(self) -> bool {
        !(!self).any()
    }
}

/// Lanes, or a double that stands for itself in every lane.
pub trait Broadcast<L>: Copy {
    /// The value as lanes of the same kind as `like`.
    fn like(self, like: L) -> L;
}

impl<L: Lanes> Broadcast<L> for L {
    #[inline(always)]
    fn like(self, _: L) -> L {
        self
    }
}

impl<L: Lanes> Broadcast<L> for f64 {
    #[inline(always)]
    fn like(self, like: L) -> L {
        like.splat(self)
    }
}

/// One or more doubles, worked on side by side.
///
/// Holding a value proves that the CPU has its instructions, which is why even the constructors
/// take `self`.
pub trait Lanes:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// The result of a comparison.
    type Mask: Mask;
    /// The number of lanes, at most [`MAX_LANES`].
    const COUNT: usize = Self::Mask::COUNT;

    /// Whether these are two lanes that stand for one double, and so have room for another.
    const IS_TWIN: bool = false;

    /// `value` in every lane.
    fn splat(self, value: f64) -> Self;
    /// The first `COUNT` doubles of `source`.
    fn load(self, source: &[f64]) -> Self;
    /// Overwrites the first `COUNT` doubles of `target`.
    fn store(self, target: &mut [f64]);

    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root, rounded to nearest.
    fn sqrt(self) -> Self;
    /// `self * factor + term`, rounded once.
    fn fma(self, factor: impl Broadcast<Self>, term: impl Broadcast<Self>) -> Self;

    /// `self < other`
    fn lt(self, other: impl Broadcast<Self>) -> Self::Mask;
    /// `self <= other`
    fn le(self, other: impl Broadcast<Self>) -> Self::Mask;
    /// `self == other`
    fn eq(self, other: impl Broadcast<Self>) -> Self::Mask;
    /// Whether it is below zero, or `-0`.
    fn has_minus_sign(self) -> Self::Mask;
    /// `replacement` where `mask` is true, and `self` elsewhere.
    fn unless(self, mask: Self::Mask, replacement: impl Broadcast<Self>) -> Self;
    /// The next double up or down where `mask` is true. There a zero must have the sign of that
    /// side, and an infinity the other.
    fn stepped(self, is_up: bool, mask: Self::Mask) -> Self;

    /// The double whose bits are those of `self`, and `mask`.
    fn bits_and(self, mask: u64) -> Self;
    /// The double whose bits are those of `self` plus `term`, wrapping around.
    fn bits_add(self, term: u64) -> Self;
    /// The double whose bits are the exclusive or of those of `self` and `other`.
    fn bits_xor(self, other: impl Broadcast<Self>) -> Self;
    /// The double whose bits are those of `self` shifted left.
    fn bits_shl(self, places: u32) -> Self;
    /// The double whose bits are those of `self` shifted right, with zeros coming in.
    fn bits_shr(self, places: u32) -> Self;

    /// For twins: `self` in the first lane, and `other` in the second.
    #[inline(always)]
    fn beside(self, _other: Self) -> Self {
        unreachable!("these are not twins")
    }

    /// For twins: the inverse of [`Self::beside`].
    #[inline(always)]
    fn apart(self) -> [Self; 2] {
        unreachable!("these are not twins")
    }

    /// `self > other`
    #[inline(always)]
    fn gt(self, other: impl Broadcast<Self>) -> Self::Mask {
        other.like(self).lt(self)
    }

    /// `self >= other`
    #[inline(always)]
    fn ge(self, other: impl Broadcast<Self>) -> Self::Mask {
        other.like(self).le(self)
    }

    /// Whether it is NaN.
    #[inline(always)]
    fn is_nan(self) -> Self::Mask {
        !self.eq(self)
    }

    /// The smaller one; `other` if they are equal or either is NaN.
    #[inline(always)]
    fn min(self, other: impl Broadcast<Self>) -> Self {
        other.like(self).unless(self.lt(other), self)
    }

    /// The larger one; `other` if they are equal or either is NaN.
    #[inline(always)]
    fn max(self, other: impl Broadcast<Self>) -> Self {
        other.like(self).unless(self.gt(other), self)
    }

    /// `self`, but no more than `limit`. NaN stays NaN.
    #[inline(always)]
    fn at_most(self, limit: f64) -> Self {
        self.splat(limit).min(self)
    }

    /// `self`, but no less than `limit`. NaN stays NaN.
    #[inline(always)]
    fn at_least(self, limit: f64) -> Self {
        self.splat(limit).max(self)
    }

    /// The nearest integer to a number below `2^51` in size.
    #[inline(always)]
    fn rounded(self) -> Self {
        self + ROUNDER - ROUNDER
    }

    /// Whether an integer below `2^51` in size is odd.
    #[inline(always)]
    fn is_odd(self) -> Self::Mask {
        (self + ROUNDER).bits_shl(63).has_minus_sign()
    }

    /// `self`, negated where the sign bit of `sign` is set.
    #[inline(always)]
    fn times_sign(self, sign: Self) -> Self {
        self.bits_xor(sign.bits_and(1 << 63))
    }
}

/// The most lanes that any implementation has.
pub(crate) const MAX_LANES: usize = 32;

/// As signed integers, the doubles from `-0` to `-∞` come first, and end here.
pub(super) const LAST_NEGATIVE: i64 = f64::NEG_INFINITY.to_bits() as i64;

/// Implements the arithmetic operators for a wrapper around a type that has them.
macro_rules! forward_arithmetic {
    ([$($generics:tt)*] $wrapper:ty) => {
        forward_arithmetic!(@binary [$($generics)*] $wrapper, Add add);
        forward_arithmetic!(@binary [$($generics)*] $wrapper, Sub sub);
        forward_arithmetic!(@binary [$($generics)*] $wrapper, Mul mul);
        forward_arithmetic!(@binary [$($generics)*] $wrapper, Div div);

        impl<$($generics)*> core::ops::Neg for $wrapper {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }
    };
    (@binary [$($generics:tt)*] $wrapper:ty, $name:ident $method:ident) => {
        impl<$($generics)*> core::ops::$name for $wrapper {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(core::ops::$name::$method(self.0, other.0))
            }
        }

        impl<$($generics)*> core::ops::$name<f64> for $wrapper {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                core::ops::$name::$method(self, self.splat(other))
            }
        }
    };
}
pub(super) use forward_arithmetic;

/// One lane: the portable path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scalar(pub f64);

forward_arithmetic!([] Scalar);

impl Mask for bool {
    const COUNT: usize = 1;

    #[inline(always)]
    fn bits(self) -> u64 {
        self.into()
    }
}

impl Lanes for Scalar {
    type Mask = bool;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        Self(value)
    }
    #[inline(always)]
    fn load(self, source: &[f64]) -> Self {
        Self(source[0])
    }
    #[inline(always)]
    fn store(self, target: &mut [f64]) {
        target[0] = self.0;
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        cfg_select! {
            feature = "std" => Self(self.0.sqrt()),
            _ => Self(libm::sqrt(self.0)),
        }
    }
    #[inline(always)]
    fn fma(self, factor: impl Broadcast<Self>, term: impl Broadcast<Self>) -> Self {
        // Without the instruction `mul_add` calls the system's `fma`, and MinGW's is not correctly
        // rounded.
        let fma = cfg_select! {
            all(feature = "std", any(target_feature = "fma", target_arch = "aarch64")) => f64::mul_add,
            _ => libm::fma,
        };
        Self(fma(self.0, factor.like(self).0, term.like(self).0))
    }
    #[inline(always)]
    fn lt(self, other: impl Broadcast<Self>) -> bool {
        self.0 < other.like(self).0
    }
    #[inline(always)]
    fn le(self, other: impl Broadcast<Self>) -> bool {
        self.0 <= other.like(self).0
    }
    #[inline(always)]
    fn eq(self, other: impl Broadcast<Self>) -> bool {
        self.0 == other.like(self).0
    }
    #[inline(always)]
    fn unless(self, mask: bool, replacement: impl Broadcast<Self>) -> Self {
        Self(select_unpredictable(mask, replacement.like(self).0, self.0))
    }
    #[inline(always)]
    fn has_minus_sign(self) -> bool {
        self.0.to_bits() as i64 <= LAST_NEGATIVE
    }
    #[inline(always)]
    fn stepped(self, is_up: bool, mask: bool) -> Self {
        let upwards = select_unpredictable(mask, self.0.to_bits() as i64 >> 63 | 1, 0);
        self.bits_add(if is_up { upwards } else { -upwards } as u64)
    }
    #[inline(always)]
    fn bits_and(self, mask: u64) -> Self {
        Self(f64::from_bits(self.0.to_bits() & mask))
    }
    #[inline(always)]
    fn bits_add(self, term: u64) -> Self {
        Self(f64::from_bits(self.0.to_bits().wrapping_add(term)))
    }
    #[inline(always)]
    fn bits_xor(self, other: impl Broadcast<Self>) -> Self {
        Self(f64::from_bits(
            self.0.to_bits() ^ other.like(self).0.to_bits(),
        ))
    }
    #[inline(always)]
    fn bits_shl(self, places: u32) -> Self {
        Self(f64::from_bits(self.0.to_bits() << places))
    }
    #[inline(always)]
    fn bits_shr(self, places: u32) -> Self {
        Self(f64::from_bits(self.0.to_bits() >> places))
    }
}
