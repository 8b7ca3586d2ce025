//! Deciding a precondition with either tier.

use super::{Certainty, ExactTier, FastKernels, Overflow, Truth, fast::FastTier};
use crate::{
    expression::{Condition, Relation},
    machine::{TILE, Tile},
};

/// A [`Condition`] with its comparisons ready to be evaluated.
pub(super) enum Precondition {
    Compare(Box<Comparison>),
    All(Vec<Precondition>),
    Any(Vec<Precondition>),
}

pub(super) struct Comparison {
    fast: Option<FastTier>,
    exact: ExactTier,
    relation: Relation,
}

impl Precondition {
    pub(super) fn new(condition: &Condition, kernels: Option<FastKernels>) -> Self {
        let each =
            |parts: &[Condition]| parts.iter().map(|part| Self::new(part, kernels)).collect();
        match condition {
            Condition::Compare(difference, relation) => Self::Compare(Box::new(Comparison {
                fast: kernels.map(|kernels| FastTier::new(difference, Overflow::Allowed, kernels)),
                exact: ExactTier::new(difference, Overflow::Allowed),
                relation: *relation,
            })),
            Condition::All(parts) => Self::All(each(parts)),
            Condition::Any(parts) => Self::Any(each(parts)),
        }
    }

    /// What the fast tier can tell about a tile of samples.
    pub(super) fn screen(&mut self, inputs: &[Tile]) -> [Certainty; TILE] {
        let combine = |parts: &mut [Self], neutral, join: fn(Certainty, Certainty) -> Certainty| {
            let mut combined = [neutral; TILE];
            for part in parts {
                for (all, one) in combined.iter_mut().zip(part.screen(inputs)) {
                    *all = join(*all, one);
                }
            }
            combined
        };
        match self {
            Self::All(parts) => combine(parts, Certainty::Yes, Ord::min),
            Self::Any(parts) => combine(parts, Certainty::No, Ord::max),
            Self::Compare(comparison) => {
                let Some(fast) = &mut comparison.fast else {
                    return [Certainty::Unknown; TILE];
                };
                fast.evaluate(inputs);
                std::array::from_fn(|lane| {
                    Truth::within(fast.bracket(lane)).is(comparison.relation)
                })
            }
        }
    }

    /// What the exact tier can tell about one sample.
    pub(super) fn decide(&mut self, inputs: &[f64]) -> Certainty {
        let combine = |parts: &mut [Self], neutral, decisive| {
            let mut combined = neutral;
            for part in parts {
                match part.decide(inputs) {
                    answer if answer == decisive => return decisive,
                    answer if answer == neutral => {}
                    _ => combined = Certainty::Unknown,
                }
            }
            combined
        };
        match self {
            Self::All(parts) => combine(parts, Certainty::Yes, Certainty::No),
            Self::Any(parts) => combine(parts, Certainty::No, Certainty::Yes),
            Self::Compare(comparison) => {
                let relation = comparison.relation;
                match comparison
                    .exact
                    .evaluate(inputs, |truth| truth.is(relation) != Certainty::Unknown)
                {
                    Ok(truth) => truth.is(relation),
                    Err(invalid) => Certainty::from_proofs(false, invalid.is_certain()),
                }
            }
        }
    }
}
