//! Evaluating expressions with a backend, wherever it runs.

use std::{
    fmt,
    hint::black_box,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{
    Backend, BackendError, KernelKind,
    worker::{Recipe, Worker},
};
use crate::{
    expression::{Constant, Program},
    numeric::{Bounds, BoundsColumn, Hex, Machine, Operand, SimdPath, StepFunction},
};

/// Each hang costs seconds, so after this many on one expression its remaining samples are given up.
pub const MAX_HANGS: u64 = 8;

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
    /// The samples after which it left the floating-point environment changed.
    pub environment_changes: u64,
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

    fn reset(&mut self, rows: usize) {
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
            Engine::Isolated(worker) if kind == KernelKind::Fused => worker.prepare(Recipe::Fused(program.to_string())),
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
                worker.prepare(Recipe::Stepwise(
                    program.steps().iter().map(|step| step.with_constants(&enclosure)).collect(),
                ))
            }
        }
    }

    /// Evaluates the prepared program on `operands`, which have `rows` rows: at least one.
    pub fn evaluate(&mut self, operands: &[Operand], rows: usize) -> Result<&Evaluation, BackendError> {
        self.evaluation.reset(rows);
        match &mut self.engine {
            Engine::Batched(path, step, machine) => {
                let machine = machine.as_mut().expect("a program is prepared");
                for row in machine.run_columns(*path, *step, operands, &mut self.evaluation.bounds) {
                    self.evaluation.failures.push((row, Failure::CutOff));
                    self.evaluation.bounds.set(row, Bounds::NAN);
                }
            }
            Engine::Isolated(worker) => worker.evaluate(operands, &mut self.evaluation)?,
        }
        Ok(&self.evaluation)
    }

    /// The outcome of the last [`Self::evaluate`], or the results of the last [`Self::time`].
    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    /// The wall time of `repeats`, with every result stored. Nothing if the library fails.
    pub fn time(
        &mut self,
        operands: &[Operand],
        rows: usize,
        repeats: Repeats,
    ) -> Result<Option<Duration>, BackendError> {
        self.evaluation.reset(rows);
        if let Engine::Isolated(worker) = &mut self.engine {
            return worker.time(operands, &mut self.evaluation.bounds, repeats);
        }
        let clock = Instant::now();
        (0..repeats.passes)
            .try_for_each(|_| self.evaluate(operands, rows).map(|evaluation| _ = black_box(evaluation)))?;
        Ok(Some(clock.elapsed()))
    }
}
