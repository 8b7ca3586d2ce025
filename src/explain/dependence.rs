//! What a library's answer for a sample may depend on, besides that sample.

use std::ops::Range;

use serde::Serialize;

use crate::{
    backends::{KernelKind, varied_call},
    machine::TILE,
};

/// What an answer depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Dependence {
    /// The sample's place in its call, whatever the other samples are.
    Place(Place),
    /// The other samples in its call.
    OtherSamples(Place),
    /// What the library was asked in other calls.
    EarlierCalls,
}

/// Where a sample stands in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Place {
    /// Its row.
    pub row: usize,
    /// The first row of the call.
    pub begin: usize,
    /// The row after the last.
    pub end: usize,
}

impl Place {
    pub(super) fn of(row: usize, rows: usize, kernel: KernelKind) -> Self {
        let Range { mut start, mut end } = varied_call(row);
        if kernel == KernelKind::Stepwise {
            start = start.max(row / TILE * TILE);
            end = end.min((row + 1).next_multiple_of(TILE));
        }
        Self {
            row,
            begin: start,
            end: end.min(rows),
        }
    }
}
