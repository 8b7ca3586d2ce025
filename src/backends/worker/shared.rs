//! The memory that a worker shares with its parent. It outlives the worker, and so tells how far
//! that came.

#![allow(unsafe_code, reason = "mapping a file")]

use std::{
    fs::File,
    io,
    sync::atomic::{AtomicBool, AtomicUsize},
};

use memmap2::{MmapMut, MmapOptions};
use serde::{Deserialize, Serialize};

use crate::numeric::Operand;

/// The bits of a sample's status, as in `native/guard.c`. Its high byte is the status of an exit.
pub(super) mod status {
    use crate::backends::Failure;

    pub(crate) const ABORTED: u16 = 1;
    pub(crate) const EXITED: u16 = 2;
    pub(crate) const THREW: u16 = 4;
    /// Set by the parent on a sample that it has counted as failed.
    pub(crate) const SKIPPED: u16 = 8;
    pub(crate) const CHANGED_ENVIRONMENT: u16 = 16;
    /// Set on a sample whose loop was cut off.
    pub(crate) const CUT_OFF: u16 = 32;
    /// Set by the parent on a sample that is in the same call as the one before it.
    pub(crate) const JOINED: u16 = 64;

    pub(crate) fn has_failed(flags: u16) -> bool {
        flags & !(CHANGED_ENVIRONMENT | JOINED) != 0
    }

    /// How the library refused the sample, if it did.
    pub(crate) fn refusal(flags: u16) -> Option<Failure> {
        match flags & (ABORTED | EXITED | THREW) {
            0 => None,
            ABORTED => Some(Failure::Abort),
            THREW => Some(Failure::Exception),
            _ => Some(Failure::Exit((flags >> 8).into())),
        }
    }
}

/// The bytes before the samples.
const HEADER_SIZE: usize = 64;

/// What the worker is doing.
#[repr(C)]
#[derive(Debug)]
pub(super) struct Position {
    /// Counts entries into the library's code and returns from it, so it is odd while the library
    /// runs.
    pub crossings: AtomicUsize,
    /// The first sample of the current tile. All before it are finished.
    pub tile: AtomicUsize,
    /// The first sample of the current call, counted from `tile`.
    pub row: AtomicUsize,
    /// Set by the watchdog before it ends the process.
    pub hung: AtomicBool,
}

/// A mapping of the [`Position`] at the start of the file.
#[derive(Debug)]
pub(super) struct Header(memmap2::MmapRaw);

impl Header {
    pub(super) fn map(file: &File) -> io::Result<Self> {
        MmapOptions::new().len(HEADER_SIZE).map_raw(file).map(Self)
    }

    pub(super) fn position(&self) -> &Position {
        // SAFETY: the mapping is page-aligned and starts out zero, and its bytes are only ever used
        // as these atomics.
        unsafe { &*self.0.as_mut_ptr().cast() }
    }
}

/// The size of a batch, which fixes where its parts lie.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct BatchLayout {
    pub rows: usize,
    pub variables: usize,
    /// Whether each variable has one column for both bounds.
    pub points: bool,
}

impl BatchLayout {
    /// The doubles from one column to the next. Each starts a cache line, so that the alignment of
    /// a row does not depend on how many there are.
    fn stride(self) -> usize {
        self.rows.next_multiple_of(8)
    }

    fn doubles(self) -> usize {
        let input_columns = if self.points {
            self.variables
        } else {
            2 * self.variables
        };
        self.stride() * (2 + input_columns)
    }

    /// The size of a file that can hold it.
    pub(super) fn file_size(self) -> usize {
        HEADER_SIZE + self.doubles() * size_of::<f64>() + self.rows * size_of::<u16>()
    }
}

/// A mapping of the samples. The two processes take turns with it, by way of their pipes.
#[derive(Debug)]
pub(super) struct SharedSamples(MmapMut);

/// The parts of a batch.
#[derive(Debug)]
pub(super) struct SharedBatch<'a> {
    pub inputs: &'a mut [f64],
    pub lo: &'a mut [f64],
    pub hi: &'a mut [f64],
    pub status: &'a mut [u16],
}

impl SharedSamples {
    pub(super) fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the file has no name, and the other process waits while this one holds a
        // `SharedBatch`.
        unsafe {
            MmapOptions::new()
                .offset(HEADER_SIZE as u64)
                .map_mut(file)
                .map(Self)
        }
    }

    pub(super) fn holds(&self, layout: BatchLayout) -> bool {
        layout.file_size() <= HEADER_SIZE + self.0.len()
    }

    pub(super) fn batch(&mut self, layout: BatchLayout) -> SharedBatch<'_> {
        let (doubles, status) = self.0.split_at_mut(layout.doubles() * size_of::<f64>());
        let (lo, rest) = bytemuck::cast_slice_mut(doubles).split_at_mut(layout.stride());
        let (hi, inputs) = rest.split_at_mut(layout.stride());
        let status = bytemuck::cast_slice_mut(&mut status[..layout.rows * size_of::<u16>()]);
        SharedBatch {
            inputs,
            lo: &mut lo[..layout.rows],
            hi: &mut hi[..layout.rows],
            status,
        }
    }
}

/// Copies `operands` into a batch's inputs.
pub(super) fn write_operands(inputs: &mut [f64], layout: BatchLayout, operands: &[Operand]) {
    let columns = operands
        .iter()
        .flat_map(|operand| [operand.lo, operand.hi])
        .step_by(if layout.points { 2 } else { 1 });
    for (target, column) in inputs.chunks_exact_mut(layout.stride()).zip(columns) {
        target[..layout.rows].copy_from_slice(column);
    }
}

/// The operands in a batch's inputs.
pub(super) fn read_operands(inputs: &[f64], layout: BatchLayout) -> Vec<Operand<'_>> {
    let upper_offset = if layout.points { 0 } else { layout.stride() };
    let columns = inputs.chunks_exact(upper_offset + layout.stride());
    columns
        .map(|both| Operand {
            lo: &both[..layout.rows],
            hi: &both[upper_offset..][..layout.rows],
        })
        .collect()
}
