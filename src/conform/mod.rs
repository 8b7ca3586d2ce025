//! Holds backends against the answers in ITF1788's test files.

mod itl;
mod literal;
mod tokens;

use std::collections::BTreeMap;

pub(crate) use self::itl::{Case, Skip, Statement, parse};
use crate::{
    backends::{Backend, BackendError, Calls, Evaluator, Failure},
    expression::Program,
    inputs::CHUNK,
    numeric::{Bounds, BoundsColumn, SimdPath},
    operator::Operator,
    oracle::ExactRange,
};

/// The least number of places in longer calls at which each case is tried.
const PLACES: usize = 4;

/// What came of a statement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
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

/// The worst that came of a statement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Judgement {
    /// What that was.
    pub outcome: Outcome,
    /// Whether it took a call of several rows.
    pub needs_batch: bool,
}

impl Outcome {
    fn severity(self) -> u8 {
        match self {
            Self::Skipped(_) | Self::Failed(Failure::GivenUp) => 0,
            Self::Tightest => 1,
            Self::Wider => 2,
            Self::Failed(_) => 3,
            Self::Wrong(_) => 4,
        }
    }
}

impl Case {
    /// The tightest result by our own oracle, if that is not the expected one.
    pub(crate) fn disputed(&self) -> Option<Bounds> {
        let range = ExactRange::of(self.operator, &self.operands).bounds;
        (self.outcome(range) != Outcome::Tightest).then_some(range)
    }

    /// A NaN bound, or two in the wrong order, stands for the empty set.
    fn outcome(&self, result: Bounds) -> Outcome {
        let both_empty = result.is_empty() && self.expected.is_empty();
        if result == self.expected || both_empty {
            Outcome::Tightest
        } else if result.covers(self.expected) || self.expected.is_empty() {
            Outcome::Wider
        } else {
            Outcome::Wrong(result)
        }
    }
}

/// What comes of each of `statements` with `backend`: alone, and at several places in calls of many
/// lengths.
pub(crate) fn judge(
    backend: &Backend,
    statements: &[Statement],
    path: SimdPath,
) -> Result<Vec<Judgement>, BackendError> {
    let skipped =
        |statement: &Statement| Outcome::Skipped(statement.case.err().unwrap_or(Skip::Unsupported));
    let mut judgements = Vec::from_iter(statements.iter().map(|one| Judgement {
        outcome: skipped(one),
        needs_batch: false,
    }));
    let mut cases: BTreeMap<Operator, Vec<(usize, Case)>> = BTreeMap::new();
    for (index, statement) in statements.iter().enumerate() {
        if let Ok(case) = statement.case {
            cases.entry(case.operator).or_default().push((index, case));
        }
    }

    let mut evaluator = Evaluator::new(backend, path)?;
    for (operator, mut cases) in cases {
        if evaluator.prepare(&Program::single(operator)).is_none() {
            continue;
        }
        for (index, outcome) in outcomes(&mut evaluator, &Calls::Single, &cases)? {
            judgements[index].outcome = outcome;
        }
        cases.retain(|&(index, _)| !matches!(judgements[index].outcome, Outcome::Failed(_)));
        let rows = backend.rows_for_every_place();
        if rows == 0 || cases.is_empty() {
            continue;
        }
        // Each round is shifted by one, so that a case does not keep its lane.
        let rows = 0..rows.max(PLACES * cases.len());
        let copies = Vec::from_iter(rows.map(|row| cases[(row + row / cases.len()) % cases.len()]));
        for (index, outcome) in outcomes(&mut evaluator, &Calls::Varied, &copies)? {
            if outcome.severity() > judgements[index].outcome.severity() {
                judgements[index] = Judgement {
                    outcome,
                    needs_batch: true,
                };
            }
        }
    }
    Ok(judgements)
}

/// The outcome of each of `cases`, with the index of its statement.
fn outcomes(
    evaluator: &mut Evaluator,
    calls: &Calls,
    cases: &[(usize, Case)],
) -> Result<Vec<(usize, Outcome)>, BackendError> {
    let mut outcomes = Vec::new();
    for cases in cases.chunks(CHUNK) {
        let column =
            |operand| BoundsColumn::from_iter(cases.iter().map(|(_, case)| case.operands[operand]));
        let columns = Vec::from_iter((0..cases[0].1.operands.len()).map(column));
        let operands = Vec::from_iter(columns.iter().map(BoundsColumn::operand));
        let evaluation = evaluator.evaluate_in(calls, &operands, cases.len())?;
        evaluation.adopt_wrong_results(|row, result| {
            matches!(cases[row].1.outcome(result), Outcome::Wrong(_))
        });
        for (row, (index, case)) in cases.iter().enumerate() {
            let outcome = match evaluation.failure(row) {
                Some(failure) => Outcome::Failed(failure),
                None => case.outcome(evaluation.bounds.get(row)),
            };
            outcomes.push((*index, outcome));
        }
    }
    Ok(outcomes)
}
