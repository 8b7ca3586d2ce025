//! How narrow results are.

use crate::numeric::elementary::Accuracy;

/// How narrow results are: [`Tight`] or [`Fast`].
pub trait Mode: sealed::Rounding + Copy + PartialEq {}

/// Every result is the tightest interval of doubles around the image of the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tight;

/// Arithmetic and square roots are tightest. Any other function of a point is at most 3 ulps wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fast;

impl Mode for Tight {}
impl Mode for Fast {}

mod sealed {
    pub trait Rounding {
        const IS_TIGHT: bool;
    }
}

impl sealed::Rounding for Tight {
    const IS_TIGHT: bool = true;
}

impl sealed::Rounding for Fast {
    const IS_TIGHT: bool = false;
}

/// That of the elementary functions in mode `M`.
pub(super) const fn accuracy<M: Mode>() -> Accuracy {
    if M::IS_TIGHT {
        Accuracy::Fine
    } else {
        Accuracy::Coarse
    }
}
