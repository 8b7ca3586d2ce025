//! Evaluating expressions with a backend, wherever it runs.

use std::{
    fmt,
    hint::black_box,
    ops::Range,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{
    Backend, BackendError, Calls, Influence, KernelKind,
    worker::{KernelPlan, Worker},
};
use crate::{
    expression::{Constant, Program},
    numeric::{Bounds, BoundsColumn, Hex, Machine, Operand, SimdPath, StepFunction},
};

/// Each hang costs seconds, so after this many on one expression its remaining samples are given up.
pub const MAX_HANGS: u64 = 8;
/// Likewise for the calls that fail although none of their samples does alone.
pub const MAX_FAILED_CALLS: u64 = 8;

/// Why a library gave no result for a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    /// It called `abort` or `std::terminate`.
    Abort,
    /// It threw an exception or panicked.
    Exception,
    /// It called `exit` with this status.
    Exit(i32),
    /// It died of this signal, or on Windows this exception code.
    Crash(i32),
    /// It did not return.
    Hang,
    /// It was not asked, having failed too often.
    GivenUp,
    /// A loop did not end in time, or its intervals could not tell whether it had. That is no fault of the library.
    CutOff,
}

impl Failure {
    /// Whether the library chose to give no result.
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Abort | Self::Exception | Self::Exit(_))
    }

    /// Whether it crashed or hung, which no operand excuses.
    pub fn is_breakdown(self) -> bool {
        matches!(self, Self::Crash(_) | Self::Hang)
    }
}

/// A call that gave no results.
#[derive(Clone, Debug)]
pub struct FailedCall {
    /// Its rows.
    pub rows: Range<usize>,
    /// What happened.
    pub failure: Failure,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Abort => f.write_str("abort"),
            Self::Exception => f.write_str("exception"),
            Self::Exit(status) => write!(f, "exit with status {status}"),
            Self::Crash(11) => f.write_str("segmentation fault"),
            Self::Crash(code @ ..0) => write!(f, "crash with code {code:#x}"),
            Self::Crash(signal) => write!(f, "crash with signal {signal}"),
            Self::Hang => f.write_str("hang"),
            Self::GivenUp => f.write_str("given up"),
            Self::CutOff => f.write_str("loop cut off"),
        }
    }
}

/// What a backend made of a batch of samples.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// Its results; NaN where it failed.
    pub bounds: BoundsColumn,
    /// The rows on which it failed, in order.
    pub failures: Vec<(usize, Failure)>,
    /// The calls that failed although none of their samples does alone. All their rows are among the failures.
    pub failed_calls: u64,
    /// The samples after which it left the floating-point environment changed.
    pub environment_changes: u64,
    /// Where a call left that changed, `bounds` has what each of its rows gives alone. These are the rows that gave
    /// something else in the call.
    pub disturbed: Vec<(usize, Bounds)>,
    /// Whether merely loading it changed that environment.
    pub changes_environment_on_load: bool,
    /// The CPU time of its worker, if it has one.
    pub worker_time: Option<Duration>,
}

impl Evaluation {
    /// Why it failed on `row`, if it did.
    pub fn failure(&self, row: usize) -> Option<Failure> {
        self.failures.binary_search_by_key(&row, |&(row, _)| row).ok().map(|index| self.failures[index].1)
    }

    /// Makes each disturbed result the result of its row, if it `is_wrong`.
    pub fn adopt_wrong_results(&mut self, mut is_wrong: impl FnMut(usize, Bounds) -> bool) {
        for (row, bounds) in self.disturbed.drain(..) {
            if is_wrong(row, bounds) {
                self.bounds.set(row, bounds);
            }
        }
    }

    /// How many rows it hung on.
    pub fn hangs(&self) -> u64 {
        self.failures.iter().filter(|&&(_, failure)| failure == Failure::Hang).count() as u64
    }

    pub(super) fn reset(&mut self, rows: usize) {
        *self = Self { bounds: std::mem::take(&mut self.bounds), ..Self::default() };
        self.bounds.resize(rows);
    }
}

/// What is timed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Repeats {
    /// How often all rows are evaluated.
    pub passes: usize,
    /// Whether each row gets a call of its own. A backend that is batched cannot do that.
    pub singly: bool,
}

