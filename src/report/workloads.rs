//! The parts of the page about programs, collisions and octagons.

use std::collections::{BTreeMap, HashMap};

use minijinja::{Value, context, value::Serde};

use super::{
    curves::{self, Curve},
    plots::{PlotError, Subject},
};
use crate::{
    compare::distinct,
    expression::Contact,
    results::{Algorithm, CollisionRow, Contents, Method, Results, WorkloadRow},
};

/// A caption, and a figure as SVG.
type Figure = (String, String);

/// For each series of programs, the median width by the number of steps, from the first run that has it.
pub fn growth(runs: &[Results]) -> Result<Vec<Figure>, PlotError> {
    let mut figures = BTreeMap::new();
    for run in runs {
        let records = run.manifest.expressions.iter();
        let members: HashMap<&str, _> =
            records.filter_map(|record| Some((&*record.name, record.series.as_ref()?))).collect();
        let mut all: BTreeMap<&str, BTreeMap<&str, Vec<[f64; 2]>>> = BTreeMap::new();
        for row in run.widths.iter().filter(|row| Some(&row.inputs) == run.manifest.settings.inputs.first()) {
            let Some((series, steps)) = members.get(&*row.expression) else { continue };
            let point = [f64::from(*steps).max(1.0), row.ulps_median.max(1) as f64];
            all.entry(series).or_default().entry(&row.backend).or_default().push(point);
        }
        let standings = run.standings();
        let is_wrong =
            |backend| standings.iter().any(|standing| standing.backend == backend && standing.total.wrong > 0);
        for (series, backends) in all {
            let curves = backends
                .into_iter()
                .map(|(name, points)| (Subject { name: name.into(), is_wrong: is_wrong(name) }, points));
            let figure = (format!("{series}, on {}", run.name), curves::growth(curves.collect())?);
            figures.entry(series).or_insert(figure);
        }
    }
    Ok(figures.into_values().collect())
}

fn subject<R: WorkloadRow>(rows: &[R], backend: &str, name: String) -> Subject {
    Subject { name, is_wrong: rows.iter().any(|row| row.backend() == backend && row.is_wrong()) }
}

/// The paper's Figures 5 to 8, and the tables behind them.
pub fn collisions(folders: &[Contents]) -> Result<Value, PlotError> {
    let all = Vec::from_iter(folders.iter().filter_map(|folder| Some((&folder.name, folder.collisions.as_ref()?))));
    // Figures on other queries would not be comparable.
    let alike = Vec::from_iter(all.iter().filter(|(_, saved)| saved.manifest.inputs == all[0].1.manifest.inputs));
    type Measure = fn(&CollisionRow) -> f64;
    let measures: [(&str, &str, Measure); 2] = [
        ("Time", "microseconds for one query", |row| row.us_per_query),
        ("False positives", "false positives", |row| row.false_positives as f64),
    ];
    let mut figures: Vec<Figure> = Vec::new();
    for (number, (title, axis, measure)) in measures.into_iter().enumerate() {
        for (method, kind) in Method::ALL.into_iter().flat_map(|method| Contact::ALL.map(|kind| (method, kind))) {
            let mut bars = Vec::new();
            // Emulated times say nothing about a real machine.
            for (platform, saved) in
                alike.iter().filter(|(_, saved)| number > 0 || saved.manifest.platform.emulation.is_none())
            {
                for row in saved.rows.iter().filter(|row| (row.method, row.kind) == (method, kind)) {
                    let name =
                        if all.len() > 1 { format!("{} on {platform}", row.backend) } else { row.backend.clone() };
                    bars.push((subject(&saved.rows, &row.backend, name), measure(row)));
                }
            }
            bars.sort_by(|a, b| a.0.name.cmp(&b.0.name));
            let caption = format!(
                "{title}, {} {} (the paper's Figure {})",
                method.name(),
                kind.name(),
                5 + 2 * number + method as usize
            );
            figures.extend(
                (!bars.is_empty()).then(|| curves::bars(&bars, axis)).transpose()?.map(|figure| (caption, figure)),
            );
        }
    }
    let tables = all.iter().map(
        |(platform, saved)| context! { platform => *platform, emulated => saved.manifest.platform.emulation.is_some(), source => saved.manifest.options.get("source"), rows => Serde(&saved.rows) },
    );
    Ok(context! { figures => Serde(figures), tables => Vec::from_iter(tables) })
}

/// For each platform: each backend's soundness, and its times by size and density.
pub fn octagons(folders: &[Contents]) -> Result<Vec<Value>, PlotError> {
    let mut parts = Vec::new();
    for (platform, saved) in folders.iter().filter_map(|folder| Some((&folder.name, folder.octagons.as_ref()?))) {
        let (rows, mut figures) = (&saved.rows, Vec::new());
        let backends = distinct(rows.iter().map(|row| row.backend.as_str()));
        let sizes =
            distinct(rows.iter().map(|row| row.variables).filter(|_| saved.manifest.platform.emulation.is_none()));
        for (variables, algorithm) in
            sizes.into_iter().flat_map(|variables| Algorithm::ALL.map(|algorithm| (variables, algorithm)))
        {
            let curve = |&backend: &&str| -> Curve {
                let ours = rows
                    .iter()
                    .filter(|row| (&*row.backend, row.variables, row.algorithm) == (backend, variables, algorithm));
                let points =
                    ours.filter_map(|row| Some([row.density as f64, row.ms_median.filter(|&time| time > 0.0)?]));
                (subject(rows, backend, backend.into()), points.collect())
            };
            let curves = Vec::from_iter(backends.iter().map(curve).filter(|(_, points)| !points.is_empty()));
            let caption = format!("{}, {variables} variables", algorithm.name());
            figures.extend(
                (!curves.is_empty()).then(|| curves::by_density(curves)).transpose()?.map(|figure| (caption, figure)),
            );
        }
        let totals = backends.iter().map(|&backend| {
            let ours = || rows.iter().filter(move |row| row.backend == backend);
            context! {
                backend,
                entries => ours().map(|row| row.entries).sum::<usize>(),
                unsound => ours().map(|row| row.unsound).sum::<usize>(),
                slack => ours().filter_map(|row| row.slack_max).max(),
                failed => ours().filter(|row| !row.has_result()).count(),
            }
        });
        parts.push(context! { platform, figures => Serde(figures), totals => Vec::from_iter(totals) });
    }
    Ok(parts)
}
