//! Two groups of lanes as one.
//!
//! An elementary function is a long chain of operations that each wait for the one before.
//! Interleaving independent chains keeps the processor's units busy meanwhile.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::lanes::{Broadcast, Lanes, Mask};

/// Twice the lanes of `T`, or a truth value for each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair<T>(pub T, pub T);

macro_rules! operators {
    ($($bound:ident: $name:ident $method:ident;)*) => {$(
        impl<T: $bound> $name for Pair<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
    ($($name:ident $method:ident),* by a double) => {$(
        impl<L: Lanes> $name<f64> for Pair<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.splat(other))
            }
        }
    )*};
}

operators! { Lanes: Add add; Lanes: Sub sub; Lanes: Mul mul; Lanes: Div div; Mask: BitAnd bitand; Mask: BitOr bitor; }
operators! { Add add, Sub sub, Mul mul by a double }

/// Methods that take `plain` arguments as they are, and `lanes` half by half.
macro_rules! by_halves {
    ($(fn $method:ident($($plain:ident: $type:ty),*; $($lanes:ident),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $plain: $type)* $(, $lanes: impl Broadcast<Self>)*) -> $result {
            Pair(
                self.0.$method($($plain,)* $($lanes.like(self).0),*),
                self.1.$method($($plain,)* $($lanes.like(self).1),*),
            )
        }
    )*};
}

impl<L: Lanes> Neg for Pair<L> {
    type Output = Self;
    by_halves! { fn neg(;) -> Self; }
}

impl<M: Mask> Not for Pair<M> {
    type Output = Self;
    by_halves! { fn not(;) -> Self; }
}

impl<M: Mask> Mask for Pair<M> {
    const COUNT: usize = 2 * M::COUNT;

    #[inline(always)]
    fn bits(self) -> u64 {
        self.0.bits() | self.1.bits() << M::COUNT
    }

    #[inline(always)]
    fn any(self) -> bool {
        (self.0 | self.1).any()
    }
}

impl<L: Lanes> Lanes for Pair<L> {
    type Mask = Pair<L::Mask>;

    by_halves! {
        fn splat(value: f64;) -> Self;
        fn abs(;) -> Self;
        fn sqrt(;) -> Self;
        fn fma(; factor, term) -> Self;
        fn min(; other) -> Self;
        fn max(; other) -> Self;
        fn lt(; other) -> Self::Mask;
        fn le(; other) -> Self::Mask;
        fn eq(; other) -> Self::Mask;
        fn has_minus_sign(;) -> Self::Mask;
        fn bits_and(mask: u64;) -> Self;
        fn bits_add(term: u64;) -> Self;
        fn bits_xor(; other) -> Self;
        fn bits_shl(places: u32;) -> Self;
        fn bits_shr(places: u32;) -> Self;
    }

    #[inline(always)]
    fn load(self, source: &[f64]) -> Self {
        Self(self.0.load(source), self.1.load(&source[L::COUNT..]))
    }

    #[inline(always)]
    fn store(self, target: &mut [f64]) {
        self.0.store(target);
        self.1.store(&mut target[L::COUNT..]);
    }

    #[inline(always)]
    fn stepped(self, is_up: bool, mask: Self::Mask) -> Self {
        Self(self.0.stepped(is_up, mask.0), self.1.stepped(is_up, mask.1))
    }

    #[inline(always)]
    fn unless(self, mask: Self::Mask, replacement: impl Broadcast<Self>) -> Self {
        let replacement = replacement.like(self);
        Self(
            self.0.unless(mask.0, replacement.0),
            self.1.unless(mask.1, replacement.1),
        )
    }
}
