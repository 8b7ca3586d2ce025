//! Where an expression loses accuracy in plain doubles, and gains width in each backend, over many samples.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use super::{Operation, Steps, error_in_bits, error_in_ulps, identities::Identities};
use crate::{
    backends::{BackendError, Evaluator},
    expression::{Operator, Program},
    inputs::Samples,
    numeric::{Bounds, BoundsColumn, TILE, pieces},
    oracle::{ExactTier, Overflow},
};

/// A step inflates an error if it has this many more bits of it than any operand.
const INFLATION: f64 = 16.0;

/// Some figures in bits.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bits {
    /// The greatest.
    pub max: f64,
    /// Their average.
    pub mean: f64,
    #[serde(skip)]
    count: u64,
}

impl Bits {
    fn add(all: &mut Option<Self>, bits: f64) {
        Self::merge(all, Self { max: bits, mean: bits, count: 1 });
    }

    fn merge(all: &mut Option<Self>, more: Self) {
        let Self { max, mean, count } = all.get_or_insert(Self { count: 0, ..more });
        (*max, *count) = (max.max(more.max), *count + more.count);
        *mean += (more.mean - *mean) * more.count as f64 / *count as f64;
    }
}

/// What one operation does.
#[derive(Clone, Debug, Default, Serialize)]
pub struct StepProfile {
    /// The error of plain doubles when its operands are the doubles nearest to their real values.
    pub local: Option<Bits>,
    /// Their error when all steps are in plain doubles.
    pub accumulated: Option<Bits>,
    /// That error against a reference in which the precision-specific operations are in doubles, if that was asked for.
    pub corrected: Option<Bits>,
    /// For each operand of a sum, the samples on which it is not zero and yet leaves no trace.
    pub absorbed: [u64; 2],
    /// The samples on which it inflates the error.
    pub inflated: u64,
    /// For each backend, the bits by which its width in ulps exceeds that of its widest operand.
    pub growth: BTreeMap<String, Option<Bits>>,
}

/// What each operation of an expression does.
pub struct Profile<'a> {
    program: &'a Program,
    steps: &'a Steps,
    identities: Identities<'a>,
    /// The samples so far.
    pub samples: u64,
    /// The samples that are points with known real values, on which plain doubles were measured.
    pub points: u64,
    /// Those on which a loop is cut off.
    pub cut_off: u64,
    /// For each backend, those on which a step has no result. That step and the later ones do not count for them.
    pub without_result: BTreeMap<String, u64>,
    /// One for each operation.
    pub operations: Vec<StepProfile>,
}

/// A tile of samples: a column for each step.
struct Values {
    /// The doubles nearest to the real values.
    real: Vec<BoundsColumn>,
    plain: Vec<BoundsColumn>,
    rows: usize,
}

impl Values {
    fn error(&self, step: usize, row: usize) -> f64 {
        error_in_bits(error_in_ulps(self.plain[step].lo[row], self.real[step].lo[row]))
    }
}

impl<'a> Profile<'a> {
    /// That of no samples yet.
    pub fn new(program: &'a Program, steps: &'a Steps) -> Self {
        let operations = vec![StepProfile::default(); steps.operations.len()];
        let (identities, without_result) = (Identities::of(program), BTreeMap::new());
        Self { program, steps, identities, samples: 0, points: 0, cut_off: 0, without_result, operations }
    }

    /// Measures plain doubles and each of `evaluators`, which have all the operators, on more samples.
    pub fn add(&mut self, samples: &Samples, evaluators: &mut [Evaluator]) -> Result<(), BackendError> {
        let steps = self.steps;
        let each = evaluators.par_iter_mut().with_max_len(1).map(|evaluator| growths(steps, samples, evaluator));
        let ((), growths) = rayon::join(|| self.add_doubles(samples), || Vec::from_par_iter(each));
        for (evaluator, growths) in evaluators.iter().zip(growths) {
            let (name, (growths, without_result)) = (&evaluator.backend().name, growths?);
            *self.without_result.entry(name.clone()).or_default() += without_result;
            for (operation, growth) in self.operations.iter_mut().zip(growths) {
                let all = operation.growth.entry(name.clone()).or_default();
                growth.into_iter().for_each(|growth| Bits::merge(all, growth));
            }
        }
        self.samples += samples.rows() as u64;
        self.cut_off += (0..samples.rows()).filter(|&row| samples.is_cut_off(row)).count() as u64;
        Ok(())
    }

