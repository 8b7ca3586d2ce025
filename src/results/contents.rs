//! All that a platform's folder holds.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{
    CollisionRow, MANIFEST, OctagonRow, Results, ResultsError, Saved, folder::QUERIES, is_ours, rows::TABLES,
    workload::is_of_a_workload,
};

/// Whether `file`, which has no link in its path, is a part of a saved run or workload. A report is not: it can be made
/// again.
pub fn is_saved_result(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return false };
    let is_of_a_run =
        name.eq_ignore_ascii_case(MANIFEST) || TABLES.iter().any(|(table, _)| name.eq_ignore_ascii_case(table));
    let is_query = folder.ends_with(QUERIES) && folder.parent().is_some_and(is_ours) && file.exists();
    is_of_a_run && is_ours(folder) || is_query || is_of_a_workload(folder, name)
}

/// A run and the workloads, of which there is at least one.
#[derive(Clone, Debug)]
pub struct Contents {
    /// What to call the folder among others.
    pub name: String,
    /// What `run` saved.
    pub run: Option<Results>,
    /// What `ccd` saved.
    pub collisions: Option<Saved<CollisionRow>>,
    /// What `octagon` saved.
    pub octagons: Option<Saved<OctagonRow>>,
}

impl Contents {
    /// Reads `folder`, and calls it `name`.
    pub fn load(folder: &Path, name: String) -> Result<Self, ResultsError> {
        let (collisions, octagons) = (Saved::load(folder)?, Saved::load(folder)?);
        let has_run = folder.join(MANIFEST).exists() || collisions.is_none() && octagons.is_none();
        let run = has_run.then(|| Results::load(folder)).transpose()?.map(|run| Results { name: name.clone(), ..run });
        Ok(Self { name, run, collisions, octagons })
    }

    /// Reads several folders, and names them after their paths.
    pub fn load_all(folders: &[PathBuf]) -> Result<Vec<Self>, ResultsError> {
        let load = |(index, folder): (usize, &PathBuf)| {
            let is_unique = folders.iter().filter(|other| other.file_name() == folder.file_name()).count() == 1;
            let name = folder.file_name().filter(|_| is_unique).unwrap_or(folder.as_os_str()).display();
            Self::load(
                folder,
                if folders[..index].contains(folder) { format!("{name} ({})", index + 1) } else { name.to_string() },
            )
        };
        // Collected first, so that the error is that of the first folder with one.
        folders.par_iter().enumerate().map(load).collect::<Vec<_>>().into_iter().collect()
    }

    /// The files that [`Self::load`] may read.
    pub fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
        let of_the_run = TABLES.iter().map(|(table, _)| *table).chain([MANIFEST]).map(|name| folder.join(name));
        of_the_run.chain(Saved::<CollisionRow>::files(folder)).chain(Saved::<OctagonRow>::files(folder))
    }

    /// Takes the runs out of `all`.
    pub fn take_runs(all: &mut [Self]) -> Vec<Results> {
        all.iter_mut().filter_map(|contents| contents.run.take()).collect()
    }
}
