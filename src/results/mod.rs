//! Results on disk. `docs/results.md` describes the files.

mod folder;
mod manifest;
mod platform;
mod rows;
mod summary;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::Deserialize;

pub use self::{
    folder::Folder,
    manifest::{
        BackendRecord, ExpressionRecord, FORMAT_VERSION, Manifest, OracleMode, Phases, Progress, Settings, TOOL,
        TimingMode,
    },
    platform::Platform,
    rows::{CorrectnessRow, DigestRow, HistogramRow, InputRow, Row, TimingRow, ViolationRow, WidthRow},
    summary::{Class, Counts, Ranked, Standing},
};

const MANIFEST: &str = "manifest.json";

/// Trouble with a results folder.
#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    /// It cannot be written.
    #[error("cannot write to {0}")]
    Write(PathBuf, #[source] io::Error),
    /// It belongs to someone else.
    #[error("{0} is not empty and not a run of intervalbench, so it is left alone: choose another folder with --out")]
    Foreign(PathBuf),
    /// Another run has it.
    #[error("another run is writing to {0}: wait for it, or choose another folder with --out or --label")]
    Busy(PathBuf),
    /// A file is missing, cut short or not what we wrote.
    #[error("{0} is damaged: {1}")]
    Damaged(PathBuf, String),
    /// A later version wrote it.
    #[error("{0} has format version {1}, and this program reads up to {FORMAT_VERSION}: upgrade it")]
    Newer(PathBuf, u32),
    /// The run to resume is not the one asked for.
    #[error("cannot resume {path}: {what} was {saved} and is now {now}. Give the same options, or drop --resume")]
    OtherOptions {
        /// The folder.
        path: PathBuf,
        /// What differs.
        what: String,
        /// Its value in the folder.
        saved: String,
        /// Its value now.
        now: String,
    },
}

impl ResultsError {
    /// Turns an error in writing to `path` into one that names it.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |error| Self::Write(path.into(), error)
    }
}

/// The part of a manifest that every version has.
#[derive(Deserialize)]
struct Stamp {
    tool: String,
    format_version: u32,
}

fn read_json<T: serde::de::DeserializeOwned>(folder: &Path) -> Result<T, ResultsError> {
    let path = folder.join(MANIFEST);
    let read = || Ok(serde_json::from_slice(&fs::read(&path)?)?);
    read().map_err(|error: io::Error| ResultsError::Damaged(path.clone(), error.to_string()))
}

fn is_ours(folder: &Path) -> bool {
    read_json(folder).is_ok_and(|stamp: Stamp| stamp.tool == TOOL)
}

fn read_manifest(folder: &Path) -> Result<Manifest, ResultsError> {
    match read_json::<Stamp>(folder)?.format_version {
        ..=FORMAT_VERSION => read_json(folder),
        newer => Err(ResultsError::Newer(folder.into(), newer)),
    }
}

/// A saved run.
#[derive(Clone, Debug)]
pub struct Results {
    /// `manifest.json`
    pub manifest: Manifest,
    /// `correctness.csv`
    pub correctness: Vec<CorrectnessRow>,
    /// `width.csv`
    pub widths: Vec<WidthRow>,
    /// `timing.csv`
    pub timings: Vec<TimingRow>,
    /// `violations.csv`
    pub violations: Vec<ViolationRow>,
}

impl Results {
    /// Reads the run in `folder`.
    pub fn load(folder: &Path) -> Result<Self, ResultsError> {
        let manifest = read_manifest(folder)?;
        Ok(Self {
            correctness: read_table(folder, &manifest)?,
            widths: read_table(folder, &manifest)?,
            timings: read_table(folder, &manifest)?,
            violations: read_table(folder, &manifest)?,
            manifest,
        })
    }
}

/// The rows that the manifest counts.
fn read_table<R: Row>(folder: &Path, manifest: &Manifest) -> Result<Vec<R>, ResultsError> {
    let path = folder.join(R::FILE);
    let expected = manifest.progress.rows.get(R::FILE).copied().unwrap_or(0) as usize;
    match csv::Reader::from_path(&path)
        .and_then(|reader| reader.into_deserialize().take(expected).collect::<Result<Vec<R>, _>>())
    {
        Ok(rows) if rows.len() == expected => Ok(rows),
        Ok(rows) => Err(ResultsError::Damaged(path, format!("it has {} rows instead of {expected}", rows.len()))),
        Err(error) => Err(ResultsError::Damaged(path, error.to_string())),
    }
}
