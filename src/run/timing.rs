//! Timing, on one thread while nothing else of ours runs.
//!
//! A kernel stores each result behind a call that the compiler cannot see through, so no work can
//! be dropped.

use std::{iter, time::Duration};

use super::{
    Plan, RunError,
    chunk::ChunkRunner,
    timed_samples::TimedSamples,
    timing_faults::{Known, TimingJudge},
};
use crate::{
    backends::{BackendError, Evaluator, FailedCall, KernelKind, Repeats},
    expression::Program,
    inputs::CHUNK,
    judge::first_ordinary_refusal,
    results::{TimingMode, TimingRow, ViolationRow},
    stopwatch::Rounds,
};

const ROUNDS: Rounds = Rounds {
    warm_up: 3,
    measured: 5,
};
/// How long a quick round should take.
const ROUND: Duration = Duration::from_micros(1_500);
/// The fewest and the most distinct inputs of a quick round. Between the two, a round meets no
/// input twice.
const FEWEST_INPUTS: usize = 256;
const MOST_INPUTS: usize = 8 * CHUNK;
/// The most doubles in the inputs, for expressions with very many variables.
const MAX_DOUBLES: usize = 1 << 20;
/// About the most failures that finding those inputs may cost.
const MAX_FAILURES: usize = 256;
const PAPER_INPUTS: usize = 1_000;
const PAPER_REPEATS: usize = 10_000;

/// A backend that is being timed on one expression.
struct Timer<'a, 'b> {
    evaluator: &'a mut Evaluator<'b>,
    program: &'a Program,
    kernel: KernelKind,
    known: Known,
}

impl Timer<'_, '_> {
    /// Those of the first `rows` of `all` on which it does not fail.
    fn without_failures(
        &mut self,
        all: &TimedSamples,
        rows: usize,
        judge: &mut TimingJudge,
    ) -> Result<TimedSamples, BackendError> {
        let tried = all.pick(0..rows.min(all.rows()));
        if tried.rows() == 0 {
            return Ok(tried);
        }
        self.evaluator.evaluate(&tried.operands(), tried.rows())?;
        let evaluation = self.evaluator.evaluation();
        if !self.known.breaks_down {
            let breakdown = evaluation
                .failures
                .iter()
                .find(|(_, failure)| failure.is_breakdown())
                .map(|&(row, _)| row);
            let refusal = first_ordinary_refusal(self.evaluator, self.program, &tried.operands())?;
            if let Some(row) = breakdown.or(refusal) {
                self.known.breaks_down = true;
                let failure = evaluation.failure(row).expect("it failed there");
                judge.report(self.evaluator.backend(), (&tried, row), Err(failure))?;
            }
        }
        Ok(tried.pick((0..tried.rows()).filter(|&row| evaluation.failure(row).is_none())))
    }

    /// The nanoseconds for one evaluation; nothing if there is none to time, or the library fails.
    fn time(
        &mut self,
        timed: &TimedSamples,
        repeats: Repeats,
        judge: &mut TimingJudge,
    ) -> Result<Option<f64>, BackendError> {
        if timed.rows() == 0 {
            return Ok(None);
        }
        let backend = self.evaluator.backend();
        let time = match self
            .evaluator
            .time(&timed.operands(), timed.rows(), repeats)?
        {
            Ok(time) => time,
            Err(FailedCall { rows, failure }) => {
                judge.report(backend, (timed, rows.start), Err(failure))?;
                return Ok(None);
            }
        };
        let results = &self.evaluator.evaluation().bounds;
        if !self.known.is_wrong
            && let Some(row) = judge.first_wrong(timed, results)
        {
            self.known.is_wrong = true;
            judge.report(backend, (timed, row), Ok(results.get(row)))?;
        }
        Ok(Some(
            time.as_nanos() as f64 / (timed.rows() * repeats.passes) as f64,
        ))
    }
}

/// What one backend does in a round.
enum Round {
    /// So many passes over distinct inputs.
    Quick(TimedSamples, Repeats),
    /// Each input so many times in a row.
    Paper(TimedSamples, usize),
}

