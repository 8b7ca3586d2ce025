//! The interval libraries under test.

mod calls;
mod crates;
mod evaluator;
mod library;
pub mod native;
mod worker;

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

pub use self::{
    calls::{Calls, varied_call},
    evaluator::{Evaluation, Evaluator, FailedCall, Failure, MAX_FAILED_CALLS, MAX_HANGS, Repeats},
    library::Description,
    worker::{RUNNER_VARIABLE, WORKER_COMMAND, launch, reset_environment, serve},
};
use self::{library::Library, native::table::NATIVES, worker::Worker};
use crate::{
    expression::{Operator, Program},
    interval::{Fast, Tight},
    numeric::{Arithmetic, StepFunction},
};

/// Trouble on our side of a backend. What a library does wrong is a [`Failure`] instead.
#[derive(Debug, thiserror::Error)]
pub enum BackendError {
    /// A worker or its shared file could not be made.
    #[error("cannot start a worker process, or make its file in the folder for temporary files")]
    Io(#[from] io::Error),
    /// A worker did not do as asked.
    #[error("{0}")]
    Worker(String),
}

/// How a backend evaluates an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KernelKind {
    /// As one compiled function.
    Fused,
    /// One operator at a time, over many samples.
    Stepwise,
}

/// What a backend's result for a sample may depend on, besides that sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Influence {
    /// Nothing: it is Rust, whose compiler keeps the meaning of a loop over rows.
    Nothing,
    /// The call that has the sample. We know that the library keeps no state, but not what its compiler vectorised.
    Call,
    /// That, and all earlier calls: it is a plugin.
    History,
}

/// A library in one of its modes.
#[derive(Clone, Debug)]
pub struct Backend {
    /// What `--backend` calls it.
    pub name: String,
    /// How it rounds.
    pub method: &'static str,
    /// The library's licence.
    pub licence: &'static str,
    /// Whether a run without `--backend` has it, where it is available.
    pub is_default: bool,
    /// If it is slow: the first samples of each expression, to which a run without `--samples` limits it.
    pub sample_limit: Option<u64>,
    /// How it was built; or why it is absent, and how to add it.
    pub build: Result<Description, String>,
    /// The file that it came from, if it is a plugin.
    pub plugin: Option<PathBuf>,
    source: Origin,
    /// How it evaluates batches in SIMD, if it is our own code. That needs no worker.
    batched: Option<StepFunction<2>>,
}

/// Where a worker gets its library.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Origin {
    /// An index into `NATIVES`.
    Native(usize),
    /// An index into `CRATES`.
    Crate(usize),
    Plugin(PathBuf),
}

impl Origin {
    fn open(&self) -> Result<Library, String> {
        match self {
            Self::Native(index) => Library::linked(*index),
            Self::Crate(index) => (CRATES[*index].open)(),
            Self::Plugin(path) => Library::load(path),
        }
    }
}

struct Crate {
    name: &'static str,
    method: &'static str,
    licence: &'static str,
    is_default: bool,
    sample_limit: Option<u64>,
    open: fn() -> Result<Library, String>,
    batched: Option<StepFunction<2>>,
}

/// The backend that must be caught.
pub const CONTROL: &str = "rust-naive";

const CRATES: [Crate; 5] = [
    Crate {
        name: "rust-fast",
        method: "directed rounding from exact residuals; its own elementary functions, to 3 ulps",
        licence: env!("CARGO_PKG_LICENSE"),
        is_default: true,
        sample_limit: None,
        open: || crates::ours::<Fast>("rust-fast"),
        batched: Some(Fast::step),
    },
    Crate {
        name: "rust-tight",
        method: "directed rounding from exact residuals; its own elementary functions, and MPFR for rare hard cases",
        licence: env!("CARGO_PKG_LICENSE"),
        is_default: true,
        sample_limit: None,
        open: || crates::ours::<Tight>("rust-tight"),
        batched: Some(Tight::step),
    },
    Crate {
        name: "maryada",
        method: "directed rounding in software; series, and the libm crate's exp and log stepped outwards",
        licence: "MIT OR Apache-2.0",
        is_default: true,
        sample_limit: Some(20_000),
        open: crates::maryada,
        batched: None,
    },
    Crate {
        name: "inari",
        method: "directed rounding in assembly; MPFR for elementary functions",
        licence: "MIT",
        is_default: false,
        sample_limit: Some(100_000),
        open: crates::inari,
        batched: None,
    },
    Crate {
        name: CONTROL,
        method: "plain doubles: a control that must be caught",
        licence: env!("CARGO_PKG_LICENSE"),
        is_default: false,
        sample_limit: None,
        open: crates::naive,
        batched: None,
    },
];

