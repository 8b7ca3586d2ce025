//! The valid part of a generation.

use super::SECOND_OPINIONS;
use crate::{
    machine::{TILE, Tile},
    numeric::{Bounds, BoundsColumn, Operand},
    oracle::{Certainty, Oracle, Screening},
};

/// Where the fast tier leaves fewer than these, the exact tier tries to make up for them.
const ENOUGH: usize = 64;

/// Points that have a real value.
#[derive(Debug, Default)]
pub(super) struct Candidates {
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
    /// Keeps those of `generation` that the fast tier shows to be valid, and some that only the
    /// exact tier does.
    pub(super) fn screen(generation: Vec<Vec<f64>>, oracle: &mut Oracle) -> Self {
        let variables = generation.first().map_or(0, Vec::len);
        let claims = ask_fast_tier(&generation, variables, oracle);
        let certain = claims
            .iter()
            .filter(|(valid, _)| *valid == Certainty::Yes)
            .count();
        let mut opinions_left = ENOUGH.saturating_sub(certain).max(SECOND_OPINIONS);
        let mut points = Vec::new();
        let mut brackets = Vec::new();
        let mut cut_off = 0;
        let mut unchecked = 0;
        for (point, (valid, bracket)) in generation.into_iter().zip(claims) {
            let bracket = match valid {
                Certainty::Yes => bracket,
                Certainty::No => continue,
                Certainty::Unknown if opinions_left == 0 => {
                    unchecked += 1;
                    continue;
                }
                Certainty::Unknown => {
                    opinions_left -= 1;
                    let Ok(truth) = oracle.validate(&point) else {
                        continue;
                    };
                    truth.outer
                }
            };
            if bracket.is_empty() {
                cut_off += 1;
            } else {
                points.push(point);
                brackets.push(bracket);
            }
        }
        let columns = (0..variables)
            .map(|variable| points.iter().map(|point| point[variable]).collect())
            .collect();
        Self {
            points,
            brackets: brackets.into_iter().collect(),
            columns,
            cut_off,
            unchecked,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.points.len()
    }

    pub(super) fn operands(&self) -> Vec<Operand<'_>> {
        self.columns
            .iter()
            .map(|points| Operand {
                lo: points,
                hi: points,
            })
            .collect()
    }
}

/// For each point: whether it is valid, and a bracket of its value.
fn ask_fast_tier(
    generation: &[Vec<f64>],
    variables: usize,
    oracle: &mut Oracle,
) -> Vec<(Certainty, Bounds)> {
    let mut claims = Vec::new();
    for points in generation.chunks(TILE) {
        // The last point fills the spare lanes.
        let tile = |variable: usize| {
            Tile(std::array::from_fn(|lane| {
                points[lane.min(points.len() - 1)][variable]
            }))
        };
        let tiles: Vec<_> = (0..variables).map(tile).collect();
        let Screening {
            valid,
            brackets: [lo, hi],
        } = oracle.screen(&tiles);
        claims.extend((0..points.len()).map(|lane| {
            (
                valid[lane],
                Bounds {
                    lo: lo.0[lane],
                    hi: hi.0[lane],
                },
            )
        }));
    }
    claims
}
