//! What differs between saved runs.
//!
//! Each backend's results on each expression are held against those of a reference: the run with the most samples, or
//! the first of those. Every other run's samples are a prefix of the reference's. A last block that is cut short cannot
//! be held against a longer run, so it is held against the first run of the same size.

mod cell;
mod setups;
mod timing;
mod workloads;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
};

use serde::Serialize;

use self::cell::Index;
pub use self::{
    cell::{Difference, Pair, VerdictChange, WidthShift},
    setups::SetupDifference,
    timing::TimingRatio,
    workloads::{CaseDifference, WorkloadComparison, compare as compare_workloads},
};
use crate::{
    expression::suggestion,
    judge::Blocks,
    results::{Contents, Counts, DigestRow, Results, counted},
};

/// Why runs cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    /// Two runs did not have the same inputs: their names, and why.
    #[error("{0} and {1} cannot be compared: {2}")]
    Inputs(String, String, String),
    /// A run contradicts itself.
    #[error("{0} is damaged: {1}")]
    Damaged(String, String),
    /// A chosen backend is not in two runs.
    #[error("no two of the runs have results of `{0}` on the same expression{1}")]
    NoSuchBackend(String, String),
    /// No two folders have a run, or the same workload.
    #[error("no two of the folders have a run, or results of one backend on the same workload. {0}")]
    NoPair(String),
    /// The runs have nothing in common.
    #[error("{0} shares no expression, kind of inputs and backend with the other runs")]
    NothingShared(String),
}

/// How one backend fared on one platform.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Agreement {
    /// The others were held against it.
    Reference {
        /// On how many expressions, each kind of inputs counting as one.
        expressions: usize,
    },
    /// It gave the reference's bits.
    Identical {
        /// On how many expressions, each kind of inputs counting as one.
        expressions: usize,
    },
    /// It did not.
    Different {
        /// On how many expressions it was compared.
        expressions: usize,
        /// On how many of them it differs.
        different: usize,
    },
    /// No other run has results of it on the same expressions.
    Alone,
    /// It was not chosen for that run.
    NotRun,
    /// The program there did not have it.
    Unavailable {
        /// Why not.
        reason: String,
    },
}

impl Agreement {
    fn was_compared(&self) -> bool {
        matches!(self, Self::Reference { .. } | Self::Identical { .. } | Self::Different { .. })
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference { .. } => f.write_str("reference"),
            Self::Identical { expressions } => write!(f, "identical on all {expressions}"),
            Self::Different { expressions, different } => write!(f, "differs on {different} of {expressions}"),
            Self::Alone => f.write_str("not compared"),
            Self::NotRun => f.write_str("not run"),
            Self::Unavailable { .. } => f.write_str("not available"),
        }
    }
}

/// A row of the matrix.
#[derive(Clone, Debug, Serialize)]
pub struct BackendAgreement {
    /// The backend.
    pub name: String,
    /// Whether it gave the same bits everywhere; nothing if it was not compared.
    pub identical: Option<bool>,
    /// The platforms on which it was compared.
    pub compared_on: Vec<String>,
    /// For each platform.
    pub platforms: Vec<Agreement>,
}

impl BackendAgreement {
    /// Its name, with the platforms on which it was compared unless those are all.
    pub fn qualified_name(&self) -> String {
        qualified(&self.name, &self.compared_on, self.platforms.len())
    }
}

fn qualified(backend: &str, platforms: &[String], all: usize) -> String {
    if platforms.len() == all { backend.into() } else { format!("{backend} (only on {})", platforms.join(" and ")) }
}

/// All that differs between some runs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    /// Whether all that was compared has the same bits.
    pub identical: bool,
    /// The names of the runs.
    pub platforms: Vec<String>,
    /// The matrix of backend by platform.
    pub backends: Vec<BackendAgreement>,
    /// Where bits differ.
    pub differences: Vec<Difference>,
    /// Where verdicts do.
    pub verdicts: Vec<VerdictChange>,
    /// Where median widths do.
    pub widths: Vec<WidthShift>,
    /// How timings relate.
    pub timings: Vec<TimingRatio>,
    /// What differs in the machines and the builds.
    pub setups: Vec<SetupDifference>,
    /// The workloads that several have.
    pub workloads: Vec<WorkloadComparison>,
    /// What could not be compared, and why.
    pub left_out: Vec<String>,
}

/// What was done with one backend's expressions on one platform.
#[derive(Clone, Copy, Debug, Default)]
struct BackendCoverage {
    as_reference: usize,
    compared: usize,
    different: usize,
    /// Where it has fewer samples than the reference: the greatest count of the reference's, and its own.
    shorter: Option<[u64; 2]>,
}