impl Repeats {
    /// One pass in one call.
    pub const ONCE: Self = Self { passes: 1, singly: false };
}

/// One thread's handle on a backend.
#[derive(Debug)]
pub struct Evaluator<'a> {
    backend: &'a Backend,
    engine: Engine,
    evaluation: Evaluation,
}

#[derive(Debug)]
enum Engine {
    /// Our own code, which runs in this process.
    Batched(SimdPath, StepFunction<2>, Option<Machine<2>>),
    Isolated(Box<Worker>),
}

impl<'a> Evaluator<'a> {
    /// `path` is for our own backends.
    pub fn new(backend: &'a Backend, path: SimdPath) -> Result<Self, BackendError> {
        let engine = match backend.batched {
            Some(step) => Engine::Batched(path, step, None),
            None => Engine::Isolated(Box::new(Worker::new(backend.source.clone())?)),
        };
        Ok(Self { backend, engine, evaluation: Evaluation::default() })
    }

    /// The backend.
    pub fn backend(&self) -> &'a Backend {
        self.backend
    }

    /// Makes `program` the one to evaluate. Returns how it will be, or nothing if the backend lacks an operator.
    pub fn prepare(&mut self, program: &Program) -> Option<KernelKind> {
        let kind = self.backend.kernel_for(program)?;
        match &mut self.engine {
            Engine::Isolated(worker) if kind == KernelKind::Fused => {
                worker.prepare(KernelPlan::Fused(program.to_string()))
            }
            _ => self.prepare_stepwise(program),
        }
        Some(kind)
    }

    /// Makes `program`, whose operators the backend has, the one to evaluate an operator at a time.
    pub fn prepare_stepwise(&mut self, program: &Program) {
        match &mut self.engine {
            Engine::Batched(.., machine) => *machine = Some(Machine::of_intervals(program)),
            Engine::Isolated(worker) => {
                let enclosure = |constant: &Constant| <[f64; 2]>::from(constant.enclosure()).map(Hex);
                worker.prepare(KernelPlan::Stepwise(
                    program.steps().iter().map(|step| step.with_constants(&enclosure)).collect(),
                ))
            }
        }
    }

    /// Makes a library that may remember earlier calls start afresh.
    pub fn forget(&mut self) {
        if let Engine::Isolated(worker) = &mut self.engine
            && self.backend.influence() == Influence::History
        {
            worker.restart();
        }
    }

    /// Evaluates the prepared program on `operands`, which have `rows` rows: at least one.
    pub fn evaluate(&mut self, operands: &[Operand], rows: usize) -> Result<&mut Evaluation, BackendError> {
        self.evaluate_in(&Calls::Varied, operands, rows)
    }

    /// As [`Self::evaluate`], in these `calls` if the backend has a worker.
    pub fn evaluate_in(
        &mut self,
        calls: &Calls,
        operands: &[Operand],
        rows: usize,
    ) -> Result<&mut Evaluation, BackendError> {
        self.evaluation.reset(rows);
        match &mut self.engine {
            Engine::Batched(path, step, machine) => {
                let machine = machine.as_mut().expect("a program is prepared");
                for row in machine.run_columns(*path, *step, operands, &mut self.evaluation.bounds) {
                    self.evaluation.failures.push((row, Failure::CutOff));
                    self.evaluation.bounds.set(row, Bounds::NAN);
                }
            }
            Engine::Isolated(worker) => worker.evaluate(calls, operands, &mut self.evaluation)?,
        }
        Ok(&mut self.evaluation)
    }

    /// The outcome of the last [`Self::evaluate`], or the results of the last [`Self::time`].
    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    /// The wall time of `repeats`, with every result stored, or the call in which the library failed.
    pub fn time(
        &mut self,
        operands: &[Operand],
        rows: usize,
        repeats: Repeats,
    ) -> Result<Result<Duration, FailedCall>, BackendError> {
        self.evaluation.reset(rows);
        if let Engine::Isolated(worker) = &mut self.engine {
            return worker.time(operands, &mut self.evaluation.bounds, repeats);
        }
        let clock = Instant::now();
        (0..repeats.passes)
            .try_for_each(|_| self.evaluate(operands, rows).map(|evaluation| _ = black_box(evaluation)))?;
        Ok(Ok(clock.elapsed()))
    }
}
