//! What differs between the saved workloads of several platforms.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{distinct, is_chosen, qualified};
use crate::results::{Contents, Saved, WorkloadRow};

/// One workload on the platforms that ran it with the same inputs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct WorkloadComparison {
    /// Its name.
    pub workload: &'static str,
    /// Those platforms.
    pub platforms: Vec<String>,
    /// The backends whose results are the same on all that have them.
    pub identical: Vec<String>,
    /// For each backend that was compared, the platforms on which it was.
    pub compared_on: BTreeMap<String, Vec<String>>,
    /// The cases of the others that differ.
    pub differences: Vec<CaseDifference>,
}

impl WorkloadComparison {
    /// The identical backends, each with the platforms on which it was compared unless those are
    /// all.
    pub(crate) fn qualified_identical(&self) -> Vec<String> {
        self.identical
            .iter()
            .map(|name| qualified(name, &self.compared_on[name], self.platforms.len()))
            .collect()
    }
}

/// A case with different results.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct CaseDifference {
    /// The backend.
    pub backend: String,
    /// The case.
    pub case: String,
    /// Its outcome on each platform that has it. Results can differ where these figures do not.
    pub outcomes: Vec<Option<String>>,
}

/// Compares the `chosen` backends, or all, in each workload that two of `folders` share. What is
/// left out is added to `notes`.
pub(crate) fn compare(
    folders: &[Contents],
    chosen: &[String],
    notes: &mut Vec<String>,
) -> Vec<WorkloadComparison> {
    let collisions = compare_one(folders, |folder| folder.collisions.as_ref(), chosen, notes);
    let octagons = compare_one(folders, |folder| folder.octagons.as_ref(), chosen, notes);
    collisions.into_iter().chain(octagons).collect()
}

/// The name and the `part` of each folder that has it, for the same inputs as the first that does.
fn comparable<'a, R: WorkloadRow>(
    folders: &'a [Contents],
    part: fn(&Contents) -> Option<&Saved<R>>,
    notes: &mut Vec<String>,
) -> Vec<(&'a String, &'a Saved<R>)> {
    let workload = R::WORKLOAD;
    let all: Vec<_> = folders
        .iter()
        .filter_map(|folder| Some((&folder.name, part(folder)?)))
        .collect();
    let Some(&(first_name, first)) = all.first() else {
        return Vec::new();
    };
    for folder in folders.iter().filter(|folder| part(folder).is_none()) {
        notes.push(format!("{} has no {workload} results.", folder.name));
    }
    let mut comparable = Vec::new();
    for (name, saved) in all {
        match first
            .manifest
            .inputs
            .iter()
            .find(|&(key, value)| saved.manifest.inputs.get(key) != Some(value))
        {
            Some((key, _)) => {
                notes.push(format!(
                    "The {workload} results of {name} are not for the {key} of {first_name}."
                ));
            }
            None => comparable.push((name, saved)),
        }
    }
    comparable
}

fn find_row<'a, R: WorkloadRow>(saved: &'a Saved<R>, backend: &str, case: &str) -> Option<&'a R> {
    saved
        .rows
        .iter()
        .find(|row| row.backend() == backend && row.case() == case)
}

fn compare_one<R: WorkloadRow>(
    folders: &[Contents],
    part: fn(&Contents) -> Option<&Saved<R>>,
    chosen: &[String],
    notes: &mut Vec<String>,
) -> Option<WorkloadComparison> {
    let workload = R::WORKLOAD;
    let all = comparable(folders, part, notes);
    if all.len() < 2 {
        return None;
    }
    let chosen_rows = all
        .iter()
        .flat_map(|(_, saved)| &saved.rows)
        .filter(|row| is_chosen(row.backend(), chosen));
    let mut compared = Vec::new();
    let mut differences = Vec::new();
    let mut platforms_of: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    // The backends with a case that some platform lacks.
    let mut incomplete = Vec::new();
    for (backend, case) in distinct(chosen_rows.map(|row| (row.backend(), row.case()))) {
        let rows: Vec<Option<&R>> = all
            .iter()
            .map(|(_, saved)| find_row(saved, backend, &case))
            .collect();
        let present: BTreeSet<usize> = (0..rows.len())
            .filter(|&platform| rows[platform].is_some())
            .collect();
        // Platforms on which it only failed have no results to agree on.
        if present.len() < 2 || !rows.iter().flatten().any(|row| row.has_result()) {
            incomplete.push(backend);
            continue;
        }
        compared.push(backend);
        let platforms = platforms_of
            .entry(backend)
            .or_insert_with(|| present.clone());
        if *platforms != present {
            incomplete.push(backend);
            platforms.extend(present);
        }
        if distinct(rows.iter().flatten().map(|row| row.digest())).len() > 1 {
            let outcomes = rows.iter().map(|row| row.map(R::outcome)).collect();
            differences.push(CaseDifference {
                backend: backend.into(),
                case,
                outcomes,
            });
        }
    }
    for backend in distinct(incomplete) {
        notes.push(if platforms_of.contains_key(backend) {
            format!("Some {workload} cases of {backend} have no results on some platforms.")
        } else {
            format!("No two platforms have {workload} results of {backend} on the same case.")
        });
    }
    if compared.is_empty() {
        return None;
    }

    let platforms: Vec<String> = all.iter().map(|&(name, _)| name.clone()).collect();
    let mut identical = Vec::new();
    let mut compared_on = BTreeMap::new();
    for backend in distinct(compared) {
        if !differences
            .iter()
            .any(|difference| difference.backend == backend)
        {
            identical.push(backend.to_owned());
        }
        let names = platforms_of[backend]
            .iter()
            .map(|&platform| platforms[platform].clone());
        compared_on.insert(backend.to_owned(), names.collect());
    }
    Some(WorkloadComparison {
        workload,
        platforms,
        identical,
        compared_on,
        differences,
    })
}
