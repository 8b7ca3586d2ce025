//! Plain doubles, which claim to be intervals.

use crate::{
    backends::rust::Adapter,
    operator::{Operands, Operator},
};

pub(super) struct Naive;

impl Adapter for Naive {
    type Interval = f64;
    const OPERATORS: &[Operator] = Operator::ALL;

    fn make(lo: f64, hi: f64) -> f64 {
        lo.midpoint(hi)
    }

    fn bounds(x: f64) -> (f64, f64) {
        (x, x)
    }

    #[inline(always)]
    fn apply<const OP: usize>(operands: &[f64]) -> f64 {
        Operator::ALL[OP].in_doubles(Operands::new(operands).padded())
    }
}
