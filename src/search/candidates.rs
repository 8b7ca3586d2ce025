//! The valid part of a generation.

use super::SECOND_OPINIONS;
use crate::{
    numeric::{Bounds, BoundsColumn, Operand, TILE, Tile},
    oracle::{Certainty, Oracle},
};

/// Points that have a real value.
#[derive(Debug, Default)]
pub struct Candidates {
    pub points: Vec<Vec<f64>>,
    /// Proven bounds on those values.
    pub brackets: BoundsColumn,
    /// The points again, a column for each variable.
    columns: Vec<Vec<f64>>,
}

impl Candidates {
    /// Keeps those of `generation` that the fast tier shows to be valid, and a few that only the exact tier does.
    pub fn screen(generation: Vec<Vec<f64>>, oracle: &mut Oracle) -> Self {
        let (variables, mut opinions) = (generation.first().map_or(0, Vec::len), 0..SECOND_OPINIONS);
        let mut brackets = Vec::new();
        for points in generation.chunks(TILE) {
            let tile = |variable: usize| Tile(std::array::from_fn(|lane| points[lane.min(points.len() - 1)][variable]));
            let screening = oracle.screen(&Vec::from_iter((0..variables).map(tile)));
            brackets.extend(points.iter().enumerate().map(|(lane, point)| match screening.valid[lane] {
                Certainty::Yes => Bounds { lo: screening.brackets[0].0[lane], hi: screening.brackets[1].0[lane] },
                Certainty::Unknown if opinions.next().is_some() => {
                    oracle.validate(point).map_or(Bounds::NAN, |truth| truth.outer)
                }
                _ => Bounds::NAN,
            }));
        }
        let (points, brackets): (Vec<_>, Vec<_>) =
            generation.into_iter().zip(brackets).filter(|(_, bracket)| !bracket.is_empty()).unzip();
        let columns = (0..variables).map(|variable| points.iter().map(|point| point[variable]).collect()).collect();
        Self { points, brackets: brackets.into_iter().collect(), columns }
    }

    pub fn rows(&self) -> usize {
        self.points.len()
    }

    pub fn operands(&self) -> Vec<Operand<'_>> {
        self.columns.iter().map(|points| Operand { lo: points, hi: points }).collect()
    }
}
