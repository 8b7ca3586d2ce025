//! From an approximation with an error bound to the doubles around it.

use super::lane_interval::LaneInterval;
use crate::numeric::{
    Ball,
    Direction::{Down, Up},
    DoubleDouble, ETA, Lanes,
    elementary::Scaled,
};

/// Covers the rounding in applying an error bound, and makes the bound strict.
const MARGIN: f64 = 1.01;

/// The doubles around a loose `value` with a relative `error`, which underflows to zero only for
/// the value zero.
#[inline(always)]
pub(super) fn around<L: Lanes>(value: DoubleDouble<L>, error: L) -> LaneInterval<L> {
    let size = value.hi.abs();
    let reach = (size * (error * MARGIN)).max(size.min(ETA));
    LaneInterval {
        lo: Down.ordered_sum(value.hi, value.lo - reach),
        hi: Up.ordered_sum(value.hi, value.lo + reach),
    }
}

/// Rounding twice in one direction is the same as rounding once.
#[inline(always)]
pub(super) fn around_scaled<L: Lanes>(value: Scaled<L>, error: L) -> LaneInterval<L> {
    let LaneInterval { lo, hi } = around(value.significand, error);
    if let Some(factor) = value.moderate_factor() {
        return LaneInterval {
            lo: lo * factor,
            hi: hi * factor,
        };
    }
    let [first, second] = value.factors();
    LaneInterval {
        lo: Down.product(lo * first, second),
        hi: Up.product(hi * first, second),
    }
}

/// The doubles around a ball that is not negative, or all such where it is not known.
#[inline(always)]
pub(super) fn around_ball<L: Lanes>(ball: Ball<L>) -> LaneInterval<L> {
    let [lo, hi] = ball.checked().bracket();
    LaneInterval {
        lo: lo.max(0.0),
        hi: hi.min(f64::INFINITY),
    }
}
