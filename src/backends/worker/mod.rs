//! Runs a library in a process of its own, where it can harm neither the oracle nor another backend.
//!
//! A worker has one library and one thread that calls it. It survives an abort or an exception. When it exits, crashes
//! or hangs, the parent blames the sample that it was on and lets a new worker go on from there.

mod guard;
mod process;
mod protocol;
mod server;
mod shared;

use std::{
    fs::File,
    io::{self, Read},
    sync::atomic::Ordering::Relaxed,
    time::Duration,
};

use self::{
    process::{Death, Process},
    protocol::{Reply, Request},
    shared::{Header, Samples, Shape, status, write_operands},
};
pub use self::{
    process::{RUNNER_VARIABLE, WORKER_COMMAND, launch},
    protocol::Recipe,
    server::serve,
};
use super::{BackendError, Description, Evaluation, Failure, MAX_HANGS, Source};
use crate::numeric::{Bounds, Operand};

/// The shared file, which has no name and so cannot be left behind.
#[derive(Debug)]
struct Shared {
    file: File,
    header: Header,
    samples: Samples,
}

impl Shared {
    fn new(shape: Shape) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        // Written out, since a full disk under a sparse mapping is a crash instead of an error. It also leaves the
        // file's position at the end, where whatever a starting worker prints does no harm.
        io::copy(&mut io::repeat(0).take(shape.file_size().next_power_of_two() as u64), &mut file)?;
        Ok(Self { header: Header::map(&file)?, samples: Samples::map(&file)?, file })
    }
}

/// A library, served by as many processes in turn as it takes.
#[derive(Debug)]
pub struct Worker {
    source: Source,
    recipe: Option<Recipe>,
    process: Option<Process>,
    is_prepared: bool,
    shared: Shared,
    /// Whether loading the library changed the floating-point environment.
    changes_environment_on_load: bool,
}

impl Worker {
    /// No process starts until one is needed.
    pub fn new(source: Source) -> Result<Self, BackendError> {
        let shared = Shared::new(Shape { rows: 1, variables: 1, points: false })?;
        Ok(Self { source, recipe: None, process: None, is_prepared: false, shared, changes_environment_on_load: false })
    }

    pub fn describe(&mut self) -> Result<Description, BackendError> {
        match self.ask(&Request::Describe)? {
            Ok(Reply::Description(description)) => Ok(description),
            other => Err(unexpected(other)),
        }
    }

    pub fn prepare(&mut self, recipe: Recipe) {
        (self.recipe, self.is_prepared) = (Some(recipe), false);
    }

    /// Fills every row of `evaluation`, whatever the library does.
    pub fn evaluate(&mut self, operands: &[Operand], evaluation: &mut Evaluation) -> Result<(), BackendError> {
        let shape = self.share(operands, evaluation.bounds.lo.len())?;
        let (mut start, mut suspect, mut hangs) = (0, None, 0);
        while start < shape.rows && hangs < MAX_HANGS {
            let progress = self.shared.header.progress();
            progress.tile.store(start, Relaxed);
            progress.row.store(0, Relaxed);
            let death = match self.ask(&Request::Evaluate { shape, start })? {
                Ok(Reply::Took(time)) => {
                    evaluation.worker_time = Some(time);
                    start = shape.rows;
                    break;
                }
                Err(death) => death,
                other => return Err(unexpected(other)),
            };
            let progress = self.shared.header.progress();
            start = progress.tile.load(Relaxed).clamp(start, shape.rows - 1);
            let row = start.saturating_add(progress.row.load(Relaxed)).min(shape.rows - 1);
            // A sample is blamed for a doubtful death only if it causes a second one, in a new process.
            if (death.is_doubtful || !death.in_library) && suspect.replace(row) != Some(row) {
                continue;
            }
            if !death.in_library {
                return Err(unexpected(Err(death)));
            }
            let status = &mut self.shared.samples.batch(shape).status[row];
            // A library that dies as it is set up takes the samples in order.
            let is_new = *status & status::SKIPPED == 0;
            *status = status::SKIPPED;
            if is_new {
                evaluation.failures.push((row, death.cause));
                hangs += u64::from(death.cause == Failure::Hang);
            }
            if !is_new || matches!(self.recipe, Some(Recipe::Fused(_))) {
                start = row + 1;
            }
        }
        self.collect(shape, start, evaluation);
        Ok(())
    }

