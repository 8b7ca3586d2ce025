//! What differs between the saved workloads of several platforms.

use serde::Serialize;

use super::distinct;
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
    /// The cases of the others that differ.
    pub differences: Vec<CaseDifference>,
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
pub(super) fn compare(folders: &[Contents], chosen: &[String], notes: &mut Vec<String>) -> Vec<WorkloadComparison> {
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
    for (backend, case) in distinct(keys) {
        let find = |(_, saved): &(_, &'_ Saved<R>)| {
            saved.rows.iter().position(|row| row.backend() == backend && row.case() == case)
        };
        let rows = Vec::from_iter(all.iter().map(|saved| Some(&saved.1.rows[find(saved)?])));
        compared.extend((rows.iter().flatten().count() > 1).then_some(backend));
        if distinct(rows.iter().flatten().map(|row| row.digest())).len() > 1 {
            let outcomes = rows.iter().map(|row| row.map(R::outcome)).collect();
            differences.push(CaseDifference { backend: backend.into(), case, outcomes });
        }
    }
    let is_identical = |backend: &&str| !differences.iter().any(|difference| difference.backend == *backend);
    let identical = distinct(compared.iter().copied().filter(is_identical)).into_iter().map(String::from).collect();
    let platforms = all.iter().map(|&(name, _)| name.clone()).collect();
    (!compared.is_empty()).then_some(WorkloadComparison { workload, platforms, identical, differences })
}
