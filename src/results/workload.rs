//! A workload's table and manifest, which share a platform's folder with a run and with one
//! another.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    BackendRecord, CollisionRow, FORMAT_VERSION, OctagonRow, Platform, ResultsError, TOOL,
    WorkloadRow, has_our_header, read_records, read_versioned,
};

/// What a workload was run on, and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkloadManifest {
    tool: String,
    format_version: u32,
    tool_version: String,
    /// What its results depend on. Runs are compared only if these are the same.
    pub inputs: BTreeMap<String, String>,
    /// Its other options.
    pub options: BTreeMap<String, String>,
    /// The machine.
    #[serde(flatten)]
    pub platform: Platform,
    /// Every backend that the program knew, chosen or not.
    pub backends: Vec<BackendRecord>,
    /// Of the fields of the table.
    checksum: String,
}

impl WorkloadManifest {
    /// That of a workload on this machine.
    pub(crate) fn new(
        inputs: &[(&str, String)],
        options: &[(&str, String)],
        backends: Vec<BackendRecord>,
    ) -> Self {
        let [inputs, options] = [inputs, options].map(|pairs| {
            pairs
                .iter()
                .map(|(key, value)| (key.to_string(), value.clone()))
                .collect()
        });
        Self {
            tool: TOOL.into(),
            format_version: FORMAT_VERSION,
            tool_version: env!("CARGO_PKG_VERSION").into(),
            inputs,
            options,
            platform: Platform::current(),
            backends,
            checksum: String::new(),
        }
    }
}

/// A saved workload.
#[derive(Clone, Debug)]
pub(crate) struct Saved<R> {
    /// `NAME.manifest.json`
    pub manifest: WorkloadManifest,
    /// `NAME.csv`
    pub rows: Vec<R>,
}

/// The table and the manifest with this stem.
fn paths(folder: &Path, stem: &str) -> [PathBuf; 2] {
    ["csv", "manifest.json"].map(|ending| folder.join(format!("{stem}.{ending}")))
}

/// Whether a file of `folder` is a workload's, or an earlier version of one.
pub(super) fn is_of_a_workload(folder: &Path, name: &OsStr) -> bool {
    let stem = name.to_str().and_then(|name| {
        name.strip_suffix(".csv")
            .or(name.strip_suffix(".manifest.json"))
    });
    let is_workload = |stem: &str| {
        [CollisionRow::WORKLOAD, OctagonRow::WORKLOAD]
            .contains(&stem.split('.').next().unwrap_or(stem))
    };
    stem.is_some_and(|stem| is_workload(stem) && has_our_header(&paths(folder, stem)[1]))
}

impl<R: WorkloadRow> Saved<R> {
    /// Its table and its manifest in `folder`.
    pub(crate) fn files(folder: &Path) -> [PathBuf; 2] {
        paths(folder, R::WORKLOAD)
    }

    /// The workload in `folder`, if it has one.
    pub(crate) fn load(folder: &Path) -> Result<Option<Self>, ResultsError> {
        let [table, manifest] = paths(folder, R::WORKLOAD);
        if !manifest.exists() {
            return Ok(None);
        }
        let manifest: WorkloadManifest = read_versioned(&manifest)?;
        let mut rows = Vec::new();
        let checksum = read_records(&table, |record, header| {
            rows.push(record.deserialize(Some(header))?);
            Ok(())
        })?;
        if checksum != manifest.checksum {
            return Err(ResultsError::Damaged(
                table,
                "it does not match its checksum in the manifest".into(),
            ));
        }
        Ok(Some(Self { manifest, rows }))
    }

    /// Makes `folder` if need be, and fails if the workload could not be saved there.
    pub(crate) fn prepare(folder: &Path) -> Result<(), ResultsError> {
        fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .map_err(ResultsError::writing(folder))?;
        let paths = paths(folder, R::WORKLOAD);
        match paths
            .iter()
            .find(|path| path.exists() && !has_our_header(&paths[1]))
        {
            Some(path) => Err(ResultsError::ForeignFile(path.clone())),
            None => Ok(()),
        }
    }

    /// The table as CSV.
    pub(crate) fn csv(&self) -> io::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in &self.rows {
            writer.serialize(row)?;
        }
        writer.into_inner().map_err(|error| error.into_error())
    }

    /// Saves it in `folder`. Returns where an earlier table was moved.
    pub(crate) fn save(&mut self, folder: &Path) -> Result<Option<PathBuf>, ResultsError> {
        Self::prepare(folder)?;
        // Both files are whole before either takes its place.
        let staging = tempfile::Builder::new()
            .prefix(".staging")
            .tempdir_in(folder)
            .map_err(ResultsError::writing(folder))?;
        let [staged_table, staged_manifest] = Self::files(staging.path());
        self.csv()
            .and_then(|csv| fs::write(&staged_table, csv))
            .map_err(ResultsError::writing(folder))?;
        self.manifest.checksum = read_records(&staged_table, |_, _| Ok(()))?;
        let install = || {
            fs::write(
                &staged_manifest,
                serde_json::to_string_pretty(&self.manifest)? + "\n",
            )?;
            let [table, manifest] = Self::files(folder);
            let moved = if manifest.exists() {
                Some(Self::move_aside(folder)?)
            } else {
                None
            };
            fs::rename(&staged_manifest, manifest)?;
            fs::rename(&staged_table, table)?;
            Ok(moved)
        };
        install().map_err(ResultsError::writing(folder))
    }

    /// Renames its files in `folder` to the first free stem of the form `NAME.old-N`. Returns the
    /// table's new path.
    fn move_aside(folder: &Path) -> io::Result<PathBuf> {
        let free = (1..)
            .map(|number| paths(folder, &format!("{}.old-{number}", R::WORKLOAD)))
            .find(|names| !names.iter().any(|name| name.exists()))
            .expect("the numbers do not run out");
        for (from, to) in Self::files(folder).iter().zip(&free) {
            if from.exists() {
                fs::rename(from, to)?;
            }
        }
        let [table, _] = free;
        Ok(table)
    }
}
