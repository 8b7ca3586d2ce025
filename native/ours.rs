//! Our own intervals: as an ordinary number type, and on batches.

use crate::{
    backends::rust::Adapter,
    interval::{Fast, Interval, Mode, Tight},
    machine::{Arithmetic, StepFunction},
    operator::Operator,
};

pub(super) struct Ours<M>(M);

pub(super) type FastAdapter = Ours<Fast>;
pub(super) type TightAdapter = Ours<Tight>;

impl<M: Mode> Adapter for Ours<M> {
    type Interval = Interval<M>;
    const OPERATORS: &[Operator] = Operator::ALL;
    const BATCHED: Option<StepFunction<2>> = Some(M::step);

    #[inline]
    fn make(lo: f64, hi: f64) -> Interval<M> {
        Interval::new(lo, hi).unwrap_or(Interval::EMPTY)
    }

    fn bounds(x: Interval<M>) -> (f64, f64) {
        (x.lo(), x.hi())
    }

    #[inline(always)]
    fn apply<const OP: usize>(operands: &[Interval<M>]) -> Interval<M> {
        Interval::apply::<OP>(operands)
    }
}
