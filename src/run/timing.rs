//! Timing, on one thread while nothing else of ours runs.
//!
//! A kernel stores each result behind a call that the compiler cannot see through, so no work can be dropped.

use std::time::Duration;

use super::{Plan, RunError, Trial, bench::Bench};
use crate::{
    backends::{BackendError, Evaluator, Repeats},
    inputs::{CHUNK, Samples},
    numeric::pieces,
    results::{TimingMode, TimingRow},
    stopwatch::Rounds,
};

const ROUNDS: Rounds = Rounds { warm_up: 3, measured: 5 };
/// How long a quick round should take.
const ROUND: Duration = Duration::from_micros(1_500);
/// The fewest and the most distinct inputs of a quick round. Between the two, a round meets no input twice.
const DISTINCT_INPUTS: (usize, usize) = (256, 8 * CHUNK);
/// The most doubles in the inputs, for expressions with very many variables.
const MAX_DOUBLES: usize = 1 << 20;
/// About the most failures that finding those inputs may cost.
const MAX_FAILURES: usize = 256;
const PAPER_INPUTS: usize = 1_000;
const PAPER_REPEATS: usize = 10_000;

/// The samples that are timed.
struct Pool {
    samples: Samples,
    rows: usize,
}

impl Pool {
    /// The first `rows` samples of a trial, but for those that are cut off.
    fn draw(bench: &mut Bench, trial: Trial, rows: usize) -> Result<Self, RunError> {
        let mut samples = Samples::default();
        for (chunk, piece) in (0..).zip(pieces(0..rows, CHUNK)) {
            bench.draw(trial, chunk, piece.len())?;
            samples.append(&bench.samples, (0..piece.len()).filter(|&row| !bench.samples.is_cut_off(row)));
        }
        Ok(Self { rows: samples.rows(), samples })
    }

    fn pick(&self, rows: &[usize]) -> Self {
        let mut samples = Samples::default();
        samples.append(&self.samples, rows.iter().copied());
        Self { samples, rows: rows.len() }
    }

    /// Those of the first `rows` on which a backend does not fail.
    fn survivors(&self, evaluator: &mut Evaluator, rows: usize) -> Result<Self, BackendError> {
        let rows = rows.min(self.rows);
        if rows == 0 {
            return Ok(self.pick(&[]));
        }
        let evaluation = evaluator.evaluate(&self.samples.operands(0..rows), rows)?;
        Ok(self.pick(&(0..rows).filter(|&row| evaluation.failure(row).is_none()).collect::<Vec<_>>()))
    }

    /// The nanoseconds for one evaluation; nothing if there is none to time.
    fn time(&self, evaluator: &mut Evaluator, repeats: Repeats) -> Result<Option<f64>, BackendError> {
        if self.rows == 0 {
            return Ok(None);
        }
        let time = evaluator.time(&self.samples.operands(0..self.rows), self.rows, repeats)?;
        Ok(time.map(|time| time.as_nanos() as f64 / (self.rows * repeats.passes) as f64))
    }
}

/// What one backend does in a round.
enum Round {
    /// So many passes over distinct inputs.
    Quick(Pool, Repeats),
    /// Each input so many times in a row.
    Paper(Pool, usize),
}

impl Round {
    fn plan(mode: TimingMode, pool: &Pool, evaluator: &mut Evaluator) -> Result<Option<Self>, BackendError> {
        if mode == TimingMode::Paper {
            let inputs = pool.survivors(evaluator, PAPER_INPUTS)?;
            return Ok((inputs.rows > 0).then_some(Self::Paper(inputs, PAPER_REPEATS / ROUNDS.measured)));
        }
        let trial = pool.survivors(evaluator, DISTINCT_INPUTS.0)?;
        let Some(guess) = trial.time(evaluator, Repeats::ONCE)? else { return Ok(None) };
        let evaluations = (ROUND.as_nanos() as f64 / guess.max(0.1)) as usize;
        let affordable = (DISTINCT_INPUTS.0 * MAX_FAILURES)
            .checked_div(DISTINCT_INPUTS.0.min(pool.rows) - trial.rows)
            .unwrap_or(usize::MAX);
        let inputs = pool.survivors(evaluator, evaluations.min(affordable).max(DISTINCT_INPUTS.0))?;
        let passes = (evaluations / inputs.rows.max(1)).max(1);
        Ok(Some(Self::Quick(inputs, Repeats { passes, singly: mode == TimingMode::Single })))
    }

    fn evaluations(&self) -> usize {
        let (Self::Quick(inputs, Repeats { passes: times, .. }) | Self::Paper(inputs, times)) = self;
        inputs.rows * times
    }

    fn time(&self, evaluator: &mut Evaluator, is_warm_up: bool) -> Result<Option<f64>, BackendError> {
        match *self {
            Self::Quick(ref inputs, repeats) => inputs.time(evaluator, repeats),
            Self::Paper(ref inputs, _) if is_warm_up => inputs.time(evaluator, Repeats::ONCE),
            Self::Paper(ref inputs, repeats) => {
                let times = (0..inputs.rows).map(|row| inputs.pick(&vec![row; repeats]).time(evaluator, Repeats::ONCE));
                Ok(times.sum::<Result<Option<f64>, _>>()?.map(|sum| sum / inputs.rows as f64))
            }
        }
    }
}

/// Times the backends that are `wanted` on the expression with this index. One that fails meanwhile gets no row.
pub fn time(plan: &Plan, bench: &mut Bench, index: usize, wanted: &[bool]) -> Result<Vec<TimingRow>, RunError> {
    let expression = &plan.entries[index].expression;
    let rows = match plan.settings.timing {
        TimingMode::Paper => PAPER_INPUTS,
        _ if expression.program.has_loop() => DISTINCT_INPUTS.0,
        _ => DISTINCT_INPUTS.1.min(MAX_DOUBLES / expression.variables.len().max(1)),
    };
    let pool = Pool::draw(bench, plan.trials(index)[0], rows)?;
    let mut contestants = Vec::new();
    for ((evaluator, kernel), &is_wanted) in bench.evaluators.iter_mut().zip(&bench.kernels).zip(wanted) {
        let Some(kernel) = kernel.filter(|_| is_wanted) else { continue };
        let round =
            Round::plan(plan.settings.timing, &pool, evaluator).map_err(RunError::of_backend(evaluator.backend()))?;
        contestants.extend(round.map(|round| (evaluator, kernel, round)));
    }
    let times = ROUNDS.take_turns(&mut contestants, |(evaluator, _, round), is_warm_up| {
        round.time(evaluator, is_warm_up).map_err(RunError::of_backend(evaluator.backend()))
    })?;
    let rows = contestants.into_iter().zip(times).filter_map(|((evaluator, kernel, round), times)| {
        let [ns_median, ns_min, ns_mean, ns_stddev] = times?;
        let (expression, backend) = (expression.name.clone(), evaluator.backend().name.clone());
        let iterations = (round.evaluations() * ROUNDS.measured) as u64;
        Some(TimingRow { expression, backend, kernel, ns_median, ns_min, ns_mean, ns_stddev, iterations })
    });
    Ok(rows.collect())
}
