//! SIMD lanes, and the choice among them at run time.

use std::{
    ops::{BitAnd, BitOr, Not},
    str::FromStr,
};

use fearless_simd::{Level, prelude::*};

use super::lanes::{Broadcast, Lanes, Mask, Scalar, forward_arithmetic};

/// A computation that can run on any kind of lanes.
pub trait SimdKernel {
    /// Runs on lanes of the kind of `like`. Mark it and all that it calls `#[inline(always)]`, or they are compiled
    /// without the path's instructions.
    fn run<L: Lanes>(self, like: L);
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct SimdPath(Path);

#[derive(Clone, Copy, Debug)]
enum Path {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Portable,
}

impl SimdPath {
    /// Every path of this CPU, the widest first. Each SIMD path has a hardware fused multiply-add.
    pub fn available() -> Vec<Self> {
        let paths = [
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Path::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Path::Avx2),
            #[cfg(target_arch = "aarch64")]
            Level::new().as_neon().map(Path::Neon),
            Some(Path::Portable),
        ];
        paths.into_iter().flatten().map(Self).collect()
    }

    /// The name that `--simd` takes.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Path::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Path::Neon(_) => "neon",
            Path::Portable => "portable",
        }
    }

    /// Runs plain code, which the compiler may then vectorise with this path's instructions. Mark `code`
    /// `#[inline(always)]`.
    pub fn vectorize<T>(self, code: impl FnOnce() -> T) -> T {
        struct Plain<'a, F, T>(F, &'a mut Option<T>);

        impl<F: FnOnce() -> T, T> SimdKernel for Plain<'_, F, T> {
            #[inline(always)]
            fn run<L: Lanes>(self, _: L) {
                *self.1 = Some(self.0());
            }
        }

        let mut result = None;
        self.run(Plain(code, &mut result));
        result.expect("the code has run")
    }

    /// Runs `kernel` with this path's instructions.
    pub fn run(self, kernel: impl SimdKernel) {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Path::Avx512(simd) => run_on(simd, kernel),
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(simd) => run_on(simd, kernel),
            #[cfg(target_arch = "aarch64")]
            Path::Neon(simd) => run_on(simd, kernel),
            Path::Portable => kernel.run(Scalar(0.0)),
        }
    }
}

/// The widest path.
impl Default for SimdPath {
    fn default() -> Self {
        Self::available()[0]
    }
}

impl FromStr for SimdPath {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let available = Self::available();
        available.iter().copied().find(|path| path.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            format!("this CPU has {}", available.iter().map(|path| path.name()).collect::<Vec<_>>().join(", "))
        })
    }
}

#[inline(always)]
fn run_on<S: Simd>(simd: S, kernel: impl SimdKernel) {
    simd.vectorize(
        #[inline(always)]
        || kernel.run(Vector::<S>(S::f64s::splat(simd, 0.0))),
    );
}

#[derive(Clone, Copy)]
struct Vector<S: Simd>(S::f64s);

#[derive(Clone, Copy)]
struct VectorMask<S: Simd>(S::mask64s);

forward_arithmetic!([S: Simd] Vector<S>);

impl<S: Simd> BitAnd for VectorMask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Simd> BitOr for VectorMask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Simd> Not for VectorMask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl<S: Simd> Mask for VectorMask<S> {
    #[inline(always)]
    fn bits(self) -> u64 {
        self.0.to_bitmask()
    }
}

impl<S: Simd> Lanes for Vector<S> {
    type Mask = VectorMask<S>;
    const COUNT: usize = S::f64s::LEN;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        Self(S::f64s::splat(self.0.token(), value))
    }
    #[inline(always)]
    fn load(self, source: &[f64]) -> Self {
        Self(S::f64s::from_slice(self.0.token(), &source[..Self::COUNT]))
    }
    #[inline(always)]
    fn store(self, target: &mut [f64]) {
        self.0.store_slice(&mut target[..Self::COUNT]);
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn fma(self, factor: impl Broadcast<Self>, term: impl Broadcast<Self>) -> Self {
        Self(self.0.mul_add_precise(factor.like(self).0, term.like(self).0))
    }
    #[inline(always)]
    fn lt(self, other: impl Broadcast<Self>) -> Self::Mask {
        VectorMask(self.0.simd_lt(other.like(self).0))
    }
    #[inline(always)]
    fn le(self, other: impl Broadcast<Self>) -> Self::Mask {
        VectorMask(self.0.simd_le(other.like(self).0))
    }
    #[inline(always)]
    fn eq(self, other: impl Broadcast<Self>) -> Self::Mask {
        VectorMask(self.0.simd_eq(other.like(self).0))
    }
    #[inline(always)]
    fn unless(self, mask: Self::Mask, replacement: impl Broadcast<Self>) -> Self {
        Self(mask.0.select(replacement.like(self).0, self.0))
    }
    #[inline(always)]
    fn bits_and(self, mask: u64) -> Self {
        Self(S::f64s::from_bits(self.0.to_bits() & mask))
    }
    #[inline(always)]
    fn bits_add(self, term: u64) -> Self {
        Self(S::f64s::from_bits(self.0.to_bits() + term))
    }
    #[inline(always)]
    fn bits_xor(self, other: Self) -> Self {
        Self(S::f64s::from_bits(self.0.to_bits() ^ other.0.to_bits()))
    }
    #[inline(always)]
    fn bits_shl(self, places: u32) -> Self {
        Self(S::f64s::from_bits(self.0.to_bits() << places))
    }
    #[inline(always)]
    fn bits_shr(self, places: u32) -> Self {
        Self(S::f64s::from_bits(self.0.to_bits() >> places))
    }

    // On x86-64 these are `minpd` and `maxpd`, which treat ties and NaNs as `Lanes` asks. Arm's instructions do not.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn min(self, other: impl Broadcast<Self>) -> Self {
        Self(self.0.min(other.like(self).0))
    }
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn max(self, other: impl Broadcast<Self>) -> Self {
        Self(self.0.max(other.like(self).0))
    }
}
