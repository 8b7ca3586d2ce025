//! Judging all samples of one trial.

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use rayon::ThreadPool;

use super::{
    Plan, RunError, Trial,
    bench::{Bench, Outcome},
    checkup::{Checkup, Patience},
    query_file::{QueryFile, Retained},
};
use crate::{
    backends::{Failure, MAX_HANGS},
    inputs::{CHUNK, Effort},
    judge::{Digest, Tally},
    parallel::in_order,
    results::Phases,
};

/// One backend's part in a trial.
#[derive(Debug, Default)]
pub struct Record {
    pub tally: Tally,
    /// The samples that the tally covers.
    covered: u64,
    /// Why it is not asked any more, if so.
    pub given_up: Option<String>,
}

/// All that came of a trial.
#[derive(Debug, Default)]
pub struct Judged {
    /// For each backend; nothing if it lacks an operator.
    pub records: Vec<Option<Record>>,
    pub inputs: Digest,
    pub effort: Effort,
    pub seconds: Phases,
}

/// The threads that work on one expression.
pub struct Crew<'a> {
    pub plan: &'a Plan,
    pub pool: &'a ThreadPool,
    pub benches: Vec<Bench<'a>>,
    pub checkups: &'a [Checkup],
}

impl Crew<'_> {
    /// Judges `trial`, and calls `advance` with the samples of each chunk.
    ///
    /// Chunks are merged in order, and whether a backend is given up depends on earlier chunks alone. What a thread has
    /// meanwhile worked out for it is dropped. So the result is the same for any number of threads.
    pub fn judge(
        &mut self,
        trial: Trial,
        queries: &mut QueryFile,
        advance: impl Fn(u64) + Sync,
    ) -> Result<Judged, RunError> {
        let plan = self.plan;
        let mut judged = Judged { records: self.probe(trial)?, ..Judged::default() };
        let is_wanted = |record: &Option<Record>| record.as_ref().is_some_and(|record| record.given_up.is_none());
        let wanted: Vec<AtomicBool> = judged.records.iter().map(|record| is_wanted(record).into()).collect();

        let total = trial.samples;
        let chunks = (0..total).step_by(CHUNK).map(|first| first..total.min(first + CHUNK as u64));
        let work = |bench: &mut Bench, samples: Range<u64>| {
            let asked: Vec<bool> = wanted.iter().map(|wanted| wanted.load(Relaxed)).collect();
            let outcome =
                bench.judge(trial, samples.start / CHUNK as u64, (samples.end - samples.start) as usize, &asked)?;
            let retained = (samples.start < plan.settings.queries).then(|| Retained::of(bench));
            Ok((samples, outcome, retained))
        };
        in_order(self.pool, &mut self.benches, chunks, work, |(samples, outcome, retained)| {
            if let Some(retained) = retained {
                queries.write_chunk(&retained, &judged.records.iter().map(is_wanted).collect::<Vec<_>>())?;
            }
            judged.merge(&samples, outcome);
            wanted.iter().zip(&judged.records).for_each(|(wanted, record)| wanted.store(is_wanted(record), Relaxed));
            advance(samples.end - samples.start);
            Ok::<_, RunError>(())
        })?;
        Ok(judged)
    }

    /// The record that each backend starts with: given up, if it fails on one sample after another from the first on.
    fn probe(&mut self, trial: Trial) -> Result<Vec<Option<Record>>, RunError> {
        let (plan, bench) = (self.plan, &mut self.benches[0]);
        bench.draw(trial, 0, 1)?;
        let mut records = Vec::new();
        for (slot, checkup) in self.checkups.iter().enumerate() {
            let mut record =
                bench.kernels[slot].map(|_| Record { given_up: checkup.abandoned.clone(), ..Record::default() });
            if let Some(record) = record.as_mut().filter(|record| record.given_up.is_none()) {
                *record = probe_backend(plan, bench, trial, slot)?.unwrap_or_default();
            }
            records.push(record);
        }
        Ok(records)
    }
}

/// The record of the failures that used up our patience; nothing if a result came first.
fn probe_backend(plan: &Plan, bench: &mut Bench, trial: Trial, slot: usize) -> Result<Option<Record>, RunError> {
    let (mut patience, mut tally) = (Patience::default(), Tally::default());
    let rows = trial.samples.saturating_sub(1).min(Patience::SAMPLES as u64) as usize;
    // In batches that double, since each one with a failure costs a process.
    let mut batch = 0..rows.min(1);
    while !batch.is_empty() {
        if batch.end > bench.samples.rows() {
            bench.draw(trial, 0, rows)?;
        }
        let spared = bench.samples.without_cut_off();
        let operands = spared.operands(batch.clone());
        let evaluation = bench.evaluators[slot]
            .evaluate(&operands, batch.len())
            .map_err(RunError::of_backend(&plan.backends[slot]))?;
        if evaluation.failures.iter().filter(|&&(_, failure)| failure != Failure::CutOff).count() < batch.len() {
            break;
        }
        for (row, &(_, failure)) in batch.clone().zip(&evaluation.failures) {
            tally.fail(row as u64, bench.samples.inputs(row), failure);
            if patience.runs_out_with(failure) {
                let reason = format!("it failed on each of the first {} samples ({failure})", row + 1);
                return Ok(Some(Record { tally, covered: row as u64 + 1, given_up: Some(reason) }));
            }
        }
        batch = batch.end..rows.min(2 * batch.end);
    }
    Ok(None)
}

impl Judged {
    fn merge(&mut self, samples: &Range<u64>, outcome: Outcome) {
        self.inputs.merge(&outcome.inputs);
        self.effort += outcome.effort;
        self.seconds.merge(outcome.seconds);
        for (record, tally) in self.records.iter_mut().zip(outcome.tallies) {
            let Some(record) = record else { continue };
            match tally.filter(|_| record.given_up.is_none()) {
                Some(tally) => record.tally.merge(tally),
                None => record.tally.give_up(record.covered..samples.end),
            }
            record.covered = samples.end;
            if record.tally.hangs() >= MAX_HANGS {
                record.given_up.get_or_insert_with(|| format!("it hung on {MAX_HANGS} samples or more"));
            }
        }
    }
}
