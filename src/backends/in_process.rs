//! Runs our own backends on batches. They need no worker.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use super::{
    BackendError, Calls, Evaluation, FailedCall, Failure, KernelKind,
    engine::{Engine, Repeats},
};
use crate::{
    expression::Program,
    machine::{IntervalMachine, StepFunction},
    numeric::{Bounds, Operand, SimdPath},
};

#[derive(Debug)]
pub(super) struct InProcess {
    path: SimdPath,
    step: StepFunction<2>,
    machine: Option<IntervalMachine>,
}

impl InProcess {
    pub(super) fn new(path: SimdPath, step: StepFunction<2>) -> Self {
        Self {
            path,
            step,
            machine: None,
        }
    }

    fn run(&mut self, operands: &[Operand], evaluation: &mut Evaluation) {
        let machine = self.machine.as_mut().expect("a program is prepared");
        evaluation.failures.clear();
        for row in machine.run_columns(self.path, self.step, operands, &mut evaluation.bounds) {
            evaluation.failures.push((row, Failure::CutOff));
            evaluation.bounds.set(row, Bounds::NAN);
        }
    }
}

impl Engine for InProcess {
    fn prepare(&mut self, program: &Program, _: KernelKind) {
        self.machine = Some(IntervalMachine::of_intervals(program));
    }

    /// It remembers nothing.
    fn restart(&mut self) {}

    fn evaluate(
        &mut self,
        _: &Calls,
        operands: &[Operand],
        evaluation: &mut Evaluation,
    ) -> Result<(), BackendError> {
        self.run(operands, evaluation);
        Ok(())
    }

    fn time(
        &mut self,
        operands: &[Operand],
        repeats: Repeats,
        evaluation: &mut Evaluation,
    ) -> Result<Result<Duration, FailedCall>, BackendError> {
        let clock = Instant::now();
        for _ in 0..repeats.passes {
            self.run(operands, black_box(evaluation));
        }
        Ok(Ok(clock.elapsed()))
    }
}
