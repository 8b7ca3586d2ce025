//! Queries in the paper's format, `backend: lower <= formula <= upper`, with exact fractions for all numbers.

mod parse;
mod verify;
mod write;

pub use verify::{Judgement, Line, VerifyError, verify};
pub use write::Template;