    fn add_doubles(&mut self, samples: &Samples) {
        for values in self.values(samples, &BTreeSet::new()) {
            self.points += values.rows as u64;
            let both = self.steps.operations.iter().zip(&mut self.operations);
            both.for_each(|(operation, step)| step.add(operation, &values));
        }
    }

    /// Whether the operation at `position` inflates the error on most samples, and does nothing over the reals.
    pub fn is_precision_specific(&self, position: usize) -> bool {
        self.detour(position).is_some()
    }

    /// The precision-specific steps, and those that lead up to them.
    pub fn steps_meant_to_round(&self) -> BTreeSet<usize> {
        (0..self.operations.len()).filter_map(|position| self.detour(position)).flatten().collect()
    }

    fn detour(&self, position: usize) -> Option<BTreeSet<usize>> {
        let mostly_inflates = 2 * self.operations[position].inflated > self.points;
        mostly_inflates.then(|| self.identities.detour(self.steps.operations[position].step))?
    }

    /// Measures the corrected errors on samples, once all have been added.
    pub fn add_corrected(&mut self, samples: &Samples) {
        for values in self.values(samples, &self.steps_meant_to_round()) {
            for (operation, step) in self.steps.operations.iter().zip(&mut self.operations) {
                (0..values.rows).for_each(|row| Bits::add(&mut step.corrected, values.error(operation.step, row)));
            }
        }
    }

    fn values<'s>(
        &self,
        samples: &'s Samples,
        in_doubles: &BTreeSet<usize>,
    ) -> impl Iterator<Item = Values> + use<'s, 'a> {
        let steps = self.steps;
        let mut exact = ExactTier::new(self.program, Overflow::Allowed);
        in_doubles.iter().for_each(|&step| exact.compute_in_doubles(step));
        pieces(0..samples.rows(), TILE).map(move |rows| {
            let mut trace = |row| {
                let steps = exact.trace(&Bounds::points(&samples.inputs(row))?, false)?;
                Some((row, steps.into_iter().map(|(_, nearest)| nearest).collect::<Option<Vec<_>>>()?))
            };
            let traces = Vec::from_iter(rows.filter(|&row| !samples.is_cut_off(row)).filter_map(&mut trace));
            let column = |step: usize| traces.iter().map(|(_, trace)| Bounds::point(trace[step])).collect();
            let (mut points, rows) = (Samples::default(), traces.len());
            points.append(samples, traces.iter().map(|&(row, _)| row));
            let plain = steps.in_doubles(&points.operands(0..rows), rows);
            Values { real: (0..plain.len()).map(column).collect(), plain, rows }
        })
    }
}

impl StepProfile {
    fn add(&mut self, operation: &Operation, values: &Values) {
        let (local, step) = (operation.in_doubles(&values.real, values.rows), operation.step);
        for row in 0..values.rows {
            Bits::add(&mut self.local, error_in_bits(error_in_ulps(local.lo[row], values.real[step].lo[row])));
            Bits::add(&mut self.accumulated, values.error(step, row));
            let inherited = operation.operands.iter().map(|&operand| values.error(operand, row)).fold(0.0, f64::max);
            self.inflated += u64::from(values.error(step, row) - inherited >= INFLATION);
            if matches!(operation.operator, Some(Operator::Add | Operator::Sub)) {
                let [x, y, sum] =
                    [operation.operands[0], operation.operands[1], step].map(|step| values.plain[step].lo[row].abs());
                self.absorbed[usize::from(y < x)] += u64::from(x.min(y) != 0.0 && sum == x.max(y));
            }
        }
    }
}

/// That of each operation, and the samples without a result.
fn growths(
    steps: &Steps,
    samples: &Samples,
    evaluator: &mut Evaluator,
) -> Result<(Vec<Option<Bits>>, u64), BackendError> {
    let (mut all, mut without_result, samples) = (vec![None; steps.operations.len()], 0, samples.without_cut_off());
    for rows in pieces(0..samples.rows(), TILE) {
        let (columns, _) = steps.with_backend(evaluator, &samples.operands(rows.clone()), rows.len())?;
        let results = rows.clone().zip(columns[columns.len() - 1].iter());
        without_result += results.filter(|&(row, result)| result.is_empty() && !samples.is_cut_off(row)).count() as u64;
        for (operation, bits) in steps.operations.iter().zip(&mut all) {
            (0..rows.len())
                .filter_map(|row| operation.growth(&columns, row))
                .for_each(|growth| Bits::add(bits, growth));
        }
    }
    Ok((all, without_result))
}
