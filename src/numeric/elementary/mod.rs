//! Elementary functions at a point, with proven relative error and without the system's libm.
//!
//! Each reduces its argument and sums a Taylor series. The series may use a stated share of the error that an
//! [`Accuracy`] allows, and `series` works out how many terms that takes. The rest of the allowance, at least
//! `2^-74`, covers the few [`DoubleDouble`](super::DoubleDouble) operations around it, at `2^-96` each.
//!
//! Arguments are normalised, and results loose. Underflow adds at most `4η` to the error, and nothing when the
//! argument is a plain double: it matters only for tiny arguments, which then pass through unchanged.

mod atan;
mod exp;
mod log;
mod reduction;
mod series;
mod trig;

pub use atan::atan;
pub use exp::{exp, scale};
pub use log::log;
pub use reduction::{Angle, HALF_PI};

use super::{UNIT, power_of_two};

/// How exact a result must be.
#[derive(Clone, Copy, Debug)]
pub enum Accuracy {
    /// Within an ulp: enough for intervals four ulps wide.
    Coarse,
    /// Fifteen bits more: enough to tell the neighbouring doubles apart, all but once in some ten thousand times.
    Fine,
}

impl Accuracy {
    /// The bound on a result's error, as a fraction of its leading part.
    pub const fn error(self) -> f64 {
        match self {
            Self::Coarse => 0.98 * UNIT,
            Self::Fine => power_of_two(-68),
        }
    }
}

/// Adding this to a number below `2^51` in size rounds it to an integer, which then stands in the low bits.
const ROUNDER: f64 = 1.5 * power_of_two(52);

/// ln 2, to within `2^-110`.
const LN_2: [f64; 2] = [std::f64::consts::LN_2, 2.319_046_813_846_299_6e-17];

#[cfg(test)]
mod tests;
