//! `intervalbench octagon`

use std::collections::BTreeSet;

use anyhow::Result;
use clap::{Args, value_parser};

use super::{
    Ending,
    terminal::{Progress, alarming, table},
    workload::{Common, Facts},
};
use crate::{
    backends::Backend,
    compare::distinct,
    results::{Algorithm, OctagonRow, figure},
    run::Observer,
    stopwatch::Rounds,
    text::grouped,
    workloads::octagon::ClosureRunner,
};

/// Close octagons with each backend's upper bounds, check them against the exact closure, and time
/// that
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  intervalbench octagon
  intervalbench octagon --variables 25,50 --density 10,90 --warmup 3 --rounds 5 --format csv")]
pub(super) struct Octagon {
    /// The sizes of the octagons. Repeatable
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "25,50,100", value_parser = value_parser!(u16).range(2..=500))]
    variables: Vec<u16>,

    /// Their percentages of the possible constraints. Repeatable
    #[arg(long, value_name = "PERCENT", value_delimiter = ',', default_value = "10,20,30,40,50,60,70,80,90", value_parser = parse_density)]
    density: Vec<u64>,

    /// Timed rounds that do not count, after the one that is checked
    #[arg(long, value_name = "N", default_value_t = 0, alias = "warm-up")]
    warmup: u16,

    /// Timed rounds that count; 0 times nothing
    #[arg(long, value_name = "N", default_value_t = 3)]
    rounds: u16,

    #[command(flatten)]
    common: Common,
}

fn parse_density(text: &str) -> Result<u64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|&percent| percent <= 100)
        .ok_or("expected a whole percentage, such as 30")
}

impl Octagon {
    pub(super) fn execute(self) -> Result<Ending> {
        let options = [
            ("warmup", self.warmup.to_string()),
            ("rounds", self.rounds.to_string()),
        ];
        let facts = Facts {
            inputs: &[("seed", self.common.seed.to_string())],
            options: &options,
            files: &[],
        };
        self.common
            .execute(facts, |backends| self.close(backends), summary)
    }

    fn close(&self, backends: &[Backend]) -> Result<Vec<OctagonRow>> {
        let rounds = Rounds {
            warm_up: self.warmup.into(),
            measured: self.rounds.into(),
        };
        let mut runner = ClosureRunner::new(
            backends,
            self.common.seed,
            rounds,
            self.common.backends.path(),
        )?;
        let mut grid = BTreeSet::new();
        for &variables in &self.variables {
            for &density in &self.density {
                grid.insert((usize::from(variables), density));
            }
        }
        let work = |variables: usize| variables.pow(3) as u64;
        let progress = Progress::new();
        let mut rows = Vec::new();
        progress.begin(
            "octagon",
            grid.iter().map(|&(variables, _)| work(variables)).sum(),
        );
        for (variables, density) in grid {
            rows.extend(runner.run(variables, density)?);
            progress.advance(
                &format!("{variables} variables, {density}%"),
                work(variables),
            );
        }
        Ok(rows)
    }
}

fn summary(rows: &[OctagonRow]) -> String {
    let largest = rows.iter().map(|row| row.variables).max().unwrap_or(0);
    let line = |backend| summary_row(rows, backend, largest);
    let header = ["backend", "unsound", "median slack", "most slack", "failed"]
        .into_iter()
        .chain(Algorithm::ALL.map(Algorithm::name));
    format!(
        "{}\n\nunsound: entries below the exact closure. slack: ulps above it, in the worst \
         closure. failed: closures.\nThe last three are the mean milliseconds of a closure of \
         {largest} variables; our backends work in SIMD.",
        table(
            header,
            distinct(rows.iter().map(|row| row.backend.as_str()))
                .into_iter()
                .map(line)
        )
    )
}

/// The times are those of the closures with `largest` variables.
fn summary_row(rows: &[OctagonRow], backend: &str, largest: usize) -> Vec<String> {
    let rows = Vec::from_iter(rows.iter().filter(|row| row.backend == backend));
    let unsound = rows.iter().map(|row| row.unsound as u64).sum();
    let median_slack = rows.iter().filter_map(|row| row.slack_median).max();
    let most_slack = rows.iter().filter_map(|row| row.slack_max).max();
    let failed = rows.iter().filter(|row| row.failure.is_some()).count();
    let ulps = |slack: Option<u64>| slack.map_or("-".into(), grouped);
    let mut cells = vec![
        backend.into(),
        alarming(unsound),
        ulps(median_slack),
        ulps(most_slack),
        failed.to_string(),
    ];
    for algorithm in Algorithm::ALL {
        let closures = rows
            .iter()
            .filter(|row| row.algorithm == algorithm && row.variables == largest);
        let times = Vec::from_iter(closures.filter_map(|row| row.ms_median));
        cells.push(if times.is_empty() {
            "-".into()
        } else {
            figure(times.iter().sum::<f64>() / times.len() as f64)
        });
    }
    cells
}
