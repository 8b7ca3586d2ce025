//! Looks on purpose for inputs on which a backend misses or is wide, or on which plain doubles are far off.

mod breeding;
mod candidates;
mod slope;

pub use self::breeding::Strategy;
use self::{breeding::Population, candidates::Candidates, slope::Slope};
use crate::{
    backends::{Backend, BackendError, Evaluation, Evaluator, Failure, MAX_HANGS},
    explain::{Question, Steps, error_in_bits, error_in_ulps},
    expression::Expression,
    inputs::{InputKind, SampleError, Sampler},
    judge::Verdict,
    numeric::{Bounds, SimdPath},
    oracle::{Certainty, ExactTier, FastKernels, Oracle, Overflow, Truth},
};

/// The candidates that are evaluated at once.
const GENERATION: usize = 512;
/// Those of them that the exact tier looks at on mere suspicion. A search crowds where the fast tier can tell little.
const SECOND_OPINIONS: usize = 8;

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    /// A result that misses or is empty.
    Miss(&'a Backend),
    /// The widest result, or a miss if one turns up.
    Width(&'a Backend),
    /// The greatest error of plain doubles.
    Error,
}

impl<'a> Goal<'a> {
    /// The backend that it is about.
    pub fn backend(self) -> Option<&'a Backend> {
        match self {
            Self::Miss(backend) | Self::Width(backend) => Some(backend),
            Self::Error => None,
        }
    }

    /// Whether that backend, if any, can evaluate `expression`.
    pub fn suits(self, expression: &Expression) -> bool {
        self.backend().is_none_or(|backend| backend.kernel_for(&expression.program).is_some())
    }
}

/// How to look.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How candidates are chosen.
    pub strategy: Strategy,
    /// How many, valid or not.
    pub budget: u64,
    /// What they are drawn from.
    pub seed: u64,
    /// The instructions of the oracle and of our own backends.
    pub path: SimdPath,
}

/// Why a search stopped.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// The expression has no samples.
    #[error(transparent)]
    Samples(#[from] SampleError),
    /// The backend cannot be run.
    #[error(transparent)]
    Backend(#[from] BackendError),
}

/// What a search found. The exact tier has confirmed `miss` and `record`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The candidates that it tried. It stops at a miss, and once the backend has hung too often.
    pub evaluations: u64,
    /// The valid ones among them.
    pub valid: u64,
    /// Those that were left out since a loop is cut off.
    pub cut_off: u64,
    /// Those that were left out since the fast tier could not show them valid, and the exact one is too slow for all.
    pub unchecked: u64,
    /// The valid ones on which the backend failed.
    pub failed: u64,
    /// Inputs on which the result misses or is empty.
    pub miss: Option<Vec<f64>>,
    /// Whether that takes the search's other candidates, in the same call or in earlier ones.
    pub miss_needs_search: bool,
    /// Inputs on which one operation did not hold the range on its operands, whatever became of the result.
    pub suspect: Option<Vec<f64>>,
    /// The greatest width or error in ulps, and its inputs.
    pub record: Option<(u64, Vec<f64>)>,
}

/// Searches the valid inputs of `expression`, which `goal` [suits](Goal::suits).
pub fn search(expression: &Expression, goal: Goal, options: Options) -> Result<Outcome, SearchError> {
    let Options { strategy, budget, seed, path } = options;
    let evaluator = goal.backend().map(|backend| Evaluator::new(backend, path)).transpose()?;
    let has_slope = matches!(goal, Goal::Miss(backend) if backend.has_all(&expression.program));
    let mut sampler = Sampler::new(expression, InputKind::Uniform, seed, Some(FastKernels::on(path)))?;
    // A run's first samples join the first generation, in case no other candidate is valid.
    let (first_samples, _) = sampler.trial()?;
    let mut population = Population::new(strategy, &sampler.ranges, seed, &first_samples);
    let mut search = Search {
        expression,
        steps: Steps::of(expression),
        oracle: sampler.oracle,
        exact: ExactTier::new(&expression.program, Overflow::Refused),
        evaluator,
        slope: (has_slope && strategy != Strategy::Random).then(|| Slope::new(path)),
        wants_width: matches!(goal, Goal::Width(_)),
        hangs: 0,
        outcome: Outcome::default(),
    };
    let budget = if expression.program.is_constant() { 1 } else { budget };
    while search.outcome.evaluations < budget && search.outcome.miss.is_none() && search.hangs < MAX_HANGS {
        let generation = population.propose((budget - search.outcome.evaluations).min(GENERATION as u64) as usize);
        search.outcome.evaluations += generation.len() as u64;
        let candidates = Candidates::screen(generation, &mut search.oracle);
        search.outcome.valid += candidates.rows() as u64;
        search.outcome.cut_off += candidates.cut_off;
        search.outcome.unchecked += candidates.unchecked;
        let scores = search.score(&candidates)?;
        population.select(scores.into_iter().zip(candidates.points), search.slope.is_some());
    }
    search.outcome.miss_needs_search = !search.miss_recurs()?;
    Ok(search.outcome)
}

struct Search<'a> {
    expression: &'a Expression,
    steps: Steps,
    oracle: Oracle,
    exact: ExactTier,
    evaluator: Option<Evaluator<'a>>,
    slope: Option<Slope>,
    wants_width: bool,
    hangs: u64,
    outcome: Outcome,
}

