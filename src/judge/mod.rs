//! Holds the backends' results against the oracle.

mod digest;
mod refusal;
mod tally;
mod verdict;
mod width;

use self::width::WidthCounter;
pub use self::{
    digest::{Blocks, Digest, Location},
    refusal::{first_ordinary_refusal, is_ordinary},
    tally::{Finding, Tally, Witness},
    verdict::{Verdict, ulps_missed},
    width::Widths,
};
use crate::{
    backends::{Evaluation, Failure},
    inputs::Samples,
    numeric::SimdPath,
    oracle::{Certainty, Disagreement, Oracle, Truth},
};

/// Judges one chunk of samples after another.
#[derive(Debug)]
pub struct Judge {
    path: SimdPath,
    counter: WidthCounter,
    /// What the exact tier has said about each row of the chunk.
    truths: Vec<Option<Truth>>,
}

impl Judge {
    /// `path` only makes it faster.
    pub fn new(path: SimdPath) -> Self {
        Self { path, counter: WidthCounter::default(), truths: Vec::new() }
    }

    /// Asks the exact tier about each sample whose bracket some result does not cover, and returns how many those are.
    /// An evaluation may have only the first samples.
    pub fn consult(
        &mut self,
        samples: &Samples,
        evaluations: &[&Evaluation],
        oracle: &mut Oracle,
    ) -> Result<u64, Disagreement> {
        let mut doubtful = vec![false; samples.rows()];
        for evaluation in evaluations {
            self.path.vectorize(
                #[inline(always)]
                || {
                    for (doubt, (bounds, bracket)) in
                        doubtful.iter_mut().zip(evaluation.bounds.iter().zip(samples.brackets.iter()))
                    {
                        *doubt |= !bounds.covers(bracket) & (bounds.lo <= bounds.hi) & !bracket.lo.is_nan();
                    }
                },
            );
        }
        self.truths.clear();
        let mut trips = 0;
        for row in (0..samples.rows()).filter(|&row| doubtful[row]) {
            let reach_it = evaluations.iter().filter(|evaluation| row < evaluation.bounds.lo.len());
            let results = || reach_it.clone().map(|evaluation| evaluation.bounds.get(row));
            let (inputs, bracket) = (samples.inputs(row), samples.brackets.get(row));
            // A miss needs the doubles next to the value, to tell by how much.
            let outcome =
                oracle.refine(&inputs, |truth| results().all(|bounds| bounds.is_empty() || bounds.covers(truth.outer)));
            self.truths.resize(row, None);
            match outcome {
                Ok(truth) if truth.lies_in(bracket) != Certainty::No => self.truths.push(Some(truth)),
                _ => return Err(Disagreement::new(&inputs, Some(bracket), outcome)),
            }
            trips += 1;
        }
        Ok(trips)
    }

    /// The record of one of the evaluations that [`Self::consult`] was last given.
    pub fn tally(&mut self, samples: &Samples, evaluation: &Evaluation) -> Tally {
        let Evaluation { environment_changes, failed_calls, .. } = *evaluation;
        let mut tally = Tally { environment_changes, failed_calls, ..Tally::default() };
        tally.digest = self.path.vectorize(
            #[inline(always)]
            || Digest::of_results(samples.first, &evaluation.bounds),
        );
        for &(row, _) in &evaluation.failures {
            let sample = samples.first + row as u64;
            tally.digest.merge(&Digest::of_failures(sample..sample + 1));
        }
        let mut others = Vec::new();
        self.path.vectorize(
            #[inline(always)]
            || {
                for (row, (bounds, bracket)) in evaluation.bounds.iter().zip(samples.brackets.iter()).enumerate() {
                    if bounds.covers(bracket) { self.counter.add(bounds) } else { others.push(row) }
                }
            },
        );
        for row in others {
            let (sample, bounds, failure) =
                (samples.first + row as u64, evaluation.bounds.get(row), evaluation.failure(row));
            let truth = self.truths.get(row).copied().flatten().unwrap_or(Truth::within(samples.brackets.get(row)));
            let failure = if truth.is_cut_off() { Some(Failure::CutOff) } else { failure };
            let verdict = Verdict::of(bounds, failure, truth);
            let ulps_missed = (verdict == Verdict::Missed).then(|| ulps_missed(bounds, truth));
            match verdict {
                Verdict::Enclosed => self.counter.add(bounds),
                _ => tally
                    .record((verdict, failure), Witness { sample, inputs: samples.inputs(row), bounds, ulps_missed }),
            }
        }
        tally.widths = self.counter.take();
        if samples.are_tightest {
            let enclosing =
                evaluation.bounds.iter().zip(samples.brackets.iter()).filter(|(bounds, range)| bounds.covers(*range));
            enclosing.for_each(|(bounds, range)| self.counter.add_ulps(bounds.ulps() - range.ulps()));
            tally.excess = self.counter.take();
        }
        tally
    }
}
