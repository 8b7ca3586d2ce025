//! Values for a tile of samples, which stay in the first-level cache.

use std::ops::Range;

use crate::operator::Operands;

/// The samples in a tile.
pub const TILE: usize = 256;

/// One double for each of [`TILE`] samples.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Tile(pub [f64; TILE]);

/// A value made of `N` doubles, such as an interval's two, for each sample of a tile.
pub(crate) type Register<const N: usize> = [Tile; N];

/// Such values to read, wherever they lie.
pub(crate) type TilesRef<'a, const N: usize> = [&'a [f64; TILE]; N];
/// Where to write such values.
pub(crate) type TilesMut<'a, const N: usize> = [&'a mut [f64; TILE]; N];

/// A register, to be read.
pub(crate) fn source<const N: usize>(register: &Register<N>) -> TilesRef<'_, N> {
    register.each_ref().map(|tile| &tile.0)
}

/// A register, to be written.
pub(crate) fn target<const N: usize>(register: &mut Register<N>) -> TilesMut<'_, N> {
    register.each_mut().map(|tile| &mut tile.0)
}

/// What one step reads and writes. It is passed by reference, as copying it would take as long as a
/// quick step does.
#[derive(Debug)]
pub struct Ports<'a, const N: usize> {
    /// The operands.
    pub operands: Operands<TilesRef<'a, N>>,
    /// The result.
    pub target: TilesMut<'a, N>,
}

/// Cuts `rows` into pieces of at most `size`.
pub fn pieces(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone()
        .step_by(size)
        .map(move |start| start..rows.end.min(start + size))
}
