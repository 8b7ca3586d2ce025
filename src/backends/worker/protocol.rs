//! What a parent and its worker say to each other: one line of JSON each way.

use std::{
    io::{self, BufRead, Write},
    ops::Range,
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::shared::Shape;
use crate::{
    backends::{Description, Source},
    expression::Step,
    numeric::Hex,
};

/// How to evaluate an expression.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Recipe {
    /// With the kernel that has this key.
    Fused(String),
    /// With one-operator kernels along these steps.
    Stepwise(Vec<Step<[Hex; 2]>>),
}

/// How much a worker puts up with.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Caution {
    /// The watchdog's naps that one sample may take.
    pub naps: usize,
    /// Whether to go on to the other samples after the library has tried to end the process.
    pub may_go_on: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// The first request: load a library and set it up.
    Open(Source),
    Describe,
    Prepare(Recipe),
    /// Evaluate some rows of the shared batch, one at a time.
    Evaluate {
        shape: Shape,
        rows: Range<usize>,
        caution: Caution,
    },
    /// Evaluate the whole batch `passes` times, as fast as the library goes.
    Time {
        shape: Shape,
        passes: usize,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Opened {
        changed_environment: bool,
    },
    Description(Description),
    Prepared,
    /// The CPU time of an evaluation, or the wall time of the timed passes.
    Took(Duration),
    /// The request cannot be met, and why.
    Refused(String),
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)
}

/// The next message; an error if the other side has gone.
pub fn receive<T: DeserializeOwned>(pipe: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    pipe.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
