//! Evaluating a batch whatever the library does, and finding the samples that are to blame.
//!
//! Every result comes from a process in which the library has never aborted, exited or crashed.

use std::{ops::Range, sync::atomic::Ordering::Relaxed};

use super::{
    Recipe, Worker,
    guard::RETRY_NAPS,
    process::Death,
    protocol::{Caution, Reply, Request},
    shared::{Shape, status},
    unexpected,
};
use crate::{
    backends::{BackendError, Evaluation, Failure, MAX_HANGS},
    numeric::{Bounds, Operand},
};

/// The doubtful deaths in a batch that may go unrepeated before each is held against the library.
const MAX_ACQUITTALS: usize = 3;

/// The work on one batch.
struct Inquiry<'a> {
    worker: &'a mut Worker,
    evaluation: &'a mut Evaluation,
    shape: Shape,
    /// The rows before this are finished.
    start: usize,
    /// The row of a doubtful death, which is being tried again.
    suspect: Option<usize>,
    suspicions: usize,
    hangs: u64,
}

impl Worker {
    /// Fills every row of `evaluation`.
    pub fn evaluate(&mut self, operands: &[Operand], evaluation: &mut Evaluation) -> Result<(), BackendError> {
        let shape = self.share(operands, evaluation.bounds.lo.len())?;
        let mut inquiry = Inquiry { worker: self, evaluation, shape, start: 0, suspect: None, suspicions: 0, hangs: 0 };
        while inquiry.start < shape.rows && inquiry.hangs < MAX_HANGS {
            inquiry.advance()?;
        }
        inquiry.collect();
        Ok(())
    }
}

impl Inquiry<'_> {
    fn status(&mut self) -> &mut [u16] {
        self.worker.shared.samples.batch(self.shape).status
    }

    /// Has `rows` evaluated, and returns how the worker died if it did.
    fn attempt(&mut self, rows: Range<usize>, caution: Caution) -> Result<Option<Death>, BackendError> {
        let progress = self.worker.shared.header.progress();
        progress.tile.store(rows.start, Relaxed);
        progress.row.store(0, Relaxed);
        match self.worker.ask(&Request::Evaluate { shape: self.shape, rows, caution })? {
            Ok(Reply::Took(time)) => *self.evaluation.worker_time.get_or_insert_default() += time,
            Err(death) => return Ok(Some(death)),
            other => return Err(unexpected(other)),
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<(), BackendError> {
        let mut caution = self.worker.caution;
        caution.naps = if self.suspect.is_some() { RETRY_NAPS } else { caution.naps };
        let death = self.attempt(self.start..self.shape.rows, caution)?;
        let refusals: Vec<_> =
            self.status().iter().enumerate().filter_map(|(row, &flags)| Some((row, refusal(flags)?))).collect();
        match death {
            _ if !refusals.is_empty() => self.settle(refusals, death.is_some(), caution),
            Some(death) => self.examine(death),
            None => {
                // If more patience saw the library through, it keeps that.
                (self.worker.caution, self.start) = (caution, self.shape.rows);
                Ok(())
            }
        }
    }

    /// Counts the samples on which the library tried to end the process, so that a new one can do the others.
    ///
    /// All refusals but the first came from a library in an unknown state. They are believed if the process got to the
    /// end and a new one refuses the last of them too. If not, each refusal gets a process of its own from now on.
    fn settle(
        &mut self,
        mut refusals: Vec<(usize, Failure)>,
        has_died: bool,
        caution: Caution,
    ) -> Result<(), BackendError> {
        self.worker.process = None;
        if !caution.may_go_on {
            self.resume_where_it_stopped();
        }
        let start = self.start;
        self.status()[start..].iter_mut().for_each(|flags| *flags &= status::SKIPPED);
        let is_believed = match refusals[..] {
            [_, .., (last, failure)] if !has_died => {
                self.attempt(last..last + 1, Caution { may_go_on: false, ..caution })?;
                refusal(std::mem::take(&mut self.status()[last])) == Some(failure)
            }
            _ => refusals.len() == 1,
        };
        self.worker.caution.may_go_on &= is_believed && !has_died;
        refusals.retain(|_| is_believed);
        refusals.into_iter().for_each(|(row, failure)| self.blame(row, failure));
        Ok(())
    }

    /// Blames the sample on which the worker died. If something else may have killed it, it must do so twice.
    fn examine(&mut self, death: Death) -> Result<(), BackendError> {
        let row = self.resume_where_it_stopped();
        let is_in_doubt = (death.is_doubtful || !death.in_library) && self.suspicions < MAX_ACQUITTALS;
        if self.suspect.take() == Some(row) {
            self.suspicions -= 1;
        } else if is_in_doubt {
            (self.suspect, self.suspicions) = (Some(row), self.suspicions + 1);
            return Ok(());
        }
        if !death.in_library {
            return Err(unexpected(Err(death)));
        }
        self.blame(row, death.cause);
        Ok(())
    }

    /// Moves `start` past the rows that the dead worker had finished, and returns the row that it was on.
    fn resume_where_it_stopped(&mut self) -> usize {
        let (progress, last) = (self.worker.shared.header.progress(), self.shape.rows - 1);
        let tile = progress.tile.load(Relaxed).clamp(self.start, last);
        let row = tile.saturating_add(progress.row.load(Relaxed)).min(last);
        // Step by step, the earlier rows of the tile still have steps to go.
        self.start = if matches!(self.worker.recipe, Some(Recipe::Fused(_))) { row } else { tile };
        row
    }

    fn blame(&mut self, row: usize, failure: Failure) {
        if std::mem::replace(&mut self.status()[row], status::SKIPPED) != status::SKIPPED {
            self.evaluation.failures.push((row, failure));
        }
        self.hangs += u64::from(failure == Failure::Hang);
        // A library that dies as it is set up thus takes the samples in order.
        while self.start < self.shape.rows
            && self.worker.shared.samples.batch(self.shape).status[self.start] == status::SKIPPED
        {
            self.start += 1;
        }
    }

    fn collect(self) {
        let (batch, evaluation) = (self.worker.shared.samples.batch(self.shape), self.evaluation);
        evaluation.bounds.lo.copy_from_slice(batch.lo);
        evaluation.bounds.hi.copy_from_slice(batch.hi);
        for (row, &flags) in batch.status.iter().enumerate().filter(|&(row, &flags)| flags != 0 || row >= self.start) {
            evaluation.environment_changes += u64::from(flags & status::CHANGED_ENVIRONMENT != 0);
            match flags & !status::CHANGED_ENVIRONMENT {
                status::THREW => evaluation.failures.push((row, Failure::Exception)),
                0 if row >= self.start => evaluation.failures.push((row, Failure::GivenUp)),
                _ => {}
            }
        }
        evaluation.failures.sort_unstable();
        evaluation.failures.iter().for_each(|&(row, _)| evaluation.bounds.set(row, Bounds::NAN));
        evaluation.changes_environment_on_load = self.worker.changes_environment_on_load;
    }
}

/// How the library tried to end the process on a sample with this status, if it did.
fn refusal(flags: u16) -> Option<Failure> {
    match flags & (status::ABORTED | status::EXITED) {
        0 => None,
        status::ABORTED => Some(Failure::Abort),
        _ => Some(Failure::Exit((flags >> 8).into())),
    }
}
