//! What it takes to run a backend, wherever its code is.

use std::{fmt::Debug, time::Duration};

use serde::{Deserialize, Serialize};

use super::{BackendError, Calls, Evaluation, FailedCall, KernelKind};
use crate::{expression::Program, numeric::Operand};

/// What is timed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Repeats {
    /// How often all rows are evaluated.
    pub passes: usize,
    /// Whether each row gets a call of its own. A backend that is batched cannot do that.
    pub singly: bool,
}

impl Repeats {
    /// One pass in one call.
    pub(crate) const ONCE: Self = Self {
        passes: 1,
        singly: false,
    };
}

/// A way to run a backend.
pub(super) trait Engine: Debug + Send {
    /// Makes `program` the one to evaluate. The backend has the kernels that `kind` needs.
    fn prepare(&mut self, program: &Program, kind: KernelKind);

    /// Makes the next call meet a library that has just been loaded.
    fn restart(&mut self);

    /// Fills every row of `evaluation`.
    fn evaluate(
        &mut self,
        calls: &Calls,
        operands: &[Operand],
        evaluation: &mut Evaluation,
    ) -> Result<(), BackendError>;

    /// The wall time of `repeats`, which fills every row of `evaluation`; or the call in which the
    /// library failed.
    fn time(
        &mut self,
        operands: &[Operand],
        repeats: Repeats,
        evaluation: &mut Evaluation,
    ) -> Result<Result<Duration, FailedCall>, BackendError>;
}
