//! One sample, step by step.

use serde::Serialize;

use super::{Answer, Operation, Reproducer, Steps, error_in_bits, error_in_ulps};
use crate::{
    backends::{BackendError, Evaluator, KernelKind},
    expression::Program,
    judge::Verdict,
    numeric::{Bounds, BoundsColumn, Operand},
    oracle::{ExactTier, Overflow, Truth, probes},
};

/// What a step is over the reals and in plain doubles.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// Its real value. If the inputs are intervals, its values at some of their points.
    pub truth: Truth,
    /// If they are points, the double nearest to that, unless the oracle cannot tell.
    pub nearest: Option<f64>,
    /// If they are points, its value in plain doubles.
    pub plain: Option<f64>,
}

impl Reference {
    /// That of each step, where the last has the values `whole`; nothing if the sample has no value.
    pub fn of_all(program: &Program, steps: &Steps, inputs: &[Bounds], whole: Truth) -> Option<Vec<Self>> {
        let mut exact = ExactTier::new(program, Overflow::Allowed);
        let mut all = if let Some(point) = Bounds::points(inputs) {
            let both = exact.trace(&point, true)?.into_iter().zip(steps.in_doubles(&Operand::of_one(inputs), 1));
            Vec::from_iter(both.map(|((truth, nearest), plain)| Self { truth, nearest, plain: Some(plain.lo[0]) }))
        } else {
            let truths = probes(inputs).filter_map(|point| exact.trace(&point, true));
            let all =
                truths.reduce(|all, one| all.iter().zip(one).map(|(all, one)| (all.0.and(one.0), None)).collect())?;
            all.into_iter().map(|(truth, _)| Self { truth, nearest: None, plain: None }).collect()
        };
        // It may be an exact range, which has more than the points that are tried here.
        all[program.result()].truth = whole;
        Some(all)
    }

    /// The error of plain doubles.
    pub fn error_in_bits(self) -> Option<f64> {
        Some(error_in_bits(error_in_ulps(self.plain?, self.nearest?)))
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

/// What a wrong result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// One operation is wrong by itself.
    Operation,
    /// Each is right by itself, but some leave the floating-point environment changed for the next.
    Environment,
    /// Each is right by itself, so the way they were compiled together is to blame.
    FusedKernel,
    /// The sample is right alone, and wrong among others.
    Circumstances,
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
    /// That operation by itself, or else the first that does not hold its range; with its position.
    pub reproducer: Option<(usize, Reproducer)>,
}

impl Trace {
    /// That of a backend which has all the operators.
    pub fn of(
        evaluator: &mut Evaluator,
        steps: &Steps,
        inputs: &[Bounds],
        references: &[Reference],
    ) -> Result<Self, BackendError> {
        evaluator.forget();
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
        let mut reproducer = None;
        for position in first_lost.into_iter().chain(answered.filter(|&position| Some(position) != first_lost)) {
            if let Some(found) = Reproducer::find(&steps.operations[position], &columns, evaluator)? {
                reproducer = Some((position, found));
                break;
            }
        }
        Ok(Self { results, first_lost, widest, reproducer })
    }

    /// Where the fault lies if `answer`, for the whole expression, is wrong and that can be told.
    pub fn fault(&self, answer: &Answer) -> Option<Cause> {
        let all_hold = self.results.iter().all(|result| result.verdict == Verdict::Enclosed);
        let is_right_alone = answer.alone.as_ref().is_some_and(|alone| !alone.verdict.is_wrong());
        let fault = match self.first_lost {
            _ if is_right_alone => Some(Cause::Circumstances),
            None if all_hold && answer.changed_environment => Some(Cause::Environment),
            None if all_hold && answer.kernel == KernelKind::Fused => Some(Cause::FusedKernel),
            lost => (lost.is_some() || self.reproducer.is_some()).then_some(Cause::Operation),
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
