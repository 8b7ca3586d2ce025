//! `intervalbench report`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;

use super::{Ending, files::Inputs, print};
use crate::{report, results::Contents};

/// Write one HTML page, with the paper's tables and figures, from saved runs
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  intervalbench report results/linux-x86_64 results/macos-aarch64 -o report.html")]
pub(super) struct Report {
    /// Folders that `run`, `ccd` or `octagon` wrote
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,

    /// The page to write. It needs no other file and no network
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Report {
    pub(super) fn execute(self) -> Result<Ending> {
        let contents = Contents::load_all(&self.folders)?;
        Inputs::new(
            self.folders
                .iter()
                .flat_map(|folder| Contents::files(folder)),
        )
        .check_writing(&self.output)?;
        write(contents, &self.output)?;
        print(format_args!("Wrote {}", self.output.display()))?;
        Ok(Ending::Done)
    }
}

pub(super) fn write(folders: Vec<Contents>, output: &Path) -> Result<()> {
    fs::write(output, report::render(folders)?)
        .with_context(|| format!("cannot write to {}", output.display()))
}
