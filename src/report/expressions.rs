//! The part of the page about each expression.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::plots::{self, PlotError, Subject};
use crate::{
    compare::{Comparison, backend_names, distinct},
    results::{CorrectnessRow, Results},
};

#[derive(Debug, Serialize)]
pub struct Detail<'a> {
    name: &'a str,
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
    ns: Option<f64>,
    #[serde(skip)]
    bins: Vec<(u64, u64)>,
}

impl Figures {
    fn new(row: &CorrectnessRow) -> Self {
        let faults = row.faults().map(|(verdict, count)| format!("{} {verdict}", indicatif::HumanCount(count)));
        Self { faults: Vec::from_iter(faults).join(", "), is_wrong: row.missed + row.empty > 0, ..Self::default() }
    }
}

/// A run's figures by expression and backend.
fn figures(run: &Results) -> HashMap<(&str, &str), Figures> {
    let mut figures: HashMap<_, _> =
        run.correctness.iter().map(|row| ((&*row.expression, &*row.backend), Figures::new(row))).collect();
    for row in &run.widths {
        figures.entry((&row.expression, &row.backend)).or_default().ulps = Some(row.ulps_median);
    }
    for row in &run.histograms {
        figures.entry((&row.expression, &row.backend)).or_default().bins.push((row.ulps_from, row.count));
    }
    for row in &run.timings {
        figures.entry((&row.expression, &row.backend)).or_default().ns = Some(row.ns_median);
    }
    figures
}

pub fn details<'a>(runs: &'a [Results], comparison: Option<&Comparison>) -> Result<Vec<Detail<'a>>, PlotError> {
    let (figures, backends) = (Vec::from_iter(runs.iter().map(figures)), backend_names(runs));
    let pairs = comparison.iter().flat_map(|comparison| &comparison.differences).map(|difference| &difference.pair);
    let different: HashSet<(&str, &str)> = pairs.map(|pair| (&*pair.expression, &*pair.backend)).collect();
    let records = || runs.iter().flat_map(|run| &run.manifest.expressions);
    let formulas: HashMap<&str, Option<&str>> =
        records().rev().map(|record| (&*record.name, record.formula.as_deref())).collect();

    let detail = |name: &'a str| {
        let row = |&backend: &&'a str| {
            (backend, Vec::from_iter(figures.iter().map(|figures| figures.get(&(name, backend)).cloned())))
        };
        let rows: Vec<_> = backends.iter().map(row).filter(|(_, cells)| cells.iter().any(Option::is_some)).collect();
        let mut histograms = Vec::new();
        for (backend, cells) in &rows {
            let mut cells: Vec<(&Results, &Figures)> =
                runs.iter().zip(cells).filter_map(|(run, cell)| Some((run, cell.as_ref()?))).collect();
            // With the same bits everywhere, the longest run speaks for all.
            let is_uniform = cells.len() == 1 || comparison.is_some() && !different.contains(&(name, backend));
            if is_uniform {
                cells = Vec::from_iter(cells.into_iter().max_by_key(|(run, _)| run.manifest.settings.samples));
            }
            histograms.extend(cells.into_iter().map(|(run, cell)| {
                let name = if is_uniform { backend.to_string() } else { format!("{backend} on {}", run.name) };
                (Subject { name, is_wrong: cell.is_wrong }, cell.bins.clone())
            }));
        }
        Ok(Detail {
            name,
            formula: formulas[name],
            wrong: rows
                .iter()
                .filter(|(_, cells)| cells.iter().flatten().any(|cell| cell.is_wrong))
                .map(|(backend, _)| *backend)
                .collect(),
            different: backends.iter().copied().filter(|backend| different.contains(&(name, backend))).collect(),
            plot: (!histograms.is_empty()).then(|| plots::distributions(&histograms)).transpose()?,
            rows,
        })
    };
    distinct(records().map(|record| record.name.as_str())).into_iter().map(detail).collect()
}
