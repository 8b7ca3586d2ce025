//! The valid part of a generation.

use super::SECOND_OPINIONS;
use crate::{
    numeric::{Bounds, BoundsColumn, Operand, TILE, Tile},
    oracle::{Certainty, Oracle, Screening},
};

/// Where the fast tier leaves fewer than these, the exact tier tries to make up for them.
const ENOUGH: usize = 64;

/// Points that have a real value.
#[derive(Debug, Default)]
pub struct Candidates {
    pub points: Vec<Vec<f64>>,
    /// Proven bounds on those values.
    pub brackets: BoundsColumn,
    /// The others on which a loop is cut off.
    pub cut_off: u64,
    /// The others that may be valid, but were not given to the exact tier.
    pub unchecked: u64,
    /// The points again, a column for each variable.
    columns: Vec<Vec<f64>>,
}

impl Candidates {
    /// Keeps those of `generation` that the fast tier shows to be valid, and some that only the exact tier does.
    pub fn screen(generation: Vec<Vec<f64>>, oracle: &mut Oracle) -> Self {
        let (variables, mut claims) = (generation.first().map_or(0, Vec::len), Vec::new());
        for points in generation.chunks(TILE) {
            let tile = |variable: usize| Tile(std::array::from_fn(|lane| points[lane.min(points.len() - 1)][variable]));
            let Screening { valid, brackets: [lo, hi] } = oracle.screen(&Vec::from_iter((0..variables).map(tile)));
            claims.extend((0..points.len()).map(|lane| (valid[lane], Bounds { lo: lo.0[lane], hi: hi.0[lane] })));
        }
        let certain = claims.iter().filter(|(valid, _)| *valid == Certainty::Yes).count();
        let mut opinions = 0..ENOUGH.saturating_sub(certain).max(SECOND_OPINIONS);
        let (mut kept, mut cut_off, mut unchecked) = (Vec::new(), 0, 0);
        for (point, (valid, bracket)) in generation.into_iter().zip(claims) {
            let bracket = match valid {
                Certainty::Yes => Some(bracket),
                Certainty::Unknown if opinions.next().is_some() => {
                    oracle.validate(&point).ok().map(|truth| truth.outer)
                }
                _ => {
                    unchecked += u64::from(valid == Certainty::Unknown);
                    None
                }
            };
            cut_off += u64::from(bracket.is_some_and(Bounds::is_empty));
            kept.extend(bracket.filter(|bracket| !bracket.is_empty()).map(|bracket| (point, bracket)));
        }
        let (points, brackets): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
        let columns = (0..variables).map(|variable| points.iter().map(|point| point[variable]).collect()).collect();
        Self { points, brackets: brackets.into_iter().collect(), columns, cut_off, unchecked }
    }

    pub fn rows(&self) -> usize {
        self.points.len()
    }

    pub fn operands(&self) -> Vec<Operand<'_>> {
        self.columns.iter().map(|points| Operand { lo: points, hi: points }).collect()
    }
}
