//! `intervalbench verify`

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::{
    Ending,
    options::Jobs,
    print,
    terminal::{self, table},
};
use crate::{
    parallel::pool,
    queries::{self, Judgement, Line},
    results::counted,
    text::{self, grouped},
};

/// The malformed lines after which the input is evidently not made of queries.
const MAX_MALFORMED: u64 = 20;

/// Judge query files, ours or the paper's, and print each line that is false
#[derive(Debug, Args)]
#[command(
    after_help = "Exit status: 1 if a line is false; 2 if one is malformed, or if none is false but one is undecided.

Examples:
  intervalbench verify results/linux-x86_64/queries/*.txt
  echo 'mine: 1/3 <= sin(1/3) <= 1/2' | intervalbench verify -"
)]
pub(super) struct Verify {
    /// Files with lines like `backend: lower <= formula <= upper`, gzipped or not; - is standard
    /// input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    jobs: Jobs,
}

/// The columns of a backend's counts.
const TRUE: usize = 0;
const FALSE: usize = 1;
const UNDECIDED: usize = 2;

#[derive(Default)]
struct Counts {
    /// The lines of each backend that are true, false and undecided.
    backends: BTreeMap<String, [u64; 3]>,
    malformed: u64,
}

impl Verify {
    pub(super) fn execute(self) -> Result<Ending> {
        let pool = pool(self.jobs.count())?;
        let mut counts = Counts::default();
        for file in &self.files {
            let mut judge = || {
                let source: Box<dyn Read + Send> = if file == Path::new("-") {
                    Box::new(io::stdin())
                } else {
                    Box::new(File::open(file)?)
                };
                queries::verify(text::decode(source)?, &pool, |line| counts.add(file, line))
            };
            judge().with_context(|| format!("cannot verify {}", file.display()))?;
        }

        let row = |(backend, counts): (&String, &[u64; 3])| {
            let [holds, fails, open] = counts.map(grouped);
            [
                if backend.is_empty() {
                    "(unnamed)"
                } else {
                    backend
                }
                .to_owned(),
                holds,
                fails,
                open,
            ]
        };
        print(table(
            ["backend", "true", "false", "undecided"],
            counts.backends.iter().map(row),
        ))?;
        let [true_lines, false_lines, undecided] =
            [TRUE, FALSE, UNDECIDED].map(|column| counts.total(column));
        ensure!(
            counts.malformed == 0,
            "{} could not be read",
            counted(counts.malformed, "line")
        );
        if false_lines > 0 {
            return Ok(Ending::Finding);
        }
        ensure!(
            undecided == 0,
            "{} could not be decided",
            counted(undecided, "line")
        );
        ensure!(true_lines > 0, "there are no queries to verify");
        Ok(Ending::Done)
    }
}

impl Counts {
    fn total(&self, column: usize) -> u64 {
        self.backends.values().map(|counts| counts[column]).sum()
    }

    fn add(
        &mut self,
        file: &Path,
        Line {
            number,
            backend,
            judgement,
        }: Line,
    ) -> io::Result<()> {
        let file = file.display();
        let column = match judgement {
            Judgement::True => TRUE,
            Judgement::False(reason) => {
                let separator = if backend.is_empty() { "" } else { ": " };
                print(format_args!(
                    "{file}:{number}: {backend}{separator}{reason}"
                ))?;
                FALSE
            }
            Judgement::Undecided => {
                terminal::note(format_args!(
                    "line {number} of {file} is undecided: the precision limit was reached"
                ));
                UNDECIDED
            }
            Judgement::Malformed(column, message) => {
                terminal::error(&anyhow::anyhow!("{file}:{number}:{column}: {message}"));
                self.malformed += 1;
                return if self.malformed < MAX_MALFORMED {
                    Ok(())
                } else {
                    Err(io::Error::other("too many lines are not queries"))
                };
            }
        };
        match self.backends.get_mut(backend) {
            Some(counts) => counts[column] += 1,
            None => self.backends.entry(backend.into()).or_default()[column] = 1,
        }
        Ok(())
    }
}
