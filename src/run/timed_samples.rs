//! The samples that are timed.

use super::{RunError, Trial, chunk::ChunkRunner};
use crate::{
    inputs::{CHUNK, Samples},
    machine::pieces,
    numeric::Operand,
};

/// Some samples of a trial, in any order and perhaps repeated.
#[derive(Default)]
pub(super) struct TimedSamples {
    pub samples: Samples,
    /// The index of each in the trial.
    pub indices: Vec<u64>,
}

impl TimedSamples {
    /// The first `rows` samples of `trial`, but for those that are cut off.
    pub(super) fn draw(
        runner: &mut ChunkRunner,
        trial: Trial,
        rows: usize,
    ) -> Result<Self, RunError> {
        let mut timed = Self::default();
        for (chunk, piece) in (0..).zip(pieces(0..rows, CHUNK)) {
            runner.draw(trial, chunk, piece.len())?;
            let kept = (0..piece.len()).filter(|&row| !runner.samples.is_cut_off(row));
            timed.samples.append(&runner.samples, kept.clone());
            timed
                .indices
                .extend(kept.map(|row| (piece.start + row) as u64));
        }
        Ok(timed)
    }

    pub(super) fn pick(&self, rows: impl Iterator<Item = usize> + Clone) -> Self {
        let mut picked = Self {
            indices: rows.clone().map(|row| self.indices[row]).collect(),
            ..Self::default()
        };
        picked.samples.append(&self.samples, rows);
        picked
    }

    pub(super) fn rows(&self) -> usize {
        self.indices.len()
    }

    pub(super) fn operands(&self) -> Vec<Operand<'_>> {
        self.samples.operands(0..self.rows())
    }
}
