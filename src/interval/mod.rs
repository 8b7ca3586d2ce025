//! Intervals of doubles with IEEE 1788's set-based meaning: the backends `rust-tight` and `rust-fast` as a library.
//!
//! [`Interval`] is an ordinary number type:
//!
//! ```
//! use intervalbench::interval::Interval;
//!
//! let x: Interval = Interval::new(1.0, 2.0).expect("the bounds are in order");
//! let y = x.sin() / (x * x + 1.0);
//! assert!(y.contains(1.5f64.sin() / 3.25));
//! assert_eq!(x.sin().hi(), 1.0);
//! assert!((x - 3.0).sqrt().is_empty());
//!
//! // A decimal is enclosed, not rounded.
//! let tenth: Interval = "0.1".parse()?;
//! assert_eq!((tenth.lo(), tenth.hi()), (0.1f64.next_down(), 0.1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Batch`] evaluates a formula over slices in SIMD. It gives the same bits, several times as fast:
//!
//! ```
//! use intervalbench::interval::{Batch, Fast, Interval};
//!
//! let xs: Vec<Interval<Fast>> = (0..1000).map(Interval::from).collect();
//! let ys = Batch::parse("(FPCore (x) (/ (sin x) (+ (* x x) 1)))")?.evaluate(&[&xs]);
//! assert_eq!(ys[7], xs[7].sin() / (xs[7] * xs[7] + 1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Neither sets the rounding mode or calls the system's libm, and both give the same bits on every platform. Like all
//! Rust code they need the default floating-point environment. A [`Batch`] picks its instructions at run time. On
//! x86-64 a single [`Interval`] is at its fastest only if compiled with `-Ctarget-feature=+fma`.

mod batch;
mod image;
mod lane_interval;
mod number;
mod point;
mod tighten;

pub use self::{batch::Batch, number::Interval};
use self::{lane_interval::LaneInterval, sealed::Rounding};
use crate::numeric::{Arithmetic, Lanes, elementary::Accuracy};

/// How narrow results are: [`Tight`] or [`Fast`].
pub trait Mode: Rounding + Copy + PartialEq {}

/// Every result is the tightest interval of doubles around the image of the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tight;

/// Arithmetic and square roots are tightest. Any other function of a point is at most 3 ulps wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fast;

impl Mode for Tight {}
impl Mode for Fast {}

mod sealed {
    use super::*;

    pub trait Rounding {
        /// That of the elementary functions.
        const ACCURACY: Accuracy;

        /// What becomes of the `enclosure` of `Operator::ALL[OP]` at a point.
        fn finish<L: Lanes, const OP: usize>(enclosure: LaneInterval<L>, x: L, y: L) -> LaneInterval<L>;
    }
}

impl Rounding for Tight {
    const ACCURACY: Accuracy = Accuracy::Fine;

    #[inline(always)]
    fn finish<L: Lanes, const OP: usize>(enclosure: LaneInterval<L>, x: L, y: L) -> LaneInterval<L> {
        tighten::tighten::<L, OP>(enclosure, x, y)
    }
}

impl Rounding for Fast {
    const ACCURACY: Accuracy = Accuracy::Coarse;

    #[inline(always)]
    fn finish<L: Lanes, const OP: usize>(enclosure: LaneInterval<L>, _: L, _: L) -> LaneInterval<L> {
        enclosure
    }
}

impl<M: Mode> Arithmetic<2> for M {
    #[inline(always)]
    fn apply<L: Lanes, const OP: usize>(x: [L; 2], y: [L; 2]) -> [L; 2] {
        let LaneInterval { lo, hi } =
            image::image::<L, M, OP>(LaneInterval { lo: x[0], hi: x[1] }, LaneInterval { lo: y[0], hi: y[1] });
        [lo, hi]
    }
}

#[cfg(test)]
mod tests;
