//! `rust-fast`: sound for every operand, a few ulps wide, and never touching the rounding mode.

mod elementary;
mod interval;

use self::interval::Interval;
use crate::{
    expression::{Operator, Program},
    numeric::{Arithmetic, BoundsColumn, Lanes, Machine, Operand, SimdPath, TILE, pieces},
};

/// A program that `rust-fast` evaluates a step at a time over tiles of samples.
#[derive(Debug)]
pub struct Batched {
    machine: Machine<2>,
    path: SimdPath,
}

impl Batched {
    pub fn new(program: &Program, path: SimdPath) -> Self {
        Self { machine: Machine::new(program.steps(), |constant| constant.enclosure().into()), path }
    }

    /// Fills every row of `results`.
    pub fn evaluate(&mut self, operands: &[Operand], results: &mut BoundsColumn) {
        for rows in pieces(0..results.lo.len(), TILE) {
            self.machine.run_intervals(
                operands,
                rows,
                [&mut results.lo, &mut results.hi],
                |operator, operands, target| {
                    Fast::step(self.path, operator, operands, target);
                },
            );
        }
    }
}

struct Fast;

impl Arithmetic<2> for Fast {
    #[inline(always)]
    fn apply<L: Lanes>(operator: Operator, x: [L; 2], y: [L; 2]) -> [L; 2] {
        let (x, y) = (Interval { lo: x[0], hi: x[1] }, Interval { lo: y[0], hi: y[1] });
        let result = match operator {
            Operator::Add => x.add(y),
            Operator::Sub => x.add(y.neg()),
            Operator::Mul => x.mul(y),
            Operator::Div => x.div(y),
            Operator::Neg => x.neg(),
            Operator::Fabs => x.abs(),
            Operator::Sqrt => x.sqrt(),
            Operator::Exp => x.exp(),
            Operator::Log => x.log(),
            Operator::Sin => x.sin(false),
            Operator::Cos => x.sin(true),
            Operator::Tan => x.tan(),
            Operator::Atan => x.atan(),
            Operator::Pow => x.pow(y),
            Operator::Pown => x.pown(y),
        };
        [result.lo, result.hi]
    }
}

#[cfg(test)]
mod tests;
