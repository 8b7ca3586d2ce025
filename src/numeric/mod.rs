//! Floating-point building blocks that the oracle and our own backends share.
//!
//! Error bounds here and in their users write `u = 2^-53` for the unit roundoff and `η = 2^-1074` for the smallest
//! positive double. An operation rounded to nearest is off by at most `u` times its result, plus `η/2` if it is a
//! product or quotient that underflows.

mod ball;
mod bounds;
mod directed;
mod double_double;
pub mod elementary;
mod flow;
mod lanes;
mod machine;
mod mpfr;
mod pair;
mod plain;
mod simd;

pub use ball::Ball;
pub use bounds::{Bounds, BoundsColumn, Hex, Operand, from_ordinal, ordinal, steps_between};
pub use directed::Direction;
pub use double_double::DoubleDouble;
pub use flow::Enclosing;
pub use lanes::{Broadcast, Lanes, MAX_LANES, Mask, Scalar};
pub use machine::{
    Arithmetic, Machine, Ports, Register, StepFunction, TILE, Tile, TilesMut, TilesRef, map_tiles, pieces, source,
    target,
};
pub use mpfr::by_mpfr;
pub use pair::Pair;
pub use plain::{plain, plain_step};
pub use simd::{SimdKernel, SimdPath, run_singly};

/// The unit roundoff `u`.
pub const UNIT: f64 = power_of_two(-53);
/// The smallest positive double, `η`.
pub const ETA: f64 = f64::from_bits(1);

/// Adding this to a number below `2^51` in size rounds it to an integer, which then stands in the low bits.
pub const ROUNDER: f64 = 1.5 * power_of_two(52);

/// `2^exponent`, for a normal result.
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
