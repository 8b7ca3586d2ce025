//! Closure of octagons, whose bounds a static analyser keeps in doubles and must round upwards.

mod closure;
mod instance;

use std::time::{Duration, Instant};

use self::{
    closure::{Closer, Octagon, UpperArithmetic},
    instance::Instance,
};
use crate::{
    backends::{Backend, BackendError, Evaluator, Failure, Repeats},
    expression::{Operator, Program, fingerprint},
    numeric::{Operand, SimdPath, steps_between},
    results::{Algorithm, OctagonRow},
    stopwatch::Rounds,
};

/// Why a closure has no result.
enum Stop {
    Failed(Failure),
    Trouble(BackendError),
}

/// The upper bounds of a backend's sums and products of points.
struct BackendArithmetic<'a> {
    sum: Evaluator<'a>,
    product: Evaluator<'a>,
    /// While it is being timed: what has gone into passing operands to a worker, which does not count.
    passing: Option<Duration>,
}

impl BackendArithmetic<'_> {
    fn apply(&mut self, operator: Operator, left: &mut [f64], right: &[f64]) -> Result<(), Stop> {
        let evaluator = if operator == Operator::Add { &mut self.sum } else { &mut self.product };
        let operands = [&*left, right].map(|points| Operand { lo: points, hi: points });
        if let Some(passing) = &mut self.passing {
            let clock = Instant::now();
            let outcome = evaluator.time(&operands, left.len(), Repeats::ONCE).map_err(Stop::Trouble)?;
            let time = outcome.map_err(|call| Stop::Failed(call.failure))?;
            *passing += clock.elapsed().saturating_sub(time);
        } else if let Some(&(_, failure)) =
            evaluator.evaluate(&operands, left.len()).map_err(Stop::Trouble)?.failures.first()
        {
            return Err(Stop::Failed(failure));
        }
        left.copy_from_slice(&evaluator.evaluation().bounds.hi);
        Ok(())
    }
}

impl UpperArithmetic for BackendArithmetic<'_> {
    type Bound = f64;
    type Error = Stop;
    const NONE: f64 = f64::INFINITY;

    fn add(&mut self, left: &mut [f64], right: &[f64]) -> Result<(), Stop> {
        self.apply(Operator::Add, left, right)
    }

    fn halve(&mut self, bounds: &mut [f64]) -> Result<(), Stop> {
        self.apply(Operator::Mul, bounds, &vec![0.5; bounds.len()])
    }
}

/// Some backends, ready to close one octagon after another.
pub struct ClosureRunner<'a> {
    closers: Vec<Closer<BackendArithmetic<'a>>>,
    seed: u64,
    rounds: Rounds,
}

impl<'a> ClosureRunner<'a> {
    /// A backend that lacks sums or products is left out.
    pub fn new(backends: &'a [Backend], seed: u64, rounds: Rounds, path: SimdPath) -> Result<Self, BackendError> {
        let closer = |backend| {
            let [sum, product] = [Operator::Add, Operator::Mul].map(|operator| {
                let mut evaluator = Evaluator::new(backend, path)?;
                evaluator.prepare(&Program::single(operator));
                Ok::<_, BackendError>(evaluator)
            });
            Ok(Closer::new(BackendArithmetic { sum: sum?, product: product?, passing: None }))
        };
        let able = backends.iter().filter(|backend| backend.has(Operator::Add) && backend.has(Operator::Mul));
        Ok(Self { closers: able.map(closer).collect::<Result<_, BackendError>>()?, seed, rounds })
    }

    /// Checks and times each algorithm with each backend on the octagon of this size and density.
    pub fn run(&mut self, variables: usize, density: u64) -> Result<Vec<OctagonRow>, BackendError> {
        let (instance, mut rows) = (Instance::new(self.seed, variables, density), Vec::new());
        for algorithm in Algorithm::ALL {
            let close = |closer: &mut Closer<BackendArithmetic>, row: &mut OctagonRow, is_timed: bool| {
                closer.arithmetic.passing = is_timed.then_some(Duration::ZERO);
                let (mut octagon, clock) = (instance.start(algorithm), Instant::now());
                let outcome = closer.add_and_close(algorithm, &mut octagon, instance.constraint);
                let time = clock.elapsed().saturating_sub(closer.arithmetic.passing.unwrap_or_default());
                match outcome {
                    Err(Stop::Trouble(error)) => return Err(error),
                    Err(Stop::Failed(failure)) if is_timed => {
                        row.failure = Some(format!("{failure} while it was timed"))
                    }
                    Err(Stop::Failed(failure)) => row.failure = Some(failure.to_string()),
                    // A timed closure has longer calls, and takes the place of the first if it is worse.
                    Ok(()) if is_timed && unsound(&octagon, &instance.expected) <= row.unsound => {}
                    Ok(()) => *row = checked(row.clone(), &octagon, &instance.expected),
                }
                Ok(row.failure.is_none().then_some(time.as_secs_f64() * 1e3))
            };
            let first = rows.len();
            for closer in &mut self.closers {
                let backend = closer.arithmetic.sum.backend().name.clone();
                let mut row = OctagonRow { backend, algorithm, variables, density, ..OctagonRow::BLANK };
                close(closer, &mut row, false)?;
                rows.push(row);
            }
            let all = self.closers.iter_mut().zip(&mut rows[first..]);
            let mut survivors = Vec::from_iter(all.filter(|(_, row)| row.failure.is_none()));
            let times = self.rounds.take_turns(&mut survivors, |(closer, row), _| close(closer, row, true))?;
            for ((_, row), times) in survivors.into_iter().zip(times) {
                [row.ms_median, row.ms_min, row.ms_mean, row.ms_stddev] =
                    times.map_or([None; 4], |times| times.map(Some));
            }
        }
        Ok(rows)
    }
}

/// The entries of `result` that are below the exact ones, or NaN.
fn unsound(result: &Octagon<f64>, expected: &Octagon<f64>) -> usize {
    let pairs = result.entries.iter().zip(&expected.entries);
    pairs.filter(|(result, expected)| result.is_nan() || result < expected).count()
}

fn checked(row: OctagonRow, result: &Octagon<f64>, expected: &Octagon<f64>) -> OctagonRow {
    let pairs = || result.entries.iter().zip(&expected.entries);
    let sound = pairs().filter(|(result, expected)| result >= expected);
    let mut slacks = Vec::from_iter(
        sound.filter(|(_, expected)| expected.is_finite()).map(|(&result, &expected)| steps_between(result, expected)),
    );
    slacks.sort_unstable();
    let bits = result
        .entries
        .iter()
        .flat_map(|&entry| if entry.is_nan() { u64::MAX } else { (entry + 0.0).to_bits() }.to_le_bytes());
    OctagonRow {
        entries: result.entries.len(),
        unsound: unsound(result, expected),
        slack_median: slacks.get(slacks.len() / 2).copied(),
        slack_max: slacks.last().copied(),
        digest: format!("{:016x}", fingerprint(&Vec::from_iter(bits))),
        ..row
    }
}
