//! A run: judges each expression on all threads, then times each on one, saving as it goes.

mod bench;
mod checkup;
mod judging;
mod preview;
mod query_file;
mod saving;
mod timing;

use std::{collections::BTreeMap, time::Instant};

pub use self::preview::Preview;
use self::{bench::Bench, checkup::Checkup, judging::Crew, query_file::QueryFile};
use crate::{
    backends::{Backend, BackendError},
    expression::Expression,
    inputs::{CHUNK, InputKind, SampleError, Sampler},
    numeric::SimdPath,
    oracle::FastKernels,
    queries::Template,
    results::{self, BackendRecord, ExpressionRecord, Folder, Manifest, Platform, ResultsError, Settings, TimingMode},
    suite::Entry,
};

/// Why a run stopped.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// An expression has no samples, or the audit failed on it.
    #[error("expression `{0}`")]
    Expression(String, #[source] SampleError),
    /// A backend cannot be run.
    #[error("backend `{0}`")]
    Backend(String, #[source] BackendError),
    /// The results cannot be saved.
    #[error(transparent)]
    Results(#[from] ResultsError),
    /// The threads cannot be started.
    #[error("cannot start the threads")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl RunError {
    fn of_expression<E: Into<SampleError>>(expression: &Expression) -> impl Fn(E) -> Self {
        |error| Self::Expression(expression.name.clone(), error.into())
    }

    fn of_backend(backend: &Backend) -> impl Fn(BackendError) -> Self {
        |error| Self::Backend(backend.name.clone(), error)
    }
}

/// Follows a run's progress.
pub trait Observer: Sync {
    /// A phase begins, with this much work left.
    fn begin(&self, phase: &'static str, work: u64);
    /// Some of it is done, on this expression.
    fn advance(&self, expression: &str, work: u64);
}

/// What to run.
#[derive(Debug)]
pub struct Plan {
    /// The expressions.
    pub entries: Vec<Entry>,
    /// The backends, all of them available.
    pub backends: Vec<Backend>,
    /// The options that results depend on.
    pub settings: Settings,
    /// The SIMD path of our own code.
    pub path: SimdPath,
    /// The oracle's fast tier, if it is to have one.
    pub kernels: Option<FastKernels>,
    /// The number of threads.
    pub jobs: usize,
}

/// One expression with one kind of inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Trial {
    /// That of the expression.
    index: usize,
    inputs: InputKind,
    samples: u64,
}

impl Plan {
    fn trials(&self, index: usize) -> Vec<Trial> {
        let trials = self.settings.trials(&self.entries[index].expression).into_iter();
        trials.map(|(inputs, samples)| Trial { index, inputs, samples }).collect()
    }

    fn sampler(&self, trial: Trial) -> Result<Sampler, RunError> {
        let expression = &self.entries[trial.index].expression;
        Sampler::new(expression, trial.inputs, self.settings.seed, self.kernels)
            .map_err(RunError::of_expression(expression))
    }

    /// The manifest of this run before it starts. It lists all `known` backends.
    pub fn manifest(&self, known: &[Backend]) -> Manifest {
        let is_selected = |backend: &Backend| self.backends.iter().any(|selected| selected.name == backend.name);
        let record = |Entry { expression, suite, found_with, .. }: &Entry| ExpressionRecord {
            name: expression.name.clone(),
            suite: suite.clone(),
            found_with: found_with.clone(),
            formula: Template::formula(expression),
            definition: format!("{:016x}", expression.definition()),
            other_precisions: expression.other_precisions.clone(),
            series: expression.series.clone(),
            ..ExpressionRecord::default()
        };
        Manifest {
            tool: results::TOOL.into(),
            format_version: results::FORMAT_VERSION,
            complete: false,
            tool_version: env!("CARGO_PKG_VERSION").into(),
            settings: self.settings.clone(),
            platform: Platform::current(),
            backends: known.iter().map(|backend| BackendRecord::new(backend, is_selected(backend))).collect(),
            expressions: self.entries.iter().map(record).collect(),
            cpu_seconds: results::Phases::default(),
            progress: results::Progress::default(),
            checksums: BTreeMap::new(),
        }
    }

    /// Does what `folder` does not have yet.
    pub fn execute(&self, mut folder: Folder, observer: &impl Observer) -> Result<(), RunError> {
        let threads = self.settings.samples.div_ceil(CHUNK as u64).min(self.jobs as u64) as usize;
        let checkups =
            self.backends.iter().map(|backend| Checkup::of(backend, self.path).map_err(RunError::of_backend(backend)));
        let mut crew = Crew {
            plan: self,
            pool: rayon::ThreadPoolBuilder::new().num_threads(threads).build()?,
            benches: (0..threads).map(|_| Bench::new(self)).collect::<Result<_, _>>()?,
            checkups: checkups.collect::<Result<_, _>>()?,
        };
        for (record, checkup) in
            folder.manifest.backends.iter_mut().filter(|record| record.selected).zip(&crew.checkups)
        {
            record.warnings.clone_from(&checkup.warnings);
        }
        self.judge_all(&mut crew, &mut folder, observer)?;
        if self.settings.timing != TimingMode::Off {
            crew.benches.truncate(1);
            self.time_all(&mut crew.benches[0], &mut folder, observer)?;
        }
        Ok(folder.finish()?)
    }

    fn judge_all(&self, crew: &mut Crew, folder: &mut Folder, observer: &impl Observer) -> Result<(), RunError> {
        let left = self.entries.iter().enumerate().skip(folder.manifest.progress.judged);
        let work = |trial: Trial| cost(&self.entries[trial.index].expression).saturating_mul(trial.samples);
        observer.begin(
            "judging",
            left.clone().flat_map(|(index, _)| self.trials(index)).map(work).fold(0, u64::saturating_add),
        );
        for (index, Entry { expression, .. }) in left {
            let mut queries = QueryFile::create(self, &expression.program, folder.queries_path(&expression.name))?;
            for trial in self.trials(index) {
                let advance = |samples| observer.advance(&expression.name, work(Trial { samples, ..trial }));
                let judged = crew.judge(trial, &mut queries, advance)?;
                queries.write_witnesses(&judged)?;
                saving::save(self, trial, &judged, folder)?;
            }
            folder.manifest.progress.judged += 1;
            folder.checkpoint()?;
        }
        Ok(())
    }

    fn time_all(&self, bench: &mut Bench, folder: &mut Folder, observer: &impl Observer) -> Result<(), RunError> {
        let left = self.entries.iter().enumerate().skip(folder.manifest.progress.timed);
        observer.begin("timing", left.len() as u64);
        for (index, Entry { expression, .. }) in left {
            let given_up = &folder.manifest.expressions[index].given_up;
            let wanted: Vec<bool> = self.backends.iter().map(|backend| !given_up.contains_key(&backend.name)).collect();
            let clock = Instant::now();
            folder.append(timing::time(self, bench, index, &wanted)?)?;
            folder.manifest.cpu_seconds.timing += clock.elapsed().as_secs_f64();
            folder.manifest.progress.timed += 1;
            folder.checkpoint()?;
            observer.advance(&expression.name, 1);
        }
        Ok(())
    }
}

/// A rough cost of one sample, for the estimate of the time left.
fn cost(expression: &Expression) -> u64 {
    2 + expression.program.operators().map(|operator| if operator.is_rational() { 1 } else { 5 }).sum::<u64>()
}

#[cfg(test)]
mod tests;
