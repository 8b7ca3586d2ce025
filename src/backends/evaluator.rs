//! Evaluating expressions with a backend, wherever it runs.

use std::time::Duration;

use super::{
    Backend, BackendError, Calls, Evaluation, FailedCall, Influence, KernelKind,
    engine::{Engine, Repeats},
};
use crate::{
    expression::Program,
    numeric::{Operand, SimdPath},
};

/// One thread's handle on a backend.
#[derive(Debug)]
pub(crate) struct Evaluator<'a> {
    backend: &'a Backend,
    engine: Box<dyn Engine>,
    evaluation: Evaluation,
}

impl<'a> Evaluator<'a> {
    /// `path` is for our own backends.
    pub(crate) fn new(backend: &'a Backend, path: SimdPath) -> Result<Self, BackendError> {
        Ok(Self {
            backend,
            engine: backend.engine(path)?,
            evaluation: Evaluation::default(),
        })
    }

    /// The backend.
    pub(crate) fn backend(&self) -> &'a Backend {
        self.backend
    }

    /// Makes `program` the one to evaluate. Returns how it will be, or nothing if the backend lacks
    /// an operator.
    pub(crate) fn prepare(&mut self, program: &Program) -> Option<KernelKind> {
        let kind = self.backend.kernel_for(program)?;
        self.engine.prepare(program, kind);
        Some(kind)
    }

    /// Makes `program`, whose operators the backend has, the one to evaluate an operator at a time.
    pub(crate) fn prepare_stepwise(&mut self, program: &Program) {
        self.engine.prepare(program, KernelKind::Stepwise);
    }

    /// Makes a library that may remember earlier calls start afresh.
    pub(crate) fn forget(&mut self) {
        if self.backend.influence() == Influence::History {
            self.engine.restart();
        }
    }

    /// Evaluates the prepared program on `operands`, which have `rows` rows: at least one.
    pub(crate) fn evaluate(
        &mut self,
        operands: &[Operand],
        rows: usize,
    ) -> Result<&mut Evaluation, BackendError> {
        self.evaluate_in(&Calls::Varied, operands, rows)
    }

    /// As [`Self::evaluate`], in these `calls` if the backend has a worker.
    pub(crate) fn evaluate_in(
        &mut self,
        calls: &Calls,
        operands: &[Operand],
        rows: usize,
    ) -> Result<&mut Evaluation, BackendError> {
        self.evaluation.reset(rows);
        self.engine
            .evaluate(calls, operands, &mut self.evaluation)?;
        Ok(&mut self.evaluation)
    }

    /// The outcome of the last [`Self::evaluate`], or the results of the last [`Self::time`].
    pub(crate) fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    /// The wall time of `repeats`, with every result stored, or the call in which the library
    /// failed.
    pub(crate) fn time(
        &mut self,
        operands: &[Operand],
        rows: usize,
        repeats: Repeats,
    ) -> Result<Result<Duration, FailedCall>, BackendError> {
        self.evaluation.reset(rows);
        self.engine.time(operands, repeats, &mut self.evaluation)
    }
}
