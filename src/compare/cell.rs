//! One backend on one expression, in two runs.

use std::collections::HashMap;

use serde::Serialize;

use super::CompareError;
use crate::{
    inputs::InputKind,
    judge::{Blocks, Location, Verdict},
    results::{CorrectnessRow, DigestRow, ExpressionRecord, InputRow, Results, Settings, WidthRow},
};

/// An expression, a kind of inputs and a backend.
pub(super) type Key<'a> = (&'a str, InputKind, &'a str);

/// What two runs are compared on.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    /// The backend.
    pub backend: String,
    /// The expression.
    pub expression: String,
    /// The kind of inputs.
    pub inputs: InputKind,
    /// The reference, and the other run.
    pub platforms: [String; 2],
}

impl Pair {
    /// The expression, and the kind of inputs unless that is the usual one.
    pub fn subject(&self) -> String {
        self.inputs.qualify(&self.expression)
    }
}

/// Bits that differ.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// Where.
    #[serde(flatten)]
    pub pair: Pair,
    /// A sample on which they do, if one can be named.
    pub sample: Option<u64>,
    /// The first and the last of some samples, on at least one of which they do.
    pub among: [u64; 2],
    /// The command that shows `sample` on each of the two platforms.
    pub commands: Option<[String; 2]>,
}

/// Verdicts that differ.
#[derive(Clone, Debug, Serialize)]
pub struct VerdictChange {
    /// Where.
    #[serde(flatten)]
    pub pair: Pair,
    /// Whether the backend is correct there, on each platform.
    pub correct: [bool; 2],
    /// The verdicts on each, in words.
    pub verdicts: [String; 2],
}

/// Median widths that differ.
#[derive(Clone, Debug, Serialize)]
pub struct WidthShift {
    /// Where.
    #[serde(flatten)]
    pub pair: Pair,
    /// The median on each platform.
    pub ulps_median: [u64; 2],
}

/// A run's rows by their keys.
pub(super) struct Index<'a> {
    pub run: &'a Results,
    expressions: HashMap<&'a str, &'a ExpressionRecord>,
    inputs: HashMap<(&'a str, InputKind), (&'a InputRow, Blocks)>,
    cells: HashMap<Key<'a>, (&'a DigestRow, &'a CorrectnessRow, Blocks)>,
    widths: HashMap<Key<'a>, &'a WidthRow>,
}

impl<'a> Index<'a> {
    pub fn new(run: &'a Results) -> Result<Self, CompareError> {
        let damaged = |expression: &str| {
            CompareError::Damaged(run.name.clone(), format!("its rows on `{expression}` do not fit its manifest"))
        };
        let Settings { samples, hard_samples, loop_samples, .. } = run.manifest.settings;
        let limits = run.manifest.backends.iter().filter_map(|record| record.sample_limit);
        let sizes = Vec::from_iter(limits.chain([samples, hard_samples]).chain(loop_samples));
        let blocks = |text: &str, count| {
            text.parse().ok().filter(|blocks: &Blocks| sizes.contains(&count) && blocks.fits(count))
        };
        let mut index = Self {
            run,
            expressions: run.manifest.expressions.iter().map(|record| (record.name.as_str(), record)).collect(),
            inputs: HashMap::new(),
            cells: HashMap::new(),
            widths: run.widths.iter().map(|row| ((&*row.expression, row.inputs, &*row.backend), row)).collect(),
        };
        for row in &run.inputs {
            let blocks = blocks(&row.blocks, row.samples).filter(|_| index.expressions.contains_key(&*row.expression));
            index.inputs.insert((&row.expression, row.inputs), (row, blocks.ok_or_else(|| damaged(&row.expression))?));
        }
        // A run writes these two tables in step.
        for (row, counts) in run.digests.iter().zip(&run.correctness) {
            let blocks =
                blocks(&row.blocks, row.samples).filter(|_| index.inputs.contains_key(&(&row.expression, row.inputs)));
            index.cells.insert(
                (&row.expression, row.inputs, &row.backend),
                (row, counts, blocks.ok_or_else(|| damaged(&row.expression))?),
            );
        }
        Ok(index)
    }