impl Search<'_> {
    /// The fitness of each candidate.
    fn score(&mut self, candidates: &Candidates) -> Result<Vec<f64>, BackendError> {
        let rows = candidates.rows();
        let evaluator = match &mut self.evaluator {
            _ if rows == 0 => return Ok(Vec::new()),
            None => return Ok(self.score_errors(candidates)),
            Some(evaluator) => evaluator,
        };
        evaluator.prepare(&self.expression.program);
        let mut whole = evaluator.evaluate(&candidates.operands(), rows)?.clone();
        whole.adopt_wrong_results(|row, bounds| {
            Verdict::of(bounds, None, Truth::within(candidates.brackets.get(row))).is_wrong()
        });
        let failures = || whole.failures.iter().filter(|&&(_, failure)| failure != Failure::CutOff);
        self.outcome.failed += failures().count() as u64;
        self.hangs += failures().filter(|&&(_, failure)| failure == Failure::Hang).count() as u64;

        let mut scores = vec![0.0; rows];
        if let Some(slope) = self.slope.as_mut().filter(|_| self.hangs < MAX_HANGS) {
            let (columns, _) = self.steps.with_backend(evaluator, &candidates.operands(), rows)?;
            let suspect = slope.score(&self.steps, &columns, &whole, &candidates.brackets, &mut scores);
            self.outcome.suspect = self.outcome.suspect.take().or(suspect.map(|row| candidates.points[row].clone()));
        }
        self.look_for_a_miss(candidates, &whole);
        if self.wants_width {
            let widths =
                Vec::from_iter(whole.bounds.iter().map(|bounds| if bounds.is_empty() { 0 } else { bounds.ulps() }));
            let widest = (0..rows).max_by_key(|&row| widths[row]).filter(|&row| self.is_record(widths[row]));
            if let Some(row) = widest.filter(|&row| self.verdict(candidates, &whole, row) == Verdict::Enclosed) {
                self.outcome.record = Some((widths[row], candidates.points[row].clone()));
            }
            scores = widths.into_iter().map(error_in_bits).collect();
        }
        Ok(scores)
    }

    /// Whether the miss, if there is one, shows again with nothing but its own inputs.
    fn miss_recurs(&mut self) -> Result<bool, BackendError> {
        let (Some(point), Some(evaluator)) = (&self.outcome.miss, &mut self.evaluator) else { return Ok(true) };
        let inputs = Vec::from_iter(point.iter().copied().map(Bounds::point));
        let truth = self.exact.evaluate(point, |_| false).expect("a miss has a value");
        let question = Question::new(evaluator, &self.expression.program, &inputs, truth);
        Ok(question.expect("it has been evaluated").anywhere()?.verdict.is_wrong())
    }

    fn is_record(&self, ulps: u64) -> bool {
        self.outcome.record.as_ref().is_none_or(|&(most, _)| ulps > most)
    }

    /// The exact tier's verdict on one result.
    fn verdict(&mut self, candidates: &Candidates, whole: &Evaluation, row: usize) -> Verdict {
        let (point, bounds) = (&candidates.points[row], whole.bounds.get(row));
        let truth = self.oracle.validate(point).and_then(|_| {
            self.exact.evaluate(point, |truth| bounds.is_empty() || truth.lies_in(bounds) != Certainty::Unknown)
        });
        truth.map_or(Verdict::Undecided, |truth| Verdict::of(bounds, whole.failure(row), truth))
    }

    fn look_for_a_miss(&mut self, candidates: &Candidates, whole: &Evaluation) {
        let rough =
            |row| Verdict::of(whole.bounds.get(row), whole.failure(row), Truth::within(candidates.brackets.get(row)));
        let rows = || (0..candidates.rows()).filter(|&row| whole.failure(row).is_none());
        let doubtful = rows().filter(|&row| rough(row) == Verdict::Undecided).take(SECOND_OPINIONS);
        let mut suspects = rows().filter(|&row| rough(row).is_wrong()).chain(doubtful);
        let miss = suspects.find(|&row| self.verdict(candidates, whole, row).is_wrong());
        self.outcome.miss = miss.map(|row| candidates.points[row].clone());
    }

    /// A bracket gives the least and the greatest that an error may be. Those that may be records are measured exactly.
    fn score_errors(&mut self, candidates: &Candidates) -> Vec<f64> {
        let plain = self.steps.in_doubles(&candidates.operands(), candidates.rows()).pop().unwrap_or_default().lo;
        let limits = |(&plain, Bounds { lo, hi }): (&f64, Bounds)| {
            let [nearest, lo, hi] = [plain.clamp(lo, hi), lo, hi].map(|real| error_in_ulps(plain, real));
            [nearest, lo.max(hi)]
        };
        let mut errors = Vec::from_iter(plain.iter().zip(candidates.brackets.iter()).map(limits));
        let mut rows = Vec::from_iter((0..errors.len()).filter(|&row| self.is_record(errors[row][1])));
        rows.sort_by_key(|&row| std::cmp::Reverse(errors[row][0]));
        // Half go to the surest, and half to the least sure.
        if rows.len() > SECOND_OPINIONS {
            rows.drain(SECOND_OPINIONS / 2..rows.len() - SECOND_OPINIONS / 2);
        }
        for row in rows {
            let point = &candidates.points[row];
            if self.is_record(errors[row][1])
                && let Some(&(_, Some(real))) = self.exact.trace(point, false).as_ref().and_then(|steps| steps.last())
            {
                errors[row][0] = error_in_ulps(plain[row], real);
                if self.is_record(errors[row][0]) && self.oracle.validate(point).is_ok() {
                    self.outcome.record = Some((errors[row][0], point.clone()));
                }
            }
        }
        errors.into_iter().map(|[least, _]| error_in_bits(least)).collect()
    }
}