impl Round {
    fn plan(
        mode: TimingMode,
        all: &TimedSamples,
        timer: &mut Timer,
        judge: &mut TimingJudge,
    ) -> Result<Option<Self>, BackendError> {
        if mode == TimingMode::Paper {
            let inputs = timer.without_failures(all, PAPER_INPUTS, judge)?;
            return Ok(
                (inputs.rows() > 0).then_some(Self::Paper(inputs, PAPER_REPEATS / ROUNDS.measured))
            );
        }
        let few = timer.without_failures(all, FEWEST_INPUTS, judge)?;
        let Some(guess) = timer.time(&few, Repeats::ONCE, judge)? else {
            return Ok(None);
        };
        let evaluations = (ROUND.as_nanos() as f64 / guess.max(0.1)) as usize;
        let failures = FEWEST_INPUTS.min(all.rows()) - few.rows();
        let affordable = (FEWEST_INPUTS * MAX_FAILURES)
            .checked_div(failures)
            .unwrap_or(usize::MAX);
        let inputs =
            timer.without_failures(all, evaluations.min(affordable).max(FEWEST_INPUTS), judge)?;
        let passes = (evaluations / inputs.rows().max(1)).max(1);
        Ok(Some(Self::Quick(
            inputs,
            Repeats {
                passes,
                singly: mode == TimingMode::Single,
            },
        )))
    }

    fn evaluations(&self) -> usize {
        match self {
            Self::Quick(inputs, repeats) => inputs.rows() * repeats.passes,
            Self::Paper(inputs, repeats) => inputs.rows() * repeats,
        }
    }

    fn time(
        &self,
        timer: &mut Timer,
        is_warm_up: bool,
        judge: &mut TimingJudge,
    ) -> Result<Option<f64>, BackendError> {
        match *self {
            Self::Quick(ref inputs, repeats) => timer.time(inputs, repeats, judge),
            Self::Paper(ref inputs, _) if is_warm_up => timer.time(inputs, Repeats::ONCE, judge),
            Self::Paper(ref inputs, repeats) => {
                let time = |row| {
                    timer.time(
                        &inputs.pick(iter::repeat_n(row, repeats)),
                        Repeats::ONCE,
                        judge,
                    )
                };
                let sum = (0..inputs.rows())
                    .map(time)
                    .sum::<Result<Option<f64>, _>>()?;
                Ok(sum.map(|sum| sum / inputs.rows() as f64))
            }
        }
    }
}

/// Times each backend of which something is `known` on the expression with this index. Returns too
/// what went wrong meanwhile. A backend that fails in a timed call gets no row.
pub(super) fn time(
    plan: &Plan,
    runner: &mut ChunkRunner,
    index: usize,
    known: &[Option<Known>],
) -> Result<(Vec<TimingRow>, Vec<ViolationRow>), RunError> {
    let expression = &plan.entries[index].expression;
    let trial = plan.trials(index)[0];
    let rows = match plan.settings.timing {
        TimingMode::Paper => PAPER_INPUTS,
        _ if expression.program.has_loop() => FEWEST_INPUTS,
        _ => MOST_INPUTS.min(MAX_DOUBLES / expression.variables.len().max(1)),
    };
    let all = TimedSamples::draw(runner, trial, rows)?;
    let kernels = runner.kernels.clone();
    let (oracle, evaluators) = runner.oracle_and_evaluators();
    let mut judge = TimingJudge::new(plan, trial, oracle);
    let mut timers = Vec::new();
    for ((evaluator, kernel), &known) in evaluators.iter_mut().zip(kernels).zip(known) {
        let Some((kernel, known)) = kernel.zip(known) else {
            continue;
        };
        let backend_error = RunError::of_backend(evaluator.backend());
        evaluator.forget();
        let mut timer = Timer {
            evaluator,
            program: &expression.program,
            kernel,
            known,
        };
        let round = Round::plan(plan.settings.timing, &all, &mut timer, &mut judge)
            .map_err(backend_error)?;
        if let Some(round) = round {
            timers.push((timer, round));
        }
    }
    let times = ROUNDS.take_turns(&mut timers, |(timer, round), is_warm_up| {
        round
            .time(timer, is_warm_up, &mut judge)
            .map_err(RunError::of_backend(timer.evaluator.backend()))
    })?;
    let rows = timers.into_iter().zip(times).filter_map(
        |(
            (
                Timer {
                    evaluator, kernel, ..
                },
                round,
            ),
            times,
        )| {
            let [ns_median, ns_min, ns_mean, ns_stddev] = times?;
            let expression = expression.name.clone();
            let backend = evaluator.backend().name.clone();
            let iterations = (round.evaluations() * ROUNDS.measured) as u64;
            Some(TimingRow {
                expression,
                backend,
                kernel,
                ns_median,
                ns_min,
                ns_mean,
                ns_stddev,
                iterations,
            })
        },
    );
    Ok((rows.collect(), judge.faults))
}
