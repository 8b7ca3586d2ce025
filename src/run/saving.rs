//! From a judged expression to the rows of the tables.

use super::{
    Plan, RunError,
    judging::{Judged, Record},
};
use crate::{
    backends::Backend,
    expression::Expression,
    inputs::InputKind,
    judge::{Tally, Verdict, Widths},
    numeric::{Bounds, Hex},
    oracle::{ExactTier, Overflow},
    results::{CorrectnessRow, DigestRow, Folder, HistogramRow, InputRow, Manifest, ViolationRow, WidthRow},
};

/// What every row about one backend on one expression starts with.
struct Cell<'a> {
    expression: &'a Expression,
    inputs: InputKind,
    backend: &'a Backend,
}

macro_rules! row {
    ($name:ident of $cell:ident { $($fields:tt)* }) => {
        $name { expression: $cell.expression.name.clone(), inputs: $cell.inputs, backend: $cell.backend.name.clone(), $($fields)* }
    };
}

/// Adds the expression with this index to `folder`, short of a checkpoint.
pub fn save(plan: &Plan, index: usize, judged: &Judged, folder: &mut Folder) -> Result<(), RunError> {
    let (entry, samples) = (&plan.entries[index], plan.settings.samples);
    let cell = |backend| Cell { expression: &entry.expression, inputs: plan.settings.inputs, backend };
    let records: Vec<(Cell, &Record)> = plan
        .backends
        .iter()
        .zip(&judged.records)
        .filter_map(|(backend, record)| Some((cell(backend), record.as_ref()?)))
        .collect();
    let tallies = || records.iter().map(|(cell, record)| (cell, &record.tally));

    folder.append(tallies().map(|(cell, tally)| correctness(cell, tally, samples)))?;
    folder.append(
        tallies().filter(|(_, tally)| tally.widths.count() > 0).map(|(cell, tally)| width(cell, &tally.widths)),
    )?;
    folder.append(tallies().flat_map(|(cell, tally)| {
        let bins = tally.widths.histogram().into_iter();
        bins.map(move |(ulps_from, ulps_to, count)| row!(HistogramRow of cell { ulps_from, ulps_to, count }))
    }))?;
    folder.append(tallies().map(|(cell, tally)| {
        let (inputs_digest, results_digest) = (judged.inputs.total(), tally.digest.total());
        row!(DigestRow of cell { samples, inputs_digest, results_digest, blocks: tally.digest.blocks().to_string() })
    }))?;
    folder.append([InputRow {
        expression: entry.expression.name.clone(),
        inputs: plan.settings.inputs,
        samples,
        digest: judged.inputs.total(),
        blocks: judged.inputs.blocks().to_string(),
    }])?;
    let witnesses: Vec<_> =
        tallies().flat_map(|(cell, tally)| violations(&folder.manifest, index, cell, tally)).collect();
    folder.append(witnesses)?;

    let manifest = &mut folder.manifest;
    manifest.cpu_seconds.merge(judged.seconds);
    let saved = &mut manifest.expressions[index];
    (saved.effort, saved.cpu_seconds) = (judged.effort, judged.seconds.judging());
    for (cell, record) in &records {
        let name = || cell.backend.name.clone();
        saved
            .given_up
            .extend(record.given_up.clone().filter(|_| record.tally.given_up > 0).map(|reason| (name(), reason)));
        saved
            .environment_changes
            .extend((record.tally.environment_changes > 0).then(|| (name(), record.tally.environment_changes)));
    }
    Ok(())
}

fn correctness(cell: &Cell, tally: &Tally, samples: u64) -> CorrectnessRow {
    row!(CorrectnessRow of cell {
        group: cell.expression.group.name().into(),
        samples,
        enclosed: tally.count(Verdict::Enclosed),
        missed: tally.count(Verdict::Missed),
        empty: tally.count(Verdict::Empty),
        failed: tally.count(Verdict::Failed),
        undecided: tally.count(Verdict::Undecided),
    })
}

fn width(cell: &Cell, widths: &Widths) -> WidthRow {
    row!(WidthRow of cell {
        enclosed: widths.count(),
        ulps_min: widths.percentile(0),
        ulps_p25: widths.percentile(25),
        ulps_median: widths.percentile(50),
        ulps_p75: widths.percentile(75),
        ulps_p90: widths.percentile(90),
        ulps_p99: widths.percentile(99),
        ulps_max: widths.max,
        unbounded: widths.unbounded,
        widest: widths.widest().map(|width| width.to_string()),
    })
}

fn violations(manifest: &Manifest, index: usize, cell: &Cell, tally: &Tally) -> Vec<ViolationRow> {
    let mut rows = Vec::new();
    for (&(verdict, failure), finding) in &tally.findings {
        let worst = (finding.worst.sample != finding.first.sample).then_some(("worst", &finding.worst));
        for (role, witness) in [("first", &finding.first)].into_iter().chain(worst) {
            let truth = ExactTier::new(&cell.expression.program, Overflow::Allowed).evaluate(&witness.point, |_| false);
            let truth = truth.map_or(Bounds::NAN, |truth| truth.outer);
            let bounds = failure.is_none().then_some(witness.bounds);
            rows.push(row!(ViolationRow of cell {
                verdict,
                cause: failure.map(|failure| failure.to_string()),
                count: finding.count,
                witness: role.into(),
                sample: witness.sample,
                point: Hex::join(&witness.point),
                lo: bounds.map(|bounds| Hex(bounds.lo)),
                hi: bounds.map(|bounds| Hex(bounds.hi)),
                true_lo: Hex(truth.lo),
                true_hi: Hex(truth.hi),
                ulps_missed: witness.ulps_missed,
                replay: manifest.replay(&manifest.expressions[index], &cell.backend.name, witness.sample),
            }));
        }
    }
    rows
}
