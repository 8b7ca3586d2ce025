//! One self-contained HTML page about saved runs.
//!
//! It shows nothing of a single run that its options do not determine, timings aside, so that a run's own page is as
//! reproducible as its tables.

mod curves;
mod expressions;
mod overview;
mod plots;
mod workloads;

use std::collections::{BTreeMap, HashMap};

use minijinja::{Environment, UndefinedBehavior, Value, context, syntax::SyntaxConfig, value::Serde};

use self::{
    overview::{Overview, Platform},
    plots::{PlotError, Subject},
};
use crate::{
    compare::{Comparison, compare_workloads, distinct},
    expression::Group,
    results::{Contents, ViolationRow},
};

/// The witnesses, and the samples that differ, that are shown for each backend.
const EXAMPLES: usize = 25;

/// Why there is no page.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// A figure failed.
    #[error("cannot draw a figure")]
    Plot(#[from] PlotError),
    /// The template failed.
    #[error("cannot fill in the page")]
    Template(#[from] minijinja::Error),
}

/// The page about `folders`. If their runs cannot be compared, it says why.
pub fn render(mut folders: Vec<Contents>) -> Result<String, ReportError> {
    let runs = &Contents::take_runs(&mut folders)[..];
    let compared = (runs.len() > 1).then(|| Comparison::of(runs, &[], &[])).transpose();
    let comparison = compared.as_ref().ok().and_then(Option::as_ref);
    let platforms: Vec<Platform> =
        runs.iter().map(|run| Platform { run, standings: run.standings(), sections: run.sections() }).collect();
    let mut differences: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for difference in comparison.iter().flat_map(|comparison| &comparison.differences) {
        differences.entry(&difference.pair.backend).or_default().push(difference);
    }

    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.add_filter("count", |count: u64| indicatif::HumanCount(count).to_string());
    environment.add_filter("figure", crate::results::figure);
    // A name that ends in `.html` turns escaping on.
    environment.add_template("page.html", include_str!("page.html"))?;
    environment.add_template("workloads.html", include_str!("workloads.html"))?;
    environment.add_template("style.css", include_str!("style.css"))?;
    Ok(environment.get_template("page.html")?.render(context! {
        names => Serde(Vec::from_iter(folders.iter().map(|folder| &folder.name))),
        overview => Serde((!runs.is_empty()).then(|| Overview::new(runs, &platforms, comparison))),
        workloads => compared_workloads(&folders),
        growth => Serde(workloads::growth(runs)?),
        collisions => workloads::collisions(&folders)?,
        octagons => workloads::octagons(&folders)?,
        platforms => platforms.iter().map(platform).collect::<Result<Vec<_>, _>>()?,
        count => distinct(runs.iter().flat_map(|run| &run.manifest.expressions).map(|record| &record.name)).len(),
        expressions => Serde(expressions::details(runs, comparison)?),
        incomparable => compared.as_ref().err().map(ToString::to_string),
        left_out => Serde(comparison.map_or(&[][..], |comparison| &comparison.left_out)),
        differences => Serde(differences),
        examples => EXAMPLES,
    })?)
}

/// What is the same and what differs in each workload, and what could not be compared.
fn compared_workloads(folders: &[Contents]) -> Value {
    let mut left_out = Vec::new();
    let compared = compare_workloads(folders, &[], &mut left_out).into_iter().map(|compared| {
        context! { identical => compared.qualified_identical(), details => Serde(compared) }
    });
    context! { compared => Vec::from_iter(compared), left_out }
}

/// All that the page says about one run alone.
fn platform(platform: &Platform) -> Result<Value, PlotError> {
    let Platform { run, standings, sections } = platform;
    let subject = |backend: &str| Subject { name: backend.into(), is_wrong: platform.is_wrong(backend) };
    let points = standings
        .iter()
        .filter_map(|standing| Some((subject(&standing.backend), [standing.speed?.value, standing.width?.value])));
    let points: Vec<_> = points.collect();

    let groups: HashMap<&str, &str> = run.correctness.iter().map(|row| (&*row.expression, &*row.group)).collect();
    let mut timing_plots = Vec::new();
    for group in Group::ALL.map(Group::name).into_iter().filter(|_| run.manifest.platform.emulation.is_none()) {
        let times = |backend: &str| {
            let rows =
                run.timings.iter().filter(|row| row.backend == backend && groups.get(&*row.expression) == Some(&group));
            Vec::from_iter(rows.map(|row| row.ns_median).filter(|&time| time > 0.0))
        };
        let rows = standings.iter().map(|standing| (subject(&standing.backend), times(&standing.backend)));
        let rows: Vec<_> = rows.filter(|(_, times)| !times.is_empty()).collect();
        timing_plots.extend((!rows.is_empty()).then(|| plots::timings(&rows)).transpose()?.map(|plot| (group, plot)));
    }
    let times: HashMap<_, _> =
        run.timings.iter().map(|row| ((&*row.expression, &*row.backend), row.ns_median)).collect();
    let timing_row =
        |name| (name, Vec::from_iter(standings.iter().map(|standing| times.get(&(name, &*standing.backend)))));
    let timing_table = run.manifest.expressions.iter().map(|record| timing_row(record.name.as_str()));

    let mut witnesses: BTreeMap<&str, Vec<&ViolationRow>> = BTreeMap::new();
    run.violations.iter().for_each(|row| witnesses.entry(&row.backend).or_default().push(row));
    Ok(context! {
        name => &run.name,
        expressions => run.manifest.expressions.len(),
        samples => run.manifest.settings.samples,
        seed => run.manifest.settings.seed,
        emulation => run.manifest.platform.emulation.as_deref(),
        facts => Serde(run.manifest.machine_facts()),
        backends => Serde(&run.manifest.backends),
        standings => Serde(standings),
        sections => Serde(sections),
        remarks => Serde(Vec::from_iter(standings.iter().map(|standing| (&standing.backend, run.remarks(standing))))),
        scatter => (!points.is_empty()).then(|| plots::speed_against_width(&points)).transpose()?,
        timing_plots => Serde(timing_plots),
        timing_table => Serde(Vec::from_iter(timing_table.filter(|_| !times.is_empty()))),
        witnesses => Serde(witnesses),
    })
}
