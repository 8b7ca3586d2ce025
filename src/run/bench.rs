//! One thread's work on a chunk of samples.

use cpu_time::ThreadTime;

use super::{Plan, RunError, Trial};
use crate::{
    backends::{Evaluation, Evaluator, KernelKind},
    inputs::{Effort, Sampler, Samples},
    judge::{Digest, Judge, Tally},
    results::Phases,
};

/// What a thread keeps from chunk to chunk.
pub struct Bench<'a> {
    plan: &'a Plan,
    /// One for each backend of the plan.
    pub evaluators: Vec<Evaluator<'a>>,
    /// How each evaluates the current expression; nothing if it cannot.
    pub kernels: Vec<Option<KernelKind>>,
    judge: Judge,
    pub samples: Samples,
    /// The current trial, and its samples' source.
    current: Option<(Trial, Sampler)>,
}

/// What came of a chunk.
pub struct Outcome {
    /// For each backend; nothing if it was not asked.
    pub tallies: Vec<Option<Tally>>,
    pub inputs: Digest,
    pub effort: Effort,
    pub seconds: Phases,
}

impl<'a> Bench<'a> {
    pub fn new(plan: &'a Plan) -> Result<Self, RunError> {
        let evaluators = plan
            .backends
            .iter()
            .map(|backend| Evaluator::new(backend, plan.path).map_err(RunError::of_backend(backend)));
        Ok(Self {
            plan,
            evaluators: evaluators.collect::<Result<_, _>>()?,
            kernels: Vec::new(),
            judge: Judge::new(plan.path),
            samples: Samples::default(),
            current: None,
        })
    }

    /// Turns to `trial`, and draws the first `rows` samples of `chunk`.
    pub fn draw(&mut self, trial: Trial, chunk: u64, rows: usize) -> Result<Effort, RunError> {
        let expression = &self.plan.entries[trial.index].expression;
        let sampler = match &mut self.current {
            Some((current, sampler)) if *current == trial => sampler,
            stale => {
                self.kernels =
                    self.evaluators.iter_mut().map(|evaluator| evaluator.prepare(&expression.program)).collect();
                &mut stale.insert((trial, self.plan.sampler(trial)?)).1
            }
        };
        sampler.fill(chunk, rows, &mut self.samples).map_err(RunError::of_expression(expression))
    }

    /// Draws as [`Self::draw`] does, and judges the backends that are `asked`.
    pub fn judge(&mut self, trial: Trial, chunk: u64, rows: usize, asked: &[bool]) -> Result<Outcome, RunError> {
        let mut clock = ThreadTime::now();
        let mut lap = || {
            let now = ThreadTime::now();
            now.duration_since(std::mem::replace(&mut clock, now)).as_secs_f64()
        };
        let mut seconds = Phases::default();
        let mut effort = self.draw(trial, chunk, rows)?;
        seconds.inputs_and_fast_tier = lap();

        let spared = self.samples.without_cut_off();
        let operands = spared.operands(0..rows);
        let mut evaluations: Vec<Option<&Evaluation>> = Vec::new();
        for (evaluator, &is_asked) in self.evaluators.iter_mut().zip(asked) {
            let backend = evaluator.backend();
            let evaluation = is_asked
                .then(|| evaluator.evaluate(&operands, rows))
                .transpose()
                .map_err(RunError::of_backend(backend))?;
            match evaluation.and_then(|evaluation| evaluation.worker_time) {
                Some(time) => {
                    (seconds.backends, seconds.transfer) =
                        (seconds.backends + time.as_secs_f64(), seconds.transfer + lap())
                }
                None => seconds.backends += lap(),
            }
            evaluations.push(evaluation);
        }

        let oracle = &mut self.current.as_mut().expect("samples were drawn").1.oracle;
        let answered: Vec<&Evaluation> = evaluations.iter().flatten().copied().collect();
        let expression = &self.plan.entries[trial.index].expression;
        effort.exact_for_verdicts +=
            self.judge.consult(&self.samples, &answered, oracle).map_err(RunError::of_expression(expression))?;
        seconds.exact_tier = lap();

        let tallies =
            evaluations.iter().map(|evaluation| Some(self.judge.tally(&self.samples, (*evaluation)?))).collect();
        let inputs = self.plan.path.vectorize(
            #[inline(always)]
            || Digest::of_inputs(&self.samples),
        );
        seconds.statistics = lap();
        Ok(Outcome { tallies, inputs, effort, seconds })
    }
}