    pub fn cell(&self, key: Key<'a>) -> Option<Cell<'_>> {
        let (digest, counts, blocks) = self.cells.get(&key)?;
        Some(Cell {
            run: self.run,
            record: self.expressions[key.0],
            digest,
            counts,
            blocks,
            width: self.widths.get(&key).copied(),
        })
    }
}

/// Where two fingerprints differ within the samples that they share. Each is a count of samples, a total and blocks.
fn locate(ours: (u64, &str, &Blocks), theirs: (u64, &str, &Blocks)) -> Option<Location> {
    let shared = Blocks::shared_samples(ours.0, theirs.0);
    ours.2
        .difference(theirs.2, shared)
        .or_else(|| (ours.0 == theirs.0 && ours.1 != theirs.1).then_some(Location::Among(0..shared)))
}

/// Fails unless any two runs gave each expression that they share the same inputs.
pub(super) fn check_inputs(indices: &[Index]) -> Result<(), CompareError> {
    for (ours, theirs) in
        indices.iter().enumerate().flat_map(|(at, ours)| indices[at + 1..].iter().map(move |theirs| (ours, theirs)))
    {
        let refuse = |reason: String| Err(CompareError::Inputs(ours.run.name.clone(), theirs.run.name.clone(), reason));
        let (our_options, their_options) = (&ours.run.manifest.settings, &theirs.run.manifest.settings);
        if our_options.seed != their_options.seed {
            return refuse(format!("their seeds differ ({} and {})", our_options.seed, their_options.seed));
        }
        for row in &ours.run.inputs {
            let key @ (name, _) = (row.expression.as_str(), row.inputs);
            let ((_, our_blocks), Some((other, their_blocks))) = (&ours.inputs[&key], theirs.inputs.get(&key)) else {
                continue;
            };
            if ours.expressions[name].definition != theirs.expressions[name].definition {
                return refuse(format!("they define `{name}` differently, so its inputs differ"));
            }
            if locate((row.samples, &row.digest, our_blocks), (other.samples, &other.digest, their_blocks)).is_some() {
                return refuse(format!("the inputs of `{name}` differ, although the seed and the definition do not"));
            }
        }
    }
    Ok(())
}

/// What one run has on a key.
pub(super) struct Cell<'a> {
    run: &'a Results,
    record: &'a ExpressionRecord,
    digest: &'a DigestRow,
    counts: &'a CorrectnessRow,
    blocks: &'a Blocks,
    width: Option<&'a WidthRow>,
}

impl Cell<'_> {
    pub fn samples(&self) -> u64 {
        self.digest.samples
    }

    /// Whether the backend gave any bounds.
    pub fn has_results(&self) -> bool {
        self.counts.failed < self.samples()
    }

    fn pair(&self, other: &Self) -> Pair {
        let DigestRow { backend, expression, inputs, .. } = self.digest;
        Pair {
            backend: backend.clone(),
            expression: expression.clone(),
            inputs: *inputs,
            platforms: [self, other].map(|cell| cell.run.name.clone()),
        }
    }

    pub fn difference(&self, other: &Self) -> Option<Difference> {
        let [ours, theirs] =
            [self, other].map(|cell| (cell.samples(), cell.digest.results_digest.as_str(), cell.blocks));
        let (sample, among) = match locate(ours, theirs)? {
            Location::Sample(sample) => (Some(sample), [sample; 2]),
            Location::Among(samples) => (None, [samples.start, samples.end - 1]),
        };
        let commands = sample.map(|sample| {
            [self, other].map(|cell| {
                cell.run.manifest.replay(
                    cell.record,
                    cell.digest.inputs,
                    &cell.digest.backend,
                    (sample, cell.samples()),
                )
            })
        });
        Some(Difference { pair: self.pair(other), sample, among, commands })
    }

    /// The verdicts other than `enclosed` among the first `shared` samples, with their counts if those are all samples.
    fn faults(&self, shared: u64, is_whole: bool) -> Vec<(Verdict, Option<u64>)> {
        let CorrectnessRow { expression, inputs, backend, .. } = self.counts;
        let witnesses = self
            .run
            .violations
            .iter()
            .filter(|row| (&row.expression, &row.inputs, &row.backend) == (expression, inputs, backend));
        let occurs = |verdict| witnesses.clone().any(|row| row.verdict == verdict && row.sample < shared);
        self.counts
            .faults()
            .filter(|&(verdict, count)| count > self.samples() - shared || occurs(verdict))
            .map(|(verdict, count)| (verdict, is_whole.then_some(count)))
            .collect()
    }

    pub fn verdict_change(&self, other: &Self) -> Option<VerdictChange> {
        let shared = Blocks::shared_samples(self.samples(), other.samples());
        let faults = [self, other].map(|cell| cell.faults(shared, self.samples() == other.samples()));
        let in_words = |faults: &Vec<(Verdict, Option<u64>)>| {
            let words = faults.iter().map(|(verdict, count)| {
                format!("{} {verdict}", count.map_or("some".into(), |count| count.to_string()))
            });
            if faults.is_empty() { "all enclosed".into() } else { Vec::from_iter(words).join(", ") }
        };
        (faults[0] != faults[1]).then(|| VerdictChange {
            pair: self.pair(other),
            correct: faults.each_ref().map(|faults| !faults.iter().any(|(verdict, _)| verdict.is_wrong())),
            verdicts: faults.each_ref().map(in_words),
        })
    }

    /// Medians of different samples would differ by chance, so only runs of one size are compared.
    pub fn width_shift(&self, other: &Self) -> Option<WidthShift> {
        let ulps_median = [self.width?.ulps_median, other.width?.ulps_median];
        (self.samples() == other.samples() && ulps_median[0] != ulps_median[1])
            .then(|| WidthShift { pair: self.pair(other), ulps_median })
    }
}
