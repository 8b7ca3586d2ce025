//! What differs between the saved workloads of several platforms.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{distinct, qualified};
use crate::results::{Contents, Saved, WorkloadRow};

/// One workload on the platforms that ran it with the same inputs.
#[derive(Clone, Debug, Serialize)]
pub struct WorkloadComparison {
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
    /// The identical backends, each with the platforms on which it was compared unless those are all.
    pub fn qualified_identical(&self) -> Vec<String> {
        self.identical.iter().map(|name| qualified(name, &self.compared_on[name], self.platforms.len())).collect()
    }
}

/// A case with different results.
#[derive(Clone, Debug, Serialize)]
pub struct CaseDifference {
    /// The backend.
    pub backend: String,
    /// The case.
    pub case: String,
    /// Its outcome on each platform that has it. Results can differ where these figures do not.
    pub outcomes: Vec<Option<String>>,
}

/// Compares the `chosen` backends, or all, in each workload that two of `folders` share. What is left out is added to
/// `notes`.
pub fn compare(folders: &[Contents], chosen: &[String], notes: &mut Vec<String>) -> Vec<WorkloadComparison> {
    let collisions = compare_one(folders, |folder| folder.collisions.as_ref(), chosen, notes);
    collisions.into_iter().chain(compare_one(folders, |folder| folder.octagons.as_ref(), chosen, notes)).collect()
}

fn compare_one<R: WorkloadRow>(
    folders: &[Contents],
    part: fn(&Contents) -> Option<&Saved<R>>,
    chosen: &[String],
    notes: &mut Vec<String>,
) -> Option<WorkloadComparison> {
    let workload = R::WORKLOAD;
    let mut all = Vec::from_iter(folders.iter().filter_map(|folder| Some((&folder.name, part(folder)?))));
    let &(first, Saved { manifest, .. }) = all.first()?;
    notes.extend(
        folders
            .iter()
            .filter(|folder| part(folder).is_none())
            .map(|folder| format!("{} has no {workload} results.", folder.name)),
    );
    all.retain(|(name, saved)| {
        let other = manifest.inputs.iter().find(|&(key, value)| saved.manifest.inputs.get(key) != Some(value));
        notes.extend(
            other.map(|(key, _)| format!("The {workload} results of {name} are not for the {key} of {first}.")),
        );
        other.is_none()
    });

    let is_chosen = |row: &&R| chosen.is_empty() || chosen.iter().any(|name| name.eq_ignore_ascii_case(row.backend()));
    let keys = all.iter().flat_map(|(_, saved)| &saved.rows).filter(is_chosen).map(|row| (row.backend(), row.case()));
    let (mut compared, mut differences) = (Vec::new(), Vec::new());
    let (mut shared, mut unshared) = (BTreeMap::<_, BTreeSet<usize>>::new(), Vec::new());
    for (backend, case) in distinct(keys) {
        let find = |(_, saved): &(_, &'_ Saved<R>)| {
            saved.rows.iter().position(|row| row.backend() == backend && row.case() == case)
        };
        let rows = Vec::from_iter(all.iter().map(|saved| Some(&saved.1.rows[find(saved)?])));
        let present = Vec::from_iter((0..rows.len()).filter(|&platform| rows[platform].is_some()));
        // Platforms on which it only failed have no results to agree on.
        if present.len() < 2 || !rows.iter().flatten().any(|row| row.has_result()) {
            unshared.push(backend);
            continue;
        }
        compared.push(backend);
        let platforms = shared.entry(backend).or_insert_with(|| BTreeSet::from_iter(present.iter().copied()));
        if !platforms.iter().eq(&present) {
            unshared.push(backend);
            platforms.extend(present);
        }
        if distinct(rows.iter().flatten().map(|row| row.digest())).len() > 1 {
            let outcomes = rows.iter().map(|row| row.map(R::outcome)).collect();
            differences.push(CaseDifference { backend: backend.into(), case, outcomes });
        }
    }
    let is_identical = |backend: &&str| !differences.iter().any(|difference| difference.backend == *backend);
    let identical = distinct(compared.iter().copied().filter(is_identical)).into_iter().map(String::from).collect();
    let platforms = all.iter().map(|&(name, _)| name.clone()).collect();
    for backend in distinct(unshared).into_iter().filter(|_| all.len() > 1) {
        notes.push(if shared.contains_key(backend) {
            format!("Some {workload} cases of {backend} have no results on some platforms.")
        } else {
            format!("No two platforms have {workload} results of {backend} on the same case.")
        });
    }
    let names = |platforms: BTreeSet<usize>| platforms.into_iter().map(|platform| all[platform].0.clone()).collect();
    let compared_on = shared.into_iter().map(|(backend, platforms)| (backend.to_owned(), names(platforms))).collect();
    (!compared.is_empty()).then_some(WorkloadComparison { workload, platforms, identical, compared_on, differences })
}