impl Comparison {
    /// Compares the `chosen` backends, or all if none is chosen, in `runs` and in the workloads of `folders`.
    pub fn of(runs: &[Results], folders: &[Contents], chosen: &[String]) -> Result<Self, CompareError> {
        let mut notes = Vec::new();
        let workloads = workloads::compare(folders, chosen, &mut notes);
        let mut comparison = match runs {
            [_, _, ..] => Self::of_runs(runs, chosen)?,
            _ if workloads.is_empty() => return Err(CompareError::NoPair(notes.join(" "))),
            _ => Self { identical: true, ..Self::default() },
        };
        let runless =
            folders.iter().filter(|folder| !runs.is_empty() && !runs.iter().any(|run| run.name == folder.name));
        comparison.left_out.extend(runless.map(|folder| format!("{} has no run.", folder.name)).chain(notes));
        comparison.identical &= workloads.iter().all(|workload| workload.differences.is_empty());
        Ok(Self { workloads, ..comparison })
    }

    fn of_runs(runs: &[Results], chosen: &[String]) -> Result<Self, CompareError> {
        let indices = runs.iter().map(Index::new).collect::<Result<Vec<_>, _>>()?;
        cell::check_inputs(&indices)?;
        let mut comparison = Self { platforms: runs.iter().map(|run| run.name.clone()).collect(), ..Self::default() };
        let mut shorter: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for name in backend_names(runs) {
            if chosen.is_empty() || chosen.iter().any(|chosen| chosen.eq_ignore_ascii_case(name)) {
                let coverage = comparison.compare_backend(&indices, name);
                comparison.add_row(runs, name, &coverage);
                for (run, sizes) in coverage.iter().enumerate().filter_map(|(run, used)| Some((run, used.shorter?))) {
                    shorter.entry((run, sizes)).or_default().push(name);
                }
            }
        }
        let compared: Vec<&str> =
            comparison.backends.iter().filter(|row| row.identical.is_some()).map(|row| &*row.name).collect();
        if let Some(name) =
            chosen.iter().find(|name| !compared.iter().any(|compared| compared.eq_ignore_ascii_case(name)))
        {
            let others = backend_names(runs).into_iter().filter(|known| !known.eq_ignore_ascii_case(name));
            let is_known = backend_names(runs).iter().any(|known| known.eq_ignore_ascii_case(name));
            return Err(CompareError::NoSuchBackend(
                name.clone(),
                if is_known { String::new() } else { suggestion(name, others) },
            ));
        }
        let is_unused = |&run: &usize| !comparison.backends.iter().any(|row| row.platforms[run].was_compared());
        if let Some(unused) = (0..runs.len()).find(is_unused).filter(|_| chosen.is_empty()) {
            return Err(CompareError::NothingShared(runs[unused].name.clone()));
        }
        comparison.timings = compared.iter().flat_map(|backend| timing::ratios(runs, backend)).collect();
        comparison.setups = setups::differences(runs, &compared);
        comparison.left_out = left_out(runs, &comparison.backends);
        for ((run, [most, samples]), backends) in shorter {
            let of =
                if backends.len() < compared.len() { format!(" of {}", backends.join(", ")) } else { String::new() };
            comparison.left_out.push(format!(
                "{} has {samples} samples{of} where another run has {most}: between them the first {} are compared, and \
                 widths are not.",
                runs[run].name,
                Blocks::shared_samples(samples, most)
            ));
        }
        comparison.identical = comparison.differences.is_empty();
        Ok(comparison)
    }

    fn compare_backend(&mut self, indices: &[Index], backend: &str) -> Vec<BackendCoverage> {
        let mut coverage = vec![BackendCoverage::default(); indices.len()];
        let rows = indices.iter().flat_map(|index| &index.run.digests).filter(|row| row.backend == backend);
        for key in distinct(rows.map(|row: &DigestRow| (row.expression.as_str(), row.inputs, backend))) {
            let cells: Vec<_> =
                indices.iter().enumerate().filter_map(|(run, index)| Some((run, index.cell(key)?))).collect();
            // Runs in which it only failed have no bits to agree on.
            if !cells.iter().any(|(_, cell)| cell.has_results()) {
                continue;
            }
            let (reference_run, reference) =
                cells.iter().rev().max_by_key(|(_, cell)| cell.samples()).expect("it is in some run");
            coverage[*reference_run].as_reference += usize::from(cells.len() > 1);
            for (run, other) in cells.iter().filter(|(run, _)| run != reference_run) {
                coverage[*run].compared += 1;
                if other.samples() < reference.samples() {
                    coverage[*run].shorter = coverage[*run].shorter.max(Some([reference.samples(), other.samples()]));
                }
                // A run of the same size shares more samples. One that itself differs would shift its blame to this
                // one.
                let mut peers = cells.iter().map(|(_, cell)| cell).filter(|cell| cell.samples() == other.samples());
                let peer = peers.find(|peer| reference.difference(peer).is_none());
                let found = [reference]
                    .into_iter()
                    .chain(peer.filter(|peer| peer.samples() < reference.samples()))
                    .find_map(|reference| Some((reference, reference.difference(other)?)));
                if let Some((reference, difference)) = found {
                    coverage[*run].different += 1;
                    self.differences.push(difference);
                    self.verdicts.extend(reference.verdict_change(other));
                    self.widths.extend(reference.width_shift(other));
                }
            }
        }
        coverage
    }

