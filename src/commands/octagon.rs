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
    workloads::octagon::ClosureRunner,
};

/// Close octagons with each backend's upper bounds, check them against the exact closure, and time that
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  intervalbench octagon
  intervalbench octagon --variables 25,50 --density 10,90 --warmup 3 --rounds 5 --format csv")]
pub struct Octagon {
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
        let options = [("warmup", self.warmup.to_string()), ("rounds", self.rounds.to_string())];
        let facts = Facts { inputs: &[("seed", self.common.seed.to_string())], options: &options, files: &[] };
        self.common.execute(facts, |backends| self.close(backends), summary)
    }

    fn close(&self, backends: &[Backend]) -> Result<Vec<OctagonRow>> {
        let rounds = Rounds { warm_up: self.warmup.into(), measured: self.rounds.into() };
        let mut runner = ClosureRunner::new(backends, self.common.seed, rounds, self.common.backends.path())?;
        let sizes = self.variables.iter().map(|&variables| usize::from(variables));
        let grid = BTreeSet::from_iter(
            sizes.flat_map(|variables| self.density.iter().map(move |&density| (variables, density))),
        );
        let (progress, mut rows, work) = (Progress::new(), Vec::new(), |variables: usize| variables.pow(3) as u64);
        progress.begin("octagon", grid.iter().map(|&(variables, _)| work(variables)).sum());
        for (variables, density) in grid {
            rows.extend(runner.run(variables, density)?);
            progress.advance(&format!("{variables} variables, {density}%"), work(variables));
        }
        Ok(rows)
    }
}

fn summary(rows: &[OctagonRow]) -> String {
    let largest = rows.iter().map(|row| row.variables).max().unwrap_or(0);
    let line = |backend: &str| {
        let ours = || rows.iter().filter(|row| row.backend == backend);
        let most = |slack: fn(&OctagonRow) -> Option<u64>| {
            ours().filter_map(slack).max().map_or("-".into(), |ulps| indicatif::HumanCount(ulps).to_string())
        };
        let times = Algorithm::ALL.map(|algorithm| {
            let times = Vec::from_iter(
                ours()
                    .filter(|row| (row.algorithm, row.variables) == (algorithm, largest))
                    .filter_map(|row| row.ms_median),
            );
            if times.is_empty() { "-".into() } else { figure(times.iter().sum::<f64>() / times.len() as f64) }
        });
        let (unsound, failed) =
            (ours().map(|row| row.unsound as u64).sum(), ours().filter(|row| row.failure.is_some()).count());
        [backend.into(), alarming(unsound), most(|row| row.slack_median), most(|row| row.slack_max), failed.to_string()]
            .into_iter()
            .chain(times)
    };
    let header = ["backend", "unsound", "median slack", "most slack", "failed"]
        .into_iter()
        .chain(Algorithm::ALL.map(Algorithm::name));
    format!(
        "{}\n\nunsound: entries below the exact closure. slack: ulps above it, in the worst closure. failed: closures.\n\
         The last three are the mean milliseconds of a closure of {largest} variables; our backends work in SIMD.",
        table(header, distinct(rows.iter().map(|row| row.backend.as_str())).into_iter().map(line))
    )
}
