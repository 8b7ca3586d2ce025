//! The part of the page about each expression.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::plots::{self, PlotError, Subject};
use crate::{
    compare::{Comparison, backend_names, distinct},
    inputs::InputKind,
    results::{CorrectnessRow, Results},
};

#[derive(Debug, Serialize)]
pub struct Detail<'a> {
    /// With the kind of inputs, unless that is `uniform`.
    name: String,
    formula: Option<&'a str>,
    /// The backends that are not correct on it somewhere.
    wrong: Vec<&'a str>,
    /// Those whose bits differ between platforms.
    different: Vec<&'a str>,
    /// Each backend's figures on each platform.
    rows: Vec<(&'a str, Vec<Option<Figures>>)>,
    /// The widths, as SVG.
    plot: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Figures {
    /// The verdicts other than `enclosed`, in words.
    faults: String,
    is_wrong: bool,
    ulps: Option<u64>,
    excess: Option<u64>,
    ns: Option<f64>,
    #[serde(skip)]
    samples: u64,
    #[serde(skip)]
    bins: Vec<(u64, u64)>,
}

impl Figures {
    fn new(row: &CorrectnessRow) -> Self {
        let faults = row.faults().map(|(verdict, count)| format!("{} {verdict}", indicatif::HumanCount(count)));
        Self {
            faults: Vec::from_iter(faults).join(", "),
            is_wrong: row.missed + row.empty > 0,
            samples: row.samples,
            ..Self::default()
        }
    }
}

/// A run's figures by expression, kind of inputs and backend.
fn figures(run: &Results) -> HashMap<(&str, InputKind, &str), Figures> {
    let mut figures: HashMap<_, _> =
        run.correctness.iter().map(|row| ((&*row.expression, row.inputs, &*row.backend), Figures::new(row))).collect();
    for row in &run.widths {
        let figures = figures.entry((&row.expression, row.inputs, &row.backend)).or_default();
        (figures.ulps, figures.excess) = (Some(row.ulps_median), row.excess_median);
    }
    for row in &run.histograms {
        figures.entry((&row.expression, row.inputs, &row.backend)).or_default().bins.push((row.ulps_from, row.count));
    }
    for (row, &timed) in run.timings.iter().zip(run.manifest.settings.inputs.iter().take(1).cycle()) {
        figures.entry((&row.expression, timed, &row.backend)).or_default().ns = Some(row.ns_median);
    }
    figures
}

pub fn details<'a>(runs: &'a [Results], comparison: Option<&Comparison>) -> Result<Vec<Detail<'a>>, PlotError> {
    let (figures, backends) = (Vec::from_iter(runs.iter().map(figures)), backend_names(runs));
    let pairs = comparison.iter().flat_map(|comparison| &comparison.differences).map(|difference| &difference.pair);
    let different: HashSet<_> = pairs.map(|pair| (&*pair.expression, pair.inputs, &*pair.backend)).collect();
    let records = || runs.iter().flat_map(|run| &run.manifest.expressions);
    let formulas: HashMap<&str, Option<&str>> =
        records().rev().map(|record| (&*record.name, record.formula.as_deref())).collect();

    let detail = |(name, inputs): (&'a str, InputKind)| {
        let row = |&backend: &&'a str| {
            (backend, Vec::from_iter(figures.iter().map(|figures| figures.get(&(name, inputs, backend)).cloned())))
        };
        let rows: Vec<_> = backends.iter().map(row).filter(|(_, cells)| cells.iter().any(Option::is_some)).collect();
        let mut histograms = Vec::new();
        for (backend, cells) in &rows {
            let mut cells: Vec<(&Results, &Figures)> =
                runs.iter().zip(cells).filter_map(|(run, cell)| Some((run, cell.as_ref()?))).collect();
            // With the same bits everywhere, the longest run speaks for all.
            let has_same_bits = comparison.is_some() && !different.contains(&(name, inputs, backend));
            let is_uniform = runs.len() == 1 || cells.len() == runs.len() && has_same_bits;
            if is_uniform {
                cells = Vec::from_iter(cells.into_iter().max_by_key(|(_, cell)| cell.samples));
            }
            histograms.extend(cells.into_iter().map(|(run, cell)| {
                let name = if is_uniform { backend.to_string() } else { format!("{backend} on {}", run.name) };
                (Subject { name, is_wrong: cell.is_wrong }, cell.bins.clone())
            }));
        }
        Ok(Detail {
            name: inputs.qualify(name),
            formula: formulas[name],
            wrong: rows
                .iter()
                .filter(|(_, cells)| cells.iter().flatten().any(|cell| cell.is_wrong))
                .map(|(backend, _)| *backend)
                .collect(),
            different: backends
                .iter()
                .copied()
                .filter(|backend| different.contains(&(name, inputs, *backend)))
                .collect(),
            plot: (!histograms.is_empty()).then(|| plots::distributions(&histograms)).transpose()?,
            rows,
        })
    };
    distinct(runs.iter().flat_map(|run| &run.inputs).map(|row| (&*row.expression, row.inputs)))
        .into_iter()
        .map(detail)
        .collect()
}