    /// Reads back a batch, of which the rows before `finished` were evaluated.
    fn collect(&mut self, shape: Shape, finished: usize, evaluation: &mut Evaluation) {
        let batch = self.shared.samples.batch(shape);
        evaluation.bounds.lo.copy_from_slice(batch.lo);
        evaluation.bounds.hi.copy_from_slice(batch.hi);
        for (row, &flags) in batch.status.iter().enumerate().filter(|&(row, &flags)| flags != 0 || row >= finished) {
            evaluation.environment_changes += u64::from(flags & status::CHANGED_ENVIRONMENT != 0);
            let failure = match flags & !status::CHANGED_ENVIRONMENT {
                status::ABORTED => Failure::Abort,
                status::THREW => Failure::Exception,
                0 if row >= finished => Failure::GivenUp,
                _ => continue,
            };
            evaluation.failures.push((row, failure));
        }
        evaluation.failures.sort_unstable();
        evaluation.failures.iter().for_each(|&(row, _)| evaluation.bounds.set(row, Bounds::NAN));
        evaluation.changes_environment_on_load = self.changes_environment_on_load;
    }

    /// The wall time of `passes` over all rows; nothing if the library fails on one.
    pub fn time(&mut self, operands: &[Operand], rows: usize, passes: usize) -> Result<Option<Duration>, BackendError> {
        let shape = self.share(operands, rows)?;
        Ok(if let Ok(Reply::Took(time)) = self.ask(&Request::Time { shape, passes })? { Some(time) } else { None })
    }

    fn share(&mut self, operands: &[Operand], rows: usize) -> io::Result<Shape> {
        let points = operands.iter().all(|operand| std::ptr::eq(operand.lo, operand.hi));
        let shape = Shape { rows, variables: operands.len(), points };
        if !self.shared.samples.holds(shape) {
            self.process = None;
            self.shared = Shared::new(shape)?;
        }
        let batch = self.shared.samples.batch(shape);
        write_operands(batch.inputs, shape, operands);
        batch.status.fill(0);
        Ok(shape)
    }

    /// Asks a process that has the library open and the recipe prepared, starting one if need be.
    fn ask(&mut self, request: &Request) -> io::Result<Result<Reply, Death>> {
        let progress = self.shared.header.progress();
        let mut process = match self.process.take() {
            Some(process) => process,
            None => {
                let mut process = Process::spawn(&self.shared.file, progress)?;
                match process.ask(&Request::Open(self.source.clone()), progress)? {
                    Ok(Reply::Opened { changed_environment }) => self.changes_environment_on_load = changed_environment,
                    other => return Ok(other),
                }
                self.is_prepared = false;
                process
            }
        };
        if let Some(recipe) = self.recipe.as_ref().filter(|_| !self.is_prepared) {
            match process.ask(&Request::Prepare(recipe.clone()), progress)? {
                Ok(Reply::Prepared) => self.is_prepared = true,
                other => return Ok(other),
            }
        }
        let outcome = process.ask(request, progress)?;
        self.process = outcome.is_ok().then_some(process);
        Ok(outcome)
    }
}

fn unexpected(outcome: Result<Reply, Death>) -> BackendError {
    BackendError::Worker(match outcome {
        Ok(Reply::Refused(reason)) => reason,
        Ok(reply) => format!("unexpected reply {reply:?}"),
        Err(death) if death.in_library => format!("the library failed as it started: {}", death.cause),
        Err(death) => format!("its process ended outside the library's code: {}", death.cause),
    })
}
