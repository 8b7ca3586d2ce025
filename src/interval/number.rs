//! One interval as a number.

use std::{
    fmt,
    marker::PhantomData,
    ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign},
    str::FromStr,
};

use super::{Mode, Tight};
use crate::{
    expression::{Constant, NumberError, Operator},
    numeric::{Arithmetic, Bounds, Lanes, Scalar, SimdKernel, run_singly},
};

/// A closed set of real numbers between two doubles. It may be unbounded or empty.
///
/// The result of an operation holds its value at every point of the operands where it is defined.
#[derive(Clone, Copy)]
pub struct Interval<M = Tight> {
    lo: f64,
    hi: f64,
    mode: PhantomData<M>,
}

impl<M: Mode> Interval<M> {
    /// The empty set.
    pub const EMPTY: Self = Self::of(f64::NAN, f64::NAN);
    /// All real numbers.
    pub const ENTIRE: Self = Self::of(f64::NEG_INFINITY, f64::INFINITY);
    /// The doubles around π.
    pub const PI: Self = Self::of(std::f64::consts::PI, std::f64::consts::PI.next_up());

    #[inline(always)]
    pub(super) const fn of(lo: f64, hi: f64) -> Self {
        Self { lo, hi, mode: PhantomData }
    }

    /// The real numbers from `lo` to `hi`. Nothing if there are none, or a bound is NaN.
    #[inline]
    pub fn new(lo: f64, hi: f64) -> Option<Self> {
        Bounds { lo, hi }.holds_a_real().then_some(Self::of(lo, hi))
    }

    /// The lower bound; NaN for the empty set.
    #[inline]
    pub fn lo(self) -> f64 {
        self.lo
    }

    /// The upper bound; NaN for the empty set.
    #[inline]
    pub fn hi(self) -> f64 {
        self.hi
    }

    /// Whether it holds no number.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.lo.is_nan()
    }

    /// Whether it holds `x`. No interval holds an infinity.
    #[inline]
    pub fn contains(self, x: f64) -> bool {
        self.lo <= x && x <= self.hi && x.is_finite()
    }

    /// The numbers that are in both.
    pub fn intersection(self, other: Self) -> Self {
        let common = Self::new(self.lo.max(other.lo) + 0.0, self.hi.min(other.hi) + 0.0);
        common.filter(|_| !self.is_empty() && !other.is_empty()).unwrap_or(Self::EMPTY)
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        // Of two zeros, `min` and `max` may return either.
        Self::of(self.lo.min(other.lo) + 0.0, self.hi.max(other.hi) + 0.0)
    }

    /// `x^n`, for any base.
    pub fn pown(self, n: i32) -> Self {
        self.apply::<{ Operator::Pown as usize }>(n.into())
    }

    #[inline(always)]
    pub(super) fn apply<const OP: usize>(self, other: Self) -> Self {
        // Only a long computation is worth a choice of instructions.
        if const { Operator::ALL[OP].is_rational() || matches!(Operator::ALL[OP], Operator::Sqrt) } {
            Operands::<_, OP>((self, other)).run(Scalar(0.0))
        } else if const { Operator::ALL[OP].arity() == 1 } {
            run_singly(Operands::<_, OP>(self))
        } else {
            run_singly(Operands::<_, OP>((self, other)))
        }
    }
}

/// Those of `Operator::ALL[OP]`. One interval alone is passed in registers.
struct Operands<T, const OP: usize>(T);

impl<M: Mode, const OP: usize> SimdKernel<Interval<M>> for Operands<Interval<M>, OP> {
    #[inline(always)]
    fn run<L: Lanes>(self, like: L) -> Interval<M> {
        Operands::<_, OP>((self.0, self.0)).run(like)
    }
}

impl<M: Mode, const OP: usize> SimdKernel<Interval<M>> for Operands<(Interval<M>, Interval<M>), OP> {
    #[inline(always)]
    fn run<L: Lanes>(self, like: L) -> Interval<M> {
        let (x, y) = self.0;
        let [lo, hi] = M::apply::<L, OP>([like.splat(x.lo), like.splat(x.hi)], [like.splat(y.lo), like.splat(y.hi)]);
        let mut lanes = [[0.0; 2]; 2];
        lo.store(&mut lanes[0]);
        hi.store(&mut lanes[1]);
        Interval::of(lanes[0][0], lanes[1][0])
    }
}

