//! Holds backends against the answers in ITF1788's test files.

mod itl;

use std::collections::BTreeMap;

pub use self::itl::{Case, Skip, Statement, parse};
use crate::{
    backends::{Backend, BackendError, Evaluator, Failure},
    expression::{Operator, Program},
    inputs::CHUNK,
    numeric::{Bounds, BoundsColumn, SimdPath},
    oracle::Range,
};

/// What came of a statement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The result is the expected one.
    Tightest,
    /// It holds that, and more.
    Wider,
    /// It does not hold that.
    Wrong(Bounds),
    /// There is none.
    Failed(Failure),
    /// The backend was not asked.
    Skipped(Skip),
}

impl Case {
    /// The tightest result by our own oracle, if that is not the expected one.
    pub fn disputed(&self) -> Option<Bounds> {
        let range = Range::of(self.operator, self.operands[0], self.operands[1]).bounds;
        (self.outcome(range) != Outcome::Tightest).then_some(range)
    }

    /// A NaN bound, or two in the wrong order, stands for the empty set.
    fn outcome(&self, result: Bounds) -> Outcome {
        if result == self.expected || result.is_empty() && self.expected.is_empty() {
            Outcome::Tightest
        } else if result.covers(self.expected) || self.expected.is_empty() {
            Outcome::Wider
        } else {
            Outcome::Wrong(result)
        }
    }
}

/// The outcome of each of `statements` with `backend`.
pub fn judge(backend: &Backend, statements: &[Statement], path: SimdPath) -> Result<Vec<Outcome>, BackendError> {
    let skipped = |statement: &Statement| Outcome::Skipped(statement.case.err().unwrap_or(Skip::Unsupported));
    let mut outcomes = Vec::from_iter(statements.iter().map(skipped));
    let mut cases: BTreeMap<Operator, Vec<(usize, Case)>> = BTreeMap::new();
    for (index, case) in
        statements.iter().enumerate().filter_map(|(index, statement)| Some((index, statement.case.ok()?)))
    {
        cases.entry(case.operator).or_default().push((index, case));
    }

    let (mut evaluator, mut columns) = (Evaluator::new(backend, path)?, [(); 2].map(|()| BoundsColumn::default()));
    for (operator, cases) in cases {
        if evaluator.prepare(&Program::single(operator)).is_none() {
            continue;
        }
        for cases in cases.chunks(CHUNK) {
            for (side, column) in columns.iter_mut().enumerate() {
                column.refill(cases.iter().map(|(_, case)| case.operands[side]));
            }
            let evaluation = evaluator.evaluate(&columns.each_ref().map(BoundsColumn::operand), cases.len())?;
            for (row, (index, case)) in cases.iter().enumerate() {
                outcomes[*index] =
                    evaluation.failure(row).map_or(case.outcome(evaluation.bounds.get(row)), Outcome::Failed);
            }
        }
    }
    Ok(outcomes)
}
