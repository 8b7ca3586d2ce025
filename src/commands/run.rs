//! `intervalbench run`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use indicatif::DecimalBytes;

use super::{
    Ending,
    options::{self, Backends, Jobs, Suites, parse_count},
    print, report, summary,
    terminal::{Progress, note},
};
use crate::{
    backends::{Backend, check_name},
    inputs::{DEFAULT_SEED, InputKind},
    oracle::FastKernels,
    results::{Folder, Manifest, OracleMode, Results, Settings, TimingMode},
    run::Plan,
};

/// Judge, measure and time the backends, and save the results
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  intervalbench run
  intervalbench run --expr 'random-*' --backend boost --samples 1e5 --timing off
  intervalbench run --suite mine.fpcore --require rust-fast --out results/mine")]
pub struct Run {
    #[command(flatten)]
    suites: Suites,

    /// Only the expressions with this name, in which * and ? are wildcards. Repeatable
    #[arg(long = "expr", value_name = "GLOB")]
    patterns: Vec<String>,

    #[command(flatten)]
    backends: Backends,

    /// Run this backend too, and exit 1 unless it is available and correct. Repeatable
    #[arg(long = "require", value_name = "BACKEND", value_delimiter = ',')]
    required: Vec<String>,

    /// How inputs are chosen
    #[arg(long, value_name = "KIND", default_value = "uniform", overrides_with = "inputs")]
    inputs: InputKind,

    /// The valid samples of each expression
    #[arg(long, value_name = "N", default_value = "1000000", value_parser = parse_samples)]
    samples: u64,

    /// What the samples are drawn from
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,

    #[command(flatten)]
    jobs: Jobs,

    /// How backends are timed
    #[arg(long, value_name = "MODE", default_value = "quick")]
    timing: TimingMode,

    /// Which tiers the oracle uses
    #[arg(long, value_name = "MODE", default_value = "two-tier")]
    oracle: OracleMode,

    /// The first samples of each expression that are written as queries, besides the witnesses
    #[arg(long, value_name = "N|all", default_value = "8", value_parser = parse_queries)]
    queries: u64,

    /// A word that tells this run from others on the same platform
    #[arg(long, value_parser = check_name, overrides_with = "label")]
    label: Option<String>,

    /// The folder to write. An earlier run there is moved aside [default: results/OS-ARCH[-LABEL]]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Finish the incomplete run in the folder, which must have had the same options
    #[arg(long)]
    resume: bool,
}

fn parse_samples(text: &str) -> Result<u64, String> {
    parse_count(text).and_then(|count| if count > 0 { Ok(count) } else { Err("at least one sample is needed".into()) })
}

fn parse_queries(text: &str) -> Result<u64, String> {
    if text.eq_ignore_ascii_case("all") { Ok(u64::MAX) } else { parse_count(text) }
}

impl Run {
    pub(super) fn execute(self) -> Result<Ending> {
        let mut known = self.backends.plugins.known_backends()?;
        if self.timing == TimingMode::Single {
            known.iter_mut().for_each(Backend::stop_batching);
        }
        let required = self.required.iter().map(|name| options::find(&known, name)).collect::<Result<Vec<_>>>()?;
        let plan = self.plan(self.backends.select(&known, &required)?)?;
        let preview = plan.preview()?;
        for name in &preview.without_queries {
            note(format_args!("`{name}` gets no queries: with its `let`s written out it is too long"));
        }
        for (name, advice) in &preview.beyond_the_oracle {
            note(format_args!(
                "`{name}` has inputs of unknown validity, which are slow to find and are left out. {advice}"
            ));
        }
        if self.queries == u64::MAX || preview.query_bytes > 1e8 {
            note(format_args!("the queries will take about {}", DecimalBytes(preview.query_bytes as u64)));
        }

        let manifest = plan.manifest(&known);
        let out = self.out.clone().unwrap_or_else(|| Path::new("results").join(manifest.name()));
        let folder = self.open(&out, manifest)?;
        plan.execute(folder, &Progress::new())
            .with_context(|| format!("the run in {} is incomplete (--resume continues it)", out.display()))?;

        let results = Results::load(&out)?;
        print(summary::render(&results))?;
        report::write(std::slice::from_ref(&results), &out.join("report.html"))?;
        print(format_args!("Results are in {}; report.html there shows them in full.", out.display()))?;
        Ok(gate(&required, &results))
    }

    fn plan(&self, backends: Vec<Backend>) -> Result<Plan> {
        let path = self.backends.path();
        Ok(Plan {
            entries: self.suites.load(&self.patterns)?,
            backends,
            settings: Settings {
                seed: self.seed,
                samples: self.samples,
                inputs: self.inputs,
                timing: self.timing,
                queries: self.queries.min(self.samples),
                oracle: self.oracle,
                simd: path.name().into(),
                label: self.label.clone(),
            },
            path,
            kernels: (self.oracle == OracleMode::TwoTier).then(|| FastKernels::on(path)),
            jobs: self.jobs.count(),
        })
    }

    fn open(&self, out: &Path, manifest: Manifest) -> Result<Folder> {
        if self.resume {
            if let Some(folder) = Folder::resume(out, &manifest)? {
                note(format_args!(
                    "resuming after {} of {} expressions",
                    folder.manifest.progress.judged,
                    manifest.expressions.len()
                ));
                return Ok(folder);
            }
            note(format_args!("{} has no run to resume, so this one starts from the beginning", out.display()));
        }
        let (folder, moved) = Folder::create(out, manifest)?;
        if let Some(moved) = moved {
            note(format_args!("the earlier run was moved to {}", moved.display()));
        }
        Ok(folder)
    }
}

/// Says which of the `required` backends fall short.
fn gate(required: &[&Backend], results: &Results) -> Ending {
    let standings = results.standings();
    let mut ending = Ending::Done;
    for Backend { name, build, .. } in required {
        match (build, standings.iter().find(|standing| standing.backend == *name)) {
            (Ok(_), Some(standing)) if standing.passes() => continue,
            (Ok(_), Some(standing)) if standing.total.wrong > 0 => {
                note(format_args!("{name} is required, but is not correct"))
            }
            (Ok(_), _) => {
                note(format_args!("{name} is required, but was given up on, or has no verdict on an expression"))
            }
            (Err(reason), _) => note(format_args!("{name} is required, but is not available: {reason}")),
        }
        ending = Ending::Finding;
    }
    ending
}
