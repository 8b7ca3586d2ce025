//! Floating-point building blocks that the oracle and our own backends share.
//!
//! Error bounds here and in their users write `u = 2^-53` for the unit roundoff and `η = 2^-1074` for the smallest
//! positive double. An operation rounded to nearest is off by at most `u` times its result, plus `η/2` if it is a
//! product or quotient that underflows.

mod bounds;
mod double_double;
pub mod elementary;
mod lanes;
mod machine;
mod simd;

pub use bounds::{Bounds, BoundsColumn, Hex, Operand, from_ordinal, ordinal, steps_between};
pub use double_double::DoubleDouble;
pub use lanes::{Lanes, Mask, Scalar};
pub use machine::{Arithmetic, Machine, Register, TILE, Tile, map_tiles, pieces};
pub use simd::{SimdKernel, SimdPath};

/// The unit roundoff `u`.
pub const UNIT: f64 = power_of_two(-53);
/// The smallest positive double, `η`.
pub const ETA: f64 = f64::from_bits(1);

/// `2^exponent`, for a normal result.
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
