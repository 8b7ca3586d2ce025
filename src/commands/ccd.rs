//! `intervalbench ccd`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::{
    Ending,
    choice::one_of,
    options::{Jobs, parse_positive},
    terminal::{Progress, alarming, table},
    workload::{Common, Facts},
};
use crate::{
    backends::Backend,
    expression::Contact,
    parallel::pool,
    results::{CollisionRow, Method, WorkloadRow, counted, figure},
    run::Observer,
    text::grouped,
    workloads::ccd::{self, Options, Query},
};

/// The built-in queries of each kind.
const SYNTHETIC_QUERIES: usize = 250;

/// Detect collisions by interval root finding, and count false positives and false negatives
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  intervalbench ccd
  intervalbench ccd Sample-Queries/unit-tests --backend boost --require rust-fast
  intervalbench ccd mine.csv --kind edge-edge --method multivariate")]
pub(super) struct Ccd {
    /// Files of queries in the rational CSV format, or folders of them [default: a built-in seeded
    /// set]
    #[arg(value_name = "PATH", conflicts_with = "seed")]
    paths: Vec<PathBuf>,

    /// vertex-face or edge-edge: what the files hold, which their paths may say instead; or which
    /// built-in queries to run
    #[arg(long, value_parser = parse_kind)]
    kind: Option<Contact>,

    /// Only this root finder [default: both]
    #[arg(long, ignore_case = true, value_parser = one_of::<Method>())]
    method: Option<Method>,

    /// The boxes after which a query counts as a collision
    #[arg(long, value_name = "N", default_value = "30000", value_parser = parse_positive)]
    max_boxes: u64,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    jobs: Jobs,
}

fn parse_kind(text: &str) -> Result<Contact, &'static str> {
    Contact::ALL
        .into_iter()
        .find(|contact| contact.name().eq_ignore_ascii_case(text))
        .ok_or("expected vertex-face or edge-edge")
}

impl Ccd {
    pub(super) fn execute(self) -> Result<Ending> {
        let mut queries = if self.paths.is_empty() {
            ccd::synthetic(self.common.seed, SYNTHETIC_QUERIES)
        } else {
            Vec::new()
        };
        for path in &self.paths {
            ccd::read(path, self.kind, &mut queries)?;
        }
        queries.retain(|query| self.kind.is_none_or(|kind| kind == query.contact));
        let source = if self.paths.is_empty() {
            format!("built in, seed {}", self.common.seed)
        } else {
            Vec::from_iter(self.paths.iter().map(|path| path.display().to_string())).join(" ")
        };
        let inputs = [
            ("queries", format!("{:016x}", ccd::digest(&queries))),
            ("cap on boxes", self.max_boxes.to_string()),
        ];
        let facts = Facts {
            inputs: &inputs,
            options: &[("source", source)],
            files: &self.paths,
        };
        self.common
            .execute(facts, |backends| self.search(backends, &queries), summary)
    }

    fn search(&self, backends: &[Backend], queries: &[Query]) -> Result<Vec<CollisionRow>> {
        let pool = pool(self.jobs.count())?;
        let options = Options {
            max_boxes: self.max_boxes,
            path: self.common.backends.path(),
        };
        let methods = match self.method {
            Some(method) => vec![method],
            None => Method::ALL.to_vec(),
        };
        let progress = Progress::new();
        let mut rows = Vec::new();
        progress.begin(
            "ccd",
            (backends.len() * methods.len() * queries.len()) as u64,
        );
        for backend in backends {
            for case in methods
                .iter()
                .flat_map(|&method| Contact::ALL.map(|contact| (method, contact)))
            {
                let row = ccd::run(backend, case, queries, options, &pool, |count| {
                    progress.advance(&backend.name, count as u64)
                });
                rows.extend(row.with_context(|| format!("backend `{}`", backend.name))?);
            }
        }
        Ok(rows)
    }
}

fn summary(rows: &[CollisionRow]) -> String {
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|row| (row.method, row.kind));
    let part = |rows: &[&CollisionRow]| {
        let header = [
            "backend",
            "false positives",
            "false negatives",
            "capped",
            "failed",
            "boxes",
            "µs",
        ];
        let line = |row: &&CollisionRow| {
            let [positives, capped, failed] =
                [row.false_positives, row.capped, row.failed].map(grouped);
            [
                row.backend.clone(),
                positives,
                alarming(row.false_negatives),
                capped,
                failed,
                figure(row.boxes_per_query),
                figure(row.us_per_query),
            ]
        };
        let queries = counted(rows[0].queries, "query").replace("querys", "queries");
        format!(
            "{}: {queries}\n{}",
            rows[0].case(),
            table(header, rows.iter().map(line))
        )
    };
    let parts = Vec::from_iter(rows.chunk_by(|a, b| a.case() == b.case()).map(part));
    parts.join("\n\n")
        + "\n\nCapped and failed queries count as collisions. Boxes and time are for one \
             query; our backends work in SIMD."
}
