//! A formula over many intervals at once.

use core::marker::PhantomData;

use super::{Interval, Mode, Tight, image::image, lane_interval::LaneInterval};
use crate::{
    expression::{Program, SyntaxError},
    machine::{Arithmetic, IntervalMachine, TILE, pieces},
    numeric::{Bounds, BoundsColumn, Lanes, Operand, SimdPath},
    operator::MAX_OPERANDS,
};

/// A formula that is evaluated a step at a time over slices, in SIMD.
#[derive(Debug)]
pub struct Batch<M = Tight> {
    machine: IntervalMachine,
    path: SimdPath,
    mode: PhantomData<M>,
}

impl<M: Mode> Batch<M> {
    /// The formula of one FPCore form, on the widest instructions that the processor has. Its
    /// `:pre` plays no part.
    ///
    /// A branch that intervals cannot decide gives the hull of both values, and a loop that is cut
    /// off all numbers.
    pub fn parse(form: &str) -> Result<Self, SyntaxError> {
        Ok(Self::new(&form.parse()?, SimdPath::default()))
    }

    /// `program`, on the instructions of `path`.
    pub fn new(program: &Program, path: SimdPath) -> Self {
        Self {
            machine: IntervalMachine::of_intervals(program),
            path,
            mode: PhantomData,
        }
    }

    /// The formula on each row of `variables`, which has a slice for each variable.
    ///
    /// # Panics
    ///
    /// If a variable has no slice, or the slices differ in length.
    pub fn evaluate(&mut self, variables: &[&[Interval<M>]]) -> Vec<Interval<M>> {
        let count = variables.first().map_or(0, |first| first.len());
        assert!(
            variables.iter().all(|variable| variable.len() == count),
            "the slices differ in length"
        );
        let (mut columns, mut bounds) = (
            vec![BoundsColumn::default(); variables.len()],
            BoundsColumn::default(),
        );
        let mut results = Vec::with_capacity(count);
        for rows in pieces(0..count, 4 * TILE) {
            for (column, variable) in columns.iter_mut().zip(variables) {
                column.refill(
                    variable[rows.clone()]
                        .iter()
                        .map(|&interval| Bounds::from(interval)),
                );
            }
            bounds.resize(rows.len());
            self.evaluate_columns(
                &Vec::from_iter(columns.iter().map(BoundsColumn::operand)),
                &mut bounds,
            );
            results.extend(bounds.iter().map(|Bounds { lo, hi }| Interval::of(lo, hi)));
        }
        results
    }

    /// As [`Self::evaluate`], without copying, for bounds that lie in columns: fills every row of
    /// `results`.
    ///
    /// Each operand must be an interval, or two NaNs for the empty set.
    pub fn evaluate_columns(&mut self, operands: &[Operand], results: &mut BoundsColumn) {
        self.machine
            .run_columns(self.path, M::step, operands, results);
    }
}

impl<M: Mode> Arithmetic<2> for M {
    #[inline(always)]
    fn apply<L: Lanes, const OP: usize>([x, y, z]: [[L; 2]; MAX_OPERANDS]) -> [L; 2] {
        image::<L, M, OP>([
            LaneInterval::of(x),
            LaneInterval::of(y),
            LaneInterval::of(z),
        ])
        .ends()
    }
}
