//! The oracle: where the real value of an expression lies among the doubles.
//!
//! The fast tier brackets whole tiles of samples. It can show that an interval holds the value, but
//! never that it misses: whatever its bracket leaves open goes to the exact tier, which also audits
//! it.

mod boxes;
mod exact;
mod fast;
mod mpfr;
mod precondition;
mod range;
mod truth;

use std::array::from_fn;

pub(crate) use self::{boxes::probes, exact::ExactTier, fast::Estimate, range::ExactRange};
pub use self::{
    exact::{Invalid, Overflow, Real},
    fast::FastKernels,
    truth::{Certainty, Truth},
};

use self::{boxes::SingleOperation, fast::FastTier, precondition::Precondition};
use crate::{
    expression::{Condition, Program},
    machine::{TILE, Tile},
    numeric::Bounds,
};

/// The two tiers contradict each other, so one of them has a bug.
#[derive(Debug, thiserror::Error)]
#[error(
    "internal error: the oracle's tiers disagree at inputs [{inputs}]: the fast tier says \
     {fast}, the exact tier {exact}. Please report this; `--oracle exact` avoids the fast tier"
)]
pub struct Disagreement {
    inputs: String,
    fast: String,
    exact: String,
}

/// What the fast tier made of a tile of candidate samples.
#[derive(Debug)]
pub struct Screening {
    /// Whether each is valid.
    pub valid: [Certainty; TILE],
    /// The lower and upper ends of a bracket around the value of each valid one; NaN if a loop is
    /// cut off.
    pub brackets: [Tile; 2],
}

/// The oracle for one expression.
pub struct Oracle {
    precondition: Precondition,
    fast: Option<FastTier>,
    exact: ExactTier,
    single: Option<SingleOperation>,
    has_loop: bool,
}

impl Oracle {
    /// Prepares `program`, for inputs that meet `condition`. Without `kernels` there is no fast
    /// tier.
    pub fn new(
        program: &Program,
        condition: &Condition,
        overflow: Overflow,
        kernels: Option<FastKernels>,
    ) -> Self {
        Self {
            precondition: Precondition::new(condition, kernels),
            fast: kernels.map(|kernels| FastTier::new(program, overflow, kernels)),
            exact: ExactTier::new(program, overflow),
            single: SingleOperation::of(program),
            has_loop: program.has_loop(),
        }
    }

    /// Runs the fast tier on a tile of values of each variable.
    pub fn screen(&mut self, inputs: &[Tile]) -> Screening {
        if self.fast.is_none() {
            return self.screen_values(inputs);
        }
        let allowed = self.screen_precondition(inputs);
        // NaN spares a candidate that is refuted its loops.
        let spare = |tile: &Tile| {
            Tile(from_fn(|lane| {
                if allowed[lane] == Certainty::No {
                    f64::NAN
                } else {
                    tile.0[lane]
                }
            }))
        };
        let spared = self
            .has_loop
            .then(|| Vec::from_iter(inputs.iter().map(spare)));
        let mut screening = self.screen_values(spared.as_deref().unwrap_or(inputs));
        for (valid, allowed) in screening.valid.iter_mut().zip(allowed) {
            *valid = allowed.min(*valid);
        }
        screening
    }

    /// What the fast tier can tell of the precondition alone. Beside a loop the exact tier is
    /// cheap, and refutes more.
    pub fn screen_precondition(&mut self, inputs: &[Tile]) -> [Certainty; TILE] {
        let mut allowed = self.precondition.screen(inputs);
        if self.has_loop {
            for (lane, allowed) in allowed.iter_mut().enumerate() {
                if *allowed != Certainty::Unknown {
                    continue;
                }
                let point = Vec::from_iter(inputs.iter().map(|tile| tile.0[lane]));
                *allowed = self.precondition.decide(&point).min(Certainty::Unknown);
            }
        }
        allowed
    }

    /// As [`Self::screen`], without the precondition.
    fn screen_values(&mut self, inputs: &[Tile]) -> Screening {
        let Some(fast) = &mut self.fast else {
            return Screening {
                valid: [Certainty::Unknown; TILE],
                brackets: [Tile([f64::NAN; TILE]); 2],
            };
        };
        fast.evaluate(inputs);
        let valid = |lane| {
            Certainty::from_proofs(!fast.bracket(lane).lo.is_nan(), fast.refuted.0[lane] != 0.0)
        };
        let mut valid = from_fn(valid);
        for lane in fast.cut_off() {
            valid[lane] = Certainty::Yes;
        }
        Screening {
            valid,
            brackets: fast.brackets,
        }
    }

    /// Decides with the exact tier whether a sample is valid, and brackets its value.
    pub fn validate(&mut self, inputs: &[f64]) -> Result<Truth, Invalid> {
        match self.precondition.decide(inputs) {
            Certainty::Yes => self.exact.evaluate(inputs, |_| true),
            Certainty::No => Err(Invalid::Precondition),
            Certainty::Unknown => Err(Invalid::Undecided),
        }
    }

    /// Checks with the exact tier the `claim` that the last [`Self::screen`] made about `inputs`,
    /// its sample `lane`.
    pub fn audit(
        &mut self,
        inputs: &[f64],
        lane: usize,
        claim: Certainty,
    ) -> Result<(), Disagreement> {
        let Some(fast) = &self.fast else {
            return Ok(());
        };
        let bracket = fast.bracket(lane);
        let estimate = fast.estimate(lane);
        let mut outcome = self.validate(inputs);
        let may_narrow = |truth: Truth| !truth.is_cut_off() && !truth.is_settled();
        if outcome.is_ok_and(|truth| may_narrow(truth) && !bracket.covers(truth.outer)) {
            outcome = self
                .exact
                .evaluate(inputs, |truth| bracket.covers(truth.outer));
        }
        let agreed = match (claim, outcome) {
            (Certainty::Yes, Ok(truth)) if truth.is_cut_off() || bracket.is_empty() => {
                truth.is_cut_off() == bracket.is_empty()
            }
            (Certainty::Yes, Ok(truth)) => {
                let [lo, hi] = self.exact.last_enclosure();
                truth.lies_in(bracket) != Certainty::No && estimate.meets(lo, hi)
            }
            (Certainty::No, Err(_)) | (Certainty::Unknown, _) => true,
            (Certainty::Yes, Err(_)) | (Certainty::No, Ok(_)) => false,
        };
        if agreed {
            return Ok(());
        }
        let point = Vec::from_iter(inputs.iter().copied().map(Bounds::point));
        let claimed_bracket = (claim == Certainty::Yes).then_some(bracket);
        Err(Disagreement::new(&point, claimed_bracket, outcome))
    }
}

impl Disagreement {
    /// The fast tier gave `bracket`, or called the sample invalid, and the exact tier found
    /// `outcome`.
    pub fn new(
        inputs: &[Bounds],
        bracket: Option<Bounds>,
        outcome: Result<Truth, Invalid>,
    ) -> Self {
        Self {
            inputs: Bounds::join(inputs),
            fast: bracket.map_or("invalid".into(), |bracket| bracket.to_string()),
            exact: outcome.map_or_else(
                |invalid| invalid.to_string(),
                |truth| truth.outer.to_string(),
            ),
        }
    }
}