macro_rules! functions {
    ($($(#[$attribute:meta])* $method:ident($($other:ident)?): $operator:ident;)*) => {
        impl<M: Mode> Interval<M> {$(
            $(#[$attribute])*
            pub fn $method(self $(, $other: Self)?) -> Self {
                let operands = [self $(, $other)?];
                self.apply::<{ Operator::$operator as usize }>(operands[operands.len() - 1])
            }
        )*}
    };
}

functions! {
    /// `|x|`
    #[inline] abs(): Fabs;
    /// The square root of the part from 0 up.
    #[inline] sqrt(): Sqrt;
    /// The smaller of a number from each.
    #[inline] min(other): Fmin;
    /// The larger of a number from each.
    #[inline] max(other): Fmax;
    /// `e^x`
    exp(): Exp;
    /// The natural logarithm of the part above 0.
    ln(): Log;
    /// `x^y`, where `x > 0`, or `x = 0` and `y > 0`.
    pow(exponent): Pow;
    /// `√(x² + y²)`
    hypot(other): Hypot;
    /// The sine.
    sin(): Sin;
    /// The cosine.
    cos(): Cos;
    /// The tangent.
    tan(): Tan;
    /// The arcsine of the part from -1 to 1.
    asin(): Asin;
    /// The arccosine of the part from -1 to 1.
    acos(): Acos;
    /// The arctangent.
    atan(): Atan;
    /// The angle of the points `(x, self)` other than the origin.
    atan2(x): Atan2;
    /// The hyperbolic sine.
    sinh(): Sinh;
    /// The hyperbolic cosine.
    cosh(): Cosh;
    /// The hyperbolic tangent.
    tanh(): Tanh;
}

macro_rules! operators {
    ($($name:ident $method:ident, $assign_name:ident $assign_method:ident;)*) => {$(
        impl<M: Mode, T: Into<Self>> $name<T> for Interval<M> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.apply::<{ Operator::$name as usize }>(other.into())
            }
        }

        impl<M: Mode> $name<Interval<M>> for f64 {
            type Output = Interval<M>;
            #[inline(always)]
            fn $method(self, other: Interval<M>) -> Interval<M> {
                Interval::from(self).$method(other)
            }
        }

        impl<M: Mode, T: Into<Self>> $assign_name<T> for Interval<M> {
            #[inline(always)]
            fn $assign_method(&mut self, other: T) {
                *self = self.$method(other);
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign;
    Sub sub, SubAssign sub_assign;
    Mul mul, MulAssign mul_assign;
    Div div, DivAssign div_assign;
}

impl<M: Mode> Neg for Interval<M> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.apply::<{ Operator::Neg as usize }>(self)
    }
}

/// The double itself, not the decimal that it was written as. An infinity or NaN gives the empty set.
impl<M: Mode> From<f64> for Interval<M> {
    #[inline]
    fn from(x: f64) -> Self {
        Self::new(x, x).unwrap_or(Self::EMPTY)
    }
}

impl<M: Mode> From<i32> for Interval<M> {
    #[inline]
    fn from(n: i32) -> Self {
        Self::of(n.into(), n.into())
    }
}

impl<M> From<Interval<M>> for Bounds {
    #[inline]
    fn from(Interval { lo, hi, .. }: Interval<M>) -> Self {
        Self { lo, hi }
    }
}

/// The tightest interval around a number such as `0.1`, `1e-400`, `0x1.8p1` or `1/3`.
impl<M: Mode> FromStr for Interval<M> {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        Constant::parse(text.trim()).map(|number| number.enclosure()).map(|(lo, hi)| Self::of(lo, hi))
    }
}

/// Equality of sets.
impl<M: Mode> PartialEq for Interval<M> {
    fn eq(&self, other: &Self) -> bool {
        (self.lo, self.hi) == (other.lo, other.hi) || self.is_empty() && other.is_empty()
    }
}

impl<M: Mode> Eq for Interval<M> {}

/// In hexadecimal, since a short decimal could lie inside the bound that it stands for.
impl<M: Mode> fmt::Display for Interval<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() { f.write_str("[empty]") } else { Bounds::from(*self).fmt(f) }
    }
}

/// With the shortest decimals that read back as the bounds.
impl<M> fmt::Debug for Interval<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{:?}, {:?}]", self.lo, self.hi)
    }
}