/// Checks that a name can stand as it is in a command, a path, a query and a spreadsheet.
pub fn check_name(name: &str) -> Result<String, String> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "+-._".contains(character));
    if is_plain { Ok(name.into()) } else { Err("a name has letters, digits and, after the first, any of +-._".into()) }
}

impl Backend {
    /// Every backend that this program knows, available or not.
    pub fn built_in() -> Vec<Self> {
        let hosted = |name: &str, method, licence, is_default, source: Origin| Self {
            name: name.into(),
            method,
            licence,
            is_default,
            sample_limit: None,
            build: source.open().map(|library| library.describe()),
            plugin: None,
            source,
            batched: None,
        };
        let natives = NATIVES.iter().enumerate().map(|(index, native)| {
            hosted(native.name, native.method, native.package.licence, native.is_default, Origin::Native(index))
        });
        let crates = CRATES.iter().enumerate().map(|(index, library)| Self {
            batched: library.batched,
            sample_limit: library.sample_limit,
            ..hosted(library.name, library.method, library.licence, library.is_default, Origin::Crate(index))
        });
        natives.chain(crates).collect()
    }

    /// The backend in a plugin. Only workers load the file.
    pub fn plugin(path: &Path) -> Result<Self, BackendError> {
        let source = Origin::Plugin(path.canonicalize().map_err(|error| BackendError::Worker(error.to_string()))?);
        let mut description = Worker::new(source.clone())?.describe()?;
        check_name(&description.name).map_err(BackendError::Worker)?;
        if description.version.is_empty() {
            description.version = native::installed::version_of_file(path).unwrap_or_default();
        }
        Ok(Self {
            name: description.name.clone(),
            method: "a plugin",
            licence: "unstated",
            is_default: true,
            sample_limit: None,
            build: Ok(description),
            plugin: Some(path.into()),
            source,
            batched: None,
        })
    }

    /// Its name and the file of its plugin, as a command needs them.
    pub fn identity(&self) -> (&str, Option<String>) {
        (&self.name, self.plugin.as_ref().map(|file| file.display().to_string()))
    }

    /// What its result for a sample may depend on.
    pub fn influence(&self) -> Influence {
        match self.source {
            Origin::Crate(_) => Influence::Nothing,
            Origin::Native(_) => Influence::Call,
            Origin::Plugin(_) => Influence::History,
        }
    }

    /// How many rows it takes to put one sample at each kind of place in a call that may matter to it.
    pub fn rows_for_every_place(&self) -> usize {
        match self.influence() {
            Influence::Nothing => 0,
            Influence::Call => calls::ROWS_OF_SHORT_CALLS,
            Influence::History => calls::ROWS_OF_ALL_LENGTHS,
        }
    }

    /// Whether it evaluates batches in SIMD.
    pub fn is_batched(&self) -> bool {
        self.batched.is_some()
    }

    /// Makes it take one sample at a time in a worker, as the other libraries do.
    pub fn stop_batching(&mut self) {
        self.batched = None;
    }

    /// Whether it is available and has `operator`.
    pub fn has(&self, operator: Operator) -> bool {
        self.build.as_ref().is_ok_and(|description| description.kernels.contains(operator.name()))
    }

    /// How it would evaluate `program`; nothing if it cannot.
    pub fn kernel_for(&self, program: &Program) -> Option<KernelKind> {
        if !self.is_batched() && self.build.as_ref().ok()?.kernels.contains(&program.to_string()) {
            return Some(KernelKind::Fused);
        }
        self.has_all(program).then_some(KernelKind::Stepwise)
    }

    /// Whether it has each operator of `program` by itself.
    pub fn has_all(&self, program: &Program) -> bool {
        program.operators().all(|operator| self.has(operator))
    }
}
