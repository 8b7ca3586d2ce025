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
    expression::{Program, fingerprint},
    numeric::{Operand, SimdPath, steps_between},
    operator::Operator,
    results::{Algorithm, OctagonRow},
    stopwatch::Rounds,
};

/// Why a closure has no result.
enum Stop {
    Failed(Failure),
    Error(BackendError),
}

/// The upper bounds of a backend's sums and products of points.
struct BackendArithmetic<'a> {
    sum: Evaluator<'a>,
    product: Evaluator<'a>,
    /// While it is being timed: what has gone into passing operands to a worker, which does not
    /// count.
    passing: Option<Duration>,
}

impl BackendArithmetic<'_> {
    fn apply(&mut self, operator: Operator, left: &mut [f64], right: &[f64]) -> Result<(), Stop> {
        let evaluator = if operator == Operator::Add {
            &mut self.sum
        } else {
            &mut self.product
        };
        let operands = [&*left, right].map(|points| Operand {
            lo: points,
            hi: points,
        });
        if let Some(passing) = &mut self.passing {
            let clock = Instant::now();
            let outcome = evaluator
                .time(&operands, left.len(), Repeats::ONCE)
                .map_err(Stop::Error)?;
            let time = outcome.map_err(|call| Stop::Failed(call.failure))?;
            *passing += clock.elapsed().saturating_sub(time);
        } else {
            let evaluation = evaluator
                .evaluate(&operands, left.len())
                .map_err(Stop::Error)?;
            if let Some(&(_, failure)) = evaluation.failures.first() {
                return Err(Stop::Failed(failure));
            }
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
pub(crate) struct ClosureRunner<'a> {
    closers: Vec<Closer<BackendArithmetic<'a>>>,
    seed: u64,
    rounds: Rounds,
}

impl<'a> ClosureRunner<'a> {
    /// A backend that lacks sums or products is left out.
    pub(crate) fn new(
        backends: &'a [Backend],
        seed: u64,
        rounds: Rounds,
        path: SimdPath,
    ) -> Result<Self, BackendError> {
        let closer = |backend| {
            let [sum, product] = [Operator::Add, Operator::Mul].map(|operator| {
                let mut evaluator = Evaluator::new(backend, path)?;
                evaluator.prepare(&Program::single(operator));
                Ok::<_, BackendError>(evaluator)
            });
            Ok(Closer::new(BackendArithmetic {
                sum: sum?,
                product: product?,
                passing: None,
            }))
        };
        let able = backends
            .iter()
            .filter(|backend| backend.has(Operator::Add) && backend.has(Operator::Mul));
        Ok(Self {
            closers: able.map(closer).collect::<Result<_, BackendError>>()?,
            seed,
            rounds,
        })
    }

    /// Checks and times each algorithm with each backend on the octagon of this size and density.
    pub(crate) fn run(
        &mut self,
        variables: usize,
        density: u64,
    ) -> Result<Vec<OctagonRow>, BackendError> {
        let instance = Instance::new(self.seed, variables, density);
        let mut rows = Vec::new();
        for algorithm in Algorithm::ALL {
            let first = rows.len();
            for closer in &mut self.closers {
                let backend = closer.arithmetic.sum.backend().name.clone();
                let mut row = OctagonRow {
                    backend,
                    algorithm,
                    variables,
                    density,
                    ..OctagonRow::BLANK
                };
                close(closer, &instance, &mut row, false)?;
                rows.push(row);
            }
            let all = self.closers.iter_mut().zip(&mut rows[first..]);
            let mut survivors = Vec::from_iter(all.filter(|(_, row)| row.failure.is_none()));
            let times = self.rounds.take_turns(&mut survivors, |(closer, row), _| {
                close(closer, &instance, row, true)
            })?;
            for ((_, row), times) in survivors.into_iter().zip(times) {
                if let Some([median, min, mean, stddev]) = times {
                    row.ms_median = Some(median);
                    row.ms_min = Some(min);
                    row.ms_mean = Some(mean);
                    row.ms_stddev = Some(stddev);
                }
            }
        }
        Ok(rows)
    }
}

/// Closes `instance` with the algorithm of `row`, and notes the outcome there. Returns the
/// milliseconds that it took, unless the backend failed.
fn close(
    closer: &mut Closer<BackendArithmetic>,
    instance: &Instance,
    row: &mut OctagonRow,
    is_timed: bool,
) -> Result<Option<f64>, BackendError> {
    closer.arithmetic.passing = is_timed.then_some(Duration::ZERO);
    let mut octagon = instance.start(row.algorithm);
    let clock = Instant::now();
    let outcome = closer.add_and_close(row.algorithm, &mut octagon, instance.constraint);
    let time = clock
        .elapsed()
        .saturating_sub(closer.arithmetic.passing.unwrap_or_default());
    match outcome {
        Ok(()) => {
            // A timed closure has longer calls, and takes the place of the first if it is worse.
            if !is_timed || unsound(&octagon, &instance.expected) > row.unsound {
                record_result(row, &octagon, &instance.expected);
            }
            Ok(Some(time.as_secs_f64() * 1e3))
        }
        Err(Stop::Failed(failure)) => {
            let when = if is_timed { " while it was timed" } else { "" };
            row.failure = Some(format!("{failure}{when}"));
            Ok(None)
        }
        Err(Stop::Error(error)) => Err(error),
    }
}

/// The entries of `result` that are below the exact ones, or NaN.
fn unsound(result: &Octagon<f64>, expected: &Octagon<f64>) -> usize {
    let pairs = result.entries.iter().zip(&expected.entries);
    pairs
        .filter(|(result, expected)| result.is_nan() || result < expected)
        .count()
}

fn record_result(row: &mut OctagonRow, result: &Octagon<f64>, expected: &Octagon<f64>) {
    let mut slacks = Vec::new();
    let mut bytes = Vec::new();
    for (&entry, &exact) in result.entries.iter().zip(&expected.entries) {
        if entry >= exact && exact.is_finite() {
            slacks.push(steps_between(entry, exact));
        }
        // All NaNs hash alike, and so do both zeros.
        let bits = if entry.is_nan() {
            u64::MAX
        } else {
            (entry + 0.0).to_bits()
        };
        bytes.extend(bits.to_le_bytes());
    }
    slacks.sort_unstable();
    row.entries = result.entries.len();
    row.unsound = unsound(result, expected);
    row.slack_median = slacks.get(slacks.len() / 2).copied();
    row.slack_max = slacks.last().copied();
    row.digest = format!("{:016x}", fingerprint(&bytes));
}
