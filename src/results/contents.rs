//! All that a platform's folder holds.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{
    CollisionRow, MANIFEST, OctagonRow, Results, ResultsError, Saved, folder::QUERIES, is_ours,
    rows::TABLES, workload::is_of_a_workload,
};

/// Whether `file`, which has no link in its path, is a part of a saved run or workload. A report is
/// not: it can be made again.
pub(crate) fn is_saved_result(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else {
        return false;
    };
    let is_of_a_run = name.eq_ignore_ascii_case(MANIFEST)
        || TABLES
            .iter()
            .any(|(table, _)| name.eq_ignore_ascii_case(table));
    let is_query =
        folder.ends_with(QUERIES) && folder.parent().is_some_and(is_ours) && file.exists();
    (is_of_a_run && is_ours(folder)) || is_query || is_of_a_workload(folder, name)
}

/// A run and the workloads, of which there is at least one.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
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
    pub(crate) fn load(folder: &Path, name: String) -> Result<Self, ResultsError> {
        let collisions = Saved::load(folder)?;
        let octagons = Saved::load(folder)?;
        let has_workload = collisions.is_some() || octagons.is_some();
        // A folder with nothing in it gets the error of a missing run.
        let run = if folder.join(MANIFEST).exists() || !has_workload {
            Some(Results {
                name: name.clone(),
                ..Results::load(folder)?
            })
        } else {
            None
        };
        Ok(Self {
            name,
            run,
            collisions,
            octagons,
        })
    }

    /// Reads several folders, and names them after their paths.
    pub(crate) fn load_all(folders: &[PathBuf]) -> Result<Vec<Self>, ResultsError> {
        let load = |(index, folder): (usize, &PathBuf)| {
            let is_unique = folders
                .iter()
                .filter(|other| other.file_name() == folder.file_name())
                .count()
                == 1;
            let name = match folder.file_name() {
                Some(name) if is_unique => name.display(),
                _ => folder.as_os_str().display(),
            };
            let is_repeated = folders[..index].contains(folder);
            let name = if is_repeated {
                format!("{name} ({})", index + 1)
            } else {
                name.to_string()
            };
            Self::load(folder, name)
        };
        // Collected first, so that the error is that of the first folder with one.
        folders
            .par_iter()
            .enumerate()
            .map(load)
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    /// The files that [`Self::load`] may read.
    pub(crate) fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
        let of_the_run = TABLES
            .iter()
            .map(|(table, _)| *table)
            .chain([MANIFEST])
            .map(|name| folder.join(name));
        of_the_run
            .chain(Saved::<CollisionRow>::files(folder))
            .chain(Saved::<OctagonRow>::files(folder))
    }

    /// Takes the runs out of `all`.
    pub(crate) fn take_runs(all: &mut [Self]) -> Vec<Results> {
        all.iter_mut()
            .filter_map(|contents| contents.run.take())
            .collect()
    }
}
