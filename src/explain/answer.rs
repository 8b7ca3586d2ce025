//! What a backend makes of a whole expression at one sample.

use serde::Serialize;

use crate::{
    backends::{BackendError, Evaluator, KernelKind},
    expression::Expression,
    judge::{Verdict, ulps_missed},
    numeric::{Bounds, Hex, Operand},
    oracle::Truth,
};

/// What a backend made of a sample.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// Its lower bound, unless it failed.
    pub lo: Option<Hex>,
    /// Its upper bound, unless it failed.
    pub hi: Option<Hex>,
    /// The verdict.
    pub verdict: Verdict,
    /// How it evaluated the expression.
    pub kernel: KernelKind,
    /// The width of an enclosing result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ulps: Option<u64>,
    /// By how much it missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ulps_missed: Option<u64>,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Whether it left the floating-point environment changed.
    pub changed_environment: bool,
}

impl Answer {
    /// Asks a backend for the value at `inputs`, which is `truth`. Nothing if it lacks an operator.
    pub fn of(
        evaluator: &mut Evaluator,
        expression: &Expression,
        inputs: &[Bounds],
        truth: Truth,
    ) -> Result<Option<Self>, BackendError> {
        let Some(kernel) = evaluator.prepare(&expression.program) else { return Ok(None) };
        let evaluation = evaluator.evaluate(&Operand::of_one(inputs), 1)?;
        let (bounds, failure) = (evaluation.bounds.get(0), evaluation.failure(0));
        let verdict = Verdict::of(bounds, failure, truth);
        Ok(Some(Self {
            lo: failure.is_none().then_some(Hex(bounds.lo)),
            hi: failure.is_none().then_some(Hex(bounds.hi)),
            verdict,
            kernel,
            ulps: (verdict == Verdict::Enclosed).then(|| bounds.ulps()),
            ulps_missed: (verdict == Verdict::Missed).then(|| ulps_missed(bounds, truth)),
            cause: failure.map(|failure| failure.to_string()),
            changed_environment: evaluation.environment_changes > 0,
        }))
    }
}
