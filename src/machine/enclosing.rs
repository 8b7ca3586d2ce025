//! What branches and loops need to know of a value.

use crate::numeric::{Ball, Bounds, Scalar};

/// An enclosure of a number, made of `N` doubles. All NaN stands for no number.
pub(crate) trait Enclosing<const N: usize>: Copy {
    /// The one that is made of `parts`.
    fn from_parts(parts: [f64; N]) -> Self;
    /// What it is made of.
    fn parts(self) -> [f64; N];
    /// That of a double.
    fn point(x: f64) -> Self;
    /// That of any number.
    fn anything() -> Self;
    /// Whether the number minus `other` may be negative, zero and positive.
    fn signs(self, other: Self) -> [bool; 3];
    /// Whether the number may be 0, and 1.
    fn truths(self) -> [bool; 2];
    /// One that holds both numbers.
    fn join(self, other: Self) -> Self;
    /// Whether a step with this value leaves the whole sample without one.
    fn ends_the_sample(self) -> bool;
    /// Its bounds, if enclosures of this kind go on with steps that are undefined.
    fn bounds(self) -> Option<[f64; 2]>;

    /// That of no number.
    fn nothing() -> Self {
        Self::from_parts([f64::NAN; N])
    }
}

/// An empty interval is a branch that is nowhere defined, so a join leaves it out.
impl Enclosing<2> for Bounds {
    #[inline]
    fn from_parts([lo, hi]: [f64; 2]) -> Self {
        Self { lo, hi }
    }

    #[inline]
    fn parts(self) -> [f64; 2] {
        [self.lo, self.hi]
    }

    fn point(x: f64) -> Self {
        Self::point(x)
    }

    fn anything() -> Self {
        Self::ENTIRE
    }

    #[inline]
    fn signs(self, other: Self) -> [bool; 3] {
        let both_exist = !self.is_empty() && !other.is_empty();
        let overlap = self.lo <= other.hi && other.lo <= self.hi;
        [self.lo < other.hi, overlap, self.hi > other.lo].map(|may| may && both_exist)
    }

    #[inline]
    fn truths(self) -> [bool; 2] {
        [self.lo == 0.0, self.hi == 1.0]
    }

    fn join(self, other: Self) -> Self {
        let parts = [self, other].into_iter().filter(|part| !part.is_empty());
        let Self { lo, hi } = parts.fold(Self::NAN, Self::hull);
        // Of two zeros, a hull may have either.
        Self {
            lo: lo + 0.0,
            hi: hi + 0.0,
        }
    }

    fn ends_the_sample(self) -> bool {
        false
    }

    fn bounds(self) -> Option<[f64; 2]> {
        Some(self.parts())
    }
}

/// Balls must show that every step on the sample's one course is defined.
impl Enclosing<3> for Ball<Scalar> {
    #[inline]
    fn from_parts(parts: [f64; 3]) -> Self {
        Self::from_parts(parts.map(Scalar))
    }

    #[inline]
    fn parts(self) -> [f64; 3] {
        self.parts().map(|part| part.0)
    }

    fn point(x: f64) -> Self {
        Self::of(Scalar(x))
    }

    fn anything() -> Self {
        Self::nothing()
    }

    #[inline]
    fn signs(self, other: Self) -> [bool; 3] {
        let [lo, hi] = (self + -other).checked().bracket();
        Bounds { lo: lo.0, hi: hi.0 }.signs(Bounds::point(0.0))
    }

    #[inline]
    fn truths(self) -> [bool; 2] {
        [0.0, 1.0].map(|truth| Enclosing::parts(self) == [truth, 0.0, 0.0])
    }

    fn join(self, _: Self) -> Self {
        Self::anything()
    }

    #[inline]
    fn ends_the_sample(self) -> bool {
        self.radius.0.is_nan()
    }

    fn bounds(self) -> Option<[f64; 2]> {
        None
    }
}