    fn add_row(&mut self, runs: &[Results], name: &str, coverage: &[BackendCoverage]) {
        let agreement =
            |(run, &BackendCoverage { as_reference, compared, different, .. }): (&Results, &BackendCoverage)| match run
                .manifest
                .backend(name)
            {
                _ if different > 0 => Agreement::Different { expressions: compared, different },
                _ if compared > 0 => Agreement::Identical { expressions: compared },
                _ if as_reference > 0 => Agreement::Reference { expressions: as_reference },
                Some(record) if record.selected => Agreement::Alone,
                Some(record) => {
                    record.reason.clone().map_or(Agreement::NotRun, |reason| Agreement::Unavailable { reason })
                }
                None => Agreement::NotRun,
            };
        let compared_on = runs.iter().zip(coverage).filter(|(_, used)| used.compared + used.as_reference > 0);
        self.backends.push(BackendAgreement {
            name: name.into(),
            identical: coverage
                .iter()
                .any(|used| used.compared > 0)
                .then(|| coverage.iter().all(|used| used.different == 0)),
            compared_on: compared_on.map(|(run, _)| run.name.clone()).collect(),
            platforms: runs.iter().zip(coverage).map(agreement).collect(),
        });
    }
}

/// The backends that some run has, in the order of the manifests.
pub fn backend_names(runs: &[Results]) -> Vec<&str> {
    let records = || runs.iter().flat_map(|run| &run.manifest.backends);
    let names = distinct(records().map(|record| record.name.as_str()));
    names.into_iter().filter(|&name| records().any(|record| record.name == name && record.selected)).collect()
}

/// The items in order, without repeats.
pub(crate) fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

fn left_out(runs: &[Results], backends: &[BackendAgreement]) -> Vec<String> {
    let mut notes = Vec::new();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    runs.iter()
        .flat_map(|run| &run.manifest.expressions)
        .for_each(|record| *counts.entry(&record.name).or_default() += 1);
    for run @ Results { name, manifest, timings, .. } in runs {
        let has = manifest.expressions.len();
        if has < counts.len() {
            notes.push(format!("{name} lacks {} of the {} expressions.", counts.len() - has, counts.len()));
        }
        let alone: Vec<&str> =
            manifest.expressions.iter().map(|record| &*record.name).filter(|name| counts[name] == 1).collect();
        if !alone.is_empty() {
            let more = if alone.len() > 5 { format!(" and {} more", alone.len() - 5) } else { String::new() };
            notes.push(format!("Only {name} has {}{more}.", alone[..alone.len().min(5)].join(", ")));
        }
        let kinds = |run: &Results| BTreeSet::from_iter(run.inputs.iter().map(|row| row.inputs));
        for kind in BTreeSet::from_iter(runs.iter().flat_map(kinds)).difference(&kinds(run)) {
            notes.push(format!("{name} has no {kind} inputs."));
        }
        for BackendAgreement { name: backend, .. } in backends {
            let counts: Counts = run.correctness.iter().filter(|row| row.backend == *backend).collect();
            if counts.blank_expressions > 0 {
                let blank = counted(counts.blank_expressions, "expression");
                notes.push(format!("In {name}, {backend} has no result that could be judged on {blank}."));
            }
        }
        let first_timed = runs.iter().find(|run| timing::is_timed(run));
        if let Some(first) = first_timed.filter(|first| timing::is_timed(run) && !timing::are_alike(first, run)) {
            notes.push(format!(
                "{name} was not timed in the same mode and on the same kind of inputs as {}.",
                first.name
            ));
        }
        if let Some(emulator) = manifest.platform.emulation.as_ref().filter(|_| !timings.is_empty()) {
            notes.push(format!("The timings of {name} are emulated ({emulator})."));
        }
    }
    let alone = backends.iter().filter(|row| row.identical.is_none());
    notes.extend(alone.map(|row| format!("No two runs have results of {} on the same expression.", row.name)));
    notes
}
