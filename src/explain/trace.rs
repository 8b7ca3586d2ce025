//! One sample, step by step.

use serde::Serialize;

use super::{Answer, Operation, Steps, error_in_bits, error_in_ulps};
use crate::{
    backends::{BackendError, Evaluator, KernelKind},
    expression::{Operator, Program},
    judge::Verdict,
    numeric::{Bounds, BoundsColumn, Operand},
    oracle::{ExactTier, Overflow, Range, Truth, probes},
};

/// What a step is over the reals and in plain doubles.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// Its real value. If the inputs are intervals, its values at some of their points.
    pub truth: Truth,
    /// If they are points: the double nearest to that, and the value in plain doubles.
    pub doubles: Option<[f64; 2]>,
}

impl Reference {
    /// That of each step; nothing if the sample has no value.
    pub fn of_all(program: &Program, steps: &Steps, inputs: &[Bounds]) -> Option<Vec<Self>> {
        let mut exact = ExactTier::new(program, Overflow::Allowed);
        if let Some(point) = Bounds::points(inputs) {
            let both = exact.trace(&point, true)?.into_iter().zip(steps.in_doubles(&Operand::of_one(inputs), 1));
            return Some(
                both.map(|((truth, real), plain)| Self { truth, doubles: Some([real, plain.lo[0]]) }).collect(),
            );
        }
        let truths = probes(inputs).filter_map(|point| exact.trace(&point, true));
        let all =
            truths.reduce(|all, one| all.iter().zip(one).map(|(all, one)| (all.0.and(one.0), one.1)).collect())?;
        Some(all.into_iter().map(|(truth, _)| Self { truth, doubles: None }).collect())
    }

    /// The error of plain doubles.
    pub fn error_in_bits(self) -> Option<f64> {
        self.doubles.map(|[real, plain]| error_in_bits(error_in_ulps(plain, real)))
    }
}

/// A backend's interval for one operation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct StepResult {
    /// The interval; NaN if the backend failed.
    #[serde(flatten)]
    pub bounds: Bounds,
    /// How it stands to the step's real value.
    pub verdict: Verdict,
}

/// One operation that a backend gets wrong by itself.
#[derive(Clone, Debug, Serialize)]
pub struct Reproducer {
    /// The position of the operation that it comes from.
    #[serde(skip)]
    pub operation: usize,
    /// The operator.
    #[serde(skip)]
    pub operator: Operator,
    /// Its operands.
    pub operands: Vec<Bounds>,
    /// What the backend returns.
    pub result: Bounds,
    /// The tightest interval around the operator's range on them, all of which a result must hold.
    pub tightest: Bounds,
}

/// What a wrong result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// One operation is wrong by itself.
    Operation,
    /// Each is right by itself, so the way they were compiled together is to blame.
    FusedKernel,
}

/// A backend's way through one sample, an operation at a time.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Its result for each operation, up to the first that has none.
    pub results: Vec<StepResult>,
    /// The position of the first that lost the real value.
    pub first_lost: Option<usize>,
    /// That of the one which added the most width, and how many bits that was.
    pub widest: Option<(usize, f64)>,
    /// That operation by itself, or else the first that does not hold its range.
    pub reproducer: Option<Reproducer>,
}

impl Trace {
    /// That of a backend which has all the operators.
    pub fn of(
        evaluator: &mut Evaluator,
        steps: &Steps,
        inputs: &[Bounds],
        references: &[Reference],
    ) -> Result<Self, BackendError> {
        let (columns, failures) = steps.with_backend(evaluator, &Operand::of_one(inputs), 1)?;
        let mut results = Vec::new();
        for operation in &steps.operations {
            let bounds = columns[operation.step].get(0);
            let failure = failures.first().filter(|_| bounds.is_empty()).map(|&(_, failure)| failure);
            results
                .push(StepResult { bounds, verdict: Verdict::of(bounds, failure, references[operation.step].truth) });
            if bounds.is_empty() {
                break;
            }
        }
        let first_lost = results.iter().position(|result| result.verdict.is_wrong());
        let growths = steps.operations.iter().take(results.len()).map(|operation| operation.growth(&columns, 0));
        let growths =
            growths.enumerate().filter_map(|(position, growth)| Some((position, growth.filter(|&bits| bits > 0.0)?)));
        let widest = growths.reduce(|most, next| if next.1 > most.1 { next } else { most });

        let answered = (0..results.len()).filter(|&position| results[position].verdict != Verdict::Failed);
        let mut faults = first_lost.into_iter().chain(answered).filter_map(|position| {
            Reproducer::of(position, &steps.operations[position], &columns, results[position].bounds)
        });
        let reproducer = faults.next().map(|found| found.shrunk(&steps.operations, evaluator, columns.clone()));
        Ok(Self { results, first_lost, widest, reproducer: reproducer.transpose()? })
    }

    /// Where the fault lies if `answer`, for the whole expression, is wrong and that can be told.
    pub fn fault(&self, answer: &Answer) -> Option<Fault> {
        let all_hold = self.results.iter().all(|result| result.verdict == Verdict::Enclosed);
        let fault = match self.first_lost {
            None if all_hold && answer.kernel == KernelKind::Fused => Some(Fault::FusedKernel),
            lost => (lost.is_some() || self.reproducer.is_some()).then_some(Fault::Operation),
        };
        fault.filter(|_| answer.verdict.is_wrong())
    }
}

impl Operation {
    /// The bits by which its width in ulps is greater than that of its widest operand; nothing if it has no result.
    pub(super) fn growth(&self, columns: &[BoundsColumn], row: usize) -> Option<f64> {
        let widest = self.operands.iter().map(|&step| columns[step].get(row).ulps()).max().unwrap_or(0);
        let result = Some(columns[self.step].get(row)).filter(|result| !result.is_empty())?;
        Some(error_in_bits(result.ulps()) - error_in_bits(widest))
    }
}

impl Reproducer {
    /// Nothing unless `result` is wrong for the operands in the first row of `columns`.
    fn of(position: usize, operation: &Operation, columns: &[BoundsColumn], result: Bounds) -> Option<Self> {
        let operands = Vec::from_iter(operation.operands.iter().map(|&step| columns[step].get(0)));
        let operator = operation.operator.filter(|_| operands.iter().all(|operand| operand.holds_a_real()))?;
        let tightest = Range::of(operator, operands[0], operands[operands.len() - 1]).bounds;
        let is_wrong = !tightest.is_empty() && !result.covers(tightest);
        is_wrong.then_some(Self { operation: position, operator, operands, result, tightest })
    }

    /// Replaces each operand by one of its ends, if the result is then still wrong.
    fn shrunk(
        mut self,
        operations: &[Operation],
        evaluator: &mut Evaluator,
        mut columns: Vec<BoundsColumn>,
    ) -> Result<Self, BackendError> {
        let operation = &operations[self.operation];
        for &step in &operation.operands {
            let mut kept = columns[step].get(0);
            for end in [kept.lo, kept.hi] {
                if kept.lo < kept.hi && end.is_finite() {
                    columns[step].set(0, Bounds::point(end));
                    let (results, failures) = operation.with_backend(evaluator, &columns, 1)?;
                    let smaller = Self::of(self.operation, operation, &columns, results.get(0));
                    if let Some(smaller) = smaller.filter(|_| failures.is_empty()) {
                        (self, kept) = (smaller, Bounds::point(end));
                    }
                }
            }
            columns[step].set(0, kept);
        }
        Ok(self)
    }
}
