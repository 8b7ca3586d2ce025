//! Floating-point formats. A number of any of them is held as a double.

use core::cmp::Ordering;

use dashu_ratio::RBig;

/// A binary format of IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatFormat {
    /// C's `float`.
    Binary32,
    /// C's `double`.
    Binary64,
}

impl FloatFormat {
    /// Its largest finite number.
    pub(crate) fn largest(self) -> f64 {
        match self {
            Self::Binary32 => f32::MAX.into(),
            Self::Binary64 => f64::MAX,
        }
    }

    /// The number after `x`, which is one of its own.
    pub(crate) fn next_up(self, x: f64) -> f64 {
        match self {
            Self::Binary32 => (x as f32).next_up().into(),
            Self::Binary64 => x.next_up(),
        }
    }

    /// The number before `x`, which is one of its own.
    pub(crate) fn next_down(self, x: f64) -> f64 {
        -self.next_up(-x)
    }

    /// `value` rounded to nearest, or an infinity.
    pub(crate) fn nearest(self, value: &RBig) -> f64 {
        match self {
            Self::Binary32 => value.to_f32().value().into(),
            Self::Binary64 => value.to_f64().value(),
        }
    }

    /// `value` rounded down and up.
    pub(crate) fn enclose(self, value: &RBig) -> (f64, f64) {
        let nearest = self.nearest(value).clamp(-self.largest(), self.largest());
        match RBig::try_from(nearest).expect("it is finite").cmp(value) {
            Ordering::Less => (nearest, self.next_up(nearest)),
            Ordering::Equal => (nearest, nearest),
            Ordering::Greater => (self.next_down(nearest), nearest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_lies_between_neighbours_of_the_format() {
        let tenth = RBig::from_parts(1.into(), 10_u8.into());
        assert_eq!(
            FloatFormat::Binary32.enclose(&tenth),
            (0.099_999_994_f32.into(), 0.1_f32.into())
        );
        assert_eq!(
            FloatFormat::Binary32.enclose(&RBig::from(u128::MAX)),
            (f32::MAX.into(), f64::INFINITY)
        );
    }
}
