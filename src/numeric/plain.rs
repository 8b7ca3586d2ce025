//! The operators in plain doubles, as an ordinary program on this platform has them.

use super::{Ports, SimdPath, TILE};
use crate::expression::Operator;

/// `operator` rounded to nearest, or as the system's libm has it. A unary one ignores `y`.
#[inline(always)]
pub fn plain(operator: Operator, x: f64, y: f64) -> f64 {
    match operator {
        Operator::Add => x + y,
        Operator::Sub => x - y,
        Operator::Mul => x * y,
        Operator::Div => x / y,
        Operator::Neg => -x,
        Operator::Fabs => x.abs(),
        Operator::Sqrt => x.sqrt(),
        Operator::Exp => x.exp(),
        Operator::Log => x.ln(),
        Operator::Sin => x.sin(),
        Operator::Cos => x.cos(),
        Operator::Tan => x.tan(),
        Operator::Atan => x.atan(),
        Operator::Pow | Operator::Pown => x.powf(y),
        Operator::Asin => x.asin(),
        Operator::Acos => x.acos(),
        Operator::Atan2 => x.atan2(y),
        Operator::Sinh => x.sinh(),
        Operator::Cosh => x.cosh(),
        Operator::Tanh => x.tanh(),
        Operator::Hypot => x.hypot(y),
        Operator::Fmin => x.min(y),
        Operator::Fmax => x.max(y),
    }
}

/// That as a step on intervals that are points.
pub fn plain_step(_: SimdPath, operator: Operator, Ports { operands: [x, y], target: [lo, hi] }: &mut Ports<2>) {
    (0..TILE).for_each(|lane| lo[lane] = plain(operator, x[0][lane], y[0][lane]));
    **hi = **lo;
}
