//! `intervalbench verify`

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::Args;
use indicatif::HumanCount;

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
    text,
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
pub struct Verify {
    /// Files with lines like `backend: lower <= formula <= upper`, gzipped or not; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    jobs: Jobs,
}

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
                let source: Box<dyn Read + Send> =
                    if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
                queries::verify(text::decode(source)?, &pool, |line| counts.add(file, line))
            };
            judge().with_context(|| format!("cannot verify {}", file.display()))?;
        }

        let row = |(backend, counts): (&String, &[u64; 3])| {
            let [holds, fails, open] = counts.map(|count| HumanCount(count).to_string());
            [if backend.is_empty() { "(unnamed)" } else { backend }.to_owned(), holds, fails, open]
        };
        print(table(["backend", "true", "false", "undecided"], counts.backends.iter().map(row)))?;
        let total = |column: usize| counts.backends.values().map(|counts| counts[column]).sum::<u64>();
        match (counts.malformed, total(0), total(1), total(2)) {
            (malformed @ 1.., ..) => bail!("{} could not be read", counted(malformed, "line")),
            (_, _, 1.., _) => Ok(Ending::Finding),
            (.., undecided @ 1..) => bail!("{} could not be decided", counted(undecided, "line")),
            (_, 0, ..) => bail!("there are no queries to verify"),
            _ => Ok(Ending::Done),
        }
    }
}

impl Counts {
    fn add(&mut self, file: &Path, Line { number, backend, judgement }: Line) -> io::Result<()> {
        let (file, separator) = (file.display(), if backend.is_empty() { "" } else { ": " });
        let column = match judgement {
            Judgement::True => 0,
            Judgement::False(reason) => {
                print(format_args!("{file}:{number}: {backend}{separator}{reason}")).map(|()| 1)?
            }
            Judgement::Undecided => {
                terminal::note(format_args!("line {number} of {file} is undecided: the precision limit was reached"));
                2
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
